//! Parakeet's decoder, a token-and-duration transducer: from one position of the audio and the
//! tokens so far, to scores for the next token and for how far to move on.

use super::pieces::{self, BLANK};
use crate::LoadError;
use crate::transformer::{Linear, Shape, Streamed, Token, Weights, add};

pub const WIDTH: usize = 640;
/// A step moves on by fewer positions than this.
pub const DURATIONS: usize = 5;
/// Scores for one step: those of the tokens, then those of the durations.
pub const SCORES: usize = pieces::COUNT + DURATIONS;

pub struct Decoder {
    table: Streamed,
    layers: [Lstm; 2],
    output: Streamed,
    joint: Streamed,
}

/// What the decoder keeps of the tokens so far.
pub struct History {
    layers: [Cells; 2],
    prediction: Vec<f32>,
}

struct Lstm {
    input: Streamed,
    recurrent: Streamed,
}

#[derive(Clone)]
struct Cells {
    memory: Vec<f32>,
    output: Vec<f32>,
}

impl Decoder {
    pub fn load(weights: &Weights) -> Result<Self, LoadError> {
        let shape = |outputs| Shape { inputs: WIDTH, outputs };
        let gates = |name: String| {
            let [matrix, bias] = ["weight", "bias"].map(|it| format!("decoder.lstm.{it}_{name}"));
            Streamed::named(weights, [&matrix, &bias], shape(4 * WIDTH))
        };
        let layer = |number: u8| {
            let (input, recurrent) = (format!("ih_l{number}"), format!("hh_l{number}"));
            Ok(Lstm { input: gates(input)?, recurrent: gates(recurrent)? })
        };
        Ok(Self {
            table: Streamed::load(weights, "decoder.embedding", shape(pieces::COUNT))?,
            layers: [layer(0)?, layer(1)?],
            output: Streamed::load(weights, "decoder.decoder_projector", shape(WIDTH))?,
            joint: Streamed::load(weights, "joint.head", shape(SCORES))?,
        })
    }

    pub fn start(&self) -> History {
        let empty = Cells { memory: vec![0.0; WIDTH], output: vec![0.0; WIDTH] };
        self.read(&History { layers: [empty.clone(), empty], prediction: Vec::new() }, BLANK)
    }

    pub fn read(&self, history: &History, token: Token) -> History {
        let embedding: Vec<_> = self.table.row(token as usize).collect();
        let lower = self.layers[0].step(&embedding, &history.layers[0]);
        let upper = self.layers[1].step(&lower.output, &history.layers[1]);
        History { prediction: self.output.apply(&upper.output), layers: [lower, upper] }
    }

    /// [`SCORES`] values for each history, at this `position` of the encoded audio.
    pub fn score<'a>(
        &self,
        position: &[f32],
        histories: impl Iterator<Item = &'a History>,
    ) -> Vec<f32> {
        let sums = histories.flat_map(|history| history.prediction.iter().zip(position));
        self.joint.apply(&sums.map(|(text, audio)| (text + audio).max(0.0)).collect::<Vec<_>>())
    }
}

impl Lstm {
    fn step(&self, input: &[f32], before: &Cells) -> Cells {
        let mut gates = self.input.apply(input);
        add(&mut gates, &self.recurrent.apply(&before.output));
        let sigmoid = |value: f32| (1.0 + (-value).exp()).recip();
        let cell = |cell: usize| {
            let [admit, keep, news, show] = [0, 1, 2, 3].map(|gate| gates[gate * WIDTH + cell]);
            let memory = sigmoid(keep) * before.memory[cell] + sigmoid(admit) * news.tanh();
            (memory, sigmoid(show) * memory.tanh())
        };
        let (memory, output) = (0..WIDTH).map(cell).unzip();
        Cells { memory, output }
    }
}
