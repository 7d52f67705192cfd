//! What 20 ms of sound is like: how loud, whether it has a pitch, and whether that pitch moves.
//!
//! A voice's harmonics slide all the time. Those of notes, tones and hum stand still, and noise
//! has none. None of this depends on the level, so a quiet voice is found like a loud one.

use std::f32::consts::PI;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

/// Samples in a frame, at 16 kHz.
pub const FRAME: usize = 320;
/// Samples analysed for each frame. 64 ms parts the harmonics of a deep voice.
pub const SPAN: usize = 1024;

// Ranges of bins, each 15.6 Hz wide.
const BASS: Range<usize> = 5..15;
const PHONE_BAND: Range<usize> = 13..13 + BANDS * BAND_BINS;
const FIRST_FORMANT: Range<usize> = 13..77;
const HISS: Range<usize> = 160..224;
const TREBLE: Range<usize> = 250..448;
const HARMONICS: Range<usize> = 6..6 + RIPPLE_BINS;
const BANDS: usize = 16;
const BAND_BINS: usize = 14;
const RIPPLE_BINS: usize = 160;
/// Pitch periods in samples: 400 down to 70 Hz.
const PERIODS: Range<usize> = 40..230;

/// Frames back to the latest span that does not overlap this one.
const STEADY_LAG: usize = 4;
/// The noise floor is the least power in this many blocks of frames: 2 s, longer than any vowel.
const FLOOR_BLOCKS: usize = 4;
const FLOOR_BLOCK_FRAMES: usize = 25;
/// Ringback, beeps and keypad tones have less than this share of their power outside two peaks.
const TONE_SPREAD: f32 = 0.003;
/// Below the rounding of 16-bit samples.
const SILENCE: f32 = 1e-11;

#[derive(Clone, Copy, Default)]
pub struct Frame {
    /// Power in the phone band, in dB below full scale.
    pub level: f32,
    /// Power outside the phone band, on the same scale.
    pub outer_level: f32,
    /// It stands out from the background.
    pub sound: bool,
    /// It stands well out, across the spectrum and with the slope of a vowel.
    pub broad: bool,
    /// It has harmonics, at about the pitch of the frame before.
    pub voiced: bool,
    /// It is voiced and its pitch is moving, as in speech.
    pub gliding: bool,
    /// Its peaks stand where they stood 80 ms ago, as in music.
    pub steady: bool,
}

pub struct Analyser {
    /// Sound below this level is not listened to.
    faintest: f32,
    frames: usize,
    band_power: [f32; BANDS],
    floors: [[f32; BANDS]; FLOOR_BLOCKS],
    ripples: [[f32; RIPPLE_BINS]; STEADY_LAG],
    period: f32,
}

struct Transform {
    fft: Arc<dyn RealToComplex<f32>>,
    window: [f32; SPAN],
}

static TRANSFORM: LazyLock<Transform> = LazyLock::new(|| {
    // Scaled so that the bins' powers add up to the mean square of the samples.
    let scale = (16.0f32 / 3.0).sqrt() / SPAN as f32;
    Transform {
        fft: RealFftPlanner::new().plan_fft_forward(SPAN),
        window: std::array::from_fn(|i| scale * (PI * i as f32 / SPAN as f32).sin().powi(2)),
    }
});

impl Analyser {
    pub fn new(faintest: f32) -> Self {
        Self {
            faintest,
            frames: 0,
            band_power: [SILENCE; BANDS],
            floors: [[SILENCE; BANDS]; FLOOR_BLOCKS],
            ripples: [[0.0; RIPPLE_BINS]; STEADY_LAG],
            period: 0.0,
        }
    }

    /// Describes the frame that `recent` ends with.
    pub fn analyse(&mut self, recent: &[f32]) -> Frame {
        let mut span = [0.0; SPAN];
        let recent = &recent[recent.len().saturating_sub(SPAN)..];
        span[SPAN - recent.len()..].copy_from_slice(recent);
        span.iter_mut().zip(&TRANSFORM.window).for_each(|(sample, weight)| *sample *= weight);
        let power = transform(&mut span).map(|bin| bin.norm_sqr());

        let total = |bins: Range<usize>| power[bins].iter().sum::<f32>();
        let level = decibels(total(PHONE_BAND));
        let outer_level = decibels(total(BASS) + total(TREBLE));
        let prominence = self.prominence(&power);
        let sound = prominence > 0.5 && level > self.faintest;
        let spread = if sound { spread(&power) } else { 0.0 };
        let slot = self.frames % STEADY_LAG;
        self.frames += 1;
        if spread < TONE_SPREAD {
            (self.ripples[slot], self.period) = ([0.0; RIPPLE_BINS], 0.0);
            return Frame { level, outer_level, ..Frame::default() };
        }

        let ripple = ripple(&power, self.noise());
        let likeness: f32 = ripple.iter().zip(&self.ripples[slot]).map(|(a, b)| a * b).sum();
        let (period, clarity) = pitch(&ripple);
        let change = (self.period / period - 1.0).abs();
        (self.ripples[slot], self.period) = (ripple, period);
        let voiced = clarity > 0.35 && change < 0.12;
        let gliding = voiced && change > 0.006 && likeness < 0.35;
        let broad = prominence > 2.5 && spread > 0.15 && total(FIRST_FORMANT) > 2.0 * total(HISS);
        Frame { level, outer_level, sound, broad, voiced, gliding, steady: likeness > 0.45 }
    }

