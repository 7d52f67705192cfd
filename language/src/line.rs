//! What is on the far end of the line, judged by its words.

use serde::{Deserialize, Serialize};

use crate::english::{Text, menu_options};
use crate::goal::{Aims, Purpose};
use crate::reading::Cue;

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

#[derive(Debug, Clone, PartialEq)]
pub struct MenuOption {
    pub key: String,
    /// "For billing".
    pub label: String,
    pub keywords: Vec<String>,
    pub purposes: Vec<Purpose>,
    pub is_operator: bool,
}

/// `None` when the words could come from a person or a recording.
pub fn classify(text: &str) -> Option<Sign> {
    sign(&Text::new(text))
}

pub fn sign(text: &Text) -> Option<Sign> {
    let leaves =
        |cue| text.hits_of(cue).any(|hit| text.words.len() - hit.end <= MAX_WORDS_AFTER_HOLD);
    let introduces = text.own_name().is_some();
    Some(
        if text.has(Cue::Voicemail)
            && !(text.has(Cue::Menu) && text.has(Cue::Queue))
            && !text.has(Cue::Question)
            && menu_options(text).len() < 2
        {
            Sign::Voicemail
        } else if text.has(Cue::Menu) {
            Sign::Menu
        } else if text.has(Cue::Queue) && !introduces && !text.has(Cue::Question) {
            Sign::Hold
        } else if text.has(Cue::Transfer) {
            Sign::Transfer
        } else if leaves(Cue::PuttingOnHold) {
            Sign::PuttingOnHold
        } else if introduces || text.has(Cue::Greeting) {
            Sign::Greeting
        } else if text.has(Cue::Live) || text.has(Cue::Question) {
            Sign::Conversation
        } else {
            return None;
        },
    )
}

/// The option that fits the goal best, else the one that leads to a person.
pub fn best_option(options: Vec<MenuOption>, aims: &Aims) -> Option<MenuOption> {
    let akin = match aims.purpose {
        Purpose::Refund => Purpose::LowerBill,
        Purpose::Dine => Purpose::Book,
        purpose => purpose,
    };
    let fit = |option: &MenuOption| {
        let shared = option.keywords.iter().filter(|word| aims.keywords.contains(word)).count();
        4 * usize::from(option.purposes.contains(&aims.purpose))
            + 3 * usize::from(option.purposes.contains(&akin))
            + 2 * shared
            + usize::from(option.is_operator)
    };
    options.into_iter().rev().filter(|option| fit(option) > 0).max_by_key(fit)
}
