//! What is worth saying about a turn of theirs, by comparing it with the agenda and the ledger.

mod changes;
mod cues;
mod questions;
mod tactics;
mod terms;
mod warnings;

use ghost_language::advice::HintKind;
use ghost_language::agenda::{Agenda, Aspect, ItemKind};
use ghost_language::facts::Fact;
pub(crate) use ghost_language::point::{Lever, Point, Working};
use ghost_language::reading::{Act, Form, Role};
use ghost_language::value::{Kind, Value, Wish, any_allows};

use crate::ledger::{Heard, ItemStatus, Ledger, Stage};

/// A goodbye this early is a greeting that was misread.
const MOVES_BEFORE_GOODBYE: usize = 2;
const MISSED_REFERENCE: Point = Point::ReadBack { heard: Value::Unread(Kind::Code), rival: None };

/// What has been hinted, so that nothing is said twice.
#[derive(Debug, Clone, Default)]
pub(crate) struct Memory {
    pub levers_used: usize,
    pub refusals: usize,
    /// The points that are made once in a call.
    pub made: Vec<Point>,
}

pub(crate) struct Scene<'a> {
    pub agenda: &'a Agenda,
    pub facts: &'a [Fact],
    pub last_time: Option<&'a str>,
    pub ledger: &'a Ledger,
    pub memory: &'a Memory,
}

impl Memory {
    /// Menus are the only points of which a call has an open-ended number.
    const MAX_MADE: usize = 32;

    pub fn note(&mut self, point: &Point) {
        match point {
            Point::PastLimit { .. } | Point::FirstOffer { .. } => self.levers_used += 1,
            Point::Refused { next, .. } => {
                self.refusals += 1;
                let is_about_slots =
                    matches!(next, Lever::Offer(_) | Lever::NearestSlot | Lever::WaitingList);
                self.levers_used += usize::from(!is_about_slots);
            }
            _ => {}
        }
        let is_once =
            matches!(point.kind(), HintKind::Tactic | HintKind::BeforeGoodbye | HintKind::Menu);
        if is_once && self.made.len() < Self::MAX_MADE {
            self.made.push(point.clone());
        }
    }

    fn has_made_one_like(&self, point: &Point) -> bool {
        self.made.iter().any(|made| std::mem::discriminant(made) == std::mem::discriminant(point))
    }
}

