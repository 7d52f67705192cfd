//! Paired browsers. A pairing link is spent by the home page.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Path, State};
use axum::routing::{delete, get};
use axum::{Extension, Router};

use super::to_the_end;
use crate::control::devices::{Devices, Paired};
use crate::control::{Asker, Reply};
use crate::server::Services;

pub fn router() -> Router<Services> {
    Router::new()
        .route("/v1/devices", get(list).post(invite))
        .route("/v1/devices/{device}", delete(revoke))
}

async fn invite(
    State(devices): State<Arc<Devices>>,
    Extension(asker): Extension<Asker>,
) -> Result<Reply, Reply> {
    Ok(Reply::of(&devices.invite(asker).await?))
}

async fn list(
    State(devices): State<Arc<Devices>>,
    Extension(asker): Extension<Asker>,
    from: Option<Extension<Paired>>,
) -> Result<Reply, Reply> {
    Ok(Reply::of(&devices.list(asker, from.as_deref()).await?))
}

async fn revoke(
    State(devices): State<Arc<Devices>>,
    Extension(asker): Extension<Asker>,
    Path(id): Path<String>,
) -> Result<Reply, Reply> {
    Ok(Reply::of(&to_the_end(async move { devices.revoke(asker, &id).await }).await?))
}
