//! From a model's answer about the goal or a turn to what of it can be verified.

use ghost_language::advice::{Advice, HintKind, Want, WantStatus};
use ghost_language::english::suggestion::{self, locate, overlap};
use ghost_language::reading::{
    Act, Certainty, Clause, Effect, Finding, Form, Reader, Reading, Role, Span,
};

use super::Rejection;
use super::answer::{self, AgendaAnswer, MAX_LISTED, TurnAnswer};
use super::trust::{EMPTY_ACTS, Lapse, Tally};
use crate::Advisor;

/// A model that names every act for every clause has said nothing.
const MAX_ACTS: usize = 2;

/// What a model makes of a turn.
pub(crate) struct Opinion {
    /// Of that turn and of the user's just before it, by index.
    pub readings: Vec<(usize, Reading)>,
    pub hint: Result<Advice, Rejection>,
    /// The hint is about what was said, or the embedded reader sees the same act in the turn, or
    /// cannot read the call.
    pub is_seconded: bool,
}

impl Advisor {
    /// The items that a model has found in the goal and that are not on the agenda.
    pub(crate) fn missed_items(&self, text: &str) -> Result<Vec<Want>, Lapse> {
        let answer: AgendaAnswer = answer::parse(text).ok_or(Lapse::Unsound)?;
        let (agenda, mut tally) = (&self.goal.agenda, Tally::default());
        let mut missed: Vec<Want> = Vec::new();
        // The first is the main thing, which the embedded reader never lacks, whatever it calls it.
        for (place, item) in answer.items.iter().take(MAX_LISTED).enumerate() {
            let Some(words) = tally.check(agenda.quoted(&item.quote)) else { continue };
            let is_limit = !ghost_language::english::values_in(words).is_empty();
            let is_new = missed.iter().all(|it| it.label != words);
            if place > 0 && is_new && !is_limit && agenda.item_named(words).is_none() {
                let (label, kind) = (words.to_owned(), item.kind);
                missed.push(Want { label, kind, status: WantStatus::Open });
            }
        }
        if answer.items.is_empty() { Ok(missed) } else { tally.verdict().map(|()| missed) }
    }

    /// Checks a model's answer about a turn. Findings are of the agenda of `informed`, which has
    /// heard the same turns.
    pub(crate) fn opinion(
        &self,
        informed: &Self,
        text: &str,
        turn: usize,
    ) -> Result<Opinion, Lapse> {
        let Some(answer) = answer::parse::<TurnAnswer>(text) else {
            return self.bare_line(text, turn);
        };
        if answer.addresses_assistant {
            return Err(Lapse::Addressed);
        }
        let mut tally = Tally::default();
        let read = |index| Some((index, informed.verify(&answer, index, turn, &mut tally)?));
        let readings: Vec<_> = self.to_read(turn).filter_map(read).collect();
        readings.last().filter(|(index, _)| *index == turn).ok_or(Lapse::Unsound)?;
        tally.verdict()?;
        let vet = |hint: answer::Hint| self.vet(hint.kind(), &hint.text, hint.cue.as_deref(), turn);
        let is_risky = readings.last().is_some_and(|(_, it)| it.any(&[Act::Risky, Act::Pressure]));
        if !is_risky && answer.hint.as_ref().is_some_and(|it| it.kind() == HintKind::Scam) {
            return Err(Lapse::Unsound);
        }
        let hint = answer.hint.ok_or(Rejection::Silent).and_then(vet);
        if hint == Err(Rejection::Dictated) {
            return Err(Lapse::Addressed);
        }
        let is_seconded = self.is_foreign()
            || hint
                .as_ref()
                .is_ok_and(|it| suggestion::is_hint_on(&it.text, &self.turns[turn].text))
            || readings.last().zip(self.reading(turn)).is_some_and(|((_, model), own)| {
                let is_telling = |act: &Act| !EMPTY_ACTS.contains(act);
                model.acts().filter(is_telling).any(|act| own.certainty(act).is_some())
            });
        Ok(Opinion { readings, hint, is_seconded })
    }

    /// Whether the embedded reader's hint on a turn is beyond a model's power to delay or cancel.
    pub(crate) fn is_beyond_doubt(&self, advice: &Advice) -> bool {
        let reading = advice.turn.and_then(|index| self.reading(index));
        reading.is_none_or(|reading| is_sure_of(advice.kind, reading))
    }

    /// Takes a model's hint as its own, so that it stands and lapses like any other.
    pub(crate) fn adopt(&mut self, advice: &Advice) {
        let place = advice.turn.and_then(|index| self.place_of(index));
        let last = self.state.last_hint.as_ref().map(|(_, place)| *place);
        if let Some(place) = place.filter(|_| place >= last) {
            self.state.last_hint = Some((advice.clone(), place));
        }
    }

