//! What only a listener can know, asked at the end of a test.

use super::{Overlap, TestCallReport};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    Heard,
    Overlap,
    Mixes,
    Leaks,
    Keypad,
    /// Asked just after Ghost has played keys.
    SentKeys,
}

impl Question {
    pub fn words(self) -> &'static str {
        match self {
            Self::Heard => "Did a whisper repeat what you said? Press 1 for yes, or 2 for no.",
            Self::Overlap => {
                "Press 1 if the counting finished before the last whisper. 2 if the last whisper \
                 cut it off. 3 if there was no last whisper. 4 if they played together."
            }
            Self::Mixes => {
                "Could you still hear the other person during the whispers? Press 1 for yes, or 2 \
                 for no."
            }
            Self::Leaks => {
                "While you were talking, did you hear a computer's voice? Press 1 for yes, or 2 \
                 for no."
            }
            Self::Keypad => {
                "Did you hear the other person's key tones? Press 1 for yes, or 2 for no."
            }
            Self::SentKeys => "Did you hear three tones just now? Press 1 for yes, or 2 for no.",
        }
    }

    pub fn record(self, key: &str, report: &mut TestCallReport) {
        let yes = matches!(key, "1" | "2").then_some(key == "1");
        match self {
            Self::Heard => report.whisper_heard = yes,
            Self::Mixes => report.whisper_mixes = yes,
            Self::Leaks => report.whisper_leaks = yes,
            Self::Keypad => report.keypad_reaches = yes,
            Self::SentKeys => report.sent_keys_reach = yes,
            Self::Overlap => {
                report.overlap = match key {
                    "1" => Some(Overlap::Queues),
                    "2" => Some(Overlap::Replaces),
                    "3" => Some(Overlap::IsLost),
                    "4" => Some(Overlap::Mixes),
                    _ => None,
                }
            }
        }
    }
}
