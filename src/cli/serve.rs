//! `ghost serve`: the gateway in the foreground, until it is told to stop.

use std::io::IsTerminal;
use std::sync::Arc;

use anyhow::Result;
use serde_json::json;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use super::Output;
use super::signal::stop_signal;
use super::tunnel::Tunnel;
use crate::config::{Config, NAMES};
use crate::control::Reply;
use crate::providers::voice;
use crate::server::Gateway;

#[derive(clap::Args)]
pub struct Args {
    /// Get a public address by running cloudflared, in place of PUBLIC_BASE_URL
    #[arg(long)]
    pub tunnel: bool,
    /// Started by another command, which may restart it when settings change
    #[arg(long, hide = true)]
    pub background: bool,
}

pub async fn run(args: &Args, config: Config, out: &Output) -> Result<bool> {
    log_to_stderr(config.settings.log);
    let mut signalled = std::pin::pin!(stop_signal(args.background)?);
    let (config, mut tunnel) = if args.tunnel {
        tokio::select! {
            biased;
            () = &mut signalled => return Ok(true),
            opened = Tunnel::open(config) => opened.map(|(config, tunnel)| (config, Some(tunnel)))?,
        }
    } else {
        (config, None)
    };
    let voice = voice::stack(&config)?;
    let started_for = args.background.then(|| config.values.fingerprint());
    let gateway = Gateway::start_for(config.clone(), Arc::clone(&voice), started_for).await?;
    let serve = async {
        gateway.ready().await?;
        out.reply(&greeting(&config, voice.name(), &format!("http://{}", gateway.address())));
        gateway.prepare_second_hearing().await;
        std::future::pending().await
    };
    let tunnel_lost = async {
        match &mut tunnel {
            Some(tunnel) => tunnel.lost().await,
            None => std::future::pending().await,
        }
    };
    let result = tokio::select! {
        // Ctrl-C reaches cloudflared too, and its exit is then no failure.
        biased;
        () = signalled => Ok(true),
        () = gateway.asked_to_stop() => Ok(true),
        failure = serve => failure,
        error = tunnel_lost => Err(error),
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

fn greeting(config: &Config, stack: &str, url: &str) -> Reply {
    let phone = match &config.twilio {
        Ok(_) => "Phone calls are set up.".to_owned(),
        Err(missing) => {
            format!("Calls run in the browser: a phone call needs {}.", missing.join(", "))
        }
    };
    let public_url = config.values.text(NAMES.public_base_url);
    let public = public_url.map(|public| format!(" and {public}")).unwrap_or_default();
    let text = format!("Listening on {url}{public}, with the {stack} voice stack. {phone}");
    Reply::done(text, json!({ "url": url, "public_url": public_url, "voice_stack": stack }))
}
