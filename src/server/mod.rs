//! The gateway's routes, and its life: take the home, listen, take up unfinished calls, and stop
//! with care.

mod api;
mod http;
mod pages;
mod proof;
mod services;
mod twilio;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use tokio_util::task::AbortOnDropHandle;

pub use self::api::{TEST_CALL_FILE, openapi};
pub use self::proof::Prover;
use self::services::Services;
use crate::calls::{self, Admission};
use crate::config::{Address, Config, HomeLock, take_home, write_private};
use crate::control::retention::Retention;
use crate::providers::voice::Stack;

/// Time for last words, summaries and hang-ups. What is left is taken up by the next gateway.
const WIND_DOWN_LIMIT: Duration = Duration::from_secs(12);
/// Time for followers to be sent the last events.
const LAST_EVENTS: Duration = Duration::from_millis(100);

/// A running gateway.
pub struct Gateway {
    services: Services,
    address: SocketAddr,
    _http: AbortOnDropHandle<()>,
    _lock: HomeLock,
}

impl Gateway {
    /// Runs a gateway in this process, which hears and speaks with `voice`. It answers Twilio from
    /// the moment this returns, and takes calls once it is [ready](Self::ready).
    pub async fn start(config: Config, voice: Arc<dyn Stack>) -> Result<Self> {
        Self::start_for(config, voice, None).await
    }

    /// `started_for` is as in [`Address`].
    pub(crate) async fn start_for(
        config: Config,
        voice: Arc<dyn Stack>,
        started_for: Option<String>,
    ) -> Result<Self> {
        let lock = take_home(&config.home).await?;
        let (host, port) = (config.host.as_str(), config.port);
        let listener = http::listen(host, port).await.with_context(|| {
            format!("Cannot listen on {host}:{port}; set HERMES_GHOST_BRIDGE_PORT to a free port")
        })?;
        let address = reachable(listener.local_addr()?);
        let services = Services::new(config, voice)?;
        let router = router(&services)?;

        let Services { config, store, stopping, eraser, .. } = &services;
        services.handoffs.watch(&services.registry);
        services.supervisor.recover().await?;
        Retention::enforce(config.clone(), eraser.clone(), store.clone(), stopping.clone()).await;

        let url = format!("http://{address}").parse()?;
        let published = serde_json::to_vec(&Address { url, pid: std::process::id(), started_for })?;
        write_private(&config.home.address_file(), &published)?;
        let http = tokio::spawn(http::serve(listener, router, config.trust_proxy));
        Ok(Self { services, address, _http: AbortOnDropHandle::new(http), _lock: lock })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Loads the voice stack, and returns once a call can be taken.
    pub async fn ready(&self) -> Result<()> {
        self.services.providers.ready().await
    }

    /// Fetches and loads the models that a call can do without. Calls need not wait for this.
    pub async fn prepare_second_hearing(&self) {
        calls::prepare_optional_models(&self.services.providers, &self.services.registry).await;
    }

    /// Returns when the control API is told to stop the gateway.
    pub async fn asked_to_stop(&self) {
        self.services.stopping.cancelled().await;
    }

    pub async fn stop(self) {
        let wind_down = async {
            self.services.admission.close().await;
            self.services.supervisor.wind_down().await;
            self.services.handoffs.wind_down().await;
        };
        if tokio::time::timeout(WIND_DOWN_LIMIT, wind_down).await.is_err() {
            tracing::warn!("stopping with calls unfinished; the next gateway will take them up");
        }
        tokio::time::sleep(LAST_EVENTS).await;
        let _ = std::fs::remove_file(self.services.config.home.address_file());
    }

    pub(crate) fn admission(&self) -> &Admission {
        &self.services.admission
    }
}

fn router(services: &Services) -> Result<Router> {
    Ok(Router::new()
        .merge(api::router(services)?)
        .merge(pages::router(services)?)
        .merge(twilio::router())
        .merge(Prover::of(&services.config.home)?.router())
        .fallback(http::not_found)
        .method_not_allowed_fallback(http::not_found)
        .with_state(services.clone()))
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
