//! Whether the public address reaches this very gateway.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::Check;
use crate::config::{Address, Config};
use crate::net;
use crate::server::Prover;

/// Twilio itself waits no longer for a webhook.
const LIMIT: Duration = Duration::from_secs(15);

pub async fn check(config: &Config) -> Vec<Check> {
    let Some(public) = &config.public_url() else { return Vec::new() };
    probe(config, public)
        .await
        .unwrap_or_else(|it| vec![Check::fail("public_http", format!("{it:#}"))])
}

async fn probe(config: &Config, public: &Url) -> Result<Vec<Check>> {
    let prover = Prover::of(&config.home)?;
    let (port, _listening) = match Address::of(&config.home) {
        Some(gateway) => (gateway.url.port_or_known_default().unwrap_or_default(), None),
        None => (config.port, Some(stand_in(config, &prover).await?)),
    };
    let (http, socket) =
        tokio::join!(in_time(prover.by_http(public)), in_time(prover.by_websocket(public)));

    let http_fix = if net::is_quick_tunnel(public) {
        "A quick tunnel's address takes a minute to become known, and ends with its cloudflared."
            .to_owned()
    } else {
        format!("Point its tunnel or proxy at port {port}, or unset it and set `tunnel`.")
    };
    let socket_fix =
        if http.is_ok() { "Let its proxy pass Upgrade requests." } else { "See above." };
    let mut checks = Vec::from(
        [("public_http", http, &*http_fix), ("public_websocket", socket, socket_fix)].map(
            |(name, result, fix)| match result {
                Ok(()) => Check::pass(name, "PUBLIC_BASE_URL reaches this gateway."),
                Err(error) => Check::fail(name, format!("{error}. {fix}")),
            },
        ),
    );
    // A stand-in for Twilio may well reach what Twilio cannot.
    let is_real = config.twilio.is_ok() && config.settings.twilio_api_base_url.is_none();
    if is_real && (public.scheme() != "https" || net::is_loopback(public)) {
        let text = "Twilio needs PUBLIC_BASE_URL to be an https address on the internet. \
                    `ghost serve --tunnel` gets one.";
        checks.push(Check::fail("public_https", text));
    }
    Ok(checks)
}

/// A temporary gateway. It answers only the challenge, so it needs no sound store or stack,
/// and cannot take up a call that a crash has left.
async fn stand_in(
    config: &Config,
    prover: &Prover,
) -> Result<AbortOnDropHandle<std::io::Result<()>>> {
    let (host, port) = (config.host.as_str(), config.port);
    let listener = TcpListener::bind((host, port)).await.with_context(|| {
        format!(
            "The gateway cannot listen on port {port}; set HERMES_GHOST_BRIDGE_PORT to a free one"
        )
    })?;
    Ok(AbortOnDropHandle::new(tokio::spawn(
        axum::serve(listener, prover.router::<()>()).into_future(),
    )))
}

async fn in_time(proof: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::time::timeout(LIMIT, proof)
        .await
        .ok()
        .context("PUBLIC_BASE_URL does not answer in time")?
}
