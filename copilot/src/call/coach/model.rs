//! The language model's part in a call: when it is asked, and what its answers change.

use std::time::Duration;

use super::{Coach, explain, presynthesise};
use crate::call::context::{Context, Timer};
use crate::call::{Call, Event, HintMode, ModelStatus, NoticeKind, Output, Party};
use crate::model::{
    Completion, Lapse, ModelPrompt, ModelReply, Opinion, Question, Rejection, Trust,
};
use crate::{Advice, Advisor, Closing, HintKind, Reader, Summary};

/// The longest that a doubtful hint waits for the model.
const HOLD: Duration = Duration::from_millis(1500);
/// Bounds the bill. It is an hour of brisk talk; the summary is asked for all the same.
const MAX_TURN_REQUESTS: u32 = 500;

#[derive(Default)]
pub(super) struct SecondReader {
    /// The same call with the model's readings in it. `None` with no model, or a distrusted one.
    pub informed: Option<Advisor>,
    status: ModelStatus,
    trust: Trust,
    /// What has not been answered, and when it was asked.
    asked: Vec<(Question, Duration)>,
    /// How long the latest question took, if its answer was sound.
    pace: Option<Duration>,
    /// A doubtful hint of the embedded reader's, until the model has had its say.
    pub held: Option<Advice>,
    /// The latest turn on which the model has the last word.
    settled: Option<usize>,
    review: Review,
    has_told_user: bool,
}

#[derive(Default)]
enum Review {
    #[default]
    NotAsked,
    Asked,
    Answered(Option<String>),
}

impl SecondReader {
    pub fn new(informed: Option<Advisor>) -> Self {
        Self { informed, ..Self::default() }
    }

    pub fn mirror<T>(&mut self, change: impl FnOnce(&mut Advisor) -> T) {
        self.informed.as_mut().map(change);
    }

    /// The advisor that knows best how the call stands, while the model is keeping up.
    pub fn advisor(&self) -> Option<&Advisor> {
        self.informed.as_ref().filter(|_| self.pace.is_some() && self.trust.may_speak())
    }

    /// An answer about words that have since been corrected is of no use.
    pub fn forget(&mut self, turn: usize) {
        self.asked.retain(|(question, _)| *question != Question::Turn(turn));
        self.settled.take_if(|settled| *settled == turn);
    }

    pub fn restore(&mut self, event: &Event, embedded: &Advisor) {
        match event {
            Event::Model(status) => {
                self.status = *status;
                self.informed.take_if(|_| status.distrusted);
            }
            Event::Agenda { added } => self.mirror(|informed| {
                added.iter().for_each(|it| informed.goal.agenda.add_item(it.kind, &it.label));
            }),
            Event::Read { index, reading } if reading.reader == Reader::Model => {
                embedded
                    .reading(*index)
                    .into_iter()
                    .for_each(|own| self.trust.compare(own, reading));
                self.mirror(|informed| informed.revise(*index, (**reading).clone()));
            }
            Event::Notice { kind: NoticeKind::Model, .. } => self.has_told_user = true,
            _ => {}
        }
    }
}

impl ModelStatus {
    pub fn count(&mut self, completion: &Completion) {
        self.input_tokens = self.input_tokens.saturating_add(completion.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(completion.output_tokens);
    }
}

impl Call {
    pub(crate) fn advisor(&self) -> &Advisor {
        &self.coach.advisor
    }
}

impl Coach {
    /// Asks about the goal, which also opens the connection and has a local model loaded.
    pub fn begin(&mut self, cx: &mut Context) {
        self.publish_progress(cx);
        if self.model.informed.is_some() {
            self.ask(self.advisor.prompt(Question::Agenda, &self.redactor), cx);
        }
    }

    /// Has the model read the whole call. Returns whether the summary should wait for it.
    pub fn ask_for_review(&mut self, cx: &mut Context) -> bool {
        let model = &self.model;
        let is_fit = model.informed.is_some() && model.trust.may_summarise();
        if is_fit && matches!(model.review, Review::NotAsked) {
            self.finish(cx);
            if let Ok(prompt) = self.advisor.summary_prompt(&self.redactor) {
                self.model.review = Review::Asked;
                self.ask(prompt, cx);
                cx.set(Timer::ModelAnswer, Question::SUMMARY_PATIENCE + HOLD);
            }
        }
        matches!(self.model.review, Review::Asked)
    }

    /// Whether the summary was waiting for the model, and need wait no longer.
    pub fn has_review(&self) -> bool {
        matches!(self.model.review, Review::Answered(_))
    }

