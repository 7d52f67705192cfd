//! Bringing an utterance to the level at which it is best recognised.

use std::sync::Arc;

use super::Timbre;
use super::frame::{FRAME, Frame};

/// Where the loudest vowels are put, in dB below full scale.
const TARGET: f32 = -18.0;
/// Frames to either side that set a frame's gain: a few words, so that each keeps its shape.
const REACH: usize = 25;
/// Decibels by which the gain may change from one frame to the next.
const SLOPE: f32 = 1.5;

/// The samples of `frames`, with a gain that follows the voice and not the gaps in it. A faint
/// reply in the same utterance as a loud question is raised to match.
pub fn levelled(samples: &[f32], frames: &[Frame]) -> Arc<[f32]> {
    let peak = |frames: &[Frame]| {
        let voice = frames.iter().any(|frame| frame.voiced);
        frames.iter().map(|frame| frame.level).reduce(f32::max).filter(|_| voice)
    };
    let overall = peak(frames).unwrap_or(TARGET);

    let nearby = |at: usize| &frames[at.saturating_sub(REACH)..frames.len().min(at + REACH)];
    let mut levels: Vec<f32> =
        (0..frames.len()).map(|at| peak(nearby(at)).unwrap_or(overall)).collect();
    for at in 1..levels.len() {
        levels[at] = levels[at].max(levels[at - 1] - SLOPE);
    }
    for at in (1..levels.len()).rev() {
        levels[at - 1] = levels[at - 1].max(levels[at] - SLOPE);
    }

    let mut levelled = Vec::with_capacity(samples.len());
    let mut previous = None;
    for (frame, level) in samples.chunks(FRAME).zip(levels) {
        let gain = 10f32.powf((TARGET - level) / 20.0);
        let from = previous.replace(gain).unwrap_or(gain);
        let step = (gain - from) / FRAME as f32;
        let ramp =
            frame.iter().zip(0u16..).map(|(sample, i)| sample * (from + step * f32::from(i)));
        levelled.extend(ramp.map(|sample| sample.clamp(-1.0, 1.0)));
    }
    levelled.into()
}

pub fn timbre(frames: &[Frame]) -> Timbre {
    let mean = |level: fn(&Frame) -> f32| {
        let voiced = frames.iter().filter(|frame| frame.voiced);
        let power: f32 = voiced.clone().map(|frame| 10f32.powf(level(frame) / 10.0)).sum();
        10.0 * (power / voiced.count().max(1) as f32).max(1e-10).log10()
    };
    let level = mean(|frame| frame.level);
    Timbre { level, bandwidth: mean(|frame| frame.outer_level) - level }
}
