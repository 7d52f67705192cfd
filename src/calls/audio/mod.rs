//! The way from one side's audio to a call's turns.

mod input;
mod transcription;

pub use self::input::AudioInput;
pub use self::transcription::Speakers;
