//! The call so far: who said what of each thing, when, and what came of it.
//!
//! It is made from readings and never sees a phrase. Every list in it is bounded, so it is as
//! small in the fourth hour as in the first minute, and cheap to copy for a second hearing. A
//! `turn` here is a turn's place in the order of speaking.

mod commitments;
mod deal;
mod heard;
mod items;
mod price;
mod reference;
mod sums;

use std::collections::BTreeMap;

pub(crate) use commitments::Commitments;
pub(crate) use deal::{Deal, Stage};
use ghost_language::agenda::{Agenda, Purpose};
use ghost_language::goal::Goal;
use ghost_language::reading::{Act, Context, Mention, Reading, Role, Speaker, Topic};
use ghost_language::value::{Kind, Money, Unit, Value, Wish, any_allows};
pub(crate) use heard::Heard;
pub use items::ItemStatus;
pub(crate) use items::Items;
pub(crate) use price::share;
pub(crate) use reference::Reference;
pub use sums::FigureStatus;
pub(crate) use sums::Sums;

/// More refusals than this are forgotten, oldest first.
const MAX_REMEMBERED: usize = 16;

/// The terms of the main thing.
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
    pub deal: Deal,
    pub items: Items,
    pub sums: Sums,
    pub commitments: Commitments,
    pub reference: Reference,
    /// The name of the person on the line, and the turn that gave it.
    pub contact: Option<(String, usize)>,
    /// How long before a cancellation takes effect.
    pub notice: Option<Value>,
    /// The first turn that asked for what no honest caller would.
    pub fraud: Option<usize>,
    /// How many turns may have done so.
    pub suspicions: usize,
    /// Their latest vague promise, until a firm one takes its place.
    pub vague: Option<usize>,
    /// Their latest figure that could not be read.
    pub unread: Option<usize>,
    pub your_last: Option<Move>,
    pub their_last: Option<Move>,
    /// How many of the user's turns have said something.
    pub your_moves: usize,
}

#[derive(Debug, Clone)]
pub(crate) struct Offer {
    pub value: Value,
    pub turn: usize,
    /// They confirmed it, or the user took it.
    pub settled: bool,
    /// The user has since asked for something different, so a new value is no surprise.
    pub reopened: bool,
    /// The user said no to it.
    pub declined: bool,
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
    pub acts: Vec<Act>,
    /// The kinds of term that it put forward.
    pub kinds: Vec<Kind>,
    /// Every value that it proposed, alternatives too.
    pub options: Vec<Value>,
    pub asks: Vec<Topic>,
}

impl Ledger {
    /// How to read a bare number in this speaker's next turn.
    pub fn context(&self, goal: &Goal, speaker: Speaker) -> Context {
        let agenda = &goal.agenda;
        let latest = |kind: &Kind| {
            let asked = self.yours.get(kind).and_then(|request| request.wishes.last());
            let tabled = self.table.get(kind).map(|entry| &entry.value);
            (asked.map(|wish| &wish.value))
                .or(tabled
                    .filter(|it| *kind != Kind::Time || self.suits(it, agenda) != Some(false)))
                .or(agenda.wishes_of(kind).next().map(|wish| &wish.value))
        };
        let time = match latest(&Kind::Time) {
            Some(Value::Time(clock)) => Some(clock.middle()),
            _ => agenda.purpose.usual_time(),
        };
        let (own, other) = match speaker {
            Speaker::You => (&self.your_last, &self.their_last),
            _ => (&self.their_last, &self.your_last),
        };
        let mut topics = other.as_ref().map(Move::topics).unwrap_or_default();
        // "Six, not four" is about whichever term they got wrong.
        let is_wrong = |value: &&Value| self.suits(value, agenda) == Some(false);
        let read_back = other.iter().filter(|it| speaker == Speaker::You && it.asks.is_empty());
        let wrong: Vec<_> = read_back.flat_map(|it| &it.options).filter(is_wrong).collect();
        if let [count @ Value::Count(..)] = wrong[..] {
            topics = vec![count.kind()];
        }
        if topics.is_empty() {
            topics.extend(own.iter().flat_map(Move::topics).filter(|kind| *kind == Kind::Amount));
        }
        let price = latest(&Kind::Amount).and_then(Value::money).or(self.sums.latest());
        Context {
            today: goal.today,
            day: match self.table.get(&Kind::Day).map(|it| &it.value).or(latest(&Kind::Day)) {
                Some(Value::Day(day)) => day.due(),
                _ => None,
            },
            price: agenda.price.scale().or(price),
            time,
            scheduling: agenda.is_booking()
                || time.is_some()
                || latest(&Kind::Day).is_some() && !agenda.is_market(),
            counting_people: agenda.purpose == Purpose::Dine
                || agenda.has(&Kind::Count(Unit::People)),
            is_settled: self.deal.is_made(),
            topics,
            ..Context::default()
        }
    }

