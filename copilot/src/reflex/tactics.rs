//! What to try next, in a haggle or after a no.

use super::{Lever, Point, Scene};
use crate::goal::Purpose;
use crate::ledger::{Heard, Stage};
use crate::reading::{Cue, Role};
use crate::value::{Kind, Value, Wish};

impl Scene<'_> {
    pub(super) fn tactic(&self, heard: &Heard) -> Option<Point> {
        let (aims, ledger, reading) = (self.aims, self.ledger, heard.reading);
        let offered = heard.price();
        if reading.has(Cue::AskBudget)
            && aims.price.limit.is_some()
            && offered.is_none()
            && (reading.asks() || reading.has(Cue::Ask))
        {
            return Some(Point::AskedForLimit { receiving: aims.price.receiving });
        }
        if ledger.deal.is_made() || reading.has(Cue::Confirmed) || !ledger.is_haggle(aims) {
            return None;
        }
        if reading.has(Cue::Pressure) && ledger.their_price().is_some() {
            return Some(Point::Pressured);
        }
        let price = offered.filter(|&price| aims.is_past_limit(price) == Some(false))?;
        let ideal = aims.price.target.or(aims.price.rival.as_ref().map(|rival| rival.price));
        let could_be_better = ideal
            .and_then(|ideal| aims.price.gain(price, ideal))
            .map_or(aims.purpose == Purpose::LowerBill, |gain| gain < 0);
        if ledger.their_price().is_none() && ledger.your_price().is_none() && could_be_better {
            return Some(Point::FirstOffer { price, lever: self.lever() });
        }
        let knows = |key| {
            heard
                .claims
                .iter()
                .chain(ledger.claims.iter().map(|(claim, _)| claim))
                .any(|claim| claim.key == key)
        };
        let term = !ledger.term_is_known
            && !reading.has(Cue::TermLength)
            && ledger.later_price.is_none()
            && reading.with_role(Role::Later).next().is_none();
        let fees = !knows("fee");
        (aims.purpose == Purpose::LowerBill && term).then_some(Point::Unknowns { price, fees })
    }

    pub(super) fn after_refusal(&self, what: &[Value]) -> Lever {
        let is_slot = |value: &Value| matches!(value.kind(), Kind::Day | Kind::Time);
        if self.ledger.is_haggle(self.aims) && !what.iter().any(is_slot)
            || what.iter().any(|value| value.kind() == Kind::Amount)
        {
            return self.lever();
        }
        let is_untried = |wish: &&Wish| {
            what.iter().any(|value| value.kind() == wish.value.kind())
                && what.iter().all(|value| wish.allows(value) != Some(true))
                && !self.ledger.is_refused(&wish.value)
        };
        let untried: Vec<_> = self.aims.wishes.iter().filter(is_untried).cloned().collect();
        let has_choices =
            untried.first().is_some_and(|wish| self.aims.wishes_of(&wish.value.kind()).count() > 1);
        let is_scheduling = what.iter().any(is_slot)
            || self.aims.is_booking() && self.ledger.deal.stage != Stage::Agreed;
        match (is_scheduling, self.memory.refusals % 2) {
            _ if has_choices => Lever::Offer(untried),
            (true, 0) => Lever::NearestSlot,
            (true, _) => Lever::WaitingList,
            (false, 0) => Lever::Why,
            (false, _) => Lever::Supervisor,
        }
    }

    /// One lever a hint, the strongest first; the last two then take turns.
    pub(super) fn lever(&self) -> Lever {
        use Lever::*;
        let price = &self.aims.price;
        let usual: &[Lever] = match self.aims.purpose {
            Purpose::Refund => &[InFull, Why, Supervisor, TheirBest],
            _ if price.receiving => &[Worth, TheirBest, Extras, WalkAway],
            Purpose::LowerBill | Purpose::Cancel => &[Promotions, Leaving, Supervisor, Cheaper],
            Purpose::Buy => &[BestPrice, Cash, Extras, WalkAway],
            Purpose::Book | Purpose::Dine => &[Cheaper, Promotions, BestPrice],
            _ => &[Breakdown, BestPrice, Cheaper, WalkAway],
        };
        // A rival's price that is no better than the limit would give the limit away.
        let is_safe = |rival: &&crate::goal::Rival| {
            price
                .limit
                .is_none_or(|limit| price.gain(rival.price, limit).is_some_and(|gain| gain > 0))
        };
        let levers: Vec<_> = price
            .rival
            .iter()
            .filter(is_safe)
            .cloned()
            .map(Rival)
            .chain(usual.iter().cloned())
            .collect();
        let used = self.memory.levers_used;
        levers
            [if used < levers.len() { used } else { levers.len() - 2 + (used - levers.len()) % 2 }]
        .clone()
    }
}
