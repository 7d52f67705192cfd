//! Whisper's encoder: from a spectrogram to one vector for every 20 ms.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::layer::{FeedForward, Reader, Writer, layers};
use super::{WINDOW, mel};
use crate::LoadError;
use crate::transformer::{BLOCK_ROWS, Linear, Memory, Norm, Packed, Shape, Weights, add, gelu};

/// Frames that a convolution looks at.
const KERNEL: usize = 3;

pub struct Encoder {
    width: usize,
    convolutions: [Packed; 2],
    positions: Vec<f32>,
    layers: Vec<Layer>,
    norm: Norm,
    /// These weights are the decoder's, but they run once over all the audio, as the encoder does.
    for_decoder: Vec<Writer<Packed>>,
}

struct Layer {
    reader: Reader<Packed>,
    writer: Writer<Packed>,
    feed_forward: FeedForward<Packed>,
}

impl Encoder {
    pub fn load(weights: &Weights) -> Result<Self, LoadError> {
        let width = weights.width;
        let convolution = |name, channels| {
            Packed::exact(weights, name, Shape { inputs: KERNEL * channels, outputs: width })
        };
        Ok(Self {
            width,
            convolutions: [
                convolution("encoder.conv1", mel::BANDS)?,
                convolution("encoder.conv2", width)?,
            ],
            positions: weights.read("encoder.embed_positions.weight", WINDOW * width)?,
            layers: layers(weights, "encoder", |layer| {
                Ok(Layer {
                    reader: Reader::load(weights, &format!("{layer}.self_attn"))?,
                    writer: Writer::load(weights, &format!("{layer}.self_attn"))?,
                    feed_forward: FeedForward::load(weights, layer)?,
                })
            })?,
            norm: Norm::load(weights, "encoder.layer_norm")?,
            for_decoder: layers(weights, "decoder", |layer| {
                Writer::load(weights, &format!("{layer}.encoder_attn"))
            })?,
        })
    }

    /// `None` once `cancel` is set.
    pub fn encode(&self, spectrogram: &[f32], cancel: &AtomicBool) -> Option<Vec<f32>> {
        let [first, second] = &self.convolutions;
        let frames = gelu(first.apply(&neighbourhoods(spectrogram, mel::BANDS, 1)));
        let mut state = gelu(second.apply(&neighbourhoods(&frames, self.width, 2)));
        add(&mut state, &self.positions);
        for Layer { reader, writer, feed_forward } in &self.layers {
            if cancel.load(Ordering::Relaxed) {
                return None;
            }
            reader.add_to(&mut state, |queries, input| writer.memory(input).attend_all(queries));
            state
                .par_chunks_mut(BLOCK_ROWS * self.width)
                .for_each(|rows| feed_forward.add_to(rows));
        }
        Some(self.norm.apply(&state))
    }

    /// What each layer of the decoder attends to in the encoded `audio`.
    pub fn memories(&self, audio: &[f32]) -> Vec<Memory> {
        self.for_decoder.par_iter().map(|writer| writer.memory(audio)).collect()
    }
}

/// Every `stride`th frame interleaved with its neighbours, which makes a convolution a product.
fn neighbourhoods(frames: &[f32], channels: usize, stride: usize) -> Vec<f32> {
    let mut rows = vec![0.0; frames.len() / stride * KERNEL];
    for (number, row) in rows.chunks_mut(KERNEL * channels).enumerate() {
        for tap in 0..KERNEL {
            let frame = (number * stride + tap).checked_sub(KERNEL / 2);
            let Some(frame) = frame.and_then(|at| frames.chunks(channels).nth(at)) else {
                continue;
            };
            row.chunks_mut(KERNEL).zip(frame).for_each(|(taps, &value)| taps[tap] = value);
        }
    }
    rows
}
