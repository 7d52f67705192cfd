//! Where every media source ends: one side's audio goes in, and the call is told what was said.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use ghost_copilot::call::{Attention, Deafness, Input, Mode, NoticeKind, Side};
use ghost_speech::{Activity, Profile, Segmenter, Utterance};
use tokio::sync::{mpsc, watch};
use tracing::Instrument;

use super::dropouts::Dropouts;
use super::pending::PendingUtterance;
use super::transcription::{EarlyEnd, Segment, Speakers, TranscriptionJob, TranscriptionTask};
use crate::calls::CallHandle;
use crate::metrics::{self, Dropped};
use crate::providers::voice::{Stack, Transcriber, TranscriberOptions};

/// Minutes of talk. A recogniser this far behind has failed.
const BACKLOG: usize = 32;
/// However soon a turn ends, nothing is whispered before the silence that ends any turn.
const STILL_TALKING: Duration = Duration::from_millis(440);

/// Dropping it transcribes whatever was still being said.
pub struct AudioInput {
    handle: Arc<CallHandle>,
    side: Side,
    rate: u32,
    dropouts: Dropouts,
    /// The latest samples, without their echo.
    cleaned: Vec<i16>,
    segmenter: Segmenter,
    transcriber: Arc<dyn Transcriber>,
    transcription: mpsc::Sender<TranscriptionJob>,
    /// The utterance that the transcription last found worth ending early.
    early_end: watch::Receiver<Option<EarlyEnd>>,
    /// The id of the utterance that is being guessed at, and when its last word ended.
    guessed: Option<(u64, Duration)>,
    /// When to tell the call that the speaker has stopped, unless they go on. In stream time.
    quiet_at: Option<Duration>,
    is_listening: bool,
    /// The open utterance, if Ghost is listening to it.
    wanted: Option<PendingUtterance>,
}

