//! Turns advice into hints: no sooner and no more often than the user can bear.

mod doubts;
mod model;

use std::collections::VecDeque;
use std::time::Duration;

use ghost_policy::{Redactor, Released, TypedSecret, redact_typed};

use self::model::SecondReader;
use super::context::{Context, Timer};
use super::voice::{Cue, Urgency};
use super::{Event, Hint, HintMode, NoticeKind, Output, Party, Refusal, Settings};
use crate::{
    Advice, Advisor, Check, HintKind, Judgement, Reader, Speaker, Terms, Turn, Verdict, Want,
};

const MAX_HINT_CHARS: usize = 100;
/// Words that reach Ghost this long after they were spoken are for the record only.
const TOO_LATE: Duration = Duration::from_secs(6);
/// The same for a second hearing, which is always some seconds behind.
const TOO_LATE_AGAIN: Duration = Duration::from_secs(15);
const FALLING_BEHIND: &str =
    "Speech recognition is running behind, so a hint came too late to give.";
/// How many turns back a second hearing can still correct.
const CORRECTABLE_TURNS: usize = 64;

pub(super) struct Coach {
    advisor: Advisor,
    redactor: Redactor,
    correctable: VecDeque<Correctable>,
    hints: Vec<Hint>,
    last_hint_at: Option<Duration>,
    /// Advice held back by the interval, or until the user asks.
    waiting: Option<Advice>,
    model: SecondReader,
    progress: Option<(Vec<Want>, Terms)>,
}

struct Correctable {
    utterance: u64,
    index: usize,
    ended: Duration,
    /// By its latest hearing, and not redacted: digits that were held back may yet be released.
    doubtful: Vec<String>,
    was_heard_again: bool,
}

impl Coach {
    pub fn new(advisor: Advisor, settings: &Settings) -> Self {
        Self {
            model: SecondReader::new(settings.model_timeout.map(|_| advisor.clone())),
            advisor,
            redactor: Redactor::default(),
            correctable: VecDeque::new(),
            hints: Vec::new(),
            last_hint_at: None,
            waiting: None,
            progress: None,
        }
    }

    pub fn advisor(&self) -> &Advisor {
        &self.advisor
    }

    /// The hint with this number, or the latest.
    pub fn hint(&self, id: Option<usize>) -> Option<&Hint> {
        self.hints.iter().rev().find(|hint| id.is_none_or(|id| hint.id == id))
    }

    pub fn restore(&mut self, event: &Event, cx: &Context) {
        self.model.restore(event, &self.advisor);
        match event {
            Event::Turn { turn, .. } => {
                self.redactor.redact(&turn.text);
                self.apply(|advisor| advisor.hear(turn.clone()));
            }
            Event::Corrected { index, text } => {
                self.apply(|advisor| advisor.correct(*index, text.clone()));
            }
            Event::Doubted { index, words } => {
                self.apply(|advisor| advisor.doubt(*index, words));
            }
            // New weights must not change what an old call meant.
            Event::Read { index, reading } if reading.reader != Reader::Model => {
                self.advisor.revise(*index, (**reading).clone());
            }
            Event::Note { text } => {
                // It was accepted once; if its stored form no longer reads, the call goes on.
                let _ = self.apply(|advisor| advisor.note(text));
            }
            Event::Notice { kind, text, .. } => self.take_notice(*kind, text),
            Event::Hint(hint) => {
                self.hints.push(hint.clone());
                self.last_hint_at = Some(cx.now);
            }
            _ => {}
        }
        self.advisor.take_new_readings();
    }

    pub fn take_notice(&mut self, kind: NoticeKind, text: &str) {
        if kind == NoticeKind::LastTime {
            self.apply(|advisor| advisor.recall(text.to_owned()));
        }
    }

