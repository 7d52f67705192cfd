//! Hermes, which does the chores after a call, and can lend Ghost its model.

mod acp;
mod api;
mod dashboard;
mod isolated;
mod model;
mod payload;
mod run;
mod session;
mod webhook;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use secrecy::SecretString;
use url::Url;

use self::acp::Acp;
use self::api::ApiRun;
use self::dashboard::Dashboard;
pub use self::model::{
    Completion, ModelQueue, ModelRequest, QueueError, QueuedRequest, has_plugin,
};
pub use self::payload::{Payload, QUOTED};
use self::run::Category;
pub use self::run::{Decision, Outcome, Run, Stage};
use self::session::drive;
use crate::config::{HandoffVia, Settings};

/// The value of `model` that means Hermes' own.
pub const MODEL_NAME: &str = "hermes";

/// Where Hermes listens unless it is told otherwise.
const DEFAULT_WEBHOOK_URL: &str = "http://127.0.0.1:8644/webhooks/ghost";
const DEFAULT_API_URL: &str = "http://127.0.0.1:8642";
const DEFAULT_DASHBOARD_URL: &str = "http://127.0.0.1:9119";
/// Hermes needs seconds to start, and many more on a busy machine.
const START_LIMIT: Duration = Duration::from_secs(120);
/// It may first have to be downloaded, with a Python.
const FETCH_LIMIT: Duration = Duration::from_secs(600);
/// Hermes answers these requests before it starts on the work.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
/// Far above an acknowledgement or one protocol message.
const MAX_REPLY_BYTES: usize = 4 * 1024 * 1024;

/// A failure that is known to have left Hermes without the call, so that it can be tried again.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotDelivered(String);

pub enum HandoffRoute {
    Webhook(Endpoint),
    Api(Endpoint),
    Dashboard(Endpoint),
    Acp,
    Isolated(isolated::Model),
}

pub struct Endpoint {
    url: Url,
    secret: SecretString,
    http: reqwest::Client,
}

impl HandoffRoute {
    pub fn chosen(settings: &Settings) -> Result<Self> {
        let endpoint = |default: &str, secret: &str| {
            let url = settings.handoff_url.clone().map_or_else(|| default.parse(), Ok)?;
            let secret = settings.handoff_secret.clone().with_context(|| {
                format!("Set `handoff_secret` to {secret}. docs/hermes.md has the steps.")
            })?;
            anyhow::Ok(Endpoint { http: crate::net::client_for(&url)?, url, secret })
        };
        Ok(match settings.handoff_via {
            HandoffVia::Webhook => {
                Self::Webhook(endpoint(DEFAULT_WEBHOOK_URL, "the secret of Hermes' webhook route")?)
            }
            HandoffVia::Api => Self::Api(endpoint(DEFAULT_API_URL, "Hermes' API_SERVER_KEY")?),
            HandoffVia::Dashboard => {
                let token = "Hermes' HERMES_DASHBOARD_SESSION_TOKEN";
                Self::Dashboard(endpoint(DEFAULT_DASHBOARD_URL, token)?)
            }
            HandoffVia::Acp => Self::Acp,
            HandoffVia::Isolated => Self::Isolated(isolated::Model::of(settings)?),
        })
    }

    /// Gives Hermes the call, and returns its answer. Meanwhile `run` is told of its progress.
    pub async fn hand_off(&self, payload: &Payload, run: &Run) -> Result<String> {
        let prompt = payload.prompt();
        match self {
            Self::Webhook(to) => webhook::deliver(to, payload).await,
            Self::Api(to) => drive(&mut ApiRun::start(to, &prompt).await?, run).await,
            Self::Dashboard(to) => {
                let mut session = prepare(run, REQUEST_TIMEOUT, Dashboard::open(to)).await?;
                session.submit(&prompt).await?;
                let answer = drive(&mut session, run).await;
                session.close().await;
                answer
            }
            Self::Acp => {
                let advice = "Check that `hermes acp` runs: it needs Hermes on PATH, with its \
                              `acp` extra.";
                let cwd = work_folder();
                let open = async { started(Acp::open(acp::installed(), &cwd).await, advice) };
                over_acp(prepare(run, START_LIMIT, open).await?, &prompt, run).await
            }
            Self::Isolated(model) => in_isolation(model, &prompt, run).await,
        }
    }
}

async fn in_isolation(model: &isolated::Model, prompt: &str, run: &Run) -> Result<String> {
    let open = async {
        let folders = isolated::Folders::new(model)?;
        anyhow::Ok((Acp::open(folders.hermes().await?, folders.work()).await?, folders))
    };
    let advice = "An isolated hand-off needs uv, and the first time a network.";
    let (session, folders) =
        prepare(run, FETCH_LIMIT, async { started(open.await, advice) }).await?;
    let answer = over_acp(session, &format!("{}\n\n{prompt}", isolated::NOTE), run).await;
    if let Some(folder) = folders.into_results() {
        run.tell(format!("Hermes left files in {}", folder.display()));
    }
    answer
}

async fn over_acp(mut session: Acp, prompt: &str, run: &Run) -> Result<String> {
    session.submit(prompt)?;
    let answer = drive(&mut session, run).await;
    session.close().await;
    answer
}

/// A step that comes before Hermes is told of the call, so that any failure leaves it undelivered.
async fn prepare<T>(
    run: &Run,
    limit: Duration,
    step: impl Future<Output = Result<T>>,
) -> Result<T> {
    let outcome = tokio::select! {
        outcome = tokio::time::timeout(limit, step) => {
            outcome.unwrap_or_else(|_| Err(anyhow!("Hermes never answered. See its log.")))
        }
        () = run.cancelled() => Err(anyhow!("Cancelled before Hermes had the call.")),
    };
    outcome.map_err(|error| NotDelivered(error.to_string()).into())
}

fn started<T>(outcome: Result<T>, advice: &str) -> Result<T> {
    outcome.map_err(|error| anyhow!("Hermes did not start ({error}). {advice}"))
}

fn work_folder() -> PathBuf {
    dirs::home_dir().unwrap_or_else(std::env::temp_dir)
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
