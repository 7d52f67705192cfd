//! What the user has chosen about a call's behaviour.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Mode;

#[derive(Debug, Clone)]
pub struct Settings {
    pub user_name: Option<String>,
    pub hint_mode: HintMode,
    /// Words of the user's own that ask for a hint.
    pub hint_phrase: Option<String>,
    /// `None` leaves it to the mode: automatic on a phone, else on request.
    pub whisper: Option<WhisperMode>,
    /// The user still hears the other party during a whisper, so it need not wait for their pause.
    pub whisper_mixes: bool,
    pub min_hint_interval: Duration,
    pub max_hints: usize,
    /// How long a language model may take, or `None` when there is none.
    pub model_timeout: Option<Duration>,
    /// Listening time, holds not counted.
    pub max_listening: Duration,
    pub max_call: Duration,
    pub announce_transcription: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HintMode {
    Auto,
    Tap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WhisperMode {
    Auto,
    Tap,
    Off,
}

impl Settings {
    /// No setting can bring hints closer together than this.
    pub const HINT_INTERVAL_FLOOR: Duration = Duration::from_secs(4);
    /// No setting can allow a call more hints than this.
    pub const HINT_CEILING: usize = 40;

    pub(super) fn hint_interval(&self) -> Duration {
        self.min_hint_interval.max(Self::HINT_INTERVAL_FLOOR)
    }

    pub(super) fn hint_cap(&self) -> usize {
        self.max_hints.min(Self::HINT_CEILING)
    }

    pub(super) fn whisper_in(&self, mode: Mode) -> WhisperMode {
        self.whisper.unwrap_or(match mode {
            Mode::Twilio => WhisperMode::Auto,
            Mode::Web | Mode::Room => WhisperMode::Tap,
        })
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            user_name: None,
            hint_mode: HintMode::Auto,
            hint_phrase: Some("let me think".to_owned()),
            whisper: None,
            whisper_mixes: false,
            min_hint_interval: Self::HINT_INTERVAL_FLOOR,
            max_hints: Self::HINT_CEILING,
            model_timeout: None,
            max_listening: Duration::from_secs(7200),
            max_call: Duration::from_secs(7200),
            announce_transcription: false,
        }
    }
}
