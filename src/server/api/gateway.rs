//! The gateway itself: its health, its metrics, and stopping it.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Extension, Router};
use tokio_util::sync::CancellationToken;

use crate::calls::Registry;
use crate::control::gateway::{Activity, Stopping, unsaved};
use crate::control::handoff::Handoffs;
use crate::control::{Asker, Reply};
use crate::metrics;
use crate::providers::Providers;
use crate::server::Services;

pub fn router() -> Router<Services> {
    Router::new()
        .route("/metrics", get(scrape))
        .route("/v1/gateway", get(describe))
        .route("/v1/gateway/stop", post(stop))
}

pub async fn health(
    State(providers): State<Arc<Providers>>,
    State(stopping): State<CancellationToken>,
) -> (StatusCode, &'static str) {
    match (stopping.is_cancelled(), providers.is_ready()) {
        (true, _) => (StatusCode::SERVICE_UNAVAILABLE, "stopping\n"),
        (false, false) => (StatusCode::SERVICE_UNAVAILABLE, "starting\n"),
        (false, true) => (StatusCode::OK, "ok\n"),
    }
}

async fn scrape(State(registry): State<Arc<Registry>>) -> impl IntoResponse {
    let headers =
        [(header::CONTENT_TYPE, metrics::CONTENT_TYPE), (header::CACHE_CONTROL, "no-store")];
    (headers, metrics::encode(registry.active().len()))
}

async fn describe(
    State(registry): State<Arc<Registry>>,
    State(handoffs): State<Arc<Handoffs>>,
) -> Reply {
    Reply::of(&Activity::of(&registry, &handoffs))
}

async fn stop(
    State(registry): State<Arc<Registry>>,
    State(stopping): State<CancellationToken>,
    Extension(asker): Extension<Asker>,
) -> Result<Reply, Reply> {
    asker.role.may(ghost_policy::Action::ChangeSettings).map_err(anyhow::Error::from)?;
    stopping.cancel();
    Ok(Reply::of(&Stopping { unsaved: unsaved(&registry) }))
}