    /// Follows the noise floor of each band, and gives the mean dB by which this frame clears it.
    fn prominence(&mut self, power: &[f32]) -> f32 {
        // Noise itself reaches this far above its quietest moment.
        const MARGIN: f32 = 6.0;
        let block = self.frames / FLOOR_BLOCK_FRAMES % FLOOR_BLOCKS;
        if self.frames.is_multiple_of(FLOOR_BLOCK_FRAMES) && self.frames > 0 {
            self.floors[block] = [f32::MAX; BANDS];
        }
        let mut excess = 0.0;
        for (band, bins) in power[PHONE_BAND].chunks(BAND_BINS).enumerate() {
            let now = bins.iter().sum::<f32>() + SILENCE;
            let smooth = &mut self.band_power[band];
            *smooth = 0.5 * (*smooth + now);
            self.floors[block][band] = self.floors[block][band].min(*smooth);
            excess += (decibels(now / self.floor(band)) - MARGIN).max(0.0);
        }
        excess / BANDS as f32
    }

    fn floor(&self, band: usize) -> f32 {
        self.floors.iter().map(|floors| floors[band]).fold(f32::MAX, f32::min)
    }

    /// The power of noise in one bin of the median band.
    fn noise(&self) -> f32 {
        let mut floors: [f32; BANDS] = std::array::from_fn(|band| self.floor(band));
        *floors.select_nth_unstable_by(BANDS / 2, f32::total_cmp).1 / BAND_BINS as f32
    }
}

/// Good to a quarter of a decibel, from the bits of the float, at a fraction of a logarithm's cost.
fn decibels(power: f32) -> f32 {
    const PER_OCTAVE: f32 = 3.0103;
    ((power + SILENCE).to_bits() as i32 as f32 / (1 << 23) as f32 - 126.94) * PER_OCTAVE
}

fn transform(span: &mut [f32; SPAN]) -> [Complex32; SPAN / 2 + 1] {
    let (mut bins, mut scratch) = ([Complex32::ZERO; _], [Complex32::ZERO; SPAN]);
    let transformed = TRANSFORM.fft.process_with_scratch(span, &mut bins, &mut scratch);
    transformed.expect("the buffers fit the plan");
    bins
}

/// The share of the power that lies outside the two highest peaks.
fn spread(power: &[f32; SPAN / 2 + 1]) -> f32 {
    let mut rest = *power;
    let rest = &mut rest[BASS.start..PHONE_BAND.end];
    let total: f32 = rest.iter().sum();
    for _ in 0..2 {
        let peak = loudest(rest);
        rest.iter_mut().take(peak + 4).skip(peak.saturating_sub(3)).for_each(|bin| *bin = 0.0);
    }
    rest.iter().sum::<f32>() / total
}

/// The spectrum's peaks and troughs without its overall shape, as a vector of length one.
fn ripple(power: &[f32], noise: f32) -> [f32; RIPPLE_BINS] {
    const REACH: usize = 12;
    const DEEPEST_TROUGH: f32 = -6.0;
    // Flattens the bins that hold only noise, whose peaks would drown a faint voice's.
    let floor = 4.0 * noise + 1e-5 * power[HARMONICS].iter().copied().fold(0.0, f32::max);
    let levels: [f32; RIPPLE_BINS + 2 * REACH] = std::array::from_fn(|i| {
        decibels(power[(HARMONICS.start + i).saturating_sub(REACH)] + floor)
    });
    let mut shape = [0.0; RIPPLE_BINS];
    for neighbours in levels.windows(RIPPLE_BINS) {
        shape.iter_mut().zip(neighbours).for_each(|(sum, level)| *sum += level);
    }
    let mut ripple: [f32; RIPPLE_BINS] = std::array::from_fn(|i| {
        (levels[i + REACH] - shape[i] / (2 * REACH + 1) as f32).max(DEEPEST_TROUGH)
    });
    let mean = ripple.iter().sum::<f32>() / RIPPLE_BINS as f32;
    for (i, value) in ripple.iter_mut().enumerate() {
        // High harmonics blur when the pitch moves, so they count for less.
        *value = (*value - mean) * (1.0 - 0.6 * i as f32 / RIPPLE_BINS as f32);
    }
    let length = ripple.iter().map(|value| value * value).sum::<f32>().sqrt() + 1e-6;
    ripple.map(|value| value / length)
}

/// The period whose harmonics best explain the ripple, and how well, from 0 to 1.
fn pitch(ripple: &[f32; RIPPLE_BINS]) -> (f32, f32) {
    let mut span = [0.0; SPAN];
    span[HARMONICS].copy_from_slice(ripple);
    let cepstrum = transform(&mut span).map(|bin| bin.re);
    let period = PERIODS.start + loudest(&cepstrum[PERIODS]);
    let [before, peak, after] = [period - 1, period, period + 1].map(|at| cepstrum[at]);
    let offset = 0.5 * (before - after) / (before - 2.0 * peak + after).min(-1e-9);
    (period as f32 + offset.clamp(-0.5, 0.5), peak / (RIPPLE_BINS as f32 / 2.0).sqrt())
}

fn loudest(values: &[f32]) -> usize {
    let top = values.iter().copied().fold(f32::MIN, f32::max);
    values.iter().position(|&value| value == top).unwrap_or(0)
}
