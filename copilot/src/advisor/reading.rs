//! Has a turn read: pieced together, attributed, and set in its context.

use ghost_language::advice::Turn;
use ghost_language::english;
use ghost_language::reading::{Act, Certainty, Reading, Role, Situation, Speaker};

use super::Advisor;
use super::state::State;
use crate::reflex::Point;

/// A sentence is pieced together from at most this many utterances.
pub(super) const MAX_FRAGMENTS: usize = 4;
/// The longest pause within a sentence, and a slow pace of speech to tell when a turn ended.
const MAX_PAUSE_S: f64 = 4.0;
const SECONDS_PER_WORD: f64 = 0.5;
/// The other side's turn is no context once it is this many turns back.
const CONTEXT_TURNS: usize = 6;

impl Advisor {
    /// The words that the reading at `place` is of: its turn, after any that it continues.
    pub(crate) fn sentence(&self, place: usize) -> String {
        let index = self.order[place];
        let continues = self.reading(index).map_or(0, |reading| reading.continues);
        self.join(place, continues, &self.turns[index].text)
    }

    /// Reads a turn that stands at `place`. The state must be that before it.
    pub(super) fn read(&self, turn: &Turn, place: usize) -> Reading {
        let continues = self.fragments_before(turn, place);
        let words = self.join(place, continues, &turn.text);
        let state = self.state_before(continues);
        let read =
            |speaker| english::read(&words, &self.situation(speaker, place - continues, state));
        let known = Some(turn.speaker).filter(|&speaker| speaker != Speaker::Call);
        let reading = match known.or_else(|| english::guess_speaker(&words)) {
            Some(speaker) => read(speaker),
            None => {
                let as_theirs = read(Speaker::Them);
                let answers =
                    state.ledger.their_last.as_ref().is_some_and(|last| last.turn + 1 == place);
                match self.must_be_theirs(&as_theirs, place, state) {
                    true => as_theirs,
                    false if answers => read(Speaker::You),
                    false => Reading { speaker: Speaker::Call, ..as_theirs },
                }
            }
        };
        Reading { continues, ..reading }
    }

    /// The state that the reading at `place` is to be applied to.
    pub(super) fn state_for(&self, reading: &Reading, place: usize) -> State {
        let mut state = self.state_before(reading.continues).clone();
        for kind in self.doubtful_offers(place) {
            state.ledger.theirs.entry(kind).and_modify(|offer| offer.reopened = true);
        }
        state
    }

    /// The state as it stood this many places ago.
    pub(super) fn state_before(&self, places: usize) -> &State {
        let kept = self.checkpoints.len().checked_sub(places);
        kept.and_then(|at| self.checkpoints.get(at)).unwrap_or(&self.state)
    }

    fn situation<'a>(&'a self, speaker: Speaker, place: usize, state: &State) -> Situation<'a> {
        let earlier = self.order[..place].iter().rev().take(CONTEXT_TURNS);
        let mut earlier = earlier.filter_map(|&index| self.reading(index));
        let other = earlier.find(|reading| reading.speaker != speaker);
        let unanswered = state.ledger.unanswered().filter(|_| speaker != Speaker::You);
        Situation {
            speaker,
            goal: &self.goal,
            figures: state.ledger.context(&self.goal, speaker),
            other_acts: other.map(|reading| reading.acts().collect()).unwrap_or_default(),
            unanswered: unanswered.map(|last| self.turns[self.order[last.turn]].text.as_str()),
            is_queueing: state.is_queueing && speaker != Speaker::You,
        }
    }

    /// How many turns before `place` hold the start of this turn's sentence.
    fn fragments_before(&self, turn: &Turn, place: usize) -> usize {
        let Some(&index) = self.order[..place].last() else { return 0 };
        let (previous, Some(reading)) = (&self.turns[index], self.reading(index)) else { return 0 };
        let lasted = previous.text.split_whitespace().count() as f64 * SECONDS_PER_WORD;
        let follows =
            previous.speaker == turn.speaker && turn.t - previous.t <= lasted + MAX_PAUSE_S;
        let fragments = reading.continues + 1;
        let goes_on =
            follows && fragments < MAX_FRAGMENTS && english::goes_on(&reading.form, &turn.text);
        if goes_on { fragments } else { 0 }
    }

    pub(super) fn join(&self, place: usize, continues: usize, last: &str) -> String {
        let earlier = self.order[place.saturating_sub(continues)..place].iter();
        let earlier = earlier
            .map(|&index| self.turns[index].text.trim_end_matches(['.', '…', ',', '-', ' ']));
        earlier.chain([last]).collect::<Vec<_>>().join(" ")
    }

    /// With one microphone and no telling words: the user would not refuse their own goal, ask for
    /// their own details or name a price past their limit.
    fn must_be_theirs(&self, reading: &Reading, place: usize, state: &State) -> bool {
        let (ledger, agenda) = (&state.ledger, &self.goal.agenda);
        let heard = ledger.interpret(reading, place, agenda);
        let is_theirs = |point: &Point| match point {
            Point::Asked { .. } | Point::Scam => true,
            Point::PastLimit { price, .. } => {
                ledger.their_price().is_none_or(|it| it.cents != price.cents)
            }
            Point::Refused { what, .. } => reading.with_role(Role::Refused).any(|mention| {
                what.contains(&mention.value) && ledger.suits(&mention.value, agenda) == Some(true)
            }),
            Point::Conflict { only, .. } => *only || heard.refuses,
            _ => false,
        };
        reading.clauses.is_empty()
            || reading.certainty(Act::Done) == Some(Certainty::Sure)
            || state.scene(&self.goal).react(&heard).first().is_some_and(is_theirs)
    }
}
