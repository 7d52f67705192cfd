//! What goes to a language model, and what comes back.

use std::fmt;
use std::time::Duration;

use ghost_language::english::suggestion::brief;
use serde_json::Value;

use super::answer;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Question {
    /// What is in the goal. It is asked while the phone rings.
    Agenda,
    /// What the turn with this index does, and whether it calls for a hint.
    Turn(usize),
    /// What came of the call.
    Summary,
}

/// One chat completion to be made.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelPrompt {
    pub question: Question,
    /// The call, as JSON. What changes least comes first, so that providers can cache it.
    pub user: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelReply {
    pub question: Question,
    /// An error is the cause and the fix, for the user, without a full stop.
    pub result: Result<Completion, String>,
}

/// What a model wrote, unchecked.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Completion {
    pub text: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Question {
    /// How long the summary waits for the model.
    pub const SUMMARY_PATIENCE: Duration = Duration::from_secs(20);

    pub fn system(self) -> &'static str {
        match self {
            Self::Agenda => brief::AGENDA,
            Self::Turn(_) => brief::TURN,
            Self::Summary => brief::SUMMARY,
        }
    }

    /// The JSON Schema of the answer, in the strict form that providers enforce.
    pub fn schema(self) -> Value {
        match self {
            Self::Agenda => answer::agenda_schema(),
            Self::Turn(_) => answer::turn_schema(),
            Self::Summary => answer::summary_schema(),
        }
    }

    /// Room for the longest answer that is of use.
    pub fn max_tokens(self) -> u32 {
        match self {
            Self::Agenda | Self::Turn(_) => 800,
            Self::Summary => 3000,
        }
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agenda => f.write_str("agenda"),
            Self::Turn(index) => write!(f, "turn {index}"),
            Self::Summary => f.write_str("summary"),
        }
    }
}