    /// Masks these from now on, wherever they are said.
    pub fn withhold<'a>(&mut self, secrets: impl IntoIterator<Item = &'a TypedSecret>) {
        secrets.into_iter().for_each(|it| self.redactor.withhold_as(&it.label, &it.value));
    }

    pub fn hear(
        &mut self,
        id: u64,
        mut turn: Turn,
        doubtful: Vec<String>,
        ended: Duration,
        party: Party,
        cx: &mut Context,
    ) {
        self.stop_holding(cx);
        let index = self.advisor.turns().len();
        turn.text = self.redactor.redact(&turn.text);
        if self.correctable.len() == CORRECTABLE_TURNS {
            self.correctable.pop_front();
        }
        self.correctable.push_back(Correctable {
            utterance: id,
            index,
            ended,
            doubtful,
            was_heard_again: false,
        });

        let released = self.redactor.take_released();
        self.release_digits(released, index, cx);

        let verdict = self.apply(|advisor| advisor.hear(turn.clone()));
        let asks_for_hint = turn.speaker == Speaker::You
            && (cx.settings.hint_phrase.as_deref())
                .is_some_and(|phrase| crate::contains_phrase(&turn.text, phrase));
        cx.publish(Event::Turn { index, turn });
        self.mark_doubtful_words(index, cx);

        let in_time = !cx.is_closed() && cx.now.saturating_sub(ended) <= TOO_LATE;
        let checks = self.advisor.checks(index);
        if !checks.is_empty() && !cx.is_closed() {
            cx.emit(Output::Entail { turn: index, checks });
        }
        self.watch_for_orders(index, cx);
        if in_time {
            self.consult(index, party, cx);
        }
        match verdict {
            _ if asks_for_hint && in_time => self.answer_phrase(cx),
            Verdict::Hint(advice) if !in_time => {
                explain(&advice, "the hint came too late", cx);
                if !cx.is_closed() {
                    cx.relay(NoticeKind::Overloaded, FALLING_BEHIND.to_owned());
                }
            }
            Verdict::Hint(advice) => self.offer_own(advice, party, cx),
            Verdict::Silent(silence) => {
                cx.emit(Output::Silent { turn: index, reason: silence.to_string() });
            }
        }
        self.publish_progress(cx);
    }

    pub fn correct(
        &mut self,
        utterance: u64,
        text: &str,
        doubtful: Vec<String>,
        party: Party,
        cx: &mut Context,
    ) {
        let Some(earlier) = self.correctable.iter_mut().find(|each| each.utterance == utterance)
        else {
            return;
        };
        (earlier.doubtful, earlier.was_heard_again) = (doubtful, true);
        let index = earlier.index;
        let in_time = !cx.is_closed() && cx.now.saturating_sub(earlier.ended) <= TOO_LATE_AGAIN;
        let text = self.redactor.redact_again(self.advisor.turns().len() - 1 - index, text);
        if self.advisor.turns().get(index).is_none_or(|turn| turn.text == text) {
            return self.mark_doubtful_words(index, cx);
        }
        let advice = self.amend(index, text, cx);
        self.watch_for_orders(index, cx);
        self.offer_again(advice.filter(|_| in_time), index, party, cx);
    }

    pub fn weigh(
        &mut self,
        index: usize,
        answers: &[(Check, Judgement)],
        party: Party,
        cx: &mut Context,
    ) {
        let advice = self.advisor.weigh(index, answers);
        self.offer_again(advice.filter(|_| !cx.is_closed()), index, party, cx);
    }

    pub fn note(&mut self, text: &str, cx: &mut Context) -> Result<(), Refusal> {
        let note = redact_typed(text);
        self.apply(|advisor| advisor.note(&note.text))
            .map_err(|error| Refusal::Note(error.to_string()))?;
        self.withhold(&note.secrets);
        cx.publish(Event::Note { text: note.text });
        self.publish_progress(cx);
        Ok(())
    }

    /// The call is over, so digits that were held back in case a card followed are harmless.
    pub fn finish(&mut self, cx: &mut Context) {
        let released = self.redactor.finish();
        self.release_digits(released, self.advisor.turns().len().saturating_sub(1), cx);
        self.publish_readings(cx);
    }

    /// A hint now. Within the interval, the one just given is the answer.
    pub fn hint_on_request(&mut self, cx: &mut Context) -> Result<Hint, Refusal> {
        if let Some(latest) = self.hints.last().filter(|_| self.next_hint_at(cx) > cx.now) {
            return Ok(latest.clone());
        }
        if self.is_capped(cx) {
            return Err(Refusal::HintCap(cx.settings.hint_cap()));
        }
        let held = self
            .model
            .held
            .take()
            .or(self.waiting.take())
            .filter(|advice| self.advisor.still_stands(advice));
        let advice = held.unwrap_or_else(|| self.advisor.advise_now());
        Ok(self.give(advice, cx))
    }

    /// Gives the waiting hint, if it is still worth giving.
    pub fn release(&mut self, cx: &mut Context) {
        let Some(advice) = self.waiting.take() else { return };
        if self.is_capped(cx) {
            return explain(&advice, "the call has had all its hints", cx);
        }
        if !self.advisor.still_stands(&advice) {
            return explain(&advice, "the hint was overtaken while it waited its turn", cx);
        }
        self.volunteer(advice, cx);
    }

    pub fn publish_progress(&mut self, cx: &mut Context) {
        self.publish_readings(cx);
        let advisor = self.model.advisor().unwrap_or(&self.advisor);
        let progress = (advisor.checklist(), advisor.terms());
        if self.progress.as_ref() != Some(&progress) {
            let (checklist, terms) = progress.clone();
            cx.publish(Event::Progress { checklist, terms: Box::new(terms) });
            self.progress = Some(progress);
        }
    }

    fn publish_readings(&mut self, cx: &mut Context) {
        for (index, reading) in self.advisor.take_new_readings() {
            cx.publish(Event::Read { index, reading: Box::new(reading) });
        }
    }

    /// `latest` is the index of the turn that the redactor saw last.
    fn release_digits(&mut self, released: Vec<Released>, latest: usize, cx: &mut Context) {
        for Released { turns_ago, text } in released {
            let Some(index) = latest.checked_sub(turns_ago) else { continue };
            self.amend(index, text, cx);
        }
    }

    fn amend(&mut self, index: usize, text: String, cx: &mut Context) -> Option<Advice> {
        self.model.forget(index);
        let advice = self.apply(|advisor| advisor.correct(index, text.clone()));
        cx.publish(Event::Corrected { index, text });
        self.mark_doubtful_words(index, cx);
        advice
    }

    /// Both readers hear the same call.
    fn apply<T>(&mut self, change: impl Fn(&mut Advisor) -> T) -> T {
        self.model.mirror(&change);
        change(&mut self.advisor)
    }

    /// Advice on a turn that has been answered once, unless it has had its warning.
    fn offer_again(
        &mut self,
        advice: Option<Advice>,
        index: usize,
        party: Party,
        cx: &mut Context,
    ) {
        let was_warned = self.hints.iter().any(|hint| hint.warning && hint.turn == Some(index));
        if let Some(advice) = advice.filter(|advice| !(advice.kind.is_warning() && was_warned)) {
            self.offer_own(advice, party, cx);
        }
        self.publish_progress(cx);
    }

    /// Advice of the embedded reader's, on which the model may have a say.
    fn offer_own(&mut self, advice: Advice, party: Party, cx: &mut Context) {
        if let Some(advice) = self.defer(advice, cx) {
            self.offer(advice, party, cx);
        }
    }

    fn offer(&mut self, advice: Advice, party: Party, cx: &mut Context) {
        if party != Party::Person && advice.kind != HintKind::Menu {
            return explain(&advice, "a recording was speaking", cx);
        }
        if self.is_capped(cx) {
            return explain(&advice, "the call has had all its hints", cx);
        }
        self.model.held = None;
        if let Some(older) = self.waiting.take() {
            explain(&older, "a newer hint took its place", cx);
        }
        let due = self.next_hint_at(cx);
        match cx.settings.hint_mode {
            HintMode::Auto if due <= cx.now => self.volunteer(advice, cx),
            HintMode::Auto => {
                presynthesise(&advice, cx);
                self.waiting = Some(advice);
                cx.set_at(Timer::HintDue, due);
            }
            HintMode::Tap => {
                explain(&advice, "hint_mode is tap", cx);
                self.waiting = Some(advice);
            }
        }
    }

    fn volunteer(&mut self, advice: Advice, cx: &mut Context) {
        if advice.kind.is_whispered() && cx.whispers_unasked() {
            cx.cues
                .push(Cue { text: advice.cue.clone(), urgency: Urgency::Advice(advice.clone()) });
        }
        self.give(advice, cx);
    }

    fn answer_phrase(&mut self, cx: &mut Context) {
        if let Ok(hint) = self.hint_on_request(cx)
            && cx.whispers_unasked()
        {
            cx.cues.push(Cue { text: hint.cue, urgency: Urgency::Asked });
        }
    }

    /// The one place that a hint is published.
    fn give(&mut self, advice: Advice, cx: &mut Context) -> Hint {
        let hint = Hint {
            id: self.hints.len() + 1,
            text: advice.text.chars().take(MAX_HINT_CHARS).collect(),
            cue: advice.cue,
            t: cx.t(),
            kind: advice.kind,
            warning: advice.kind.is_warning(),
            turn: advice.turn,
        };
        self.hints.push(hint.clone());
        self.last_hint_at = Some(cx.now);
        cx.cancel(Timer::HintDue);
        cx.publish(Event::Hint(hint.clone()));
        if self.is_capped(cx) {
            let text = "That was this call's last hint. Ghost still listens, for the summary.";
            cx.notify(NoticeKind::HintCap, text);
        }
        hint
    }

    fn next_hint_at(&self, cx: &Context) -> Duration {
        self.last_hint_at.map_or(Duration::ZERO, |at| at + cx.settings.hint_interval())
    }

    fn is_capped(&self, cx: &Context) -> bool {
        self.hints.len() >= cx.settings.hint_cap()
    }
}

/// The wait before a hint is given is time enough to synthesise its cue.
pub(super) fn presynthesise(advice: &Advice, cx: &mut Context) {
    if advice.kind.is_whispered() && cx.whispers_unasked() {
        cx.emit(Output::Presynthesise(advice.cue.clone()));
    }
}

fn explain(advice: &Advice, reason: &str, cx: &mut Context) {
    if let Some(turn) = advice.turn {
        cx.emit(Output::Silent { turn, reason: reason.to_owned() });
    }
}
