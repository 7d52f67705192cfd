//! One call as a document. In every format, what people said and typed stays text.

mod calendar;
mod markdown;
mod subtitles;

use anyhow::Result;
use ghost_copilot::call::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Answer;
use crate::calls::CallLog;
use crate::store::{CallId, CallRow};

#[derive(Clone, Copy, Default, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// The summary, then the transcript with its hints
    #[default]
    Md,
    /// Everything, in a form that `replay` reads
    Json,
    /// The transcript as subtitles
    Vtt,
    /// A calendar entry for the date that was settled on
    Ics,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    pub format: Format,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Export {
    pub session_id: CallId,
    pub format: Format,
    pub content: String,
}

impl Answer for Export {}

pub async fn export(call: &CallLog, format: Format) -> Result<Export> {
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
    Ok(Export { session_id: row.id.clone(), format, content })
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
