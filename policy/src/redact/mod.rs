//! Takes card numbers, codes, passwords, bank details and identity numbers out of a call.
//!
//! A figure is secret by its shape (a card's check digit, an SSN's groups), because of a cue such
//! as "what's the card number?" in the same turn or an earlier one, or because it is already known
//! to be. Digits that may be the start of a card are masked until later turns tell.

mod chain;
mod cue;
mod dialogue;
mod figure;
mod known;
mod mask;
mod numeral;
mod password;
mod request;
mod shape;
mod spelling;
mod token;
mod typed;
mod utterance;
mod vocabulary;

use std::collections::VecDeque;
use std::fmt;

use chain::Verdict;
use dialogue::Dialogue;
use known::Known;
use mask::{Mask, Secret};
pub use typed::{Typed, TypedSecret, is_secret_label, redact_typed};
use utterance::Utterance;

/// The languages whose cues and number words are known. In any other, only shapes are.
pub const REDACTED_LANGUAGES: [&str; 3] = ["en", "es", "de"];

/// How many of the latest turns can be heard again with the context that they had.
const REMEMBERED_TURNS: usize = 32;

/// A different hearing of an older turn no longer changes what is expected next.
const ANSWERING_TURNS: usize = 3;

/// Redacts one utterance by itself.
pub fn redact(text: &str) -> String {
    Redactor::default().redact_alone(text)
}

/// Redacts a whole call with hindsight, giving one result for each turn.
///
/// Placeholders in the input stay, and redacting the result changes nothing.
pub fn redact_transcript(turns: &[&str]) -> Vec<String> {
    /// A call settles in two or three; the limit keeps the time linear for any input.
    const MAX_PASSES: usize = 8;
    let mut turns: Vec<String> = turns.iter().map(|&turn| turn.to_owned()).collect();
    for _ in 0..MAX_PASSES {
        // The first reading learns the values, so that the second finds them before their cues.
        let (_, known) = replay(&turns, Known::default());
        let (redacted, _) = replay(&turns, known);
        if redacted == turns {
            break;
        }
        turns = redacted;
    }
    turns
}

fn replay(turns: &[String], known: Known) -> (Vec<String>, Known) {
    let mut redactor = Redactor { known, ..Redactor::default() };
    let mut redacted: Vec<String> = Vec::with_capacity(turns.len());
    for (index, turn) in turns.iter().enumerate() {
        redacted.push(redactor.redact(turn));
        let is_last = index + 1 == turns.len();
        for released in if is_last { redactor.finish() } else { redactor.take_released() } {
            redacted[index - released.turns_ago] = released.text;
        }
    }
    (redacted, redactor.known)
}

/// An earlier turn whose digits proved harmless.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Released {
    /// Counts calls to [`Redactor::redact`], 0 being the latest.
    pub turns_ago: usize,
    /// The whole turn, as it should now read.
    pub text: String,
}

/// Redacts one call. It keeps secrets in memory to know them again, and `Debug` shows none.
///
/// ```
/// let mut call = ghost_policy::Redactor::default();
/// assert_eq!(call.redact("4471 9023"), "[digits]");
/// call.redact("That's your reference. What's the card number?");
/// assert_eq!(call.take_released()[0].text, "4471 9023");
/// assert_eq!(call.redact("It's four one double one"), "It's [card number]");
/// ```
#[derive(Clone, Default)]
pub struct Redactor {
    dialogue: Dialogue,
    /// The dialogue as it stood before each of the latest turns.
    history: VecDeque<Dialogue>,
    known: Known,
    turns: usize,
    held: Vec<Held>,
    released: VecDeque<Held>,
}

/// A turn with suspect digits.
#[derive(Clone)]
struct Held {
    turn: usize,
    text: String,
    /// Those that stay if the digits are harmless.
    masks: Vec<Mask>,
}

impl Redactor {
    /// Redacts the next turn. Pass the turns of both speakers, once each and in order.
    pub fn redact(&mut self, text: &str) -> String {
        if self.history.len() == REMEMBERED_TURNS {
            self.history.pop_front();
        }
        self.history.push_back(self.dialogue.clone());
        let mut reading = self.dialogue.read(&Utterance::parse(text), &mut self.known);
        self.turns += 1;
        match reading.verdict {
            None => self.hold(self.turns, text, &reading.masks),
            Some(verdict) => {
                self.settle(verdict);
                settle_masks(&mut reading.masks, verdict);
            }
        }
        mask::apply(text, reading.masks)
    }

