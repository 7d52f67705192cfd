//! Speech to text with Whisper.
//!
//! Whisper always looks at 30 s, and repeats itself when given less. So the encoder runs on the
//! utterance and a little silence, and the decoder is shown the rest of the window from a
//! *silent tail* that was encoded once, at load.

mod attention;
mod decoder;
mod encoder;
mod linear;
mod mel;
mod search;
mod tokens;
mod weights;

use std::path::Path;
use std::sync::atomic::AtomicBool;

use self::attention::Memory;
use self::decoder::{Decoder, Heard};
use self::encoder::Encoder;
use self::mel::Mel;
use self::tokens::Tokens;
use self::weights::Weights;
use crate::{LoadError, SPEECH_RATE};

const SECOND: usize = SPEECH_RATE as usize;
/// Samples that one position of the encoder stands for.
const POSITION: usize = 2 * mel::HOP;
/// Positions in Whisper's window.
const WINDOW: usize = 30 * SECOND / POSITION;
/// Positions of silence that are encoded with an utterance, so that it is heard to end.
const PADDING: usize = SECOND / POSITION;
/// Neighbouring positions of the tail are so alike that one can stand for this many.
const TAIL_STRIDE: usize = 16;

/// A loaded Whisper model. Any number of threads may use it at once.
pub struct Recogniser {
    mel: Mel,
    encoder: Encoder,
    decoder: Decoder,
    tokens: Tokens,
    /// What each layer of the decoder sees of a silent window, at every `TAIL_STRIDE`th position.
    tail: Vec<Memory>,
}

/// What is known before an utterance is heard.
#[derive(Clone, Debug, Default)]
pub struct Prompt {
    /// Names that may come up. Entries with digits are ignored: they would be heard in noise.
    pub vocabulary: Vec<String>,
    /// What was said just before.
    pub context: String,
}

/// What an utterance said.
#[derive(Clone, Debug, PartialEq)]
pub struct Transcript {
    pub text: String,
    /// The geometric mean of the tokens' probabilities, from 0 to 1.
    pub confidence: f32,
    /// A code such as `es`, only when the speech is clearly not English. The text is then in that
    /// language.
    pub language: Option<String>,
}

/// Runs `work` with all its recognition on one thread of its own, leaving the shared threads to
/// more urgent work.
pub fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).thread_name(|_| "hearing".into());
    match pool.build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

impl Recogniser {
    /// Loads `model.safetensors` and `tokenizer.json` of a multilingual Whisper, tiny to medium.
    pub fn load(folder: &Path) -> Result<Self, LoadError> {
        let weights = Weights::open(&folder.join("model.safetensors"))?;
        let mut recogniser = Self {
            mel: Mel::new(),
            encoder: Encoder::load(&weights)?,
            decoder: Decoder::load(&weights)?,
            tokens: Tokens::load(&folder.join("tokenizer.json"))?,
            tail: Vec::new(),
        };
        recogniser.tail = recogniser.silent_tail();
        Ok(recogniser)
    }

    /// The words in up to 30 s of 16 kHz `samples`. `None` if there are none, or once `cancel`
    /// is set.
    pub fn transcribe(
        &self,
        samples: &[f32],
        prompt: &Prompt,
        cancel: &AtomicBool,
    ) -> Option<Transcript> {
        self.transcribe_padded(samples, PADDING, prompt, cancel)
    }

    fn transcribe_padded(
        &self,
        samples: &[f32],
        padding: usize,
        prompt: &Prompt,
        cancel: &AtomicBool,
    ) -> Option<Transcript> {
        let samples = &samples[..samples.len().min(WINDOW * POSITION)];
        if !samples.iter().any(|sample| sample.is_normal()) {
            return None;
        }
        let positions = (samples.len() / POSITION + padding).next_multiple_of(TAIL_STRIDE);
        let positions = positions.min(WINDOW);
        let audio = self.encoder.encode(&self.mel.spectrogram(samples, 2 * positions), cancel)?;

        let mut layers = self.encoder.memories(&audio);
        for (memory, tail) in layers.iter_mut().zip(&self.tail) {
            memory.append_from(tail, positions.div_ceil(TAIL_STRIDE));
        }
        let heard = Heard { layers, tail_start: positions, tail_weight: TAIL_STRIDE as f32 };
        let seconds = samples.len() as f32 / SECOND as f32;
        search::Search { decoder: &self.decoder, tokens: &self.tokens, heard, seconds, cancel }
            .transcribe(prompt)
    }

    fn silent_tail(&self) -> Vec<Memory> {
        // The spectrogram is floored relative to its peak, so silence has the level that it has
        // after speech only when something loud comes first.
        let mut state = 1u32;
        let noise = std::iter::repeat_with(|| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            0.3 * (state as i32 as f32 / i32::MAX as f32)
        });
        let noise: Vec<f32> = noise.take(SECOND / 2).collect();
        let spectrogram = self.mel.spectrogram(&noise, 2 * WINDOW);
        let window = self.encoder.encode(&spectrogram, &AtomicBool::new(false));
        let window = window.expect("nothing cancels it");
        let rows = window.chunks(window.len() / WINDOW).step_by(TAIL_STRIDE);
        self.encoder.memories(&rows.flatten().copied().collect::<Vec<_>>())
    }
}
