//! Where every media source ends: one side's audio goes in, and the call is told what was said.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use ghost_copilot::call::{Attention, Input, Mode, NoticeKind, Side};
use ghost_speech::{Activity, Profile, Segmenter, Utterance};
use tokio::sync::mpsc;
use tracing::Instrument;

use super::transcription::{Segment, Speakers, TranscriptionTask, Work};
use crate::calls::CallHandle;
use crate::metrics::{self, Dropped};
use crate::providers::voice::{Stack, Transcriber, TranscriberOptions};

/// Minutes of talk. A recogniser this far behind has failed.
const BACKLOG: usize = 32;
/// The least silence that ends a turn early. On recorded calls, seven in eight pauses within a turn
/// were over by then.
const EARLIEST_END: Duration = Duration::from_millis(280);
/// However soon a turn ends, nothing is whispered before the silence that ends any turn.
const STILL_TALKING: Duration = Duration::from_millis(440);
const NO_TURN: u64 = u64::MAX;

/// Dropping it transcribes whatever was still being said.
pub struct AudioInput {
    handle: Arc<CallHandle>,
    side: Side,
    segmenter: Segmenter,
    transcriber: Arc<dyn Transcriber>,
    transcription: mpsc::Sender<Work>,
    /// The utterance that the transcription last found worth ending early.
    pressing: Arc<AtomicU64>,
    /// The id of the utterance that is being guessed at, and when its last word ended.
    guessed: Option<(u64, Duration)>,
    /// When to tell the call that the speaker has stopped, unless they go on. In stream time.
    quiet_at: Option<Duration>,
    /// The open utterance began while Ghost was listening.
    wanted: bool,
}

impl AudioInput {
    /// In a room, one of these hears both people, and `side` should be [`Side::Them`].
    pub fn new(handle: &Arc<CallHandle>, stack: &dyn Stack, side: Side, rate: u32) -> Self {
        let (profile, speakers) = match handle.mode {
            Mode::Room => (Profile::Room, Speakers::room()),
            Mode::Twilio | Mode::Web => (Profile::Line, Speakers::Known(side)),
        };
        let (sender, work) = mpsc::channel(BACKLOG);
        let pressing = Arc::new(AtomicU64::new(NO_TURN));
        let told = Arc::downgrade(handle);
        let tell_user = Arc::new(move |text| {
            if let Some(handle) = told.upgrade() {
                handle.try_tell(Input::Notice { kind: NoticeKind::VoiceStack, text });
            }
        });
        let options = TranscriberOptions { side, vocabulary: handle.vocabulary.clone(), tell_user };
        let transcriber: Arc<dyn Transcriber> = stack.transcriber(&options).into();
        let transcription = TranscriptionTask {
            handle: Arc::clone(handle),
            side,
            speakers,
            transcriber: Arc::clone(&transcriber),
            pressing: Arc::clone(&pressing),
        };
        handle.listeners.spawn(transcription.run(work).in_current_span());
        let segmenter = Segmenter::new(rate, profile);
        Self {
            handle: Arc::clone(handle),
            side,
            segmenter,
            transcriber,
            transcription: sender,
            pressing,
            guessed: None,
            quiet_at: None,
            wanted: false,
        }
    }

    /// Never waits, and allocates only when an utterance pauses or ends.
    pub fn hear(&mut self, samples: &[i16]) {
        self.segmenter.push(samples);
        let position = self.segmenter.position();
        if let Some((id, last_word)) = self.guessed
            && position >= last_word + EARLIEST_END
            && self.pressing.load(Ordering::Relaxed) == id
        {
            self.segmenter.end_turn(id);
        }
        self.pass_on();
        if self.quiet_at.take_if(|at| position >= *at).is_some() {
            self.talking(false);
        }
        if self.wanted && self.handle.attention(self.side) != Attention::Off {
            self.transcriber.overhear(Some(self.segmenter.speech()));
        }
    }

    fn pass_on(&mut self) {
        while let Some(activity) = self.segmenter.poll() {
            let attention = self.handle.attention(self.side);
            match activity {
                Activity::Started { .. } => {
                    self.wanted = attention != Attention::Off;
                    self.quiet_at = None;
                    self.talking(true);
                }
                // Guesses may fill only half the backlog, so that they never crowd out a turn.
                Activity::Paused(utterance) => {
                    if self.wanted
                        && attention == Attention::Full
                        && self.transcriber.guesses_early()
                        && self.transcription.capacity() > BACKLOG / 2
                    {
                        self.guessed = Some((utterance.id, utterance.end));
                        self.send(Work::Guess(self.segment(utterance)));
                    }
                }
                Activity::Resumed => self.forget_guess(),
                Activity::Ended(utterance) => {
                    self.quiet_at = Some(utterance.end + STILL_TALKING);
                    self.guessed = None;
                    if self.wanted && attention != Attention::Off {
                        self.transcriber.overheard(&utterance);
                        self.send(Work::Write(self.segment(utterance)));
                    }
                    self.close();
                }
                Activity::Discarded => {
                    self.quiet_at = Some(self.segmenter.position());
                    self.forget_guess();
                    self.close();
                }
                Activity::Music { playing } if self.side == Side::Them => {
                    self.handle.try_tell(Input::Music { playing });
                }
                Activity::Music { .. } => {}
            }
        }
    }

    /// Moves an utterance from the stream's clock to the call's.
    fn segment(&self, utterance: Utterance) -> Segment {
        let (now, position) = (self.handle.now(), self.segmenter.position());
        let on_call_clock = |at| now.saturating_sub(position.saturating_sub(at));
        Segment {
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
        self.handle.try_tell(Input::Talking { side: self.side, talking });
    }

    fn forget_guess(&mut self) {
        if self.guessed.take().is_some() && self.transcription.capacity() > BACKLOG / 2 {
            self.send(Work::Forget);
        }
    }

    fn send(&self, work: Work) {
        if self.transcription.try_send(work).is_err() {
            metrics::count_dropped(Dropped::Utterance, 1);
            let failed_since = Some(self.handle.now());
            self.handle.try_tell(Input::Recogniser { side: self.side, failed_since });
        }
    }
}

impl Drop for AudioInput {
    fn drop(&mut self) {
        self.segmenter.finish();
        self.pass_on();
        if self.quiet_at.is_some() {
            self.talking(false);
        }
    }
}
