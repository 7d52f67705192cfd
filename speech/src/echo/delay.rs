//! Finding one sound within another, by cross-correlation with the phase transform (GCC-PHAT).
//!
//! Every frequency counts alike, so two voices at the same pitch, or two tones, do not match.

use std::collections::VecDeque;
use std::ops::Range;

use super::fft::{self, Spectrum};
use super::{BLOCKS_A_SECOND, energy};

/// The frequencies that every phone line carries, in hertz.
const BAND: Range<usize> = 250..3_400;
/// Strengths of a match: one that unrelated sounds do not reach, and one that they sometimes do.
const CERTAIN: f32 = 0.5;
const LIKELY: f32 = 0.15;
/// The share of the far sound's power that an echo can have. A louder match is the original,
/// whose own echo is in the far channel.
const LOUDEST: f32 = 0.8;
const SUSPECTS: usize = 32;

pub struct Match {
    /// Samples from the end of the match to the end of the far audio.
    pub lag: usize,
    /// The echo's power over that of its source.
    pub gain: f32,
    /// How far the correlation stands out, times the square root of the blocks that it lasts.
    pub strength: f32,
}

/// Recent matches that may have been chance. A distorted echo never matches well, but it matches
/// at the same place time after time.
#[derive(Default)]
pub struct Suspects(VecDeque<Suspect>);

struct Suspect {
    offset: i64,
    /// The end of the probe that it was found for.
    found_at: i64,
    strength: f32,
}

impl Suspects {
    /// Whether a match is certain: alone, or together with one at the same offset for a probe that
    /// shares no audio with this one.
    pub fn confirm(&mut self, strength: f32, offset: i64, probe: Range<i64>) -> bool {
        if strength > CERTAIN {
            return true;
        }
        let same = || self.0.iter().filter(|earlier| earlier.offset.abs_diff(offset) <= 1);
        if same()
            .any(|earlier| earlier.found_at <= probe.start && earlier.strength + strength > CERTAIN)
        {
            return true;
        }
        self.0.truncate(SUSPECTS - 1);
        self.0.push_front(Suspect { offset, found_at: probe.end, strength });
        false
    }
}

/// Where `far` holds the sound that `probe` is an echo of.
pub fn find(probe: &[f32], far: &[f32], block: usize) -> Option<Match> {
    let last = far.len() - probe.len();
    let scores = correlate(&whiten(probe, far.len(), block), &whiten(far, far.len(), block));
    let margin = block / 3;
    let start =
        (margin..=last - margin).max_by(|&a, &b| scores[a].abs().total_cmp(&scores[b].abs()))?;
    let source = &far[start - margin..start + probe.len() + margin];
    let gain = energy(probe) / energy(&far[start..][..probe.len()]);
    if gain >= LOUDEST {
        return None;
    }
    let strength = strength(probe, source, block);
    (strength > LIKELY).then_some(Match { lag: last - start, gain, strength })
}

/// Scores a match without the rest of the far audio, which blurs it. `source` has a margin at
/// each end, because two tones that are cut at the same places match at every frequency.
fn strength(probe: &[f32], source: &[f32], block: usize) -> f32 {
    let (length, margin) = (source.len(), (source.len() - probe.len()) / 2);
    let [probe, source] = [probe, source].map(|sound| whiten(sound, length, block));
    let scores = &correlate(&probe, &source)[margin..];
    // A held note also matches a few periods on, where an echo would come before its source.
    let rival = scores[block / 8..2 * block].iter().fold(0.0, |most, it| it.abs().max(most));
    (scores[0].abs() - rival) * duration(probe, block).min(duration(source, block)).sqrt()
}

/// The blocks over which a sound is spread. Any two clicks are alike, so a match counts for more
/// the longer it lasts.
fn duration(sound: Spectrum, block: usize) -> f32 {
    const PARTS: usize = 4;
    let parts: Vec<_> = fft::inverse(sound).chunks(block / PARTS).map(energy).collect();
    parts.iter().sum::<f32>().powi(2) / energy(&parts) / PARTS as f32
}

/// A score for `probe` at each position in `far`.
fn correlate(probe: &Spectrum, far: &Spectrum) -> Vec<f32> {
    fft::inverse(far.iter().zip(probe).map(|(far, probe)| far * probe.conj()).collect())
}

/// The sound, padded to at least `length`, with an energy of 1 spread evenly over the band.
fn whiten(samples: &[f32], length: usize, block: usize) -> Spectrum {
    let (mut samples, length) = (samples.to_vec(), length.next_power_of_two());
    fade_ends(&mut samples, block / 4);
    samples.resize(length, 0.0);
    let bin = |hertz| hertz * length / (block * BLOCKS_A_SECOND as usize);
    let band = bin(BAND.start)..bin(BAND.end);
    let level = (length as f32 / (2 * band.len()) as f32).sqrt();
    let mut spectrum = fft::forward(samples);
    for (bin, value) in spectrum.iter_mut().enumerate() {
        *value *= if band.contains(&bin) { level / value.norm_sqr().max(1.0).sqrt() } else { 0.0 };
    }
    spectrum
}

/// A cut edge is a click, and would match any other.
fn fade_ends(samples: &mut [f32], length: usize) {
    for at in 0..length {
        let ramp = at as f32 / length as f32;
        let gain = ramp * ramp * (3.0 - 2.0 * ramp);
        samples[at] *= gain;
        samples[samples.len() - 1 - at] *= gain;
    }
}
