//! Pairing a browser, knowing it again, and shutting it out.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use ghost_policy::Action as Right;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{Answer, Asker, links, wording};
use crate::config::Config;
use crate::net;
use crate::store::{DeviceRow, Store, TokenDigest};
use crate::text::inert;

/// Time to find the phone, and too little for a link left on a screen to be of use.
const INVITATION_LIFE: SignedDuration = SignedDuration::from_mins(10);
/// A visit is written down no more often than this.
const SEEN_PRECISION: SignedDuration = SignedDuration::from_mins(10);
const MAX_NAME_CHARS: usize = 60;

pub struct Devices {
    config: Arc<Config>,
    store: Store,
    /// Held while the store is asked, so that no device is let in as it is being revoked.
    revocations: Mutex<BTreeMap<String, CancellationToken>>,
}

/// A browser that has shown a good token.
#[derive(Clone)]
pub struct Paired {
    pub id: String,
    /// Cancelled as the device is revoked.
    pub revoked: CancellationToken,
}

#[derive(Serialize, JsonSchema, Deserialize)]
pub struct Invitation {
    #[schemars(with = "String")]
    pub link: Url,
    #[schemars(with = "String", extend("format" = "date-time"))]
    expires_at: Timestamp,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct DeviceList {
    devices: Vec<Device>,
    #[serde(skip)]
    revoked: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Device {
    id: String,
    name: String,
    #[schemars(with = "String", extend("format" = "date-time"))]
    paired_at: Timestamp,
    #[schemars(with = "String", extend("format" = "date-time"))]
    seen_at: Timestamp,
    /// It is the one that asked.
    current: bool,
}

impl Devices {
    pub fn new(config: Arc<Config>, store: Store) -> Self {
        Self { config, store, revocations: Mutex::default() }
    }

    pub async fn invite(&self, asker: Asker) -> Result<Invitation> {
        asker.role.may(Right::Pair)?;
        let (token, mut link) = (new_token(), net::under(&links::base(&self.config)?, ""));
        self.store.invite(digest(&token)).await?;
        link.set_fragment(Some(&format!("pair={token}")));
        Ok(Invitation { link, expires_at: Timestamp::now().checked_add(INVITATION_LIFE)? })
    }

    /// Spends a pairing link's token on a device's. `None` if it is false, spent or stale.
    pub async fn redeem(&self, invitation: &str, name: &str) -> Result<Option<String>> {
        let name: String = inert(name).trim().chars().take(MAX_NAME_CHARS).collect();
        let name = if name.is_empty() { "A browser".to_owned() } else { name };
        let (token, now) = (new_token(), Timestamp::now());
        let id = hex::encode(rand::random::<[u8; 4]>());
        let device = DeviceRow { id, name, paired_at: now, seen_at: now };
        let paired = self.store.pair(digest(invitation), INVITATION_LIFE, device, digest(&token));
        Ok(paired.await?.then_some(token))
    }

    pub async fn identify(&self, token: &str) -> Result<Option<Paired>> {
        let mut revocations = self.revocations.lock().await;
        let Some(device) = self.store.device(digest(token)).await? else { return Ok(None) };
        let revoked = revocations.entry(device.id.clone()).or_default().clone();
        drop(revocations);
        if Timestamp::now().duration_since(device.seen_at).abs() > SEEN_PRECISION {
            // A full disk must not lock the user out.
            let _ = self.store.mark_seen(device.id.clone()).await;
        }
        Ok(Some(Paired { id: device.id, revoked }))
    }

    pub async fn list(&self, asker: Asker, from: Option<&Paired>) -> Result<DeviceList> {
        asker.role.may(Right::ManageDevices)?;
        DeviceList::of(&self.store, from).await
    }

    pub async fn revoke(&self, asker: Asker, id: &str) -> Result<DeviceList> {
        asker.role.may(Right::ManageDevices)?;
        let mut revocations = self.revocations.lock().await;
        let rest = DeviceList::without(&self.store, id).await?;
        if let Some(revoked) = rest.revoked.as_ref().and_then(|id| revocations.remove(id)) {
            revoked.cancel();
        }
        Ok(rest)
    }
}

impl DeviceList {
    pub async fn of(store: &Store, from: Option<&Paired>) -> Result<Self> {
        let describe = |DeviceRow { id, name, paired_at, seen_at }| {
            let current = from.is_some_and(|from| from.id == id);
            Device { id, name, paired_at, seen_at, current }
        };
        let devices = store.devices().await?.into_iter().map(describe).collect();
        Ok(Self { devices, revoked: None })
    }

    /// Revokes a device in the store alone, which is enough when no gateway runs.
    pub async fn without(store: &Store, id: &str) -> Result<Self> {
        let id = id.trim().to_ascii_lowercase();
        let was_paired = store.unpair(id.clone()).await?;
        ensure!(was_paired, "There is no such device. `ghost devices` lists them.");
        Ok(Self { revoked: Some(id), ..Self::of(store, None).await? })
    }
}

impl Answer for Invitation {
    fn words(&self) -> String {
        let is_quick_tunnel =
            self.link.host_str().is_some_and(|host| host.ends_with(".trycloudflare.com"));
        let address = if net::is_loopback(&self.link) {
            "It opens on this computer only. For a phone, set PUBLIC_BASE_URL to a stable address."
        } else if is_quick_tunnel {
            "A quick tunnel gets a new address each time it starts, which unpairs every device. \
             To stay paired, set PUBLIC_BASE_URL to a stable address."
        } else {
            "It stays paired for as long as Ghost keeps this address."
        };
        let minutes = INVITATION_LIFE.as_mins();
        format!(
            "Open this in the browser to pair, within {minutes} minutes. It works once, and \
             whoever opens it can act as you.\n{}\n{address}",
            self.link
        )
    }
}

impl Answer for DeviceList {
    fn words(&self) -> String {
        if let Some(id) = &self.revoked {
            return format!("Device {id} is shut out.");
        }
        let day = |time: Timestamp| time.to_zoned_datetime(TimeZone::system()).date();
        let line = |it: &Device| {
            let (paired, seen) = (day(it.paired_at), day(it.seen_at));
            format!("{}  {} · paired {paired} · last seen {seen}", it.id, it.name)
        };
        wording::lines(
            self.devices.iter().map(line),
            "No device is paired. `ghost pair` pairs one.",
        )
    }
}

/// Letters and digits, so that no chat app trims it or reads it as markup.
fn new_token() -> String {
    hex::encode(rand::random::<[u8; 20]>())
}

fn digest(token: &str) -> TokenDigest {
    Sha256::digest(token).into()
}