    /// Whether the deal turns on a price that the two sides trade back and forth.
    pub fn is_haggle(&self, agenda: &Agenda) -> bool {
        let is_about_money =
            agenda.price.scale().is_some() && !agenda.has(&Kind::Day) && !agenda.has(&Kind::Time);
        match agenda.purpose {
            Purpose::Buy | Purpose::Sell | Purpose::LowerBill | Purpose::Refund => true,
            Purpose::Cancel => false,
            _ => is_about_money && self.yours.contains_key(&Kind::Amount),
        }
    }

    /// Whether the user would take `value`, by the goal or by their own words since.
    pub fn suits(&self, value: &Value, agenda: &Agenda) -> Option<bool> {
        let asked =
            self.yours.get(&value.kind()).and_then(|request| any_allows(&request.wishes, value));
        let is_out = |out: &Value| out.agrees(value) == Some(true);
        match value.money() {
            _ if asked == Some(true) => Some(true),
            Some(price) if !agenda.has(&Kind::Amount) => agenda.is_past_limit(price).map(|it| !it),
            _ if any_allows(&agenda.ruled_out, value) == Some(true) => Some(false),
            _ if self.declined.iter().any(is_out) => Some(false),
            _ => any_allows(&agenda.wishes, value),
        }
    }

    pub fn is_refused(&self, value: &Value) -> bool {
        self.refused.iter().any(|refused| refused.covers(value))
    }

    /// Whether their last turn proposed `value`, perhaps among others.
    pub fn was_an_option(&self, value: &Value) -> bool {
        let mut options = self.their_last.iter().flat_map(|last| &last.options);
        options.any(|option| option.agrees(value) == Some(true))
    }

    pub fn their_price(&self) -> Option<Money> {
        self.theirs.get(&Kind::Amount).and_then(|offer| offer.value.money())
    }

    pub fn your_price(&self) -> Option<Money> {
        self.yours.get(&Kind::Amount)?.wishes.last()?.value.money()
    }

    /// The user's latest move, if they have made none since.
    pub fn unanswered(&self) -> Option<&Move> {
        let answered = self.their_last.as_ref().map(|theirs| theirs.turn);
        self.your_last.as_ref().filter(|yours| Some(yours.turn) > answered)
    }

