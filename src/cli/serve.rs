//! `ghost serve`: the gateway in the foreground, until it is told to stop.

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use super::Output;
use super::signal::stop_signal;
use super::tunnel::Tunnel;
use crate::config::{Config, NAMES};
use crate::control::{Answer, Reply};
use crate::providers::voice;
use crate::server::Gateway;

/// A new tunnel is usually reachable in ten seconds.
const TUNNEL_LIMIT: Duration = Duration::from_secs(45);

#[derive(clap::Args)]
pub struct Args {
    /// Get a public address by running cloudflared, in place of PUBLIC_BASE_URL
    #[arg(long)]
    pub tunnel: bool,
    /// Started by another command, which may restart it when settings change
    #[arg(long, hide = true)]
    pub background: bool,
}

#[derive(Serialize)]
struct Listening<'a> {
    url: String,
    public_url: Option<&'a str>,
    voice_stack: &'static str,
    /// The settings that a phone call lacks.
    #[serde(skip)]
    missing: Option<String>,
}

pub async fn run(args: &Args, config: Config, out: &Output) -> Result<bool> {
    log_to_stderr(config.settings.log);
    let mut signalled = std::pin::pin!(stop_signal(args.background)?);
    let mut started_for = args.background.then(|| config.values.fingerprint());
    let (mut config, mut tunnel) = (config, None);
    if args.tunnel || config.settings.wants_tunnel() {
        let opened = tokio::select! {
            biased;
            () = &mut signalled => return Ok(true),
            opened = Tunnel::open(&config) => opened,
        };
        match opened {
            Ok(opened) => (config, tunnel) = (opened.0, Some(opened.1)),
            Err(error) if args.tunnel => return Err(error),
            Err(error) => {
                tracing::warn!("{error:#} Calls will run in the browser.");
                // No settings match this, so the next command starts a gateway that tries again.
                started_for = started_for.map(|_| String::new());
            }
        }
    }
    let voice = voice::stack(&config)?;
    let gateway = Gateway::start_for(config.clone(), Arc::clone(&voice), started_for).await?;
    let serve = async {
        if !config.tunnel.proved(TUNNEL_LIMIT).await {
            tracing::warn!(
                "the tunnel does not reach this gateway, and nobody is dialled until it does"
            );
        }
        gateway.ready().await?;
        out.reply(&Reply::of(&Listening {
            url: format!("http://{}", gateway.address()),
            public_url: config.values.text(NAMES.public_base_url),
            voice_stack: voice.name(),
            missing: config.twilio.as_ref().err().map(|names| names.join(", ")),
        }));
        gateway.prepare_second_hearing().await;
        std::future::pending().await
    };
    let keep_tunnel = async {
        match &mut tunnel {
            Some(tunnel) => tunnel.keep(&config).await,
            None => std::future::pending().await,
        }
    };
    let result = tokio::select! {
        biased;
        () = signalled => Ok(true),
        () = gateway.asked_to_stop() => Ok(true),
        failure = serve => failure,
        Err(error) = keep_tunnel => Err(error),
    };
    gateway.stop().await;
    if let Some(tunnel) = tunnel {
        tunnel.close().await;
    }
    result
}

/// Only our own lines: those of the HTTP and socket libraries would hold tokens and audio.
pub fn log_to_stderr(level: Level) {
    let colour = std::io::stderr().is_terminal() && console::colors_enabled_stderr();
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_ansi(colour);
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let _ = tracing_subscriber::registry().with(lines.with_target(false)).with(ours).try_init();
}

impl Answer for Listening<'_> {
    fn words(&self) -> String {
        let Self { url, public_url, voice_stack, missing } = self;
        let phone = match missing {
            None => "Phone calls are set up.".to_owned(),
            Some(missing) => format!("Calls run in the browser: a phone call needs {missing}."),
        };
        let public = public_url.map(|public| format!(" and {public}")).unwrap_or_default();
        format!("Listening on {url}{public}, with the {voice_stack} voice stack. {phone}")
    }
}
