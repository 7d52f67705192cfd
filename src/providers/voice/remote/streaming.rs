//! A socket to a streaming recogniser that is opened early, kept alive, and replaced when it fails.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use ghost_speech::{SPEECH_RATE, Utterance};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until, timeout_at};
use tracing::Instrument;

use super::backlog::{Backlog, StreamInput, length_of};
use super::{Protocol, SttClient, SttSocket, is_brief, to_pcm};
use crate::net::{Fault, Service};
use crate::providers::voice::Recognition;

/// Audio is passed on a tenth of a second at a time, which is a fifth of the wake-ups of a frame
/// at a time and delays nothing: a turn ends with more silence than that.
const BATCH: usize = SPEECH_RATE as usize / 10;
/// Speech that never peaks above this (-26 dBFS) waits for its end, when it has been levelled.
const LOUD_ENOUGH: f32 = 0.05;
/// More than the speech of the longest handshake.
const MAX_INPUTS: usize = 128;
/// Deepgram closes a socket after ten idle seconds.
const KEEP_ALIVE: Duration = Duration::from_secs(4);
const LULL: Duration = Duration::from_secs(1);
/// A socket that lasted this long was healthy, and is replaced at once.
const STEADY: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// The longest pause between connections while someone is speaking, and while nobody is.
const URGENT_PAUSE: Duration = Duration::from_secs(1);
const IDLE_PAUSE: Duration = Duration::from_secs(30);

/// Dropping it closes the socket.
pub struct StreamingClient {
    inputs: mpsc::Sender<StreamInput>,
    state: Mutex<StreamState>,
    /// Why the last socket failed, until a transcript comes.
    trouble: Arc<Mutex<Option<Fault>>>,
}

#[derive(Default)]
struct StreamState {
    /// Samples of the open utterance that the task has been given.
    passed_on: usize,
    /// Samples of it that have been found too faint to stream.
    faint: usize,
    /// Ended utterances that nobody has asked about yet.
    committed: VecDeque<PendingTranscript>,
}

struct PendingTranscript {
    utterance: u64,
    /// When the provider could have heard all of it.
    heard_by: Instant,
    answer: oneshot::Receiver<Result<Recognition, Fault>>,
}

struct SocketTask<P> {
    service: Service,
    protocol: P,
    inputs: mpsc::Receiver<StreamInput>,
    backlog: Backlog,
    trouble: Arc<Mutex<Option<Fault>>>,
    pause: Duration,
}

impl StreamingClient {
    pub fn open(service: &Service, protocol: impl Protocol) -> Arc<Self> {
        let (sender, inputs) = mpsc::channel(MAX_INPUTS);
        let client = Self { inputs: sender, state: Mutex::default(), trouble: Arc::default() };
        let task = SocketTask {
            service: service.clone(),
            protocol,
            inputs,
            backlog: Backlog::default(),
            trouble: Arc::clone(&client.trouble),
            pause: Duration::ZERO,
        };
        tokio::spawn(task.run().in_current_span());
        Arc::new(client)
    }

    /// Ends an utterance, of which the task has the first `after` samples already.
    fn submit(&self, utterance: &Utterance, after: usize) -> PendingTranscript {
        let (sender, answer) = oneshot::channel();
        let whole = Arc::clone(&utterance.samples);
        let heard_by = Instant::now() + length_of(whole.len().saturating_sub(after));
        // If this fails, so does waiting for the answer.
        let _ = self.inputs.try_send(StreamInput::Ended {
            after,
            whole,
            is_brief: is_brief(utterance),
            answer: sender,
        });
        PendingTranscript { utterance: utterance.id, heard_by, answer }
    }
}

#[async_trait]
impl SttClient for StreamingClient {
    fn stream(&self, speech: Option<&[f32]>) {
        let StreamState { passed_on, faint, .. } = &mut *self.state.lock();
        let Some(speech) = speech else {
            *faint = 0;
            if std::mem::take(passed_on) > 0 {
                let _ = self.inputs.try_send(StreamInput::Discarded);
            }
            return;
        };
        let fresh = speech.get(*passed_on..).unwrap_or_default();
        let is_faint = |sample: &f32| sample.abs() < LOUD_ENOUGH;
        if *passed_on == 0 && speech.iter().skip(*faint).all(is_faint) {
            *faint = speech.len();
        } else if fresh.len() >= BATCH
            && let Ok(slot) = self.inputs.try_reserve()
        {
            slot.send(StreamInput::Speech { after: *passed_on, samples: to_pcm(fresh).collect() });
            *passed_on = speech.len();
        }
    }

