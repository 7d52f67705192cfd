//! After a call, Hermes does the chores: it is given the summary and the action items, once.

mod acp;
mod api;
mod brief;
mod desk;
mod run;
mod terminal;
mod webhook;

use anyhow::{Context, Result};
use secrecy::SecretString;
use serde_json::json;
use url::Url;

use self::brief::Brief;
pub use self::desk::Desk;
pub use self::run::Answer;
use self::run::Run;
pub use self::terminal::{Args, at_terminal};
use crate::config::Values;
use crate::control::{self, Query, Reply};
use crate::gateway::Found;
use crate::store::Store;

/// Where Hermes listens unless it is told otherwise.
const DEFAULT_WEBHOOK_URL: &str = "http://127.0.0.1:8644/webhooks/ghost";
const DEFAULT_API_URL: &str = "http://127.0.0.1:8642";
/// Hermes answers these requests before it starts on the work.
const REQUEST_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(20);
/// Far above an acknowledgement or one protocol message.
const MAX_REPLY_BYTES: usize = 4 * 1024 * 1024;

#[derive(Debug, thiserror::Error)]
#[error(
    "That call has been handed to Hermes already. If Hermes did nothing, `handoff --again` \
     repeats it."
)]
struct AlreadyHandedOff;

/// A failure that is known to have left Hermes without the call, so that it can be tried again.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct NotDelivered(String);

enum Connection {
    Webhook(Endpoint),
    Api(Endpoint),
    Acp,
}

struct Endpoint {
    url: Url,
    secret: SecretString,
    http: reqwest::Client,
}

/// Claims the call, and starts handing it off in the background.
async fn begin(values: &Values, store: &Store, call: &Found, again: bool) -> Result<Run> {
    control::read(store, call, &Query::Summary).await?;
    let (connection, brief) = (Connection::chosen(values)?, Brief::of(call, again)?);
    let is_first = store.claim_handoff(&call.row.id).await?;
    anyhow::ensure!(is_first || again, AlreadyHandedOff);

    let run = Run::new(values.text("permission_mode") != Some("deny"));
    let (store, running) = (store.clone(), run.clone());
    tokio::spawn(async move {
        let (via, answer) = match &connection {
            Connection::Webhook(to) => ("webhook", webhook::deliver(to, &brief).await),
            Connection::Api(to) => ("api", api::converse(to, &brief, &running).await),
            Connection::Acp => ("acp", acp::converse(&brief, &running).await),
        };
        if is_first && answer.as_ref().is_err_and(|error| error.is::<NotDelivered>()) {
            // If this fails too, `--again` still gets past the claim.
            let _ = store.release_handoff(&brief.id).await;
        }
        let reply = answer.map_or_else(Reply::from, |text| Reply::done(readable(&text), json!({})));
        running.finish(reply.with("session_id", &brief.id).with("via", via));
    });
    Ok(run)
}

impl Connection {
    fn chosen(values: &Values) -> Result<Self> {
        let endpoint = |default: &str, secret: &str| {
            let url: Url = values.text("handoff_url").unwrap_or(default).parse()?;
            let secret = values.secret("handoff_secret").with_context(|| {
                format!("Set `handoff_secret` to {secret}. docs/hermes.md has the steps.")
            })?;
            anyhow::Ok(Endpoint { http: crate::net::client_for(&url)?, url, secret })
        };
        Ok(match values.text("handoff_via") {
            Some("acp") => Self::Acp,
            Some("api") => Self::Api(endpoint(DEFAULT_API_URL, "Hermes' API_SERVER_KEY")?),
            _ => {
                Self::Webhook(endpoint(DEFAULT_WEBHOOK_URL, "the secret of Hermes' webhook route")?)
            }
        })
    }
}

impl Endpoint {
    /// Sends the request that gives Hermes the call, and reads its acknowledgement.
    async fn submit(&self, request: reqwest::RequestBuilder) -> Result<serde_json::Value> {
        let url = &self.url;
        let response = match request.timeout(REQUEST_TIMEOUT).send().await {
            Ok(response) => response,
            Err(error) if error.is_connect() => anyhow::bail!(NotDelivered(format!(
                "Nothing answers at {url}. Start `hermes gateway`, or correct `handoff_url`."
            ))),
            Err(_) => anyhow::bail!("Hermes did not answer, so it may or may not have the call."),
        };
        let advice = match response.status().as_u16() {
            200..300 => {
                let body = crate::net::read_body(response, MAX_REPLY_BYTES).await;
                return Ok(serde_json::from_slice(&body.unwrap_or_default()).unwrap_or_default());
            }
            401 | 403 => "Make `handoff_secret` the same as Hermes' own.",
            429 | 503 => "It is busy: try again in a minute.",
            300..500 => "Check `handoff_url` and `handoff_via`.",
            status => anyhow::bail!(
                "Hermes failed with HTTP {status}, so it may or may not have the call. See its log."
            ),
        };
        let status = response.status().as_u16();
        Err(NotDelivered(format!("Hermes refused the call with HTTP {status}. {advice}")).into())
    }
}

/// Hermes' answer may repeat the other party's words, so it is as untrusted as they are.
fn readable(answer: &str) -> String {
    control::wording::lines(answer.trim().lines().map(crate::text::inert), "Hermes has finished.")
}
