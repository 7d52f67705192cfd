//! Whether what they now put forward is still the main thing.
//!
//! After a no, people offer a consolation: a voucher, a place on a list, some other small thing put
//! right. That is accepted and done in the same words as the real thing.

use ghost_language::agenda::{Agenda, Aspect, Purpose};
use ghost_language::reading::{Act, Certainty, Effect, Role};
use ghost_language::value::{Kind, Value};

use crate::ledger::{Heard, Ledger};

/// A refund of less than one part in this many is a gesture.
const TOKEN_SHARE: i64 = 3;

impl Ledger {
    pub(super) fn follow_subject(&mut self, heard: &Heard, is_deferral: bool, agenda: &Agenda) {
        let is_setback = is_deferral
            || heard.refuses && !heard.is_aside
            || heard.reading.has(Act::Retract)
            || heard.reading.with_role(Role::Refused).next().is_some();
        self.deal.may_be_other =
            (self.deal.may_be_other || is_setback) && !self.is_main_thing(heard, agenda);
    }

    /// Whether they name it, answer a request for it, or give terms that it could have.
    fn is_main_thing(&self, heard: &Heard, agenda: &Agenda) -> bool {
        let sums = heard.price().or(self.their_price()).zip(agenda.price.scale());
        let is_token = sums.is_some_and(|(sum, sought)| sum.cents * TOKEN_SHARE < sought.cents);
        if agenda.purpose == Purpose::Refund && is_token {
            return false;
        }
        let (reading, main) = (heard.reading, agenda.find(Aspect::Main));
        let finding = main.and_then(|main| reading.finding(main));
        let names_it = finding.is_some_and(|it| match it.effect {
            Effect::Met => it.certainty == Certainty::Sure,
            Effect::Raised => reading.has(Act::Offer) && !heard.refuses,
            Effect::Refused | Effect::Broken => false,
        });
        let answers_it = self.unanswered().is_some_and(|last| last.any(&[Act::Request]))
            && main.is_some_and(|main| self.items.pending.contains(&main))
            && reading.any(&[Act::Done, Act::Accept, Act::Waiver, Act::Offer])
            && !heard.refuses;
        let is_proposal = reading.any(&[Act::Offer, Act::ReadBack]);
        let is_its_term = |value: &Value| match (value.money(), agenda.purpose) {
            (Some(_), Purpose::Refund) => true,
            _ if self.suits(value, agenda) == Some(true) => true,
            (_, Purpose::Cancel) => value.kind() == Kind::Day && heard.is_formal(),
            (Some(_), _) => is_proposal || agenda.price.scale().is_some(),
            (None, Purpose::Book | Purpose::Dine | Purpose::Repair) => is_proposal,
            (None, _) => is_proposal && agenda.has(&value.kind()),
        };
        main.is_none() || names_it || answers_it || heard.offers.iter().any(is_its_term)
    }
}
