//! What the user wants from the call.

use std::fmt;

use jiff::civil::Date;

use crate::agenda::Agenda;
use crate::english::{self, report};
use crate::facts::{self, Fact, Facts, FactsError, MAX_FACTS};

/// A goal is a sentence or a few; anything longer belongs in the facts.
const MAX_GOAL_CHARS: usize = 2000;

/// The user's aim, as typed and as understood.
#[derive(Clone)]
pub struct Goal {
    text: String,
    pub today: Option<Date>,
    pub agenda: Agenda,
    /// From the goal, the facts file and the notes. Readings name one by its place.
    pub facts: Vec<Fact>,
    /// What came of the last call with the same party, in a line.
    pub last_time: Option<String>,
    notes: usize,
}

/// Why a goal cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum GoalError {
    #[error("the goal is empty: say what you want, such as 'table for 4 on Friday at 8pm'")]
    Empty,
    #[error("the goal has {0} characters, over {MAX_GOAL_CHARS}: move details to a facts file")]
    TooLong(usize),
}

impl Goal {
    /// `today` resolves "Friday" and "tomorrow"; without it, days stay as they were said.
    pub fn parse(text: &str, today: Option<Date>) -> Result<Self, GoalError> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let length = text.chars().count();
        if length > MAX_GOAL_CHARS {
            return Err(GoalError::TooLong(length));
        }
        if !text.contains(char::is_alphanumeric) {
            return Err(GoalError::Empty);
        }
        let agenda = english::read_goal(text, today, None);
        let facts = agenda.facts.iter().chain(&agenda.things).cloned().collect();
        Ok(Self { text: text.to_owned(), today, agenda, facts, last_time: None, notes: 0 })
    }

    pub fn with_facts(mut self, facts: Facts) -> Self {
        self.facts.extend(facts.0);
        self
    }

    /// Adds facts, wants or limits, one a line, or takes an item off with `drop: ITEM`. On an
    /// error nothing changes.
    pub fn note(&mut self, text: &str) -> Result<(), FactsError> {
        let mut noted = self.clone();
        for (line, text) in facts::lines(text) {
            noted.notes += 1;
            if noted.notes > MAX_FACTS {
                return Err(FactsError::TooMany { line });
            }
            noted.add_line(text, line)?;
        }
        if noted.notes == self.notes {
            return Err(FactsError::EmptyNote);
        }
        *self = noted;
        Ok(())
    }

    fn add_line(&mut self, text: &str, line: usize) -> Result<(), FactsError> {
        let fact = Fact::parse(text, line)?;
        if fact.label.eq_ignore_ascii_case("drop") {
            let is_dropped = self.agenda.drop_item(&fact.value);
            return is_dropped.then_some(()).ok_or(FactsError::NoSuchItem { line });
        }
        let note = english::read_goal(text, self.today, Some(&self.agenda));
        let is_unlabelled = fact.label.is_empty()
            || fact.topic.is_none() && english::is_term_label(&fact.label)
            || !note.facts.is_empty();
        if is_unlabelled && (note.sets_terms() || !note.items.is_empty()) {
            note.facts.iter().cloned().for_each(|fact| self.add_fact(fact));
            self.agenda.merge(note);
        } else {
            self.add_fact(fact);
        }
        Ok(())
    }

    fn add_fact(&mut self, fact: Fact) {
        let is_same =
            |old: &&mut Fact| !fact.label.is_empty() && old.label.eq_ignore_ascii_case(&fact.label);
        match self.facts.iter_mut().find(is_same) {
            Some(old) => *old = fact,
            None => self.facts.push(fact),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Short phrases that show the user how the goal was read. Sensitive values are left out.
    pub fn understood(&self) -> Vec<String> {
        report::understood(&self.agenda)
    }

    /// Sentences about what looks wrong, such as an amount that a shell has eaten.
    pub fn doubts(&self) -> Vec<String> {
        self.agenda.missing_amount.iter().map(|word| report::missing_amount(word)).collect()
    }

    /// Names for the recogniser to expect. It holds no amounts and nothing sensitive.
    pub fn vocabulary(&self) -> Vec<String> {
        self.agenda.names.clone()
    }
}

/// A goal may hold an account number, so logs get only its length.
impl fmt::Debug for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Goal").field("bytes", &self.text.len()).finish_non_exhaustive()
    }
}
