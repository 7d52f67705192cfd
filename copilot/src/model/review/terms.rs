//! The terms of the main thing, as a model gives them.

use std::collections::BTreeMap;

use ghost_language::advice::{Outcome, clip};
use ghost_language::english::suggestion::{Said, locate};
use ghost_language::english::{report, show};
use ghost_language::value::{Kind, Value};

use super::Review;
use crate::model::answer::{self, Term};
use crate::{Advisor, Evidence, Terms};

const MAX_NAME_CHARS: usize = 40;

#[derive(Default, Clone)]
pub(super) struct Sourced {
    pub terms: Terms,
    pub evidence: BTreeMap<String, Evidence>,
    pub values: Vec<Value>,
}

type Check = fn(&Said, &str) -> Option<Value>;

impl Review<'_> {
    pub(super) fn terms(&mut self, claims: &answer::Terms) -> Sourced {
        let checks: [(&str, &Option<Term>, Check); 5] = [
            ("date", &claims.date, |said, claim| said.day(claim).map(Value::Day)),
            ("time", &claims.time, |said, claim| said.time(claim).map(Value::Time)),
            ("party_size", &claims.party_size, |said, claim| said.people(claim.parse().ok()?)),
            ("amount", &claims.amount, |said, claim| {
                let digits = claim.replace(|c: char| !c.is_ascii_digit() && c != '.', "");
                said.amount(digits.parse().ok()?).map(Value::Amount)
            }),
            ("reference", &claims.reference, |said, claim| said.code(claim).map(Value::Code)),
        ];
        let mut sourced = Sourced::default();
        for (name, claim, check) in checks {
            let Some(claim) = claim else { continue };
            let said = self.said(&claim.said);
            let value = said.as_ref().and_then(|said| check(said, &claim.value()));
            // A number in another language's words cannot be checked, so it is only quoted.
            self.tally.note(value.is_some() || said.is_some() && self.is_foreign);
            match value {
                Some(value) => sourced.set(name, value, self.evidence(claim.said.turn)),
                None if said.is_some() && self.is_foreign => {
                    sourced.evidence.insert(name.to_owned(), self.evidence(claim.said.turn));
                }
                None => self.fall_back(name, &mut sourced),
            }
        }
        if let Some(claim) = &claims.contact {
            let name = self.said(&claim.said).and_then(|said| {
                Some(clip(&said.words[locate(said.words, &claim.value(), 0)?], MAX_NAME_CHARS))
            });
            sourced.terms.contact = self.tally.check(name);
            let evidence = sourced.terms.contact.as_ref().map(|_| self.evidence(claim.said.turn));
            sourced.evidence.extend(evidence.map(|it| ("contact".to_owned(), it)));
        }
        sourced
    }

    /// The model says that there is such a term, and has not shown it. The ledger may hold it, as
    /// it does a reference that came in pieces.
    fn fall_back(&self, name: &str, sourced: &mut Sourced) {
        let ledger = &self.advisor.state.ledger;
        let deal = ledger.deal.terms.values().filter(|_| ledger.deal.is_made());
        for entry in deal.chain(&ledger.reference.entry) {
            if Terms::default().set(&entry.value) == Some(name) {
                sourced.set(name, entry.value.clone(), self.advisor.evidence(entry.turn));
            }
        }
    }
}

impl Sourced {
    /// The draft SMS. It goes to the other party, so none of it is in the model's words.
    pub fn follow_up(&self, advisor: &Advisor, user_name: Option<&str>) -> String {
        let mut sure = self.clone();
        sure.values.retain(|value| !advisor.is_in_doubt(value));
        let has_code = sure.values.iter().any(|value| value.kind() == Kind::Code);
        let reference = self.terms.reference.as_deref().filter(|_| has_code);
        report::follow_up(
            self.terms.contact.as_deref(),
            user_name,
            &sure.worded(advisor),
            reference,
        )
    }

    /// Without the reference, which has a sentence of its own.
    pub fn worded(&self, advisor: &Advisor) -> String {
        let agenda = &advisor.goal.agenda;
        let day = self.shown(advisor, |kind| *kind == Kind::Day);
        let others = self.shown(advisor, |kind| !matches!(kind, Kind::Day | Kind::Code));
        report::terms(agenda.purpose, &day, &others, None)
    }

    pub fn action_items(&self, outcome: Outcome, advisor: &Advisor) -> Vec<String> {
        let when = self.shown(advisor, |kind| matches!(kind, Kind::Day | Kind::Time));
        let has_date = outcome == Outcome::Agreed && self.terms.date.is_some();
        let calendar = has_date.then(|| report::add_to_calendar(&when));
        let reference = self.terms.reference.as_deref().map(report::keep_reference);
        calendar.into_iter().chain(reference).collect()
    }

    fn set(&mut self, name: &str, value: Value, evidence: Evidence) {
        self.terms.set(&value);
        if let Value::Day(day) = &value {
            self.terms.date.get_or_insert_with(|| day.spoken.clone());
        }
        self.evidence.insert(name.to_owned(), evidence);
        self.values.extend(Some(value).filter(|value| !matches!(value, Value::Unread(_))));
    }

    fn shown(&self, advisor: &Advisor, is_wanted: fn(&Kind) -> bool) -> String {
        let values = self.values.iter().filter(|value| is_wanted(&value.kind()));
        show::values(values, advisor.goal.agenda.style.dated())
    }
}
