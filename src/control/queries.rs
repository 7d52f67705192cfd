//! Questions about a call, answered from its log.

use anyhow::{Context, Result};
use ghost_copilot::call::{
    EndReason, Ending, Hint, Mode, ModelStatus, Notice, NoticeKind, Party, Side, State, Timing,
};
use ghost_copilot::{Summary, Turn, sms};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::memory::correct;
use super::{Answer, Reply, wording};
use crate::calls::CallLog;
use crate::providers::twilio;
use crate::store::{CallId, Correction, Store};
use crate::text::inert;

const DEFAULT_LOG_LENGTH: usize = 10;

/// A question about a call. The store can answer it when no gateway runs.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Query {
    /// How the call stands
    Status,
    /// The latest hints
    Log {
        /// How many.
        #[schemars(extend("default" = DEFAULT_LOG_LENGTH))]
        n: Option<usize>,
    },
    /// What was said
    Transcript,
    /// What the call came to
    Summary,
}

#[derive(Serialize, JsonSchema)]
pub struct Status {
    pub state: State,
    mode: Mode,
    goal: String,
    callee_label: Option<String>,
    #[schemars(with = "String", extend("format" = "date-time"))]
    started_at: Timestamp,
    voice_stack: String,
    line: Party,
    hearing: Hearing,
    hint_count: usize,
    intervene: bool,
    notices: Vec<Notice>,
    end_reason: Option<EndReason>,
    end_message: Option<String>,
    sms: Option<sms::Status>,
    sms_error_code: Option<u32>,
    timings: Timing,
    /// What the call has asked of the language model.
    model: Option<ModelStatus>,
    /// False while any of the call is only in memory, or if some was lost.
    saved: bool,
    session_id: CallId,
    #[serde(skip)]
    unsaved: Option<&'static str>,
    #[serde(skip)]
    has_gateway: bool,
}

/// Whether Ghost can hear each side.
#[derive(Serialize, JsonSchema)]
struct Hearing {
    you: bool,
    them: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Hints {
    hints: Vec<Hint>,
    notices: Vec<Notice>,
    session_id: CallId,
}

#[derive(Serialize, JsonSchema)]
pub struct Transcript {
    turns: Vec<Turn>,
    session_id: CallId,
    #[serde(skip)]
    unsaved: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
pub struct Summarised {
    /// As corrected.
    summary: Summary,
    corrections: Vec<Correction>,
    session_id: CallId,
    #[serde(skip)]
    unsaved: Option<&'static str>,
    #[serde(skip)]
    ending: Option<Ending>,
}

pub async fn read(store: &Store, call: &CallLog, query: &Query) -> Result<Reply> {
    Ok(match query {
        Query::Status => Reply::of(&status(store, call).await?),
        Query::Log { n } => Reply::of(&hints(call, n.unwrap_or(DEFAULT_LOG_LENGTH))?),
        Query::Transcript => Reply::of(&transcript(call).await?),
        Query::Summary => Reply::of(&corrected_summary(store, call).await?),
    })
}

pub async fn status(store: &Store, call: &CallLog) -> Result<Status> {
    let mut view = call.view()?;
    store.name_callee(&call.row, &mut view.opening).await;
    let follow_up = store.follow_up(&call.row.id).await.unwrap_or_default();
    Ok(Status {
        state: view.state,
        mode: view.opening.mode,
        goal: view.opening.goal,
        callee_label: view.opening.callee_label,
        started_at: call.row.started_at,
        voice_stack: view.opening.voice_stack,
        line: view.party,
        hearing: Hearing { you: view.hearing[Side::You], them: view.hearing[Side::Them] },
        hint_count: view.hints.len(),
        intervene: view.switches.intervene,
        notices: view.notices,
        end_reason: view.ending.as_ref().map(|ending| ending.reason),
        end_message: view.ending.map(|ending| ending.message),
        sms: follow_up.latest().map(|attempt| attempt.status),
        sms_error_code: follow_up.latest().and_then(|attempt| attempt.error_code),
        timings: view.timing,
        model: view.model,
        saved: call.unsaved().is_none(),
        unsaved: call.unsaved(),
        session_id: call.row.id.clone(),
        has_gateway: call.live.is_some(),
    })
}

pub fn hints(call: &CallLog, count: usize) -> Result<Hints> {
    let mut view = call.view()?;
    view.hints.retain(|hint| !view.withdrawn.contains(&hint.id));
    let hints = view.hints.split_off(view.hints.len().saturating_sub(count));
    Ok(Hints { hints, notices: view.notices, session_id: call.row.id.clone() })
}

pub async fn transcript(call: &CallLog) -> Result<Transcript> {
    call.await_summary().await;
    Ok(Transcript {
        turns: call.view()?.turns,
        session_id: call.row.id.clone(),
        unsaved: call.unsaved(),
    })
}

/// As Ghost wrote it.
pub async fn summary(call: &CallLog) -> Result<Summarised> {
    call.await_summary().await;
    let view = call.view()?;
    let summary = view.summary.context(match call.live {
        Some(_) => "The call is still going. Its summary comes when it ends.",
        None => "The call has no summary yet. `ghost serve` or `ghost hangup` finishes it.",
    })?;
    Ok(Summarised {
        summary,
        corrections: Vec::new(),
        session_id: call.row.id.clone(),
        unsaved: call.unsaved(),
        ending: view.ending,
    })
}

async fn corrected_summary(store: &Store, call: &CallLog) -> Result<Summarised> {
    let original = summary(call).await?;
    let (view, corrections) = call.corrected(store).await?;
    Ok(Summarised { summary: view.summary.unwrap_or(original.summary), corrections, ..original })
}

impl Answer for Status {
    const QUOTING: &[&str] = &["notices"];

