//! Gets a message to this machine's gateway. When none runs, it starts one or does without.

use anyhow::{Context, Result, ensure};
use ghost_copilot::call::Refusal;
use reqwest::Method;

use super::request::{Intent, Message};
use super::routes::refusal;
use super::{chat, ticker, tools};
use crate::cli::args::Request;
use crate::cli::client::{Client, reply_to};
use crate::cli::{launch, offline};
use crate::config::{Config, Home};
use crate::control::{self, Action, Reply};
use crate::gateway::Plan;

/// What the gateway itself takes in one request.
const MAX_MESSAGE_BYTES: u64 = 256 * 1024;

#[derive(clap::Args)]
pub struct Args {
    /// Where a tool was called from, such as telegram
    #[arg(long, default_value = "")]
    surface: String,
}

pub async fn from_stdin(args: Args, home: &Home) -> Result<Reply> {
    let json = crate::text::read_from(std::io::stdin(), MAX_MESSAGE_BYTES);
    let message = serde_json::from_str(&json.context("Ghost cannot take that message")?)
        .context("The plugin and `ghost` do not match. Upgrade both")?;
    Ok(deliver(home, &message, &args.surface).await)
}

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
        (Intent::Start(start), _) => {
            // A refusal should not have to wait for a gateway, or for its models to download.
            let vet = |config: &Config| {
                Plan::new(&start, config)?.admit(config, &ghost_policy::Usage::default()).map(drop)
            };
            launch::gateway(home, vet).await?
        }
        (_, Some(client)) => client,
        (Intent::Ticker(id, cursor), None) => {
            return ticker::next(&offline::find(home, Some(&id)).await?.1, cursor).await;
        }
        (Intent::Call(id, Request::Act(Action::Hangup)), None) => {
            return offline::hang_up(home, id.as_ref()).await;
        }
        (Intent::Call(id, request), None) => {
            let (store, call) = offline::find(home, id.as_ref()).await?;
            match request {
                Request::Read(query) => {
                    let reply = control::read(&store, &call, &query).await?;
                    return Ok(match message {
                        Message::Tool { .. } => {
                            call.journal.read(|log| tools::for_model(reply, log))
                        }
                        _ => Reply { text: chat::harmless(&reply.text), ..reply },
                    });
                }
                Request::Act(Action::Sms { .. }) => {}
                Request::Act(_) => ensure!(call.view()?.ending.is_none(), Refusal::Ended),
            }
            launch::gateway(home, |_| Ok(())).await?
        }
        (_, None) => launch::gateway(home, |_| Ok(())).await?,
    };
    send(client, home, message, surface).await
}
