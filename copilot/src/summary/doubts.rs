//! Marks what may have been misheard, whichever reader made the summary.

use ghost_language::english::report;
use ghost_language::value::Value;

use super::{Summary, Terms};
use crate::Advisor;

impl Advisor {
    /// Whether a term may have been misheard, and so must stay out of the SMS.
    pub(crate) fn is_in_doubt(&self, value: &Value) -> bool {
        self.open_doubts().iter().any(|doubt| doubt.covers(value))
    }

    /// `values` are those that the summary's terms were set from.
    pub(crate) fn mark_doubts<'a>(
        &self,
        mut summary: Summary,
        values: impl Iterator<Item = &'a Value>,
    ) -> Summary {
        // A model's summary starts from the embedded reader's.
        summary.doubtful.clone().iter().for_each(|term| summary.confirm(term));
        let doubts = self.open_doubts();
        for value in values.filter(|value| doubts.iter().any(|doubt| doubt.covers(value))) {
            let name = Terms::default().set(value);
            if let Some(name) = name.filter(|name| summary.evidence.contains_key(*name)) {
                summary.doubtful.push(name.to_owned());
                summary.cautions.push(report::doubtful_term(name));
            }
        }
        for figure in &mut summary.figures {
            let mut sums = doubts.iter().filter_map(|doubt| doubt.value.money());
            figure.doubtful = sums.any(|sum| sum.units() == figure.amount);
        }
        for commitment in &mut summary.commitments {
            let since = self.place_of(commitment.turn);
            let mut later = doubts.iter().filter(|doubt| Some(doubt.place) >= since);
            let due = |value: &Value| value.due(self.goal.today?);
            commitment.doubtful =
                commitment.due.is_some() && later.any(|it| due(&it.value) == commitment.due);
        }
        summary
    }
}

impl Summary {
    pub fn doubts(&self, term: &str) -> bool {
        self.doubtful.iter().any(|name| name == term)
    }

    /// Takes the mark and the caution off a term.
    pub fn confirm(&mut self, term: &str) {
        self.doubtful.retain(|name| name != term);
        self.cautions.retain(|caution| *caution != report::doubtful_term(term));
    }

    /// The terms that are fit to put to the other party.
    pub fn sure_terms(&self) -> Terms {
        let (terms, is_sure) = (self.terms.clone(), |term| !self.doubts(term));
        Terms {
            amount: terms.amount.filter(|_| is_sure("amount")),
            date: terms.date.filter(|_| is_sure("date")),
            time: terms.time.filter(|_| is_sure("time")),
            party_size: terms.party_size.filter(|_| is_sure("party_size")),
            reference: terms.reference.filter(|_| is_sure("reference")),
            ..terms
        }
    }
}
