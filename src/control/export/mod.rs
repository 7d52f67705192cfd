//! One call as a document. In every format, what people said and typed stays text.

pub(super) mod calendar;
mod json;
mod markdown;
mod subtitles;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Answer;
use super::memory::correct;
use crate::calls::CallLog;
use crate::store::{CallId, Store};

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
    /// Calendar entries for the date that was settled on, and for what is due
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

pub async fn export(store: &Store, call: &CallLog, format: Format) -> Result<Export> {
    call.await_summary().await;
    let (row, (mut view, corrections)) = (&call.row, call.corrected(store).await?);
    view.hints.retain(|hint| !view.withdrawn.contains(&hint.id));
    let content = match format {
        Format::Md => {
            let remarks = corrections.iter().map(correct::in_words);
            markdown::write(row, &view, remarks.chain(call.unsaved().map(str::to_owned)))
        }
        Format::Json => json::write(row, &view, &corrections)?,
        Format::Vtt => subtitles::write(&view)?,
        Format::Ics => calendar::of_call(row, &view, &store.open_commitments_of(&row.id).await?)?,
    };
    Ok(Export { session_id: row.id.clone(), format, content })
}