    /// The hint on this turn no longer stands.
    pub(crate) fn disown(&mut self, turn: usize) {
        self.state.last_hint.take_if(|(hint, _)| hint.turn == Some(turn));
    }

    /// A small model may write only the hint. That shows no reading, so it must at least be about
    /// what was said.
    fn bare_line(&self, text: &str, turn: usize) -> Result<Opinion, Lapse> {
        let said = &self.turns.get(turn).ok_or(Lapse::Unsound)?.text;
        let hint = self.vet_model_line(text, turn);
        let is_line = hint == Err(Rejection::Silent) && !text.trim().is_empty()
            || suggestion::is_hint_on(text, said);
        is_line
            .then_some(Opinion { readings: Vec::new(), hint, is_seconded: false })
            .ok_or(Lapse::Unsound)
    }

    /// The model's reading of one turn. Every value in it is the grammar's own.
    fn verify(
        &self,
        answer: &TurnAnswer,
        index: usize,
        last: usize,
        tally: &mut Tally,
    ) -> Option<Reading> {
        let (embedded, words) = (self.reading(index)?, self.sentence(self.place_of(index)?));
        let mut clauses: Vec<Clause> = Vec::new();
        let (mut roles, mut from) = (Vec::new(), 0);
        for claim in answer.clauses.iter().filter(|it| it.turn == index).take(MAX_LISTED) {
            let acts = claim.acts.iter().take(MAX_ACTS).map(|name| Act::named(name));
            let acts = acts.map(|act| Some((act?, Certainty::Sure))).collect();
            let Some((begins, acts)) = tally.check(locate(&words, &claim.begins, from).zip(acts))
            else {
                continue;
            };
            from = words.ceil_char_boundary(begins.start + 1);
            for figure in claim.figures.iter().take(MAX_LISTED) {
                let span = locate(&words, &figure.quote, begins.start);
                // A withheld value cannot be quoted, and is no fault of the model's.
                if !figure.quote.contains('[') {
                    roles.extend(tally.check(span.zip(Role::named(&figure.role))));
                }
            }
            let start = clauses.last_mut().map_or(0, |before| {
                before.span.end = begins.start;
                begins.start
            });
            clauses.push(Clause { span: start..words.len(), acts, mentions: Vec::new() });
        }
        for mut mention in embedded.mentions().cloned() {
            let claimed = roles.iter().find(|(span, _): &&(Span, _)| overlap(span, &mention.span));
            mention.role = claimed.map_or(mention.role, |(_, role)| *role);
            let clause = clauses.iter_mut().rfind(|it| it.span.start <= mention.span.start)?;
            clause.mentions.push(mention);
        }
        let findings = match index == last {
            true => self.findings(answer, &words, tally),
            false => embedded.findings.clone(),
        };
        let form = Some(embedded.form.clone()).filter(|form| *form != Form::Foreign);
        let reading = Reading { reader: Reader::Model, clauses, findings, ..embedded.clone() };
        (!reading.clauses.is_empty()).then(|| Reading { form: form.unwrap_or_default(), ..reading })
    }

    fn findings(&self, answer: &TurnAnswer, words: &str, tally: &mut Tally) -> Vec<Finding> {
        let verify = |claim: &answer::Finding| {
            let (span, effect) =
                tally.check(locate(words, &claim.quote, 0).zip(Effect::named(&claim.effect)))?;
            let item = self.goal.agenda.item_named(&claim.item)?;
            Some(Finding { item, effect, certainty: Certainty::Sure, span })
        };
        answer.findings.iter().take(MAX_LISTED).filter_map(verify).collect()
    }
}

/// Whether the reader is sure of the act that a hint of this kind rests on.
pub(crate) fn is_sure_of(kind: HintKind, reading: &Reading) -> bool {
    let is_sure =
        |acts: &[Act]| acts.iter().any(|&act| reading.certainty(act) == Some(Certainty::Sure));
    match kind {
        HintKind::Refusal => is_sure(&[Act::Refusal, Act::Stonewall]),
        HintKind::Price | HintKind::Conflict => is_sure(&[Act::Offer, Act::Refusal, Act::Fee]),
        HintKind::Changed => is_sure(&[Act::ReadBack]),
        HintKind::Fee => is_sure(&[Act::Fee]),
        HintKind::Pressure => is_sure(&[Act::Upsell, Act::Pressure]),
        HintKind::Vague => is_sure(&[Act::Vague]),
        HintKind::Tactic | HintKind::BeforeGoodbye => false,
        _ => true,
    }
}