    /// `contested` says that the turn drew a warning about a day, a time, a count or a change.
    pub fn record_theirs(&mut self, heard: &Heard, contested: bool, goal: &Goal) {
        let (reading, turn, agenda) = (heard.reading, heard.turn, &goal.agenda);
        if heard.refuses && !heard.is_aside {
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
        let is_new = heard.offers.iter().any(|value| {
            self.differs_from_table(value)
                && (value.kind() == Kind::Amount || !self.was_an_option(value))
        });
        heard.offers.iter().for_each(|value| self.add_offer(value, turn));
        self.note_asides(heard, agenda);
        self.reference.hear(reading, turn, &goal.facts);
        self.advance_on_theirs(heard, is_new, contested, agenda);
        self.deal.lean(reading.leaning);
        self.items.hear_theirs(heard, agenda);
        self.sums.hear_theirs(heard);
        self.commitments.hear(reading, turn, goal.today);
        if !reading.is_small_talk() || reading.has(Act::Closing) {
            self.their_last = Some(Move::of(reading, turn, &heard.offers));
        }
    }

    pub fn record_yours(&mut self, reading: &Reading, turn: usize, goal: &Goal) {
        let agenda = &goal.agenda;
        let is_echo = self.reference.goes_on(reading, turn);
        let proposals = if is_echo { Vec::new() } else { self.your_terms(reading, agenda) };
        for mention in reading.with_role(Role::Refused).filter(|it| it.value.money().is_none()) {
            remember(&mut self.declined, mention.value.clone());
        }
        let counters = proposals.iter().any(|value| {
            self.differs_from_table(value)
                && (value.kind() == Kind::Amount || !self.was_an_option(value))
        });
        let reply = self.reply(reading, &proposals, counters, agenda);
        proposals.iter().for_each(|value| self.add_request(value, reading, turn, agenda));
        let moves_slot = counters && proposals.iter().any(|value| value.kind() != Kind::Amount);
        let wants_other = reading.any(&[Act::Decline, Act::Request]) && proposals.is_empty();
        if moves_slot || wants_other && reply != deal::Reply::Yes {
            let earlier = self.theirs.values_mut().filter(|offer| offer.turn < turn);
            earlier.for_each(|offer| offer.reopened = true);
        }
        self.contest_terms(reading, &proposals);
        self.sums.hear_yours(reading, reply, turn, self.their_last.as_ref());
        self.advance_on_yours(reading, reply, turn, agenda);
        self.deal.lean(reading.leaning);
        self.items.hear_yours(reading, turn, self.their_last.as_ref(), agenda);
        self.reference.hear_echo(reading, turn);
        self.commitments.hear(reading, turn, goal.today);
        let is_idle = reading.is_small_talk() && self.unanswered().is_some();
        if !reading.clauses.is_empty() && !is_idle && !is_echo {
            self.your_last = Some(Move::of(reading, turn, &proposals));
            self.your_moves += 1;
        }
    }

    fn add_offer(&mut self, value: &Value, turn: usize) {
        let kind = value.kind();
        let earlier = self.theirs.get(&kind).filter(|it| it.value.agrees(value) == Some(true));
        let asked = self.yours.get(&kind).and_then(|request| any_allows(&request.wishes, value));
        let settled =
            earlier.is_some_and(|offer| offer.settled) || asked == Some(true) && value.is_precise();
        self.refused.retain(|refused| refused.agrees(value) != Some(true));
        self.put_on_table(value, turn);
        // Their "Sunday" is the user's "Sunday the fifth".
        let fuller = self.table.get(&kind).map(|entry| &entry.value).filter(|_| value.is_precise());
        let value = fuller.unwrap_or(value).clone();
        self.theirs.insert(kind, Offer { value, turn, settled, reopened: false, declined: false });
    }

    fn add_request(&mut self, value: &Value, reading: &Reading, turn: usize, agenda: &Agenda) {
        let kind = value.kind();
        let is_alternative = |it: &&Mention| it.value.kind() == kind && kind != Kind::Amount;
        let alternatives = reading.with_role(Role::Term).filter(is_alternative);
        let mut wishes: Vec<_> = alternatives.map(Mention::wish).collect();
        if wishes.is_empty() {
            wishes.push(Wish::exactly(value.clone()));
        }
        if let Some(offer) = self.theirs.get_mut(&kind) {
            offer.reopened = offer.value.agrees(value) != Some(true);
        }
        self.declined.retain(|declined| declined.agrees(value) != Some(true));
        // "This afternoon" does not lift the goal's "before five".
        if value.is_precise() || any_allows(&agenda.wishes, value) != Some(true) {
            self.yours.insert(kind, Request { wishes, turn });
        }
        self.put_on_table(value, turn);
    }

    /// What the summary needs beside the terms.
    fn note_asides(&mut self, heard: &Heard, agenda: &Agenda) {
        let (reading, turn) = (heard.reading, heard.turn);
        if let Some(name) = &reading.name {
            self.contact = Some((name.clone(), turn));
        }
        self.suspicions += usize::from(reading.certainty(Act::Risky).is_some());
        self.fraud = self.fraud.or(heard.is_fraud.then_some(turn));
        if let Some(last) = reading.last(&[Act::Vague, Act::Promise, Act::Done]) {
            self.vague = reading.clauses[last].is(Act::Vague).then_some(turn);
        }
        if reading
            .mentions()
            .any(|it| matches!(it.value, Value::Unread(_)) && it.role == Role::Term)
        {
            self.unread = Some(turn);
        }
        if agenda.purpose == Purpose::Cancel {
            let notice = reading.with_role(Role::Notice).next().map(|it| &it.value);
            self.notice = notice.cloned().or(self.notice.take());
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
        let named = reading.with_role(Role::Term).map(|mention| &mention.value);
        let is_put_forward = |value: &&Value| values.iter().any(|it| it.kind() == value.kind());
        Self {
            turn,
            acts: reading.acts().collect(),
            kinds: values.iter().map(Value::kind).collect(),
            options: named.filter(is_put_forward).chain(values).cloned().collect(),
            asks: reading.asks.clone(),
        }
    }

    pub fn any(&self, acts: &[Act]) -> bool {
        self.acts.iter().any(|act| acts.contains(act))
    }

    /// It only asks how things are, and asks for nothing to be done.
    pub fn is_enquiry(&self) -> bool {
        self.any(&[Act::Question])
            && !self.any(&[Act::Request, Act::Condition, Act::Accept, Act::Decline])
            && self.kinds.is_empty()
    }

    /// The kinds of value that a bare number in the reply is likeliest to be.
    fn topics(&self) -> Vec<Kind> {
        let asked = self.asks.iter().filter_map(|topic| match topic {
            Topic::Term(kind) if *kind != Kind::Day => Some(kind.clone()),
            _ => None,
        });
        let said = self.kinds.iter().filter(|kind| matches!(kind, Kind::Amount | Kind::Time));
        asked.take(1).map(|kind| vec![kind]).next().unwrap_or_else(|| said.cloned().collect())
    }
}

fn remember<T>(values: &mut Vec<T>, value: T) {
    if values.len() == MAX_REMEMBERED {
        values.remove(0);
    }
    values.push(value);
}
