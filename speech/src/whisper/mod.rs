//! Speech to text with Whisper.
//!
//! Whisper always looks at 30 s, and repeats itself when given less. So the encoder runs on the
//! utterance and a little silence, and the decoder is shown the rest of the window from a
//! *silent tail* that was encoded once, at load.

mod decoder;
mod encoder;
mod layer;
mod mel;
mod search;
mod tokens;

use std::path::Path;
use std::sync::atomic::AtomicBool;

use self::decoder::{Decoder, Heard};
use self::encoder::Encoder;
use self::mel::Mel;
use self::search::{Reading, Search};
use self::tokens::{Token, Tokens};
use crate::transformer::{Memory, Weights};
use crate::{LoadError, Prompt, SPEECH_RATE, Transcript};

const SECOND: usize = SPEECH_RATE as usize;
/// Samples that one position of the encoder stands for.
const POSITION: usize = 2 * mel::HOP;
/// Positions in Whisper's window.
const WINDOW: usize = 30 * SECOND / POSITION;
/// Positions of silence that are encoded with an utterance, so that it is heard to end.
const PADDING: usize = SECOND / 2 / POSITION;
/// Neighbouring positions of the tail are so alike that one can stand for this many.
const TAIL_STRIDE: usize = 16;

/// Samples up to which an utterance is lengthened with its context.
const SPAN: usize = 6 * SECOND;
/// Below this confidence, a reading in context is checked against one without.
const DOUBTFUL: f32 = 0.45;

/// A loaded Whisper model. Any number of threads may use it at once.
pub struct Recogniser {
    mel: Mel,
    encoder: Encoder,
    decoder: Decoder,
    tokens: Tokens,
    /// What each layer of the decoder sees of a silent window, at every `TAIL_STRIDE`th position.
    tail: Vec<Memory>,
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
        let weights =
            Weights::open(&folder.join("model.safetensors"), "model.", "encoder.conv1.bias")?;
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
        let samples = &samples[..samples.len().min(WINDOW * POSITION)];
        if !samples.iter().any(|sample| sample.is_normal()) {
            return None;
        }
        let names = self.tokens.names(&prompt.vocabulary);
        let read = |audio: &[f32], said: &[Token]| {
            let search = Search {
                decoder: &self.decoder,
                tokens: &self.tokens,
                heard: self.hear(audio, PADDING, cancel)?,
                seconds: samples.len() as f32 / SECOND as f32,
                names: &names,
                cancel,
            };
            search.read(said)
        };

        let (earlier, said) = prompt.context.within(SPAN.saturating_sub(samples.len()));
        let in_context = (!earlier.is_empty())
            .then(|| read(&[&earlier, samples].concat(), &self.tokens.encode(&said)))
            .flatten()
            .filter(|reading| reading.transcript.language.is_none());
        if let Some(Reading { transcript, .. }) = &in_context
            && transcript.confidence >= DOUBTFUL
        {
            return Some(transcript.clone());
        }
        // The context is speech, so only the utterance alone can show whether it is speech too.
        let alone = read(samples, &[]).filter(Reading::is_believable)?.transcript;
        let in_context = in_context.map(|reading| reading.transcript);
        let better = |other: &Transcript| other.confidence > alone.confidence;
        Some(in_context.filter(|other| alone.language.is_none() && better(other)).unwrap_or(alone))
    }

    /// Encodes `samples` and `padding` positions of silence, and adds the tail for the rest.
    fn hear(&self, samples: &[f32], padding: usize, cancel: &AtomicBool) -> Option<Heard> {
        let positions = (samples.len() / POSITION + padding).next_multiple_of(TAIL_STRIDE);
        let positions = positions.min(WINDOW);
        let audio = self.encoder.encode(&self.mel.spectrogram(samples, 2 * positions), cancel)?;
        let mut layers = self.encoder.memories(&audio);
        for (memory, tail) in layers.iter_mut().zip(&self.tail) {
            memory.append_from(tail, positions.div_ceil(TAIL_STRIDE));
        }
        Some(Heard { layers, tail_start: positions, tail_weight: TAIL_STRIDE as f32 })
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

#[cfg(test)]
mod tests {
    use super::tokens::{ENGLISH, NO_TIMESTAMPS, START, TRANSCRIBE};
    use super::*;
    use crate::Synthesiser;
    use crate::models::{Cache, Model};

    #[tokio::test]
    async fn the_silent_tail_reads_as_the_full_window_does() {
        let fetch = async |model| Cache::new(None).fetch(model, |_, _| {}).await.unwrap();
        let whisper = Recogniser::load(&fetch(Model::WhisperBase).await).unwrap();
        let voice = Synthesiser::load(&fetch(Model::Voice).await).unwrap();
        let cancel = &AtomicBool::new(false);
        let Recogniser { decoder, tokens, .. } = &whisper;
        let line = "Thank you for waiting, the room is ready.";
        let audio = voice.speak(line).unwrap().resampled(SPEECH_RATE);
        let samples: Vec<f32> = audio.samples.iter().map(|&s| f32::from(s) / 32768.0).collect();
        let hear = |padding| whisper.hear(&samples, padding, cancel).unwrap();
        let (full, tailed) = (hear(WINDOW), hear(PADDING));
        let trimmed = Heard { tail_weight: 1e-30, ..hear(PADDING) };

        let lead = [START, ENGLISH, TRANSCRIBE, NO_TIMESTAMPS].into_iter();
        let text: Vec<_> = lead.chain(tokens.encode(&format!(" {line}"))).collect();
        let states = |heard| decoder.read(&text, &mut decoder.start(), heard);
        let error = |heard| {
            let differences = states(heard).into_iter().zip(states(&full)).map(|(a, b)| a - b);
            differences.map(|difference| difference * difference).sum::<f32>()
        };
        let (with_tail, without) = (error(&tailed), error(&trimmed));
        assert!(with_tail < 0.6 * without, "{with_tail} against {without}");

        let [full, tailed] = [full, tailed].map(|heard| {
            let search = Search { decoder, tokens, heard, seconds: 4.0, names: &[], cancel };
            search.read(&[]).unwrap().transcript.text.to_lowercase().replace([',', '.'], "")
        });
        assert_eq!([full, tailed], ["thank you for waiting the room is ready"; 2]);
    }
}
