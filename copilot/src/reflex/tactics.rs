//! What to try next, in a haggle or after a no.

use ghost_language::agenda::{self, Purpose};
use ghost_language::reading::{Act, Topic};
use ghost_language::value::{Kind, Value, Wish};

use super::{Lever, Point, Scene};
use crate::ledger::{Heard, Stage};

impl Scene<'_> {
    pub(super) fn tactic(&self, heard: &Heard) -> Option<Point> {
        let (agenda, ledger, reading) = (self.agenda, self.ledger, heard.reading);
        if reading.asks.contains(&Topic::Limit) && agenda.price.limit.is_some() {
            return Some(Point::AskedForLimit { receiving: agenda.price.receiving });
        }
        let price = heard.price().filter(|&price| agenda.is_past_limit(price) == Some(false))?;
        let ideal = agenda.price.target.or(agenda.price.rival.as_ref().map(|rival| rival.price))?;
        let is_first = ledger.their_price().is_none() && ledger.your_price().is_none();
        (is_first
            && ledger.is_haggle(agenda)
            && !reading.has(Act::Done)
            && agenda.price.gain(price, ideal)? < 0)
            .then(|| Point::FirstOffer { price, lever: self.lever() })
    }

    pub(super) fn after_refusal(&self, what: &[Value]) -> Lever {
        let is_slot = |value: &Value| matches!(value.kind(), Kind::Day | Kind::Time);
        if self.ledger.is_haggle(self.agenda) && !what.iter().any(is_slot)
            || what.iter().any(|value| value.kind() == Kind::Amount)
        {
            return self.lever();
        }
        let is_untried = |wish: &&Wish| {
            what.iter().any(|value| value.kind() == wish.value.kind())
                && what.iter().all(|value| wish.allows(value) != Some(true))
                && !self.ledger.is_refused(&wish.value)
        };
        let untried: Vec<_> = self.agenda.wishes.iter().filter(is_untried).cloned().collect();
        let has_choices = untried
            .first()
            .is_some_and(|wish| self.agenda.wishes_of(&wish.value.kind()).count() > 1);
        let is_scheduling = what.iter().any(is_slot)
            || self.agenda.is_booking() && self.ledger.deal.stage != Stage::Agreed;
        match (is_scheduling, self.memory.refusals % 2) {
            _ if has_choices => Lever::Offer(untried),
            (_, 0) if self.agenda.purpose == Purpose::Cancel => Lever::Insist,
            (true, 0) => Lever::NearestSlot,
            (true, _) => Lever::WaitingList,
            (false, 0) => Lever::Why,
            (false, _) => Lever::Supervisor,
        }
    }

    /// One lever a hint, the strongest first; the last two then take turns.
    pub(super) fn lever(&self) -> Lever {
        use Lever::*;
        let price = &self.agenda.price;
        let usual: &[Lever] = match self.agenda.purpose {
            Purpose::Refund => &[InFull, Why, Supervisor, TheirBest],
            _ if price.receiving => &[Worth, TheirBest, Extras, WalkAway],
            Purpose::Cancel => &[Insist, Supervisor],
            Purpose::LowerBill => &[Promotions, Leaving, Supervisor, Cheaper],
            Purpose::Buy => &[BestPrice, Cash, Extras, WalkAway],
            Purpose::Book | Purpose::Dine => &[Cheaper, Promotions, BestPrice],
            _ => &[Breakdown, BestPrice, Cheaper, WalkAway],
        };
        // A rival's price that is no better than the limit would give the limit away.
        let is_safe = |rival: &&agenda::Rival| {
            self.agenda.purpose != Purpose::Cancel
                && price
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
