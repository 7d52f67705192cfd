//! Live calls: who is let in, the registry, each call's task and journal, and its audio.

mod admission;
mod audio;
mod clips;
mod cues;
mod downloads;
mod handle;
mod journal;
mod log;
mod phone;
mod plan;
mod registry;
mod supervisor;
mod task;
pub mod test_call;
#[cfg(test)]
mod tests;

pub use self::admission::Admission;
pub use self::audio::{AudioInput, Speakers, WORTH_NOTING};
pub use self::clips::Clip;
pub use self::downloads::prepare_optional_models;
pub use self::handle::{CallHandle, age, has_summary};
pub use self::log::{CallLog, no_call};
pub use self::phone::PhoneDriver;
pub use self::plan::{Plan, Start};
pub use self::registry::Registry;
pub use self::supervisor::Supervisor;
