//! Speech that is synthesised and waiting to be played. It is only ever in memory.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ghost_copilot::call::{Speech, SpeechId};
use ghost_speech::Audio;
use parking_lot::Mutex;
use subtle::ConstantTimeEq;

/// A slow speaker's pace, for speech that Twilio or a browser must voice by itself.
const PER_CHARACTER: Duration = Duration::from_millis(80);
/// A clip outlives its turn by this many others, in case it is fetched late.
const KEPT_AFTER_USE: usize = 2;

pub struct Clip {
    pub speech: Speech,
    /// `None` if synthesis failed.
    pub audio: Option<Audio>,
    /// Unguessable, and different for every clip, so that nothing is cached.
    pub token: String,
    pub fetched: AtomicBool,
}

#[derive(Default)]
pub struct Clips(Mutex<Shelf>);

#[derive(Default)]
struct Shelf {
    /// `None` while it is being synthesised.
    wanted: BTreeMap<SpeechId, Option<Arc<Clip>>>,
    used: Vec<Arc<Clip>>,
}

impl Clips {
    pub(super) fn reserve(&self, id: SpeechId) {
        self.0.lock().wanted.insert(id, None);
    }

    /// Returns how long it will take to play.
    pub(super) fn fill(&self, speech: Speech, audio: Option<Audio>) -> Duration {
        let estimate = PER_CHARACTER * speech.text().len() as u32;
        let length = audio.as_ref().map_or(estimate, Audio::duration);
        if let Some(slot) = self.0.lock().wanted.get_mut(&speech.id()) {
            let token = crate::net::random_token();
            *slot = Some(Arc::new(Clip { speech, audio, token, fetched: AtomicBool::new(false) }));
        }
        length
    }

    pub(super) fn discard(&self, id: SpeechId) {
        let mut shelf = self.0.lock();
        if let Some(clip) = shelf.wanted.remove(&id).flatten() {
            shelf.used.insert(0, clip);
            shelf.used.truncate(KEPT_AFTER_USE);
        }
    }

    pub(super) fn clear(&self) {
        *self.0.lock() = Shelf::default();
    }

    pub fn get(&self, id: SpeechId) -> Option<Arc<Clip>> {
        self.0.lock().wanted.get(&id)?.clone()
    }

    pub fn by_token(&self, token: &str) -> Option<Arc<Clip>> {
        let shelf = self.0.lock();
        let mut clips = shelf.wanted.values().flatten().chain(&shelf.used);
        clips.find(|clip| clip.token.as_bytes().ct_eq(token.as_bytes()).into()).cloned()
    }
}
