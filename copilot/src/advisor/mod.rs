//! Hears a call, one turn at a time.

mod doubts;
mod reading;
mod revision;
mod state;

use std::collections::{BTreeMap, VecDeque};

use ghost_language::advice::{Advice, HintKind, Turn, Verdict};
use ghost_language::english::{report, show, wording};
use ghost_language::facts::{Facts, FactsError, Privacy};
use ghost_language::goal::Goal;
use ghost_language::reading::Reading;

pub use self::doubts::Doubt;
use self::doubts::Uncertainty;
use self::state::State;
use crate::model::is_sure_of;

/// A change to one of this many latest turns is cheap; an older one goes over the whole call.
const CHECKPOINTS: usize = 12;
/// A hint is stale this many turns on, whatever they held.
const MAX_TURNS_STANDING: usize = 5;

/// The copilot's understanding of one call. The same turns and notes always give the same hints.
///
/// A turn's *index* is its number in the order of arrival, which never changes. Its *place* is in
/// the order of speaking: under load a short reply can be transcribed after later words.
#[derive(Clone)]
pub struct Advisor {
    pub(crate) goal: Goal,
    pub(crate) turns: Vec<Turn>,
    /// By index. `None` only while a turn waits to be read again.
    readings: Vec<Option<Reading>>,
    /// The index of the turn at each place.
    order: Vec<usize>,
    /// The turns whose readings are new since [`Self::take_new_readings`].
    unsaved: Vec<usize>,
    /// By index, for the turns that may have been misheard.
    uncertain: BTreeMap<usize, Uncertainty>,
    pub(crate) state: State,
    /// The state before each of the latest places.
    checkpoints: VecDeque<State>,
}

impl Advisor {
    pub fn new(goal: Goal, facts: Facts) -> Self {
        Self {
            goal: goal.with_facts(facts),
            turns: Vec::new(),
            readings: Vec::new(),
            order: Vec::new(),
            unsaved: Vec::new(),
            uncertain: BTreeMap::new(),
            state: State::default(),
            checkpoints: VecDeque::new(),
        }
    }

    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    /// In the order of arrival.
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    pub fn reading(&self, index: usize) -> Option<&Reading> {
        self.readings.get(index)?.as_ref()
    }

    /// The label and value of each fact that no model may be shown.
    pub fn secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        let sensitive = self.goal.facts.iter().filter(|fact| fact.privacy != Privacy::Open);
        sensitive.map(|fact| (fact.label.as_str(), fact.value.as_str()))
    }

    /// Takes the next turn to arrive. Feed every one, holds and menus too.
    pub fn hear(&mut self, turn: Turn) -> Verdict {
        let index = self.turns.len();
        let began_later = |&&other: &&usize| self.turns[other].t > turn.t;
        let place =
            index - self.order.iter().rev().take(CHECKPOINTS).take_while(began_later).count();
        self.rewind(place, |advisor| {
            advisor.turns.push(turn);
            advisor.readings.push(None);
            advisor.order.insert(place, index);
            advisor.forget_readings(place);
        })
    }

    /// What [`Self::hear`] would answer, if this turn came last.
    /// With it comes whether a hint rests on an act that the reader is sure of.
    pub fn preview(&self, turn: &Turn) -> (Verdict, bool) {
        let place = self.order.len();
        let reading = self.read(turn, place);
        let verdict = self.state_for(&reading, place).apply(&self.goal, &reading, place, place);
        let is_sure =
            matches!(&verdict, Verdict::Hint(advice) if is_sure_of(advice.kind, &reading));
        (verdict, is_sure)
    }

    /// The readings that have been made or changed since this was last called, to be stored.
    pub fn take_new_readings(&mut self) -> Vec<(usize, Reading)> {
        let mut indices = std::mem::take(&mut self.unsaved);
        indices.sort_unstable();
        indices.dedup();
        indices
            .into_iter()
            .filter_map(|index| Some((index, self.reading(index)?.clone())))
            .collect()
    }

    /// False once a hint has been overtaken, or the user has dealt with it.
    pub fn still_stands(&self, advice: &Advice) -> bool {
        let Some(place) = advice.turn.and_then(|index| self.place_of(index)) else { return true };
        let is_recent = self.order.len() - place <= MAX_TURNS_STANDING;
        if advice.kind == HintKind::ReadBack {
            let is_missed = self.state.ledger.reference.missed_in().is_some_and(|it| it <= place);
            return is_recent && (is_missed || !self.worth_repeating(place).is_empty());
        }
        let state = &self.state;
        let since = |event: Option<usize>| event > Some(place);
        let dealt_with = match advice.kind {
            HintKind::Scam => false,
            HintKind::Fact | HintKind::Menu | HintKind::Model => since(state.last_reply),
            HintKind::BeforeGoodbye => since(state.last_stand),
            _ => since(state.last_stand) || since(state.last_offer),
        };
        let last_hinted = state.last_hint.as_ref().map(|(_, place)| *place);
        // A second hearing, or the rest of the sentence, has shown that there was nothing in it.
        let is_retracted = advice.kind.is_warning() && last_hinted < Some(place);
        !(dealt_with || since(last_hinted) || is_retracted) && is_recent
    }

    /// Adds facts, wants or limits during the call, or drops an item. On an error nothing changes.
    pub fn note(&mut self, text: &str) -> Result<(), FactsError> {
        self.goal.note(text)
    }

    /// Takes in what came of the last call with the same party.
    pub fn recall(&mut self, last_time: String) {
        self.goal.last_time = Some(last_time);
    }

    /// The most useful line for a user who asks for one.
    pub fn advise_now(&self) -> Advice {
        let standing = self.last_hint().filter(|hint| self.still_stands(hint)).cloned();
        let advice = standing.unwrap_or_else(|| {
            let point = self.state.scene(&self.goal).next_step();
            wording::advice(&point, None, self.goal.agenda.style, None)
        });
        Advice { kind: HintKind::Requested, turn: None, ..advice }
    }

    /// The whispers that this call is likeliest to need, the likeliest first.
    pub fn likely_cues(&self) -> Vec<String> {
        let points = self.state.scene(&self.goal).likely_points();
        let cue = |point| wording::advice(point, None, self.goal.agenda.style, None).cue;
        let mut cues: Vec<_> = points.iter().map(cue).collect();
        cues.push(wording::REPEAT_CUE.to_owned());
        cues.dedup();
        cues
    }

    /// One line for when a person, or a new person, comes on.
    pub fn recap(&self) -> Advice {
        let agenda = &self.goal.agenda;
        let offers = self.state.ledger.theirs.values().map(|offer| &offer.value);
        let standing = Some(show::values(offers, agenda.style)).filter(|terms| !terms.is_empty());
        let (text, cue) = report::recap(&agenda.shareable, standing);
        Advice::new(HintKind::Recap, &text, cue, None)
    }

    pub(crate) fn last_hint(&self) -> Option<&Advice> {
        self.state.last_hint.as_ref().map(|(hint, _)| hint)
    }

    /// The index of the turn at a place.
    pub(crate) fn index_at(&self, place: usize) -> usize {
        self.order[place]
    }

    pub(crate) fn place_of(&self, index: usize) -> Option<usize> {
        self.order.iter().rposition(|&other| other == index)
    }
}
