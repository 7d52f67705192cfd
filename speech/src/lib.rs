//! Hearing and speaking, in process.
//!
//! Audio flows one way: [`mulaw`] or [`recording`] gives samples, an [`EchoCanceller`] takes the
//! other side out of them, a [`Segmenter`] cuts them into utterances, and a [`Recogniser`] turns
//! each into text, which [`Parakeet`] may then better. A [`Synthesiser`] turns text into [`Audio`].
//! [`Entailment`] judges whether one sentence follows from another. Each model loads from a folder
//! that [`models::Cache`] fills.

mod agreement;
mod audio;
mod bands;
mod echo;
mod entailment;
pub mod models;
pub mod mulaw;
mod parakeet;
mod prompt;
pub mod recording;
mod resampler;
mod segmenter;
mod transcript;
mod transformer;
mod voice;
mod whisper;

pub use agreement::has_number;
pub use audio::{Audio, WavError};
pub use echo::{Duplex, EchoCanceller};
pub use entailment::{Entailment, Verdict};
pub use models::LoadError;
pub use parakeet::Parakeet;
pub use prompt::{Context, Prompt};
pub use resampler::Resampler;
pub use segmenter::{Activity, Distance, Profile, RoomVoices, Segmenter, Timbre, Utterance};
pub use transcript::Transcript;
pub use voice::{SpeakError, Synthesiser};
pub use whisper::{Recogniser, on_one_thread};

/// Samples a second on a phone line.
pub const LINE_RATE: u32 = 8_000;
/// Samples a second in an [`Utterance`], which is what the recognisers were trained on.
pub const SPEECH_RATE: u32 = 16_000;
