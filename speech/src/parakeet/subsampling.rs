//! The convolutions that make one position of every eight frames of the spectrogram.

use super::mel::BANDS;
use crate::LoadError;
use crate::transformer::{Linear, Packed, Shape, Weights, vectorised};

/// Frames for each position: three convolutions halve them.
pub const FACTOR: usize = 8;
const CHANNELS: usize = 256;
const SIDE: usize = 3;

type Pixel = [f32; CHANNELS];

pub struct Subsampling {
    first: Halving,
    /// Each is followed by a mixing of the channels.
    later: [(Halving, Packed); 2],
    output: Packed,
}

/// A 3 by 3 convolution of each channel by itself, with a stride of 2.
struct Halving {
    taps: Vec<Pixel>,
    bias: Pixel,
}

impl Subsampling {
    pub fn load(weights: &Weights) -> Result<Self, LoadError> {
        let name = |layer: usize| format!("encoder.subsampling.layers.{layer}");
        let later = |layer| {
            let mixing = Packed::exact(weights, &name(layer + 1), Shape::square(CHANNELS))?;
            Ok((Halving::load(weights, &name(layer))?, mixing))
        };
        let shape = Shape { inputs: BANDS / FACTOR * CHANNELS, outputs: weights.width };
        Ok(Self {
            first: Halving::load(weights, &name(0))?,
            later: [later(2)?, later(5)?],
            output: Packed::exact(weights, "encoder.subsampling.linear", shape)?,
        })
    }

    pub fn apply(&self, spectrogram: &[f32]) -> Vec<f32> {
        let mut bands = BANDS;
        let mut image = self.first.apply(spectrogram, bands, |&value, _| value);
        relu(&mut image);
        for (halving, mixing) in &self.later {
            bands /= 2;
            let pixels = image.as_chunks::<CHANNELS>().0;
            image = mixing.apply(&halving.apply(pixels, bands, |pixel, channel| pixel[channel]));
            relu(&mut image);
        }
        // The last layer takes a channel's bands together, where the image has a band's channels.
        let rows = image.chunks(BANDS / FACTOR * CHANNELS).flat_map(|row| {
            (0..CHANNELS).flat_map(move |channel| row[channel..].iter().step_by(CHANNELS))
        });
        self.output.apply(&rows.copied().collect::<Vec<_>>())
    }
}

impl Halving {
    fn load(weights: &Weights, name: &str) -> Result<Self, LoadError> {
        let taps = weights.read(&format!("{name}.weight"), CHANNELS * SIDE * SIDE)?;
        let tap = |tap| std::array::from_fn(|channel| taps[channel * SIDE * SIDE + tap]);
        let bias = weights.bias(name, CHANNELS)?;
        Ok(Self {
            taps: (0..SIDE * SIDE).map(tap).collect(),
            bias: std::array::from_fn(|channel| bias[channel]),
        })
    }

    /// `image` has `bands` pixels for each frame, and `read` gives one channel of a pixel.
    fn apply<P>(&self, image: &[P], bands: usize, read: impl Fn(&P, usize) -> f32) -> Vec<f32> {
        let mut halved = vec![self.bias; (image.len() / bands).div_ceil(2) * bands / 2];
        vectorised(
            #[inline(always)]
            || {
                for (at, sum) in halved.iter_mut().enumerate() {
                    let (frame, band) = (at / (bands / 2) * 2, at % (bands / 2) * 2);
                    for (tap, weights) in self.taps.iter().enumerate() {
                        let place = (frame + tap / SIDE).checked_sub(1);
                        let place = place.zip((band + tap % SIDE).checked_sub(1));
                        let pixel = place.and_then(|(frame, band)| image.get(frame * bands + band));
                        let Some(pixel) = pixel else { continue };
                        for channel in 0..CHANNELS {
                            sum[channel] += weights[channel] * read(pixel, channel);
                        }
                    }
                }
            },
        );
        halved.into_flattened()
    }
}

fn relu(values: &mut [f32]) {
    values.iter_mut().for_each(|value| *value = value.max(0.0));
}
