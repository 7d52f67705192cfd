//! `POST /v1/hermes`: carries out a message from the plugin or from `ghost mcp`.

use std::sync::Arc;

use anyhow::{Result, bail};
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Router};
use ghost_policy::{Forbidden, Role, Surface};

use super::handoff::Desk;
use super::request::{Intent, Message};
use super::{chat, ticker, tools};
use crate::api::{self, Body};
use crate::cli::args::Request;
use crate::control::{self, Action, Asker, Query, Reply};
use crate::gateway::{Found, Gateway};
use crate::store::CallId;

pub fn router(gateway: &Arc<Gateway>) -> Result<Router<Arc<Gateway>>> {
    let routes = Router::new().route("/v1/hermes", post(receive));
    api::behind_token(routes.layer(Extension(Desk::open(gateway))), gateway)
}

async fn receive(
    State(gateway): State<Arc<Gateway>>,
    Extension(asker): Extension<Asker>,
    Extension(desk): Extension<Desk>,
    body: Body,
) -> Result<Response, Reply> {
    let message: Message = api::parse(api::object(body)?)?;
    if message.role() == Role::Owner && asker.role != Role::Owner {
        return Ok(api::not_found().await);
    }
    // A tool is a model's, whichever token it came with.
    let asker = Asker { role: message.role(), ..asker };
    let intent = message.intent()?;
    let reply = api::to_the_end(async move {
        let reply = carry_out(&gateway, &desk, asker, intent, &message).await;
        let mut reply = reply.unwrap_or_else(refusal);
        let id = reply.fields.get("session_id").cloned().map(serde_json::from_value);
        match (&message, id.transpose()?) {
            (Message::Tool { .. }, Some(id)) => {
                let call = find(&gateway, Some(&id)).await?;
                reply = tools::for_model(reply, &call.journal.read(<[_]>::to_vec));
            }
            (Message::Chat { .. }, _) => reply.text = chat::harmless(&reply.text),
            _ => {}
        }
        Ok(reply)
    });
    Ok(reply.await.into_response())
}

async fn carry_out(
    gateway: &Arc<Gateway>,
    desk: &Desk,
    asker: Asker,
    intent: Intent,
    message: &Message,
) -> Result<Reply> {
    let can_post = message.can_post();
    let read = async |id: Option<CallId>, query| {
        control::read(&gateway.store, &find(gateway, id.as_ref()).await?, &query).await
    };
    match intent {
        Intent::Start(start) => {
            // A page has the powers of whoever made its link, and anyone in a group may open that.
            let limited = Asker { role: Role::Agent, surface: Surface::Attended };
            let asker = if message.is_in_group() { limited } else { asker };
            Ok(ticker::offer(control::start(gateway, asker, &start).await?, can_post))
        }
        Intent::Call(_, Request::Act(Action::Link)) if message.is_in_group() => {
            bail!("Anyone here could open that link. Ask for it in a private chat.")
        }
        Intent::Call(id, Request::Read(query)) => read(id, query).await,
        Intent::Call(id, Request::Act(action)) => {
            control::act(gateway, asker, id.as_ref(), action).await
        }
        Intent::Follow(id) => Ok(ticker::offer(read(id, Query::Status).await?, can_post)),
        Intent::Ticker(id, cursor) => ticker::next(&find(gateway, Some(&id)).await?, cursor).await,
        Intent::HandOff { id, again, answer } => {
            desk.in_chat(gateway, &find(gateway, id.as_ref()).await?, again, answer).await
        }
        Intent::AttendHandOff(id, answer) => {
            // A call that has been forgotten takes Hermes' answer with it.
            find(gateway, Some(&id)).await?;
            desk.attend(&id, answer).await
        }
        Intent::Shell(words) => chat::shell(&gateway.config.home, &words).await,
    }
}

async fn find(gateway: &Gateway, id: Option<&CallId>) -> Result<Found> {
    gateway.find(id).await?.ok_or_else(|| control::no_call(id))
}

/// The reply to an error, with a `reason` where the sender acts on it.
pub fn refusal(error: anyhow::Error) -> Reply {
    let reason = match error.downcast_ref() {
        Some(Forbidden::Unattended(_)) => "unattended",
        _ if error.is::<crate::store::NoSuchCall>() => "no_such_call",
        _ => return error.into(),
    };
    Reply::from(error).with("reason", reason)
}
