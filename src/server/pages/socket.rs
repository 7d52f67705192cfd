//! A page's socket: its microphone comes in, and what its side may have goes out.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::response::Response;
use futures_util::stream::{self, SplitStream};
use futures_util::{Stream, StreamExt};
use ghost_copilot::call::{self, Audience, Deafness, Event, Input, Mode, NoticeKind, Record, Side};
use serde::Deserialize;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::broadcast::{self};
use tokio::time::{Interval, MissedTickBehavior, timeout};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::microphone::Microphone;
use super::relay::{Frame, RelaySlot};
use super::sink::{CloseReason, Intervention, PageSink, ToThem, ToYou};
use super::{Credentials, Pages, Participant, Shared, needs_pairing};
use crate::calls::{CallHandle, CallLog, Clip};
use crate::server::http::not_found;

/// A page says who it is as soon as its socket opens.
const HELLO_LIMIT: Duration = Duration::from_secs(5);
const HEARTBEAT: Duration = Duration::from_secs(3);
/// A microphone sends fifty frames a second, even in silence.
const STALL: Duration = Duration::from_secs(3);
/// Through a tunnel a dead socket may never close, so this many stalls in a row count as its loss.
const MAX_STALLS: u32 = 7;
/// Several times a frame or a hello.
const MAX_MESSAGE_BYTES: usize = 4096;

#[derive(Deserialize)]
struct Hello {
    #[serde(flatten)]
    shown: Credentials,
    /// The last event that the page has.
    #[serde(default)]
    cursor: u64,
}

/// A clip has played to its end.
#[derive(Deserialize)]
struct Played {
    played: String,
}

/// A page that has joined.
struct Page {
    call: CallLog,
    slot: RelaySlot,
    /// On a web or room call.
    microphone: Option<Microphone>,
    revoked: CancellationToken,
}

pub(super) async fn upgrade(
    State(pages): Shared,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    let Ok(upgrade) = upgrade else { return not_found().await };
    upgrade
        .read_buffer_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .max_message_size(MAX_MESSAGE_BYTES)
        .on_upgrade(async move |mut socket| {
            if let Ok(Some((participant, cursor))) =
                timeout(HELLO_LIMIT, admit(&pages, &headers, &mut socket)).await
            {
                let span = tracing::info_span!("call", id = %participant.link.call);
                serve(&pages, participant, cursor, socket).instrument(span).await;
            }
        })
}

async fn admit(
    pages: &Pages,
    headers: &HeaderMap,
    socket: &mut WebSocket,
) -> Option<(Participant, u64)> {
    let Message::Text(hello) = socket.recv().await?.ok()? else { return None };
    let Hello { shown, cursor } = serde_json::from_str(&hello).ok()?;
    Some((pages.identify(&shown, headers).await.ok()?.if_joined().ok()?, cursor))
}

async fn serve(
    pages: &Pages,
    Participant { link, call, device, .. }: Participant,
    cursor: u64,
    socket: WebSocket,
) {
    let side = link.side();
    let slot = pages.relays.enter(&link.call, side).await;
    let microphone = (call.live.as_ref().filter(|handle| handle.mode != Mode::Twilio))
        .map(|handle| Microphone::new(Arc::clone(handle), Arc::clone(&pages.voice), side));
    let revoked = device.filter(|_| needs_pairing(&link)).map(|it| it.revoked).unwrap_or_default();
    let page = Page { call, slot, microphone, revoked };
    let (sink, incoming) = socket.split();
    match side {
        Side::You => {
            let feed = async |page: &Page, to: &mut _| page.feed_you(to, cursor).await;
            page.run(PageSink::new(sink), incoming, feed).await;
        }
        Side::Them => page.run(PageSink::new(sink), incoming, Page::feed_them).await,
    }
}

impl Page {
    async fn run<T>(
        self,
        mut sink: PageSink<T>,
        mut incoming: SplitStream<WebSocket>,
        feed: impl AsyncFnOnce(&Self, &mut PageSink<T>) -> Result<(), axum::Error>,
    ) {
        let reason = tokio::select! {
            biased;
            () = self.slot.displaced.cancelled() => Some(CloseReason::Displaced),
            () = self.revoked.cancelled() => None,
            fed = feed(&self, &mut sink) => fed.ok().map(|()| CloseReason::Over),
            () = self.receive(&mut incoming) => None,
        };
        if let Some(microphone) = &self.microphone {
            microphone.fall_silent().await;
        }
        // A page that has displaced this one must not wait for its goodbye.
        drop(self);
        if let Some(reason) = reason {
            sink.close(reason, incoming).await;
        }
    }

