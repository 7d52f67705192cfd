//! A Cloudflare quick tunnel that lasts as long as the gateway, under one address after another.

mod cloudflared;

use std::convert::Infallible;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use backon::{ConstantBuilder, Retryable};
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use url::Url;

use self::cloudflared::Cloudflared;
pub use self::cloudflared::locate;
use super::terminal;
use crate::calls::{Plan, Start};
use crate::config::{
    self, Address, Config, Home, NAMES, PUBLIC_BASE_URL, catalogue, write_private,
};
use crate::net;
use crate::providers::twilio::{Inbound, Rest};
use crate::server::Prover;

const PROOF_LIMIT: Duration = Duration::from_secs(5);
const PROOF_INTERVAL: Duration = Duration::from_millis(500);
/// Cloudflare limits how often one may ask for a tunnel.
const RESTART_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_RESTART_PAUSE: Duration = Duration::from_secs(30);
pub const EXPLANATION: &str = "Ghost can run a free Cloudflare tunnel whenever its gateway runs. \
                               Call audio then passes through Cloudflare.";

pub struct Tunnel {
    process: Cloudflared,
    address: Url,
    local: String,
    settings: PathBuf,
}

/// Offers someone at a terminal a tunnel, if that is all that their phone call lacks.
pub fn offer(home: &Home, request: &Start) -> Result<()> {
    // A gateway that somebody runs by hand has its own settings.
    let is_ours = Address::of(home).is_none_or(|gateway| gateway.started_for.is_some());
    if !(terminal::is_attended() && is_ours) {
        return Ok(());
    }
    let config = Config::load(home.clone())?;
    let lacks_address = config.twilio.as_ref().is_err_and(|names| names == &[PUBLIC_BASE_URL]);
    if !lacks_address
        || config.settings.tunnel
        || Plan::new(request, &config)?.fallback_reason.is_none()
    {
        return Ok(());
    }
    if let Err(missing) = locate() {
        terminal::complain(&missing.to_string());
        return Ok(());
    }
    terminal::say(&format!("For a phone call, Twilio must reach this machine. {EXPLANATION}"));
    if terminal::confirm("Use a tunnel from now on", true)? {
        let setting = catalogue::find(NAMES.tunnel).map_err(anyhow::Error::msg)?;
        config::save(home, &[(setting, true.to_string())])?;
    }
    Ok(())
}

impl Tunnel {
    /// Gives the settings with the tunnel's address in place of any other.
    pub async fn open(config: &Config) -> Result<(Config, Self)> {
        ensure!(
            Address::of(&config.home).is_none(),
            "A gateway is already running for {}. `ghost stop` ends it.",
            config.home.path().display()
        );
        // Tried first, so that the tunnel never opens somebody else's server to the internet.
        let (host, port) = (config.host.as_str(), config.port);
        let listener = TcpListener::bind((host, port)).await.with_context(|| {
            format!("Cannot listen on {host}:{port}; set HERMES_GHOST_BRIDGE_PORT to a free port")
        })?;
        let mut local = listener.local_addr()?;
        if local.ip().is_unspecified() {
            local.set_ip(if local.is_ipv4() { "127.0.0.1" } else { "::1" }.parse()?);
        }
        // The rules in a user's own ~/.cloudflared/config.yml would win over `--url`.
        let settings = config.home.path().join("cloudflared.yml");
        config.home.create()?;
        write_private(&settings, b"no-autoupdate: true\n")?;
        let (port, local) = (local.port(), format!("http://{local}"));
        let (process, address) = Cloudflared::start(&local, &settings).await?;

        let mut values = config.values.clone();
        values.set(NAMES.public_base_url, address.as_str())?;
        values.set(NAMES.port, &port.to_string())?;
        if values.origin(NAMES.trust_proxy).is_none() {
            // Otherwise every stranger would count as one client, on loopback.
            values.set(NAMES.trust_proxy, "true")?;
        }
        let config = Config::new(config.home.clone(), values)?;
        config.tunnel.set(address.clone(), false);
        Ok((config, Self { process, address, local, settings }))
    }

    /// Proves each address, and starts another cloudflared whenever one exits.
    pub async fn keep(&mut self, config: &Config) -> Result<Infallible> {
        let (prover, mut last_proved) = (Prover::of(&config.home)?, None);
        loop {
            let (connected, address) = (self.process.connected(), &self.address);
            let adopt = async {
                connected.await;
                prove(&prover, address).await;
                config.tunnel.set(address.clone(), true);
                tracing::info!("the tunnel at {address} reaches this gateway");
                let previous = last_proved.replace(address.clone());
                let follow = || redirect_incoming_calls(config, previous.as_ref(), address);
                if let Err(error) = follow.retry(net::backoff()).await {
                    tracing::warn!("incoming calls need `ghost doctor --fix`. {error:#}");
                }
                std::future::pending().await
            };
            let exit = tokio::select! {
                exit = self.process.exit() => exit,
                never = adopt => never,
            };
            config.tunnel.set(self.address.clone(), false);
            tracing::warn!("{exit} Starting another.");
            sleep(RESTART_PAUSE).await;
            let pauses = net::backoff().with_min_delay(RESTART_PAUSE).without_max_times();
            (self.process, self.address) = (|| Cloudflared::start(&self.local, &self.settings))
                .retry(pauses.with_max_delay(LONGEST_RESTART_PAUSE))
                .notify(|error, _| tracing::warn!("{error:#}"))
                .await?;
            config.tunnel.set(self.address.clone(), false);
        }
    }

    pub async fn close(self) {
        self.process.close().await;
    }
}

/// Returns once a request to `address` has reached this gateway.
async fn prove(prover: &Prover, address: &Url) {
    let attempt = || async { timeout(PROOF_LIMIT, prover.by_http(address)).await? };
    let pauses = ConstantBuilder::new().with_delay(PROOF_INTERVAL).without_max_times();
    let _ = attempt.retry(pauses).notify(|error, _| tracing::trace!("{error:#}")).await;
}

/// Moves a number that was Ghost's: at this gateway's `previous` address or, if the tunnel is the
/// user's saved choice, at any earlier tunnel's. Another service may use the same path.
async fn redirect_incoming_calls(config: &Config, previous: Option<&Url>, new: &Url) -> Result<()> {
    let Ok(twilio) = &config.twilio else { return Ok(()) };
    if !config.settings.tunnel && previous.is_none() {
        return Ok(());
    }
    let rest = Rest::new(&twilio.account)?;
    let Some(number) = rest.number(&twilio.from).await? else { return Ok(()) };
    let was_here = previous.is_some_and(|previous| number.inbound(previous) == Inbound::Here);
    if number.inbound(new) == Inbound::Stale
        && (was_here || config.settings.tunnel && number.is_on_quick_tunnel())
    {
        rest.point(&number, new).await?;
    }
    Ok(())
}
