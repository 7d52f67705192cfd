//! The messages of the Hermes plugin and of `ghost mcp`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Router};
use ghost_policy::Role;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::{Body, object, parse, to_the_end};
use crate::control::agents::{Agents, Message};
use crate::control::{Answer, Asker, Reply};
use crate::providers::Providers;
use crate::providers::hermes::{Completion, QueuedRequest};
use crate::server::Services;
use crate::server::http::not_found;

/// Well inside the idle limit of any tunnel or proxy.
const COLLECT_PATIENCE: Duration = Duration::from_secs(20);

/// With no `id`, the plugin has come to collect a request. With no `completion`, the model failed.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ModelExchange {
    id: Option<String>,
    completion: Option<Completion>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct NextModelRequest {
    /// Null after an answer, or if none came in time.
    request: Option<QueuedRequest>,
}

impl Answer for NextModelRequest {}

pub fn router() -> Router<Services> {
    Router::new().route("/v1/hermes", post(receive)).route("/v1/hermes/model", post(exchange))
}

async fn receive(
    State(agents): State<Arc<Agents>>,
    Extension(asker): Extension<Asker>,
    body: Body,
) -> Result<Response, Reply> {
    let message: Message = parse(object(body)?)?;
    if message.role() == Role::Owner && asker.role != Role::Owner {
        return Ok(not_found().await);
    }
    let reply = to_the_end(async move { agents.answer(asker.surface, &message).await });
    Ok(reply.await?.into_response())
}

/// A request holds the call's words, and an answer steers its hints, so this is the owner's alone.
async fn exchange(
    State(providers): State<Arc<Providers>>,
    Extension(asker): Extension<Asker>,
    body: Body,
) -> Result<Response, Reply> {
    if asker.role != Role::Owner {
        return Ok(not_found().await);
    }
    let (ModelExchange { id, completion }, queue) = (parse(object(body)?)?, &providers.model_queue);
    let request = match id {
        Some(id) => {
            queue.answer(&id, completion);
            None
        }
        None => timeout(COLLECT_PATIENCE, queue.collect()).await.ok(),
    };
    Ok(Reply::of(&NextModelRequest { request }).into_response())
}
