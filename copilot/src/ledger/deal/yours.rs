//! How a turn of the user's moves the deal.

use ghost_language::agenda::{Agenda, Aspect};
use ghost_language::reading::{Act, Certainty, Mention, Reading, Role};
use ghost_language::value::{Kind, Value, Wish};

use super::Stage;
use crate::ledger::{Entry, Ledger, Move, Offer, Request};

/// What the user's turn does to the terms before them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reply {
    Yes,
    YesIf,
    No,
    /// Names other terms.
    Counter,
    TakenBack,
    /// Asks for something, or presses the point.
    Push,
    None,
}

impl Ledger {
    pub(in crate::ledger) fn reply(
        &self,
        reading: &Reading,
        proposals: &[Value],
        counters: bool,
        agenda: &Agenda,
    ) -> Reply {
        let stands = [Act::Accept, Act::Decline, Act::Condition, Act::Retract];
        let last = reading.last(&stands).map(|place| &reading.clauses[place]);
        let is = |act| last.is_some_and(|clause| clause.is(act));
        let is_choice = !proposals.is_empty()
            && proposals.iter().all(|value| self.was_an_option(value))
            && !reading.any(&[Act::Question, Act::Acknowledge])
            && (reading.has(Act::Request) || !self.is_haggle(agenda))
            && self.their_last.as_ref().is_some_and(|last| {
                last.any(&[Act::Offer])
                    || last.kinds == [Kind::Amount] && !last.any(&[Act::Refusal])
            });
        match () {
            () if is(Act::Retract) && proposals.is_empty() => Reply::TakenBack,
            () if counters
                && !(is(Act::Accept)
                    && self.is_haggle(agenda)
                    && proposals.iter().all(|it| it.money().is_none())) =>
            {
                Reply::Counter
            }
            () if reading.has(Act::Condition) => Reply::YesIf,
            () if is(Act::Decline) => Reply::No,
            () if is(Act::Accept) || is_choice => Reply::Yes,
            () if reading.any(&[Act::Request, Act::Question, Act::Inform]) => Reply::Push,
            () => Reply::None,
        }
    }

    pub(in crate::ledger) fn advance_on_yours(
        &mut self,
        reading: &Reading,
        reply: Reply,
        turn: usize,
        agenda: &Agenda,
    ) {
        let stage = self.deal.stage;
        let answers = |acts: &[Act]| self.their_last.as_ref().is_some_and(|last| last.any(acts));
        // "No thanks" to "anything else?", or to an extra, turns down nothing that was agreed.
        let is_about_deal = !answers(&[Act::Closing, Act::Upsell, Act::Question, Act::Offer]);
        let is_sure = reading.certainty(Act::Accept) == Some(Certainty::Sure);
        let next = match (stage, reply) {
            (_, Reply::TakenBack) => Stage::Withdrawn,
            (Stage::Agreed, Reply::Counter) if self.is_haggle(agenda) => Stage::Open,
            (Stage::Agreed, Reply::Counter | Reply::No)
                if is_about_deal
                    && answers(&[Act::Done, Act::Fee, Act::ReadBack])
                    && (reply == Reply::Counter || reading.plainly(Act::Decline)) =>
            {
                Stage::Disputed
            }
            (Stage::Agreed, _)
                if reading.certainty(Act::Retract).is_some()
                    && reply != Reply::Yes
                    && !reading.is_small_talk() =>
            {
                Stage::Doubtful
            }
            (Stage::Agreed | Stage::Accepted { answered: true, .. }, Reply::No)
                if self.deal.is_shaken && !answers(&[Act::Closing, Act::Upsell]) =>
            {
                Stage::Doubtful
            }
            (Stage::Agreed, _) => stage,
            (Stage::Disputed, Reply::Yes) => Stage::Agreed,
            (Stage::Disputed, Reply::None) if self.is_thanked(reading, agenda) => Stage::Agreed,
            (Stage::Disputed | Stage::Doubtful, _) => stage,
            (Stage::Diverted { .. }, Reply::Yes) => Stage::Diverted { taken: true },
            (Stage::Diverted { taken: false }, Reply::No | Reply::Push | Reply::Counter) => {
                Stage::Open
            }
            (Stage::Offered { formally }, Reply::Yes) => {
                self.restore_their_price();
                self.settle(turn);
                // Between two people and a thing for sale, a yes to a price is the deal.
                let answered = is_sure && agenda.is_market() && self.their_price().is_some();
                Stage::Accepted { firmly: formally || is_sure, answered }
            }
            (Stage::Offered { .. }, Reply::None)
                if agenda.is_market()
                    && reading.certainty(Act::Accept).is_some()
                    && self
                        .their_last
                        .as_ref()
                        .is_some_and(|it| it.kinds.contains(&Kind::Amount)) =>
            {
                Stage::Accepted { firmly: false, answered: false }
            }
            (Stage::Open | Stage::Refused, Reply::Yes)
                if is_sure && self.their_price().is_some() && self.is_haggle(agenda) =>
            {
                self.restore_their_price();
                self.settle(turn);
                Stage::Accepted { firmly: stage == Stage::Open, answered: false }
            }
            (Stage::Offered { .. } | Stage::Accepted { answered: false, .. }, Reply::YesIf) => {
                Stage::Conditional
            }
            (Stage::Offered { .. } | Stage::Conditional, Reply::No | Reply::Counter) => Stage::Open,
            (Stage::Accepted { .. }, Reply::Counter) => Stage::Open,
            (Stage::Accepted { answered, .. }, Reply::No)
                if is_about_deal || !answered && !answers(&[Act::Upsell, Act::Closing]) =>
            {
                Stage::Open
            }
            (
                Stage::Refused | Stage::Deferred,
                Reply::Push | Reply::No | Reply::Counter | Reply::YesIf,
            ) => Stage::Open,
            (Stage::Withdrawn | Stage::Diverted { .. }, Reply::Counter | Reply::Yes) => Stage::Open,
            (Stage::Withdrawn | Stage::Diverted { .. }, _) if reading.has(Act::Request) => {
                Stage::Open
            }
            _ => stage,
        };
        self.deal.was_called_done &= reply != Reply::TakenBack;
        self.deal.is_shaken &= reply != Reply::Yes;
        if reply == Reply::No && matches!(stage, Stage::Offered { .. }) {
            self.deal.was_resisted = true;
            let last = self.their_last.as_ref().map(|last| last.turn);
            self.theirs.values_mut().for_each(|offer| offer.declined |= Some(offer.turn) == last);
            let is_theirs = |entry: &Entry| {
                self.their_last.as_ref().is_some_and(|last| last.turn == entry.turn)
            };
            if self.table.get(&Kind::Amount).is_some_and(is_theirs) {
                self.table.remove(&Kind::Amount);
            }
        }
        let main = agenda.find(Aspect::Main);
        if reading.plainly(Act::Request)
            && reply == Reply::Push
            && self.your_moves > 0
            && main.is_some()
        {
            self.deal.is_sidetracked = main.and_then(|main| reading.finding(main)).is_none()
                && self.items.has_raised(main);
        }
        self.move_to(next, 0, turn);
    }

