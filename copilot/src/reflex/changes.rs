//! Terms that differ from what was said before.

use super::{Point, Scene};
use crate::english;
use crate::facts::{Fact, Privacy};
use crate::ledger::{Heard, Offer, Stage};
use crate::reading::{Claim, Cue};
use crate::value::{Money, Per, Value, any_allows};

impl Scene<'_> {
    pub(super) fn changed(&self, heard: &Heard) -> Option<Point> {
        let term = |now: &Value| match now.money() {
            Some(price) => self.worse_price(price, heard),
            None if self.aims.is_market() => None,
            None => self.moved_term(now, heard),
        };
        let reversal = || heard.claims.iter().find(|claim| self.is_reversal(claim)).cloned();
        (heard.offers.iter().find_map(term))
            .or_else(|| reversal().map(Point::Reversed))
            .or_else(|| self.misread(heard))
    }

    /// Their earlier word that `now` contradicts, unless the user has asked for something else.
    fn contradicted(&self, now: &Value) -> Option<&Offer> {
        let earlier = self.ledger.theirs.get(&now.kind())?;
        let is_haggled = now.money().is_some() && self.ledger.is_haggle(self.aims);
        ((!earlier.reopened || is_haggled) && earlier.value.agrees(now) == Some(false))
            .then_some(earlier)
    }

    fn worse_price(&self, now: Money, heard: &Heard) -> Option<Point> {
        let earlier = self.contradicted(&Value::Amount(now))?;
        let was = earlier.value.money()?;
        // A dearer option, or the price of dropping the contract, is a new offer and no change.
        let broke_condition = |(claim, turn): &(Claim, usize)| {
            *turn == earlier.turn
                && self
                    .aims
                    .conditions
                    .iter()
                    .any(|condition| condition.verdict([claim]) == Some(false))
        };
        let is_new_option = self.ledger.claims.iter().any(broke_condition)
            || heard.reading.has(Cue::Alternative)
            || heard.claims.iter().any(|claim| claim.known);
        let is_same_thing = (earlier.settled || heard.reading.has(Cue::Update))
            && !earlier.reopened
            || self.ledger.is_haggle(self.aims) && !is_new_option;
        let is_sum =
            now.per != was.per && (now.per == Some(Per::Total) || now.cents / 2 >= was.cents);
        let is_worse = self.aims.price.gain(now, was)? < 0;
        (is_worse && is_same_thing && !is_sum)
            .then_some(Point::Changed { was: Value::Amount(was), now: Value::Amount(now) })
    }

    fn moved_term(&self, now: &Value, heard: &Heard) -> Option<Point> {
        let (aims, ledger) = (self.aims, self.ledger);
        let request = ledger.yours.get(&now.kind());
        let is_asked_for = request.and_then(|request| any_allows(&request.wishes, now));
        if is_asked_for == Some(true)
            || ledger.was_an_option(now)
                && ledger
                    .theirs
                    .get(&now.kind())
                    .is_some_and(|offer| ledger.was_an_option(&offer.value))
            || heard.refuses
            || ledger.deal.stage == Stage::Refused
            || matches!(now, Value::Count(..))
                && is_asked_for.is_none()
                && any_allows(&aims.wishes, now) == Some(true)
            || self.is_information(now, heard)
        {
            return None;
        }
        let was_good = |offer: &&Offer| {
            offer.settled
                || ledger.suits(&offer.value, aims) == Some(true)
                    && (heard.is_formal() || heard.reading.has(Cue::Correction))
        };
        if let Some(offer) =
            self.contradicted(now).filter(|offer| offer.value.is_precise()).filter(was_good)
        {
            return Some(Point::Changed { was: offer.value.clone(), now: now.clone() });
        }
        // A departure from the goal itself is left to the conflict reflex.
        let is_in_goal = |value: &Value| any_allows(&aims.wishes, value) == Some(true);
        let request = request.filter(|_| heard.is_formal() && is_asked_for == Some(false))?;
        let is_news = ledger.theirs.get(&now.kind()).is_none_or(|offer| offer.turn < request.turn);
        let said = request.wishes.last().filter(|wish| {
            is_in_goal(now) && !heard.reading.has(Cue::Offer) || !is_in_goal(&wish.value)
        })?;
        is_news.then(|| Point::Misheard { heard: now.clone(), said: said.value.clone() })
    }

    fn is_reversal(&self, claim: &Claim) -> bool {
        let verdict = self.aims.conditions.iter().find_map(|condition| condition.verdict([claim]));
        let is_other_option = self.ledger.theirs.values().any(|offer| offer.reopened);
        let is_unwelcome =
            verdict.map_or(english::wording::is_bad_news(claim) && !is_other_option, |met| !met);
        is_unwelcome && self.ledger.claims.iter().any(|(old, _)| old.agrees(claim) == Some(false))
    }

    /// An account number or a reference read back with a slip in it.
    fn misread(&self, heard: &Heard) -> Option<Point> {
        let codes = heard.reading.mentions.iter().filter_map(|mention| match &mention.value {
            Value::Code(code) => Some(code),
            _ => None,
        });
        let slip = |code: &String, fact: &Fact| {
            let own = english::spoken_digits(&fact.value);
            let slips = own.bytes().zip(code.bytes()).filter(|(a, b)| a != b).count();
            (own.len() == code.len()
                && own.len() >= 5
                && (1..=2).contains(&slips)
                && fact.privacy != Privacy::Withheld)
                .then(|| Point::Misread {
                    label: fact.label.clone(),
                    heard: code.clone(),
                    value: fact.value.clone(),
                })
        };
        let is_known = |code: &&String| {
            self.facts.iter().any(|fact| english::spoken_digits(&fact.value) == **code)
        };
        codes
            .filter(|code| !is_known(code))
            .find_map(|code| self.facts.iter().find_map(|fact| slip(code, fact)))
    }
}
