//! The messages of the Hermes plugin and of `ghost mcp`.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Router};
use ghost_policy::Role;

use super::{Body, object, parse, to_the_end};
use crate::control::agents::{Agents, Message};
use crate::control::{Asker, Reply};
use crate::server::Services;
use crate::server::http::not_found;

pub fn router() -> Router<Services> {
    Router::new().route("/v1/hermes", post(receive))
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
