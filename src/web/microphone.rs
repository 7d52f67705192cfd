//! What becomes of a page's audio: it is relayed, then transcribed.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use ghost_copilot::call::{Audience, Input, Mode, Side};
use ghost_speech::SPEECH_RATE;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::relay::{Frame, Place};
use crate::gateway::Session;
use crate::voice::{Ear, Stack};

/// A little over real time, so that no page can run up a recogniser's bill.
const FRAMES_PER_SECOND: NonZeroU32 = NonZeroU32::new(55).unwrap();
/// Half a minute: more than a stalled connection can deliver at once.
const FRAME_BURST: NonZeroU32 = NonZeroU32::new(1500).unwrap();
/// How much longer than a whisper the microphone is held, if the page never reports its end.
const WHISPER_SLACK: Duration = Duration::from_secs(3);

pub struct Microphone {
    session: Arc<Session>,
    stack: Arc<dyn Stack>,
    side: Side,
    pace: DefaultDirectRateLimiter,
    /// While audio is arriving, with when it last did. For that long the side counts as present.
    ear: Mutex<Option<(Ear, Instant)>>,
    silent_until: Mutex<Instant>,
}

impl Microphone {
    pub fn new(session: Arc<Session>, stack: Arc<dyn Stack>, side: Side) -> Self {
        let pace =
            RateLimiter::direct(Quota::per_second(FRAMES_PER_SECOND).allow_burst(FRAME_BURST));
        let silent_until = Mutex::new(Instant::now());
        Self { session, stack, side, pace, ear: Mutex::default(), silent_until }
    }

    pub async fn hear(&self, frame: Frame, place: &Place) {
        if self.session.has_ended() {
            return self.fall_silent().await;
        }
        if self.pace.check().is_err() {
            return;
        }
        let now = Instant::now();
        let frame = if now < *self.silent_until.lock() { Frame::SILENCE } else { frame };
        let samples = frame.samples();
        place.speak(frame);
        // The other page's task is next on this thread, and should not wait for voice detection.
        tokio::task::yield_now().await;
        if self.ear.lock().is_none() {
            let side = if self.session.mode == Mode::Room { Side::Them } else { self.side };
            *self.ear.lock() =
                Some((Ear::new(&self.session, &*self.stack, side, SPEECH_RATE), now));
            self.session.tell(Input::Page { side: self.side, present: true }).await;
        }
        if let Some((ear, last_heard)) = &mut *self.ear.lock() {
            ear.hear(&samples);
            *last_heard = now;
        }
    }

    /// The page mutes itself too. This holds even if it does not, so that a whisper from a
    /// loudspeaker is never relayed. A room relays nothing, and would lose both people's words.
    pub fn hold_silent(&self, whisper: Duration) {
        if self.session.mode != Mode::Room {
            *self.silent_until.lock() = Instant::now() + whisper + WHISPER_SLACK;
        }
    }

    /// The page has played a clip. Only the page that it was meant for can confirm it.
    pub async fn finish_clip(&self, token: &str) {
        let Some(clip) = self.session.clips.by_token(token) else { return };
        let is_playing = self.session.clips.get(clip.speech.id()).is_some();
        let witness = match clip.speech.audience() {
            Audience::You => Side::You,
            Audience::Everyone => Side::Them,
        };
        if is_playing && witness == self.side {
            *self.silent_until.lock() = Instant::now();
            self.session.tell(Input::SpeechEnded { id: clip.speech.id(), confirmed: true }).await;
        }
    }

    /// Presence is repeated, because a call that was rebuilt from its log has forgotten it.
    pub async fn check_presence(&self, stall: Duration) {
        let last_heard = self.ear.lock().as_ref().map(|&(_, at)| at);
        match last_heard {
            Some(at) if at.elapsed() >= stall => self.fall_silent().await,
            Some(_) => self.session.try_tell(Input::Page { side: self.side, present: true }),
            None => {}
        }
    }

    /// Transcribes whatever was still being said, and tells the call that this side is away.
    pub async fn fall_silent(&self) {
        if self.ear.lock().take().is_some() {
            self.session.tell(Input::Page { side: self.side, present: false }).await;
        }
    }
}
