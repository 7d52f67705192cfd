//! Keeps the user's sensitive facts from a model: it sees `[account number]` in their place.

use std::cmp::Reverse;

use ghost_copilot::call::{Event, Record};
use ghost_copilot::{Advisor, Facts, Goal};
use serde_json::Value;

/// A shorter run of digits is a time or a price, not a piece of an identifier.
const IDENTIFIER_DIGITS: usize = 5;
/// A hint repeats a number that was read back with this many slips, which all but gives it away.
const SLIPS: usize = 2;

/// Labels and values, the longest value first.
pub struct Secrets(Vec<(String, String)>);

impl Secrets {
    /// From the goal, the facts file and the notes, even those that a later note replaced.
    pub fn of(log: &[Record]) -> Self {
        let (mut secrets, mut goal, mut advisor) = (Vec::new(), None, None);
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
            let known = advisor.iter().flat_map(Advisor::secrets);
            secrets.extend(known.map(|(label, value)| (placeholder(label), value.to_owned())));
            secrets.sort_by_cached_key(|(_, value)| (Reverse(value.len()), value.clone()));
            secrets.dedup();
        }
        Self(secrets)
    }

    pub fn withhold(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (label, value) in &self.0 {
            let mut places = occurrences(&text, value);
            places.reverse();
            places.into_iter().for_each(|place| text.replace_range(place, label));
        }
        for run in digit_runs(&text).into_iter().rev() {
            let heard = digits(&text[run.clone()]);
            if let Some((label, _)) = self.0.iter().find(|(_, value)| betrays(&heard, value)) {
                text.replace_range(run, label);
            }
        }
        // A card number in the goal may have no label. A lone word is a field, such as a reference.
        let redact = |line: &str| match line.contains(' ') {
            true => ghost_policy::redact(line),
            false => line.to_owned(),
        };
        text.split('\n').map(redact).collect::<Vec<_>>().join("\n")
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

fn placeholder(label: &str) -> String {
    format!("[{}]", if label.is_empty() { "withheld" } else { label })
}

/// Where `value` stands as whole words, in any letter case.
fn occurrences(text: &str, value: &str) -> Vec<std::ops::Range<usize>> {
    let (lower, value) = (text.to_ascii_lowercase(), value.to_ascii_lowercase());
    let places = lower.match_indices(&value).map(|(start, found)| start..start + found.len());
    let stands_alone = |place: &std::ops::Range<usize>| {
        !text[..place.start].ends_with(char::is_alphanumeric)
            && !text[place.end..].starts_with(char::is_alphanumeric)
    };
    places.filter(|place| !place.is_empty() && stands_alone(place)).collect()
}

/// Digits that only spaces and hyphens part, such as `5521 8830`.
fn digit_runs(text: &str) -> Vec<std::ops::Range<usize>> {
    let mut runs: Vec<std::ops::Range<usize>> = Vec::new();
    for (at, _) in text.match_indices(|c: char| c.is_ascii_digit()) {
        match runs.last_mut() {
            Some(run) if matches!(&text[run.end..at], "" | " " | "-") => run.end = at + 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

fn betrays(heard: &str, value: &str) -> bool {
    let own = digits(value);
    heard.len().min(own.len()) >= IDENTIFIER_DIGITS
        && (own.contains(heard)
            || heard.contains(&own)
            || strsim::hamming(heard, &own).is_ok_and(|slips| slips <= SLIPS))
}

fn digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}
