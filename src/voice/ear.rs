//! Where every media source ends: one side's audio goes in, and the call is told what was said.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ghost_copilot::call::{Attention, Input, Mode, NoticeKind, Side};
use ghost_speech::{Activity, Profile, Segmenter, Utterance};
use tokio::sync::mpsc;
use tracing::Instrument;

use super::scribe::{Piece, Scribe, Speakers, Work};
use super::{Brief, Stack, Transcriber};
use crate::gateway::Session;

/// Minutes of talk. A recogniser this far behind has failed.
const BACKLOG: usize = 32;
const NO_TURN: u64 = u64::MAX;

/// Dropping it transcribes whatever was still being said.
pub struct Ear {
    session: Arc<Session>,
    side: Side,
    segmenter: Segmenter,
    transcriber: Arc<dyn Transcriber>,
    scribe: mpsc::Sender<Work>,
    /// The utterance that the scribe last found to be a whole sentence.
    complete: Arc<AtomicU64>,
    /// The open utterance began while Ghost was listening.
    wanted: bool,
}

impl Ear {
    /// In a room, one ear hears both people, and `side` should be [`Side::Them`].
    pub fn new(session: &Arc<Session>, stack: &dyn Stack, side: Side, rate: u32) -> Self {
        let (profile, speakers) = match session.mode {
            Mode::Room => (Profile::Room, Speakers::room()),
            Mode::Twilio | Mode::Web => (Profile::Line, Speakers::Known(side)),
        };
        let (sender, work) = mpsc::channel(BACKLOG);
        let complete = Arc::new(AtomicU64::new(NO_TURN));
        let told = Arc::downgrade(session);
        let tell_user = Arc::new(move |text| {
            if let Some(session) = told.upgrade() {
                session.try_tell(Input::Notice { kind: NoticeKind::VoiceStack, text });
            }
        });
        let brief = Brief { side, vocabulary: session.vocabulary.clone(), tell_user };
        let transcriber: Arc<dyn Transcriber> = stack.transcriber(&brief).into();
        let scribe = Scribe {
            session: Arc::clone(session),
            side,
            speakers,
            transcriber: Arc::clone(&transcriber),
            complete: Arc::clone(&complete),
        };
        session.listeners.spawn(scribe.run(work).in_current_span());
        let segmenter = Segmenter::new(rate, profile);
        Self {
            session: Arc::clone(session),
            side,
            segmenter,
            transcriber,
            scribe: sender,
            complete,
            wanted: false,
        }
    }

    /// Never waits, and allocates only when an utterance pauses or ends.
    pub fn hear(&mut self, samples: &[i16]) {
        self.segmenter.push(samples);
        let complete = self.complete.swap(NO_TURN, Ordering::Relaxed);
        if complete != NO_TURN {
            self.segmenter.end_turn(complete);
        }
        self.pass_on();
        if self.wanted && self.session.attention(self.side) != Attention::Off {
            self.transcriber.overhear(Some(self.segmenter.speech()));
        }
    }

    fn pass_on(&mut self) {
        while let Some(activity) = self.segmenter.poll() {
            let attention = self.session.attention(self.side);
            match activity {
                Activity::Started { .. } => {
                    self.wanted = attention != Attention::Off;
                    self.talking(true);
                }
                // Guesses may fill only half the backlog, so that they never crowd out a turn.
                Activity::Paused(utterance) => {
                    if self.wanted
                        && attention == Attention::Full
                        && self.scribe.capacity() > BACKLOG / 2
                    {
                        self.send(Work::Guess(utterance));
                    }
                }
                Activity::Resumed => self.forget_guess(),
                Activity::Ended(utterance) => {
                    self.talking(false);
                    if self.wanted && attention != Attention::Off {
                        self.send(Work::Write(self.piece(utterance)));
                    }
                    self.close();
                }
                Activity::Discarded => {
                    self.talking(false);
                    self.forget_guess();
                    self.close();
                }
                Activity::Music { playing } if self.side == Side::Them => {
                    self.session.try_tell(Input::Music { playing });
                }
                Activity::Music { .. } => {}
            }
        }
    }

    /// Moves an utterance from the stream's clock to the call's.
    fn piece(&self, utterance: Utterance) -> Piece {
        let (now, position) = (self.session.now(), self.segmenter.position());
        let on_call_clock = |at| now.saturating_sub(position.saturating_sub(at));
        Piece {
            began: on_call_clock(utterance.start),
            ended: on_call_clock(utterance.end),
            utterance,
        }
    }

    fn close(&mut self) {
        if std::mem::take(&mut self.wanted) {
            self.transcriber.overhear(None);
        }
    }

    fn talking(&self, talking: bool) {
        self.session.try_tell(Input::Talking { side: self.side, talking });
    }

    fn forget_guess(&self) {
        if self.scribe.capacity() > BACKLOG / 2 {
            self.send(Work::Forget);
        }
    }

    fn send(&self, work: Work) {
        if self.scribe.try_send(work).is_err() {
            self.session.try_tell(Input::Recogniser { side: self.side, working: false });
        }
    }
}

impl Drop for Ear {
    fn drop(&mut self) {
        self.segmenter.finish();
        self.pass_on();
    }
}