    pub fn summary(&mut self, closing: Closing, cx: &mut Context) -> Summary {
        cx.cancel(Timer::ModelAnswer);
        let user_name = closing.user_name.clone();
        let embedded = self.advisor.summary(closing);
        let Review::Answered(Some(text)) = &self.model.review else { return embedded };
        let reviewed = self.advisor.review(text, &embedded, user_name.as_deref());
        reviewed.map_err(|lapse| self.distrust(lapse, cx)).unwrap_or(embedded)
    }

    pub fn handle_model(&mut self, ModelReply { question, result }: ModelReply, cx: &mut Context) {
        result.iter().for_each(|completion| self.model.status.count(completion));
        cx.publish(Event::Model(self.model.status));
        let Some(at) = self.model.asked.iter().position(|it| it.0 == question) else { return };
        let took = cx.now.saturating_sub(self.model.asked.remove(at).1);
        let text = result.map(|it| it.text).map_err(|cause| self.tell_user(&cause, cx)).ok();
        let checked = match (question, text) {
            (Question::Summary, text) => return self.model.review = Review::Answered(text),
            (_, None) => None,
            (Question::Agenda, Some(text)) => Some(self.take_agenda(&text, cx)),
            (Question::Turn(turn), Some(text)) => Some(self.take_opinion(&text, turn, cx)),
        };
        self.model.pace = (checked == Some(Ok(()))).then_some(took);
        checked.into_iter().for_each(|checked| self.model.trust.note_answer(checked.is_ok()));
        if checked == Some(Err(Lapse::Addressed)) {
            self.distrust(Lapse::Addressed, cx);
        } else if self.model.trust.is_lost() {
            self.distrust(Lapse::Unsound, cx);
        }
        if self.model.held.as_ref().and_then(|it| it.turn).map(Question::Turn) == Some(question) {
            self.stop_holding(cx);
        }
        self.publish_progress(cx);
    }

    /// The held hint, or the summary, has waited long enough.
    pub fn give_up_on_model(&mut self, cx: &mut Context) {
        self.stop_holding(cx);
        if matches!(self.model.review, Review::Asked) {
            self.model.review = Review::Answered(None);
        }
    }

    /// The gateway is stopping, and the summary must not wait.
    pub fn dismiss_model(&mut self, cx: &mut Context) {
        self.model.informed = None;
        self.give_up_on_model(cx);
    }

    /// Asks about a turn that has just been heard. Whether it does never depends on an answer.
    pub(super) fn consult(&mut self, turn: usize, party: Party, cx: &mut Context) {
        let is_wanted = party == Party::Person
            && self.model.informed.is_some()
            && self.model.status.requests <= MAX_TURN_REQUESTS
            && cx.settings.hint_mode == HintMode::Auto
            && !self.is_capped(cx);
        if is_wanted && self.advisor.is_worth_reading(turn) {
            self.ask(self.advisor.prompt(Question::Turn(turn), &self.redactor), cx);
        }
    }

    pub(super) fn watch_for_orders(&mut self, turn: usize, cx: &mut Context) {
        if self.model.informed.is_some() && self.advisor.addresses_assistant(turn) {
            self.distrust(Lapse::Addressed, cx);
        }
    }

    /// Gives back the embedded reader's hint, unless it is to wait for the model or has lost to it.
    pub(super) fn defer(&mut self, advice: Advice, cx: &mut Context) -> Option<Advice> {
        let Some(turn) = advice.turn.filter(|_| !self.advisor.is_beyond_doubt(&advice)) else {
            return Some(advice);
        };
        let model = &mut self.model;
        if model.settled == Some(turn) {
            return None;
        }
        let asked = model.asked.iter().find(|(question, _)| *question == Question::Turn(turn));
        // A model that is slow or failing is not waited for.
        let is_prompt = model.pace.is_some_and(|pace| pace <= HOLD) && model.trust.may_speak();
        let Some((_, at)) = asked.filter(|(_, at)| is_prompt && *at + HOLD > cx.now) else {
            return Some(advice);
        };
        cx.set_at(Timer::ModelAnswer, *at + HOLD);
        presynthesise(&advice, cx);
        model.held = Some(advice);
        None
    }

    pub(super) fn stop_holding(&mut self, cx: &mut Context) {
        let Some(advice) = self.model.held.take().filter(|_| !cx.is_closed()) else { return };
        cx.cancel(Timer::ModelAnswer);
        if self.advisor.still_stands(&advice) {
            self.offer(advice, Party::Person, cx);
        }
    }

    fn ask(&mut self, prompt: ModelPrompt, cx: &mut Context) {
        self.model.status.requests += 1;
        self.model.asked.push((prompt.question, cx.now));
        cx.emit(Output::AskModel(prompt));
    }

