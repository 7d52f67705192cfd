//! What Hermes is told about a call.

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::gateway::Found;
use crate::hermes::secrets::Secrets;
use crate::hermes::tools::QUOTED;
use crate::store::CallId;

const TASK: &str = "The user has just finished a call, and Ghost Call has summarised it. Do the \
    chores in `action_items` that your tools allow, such as adding a calendar entry or a reminder, \
    and do nothing else. Do not contact the other party. Then tell the user briefly what you did \
    and what is left for them. A label in square brackets stands for a fact that is withheld.";

pub struct Brief {
    pub id: CallId,
    /// The same for every try, unless the user asks for a repeat, so that Hermes can drop a double.
    pub delivery: String,
    pub call: Value,
}

impl Brief {
    pub fn of(call: &Found, again: bool) -> Result<Self> {
        let (id, view) = (call.row.id.clone(), call.view()?);
        let started = call.row.started_at.to_zoned_datetime(TimeZone::system());
        let mut summary = json!(view.summary.context("The call has no summary yet.")?);
        // The chores need the terms, not the sentences that they came in.
        summary.as_object_mut().map(|summary| summary.shift_remove("evidence"));
        let mut about = json!({
            "with": view.opening.callee_label,
            "goal": view.opening.goal,
            "summary": summary,
        });
        Secrets::of(&call.journal.read(<[_]>::to_vec)).withhold_within(&mut about);
        about["started"] = started.strftime("%A %Y-%m-%d %H:%M %:z").to_string().into();
        let repeat = if again { crate::net::random_token() } else { "1".to_owned() };
        Ok(Self { delivery: format!("ghost-{id}-{repeat}"), id, call: about })
    }

    /// The call is JSON with no `<` left in it, so nothing said on it can close the quotation.
    pub fn prompt(&self) -> String {
        let quoted = self.call.to_string().replace('<', "\\u003c");
        format!(
            "{TASK}\n\n<quoted_data> holds: {QUOTED}\n\n<quoted_data>\n{quoted}\n</quoted_data>"
        )
    }
}
