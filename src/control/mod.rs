//! What can be asked of Ghost, and its typed answers. Every surface comes through here, so parsing,
//! policy and wording exist once.

pub mod actions;
pub mod agents;
pub mod commands;
pub mod devices;
pub mod draft;
pub mod export;
pub mod forget;
pub mod gateway;
pub mod handoff;
pub mod history;
pub mod links;
pub mod memory;
pub mod queries;
mod reply;
pub mod request;
pub mod retention;
pub mod sms;
pub mod start;
pub mod wording;

use ghost_policy::{Role, Surface};

pub use self::actions::Action;
pub use self::queries::Query;
pub use self::reply::{Answer, Done, OnlyWords, Reply, Verdict};

/// In a path, in place of an id: the active call, else the latest.
pub const CURRENT: &str = "current";

/// Who is asking, and from where.
#[derive(Debug, Clone, Copy)]
pub struct Asker {
    pub role: Role,
    pub surface: Surface,
}

/// Something asked about one call.
pub enum CallRequest {
    Read(Query),
    Act(Action),
}
