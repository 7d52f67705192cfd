//! What is on the far end of the line, judged by its words.

use serde::{Deserialize, Serialize};

use super::lexicon::{Class, Marked};
use super::menu;

/// A person who says "hold on" and then talks for longer than this has not gone anywhere.
const MAX_WORDS_AFTER_HOLD: usize = 9;

/// What the other party's words reveal about the line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    Menu,
    /// A recording in a queue.
    Hold,
    Voicemail,
    /// A person asks the user to hold.
    PuttingOnHold,
    Transfer,
    /// A person introduces themself.
    Greeting,
    /// Clearly a live person.
    Conversation,
}

/// `None` when the words could come from a person or a recording.
pub fn classify(text: &str) -> Option<Sign> {
    sign(&Marked::new(text))
}

pub(super) fn sign(text: &Marked) -> Option<Sign> {
    let leaves =
        |class| text.hits_of(class).any(|hit| text.words.len() - hit.end <= MAX_WORDS_AFTER_HOLD);
    let introduces = text.own_name().is_some();
    let choices = menu::choices(text).len();
    Some(
        if text.has(Class::Voicemail)
            && !(text.has(Class::Menu) && text.has(Class::Queue))
            && !text.has(Class::Question)
            && choices < 2
        {
            Sign::Voicemail
        } else if text.has(Class::Menu) || choices >= 2 {
            Sign::Menu
        } else if text.has(Class::Queue)
            && !introduces
            && !text.has(Class::Bait)
            && !text.has(Class::Menace)
            && !text.has(Class::Question)
        {
            Sign::Hold
        } else if text.has(Class::Transfer) {
            Sign::Transfer
        } else if leaves(Class::PuttingOnHold) {
            Sign::PuttingOnHold
        } else if introduces || text.has(Class::Greeting) {
            Sign::Greeting
        } else if text.has(Class::Live) || text.has(Class::Question) {
            Sign::Conversation
        } else {
            return None;
        },
    )
}
