//! Whether there is a deal: the main thing granted by them, on terms that the user accepted.
//!
//! No one word makes a deal. Each step needs the step before it, so that an "okay" after a
//! refusal, or a "you're all set" after nothing, leaves things as they were.

use ghost_language::agenda::{Agenda, Aspect, Purpose};
use ghost_language::reading::{Act, Certainty, Effect, Reading};
use ghost_language::value::{Kind, Value, Wish};

use super::{Entry, Heard, Ledger, Move, Offer, Request, Table};

#[derive(Debug, Clone, Default)]
pub(crate) struct Deal {
    pub stage: Stage,
    /// The table as it stood when the deal was struck.
    pub terms: Table,
    /// They have said no or put it off, so it takes plainer words to show a change of heart.
    pub was_resisted: bool,
    /// The user's latest request was not for the main thing, or they did something else.
    is_sidetracked: bool,
    /// It rests on their one word, with no terms accepted and the thing not named.
    is_bare: bool,
    /// The turns of the user's and of theirs that last moved it.
    pub turns: [Option<usize>; 2],
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    #[default]
    Open,
    /// They have put terms forward; `formally` if they read them back.
    Offered {
        formally: bool,
    },
    /// The user said yes. Once they have `answered` in kind, it is a deal.
    Accepted {
        firmly: bool,
        answered: bool,
    },
    /// The user's yes hangs on something that they have yet to grant.
    Conditional,
    Agreed,
    /// They call it done, on terms that the user has not taken.
    Disputed,
    /// It was agreed, and either side may have taken it back.
    Doubtful,
    Refused,
    /// They only noted it, passed it on or offered to ring back.
    Deferred,
    /// They offer something in its place; `taken` if the user said yes.
    Diverted {
        taken: bool,
    },
    Withdrawn,
}

/// What the user's turn does to the terms before them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reply {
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

impl Deal {
    pub fn is_made(&self) -> bool {
        matches!(self.stage, Stage::Agreed | Stage::Accepted { answered: true, .. })
    }
}

impl Ledger {
    /// `is_new` says that they named a value other than the one on the table.
    pub(super) fn advance_on_theirs(
        &mut self,
        heard: &Heard,
        is_new: bool,
        contested: bool,
        agenda: &Agenda,
    ) {
        let (reading, stage) = (heard.reading, self.deal.stage);
        let has_terms = !heard.offers.is_empty();
        let is_pending = reading.has(Act::Logged) && reading.has(Act::Condition);
        let is_deferral = is_pending || reading.any(&[Act::Logged, Act::Vague]) && !has_terms;
        let offers = has_terms || reading.any(&[Act::Offer, Act::ReadBack]) && !is_deferral;
        let offered = Stage::Offered { formally: reading.has(Act::ReadBack) };
        let is_lesser = heard.on_main(agenda) == Some(Effect::Broken) && !heard.is_aside;
        let is_swap = heard.is_retention || is_lesser || offers && self.is_swap(heard, agenda);
        let grants = self.grants(heard, agenda);
        let is_unasked = heard.price().is_some_and(|price| {
            agenda.is_past_limit(price) == Some(true)
                && (agenda.price.receiving || self.is_haggle(agenda))
                && (is_new || !matches!(stage, Stage::Accepted { .. } | Stage::Agreed))
        });
        let is_revoked = reading.has(Act::Retract)
            || heard.refuses
                && self.unanswered().is_none_or(|last| !last.any(&[Act::Request, Act::Question]))
                && heard.on_main(agenda) == Some(Effect::Refused);
        let next = match stage {
            _ if self.deal.is_made() && is_revoked => {
                if has_terms {
                    offered
                } else {
                    Stage::Refused
                }
            }
            _ if self.deal.is_made() && contested && heard.is_formal() => Stage::Disputed,
            Stage::Agreed
                if is_new
                    && heard.price().is_some()
                    && self.is_haggle(agenda)
                    && (reading.has(Act::Offer) || agenda.is_market()) =>
            {
                offered
            }
            Stage::Agreed if self.is_undermined(heard, agenda) => Stage::Doubtful,
            Stage::Agreed => return self.fill_in(heard),
            _ if heard.is_aside && !has_terms && !matches!(stage, Stage::Accepted { .. }) => stage,
            _ if grants && (contested || is_unasked || is_swap) => Stage::Disputed,
            _ if grants || self.takes_your_terms(heard, is_new, agenda) => Stage::Agreed,
            Stage::Disputed
                if !contested
                    && !is_unasked
                    && (has_terms || reading.has(Act::Waiver))
                    && !heard.refuses =>
            {
                Stage::Agreed
            }
            Stage::Disputed | Stage::Doubtful => stage,
            Stage::Accepted { answered: true, .. } if !is_new && !heard.refuses => stage,
            _ if is_swap => Stage::Diverted { taken: false },
            _ if heard.refuses && !offers => Stage::Refused,
            Stage::Accepted { firmly, .. }
                if !is_new && !heard.refuses && !reading.has(Act::Logged) =>
            {
                Stage::Accepted { firmly, answered: self.goes_along(reading, firmly, agenda) }
            }
            _ if is_deferral => Stage::Deferred,
            Stage::Conditional if reading.any(&[Act::Accept, Act::Waiver]) && !heard.refuses => {
                Stage::Accepted { firmly: false, answered: false }
            }
            _ if offers => offered,
            _ if reading.has(Act::Waiver) && agenda.purpose == Purpose::Refund => offered,
            _ => stage,
        };
        if next == Stage::Agreed {
            let was_accepted = matches!(stage, Stage::Accepted { .. });
            self.deal.is_bare =
                !was_accepted && !has_terms && heard.on_main(agenda) != Some(Effect::Met);
        }
        self.deal.is_sidetracked |= heard.on_main(agenda) == Some(Effect::Broken);
        self.deal.was_resisted |= heard.refuses || is_deferral || is_swap;
        self.move_to(next, 1, heard.turn);
    }

