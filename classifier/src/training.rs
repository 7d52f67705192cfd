//! AdaGrad with dropout. The same examples always give the same weights.

use std::collections::BTreeMap;

use crate::{Features, WEIGHT_STEP, softmax};

/// The mean of several runs hangs less on the order of the examples than any one does.
const RUNS: usize = 4;
const EPOCHS: usize = 10;
const LEARNING_RATE: f32 = 0.2;
/// Damps the first steps of a rare feature, which would otherwise be as long as a common one's.
const PRIOR_GRADIENT: f32 = 0.1;
/// Hiding this share of an example's features keeps any one from deciding alone.
const DROPOUT: f32 = 0.3;
/// A feature seen less often says more about its examples than about the label.
const MIN_COUNT: u32 = 3;
/// A feature whose weights are all under this many steps is not worth its bytes.
const MIN_STEPS: u8 = 4;

#[derive(Debug, Clone)]
pub struct Example {
    pub features: Features,
    /// At least one.
    pub labels: Vec<usize>,
}

/// The bytes of a [`Classifier`](crate::Classifier).
pub fn train(examples: &[Example], labels: u8) -> Vec<u8> {
    let width = usize::from(labels);
    let features: Vec<_> = examples.iter().map(|example| example.features.distinct()).collect();
    let hashes = common(features.iter().flat_map(|(hashes, _)| hashes));
    let rows_of = |own: &[u32]| -> Vec<usize> {
        own.iter().filter_map(|hash| hashes.binary_search(hash).ok()).collect()
    };
    let rows: Vec<_> = features.iter().map(|(own, value)| (rows_of(own), *value)).collect();

    let mut random = Random(1);
    let mut mean = vec![0.0_f32; hashes.len() * width];
    for _ in 0..RUNS {
        let weights = descend(examples, &rows, width, mean.len(), &mut random);
        mean.iter_mut().zip(weights).for_each(|(mean, weight)| *mean += weight / RUNS as f32);
    }
    to_bytes(labels, &hashes, &mean)
}

/// One run over the examples, each given by the rows of its features and the value that they share.
fn descend(
    examples: &[Example],
    rows: &[(Vec<usize>, f32)],
    width: usize,
    size: usize,
    random: &mut Random,
) -> Vec<f32> {
    let mut weights = vec![0.0_f32; size];
    let mut gradients = vec![PRIOR_GRADIENT; weights.len()];
    let mut order: Vec<_> = (0..examples.len()).collect();
    for _ in 0..EPOCHS {
        order.sort_by_cached_key(|_| random.next());
        for &index in &order {
            let (all, value) = &rows[index];
            let kept: Vec<_> = all.iter().filter(|_| random.fraction() >= DROPOUT).collect();
            let value = value / (1.0 - DROPOUT);
            let mut errors = vec![0.0; width];
            for &row in &kept {
                errors.iter_mut().zip(&weights[row * width..]).for_each(|(sum, it)| *sum += it);
            }
            errors.iter_mut().for_each(|score| *score *= value);
            softmax(&mut errors);
            let labels = &examples[index].labels;
            labels.iter().for_each(|&label| errors[label] -= (labels.len() as f32).recip());
            errors.iter_mut().for_each(|error| *error *= value);
            for &row in &kept {
                let cells = weights[row * width..].iter_mut().zip(&mut gradients[row * width..]);
                for ((weight, squares), error) in cells.zip(&errors) {
                    *squares += error * error;
                    *weight -= LEARNING_RATE * error / squares.sqrt();
                }
            }
        }
    }
    weights
}

/// The hashes that are worth a weight, in order.
fn common<'a>(hashes: impl Iterator<Item = &'a u32>) -> Vec<u32> {
    let mut counts = BTreeMap::new();
    hashes.for_each(|&hash| *counts.entry(hash).or_insert(0) += 1);
    counts.into_iter().filter(|&(_, count)| count >= MIN_COUNT).map(|(hash, _)| hash).collect()
}

fn to_bytes(labels: u8, hashes: &[u32], weights: &[f32]) -> Vec<u8> {
    let steps: Vec<_> = weights.iter().map(|weight| (weight / WEIGHT_STEP).round() as i8).collect();
    let rows = (hashes.iter().zip(steps.chunks(usize::from(labels))))
        .filter(|(_, row)| row.iter().any(|steps| steps.unsigned_abs() >= MIN_STEPS));
    let hashes = rows.clone().flat_map(|(hash, _)| hash.to_be_bytes());
    let weights = rows.flat_map(|(_, row)| row).map(|steps| steps.cast_unsigned());
    [labels].into_iter().chain(hashes).chain(weights).collect()
}

/// Xorshift, written out so that no upgrade of a crate changes the weights.
struct Random(u32);

impl Random {
    fn next(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }

    fn fraction(&mut self) -> f32 {
        self.next() as f32 / u32::MAX as f32
    }
}
