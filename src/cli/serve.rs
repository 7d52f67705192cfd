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
use crate::config::Config;
use crate::control::Reply;
use crate::gateway::{Gateway, Server};

#[derive(clap::Args)]
pub struct ServeArgs {
    /// Started by another command, which may restart it when settings change
    #[arg(long, hide = true)]
    pub background: bool,
}

pub async fn run(args: &ServeArgs, config: Config, out: &Output) -> Result<bool> {
    log_to_stderr(config.values.get("log").unwrap_or(Level::INFO));
    let signalled = stop_signal(args.background)?;
    let server = Server::start(config, args.background).await?;
    let gateway = Arc::clone(&server.gateway);
    let serve = async {
        gateway.ready().await?;
        out.reply(&greeting(&gateway, &format!("http://{}", server.address)));
        if let Err(error) = gateway.stack.improve(false).await {
            tracing::warn!("Ghost will hear each utterance only once. {error:#}");
        }
        std::future::pending().await
    };
    let result = tokio::select! {
        failure = serve => failure,
        () = gateway.stopping.cancelled() => Ok(true),
        () = signalled => Ok(true),
    };
    server.stop().await;
    result
}

/// Only our own lines: those of the HTTP and socket libraries would hold tokens and audio.
pub fn log_to_stderr(level: Level) {
    let colour = std::io::stderr().is_terminal() && console::colors_enabled_stderr();
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_ansi(colour);
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let _ = tracing_subscriber::registry().with(lines.with_target(false)).with(ours).try_init();
}

fn greeting(gateway: &Gateway, url: &str) -> Reply {
    let stack = gateway.stack.name();
    let phone = match &gateway.config.twilio {
        Ok(_) => "Phone calls are set up.".to_owned(),
        Err(missing) => {
            format!("Calls run in the browser: a phone call needs {}.", missing.join(", "))
        }
    };
    let text = format!("Listening on {url}, with the {stack} voice stack. {phone}");
    Reply::done(text, json!({ "url": url, "voice_stack": stack }))
}

/// Listens from the moment it is called, so that no signal finds the gateway unprepared.
#[cfg(unix)]
fn stop_signal(in_background: bool) -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // Caught and ignored, so that closing the terminal that started it does not end it.
    let hangup = in_background.then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        let _ignored = hangup;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal(_in_background: bool) -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