    fn commit(&self, utterance: &Utterance) {
        let mut state = self.state.lock();
        let pending = self.submit(utterance, std::mem::take(&mut state.passed_on));
        state.committed.push_back(pending);
    }

    async fn hear(&self, utterance: &Utterance, patience: Duration) -> Result<Recognition, Fault> {
        let pending = {
            let committed = &mut self.state.lock().committed;
            committed.retain(|pending| pending.utterance >= utterance.id);
            committed.pop_front_if(|pending| pending.utterance == utterance.id)
        };
        let PendingTranscript { heard_by, answer, .. } =
            pending.unwrap_or_else(|| self.submit(utterance, 0));
        match timeout_at(heard_by + patience, answer).await {
            Ok(Ok(answer)) => answer,
            _ => Err(self.trouble.lock().unwrap_or(Fault::Slow)),
        }
    }

    fn start_afresh(&self, cause: Fault) {
        self.state.lock().committed.clear();
        let _ = self.inputs.try_send(StreamInput::StartAfresh(cause));
    }
}

impl<P: Protocol> SocketTask<P> {
    async fn run(mut self) {
        loop {
            let began = Instant::now();
            let Err(fault) = self.converse().await else { return };
            if self.trouble.lock().replace(fault) != Some(fault) {
                tracing::info!("reconnecting: {}", fault.explain(self.service.labels));
            }
            if fault == Fault::Slow && P::IGNORES_NOISE {
                self.backlog.give_up_on_noise();
            }
            self.backlog.rewind(fault);
            if began.elapsed() >= STEADY {
                self.pause = Duration::ZERO;
            }
            if !self.rest(fault).await {
                return;
            }
            self.pause = (2 * self.pause).clamp(FIRST_PAUSE, IDLE_PAUSE);
        }
    }

    /// The life of one socket. It ends well only when the client is dropped.
    async fn converse(&mut self) -> Result<(), Fault> {
        let mut wire = SttSocket::connect(&self.service, self.protocol.clone()).await?;
        let (mut keep_alive, mut lull) = (Instant::now() + KEEP_ALIVE, None);
        loop {
            let awaited = self.backlog.due();
            while self.backlog.exchange(&mut wire) {
                (*self.trouble.lock(), self.pause) = (None, Duration::ZERO);
            }
            if wire.flush().await? {
                keep_alive = Instant::now() + KEEP_ALIVE;
            }
            let due = self.backlog.due();
            lull = lull.filter(|_| due.is_some() && due == awaited);
            tokio::select! {
                biased;
                received = wire.receive() => {
                    received?;
                    lull = Some(Instant::now() + LULL);
                }
                input = self.inputs.recv() => match input {
                    Some(StreamInput::StartAfresh(cause)) => return Err(cause),
                    Some(input) => self.backlog.take(input),
                    None => break,
                },
                () = at(lull) => {
                    lull = None;
                    wire.protocol.lull(&mut wire.out);
                }
                () = at(due) => return Err(Fault::Slow),
                () = sleep_until(keep_alive) => wire.protocol.keep_alive(&mut wire.out),
            }
        }
        wire.close().await;
        Ok(())
    }

    /// Waits until it is time to connect again. Returns whether the client is still there.
    async fn rest(&mut self, fault: Fault) -> bool {
        let (began, idle) = (Instant::now(), fault.rest().unwrap_or(self.pause));
        let urgent = match fault {
            Fault::RateLimited(Some(_)) => idle,
            _ => self.pause.min(URGENT_PAUSE),
        };
        loop {
            let backlog = &mut self.backlog;
            let is_needed = backlog.is_awaited() || backlog.is_growing() && !fault.is_lasting();
            tokio::select! {
                biased;
                input = self.inputs.recv() => match input {
                    Some(input) => backlog.take(input),
                    None => return false,
                },
                () = sleep_until(began + if is_needed { urgent } else { idle }) => return true,
            }
        }
    }
}

async fn at(time: Option<Instant>) {
    match time {
        Some(time) => sleep_until(time).await,
        None => std::future::pending().await,
    }
}
