//! Hermes' API server: a run, followed through its events.

use std::future::ready;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use axum::body::Bytes;
use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use reqwest::{Method, RequestBuilder, Response};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::run::{CANCEL_PATIENCE, CANCELLED, Category, Run};
use super::{Endpoint, MAX_REPLY_BYTES, Payload, REQUEST_TIMEOUT};

const LOST: &str = "Hermes has the call, but Ghost lost sight of its run. See Hermes' log.";
const POLL: Duration = Duration::from_secs(2);

pub async fn converse(to: &Endpoint, payload: &Payload, run: &Run) -> Result<String> {
    let start = request(to, Method::POST, "runs").json(&json!({ "input": payload.prompt() }));
    let started = to.submit(start).await?;
    let is_id = |id: &&str| id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let id = started["run_id"].as_str().filter(is_id);
    let id = id.context("That is not Hermes' API server. Check `handoff_url`.")?;
    tokio::select! {
        biased;
        () = run.cancelled() => {
            let stop = request(to, Method::POST, &format!("runs/{id}/stop")).timeout(CANCEL_PATIENCE);
            let stopped = stop.send().await.is_ok_and(|response| response.status().is_success());
            ensure!(stopped, "Hermes did not confirm that it has stopped. See its log.");
            bail!(CANCELLED)
        }
        answer = follow(to, id, run) => answer,
    }
}

async fn follow(to: &Endpoint, id: &str, run: &Run) -> Result<String> {
    if let Some(outcome) = listen(to, id, run).await {
        return outcome;
    }
    // Events cannot be had again, so Hermes will take any further request as refused.
    loop {
        let asked = request(to, Method::GET, &format!("runs/{id}")).timeout(REQUEST_TIMEOUT);
        let response =
            asked.send().await.and_then(Response::error_for_status).ok().context(LOST)?;
        let body = crate::net::read_body(response, MAX_REPLY_BYTES).await.context(LOST)?;
        let state: Value = serde_json::from_slice(&body).ok().context(LOST)?;
        if let Some(outcome) = outcome(state["status"].as_str().context(LOST)?, &state) {
            return outcome;
        }
        tokio::time::sleep(POLL).await;
    }
}

/// `None` if the events stop before the run does.
async fn listen(to: &Endpoint, id: &str, run: &Run) -> Option<Result<String>> {
    let response = request(to, Method::GET, &format!("runs/{id}/events")).send().await;
    let chunks = response.and_then(Response::error_for_status).ok()?.bytes_stream();
    let unfinished = AtomicUsize::new(0);
    let fits = |chunk: &reqwest::Result<Bytes>| {
        let length = chunk.as_ref().map_or(0, Bytes::len);
        ready(unfinished.fetch_add(length, Relaxed) < MAX_REPLY_BYTES)
    };
    let mut events = chunks.take_while(fits).eventsource();
    while let Some(Ok(event)) = events.next().await {
        unfinished.store(0, Relaxed);
        let event: Value = serde_json::from_str(&event.data).unwrap_or_default();
        let text = |name: &str| event[name].as_str().unwrap_or_default();
        match text("event") {
            "tool.started" => run.uses(Category::of(text("tool"))),
            "approval.request" => {
                let detail = format!("{}: {}", text("description"), text("command"));
                let allowed = run.permits(Category::Command, &detail).await;
                let choice = json!({ "choice": if allowed { "once" } else { "deny" } });
                let answer =
                    request(to, Method::POST, &format!("runs/{id}/approval")).json(&choice);
                // An answer that is lost is a no, which Hermes soon concludes by itself.
                let _ = answer.timeout(REQUEST_TIMEOUT).send().await;
            }
            name => {
                if let Some(outcome) = name.strip_prefix("run.").and_then(|it| outcome(it, &event))
                {
                    return Some(outcome);
                }
            }
        }
    }
    None
}

fn outcome(status: &str, run: &Value) -> Option<Result<String>> {
    let text = |name: &str| run[name].as_str().unwrap_or_default();
    match status {
        "completed" => Some(Ok(text("output").to_owned())),
        "failed" => Some(Err(anyhow!("Hermes could not finish: {}", text("error")))),
        "cancelled" => Some(Err(anyhow!(CANCELLED))),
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
