//! What the last few seconds were like, and so whether music is playing.

use super::frame::Frame;

/// Frames of history: 2.56 s.
const HISTORY: u32 = u128::BITS;
/// Frames for which it must sound like music before that is reported. With the history that this
/// takes to fill, that is 3 s: longer than a ring, or than hum takes to become background.
const SUSTAIN: u32 = 100;

/// One bit for each recent frame, the newest lowest.
#[derive(Clone, Copy, Default)]
struct Trail(u128);

#[derive(Default)]
pub struct Scene {
    voiced: Trail,
    gliding: Trail,
    steady: Trail,
    /// Frames far quieter than the music was.
    hushed: Trail,
    musical_for: u32,
    music_level: f32,
    playing: bool,
}

impl Scene {
    /// Returns whether music is playing, when that changes.
    pub fn observe(&mut self, frame: &Frame, in_utterance: bool) -> Option<bool> {
        self.voiced.push(frame.voiced);
        self.gliding.push(frame.gliding);
        self.steady.push(frame.steady);
        self.hushed.push(frame.level < self.music_level - 22.0);
        if frame.steady && !in_utterance {
            self.music_level += 0.05 * (frame.level - self.music_level);
        }

        let notes = self.steady.count(HISTORY);
        let musical = notes >= 48 && notes >= 12 * self.gliding.count(HISTORY);
        self.musical_for = if musical { self.musical_for.saturating_add(1) } else { 0 };
        let picked_up = in_utterance && self.hushed.count(40) >= 12 && self.steady.count(40) < 20;
        let playing = match self.playing {
            true => notes >= 6 && !picked_up,
            false => self.musical_for >= SUSTAIN && frame.steady,
        };
        if playing == self.playing {
            return None;
        }
        if !playing {
            (self.steady, self.musical_for) = Default::default();
        }
        self.playing = playing;
        Some(playing)
    }

    /// Whether there are notes about, so that only a moving pitch shows a voice.
    pub fn is_musical(&self) -> bool {
        let notes = self.steady.count(64);
        self.playing || (notes >= 30 && notes >= 12 * self.gliding.count(64))
    }

    pub fn voice_begins(&self) -> bool {
        match self.is_musical() {
            true => self.gliding.count(12) >= 4,
            false => self.voiced.count(6) >= 3,
        }
    }

    /// Whether the newest frame carries on a voice that was already heard.
    pub fn voice_continues(&self) -> bool {
        match self.is_musical() {
            true => self.gliding.count(1) == 1 && self.gliding.count(24) >= 2,
            false => self.voiced.count(1) == 1 && self.voiced.count(4) >= 2,
        }
    }
}

impl Trail {
    fn push(&mut self, bit: bool) {
        self.0 = self.0 << 1 | u128::from(bit);
    }

    fn count(self, frames: u32) -> u32 {
        (self.0 << (HISTORY - frames)).count_ones()
    }
}
