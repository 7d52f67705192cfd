//! One call as a document. In every format, what people said and typed stays text.

mod calendar;
mod markdown;
mod subtitles;

use anyhow::Result;
use ghost_copilot::call::View;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::control::Reply;
use crate::gateway::Found;
use crate::store::CallRow;

#[derive(Clone, Copy, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// The summary, then the transcript with its hints
    #[default]
    #[value(alias = "markdown")]
    Md,
    /// Everything, in a form that `replay` reads
    Json,
    /// The transcript as subtitles
    #[value(alias = "webvtt")]
    Vtt,
    /// A calendar entry for the date that was settled on
    #[value(alias = "ical")]
    Ics,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub format: Format,
}

pub async fn export(call: &Found, format: Format) -> Result<Reply> {
    call.await_summary().await;
    let (row, mut view) = (&call.row, call.view()?);
    // A call that is still in memory has its goal as it was typed.
    view.opening.goal = ghost_policy::redact(&view.opening.goal);
    let content = match format {
        Format::Md => markdown::write(row, &view),
        Format::Json => as_json(row, &view),
        Format::Vtt => subtitles::write(&view)?,
        Format::Ics => calendar::write(row, &view)?,
    };
    Ok(Reply::done("", json!({ "session_id": row.id, "format": format, "content": content })))
}

fn as_json(row: &CallRow, view: &View) -> String {
    let call = json!({
        "id": row.id,
        "started_at": row.started_at,
        "mode": view.opening.mode,
        "incoming": row.incoming,
        "callee_label": view.opening.callee_label,
        "goal": view.opening.goal,
        "today": view.opening.today,
        "turns": view.turns,
        "hints": view.hints,
        "notices": view.notices,
        "summary": view.summary,
    });
    format!("{call:#}\n")
}
