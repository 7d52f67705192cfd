//! Natural language inference with a small RoBERTa cross-encoder.

use std::path::Path;

use crate::LoadError;
use crate::transformer::{
    Linear, Memory, Norm, Packed, Shape, Streamed, Token, Tokenizer, Weights, add, gelu, softmax,
};

const VOCABULARY: usize = 50_265;
const START: Token = 0;
const SEPARATOR: Token = 2;
const POSITIONS: usize = 514;
/// RoBERTa counts positions from after its padding token.
const FIRST_POSITION: usize = 2;
const LAYERS: usize = 6;
/// Text beyond this many bytes for each token that is kept is not even tokenised.
const MAX_TOKEN_BYTES: usize = 16;

/// A loaded entailment model. Any number of threads may use it at once.
///
/// ```no_run
/// # use ghost_speech::Entailment;
/// # let folder = std::path::Path::new("");
/// let model = Entailment::load(folder)?;
/// let verdict = model.judge("We can't have animals in the rooms.", "They allow dogs.");
/// assert!(verdict.contradiction > 0.9);
/// # Ok::<(), ghost_speech::LoadError>(())
/// ```
pub struct Entailment {
    tokenizer: Tokenizer,
    embeddings: Embeddings,
    layers: Vec<Layer>,
    pooler: Packed,
    classifier: Packed,
}

/// How a hypothesis stands to a premise, as three probabilities that sum to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    /// It follows from the premise.
    pub entailment: f32,
    /// The premise does not settle it.
    pub neutral: f32,
    /// The premise rules it out.
    pub contradiction: f32,
}

struct Embeddings {
    tokens: Streamed,
    positions: Vec<f32>,
    /// The one token type, which is added at every position.
    token_type: Vec<f32>,
    norm: Norm,
}

struct Layer {
    width: usize,
    query: Packed,
    key: Packed,
    value: Packed,
    output: Packed,
    attention_norm: Norm,
    up: Packed,
    down: Packed,
    output_norm: Norm,
}

impl Entailment {
    /// Tokens of a premise that are read: about 100 words, or half a minute of speech.
    pub const MAX_PREMISE_TOKENS: usize = 128;
    /// Tokens of a hypothesis that are read.
    pub const MAX_HYPOTHESIS_TOKENS: usize = 48;

    /// Loads the folder of [`Model::Entailment`](crate::models::Model::Entailment).
    pub fn load(folder: &Path) -> Result<Self, LoadError> {
        let weights =
            Weights::open(&folder.join("model.safetensors"), "", "classifier.dense.bias")?;
        let head =
            |name, outputs| Packed::exact(&weights, name, Shape { inputs: weights.width, outputs });
        Ok(Self {
            tokenizer: Tokenizer::load(&folder.join("tokenizer.json"))?,
            embeddings: Embeddings::load(&weights)?,
            layers: (0..LAYERS)
                .map(|depth| Layer::load(&weights, depth))
                .collect::<Result<_, _>>()?,
            pooler: head("classifier.dense", weights.width)?,
            classifier: head("classifier.out_proj", 3)?,
        })
    }

    /// Whether `hypothesis` follows from `premise`. Each is cut after its limit of tokens.
    ///
    /// This blocks for some milliseconds, in proportion to their length, on the threads that
    /// recognition shares. [`on_one_thread`](crate::on_one_thread) keeps it off them.
    pub fn judge(&self, premise: &str, hypothesis: &str) -> Verdict {
        let premise = self.encode(premise, Self::MAX_PREMISE_TOKENS);
        let hypothesis = self.encode(hypothesis, Self::MAX_HYPOTHESIS_TOKENS);
        let tokens = [&[START], &premise[..], &[SEPARATOR; 2], &hypothesis, &[SEPARATOR]].concat();

        let mut state = self.embeddings.apply(&tokens);
        for (depth, layer) in self.layers.iter().enumerate() {
            // The classifier looks at the first position alone.
            let positions = if depth + 1 == LAYERS { 1 } else { tokens.len() };
            state = layer.apply(&state, positions);
        }
        let pooled: Vec<_> = self.pooler.apply(&state).into_iter().map(f32::tanh).collect();
        let mut scores = self.classifier.apply(&pooled);
        softmax(&mut scores);
        Verdict { contradiction: scores[0], entailment: scores[1], neutral: scores[2] }
    }

    fn encode(&self, text: &str, limit: usize) -> Vec<Token> {
        let text = text.trim();
        let text = &text[..text.floor_char_boundary(limit * MAX_TOKEN_BYTES)];
        let tokens = self.tokenizer.encode(text).into_iter();
        tokens.filter(|&token| (token as usize) < VOCABULARY).take(limit).collect()
    }
}

impl Embeddings {
    fn load(weights: &Weights) -> Result<Self, LoadError> {
        let (width, name) = (weights.width, |part| format!("roberta.embeddings.{part}"));
        let table = Shape { inputs: width, outputs: VOCABULARY };
        Ok(Self {
            tokens: Streamed::load(weights, &name("word_embeddings"), table)?,
            positions: weights.read(&name("position_embeddings.weight"), POSITIONS * width)?,
            token_type: weights.read(&name("token_type_embeddings.weight"), width)?,
            norm: Norm::load(weights, &name("LayerNorm"))?,
        })
    }

    fn apply(&self, tokens: &[Token]) -> Vec<f32> {
        let width = self.token_type.len();
        let mut state: Vec<_> =
            tokens.iter().flat_map(|&token| self.tokens.row(token as usize)).collect();
        add(&mut state, &self.positions[FIRST_POSITION * width..]);
        state.chunks_mut(width).for_each(|row| add(row, &self.token_type));
        self.norm.apply(&state)
    }
}

impl Layer {
    fn load(weights: &Weights, depth: usize) -> Result<Self, LoadError> {
        let (width, name) = (weights.width, |part| format!("roberta.encoder.layer.{depth}.{part}"));
        let linear = |part, inputs, outputs| {
            Packed::rounded(weights, &name(part), Shape { inputs, outputs })
        };
        Ok(Self {
            width,
            query: linear("attention.self.query", width, width)?,
            key: linear("attention.self.key", width, width)?,
            value: linear("attention.self.value", width, width)?,
            output: linear("attention.output.dense", width, width)?,
            attention_norm: Norm::load(weights, &name("attention.output.LayerNorm"))?,
            up: linear("intermediate.dense", width, 4 * width)?,
            down: linear("output.dense", 4 * width, width)?,
            output_norm: Norm::load(weights, &name("output.LayerNorm"))?,
        })
    }

    /// The next state of the first `positions`, each of which attends to the whole of `state`.
    fn apply(&self, state: &[f32], positions: usize) -> Vec<f32> {
        let mut memory = Memory::new(self.width);
        memory.push(&self.key.apply(state), &self.value.apply(state));
        let state = &state[..positions * self.width];
        let mut attended = self.output.apply(&memory.attend_all(&self.query.apply(state)));
        add(&mut attended, state);
        let state = self.attention_norm.apply(&attended);
        let mut fed = self.down.apply(&gelu(self.up.apply(&state)));
        add(&mut fed, &state);
        self.output_norm.apply(&fed)
    }
}
