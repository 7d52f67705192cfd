//! From a model's reading of the whole call to a summary, of which every quote and value was said.

mod lists;
mod reread;
mod terms;

use ghost_language::advice::{Outcome, clip};
use ghost_language::agenda::ItemKind;
use ghost_language::english::report;
use ghost_language::english::suggestion::{Said, locate};
use ghost_language::reading::{Act, Certainty, Reader, Speaker};

pub use self::reread::{RereadError, Rereading};
use super::answer::{self, Quote, SummaryAnswer};
use super::trust::{Lapse, Tally};
use crate::ledger::ItemStatus;
use crate::{Advisor, AgendaItem, Evidence, Summary};

const MAX_SENTENCE_CHARS: usize = 240;

struct Review<'a> {
    advisor: &'a Advisor,
    /// What stands wherever a claim of the model's fails its check.
    embedded: &'a Summary,
    is_foreign: bool,
    tally: Tally,
}

impl Advisor {
    /// The summary that a model's answer makes, given the embedded reader's.
    pub(crate) fn review(
        &self,
        text: &str,
        embedded: &Summary,
        user_name: Option<&str>,
    ) -> Result<Summary, Lapse> {
        let answer: SummaryAnswer = answer::parse(text).ok_or(Lapse::Unsound)?;
        if answer.addresses_assistant {
            return Err(Lapse::Addressed);
        }
        // The last words may have come after the model was asked.
        if self.state.ledger.fraud.is_some() {
            return Ok(embedded.clone());
        }
        let is_foreign = self.is_foreign();
        let mut review = Review { advisor: self, embedded, is_foreign, tally: Tally::default() };
        let summary = review.summary(&answer, user_name);
        review.tally.verdict().map(|()| summary)
    }
}

impl<'a> Review<'a> {
    fn summary(&mut self, answer: &SummaryAnswer, user_name: Option<&str>) -> Summary {
        let is_scam = self.said_by(answer.scam.as_ref(), Speaker::Them).is_some();
        let yours = self.said_by(answer.you_said.as_ref(), Speaker::You);
        let theirs = self.said_by(answer.they_said.as_ref(), Speaker::Them);
        let outcome =
            if is_scam { Outcome::NotAgreed } else { self.outcome(answer.outcome, yours, theirs) };
        let mut sourced = self.terms(&answer.terms);
        let mut commitments = self.commitments(&answer.commitments);
        let mut cautions = self.embedded.cautions.clone();
        if is_scam {
            (sourced, cautions) =
                (terms::Sourced::default(), vec![report::SCAM_CAUTION.to_owned()]);
            commitments.clear();
        }
        for (name, turn) in [("you_said", yours), ("they_said", theirs)] {
            sourced.evidence.extend(turn.map(|turn| (name.to_owned(), self.evidence(turn))));
        }
        let (worded, agenda) = (sourced.worded(self.advisor), self.agenda(&answer.agenda));
        let sentence = clip(&answer.sentence, MAX_SENTENCE_CHARS);
        let is_vouched = outcome == answer.outcome
            && self.advisor.is_grounded(&sentence, 0..self.advisor.turns.len(), &worded);
        let sms = sourced.follow_up(self.advisor, user_name);
        let summary = Summary {
            outcome,
            agreed: match () {
                () if is_vouched => sentence,
                () if is_scam => report::SCAM_OUTCOME.to_owned(),
                () => report::outcome(outcome, &worded),
            },
            follow_up_sms: (outcome == Outcome::Agreed && !self.is_foreign).then_some(sms),
            open_questions: open_questions(outcome, &agenda),
            action_items: sourced.action_items(outcome, self.advisor),
            figures: self.figures(&answer.figures, outcome),
            terms: sourced.terms,
            evidence: sourced.evidence,
            agenda,
            commitments,
            cautions,
            reader: Reader::Model,
            ..self.embedded.clone()
        };
        self.advisor.mark_doubts(summary, sourced.values.iter())
    }

    /// A deal needs a word from each person, and neither may plainly be a no. Theirs must be
    /// more than small talk.
    fn outcome(&self, claim: Outcome, yours: Option<usize>, theirs: Option<usize>) -> Outcome {
        let is_no = |turn: usize, no: &[Act], yes: &[Act]| {
            self.advisor.reading(turn).is_some_and(|reading| {
                no.iter().any(|&act| reading.certainty(act) == Some(Certainty::Sure))
                    && yes.iter().all(|&act| reading.certainty(act).is_none())
            })
        };
        let could_grant = |turn: usize| {
            let grants =
                [Act::Done, Act::Accept, Act::ReadBack, Act::Promise, Act::Offer, Act::Waiver];
            let reading = self.advisor.reading(turn);
            self.is_foreign
                || reading.is_some_and(|it| grants.iter().any(|&act| it.certainty(act).is_some()))
        };
        let is_shown = yours.zip(theirs).is_some_and(|(yours, theirs)| {
            yours != theirs
                && could_grant(theirs)
                && !is_no(yours, &[Act::Decline, Act::Retract], &[Act::Accept, Act::Request])
                && !is_no(theirs, &[Act::Refusal, Act::Stonewall], &[Act::Done, Act::Accept])
        });
        let own = self.embedded.outcome;
        match claim {
            Outcome::Agreed | Outcome::Partial if !is_shown && own != claim => match own {
                Outcome::NotAgreed => own,
                _ => Outcome::Unclear,
            },
            // A deal may have been struck in a gap.
            Outcome::NotAgreed if !self.embedded.gaps.is_empty() && own == Outcome::Unclear => own,
            _ => claim,
        }
    }

    /// The turn of a quote, if this person could have said it.
    fn said_by(&mut self, quote: Option<&Quote>, speaker: Speaker) -> Option<usize> {
        let quote = quote?;
        let turn = self.said(quote).map(|_| quote.turn);
        let could =
            |&turn: &usize| [speaker, Speaker::Call].contains(&self.advisor.turns[turn].speaker);
        self.tally.check(turn.filter(could))
    }

    fn said(&self, Quote { turn, quote }: &Quote) -> Option<Said<'a>> {
        let advisor = self.advisor;
        let words = &advisor.turns.get(*turn)?.text;
        let quote = locate(words, quote, 0)?;
        // A reading's spans are of the whole sentence, which may have begun in earlier turns.
        let lead = advisor.sentence(advisor.place_of(*turn)?).len().saturating_sub(words.len());
        let values = advisor.reading(*turn)?.mentions().map(|it| {
            (it.span.start.saturating_sub(lead)..it.span.end.saturating_sub(lead), it.value.clone())
        });
        let (today, is_foreign) = (advisor.goal.today, self.is_foreign);
        Some(Said { words, quote, values: values.collect(), today, is_foreign })
    }

    /// The transcript's own words, never the model's copy of them.
    fn evidence(&self, turn: usize) -> Evidence {
        self.advisor.evidence(self.advisor.place_of(turn).unwrap_or_default())
    }
}

fn open_questions(outcome: Outcome, agenda: &[AgendaItem]) -> Vec<String> {
    let has_deal = matches!(outcome, Outcome::Agreed | Outcome::Partial);
    let unsettled = agenda.iter().filter_map(|item| match item.status {
        ItemStatus::Open if has_deal || item.kind == ItemKind::Ask => {
            Some(report::never_settled(&item.text))
        }
        ItemStatus::Refused | ItemStatus::Broken if has_deal => Some(report::not_met(&item.text)),
        _ => None,
    });
    unsettled.chain((outcome == Outcome::Partial).then(|| report::TERMS_MOVED.to_owned())).collect()
}
