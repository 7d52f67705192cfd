//! Finds the gateway, starting one in the background if need be.

use std::io::{Read, Seek, SeekFrom};
use std::process::{Child, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::time::{Instant, sleep};

use super::Client;
use crate::config::{Address, Config, Home, open_private};
use crate::control::Reply;
use crate::control::gateway::Stopping;
use crate::providers::voice;

const POLL: Duration = Duration::from_millis(40);
/// Models are already on the disk by then, so this is only loading them on a slow machine.
const START_LIMIT: Duration = Duration::from_secs(120);
const STOP_LIMIT: Duration = Duration::from_secs(20);
/// The background gateway's log starts afresh once it is this long.
const MAX_LOG_BYTES: u64 = 4 * 1024 * 1024;

/// A gateway that can take a call. `vet` may refuse before one is started for it.
pub async fn gateway(home: &Home, vet: impl FnOnce(&Config) -> Result<()>) -> Result<Client> {
    let running = Client::connect(home).await?;
    if running.as_ref().is_some_and(|client| client.address.started_for.is_none()) {
        return until_ready(home, None).await;
    }
    let config = Config::load(home.clone())?;
    if let Some(client) = running {
        // Nobody knows that this one is running, so it must not outlive the settings it began with.
        let current = client.address.started_for == Some(config.values.fingerprint());
        if current || !client.is_idle().await? {
            return until_ready(home, None).await;
        }
        stop(home).await?;
    }
    vet(&config)?;
    voice::stack(&config)?.fetch().await?;
    until_ready(home, Some(spawn(home)?)).await
}

pub async fn stop(home: &Home) -> Result<Reply> {
    let Some(address) = Address::of(home) else {
        return Ok(Reply::said("No gateway is running."));
    };
    let stuck =
        || format!("The gateway, process {}, does not answer. End it by hand.", address.pid);
    let stopping = Client::connect(home).await?.with_context(stuck)?.stop().await?;
    let deadline = Instant::now() + STOP_LIMIT;
    while home.lock()?.is_none() {
        anyhow::ensure!(Instant::now() < deadline, stuck());
        sleep(POLL).await;
    }
    Ok(Reply::said(match stopping.answer() {
        Ok(Stopping { unsaved }) if !unsaved.is_empty() => {
            format!("{}\nThe gateway has stopped.", stopping.text)
        }
        _ => "The gateway has stopped.".to_owned(),
    }))
}

struct Spawned {
    child: Child,
    /// Where its own output begins in the log.
    log_start: u64,
}

fn spawn(home: &Home) -> Result<Spawned> {
    home.create()?;
    if home.log_file().metadata().is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
        // Windows does not let a handle that appends shorten its file.
        std::fs::File::create(home.log_file())?;
    }
    let log = open_private(&home.log_file())?;
    let log_start = log.metadata()?.len();
    let mut command = std::process::Command::new(std::env::current_exe()?);
    command.args(["serve", "--background"]).env("GHOST_HOME", home.path());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
    // In a group of its own, Ctrl-C at this terminal does not reach it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        keep_standard_handles();
        const DETACHED_PROCESS: u32 = 0x8;
        std::os::windows::process::CommandExt::creation_flags(&mut command, DETACHED_PROCESS);
    }
    Ok(Spawned { child: command.spawn().context("Cannot start a gateway")?, log_start })
}

/// A child inherits every inheritable handle, whatever its own streams are. If the gateway held
/// this command's pipes, whoever reads them would wait for as long as it runs.
#[cfg(windows)]
#[allow(unsafe_code, reason = "the standard library has no stable way to withhold a handle")]
fn keep_standard_handles() {
    use std::io::{stderr, stdin, stdout};
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    for handle in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
        // SAFETY: it changes one flag of a handle of this process, and only fails on a bad one.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

async fn until_ready(home: &Home, mut spawned: Option<Spawned>) -> Result<Client> {
    let deadline = Instant::now() + START_LIMIT;
    while Instant::now() < deadline {
        let client = Client::connect(home).await?;
        if let Some(client) = client {
            if client.health().await == Some(true) {
                return Ok(client);
            }
        } else if let Some(spawned) = &mut spawned
            && spawned.child.try_wait()?.is_some()
        {
            bail!("{}", last_words(home, spawned.log_start)?);
        }
        sleep(POLL).await;
    }
    bail!("The gateway is not ready yet. See {}, or run `ghost serve`.", home.log_file().display())
}

fn last_words(home: &Home, from: u64) -> Result<String> {
    let (mut log, mut text) = (open_private(&home.log_file())?, String::new());
    log.seek(SeekFrom::Start(from))?;
    log.read_to_string(&mut text)?;
    let last = text.lines().next_back();
    Ok(last.unwrap_or("The gateway stopped as it started. `ghost serve` shows why.").to_owned())
}