impl Scene<'_> {
    /// The points that the turn raises, the most pressing first.
    pub fn react(&self, heard: &Heard) -> Vec<Point> {
        if heard.is_fraud {
            return vec![Point::Scam];
        }
        // Advice on getting a better deal is the last thing that the victim of a fraud needs.
        if self.ledger.fraud.is_some() {
            let reading = heard.reading;
            let insists = reading.certainty(Act::Pressure).is_some()
                || reading.any(&[Act::Task, Act::Refusal, Act::Fee]);
            return insists.then_some(Point::Scam).into_iter().collect();
        }
        let changed = self.changed(heard);
        let is_covered = |kind: &Kind| match &changed {
            Some(Point::Changed { now, .. } | Point::Misheard { heard: now, .. }) => {
                now.kind() == *kind
            }
            _ => false,
        };
        let price = self.past_limit(heard).filter(|_| !is_covered(&Kind::Amount));
        let conflict = self.conflict(heard, &is_covered);
        let broken = self.broken(heard);
        // A lock-in that the goal rules out is best said in the goal's own words.
        let is_news = |fee: &Point| {
            broken.is_none() || matches!(fee, Point::Fee { figure: Some(Value::Amount(_)), .. })
        };
        let fee = self.fee(heard).filter(|it| changed.is_none() && price.is_none() && is_news(it));
        let warnings = [changed, price, fee, broken, conflict];
        let warnings: Vec<_> = warnings.into_iter().flatten().collect();
        if !warnings.is_empty() {
            return warnings;
        }
        (self.resistance(heard).or_else(|| self.asked(heard)))
            .or_else(|| garbled_reference(heard))
            .or_else(|| self.tactic(heard).filter(|point| !self.memory.has_made_one_like(point)))
            .into_iter()
            .collect()
    }

    /// What is left to settle, as they wind up. The ledger has taken in that turn.
    pub fn before_goodbye(&self) -> Option<Point> {
        let is_late = self.ledger.your_moves >= MOVES_BEFORE_GOODBYE && self.ledger.fraud.is_none();
        self.loose_ends().find(|point| is_late && !self.memory.made.contains(point))
    }

    /// The most useful thing to do next, for a user who asks.
    pub fn next_step(&self) -> Point {
        let (agenda, ledger) = (self.agenda, self.ledger);
        if ledger.fraud.is_some() {
            return Point::Scam;
        }
        if ledger.deal.is_made() {
            return self.loose_ends().next().unwrap_or(Point::Wrap);
        }
        let price = ledger.their_price();
        if let Some(price) = price.filter(|&price| agenda.is_past_limit(price) == Some(true)) {
            let (receiving, lever) = (agenda.price.receiving, self.lever());
            return Point::PastLimit { price, working: Working::Said, receiving, lever };
        }
        let is_open = |wish: &&Wish| {
            let offer = ledger.theirs.get(&wish.value.kind());
            offer.is_none_or(|offer| ledger.suits(&offer.value, agenda) == Some(false))
                && !ledger.is_refused(&wish.value)
        };
        let open: Vec<_> = agenda.wishes.iter().filter(is_open).cloned().collect();
        let offers = || ledger.theirs.values().map(|offer| &offer.value);
        let verdicts = || offers().map(|value| ledger.suits(value, agenda));
        // "Say yes" is only for what the user asked for, and that only when all of it suits.
        let is_wanted = agenda.seeks_deal()
            && agenda.find(Aspect::Commitment).is_none()
            && verdicts().any(|suits| suits == Some(true))
            && verdicts().all(|suits| suits != Some(false))
            && agenda
                .listed()
                .all(|(it, _)| ledger.items.standing(it).status != ItemStatus::Broken);
        match (ledger.deal.stage, self.loose_ends().next()) {
            (Stage::Refused | Stage::Diverted { .. }, _) => {
                Point::Try(self.after_refusal(&ledger.refused))
            }
            (Stage::Deferred, _) => Point::Vague,
            _ if !open.is_empty() => Point::AskFor(open),
            (_, Some(point))
                if !ledger.theirs.is_empty() || !agenda.seeks_deal() && ledger.your_moves > 0 =>
            {
                point
            }
            _ if is_wanted => Point::Accept(offers().cloned().collect()),
            _ if ledger.is_haggle(agenda) || verdicts().any(|suits| suits == Some(false)) => {
                Point::Try(self.after_refusal(&[]))
            }
            _ => Point::State(agenda.shareable.clone()),
        }
    }

    /// The items that nobody has spoken of, and that still matter.
    fn loose_ends(&self) -> impl Iterator<Item = Point> {
        let ledger = self.ledger;
        let is_in_sight = matches!(ledger.deal.stage, Stage::Agreed | Stage::Accepted { .. });
        let is_loose = move |&(place, item): &(usize, &ghost_language::agenda::Item)| {
            let is_untouched = !ledger.items.standing(place).is_touched;
            match item.aspect {
                // What the goal opens with is why they rang, and has been said in some words.
                Aspect::Answer | Aspect::Errand => is_untouched && place > 0,
                Aspect::Condition => {
                    is_untouched
                        && is_in_sight
                        && item.kind == ItemKind::Get
                        && !self.agenda.is_market()
                }
                Aspect::Reference => {
                    ledger.reference.entry.is_none() && ledger.deal.stage != Stage::Refused
                }
                _ => false,
            }
        };
        let missed = ledger.reference.missed_in().map(|_| MISSED_REFERENCE);
        let items = self.agenda.listed().filter(is_loose);
        missed.into_iter().chain(items.map(|(_, item)| Point::Unsettled(item.clone())))
    }

    /// The goal's wishes of a kind, unless the user has since asked aloud for something else.
    fn wanted(&self, kind: &Kind) -> Vec<Wish> {
        let has_moved_on = |wishes: &&Vec<Wish>| {
            wishes.iter().all(|wish| any_allows(&self.agenda.wishes, &wish.value) == Some(false))
        };
        let asked = self.ledger.yours.get(kind).map(|request| &request.wishes).filter(has_moved_on);
        asked.cloned().unwrap_or_else(|| self.agenda.wishes_of(kind).cloned().collect())
    }
}

/// While the sentence is unfinished, the rest of it may yet come.
fn garbled_reference(heard: &Heard) -> Option<Point> {
    let last = heard.reading.with_role(Role::Reference).next_back()?;
    let is_over = heard.reading.form == Form::Sentence;
    (is_over && matches!(last.value, Value::Unread(_))).then_some(MISSED_REFERENCE)
}
