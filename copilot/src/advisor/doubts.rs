//! Figures that may have been misheard, until something settles them.
//!
//! Only what the recogniser was unsure of is kept. Which doubts stand is worked out from that and
//! the readings, so a late turn, a second hearing and a recovered call need no care of their own.

use ghost_language::advice::Advice;
use ghost_language::english::{doubt, show, wording};
use ghost_language::reading::{Act, Form, Reading, Role, Span, Speaker};
use ghost_language::value::{Kind, Value};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Advisor, MAX_TURNS_STANDING};
use crate::reflex::Point;

/// A figure that comes this soon after a request to repeat one of its kind is that repetition.
const TURNS_TO_REPEAT: usize = 6;
/// "One moment" may come between a read-back and its answer.
const TURNS_TO_CONFIRM: usize = 2;

/// What is uncertain in how one turn was heard.
#[derive(Debug, Clone, Default)]
pub(super) struct Uncertainty {
    /// In the turn's own text.
    words: Vec<Span>,
    /// What an earlier hearing had, and what took its place.
    disputes: Vec<(Value, Value)>,
}

/// A figure that may have been misheard, and that nothing has confirmed.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Doubt {
    pub turn: usize,
    pub heard: String,
    /// What another hearing made of it.
    pub also_heard: Option<String>,
}

/// A figure as it was heard in one sentence.
pub(crate) struct Said {
    pub value: Value,
    /// `None` for a group of digits that may be part of a reference.
    role: Option<Role>,
    pub place: usize,
    is_doubtful: bool,
    rival: Option<Value>,
}

impl Advisor {
    /// Says where in a turn the recogniser was unsure. Returns whether that is news.
    pub fn doubt(&mut self, index: usize, words: &[Span]) -> bool {
        let known = self.uncertain.get(&index).map_or(&[][..], |it| &it.words);
        let Some(place) = self.place_of(index).filter(|_| known != words) else { return false };
        self.uncertain.entry(index).or_default().words = words.to_vec();
        if place + 1 < self.order.len() {
            self.rewind(place + 1, |_| {});
        }
        true
    }

    pub fn doubts(&self) -> Vec<Doubt> {
        let show = |value: &Value| show::value(value, self.goal.agenda.style);
        let doubts = self.open_doubts().into_iter();
        let doubts = doubts.filter(|it| it.role.is_some() || self.is_in_reference(&it.value));
        let doubts = doubts.map(|it| Doubt {
            turn: self.index_at(it.place),
            heard: show(&it.value),
            also_heard: it.rival.as_ref().map(show),
        });
        doubts.collect()
    }

    /// Advice to have a recent figure repeated, if one that matters is in doubt. `asked` holds the
    /// turns that have had such advice: what one repetition did not make clear, another will not.
    pub fn ask_to_repeat(&self, asked: &[usize]) -> Option<Advice> {
        let was_asked = |it: &Said| {
            asked.iter().filter_map(|&index| self.place_of(index)).any(|place| {
                let is_repeated = |earlier: &Said| {
                    earlier.value == it.value
                        || earlier.value.kind() == it.value.kind()
                            && it.place.abs_diff(place) <= TURNS_TO_REPEAT
                };
                place == it.place
                    || self.figures_at(place).iter().any(|it| it.is_doubtful && is_repeated(it))
            })
        };
        let recent = self.order.len().saturating_sub(MAX_TURNS_STANDING)..self.order.len();
        let doubts = recent.rev().flat_map(|place| self.worth_repeating(place));
        let Said { value, rival, place, .. } = doubts.into_iter().find(|it| !was_asked(it))?;
        let point = Point::ReadBack { heard: value, rival };
        Some(wording::advice(&point, None, self.goal.agenda.style, Some(self.index_at(place))))
    }

    pub(crate) fn open_doubts(&self) -> Vec<Said> {
        let places = self.uncertain.keys().filter_map(|&index| self.place_of(index));
        let mut sentences: Vec<_> = places.map(|place| self.end_of_sentence(place)).collect();
        sentences.sort_unstable();
        sentences.dedup();
        sentences.into_iter().flat_map(|place| self.doubts_at(place, self.order.len())).collect()
    }

