//! Transcribes one side's utterances in order, starting on each before it is known to be over.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, MaybeDone, maybe_done};
use ghost_copilot::Speaker;
use ghost_copilot::call::{Attention, Deafness, Input, NoticeKind, Prospect, Side};
use ghost_speech::{Distance, RoomVoices, Utterance};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};

use super::pending::PendingUtterance;
use super::stretches::{self, Prefix};
use crate::calls::CallHandle;
use crate::calls::handle::TaskRequest;
use crate::metrics::{self, Dropped, Provider};
use crate::providers::voice::{Overloaded, Recognition, Transcriber, Unanswered};

/// A sound this long that held no words is marked as a gap. A shorter one is nearly always a cough.
pub const WORTH_NOTING: Duration = Duration::from_secs(1);
/// How long their turn waits for the words of the user's that it answers.
const QUESTION_PATIENCE: Duration = Duration::from_millis(600);
/// The least silence that ends a turn early. On recorded calls, seven in eight pauses within a turn
/// were over by then.
const EARLIEST_END: Duration = Duration::from_millis(280);
/// After one caption is shed, so are those behind it that are already this late.
const STALE_CAPTION: Duration = Duration::from_secs(3);
/// A second hearing that takes longer shows that the machine has no time for them all.
const SECOND_HEARING_LIMIT: Duration = Duration::from_secs(30);
/// How long the summary waits for second hearings. The last is often a confirmation number.
const SECOND_HEARING_GRACE: Duration = Duration::from_secs(2);
const OVERLOADED: &str = "This machine cannot keep up. So that hints stay quick, Ghost is leaving \
                          out second hearings and, if it must, captions of your own words.";

/// Numbers utterances across every `AudioInput`, since a call's come and go.
static UTTERANCES: AtomicU64 = AtomicU64::new(0);

pub(super) enum TranscriptionJob {
    /// The speaker has paused, and may have finished.
    Guess(Segment),
    /// They had not, and went on after this long.
    Resumed(Duration),
    Write(Segment, PendingUtterance),
}

pub(super) struct Segment {
    pub utterance: Utterance,
    pub began: Duration,
    pub ended: Duration,
}

/// Whose voice some audio holds.
pub enum Speakers {
    Known(Side),
    Room(RoomVoices),
}

pub(super) struct TranscriptionTask {
    pub handle: Arc<CallHandle>,
    pub side: Side,
    pub speakers: Speakers,
    pub transcriber: Arc<dyn Transcriber>,
    pub early_end: watch::Sender<Option<EarlyEnd>>,
}

/// A paused utterance that is worth ending early.
#[derive(Clone, Copy)]
pub(super) struct EarlyEnd {
    pub id: u64,
    /// The silence to wait for first.
    pub after: Duration,
}

struct Guess {
    utterance: Utterance,
    began: Duration,
    text: MaybeDone<BoxFuture<'static, Result<Option<Recognition>>>>,
}

impl TranscriptionTask {
    pub async fn run(mut self, mut work: mpsc::Receiver<TranscriptionJob>) {
        let mut guess: Option<Guess> = None;
        let mut known: Option<Prefix> = None;
        let mut shedding = false;
        loop {
            let next = tokio::select! {
                biased;
                next = work.recv() => next,
                Some(guessed) = finish(guess.as_mut()) => {
                    self.weigh(guessed).await;
                    continue;
                }
            };
            match next {
                Some(TranscriptionJob::Guess(segment)) => {
                    guess = Some(self.begin(&segment, guess.take(), &mut known).await);
                }
                Some(TranscriptionJob::Resumed(pause)) => {
                    let known = known.as_ref();
                    guess =
                        guess.filter(|it| stretches::is_worth_keeping(&it.utterance, pause, known));
                }
                Some(TranscriptionJob::Write(segment, _pending))
                    if shedding && self.handle.now() > segment.ended + STALE_CAPTION =>
                {
                    shed(&self.handle, Dropped::Caption);
                    self.miss(&segment, Deafness::Overloaded).await;
                }
                Some(TranscriptionJob::Write(segment, _pending)) => {
                    let begun = match guess.take() {
                        Some(guess) if guess.utterance.id == segment.utterance.id => guess,
                        earlier => self.begin(&segment, earlier, &mut known).await,
                    };
                    known = None;
                    shedding = self.write(segment, begun).await.is_err();
                }
                None => return,
            }
        }
    }

    /// `earlier` is a guess that was kept at a breath. It becomes the `known` beginning, if it can.
    async fn begin(
        &self,
        segment: &Segment,
        earlier: Option<Guess>,
        known: &mut Option<Prefix>,
    ) -> Guess {
        let (utterance, transcriber) = (segment.utterance.clone(), Arc::clone(&self.transcriber));
        if let Some(mut earlier) = earlier.filter(|it| stretches::begins(&it.utterance, &utterance))
        {
            (&mut earlier.text).await;
            if let MaybeDone::Done(Ok(Some(heard))) = earlier.text {
                *known = Prefix::new(earlier.utterance, heard).or(known.take());
            }
        }
        let text = stretches::transcribe(transcriber, utterance.clone(), known.clone());
        Guess { utterance, began: segment.began, text: maybe_done(text.boxed()) }
    }

