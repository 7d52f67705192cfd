//! The webhooks, socket and fetches of `ghost doctor --call`.

use std::sync::Arc;

use axum::Router;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures_util::StreamExt;
use ghost_twiml as twiml;
use ghost_webhooks::SIGNATURE_HEADER;
use ghost_webhooks::stream::MAX_FRAME_BYTES;

use super::signed::{Signed, SignedUpgrade};
use crate::calls::test_call::TestCalls;
use crate::providers::twilio::documents;
use crate::server::Services;
use crate::server::http::not_found;

pub fn router() -> Router<Services> {
    Router::new()
        .route("/twilio/test/{id}/hooks/{hook}", post(webhook))
        .route("/twilio/test/{id}/clips/{file}", get(clip))
        .route("/twilio/test/{id}/media", get(upgrade))
}

async fn webhook(
    State(test_calls): State<Arc<TestCalls>>,
    Path((id, hook)): Path<(String, String)>,
    Signed(twilio, request): Signed,
) -> Response {
    let document = match (test_calls.leg(&id), hook.as_str()) {
        (Some(leg), hook) => leg.handle(&twilio, hook, &request),
        (None, "status") => {
            // A test that was given up on, and is ringing after all.
            if let Some(leg) = request.call_update().ok().filter(|leg| !leg.status.is_final()) {
                let _ = twilio.rest.hang_up(leg.call_sid.as_str()).await;
            }
            None
        }
        (None, "conference") => None,
        (None, _) => Some(documents::hang_up()),
    };
    match document {
        Some(it) => ([(CONTENT_TYPE, twiml::CONTENT_TYPE)], it.to_string()).into_response(),
        None => StatusCode::NO_CONTENT.into_response(),
    }
}

async fn clip(
    State(test_calls): State<Arc<TestCalls>>,
    Path((id, file)): Path<(String, String)>,
    headers: HeaderMap,
) -> Response {
    let (token, is_signed) =
        (file.trim_end_matches(".wav"), headers.contains_key(SIGNATURE_HEADER));
    match test_calls.leg(&id).and_then(|leg| leg.fetch_clip(token, is_signed)) {
        Some(wav) => {
            ([(CONTENT_TYPE, "audio/wav"), (CACHE_CONTROL, "no-store")], wav).into_response()
        }
        None => not_found().await,
    }
}

async fn upgrade(
    State(test_calls): State<Arc<TestCalls>>,
    Path(id): Path<String>,
    _: SignedUpgrade,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    let (Some(leg), Ok(upgrade)) = (test_calls.leg(&id), upgrade) else {
        return not_found().await;
    };
    upgrade.max_message_size(MAX_FRAME_BYTES).on_upgrade(async move |socket| {
        let messages = socket.take_while(|message| std::future::ready(message.is_ok()));
        let frames = messages.filter_map(|message| {
            std::future::ready(match message {
                Ok(Message::Text(frame)) => Some(frame.to_string()),
                _ => None,
            })
        });
        leg.listen(frames).await;
    })
}