impl AudioInput {
    /// In a room, one of these hears both people, and `side` should be [`Side::Them`].
    pub fn new(handle: &Arc<CallHandle>, stack: &dyn Stack, side: Side, rate: u32) -> Self {
        let (profile, speakers) = match handle.mode {
            Mode::Room => (Profile::Room, Speakers::room()),
            Mode::Twilio | Mode::Web => (Profile::Line, Speakers::Known(side)),
        };
        let (sender, work) = mpsc::channel(BACKLOG);
        let (propose_end, early_end) = watch::channel(None);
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
            early_end: propose_end,
        };
        handle.listeners.spawn(transcription.run(work).in_current_span());
        let segmenter = Segmenter::new(rate, profile);
        Self {
            handle: Arc::clone(handle),
            side,
            rate,
            dropouts: Dropouts::new(handle.now()),
            cleaned: Vec::new(),
            segmenter,
            transcriber,
            transcription: sender,
            early_end,
            guessed: None,
            quiet_at: None,
            is_listening: false,
            wanted: None,
        }
    }

    /// Never waits.
    pub fn hear(&mut self, samples: &[i16]) {
        let length = Duration::from_secs(samples.len() as u64) / self.rate;
        let lost = self.dropouts.arrive(length, self.handle.now());
        self.miss(lost, Deafness::AudioLost);
        self.cleaned.clear();
        self.cleaned.extend_from_slice(samples);
        if let Some(echo) = &self.handle.echo
            && echo.lock().clean(self.side as usize, &mut self.cleaned)
        {
            self.segmenter.discard_onset();
        }
        self.follow_attention();
        self.segmenter.push(&self.cleaned);
        self.advance();
    }

    /// Audio has stopped coming. A sentence that this cut short must not wait for it.
    pub fn stall(&mut self) {
        self.follow_attention();
        self.segmenter.push(&vec![0; self.rate as usize]);
        self.advance();
    }

    /// No utterance spans the moment when listening stops or resumes.
    fn follow_attention(&mut self) {
        let is_listening = self.handle.attention(self.side) != Attention::Off;
        if std::mem::replace(&mut self.is_listening, is_listening) != is_listening {
            if let Some(PendingUtterance { began, .. }) = self.wanted {
                self.handle.try_tell(Input::CutShort { began });
            }
            self.segmenter.discard();
        }
    }

    fn advance(&mut self) {
        let position = self.segmenter.position();
        if let Some((id, last_word)) = self.guessed
            && self
                .early_end
                .borrow()
                .is_some_and(|it| it.id == id && position >= last_word + it.after)
        {
            self.segmenter.end_turn(id);
        }
        self.pass_on();
        if self.quiet_at.take_if(|at| position >= *at).is_some() {
            self.talking(false);
        }
        if self.wanted.is_some() {
            self.transcriber.stream(Some(self.segmenter.speech()));
        }
    }

    fn pass_on(&mut self) {
        while let Some(activity) = self.segmenter.poll() {
            match activity {
                Activity::Started { at } => {
                    let began = self.on_call_clock(at);
                    self.wanted = self.is_listening.then(|| self.handle.pending_speech.add(began));
                    self.quiet_at = None;
                    self.talking(true);
                }
                // Guesses may fill only half the backlog, so that they never crowd out a turn.
                Activity::Paused(utterance) => {
                    if self.wanted.is_some()
                        && self.handle.attention(self.side) == Attention::Full
                        && self.transcriber.guesses_early()
                        && self.transcription.capacity() > BACKLOG / 2
                    {
                        self.guessed = Some((utterance.id, utterance.end));
                        let _ = self
                            .transcription
                            .try_send(TranscriptionJob::Guess(self.segment(utterance)));
                    }
                }
                Activity::Resumed => self.resume(),
                Activity::Ended(utterance) => {
                    self.quiet_at = Some(utterance.end + STILL_TALKING);
                    self.guessed = None;
                    if let Some(pending) = self.wanted.take() {
                        self.transcriber.commit(&utterance);
                        self.transcriber.stream(None);
                        self.write(self.segment(utterance), pending);
                    }
                }
                Activity::Discarded => {
                    self.quiet_at = Some(self.segmenter.position());
                    self.resume();
                    if self.wanted.take().is_some() {
                        self.transcriber.stream(None);
                    }
                }
                Activity::Music { playing } if self.side == Side::Them => {
                    self.handle.try_tell(Input::Music { playing });
                }
                Activity::Music { .. } => {}
            }
        }
    }

    fn on_call_clock(&self, stream_time: Duration) -> Duration {
        self.handle.now().saturating_sub(self.segmenter.position().saturating_sub(stream_time))
    }

    fn segment(&self, utterance: Utterance) -> Segment {
        let (began, ended) =
            (self.on_call_clock(utterance.start), self.on_call_clock(utterance.end));
        Segment { began, ended, utterance }
    }

    fn miss(&self, lost: Option<Range<Duration>>, cause: Deafness) {
        if let Some(Range { start: began, end: ended }) = lost {
            self.handle.try_tell(Input::Missed { began, ended, cause });
        }
    }

    fn talking(&self, talking: bool) {
        self.handle.try_tell(Input::Talking { side: self.side, talking });
    }

    fn resume(&mut self) {
        if let Some((_, last_word)) = self.guessed.take()
            && self.transcription.capacity() > BACKLOG / 2
        {
            let pause = self.segmenter.position().saturating_sub(last_word);
            let _ = self.transcription.try_send(TranscriptionJob::Resumed(pause));
        }
    }

    fn write(&self, segment: Segment, pending: PendingUtterance) {
        let span = segment.began..segment.ended;
        if self.transcription.try_send(TranscriptionJob::Write(segment, pending)).is_err() {
            metrics::count_dropped(Dropped::Utterance, 1);
            let failed_since = Some(span.start);
            self.miss(Some(span), Deafness::RecogniserDown);
            self.handle.try_tell(Input::Recogniser { side: self.side, failed_since });
        }
    }
}

impl Drop for AudioInput {
    fn drop(&mut self) {
        let lost = self.dropouts.finish(self.handle.now());
        self.miss(lost, Deafness::AudioLost);
        self.follow_attention();
        self.segmenter.finish();
        self.pass_on();
        if self.quiet_at.is_some() {
            self.talking(false);
        }
    }
}
