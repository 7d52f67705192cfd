//! The handle by which everything else reaches a call's task.

use std::sync::Arc;
use std::time::Duration;

use ghost_copilot::call::{
    Attention, Call, Command, Event, Hint, Input, Mode, Record, Refusal, Side,
};
use jiff::Timestamp;
use tokio::sync::{broadcast, mpsc, oneshot, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::Journal;
use super::clips::{Clip, Clips};
use crate::store::CallRow;

/// Several seconds of a call's inputs at their busiest. The task never blocks, so it drains fast.
const INBOX_CAPACITY: usize = 128;

pub(super) enum Job {
    Tell(Input),
    Ask(Question),
}

/// Something to do with the call, at the time given.
type Question = Box<dyn FnOnce(&mut Call, Duration) -> Reply + Send>;
/// Answers whoever asked, once the job's events are in the journal.
type Reply = Box<dyn FnOnce() + Send>;

pub struct Session {
    pub row: CallRow,
    pub mode: Mode,
    pub journal: Journal,
    pub clips: Clips,
    /// Names from the goal, for the recogniser.
    pub vocabulary: Vec<String>,
    /// Cancelled when the call ends: media sources deliver what they have, and stop.
    pub ending: CancellationToken,
    /// Media sources and their transcription, which the summary waits for.
    pub listeners: TaskTracker,
    /// Clips to play on a web or room call. A page answers with [`Input::SpeechEnded`].
    pub playback: broadcast::Sender<Arc<Clip>>,
    /// When the user stopped saying what is now being transcribed, if anything is.
    pub your_unwritten_words: watch::Sender<Option<Duration>>,
    pub(super) attention: watch::Sender<[Attention; 2]>,
    inbox: mpsc::Sender<Job>,
    opened: Instant,
    age_when_opened: Duration,
}

impl Session {
    pub(super) fn new(
        row: CallRow,
        call: &Call,
        stored: Vec<Record>,
    ) -> (Arc<Self>, mpsc::Receiver<Job>) {
        let (inbox, jobs) = mpsc::channel(INBOX_CAPACITY);
        let session = Self {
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
            attention: watch::Sender::default(),
            inbox,
            opened: Instant::now(),
        };
        (Arc::new(session), jobs)
    }

    /// The call's own clock.
    pub fn now(&self) -> Duration {
        self.age_when_opened + self.opened.elapsed()
    }

    pub fn attention(&self, side: Side) -> Attention {
        self.attention.borrow()[side]
    }

    pub fn has_ended(&self) -> bool {
        self.ending.is_cancelled()
    }

    /// Runs `job` on the call's task. `None` if the call is finished.
    pub async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Call, Duration) -> T + Send + 'static,
    ) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        let question: Question = Box::new(move |call, now| {
            let value = job(call, now);
            Box::new(move || drop(reply.send(value)))
        });
        self.inbox.send(Job::Ask(question)).await.ok()?;
        answer.await.ok()
    }

    /// Returns whether the call was still there to be told.
    pub async fn tell(&self, input: Input) -> bool {
        self.inbox.send(Job::Tell(input)).await.is_ok()
    }

    /// For the audio path, which must not wait.
    pub fn try_tell(&self, input: Input) {
        let _ = self.inbox.try_send(Job::Tell(input));
    }

    /// Returns once the command's effects can be read from the journal.
    pub async fn command(&self, command: Command) -> Result<Option<Hint>, Refusal> {
        let result = self.ask(move |call, now| call.handle_command(command, now)).await;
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
