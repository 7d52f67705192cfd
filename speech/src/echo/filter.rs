//! The echo's path, as a partitioned Kalman filter in the frequency domain (Kuech, Mabande and
//! Enzner, 2014). It learns fast while it is unsure and hardly at all while the near side talks,
//! so it needs no detector of double talk.

use realfft::num_complex::Complex32;

use super::fft::{self, Spectrum};

/// Blocks that the path lasts: 160 ms of a room's reverberation.
pub const PARTITIONS: usize = 8;
/// The power expected in each partition, over that in the one before.
const DECAY: f32 = 0.3;
/// The share of the path that is expected to change in a block.
const DRIFT: f32 = 0.004;

pub struct Filter {
    partitions: Vec<Partition>,
    /// The power at each frequency that is not echo: noise and the near voice.
    disturbance: Vec<f32>,
    gain: f32,
}

#[derive(Clone)]
struct Partition {
    weights: Spectrum,
    variances: Vec<f32>,
}

impl Filter {
    /// `gain` is the power of the whole path.
    pub fn new(block: usize, gain: f32) -> Self {
        let bins = block + 1;
        let blank = Partition { weights: vec![Complex32::ZERO; bins], variances: vec![0.0; bins] };
        Self { partitions: vec![blank; PARTITIONS], disturbance: vec![0.0; bins], gain }
    }

    /// Keeps the path, and becomes as unsure of it as at the start.
    pub fn reopen(&mut self) {
        for (age, partition) in (0..).zip(&mut self.partitions) {
            partition.variances.fill(self.gain * DECAY.powi(age));
        }
    }

    /// One block of `near`, less the echo of `far`, which is `PARTITIONS + 1` blocks long.
    pub fn subtract(&mut self, far: &[f32], near: &[f32], learn: bool) -> Vec<f32> {
        let block = near.len();
        let windows = far.windows(2 * block).rev().step_by(block);
        let far: Vec<_> = windows.map(|window| fft::forward(window.to_vec())).collect();
        let mut echo = vec![Complex32::ZERO; block + 1];
        for (partition, far) in self.partitions.iter().zip(&far) {
            for ((echo, weight), far) in echo.iter_mut().zip(&partition.weights).zip(far) {
                *echo += weight * far;
            }
        }
        let echo = fft::inverse(echo);
        let residual: Vec<_> = near.iter().zip(&echo[block..]).map(|(a, b)| a - b).collect();
        if learn {
            self.learn(&far, &residual);
        }
        residual
    }

    fn learn(&mut self, far: &[Spectrum], residual: &[f32]) {
        let block = residual.len();
        let error = fft::forward([&vec![0.0; block], residual].concat());
        for (disturbance, error) in self.disturbance.iter_mut().zip(&error) {
            // At least that of rounding to whole samples, so that nothing divides by zero.
            *disturbance = (0.5 * (*disturbance + error.norm_sqr())).max(block as f32);
        }
        let mut expected: Vec<_> = self.disturbance.iter().map(|power| 2.0 * power).collect();
        for (partition, far) in self.partitions.iter().zip(far) {
            for ((sum, variance), far) in expected.iter_mut().zip(&partition.variances).zip(far) {
                *sum += variance * far.norm_sqr();
            }
        }
        for (Partition { weights, variances }, far) in self.partitions.iter_mut().zip(far) {
            for bin in 0..=block {
                let step = variances[bin] / expected[bin];
                weights[bin] += step * far[bin].conj() * error[bin];
                variances[bin] *= 1.0 - 0.5 * step * far[bin].norm_sqr();
                variances[bin] +=
                    DRIFT * (weights[bin].norm_sqr() + 0.01 * self.gain - variances[bin]);
            }
            // A partition is one block long; the rest would wrap around.
            let mut taps = fft::inverse(std::mem::take(weights));
            taps[block..].fill(0.0);
            *weights = fft::forward(taps);
        }
    }
}
