//! `ghost serve --tunnel`: a Cloudflare quick tunnel that lasts as long as the gateway.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::net::TcpListener;
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio::time::timeout;
use url::Url;

use crate::config::catalogue::Setting;
use crate::config::{Address, Config, NAMES, SETTINGS, write_private};

/// It usually takes about five seconds.
const ADDRESS_LIMIT: Duration = Duration::from_secs(45);
/// Its last lines can be read a moment after it has gone.
const LAST_LINES: Duration = Duration::from_millis(300);
/// Its longest line, the terms of use, is about half of this. A longer one is read in pieces.
const MAX_LINE_BYTES: u64 = 2048;
const MISSING: &str = "--tunnel needs cloudflared, which is not on PATH. Install it (`brew install \
                       cloudflared`, `winget install Cloudflare.cloudflared`, or from \
                       github.com/cloudflare/cloudflared/releases), or set PUBLIC_BASE_URL.";

pub struct Tunnel {
    child: Child,
    said: watch::Receiver<Said>,
}

#[derive(Default)]
struct Said {
    address: Option<Url>,
    last_line: String,
}

impl Tunnel {
    /// Gives the settings with the tunnel's address in place of any other.
    pub async fn open(config: Config) -> Result<(Config, Self)> {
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
        let plain = config.home.path().join("cloudflared.yml");
        config.home.create()?;
        write_private(&plain, b"no-autoupdate: true\n")?;
        let mut tunnel = Self::spawn(&format!("http://{local}"), &plain)?;
        let address =
            timeout(ADDRESS_LIMIT, tunnel.address()).await.ok().with_context(|| {
                format!("`cloudflared` gave no address in time.{}", tunnel.last_words())
            })??;

        let Config { home, mut values, .. } = config;
        values.set(NAMES.public_base_url, address.as_str())?;
        values.set(NAMES.port, &local.port().to_string())?;
        if values.origin(NAMES.trust_proxy).is_none() {
            // Otherwise every stranger would count as one client, on loopback.
            values.set(NAMES.trust_proxy, "true")?;
        }
        Ok((Config::new(home, values)?, tunnel))
    }

    /// Returns if cloudflared exits.
    pub async fn lost(&mut self) -> anyhow::Error {
        let exit = self.exit().await;
        anyhow!(
            "{exit} Nothing can reach the gateway, so it has stopped. A phone call that is \
             connected goes on, and `ghost serve --tunnel` takes it up again."
        )
    }

    pub async fn close(mut self) {
        let _ = self.child.kill().await;
    }

    fn spawn(local: &str, settings: &Path) -> Result<Self> {
        let mut command = Command::new("cloudflared");
        command.args(["tunnel", "--no-autoupdate", "--url", local, "--config"]).arg(settings);
        command.kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        for variable in SETTINGS.iter().filter(|it| it.is_secret()).flat_map(Setting::variables) {
            command.env_remove(variable);
        }
        let mut child = match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => bail!(MISSING),
            other => other.context("Cannot run cloudflared")?,
        };
        let (sender, said) = watch::channel(Said::default());
        child.stdout.take().map(|pipe| tokio::spawn(read(pipe, sender.clone())));
        child.stderr.take().map(|pipe| tokio::spawn(read(pipe, sender)));
        Ok(Self { child, said })
    }

    async fn address(&mut self) -> Result<Url> {
        let mut said = self.said.clone();
        let printed =
            async { said.wait_for(|it| it.address.is_some()).await.ok()?.address.clone() };
        tokio::select! {
            Some(address) = printed => Ok(address),
            exit = self.exit() => bail!("{exit} Check the internet connection, and try again."),
        }
    }

    async fn exit(&mut self) -> String {
        let status = self.child.wait().await.map(|status| format!(" ({status})"));
        let _ = timeout(LAST_LINES, self.said.wait_for(|_| false)).await;
        format!("`cloudflared` has exited{}.{}", status.unwrap_or_default(), self.last_words())
    }

    fn last_words(&self) -> String {
        let line = &self.said.borrow().last_line;
        // It names the address of a request that failed, which may hold a call's token.
        let words = line.split_whitespace().filter(|word| !word.starts_with("dest="));
        let line = words.collect::<Vec<_>>().join(" ");
        if line.is_empty() { line } else { format!(" It last said: “{line}”.") }
    }
}

/// Reads to the end, because a program whose output nobody reads stops when the pipe is full.
async fn read(pipe: impl AsyncRead + Unpin, said: watch::Sender<Said>) {
    let (mut pipe, mut bytes) = (BufReader::new(pipe), Vec::new());
    while let Ok(1..) = (&mut pipe).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).await {
        let line = crate::text::inert(&console::strip_ansi_codes(&String::from_utf8_lossy(&bytes)));
        bytes.clear();
        if !line.trim().is_empty() {
            said.send_modify(|said| {
                said.address = said.address.take().or_else(|| address_in(&line));
                said.last_line = line;
            });
        }
    }
}

/// The address stands alone in a box. Other lines link to Cloudflare's terms, docs and API.
fn address_in(line: &str) -> Option<Url> {
    let web = |text: &str| Url::parse(text).ok().filter(|url| url.scheme().starts_with("http"));
    let is_quick = |url: &Url| {
        let name = url.host_str().and_then(|host| host.strip_suffix(".trycloudflare.com"));
        name.is_some_and(|name| name != "api")
    };
    let boxed = line.split('|').nth(1).map(str::trim).filter(|text| !text.contains(' '));
    let mut mentioned = line.split([' ', '|', '"', '=']).filter_map(web);
    mentioned.find(is_quick).or_else(|| boxed.and_then(web))
}
