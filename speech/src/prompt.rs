//! What is known before an utterance is heard.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::SPEECH_RATE;

/// More speech than any model is given, in samples.
const REMEMBERED: usize = 10 * SPEECH_RATE as usize;
/// Four times what 10 s of speech comes to. A longer text cannot be what was said.
const MAX_TEXT_BYTES: usize = 800;

/// What is known before an utterance is heard.
#[derive(Clone, Default)]
pub struct Prompt {
    /// Names that may come up, whose spelling is then favoured. Common words and entries with
    /// digits are ignored, so that a day or a price is never heard because it was hoped for.
    pub vocabulary: Vec<String>,
    pub context: Context,
    /// For Parakeet: what Whisper made of the same utterance.
    pub first_hearing: String,
    /// For Parakeet, which cannot name a language: the utterance may not be English.
    pub is_foreign: bool,
}

/// The last things said on the same stream, as sound and as text. Cheap to clone.
///
/// A recogniser guesses badly at a second on its own. Hearing an utterance straight after the one
/// before shows it the voice, the line, the language and the subject.
#[derive(Clone, Default)]
pub struct Context {
    /// The newest first.
    utterances: VecDeque<(Arc<[f32]>, Arc<str>)>,
}

impl Context {
    /// Adds a finished utterance and its transcript. Older ones are forgotten.
    pub fn remember(&mut self, samples: &Arc<[f32]>, text: &str) {
        let text = text.trim();
        if samples.is_empty() || samples.len() > REMEMBERED || text.len() > MAX_TEXT_BYTES {
            return;
        }
        self.utterances.push_front((Arc::clone(samples), text.into()));
        while self.utterances.iter().map(|(samples, _)| samples.len()).sum::<usize>() > REMEMBERED {
            self.utterances.pop_back();
        }
    }

    /// The last `room` samples, and the text of every utterance that they reach into.
    pub(crate) fn latest(&self, room: usize) -> (Vec<f32>, String) {
        let (mut sound, mut said) = (Vec::new(), String::new());
        for (samples, text) in &self.utterances {
            if sound.len() < room {
                let end = &samples[samples.len().saturating_sub(room - sound.len())..];
                (sound, said) = ([end, &sound[..]].concat(), format!(" {text}{said}"));
            }
        }
        (sound, said)
    }

    /// The newest utterances that fit in `room` samples, joined in the order they were said.
    pub(crate) fn within(&self, room: usize) -> (Vec<f32>, String) {
        let (mut sound, mut said) = (Vec::new(), String::new());
        for (samples, text) in &self.utterances {
            if sound.len() + samples.len() <= room {
                // Without a stop, the next digits could be written into the last number.
                let stop = if text.ends_with(char::is_alphanumeric) { "." } else { "" };
                (sound, said) = ([samples, &sound[..]].concat(), format!(" {text}{stop}{said}"));
            }
        }
        (sound, said)
    }
}
