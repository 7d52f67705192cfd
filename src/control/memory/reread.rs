//! Has the model read a stored call afresh. The first summary stays in the log, and nothing is sent
//! to the other party or to Hermes' chores.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use ghost_copilot::Summary;
use ghost_copilot::call::{Event, ModelStatus, Record};
use ghost_copilot::model::Rereading;
use schemars::JsonSchema;
use serde::Serialize;

use crate::calls::{CallLog, no_call};
use crate::config::Config;
use crate::control::{Answer, wording};
use crate::providers::hermes::ModelQueue;
use crate::providers::model::ChatModel;
use crate::store::{CallId, Store};

/// Nobody is on the line, and a local model may first have to load.
pub const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Serialize, JsonSchema)]
pub struct Reread {
    summary: Summary,
    /// The one that the call ended with.
    first_summary: Summary,
    pub session_id: CallId,
}

/// Only a gateway has a `queue`. Without `call`, it takes the latest.
pub async fn reread(
    config: &Config,
    store: &Store,
    queue: Option<&Arc<ModelQueue>>,
    call: Option<&str>,
) -> Result<Reread> {
    let id: Option<CallId> = call.map(str::parse).transpose()?;
    let call = CallLog::stored(store, id.as_ref()).await?.ok_or_else(|| no_call(id.as_ref()))?;
    let model = ChatModel::from_config(config)?;
    let model = model.context("Reading a call again needs a language model. Set `model`.")?;
    let model = queue.into_iter().fold(model, ChatModel::with_queue).reachable()?;
    let (view, log) = (call.view()?, call.journal.read(<[_]>::to_vec));
    let refusal = |error| anyhow!("That call keeps its summary: {error}.");
    let rereading = Rereading::of(&log, config.call.clone()).map_err(refusal)?;
    ensure!(
        store.corrected(&call.row.id).await?.is_none(),
        "That call keeps its summary: you have corrected it, and your word stands."
    );
    let is_complete = store.unfinished().await?.iter().all(|row| row.id != call.row.id);
    ensure!(is_complete, "That call is still ending. Try again in a moment.");

    let answer = model.ask_within(PATIENCE, rereading.prompt()).await.result;
    let answer = answer.map_err(|cause| anyhow!("The model cannot be used: {cause}."))?;
    let summary = rereading.summary(&answer.text).map_err(refusal)?;

    let mut status: ModelStatus = view.model.unwrap_or_default();
    status.requests += 1;
    status.count(&answer);
    let (seq, at) = log.last().map(|last| (last.seq, last.at)).unwrap_or_default();
    let events = [Event::Model(status), Event::Reread { summary: Box::new(summary.clone()) }];
    let records = events.into_iter().zip(seq + 1..).map(|(event, seq)| Record { seq, at, event });
    let records = records.filter_map(|it| it.for_storage(config.store_transcripts)).collect();
    store.append(&call.row, records, true).await?;
    let first_summary = view.first_summary.or(view.summary).context("That call has no summary.")?;
    Ok(Reread { summary, first_summary, session_id: call.row.id })
}

impl Answer for Reread {
    fn words(&self) -> String {
        format!("Call {}, read again\n{}", self.session_id, wording::summary(&self.summary))
    }
}
