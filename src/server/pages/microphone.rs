//! What becomes of a page's audio: it is relayed, then transcribed.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use ghost_copilot::call::{Audience, Input, Mode, Side};
use ghost_speech::SPEECH_RATE;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::relay::{Frame, RelaySlot};
use crate::calls::{AudioInput, CallHandle};
use crate::providers::voice::Stack;
use crate::server::http::RateLimit;

/// A little over real time, so that no page can run up a recogniser's bill.
const FRAMES_PER_SECOND: NonZeroU32 = NonZeroU32::new(55).unwrap();
/// Half a minute: more than a stalled connection can deliver at once.
const FRAME_BURST: NonZeroU32 = NonZeroU32::new(1500).unwrap();
/// How much longer than a whisper the microphone is held, if the page never reports its end.
const WHISPER_SLACK: Duration = Duration::from_secs(3);

pub struct Microphone {
    handle: Arc<CallHandle>,
    stack: Arc<dyn Stack>,
    side: Side,
    pace: RateLimit,
    /// While audio is arriving, with when it last did. For that long the side counts as present.
    input: Mutex<Option<(AudioInput, Instant)>>,
    silent_until: Mutex<Instant>,
}

impl Microphone {
    pub fn new(handle: Arc<CallHandle>, stack: Arc<dyn Stack>, side: Side) -> Self {
        let pace = RateLimit::new(FRAMES_PER_SECOND, FRAME_BURST);
        let silent_until = Mutex::new(Instant::now());
        Self { handle, stack, side, pace, input: Mutex::default(), silent_until }
    }

    pub async fn hear(&self, frame: Frame, slot: &RelaySlot) {
        if self.handle.has_ended() {
            return self.fall_silent().await;
        }
        if !self.pace.allows(()) {
            return;
        }
        let now = Instant::now();
        let frame = if now < *self.silent_until.lock() { Frame::SILENCE } else { frame };
        let samples = frame.samples();
        slot.speak(frame);
        // The other page's task is next on this thread, and should not wait for voice detection.
        tokio::task::yield_now().await;
        if self.input.lock().is_none() {
            let side = if self.handle.mode == Mode::Room { Side::Them } else { self.side };
            *self.input.lock() =
                Some((AudioInput::new(&self.handle, &*self.stack, side, SPEECH_RATE), now));
            self.handle.tell(Input::Page { side: self.side, present: true }).await;
        }
        if let Some((input, last_heard)) = &mut *self.input.lock() {
            input.hear(&samples);
            *last_heard = now;
        }
    }

    /// The page mutes itself too. This holds even if it does not, so that a whisper from a
    /// loudspeaker is never relayed. A room relays nothing, and would lose both people's words.
    pub fn hold_silent(&self, whisper: Duration) {
        if self.handle.mode != Mode::Room {
            *self.silent_until.lock() = Instant::now() + whisper + WHISPER_SLACK;
        }
    }

    /// The page has played a clip. Only the page that it was meant for can confirm it.
    pub async fn finish_clip(&self, token: &str) {
        let Some(clip) = self.handle.clips.by_token(token) else { return };
        let is_playing = self.handle.clips.get(clip.speech.id()).is_some();
        let witness = match clip.speech.audience() {
            Audience::You => Side::You,
            Audience::Everyone => Side::Them,
        };
        if is_playing && witness == self.side {
            *self.silent_until.lock() = Instant::now();
            self.handle.tell(Input::SpeechEnded { id: clip.speech.id(), confirmed: true }).await;
        }
    }

    /// Presence is repeated, because a call that was rebuilt from its log has forgotten it.
    pub async fn check_presence(&self, stall: Duration) {
        let last_heard = self.input.lock().as_ref().map(|&(_, at)| at);
        match last_heard {
            Some(at) if at.elapsed() >= stall => self.fall_silent().await,
            Some(_) => self.handle.try_tell(Input::Page { side: self.side, present: true }),
            None => {}
        }
    }

    /// Transcribes whatever was still being said, and tells the call that this side is away.
    pub async fn fall_silent(&self) {
        if self.input.lock().take().is_some() {
            self.handle.tell(Input::Page { side: self.side, present: false }).await;
        }
    }
}
