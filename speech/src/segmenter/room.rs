//! Telling the person at the microphone from the voice in their phone's speaker.

use std::collections::VecDeque;

/// Utterances remembered: a few minutes, so that moving the phone is soon forgotten.
const REMEMBERED: usize = 40;
/// Decibels between two voices. One person's lines differ by less.
const MIN_CONTRAST: f32 = 12.0;

/// How an utterance sounded before any gain.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timbre {
    /// The level of its vowels, in dB below full scale.
    pub level: f32,
    /// Its power outside the phone band against its power inside, in dB.
    pub bandwidth: f32,
}

/// Where a voice in the room comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    /// The user: loud and full.
    Near,
    /// The phone's speaker: quiet and thin.
    Far,
}

/// Learns the two voices of one call.
#[derive(Clone, Debug, Default)]
pub struct RoomVoices {
    presences: VecDeque<f32>,
}

impl RoomVoices {
    /// Learns from an utterance and places it. `None` until two distinct voices have been heard,
    /// and for a voice midway between them.
    pub fn place(&mut self, timbre: Timbre) -> Option<Distance> {
        // Below -30 dB the bandwidth measures only the background.
        let presence = timbre.level + 0.5 * timbre.bandwidth.clamp(-30.0, 0.0);
        if self.presences.len() == REMEMBERED {
            self.presences.pop_front();
        }
        self.presences.push_back(presence);

        let (far, near) = self.two_voices().filter(|(far, near)| near - far >= MIN_CONTRAST)?;
        match (presence - far) / (near - far) {
            ..0.4 => Some(Distance::Far),
            0.6.. => Some(Distance::Near),
            _ => None,
        }
    }

    /// The means of the quieter and the louder group, split where they differ most (Otsu's method).
    fn two_voices(&self) -> Option<(f32, f32)> {
        let mut sorted = Vec::from(self.presences.clone());
        sorted.sort_by(f32::total_cmp);
        let mean = |group: &[f32]| group.iter().sum::<f32>() / group.len() as f32;
        let splits = (1..sorted.len()).map(|at| {
            let (far, near) = (mean(&sorted[..at]), mean(&sorted[at..]));
            ((at * (sorted.len() - at)) as f32 * (near - far).powi(2), (far, near))
        });
        splits.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, means)| means)
    }
}
