//! Hermes, which does the chores after a call. It is reached by webhook, by its API or by ACP.

mod acp;
mod api;
mod payload;

mod run;

mod webhook;

use anyhow::{Context, Result};
use secrecy::SecretString;
use url::Url;

pub use self::payload::{Payload, QUOTED};
pub use self::run::{Decision, Outcome, Run, Stage};
use crate::config::Values;

/// Where Hermes listens unless it is told otherwise.
const DEFAULT_WEBHOOK_URL: &str = "http://127.0.0.1:8644/webhooks/ghost";
const DEFAULT_API_URL: &str = "http://127.0.0.1:8642";
/// Hermes answers these requests before it starts on the work.
const REQUEST_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(20);
/// Far above an acknowledgement or one protocol message.
const MAX_REPLY_BYTES: usize = 4 * 1024 * 1024;

/// A failure that is known to have left Hermes without the call, so that it can be tried again.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotDelivered(String);

pub enum Connection {
    Webhook(Endpoint),
    Api(Endpoint),
    Acp,
}

pub struct Endpoint {
    url: Url,
    secret: SecretString,
    http: reqwest::Client,
}

impl Connection {
    /// Its value of `handoff_via`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Webhook(_) => "webhook",
            Self::Api(_) => "api",
            Self::Acp => "acp",
        }
    }

    /// Gives Hermes the call, and returns its answer. Meanwhile `run` is told of its progress.
    pub async fn hand_off(&self, payload: &Payload, run: &Run) -> Result<String> {
        match self {
            Self::Webhook(to) => webhook::deliver(to, payload).await,
            Self::Api(to) => api::converse(to, payload, run).await,
            Self::Acp => acp::converse(payload, run).await,
        }
    }

    pub fn chosen(values: &Values) -> Result<Self> {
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
