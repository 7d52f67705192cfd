//! Gives Hermes a call's summary, once.

mod background;
mod payload;

use std::ops::Not;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::background::Handoffs;
use super::{Answer, Reply, Verdict, queries, wording};
use crate::calls::CallLog;
use crate::config::{PermissionMode, Settings};
use crate::providers::hermes::{Decision, HandoffRoute, NotDelivered, Outcome, Run, Stage};
use crate::store::{CallId, Store};
use crate::text::inert;

#[derive(Debug, thiserror::Error)]
#[error(
    "That call has been handed to Hermes already. If Hermes did nothing, `handoff --again` \
     repeats it."
)]
pub struct AlreadyHandedOff;

/// How a hand-off stands.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Progress {
    #[serde(skip_serializing_if = "Not::not")]
    pub running: bool,
    /// The arguments of a request that Hermes is waiting to have allowed, or its question.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// The question wants words, not a yes or a no.
    #[serde(skip_serializing_if = "Not::not")]
    pub wants_words: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<CallId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<String>,
    /// What has happened since anyone last asked.
    #[serde(rename = "progress", skip_serializing_if = "Vec::is_empty")]
    pub news: Vec<String>,
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    failed: bool,
}

/// Claims the call, and starts handing it off in the background.
pub async fn begin(settings: &Settings, store: &Store, call: &CallLog, again: bool) -> Result<Run> {
    queries::summary(call).await?;
    let (view, _) = call.corrected(store).await?;
    let (connection, payload) = (HandoffRoute::chosen(settings)?, payload::of(call, view, again)?);
    let is_first = store.claim_handoff(&call.row.id).await?;
    ensure!(is_first || again, AlreadyHandedOff);

    let run = Run::new(settings.permission_mode == PermissionMode::Pending);
    let (store, running, via) = (store.clone(), run.clone(), settings.handoff_via.name());
    tokio::spawn(async move {
        let answer = connection.hand_off(&payload, &running).await;
        if is_first && answer.as_ref().is_err_and(|error| error.is::<NotDelivered>()) {
            // If this fails too, `--again` still gets past the claim.
            let _ = store.release_handoff(&payload.id).await;
        }
        let answer = answer.map_err(|error| format!("{error:#}"));
        running.finish(Outcome { call: payload.id, via, answer });
    });
    Ok(run)
}

impl Progress {
    /// Waits as [`Run::attend`] does.
    pub async fn of(run: &Run, decision: Option<Decision>, eager: bool) -> Self {
        let (stage, news) = run.attend(decision, eager).await;
        let running = Self { running: true, news, ..Self::default() };
        match stage {
            Stage::Running => running,
            Stage::Asking { deed, detail } => Self {
                text: deed
                    .map_or("Hermes has a question.".into(), |it| format!("Hermes asks to {it}.")),
                question: Some(detail),
                wants_words: deed.is_none(),
                ..running
            },
            Stage::Finished(Outcome { call, via, answer }) => Self {
                running: false,
                session_id: Some(call),
                via: Some(via.to_owned()),
                failed: answer.is_err(),
                text: answer.map_or_else(|why| wording::sentence(&why), |said| readable(&said)),
                ..running
            },
        }
    }

    /// As a gateway reported it.
    pub fn from_reply(reply: Reply) -> Result<Self> {
        let fields = reply.answer()?;
        Ok(Self { failed: !reply.is_ok(), text: reply.text, ..fields })
    }

    /// With its news, and what can be typed next, all in one message.
    fn for_chat(mut self) -> Self {
        let mut lines = std::mem::take(&mut self.news);
        lines.push(self.text);
        if let Some(detail) = &self.question {
            lines.push(format!("`{}`", detail.replace('`', "'")));
            lines.push(match self.wants_words {
                true => "Reply with `/ghost handoff answer TEXT`.".to_owned(),
                false => "Answer `/ghost handoff allow` or `/ghost handoff deny`.".to_owned(),
            });
        } else if self.running {
            let advice = "Hermes is still at it. `/ghost handoff` shows more; \
                          `/ghost handoff cancel` stops it.";
            lines.push(advice.to_owned());
        }
        self.text = wording::lines(lines.into_iter().filter(|line| !line.is_empty()), "");
        self
    }
}

impl Answer for Progress {
    fn words(&self) -> String {
        self.text.clone()
    }

    fn verdict(&self) -> Verdict {
        if self.failed { Verdict::Refused } else { Verdict::Done }
    }
}

/// Hermes' answer may repeat the other party's words, so it is as untrusted as they are.
fn readable(answer: &str) -> String {
    wording::lines(answer.trim().lines().map(inert), "Hermes has finished.")
}
