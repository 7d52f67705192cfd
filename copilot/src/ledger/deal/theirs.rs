//! How a turn of theirs moves the deal.

use ghost_language::agenda::{Agenda, Aspect, Purpose};
use ghost_language::reading::{Act, Certainty, Effect, Reading, Role};
use ghost_language::value::{Kind, Value};

use super::Stage;
use crate::ledger::{Entry, Heard, Ledger, Move};

impl Ledger {
    /// `is_new` says that they named a value other than the one on the table.
    pub(in crate::ledger) fn advance_on_theirs(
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
        let is_mended = reading.has(Act::Waiver)
            || has_terms && heard.is_formal()
            || heard.offers.iter().any(|value| self.suits(value, agenda) == Some(true));
        self.deal.is_shaken = self.deal.is_made()
            && !reading.any(&[Act::Done, Act::Waiver])
            && (self.deal.is_shaken
                || reading.plainly(Act::Fee)
                || heard.refuses && !heard.is_aside);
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
            Stage::Agreed => return self.fill_in(heard, agenda),
            _ if heard.is_aside && !has_terms && !matches!(stage, Stage::Accepted { .. }) => stage,
            _ if grants && (contested || is_unasked || is_swap) => Stage::Disputed,
            _ if grants || self.takes_your_terms(heard, is_new, agenda) => Stage::Agreed,
            Stage::Disputed | Stage::Doubtful if reading.has(Act::Logged) && !heard.is_formal() => {
                Stage::Deferred
            }
            Stage::Disputed if is_mended && !(contested || is_unasked || heard.refuses) => {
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
        if !self.deal.is_made() || matches!(next, Stage::Refused | Stage::Offered { .. }) {
            self.follow_subject(heard, is_deferral, agenda);
        }
        let is_denied = reading.has(Act::Retract)
            || matches!(heard.on_main(agenda), Some(Effect::Refused | Effect::Broken));
        self.deal.was_called_done |=
            reading.has(Act::Done) && !(heard.is_aside || heard.refuses || is_deferral);
        self.deal.was_called_done &= !is_denied;
        if next == Stage::Agreed {
            let was_accepted = matches!(stage, Stage::Accepted { .. });
            let is_faint = reading.certainty(Act::Done) == Some(Certainty::Possible)
                && !self.reference.given_in(heard.turn);
            self.deal.is_bare = (is_faint || !was_accepted)
                && !has_terms
                && heard.on_main(agenda) != Some(Effect::Met);
        }
        self.deal.is_sidetracked |= heard.on_main(agenda) == Some(Effect::Broken);
        self.deal.was_resisted |= heard.refuses || is_deferral || is_swap;
        self.move_to(next, 1, heard.turn);
    }

    /// Whether they now talk as if nothing had been granted.
    fn is_undermined(&self, heard: &Heard, agenda: &Agenda) -> bool {
        let resists = [Act::Refusal, Act::Stonewall, Act::Logged];
        let is_unprompted =
            self.unanswered().is_none_or(|last| !last.any(&[Act::Request, Act::Question]));
        let took_it = self.unanswered().is_some_and(|last| last.any(&[Act::Accept]));
        let is_about_it = heard.on_main(agenda) == Some(Effect::Refused)
            || is_unprompted && (took_it || self.deal.terms.is_empty());
        !heard.is_aside
            && (self.deal.is_bare && heard.reading.any(&resists)
                || is_about_it && heard.reading.plainly(Act::Refusal))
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
            || keeps_the_old_day(heard, agenda)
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
            // After "then don't put it through", what is done is the undoing.
            Stage::Doubtful if !names_it => return false,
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
        let was_asked = self.unanswered().is_some_and(|last| last.any(&[Act::Question]));
        match () {
            // A yes past the user's own limit is too likely to be misheard to stand unconfirmed.
            () if self.is_dear(agenda) && !agenda.is_market() && !agenda.is_booking() => false,
            () if agenda.is_market() => !reading.has(Act::Question) || firmly,
            () if reading.has(Act::Accept) => has_terms || firmly,
            // "No charge for that" may only answer a question.
            () if reading.has(Act::Waiver) && !was_asked => has_terms || firmly,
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

    /// A price is often told only once the booking is made.
    fn fill_in(&mut self, heard: &Heard, agenda: &Agenda) {
        let is_proposal = heard.reading.any(&[Act::Offer, Act::Upsell]) && !heard.is_formal();
        for kind in
            heard.offers.iter().map(Value::kind).filter(|it| !is_proposal || *it == Kind::Amount)
        {
            let is_set = self.deal.terms.get(&kind).is_some_and(|entry| entry.value.is_precise());
            let is_fit = |entry: &&Entry| {
                let is_unwanted = self.suits(&entry.value, agenda) == Some(false);
                heard.is_formal() || !is_set && (kind == Kind::Amount || !is_unwanted)
            };
            if let Some(entry) = self.table.get(&kind).filter(is_fit) {
                self.deal.terms.insert(kind, entry.clone());
            }
        }
    }
}

/// Whether all that they confirm is the day from which the user wanted to move.
fn keeps_the_old_day(heard: &Heard, agenda: &Agenda) -> bool {
    let named = heard.reading.with_role(Role::Term).map(|mention| &mention.value);
    let mut days = named.filter(|value| value.kind() == Kind::Day).peekable();
    agenda.moves_something
        && agenda.has(&Kind::Day)
        && days.peek().is_some()
        && days.all(|day| agenda.is_old(day))
}