    /// Ending early risks a split turn, so it takes a whole sentence on which a hint hangs.
    async fn weigh(&self, (id, began, text): (u64, Duration, String)) {
        let is_whole = ghost_copilot::sounds_complete(&text);
        let after = match self.handle.ask(|reply| TaskRequest::Guess { text, began, reply }).await {
            Some(Prospect::SureWarning) if is_whole => Duration::ZERO,
            Some(Prospect::Hint) if is_whole => EARLIEST_END,
            _ => return,
        };
        self.early_end.send_replace(Some(EarlyEnd { id, after }));
    }

    /// An error if the segment was a caption, and was shed.
    async fn write(&mut self, segment: Segment, mut begun: Guess) -> Result<(), Overloaded> {
        let (handle, side) = (Arc::clone(&self.handle), self.side);
        if side == Side::You {
            handle.your_unwritten_words.send_replace(Some(segment.ended));
        }
        (&mut begun.text).await;
        let text = match std::pin::Pin::new(&mut begun.text).take_output() {
            Some(Ok(None)) | None => Ok(self.transcriber.rescue(&segment.utterance).await),
            Some(text) => text,
        };
        let outcome = match text {
            Ok(text) => {
                handle.tell(Input::Recogniser { side, failed_since: None }).await;
                if let Some(heard) = text {
                    self.report(segment, heard).await;
                } else if segment.utterance.length() >= WORTH_NOTING
                    && handle.attention(side) == Attention::Full
                {
                    self.miss(&segment, Deafness::Unclear).await;
                }
                Ok(())
            }
            Err(error) if error.is::<Unanswered>() => {
                self.miss(&segment, Deafness::Unclear).await;
                Ok(())
            }
            Err(error) if side == Side::You && error.is::<Overloaded>() => {
                shed(&handle, Dropped::Caption);
                self.miss(&segment, Deafness::Overloaded).await;
                Err(Overloaded)
            }
            Err(error) => {
                tracing::warn!("recognition: {error:#}");
                metrics::count_error(Provider::Recognition);
                metrics::count_dropped(Dropped::Utterance, 1);
                self.miss(&segment, Deafness::RecogniserDown).await;
                handle.tell(Input::Recogniser { side, failed_since: Some(segment.began) }).await;
                Ok(())
            }
        };
        if side == Side::You {
            handle.your_unwritten_words.send_replace(None);
        }
        outcome
    }

    async fn miss(&self, segment: &Segment, cause: Deafness) {
        self.handle.tell(Input::Missed { began: segment.began, ended: segment.ended, cause }).await;
    }

    async fn report(&mut self, segment: Segment, Recognition { text, doubtful }: Recognition) {
        let (handle, Segment { began, ended, .. }) = (&self.handle, &segment);
        let (began, ended) = (*began, *ended);
        if self.side == Side::Them {
            // Their audio goes first, but "No" means nothing before the question that it answers.
            let mut yours = handle.your_unwritten_words.subscribe();
            let written = yours.wait_for(|yours| yours.is_none_or(|until| until > began));
            let _ = timeout(QUESTION_PATIENCE, written).await;
        }
        let utterance = UTTERANCES.fetch_add(1, Ordering::Relaxed);
        let (side, speaker) = (self.side, self.speakers.of(&segment.utterance));
        handle
            .tell(Input::Heard { utterance, speaker, text: text.clone(), doubtful, began, ended })
            .await;
        // Asked only now, because these very words may have ended a hold.
        let attention = handle.ask(|reply| TaskRequest::Attention(side, reply)).await;
        let again = (attention == Some(Attention::Full))
            .then(|| self.transcriber.hear_again(&segment.utterance, &text));
        if let Some(again) = again.flatten() {
            handle.listeners.spawn(correct(Arc::clone(handle), utterance, again));
        }
    }
}

/// Drives an unfinished guess, and gives its utterance's id, its start and its words.
async fn finish(guess: Option<&mut Guess>) -> Option<(u64, Duration, String)> {
    let guess = guess.filter(|guess| matches!(guess.text, MaybeDone::Future(_)))?;
    (&mut guess.text).await;
    let MaybeDone::Done(Ok(Some(Recognition { text, .. }))) = &guess.text else { return None };
    Some((guess.utterance.id, guess.began, text.clone()))
}

async fn correct(
    handle: Arc<CallHandle>,
    utterance: u64,
    again: BoxFuture<'static, Option<Recognition>>,
) {
    let summary_is_due = async {
        handle.ended().await;
        sleep(SECOND_HEARING_GRACE).await;
    };
    tokio::select! {
        heard = timeout(SECOND_HEARING_LIMIT, again) => match heard {
            Ok(Some(Recognition { text, doubtful })) => {
                handle.tell(Input::HeardAgain { utterance, text, doubtful }).await;
            }
            Ok(None) => {}
            Err(_) => shed(&handle, Dropped::SecondHearing),
        },
        () = summary_is_due => metrics::count_dropped(Dropped::SecondHearing, 1),
    }
}

fn shed(handle: &CallHandle, what: Dropped) {
    metrics::count_dropped(what, 1);
    handle.try_tell(Input::Notice { kind: NoticeKind::Overloaded, text: OVERLOADED.to_owned() });
}

impl Speakers {
    pub fn room() -> Self {
        Self::Room(RoomVoices::default())
    }

    pub fn of(&mut self, utterance: &Utterance) -> Speaker {
        match self {
            Self::Known(Side::You) => Speaker::You,
            Self::Known(Side::Them) => Speaker::Them,
            Self::Room(voices) => match voices.place(utterance.timbre) {
                Some(Distance::Near) => Speaker::You,
                Some(Distance::Far) => Speaker::Them,
                None => Speaker::Call,
            },
        }
    }
}
