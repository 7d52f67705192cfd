//! The control API: HTTP in front of [`crate::control`]. `docs/api.md` is its manual.

mod agents;
mod auth;
mod calls;
mod devices;
mod doctor;
mod gateway;
mod history;
mod memory;
mod openapi;

use std::sync::Arc;

use anyhow::Result;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::extract::rejection::BytesRejection;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use self::auth::{DEVICE_COOKIE, cookie};
pub use self::doctor::TEST_CALL_FILE;
pub use self::openapi::openapi;
use super::Services;
use crate::control::{CURRENT, Reply, Verdict, wording};
use crate::store::CallId;

/// Room for a goal and a facts file, however they are escaped.
const MAX_BODY_BYTES: usize = 256 * 1024;

type Body = Result<Bytes, BytesRejection>;

/// All but `/healthz` need a token, and give their handlers an `Asker` extension.
pub(super) fn router(services: &Services) -> Result<Router<Services>> {
    let tokens = Arc::new(auth::Tokens::of(services)?);
    Ok(Router::new()
        .merge(agents::router())
        .merge(calls::router())
        .merge(devices::router())
        .merge(doctor::router())
        .merge(gateway::router())
        .merge(history::router())
        .merge(memory::router())
        .route_layer(axum::middleware::from_fn_with_state(tokens, auth::identify))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .route("/healthz", get(gateway::health)))
}

/// A client that goes away must not leave a call half started, or a message half sent.
pub async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await?
}

fn call_id(segment: &str) -> Result<Option<CallId>> {
    Ok((segment != CURRENT).then(|| segment.parse()).transpose()?)
}

fn object(body: Body) -> Result<Map<String, Value>, Reply> {
    object_within(body, MAX_BODY_BYTES)
}

fn object_within(body: Body, max_bytes: usize) -> Result<Map<String, Value>, Reply> {
    let bad = |text: String| Reply::failed(Verdict::BadUsage, text);
    let limit = max_bytes / 1024;
    let body = body.map_err(|_| bad(format!("The body must be whole, and {limit} kB at most.")))?;
    if body.trim_ascii().is_empty() {
        return Ok(Map::new());
    }
    serde_json::from_slice(&body).map_err(|_| bad("The body must be a JSON object.".to_owned()))
}

fn parse<T: DeserializeOwned>(fields: Map<String, Value>) -> Result<T, Reply> {
    serde_json::from_value(fields.into())
        .map_err(|error| Reply::failed(Verdict::BadUsage, wording::sentence(&error.to_string())))
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let status = match self.verdict {
            Verdict::Done => StatusCode::OK,
            Verdict::BadUsage => StatusCode::BAD_REQUEST,
            Verdict::Forbidden => StatusCode::FORBIDDEN,
            Verdict::NotFound => StatusCode::NOT_FOUND,
            Verdict::Refused => StatusCode::CONFLICT,
        };
        (status, [(header::CACHE_CONTROL, "no-store")], Json(self.to_json())).into_response()
    }
}
