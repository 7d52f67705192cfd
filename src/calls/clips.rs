//! Speech that is synthesised and waiting to be played. It is only ever in memory.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use ghost_copilot::call::{Audience, Speech, SpeechId};
use ghost_speech::Audio;
use parking_lot::Mutex;
use subtle::ConstantTimeEq;

/// A slow speaker's pace, for speech that Twilio or a browser must voice by itself.
const PER_CHARACTER: Duration = Duration::from_millis(80);
/// A clip outlives its turn by this many others, in case it is fetched late.
const KEPT_AFTER_USE: usize = 2;
/// Enough for a cue that was presynthesised, and for the last ones in case they are asked for again.
const KEPT_SYNTHESES: usize = 3;

/// Sound that is being made, or has been. `None` if synthesis failed.
pub(super) type Synthesis = Shared<BoxFuture<'static, Option<Audio>>>;

pub struct Clip {
    pub speech: Speech,
    /// `None` if synthesis failed.
    pub audio: Option<Audio>,
    /// Unguessable, and different for every clip, so that nothing is cached.
    pub token: String,
    pub fetched: AtomicBool,
}

#[derive(Default)]
pub struct Clips(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    /// `None` while it is being synthesised.
    wanted: BTreeMap<SpeechId, Option<Arc<Clip>>>,
    used: Vec<Arc<Clip>>,
    /// The latest first.
    syntheses: Vec<(String, Audience, Synthesis)>,
    /// Cues that were made while the phone rang.
    prepared: BTreeMap<String, Audio>,
}

impl Clips {
    /// A recent synthesis of these words that has not failed, or else the one that `begin` gives.
    pub(super) fn synthesis(
        &self,
        text: &str,
        audience: Audience,
        begin: impl FnOnce() -> Synthesis,
    ) -> Synthesis {
        let recent = &mut self.0.lock().syntheses;
        recent.retain(|(.., synthesis)| !matches!(synthesis.clone().now_or_never(), Some(None)));
        if let Some((.., found)) = recent.iter().find(|it| it.0 == text && it.1 == audience) {
            return found.clone();
        }
        let synthesis = begin();
        recent.insert(0, (text.to_owned(), audience, synthesis.clone()));
        recent.truncate(KEPT_SYNTHESES);
        synthesis
    }

    pub(super) fn prepare(&self, cue: String, audio: Audio) {
        self.0.lock().prepared.insert(cue, audio);
    }

    /// The sound of a prepared cue that ends `text`, and the sentence before it, as in "$95? Ask
    /// about discounts".
    pub(super) fn prepared<'a>(&self, text: &'a str) -> Option<(&'a str, Audio)> {
        self.0.lock().prepared.iter().find_map(|(cue, audio)| {
            let lead = text.strip_suffix(cue.as_str())?;
            let is_apart = lead.is_empty() || lead.ends_with("? ") || lead.ends_with(". ");
            is_apart.then(|| (lead.trim_end(), audio.clone()))
        })
    }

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
        let mut cache = self.0.lock();
        if let Some(clip) = cache.wanted.remove(&id).flatten() {
            cache.used.insert(0, clip);
            cache.used.truncate(KEPT_AFTER_USE);
        }
    }

    pub(super) fn clear(&self) {
        *self.0.lock() = Cache::default();
    }

    pub fn get(&self, id: SpeechId) -> Option<Arc<Clip>> {
        self.0.lock().wanted.get(&id)?.clone()
    }

    pub fn by_token(&self, token: &str) -> Option<Arc<Clip>> {
        let cache = self.0.lock();
        let mut clips = cache.wanted.values().flatten().chain(&cache.used);
        clips.find(|clip| clip.token.as_bytes().ct_eq(token.as_bytes()).into()).cloned()
    }
}
