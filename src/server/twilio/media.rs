//! A media socket: one leg's voice, as Twilio forks it. Nothing is ever sent back.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{self, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::response::Response;
use ghost_copilot::call::{Input, PhoneInput, Side, Ticket};
use ghost_speech::{LINE_RATE, mulaw};
use ghost_webhooks::stream::{MAX_FRAME_BYTES, Message, Track};
use tokio::time::{MissedTickBehavior, interval, timeout};
use tracing::Instrument;

use super::signed::SignedUpgrade;
use crate::calls::{AudioInput, CallHandle, PhoneDriver, Registry};
use crate::metrics::{self, Dropped};
use crate::providers::Providers;
use crate::providers::twilio::urls::TOKEN_PARAMETER;
use crate::providers::voice::Stack;
use crate::server::http::not_found;

/// Twilio sends `start` at once.
const START_LIMIT: Duration = Duration::from_secs(5);
/// Twice the longest gap seen between bursts of frames.
const TICK: Duration = Duration::from_millis(500);
/// Through a tunnel a dead socket may never close, so this many empty ticks count as its loss.
/// It is still read until another replaces it, in case it has only stalled.
const SILENT_TICKS: u32 = 8;
/// The hang-up can be reported before the last words have arrived.
const LAST_WORDS: Duration = Duration::from_millis(400);
/// One bad frame costs 20 ms. This many in a row mean that the socket is not Twilio's audio.
const MAX_BAD_FRAMES: u32 = 10;
/// A few frames. The default would be most of a call's memory.
const READ_BUFFER_BYTES: usize = 4096;

pub(super) async fn upgrade(
    State(registry): State<Arc<Registry>>,
    State(providers): State<Arc<Providers>>,
    Path(id): Path<String>,
    _: SignedUpgrade,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    let call = id.parse().ok().and_then(|id| registry.phone(&id));
    let (Some(call), Ok(upgrade)) = (call, upgrade) else { return not_found().await };
    let span = tracing::info_span!("call", id = %call.handle.row.id);
    upgrade
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_frame_size(MAX_FRAME_BYTES)
        .max_message_size(MAX_FRAME_BYTES)
        .on_upgrade(move |socket| {
            serve(Arc::clone(&providers.voice), call, socket).instrument(span)
        })
}

async fn serve(stack: Arc<dyn Stack>, call: Arc<PhoneDriver>, mut socket: WebSocket) {
    let Ok(Some(ticket)) = timeout(START_LIMIT, admit(&call, &mut socket)).await else {
        return tracing::debug!("a media socket was refused");
    };
    if ticket.side == Side::You && ticket.serial > 0 {
        let call = Arc::clone(&call);
        tokio::spawn(
            async move { call.take_back().await.map_err(|error| tracing::debug!("{error}")) },
        );
    }
    let handle = &call.handle;
    let input = AudioInput::new(handle, &*stack, ticket.side, LINE_RATE);
    let superseded = call.take_socket(ticket.side);
    superseded.run_until_cancelled(listen(handle, ticket, socket, input)).await;
    handle.tell(Input::Phone(PhoneInput::StreamLost(ticket))).await;
}

async fn admit(call: &PhoneDriver, socket: &mut WebSocket) -> Option<Ticket> {
    loop {
        let frame = match socket.recv().await?.ok()? {
            ws::Message::Text(frame) => frame,
            ws::Message::Ping(_) | ws::Message::Pong(_) => continue,
            ws::Message::Binary(_) | ws::Message::Close(_) => return None,
        };
        let start = match Message::parse(&frame).ok()? {
            Message::Start(start) => start,
            Message::Connected | Message::Unknown => continue,
            _ => return None,
        };
        return call
            .open_stream(start.parameter(TOKEN_PARAMETER)?, start.call_sid.to_string())
            .await;
    }
}

async fn listen(handle: &CallHandle, ticket: Ticket, mut socket: WebSocket, mut input: AudioInput) {
    let (mut encoded, mut samples) = (Vec::new(), Vec::new());
    let (mut empty_ticks, mut bad_frames) = (0, 0);
    let mut last_chunk = None;
    let mut ticks = interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut over = std::pin::pin!(async {
        handle.ended().await;
        tokio::time::sleep(LAST_WORDS).await;
    });
    while bad_frames < MAX_BAD_FRAMES {
        let frame = tokio::select! {
            biased;
            frame = socket.recv() => frame,
            () = &mut over => return,
            _ = ticks.tick() => {
                empty_ticks += 1;
                if empty_ticks == 3 {
                    // A sentence that the stall cut short must not wait for it to end.
                    input.stall();
                } else if empty_ticks == SILENT_TICKS {
                    handle.tell(Input::Phone(PhoneInput::StreamLost(ticket))).await;
                }
                continue;
            }
        };
        let frame = match frame {
            Some(Ok(ws::Message::Text(frame))) => frame,
            Some(Ok(ws::Message::Close(_)) | Err(_)) | None => return,
            Some(Ok(_)) => continue,
        };
        match Message::parse(&frame) {
            Ok(Message::Media(media)) if media.track != Track::Inbound => {}
            Ok(Message::Media(media)) if media.decode_into(&mut encoded).is_ok() => {
                if empty_ticks >= SILENT_TICKS {
                    handle.tell(Input::Phone(PhoneInput::StreamResumed(ticket))).await;
                }
                (empty_ticks, bad_frames) = (0, 0);
                let skipped = |(last, next): (u64, u64)| next.saturating_sub(last).checked_sub(1);
                if let Some(lost @ 1..) = last_chunk.zip(media.chunk).and_then(skipped) {
                    metrics::count_dropped(Dropped::Frame, lost);
                }
                last_chunk = media.chunk;
                metrics::count_frames(1);
                samples.clear();
                mulaw::decode(&encoded, &mut samples);
                input.hear(&samples);
            }
            Ok(Message::Stop) => return,
            Ok(Message::Media(_)) | Err(_) => {
                bad_frames += 1;
                last_chunk = None;
                metrics::count_dropped(Dropped::Frame, 1);
            }
            Ok(_) => {}
        }
    }
}
