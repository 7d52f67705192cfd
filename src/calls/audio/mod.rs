//! The way from one side's audio to a call's turns.

mod dropouts;
mod input;
mod pending;
mod stretches;
mod transcription;

pub use self::input::AudioInput;
pub(super) use self::pending::PendingSpeech;
pub use self::transcription::{Speakers, WORTH_NOTING};
