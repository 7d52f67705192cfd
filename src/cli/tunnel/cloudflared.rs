//! One run of cloudflared, which ends with this process however that ends.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio::time::timeout;
use url::Url;

use self::kill_on_exit::KillOnExit;
use crate::config::SETTINGS;
use crate::config::catalogue::Setting;

/// It usually takes about five seconds.
const ADDRESS_LIMIT: Duration = Duration::from_secs(45);
/// It usually connects a second or two after it prints the address.
const CONNECTION_LIMIT: Duration = Duration::from_secs(8);
/// Its last lines can be read a moment after it has gone.
const LAST_LINES: Duration = Duration::from_millis(300);
const EXIT_LIMIT: Duration = Duration::from_secs(2);
/// Its longest line, the terms of use, is about half of this. A longer one is read in pieces.
const MAX_LINE_BYTES: u64 = 2048;
const MISSING: &str = "A tunnel needs cloudflared, which is not on PATH. Install it (`brew install \
                       cloudflared`, `winget install Cloudflare.cloudflared`, or from \
                       github.com/cloudflare/cloudflared/releases), or set PUBLIC_BASE_URL.";

pub struct Cloudflared {
    child: Child,
    kill_on_exit: KillOnExit,
    log: watch::Receiver<LogLine>,
}

#[derive(Default)]
struct LogLine {
    address: Option<Url>,
    is_connected: bool,
    last_line: String,
}

/// Where it is installed.
pub fn locate() -> Result<PathBuf> {
    let name = format!("cloudflared{}", std::env::consts::EXE_SUFFIX);
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join(&name));
    candidates.find(|path| path.is_file()).context(MISSING)
}

impl Cloudflared {
    /// Returns once it has printed its address, which is before that address works.
    pub async fn start(local: &str, settings: &Path) -> Result<(Self, Url)> {
        let mut command = KillOnExit::command(&locate()?);
        command.args(["tunnel", "--no-autoupdate", "--url", local, "--config"]).arg(settings);
        // A quick tunnel otherwise insists on QUIC, and many networks block UDP.
        command.args(["--protocol", "http2"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        for variable in SETTINGS.iter().filter(|it| it.is_secret()).flat_map(Setting::variables) {
            command.env_remove(variable);
        }
        let mut child = command.spawn().context("Cannot run cloudflared")?;
        let kill_on_exit = KillOnExit::to(&mut child)?;
        let (sender, log) = watch::channel(LogLine::default());
        child.stdout.take().map(|pipe| tokio::spawn(read(pipe, sender.clone())));
        child.stderr.take().map(|pipe| tokio::spawn(read(pipe, sender)));

        let mut process = Self { child, kill_on_exit, log };
        let address = timeout(ADDRESS_LIMIT, process.address()).await.ok();
        let late = || format!("`cloudflared` gave no address in time.{}", process.last_words());
        let address = address.with_context(late)??;
        Ok((process, address))
    }

    /// A resolver that is asked for the name before then remembers that there is no such name.
    pub fn connected(&self) -> impl Future<Output = ()> + use<> {
        let mut log = self.log.clone();
        async move { drop(timeout(CONNECTION_LIMIT, log.wait_for(|it| it.is_connected)).await) }
    }

    /// Returns if it exits, with what to tell the user.
    pub async fn exit(&mut self) -> String {
        let status = self.child.wait().await.map(|status| format!(" ({status})"));
        let _ = timeout(LAST_LINES, self.log.wait_for(|_| false)).await;
        format!("`cloudflared` has exited{}.{}", status.unwrap_or_default(), self.last_words())
    }

    pub async fn close(self) {
        let Self { mut child, kill_on_exit, .. } = self;
        drop(kill_on_exit);
        let _ = timeout(EXIT_LIMIT, child.wait()).await;
    }

    async fn address(&mut self) -> Result<Url> {
        let mut log = self.log.clone();
        let printed = async { log.wait_for(|it| it.address.is_some()).await.ok()?.address.clone() };
        tokio::select! {
            Some(address) = printed => Ok(address),
            exit = self.exit() => bail!("{exit} Check the internet connection, and try again."),
        }
    }

    fn last_words(&self) -> String {
        let line = &self.log.borrow().last_line;
        // It names the address of a request that failed, which may hold a call's token.
        let words = line.split_whitespace().filter(|word| !word.starts_with("dest="));
        let line = words.collect::<Vec<_>>().join(" ");
        if line.is_empty() { line } else { format!(" It last said: “{line}”.") }
    }
}

/// Reads to the end, because a program whose output nobody reads stops when the pipe is full.
async fn read(pipe: impl AsyncRead + Unpin, log: watch::Sender<LogLine>) {
    let (mut pipe, mut bytes) = (BufReader::new(pipe), Vec::new());
    while let Ok(1..) = (&mut pipe).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).await {
        let line = crate::text::inert(&console::strip_ansi_codes(&String::from_utf8_lossy(&bytes)));
        bytes.clear();
        if !line.trim().is_empty() {
            log.send_modify(|log| {
                log.address = log.address.take().or_else(|| address_in(&line));
                log.is_connected |= line.contains("Registered tunnel connection");
                log.last_line = line;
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

#[cfg(unix)]
mod kill_on_exit {
    use super::{Child, Command, Path, Result, Stdio};

    /// Runs its arguments, and kills them when its standard input closes.
    const SCRIPT: &str = r#"exec 3<&0
        "$@" </dev/null 3<&- &
        program=$!
        { read -r _ <&3; kill -9 "$program"; } >/dev/null 2>&1 &
        watcher=$!
        wait "$program" 2>/dev/null
        status=$?
        kill "$watcher" 2>/dev/null
        exit "$status""#;

    /// A pipe, which the system closes even if this process is killed.
    pub struct KillOnExit {
        _pipe: Option<tokio::process::ChildStdin>,
    }

    impl KillOnExit {
        pub fn command(program: &Path) -> Command {
            let mut command = Command::new("/bin/sh");
            // In a group of its own, it outlasts Ctrl-C while the gateway sees its calls out.
            command.args(["-c", SCRIPT, "sh"]).arg(program).stdin(Stdio::piped()).process_group(0);
            command
        }

        pub fn to(child: &mut Child) -> Result<Self> {
            Ok(Self { _pipe: child.stdin.take() })
        }
    }
}

#[cfg(windows)]
mod kill_on_exit {
    use win32job::{ExtendedLimitInfo, Job};

    use super::{Child, Command, Context, Path, Result, Stdio};

    /// A job, whose processes the system ends when its last handle closes.
    pub struct KillOnExit {
        _job: Job,
    }

    impl KillOnExit {
        pub fn command(program: &Path) -> Command {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            let mut command = Command::new(program);
            command.stdin(Stdio::null()).creation_flags(CREATE_NO_WINDOW).kill_on_drop(true);
            command
        }

        pub fn to(child: &mut Child) -> Result<Self> {
            let job =
                Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
            job.assign_process(child.raw_handle().context("`cloudflared` has exited")? as isize)?;
            Ok(Self { _job: job })
        }
    }
}
