//! As much of a call as Hermes may know.

use anyhow::{Context, Result};
use ghost_copilot::call::View;
use serde_json::{Value, json};

use crate::calls::CallLog;
use crate::control::agents::Secrets;
use crate::providers::hermes::Payload;

pub fn of(call: &CallLog, view: View, again: bool) -> Result<Payload> {
    let (id, started) = (call.row.id.clone(), call.row.local_start());
    let mut summary = json!(view.summary.context("The call has no summary yet.")?);
    drop_quotes(&mut summary);
    let mut about = json!({
        "with": view.opening.callee_label,
        "goal": view.opening.goal,
        "summary": summary,
    });
    call.journal.read(Secrets::of).withhold_within(&mut about);
    about["started"] = started.strftime("%A %Y-%m-%d %H:%M %:z").to_string().into();
    let repeat = if again { crate::net::random_token() } else { "1".to_owned() };
    Ok(Payload { delivery: format!("ghost-{id}-{repeat}"), id, call: about })
}

/// The chores need the terms, not the sentences that they came in.
fn drop_quotes(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(drop_quotes),
        Value::Object(fields) => {
            fields.retain(|name, _| !matches!(name.as_str(), "evidence" | "quote" | "turn"));
            fields.values_mut().for_each(drop_quotes);
        }
        _ => {}
    }
}
