//! One call on virtual time, with nobody to dial and nothing stored.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result};
use ghost_copilot::call::{
    Attention, Call, Command, HintMode, Input, Mode, NO_GOAL, NoticeKind, Opening, Output, Record,
    Settings, Side, View, WhisperMode,
};
use ghost_copilot::model::ModelPrompt;
use jiff::civil::Date;
use serde_json::Value;

use super::Replay;
use super::report::{ReplayReport, Silence};
use crate::control::Reply;
use crate::text::clock;

/// Longer than any recording, since replay has no limit on listening.
const UNLIMITED: Duration = Duration::from_secs(365 * 24 * 3600);

pub(super) struct ReplayedCall<'a> {
    replay: &'a Replay<'a>,
    id: Value,
    call: Call,
    now: Duration,
    log: Vec<Record>,
    /// The last word on why each turn got no hint.
    silences: BTreeMap<usize, String>,
    failure: Option<anyhow::Error>,
}

impl<'a> ReplayedCall<'a> {
    pub async fn begin(
        replay: &'a Replay<'a>,
        id: &Value,
        mode: Mode,
        goal: Option<&str>,
        today: Option<Date>,
    ) -> Result<Self> {
        let goal = replay.goal.as_deref().or(goal.filter(|goal| !goal.trim().is_empty()));
        let opening = Opening {
            mode,
            goal: goal.unwrap_or(NO_GOAL).to_owned(),
            today,
            callee_label: None,
            incoming: false,
            voice_stack: String::new(),
        };
        let settings = Settings {
            whisper: Some(WhisperMode::Off),
            max_listening: UNLIMITED,
            max_call: UNLIMITED,
            // An answer takes no virtual time.
            model_timeout: replay.model.as_ref().map(|_| UNLIMITED),
            ..replay.config.call.clone()
        };
        let call = Call::new(opening, &replay.facts, settings)?;
        let mut replayed = Self {
            replay,
            id: id.clone(),
            call,
            now: Duration::ZERO,
            log: Vec::new(),
            silences: BTreeMap::new(),
            failure: None,
        };
        for side in Side::BOTH {
            replayed.tell(Input::Page { side, present: true }, Duration::ZERO).await;
        }
        Ok(replayed)
    }

    pub fn vocabulary(&self) -> Vec<String> {
        self.call.goal().vocabulary()
    }

    /// False while a recording speaks, when a sound without words is no loss.
    pub fn is_attending(&self, side: Side) -> bool {
        self.call.attention(side) == Attention::Full
    }

    pub async fn tell(&mut self, input: Input, at: Duration) {
        self.advance(at).await;
        self.call.handle_input(input, self.now);
        self.drain().await;
    }

    /// Ends the call at `at`, or once a hint that is waiting its turn has had it.
    pub async fn finish(mut self, at: Duration) -> Result<Reply> {
        let settings = &self.replay.config.call;
        let last_hint_by = self.now + settings.min_hint_interval;
        let waiting = self.call.poll_timeout().filter(|due| *due <= last_hint_by);
        let waiting = waiting.filter(|_| settings.hint_mode == HintMode::Auto);
        self.advance(waiting.unwrap_or_default().max(at)).await;
        self.call.handle_command(Command::HangUp, self.now)?;
        self.tell(Input::Flushed, self.now).await;
        // A request that is only written down is never answered.
        self.advance(self.now + UNLIMITED).await;
        self.failure.take().map_or(Ok(()), Err)?;

        let view = View::of(&self.log).context("the call left no log")?;
        self.silences.retain(|turn, _| view.hints.iter().all(|hint| hint.turn != Some(*turn)));
        let remarked = [NoticeKind::VoiceStack, NoticeKind::Model];
        let remarks = view.notices.iter().filter(|notice| remarked.contains(&notice.kind));
        let mut remarks: Vec<_> = remarks.map(|notice| notice.text.clone()).collect();
        let is_foreign = |index: &usize| ghost_copilot::looks_foreign(&view.turns[*index].text);
        let foreign: Vec<_> = (0..view.turns.len()).filter(is_foreign).collect();
        remarks.extend(foreign.first().filter(|_| self.replay.model.is_none()).map(|&first| {
            format!(
                "Not in English: {} of {} turns, the first at {}. Without a `model`, Ghost \
                 takes no hint and no term from these.",
                foreign.len(),
                view.turns.len(),
                clock(view.turns[first].t)
            )
        }));
        let explained = self.silences.into_iter().map(|(turn, reason)| Silence { turn, reason });
        Ok(Reply::of(&ReplayReport {
            id: self.id,
            goal: (view.opening.goal != NO_GOAL).then(|| self.call.goal()),
            turns: view.turns,
            hints: view.hints,
            summary: view.summary,
            doubts: self.call.doubts(),
            foreign_turns: foreign,
            remarks,
            silences: self.replay.explain.then(|| explained.collect()),
        }))
    }

    async fn advance(&mut self, to: Duration) {
        while let Some(due) = self.call.poll_timeout().filter(|due| *due <= to) {
            self.now = self.now.max(due);
            self.call.handle_timeout(self.now);
            self.drain().await;
        }
        self.now = self.now.max(to);
    }

    async fn drain(&mut self) {
        while let Some(output) = self.call.poll_output() {
            match output {
                Output::Publish(record) => self.log.push(record),
                Output::Silent { turn, reason } => drop(self.silences.insert(turn, reason)),
                Output::Entail { turn, checks } => {
                    if let Some(answers) = self.replay.entailer.judge(checks).await {
                        self.call.handle_input(Input::Entailed { turn, answers }, self.now);
                    }
                }
                Output::AskModel(prompt) => self.ask_model(&prompt).await,
                _ => {}
            }
        }
    }

    async fn ask_model(&mut self, prompt: &ModelPrompt) {
        let Some(model) = &self.replay.model else { return };
        match model.ask(&self.id, prompt).await {
            Ok(Some(reply)) => {
                if let Err(cause) = &reply.result {
                    eprintln!("The model was skipped: {cause}.");
                }
                self.call.handle_input(Input::ModelAnswered(reply), self.now);
            }
            Ok(None) => {}
            Err(error) => self.failure = Some(error),
        }
    }
}
