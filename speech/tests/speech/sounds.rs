//! Speech, music and noise to test with, all at 8 kHz.

use std::f32::consts::TAU;
use std::path::PathBuf;
use std::sync::LazyLock;

use ghost_speech::models::{Cache, Model};
use ghost_speech::{Activity, Profile, Segmenter, Synthesiser, Utterance, mulaw};

pub const RATE: u32 = 8_000;
pub static WOMAN: LazyLock<Synthesiser> = LazyLock::new(|| voice(Model::Voice));
pub static MAN: LazyLock<Synthesiser> = LazyLock::new(|| voice(Model::SecondVoice));

pub fn fetch(model: Model) -> PathBuf {
    let runtime = tokio::runtime::Runtime::new().expect("a runtime starts");
    runtime.block_on(Cache::new(None).fetch(model, |_, _| {})).expect("the model downloads")
}

fn voice(model: Model) -> Synthesiser {
    Synthesiser::load(&fetch(model)).expect("the voice loads")
}

/// As it arrives over a phone line.
pub fn said(voice: &Synthesiser, text: &str) -> Vec<i16> {
    let mut samples = Vec::new();
    let audio = voice.speak(text).expect("the text can be said");
    mulaw::decode(&mulaw::encode(&audio.samples), &mut samples);
    samples
}

pub fn seconds(samples: &[i16]) -> f32 {
    samples.len() as f32 / RATE as f32
}

fn wave(seconds: f32, mut at: impl FnMut(f32) -> f32) -> Vec<i16> {
    let times = (0..(seconds * RATE as f32) as u32).map(|i| i as f32 / RATE as f32);
    times.map(|time| (32767.0 * at(time)) as i16).collect()
}

pub fn silence(seconds: f32) -> Vec<i16> {
    wave(seconds, |_| 0.0)
}

pub fn tones(pitches: &[f32], seconds: f32) -> Vec<i16> {
    wave(seconds, |time| pitches.iter().map(|pitch| 0.05 * (TAU * pitch * time).sin()).sum())
}

/// White noise at `level` dB below full scale.
pub fn noise(level: f32, seconds: f32) -> Vec<i16> {
    let mut state = 0x2545_f491_u32;
    wave(seconds, |_| {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        3f32.sqrt() * 10f32.powf(level / 20.0) * state as i32 as f32 / i32::MAX as f32
    })
}

/// Plucked chords, two and a half a second.
pub fn music(seconds: f32) -> Vec<i16> {
    const ROOTS: [f32; 5] = [196.0, 261.6, 220.0, 174.6, 293.7];
    wave(seconds, |time| {
        let (root, age) = (ROOTS[(time / 0.4) as usize % ROOTS.len()], time % 0.4);
        let partial = |n: f32, note: f32| (TAU * root * note * n * age).sin() / n;
        let note = |note| (1..6u8).map(|n| partial(n.into(), note)).sum::<f32>();
        0.04 * (-3.0 * age).exp() * (note(1.0) + note(1.26) + note(1.498))
    })
}

/// A vowel whose pitch wanders and that never stops for breath.
pub fn drone(seconds: f32) -> Vec<i16> {
    let mut phase = 0.0;
    wave(seconds, |time| {
        phase = (phase + (150.0 + 30.0 * (TAU * 1.3 * time).sin()) / RATE as f32) % 1.0;
        let harmonics = (1..16u8).map(|n| (TAU * phase * f32::from(n)).sin() / f32::from(n));
        0.1 * (1.1 + (TAU * 3.0 * time).sin()) * harmonics.sum::<f32>()
    })
}

pub fn quieter(samples: &[i16], decibels: f32) -> Vec<i16> {
    samples.iter().map(|&s| (f32::from(s) / 10f32.powf(decibels / 20.0)) as i16).collect()
}

/// 20 dB down and without its bass, as from a phone's speaker.
pub fn distant(samples: &[i16]) -> Vec<i16> {
    let mut lows = [0.0; 2];
    let mut thin = |sample: i16| {
        lows.iter_mut().fold(f32::from(sample), |sample, low| {
            *low += 0.2 * (sample - *low);
            (sample - *low) / 0.9
        })
    };
    quieter(&samples.iter().map(|&sample| thin(sample) as i16).collect::<Vec<_>>(), 20.0)
}

pub fn mixed(a: &[i16], b: &[i16]) -> Vec<i16> {
    let at = |samples: &[i16], i: usize| samples.get(i).copied().unwrap_or(0);
    (0..a.len().max(b.len())).map(|i| at(a, i).saturating_add(at(b, i))).collect()
}

/// Everything that a segmenter reports, each with the second at which it did.
pub fn activities(samples: &[i16], profile: Profile) -> Vec<(f32, Activity)> {
    let (mut segmenter, mut all) = (Segmenter::new(RATE, profile), Vec::new());
    for frame in samples.chunks(160).map(Some).chain([None]) {
        match frame {
            Some(frame) => segmenter.push(frame),
            None => segmenter.finish(),
        }
        let now = segmenter.position().as_secs_f32();
        all.extend(std::iter::from_fn(|| segmenter.poll()).map(|activity| (now, activity)));
    }
    all
}

pub fn utterances(samples: &[i16], profile: Profile) -> Vec<Utterance> {
    let ended = |(_, activity)| match activity {
        Activity::Ended(utterance) => Some(utterance),
        _ => None,
    };
    activities(samples, profile).into_iter().filter_map(ended).collect()
}
