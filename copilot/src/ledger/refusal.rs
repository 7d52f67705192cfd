//! Whether they are saying no to the user, and to what. Most negatives are only information.

use super::{Heard, Ledger, Move, Stage, deal};
use crate::goal::{Aims, Purpose};
use crate::reading::{Claim, Clause, Cue, Mention, Reading, Role};
use crate::value::{Kind, Unit, Value};

impl Ledger {
    /// The values that a refusal names, else the one that the user had just asked for.
    pub fn turned_down(&self, heard: &Heard) -> Vec<Value> {
        let named = heard.reading.with_role(Role::Refused).map(|mention| mention.value.clone());
        let named: Vec<_> =
            named.filter(|value| !matches!(value, Value::Count(_, Unit::Thing(_)))).collect();
        if !named.is_empty() {
            return named;
        }
        let stage = self.deal.stage;
        let is_about_slot =
            stage != Stage::Agreed && (heard.reading.has(Cue::Deal) || stage != Stage::Open);
        let refused = |kind: Kind| {
            let was_just_asked =
                self.unanswered(heard.turn).is_some_and(|last| last.kinds.contains(&kind));
            let value = &self.table.get(&kind)?.value;
            let is_kept = heard.offers.iter().any(|offer| offer.agrees(value) == Some(true));
            ((was_just_asked || is_about_slot && kind != Kind::Amount) && !is_kept)
                .then(|| value.clone())
        };
        [Kind::Amount, Kind::Time, Kind::Day].into_iter().find_map(refused).into_iter().collect()
    }

