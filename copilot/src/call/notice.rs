//! Things the user is told about the call itself. They are not hints, and spend none.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    /// A person came on after a menu, a hold or a transfer.
    Person,
    /// The same, when the user has already noticed.
    Recap,
    LastTime,
    Machine,
    CannotHear,
    HintCap,
    ListeningEndsSoon,
    ListeningEnded,
    CallEndsSoon,
    VoiceStack,
    Overloaded,
    Failed,
    /// Events cannot be stored, and are only in memory.
    NotSaved,
    Saved,
    /// About the language model.
    Model,
}

impl NoticeKind {
    /// What is whispered, for those that someone with only a phone must not miss.
    pub(super) fn cue(self) -> Option<&'static str> {
        match self {
            Self::Person => Some("Someone is on the line"),
            Self::CannotHear => Some("Ghost cannot hear the call"),
            Self::HintCap => Some("That was the last hint"),
            Self::ListeningEndsSoon => Some("Ghost stops listening soon"),
            Self::ListeningEnded => Some("Ghost has stopped listening"),
            Self::CallEndsSoon => Some("This call ends soon"),
            Self::NotSaved => Some("This call is not being saved"),
            Self::Recap
            | Self::LastTime
            | Self::Machine
            | Self::VoiceStack
            | Self::Overloaded
            | Self::Failed
            | Self::Saved
            | Self::Model => None,
        }
    }

    pub(super) fn quotes_the_call(self) -> bool {
        matches!(self, Self::Person | Self::Recap)
    }
}
