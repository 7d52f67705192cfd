//! Offers that break the goal, and refusals.

use super::{Point, Scene};
use crate::ledger::{Heard, Stage};
use crate::reading::{Cue, Role};
use crate::value::{Bound, Kind, Money, Unit, Value, Wish, any_allows};

impl Scene<'_> {
    pub(super) fn past_limit(&self, heard: &Heard) -> Option<Point> {
        let (aims, ledger) = (self.aims, self.ledger);
        let is_past = |money| aims.is_past_limit(money) == Some(true);
        let point = |price, role| Point::PastLimit {
            price,
            role,
            receiving: aims.price.receiving,
            lever: self.lever(),
        };
        let offered = heard.price();
        if let Some(price) = offered.filter(|&price| is_past(price)) {
            let earlier = ledger
                .theirs
                .get(&Kind::Amount)
                .filter(|offer| offer.value.agrees(&Value::Amount(price)) == Some(true));
            let has_replied = |turn| ledger.your_last.as_ref().is_some_and(|last| last.turn > turn);
            let is_dealt_with = earlier.is_some_and(|offer| {
                offer.settled && ledger.is_haggle(aims) || !has_replied(offer.turn)
            });
            let is_users_own = ledger.your_price().is_some_and(|own| own.cents == price.cents)
                && ledger
                    .unanswered(heard.turn)
                    .is_some_and(|last| last.cues.any(&[Cue::Offer, Cue::Commit, Cue::Accept]));
            return (!is_dealt_with && !is_users_own).then(|| point(price, Role::Proposed));
        }
        if aims.price.receiving {
            return None;
        }
        let base = offered.or(ledger.their_price());
        heard.reading.mentions.iter().find_map(|mention| {
            let money = mention.value.money()?;
            let shifted =
                |base: Money, cents: i64| Money { cents: base.cents.saturating_add(cents), ..base };
            let result = match mention.role {
                Role::Later => money,
                Role::Extra => base
                    .filter(|&base| base.comparable(money) && !is_past(base))
                    .map(|base| shifted(base, money.cents))?,
                Role::Discount if offered.is_none() => {
                    shifted(base.or(aims.price.current)?, -money.cents)
                }
                _ => return None,
            };
            is_past(result).then(|| point(money, mention.role))
        })
    }

    pub(super) fn broken(&self, heard: &Heard) -> Option<Point> {
        self.aims.conditions.iter().find_map(|condition| {
            let claim = heard.claims.iter().rfind(|claim| condition.verdict([*claim]).is_some())?;
            let has_objected = |turn: usize| {
                self.ledger.your_last.as_ref().is_some_and(|last| {
                    last.turn > turn && (last.requests || last.cues.has(Cue::Decline))
                })
            };
            let is_old_news = self
                .ledger
                .claims
                .iter()
                .any(|(old, turn)| old.agrees(claim) == Some(true) && !has_objected(*turn));
            (condition.verdict([claim]) == Some(false) && !is_old_news)
                .then(|| Point::Broken { condition: condition.clone(), claim: claim.clone() })
        })
    }

    pub(super) fn refused(&self, heard: &Heard) -> Option<Point> {
        let suits = |value: &&Value| match value.money() {
            Some(price) => self.aims.is_past_limit(price) == Some(false),
            None => any_allows(&self.aims.wishes, value) == Some(true),
        };
        if !heard.refuses {
            return None;
        }
        let what = self.ledger.turned_down(heard);
        let replaces = |value: &&Value| {
            what.iter().any(|refused| refused.kind() == value.kind())
                || what.is_empty() && value.kind() == Kind::Amount
        };
        let instead = heard.offers.iter().filter(replaces).find(suits).cloned();
        Some(Point::Refused { next: self.after_refusal(&what), what, instead })
    }

    /// `is_covered` tells the kinds that another warning is already about.
    pub(super) fn conflict(
        &self,
        heard: &Heard,
        is_covered: &dyn Fn(&Kind) -> bool,
    ) -> Option<Point> {
        let (aims, ledger, reading) = (self.aims, self.ledger, heard.reading);
        let clashing = heard
            .offers
            .iter()
            .filter(|value| !is_covered(&value.kind()) && self.clashes(value, heard));
        let mut values: Vec<_> = clashing.cloned().collect();
        let mut wanted: Vec<_> =
            values.iter().flat_map(|value| self.wanted(&value.kind())).collect();
        for mention in reading.with_role(Role::Ending).filter(|_| heard.is_formal()) {
            if any_allows(&aims.endings, &mention.value) == Some(false) {
                values.push(mention.value.clone());
                wanted.extend(
                    aims.endings
                        .iter()
                        .filter(|wish| wish.value.kind() == mention.value.kind())
                        .cloned(),
                );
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
        let only = reading.has(Cue::Only) && !heard.is_formal();
        // Asking again is no use once every wish is refused, or the only one was passed over.
        let is_exhausted = |value: &Value| {
            let kind = value.kind();
            let was_asked_for =
                matches!(kind, Kind::Day | Kind::Time) && ledger.yours.contains_key(&kind);
            let choices = left.iter().filter(|wish| wish.value.kind() == kind).count();
            choices == 0 || only && was_asked_for && aims.wishes_of(&kind).count() == 1
        };
        let exhausted = values.iter().any(is_exhausted);
        Some(Point::Conflict {
            heard: values,
            only,
            wanted: if exhausted { wanted } else { left },
            exhausted,
        })
    }

    /// Whether a value only answers the user's question about how things are: "it starts at 7".
    pub(super) fn is_information(&self, value: &Value, heard: &Heard) -> bool {
        let reading = heard.reading;
        let is_enquiry = self.ledger.unanswered(heard.turn).is_some_and(|last| {
            last.asks
                && !last.requests
                && !last.cues.any(&[Cue::AskWhen, Cue::Alternative, Cue::Only])
        });
        let is_put_forward = reading
            .mentions
            .iter()
            .any(|mention| mention.value == *value && mention.is_put_forward);
        let is_the_day = self.aims.is_booking()
            && value.kind() == Kind::Day
            && value.is_precise()
            && !self.ledger.yours.contains_key(&Kind::Day);
        is_enquiry
            && !(is_put_forward
                || is_the_day
                || heard.is_formal()
                || heard.refuses
                || reading.asks()
                || reading.has(Cue::Deal))
    }

    fn clashes(&self, value: &Value, heard: &Heard) -> bool {
        let (aims, ledger, reading) = (self.aims, self.ledger, heard.reading);
        let kind = value.kind();
        let is_insisted = heard.refuses || reading.has(Cue::Only);
        let is_term = match &kind {
            Kind::Count(Unit::Thing(_)) => {
                let is_bounded = aims.wishes_of(&kind).any(|wish| wish.bound != Bound::Exactly);
                is_bounded || heard.is_formal() && !aims.is_market()
            }
            Kind::Count(_) => {
                heard.is_formal()
                    || is_insisted
                    || reading.asks()
                    || heard.offers.len() > 1 && heard.price().is_none()
            }
            Kind::Day | Kind::Time => !self.is_information(value, heard),
            Kind::Amount => aims.has(&kind) && heard.is_formal(),
            Kind::Code | Kind::Percent => false,
        };
        let is_old_news = ledger.theirs.get(&kind).is_some_and(|offer| {
            offer.value.agrees(value) == Some(true)
                && ledger.yours.get(&kind).is_none_or(|request| request.turn < offer.turn)
        });
        // With today unknown, "not until Thursday" still is not the "tomorrow" that was wanted.
        let is_unwelcome =
            ledger.suits(value, aims).map_or(aims.has(&kind) && is_insisted, |suits| !suits);
        let is_chosen =
            ledger.was_an_option(value) && matches!(ledger.deal.stage, Stage::Accepted { .. });
        is_term && is_unwelcome && !is_old_news && !is_chosen
    }
}
