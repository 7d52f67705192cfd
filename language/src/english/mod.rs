//! Everything that knows English: reading it, and writing hints in it.
//!
//! Phrases are data (`cues.txt`, `conditions.txt`). The grammar of numbers and dates, and the
//! wording, are code. Another language is a sibling of this module with the same few functions.

mod claims;
mod clauses;
mod goal;
mod labels;
mod limits;
mod menu;
mod musts;
mod roles;
mod text;
mod things;

pub mod figures;
pub mod report;
pub mod show;
pub mod wording;

pub use figures::continues_number;
pub use goal::read_goal;
pub use labels::{is_term_label, read_fact, spoken_digits};
pub use menu::menu_options;
pub use numbers::{digits_of, is_figure};
pub use text::{Pause, Text, is_proper_noun};

use self::figures::{calendar, money, numbers};
use crate::reading::{Context, Reading};

pub fn read(text: &Text, context: &Context) -> Reading {
    clauses::assemble(text, figures::find(text, context), context)
}

/// The key of the condition headed `[fee]` in `conditions.txt`.
pub const FEE: &str = "fee";
