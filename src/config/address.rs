//! Whether a gateway runs for a home, and where.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Home, HomeLock};

/// Another command holds the home for a moment when it looks for a gateway.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// How commands and the Hermes plugin find the running gateway: `gateway.json` in its home.
#[derive(Serialize, Deserialize)]
pub struct Address {
    pub url: Url,
    pub pid: u32,
    /// A digest of its settings, if a command started it in the background.
    pub started_for: Option<String>,
}

/// The address of the gateway's own tunnel, which changes whenever the tunnel is restarted.
#[derive(Clone, Default)]
pub struct TunnelUrl(Arc<RwLock<Option<Url>>>);

impl TunnelUrl {
    pub fn get(&self) -> Option<Url> {
        self.0.read().clone()
    }

    pub fn set(&self, url: Url) {
        *self.0.write() = Some(url);
    }
}

impl Address {
    /// `None` if no gateway runs for this home. A crash leaves the file behind, but not the lock.
    pub fn of(home: &Home) -> Option<Self> {
        let address = serde_json::from_slice(&std::fs::read(home.address_file()).ok()?).ok()?;
        home.lock().ok()?.is_none().then_some(address)
    }
}

/// Waits a moment for the lock, without which no process may change this home's calls.
pub async fn take_home(home: &Home) -> Result<HomeLock> {
    let deadline = tokio::time::Instant::now() + LOCK_PATIENCE;
    loop {
        if let Some(lock) = home.lock()? {
            let _ = std::fs::remove_file(home.address_file());
            return Ok(lock);
        }
        if tokio::time::Instant::now() >= deadline {
            bail!(
                "A gateway is already running for {}. `ghost stop` ends it.",
                home.path().display()
            );
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}
