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
//! Words become a `Reading`, readings update the `Ledger`, reflexes compare the ledger with the
//! [`Goal`] and yield a `Point`, and the point becomes words again. Only the `english` module, at
//! both ends, knows a language.

pub mod call;
pub mod sms;

mod advisor;
mod ledger;
mod model;
mod reflex;
mod summary;

pub use ghost_language::line;
use ghost_language::{advice, english, facts, goal, reading, utterance, value};

pub use advice::{Advice, HintKind, Outcome, Silence, Speaker, Turn, Verdict, Want, WantStatus};
pub use advisor::Advisor;
pub use facts::{Facts, FactsError};
pub use goal::{Goal, GoalError};
pub use model::{ModelPrompt, Rejection};
pub use summary::{Closing, Evidence, Gap, Summary, Terms};
pub use utterance::{
    contains_phrase, guess_speaker, is_echo, looks_foreign, says_the_same, sounds_complete,
};