    pub(super) fn reply(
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
            && self.their_last.as_ref().is_some_and(|last| last.any(&[Act::Offer]));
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

    pub(super) fn advance_on_yours(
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
                if agenda.is_market() && reading.certainty(Act::Accept).is_some() =>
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
        if reply == Reply::No && matches!(stage, Stage::Offered { .. }) {
            self.deal.was_resisted = true;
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

    fn move_to(&mut self, stage: Stage, side: usize, turn: usize) {
        if std::mem::replace(&mut self.deal.stage, stage) != stage {
            self.deal.turns[side] = Some(turn);
        }
        if matches!(stage, Stage::Accepted { .. } | Stage::Disputed | Stage::Agreed)
            && (side == 1 || stage != Stage::Agreed)
        {
            self.deal.terms = self.table.clone();
        }
        if stage == Stage::Agreed {
            for (kind, Entry { value, turn }) in self.deal.terms.clone() {
                self.theirs.insert(kind, Offer { value, turn, settled: true, reopened: false });
            }
        }
    }

    /// Whether they now talk as if nothing had been granted.
    fn is_undermined(&self, heard: &Heard, agenda: &Agenda) -> bool {
        let resists = [Act::Refusal, Act::Stonewall, Act::Logged];
        let is_unprompted =
            self.unanswered().is_none_or(|last| !last.any(&[Act::Request, Act::Question]));
        !heard.is_aside
            && (self.deal.is_bare && heard.reading.any(&resists)
                || heard.on_main(agenda) == Some(Effect::Refused)
                    && heard.reading.plainly(Act::Refusal)
                    && !agenda.is_booking()
                || is_unprompted
                    && self.deal.terms.is_empty()
                    && heard.reading.plainly(Act::Refusal))
    }

    /// Whether they call the main thing done.
    fn grants(&self, heard: &Heard, agenda: &Agenda) -> bool {
        let reading = heard.reading;
        let names_it = heard.on_main(agenda) == Some(Effect::Met);
        let gives_reference = self.reference.given_in(heard.turn);
        let is_arranged = matches!(self.deal.stage, Stage::Accepted { firmly: true, .. })
            && self.table.contains_key(&Kind::Day)
            && reading.has(Act::Done);
        let is_overruled = heard.refuses && !names_it
            || heard.on_main(agenda) == Some(Effect::Broken)
            || reading.has(Act::Logged) && reading.has(Act::Condition)
            || reading.last(&[Act::Refusal, Act::Condition]) > reading.last(&[Act::Done])
                && heard.refuses
            || reading.has(Act::Logged) && !names_it && !is_arranged;
        // "Please confirm: you are booked for Friday" is still a question.
        let is_asking = reading.certainty(Act::ReadBack) > reading.certainty(Act::Done);
        let is_pledged = names_it && !heard.offers.is_empty() && reading.has(Act::Promise)
            || agenda.purpose == Purpose::Refund
                && reading.certainty(Act::Waiver) == Some(Certainty::Sure)
                && !reading.has(Act::Offer);
        let done = reading.certainty(Act::Done).max(is_pledged.then_some(Certainty::Likely));
        // The user's side may be unheard, so the goal's own terms show that it was asked for.
        let was_asked_for = self.your_last.is_some()
            || heard.offers.iter().any(|value| self.suits(value, agenda) == Some(true));
        // A day does not show that money is coming back, nor a price that something is cancelled.
        let has_its_terms = match agenda.purpose {
            Purpose::Refund => heard.price().is_some(),
            Purpose::Cancel => heard.offers.iter().any(|value| value.kind() == Kind::Day),
            _ => !heard.offers.is_empty(),
        };
        let is_plain = names_it || has_its_terms;
        let needed = match self.deal.stage {
            Stage::Accepted { firmly: true, .. } if gives_reference && !is_overruled => {
                return true;
            }
            Stage::Accepted { firmly: true, .. } if !reading.has(Act::Closing) => {
                Certainty::Possible
            }
            Stage::Accepted { .. } | Stage::Disputed => Certainty::Likely,
            // An "okay" is no yes, but they may take it for one and say so.
            Stage::Offered { .. }
                if self.unanswered().is_some_and(|it| !it.any(&[Act::Request, Act::Decline])) =>
            {
                Certainty::Likely
            }
            Stage::Open | Stage::Offered { .. } | Stage::Conditional | Stage::Doubtful => {
                let was_asked = |last: &Move| last.any(&[Act::Request, Act::Accept]);
                match is_plain {
                    true => Certainty::Likely,
                    // A bare "done" may be about whatever else was asked for since.
                    false if self.deal.was_resisted || self.deal.is_sidetracked => return false,
                    false if self.unanswered().is_some_and(was_asked) => Certainty::Likely,
                    false => Certainty::Sure,
                }
            }
            Stage::Refused | Stage::Deferred | Stage::Diverted { taken: false } if names_it => {
                Certainty::Sure
            }
            _ => return false,
        };
        done >= Some(needed) && was_asked_for && !is_overruled && !is_asking
    }

    /// Whether they take the price or the slot that the user named last.
    fn takes_your_terms(&self, heard: &Heard, is_new: bool, agenda: &Agenda) -> bool {
        let on_table = self.table.get(&Kind::Amount).and_then(|entry| entry.value.money());
        let is_yours = self.your_price().zip(on_table).is_some_and(|(a, b)| a.cents == b.cents);
        let is_fresh = self.unanswered().is_some_and(|last| last.kinds.contains(&Kind::Amount));
        let reading = heard.reading;
        let may_assent =
            [Act::Accept, Act::Done].iter().any(|&act| reading.certainty(act).is_some());
        let assents = match agenda.is_market() {
            true => {
                reading.any(&[Act::Accept, Act::Done])
                    || is_fresh && (may_assent || heard.price().is_some())
            }
            false => is_fresh && reading.has(Act::Accept),
        };
        is_yours
            && assents
            && !is_new
            && !heard.refuses
            && !reading.any(&[Act::Condition, Act::Logged])
    }

    /// Whether their answer to the user's yes treats the matter as settled.
    fn goes_along(&self, reading: &Reading, firmly: bool, agenda: &Agenda) -> bool {
        let has_terms = !self.table.is_empty();
        let is_dear = self.their_price().and_then(|it| agenda.is_past_limit(it)) == Some(true);
        match () {
            // A yes past the user's own limit is too likely to be misheard to stand unconfirmed.
            () if is_dear && !agenda.is_market() && !agenda.is_booking() => false,
            () if agenda.is_market() => !reading.has(Act::Question) || firmly,
            () if reading.any(&[Act::Accept, Act::Waiver]) => has_terms || firmly,
            () => {
                firmly
                    && has_terms
                    && (reading.any(&[Act::Promise, Act::Task])
                        || reading.has(Act::ReadBack) && !reading.has(Act::Question))
            }
        }
    }

    /// Whether they offer the very thing that the goal rules out: store credit for a refund.
    fn is_swap(&self, heard: &Heard, agenda: &Agenda) -> bool {
        let is_barred =
            |item: usize| agenda.items.get(item).is_some_and(|it| it.aspect == Aspect::Condition);
        matches!(agenda.purpose, Purpose::Refund | Purpose::Cancel)
            && heard.reading.findings.iter().any(|finding| {
                finding.effect == Effect::Broken
                    && finding.certainty >= Certainty::Likely
                    && is_barred(finding.item)
            })
    }

    /// People object to a wrong read-back at once, so thanks for one is a yes. A short sum is not.
    fn is_thanked(&self, reading: &Reading, agenda: &Agenda) -> bool {
        let just_told = self.their_last.as_ref().is_some_and(|last: &Move| last.any(&[Act::Done]));
        agenda.is_booking()
            && just_told
            && reading.any(&[Act::Other, Act::Closing, Act::Acknowledge])
    }

    /// A price is often told only once the booking is made.
    fn fill_in(&mut self, heard: &Heard) {
        let is_proposal = heard.reading.any(&[Act::Offer, Act::Upsell]) && !heard.is_formal();
        for kind in
            heard.offers.iter().map(Value::kind).filter(|it| !is_proposal || *it == Kind::Amount)
        {
            let is_set = self.deal.terms.get(&kind).is_some_and(|entry| entry.value.is_precise());
            if let Some(entry) = self.table.get(&kind).filter(|_| !is_set || heard.is_formal()) {
                self.deal.terms.insert(kind, entry.clone());
            }
        }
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
