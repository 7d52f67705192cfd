//! As much of a call as Hermes may know.

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use serde_json::json;

use crate::calls::CallLog;
use crate::control::agents::Secrets;
use crate::providers::hermes::Payload;

pub fn of(call: &CallLog, again: bool) -> Result<Payload> {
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
    Ok(Payload { delivery: format!("ghost-{id}-{repeat}"), id, call: about })
}
