//! Transcribes one side's utterances in order, starting on each before it is known to be over.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, MaybeDone, maybe_done};
use ghost_copilot::Speaker;
use ghost_copilot::call::{Attention, Input, Side};
use ghost_speech::{Distance, RoomVoices, Utterance};
use tokio::sync::mpsc;

use super::Transcriber;
use crate::gateway::Session;

/// Numbers utterances across every ear, since a call's ears come and go.
static UTTERANCES: AtomicU64 = AtomicU64::new(0);

pub(super) enum Work {
    /// The speaker has paused, and may have finished.
    Guess(Utterance),
    /// They had not.
    Forget,
    Write(Piece),
}

pub(super) struct Piece {
    pub utterance: Utterance,
    pub began: Duration,
    pub ended: Duration,
}

/// Whose voice some audio holds.
pub enum Speakers {
    Known(Side),
    Room(RoomVoices),
}

pub(super) struct Scribe {
    pub session: Arc<Session>,
    pub side: Side,
    pub speakers: Speakers,
    pub transcriber: Arc<dyn Transcriber>,
    pub complete: Arc<AtomicU64>,
}

struct Guess {
    id: u64,
    text: MaybeDone<BoxFuture<'static, Result<Option<String>>>>,
}

impl Scribe {
    pub async fn run(mut self, mut work: mpsc::Receiver<Work>) {
        let mut guess: Option<Guess> = None;
        loop {
            let next = tokio::select! {
                biased;
                next = work.recv() => next,
                Some(id) = whole_sentence(guess.as_mut()) => {
                    self.complete.store(id, Ordering::Relaxed);
                    continue;
                }
            };
            match next {
                Some(Work::Guess(utterance)) if self.transcriber.guesses_early() => {
                    guess = Some(self.begin(utterance));
                }
                Some(Work::Guess(_) | Work::Forget) => guess = None,
                Some(Work::Write(piece)) => {
                    let begun = guess.take().filter(|guess| guess.id == piece.utterance.id);
                    let mut begun = begun.unwrap_or_else(|| self.begin(piece.utterance.clone()));
                    (&mut begun.text).await;
                    if let Some(text) = std::pin::Pin::new(&mut begun.text).take_output() {
                        self.report(piece, text).await;
                    }
                }
                None => return,
            }
        }
    }

    fn begin(&self, utterance: Utterance) -> Guess {
        let (id, transcriber) = (utterance.id, Arc::clone(&self.transcriber));
        Guess {
            id,
            text: maybe_done(async move { transcriber.transcribe(&utterance).await }.boxed()),
        }
    }

    async fn report(&mut self, piece: Piece, text: Result<Option<String>>) {
        let (session, side) = (&self.session, self.side);
        session.tell(Input::Recogniser { side, working: text.is_ok() }).await;
        let Ok(Some(text)) = text.inspect_err(|error| tracing::warn!("recognition: {error:#}"))
        else {
            return;
        };
        let utterance = UTTERANCES.fetch_add(1, Ordering::Relaxed);
        let again = (session.attention(side) == Attention::Full)
            .then(|| self.transcriber.hear_again(&piece.utterance, &text));
        let Piece { began, ended, .. } = piece;
        let speaker = self.speakers.of(&piece.utterance);
        session.tell(Input::Heard { utterance, speaker, text, began, ended }).await;

        if let Some(again) = again.flatten() {
            let told = Arc::clone(session);
            session.listeners.spawn(async move {
                if let Some(text) = again.await {
                    told.tell(Input::HeardAgain { utterance, text }).await;
                }
            });
        }
    }
}

/// Drives an unfinished guess, and gives its utterance's id if the words are a whole sentence.
async fn whole_sentence(guess: Option<&mut Guess>) -> Option<u64> {
    let guess = guess.filter(|guess| matches!(guess.text, MaybeDone::Future(_)))?;
    (&mut guess.text).await;
    let MaybeDone::Done(Ok(Some(text))) = &guess.text else { return None };
    ghost_copilot::sounds_complete(text).then_some(guess.id)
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
