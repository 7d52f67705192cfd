//! All that a page's socket can be sent.
//!
//! This is where the first promise is kept for web calls. A [`PageSink`] owns the socket's sending
//! half, and the other party's takes only [`ToThem`], which has no room for text.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, TryStreamExt};
use ghost_copilot::call::{Audience, Record, State};
use serde_json::{Value, json};

use super::relay::Frame;
use crate::calls::Clip;
use crate::control::Reply;

/// A page that takes nothing for this long has gone.
const SEND_LIMIT: Duration = Duration::from_secs(20);
const CLOSE_LIMIT: Duration = Duration::from_secs(2);

pub enum ToThem {
    Voice(Frame),
    Intervention(Intervention),
    State(State),
}

pub enum ToYou {
    Voice(Frame),
    Clip(Arc<Clip>),
    Event(Box<Record>),
    /// The call's clock. It also shows the page that its connection is alive.
    Clock(Duration),
}

/// Speech that the call addressed to both people.
pub struct Intervention(Arc<Clip>);

/// Why the gateway closes a socket, as its close code. After any other, a page reconnects.
#[derive(Clone, Copy)]
pub enum CloseReason {
    Over = 4000,
    Displaced = 4001,
}

pub struct PageSink<T> {
    sink: SplitSink<WebSocket, Message>,
    takes: PhantomData<fn(T)>,
}

type Sent = Result<(), axum::Error>;

impl Intervention {
    pub fn of(clip: Arc<Clip>) -> Option<Self> {
        (clip.speech.audience() == Audience::Everyone).then_some(Self(clip))
    }
}

impl PageSink<ToThem> {
    pub async fn send(&mut self, message: ToThem) -> Sent {
        match message {
            ToThem::Voice(frame) => self.voice(frame).await,
            ToThem::Intervention(Intervention(clip)) => self.clip(&clip).await,
            ToThem::State(state) => self.json(json!({ "type": "state", "state": state })).await,
        }
    }
}

impl PageSink<ToYou> {
    pub async fn send(&mut self, message: ToYou) -> Sent {
        match message {
            ToYou::Voice(frame) => self.voice(frame).await,
            ToYou::Clip(clip) => self.clip(&clip).await,
            ToYou::Event(record) => self.json(Reply::of(&*record).to_json()).await,
            ToYou::Clock(at) => self.json(json!({ "type": "clock", "at": at.as_secs_f64() })).await,
        }
    }
}

impl<T> PageSink<T> {
    pub fn new(sink: SplitSink<WebSocket, Message>) -> Self {
        Self { sink, takes: PhantomData }
    }

    /// A browser answers by itself, even when it has put the page's timers to sleep.
    pub async fn ping(&mut self) -> Sent {
        self.put(Message::Ping(Default::default())).await
    }

    /// Reads on until the page closes too. A socket that is dropped with audio unread is reset,
    /// and the page would lose whatever it had yet to read.
    pub async fn close(mut self, reason: CloseReason, incoming: SplitStream<WebSocket>) {
        let frame = CloseFrame { code: reason as u16, reason: Default::default() };
        let handshake = async {
            self.put(Message::Close(Some(frame))).await?;
            incoming.try_for_each(async |_| Ok(())).await
        };
        let _ = tokio::time::timeout(CLOSE_LIMIT, handshake).await;
    }

    async fn voice(&mut self, frame: Frame) -> Sent {
        self.put(Message::Binary(frame.into_bytes())).await
    }

    /// Says that the next binary message is a WAV file, and sends it.
    async fn clip(&mut self, clip: &Clip) -> Sent {
        let Some(audio) = &clip.audio else { return Ok(()) };
        let to = clip.speech.audience();
        self.json(json!({ "type": "clip", "id": clip.token, "to": to })).await?;
        self.put(Message::Binary(audio.to_wav().into())).await
    }

    async fn json(&mut self, value: Value) -> Sent {
        self.put(Message::text(value.to_string())).await
    }

    async fn put(&mut self, message: Message) -> Sent {
        tokio::time::timeout(SEND_LIMIT, self.sink.send(message)).await.map_err(axum::Error::new)?
    }
}
