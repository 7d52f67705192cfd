//! Everything that knows English: reading it, and writing hints in it.
//!
//! Phrases are data (`cues.txt`, `conditions.txt`). The grammar of numbers and dates, and the
//! wording, are code. Another language is a sibling of this module with the same few functions.

mod bare;
mod calendar;
mod claims;
mod clauses;
mod clock;
mod figures;
mod goal;
mod labels;
mod limits;
mod menu;
mod money;
mod musts;
mod numbers;
mod roles;
mod text;
mod things;

pub(crate) mod report;
pub(crate) mod show;
pub(crate) mod wording;

pub(crate) use figures::continues_number;
pub(crate) use goal::read_goal;
pub(crate) use labels::{is_term_label, read_fact, spoken_digits};
pub(crate) use menu::menu_options;
pub(crate) use numbers::{digits_of, is_figure};
pub(crate) use text::{Pause, Text, is_proper_noun};

use crate::reading::{Context, Reading};

pub(crate) fn read(text: &Text, context: &Context) -> Reading {
    clauses::assemble(text, figures::find(text, context), context)
}

/// The key of the condition headed `[fee]` in `conditions.txt`.
pub(crate) const FEE: &str = "fee";
