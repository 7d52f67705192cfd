//! Hermes' API server: a run, followed through its events.

use std::future::ready;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::body::Bytes;
use backon::Retryable;
use eventsource_stream::Eventsource;
use futures_util::stream::{self, BoxStream, StreamExt};
use reqwest::{Method, RequestBuilder};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::session::{AgentRequest, Ending, Event, LONG_WAIT, Response, SHORT_WAIT, Session, text};
use super::{Category, Endpoint, MAX_REPLY_BYTES, REQUEST_TIMEOUT};
use crate::net;

const LOST: &str = "Hermes has the call, but Ghost lost sight of its run. See Hermes' log.";
const POLL: Duration = Duration::from_secs(2);

pub struct ApiRun<'a> {
    to: &'a Endpoint,
    id: String,
    events: BoxStream<'static, Value>,
}

impl<'a> ApiRun<'a> {
    pub async fn start(to: &'a Endpoint, prompt: &str) -> Result<Self> {
        let start = request(to, Method::POST, "runs").json(&json!({ "input": prompt }));
        let started = to.submit(start).await?;
        let is_id = |id: &&str| id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let id = started["run_id"].as_str().filter(is_id);
        let id = id.context("That is not Hermes' API server. Check `handoff_url`.")?;
        let listen = request(to, Method::GET, &format!("runs/{id}/events"));
        let events = stream::once(events(listen)).filter_map(ready).flatten().fuse().boxed();
        Ok(Self { to, id: id.to_owned(), events })
    }

    fn post(&self, verb: &str) -> RequestBuilder {
        request(self.to, Method::POST, &format!("runs/{}/{verb}", self.id)).timeout(REQUEST_TIMEOUT)
    }
}

impl Session for ApiRun<'_> {
    async fn next(&mut self) -> Result<Event> {
        while let Some(event) = self.events.next().await {
            if let Some(event) = read(&event) {
                return Ok(event);
            }
        }
        // Events cannot be had again, so Hermes will take any further request as refused.
        loop {
            let state = state(self.to, &self.id).await.context(LOST)?;
            if let Some(ending) = ending(state["status"].as_str().context(LOST)?, &state) {
                return Ok(Event::Ends(ending));
            }
            tokio::time::sleep(POLL).await;
        }
    }

    async fn respond(&mut self, id: &Value, response: Response) {
        let mut body = json!({ "choice": response.choice() });
        if !id.is_null() {
            body["request_id"] = id.clone();
        }
        let _ = self.post("approval").json(&body).send().await;
    }

    async fn cancel(&mut self) -> Result<()> {
        ensure!(self.post("stop").send().await?.status().is_success());
        Ok(())
    }
}

async fn state(to: &Endpoint, id: &str) -> Option<Value> {
    let ask = || request(to, Method::GET, &format!("runs/{id}")).timeout(REQUEST_TIMEOUT).send();
    let response = ask.retry(net::backoff()).await.ok()?.error_for_status().ok()?;
    serde_json::from_slice(&net::read_body(response, MAX_REPLY_BYTES).await?).ok()
}

/// They stop at the first that is broken or too long.
async fn events(listen: RequestBuilder) -> Option<BoxStream<'static, Value>> {
    let chunks = listen.send().await.ok()?.error_for_status().ok()?.bytes_stream();
    let unfinished = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&unfinished);
    let fits = move |chunk: &reqwest::Result<Bytes>| {
        let length = chunk.as_ref().map_or(0, Bytes::len);
        ready(counted.fetch_add(length, Relaxed) < MAX_REPLY_BYTES)
    };
    let events = chunks.take_while(fits).eventsource().scan((), move |(), event| {
        unfinished.store(0, Relaxed);
        ready(event.ok().map(|event| serde_json::from_str(&event.data).unwrap_or_default()))
    });
    Some(events.boxed())
}

fn read(event: &Value) -> Option<Event> {
    Some(match text(event, "event") {
        "tool.started" => Event::Uses(Category::of(text(event, "tool"))),
        "approval.request" => {
            let id = event["request_id"].clone();
            let wait = if id.is_null() { SHORT_WAIT } else { LONG_WAIT };
            Event::Asks { id, request: AgentRequest::approval(event), wait }
        }
        name => Event::Ends(ending(name.strip_prefix("run.")?, event)?),
    })
}

fn ending(status: &str, run: &Value) -> Option<Ending> {
    match status {
        "completed" => Some(Ending::Completed(text(run, "output").to_owned())),
        "failed" => Some(Ending::Failed(text(run, "error").to_owned())),
        "cancelled" => Some(Ending::Cancelled),
        "interrupted" => Some(Ending::Interrupted),
        _ => None,
    }
}

/// `handoff_url` may be given with or without its `/v1` or `/v1/runs`.
fn request(to: &Endpoint, method: Method, path: &str) -> RequestBuilder {
    let base = to.url.path().trim_end_matches('/');
    let base = base.trim_end_matches("/runs").trim_end_matches("/v1");
    let mut url = to.url.clone();
    url.set_path(&format!("{base}/v1/{path}"));
    to.http.request(method, url).bearer_auth(to.secret.expose_secret())
}
