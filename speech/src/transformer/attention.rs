//! Multi-head attention.

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::NdTensorView;

use super::linear::{FITS, FLOATS, softmax, vectorised};

/// Numbers in one head, in RoBERTa and at every size of Whisper.
pub const HEAD: usize = 64;
/// One over the square root of `HEAD`.
const SCALE: f32 = 0.125;
/// Queries scored at once, so that their scores stay in cache.
const BLOCK_ROWS: usize = 192;

/// Keys and values that can be attended to.
#[derive(Clone)]
pub struct Memory {
    heads: Vec<Head>,
}

#[derive(Clone, Default)]
struct Head {
    keys: Vec<[f32; HEAD]>,
    values: Vec<[f32; HEAD]>,
}

impl Memory {
    pub fn new(width: usize) -> Self {
        Self { heads: vec![Head::default(); width / HEAD] }
    }

    /// Adds one or more positions.
    pub fn push(&mut self, keys: &[f32], values: &[f32]) {
        let count = self.heads.len();
        for (number, head) in self.heads.iter_mut().enumerate() {
            head.keys.extend(keys.as_chunks::<HEAD>().0.iter().skip(number).step_by(count));
            head.values.extend(values.as_chunks::<HEAD>().0.iter().skip(number).step_by(count));
        }
    }

    /// Adds the positions of `other` from `first` on.
    pub fn append_from(&mut self, other: &Self, first: usize) {
        for (head, other) in self.heads.iter_mut().zip(&other.heads) {
            head.keys.extend(other.keys.iter().skip(first));
            head.values.extend(other.values.iter().skip(first));
        }
    }

    /// Attends with many queries at once, by matrix products.
    pub fn attend_all(&self, queries: &[f32]) -> Vec<f32> {
        let (queries, count) = (queries.as_chunks::<HEAD>().0, self.heads.len());
        let by_head: Vec<_> = (self.heads.par_iter().enumerate())
            .map(|(number, head)| {
                let own: Vec<_> = queries.iter().skip(number).step_by(count).copied().collect();
                FLOATS.with(|kernel| head.attend_all(&own, kernel))
            })
            .collect();
        let found = (0..queries.len()).map(|at| by_head[at % count][at / count]);
        found.collect::<Vec<_>>().into_flattened()
    }

    /// Attends with one query, and appends the result to `found`. `adjust` may change each
    /// head's scores before they become weights.
    pub fn attend(&self, query: &[f32], found: &mut Vec<f32>, adjust: impl Fn(&mut [f32])) {
        let mut scores = vec![0.0; self.heads[0].keys.len()];
        for (head, query) in self.heads.iter().zip(query.as_chunks::<HEAD>().0) {
            vectorised(
                #[inline(always)]
                || {
                    for (score, key) in scores.iter_mut().zip(&head.keys) {
                        *score = SCALE * dot(query, key);
                    }
                },
            );
            adjust(&mut scores);
            softmax(&mut scores);
            found.extend(vectorised(
                #[inline(always)]
                || {
                    let mut sum = [0.0; HEAD];
                    for (weight, value) in scores.iter().zip(&head.values) {
                        for i in 0..HEAD {
                            sum[i] += weight * value[i];
                        }
                    }
                    sum
                },
            ));
        }
    }
}

impl Head {
    fn attend_all(&self, queries: &[[f32; HEAD]], kernel: &GemmExecutor<f32>) -> Vec<[f32; HEAD]> {
        fn matrix(rows: &[[f32; HEAD]]) -> NdTensorView<'_, f32, 2> {
            NdTensorView::from_data([rows.len(), HEAD], rows.as_flattened())
        }

        let multiply = |product: &mut [f32], a: NdTensorView<f32, 2>, b, alpha| {
            let options = GemmOptions { alpha, ..Default::default() };
            kernel
                .gemm(product, GemmInputA::Unpacked(a), GemmInputB::Packed(b), options)
                .expect(FITS);
        };
        let keys = kernel.prepack_b(matrix(&self.keys).transposed());
        let values = kernel.prepack_b(matrix(&self.values));
        let (mut found, mut scores) = (vec![[0.0; HEAD]; queries.len()], Vec::new());
        for (queries, found) in queries.chunks(BLOCK_ROWS).zip(found.chunks_mut(BLOCK_ROWS)) {
            scores.resize(queries.len() * self.keys.len(), 0.0);
            multiply(&mut scores, matrix(queries), &keys, SCALE);
            for row in scores.chunks_mut(self.keys.len()) {
                softmax(row);
            }
            let weights = NdTensorView::from_data([queries.len(), self.keys.len()], &scores[..]);
            multiply(found.as_flattened_mut(), weights, &values, 1.0);
        }
        found
    }
}

/// Sums by halves: the compiler may not reorder a running sum of floats into vectors itself.
#[inline(always)]
fn dot(a: &[f32; HEAD], b: &[f32; HEAD]) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            sums[lane] += sums[lane + half];
        }
    }
    sums[0]
}
