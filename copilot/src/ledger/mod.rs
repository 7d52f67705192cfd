//! The terms of the call so far: who said each, when, and what came of it.
//!
//! Only the latest word on each term is kept, so the ledger is as small in the fourth hour as in
//! the first minute, and cheap to copy for a second hearing.

mod deal;

use std::collections::BTreeMap;

pub(crate) use deal::{Deal, Stage};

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
    /// What its questions and requests were about.
    pub subjects: Vec<Claim>,
    /// It asks for something to be done, rather than only how things are.
    pub requests: bool,
    pub expects: Option<Kind>,
}

/// A turn of theirs, read against the ledger.
pub(crate) struct Heard<'a> {
    pub reading: &'a Reading,
    pub turn: usize,
    /// The value put forward for each kind.
    pub offers: Vec<Value>,
    pub claims: Vec<Claim>,
    pub refuses: bool,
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
            _ => (aims.purpose == Purpose::Dine).then_some(19 * 60),
        };
        let other = if speaker == Speaker::You { &self.their_last } else { &self.your_last };
        Context {
            today: goal.today,
            price: aims.price.scale().or(latest(&Kind::Amount).and_then(Value::money)),
            time,
            scheduling: aims.is_booking()
                || time.is_some()
                || latest(&Kind::Day).is_some() && !aims.is_market(),
            counting_people: aims.purpose == Purpose::Dine || aims.has(&Kind::Count(Unit::People)),
            expected: other.as_ref().and_then(|last| last.expects.clone()),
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

    pub fn interpret<'a>(&self, reading: &'a Reading, turn: usize, aims: &Aims) -> Heard<'a> {
        let offers = self.offers(reading, aims, Speaker::Them);
        let claims = self.their_claims(reading, turn, aims);
        Heard { reading, turn, refuses: self.is_refusal(reading, turn, aims), offers, claims }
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
        self.refused.iter().any(|refused| {
            refused.agrees(value) == Some(true) && (value.is_precise() || !refused.is_precise())
        })
    }

    pub fn their_price(&self) -> Option<Money> {
        self.theirs.get(&Kind::Amount).and_then(|offer| offer.value.money())
    }

    pub fn your_price(&self) -> Option<Money> {
        self.yours.get(&Kind::Amount)?.wishes.last()?.value.money()
    }

    /// The user's latest turn, if they have not yet had an answer to it.
    pub fn unanswered(&self, turn: usize) -> Option<&Move> {
        let answered = |yours: &Move| {
            self.their_last.as_ref().is_some_and(|theirs| {
                theirs.turn > yours.turn && !theirs.kinds.is_empty() && theirs.turn + 1 < turn
            })
        };
        self.your_last.as_ref().filter(|yours| !answered(yours))
    }

    /// `contested` says that the turn drew a warning about a day, a time, a count or a change.
    pub fn record_theirs(&mut self, heard: &Heard, contested: bool, aims: &Aims) {
        let (reading, turn) = (heard.reading, heard.turn);
        if heard.refuses {
            for value in self.turned_down(heard) {
                self.table.retain(|kind, entry| *kind != Kind::Amount || entry.value != value);
                remember(&mut self.refused, value);
            }
        }
        let is_new = heard.offers.iter().any(|value| self.differs_from_table(value));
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
        for claim in &heard.claims {
            self.claims.retain(|(old, _)| old.key != claim.key || old.known != claim.known);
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
        let counters = proposals.iter().any(|value| self.differs_from_table(value));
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
            self.yours.insert(kind, Request { wishes, turn });
            self.put_on_table(value, turn);
        }
        let moves_slot = counters && proposals.iter().any(|value| value.kind() != Kind::Amount);
        let is_looking =
            reading.has(Cue::Alternative) && (reading.asks() || reading.has(Cue::Request));
        if moves_slot || is_looking {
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

    /// The values that a refusal names, else the ones that the user had just asked for.
    pub fn turned_down(&self, heard: &Heard) -> Vec<Value> {
        let named = heard.reading.with_role(Role::Refused).map(|mention| mention.value.clone());
        let named: Vec<_> =
            named.filter(|value| !matches!(value, Value::Count(_, Unit::Thing(_)))).collect();
        if !named.is_empty() {
            return named;
        }
        let just_asked =
            |kind: &Kind| self.unanswered(heard.turn).is_some_and(|last| last.kinds.contains(kind));
        let is_slot = heard.reading.has(Cue::Deal) || self.deal.stage != Stage::Open;
        let is_kept =
            |value: &Value| heard.offers.iter().any(|offer| offer.agrees(value) == Some(true));
        let entry = |kind: Kind| {
            self.table.get(&kind).filter(|entry| {
                (just_asked(&kind)
                    || is_slot && kind != Kind::Amount && self.deal.stage != Stage::Agreed)
                    && !is_kept(&entry.value)
            })
        };
        let found = entry(Kind::Amount).or_else(|| entry(Kind::Time)).or_else(|| entry(Kind::Day));
        found.map(|entry| entry.value.clone()).into_iter().collect()
    }

    fn differs_from_table(&self, value: &Value) -> bool {
        self.table.get(&value.kind()).is_some_and(|entry| entry.value.agrees(value) == Some(false))
    }

    /// A vaguer restatement ("see you Friday") leaves the fuller entry where it is.
    fn put_on_table(&mut self, value: &Value, turn: usize) {
        let adds_nothing = |entry: &Entry| {
            let is_vaguer = match (&entry.value, value) {
                (Value::Day(old), Value::Day(new)) => {
                    old.day_of_month.is_some() && new.day_of_month.is_none()
                        || old.span.is_some() && new.span.is_none() && old.is_single()
                }
                _ => false,
            };
            entry.value.agrees(value) == Some(true)
                && (is_vaguer || !value.is_precise() && entry.value.is_precise())
        };
        if !self.table.get(&value.kind()).is_some_and(adds_nothing) {
            self.table.insert(value.kind(), Entry { value: value.clone(), turn });
        }
    }

    /// One value for each kind that the turn puts forward.
    fn offers(&self, reading: &Reading, aims: &Aims, speaker: Speaker) -> Vec<Value> {
        let mut by_kind: BTreeMap<Kind, Vec<&Value>> = BTreeMap::new();
        for mention in
            reading.mentions.iter().filter(|mention| self.is_offer(mention, reading, aims, speaker))
        {
            by_kind.entry(mention.value.kind()).or_default().push(&mention.value);
        }
        let choose = |(kind, values): (Kind, Vec<&Value>)| {
            let value = if kind != Kind::Amount {
                let rank = |value: &&Value| {
                    (
                        speaker == Speaker::Them && self.suits(value, aims) != Some(true),
                        !value.is_precise(),
                    )
                };
                values.into_iter().min_by_key(rank)
            } else if self.is_haggle(aims) {
                // "150 is a lot, how about 120": the other side's figure is only being quoted.
                let others =
                    if speaker == Speaker::You { self.their_price() } else { self.your_price() };
                let is_own = |value: &&Value| {
                    value.money().map(|money| money.cents) != others.map(|money| money.cents)
                };
                values.iter().copied().rfind(is_own).or(values.last().copied())
            } else {
                values.into_iter().min_by_key(|value| {
                    value.money().and_then(|money| aims.is_past_limit(money)).map_or(2, u8::from)
                })
            };
            value.cloned()
        };
        by_kind.into_iter().filter_map(choose).collect()
    }

    fn is_offer(
        &self,
        mention: &Mention,
        reading: &Reading,
        aims: &Aims,
        speaker: Speaker,
    ) -> bool {
        let cues = reading.clauses[mention.clause].cues;
        let price = &aims.price;
        let Some(money) = mention.value.money() else {
            let kind = mention.value.kind();
            let is_existing =
                aims.existing.iter().any(|value| value.agrees(&mention.value) == Some(true));
            let is_untracked = matches!(kind, Kind::Count(Unit::Thing(_))) && !aims.has(&kind);
            let is_birthday = speaker == Speaker::You
                && self.their_last.as_ref().is_some_and(|last| last.cues.has(Cue::Birth))
                && mention.clause == 0;
            let is_restated = is_existing
                && any_allows(&aims.wishes, &mention.value) != Some(true)
                && !self.theirs.contains_key(&kind);
            return mention.role == Role::Proposed && !is_restated && !is_untracked && !is_birthday;
        };
        let is = |other: Option<Money>| other.is_some_and(|other| other.cents == money.cents);
        let puts_forward =
            cues.any(&[Cue::Offer, Cue::Firm, Cue::Commit, Cue::Accept, Cue::Confirmed]);
        // The listed price, or the charge in dispute, is an offer only from the side that wants it.
        let wants_it = aims.is_market() && price.receiving == (speaker == Speaker::You);
        let is_background = is(price.current) && !wants_it
            || speaker == Speaker::You && is(price.rival.as_ref().map(|rival| rival.price));
        match mention.role {
            Role::Proposed => puts_forward || !is_background,
            Role::Discount => aims.purpose == Purpose::Refund,
            // A call-out fee that is the only figure is the price.
            Role::Extra if aims.purpose == Purpose::Refund => puts_forward,
            Role::Extra => {
                !self.theirs.contains_key(&Kind::Amount)
                    && reading.proposed().all(|other| other.value.money().is_none())
                    && aims.is_past_limit(money) == Some(true)
                    && !price.receiving
            }
            _ => false,
        }
    }

    /// What they say about conditions, outright or by answering the user's question.
    fn their_claims(&self, reading: &Reading, turn: usize, aims: &Aims) -> Vec<Claim> {
        let matters = |claim: &&Claim| {
            claim.known
                || aims.conditions.iter().any(|condition| condition.verdict([*claim]).is_some())
        };
        let asserts = |clause: &&Clause| {
            let is_offer = clause.cues.any(&[Cue::Offer, Cue::ReadBack])
                || clause.cues.has(Cue::Doubt) && reading.has(Cue::Offer);
            !clause.cues.any(&[Cue::Wait, Cue::Pleasantry])
                && (is_offer || clause.is_statement() && !clause.cues.has(Cue::Ask))
        };
        let stated: Vec<_> = reading
            .clauses
            .iter()
            .filter(asserts)
            .flat_map(|clause| &clause.claims)
            .filter(matters)
            .cloned()
            .collect();
        let opening = reading.clauses.first().map(|clause| clause.cues).unwrap_or_default();
        let answer = match () {
            () if opening.any(&[Cue::No, Cue::Denial]) => Some(false),
            () if opening.has(Cue::Yes)
                && !reading.any(&[Cue::Wait, Cue::Refusal])
                && !reading.asks() =>
            {
                Some(true)
            }
            () => None,
        };
        let asked = self
            .your_last
            .iter()
            .filter(|last| last.turn + 1 == turn)
            .flat_map(|last| &last.subjects)
            .filter(matters);
        let unstated = asked.filter(|subject| stated.iter().all(|claim| claim.key != subject.key));
        let answered = unstated.filter_map(|subject| {
            Some(Claim { holds: subject.holds == answer?, ..subject.clone() })
        });
        answered.collect::<Vec<_>>().into_iter().chain(stated).collect()
    }

    fn is_refusal(&self, reading: &Reading, turn: usize, aims: &Aims) -> bool {
        let names_wanted = reading.with_role(Role::Refused).any(|mention| {
            self.suits(&mention.value, aims) == Some(true)
                || mention.value.kind() == Kind::Amount && self.is_haggle(aims)
        });
        let last = self.unanswered(turn);
        let asked = last.is_some_and(|last| last.requests);
        if names_wanted {
            return true;
        }
        // "There is no terrace" answers a question on the side, and refuses nothing.
        let is_on_the_side = |clause: &Clause| {
            let is_subject = |claim: &Claim| {
                !aims.keywords.contains(&claim.key)
                    && last.is_some_and(|last| {
                        !last.requests
                            && last.subjects.iter().any(|subject| subject.key == claim.key)
                    })
            };
            let names_other = reading
                .with_role(Role::Refused)
                .any(|mention| self.suits(&mention.value, aims) == Some(false));
            !clause.cues.has(Cue::Deal) && clause.claims.iter().any(is_subject)
                || names_other && !heard_apology(reading)
        };
        let is_pending = matches!(self.deal.stage, Stage::Accepted { .. });
        let confirms = reading.states(Cue::Confirmed);
        let refuses = |clause: &Clause| {
            let cues = clause.cues;
            if clause.question && !cues.has(Cue::Apology)
                || cues.has(Cue::Doubt) && !cues.has(Cue::Refusal)
                || is_on_the_side(clause)
            {
                return false;
            }
            let is_about_deal = cues.has(Cue::Deal)
                || clause.claims.iter().any(|claim| aims.keywords.contains(&claim.key));
            if aims.is_market() {
                let is_priced = last.is_some_and(|last| {
                    last.kinds.contains(&Kind::Amount)
                        || last.requests && last.cues.has(Cue::PriceWord)
                });
                return cues.any(&[
                    Cue::Refusal,
                    Cue::Denial,
                    Cue::No,
                    Cue::Decline,
                    Cue::Withdraw,
                ]) && is_priced
                    || cues.has(Cue::Refusal) && cues.has(Cue::Deal);
            }
            let is_negative = cues.any(&[Cue::Denial, Cue::No])
                || clause.claims.iter().any(|claim| !claim.holds && !claim.known);
            cues.has(Cue::Failure)
                || cues.has(Cue::Refusal)
                    && (is_about_deal || !confirms && (asked || self.deal.stage != Stage::Agreed))
                || !confirms && cues.any(&[Cue::Denial, Cue::No]) && asked
                || !confirms
                    && is_negative
                    && heard_apology(reading)
                    && (is_about_deal || is_pending)
        };
        let only_apologises = heard_apology(reading)
            && is_pending
            && !confirms
            && reading.mentions.is_empty()
            && reading.has(Cue::Closing);
        only_apologises || reading.clauses.iter().any(refuses)
    }
}

impl Move {
    fn of(reading: &Reading, turn: usize, values: &[Value]) -> Self {
        let cues = reading.cues();
        let asking = || {
            reading
                .clauses
                .iter()
                .filter(|clause| clause.question || clause.cues.any(&[Cue::Request, Cue::Enquiry]))
        };
        let requests = |clause: &Clause| {
            clause.cues.any(&[Cue::Request, Cue::Offer])
                && !clause.cues.any(&[Cue::Enquiry, Cue::Ask])
                && !clause.cues.has(Cue::Yes)
                || clause.cues.has(Cue::Request) && clause.cues.has(Cue::Deal)
        };
        let expected = [
            (Cue::AskTime, Kind::Time),
            (Cue::AskParty, Kind::Count(Unit::People)),
            (Cue::AskStay, Kind::Count(Unit::Nights)),
        ];
        Self {
            turn,
            cues,
            kinds: values.iter().map(Value::kind).collect(),
            subjects: asking().flat_map(|clause| clause.claims.clone()).collect(),
            requests: !values.is_empty() || reading.clauses.iter().any(requests),
            expects: expected.into_iter().find(|(cue, _)| cues.has(*cue)).map(|(_, kind)| kind),
        }
    }
}

fn heard_apology(reading: &Reading) -> bool {
    reading.has(Cue::Apology)
}

fn remember(values: &mut Vec<Value>, value: Value) {
    if values.len() == MAX_REMEMBERED {
        values.remove(0);
    }
    values.push(value);
}