    /// The doubts at `place` that the user could still usefully ask them about.
    pub(super) fn worth_repeating(&self, place: usize) -> Vec<Said> {
        let (agenda, end) = (&self.goal.agenda, self.order.len());
        let is_theirs = self.reading_at(place).is_some_and(|it| it.speaker != Speaker::You);
        if !is_theirs || self.end_of_sentence(place) != place || self.state.ledger.fraud.is_some() {
            return Vec::new();
        }
        let matters = |it: &Said| match (it.role, &it.value) {
            (None, group) => self.is_in_reference(group),
            (Some(Role::Aside | Role::Past | Role::Refused | Role::Waived), _) => false,
            (_, code @ Value::Code(_)) => {
                self.goal.facts.iter().all(|fact| Value::Code(fact.code()) != *code)
            }
            (_, value) => {
                matches!(value.kind(), Kind::Amount | Kind::Day | Kind::Time)
                    || agenda.has(&value.kind())
            }
        };
        let is_overtaken = |it: &Said| {
            let later = (place + 1..end).filter(|&at| !self.is_yours(at));
            let mut later = later.flat_map(|at| self.figures_at(at));
            it.role.is_some()
                && later.any(|new| new.role == it.role && new.value.kind() == it.value.kind())
        };
        let doubts = self.doubts_at(place, end).into_iter();
        doubts.filter(|it| matters(it) && !is_overtaken(it)).collect()
    }

    pub(super) fn is_disputed(&self, place: usize) -> bool {
        self.worth_repeating(place).iter().any(|it| it.rival.is_some())
    }

    /// Notes the figures on which a turn's `first` reading and its present one differ.
    pub(super) fn note_disputes(&mut self, index: usize, first: &Reading) {
        let Some(second) = self.reading(index) else { return };
        let values = |reading| -> Vec<_> { figures(reading).map(|(value, ..)| value).collect() };
        let (old, new) = (values(first), values(second));
        let is_lost =
            |value: &Value, from: &[Value]| from.iter().all(|it| it.agrees(value) != Some(true));
        // What is now masked may be the very figure that the first hearing had.
        let has_secret = is_masked(&self.turns[index].text);
        for now in new.iter().filter(|value| is_lost(value, &old)) {
            let was = old.iter().find(|was| was.agrees(now) == Some(false) && is_lost(was, &new));
            if let Some(was) = was {
                let was = if has_secret { now } else { was };
                self.uncertain.entry(index).or_default().disputes.push((was.clone(), now.clone()));
            }
        }
    }

    /// Their offers that are in doubt as the turn at `place` begins. To hear another figure then
    /// is no sign that they changed it.
    pub(super) fn doubtful_offers(&self, place: usize) -> Vec<Kind> {
        let offers = self.state.ledger.theirs.iter().filter(|(_, offer)| {
            offer.turn < place
                && self.doubts_at(offer.turn, place).iter().any(|it| it.covers(&offer.value))
        });
        offers.map(|(kind, _)| kind.clone()).collect()
    }

    /// The doubtful figures at `place` that no turn before `end` has settled.
    fn doubts_at(&self, place: usize, end: usize) -> Vec<Said> {
        if self.fragments(place).all(|at| !self.uncertain.contains_key(&self.order[at])) {
            return Vec::new();
        }
        let figures = self.figures_at(place).into_iter();
        figures.filter(|it| it.is_doubtful && !self.is_settled(it, end)).collect()
    }

    fn is_settled(&self, doubt: &Said, end: usize) -> bool {
        let own = self.fragments(doubt.place);
        let is_same = |it: &Said| it.vouches_for(&doubt.value);
        // "I said fifty, not fifteen" names the figure, and is against it.
        let is_meant = |it: &&Said| it.role != Some(Role::Refused) || it.role == doubt.role;
        let has_same = |place: &usize| {
            let mut figures = self.reading_at(*place).into_iter().flat_map(figures);
            figures.any(|(value, ..)| value.kind() == doubt.value.kind())
        };
        let others = (0..end).filter(|at| !own.contains(at) && self.end_of_sentence(*at) == *at);
        let is_repeated = |place: usize| {
            let figures = self.figures_at(place);
            let mut same = figures.iter().filter(|it| is_same(it)).filter(is_meant);
            // Two voices are seldom misheard alike, so a read-back need not be clear itself.
            match (self.is_yours(doubt.place), self.is_yours(place)) {
                (false, true) if place > doubt.place => {
                    same.next().is_some() && self.is_confirmed(place, &doubt.value, end)
                }
                (false, true) if doubt.rival.is_some() => false,
                (true, false) => same.next().is_some(),
                _ => same.any(|it| !it.is_doubtful),
            }
        };
        let is_your_wish = self.is_yours(doubt.place)
            && self.goal.agenda.wishes.iter().any(|it| it.value.agrees(&doubt.value) == Some(true));
        is_your_wish || others.filter(has_same).any(is_repeated)
    }

