//! Text to speech with a Piper voice: text to words, words to phonemes, phonemes to sound.

mod numbers;
mod phonemes;
mod words;

use std::collections::HashMap;
use std::path::Path;

use rten::{Model, NodeId, Value};
use serde::Deserialize;

pub(crate) use self::numbers::number_named;
pub(crate) use self::words::is_date_word;
use crate::{Audio, LINE_RATE, LoadError};

/// About two minutes of speech, far more than anyone would sit through on a call.
const MAX_CHARACTERS: usize = 2_000;
/// Phonemes in one run of the model, whose time and memory grow faster than its input.
const MAX_PHONEMES: usize = 240;
/// How much the sound varies, how slowly it is spoken, and how much the rhythm varies. With no
/// variation the same text always gives the same sound.
const SCALES: [f32; 3] = [0.0, 1.0, 0.0];
/// The usual level of speech on a phone line, -20 dB, and the most that a peak may reach.
const LINE_LEVEL: f32 = 0.1;
const PEAK: f32 = 0.9;

/// A loaded voice. Any number of threads may use it at once.
pub struct Synthesiser {
    model: Model,
    inputs: [NodeId; 3],
    output: NodeId,
    config: Config,
}

/// Why a text could not be spoken.
#[derive(Debug, thiserror::Error)]
pub enum SpeakError {
    #[error("the text has nothing that an English voice can say")]
    NothingToSay,
    #[error("the text is too long to speak; keep it under {MAX_CHARACTERS} characters")]
    TooLong,
    #[error("the voice failed: {0}")]
    Model(String),
}

#[derive(Deserialize)]
struct Config {
    audio: AudioConfig,
    phoneme_id_map: HashMap<String, Vec<i32>>,
}

#[derive(Deserialize)]
struct AudioConfig {
    sample_rate: u32,
}

impl Synthesiser {
    /// Loads the `.onnx` file in `folder`, and the `.onnx.json` file beside it.
    pub fn load(folder: &Path) -> Result<Self, LoadError> {
        let files = folder.read_dir().map_err(|error| LoadError::new(folder, error))?;
        let files = files.filter_map(|entry| Some(entry.ok()?.path()));
        let path = files.filter(|path| path.extension().is_some_and(|kind| kind == "onnx")).min();
        let path = path.ok_or_else(|| LoadError::new(folder, "it holds no .onnx file"))?;

        let config = path.with_extension("onnx.json");
        let json = std::fs::read(&config).map_err(|error| LoadError::new(&config, error))?;
        let config =
            serde_json::from_slice(&json).map_err(|error| LoadError::new(&config, error))?;
        let model = Model::load_file(&path).map_err(|error| LoadError::new(&path, error))?;
        let node = |name| model.node_id(name).map_err(|error| LoadError::new(&path, error));
        let inputs = [node("input")?, node("input_lengths")?, node("scales")?];
        Ok(Self { inputs, output: node("output")?, model, config })
    }

    /// The text as speech at 8 kHz, at the level of a phone line, with no silence around it.
    pub fn speak(&self, text: &str) -> Result<Audio, SpeakError> {
        if text.chars().nth(MAX_CHARACTERS).is_some() {
            return Err(SpeakError::TooLong);
        }
        let rate = self.config.audio.sample_rate;
        let mut wave = Vec::new();
        for sentence in phonemes::sentences(&words::spoken(text), MAX_PHONEMES) {
            if !wave.is_empty() {
                wave.resize(wave.len() + rate as usize / 8, 0.0);
            }
            wave.extend(without_long_silence(&self.run(&sentence)?, rate));
        }
        if wave.is_empty() {
            return Err(SpeakError::NothingToSay);
        }
        Ok(Audio { rate, samples: levelled(&wave) }.resampled(LINE_RATE))
    }

    fn run(&self, phonemes: &str) -> Result<Vec<f32>, SpeakError> {
        fn failed(error: impl ToString) -> SpeakError {
            SpeakError::Model(error.to_string())
        }
        // Piper expects a start mark, an end mark, and a gap mark after all but the last.
        let marked = "^".chars().chain(phonemes.chars()).flat_map(|symbol| [symbol, '_']);
        let known = |symbol: char| self.config.phoneme_id_map.get(&symbol.to_string());
        let ids: Vec<i32> = marked.chain(['$']).filter_map(known).flatten().copied().collect();
        let count = ids.len();

        let values = [
            Value::from_shape([1, count], ids).map_err(failed)?,
            Value::from_shape([1], vec![count as i32]).map_err(failed)?,
            Value::from_shape([3], SCALES.to_vec()).map_err(failed)?,
        ];
        let inputs = self.inputs.into_iter().zip(values.map(Into::into)).collect();
        let [wave] = self.model.run_n(inputs, [self.output], None).map_err(failed)?;
        let wave = wave.into_tensor::<f32>().ok_or_else(|| failed("its output is not sound"))?;
        Ok(wave.into_data())
    }
}

/// Trims the ends and shortens the pauses, in which a listener would take the turn to be over.
fn without_long_silence(wave: &[f32], rate: u32) -> Vec<f32> {
    // In hundredths of a second. The margin keeps consonants that are fainter than the threshold.
    const MARGIN: usize = 4;
    const HALF_PAUSE: usize = 9;
    let threshold = 0.03 * peak(wave);
    let blocks: Vec<_> = wave.chunks((rate as usize / 100).max(1)).collect();
    let audible: Vec<_> = (0..blocks.len()).filter(|&at| peak(blocks[at]) > threshold).collect();
    let (Some(first), Some(last)) = (audible.first(), audible.last()) else { return Vec::new() };
    (first.saturating_sub(MARGIN)..blocks.len().min(last + 1 + MARGIN))
        .filter(|&at| audible.iter().any(|sound| sound.abs_diff(at) <= HALF_PAUSE))
        .flat_map(|at| blocks[at].iter().copied())
        .collect()
}

fn levelled(wave: &[f32]) -> Vec<i16> {
    let level = (wave.iter().map(|sample| sample * sample).sum::<f32>() / wave.len() as f32).sqrt();
    let gain = (LINE_LEVEL / level).min(PEAK / peak(wave));
    wave.iter().map(|sample| (sample * gain * 32767.0) as i16).collect()
}

fn peak(wave: &[f32]) -> f32 {
    wave.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}
