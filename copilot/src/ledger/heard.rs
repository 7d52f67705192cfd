//! What a turn puts on the table, given all that went before.

use std::collections::BTreeMap;

use super::{Ledger, Move};
use crate::advice::Speaker;
use crate::goal::{Aims, Purpose};
use crate::reading::{Claim, Clause, Cue, Mention, Reading, Role};
use crate::value::{Day, Kind, Money, Unit, Value, any_allows};

/// A turn of theirs, read against the ledger.
pub(crate) struct Heard<'a> {
    pub reading: &'a Reading,
    pub turn: usize,
    /// The value put forward for each kind.
    pub offers: Vec<Value>,
    pub claims: Vec<Claim>,
    pub refuses: bool,
}

impl Heard<'_> {
    pub fn price(&self) -> Option<Money> {
        self.offers.iter().find_map(Value::money)
    }

    /// Whether they read the terms back or call them done.
    pub fn is_formal(&self) -> bool {
        self.reading.any(&[Cue::ReadBack, Cue::Confirmed])
    }
}

impl Ledger {
    pub fn interpret<'a>(&self, reading: &'a Reading, turn: usize, aims: &Aims) -> Heard<'a> {
        Heard {
            reading,
            turn,
            offers: self.offers(reading, aims, Speaker::Them),
            claims: self.their_claims(reading, turn, aims),
            refuses: self.is_refusal(reading, turn, aims),
        }
    }

    /// One value for each kind that the turn puts forward.
    pub(super) fn offers(&self, reading: &Reading, aims: &Aims, speaker: Speaker) -> Vec<Value> {
        let mut by_kind: BTreeMap<Kind, Vec<&Mention>> = BTreeMap::new();
        for mention in &reading.mentions {
            let is_offer = match mention.value.money() {
                Some(money) => self.is_price(money, mention, reading, aims, speaker),
                None => self.is_term(mention, reading, aims, speaker),
            };
            if is_offer {
                by_kind.entry(mention.value.kind()).or_default().push(mention);
            }
        }
        let choose = |mentions: Vec<&Mention>| {
            let mentions = mentions.into_iter().enumerate();
            let chosen = mentions.min_by_key(|&(index, mention)| match mention.value.money() {
                // "150 is a lot, how about 120": the other side's figure is only being quoted.
                Some(money) if self.is_haggle(aims) => {
                    let others = if speaker == Speaker::You {
                        self.their_price()
                    } else {
                        self.your_price()
                    };
                    (
                        others.is_some_and(|others| others.cents == money.cents),
                        !mention.is_put_forward,
                        usize::MAX - index,
                    )
                }
                Some(money) => {
                    let verdict = aims.is_past_limit(money);
                    let nearest = if verdict == Some(true) {
                        usize::try_from(money.cents).unwrap_or(0)
                    } else {
                        index
                    };
                    (verdict != Some(false), verdict.is_none(), nearest)
                }
                None => {
                    let rank = match self.suits(&mention.value, aims) {
                        _ if speaker != Speaker::Them => 0,
                        Some(suits) => usize::from(!suits),
                        None => 2,
                    };
                    let is_vague = !mention.value.is_precise();
                    (!mention.is_put_forward && !reading.has(Cue::ReadBack), is_vague, rank)
                }
            });
            chosen.map(|(_, mention)| mention.value.clone())
        };
        by_kind.into_values().filter_map(choose).collect()
    }

    /// Whether a day, a time or a count is proposed for the deal.
    fn is_term(&self, mention: &Mention, reading: &Reading, aims: &Aims, speaker: Speaker) -> bool {
        let (value, kind) = (&mention.value, mention.value.kind());
        let is_wished = |value: &Value| any_allows(&aims.wishes, value) == Some(true);
        let is_existing = |other: &Mention| {
            other.clause == mention.clause
                && aims.existing.iter().any(|old| old.agrees(&other.value) == Some(true))
                && !is_wished(&other.value)
                && !self.theirs.contains_key(&other.value.kind())
        };
        let looks_up = aims.moves_something && self.theirs.is_empty() && reading.has(Cue::OnFile);
        let restates_old =
            !is_wished(value) && (looks_up || reading.mentions.iter().any(is_existing));
        let is_return = !is_wished(value) && any_allows(&aims.endings, value) == Some(true);
        let is_about_money = matches!(aims.purpose, Purpose::Refund | Purpose::LowerBill);
        let is_untracked =
            (is_about_money || matches!(kind, Kind::Count(Unit::Thing(_)))) && !aims.has(&kind);
        let is_birthday = speaker == Speaker::You
            && self.their_last.as_ref().is_some_and(|last| last.cues.has(Cue::Birth))
            && reading.mentions.first().is_some_and(|first| first.bytes == mention.bytes);
        let is_counted_day = matches!(value, Value::Day(Day { days_ahead: Some((3.., _)), .. }));
        // "No music this evening" and "in six days" leave an exact time or day standing.
        let is_in_passing = !mention.is_put_forward
            && !reading.clauses[mention.clause].cues.any(&[
                Cue::Request,
                Cue::Deal,
                Cue::ReadBack,
                Cue::Confirmed,
            ])
            && reading.word_count > 8
            && self.table.get(&kind).is_some_and(|entry| entry.value.is_precise())
            && (!value.is_precise() || speaker == Speaker::You && is_counted_day);
        let is_remark = speaker == Speaker::Them && self.is_remark(mention, reading);
        mention.role == Role::Proposed
            && !(restates_old
                || is_return
                || is_untracked
                || is_birthday
                || is_in_passing
                || is_remark)
    }

    /// "Can I be of more use today?", or a time in answer to "when does it land?".
    fn is_remark(&self, mention: &Mention, reading: &Reading) -> bool {
        let clause = &reading.clauses[mention.clause];
        let is_arranged = mention.is_put_forward || reading.any(&[Cue::ReadBack, Cue::Confirmed]);
        match &mention.value {
            Value::Day(Day { days_ahead: Some((0, 0)), .. }) => {
                let offers_service =
                    clause.question && clause.cues.any(&[Cue::Request, Cue::Ask]) && !is_arranged;
                let is_over =
                    self.deal.is_made() && !reading.any(&[Cue::Confirmed, Cue::Correction]);
                (offers_service || is_over)
                    && !clause.cues.has(Cue::Deal)
                    && reading.mentions.len() == 1
            }
            Value::Time(_) => {
                let is_aside =
                    |last: &Move| last.asks && !last.requests && last.cues.has(Cue::Aside);
                let turns_down = reading.any(&[Cue::Apology, Cue::Refusal, Cue::Failure]);
                self.your_last.as_ref().is_some_and(is_aside)
                    && !(is_arranged || turns_down || reading.asks())
            }
            _ => false,
        }
    }

    /// Whether an amount is proposed as the price.
    fn is_price(
        &self,
        money: Money,
        mention: &Mention,
        reading: &Reading,
        aims: &Aims,
        speaker: Speaker,
    ) -> bool {
        let price = &aims.price;
        let is = |other: Option<Money>| other.is_some_and(|other| other.cents == money.cents);
        let cues = reading.clauses[mention.clause].cues;
        let is_meant = mention.is_put_forward
            || cues.any(&[Cue::Commit, Cue::Accept, Cue::Confirmed, Cue::Promise]);
        // The listed price, or the charge in dispute, is an offer only from the side that wants it.
        let wants_it = aims.is_market() && price.receiving == (speaker == Speaker::You);
        let is_background = is(price.current) && !wants_it
            || speaker == Speaker::You && is(price.rival.as_ref().map(|rival| rival.price));
        let agreed = self.deal.terms.get(&Kind::Amount).and_then(|entry| entry.value.money());
        let revises = reading.any(&[Cue::ReadBack, Cue::Confirmed, Cue::Correction, Cue::Discount]);
        let was_asked =
            self.your_last.as_ref().is_some_and(|last| last.expects == Some(Kind::Amount));
        let is_side_price = agreed.filter(|_| self.deal.is_made()).is_some_and(|agreed| {
            let is_revision = (is_meant || revises) && 2 * money.cents > agreed.cents
                || was_asked && 5 * money.cents > 4 * agreed.cents;
            match aims.is_market() {
                true => 2 * money.cents < agreed.cents,
                false => money.cents < agreed.cents && !price.receiving && !is_revision,
            }
        });
        match mention.role {
            // Once the room is booked, what breakfast costs is no new price for it.
            _ if is_side_price => false,
            // "All right, we'll call it paid at 450."
            Role::Aside
                if speaker == Speaker::Them
                    && is(self.your_price())
                    && reading.any(&[Cue::Yes, Cue::Accept, Cue::Commit]) =>
            {
                true
            }
            // Beside a sum to be paid in, any other figure is a balance.
            Role::Proposed if aims.has(&Kind::Amount) && speaker == Speaker::Them => {
                reading.has(Cue::ReadBack)
                    || cues.any(&[Cue::Confirmed, Cue::ToPay])
                    || any_allows(&aims.wishes, &mention.value) == Some(true)
                    || reading.clauses[mention.clause].question
            }
            Role::Proposed => is_meant || !is_background,
            // The one sum that a booking desk names is the price, however it is put.
            Role::Aside | Role::Refused
                if (aims.is_booking() || was_asked && !aims.is_market())
                    && speaker == Speaker::Them =>
            {
                let sums = reading.mentions.iter().filter(|other| other.value.money().is_some());
                let matters = was_asked || aims.is_past_limit(money) == Some(true);
                matters && sums.count() == 1 && !is(self.your_price())
            }
            // "They go for 150, so that's my offer."
            Role::Aside => {
                let stands_by_it =
                    reading.clauses[mention.clause..].iter().any(|later| later.cues.has(Cue::Firm));
                stands_by_it && aims.is_market() && reading.mentions.len() == 1
            }
            Role::Discount => aims.purpose == Purpose::Refund,
            Role::Extra if aims.purpose == Purpose::Refund => is_meant,
            // A call-out fee, when it is the only figure, is the price.
            Role::Extra => {
                let is_alone = self.their_price().is_none()
                    && reading.proposed().all(|other| other.value.money().is_none());
                is_alone
                    && !price.receiving
                    && aims.is_past_limit(money).is_some_and(|past| {
                        past || !aims.is_market()
                            && price.scale().is_some_and(|scale| 2 * money.cents > scale.cents)
                    })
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
        let asserts = |&(index, clause): &(usize, &Clause)| {
            let cues = clause.cues;
            let has_figure = reading.mentions.iter().any(|mention| mention.clause == index);
            let is_chatter = cues.any(&[Cue::Wait, Cue::Pleasantry]) && !has_figure;
            let is_offer = cues.any(&[Cue::Offer, Cue::ReadBack])
                || cues.has(Cue::Doubt) && reading.has(Cue::Offer);
            let only_asks = cues.has(Cue::Ask) && clause.claims.iter().all(|claim| !claim.known);
            !is_chatter && (is_offer || clause.is_statement() && !only_asks)
        };
        let asserted = reading.clauses.iter().enumerate().filter(asserts);
        let stated: Vec<_> =
            asserted.flat_map(|(_, clause)| &clause.claims).filter(matters).cloned().collect();
        let opening = reading.clauses.first().map(|clause| clause.cues).unwrap_or_default();
        let is_no = opening.any(&[Cue::No, Cue::Denial]);
        let is_yes =
            opening.has(Cue::Yes) && !reading.any(&[Cue::Wait, Cue::Refusal]) && !reading.asks();
        let question = self
            .your_last
            .iter()
            .filter(|last| last.turn + 1 == turn && last.asks && (is_no || is_yes));
        let answered = (question.flat_map(|last| &last.subjects).filter(matters))
            .filter(|subject| stated.iter().all(|claim| claim.agrees(subject).is_none()))
            .map(|subject| Claim { holds: subject.holds != is_no, said: None, ..subject.clone() });
        answered.chain(stated.iter().cloned()).collect()
    }
}
