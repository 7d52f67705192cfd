//! Speech to text with Parakeet TDT, the second hearing.
//!
//! It cannot be told the language, and takes a short English utterance for Spanish. So it hears one
//! after the speech before it, writes no other alphabet, and leans towards the first hearing.

mod attention;
mod decoder;
mod encoder;
mod expectation;
mod mel;
mod pieces;
mod search;
mod subsampling;
mod vote;

use std::path::Path;
use std::sync::atomic::AtomicBool;

use self::decoder::Decoder;
use self::encoder::Encoder;
use self::expectation::Expectation;
use self::mel::Mel;
use self::pieces::Pieces;
use self::search::Search;
use self::vote::Vote;
use crate::transformer::Weights;
use crate::{LoadError, Prompt, SPEECH_RATE, Transcript};

const SECOND: usize = SPEECH_RATE as usize;
/// Samples that one position of the encoder stands for.
const POSITION: usize = subsampling::FACTOR * mel::HOP;
/// Twice the longest utterance. Attention's work grows with the square of this.
const LONGEST: usize = 30 * SECOND;
/// Samples up to which an utterance is lengthened with its context.
const SPAN: usize = 5 * SECOND;
/// A longer utterance does as well without.
const LONGEST_WITH_CONTEXT: usize = 7 * SECOND / 2;
/// Less context than this is part of a word.
const LEAST_CONTEXT: usize = SECOND / 2;
/// Words of the context that the decoder reads first.
const CONTEXT_WORDS: usize = 8;
/// Below this confidence, a reading in context is pooled with those of the utterance alone.
const DOUBTFUL: f32 = 0.6;
/// The weight of the utterance alone in that pool, where the context's is 1.
const ALONE: f32 = 0.5;
const LANGUAGES: &str =
    "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk";

/// The loaded model. Any number of threads may use it at once.
pub struct Parakeet {
    mel: Mel,
    encoder: Encoder,
    decoder: Decoder,
    pieces: Pieces,
}

impl Parakeet {
    /// Loads `model.safetensors` and `tokenizer.json` of Parakeet TDT 0.6B v3.
    pub fn load(folder: &Path) -> Result<Self, LoadError> {
        let measure = "encoder.subsampling.linear.bias";
        let weights = Weights::open(&folder.join("model.safetensors"), "", measure)?;
        Ok(Self {
            mel: Mel::new(),
            encoder: Encoder::load(&weights)?,
            decoder: Decoder::load(&weights)?,
            pieces: Pieces::load(&folder.join("tokenizer.json"))?,
        })
    }

    /// Whether it can write the language with this code.
    pub fn knows(language: &str) -> bool {
        LANGUAGES.split(' ').any(|known| known == language)
    }

    /// The words in up to 30 s of 16 kHz `samples`. `None` if there are none, or once `cancel`
    /// is set.
    pub fn transcribe(
        &self,
        samples: &[f32],
        prompt: &Prompt,
        cancel: &AtomicBool,
    ) -> Option<Transcript> {
        let samples = &samples[..samples.len().min(LONGEST)];
        if samples.len() < POSITION || !samples.iter().any(|sample| sample.is_normal()) {
            return None;
        }
        let search = Search {
            decoder: &self.decoder,
            pieces: &self.pieces,
            barred: &self.pieces.barred(!prompt.is_foreign),
            expectation: &Expectation::new(prompt, samples.len()),
            cancel,
        };
        let read = |earlier: &[f32], said: &str| {
            let spectrogram = self.mel.spectrogram(&[earlier, samples].concat());
            let audio = self.encoder.encode(&spectrogram, cancel)?;
            let words: Vec<_> = said.split_whitespace().collect();
            let words = &words[words.len().saturating_sub(CONTEXT_WORDS)..];
            let said: Vec<_> = words.iter().flat_map(|word| self.pieces.encode(word)).collect();
            search.read(&said, &audio[earlier.len() / POSITION * decoder::WIDTH..])
        };

        let mut vote = Vote::default();
        let (earlier, said) = prompt.context.latest(SPAN.saturating_sub(samples.len()));
        let earlier = &earlier[earlier.len() % POSITION..];
        if samples.len() <= LONGEST_WITH_CONTEXT && earlier.len() >= LEAST_CONTEXT {
            let readings = read(earlier, &said)?;
            // In context, a word or two at the end are often passed over, which proves nothing.
            if readings.first().is_some_and(|best| best.text.contains(char::is_alphanumeric)) {
                vote.add(readings, 1.0);
            }
        }
        if vote.winner().is_none_or(|(_, share)| share < DOUBTFUL) {
            vote.add(read(&[], "")?, ALONE);
        }
        vote.transcript(&prompt.first_hearing)
    }
}
