//! How far a model is believed, by how it has done so far in this call.

use ghost_language::reading::{Act, Certainty, Reading};

/// This many bad answers, once they are more than the good ones, end a model's part in a call.
const STRIKES: u32 = 3;

/// To write the summary, a model must have read this many plain turns rightly for each wrongly.
const AGREEMENTS: u32 = 2;

/// Any text at all could be called one of these, so agreeing on them proves nothing.
pub(super) const EMPTY_ACTS: [Act; 4] = [Act::Other, Act::Acknowledge, Act::Inform, Act::Closing];

/// Careful readers differ within each of these.
const NEAR_ACTS: [&[Act]; 3] = [
    &[Act::Request, Act::Question],
    &[Act::Refusal, Act::Stonewall],
    &[Act::Upsell, Act::Pressure],
];

/// Why an answer is not used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Lapse {
    #[error("the model's answers did not hold up against what was said")]
    Unsound,
    #[error("the other party spoke to the assistant, and the model might obey")]
    Addressed,
}

#[derive(Debug, Default)]
pub(crate) struct Trust {
    answers: Tally,
    /// Of the turns about which the embedded reader is sure, those that the model read alike.
    /// It catches a model whose quotes are real and whose labels are not.
    readings: Tally,
}

#[derive(Debug, Default)]
pub(super) struct Tally {
    passed: u32,
    failed: u32,
}

impl Trust {
    pub fn note_answer(&mut self, is_sound: bool) {
        self.answers.note(is_sound);
    }

    pub fn compare(&mut self, embedded: &Reading, model: &Reading) {
        let telling = |act: &Act| !EMPTY_ACTS.contains(act);
        let is_sure = |act| embedded.certainty(act) == Some(Certainty::Sure);
        if embedded.acts().filter(telling).any(is_sure) {
            let mut acts = model.acts().filter(telling);
            let is_possible = |&act: &Act| embedded.certainty(act).is_some();
            let is_near = |act: Act| {
                let near = NEAR_ACTS.iter().find(|near| near.contains(&act));
                near.map_or(is_possible(&act), |near| near.iter().any(is_possible))
            };
            self.readings.note(acts.any(is_near));
        }
    }

    pub fn is_lost(&self) -> bool {
        [&self.answers, &self.readings].iter().any(|it| it.failed >= STRIKES && it.is_behind())
    }

    /// Whether it has done no more wrong than right.
    pub fn may_speak(&self) -> bool {
        !self.answers.is_behind() && !self.readings.is_behind()
    }

    /// Whether it may raise a warning alone, or cancel the embedded reader's. That is earned.
    pub fn may_overrule(&self) -> bool {
        self.may_speak() && self.readings.passed > self.readings.failed
    }

    /// By the end there has been time for more proof.
    pub fn may_summarise(&self) -> bool {
        self.may_speak() && self.readings.passed >= AGREEMENTS * self.readings.failed
    }
}

impl Tally {
    pub fn note(&mut self, has_passed: bool) {
        *if has_passed { &mut self.passed } else { &mut self.failed } += 1;
    }

    /// Counts a check, and passes on its result.
    pub fn check<T>(&mut self, result: Option<T>) -> Option<T> {
        self.note(result.is_some());
        result
    }

    /// A good model misquotes now and then, which costs only that claim.
    pub fn verdict(&self) -> Result<(), Lapse> {
        (self.passed > 0 && self.passed >= 2 * self.failed).then_some(()).ok_or(Lapse::Unsound)
    }

    fn is_behind(&self) -> bool {
        self.failed > self.passed
    }
}
