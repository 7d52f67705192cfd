//! Whisper's decoder: from the audio and the tokens so far to scores for the next token.

use super::layer::{FeedForward, Reader, Writer, layers};
use super::tokens::{self, Token};
use crate::LoadError;
use crate::transformer::{Linear, Memory, Norm, Shape, Streamed, Weights};

/// Tokens that the decoder can hold, the context among them.
pub const MAX_TOKENS: usize = 448;

pub struct Decoder {
    pub width: usize,
    /// Embeds a token on the way in, and scores every token on the way out.
    table: Streamed,
    positions: Vec<f32>,
    layers: Vec<Layer>,
    norm: Norm,
}

/// The audio, as each layer sees it.
pub struct Heard {
    pub layers: Vec<Memory>,
    /// From here on, each position stands for `tail_weight` positions of silence.
    pub tail_start: usize,
    pub tail_weight: f32,
}

/// The tokens that were read so far, as each layer sees them.
pub struct History {
    layers: Vec<Memory>,
    length: usize,
}

struct Layer {
    text_reader: Reader<Streamed>,
    text_writer: Writer<Streamed>,
    audio_reader: Reader<Streamed>,
    feed_forward: FeedForward<Streamed>,
}

impl History {
    /// Tokens that can still be read.
    pub fn room(&self) -> usize {
        MAX_TOKENS - self.length
    }
}

impl Decoder {
    pub fn load(weights: &Weights) -> Result<Self, LoadError> {
        let width = weights.width;
        let table = Shape { inputs: width, outputs: tokens::COUNT };
        Ok(Self {
            width,
            table: Streamed::load(weights, "decoder.embed_tokens", table)?,
            positions: weights.read("decoder.embed_positions.weight", MAX_TOKENS * width)?,
            layers: layers(weights, "decoder", |layer| {
                Ok(Layer {
                    text_reader: Reader::load(weights, &format!("{layer}.self_attn"))?,
                    text_writer: Writer::load(weights, &format!("{layer}.self_attn"))?,
                    audio_reader: Reader::load(weights, &format!("{layer}.encoder_attn"))?,
                    feed_forward: FeedForward::load(weights, layer)?,
                })
            })?,
            norm: Norm::load(weights, "decoder.layer_norm")?,
        })
    }

    pub fn start(&self) -> History {
        History { layers: vec![Memory::new(self.width); self.layers.len()], length: 0 }
    }

    /// Reads the tokens that come after `history`, and returns a row for each. Several tokens cost
    /// little more than one, since the weights are fetched once.
    pub fn read(&self, tokens: &[Token], history: &mut History, heard: &Heard) -> Vec<f32> {
        let width = self.width;
        let mut state = Vec::with_capacity(tokens.len() * width);
        for &token in tokens {
            let position = &self.positions[history.length * width..];
            state.extend(self.table.row(token as usize).zip(position).map(|(a, b)| a + b));
            history.length += 1;
        }
        let tail_bonus = heard.tail_weight.ln();
        for (depth, (layer, audio)) in self.layers.iter().zip(&heard.layers).enumerate() {
            layer.text_reader.add_to(&mut state, |queries, input| {
                let (keys, values) = layer.text_writer.project(input);
                let mut found = Vec::with_capacity(queries.len());
                for row in 0..tokens.len() {
                    let row = row * width..(row + 1) * width;
                    let text = &mut history.layers[depth];
                    text.push(&keys[row.clone()], &values[row.clone()]);
                    text.attend(&queries[row], &mut found, |_| {});
                }
                found
            });
            layer.audio_reader.add_to(&mut state, |queries, _| {
                let mut found = Vec::with_capacity(queries.len());
                for query in queries.chunks(width) {
                    audio.attend(query, &mut found, |scores| {
                        scores[heard.tail_start..].iter_mut().for_each(|s| *s += tail_bonus);
                    });
                }
                found
            });
            layer.feed_forward.add_to(&mut state);
        }
        self.norm.apply(&state)
    }

    /// For each row from [`read`](Self::read), a score for every token to come next.
    pub fn score(&self, rows: &[f32]) -> Vec<f32> {
        self.table.apply(rows)
    }
}