    pub(super) fn is_refusal(&self, reading: &Reading, turn: usize, aims: &Aims) -> bool {
        let is_wanted = |value: &Value| match value {
            Value::Amount(_) => self.is_haggle(aims),
            _ => self.suits(value, aims) == Some(true),
        };
        let last = self.unanswered(turn);
        // "That's my best price", with no new figure, turns down the push for a better one.
        let holds_firm = reading.states(Cue::Firm)
            && reading.mentions.is_empty()
            && self.their_price().is_some_and(|price| aims.is_past_limit(price) == Some(true));
        if holds_firm && last.is_some_and(|last| last.turn + 1 == turn) {
            return true;
        }
        let names_wanted = |mention: &Mention| {
            is_wanted(&mention.value)
                && !is_side_answer(&reading.clauses[mention.clause], last, aims)
        };
        if reading.with_role(Role::Refused).any(names_wanted) {
            return true;
        }
        let mut clauses = reading.clauses.iter().enumerate().filter(|&(index, clause)| {
            let is_supposed = clause.question && !clause.cues.has(Cue::Apology)
                || clause.cues.has(Cue::Doubt) && !clause.cues.has(Cue::Refusal);
            let refuses_other = reading.with_role(Role::Refused).any(|mention| {
                mention.clause == index && self.suits(&mention.value, aims) == Some(false)
            });
            !is_supposed && !refuses_other && !is_side_answer(clause, last, aims)
        });
        if aims.is_market() {
            let is_priced = last.is_some_and(|last| {
                last.kinds.contains(&Kind::Amount) || last.requests && last.cues.has(Cue::PriceWord)
            });
            let noes = [Cue::Refusal, Cue::Denial, Cue::No, Cue::Decline, Cue::Withdraw];
            return is_priced
                && !reading.states(Cue::Commit)
                && !deal::only_assents(reading)
                && clauses.any(|(_, clause)| clause.cues.any(&noes));
        }

        let is_pending = matches!(self.deal.stage, Stage::Accepted { answered: false, .. });
        let is_side_question = |last: &Move| {
            let is_about_deal =
                last.cues.has(Cue::Deal) && last.subjects.iter().all(|subject| !subject.known);
            let is_wanted = |subject: &Claim| aims.keywords.contains(&subject.key);
            last.turn + 1 == turn
                && last.asks
                && !(last.requests || last.subjects.is_empty() || is_about_deal)
                && !last.cues.any(&[Cue::Alternative, Cue::Yes, Cue::Accept, Cue::Commit])
                && !last.subjects.iter().any(is_wanted)
        };
        // Whatever the words, a no to "and parking?" is about parking.
        if aims.is_booking()
            && !is_pending
            && last.is_some_and(is_side_question)
            && !reading.any(&[Cue::Apology, Cue::Failure])
        {
            return false;
        }
        let is_awaited = is_pending || last.is_some_and(|last| last.requests);
        let apologises = reading.has(Cue::Apology);
        let offers = |suits: bool, kind: Option<Kind>| {
            reading.proposed().any(|mention| {
                mention.is_put_forward
                    && self.suits(&mention.value, aims) == Some(suits)
                    && kind.as_ref().is_none_or(|kind| mention.value.kind() == *kind)
            })
        };
        // The same two seats on a later bus are no good news.
        let moves = |kind: Kind| offers(false, Some(kind.clone())) && !offers(true, Some(kind));
        let is_good_news = reading.states(Cue::Confirmed)
            || offers(true, None)
                && !self.is_haggle(aims)
                && !moves(Kind::Time)
                && !moves(Kind::Day);
        // "You are booked. The tickets cannot be refunded", to a user who asked about that.
        let confirms_and_answers = reading.states(Cue::Confirmed)
            && !apologises
            && !reading.asks()
            && last.is_some_and(|last| last.asks);
        let awaits_only_booking = self.deal.stage
            == Stage::Accepted { formally: true, answered: false }
            && last.is_some_and(|last| !last.asks && last.subjects.is_empty());
        // Nobody suggests another time to someone whose time is free.
        let named_terms = is_pending || last.is_some_and(|last| !last.kinds.is_empty());
        if named_terms && reading.has(Cue::Retry) && !is_good_news {
            return true;
        }
        clauses.any(|(_, clause)| {
            let cues = clause.cues;
            let is_about_deal = cues.has(Cue::Deal)
                || clause.claims.iter().any(|claim| aims.keywords.contains(&claim.key));
            let is_denial = cues.any(&[Cue::Denial, Cue::No]);
            let is_negative =
                is_denial || clause.claims.iter().any(|claim| !claim.holds && !claim.known);
            // "Unfortunately the doctor is at a conference" has no negative in it.
            let is_excuse = apologises
                && !matches!(aims.purpose, Purpose::Refund | Purpose::Track)
                && clause.claims.len() >= 2
                && !reading.any(&[Cue::Wait, Cue::Ask, Cue::ReadBack])
                || reading.has(Cue::Regret) && !clause.claims.is_empty();
            match () {
                () if cues.has(Cue::Failure) || cues.has(Cue::Refusal) && cues.has(Cue::Deal) => {
                    !confirms_and_answers
                }
                () if is_good_news => false,
                () if cues.has(Cue::Refusal) => {
                    is_about_deal || is_awaited || self.deal.stage != Stage::Agreed
                }
                () if is_awaited => {
                    // "We don't have parking", once the table is taken, is only information.
                    let is_volunteered = (is_pending || self.deal.is_made())
                        && !(clause.claims.is_empty() || is_about_deal || apologises)
                        && last.is_none_or(|last| !last.cues.has(Cue::Question));
                    let is_answer = is_pending && last.is_some_and(|it| it.asks && !it.requests);
                    is_denial && !(is_volunteered || is_answer)
                        || is_excuse
                            && reading.proposed().all(|mention| !mention.value.is_precise())
                        || is_negative
                            && !is_volunteered
                            && (cues.has(Cue::Deal) || awaits_only_booking)
                }
                () => apologises && is_negative && is_about_deal,
            }
        })
    }
}

/// "There is no terrace" answers a question on the side, and refuses nothing.
fn is_side_answer(clause: &Clause, last: Option<&Move>, aims: &Aims) -> bool {
    let Some(question) = last.filter(|last| !last.requests) else { return false };
    let is_subject = |claim: &Claim| {
        !aims.keywords.contains(&claim.key)
            && question.subjects.iter().any(|subject| subject.key == claim.key)
    };
    let is_about_deal = clause.cues.has(Cue::Deal)
        && (!question.cues.has(Cue::Deal) || question.cues.has(Cue::Yes));
    !is_about_deal && clause.claims.iter().any(is_subject)
}
