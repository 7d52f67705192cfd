//! Extractors that let a request through only if Twilio signed it.

use std::sync::Arc;
use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::response::Response;
use ghost_webhooks::{MAX_BODY_BYTES, Rejection, SETTINGS_HEADER, SIGNATURE_HEADER, Verified};
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::providers::twilio::Twilio;
use crate::server::Services;
use crate::server::http::not_found;

/// A stranger can send any number of bad requests, and must not fill the log.
const WARN_EVERY: Duration = Duration::from_secs(60);

pub(super) struct Signed(pub Arc<Twilio>, pub Verified);

pub(super) struct SignedUpgrade;

impl FromRequest<Services> for Signed {
    type Rejection = Response;

    async fn from_request(request: Request, services: &Services) -> Result<Self, Response> {
        let Some(twilio) = &services.providers.twilio else { return Err(not_found().await) };
        let Ok(validator) = twilio.webhooks() else { return Err(not_found().await) };
        let (parts, body) = request.into_parts();
        let is_too_large = body.size_hint().lower() > MAX_BODY_BYTES as u64;
        let verified = match axum::body::to_bytes(body, MAX_BODY_BYTES).await {
            Ok(body) => validator.verify(unverified(&parts, &body)),
            Err(_) if is_too_large => Err(Rejection::TooLarge),
            // A connection that broke off says nothing about the set-up.
            Err(_) => return Err(not_found().await),
        };
        match verified {
            Ok(verified) => Ok(Self(Arc::clone(twilio), verified)),
            Err(rejection) => Err(refuse(&rejection).await),
        }
    }
}

impl FromRequestParts<Services> for SignedUpgrade {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, services: &Services) -> Result<Self, Response> {
        let Some(twilio) = &services.providers.twilio else { return Err(not_found().await) };
        let Ok(validator) = twilio.sockets() else { return Err(not_found().await) };
        match validator.verify_upgrade(unverified(parts, &[])) {
            Ok(()) => Ok(Self),
            Err(rejection) => Err(refuse(&rejection).await),
        }
    }
}

fn unverified<'a>(parts: &'a Parts, body: &'a [u8]) -> ghost_webhooks::Request<'a> {
    let header = |name| parts.headers.get(name).and_then(|value| value.to_str().ok());
    ghost_webhooks::Request {
        path_and_query: parts.uri.path_and_query().map_or("", |target| target.as_str()),
        signature: header(SIGNATURE_HEADER),
        signature_settings: header(SETTINGS_HEADER),
        body,
    }
}

async fn refuse(rejection: &Rejection) -> Response {
    static LAST_WARNING: Mutex<Option<Instant>> = Mutex::new(None);
    {
        let mut last = LAST_WARNING.lock();
        if last.is_none_or(|at| at.elapsed() >= WARN_EVERY) {
            *last = Some(Instant::now());
            tracing::warn!("a webhook was refused. {rejection}");
        }
    }
    not_found().await
}
