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
use crate::providers::hermes::{Collected, Completion};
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
pub(super) struct Waiting {
    /// Null after an answer, or if none came in time.
    request: Option<Collected>,
}

impl Answer for Waiting {}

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
    let (ModelExchange { id, completion }, relay) = (parse(object(body)?)?, &providers.model_relay);
    let request = match id {
        Some(id) => {
            relay.answer(&id, completion);
            None
        }
        None => timeout(COLLECT_PATIENCE, relay.collect()).await.ok(),
    };
    Ok(Reply::of(&Waiting { request }).into_response())
}
