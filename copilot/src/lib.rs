//! The call state machine, hints and summary of Ghost Call, without I/O.
//!
//! An [`Advisor`] hears a call turn by turn and answers each with a hint or a reason for silence:
//!
//! ```
//! use ghost_copilot::{Advisor, Facts, Goal, Speaker, Turn, Verdict};
//!
//! let goal = Goal::parse("table for 4 on Friday or Sunday", None)?;
//! let mut advisor = Advisor::new(goal, Facts::default());
//! let text = "we only have Saturday".to_owned();
//! let Verdict::Hint(advice) = advisor.hear(Turn { speaker: Speaker::Them, text, t: 65.0 }) else {
//!     panic!("Saturday is not in the goal");
//! };
//! assert_eq!(advice.text, "they said Saturday only → ask for Friday or Sunday");
//! # Ok::<(), ghost_copilot::GoalError>(())
//! ```
//!
//! `ghost-language` turns words into a `Reading`. Readings update the `Ledger`, reflexes compare the
//! ledger with the agenda and yield a `Point`, and `ghost-language` puts the point in words. Nothing
//! here knows a language.

pub mod call;
pub mod model;
pub mod sms;

mod advisor;
mod ledger;
mod reflex;
mod summary;

pub use advisor::{Advisor, Doubt};
pub use ghost_language::advice::{
    Advice, HintKind, Outcome, Silence, Speaker, Turn, Verdict, Want, WantStatus,
};
pub use ghost_language::agenda::ItemKind;
pub use ghost_language::english::doubt::{join_stretches, may_break_after};
pub use ghost_language::english::report::without_days;
pub use ghost_language::english::utterance::{
    contains_phrase, is_echo, looks_foreign, says_the_same, sounds_complete,
};
pub use ghost_language::english::{Check, Judgement, guess_speaker, line};
pub use ghost_language::facts::{Facts, FactsError};
pub use ghost_language::goal::{Goal, GoalError};
pub use ghost_language::reading::{Reader, Reading};
pub use ghost_language::value::Per;
pub use ledger::{FigureStatus, ItemStatus};
pub use model::{ModelPrompt, Rejection};
pub use summary::{AgendaItem, Closing, Commitment, Evidence, Figure, Gap, Summary, Terms};
