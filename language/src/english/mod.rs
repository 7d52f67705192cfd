//! Everything that knows English: reading it, and writing hints in it.
//!
//! What a clause does is learnt from `examples/`. Classes of words are data (`lexicon.txt`,
//! `conditions.txt`, `subjects.txt`). The grammar of figures and the wording are code. Another
//! language is a sibling of this module with the same few functions.

mod facts;
mod goal;
mod keywords;
mod lexicon;
mod menu;
mod reader;
mod text;

pub mod doubt;
pub mod features;
pub mod figures;
pub mod line;
pub mod report;
pub mod show;
pub mod suggestion;
pub mod utterance;
pub mod wording;

pub(crate) use self::facts::{is_term_label, read_fact, spoken_digits};
pub(crate) use self::goal::read_goal;
pub(crate) use self::keywords::Keywords;
pub(crate) use self::lexicon::Class;
pub use self::reader::{Check, Judgement, checks, goes_on, guess_speaker, read, values_in, weigh};
pub use self::text::{Pause, Text};
