//! The recent past of a channel.

use std::collections::VecDeque;

/// The last samples of a stream, addressed by their position in the whole of it.
pub struct History {
    samples: VecDeque<i16>,
    capacity: usize,
    end: i64,
}

impl History {
    pub fn new(capacity: usize) -> Self {
        Self { samples: VecDeque::with_capacity(capacity), capacity, end: 0 }
    }

    pub fn push(&mut self, samples: &[i16]) {
        self.end += samples.len() as i64;
        let kept = &samples[samples.len().saturating_sub(self.capacity)..];
        self.samples.drain(..(self.samples.len() + kept.len()).saturating_sub(self.capacity));
        self.samples.extend(kept);
    }

    /// The position of the next sample to come.
    pub fn end(&self) -> i64 {
        self.end
    }

    /// The `length` samples before `end`, with silence for those forgotten or still to come.
    pub fn before(&self, end: i64, length: usize) -> Vec<f32> {
        let held = self.samples.len() as i64;
        let end = end - (self.end - held);
        let start = end - length as i64;
        let mut window = vec![0.0; (-start).clamp(0, length as i64) as usize];
        let known = self.samples.range(start.clamp(0, held) as usize..end.clamp(0, held) as usize);
        window.extend(known.map(|&sample| f32::from(sample)));
        window.resize(length, 0.0);
        window
    }
}
