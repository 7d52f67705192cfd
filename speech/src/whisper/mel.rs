//! Whisper's log-mel spectrogram.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use crate::SPEECH_RATE;

pub const BANDS: usize = 80;
/// Samples from one frame to the next.
pub const HOP: usize = 160;
const FRAME: usize = 400;
/// Powers of ten that are kept below the loudest value.
const RANGE: f32 = 8.0;
const SILENCE: f32 = 1e-10;

pub struct Mel {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    /// For each band, its first bin and the weights from there on.
    filters: Vec<(usize, Vec<f32>)>,
}

impl Mel {
    pub fn new() -> Self {
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FRAME),
            window: (0..FRAME).map(|i| (PI * i as f32 / FRAME as f32).sin().powi(2)).collect(),
            filters: (0..BANDS).map(filter).collect(),
        }
    }

    /// `frames` rows of `BANDS` values, with silence after the samples.
    pub fn spectrogram(&self, samples: &[f32], frames: usize) -> Vec<f32> {
        let mut rows = vec![SILENCE.log10(); frames * BANDS];
        let (mut frame, mut bins) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut scratch = self.fft.make_scratch_vec();
        let sounding = (samples.len() + FRAME / 2).div_ceil(HOP);
        for (number, row) in rows.chunks_mut(BANDS).enumerate().take(sounding) {
            for (i, (value, weight)) in frame.iter_mut().zip(&self.window).enumerate() {
                // The first frames reach back before the start, which is mirrored.
                let sample = samples.get((number * HOP + i).abs_diff(FRAME / 2));
                *value = sample.filter(|s| s.is_finite()).map_or(0.0, |s| s * weight);
            }
            let transformed = self.fft.process_with_scratch(&mut frame, &mut bins, &mut scratch);
            transformed.expect("the plan made the buffers");
            for (value, (first, weights)) in row.iter_mut().zip(&self.filters) {
                let power = weights.iter().zip(&bins[*first..]).map(|(w, bin)| w * bin.norm_sqr());
                *value = power.sum::<f32>().max(SILENCE).log10();
            }
        }
        let floor = rows.iter().copied().fold(f32::MIN, f32::max) - RANGE;
        rows.iter_mut().for_each(|value| *value = (value.max(floor) + 4.0) / 4.0);
        rows
    }
}

/// A triangle of unit area on Slaney's mel scale, which is linear below 1 kHz.
fn filter(band: usize) -> (usize, Vec<f32>) {
    let growth = 6.4f32.ln() / 27.0;
    let top = 15.0 + (SPEECH_RATE as f32 / 2000.0).ln() / growth;
    let [low, centre, high] = [band, band + 1, band + 2].map(|edge| {
        let mel = top * edge as f32 / (BANDS + 1) as f32;
        if mel < 15.0 { mel * 1000.0 / 15.0 } else { 1000.0 * ((mel - 15.0) * growth).exp() }
    });
    let bin_width = SPEECH_RATE as f32 / FRAME as f32;
    let (first, last) = ((low / bin_width).ceil() as usize, (high / bin_width) as usize);
    let weight = |bin: usize| {
        let hertz = bin as f32 * bin_width;
        let height = ((hertz - low) / (centre - low)).min((high - hertz) / (high - centre));
        height.max(0.0) * 2.0 / (high - low)
    };
    (first, (first..=last).map(weight).collect())
}
