//! Parakeet's encoder, a FastConformer: from a spectrogram to one vector for every 80 ms.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use rten_vecmath::Sigmoid;

use super::attention::{self, Attention};
use super::decoder;
use super::subsampling::Subsampling;
use crate::LoadError;
use crate::transformer::{Linear, Norm, Packed, Shape, Weights, add, silu};

const LAYERS: usize = 24;
/// Positions that a layer's convolution looks at.
const KERNEL: usize = 9;

pub struct Encoder {
    width: usize,
    subsampling: Subsampling,
    layers: Vec<Layer>,
    output: Packed,
}

struct Layer {
    before: FeedForward,
    attention: Attention,
    convolution: Convolution,
    after: FeedForward,
    norm: Norm,
}

struct FeedForward {
    norm: Norm,
    up: Packed,
    down: Packed,
}

struct Convolution {
    norm: Norm,
    /// Gives values, and then their gates.
    input: Packed,
    /// A row for each position in reach. These and `bias` have the batch normalisation folded in.
    taps: Vec<f32>,
    bias: Vec<f32>,
    output: Packed,
}

impl Encoder {
    pub fn load(weights: &Weights) -> Result<Self, LoadError> {
        let layer = |number| Layer::load(weights, &format!("encoder.layers.{number}"));
        let shape = Shape { inputs: weights.width, outputs: decoder::WIDTH };
        Ok(Self {
            width: weights.width,
            subsampling: Subsampling::load(weights)?,
            layers: (0..LAYERS).into_par_iter().map(layer).collect::<Result<_, _>>()?,
            output: Packed::exact(weights, "encoder_projector", shape)?,
        })
    }

    /// Rows as wide as the decoder's. `None` once `cancel` is set.
    pub fn encode(&self, spectrogram: &[f32], cancel: &AtomicBool) -> Option<Vec<f32>> {
        let mut state = self.subsampling.apply(spectrogram);
        let distances = attention::distances(state.len() / self.width, self.width);
        for Layer { before, attention, convolution, after, norm } in &self.layers {
            if cancel.load(Ordering::Relaxed) {
                return None;
            }
            before.add_half_to(&mut state);
            let found = attention.apply(&state, &distances);
            add(&mut state, &found);
            let nearby = convolution.apply(&state);
            add(&mut state, &nearby);
            after.add_half_to(&mut state);
            state = norm.apply(&state);
        }
        Some(self.output.apply(&state))
    }
}

impl Layer {
    fn load(weights: &Weights, layer: &str) -> Result<Self, LoadError> {
        Ok(Self {
            before: FeedForward::load(weights, layer, "feed_forward1")?,
            attention: Attention::load(weights, layer)?,
            convolution: Convolution::load(weights, layer)?,
            after: FeedForward::load(weights, layer, "feed_forward2")?,
            norm: Norm::load(weights, &format!("{layer}.norm_out"))?,
        })
    }
}

impl FeedForward {
    fn load(weights: &Weights, layer: &str, name: &str) -> Result<Self, LoadError> {
        let (narrow, wide) = (weights.width, 4 * weights.width);
        let linear = |part, inputs, outputs| {
            Packed::rounded(weights, &format!("{layer}.{name}.{part}"), Shape { inputs, outputs })
        };
        Ok(Self {
            norm: Norm::load(weights, &format!("{layer}.norm_{name}"))?,
            up: linear("linear1", narrow, wide)?,
            down: linear("linear2", wide, narrow)?,
        })
    }

    fn add_half_to(&self, state: &mut [f32]) {
        let change = self.down.apply(&silu(self.up.apply(&self.norm.apply(state))));
        state.iter_mut().zip(change).for_each(|(value, change)| *value += 0.5 * change);
    }
}

impl Convolution {
    fn load(weights: &Weights, layer: &str) -> Result<Self, LoadError> {
        let width = weights.width;
        let linear = |name, outputs| {
            let shape = Shape { inputs: width, outputs };
            Packed::rounded(weights, &format!("{layer}.conv.{name}"), shape)
        };
        let batch = |name| weights.read(&format!("{layer}.conv.norm.{name}"), width);
        let (mut scale, mut bias) = (batch("weight")?, batch("bias")?);
        let (mean, variance) = (batch("running_mean")?, batch("running_var")?);
        for channel in 0..width {
            scale[channel] /= (variance[channel] + 1e-5).sqrt();
            bias[channel] -= mean[channel] * scale[channel];
        }
        let taps = weights.read(&format!("{layer}.conv.depthwise_conv.weight"), width * KERNEL)?;
        let tap = |at| taps[at % width * KERNEL + at / width] * scale[at % width];
        Ok(Self {
            norm: Norm::load(weights, &format!("{layer}.norm_conv"))?,
            input: linear("pointwise_conv1", 2 * width)?,
            taps: (0..KERNEL * width).map(tap).collect(),
            bias,
            output: linear("pointwise_conv2", width)?,
        })
    }

    fn apply(&self, state: &[f32]) -> Vec<f32> {
        let width = self.bias.len();
        let margin = KERNEL / 2 * width;
        let mut gated = vec![0.0; margin];
        for row in self.input.apply(&self.norm.apply(state)).chunks_mut(2 * width) {
            let (values, gates) = row.split_at_mut(width);
            Sigmoid {}.map_mut(gates);
            gated.extend(values.iter().zip(gates).map(|(value, gate)| *value * *gate));
        }
        gated.resize(gated.len() + margin, 0.0);

        let mut sums = self.bias.repeat(state.len() / width);
        for (sums, reach) in
            sums.chunks_mut(width).zip(gated.windows(self.taps.len()).step_by(width))
        {
            for (taps, values) in self.taps.chunks(width).zip(reach.chunks(width)) {
                for (sum, (tap, value)) in sums.iter_mut().zip(taps.iter().zip(values)) {
                    *sum += tap * value;
                }
            }
        }
        self.output.apply(&silu(sums))
    }
}
