//! A whole call as JSON, which `ghost replay` reads.

use anyhow::Result;
use ghost_copilot::call::{Hint, Mode, Notice, View};
use ghost_copilot::{Summary, Turn};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;

use crate::store::{CallId, CallRow, Correction};

#[derive(Serialize)]
struct ExportedCall<'a> {
    id: &'a CallId,
    started_at: Timestamp,
    mode: Mode,
    incoming: bool,
    callee_label: Option<&'a str>,
    goal: &'a str,
    today: Option<Date>,
    turns: &'a [Turn],
    hints: &'a [Hint],
    notices: &'a [Notice],
    summary: Option<&'a Summary>,
    corrections: &'a [Correction],
}

pub fn write(row: &CallRow, view: &View, corrections: &[Correction]) -> Result<String> {
    let call = ExportedCall {
        id: &row.id,
        started_at: row.started_at,
        mode: view.opening.mode,
        incoming: row.incoming,
        callee_label: view.opening.callee_label.as_deref(),
        goal: &view.opening.goal,
        today: view.opening.today,
        turns: &view.turns,
        hints: &view.hints,
        notices: &view.notices,
        summary: view.summary.as_ref(),
        corrections,
    };
    Ok(serde_json::to_string_pretty(&call)? + "\n")
}
