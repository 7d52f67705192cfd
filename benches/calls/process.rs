//! What a child process has used, as Linux tells it.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::process::Child;

/// `/proc` counts CPU time in these, on every architecture.
const TICK: Duration = Duration::from_millis(10);

/// Killed when dropped, if it was started with `kill_on_drop`.
pub struct Process(pub Child);

impl Process {
    pub fn cpu(&self) -> Result<Duration> {
        let stat = self.read("stat")?;
        let after_name = stat.rsplit(')').next().unwrap_or_default();
        let user_and_system = after_name.split_whitespace().skip(11).take(2);
        Ok(TICK * user_and_system.map(str::parse::<u32>).sum::<Result<u32, _>>()?)
    }

    pub fn resident_mb(&self) -> Result<f64> {
        let status = self.read("status")?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let kibibytes: f64 = line.context("no VmRSS")?.trim_end_matches("kB").trim().parse()?;
        Ok(kibibytes * 1024.0 / 1e6)
    }

    /// Waits, for a minute at most, until it has finished loading or catching up.
    pub async fn settle(&self) -> Result<()> {
        for _ in 0..200 {
            let before = self.cpu()?;
            tokio::time::sleep(30 * TICK).await;
            if self.cpu()? - before <= 6 * TICK {
                break;
            }
        }
        Ok(())
    }

    fn read(&self, file: &str) -> Result<String> {
        let id = self.0.id().context("the process has exited")?;
        Ok(std::fs::read_to_string(format!("/proc/{id}/{file}"))?)
    }
}
