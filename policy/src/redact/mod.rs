//! Takes card numbers, security codes and national IDs out of what was said.
//!
//! A figure is secret by its shape (a card's check digit, an SSN's groups) or because of a cue,
//! such as "what's the card number?", in the same turn or a recent one.

mod cue;
mod figure;
mod shape;

use cue::{Cue, Secret, Topic};
use figure::Figure;

/// A request stays open through this many turns without an answer: "hang on", "take your time".
const PATIENCE_TURNS: u8 = 6;

/// Once the answer is complete, it may still be read back within this many turns.
const READ_BACK_TURNS: u8 = 2;

/// Redacts one utterance by itself.
pub fn redact(text: &str) -> String {
    Redactor::default().redact(text)
}

/// Redacts one call, remembering what was asked for but never the digits.
///
/// ```
/// let mut call = ghost_policy::Redactor::default();
/// call.redact("That's $80. What's the card number?");
/// assert_eq!(call.redact("It's four one double one"), "It's [card number]");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    asked: Vec<Request>,
    turns_left: u8,
}

#[derive(Clone, Debug)]
struct Request {
    secret: Secret,
    digits_heard: usize,
}

impl Redactor {
    /// Redacts the next turn. Pass the turns of both speakers, once each and in order.
    pub fn redact(&mut self, text: &str) -> String {
        let figures = figure::find(text);
        let cues = cue::find(text);
        self.follow_topic(&cues, &figures);

        let mut redacted = String::with_capacity(text.len());
        let mut copied = 0;
        for figure in &figures {
            let before = cues.partition_point(|cue| cue.end <= figure.span.start);
            let Some(secret) = self.judge(figure, cues[..before].last()) else { continue };
            self.note_answer(secret, figure.digits.len());
            redacted += &text[copied..figure.span.start];
            redacted += secret.placeholder();
            copied = figure.span.end;
        }
        redacted + &text[copied..]
    }

    fn follow_topic(&mut self, cues: &[Cue], figures: &[Figure]) {
        let mut asked: Vec<Request> = Vec::new();
        for cue in cues {
            if let Topic::Secret(secret) = cue.topic
                && asked.iter().all(|request| request.secret != secret)
            {
                asked.push(Request { secret, digits_heard: 0 });
            }
        }
        if !asked.is_empty() {
            *self = Self { asked, turns_left: PATIENCE_TURNS };
            return;
        }
        // A harmless cue with no figure after it is a new question, such as "and the expiry?".
        let moved_on = cues
            .last()
            .is_some_and(|cue| figures.last().is_none_or(|figure| figure.span.start < cue.end));
        if moved_on || self.turns_left == 0 {
            self.asked.clear();
        }
        self.turns_left = self.turns_left.saturating_sub(1);
    }

    fn judge(&self, figure: &Figure, cue: Option<&Cue>) -> Option<Secret> {
        if shape::is_issued_card(figure) {
            return Some(Secret::Card);
        }
        let expected = match cue.map(|cue| cue.topic) {
            Some(Topic::Harmless) => return None,
            Some(Topic::Secret(secret)) => Some(secret),
            None => self.expected(),
        };
        expected.filter(|secret| secret.could_be(figure)).or_else(|| shape::suggests(figure))
    }

    /// Answers come in the order that they were asked for.
    fn expected(&self) -> Option<Secret> {
        let open = self.asked.iter().find(|request| !request.is_answered());
        open.or(self.asked.last()).map(|request| request.secret)
    }

    fn note_answer(&mut self, secret: Secret, digits: usize) {
        let Some(request) = self.asked.iter_mut().find(|request| request.secret == secret) else {
            return;
        };
        request.digits_heard += digits;
        let done = self.asked.iter().all(Request::is_answered);
        self.turns_left = if done { READ_BACK_TURNS } else { PATIENCE_TURNS };
    }
}

impl Request {
    fn is_answered(&self) -> bool {
        self.digits_heard
            >= match self.secret {
                Secret::Card => 15,
                Secret::Code => 3,
                Secret::Id => 6,
            }
    }
}
