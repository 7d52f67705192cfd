//! The handle by which everything else reaches a call's task.

use std::sync::Arc;
use std::time::Duration;

use ghost_copilot::call::{
    Attention, Call, Command, Event, FarScript, Hint, Input, Mode, Prompt, Prospect, Record,
    Refusal, Side, Ticket, UserScript,
};
use ghost_speech::{Duplex, LINE_RATE, SPEECH_RATE};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::{broadcast, mpsc, oneshot, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::audio::PendingSpeech;
use super::clips::{Clip, Clips};
use super::journal::Journal;
use crate::store::CallRow;

/// Several seconds of a call's inputs at their busiest. The task never blocks, so it drains fast.
const INBOX_CAPACITY: usize = 128;

/// All that can be asked of a call's task. It answers once the request's events are in the journal.
pub(super) enum TaskRequest {
    Input(Input),
    Command(Command, oneshot::Sender<Result<Option<Hint>, Refusal>>),
    UserScript {
        sid: String,
        prompt: Prompt,
        reply: oneshot::Sender<UserScript>,
    },
    FarScript {
        sid: String,
        reply: oneshot::Sender<FarScript>,
    },
    OpenStream {
        ticket: Ticket,
        sid: String,
        reply: oneshot::Sender<bool>,
    },
    Guess {
        text: String,
        began: Duration,
        reply: oneshot::Sender<Prospect>,
    },
    Attention(Side, oneshot::Sender<Attention>),
    /// Does nothing, so its answer shows that all before it is done.
    Barrier(oneshot::Sender<()>),
    #[cfg(test)]
    Panic(oneshot::Sender<()>),
}

pub struct CallHandle {
    pub row: CallRow,
    pub mode: Mode,
    pub journal: Journal,
    pub clips: Clips,
    /// Names from the goal, for the recogniser.
    pub(super) vocabulary: Vec<String>,
    /// Cancelled when the call ends: media sources deliver what they have, and stop.
    pub(super) ending: CancellationToken,
    /// Media sources and their transcription, which the summary waits for.
    pub(super) listeners: TaskTracker,
    pub(super) playback: broadcast::Sender<Arc<Clip>>,
    /// When the user stopped saying what is now being transcribed, if anything is.
    pub(super) your_unwritten_words: watch::Sender<Option<Duration>>,
    /// `None` in a room, which has one microphone.
    pub(super) echo: Option<Mutex<Duplex>>,
    pub(super) pending_speech: PendingSpeech,
    pub(super) attention: watch::Sender<[Attention; 2]>,
    inbox: mpsc::Sender<TaskRequest>,
    opened: Instant,
    age_when_opened: Duration,
}

impl CallHandle {
    pub(super) fn new(
        row: CallRow,
        call: &Call,
        stored: Vec<Record>,
    ) -> (Arc<Self>, mpsc::Receiver<TaskRequest>) {
        let (inbox, requests) = mpsc::channel(INBOX_CAPACITY);
        let duplex_rate = match call.mode() {
            Mode::Twilio => Some(LINE_RATE),
            Mode::Web => Some(SPEECH_RATE),
            Mode::Room => None,
        };
        let handle = Self {
            age_when_opened: age(&row, &stored),
            row,
            mode: call.mode(),
            journal: Journal::new(stored),
            clips: Clips::default(),
            vocabulary: call.goal().vocabulary(),
            ending: CancellationToken::new(),
            listeners: TaskTracker::new(),
            playback: broadcast::Sender::new(1),
            your_unwritten_words: watch::Sender::default(),
            echo: duplex_rate.map(|rate| Mutex::new(Duplex::new(rate))),
            pending_speech: PendingSpeech::default(),
            attention: watch::Sender::default(),
            inbox,
            opened: Instant::now(),
        };
        (Arc::new(handle), requests)
    }

    /// The call's own clock.
    pub fn now(&self) -> Duration {
        self.age_when_opened + self.opened.elapsed()
    }

    /// The call has been told of all that was said before this.
    pub(super) fn heard_until(&self) -> Duration {
        self.pending_speech.earliest().unwrap_or_else(|| self.now())
    }

    pub fn attention(&self, side: Side) -> Attention {
        self.attention.borrow()[side]
    }

    pub fn has_ended(&self) -> bool {
        self.ending.is_cancelled()
    }

    pub async fn ended(&self) {
        self.ending.cancelled().await;
    }

    /// Clips to play on a web or room call. A page answers with [`Input::SpeechEnded`].
    pub fn clips_to_play(&self) -> broadcast::Receiver<Arc<Clip>> {
        self.playback.subscribe()
    }

    /// `None` if the call is finished.
    pub(super) async fn ask<T>(
        &self,
        request: impl FnOnce(oneshot::Sender<T>) -> TaskRequest,
    ) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.inbox.send(request(reply)).await.ok()?;
        answer.await.ok()
    }

    /// Returns whether the call was still there to be told.
    pub async fn tell(&self, input: Input) -> bool {
        self.inbox.send(TaskRequest::Input(input)).await.is_ok()
    }

    /// For the audio path, which must not wait.
    pub fn try_tell(&self, input: Input) {
        let _ = self.inbox.try_send(TaskRequest::Input(input));
    }

    /// Returns once the command's effects can be read from the journal.
    pub async fn command(&self, command: Command) -> Result<Option<Hint>, Refusal> {
        let result = self.ask(|reply| TaskRequest::Command(command, reply)).await;
        self.journal.caught_up().await;
        result.unwrap_or(Err(Refusal::Ended))
    }
}

/// How long ago a call began. The wall clock may have been set back, but the log never goes back.
pub fn age(row: &CallRow, log: &[Record]) -> Duration {
    let by_clock = Duration::try_from(Timestamp::now().duration_since(row.started_at));
    let by_log = log.last().and_then(|record| Duration::try_from_secs_f64(record.at).ok());
    by_log.map_or(Duration::ZERO, |by_log| by_log.max(by_clock.unwrap_or_default()))
}

pub fn has_summary(log: &[Record]) -> bool {
    log.iter().rev().any(|record| matches!(record.event, Event::Summary { .. }))
}
