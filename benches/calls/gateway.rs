//! A `ghost serve` in a home of its own, with the simulator for Twilio.

use std::net::SocketAddr;
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result};
use async_trait::async_trait;
use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use ghost_simulator::{Config, Twilio};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::sync::{Mutex, watch};

use crate::conversation::{Events, Line, System};
use crate::process::Process;

pub const USER: &str = "+12025550101";
const PUBLIC_URL: &str = "https://gateway.example";

pub struct Gateway {
    process: Process,
    pub twilio: Twilio,
    pub address: SocketAddr,
    http: reqwest::Client,
    token: String,
    /// Every call rings the same user, so they are placed one at a time.
    dialling: Mutex<()>,
    _home: TempDir,
}

/// `ghost`, with none of the settings of whoever runs the benchmark.
pub fn command(binary: &Path, home: &Path) -> Command {
    let mut command = Command::new(binary);
    let kept = std::env::vars().filter(|(name, _)| ["HOME", "XDG_CACHE_HOME"].contains(&&**name));
    command.env_clear().envs(kept).env("GHOST_HOME", home).kill_on_drop(true);
    command
}

pub fn http() -> Result<reqwest::Client> {
    Ok(reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?)
}

/// The next of a thousand numbers that are reserved for fiction.
pub fn callee() -> String {
    const AREAS: [u16; 10] = [206, 212, 213, 214, 303, 305, 312, 404, 415, 617];
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let next = NEXT.fetch_add(1, Ordering::Relaxed);
    format!("+1{}55501{:02}", AREAS[next / 100 % AREAS.len()], next % 100)
}

impl Gateway {
    /// With the embedded stack, unless `settings` say otherwise.
    pub async fn start(binary: &Path, settings: &[(&str, &str)]) -> Result<Self> {
        let (twilio, home) = (Twilio::start(Config::default()).await?, TempDir::new()?);
        let mut child = command(binary, home.path())
            .args(["serve", "--json"])
            .envs([
                ("TWILIO_ACCOUNT_SID", &*twilio.account_sid()),
                ("TWILIO_AUTH_TOKEN", &twilio.auth_token()),
                ("TWILIO_FROM_NUMBER", &twilio.number()),
                ("TWILIO_API_BASE_URL", twilio.base_url()),
                ("PUBLIC_BASE_URL", PUBLIC_URL),
                ("GHOST_USER_NUMBER", USER),
                ("GHOST_ALLOW_ALL", "1"),
                ("GHOST_PORT", "0"),
                ("GHOST_LOG", "error"),
                ("GHOST_MAX_ACTIVE_SESSIONS", "1000"),
                ("GHOST_DAILY_SESSION_LIMIT", "10000"),
            ])
            .envs(settings.iter().copied())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {}", binary.display()))?;
        let mut greeting = String::new();
        BufReader::new(child.stdout.as_mut().context("no output")?)
            .read_line(&mut greeting)
            .await?;
        let greeting: Value =
            serde_json::from_str(&greeting).context("the gateway did not start")?;
        let url =
            greeting["url"].as_str().with_context(|| format!("the gateway said {greeting}"))?;
        let address = url.trim_start_matches("http://").parse()?;
        twilio.tunnel(PUBLIC_URL, address)?;

        let (process, http) = (Process(child), http()?);
        process.settle().await?;
        let token = std::fs::read_to_string(home.path().join("owner.token"))?;
        Ok(Self { process, twilio, address, http, token, dialling: Mutex::default(), _home: home })
    }

    /// With recognition and synthesis left to the server at `url`.
    pub async fn remote(binary: &Path, url: &str) -> Result<Self> {
        let settings = [("GHOST_VOICE_STACK", "compatible"), ("GHOST_COMPATIBLE_URL", url)];
        Self::start(binary, &settings).await
    }

    /// One series of `/metrics`, named with its labels.
    pub async fn metric(&self, series: &str) -> Result<f64> {
        let text = self.request(Method::GET, "/metrics").send().await?.text().await?;
        let value = text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        Ok(value.with_context(|| format!("/metrics has no {series}"))?.parse()?)
    }

    pub async fn dropped(&self, what: &str) -> Result<f64> {
        self.metric(&format!("ghost_dropped_total{{what=\"{what}\"}}")).await
    }

    async fn follow(&self, id: &str) -> Result<watch::Receiver<Events>> {
        let response = self.request(Method::GET, &format!("/v1/calls/{id}/events")).send().await?;
        let mut stream = response.bytes_stream().eventsource();
        let (sender, events) = watch::channel(Events::new());
        tokio::spawn(async move {
            while let Some(Ok(event)) = stream.next().await {
                let now = Instant::now();
                let event = serde_json::from_str(&event.data).unwrap_or_default();
                sender.send_modify(|events| events.push((now, event)));
            }
        });
        Ok(events)
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("http://{}{path}", self.address)).bearer_auth(&self.token)
    }
}

#[async_trait]
impl System for Gateway {
    fn name(&self) -> &'static str {
        "Ghost"
    }

    fn process(&self) -> &Process {
        &self.process
    }

    async fn connect(&self, goal: &str) -> Result<Line> {
        let (callee, dialling) = (callee(), self.dialling.lock().await);
        let start = json!({ "goal": goal, "callee_number": callee });
        let started: Value =
            self.request(Method::POST, "/v1/calls").json(&start).send().await?.json().await?;
        let id = started["session_id"].as_str().with_context(|| format!("no call: {started}"))?;
        let you = self.twilio.ringing(USER).await?;
        let events = self.follow(id).await?;
        you.answer();
        you.prompted().await?;
        you.press("1");
        let them = self.twilio.ringing(&callee).await?;
        drop(dialling);
        them.answer();
        tokio::try_join!(them.connected(), them.streaming(), you.streaming())?;
        Ok(Line { you, them, events })
    }
}
