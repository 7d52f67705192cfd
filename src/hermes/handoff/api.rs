//! Hermes' API server: a run, followed through its events.

use anyhow::{Context, Result, bail, ensure};
use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use reqwest::{Method, RequestBuilder};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::run::{CANCEL_PATIENCE, CANCELLED, Category, Run};
use super::{Brief, Endpoint, REQUEST_TIMEOUT};

const LOST: &str = "Hermes has the call, but Ghost lost sight of its run. See Hermes' log.";

pub async fn converse(to: &Endpoint, brief: &Brief, run: &Run) -> Result<String> {
    let start = request(to, Method::POST, "runs").json(&json!({ "input": brief.prompt() }));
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
    let response = request(to, Method::GET, &format!("runs/{id}/events")).send().await;
    let response = response.and_then(reqwest::Response::error_for_status).ok().context(LOST)?;
    let mut events = response.bytes_stream().eventsource();
    while let Some(Ok(event)) = events.next().await {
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
            "run.completed" => return Ok(text("output").to_owned()),
            "run.failed" => bail!("Hermes could not finish: {}", text("error")),
            "run.cancelled" => bail!(CANCELLED),
            _ => {}
        }
    }
    bail!(LOST)
}

/// `handoff_url` may be given with or without its `/v1` or `/v1/runs`.
fn request(to: &Endpoint, method: Method, path: &str) -> RequestBuilder {
    let base = to.url.path().trim_end_matches('/');
    let base = base.trim_end_matches("/runs").trim_end_matches("/v1");
    let mut url = to.url.clone();
    url.set_path(&format!("{base}/v1/{path}"));
    to.http.request(method, url).bearer_auth(to.secret.expose_secret())
}