    /// A term that the user disputes is no longer settled, until they name it again.
    pub(in crate::ledger) fn contest_terms(&mut self, reading: &Reading, proposals: &[Value]) {
        let is_other = |value: &Value, term: &Value| value.agrees(term) == Some(false);
        let mut named = reading.mentions().map(|mention| &mention.value);
        if self.notice.as_ref().is_some_and(|notice| named.any(|it| is_other(it, notice))) {
            self.notice = None;
        }
        if self.deal.stage == Stage::Agreed {
            self.deal.terms.retain(|_, term| {
                let is_it = |it: &Mention| it.value.agrees(&term.value) == Some(true);
                !proposals.iter().any(|it| is_other(it, &term.value))
                    && !reading.with_role(Role::Refused).any(is_it)
            });
        }
    }

    /// People object to a wrong read-back at once, so thanks for one is a yes. A short sum is not.
    fn is_thanked(&self, reading: &Reading, agenda: &Agenda) -> bool {
        let just_told = self.their_last.as_ref().is_some_and(|last: &Move| last.any(&[Act::Done]));
        agenda.is_booking()
            && just_told
            && reading.mentions().next().is_none()
            && reading.any(&[Act::Other, Act::Closing, Act::Acknowledge])
    }

    /// After the user's counter was turned down, "fine, I'll take it" means their figure.
    fn restore_their_price(&mut self) {
        if let Some(Offer { value, turn, .. }) = self.theirs.get(&Kind::Amount) {
            self.table.entry(Kind::Amount).or_insert(Entry { value: value.clone(), turn: *turn });
        }
    }

    /// What they offered is now what the user wants.
    fn settle(&mut self, turn: usize) {
        for (kind, entry) in &self.table {
            let is_same = |offer: &&mut Offer| offer.value.agrees(&entry.value) == Some(true);
            if let Some(offer) = self.theirs.get_mut(kind).filter(is_same) {
                (offer.settled, offer.reopened) = (true, false);
                let wishes = vec![Wish::exactly(entry.value.clone())];
                self.yours.insert(kind.clone(), Request { wishes, turn });
            }
        }
    }
}