    /// Returns when the page has gone, or has sent what no page sends.
    async fn receive(&self, incoming: &mut SplitStream<WebSocket>) {
        let mut stalls = 0;
        while stalls < MAX_STALLS {
            let message = match timeout(STALL, incoming.next()).await {
                Ok(Some(Ok(message))) => Some(message),
                Ok(_) => return,
                Err(_) => None,
            };
            stalls = if message.is_some() { 0 } else { stalls + 1 };
            let Some(microphone) = &self.microphone else { continue };
            match message {
                Some(Message::Binary(bytes)) => {
                    let Some(frame) = Frame::new(bytes) else { return };
                    microphone.hear(frame, &self.slot).await;
                }
                Some(Message::Text(text)) => {
                    let Ok(Played { played }) = serde_json::from_str(&text) else { return };
                    microphone.finish_clip(&played).await;
                }
                // The answer to a heartbeat's ping, or nothing at all.
                _ => microphone.check_presence(STALL).await,
            }
        }
    }

    /// Returns once the call's last event is sent.
    async fn feed_you(&self, sink: &mut PageSink<ToYou>, cursor: u64) -> Result<(), axum::Error> {
        let (mut voice, mut clips, mut beats) = (pin!(self.voice()), pin!(self.clips()), beats());
        let is_shown =
            |record: &Record| record.is_visible() || matches!(record.event, Event::Note { .. });
        let mut records = pin!(self.call.journal.follow_where(cursor, is_shown));
        loop {
            let message = tokio::select! {
                biased;
                Some(frame) = voice.next() => ToYou::Voice(frame),
                Some(clip) = clips.next() => {
                    self.begin_clip(&clip).await;
                    ToYou::Clip(clip)
                }
                _ = beats.tick() => {
                    sink.ping().await?;
                    ToYou::Clock(self.call.live.as_deref().map(CallHandle::now).unwrap_or_default())
                }
                record = records.next() => match record {
                    Some(record) => ToYou::Event(Box::new(record)),
                    None => return Ok(()),
                },
            };
            sink.send(message).await?;
        }
    }

    /// Returns once they are told that the call has ended.
    async fn feed_them(&self, sink: &mut PageSink<ToThem>) -> Result<(), axum::Error> {
        let (mut voice, mut clips, mut beats) = (pin!(self.voice()), pin!(self.clips()), beats());
        let mut records = pin!(self.call.journal.follow(0));
        let mut state = self.call.view().map_or(call::State::Ended, |view| view.state);
        let mut is_alone = false;
        while state != call::State::Ended {
            let message = tokio::select! {
                biased;
                Some(frame) = voice.next() => ToThem::Voice(frame),
                Some(clip) = clips.next() => match Intervention::of(clip) {
                    Some(intervention) => ToThem::Intervention(intervention),
                    None => continue,
                },
                _ = beats.tick() => {
                    sink.ping().await?;
                    ToThem::State(if is_alone { call::State::Waiting } else { state })
                }
                record = records.next() => match record.map(|record| record.event) {
                    Some(Event::State { state: next }) if next > state => {
                        state = next;
                        ToThem::State(state)
                    }
                    Some(Event::Hearing { you, cause, .. }) if state >= call::State::Live => {
                        // Only a page that has dropped out: a pause is the user's own business.
                        is_alone = !you && cause == Some(Deafness::AudioLost);
                        continue;
                    }
                    Some(Event::Ended(_)) | None => break,
                    Some(_) => continue,
                },
            };
            sink.send(message).await?;
        }
        sink.send(ToThem::State(call::State::Ended)).await
    }

    async fn begin_clip(&self, clip: &Clip) {
        let (Some(handle), Some(microphone)) = (&self.call.live, &self.microphone) else {
            return;
        };
        match &clip.audio {
            Some(audio) if clip.speech.audience() == Audience::You => {
                microphone.hold_silent(audio.duration());
            }
            Some(_) => {}
            None => {
                let text = "Ghost could not make its voice, so it said nothing.".to_owned();
                handle.tell(Input::Notice { kind: NoticeKind::Failed, text }).await;
                handle.tell(Input::SpeechEnded { id: clip.speech.id(), confirmed: false }).await;
            }
        }
    }

    fn voice(&self) -> impl Stream<Item = Frame> + use<> {
        newest(Some(self.slot.listen()))
    }

    fn clips(&self) -> impl Stream<Item = Arc<Clip>> + use<> {
        newest(self.call.live.as_deref().map(CallHandle::clips_to_play))
    }
}

/// What a channel carries, less whatever this receiver was too slow for.
fn newest<T: Clone>(receiver: Option<broadcast::Receiver<T>>) -> impl Stream<Item = T> {
    let next = async |mut receiver: Option<broadcast::Receiver<T>>| loop {
        match receiver.as_mut()?.recv().await {
            Ok(item) => return Some((item, receiver)),
            Err(RecvError::Lagged(_)) => {}
            Err(RecvError::Closed) => return None,
        }
    };
    stream::unfold(receiver, next).fuse()
}

fn beats() -> Interval {
    let mut beats = tokio::time::interval(HEARTBEAT);
    beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
    beats
}
