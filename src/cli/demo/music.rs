//! Hold music for the demo: a few chords, plucked.

use std::f32::consts::TAU;

use ghost_speech::LINE_RATE;

/// Semitones above the root.
const CHORDS: [[i32; 4]; 4] = [[0, 4, 7, 12], [-3, 0, 4, 9], [-7, -3, 0, 5], [-5, -1, 2, 7]];
const ROOT_HZ: f32 = 392.0;
const NOTE_S: f32 = 0.4;
const LEVEL: f32 = 2200.0;

pub fn play(seconds: u32) -> Vec<i16> {
    let sample = |n: u32| {
        let t = n as f32 / LINE_RATE as f32;
        let beat = (t / NOTE_S) as usize;
        // Each note rings on under the next three.
        let ringing = (beat.saturating_sub(3)..=beat).map(|note| {
            let semitones = CHORDS[note / 4 % CHORDS.len()][note % 4];
            let hz = ROOT_HZ * (semitones as f32 / 12.0).exp2();
            let age = t - note as f32 * NOTE_S;
            ((TAU * hz * age).sin() + 0.3 * (TAU * 2.0 * hz * age).sin()) * (-1.8 * age).exp()
        });
        (ringing.sum::<f32>() * LEVEL) as i16
    };
    (0..seconds * LINE_RATE).map(sample).collect()
}