    fn take_agenda(&mut self, text: &str, cx: &mut Context) -> Result<(), Lapse> {
        let added = self.advisor.missed_items(text)?;
        if !added.is_empty() {
            self.take(Event::Agenda { added }, cx);
        }
        Ok(())
    }

    fn take_opinion(&mut self, text: &str, turn: usize, cx: &mut Context) -> Result<(), Lapse> {
        let Some(informed) = &self.model.informed else { return Ok(()) };
        let silent = |reason, cx: &mut Context| cx.emit(Output::Silent { turn, reason });
        let opinion = self.advisor.opinion(informed, text, turn);
        let Opinion { readings, hint, is_seconded } =
            opinion.inspect_err(|lapse| silent(lapse.to_string(), cx))?;
        let has_read = !readings.is_empty();
        for (index, reading) in readings {
            self.take(Event::Read { index, reading: Box::new(reading) }, cx);
        }
        let may_overrule = has_read && self.model.trust.may_overrule();
        match hint {
            _ if cx.is_closed() || !self.model.trust.may_speak() => {}
            Ok(advice) if advice.kind.is_warning() && !(may_overrule || is_seconded) => {
                explain(&advice, "the model has not yet shown that it reads this call", cx);
            }
            Ok(advice) => self.offer_models(advice, turn, may_overrule, cx),
            Err(Rejection::Silent) if may_overrule => self.overrule(turn, cx),
            Err(rejection) => silent(format!("the model's line was dropped: {rejection}"), cx),
        }
        Ok(())
    }

    fn take(&mut self, event: Event, cx: &mut Context) {
        self.model.restore(&event, &self.advisor);
        cx.publish(event);
    }

    /// A turn gets one hint. Only a warning follows one that is not, and a scam follows any.
    fn offer_models(&mut self, advice: Advice, turn: usize, may_overrule: bool, cx: &mut Context) {
        let is_on_turn = |it: &&Advice| it.turn == Some(turn);
        let pending = self.model.held.iter().chain(&self.waiting).find(is_on_turn);
        let kept = pending.filter(|it| !may_overrule || self.advisor.is_beyond_doubt(it));
        let given = self.hints.iter().filter(|it| it.turn == Some(turn)).map(|it| it.kind);
        let rank = |kind: HintKind| (kind == HintKind::Scam, kind.is_warning());
        let mut rivals = given.chain(kept.map(|it| it.kind));
        let is_repeat = self.hints.last().is_some_and(|last| last.text == advice.text);
        if is_repeat || rivals.any(|kind| rank(kind) >= rank(advice.kind)) {
            return;
        }
        self.advisor.adopt(&advice);
        if !self.advisor.still_stands(&advice) {
            return explain(&advice, "the model's hint came too late", cx);
        }
        self.model.settled = Some(turn).filter(|_| may_overrule);
        self.offer(advice, Party::Person, cx);
    }

    /// The model sees nothing in the turn, so a doubtful hint on it is cancelled or withdrawn.
    fn overrule(&mut self, turn: usize, cx: &mut Context) {
        self.model.settled = Some(turn);
        let is_doubtful =
            |it: &mut Advice| it.turn == Some(turn) && !self.advisor.is_beyond_doubt(it);
        let held = self.model.held.take_if(is_doubtful);
        let cancelled = held.or(self.waiting.take_if(is_doubtful));
        let shown = self.hints.iter().rfind(|hint| hint.turn == Some(turn)).filter(|hint| {
            is_doubtful(&mut Advice::new(hint.kind, &hint.text, &hint.cue, hint.turn))
        });
        if let Some(advice) = &cancelled {
            explain(advice, "the model cancelled a doubtful hint", cx);
        }
        if let Some(hint) = shown {
            cx.publish(Event::Withdrawn { hint: hint.id });
        }
        if cancelled.is_some() || shown.is_some() {
            self.advisor.disown(turn);
        }
    }

    fn distrust(&mut self, lapse: Lapse, cx: &mut Context) {
        if self.model.informed.take().is_none() {
            return;
        }
        self.model.status.distrusted = true;
        self.model.asked.clear();
        cx.publish(Event::Model(self.model.status));
        self.stop_holding(cx);
        self.notify_once(format!("Ghost goes on without the model: {lapse}."), cx);
    }

    fn tell_user(&mut self, cause: &str, cx: &mut Context) {
        let text = format!("The model was skipped: {cause}. Ghost's own reader carries on.");
        self.notify_once(text, cx);
    }

    fn notify_once(&mut self, text: String, cx: &mut Context) {
        if !std::mem::replace(&mut self.model.has_told_user, true) {
            cx.notify(NoticeKind::Model, text);
        }
    }
}
