//! The mel bands in which both recognisers measure a spectrum.

use realfft::num_complex::Complex32;

use crate::SPEECH_RATE;

/// Triangles of unit area on Slaney's mel scale, which is linear below 1 kHz.
pub struct Bands {
    /// For each band, its first bin and the weights from there on.
    filters: Vec<(usize, Vec<f32>)>,
}

impl Bands {
    /// `count` bands over the spectrum of `frame` samples.
    pub fn new(count: usize, frame: usize) -> Self {
        let growth = 6.4f32.ln() / 27.0;
        let top = 15.0 + (SPEECH_RATE as f32 / 2000.0).ln() / growth;
        let bin_width = SPEECH_RATE as f32 / frame as f32;
        let filter = |band: usize| {
            let [low, centre, high] = [band, band + 1, band + 2].map(|edge| {
                let mel = top * edge as f32 / (count + 1) as f32;
                if mel < 15.0 {
                    mel * 1000.0 / 15.0
                } else {
                    1000.0 * ((mel - 15.0) * growth).exp()
                }
            });
            let (first, last) = ((low / bin_width).ceil() as usize, (high / bin_width) as usize);
            let weight = |bin: usize| {
                let hertz = bin as f32 * bin_width;
                let height = ((hertz - low) / (centre - low)).min((high - hertz) / (high - centre));
                height.max(0.0) * 2.0 / (high - low)
            };
            (first, (first..=last).map(weight).collect())
        };
        Self { filters: (0..count).map(filter).collect() }
    }

    pub fn powers(&self, bins: &[Complex32]) -> impl Iterator<Item = f32> {
        self.filters.iter().map(|(first, weights)| {
            weights.iter().zip(&bins[*first..]).map(|(weight, bin)| weight * bin.norm_sqr()).sum()
        })
    }
}
