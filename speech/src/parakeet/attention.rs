//! Self-attention that knows how far apart two positions are, and not where they stand.

use rayon::prelude::*;
use rten_gemm::{GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::{Layout, NdTensorView};

use crate::LoadError;
use crate::transformer::{FITS, FLOATS, Linear, Norm, Packed, Shape, Weights, add, softmax};

/// Numbers in one head.
const HEAD: usize = 128;

pub struct Attention {
    norm: Norm,
    query: Packed,
    key: Packed,
    value: Packed,
    /// Makes a key of a distance.
    distance: Packed,
    /// Added to a query before it meets the keys of positions, and those of distances.
    biases: [Vec<f32>; 2],
    output: Packed,
}

impl Attention {
    pub fn load(weights: &Weights, layer: &str) -> Result<Self, LoadError> {
        let shape = Shape::square(weights.width);
        let linear = |name| Packed::rounded(weights, &format!("{layer}.self_attn.{name}"), shape);
        let bias = |name| weights.read(&format!("{layer}.self_attn.{name}"), weights.width);
        Ok(Self {
            norm: Norm::load(weights, &format!("{layer}.norm_self_att"))?,
            query: linear("q_proj")?,
            key: linear("k_proj")?,
            value: linear("v_proj")?,
            distance: linear("relative_k_proj")?,
            biases: [bias("bias_u")?, bias("bias_v")?],
            output: linear("o_proj")?,
        })
    }

    /// `distances` are those that [`distances`] gives for this many positions.
    pub fn apply(&self, state: &[f32], distances: &[f32]) -> Vec<f32> {
        let (input, width) = (self.norm.apply(state), self.biases[0].len());
        let count = input.len() / width;
        let queries = self.query.apply(&input);
        let [for_keys, for_distances] = self.biases.each_ref().map(|bias| {
            let mut queries = queries.clone();
            queries.chunks_mut(width).for_each(|query| add(query, bias));
            queries
        });
        let (keys, values) = (self.key.apply(&input), self.value.apply(&input));
        let distances = self.distance.apply(distances);

        let attend = |number| {
            let part = |rows| head(rows, width, number);
            let scale = (HEAD as f32).sqrt().recip();
            let mut scores = multiply(part(&for_keys), part(&keys).transposed(), scale);
            let by_distance = multiply(part(&for_distances), part(&distances).transposed(), scale);
            let rows = scores.chunks_mut(count).zip(by_distance.chunks(2 * count - 1));
            for (position, (scores, by_distance)) in rows.enumerate() {
                add(scores, &by_distance[count - 1 - position..]);
                softmax(scores);
            }
            multiply(NdTensorView::from_data([count, count], &scores[..]), part(&values), 1.0)
        };
        let by_head: Vec<_> = (0..width / HEAD).into_par_iter().map(attend).collect();
        let mut found = Vec::with_capacity(input.len());
        for position in 0..count {
            by_head.iter().for_each(|rows| found.extend(&rows[position * HEAD..][..HEAD]));
        }
        self.output.apply(&found)
    }
}

/// A row of sines and cosines for each distance, from `count - 1` positions back to as many ahead.
pub fn distances(count: usize, width: usize) -> Vec<f32> {
    let rates: Vec<_> =
        (0..width / 2).map(|i| 10_000f32.powf(-2.0 * i as f32 / width as f32)).collect();
    let back = (0..2 * count - 1).map(|row| (count - 1) as f32 - row as f32);
    let angles = back.flat_map(|back| rates.iter().map(move |rate| back * rate));
    angles.flat_map(|angle| [angle.sin(), angle.cos()]).collect()
}

fn head(rows: &[f32], width: usize, number: usize) -> NdTensorView<'_, f32, 2> {
    let shape = [rows.len() / width, HEAD];
    NdTensorView::from_slice_with_strides(shape, &rows[number * HEAD..], [width, 1]).expect(FITS)
}

fn multiply(a: NdTensorView<f32, 2>, b: NdTensorView<f32, 2>, alpha: f32) -> Vec<f32> {
    let mut product = vec![0.0; a.size(0) * b.size(1)];
    let options = GemmOptions { alpha, ..Default::default() };
    let (a, b) = (GemmInputA::Unpacked(a), GemmInputB::Unpacked(b));
    FLOATS.with(|kernel| kernel.gemm(&mut product, a, b, options)).expect(FITS);
    product
}
