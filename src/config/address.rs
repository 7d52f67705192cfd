//! Whether a gateway runs for a home, and where.

use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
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
pub struct TunnelUrl(watch::Sender<Option<TunnelState>>);

struct TunnelState {
    url: Url,
    is_proved: bool,
}

impl TunnelUrl {
    pub fn get(&self) -> Option<Url> {
        self.0.borrow().as_ref().map(|tunnel| tunnel.url.clone())
    }

    /// `is_proved` once a request to it has reached this gateway, and until the tunnel is lost.
    pub fn set(&self, url: Url, is_proved: bool) {
        self.0.send_replace(Some(TunnelState { url, is_proved }));
    }

    /// Whether the tunnel, if there is one, is proved within `patience`.
    pub async fn proved(&self, patience: Duration) -> bool {
        let mut changes = self.0.subscribe();
        let proved = changes.wait_for(|tunnel| tunnel.as_ref().is_none_or(|it| it.is_proved));
        tokio::time::timeout(patience, proved).await.is_ok()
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