    /// Redacts a second hearing of a turn, which replaces the first if that is still held.
    pub fn redact_again(&mut self, turns_ago: usize, text: &str) -> String {
        let turn = self.turns.saturating_sub(turns_ago);
        let mut then = self.history.iter().rev().nth(turns_ago).unwrap_or(&self.dialogue).clone();
        let mut reading = then.read(&Utterance::parse(text), &mut self.known);
        self.held.retain(|held| held.turn != turn);
        self.released.retain(|held| held.turn != turn);
        let is_taking_card = self.dialogue.is_taking_card();
        if turns_ago < ANSWERING_TURNS {
            self.dialogue.expect_as_well(then);
        }
        match reading.verdict {
            Some(verdict) => settle_masks(&mut reading.masks, verdict),
            None if is_taking_card => settle_masks(&mut reading.masks, Verdict::Card),
            None if self.dialogue.has_suspect_digits() => self.hold(turn, text, &reading.masks),
            None => settle_masks(&mut reading.masks, Verdict::Harmless),
        }
        mask::apply(text, reading.masks)
    }

    /// The earlier turns that can now be shown. Call it after each [`Self::redact`].
    pub fn take_released(&mut self) -> Vec<Released> {
        let release = |Held { turn, text, mut masks }| {
            masks.extend(self.known.find(&Utterance::parse(&text)));
            Released { turns_ago: self.turns - turn, text: mask::apply(&text, masks) }
        };
        std::mem::take(&mut self.released).into_iter().map(release).collect()
    }

    /// Ends the call, and returns the turns that were still held and are harmless.
    pub fn finish(&mut self) -> Vec<Released> {
        let verdict = self.dialogue.finish();
        self.settle(verdict);
        self.take_released()
    }

    /// Masks this value from now on as `[secret]`, however it is cased, spaced or spelled.
    ///
    /// A value of fewer than three letters and digits is ignored.
    pub fn withhold(&mut self, value: &str) {
        self.known.withhold(None, value);
    }

    /// Masks this value from now on as `[label]`. Its single words are not masked by themselves.
    pub fn withhold_as(&mut self, label: &str, value: &str) {
        self.known.withhold(Some(label), value);
    }

    /// Redacts text that is no turn, such as a hint or a prompt, line by line.
    pub fn scrub(&self, text: &str) -> String {
        text.split('\n').map(|line| self.redact_alone(line)).collect::<Vec<_>>().join("\n")
    }

    fn redact_alone(&self, text: &str) -> String {
        let mut dialogue = Dialogue::default();
        let mut reading = dialogue.read(&Utterance::parse(text), &mut self.known.clone());
        settle_masks(&mut reading.masks, reading.verdict.unwrap_or_else(|| dialogue.finish()));
        mask::apply(text, reading.masks)
    }

    fn hold(&mut self, turn: usize, text: &str, masks: &[Mask]) {
        if masks.iter().any(|mask| mask.secret == Secret::Suspect) {
            let mut masks = masks.to_vec();
            settle_masks(&mut masks, Verdict::Harmless);
            self.held.push(Held { turn, text: text.to_owned(), masks });
        }
    }

    fn settle(&mut self, verdict: Verdict) {
        let held = std::mem::take(&mut self.held);
        if verdict == Verdict::Harmless {
            self.released.extend(held);
            // For a caller that never takes them.
            self.released.drain(..self.released.len().saturating_sub(REMEMBERED_TURNS));
        }
    }
}

fn settle_masks(masks: &mut Vec<Mask>, verdict: Verdict) {
    masks.retain(|mask| mask.secret != Secret::Suspect || verdict == Verdict::Card);
    for mask in masks.iter_mut().filter(|mask| mask.secret == Secret::Suspect) {
        mask.secret = Secret::Card;
    }
}

impl fmt::Debug for Redactor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redactor").field("turns", &self.turns).finish_non_exhaustive()
    }
}
