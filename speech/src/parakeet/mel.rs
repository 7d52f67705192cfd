//! Parakeet's log-mel spectrogram.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use crate::bands::Bands;

pub const BANDS: usize = 128;
/// Samples from one frame to the next.
pub const HOP: usize = 160;
const WINDOW: usize = 400;
/// The window, padded with zeros.
const FRAME: usize = 512;
const PRE_EMPHASIS: f32 = 0.97;
const SILENCE: f32 = 1.0 / (1 << 24) as f32;

pub struct Mel {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    bands: Bands,
}

impl Mel {
    pub fn new() -> Self {
        let hann = |i| (PI * i as f32 / (WINDOW - 1) as f32).sin().powi(2);
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FRAME),
            window: (0..WINDOW).map(hann).collect(),
            bands: Bands::new(BANDS, FRAME),
        }
    }

    /// A row of `BANDS` values for each `HOP`. Every band has a mean of 0 and a deviation of 1.
    pub fn spectrogram(&self, samples: &[f32]) -> Vec<f32> {
        let sample = |at: Option<usize>| {
            let sample = at.and_then(|at| samples.get(at)).filter(|sample| sample.is_finite());
            sample.map(|sample| sample.clamp(-1.0, 1.0))
        };
        let emphasised = |at: usize| {
            Some(sample(Some(at))? - PRE_EMPHASIS * sample(at.checked_sub(1)).unwrap_or(0.0))
        };
        let (mut frame, mut bins) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut scratch = self.fft.make_scratch_vec();
        let mut rows = Vec::with_capacity(samples.len() / HOP * BANDS);
        for centre in (0..samples.len() / HOP).map(|number| number * HOP) {
            frame.fill(0.0);
            for (i, (value, weight)) in frame.iter_mut().zip(&self.window).enumerate() {
                let at = (centre + i).checked_sub(WINDOW / 2);
                *value = weight * at.and_then(emphasised).unwrap_or(0.0);
            }
            let transformed = self.fft.process_with_scratch(&mut frame, &mut bins, &mut scratch);
            transformed.expect("the plan made the buffers");
            rows.extend(self.bands.powers(&bins).map(|power| (power + SILENCE).ln()));
        }
        standardise(&mut rows);
        rows
    }
}

fn standardise(rows: &mut [f32]) {
    let count = (rows.len() / BANDS) as f64;
    for band in 0..BANDS {
        let values = || rows.iter().skip(band).step_by(BANDS).map(|&value| f64::from(value));
        let mean = values().sum::<f64>() / count;
        let squares: f64 = values().map(|value| (value - mean).powi(2)).sum();
        let deviation = (squares / (count - 1.0).max(1.0)).sqrt() + 1e-5;
        for value in rows.iter_mut().skip(band).step_by(BANDS) {
            *value = ((f64::from(*value) - mean) / deviation) as f32;
        }
    }
}
