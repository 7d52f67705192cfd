//! Questions for the entailment model, and what its answers change in a reading.

use crate::agenda::{Agenda, Aspect, Item, ItemKind};
use crate::reading::{Act, Certainty, Effect, Finding, Reader, Reading, Span};

const GRANTED: &str = "Yes, that is available and we can do it.";
/// The model is nearly always this sure when it is right, and seldom when it is wrong.
const SURE: f32 = 0.9;
/// Each pair takes a few hundredths of a second.
const MAX_CHECKS: usize = 3;

/// Whether `premise` bears out `hypothesis`.
#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    pub premise: String,
    pub hypothesis: String,
    /// The item that it would settle; with none, it asks whether they granted the request.
    item: Option<usize>,
    span: Span,
}

/// The model's probabilities.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Judgement {
    pub entailment: f32,
    pub contradiction: f32,
}

/// What is worth asking about a turn of theirs. `raised` are the items that the user has just
/// brought up, and `was_request` says that they asked for something to be done.
pub fn checks(
    words: &str,
    reading: &Reading,
    agenda: &Agenda,
    raised: &[usize],
    was_request: bool,
) -> Vec<Check> {
    let check = |item, hypothesis: &str| Check {
        premise: words.to_owned(),
        hypothesis: hypothesis.to_owned(),
        item,
        span: 0..words.len(),
    };
    let says_nothing = [Act::Other, Act::Acknowledge, Act::Question, Act::Verify];
    if reading.has(Act::Question) && reading.acts().all(|act| says_nothing.contains(&act)) {
        return Vec::new();
    }
    let is_at_issue = |place, item: &Item| match (item.kind, reading.finding(place)) {
        // The model finds "there is no X" contradicted by almost anything, so it may only acquit.
        (ItemKind::Avoid, finding) => finding.is_some_and(|it| it.effect == Effect::Broken),
        (_, finding) => finding.is_some() || raised.contains(&place),
    };
    let conditions = agenda.listed().filter(|&(place, item)| {
        item.aspect == Aspect::Condition && is_at_issue(place, item) && !reading.is_small_talk()
    });
    let conditions =
        conditions.filter_map(|(place, it)| Some(check(Some(place), it.claim.as_ref()?)));
    let is_doubtful = reading.certainty(Act::Refusal) == Some(Certainty::Possible);
    let grant = (was_request && is_doubtful).then(|| check(None, GRANTED));
    conditions.chain(grant).take(MAX_CHECKS).collect()
}

/// The reading, put right where the model is sure.
pub fn weigh(mut reading: Reading, answers: &[(Check, Judgement)]) -> Reading {
    reading.reader = Reader::Entailment;
    for (check, judgement) in answers {
        let effect = match judgement {
            Judgement { contradiction: SURE.., .. } => Effect::Broken,
            Judgement { entailment: SURE.., .. } => Effect::Met,
            _ => continue,
        };
        let Some(item) = check.item else {
            let doubted =
                reading.clauses.iter_mut().filter_map(|it| it.acts.get_mut(&Act::Refusal));
            doubted.filter(|_| effect == Effect::Broken).for_each(|it| *it = Certainty::Likely);
            continue;
        };
        reading.findings.retain(|finding| finding.item != item);
        let span = check.span.clone();
        reading.findings.push(Finding { item, effect, certainty: Certainty::Sure, span });
    }
    reading
}
