//! Talks to a gateway, starts one, or does without.

pub mod launch;
pub mod offline;
pub mod relay;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use eventsource_stream::Eventsource;
use futures_util::{Stream, StreamExt};
use ghost_copilot::call::{Record, Refusal};
use ghost_policy::Role;
use reqwest::{Method, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::calls::{Plan, Start};
use crate::config::{Address, Config, Home};
use crate::control::draft::Draft;
use crate::control::gateway::Activity;
use crate::control::memory::{self, Memory};
use crate::control::{Action, CURRENT, CallRequest, Query, Reply, queries, request};
use crate::net;
use crate::store::CallId;

/// A gateway that takes longer to say hello is stuck, and not merely on a busy machine.
const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
/// `hangup` has a second in all, and can go to Twilio directly.
const HURRIED_HELLO_TIMEOUT: Duration = Duration::from_millis(400);
/// Above the longest that the gateway waits for anything before it answers.
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Client {
    pub address: Address,
    http: reqwest::Client,
    token: SecretString,
}

impl Client {
    /// `None` if no gateway is running, or it does not answer.
    pub async fn connect(home: &Home) -> Result<Option<Self>> {
        Self::connect_within(home, HELLO_TIMEOUT).await
    }

    /// As [`Self::connect`], with no more patience than `request` can afford.
    pub async fn connect_for(home: &Home, request: &CallRequest) -> Result<Option<Self>> {
        let hurried = matches!(request, CallRequest::Act(Action::Hangup));
        Self::connect_within(home, if hurried { HURRIED_HELLO_TIMEOUT } else { HELLO_TIMEOUT })
            .await
    }

    async fn connect_within(home: &Home, patience: Duration) -> Result<Option<Self>> {
        let Some(address) = Address::of(home) else { return Ok(None) };
        let http = net::client_for(&address.url)?;
        let client = Self { address, http, token: home.token(Role::Owner)? };
        Ok(client.hello(patience).await.map(|_| client))
    }

    /// The same gateway, asked with this role's token.
    pub fn acting_as(self, role: Role, home: &Home) -> Result<Self> {
        Ok(Self { token: home.token(role)?, ..self })
    }

    /// Whether it can take a call, or `None` if it does not answer.
    pub async fn health(&self) -> Option<bool> {
        self.hello(HELLO_TIMEOUT).await
    }

    async fn hello(&self, patience: Duration) -> Option<bool> {
        let request = self.http.get(net::under(&self.address.url, "healthz"));
        Some(request.timeout(patience).send().await.ok()?.status().is_success())
    }

    pub async fn start(&self, request: &Start) -> Result<Reply> {
        reply_to(self.request(Method::POST, "calls").json(request)).await
    }

    pub async fn read(&self, id: Option<&CallId>, query: &Query) -> Result<Reply> {
        let (path, fields) = route(id, query);
        reply_to(self.request(Method::GET, &path).query(&fields)).await
    }

    pub async fn act(&self, id: Option<&CallId>, action: &Action) -> Result<Reply> {
        let (path, fields) = route(id, action);
        reply_to(self.request(Method::POST, &path).json(&fields)).await
    }

    pub async fn is_idle(&self) -> Result<bool> {
        Ok(reply_to(self.request(Method::GET, "gateway")).await?.answer::<Activity>()?.idle)
    }

    pub async fn stop(&self) -> Result<Reply> {
        reply_to(self.request(Method::POST, "gateway/stop")).await
    }

    /// A call's events after `cursor`, until it finishes or the connection is lost.
    pub async fn events(
        &self,
        id: &CallId,
        cursor: u64,
    ) -> Result<impl Stream<Item = Record> + use<>> {
        let request = self.request(Method::GET, &format!("calls/{id}/events"));
        let response = request.header("last-event-id", cursor).send().await?.error_for_status()?;
        let events = response.bytes_stream().eventsource();
        let whole = events.take_while(|event| std::future::ready(event.is_ok()));
        Ok(whole.filter_map(async |event| serde_json::from_str(&event.ok()?.data).ok()))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = net::under(&self.address.url, &format!("v1/{path}"));
        self.http.request(method, url).bearer_auth(self.token.expose_secret())
    }
}

/// Asks the gateway or, where that can be done without one, the store or Twilio.
pub async fn ask(home: &Home, id: Option<&CallId>, request: CallRequest) -> Result<Reply> {
    let client = Client::connect_for(home, &request).await?;
    match (client, request) {
        (Some(client), CallRequest::Read(query)) => client.read(id, &query).await,
        (Some(client), CallRequest::Act(action)) => client.act(id, &action).await,
        (None, CallRequest::Read(query)) => {
            let (store, call) = offline::find(home, id).await?;
            queries::read(&store, &call, &query).await
        }
        (None, CallRequest::Act(Action::Hangup)) => offline::hang_up(home, id).await,
        (None, CallRequest::Act(Action::Draft { text })) => {
            let (store, call) = offline::find(home, id).await?;
            Ok(Reply::of(&Draft::of(&store, &call, text.as_deref()).await?))
        }
        (None, CallRequest::Act(action)) => {
            let (_, call) = offline::find(home, id).await?;
            ensure!(!action.needs_live_call() || call.view()?.ending.is_none(), Refusal::Ended);
            launch::gateway(home, |_| Ok(())).await?.act(Some(&call.row.id), &action).await
        }
    }
}

/// The request that `start`'s words make, which may begin with a contact's name.
pub async fn typed_start(home: &Home, words: &[String]) -> Start {
    let store = if words.len() > 1 { offline::open_store(home).await } else { Ok(None) };
    // The gateway says what is wrong with the store, if that matters to the call.
    request::from_words(store.unwrap_or_default().as_ref(), words).await
}

/// A gateway for this call. None is started for a call that it would refuse.
pub async fn gateway_for(home: &Home, start: &Start) -> Result<Client> {
    let start = with_number(home, start).await?;
    launch::gateway(home, |config| Plan::vet(&start, config)).await
}

/// The request with a contact's number in place of their name.
pub async fn with_number(home: &Home, start: &Start) -> Result<Start> {
    let mut start = start.clone();
    if start.callee_number.is_some()
        && let Some(store) = offline::open_store(home).await?
    {
        request::look_up(&store, &mut start).await?;
    }
    Ok(start)
}

/// Asks the gateway about what is remembered, or without one the store.
pub async fn remember(home: &Home, request: memory::MemoryRequest) -> Result<Reply> {
    let Some(client) = Client::connect(home).await? else {
        let (config, store) = (Config::load(home.clone())?, offline::store(home).await?);
        return Memory { config: &config, store: &store }.answer(Role::Owner, request).await;
    };
    match request {
        memory::MemoryRequest::Read(lookup) => {
            let (path, fields) = with_verb("memory", &lookup);
            reply_to(client.request(Method::GET, &path).query(&fields)).await
        }
        memory::MemoryRequest::Act(change) => {
            let (path, fields) = with_verb("memory", &change);
            let patience = REPLY_TIMEOUT + memory::reread::PATIENCE;
            reply_within(patience, client.request(Method::POST, &path).json(&fields)).await
        }
    }
}

fn route(id: Option<&CallId>, request: &impl Serialize) -> (String, Map<String, Value>) {
    with_verb(&format!("calls/{}", id.map_or(CURRENT, CallId::as_str)), request)
}

/// A request's verb goes in the path, and the rest of it beside.
fn with_verb(path: &str, request: &impl Serialize) -> (String, Map<String, Value>) {
    let mut fields = json!(request).as_object().cloned().unwrap_or_default();
    let verb = fields.remove("verb").unwrap_or_default();
    fields.retain(|_, value| !value.is_null());
    (format!("{path}/{}", verb.as_str().unwrap_or_default()), fields)
}

pub async fn reply_to(request: RequestBuilder) -> Result<Reply> {
    reply_within(REPLY_TIMEOUT, request).await
}

async fn reply_within(patience: Duration, request: RequestBuilder) -> Result<Reply> {
    let response = request.timeout(patience).send().await.ok();
    let response =
        response.context("The gateway stopped answering. `ghost status` shows what it did.")?;
    let reply = response.json().await.ok().and_then(Reply::from_json);
    reply.context(
        "The gateway refused the token. If owner.token or agent.token has changed, restart the \
         gateway.",
    )
}
