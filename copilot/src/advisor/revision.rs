//! Going back over turns: one that came late, was heard again, or has a better reading.

use ghost_language::advice::{Advice, HintKind, Silence, Verdict};
use ghost_language::english::{self, Check, Judgement};
use ghost_language::reading::{Act, Reading, Speaker};

use super::doubts::is_masked;
use super::reading::MAX_FRAGMENTS;
use super::{Advisor, CHECKPOINTS};

impl Advisor {
    /// Replaces a turn with a better hearing of it.
    ///
    /// Returns any warning that the turn now deserves, whether or not its first hearing drew one.
    /// If the two disagree on a figure that matters, [`Self::ask_to_repeat`] has the advice instead.
    pub fn correct(&mut self, index: usize, text: String) -> Option<Advice> {
        let place = self.place_of(index).filter(|_| self.turns[index].text != text)?;
        let first = self.reading(index)?.clone();
        // Digits that were held back and are now released were not heard differently.
        let was_masked = is_masked(&self.turns[index].text);
        let verdict = self.rewind(place, |advisor| {
            advisor.turns[index].text = text;
            advisor.forget_readings(place);
        });
        if !was_masked {
            self.note_disputes(index, &first);
        }
        let warning = self.standing_warning(verdict);
        warning.filter(|it| it.kind == HintKind::Scam || !self.is_disputed(place))
    }

    /// Puts a stored or a better reading in the place of a turn's own. Returns any warning that the
    /// turn now deserves.
    pub fn revise(&mut self, index: usize, reading: Reading) -> Option<Advice> {
        let place = self.place_of(index).filter(|_| self.reading(index) != Some(&reading))?;
        let continues = reading.continues.min(place).min(MAX_FRAGMENTS - 1);
        let verdict = self.rewind(place, |advisor| {
            advisor.readings[index] = Some(Reading { continues, ..reading });
            advisor.unsaved.push(index);
        });
        self.standing_warning(verdict)
    }

    /// What to ask the entailment model about the turn that has just been heard.
    pub fn checks(&self, index: usize) -> Vec<Check> {
        let place = self.order.len().saturating_sub(1);
        let reading = self.reading(index).filter(|it| it.speaker == Speaker::Them);
        let Some(reading) = reading.filter(|_| self.order.last() == Some(&index)) else {
            return Vec::new();
        };
        let before = &self.state_before(reading.continues + 1).ledger;
        let was_request =
            before.unanswered().is_some_and(|it| it.any(&[Act::Request, Act::Accept]));
        let (words, agenda) = (self.sentence(place), &self.goal.agenda);
        english::checks(&words, reading, agenda, &before.items.pending, was_request)
    }

    /// Takes the entailment model's answers to [`Self::checks`].
    pub fn weigh(&mut self, index: usize, answers: &[(Check, Judgement)]) -> Option<Advice> {
        let words = self.sentence(self.place_of(index)?);
        // A second hearing may have changed the words since.
        let is_current = answers.iter().all(|(check, _)| check.premise == words);
        let reading = self.reading(index).filter(|_| is_current)?.clone();
        self.revise(index, english::weigh(reading, answers))
    }

    /// Goes back to before `place`, makes a change, and goes over every turn from there. Returns
    /// the answer to the turn that then stands at `place`.
    pub(super) fn rewind(&mut self, place: usize, change: impl FnOnce(&mut Self)) -> Verdict {
        let first_kept = self.order.len() - self.checkpoints.len();
        // A fragment is read with the turns before it, so their checkpoints must be there too.
        let restart =
            if first_kept == 0 || place >= first_kept + MAX_FRAGMENTS { place } else { 0 };
        if restart < self.order.len() {
            let kept = self.checkpoints.drain(restart.saturating_sub(first_kept)..).next();
            self.state = kept.filter(|_| restart > 0).unwrap_or_default();
        }
        change(self);
        let mut verdict = Verdict::Silent(Silence::NothingToAdd);
        for at in restart..self.order.len() {
            let answer = self.step(at);
            if at == place {
                verdict = answer;
            }
        }
        verdict
    }

    /// A turn is read in the light of those before it, so a change reaches all that follow.
    pub(super) fn forget_readings(&mut self, from: usize) {
        self.order[from..].iter().for_each(|&index| self.readings[index] = None);
    }

    fn step(&mut self, place: usize) -> Verdict {
        let index = self.order[place];
        let reading = self.readings[index].take().unwrap_or_else(|| {
            self.unsaved.push(index);
            self.read(&self.turns[index], place)
        });
        let mut state = self.state_for(&reading, place);
        let mut verdict = state.apply(&self.goal, &reading, place, index);
        // The start of the sentence may have drawn this very hint already.
        if let (Verdict::Hint(advice), Some(said)) = (&verdict, &self.state.last_hint)
            && reading.continues > 0
            && said.1 + reading.continues >= place
            && said.0.text == advice.text
        {
            state.last_hint = Some(said.clone());
            verdict = Verdict::Silent(Silence::AlreadyHinted);
        }
        if self.checkpoints.len() == CHECKPOINTS {
            self.checkpoints.pop_front();
        }
        self.checkpoints.push_back(std::mem::replace(&mut self.state, state));
        self.readings[index] = Some(reading);
        verdict
    }

    fn standing_warning(&self, verdict: Verdict) -> Option<Advice> {
        match verdict {
            Verdict::Hint(advice) if advice.kind.is_warning() => {
                Some(advice).filter(|it| self.still_stands(it))
            }
            _ => None,
        }
    }
}
