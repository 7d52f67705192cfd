//! Keeps the user's sensitive facts from a model: it sees `[account number]` in their place.

use ghost_copilot::call::{Event, Record};
use ghost_copilot::{Advisor, Facts, Goal};
use ghost_policy::Redactor;
use serde_json::Value;

pub struct Secrets(Redactor);

impl Secrets {
    /// From the goal, the facts file and the notes, even those that a later note replaced.
    pub fn of(log: &[Record]) -> Self {
        let (mut redactor, mut goal, mut advisor) = (Redactor::default(), None, None);
        for record in log {
            match &record.event {
                Event::Started(opening) => {
                    goal = Goal::parse(&opening.goal, opening.today).ok();
                    advisor = goal.clone().map(|goal| Advisor::new(goal, Facts::default()));
                }
                Event::Facts { text } => {
                    let facts = Facts::parse(text).unwrap_or_default();
                    advisor = goal.clone().map(|goal| Advisor::new(goal, facts));
                }
                Event::Note { text } => drop(advisor.as_mut().map(|advisor| advisor.note(text))),
                _ => continue,
            }
            for (label, value) in advisor.iter().flat_map(Advisor::secrets) {
                redactor.withhold_as(if label.is_empty() { "withheld" } else { label }, value);
            }
        }
        Self(redactor)
    }

    pub fn withhold(&self, text: &str) -> String {
        let scrub = |line: &str| {
            let scrubbed = self.0.scrub(line);
            // A lone word is a field, such as a reference, whose shape alone makes it no card.
            let is_field = !line.contains(' ') && scrubbed == ghost_policy::redact(line);
            if is_field { line.to_owned() } else { scrubbed }
        };
        text.split('\n').map(scrub).collect::<Vec<_>>().join("\n")
    }

    pub fn withhold_within(&self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.withhold(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.withhold_within(item)),
            Value::Object(map) => map.values_mut().for_each(|item| self.withhold_within(item)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_that_looks_like_a_card_stays_unless_it_is_a_fact() {
        let (number, mut redactor) = ("4111111111111111", Redactor::default());
        assert_eq!(Secrets(redactor.clone()).withhold(number), number);
        assert_eq!(
            Secrets(redactor.clone()).withhold(&format!("use {number}")),
            "use [card number]"
        );
        redactor.withhold_as("member number", number);
        assert!(!Secrets(redactor).withhold(number).contains("4111"));
    }
}
