//! Answers questions about a call, from its log.

use anyhow::{Context, Result};
use ghost_copilot::call::{Side, Timing};
use serde_json::json;

use super::{Query, Reply, wording};
use crate::gateway::Found;
use crate::store::{CallId, NoSuchCall, Store};

const DEFAULT_LOG_LENGTH: usize = 10;

pub async fn read(store: &Store, call: &Found, query: &Query) -> Result<Reply> {
    if matches!(query, Query::Summary | Query::Transcript) {
        call.await_summary().await;
    }
    let view = call.view()?;
    let reply = match query {
        Query::Status => {
            let follow_up = store.follow_up(&call.row.id).await.unwrap_or_default();
            let sms = follow_up.latest();
            let fields = json!({
                "state": view.state,
                "mode": view.opening.mode,
                "goal": view.opening.goal,
                "callee_label": view.opening.callee_label,
                "started_at": call.row.started_at,
                "voice_stack": view.opening.voice_stack,
                "line": view.party,
                "hearing": { "you": view.hearing[Side::You], "them": view.hearing[Side::Them] },
                "hint_count": view.hints.len(),
                "intervene": view.switches.intervene,
                "notices": view.notices,
                "end_reason": view.ending.as_ref().map(|ending| ending.reason),
                "end_message": view.ending.as_ref().map(|ending| &ending.message),
                "sms": sms.map(|attempt| attempt.status),
                "sms_error_code": sms.and_then(|attempt| attempt.error_code),
                "timings": view.timing,
            });
            let lines = [wording::status(call, &view, sms)].into_iter().chain(timings(view.timing));
            Reply::done(wording::lines(lines, ""), fields)
        }
        Query::Log { n } => {
            let skipped = view.hints.len().saturating_sub(n.unwrap_or(DEFAULT_LOG_LENGTH));
            let hints = &view.hints[skipped..];
            let text = wording::lines(hints.iter().map(wording::hint), "No hints so far.");
            Reply::done(text, json!({ "hints": hints, "notices": view.notices }))
        }
        Query::Transcript => {
            let text = wording::lines(view.turns.iter().map(wording::turn), "No words on record.");
            Reply::done(text, json!({ "turns": view.turns }))
        }
        Query::Summary => {
            let waiting = match call.session {
                Some(_) => "The call is still going. Its summary comes when it ends.",
                None => "The call has no summary yet. `ghost serve` or `ghost hangup` finishes it.",
            };
            let summary = view.summary.as_ref().context(waiting)?;
            let ending = view.ending.as_ref().map(wording::ending);
            let text = ending.into_iter().chain([wording::summary(summary)]);
            Reply::done(wording::lines(text, ""), json!({ "summary": summary }))
        }
    };
    Ok(reply.with("session_id", &call.row.id))
}

pub fn no_call(id: Option<&CallId>) -> anyhow::Error {
    match id {
        Some(_) => NoSuchCall::Unknown.into(),
        None => NoSuchCall::NoneYet.into(),
    }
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
