//! Gets a message to this machine's gateway. When none runs, it starts one or does without.

use anyhow::{Result, ensure};
use ghost_copilot::call::Refusal;
use reqwest::Method;

use super::{Client, gateway_for, launch, offline, reply_to, typed_start};
use crate::config::Home;
use crate::control::agents::{Intent, Message, chat, refusal, ticker, tools};
use crate::control::{Action, CallRequest, Reply, queries};

pub async fn deliver(home: &Home, message: &Message, surface: &str) -> Reply {
    match message.intent() {
        Ok(intent) => route(home, message, intent, surface).await.unwrap_or_else(refusal),
        Err(answer) => answer,
    }
}

pub async fn send(client: Client, home: &Home, message: &Message, surface: &str) -> Result<Reply> {
    let request = client.acting_as(message.role(), home)?.request(Method::POST, "hermes");
    reply_to(request.header("ghost-surface", surface).json(message)).await
}

async fn route(home: &Home, message: &Message, intent: Intent, surface: &str) -> Result<Reply> {
    let running = match &intent {
        Intent::Call(_, request) => Client::connect_for(home, request).await?,
        _ => Client::connect(home).await?,
    };
    let client = match (intent, running) {
        (Intent::Shell(words), _) => return chat::shell(home, &words).await,
        (Intent::Start(start), _) => gateway_for(home, &start).await?,
        (Intent::StartTyped(words), _) => {
            gateway_for(home, &typed_start(home, &words).await).await?
        }
        (_, Some(client)) => client,
        (Intent::Ticker(id, cursor), None) => {
            let (_, call) = offline::find(home, Some(&id)).await?;
            return Ok(Reply::of(&ticker::next(&call, cursor).await?));
        }
        (Intent::Call(id, CallRequest::Act(Action::Hangup)), None) => {
            return offline::hang_up(home, id.as_ref()).await;
        }
        (Intent::Call(id, request), None) => {
            let (store, call) = offline::find(home, id.as_ref()).await?;
            match request {
                CallRequest::Read(query) => {
                    let mut reply = queries::read(&store, &call, &query).await?;
                    return Ok(match message {
                        Message::Tool { .. } => {
                            call.journal.read(|log| tools::for_model(reply, log))
                        }
                        _ => {
                            reply.text = chat::harmless(&reply.text);
                            reply
                        }
                    });
                }
                CallRequest::Act(action) if !action.needs_live_call() => {}
                CallRequest::Act(_) => ensure!(call.view()?.ending.is_none(), Refusal::Ended),
            }
            launch::gateway(home, |_| Ok(())).await?
        }
        (_, None) => launch::gateway(home, |_| Ok(())).await?,
    };
    send(client, home, message, surface).await
}
