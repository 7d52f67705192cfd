//! The gateway's life: take the home, listen, take up unfinished calls, and stop with care.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;
use serde::{Deserialize, Serialize};
use tokio::task::JoinHandle;
use url::Url;

use super::{Gateway, http};
use crate::config::{Config, Home, HomeLock, write_private};

/// Time for last words, summaries and hang-ups. What is left is taken up by the next gateway.
const WIND_DOWN_LIMIT: Duration = Duration::from_secs(12);
/// Another command holds the home for a moment when it looks for a gateway.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);
/// Time for followers to be sent the last events.
const LAST_EVENTS: Duration = Duration::from_millis(100);

/// How commands and the Hermes plugin find the running gateway: `gateway.json` in its home.
#[derive(Serialize, Deserialize)]
pub struct Address {
    pub url: Url,
    pub pid: u32,
    /// A digest of its settings, if a command started it in the background.
    pub started_for: Option<String>,
}

pub struct Server {
    pub gateway: Arc<Gateway>,
    pub address: SocketAddr,
    http: JoinHandle<()>,
    _lock: HomeLock,
}

impl Server {
    /// Answers Twilio from the moment it returns, while the models may still be loading.
    pub async fn start(config: Config, in_background: bool) -> Result<Self> {
        let lock = take_home(&config.home).await?;
        let (host, port) = (config.host.as_str(), config.port);
        let listener = http::listen(host, port).await.with_context(|| {
            format!("Cannot listen on {host}:{port}; set HERMES_GHOST_BRIDGE_PORT to a free port")
        })?;
        let address = reachable(listener.local_addr()?);
        let gateway = Gateway::new(config)?;
        let router = Router::new()
            .route("/healthz", get(health))
            .merge(crate::api::router(&gateway)?)
            .merge(crate::twilio::router())
            .merge(crate::web::router(&gateway)?)
            .merge(crate::hermes::router(&gateway)?)
            .merge(crate::setup::router(&gateway)?)
            .merge(crate::data::router(&gateway)?)
            .merge(crate::metrics::router(&gateway)?)
            .fallback(crate::api::not_found)
            .method_not_allowed_fallback(crate::api::not_found)
            .with_state(Arc::clone(&gateway));
        gateway.recover().await?;
        gateway.keep_retention().await;

        let started_for = in_background.then(|| gateway.config.values.fingerprint());
        let url = format!("http://{address}").parse()?;
        let published = serde_json::to_vec(&Address { url, pid: std::process::id(), started_for })?;
        write_private(&gateway.config.home.address_file(), &published)?;

        let trust_proxy = gateway.config.values.get("trust_proxy").unwrap_or(false);
        let http = tokio::spawn(http::serve(listener, router, trust_proxy));
        Ok(Self { gateway, address, http, _lock: lock })
    }

    pub async fn stop(self) {
        self.gateway.stopping.cancel();
        if tokio::time::timeout(WIND_DOWN_LIMIT, self.gateway.wind_down()).await.is_err() {
            tracing::warn!("stopping with calls unfinished; the next gateway will take them up");
        }
        tokio::time::sleep(LAST_EVENTS).await;
        self.http.abort();
        let _ = std::fs::remove_file(self.gateway.config.home.address_file());
    }
}

impl Address {
    /// `None` if no gateway runs for this home. A crash leaves the file behind, but not the lock.
    pub fn of(home: &Home) -> Option<Self> {
        let address = serde_json::from_slice(&std::fs::read(home.address_file()).ok()?).ok()?;
        home.lock().ok()?.is_none().then_some(address)
    }
}

/// Waits a moment for the lock, without which no process may change this home's calls.
pub async fn take_home(home: &Home) -> Result<HomeLock> {
    let deadline = tokio::time::Instant::now() + LOCK_PATIENCE;
    loop {
        if let Some(lock) = home.lock()? {
            let _ = std::fs::remove_file(home.address_file());
            return Ok(lock);
        }
        if tokio::time::Instant::now() >= deadline {
            bail!(
                "A gateway is already running for {}. `ghost stop` ends it.",
                home.path().display()
            );
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

async fn health(State(gateway): State<Arc<Gateway>>) -> (StatusCode, &'static str) {
    match gateway.ready.get() {
        _ if gateway.stopping.is_cancelled() => (StatusCode::SERVICE_UNAVAILABLE, "stopping\n"),
        Some(()) => (StatusCode::OK, "ok\n"),
        None => (StatusCode::SERVICE_UNAVAILABLE, "starting\n"),
    }
}

/// An address to connect to, for one that may mean "every interface".
fn reachable(mut address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(ip) if ip.is_unspecified() => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    address
}
