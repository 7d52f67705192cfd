use std::{
    fmt,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::SAMPLE_RATE;

/// One thing that a person heard on their phone.
#[derive(Clone, Debug)]
pub struct Heard {
    /// When it began.
    pub at: Instant,
    /// How it reached them.
    pub via: Via,
    /// What it was.
    pub sound: Sound,
}

/// How a sound reached a phone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    /// The leg's own TwiML, or Twilio itself.
    Call,
    /// The `waitUrl` of a conference that has not started.
    Waiting,
    /// The conference's mix: other people, and beeps.
    Conference,
    /// An announcement to this participant alone: a whisper.
    ParticipantAnnouncement,
    /// An announcement to the whole conference.
    ConferenceAnnouncement,
}

/// A sound on a phone line.
#[derive(Clone, PartialEq, Eq)]
pub enum Sound {
    /// Text read out by `<Say>`, or one of Twilio's own notices.
    Text(String),
    /// Audio fetched from the application.
    Audio {
        /// Its public URL.
        url: String,
        /// Its samples, at 8 kHz.
        samples: Arc<[i16]>,
    },
    /// Key tones.
    Digits(String),
    /// Someone entering or leaving the conference.
    Beep,
    /// Twilio's default wait music.
    Music,
    /// Another person speaking.
    Speech {
        /// Their number.
        from: String,
        /// How long they spoke.
        duration: Duration,
    },
}

impl Heard {
    /// The words, if Twilio read them out.
    pub fn text(&self) -> Option<&str> {
        match &self.sound {
            Sound::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The samples, if this was fetched audio.
    pub fn samples(&self) -> Option<&[i16]> {
        match &self.sound {
            Sound::Audio { samples, .. } => Some(samples),
            _ => None,
        }
    }
}

impl Sound {
    /// How long it lasts in real time. Music, which has no end, counts as nothing.
    pub fn duration(&self) -> Duration {
        const SPOKEN_CHARACTER: Duration = Duration::from_millis(65);
        const KEY_TONE: Duration = Duration::from_millis(200);
        match self {
            Self::Text(text) => SPOKEN_CHARACTER * text.chars().count() as u32,
            Self::Audio { samples, .. } => duration_of(samples.len()),
            Self::Digits(digits) => digits
                .chars()
                .map(|key| match key {
                    'w' => Duration::from_millis(500),
                    'W' => Duration::from_secs(1),
                    _ => KEY_TONE,
                })
                .sum(),
            Self::Beep => KEY_TONE,
            Self::Music => Duration::ZERO,
            Self::Speech { duration, .. } => *duration,
        }
    }
}

// Written out so that a failing test does not print every sample.
impl fmt::Debug for Sound {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(formatter, "Text({text:?})"),
            Self::Audio { url, .. } => write!(formatter, "Audio({url}, {:?})", self.duration()),
            Self::Digits(digits) => write!(formatter, "Digits({digits})"),
            Self::Beep => formatter.write_str("Beep"),
            Self::Music => formatter.write_str("Music"),
            Self::Speech { from, duration } => write!(formatter, "Speech({from}, {duration:?})"),
        }
    }
}

pub(crate) fn duration_of(samples: usize) -> Duration {
    Duration::from_micros(samples as u64 * 1_000_000 / u64::from(SAMPLE_RATE))
}
