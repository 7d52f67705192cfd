//! Takes card numbers, security codes and national IDs out of what was said.
//!
//! A figure is secret by its shape (a card's check digit, an SSN's groups) or because of a cue,
//! such as "what's the card number?", in the same turn or a recent one.

mod cue;
mod figure;
mod shape;
mod token;
mod typed;

use cue::{Cue, Secret, Topic};
use figure::{Context, Figure};
pub use typed::{Typed, TypedSecret, is_secret_label, redact_typed};

/// A request stays open through this many turns without an answer: "hang on", "take your time".
const PATIENCE_TURNS: u8 = 6;

/// Once the answer is complete, it may still be read back within this many turns.
const READ_BACK_TURNS: u8 = 2;

/// Room for the expiry date and the name, each asked for and given, before the security code.
const CARD_TURNS: u8 = 9;

/// Redacts one utterance by itself. Number words and cues are English only.
pub fn redact(text: &str) -> String {
    Redactor::default().redact(text)
}

/// Redacts a whole call, one result for each turn.
pub fn redact_transcript(turns: &[&str]) -> Vec<String> {
    let mut redactor = Redactor::default();
    turns.iter().map(|turn| redactor.redact(turn)).collect()
}

/// An earlier turn whose digits proved harmless.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Released {
    /// Counts calls to [`Redactor::redact`], 0 being the latest.
    pub turns_ago: usize,
    /// The whole turn, as it should now read.
    pub text: String,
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
    /// The last question was for something like an account number, and is not yet answered.
    harmless_asked: bool,
    turns_left: u8,
    /// For this many more turns a card is being read, so that a short figure is its code.
    card_turns_left: u8,
    withheld: Vec<TypedSecret>,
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
        self.card_turns_left = self.card_turns_left.saturating_sub(1);

        let mut redacted = String::with_capacity(text.len());
        let mut copied = 0;
        let mut previous_end = 0;
        for figure in &figures {
            let before = cues.partition_point(|cue| cue.end <= figure.span.start);
            // A harmless cue vouches for one figure only.
            let cue = cues[..before]
                .last()
                .filter(|cue| matches!(cue.topic, Topic::Secret(_)) || cue.end > previous_end);
            previous_end = figure.span.end;
            let Some(secret) = self.judge(figure, cue) else { continue };
            self.note_answer(secret, figure.digits.len());
            redacted += &text[copied..figure.span.start];
            redacted += secret.placeholder();
            copied = figure.span.end;
        }
        let answered = cues.is_empty() && figures.iter().any(|figure| figure.digits.len() > 2);
        self.harmless_asked &= !answered;
        self.mask_withheld(redacted + &text[copied..])
    }

    /// The earlier turns that can now be shown. Call it after each [`Self::redact`].
    pub fn take_released(&mut self) -> Vec<Released> {
        Vec::new()
    }

    /// Ends the call, and returns the turns that were still held and are harmless.
    pub fn finish(&mut self) -> Vec<Released> {
        self.take_released()
    }

    /// Masks this value from now on, as `[secret]`.
    pub fn withhold(&mut self, value: &str) {
        self.withhold_as("secret", value);
    }

    /// Masks this value from now on, as `[label]`.
    pub fn withhold_as(&mut self, label: &str, value: &str) {
        if !value.is_empty() {
            self.withheld.push(TypedSecret { label: label.into(), value: value.into() });
        }
    }

    /// Redacts text that is no turn, such as a hint or a prompt, line by line.
    pub fn scrub(&self, text: &str) -> String {
        self.mask_withheld(text.split('\n').map(redact).collect::<Vec<_>>().join("\n"))
    }

    fn mask_withheld(&self, text: String) -> String {
        let mask =
            |text: String, it: &TypedSecret| text.replace(&it.value, &format!("[{}]", it.label));
        self.withheld.iter().fold(text, mask)
    }

    /// Takes on the open requests of one that heard a recent turn differently.
    pub fn expect_as_well(&mut self, other: Self) {
        if self.asked.is_empty() && other.asked.iter().any(|request| !request.is_answered()) {
            (self.asked, self.harmless_asked) = (other.asked, false);
            self.turns_left = other.turns_left;
        }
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
            (self.asked, self.harmless_asked, self.turns_left) = (asked, false, PATIENCE_TURNS);
            return;
        }
        // A harmless cue with no figure after it is a new question, such as "and the expiry?".
        let moved_on = cues
            .last()
            .is_some_and(|cue| figures.last().is_none_or(|figure| figure.span.start < cue.end));
        if moved_on {
            (self.asked, self.harmless_asked, self.turns_left) = (asked, true, PATIENCE_TURNS);
        } else if self.turns_left == 0 {
            (self.asked, self.harmless_asked) = (asked, false);
        } else {
            self.turns_left -= 1;
        }
    }

    fn judge(&self, figure: &Figure, cue: Option<&Cue>) -> Option<Secret> {
        if shape::starts_with_card(figure) {
            return Some(Secret::Card);
        }
        let ends_card = self.card_turns_left > 0
            && figure.context != Context::InPassing
            && shape::ends_in_code(figure);
        let expected = match cue.map(|cue| cue.topic) {
            Some(Topic::Secret(secret)) => Some(secret),
            None | Some(Topic::Expiry) if ends_card && !self.awaits(Secret::Card) => {
                return Some(Secret::Code);
            }
            Some(Topic::Harmless | Topic::Expiry) => return None,
            None if self.harmless_asked => return None,
            None => self.expected(),
        };
        let cued_in_clause = cue.is_some_and(|cue| cue.end > figure.clause_start);
        let answers = cued_in_clause || figure.context != Context::InPassing;
        expected
            .filter(|secret| answers && secret.could_be(figure))
            .or_else(|| shape::suggests(figure))
    }

    /// Answers come in the order that they were asked for.
    fn expected(&self) -> Option<Secret> {
        let open = self.asked.iter().find(|request| !request.is_answered());
        open.or(self.asked.last()).map(|request| request.secret)
    }

    fn awaits(&self, secret: Secret) -> bool {
        self.asked.iter().any(|request| request.secret == secret && !request.is_answered())
    }

    fn note_answer(&mut self, secret: Secret, digits: usize) {
        match secret {
            Secret::Card => self.card_turns_left = CARD_TURNS,
            Secret::Code => self.card_turns_left = self.card_turns_left.min(READ_BACK_TURNS),
            Secret::Id => {}
        }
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