    /// Whether they said yes to the user's read-back at `place`.
    fn is_confirmed(&self, place: usize, value: &Value, end: usize) -> bool {
        let replies = (place + 1..end).take_while(|&at| at <= place + TURNS_TO_CONFIRM);
        for at in replies.filter(|&at| !self.is_yours(at)) {
            let Some(reading) = self.reading_at(at) else { break };
            let differs = |(other, ..): (Value, _, _)| other.agrees(value) == Some(false);
            if figures(reading).any(differs) {
                break;
            }
            if doubt::confirms(&self.sentence(at)) || reading.plainly(Act::Done) {
                return true;
            }
            if !reading.is_small_talk() {
                break;
            }
        }
        false
    }

    fn figures_at(&self, place: usize) -> Vec<Said> {
        let Some(reading) = self.reading_at(place) else { return Vec::new() };
        let first = *self.fragments(place).start();
        let (mut words, mut disputes) = (Vec::new(), Vec::new());
        for at in self.fragments(place) {
            let Some(uncertainty) = self.uncertain.get(&self.order[at]) else { continue };
            let lead = self.join(at, at - first, "").len();
            words.extend(uncertainty.words.iter().map(|it| it.start + lead..it.end + lead));
            disputes.extend(&uncertainty.disputes);
        }
        let said = figures(reading).map(|(value, role, span)| {
            let dispute = disputes.iter().rfind(|(_, now)| *now == value);
            let is_unsure = words.iter().any(|it| it.start < span.end && span.start < it.end);
            Said {
                is_doubtful: is_unsure || dispute.is_some(),
                rival: dispute.map(|(was, _)| was.clone()).filter(|was| *was != value),
                value,
                role,
                place,
            }
        });
        said.collect()
    }

    fn is_in_reference(&self, group: &Value) -> bool {
        self.state.ledger.reference.entry.as_ref().is_some_and(|it| holds(&it.value, group))
    }

    /// The places of the sentence that ends at `place`.
    fn fragments(&self, place: usize) -> std::ops::RangeInclusive<usize> {
        place.saturating_sub(self.reading_at(place).map_or(0, |it| it.continues))..=place
    }

    fn end_of_sentence(&self, place: usize) -> usize {
        let goes_on = |at: &usize| self.reading_at(*at).is_some_and(|it| it.continues > 0);
        (place + 1..self.order.len()).take_while(goes_on).last().unwrap_or(place)
    }

    fn is_yours(&self, place: usize) -> bool {
        self.reading_at(place).is_some_and(|it| it.speaker == Speaker::You)
    }

    fn reading_at(&self, place: usize) -> Option<&Reading> {
        self.reading(*self.order.get(place)?)
    }
}

impl Said {
    /// Whether `value` is this figure, or a reference that this is a piece of.
    pub fn covers(&self, value: &Value) -> bool {
        holds(value, &self.value)
            || value.agrees(&self.value) == Some(true) && self.value.detail() >= value.detail()
    }

    /// "Friday" does not vouch for "Friday the 13th", nor a reference's last group for all of it.
    fn vouches_for(&self, value: &Value) -> bool {
        holds(&self.value, value)
            || self.value.agrees(value) == Some(true) && self.value.detail() >= value.detail()
    }
}

/// Whether redaction has put a label, such as `[card number]`, in the place of some words.
pub(super) fn is_masked(text: &str) -> bool {
    text.contains('[')
}

fn holds(whole: &Value, piece: &Value) -> bool {
    matches!((whole, piece), (Value::Code(whole), Value::Code(piece)) if whole.contains(piece))
}

fn figures(reading: &Reading) -> impl Iterator<Item = (Value, Option<Role>, Span)> {
    let mentions = reading.mentions().filter(|it| !matches!(it.value, Value::Unread(_)));
    let group = match &reading.form {
        Form::CodeGroup(group) => Some(Value::Code(group.clone())),
        _ => None,
    };
    let is_new = |group: &Value| {
        reading.mentions().all(|it| it.value != *group || it.role != Role::Reference)
    };
    let group = group.filter(is_new).map(|group| (group, None, 0..usize::MAX));
    mentions.map(|it| (it.value.clone(), Some(it.role), it.span.clone())).chain(group)
}
