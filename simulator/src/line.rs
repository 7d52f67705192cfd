//! The audio that a person sends down their line, cut into frames in real time.

use std::{collections::VecDeque, sync::Arc, time::Instant};

use base64::{Engine, engine::general_purpose::STANDARD};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use crate::{CallStatus, call::Call, heard::duration_of, mulaw};

/// Ten seconds of ordinary frames. Past this Twilio, too, discards audio.
const BACKLOG: usize = 500;

#[derive(Default)]
pub(crate) struct Line(Mutex<Inner>);

#[derive(Default)]
struct Inner {
    speech: VecDeque<Utterance>,
    forks: Vec<mpsc::Sender<Arc<Burst>>>,
    discarded_frames: usize,
    is_closed: bool,
}

struct Utterance {
    audio: std::vec::IntoIter<u8>,
    sent: oneshot::Sender<Instant>,
}

/// Frames that travel together.
pub(crate) struct Burst {
    /// The base64 payload of each frame.
    pub payloads: Vec<String>,
    pub frame_samples: usize,
    /// Told when the last socket is done with the burst in which their speech ends.
    speakers: Vec<oneshot::Sender<Instant>>,
}

impl Line {
    /// Queues speech. The receiver learns when its last sample was sent.
    pub fn speak(&self, samples: &[i16]) -> oneshot::Receiver<Instant> {
        let audio: Vec<u8> = samples.iter().copied().map(mulaw::encode).collect();
        let (sent, receiver) = oneshot::channel();
        let mut line = self.0.lock();
        if !line.is_closed {
            line.speech.push_back(Utterance { audio: audio.into_iter(), sent });
        }
        receiver
    }

    /// A copy of the audio from now until the call ends.
    pub fn fork(&self) -> mpsc::Receiver<Arc<Burst>> {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        let mut line = self.0.lock();
        if !line.is_closed {
            line.forks.push(sender);
        }
        receiver
    }

    pub fn discarded_frames(&self) -> usize {
        self.0.lock().discarded_frames
    }

    pub fn close(&self) {
        let mut line = self.0.lock();
        line.is_closed = true;
        line.speech.clear();
        line.forks.clear();
    }

    /// Sends frames, silent ones included, from the answer until the line is closed.
    pub async fn carry(call: Arc<Call>) {
        call.until(|state| state.status >= CallStatus::InProgress).await;
        let media = call.world.config.read().media;
        let (frame_samples, frames) = (media.frame_samples.max(1), media.burst.max(1));
        let mut frame = vec![mulaw::SILENCE; frame_samples];
        let mut clock = tokio::time::interval(duration_of(frame_samples * frames));
        loop {
            clock.tick().await;
            let mut line = call.line.0.lock();
            if line.is_closed {
                return;
            }
            line.send_burst(&mut frame, frames);
        }
    }
}

impl Inner {
    fn send_burst(&mut self, frame: &mut [u8], frames: usize) {
        let mut burst =
            Burst { payloads: Vec::new(), frame_samples: frame.len(), speakers: Vec::new() };
        for _ in 0..frames {
            frame.fill(mulaw::SILENCE);
            let mut filled = 0;
            while let Some(utterance) = self.speech.front_mut() {
                for (slot, byte) in frame[filled..].iter_mut().zip(&mut utterance.audio) {
                    *slot = byte;
                    filled += 1;
                }
                if utterance.audio.len() > 0 {
                    break;
                }
                burst.speakers.extend(self.speech.pop_front().map(|done| done.sent));
            }
            burst.payloads.push(STANDARD.encode(&*frame));
        }
        let burst = Arc::new(burst);
        self.forks.retain(|fork| !fork.is_closed());
        let congested = self.forks.iter().filter(|fork| fork.try_send(burst.clone()).is_err());
        self.discarded_frames += congested.count() * frames;
    }
}

impl Drop for Burst {
    fn drop(&mut self) {
        for speaker in self.speakers.drain(..) {
            speaker.send(Instant::now()).ok();
        }
    }
}
