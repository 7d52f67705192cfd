//! Speech that has no transcript yet, kept so that a new socket can be sent it again.

use std::sync::Arc;
use std::time::Duration;

use ghost_speech::SPEECH_RATE;
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::{Protocol, SttSocket, to_pcm};
use crate::net::Fault;
use crate::providers::voice::Recognition;

/// The watchdog. A transcript is reported to take under a second, and now and then 1.7.
const TRANSCRIPT_PATIENCE: Duration = Duration::from_millis(2500);
/// A turn that has outlasted this many sockets may be what breaks them.
const MAX_SENDINGS: u8 = 3;
/// Voice detection may later cut a monologue anywhere past ten seconds, and audio that has been
/// sent cannot be moved to the next turn.
const MAX_STREAMED: usize = SPEECH_RATE as usize * 99 / 10;

pub type TranscriptSender = oneshot::Sender<Result<Recognition, Fault>>;

/// What the audio path tells the socket's task. Each says how much audio came before it, so
/// a lost one costs only the head start.
pub enum StreamInput {
    Speech { after: usize, samples: Vec<i16> },
    Ended { after: usize, whole: Arc<[f32]>, is_brief: bool, answer: TranscriptSender },
    Discarded,
    StartAfresh(Fault),
}

#[derive(Default)]
pub struct Backlog {
    ended: Vec<EndedTurn>,
    open: Streamed,
    /// The provider holds audio that turned out not to be wanted.
    owes_discard: bool,
    turns: u64,
}

#[derive(Default)]
struct Streamed {
    samples: Vec<i16>,
    sent: usize,
}

struct EndedTurn {
    id: u64,
    audio: Streamed,
    answer: TranscriptSender,
    /// When its transcript is due, once it is committed.
    due: Option<Instant>,
    sendings: u8,
    is_brief: bool,
}

impl Backlog {
    pub fn take(&mut self, input: StreamInput) {
        match input {
            StreamInput::Speech { after, samples } => {
                if self.follows_on(after) {
                    self.open.samples.extend(samples);
                }
            }
            StreamInput::Ended { after, whole, is_brief, answer } => {
                self.follows_on(after);
                let mut audio = std::mem::take(&mut self.open);
                audio.samples.truncate(whole.len());
                audio.samples.extend(to_pcm(&whole[audio.samples.len()..]));
                self.turns += 1;
                self.ended.push(EndedTurn {
                    id: self.turns,
                    audio,
                    answer,
                    due: None,
                    sendings: 0,
                    is_brief,
                });
            }
            StreamInput::Discarded => self.discard(),
            StreamInput::StartAfresh(_) => {}
        }
    }

    /// Hands out the transcripts that have come, and gives the wire all the audio it will take.
    /// Returns whether there was a transcript.
    pub fn exchange<P: Protocol>(&mut self, wire: &mut SttSocket<P>) -> bool {
        self.send(wire);
        let transcripts = std::mem::take(&mut wire.out.transcripts);
        let any = !transcripts.is_empty();
        for (id, heard) in transcripts {
            if let Some(turn) = self.ended.extract_if(.., |turn| turn.id == id).next() {
                let _ = turn.answer.send(Ok(heard));
            }
        }
        any
    }

    /// When the socket should be given up, if no transcript has come by then.
    pub fn due(&self) -> Option<Instant> {
        self.ended.iter().filter_map(|turn| turn.due).min()
    }

    pub fn is_awaited(&self) -> bool {
        self.ended.iter().any(|turn| !turn.answer.is_closed())
    }

    pub fn is_growing(&self) -> bool {
        !self.open.samples.is_empty()
    }

    /// A cough must not hold up the sentence behind it.
    pub fn give_up_on_noise(&mut self) {
        let is_in_the_way = self.ended.len() > 1 || self.is_growing();
        if is_in_the_way && self.ended.first().is_some_and(|turn| turn.is_brief) {
            let _ = self.ended.remove(0).answer.send(Err(Fault::Slow));
        }
    }

    /// The socket is gone, so everything is unsent again.
    pub fn rewind(&mut self, fault: Fault) {
        let is_lost = |turn: &mut EndedTurn| {
            fault.is_lasting() || turn.sendings >= MAX_SENDINGS || turn.answer.is_closed()
        };
        for turn in self.ended.extract_if(.., is_lost) {
            let _ = turn.answer.send(Err(fault));
        }
        for turn in &mut self.ended {
            (turn.audio.sent, turn.due) = (0, None);
        }
        (self.open.sent, self.owes_discard) = (0, false);
    }

    fn send<P: Protocol>(&mut self, wire: &mut SttSocket<P>) {
        if std::mem::take(&mut self.owes_discard) {
            wire.discard();
        }
        for turn in self.ended.iter_mut().filter(|turn| turn.due.is_none()) {
            if !wire.protocol.is_ready() {
                return;
            }
            let Streamed { samples, sent } = &turn.audio;
            let unsent = samples.get(*sent..).unwrap_or_default();
            wire.append(unsent);
            wire.commit(turn.id, length_of(sent.saturating_sub(samples.len())));
            // A streaming model need not work faster than people speak.
            turn.due = Some(Instant::now() + TRANSCRIPT_PATIENCE + length_of(unsent.len()));
            turn.sendings += 1;
        }
        if wire.protocol.is_ready() {
            let until = self.open.samples.len().min(MAX_STREAMED);
            wire.append(&self.open.samples[self.open.sent..until]);
            self.open.sent = until;
        }
    }

    /// Whether the open turn is `length` samples long, once any other has been discarded.
    fn follows_on(&mut self, length: usize) -> bool {
        if self.open.samples.len() != length {
            self.discard();
        }
        self.open.samples.len() == length
    }

    fn discard(&mut self) {
        self.owes_discard |= std::mem::take(&mut self.open).sent > 0;
    }
}

pub fn length_of(samples: usize) -> Duration {
    Duration::from_secs(samples as u64) / SPEECH_RATE
}
