//! What a test call has shown.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// What a test has shown so far; `None` is not known. It holds no phone number and nobody's words.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TestCallReport {
    pub started_at: Timestamp,
    pub call_sid: Option<String>,
    pub accepted: bool,
    pub streamed: bool,
    pub words_heard: Option<usize>,
    /// Whether Twilio fetches an announcement for a participant who is alone.
    pub announces_alone: Option<bool>,
    pub announcement_error: Option<u32>,
    pub announcement_end_reported: Option<bool>,
    pub audio_fetch_signed: Option<bool>,
    pub stream_survives_new_twiml: Option<bool>,
    pub whisper_heard: Option<bool>,
    pub overlap: Option<Overlap>,
    pub delay: Option<Delay>,
    /// A second person was on the call. Only they can settle the rest.
    pub two_phones: bool,
    /// The user still heard the other party during a whisper.
    pub whisper_mixes: Option<bool>,
    /// The other party heard something of a whisper.
    pub whisper_leaks: Option<bool>,
    /// Keys on the user's phone reached the other party.
    pub keypad_reaches: Option<bool>,
    /// Keys that Ghost sent did.
    pub sent_keys_reach: Option<bool>,
    /// Why it stopped early.
    pub error: Option<String>,
}

/// What an announcement does while another is playing.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Overlap {
    Queues,
    Replaces,
    IsLost,
    Mixes,
}

/// From the last word reaching the gateway to Twilio fetching the whisper.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Delay {
    pub recognition_ms: u64,
    pub synthesis_ms: u64,
    pub twilio_ms: u64,
}
