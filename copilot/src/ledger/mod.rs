//! The terms of the call so far: who said each, when, and what came of it.
//!
//! Only the latest word on each term is kept, so the ledger is as small in the fourth hour as in
//! the first minute, and cheap to copy for a second hearing.

mod deal;
mod heard;
mod refusal;

use std::collections::BTreeMap;

pub(crate) use deal::{Deal, Stage};
pub(crate) use heard::Heard;

use crate::advice::Speaker;
use crate::goal::{Aims, Goal, Purpose};
use crate::reading::{Claim, Clause, Context, Cue, Cues, Mention, Reading, Role};
use crate::value::{Kind, Money, Unit, Value, Wish, any_allows};

/// More refusals than this are forgotten, oldest first.
const MAX_REMEMBERED: usize = 16;

pub(crate) type Table = BTreeMap<Kind, Entry>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Entry {
    pub value: Value,
    pub turn: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Ledger {
    /// The latest proposal of each kind, by either side, that has not been turned down.
    pub table: Table,
    /// Their latest word on each kind.
    pub theirs: BTreeMap<Kind, Offer>,
    /// What the user last asked for aloud, which may have moved on from the goal.
    pub yours: BTreeMap<Kind, Request>,
    /// What they have turned down.
    pub refused: Vec<Value>,
    /// What the user has turned down.
    pub declined: Vec<Value>,
    /// What they have said about conditions, oldest first, with the turn.
    pub claims: Vec<(Claim, usize)>,
    pub deal: Deal,
    pub reference: Option<Entry>,
    /// The name of the person on the line, and the turn that gave it.
    pub contact: Option<(String, usize)>,
    /// The turn in which they last promised to do something.
    pub promise: Option<usize>,
    /// Whether they have said how long a price lasts, and what follows it.
    pub term_is_known: bool,
    pub later_price: Option<Money>,
    pub your_last: Option<Move>,
    pub their_last: Option<Move>,
}

#[derive(Debug, Clone)]
pub(crate) struct Offer {
    pub value: Value,
    pub turn: usize,
    /// They confirmed it, or the user took it.
    pub settled: bool,
    /// The user has since asked for something different, so a new value is no surprise.
    pub reopened: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Request {
    pub wishes: Vec<Wish>,
    pub turn: usize,
}

/// The gist of a side's latest turn, against which a "yes" or a "no" is read.
#[derive(Debug, Clone)]
pub(crate) struct Move {
    pub turn: usize,
    pub cues: Cues,
    pub kinds: Vec<Kind>,
    /// Every value that it proposed, alternatives too.
    pub options: Vec<Value>,
    /// What its questions and requests were about.
    pub subjects: Vec<Claim>,
    /// It asks for something to be done, rather than only how things are.
    pub requests: bool,
    pub asks: bool,
    pub expects: Option<Kind>,
}

impl Ledger {
    pub fn context(&self, goal: &Goal, speaker: Speaker) -> Context {
        let aims = &goal.aims;
        let latest = |kind: &Kind| {
            let wished = aims.wishes_of(kind).next().map(|wish| &wish.value);
            let asked = self.yours.get(kind).and_then(|request| request.wishes.last());
            asked
                .map(|wish| &wish.value)
                .or(self.table.get(kind).map(|entry| &entry.value))
                .or(wished)
        };
        let time = match latest(&Kind::Time) {
            Some(Value::Time(clock)) => Some(clock.middle()),
            _ => aims.purpose.usual_time(),
        };
        let (own, other) = match speaker {
            Speaker::You => (&self.your_last, &self.their_last),
            _ => (&self.their_last, &self.your_last),
        };
        let mut topics = other.as_ref().map(Move::topics).unwrap_or_default();
        // "Six, not four" is about whichever term they got wrong.
        let is_wrong = |value: &&Value| self.suits(value, aims) == Some(false);
        let read_back = other.iter().filter(|it| speaker == Speaker::You && it.expects.is_none());
        let wrong: Vec<_> = read_back.flat_map(|it| &it.options).filter(is_wrong).collect();
        if let [count @ Value::Count(..)] = wrong[..] {
            topics = vec![count.kind()];
        }
        if topics.is_empty() {
            topics.extend(own.iter().flat_map(Move::topics).filter(|kind| *kind == Kind::Amount));
        }
        Context {
            day: None,
            today: goal.today,
            is_goal: false,
            price: aims.price.scale().or(latest(&Kind::Amount).and_then(Value::money)),
            time,
            scheduling: aims.is_booking()
                || time.is_some()
                || latest(&Kind::Day).is_some() && !aims.is_market(),
            counting_people: aims.purpose == Purpose::Dine || aims.has(&Kind::Count(Unit::People)),
            is_settled: self.deal.is_made(),
            topics,
        }
    }

    /// Whether the deal turns on a price that the two sides trade back and forth.
    pub fn is_haggle(&self, aims: &Aims) -> bool {
        let is_about_money =
            aims.price.scale().is_some() && !aims.has(&Kind::Day) && !aims.has(&Kind::Time);
        match aims.purpose {
            Purpose::Buy | Purpose::Sell | Purpose::LowerBill | Purpose::Refund => true,
            Purpose::Book | Purpose::Dine => {
                is_about_money && self.yours.contains_key(&Kind::Amount)
            }
            _ => is_about_money,
        }
    }

    /// Whether the user would take `value`, by the goal or by their own words since.
    pub fn suits(&self, value: &Value, aims: &Aims) -> Option<bool> {
        let asked =
            self.yours.get(&value.kind()).and_then(|request| any_allows(&request.wishes, value));
        let is_out = |out: &Value| out.agrees(value) == Some(true);
        if asked == Some(true) {
            Some(true)
        } else if any_allows(&aims.ruled_out, value) == Some(true)
            || self.declined.iter().any(is_out)
        {
            Some(false)
        } else {
            any_allows(&aims.wishes, value)
        }
    }

    pub fn is_refused(&self, value: &Value) -> bool {
        self.refused.iter().any(|refused| refused.covers(value))
    }

    /// Whether their last turn proposed `value`, perhaps among others.
    pub fn was_an_option(&self, value: &Value) -> bool {
        self.their_last
            .iter()
            .flat_map(|last| &last.options)
            .any(|option| option.agrees(value) == Some(true))
    }

    pub fn their_price(&self) -> Option<Money> {
        self.theirs.get(&Kind::Amount).and_then(|offer| offer.value.money())
    }

    pub fn your_price(&self) -> Option<Money> {
        self.yours.get(&Kind::Amount)?.wishes.last()?.value.money()
    }

    /// The user's latest turn, unless they have since answered it and the talk has moved on.
    pub fn unanswered(&self, turn: usize) -> Option<&Move> {
        let is_answered = |yours: &Move| {
            let answers = |theirs: &Move| theirs.turn > yours.turn && !theirs.kinds.is_empty();
            self.their_last.as_ref().is_some_and(|theirs| answers(theirs) && theirs.turn + 1 < turn)
        };
        self.your_last.as_ref().filter(|yours| !is_answered(yours))
    }

    /// `contested` says that the turn drew a warning about a day, a time, a count or a change.
    pub fn record_theirs(&mut self, heard: &Heard, contested: bool, aims: &Aims) {
        let (reading, turn) = (heard.reading, heard.turn);
        if heard.refuses {
            let mut refused = self.turned_down(heard);
            // "Friday at eight is full" leaves the rest of Friday open.
            if refused.iter().any(|value| value.kind() == Kind::Time) {
                refused.retain(|value| value.kind() != Kind::Day);
            }
            for value in refused {
                self.table.retain(|kind, entry| *kind != Kind::Amount || entry.value != value);
                remember(&mut self.refused, value);
            }
        }
        let is_decisive = |value: &&Value| {
            if value.kind() == Kind::Amount {
                self.is_haggle(aims)
            } else {
                !self.was_an_option(value)
            }
        };
        let is_new =
            heard.offers.iter().filter(is_decisive).any(|value| self.differs_from_table(value));
        for value in &heard.offers {
            let earlier = self
                .theirs
                .get(&value.kind())
                .filter(|offer| offer.value.agrees(value) == Some(true));
            let is_asked_for = self
                .yours
                .get(&value.kind())
                .is_some_and(|request| any_allows(&request.wishes, value) == Some(true));
            let settled =
                earlier.is_some_and(|offer| offer.settled) || is_asked_for && value.is_precise();
            self.theirs.insert(
                value.kind(),
                Offer { value: value.clone(), turn, settled, reopened: false },
            );
            self.refused.retain(|refused| refused.agrees(value) != Some(true));
            self.put_on_table(value, turn);
        }
        if heard.price().is_none() && aims.price.scale().is_none() {
            self.drop_waived_fee(&heard.claims);
        }
        for claim in &heard.claims {
            self.claims.retain(|(old, _)| old.agrees(claim).is_none());
            self.claims.push((claim.clone(), turn));
        }
        if let Some(mention) = reading.with_role(Role::Reference).last() {
            let is_users_own = aims.facts.iter().any(|fact| {
                Value::Code(crate::english::spoken_digits(&fact.value)) == mention.value
            });
            self.reference = (!is_users_own)
                .then(|| Entry { value: mention.value.clone(), turn })
                .or(self.reference.take());
        }
        if let Some(name) = &reading.name {
            self.contact = Some((name.clone(), turn));
        }
        if reading.states(Cue::Promise) {
            self.promise = Some(turn);
        }
        self.term_is_known |= reading.has(Cue::TermLength);
        self.later_price = reading
            .with_role(Role::Later)
            .find_map(|mention| mention.value.money())
            .or(self.later_price);
        self.advance_on_theirs(heard, is_new, contested, aims);
        if !reading.is_small_talk() || reading.any(&[Cue::Closing, Cue::Farewell]) {
            self.their_last = Some(Move::of(reading, turn, &heard.offers));
        }
    }

    pub fn record_yours(&mut self, reading: &Reading, turn: usize, aims: &Aims) {
        let proposals = self.offers(reading, aims, Speaker::You);
        for mention in
            reading.with_role(Role::Refused).filter(|mention| mention.value.kind() != Kind::Amount)
        {
            remember(&mut self.declined, mention.value.clone());
        }
        let counters = proposals.iter().any(|value| {
            self.differs_from_table(value)
                && (value.kind() == Kind::Amount || !self.was_an_option(value))
        });
        for value in &proposals {
            let kind = value.kind();
            let same_kind = reading
                .proposed()
                .filter(|mention| mention.value.kind() == kind && kind != Kind::Amount);
            let mut wishes: Vec<_> = same_kind.map(Mention::wish).collect();
            if wishes.is_empty() {
                wishes.push(Wish::exactly(value.clone()));
            }
            if let Some(offer) = self.theirs.get_mut(&kind) {
                offer.reopened = offer.value.agrees(value) != Some(true);
            }
            self.declined.retain(|declined| declined.agrees(value) != Some(true));
            // "This afternoon" does not lift the goal's "before five".
            if value.is_precise() || any_allows(&aims.wishes, value) != Some(true) {
                self.yours.insert(kind, Request { wishes, turn });
            }
            self.put_on_table(value, turn);
        }
        let moves_slot = counters && proposals.iter().any(|value| value.kind() != Kind::Amount);
        let is_looking =
            reading.has(Cue::Alternative) && (reading.asks() || reading.has(Cue::Request));
        let rejects = deal::objects(reading) && !self.deal.is_made() && proposals.is_empty();
        if moves_slot || is_looking || rejects {
            self.theirs
                .values_mut()
                .filter(|offer| offer.turn < turn)
                .for_each(|offer| offer.reopened = true);
        }
        self.advance_on_yours(reading, turn, &proposals, counters, aims);
        if reading.word_count > 0 {
            self.your_last = Some(Move::of(reading, turn, &proposals));
        }
    }

    /// An amount that was named as a fee is no term once the fee is waived.
    fn drop_waived_fee(&mut self, claims: &[Claim]) {
        let is_fee =
            |claim: &Claim, holds| claim.key == crate::english::FEE && claim.holds == holds;
        let charged =
            self.claims.iter().find(|(claim, _)| is_fee(claim, true)).map(|(_, turn)| *turn);
        let is_that_fee =
            self.table.get(&Kind::Amount).is_some_and(|entry| Some(entry.turn) == charged);
        if is_that_fee && claims.iter().any(|claim| is_fee(claim, false)) {
            self.table.remove(&Kind::Amount);
            self.theirs.remove(&Kind::Amount);
        }
    }

    /// A vaguer restatement ("see you Friday") leaves the fuller entry where it is.
    fn put_on_table(&mut self, value: &Value, turn: usize) {
        let says_more = |entry: &Entry| {
            entry.value.agrees(value) == Some(true) && entry.value.detail() > value.detail()
        };
        if !self.table.get(&value.kind()).is_some_and(says_more) {
            self.table.insert(value.kind(), Entry { value: value.clone(), turn });
        }
    }

    fn differs_from_table(&self, value: &Value) -> bool {
        self.table.get(&value.kind()).is_some_and(|entry| entry.value.agrees(value) == Some(false))
    }
}

impl Move {
    fn of(reading: &Reading, turn: usize, values: &[Value]) -> Self {
        let cues = reading.cues();
        let asks =
            |clause: &&Clause| clause.question || clause.cues.any(&[Cue::Request, Cue::Enquiry]);
        let requests = |clause: &Clause| {
            let is_enquiry = clause.cues.has(Cue::Yes)
                || clause.cues.any(&[Cue::Enquiry, Cue::Ask]) && !clause.claims.is_empty();
            clause.cues.any(&[Cue::Request, Cue::Offer])
                && (!is_enquiry || clause.cues.any(&[Cue::Alternative, Cue::Deal]))
        };
        let questions = [
            (Cue::AskTime, Kind::Time),
            (Cue::AskParty, Kind::Count(Unit::People)),
            (Cue::AskStay, Kind::Count(Unit::Nights)),
            (Cue::AskPrice, Kind::Amount),
            (Cue::Reference, Kind::Code),
        ];
        let is_asking = reading.asks() || cues.has(Cue::Ask);
        Self {
            turn,
            cues,
            kinds: values.iter().map(Value::kind).collect(),
            options: reading.proposed().map(|mention| mention.value.clone()).collect(),
            subjects: reading
                .clauses
                .iter()
                .filter(asks)
                .flat_map(|clause| clause.claims.clone())
                .collect(),
            requests: !values.is_empty() || reading.clauses.iter().any(requests),
            asks: is_asking,
            expects: questions
                .into_iter()
                .find(|(cue, _)| is_asking && cues.has(*cue))
                .map(|(_, kind)| kind),
        }
    }

    /// The kinds of value that a bare number in the reply is likeliest to be.
    fn topics(&self) -> Vec<Kind> {
        if let Some(expected) = &self.expects {
            return vec![expected.clone()];
        }
        let is_priced = self.kinds.contains(&Kind::Amount) || self.cues.has(Cue::PriceWord);
        let topics = [(Kind::Amount, is_priced), (Kind::Time, self.kinds.contains(&Kind::Time))];
        match &self.kinds[..] {
            [count @ Kind::Count(_)] if self.cues.any(&[Cue::No, Cue::MustHave, Cue::MustNot]) => {
                vec![count.clone()]
            }
            _ => {
                topics.into_iter().filter_map(|(kind, is_topic)| is_topic.then_some(kind)).collect()
            }
        }
    }
}

fn remember(values: &mut Vec<Value>, value: Value) {
    if values.len() == MAX_REMEMBERED {
        values.remove(0);
    }
    values.push(value);
}
