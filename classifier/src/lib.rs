//! Multinomial logistic regression on sparse features, small enough to embed.
//!
//! An example with several labels shares its probability among them.
//!
//! ```
//! use ghost_classifier::{Classifier, Example, Features, train};
//!
//! let features = |word| {
//!     let mut features = Features::default();
//!     features.add(&["word", word]);
//!     features
//! };
//! let example = |word, label| Example { features: features(word), labels: vec![label] };
//! let examples: Vec<_> = (0..20).flat_map(|_| [example("yes", 0), example("no", 1)]).collect();
//!
//! let weights = train(&examples, 2);
//! let scores = Classifier::new(&weights).expect("just written").scores(&features("no"));
//! assert!(scores[0] < 0.2 && scores[1] > 0.8);
//! ```

mod training;

pub use training::{Example, train};

/// A stored weight is a count of these.
const WEIGHT_STEP: f32 = 1.0 / 16.0;

/// What is known of an example, each feature by its hash.
#[derive(Debug, Clone, Default)]
pub struct Features(Vec<u32>);

/// A view of trained weights: the number of labels in a byte, then the features' hashes in order,
/// then a signed byte for each feature and label.
#[derive(Debug, Clone, Copy)]
pub struct Classifier<'a> {
    labels: usize,
    hashes: &'a [[u8; 4]],
    weights: &'a [u8],
}

impl Features {
    /// Adds the feature that these parts name together.
    pub fn add(&mut self, parts: &[&str]) {
        // FNV-1a. The standard hasher may change between releases, and the weights would not.
        let bytes = parts.iter().flat_map(|part| part.bytes().chain([0xff]));
        let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        self.0.push(bytes.fold(0x811c_9dc5, step));
    }

    /// Each feature once, and the value that they share. It shrinks as they grow in number, so
    /// that a long clause is not judged more boldly than a short one.
    fn distinct(&self) -> (Vec<u32>, f32) {
        let mut hashes = self.0.clone();
        hashes.sort_unstable();
        hashes.dedup();
        let value = (hashes.len().max(1) as f32).sqrt().sqrt().recip();
        (hashes, value)
    }
}

impl<'a> Classifier<'a> {
    /// `None` unless `bytes` have the form that [`train`] writes.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let (&labels, rest) = bytes.split_first()?;
        let labels = usize::from(labels);
        let (hashes, weights) = rest.split_at(rest.len() / (4 + labels) * 4);
        let hashes = hashes.as_chunks().0;
        (weights.len() == hashes.len() * labels).then_some(Self { labels, hashes, weights })
    }

    /// The probability of each label.
    pub fn scores(&self, features: &Features) -> Vec<f32> {
        let (hashes, value) = features.distinct();
        let mut sums = vec![0_i32; self.labels];
        for hash in hashes {
            let Ok(row) = self.hashes.binary_search(&hash.to_be_bytes()) else { continue };
            for (sum, weight) in sums.iter_mut().zip(&self.weights[row * self.labels..]) {
                *sum += i32::from(weight.cast_signed());
            }
        }
        let mut scores: Vec<_> = sums.iter().map(|&sum| sum as f32 * WEIGHT_STEP * value).collect();
        softmax(&mut scores);
        scores
    }
}

fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}
