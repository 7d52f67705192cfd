//! Contacts, saved facts, commitments, corrections and comparisons.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::routing::get;
use axum::{Extension, Router};
use serde_json::{Map, Value};

use super::{Body, object_within, parse, to_the_end};
use crate::control::memory::{MAX_IMPORT_BYTES, MemoryRequest, MemoryService};
use crate::control::{Asker, Reply};
use crate::server::Services;

/// JSON escapes each line ending of an imported file.
const MAX_BODY_BYTES: usize = MAX_IMPORT_BYTES + MAX_IMPORT_BYTES / 4;

pub fn router() -> Router<Services> {
    Router::new()
        .route("/v1/memory/{verb}", get(look_up).post(change))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
}

async fn look_up(
    State(memory): State<Arc<MemoryService>>,
    Extension(asker): Extension<Asker>,
    Path(verb): Path<String>,
    Query(mut fields): Query<Map<String, Value>>,
) -> Result<Reply, Reply> {
    fields.insert("verb".to_owned(), verb.into());
    Ok(memory.answer(asker.role, MemoryRequest::Read(parse(fields)?)).await?)
}

async fn change(
    State(memory): State<Arc<MemoryService>>,
    Extension(asker): Extension<Asker>,
    Path(verb): Path<String>,
    body: Body,
) -> Result<Reply, Reply> {
    let mut fields = object_within(body, MAX_BODY_BYTES)?;
    fields.insert("verb".to_owned(), verb.into());
    let request = MemoryRequest::Act(parse(fields)?);
    Ok(to_the_end(async move { memory.answer(asker.role, request).await }).await?)
}
