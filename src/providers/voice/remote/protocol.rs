//! A streaming recogniser's wire format, and one socket that speaks it.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use ghost_speech::{Resampler, SPEECH_RATE};
use serde_json::Value;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;

use crate::net::{Fault, Service, Socket};
use crate::providers::voice::Recognition;

const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(5);
/// A socket that takes no message for this long has stopped reading.
const WRITE_PATIENCE: Duration = Duration::from_secs(3);
/// A fifth of a second, so that catching up never swells the socket's buffer.
const SAMPLES_PER_MESSAGE: usize = SPEECH_RATE as usize / 5;

/// One session's state. It does no I/O, and each new socket starts from a clone of the first.
pub trait Protocol: Clone + Send + Sync + 'static {
    const ROUTE: &'static str;
    /// Of the samples that [`Self::append`] is given.
    const RATE: u32;
    /// It may never answer a brief sound that held no words.
    const IGNORES_NOISE: bool = false;

    fn query(&self) -> Vec<(&'static str, String)>;

    fn open(&mut self, _out: &mut Outbox) {}

    /// Whether it can be given audio and commits now.
    fn is_ready(&self) -> bool;

    fn append(&mut self, samples: &[i16], out: &mut Outbox);

    /// What was appended is one turn, whose speech ended `silence` before its audio did.
    fn commit(&mut self, turn: u64, silence: Duration, out: &mut Outbox);

    /// What was appended was not speech.
    fn discard(&mut self, out: &mut Outbox);

    /// An error ends the session.
    fn receive(&mut self, event: &Value, out: &mut Outbox) -> Result<(), Fault>;

    /// The socket is alive, but has gone quiet with a turn unanswered.
    fn lull(&mut self, _out: &mut Outbox) {}

    fn keep_alive(&self, out: &mut Outbox) {
        out.ping();
    }

    fn close(&self, _out: &mut Outbox) {}
}

/// What a protocol has to send, and the turns that it has finished.
#[derive(Default)]
pub struct Outbox {
    messages: Vec<Message>,
    pub(super) transcripts: Vec<(u64, Recognition)>,
}

pub struct SttSocket<P> {
    pub(super) protocol: P,
    pub(super) out: Outbox,
    socket: Socket,
    resampler: Resampler,
}

impl Outbox {
    pub fn json(&mut self, event: &Value) {
        self.messages.push(Message::text(event.to_string()));
    }

    pub fn binary(&mut self, bytes: Vec<u8>) {
        self.messages.push(Message::binary(bytes));
    }

    pub fn ping(&mut self) {
        self.messages.push(Message::Ping(Default::default()));
    }

    pub fn transcript(&mut self, turn: u64, heard: Recognition) {
        self.transcripts.push((turn, heard));
    }
}

impl<P: Protocol> SttSocket<P> {
    /// Returns once the provider is ready for audio.
    pub async fn connect(service: &Service, protocol: P) -> Result<Self, Fault> {
        let handshake = async {
            let socket = service.socket(P::ROUTE, &protocol.query()).await?;
            let resampler = Resampler::new(SPEECH_RATE, P::RATE);
            let mut wire = Self { protocol, out: Outbox::default(), socket, resampler };
            wire.protocol.open(&mut wire.out);
            while !wire.protocol.is_ready() {
                wire.flush().await?;
                wire.receive().await?;
            }
            Ok(wire)
        };
        timeout(HANDSHAKE_PATIENCE, handshake).await.unwrap_or(Err(Fault::Slow))
    }

    pub async fn close(mut self) {
        self.protocol.close(&mut self.out);
        self.out.messages.push(Message::Close(None));
        let _ = self.flush().await;
    }

    pub(super) fn append(&mut self, samples: &[i16]) {
        for piece in samples.chunks(SAMPLES_PER_MESSAGE) {
            self.convert(|resampler, converted| resampler.push(piece, converted));
        }
    }

    pub(super) fn commit(&mut self, turn: u64, silence: Duration) {
        self.convert(Resampler::finish);
        self.protocol.commit(turn, silence, &mut self.out);
        // Its answer tells a provider with nothing to add from a connection that has died.
        self.out.ping();
    }

    pub(super) fn discard(&mut self) {
        self.resampler.finish(&mut Vec::new());
        self.protocol.discard(&mut self.out);
    }

    /// Returns whether there was anything to send.
    pub(super) async fn flush(&mut self) -> Result<bool, Fault> {
        let messages = std::mem::take(&mut self.out.messages);
        let any = !messages.is_empty();
        for message in messages {
            let sent = timeout(WRITE_PATIENCE, self.socket.send(message)).await;
            sent.map_err(|_| Fault::Slow)?.map_err(|_| Fault::Dropped)?;
        }
        Ok(any)
    }

    /// Takes one message. Dropping the future loses nothing.
    pub(super) async fn receive(&mut self) -> Result<(), Fault> {
        let event = next_event(&mut self.socket).await?;
        self.protocol.receive(&event, &mut self.out)
    }

    fn convert(&mut self, step: impl FnOnce(&mut Resampler, &mut Vec<i16>)) {
        let mut converted = Vec::new();
        step(&mut self.resampler, &mut converted);
        if !converted.is_empty() {
            self.protocol.append(&converted, &mut self.out);
        }
    }
}

/// The next message, or null for one that is not JSON.
pub async fn next_event(socket: &mut Socket) -> Result<Value, Fault> {
    match socket.next().await {
        Some(Ok(Message::Text(text))) => Ok(serde_json::from_str(&text).unwrap_or_default()),
        Some(Ok(Message::Close(_)) | Err(_)) | None => Err(Fault::Dropped),
        Some(Ok(_)) => Ok(Value::Null),
    }
}
