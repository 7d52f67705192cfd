//! Prices past a limit, and days, times and counts that the goal rules out.

use ghost_language::agenda::Aspect;
use ghost_language::reading::{Act, Mention, Role};
use ghost_language::value::{Bound, Kind, Money, Per, Unit, Value, Wish, any_allows};

use super::{Lever, Point, Scene, Working};
use crate::ledger::{Heard, Move, Stage, share};

impl Scene<'_> {
    pub(super) fn past_limit(&self, heard: &Heard) -> Option<Point> {
        self.past_own_limit(heard).or_else(|| {
            let (price, working) = self.past_main_limit(heard)?;
            let lever =
                if matches!(working, Working::Plus(_)) { Lever::Waive } else { self.lever() };
            Some(Point::PastLimit { price, working, receiving: self.agenda.price.receiving, lever })
        })
    }

    /// "The deposit is $450", where the goal gave the deposit a limit.
    fn past_own_limit(&self, heard: &Heard) -> Option<Point> {
        heard.reading.mentions().filter(|it| it.role != Role::Waived).find_map(|mention| {
            let Aspect::Limit(limit) = self.agenda.items.get(mention.item?)?.aspect else {
                return None;
            };
            let price = mention.value.money().filter(|sum| sum.cents > limit.cents)?;
            let working = Working::SaidOf(mention.label.clone()?);
            Some(Point::PastLimit { price, working, receiving: false, lever: Lever::Waive })
        })
    }

    fn past_main_limit(&self, heard: &Heard) -> Option<(Money, Working)> {
        let (agenda, ledger) = (self.agenda, self.ledger);
        let is_past = |money| agenda.is_past_limit(money) == Some(true);
        if let Some(price) = heard.price().filter(|&price| is_past(price)) {
            let is_same = |other: Option<Money>| other.is_some_and(|it| it.cents == price.cents);
            let earlier = ledger.theirs.get(&Kind::Amount).filter(|it| is_same(it.value.money()));
            let has_replied = |turn| ledger.your_last.as_ref().is_some_and(|last| last.turn > turn);
            let is_dealt_with = earlier.is_some_and(|offer| {
                offer.settled && !agenda.is_booking() || !has_replied(offer.turn)
            });
            let is_users_own = is_same(ledger.your_price()) && ledger.unanswered().is_some();
            return (!is_dealt_with && !is_users_own).then(|| (price, heard.working.clone()));
        }
        // Whatever it is called, one charge that passes the limit by itself passes it.
        let is_charge =
            |it: &&Mention| matches!(it.role, Role::Extra | Role::Part) && it.item.is_none();
        let sums = heard.reading.mentions().filter(is_charge).filter_map(|it| it.value.money());
        let alone = sums
            .filter(|&sum| is_past(sum) && !agenda.price.receiving && !ledger.sums.has_charge(sum));
        if let Some(sum) = alone.max_by_key(|sum| sum.cents).filter(|sum| {
            sum.per.is_some()
                == agenda
                    .price
                    .scale()
                    .is_some_and(|it| it.per.is_some_and(|per| per != Per::Total))
                && heard.price().is_none()
        }) {
            return Some((sum, Working::Said));
        }
        let base =
            heard.price().filter(|_| !agenda.price.receiving && !heard.reading.has(Act::Fee))?;
        heard.reading.mentions().find_map(|mention| match mention.role {
            Role::Later => {
                mention.value.money().filter(|&it| is_past(it)).map(|it| (it, Working::Later))
            }
            Role::Extra => {
                let total = Money {
                    cents: base.cents.saturating_add(share(base, &mention.value)?),
                    ..base
                };
                is_past(total).then(|| (total, Working::Plus(mention.value.clone())))
            }
            _ => None,
        })
    }

    /// `is_covered` tells the kinds that another warning is already about.
    pub(super) fn conflict(
        &self,
        heard: &Heard,
        is_covered: &dyn Fn(&Kind) -> bool,
    ) -> Option<Point> {
        let (agenda, ledger, reading) = (self.agenda, self.ledger, heard.reading);
        let clashes = |value: &&Value| !is_covered(&value.kind()) && self.clashes(value, heard);
        let mut values: Vec<_> = heard.offers.iter().filter(clashes).cloned().collect();
        let mut wanted: Vec<_> =
            values.iter().flat_map(|value| self.wanted(&value.kind())).collect();
        for mention in reading.with_role(Role::Ending).filter(|_| heard.is_formal()) {
            if any_allows(&agenda.endings, &mention.value) == Some(false) {
                let is_alike = |wish: &&Wish| wish.value.kind() == mention.value.kind();
                values.push(mention.value.clone());
                wanted.extend(agenda.endings.iter().filter(is_alike).cloned());
            }
        }
        if values.is_empty() {
            return None;
        }
        let just_refused = if heard.refuses { ledger.turned_down(heard) } else { Vec::new() };
        let is_left = |wish: &&Wish| {
            !ledger.is_refused(&wish.value)
                && !just_refused.iter().any(|refused| refused.covers(&wish.value))
        };
        let left: Vec<_> = wanted.iter().filter(is_left).cloned().collect();
        let only = reading.mentions().any(|it| it.is_sole) && !heard.is_formal();
        // Asking again is no use once every wish is refused, or the only one was passed over.
        let exhausted = values.iter().any(|value| {
            let kind = value.kind();
            let was_asked_for =
                matches!(kind, Kind::Day | Kind::Time) && ledger.yours.contains_key(&kind);
            let has_choices = left.iter().any(|wish| wish.value.kind().is_like(&kind));
            !has_choices || only && was_asked_for && agenda.wishes_of(&kind).count() == 1
        });
        Some(Point::Conflict {
            heard: values,
            only,
            wanted: if exhausted { wanted } else { left },
            exhausted,
        })
    }

    /// Whether a value only answers the user's question about how things are: "it starts at 7".
    pub(super) fn is_information(&self, heard: &Heard) -> bool {
        let is_arranged = heard.reading.any(&[Act::Offer, Act::ReadBack, Act::Done, Act::Promise]);
        self.ledger.unanswered().is_some_and(|last| Move::is_enquiry(last) && last.asks.is_empty())
            && !is_arranged
            && !heard.refuses
    }

    fn clashes(&self, value: &Value, heard: &Heard) -> bool {
        let (agenda, ledger, reading) = (self.agenda, self.ledger, heard.reading);
        let kind = value.kind();
        let is_insisted = heard.refuses || reading.mentions().any(|it| it.is_sole);
        let is_term = match &kind {
            Kind::Count(Unit::Thing(_)) => {
                let is_bounded = agenda.wishes_of(&kind).any(|wish| wish.bound != Bound::Exactly);
                is_bounded || heard.is_formal() && !agenda.is_market()
            }
            Kind::Count(_) => heard.is_formal() || is_insisted || reading.has(Act::Offer),
            Kind::Day | Kind::Time => !self.is_information(heard),
            Kind::Amount => agenda.has(&kind) && heard.is_formal(),
            Kind::Code | Kind::Percent => false,
        };
        let is_old_news = ledger.theirs.get(&kind).is_some_and(|offer| {
            offer.value.agrees(value) == Some(true)
                && ledger.yours.get(&kind).is_none_or(|request| request.turn < offer.turn)
        });
        // With today unknown, "not until Thursday" still is not the "tomorrow" that was wanted.
        let is_unwelcome =
            ledger.suits(value, agenda).map_or(agenda.has(&kind) && is_insisted, |suits| !suits);
        let is_chosen =
            ledger.was_an_option(value) && matches!(ledger.deal.stage, Stage::Accepted { .. });
        is_term && is_unwelcome && !is_old_news && !is_chosen && !matches!(value, Value::Unread(_))
    }
}
