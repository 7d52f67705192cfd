//! The parts of a layer that the encoder and the decoder share.

use crate::LoadError;
use crate::transformer::{Linear, Memory, Norm, Shape, Weights, add, gelu};

/// The side of attention that asks.
pub struct Reader<L> {
    norm: Norm,
    query: L,
    output: L,
}

/// The side of attention that is asked.
pub struct Writer<L> {
    key: L,
    value: L,
    width: usize,
}

/// The second half of a transformer layer.
pub struct FeedForward<L> {
    norm: Norm,
    up: L,
    down: L,
}

/// Loads each layer of the `encoder` or the `decoder`, given the layer's name.
pub fn layers<T>(
    weights: &Weights,
    half: &str,
    load: impl Fn(&str) -> Result<T, LoadError>,
) -> Result<Vec<T>, LoadError> {
    (0..)
        .map(|number| format!("{half}.layers.{number}"))
        .take_while(|layer| weights.has(&format!("{layer}.fc1.bias")))
        .map(|layer| load(&layer))
        .collect()
}

impl<L: Linear> Reader<L> {
    pub fn load(weights: &Weights, name: &str) -> Result<Self, LoadError> {
        let shape = Shape::square(weights.width);
        Ok(Self {
            norm: Norm::load(weights, &format!("{name}_layer_norm"))?,
            query: L::load(weights, &format!("{name}.q_proj"), shape)?,
            output: L::load(weights, &format!("{name}.out_proj"), shape)?,
        })
    }

    /// Adds to `state` what `attend` finds for its queries, given the normalised state as well.
    pub fn add_to(&self, state: &mut [f32], attend: impl FnOnce(&[f32], &[f32]) -> Vec<f32>) {
        let normalised = self.norm.apply(state);
        let found = attend(&self.query.apply(&normalised), &normalised);
        add(state, &self.output.apply(&found));
    }
}

impl<L: Linear> Writer<L> {
    pub fn load(weights: &Weights, name: &str) -> Result<Self, LoadError> {
        let shape = Shape::square(weights.width);
        Ok(Self {
            key: L::load(weights, &format!("{name}.k_proj"), shape)?,
            value: L::load(weights, &format!("{name}.v_proj"), shape)?,
            width: weights.width,
        })
    }

    pub fn project(&self, input: &[f32]) -> (Vec<f32>, Vec<f32>) {
        (self.key.apply(input), self.value.apply(input))
    }

    pub fn memory(&self, input: &[f32]) -> Memory {
        let (mut memory, (keys, values)) = (Memory::new(self.width), self.project(input));
        memory.push(&keys, &values);
        memory
    }
}

impl<L: Linear> FeedForward<L> {
    pub fn load(weights: &Weights, layer: &str) -> Result<Self, LoadError> {
        let (narrow, wide) = (weights.width, 4 * weights.width);
        let linear = |name, inputs, outputs| {
            L::load(weights, &format!("{layer}.{name}"), Shape { inputs, outputs })
        };
        Ok(Self {
            norm: Norm::load(weights, &format!("{layer}.final_layer_norm"))?,
            up: linear("fc1", narrow, wide)?,
            down: linear("fc2", wide, narrow)?,
        })
    }

    pub fn add_to(&self, state: &mut [f32]) {
        let hidden = gelu(self.up.apply(&self.norm.apply(state)));
        add(state, &self.down.apply(&hidden));
    }
}
