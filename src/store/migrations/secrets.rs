//! Takes out of a format 1 database the secrets that its release let through.
//!
//! It works on JSON rather than on today's types, so that it keeps every other field as it was.

use anyhow::Result;
use ghost_policy::{Redactor, redact, redact_transcript, redact_typed};
use rusqlite::{Connection, params};
use serde_json::Value;

use crate::store::erasure::erase_derived_rows;

/// The fields that hold anyone's words, or a figure read from them.
const WORDED: [&str; 16] = [
    "action_items",
    "agreed",
    "amount",
    "callee_label",
    "contact",
    "cue",
    "date",
    "detail",
    "follow_up_sms",
    "goal",
    "label",
    "open_questions",
    "party_size",
    "quote",
    "reference",
    "text",
];
/// A term that is a secret is no term at all.
const TERMS: [&str; 5] = ["amount", "contact", "date", "party_size", "reference"];

/// What was taken out of one call, to be known again wherever it was repeated.
#[derive(Default)]
struct RemovedSecrets {
    redactor: Redactor,
    /// The letters and digits of them all, in order.
    run_together: String,
    /// When each turn that changed began, and how it now reads.
    turns: Vec<(Value, String)>,
}

pub fn take_out(connection: &Connection) -> Result<()> {
    let mut calls = connection.prepare("SELECT id FROM calls")?;
    let mut read =
        connection.prepare("SELECT seq, record FROM events WHERE call_id = ? ORDER BY seq")?;
    let mut write =
        connection.prepare("UPDATE events SET record = ? WHERE call_id = ? AND seq = ?")?;
    let ids: Vec<String> = calls.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    for id in &ids {
        let rows = read.query_map([id], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let rows: Vec<(i64, String)> = rows.collect::<Result<_, _>>()?;
        let parse = |(_, json): &(i64, String)| serde_json::from_str(json).unwrap_or_default();
        let before: Vec<Value> = rows.iter().map(parse).collect();
        for (((seq, _), old), new) in rows.iter().zip(&before).zip(cleaned(before.clone())) {
            if new != *old {
                write.execute(params![new.to_string(), id, seq])?;
            }
            if new["summary"]["terms"] != old["summary"]["terms"] {
                erase_derived_rows(connection, std::slice::from_ref(id))?;
            }
        }
    }
    if !ids.is_empty() {
        connection.execute("INSERT INTO unscrubbed VALUES (1)", [])?;
    }
    Ok(())
}

fn cleaned(mut events: Vec<Value>) -> Vec<Value> {
    let mut secrets = RemovedSecrets::default();
    for event in &mut events {
        match event["type"].as_str() {
            Some("started") => secrets.take_typed(&mut event["goal"]),
            Some("facts" | "note") => secrets.take_typed(&mut event["text"]),
            _ => {}
        }
    }
    secrets.take_spoken(&mut events);
    for event in &mut events {
        match event["type"].as_str() {
            Some("turn" | "corrected") | None => {}
            Some(_) => secrets.mask(event, ""),
        }
    }
    events
}

impl RemovedSecrets {
    fn take_typed(&mut self, field: &mut Value) {
        let Value::String(text) = field else { return };
        let typed = redact_typed(text);
        for secret in &typed.secrets {
            self.redactor.withhold(&secret.value);
            self.run_together += &letters_and_digits(&secret.value);
        }
        *text = typed.text;
    }

    /// A turn may be stored twice, as first heard and as corrected, and either may hold the cue.
    fn take_spoken(&mut self, events: &mut [Value]) {
        let of_type = |kind: &str| -> Vec<usize> {
            let is_one = |&at: &usize| events[at]["type"] == kind && events[at]["text"].is_string();
            (0..events.len()).filter(is_one).collect()
        };
        let (first, corrections) = (of_type("turn"), of_type("corrected"));
        let corrected = |&turn: &usize| {
            let is_of_it = |&&at: &&usize| events[at]["index"] == events[turn]["index"];
            corrections.iter().rfind(is_of_it).copied().unwrap_or(turn)
        };
        let last: Vec<_> = first.iter().map(corrected).collect();
        let text = |at: usize| events[at]["text"].as_str().unwrap_or_default();
        let mut spoken: Vec<_> = (0..events.len()).map(|at| text(at).to_owned()).collect();
        for hearing in [&first, &last] {
            let turns: Vec<_> = hearing.iter().map(|&at| spoken[at].as_str()).collect();
            for (&at, redacted) in hearing.iter().zip(redact_transcript(&turns)) {
                spoken[at] = redacted;
            }
        }
        let all = || first.iter().chain(&corrections).copied();
        for removed in all().flat_map(|at| removed(text(at), &spoken[at])) {
            self.redactor.withhold_as("secret", removed);
            self.run_together += &letters_and_digits(removed);
        }
        for at in all() {
            spoken[at] = self.masked(&spoken[at]);
        }
        for (&turn, &at) in first.iter().zip(&last).filter(|&(_, &at)| spoken[at] != text(at)) {
            self.turns.push((events[turn]["t"].clone(), spoken[at].clone()));
        }
        for at in all() {
            events[at]["text"] = std::mem::take(&mut spoken[at]).into();
        }
    }

    /// `name` is that of the field that holds `value`.
    fn mask(&mut self, value: &mut Value, name: &str) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask(item, name)),
            Value::Object(fields) => {
                // A card number read out in groups was sometimes taken for a reference.
                let reference = fields.get("terms").and_then(|terms| terms["reference"].as_str());
                if let Some(reference) = reference.filter(|it| self.is_part_of_one(it)) {
                    self.redactor.withhold_as("secret", reference);
                }
                // A quote may be cut short in the middle of a secret.
                let turn = self.turns.iter().find(|(t, _)| fields.get("t") == Some(t));
                if let (Some((_, turn)), Some(quote)) = (turn, fields.get_mut("quote")) {
                    *quote = turn.as_str().into();
                }
                fields.iter_mut().for_each(|(name, field)| self.mask(field, name));
            }
            _ if !WORDED.contains(&name) => {}
            _ if TERMS.contains(&name) => {
                let text = value.as_f64().map(|number| number.to_string());
                let text = text.as_deref().or(value.as_str()).unwrap_or_default();
                if self.masked(text) != text {
                    *value = Value::Null;
                }
            }
            Value::String(text) if matches!(name, "text" | "cue") => {
                *text = self.redactor.scrub(text)
            }
            Value::String(text) => *text = self.masked(text),
            _ => {}
        }
    }

    /// Leaves alone a text that repeats no known secret: out of its context, a reference in it
    /// could be taken for one.
    fn masked(&self, text: &str) -> String {
        if self.run_together.is_empty() {
            return text.to_owned();
        }
        let masked = self.redactor.scrub(text);
        if masked == redact(text) { text.to_owned() } else { masked }
    }

    fn is_part_of_one(&self, text: &str) -> bool {
        let text = letters_and_digits(text);
        !text.is_empty() && self.run_together.contains(&text)
    }
}

/// The stretches of `before` that are placeholders in `after`.
fn removed<'a>(before: &'a str, after: &str) -> Vec<&'a str> {
    let mut kept = after.split(['[', ']']).step_by(2).peekable();
    let start = kept.next().and_then(|start| before.strip_prefix(start));
    let (Some(mut rest), mut removed) = (start, Vec::new()) else { return Vec::new() };
    while let Some(piece) = kept.next() {
        let is_last = kept.peek().is_none();
        let split = if is_last { rest.rsplit_once(piece) } else { rest.split_once(piece) };
        let Some((gone, later)) = split else { break };
        removed.extend(Some(gone).filter(|gone| !gone.contains(['[', ']'])));
        rest = later;
    }
    removed
}

fn letters_and_digits(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
