//! What the plugin or an MCP client sends, and what it means.

use ghost_policy::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{chat, tools};
use crate::calls::Start;
use crate::control::{CallRequest, Reply, memory};
use crate::providers::hermes::Decision;
use crate::store::CallId;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Message {
    /// What was typed after `/ghost`.
    Chat {
        text: String,
        /// Whether the sender can post a ticker where this was typed.
        #[serde(default)]
        can_post: bool,
        /// Other people can read the answer.
        #[serde(default)]
        in_group: bool,
    },
    Tool {
        name: String,
        #[serde(default)]
        arguments: Value,
        #[serde(default)]
        can_post: bool,
    },
    /// Waits a while for a call's ticker to change from the one with this cursor.
    Ticker {
        session_id: CallId,
        #[serde(default)]
        cursor: u64,
    },
    /// Waits a while for news of a hand-off that the gateway is running.
    Handoff { session_id: CallId, answer: Option<Decision> },
}

pub enum Intent {
    Start(Start),
    /// `start`'s words, which may begin with a contact's name.
    StartTyped(Vec<String>),
    Memory(memory::MemoryRequest),
    Call(Option<CallId>, CallRequest),
    /// Show a call's ticker in this chat.
    Follow(Option<CallId>),
    Ticker(CallId, u64),
    HandOff {
        id: Option<CallId>,
        again: bool,
        answer: Option<Decision>,
    },
    AttendHandOff(CallId, Option<Decision>),
    /// Run `ghost` with these arguments, and answer with what it prints.
    Shell(Vec<String>),
}

impl Message {
    /// An `Err` is the whole answer, and may be a success, as help is.
    pub fn intent(&self) -> Result<Intent, Reply> {
        match self {
            Self::Chat { text, .. } => chat::read(text),
            Self::Tool { name, arguments, .. } => tools::read(name, arguments),
            Self::Ticker { session_id, cursor } => Ok(Intent::Ticker(session_id.clone(), *cursor)),
            Self::Handoff { session_id, answer } => {
                Ok(Intent::AttendHandOff(session_id.clone(), answer.clone()))
            }
        }
    }

    /// Whose token it travels with.
    pub fn role(&self) -> Role {
        if matches!(self, Self::Tool { .. }) { Role::Agent } else { Role::Owner }
    }

    pub fn is_in_group(&self) -> bool {
        matches!(self, Self::Chat { in_group: true, .. })
    }

    pub fn can_post(&self) -> bool {
        matches!(self, Self::Chat { can_post: true, .. } | Self::Tool { can_post: true, .. })
    }
}
