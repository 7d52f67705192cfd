//! Whisper's log-mel spectrogram.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use crate::bands::Bands;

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
    bands: Bands,
}

impl Mel {
    pub fn new() -> Self {
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FRAME),
            window: (0..FRAME).map(|i| (PI * i as f32 / FRAME as f32).sin().powi(2)).collect(),
            bands: Bands::new(BANDS, FRAME),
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
            for (value, power) in row.iter_mut().zip(self.bands.powers(&bins)) {
                *value = power.max(SILENCE).log10();
            }
        }
        let floor = rows.iter().copied().fold(f32::MIN, f32::max) - RANGE;
        rows.iter_mut().for_each(|value| *value = (value.max(floor) + 4.0) / 4.0);
        rows
    }
}
