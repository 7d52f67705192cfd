//! Terms that differ from what was said before.

use ghost_language::agenda::Purpose;
use ghost_language::facts::{Fact, Privacy};
use ghost_language::reading::Act;
use ghost_language::value::{Money, Per, Value, any_allows};

use super::{Point, Scene, Working};
use crate::ledger::{Heard, Offer, Stage};

impl Scene<'_> {
    pub(super) fn changed(&self, heard: &Heard) -> Option<Point> {
        let term = |now: &Value| match now.money() {
            Some(price) => self.worse_price(price, heard),
            None if self.agenda.is_market() => None,
            None => self.moved_term(now, heard),
        };
        let had_word =
            self.ledger.deal.is_made() || self.ledger.theirs.values().any(|offer| offer.settled);
        let retracts = heard.reading.has(Act::Retract) && had_word;
        let figure = || heard.reading.mentions().next_back().map(|it| it.value.clone());
        let disowns = heard.reading.has(Act::Retract) && !had_word;
        (self.last_time.filter(|_| disowns).map(|line| Point::Disowned(line.to_owned())))
            .or_else(|| heard.offers.iter().find_map(term))
            .or_else(|| self.misread(heard))
            .or_else(|| retracts.then(|| Point::Retracted { figure: figure() }))
    }

    /// Their earlier word that `now` contradicts, unless the user has asked for something else.
    fn contradicted(&self, now: &Value) -> Option<&Offer> {
        let earlier = self.ledger.theirs.get(&now.kind())?;
        let is_haggled = now.money().is_some() && self.agenda.is_market();
        ((!earlier.reopened || is_haggled) && earlier.value.agrees(now) == Some(false))
            .then_some(earlier)
    }

    fn worse_price(&self, now: Money, heard: &Heard) -> Option<Point> {
        let agenda = self.agenda;
        let restates = heard.is_formal() || heard.reading.certainty(Act::Retract).is_some();
        let earlier = self.contradicted(&Value::Amount(now));
        let earlier = earlier.filter(|it| it.settled || restates || agenda.is_market());
        // A price that they quoted before the call is their word too.
        let is_quoted = matches!(agenda.purpose, Purpose::Book | Purpose::Repair | Purpose::Other)
            && self.ledger.their_price().is_none()
            && !heard.reading.clauses.iter().any(|it| it.is(Act::Done) && !it.mentions.is_empty())
            && agenda.is_past_limit(now).is_none();
        let was = earlier
            .and_then(|it| it.value.money())
            .or(agenda.price.current.filter(|_| is_quoted))?;
        let is_sum = heard.working != Working::Said
            || 3 * now.cents < was.cents
            || now.per != was.per && (now.per == Some(Per::Total) || now.cents / 2 >= was.cents);
        (agenda.price.gain(now, was)? < 0 && !is_sum)
            .then_some(Point::Changed { was: Value::Amount(was), now: Value::Amount(now) })
    }

    fn moved_term(&self, now: &Value, heard: &Heard) -> Option<Point> {
        let (agenda, ledger) = (self.agenda, self.ledger);
        let request = ledger.yours.get(&now.kind());
        let is_asked_for = request.and_then(|request| any_allows(&request.wishes, now));
        let is_in_goal = |value: &Value| any_allows(&agenda.wishes, value) == Some(true);
        let is_other_option = ledger.was_an_option(now)
            && ledger
                .theirs
                .get(&now.kind())
                .is_some_and(|offer| ledger.was_an_option(&offer.value) && !offer.settled);
        if is_asked_for == Some(true)
            || is_other_option
            || heard.refuses
            || ledger.deal.stage == Stage::Refused
            || matches!(now, Value::Count(..)) && is_asked_for.is_none() && is_in_goal(now)
            || self.is_information(heard)
        {
            return None;
        }
        let restates = heard.is_formal() || heard.reading.certainty(Act::Retract).is_some();
        let is_taken = matches!(ledger.deal.stage, Stage::Accepted { .. } | Stage::Agreed);
        let was_good = |offer: &&Offer| {
            offer.value.is_precise()
                && (offer.settled && (restates || is_taken)
                    || ledger.suits(&offer.value, agenda) == Some(true) && restates)
        };
        if let Some(offer) = self.contradicted(now).filter(was_good) {
            return Some(Point::Changed { was: offer.value.clone(), now: now.clone() });
        }
        // A departure from the goal itself is a conflict.
        let request = request.filter(|_| heard.is_formal() && is_asked_for == Some(false))?;
        let is_news = ledger.theirs.get(&now.kind()).is_none_or(|offer| offer.turn < request.turn);
        let said = request.wishes.last().filter(|wish| {
            is_in_goal(now) && !heard.reading.has(Act::Offer) || !is_in_goal(&wish.value)
        })?;
        is_news.then(|| Point::Misheard { heard: now.clone(), said: said.value.clone() })
    }

    /// An account number or a reference read back with a slip in it.
    fn misread(&self, heard: &Heard) -> Option<Point> {
        let codes = heard.reading.mentions().filter_map(|mention| match &mention.value {
            Value::Code(code) => Some(code),
            _ => None,
        });
        let slip = |code: &String, fact: &Fact| {
            let own = fact.code();
            let slips = own.bytes().zip(code.bytes()).filter(|(a, b)| a != b).count();
            let is_shuffled = code.chars().all(|c| own.contains(c));
            let is_near = own.len() == code.len()
                && own.len() >= 5
                && (1..=2 + usize::from(is_shuffled)).contains(&slips);
            (is_near && fact.privacy != Privacy::Withheld).then(|| Point::Misread {
                label: fact.label.clone(),
                heard: code.clone(),
                value: fact.value.clone(),
            })
        };
        let is_known = |code: &&String| self.facts.iter().any(|fact| fact.code() == **code);
        codes
            .filter(|code| !is_known(code))
            .find_map(|code| self.facts.iter().find_map(|fact| slip(code, fact)))
    }
}