    fn words(&self) -> String {
        let state = match &self.end_message {
            Some(ended) => ended,
            None if !self.has_gateway => "No gateway is following it. `ghost serve` takes it up.",
            None if self.line != Party::Person => wording::party_in_words(self.line),
            None => wording::state_in_words(self.state),
        };
        let mut out = vec![
            format!("Call {} · {state}", self.session_id),
            format!("Goal: {}", self.goal),
            format!("Hints: {} · voice stack: {}", self.hint_count, self.voice_stack),
        ];
        if self.end_reason.is_none() {
            out.extend(self.intervene.then(|| "Ghost may speak to them.".to_owned()));
            let notice = self.notices.last().filter(|it| it.kind != NoticeKind::NotSaved);
            out.extend(notice.map(|notice| notice.text.clone()));
        }
        out.extend(self.unsaved.map(str::to_owned));
        out.extend(self.sms.map(|status| format!("The SMS {}.", wording::sms_status(status))));
        out.extend(self.sms_error_code.map(twilio::explain));
        out.extend(timings(self.timings));
        out.extend(self.model.map(model_use));
        wording::lines(out.iter().map(|line| inert(line)), "")
    }
}

impl Answer for Hints {
    const QUOTING: &[&str] = &["hints", "notices"];

    fn words(&self) -> String {
        wording::lines(self.hints.iter().map(wording::hint), "No hints so far.")
    }
}

impl Answer for Transcript {
    fn words(&self) -> String {
        // Turns are logged as each is recognised, and a long one takes longer.
        let mut turns = Vec::from_iter(&self.turns);
        turns.sort_by(|a, b| a.t.total_cmp(&b.t));
        let lines = turns.into_iter().map(wording::turn).chain(self.unsaved.map(str::to_owned));
        wording::lines(lines, "No words on record.")
    }
}

impl Answer for Summarised {
    const QUOTING: &[&str] = &["summary"];

    fn words(&self) -> String {
        let ending = self.ending.iter().map(wording::ending);
        let lines = (ending.chain([wording::summary(&self.summary)]))
            .chain(self.corrections.iter().map(correct::in_words))
            .chain(self.unsaved.map(str::to_owned));
        wording::lines(lines, "")
    }
}

fn model_use(
    ModelStatus { requests, input_tokens, output_tokens, distrusted }: ModelStatus,
) -> String {
    let doubt = if distrusted { "; no longer trusted" } else { "" };
    format!("Model: {requests} requests, {input_tokens} tokens in, {output_tokens} out{doubt}")
}

/// `None` until the other party has said something.
fn timings(timing: Timing) -> Option<String> {
    let Timing { text, hint, audio_ready, whisper } = timing;
    let stages =
        [("text", text), ("hint", hint), ("audio ready", audio_ready), ("whisper", whisper)];
    let medians: Vec<_> = (stages.into_iter())
        .filter_map(|(name, delays)| Some(format!("{name} {} ms", delays?.p50_ms)))
        .collect();
    (!medians.is_empty())
        .then(|| format!("After their last word (median): {}", medians.join(" · ")))
}
