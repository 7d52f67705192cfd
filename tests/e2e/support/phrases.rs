//! A scripted recogniser. It knows a phrase by the shape of its loudness, so audio that is cut
//! short, doubled, or in the wrong encoding or rate is not recognised.

use std::collections::BTreeMap;

use ghost_speech::{Audio, LINE_RATE};
use parking_lot::Mutex;

use super::speech::synthesised;

pub const GIBBERISH: &str = "Some gibberish.";
/// Above mu-law's hiss, and below any word.
const QUIET: u16 = 400;

struct Known {
    samples: Vec<i16>,
    shape: Vec<f32>,
}

static KNOWN: Mutex<BTreeMap<String, Known>> = Mutex::new(BTreeMap::new());
/// What the first hearing makes of a phrase that it gets wrong.
static MISHEARD: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// `text` as 8 kHz speech, which [`recognise`] knows from now on.
pub async fn spoken(text: &str) -> Vec<i16> {
    if !KNOWN.lock().contains_key(text) {
        let audio = Audio { rate: LINE_RATE, samples: synthesised(text).await };
        let shape = shape(&audio);
        KNOWN.lock().entry(text.to_owned()).or_insert(Known { samples: audio.samples, shape });
    }
    KNOWN.lock()[text].samples.clone()
}

/// The same, with no silence at either end.
pub async fn phrase(text: &str) -> Audio {
    Audio { rate: LINE_RATE, samples: trimmed(&spoken(text).await).to_vec() }
}

/// From now on, only a second hearing gets `said` right.
pub fn mishear(said: &str, heard: &str) {
    MISHEARD.lock().insert(said.to_owned(), heard.to_owned());
}

pub fn first_hearing(said: String) -> String {
    MISHEARD.lock().get(&said).cloned().unwrap_or(said)
}

/// Stands for `text` by its length alone, and takes no time to make on a busy machine.
pub fn hum(text: &str) -> Audio {
    let samples = (0..400 * text.len()).map(|at| ((at as f32 / 3.0).sin() * 8000.0) as i16);
    Audio { rate: LINE_RATE, samples: samples.collect() }
}

pub fn recognise(audio: &Audio) -> String {
    if !has_speech(&audio.samples) {
        return String::new();
    }
    let heard = shape(audio);
    let known = KNOWN.lock();
    let scored = known.iter().map(|(text, it)| (likeness(&heard, &it.shape), text));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(score, _)| *score > 0.75);
    best.map_or(GIBBERISH, |(_, text)| text).to_owned()
}

pub fn has_speech(samples: &[i16]) -> bool {
    samples.iter().any(|sample| sample.unsigned_abs() > QUIET)
}

fn trimmed(samples: &[i16]) -> &[i16] {
    let peak = samples.iter().map(|sample| sample.unsigned_abs()).max().unwrap();
    let is_loud = |sample: &i16| sample.unsigned_abs() > peak / 30;
    &samples[samples.iter().position(is_loud).unwrap()..=samples.iter().rposition(is_loud).unwrap()]
}

/// The loudness round each 10 ms, less its mean, and flattened so that gain matters little.
fn shape(audio: &Audio) -> Vec<f32> {
    let level = |frame: &[i16]| frame.iter().map(|&it| f32::from(it).abs()).sum::<f32>();
    let frames = trimmed(&audio.samples).chunks(audio.rate as usize / 100);
    let levels: Vec<f32> = frames.map(level).collect();
    let smooth: Vec<f32> = levels.windows(3).map(|it| it.iter().sum::<f32>().sqrt()).collect();
    let mean = smooth.iter().sum::<f32>() / smooth.len() as f32;
    smooth.iter().map(|level| level - mean).collect()
}

/// The correlation of two shapes where they line up best, if they are about as long.
fn likeness(a: &[f32], b: &[f32]) -> f32 {
    const SLACK: usize = 25;
    if a.len().abs_diff(b.len()) > SLACK {
        return 0.0;
    }
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let shifted = |a: &[f32], b: &[f32], by| dot(a.get(by..).unwrap_or_default(), b);
    let best = (0..SLACK).flat_map(|by| [shifted(a, b, by), shifted(b, a, by)]).fold(0.0, f32::max);
    best / (dot(a, a).sqrt() * dot(b, b).sqrt())
}
