//! What is worth saying about a turn of theirs, by comparing it with the goal and the ledger.

mod changes;
mod questions;
mod tactics;
mod warnings;

pub(crate) use ghost_language::point::{Lever, Point};

use crate::advice::HintKind;
use crate::facts::Fact;
use crate::goal::{Aims, Condition};
use crate::ledger::{Heard, Ledger, Stage};
use crate::reading::{Cue, Role};
use crate::value::{Kind, Wish, any_allows};

/// What has been hinted, so that nothing is said twice.
#[derive(Debug, Clone, Default)]
pub(crate) struct Memory {
    pub levers_used: usize,
    pub refusals: usize,
    /// The points that are made once in a call.
    pub made: Vec<Point>,
}

pub(crate) struct Scene<'a> {
    pub aims: &'a Aims,
    pub facts: &'a [Fact],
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
                self.levers_used += usize::from(!matches!(
                    next,
                    Lever::Offer(_) | Lever::NearestSlot | Lever::WaitingList
                ));
            }
            _ => {}
        }
        let is_once =
            matches!(point.kind(), HintKind::Tactic | HintKind::BeforeGoodbye | HintKind::Menu);
        if is_once && self.made.len() < Self::MAX_MADE {
            self.made.push(point.clone());
        }
    }

    fn has_made(&self, point: &Point) -> bool {
        self.made.iter().any(|made| std::mem::discriminant(made) == std::mem::discriminant(point))
    }
}

impl Scene<'_> {
    /// The points that the turn raises, the most pressing first.
    pub fn react(&self, heard: &Heard) -> Vec<Point> {
        let changed = self.changed(heard);
        let is_covered = |kind: &Kind| match &changed {
            Some(Point::Changed { now, .. } | Point::Misheard { heard: now, .. }) => {
                now.kind() == *kind
            }
            _ => false,
        };
        let price = self.past_limit(heard).filter(|_| !is_covered(&Kind::Amount));
        let conflict = self.conflict(heard, &is_covered);
        let broken = self.broken(heard).filter(|_| !matches!(changed, Some(Point::Reversed(_))));
        let warnings: Vec<_> = [changed, price, broken, conflict].into_iter().flatten().collect();
        if !warnings.is_empty() {
            return warnings;
        }
        let once = |point: Option<Point>| point.filter(|point| !self.memory.has_made(point));
        (self.refused(heard).or_else(|| self.asked(heard)))
            .or_else(|| once(self.tactic(heard)))
            .or_else(|| {
                once(self.loose_end().filter(|_| {
                    heard.reading.any(&[Cue::Closing, Cue::Farewell])
                        && !heard.reading.has(Cue::Reference)
                }))
            })
            .into_iter()
            .collect()
    }

    /// The most useful thing to do next, for a user who asks.
    pub fn next_step(&self) -> Point {
        let (aims, ledger) = (self.aims, self.ledger);
        if ledger.deal.is_made() {
            return self.loose_end().unwrap_or(Point::Wrap);
        }
        let price = ledger.their_price();
        if let Some(price) = price.filter(|&price| aims.is_past_limit(price) == Some(true)) {
            return Point::PastLimit {
                price,
                role: Role::Proposed,
                receiving: aims.price.receiving,
                lever: self.lever(),
            };
        }
        let is_open = |wish: &&Wish| {
            let offer = ledger.theirs.get(&wish.value.kind());
            offer.is_none_or(|offer| ledger.suits(&offer.value, aims) == Some(false))
                && !ledger.is_refused(&wish.value)
        };
        let open: Vec<_> = aims.wishes.iter().filter(is_open).cloned().collect();
        let suitable = ledger.theirs.values().map(|offer| offer.value.clone());
        match self.unsettled() {
            _ if ledger.deal.stage == Stage::Refused => {
                Point::Try(self.after_refusal(&ledger.refused))
            }
            _ if !open.is_empty() => Point::AskFor(open),
            _ if ledger.theirs.is_empty() && !ledger.is_haggle(aims) => {
                Point::State(aims.shareable.clone())
            }
            Some(point) if !ledger.theirs.is_empty() => point,
            _ if ledger.theirs.is_empty()
                || ledger
                    .theirs
                    .values()
                    .any(|offer| ledger.suits(&offer.value, aims) == Some(false)) =>
            {
                Point::Try(self.after_refusal(&[]))
            }
            _ => Point::Accept(suitable.collect()),
        }
    }

    /// What should be settled before hanging up on a deal.
    fn loose_end(&self) -> Option<Point> {
        let is_in_sight =
            self.ledger.deal.is_made() || matches!(self.ledger.deal.stage, Stage::Accepted { .. });
        let lacks_reference = self.aims.wants_reference && self.ledger.reference.is_none();
        let points = [self.unsettled(), lacks_reference.then_some(Point::NoReference)];
        let mut points = points.into_iter().flatten().filter(|_| is_in_sight);
        points.clone().find(|point| !self.memory.has_made(point)).or_else(|| points.next())
    }

    fn unsettled(&self) -> Option<Point> {
        let is_open = |condition: &&Condition| {
            condition.verdict(self.ledger.claims.iter().map(|(claim, _)| claim)).is_none()
        };
        self.aims
            .conditions
            .iter()
            .find(is_open)
            .filter(|_| !self.aims.is_market())
            .map(|condition| Point::Unsettled(condition.label.clone()))
    }

    /// The goal's wishes of a kind, unless the user has since asked aloud for something else.
    fn wanted(&self, kind: &Kind) -> Vec<Wish> {
        let has_moved_on = |wishes: &&Vec<Wish>| {
            wishes.iter().all(|wish| any_allows(&self.aims.wishes, &wish.value) == Some(false))
        };
        let asked = self.ledger.yours.get(kind).map(|request| &request.wishes).filter(has_moved_on);
        asked.cloned().unwrap_or_else(|| self.aims.wishes_of(kind).cloned().collect())
    }
}
