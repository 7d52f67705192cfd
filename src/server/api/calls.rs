//! Starting a call, reading it, acting on it and following it.

use std::convert::Infallible;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Path, RawQuery, State};
use axum::http::HeaderMap;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use futures_util::StreamExt;
use serde_json::{Map, Value, json};

use super::{Body, call_id, object, parse, to_the_end};
use crate::calls::Registry;
use crate::control::actions::Actions;
use crate::control::devices::Paired;
use crate::control::start::Starter;
use crate::control::{Asker, Reply, queries};
use crate::server::Services;
use crate::store::Store;

pub fn router() -> Router<Services> {
    Router::new()
        .route("/v1/calls", post(start))
        .route("/v1/plan", post(plan))
        // A quick tunnel holds back a stream that is asked for with GET.
        .route("/v1/calls/{id}/events", get(events).post(events))
        .route("/v1/calls/{id}/{verb}", get(read).post(act))
}

async fn start(
    State(starter): State<Arc<Starter>>,
    Extension(asker): Extension<Asker>,
    body: Body,
) -> Result<Reply, Reply> {
    let request = parse(object(body)?)?;
    Ok(Reply::of(&to_the_end(async move { starter.start(asker, &request).await }).await?))
}

async fn plan(State(starter): State<Arc<Starter>>, body: Body) -> Result<Reply, Reply> {
    Ok(Reply::of(&starter.plan(&parse(object(body)?)?).await?))
}

async fn read(
    State(registry): State<Arc<Registry>>,
    State(store): State<Store>,
    Path((id, verb)): Path<(String, String)>,
    RawQuery(query): RawQuery,
) -> Result<Reply, Reply> {
    let mut fields = query_fields(query);
    fields.insert("verb".to_owned(), verb.into());
    let call = registry.require(call_id(&id)?.as_ref()).await?;
    Ok(queries::read(&store, &call, &parse(fields)?).await?)
}

async fn act(
    State(actions): State<Arc<Actions>>,
    Extension(asker): Extension<Asker>,
    Path((id, verb)): Path<(String, String)>,
    body: Body,
) -> Result<Reply, Reply> {
    let mut fields = object(body)?;
    fields.insert("verb".to_owned(), verb.into());
    let (id, action) = (call_id(&id)?, parse(fields)?);
    Ok(to_the_end(async move { actions.act(asker, id.as_ref(), action).await }).await?)
}

async fn events(
    State(registry): State<Arc<Registry>>,
    Path(id): Path<String>,
    device: Option<Extension<Paired>>,
    headers: HeaderMap,
) -> Result<Response, Reply> {
    let cursor = headers.get("last-event-id").and_then(|id| id.to_str().ok()?.trim().parse().ok());
    let call = registry.require(call_id(&id)?.as_ref()).await?;
    let revoked = device.map(|device| device.0.revoked).unwrap_or_default();
    let records = call.journal.follow(cursor.unwrap_or(0)).take_until(revoked.cancelled_owned());
    let events = records.map(|record| {
        let event = sse::Event::default().id(record.seq.to_string());
        Ok::<_, Infallible>(event.data(Reply::of(&record).to_json().to_string()))
    });
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}

/// A query string's fields, as a JSON body would give them.
fn query_fields(query: Option<String>) -> Map<String, Value> {
    let number_or_text = |text: &str| text.parse::<u64>().map_or_else(|_| json!(text), Value::from);
    let pairs = form_urlencoded::parse(query.as_deref().unwrap_or_default().as_bytes());
    pairs.map(|(name, text)| (name.into_owned(), number_or_text(&text))).collect()
}
