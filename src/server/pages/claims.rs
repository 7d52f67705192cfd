//! Makes links one-time. Each side of a call has one claim: the first browser to join with a link
//! takes it, that one alone may come back, and only a newer link can take it away.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use backon::{ConstantBuilder, Retryable};
use ghost_copilot::call::Side;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::calls::CallHandle;
use crate::control::links::{self, Link};
use crate::store::{CallId, LinkClaim, Store};

const RETRY_EVERY: Duration = Duration::from_secs(2);
/// A page makes 32 characters. Far fewer could be guessed by someone who saw the link.
const MIN_KEY_CHARS: usize = 16;

/// What a page shows with every request.
#[derive(Deserialize)]
pub struct Credentials {
    pub link: String,
    /// Made up by the browser, so that a Join whose answer was lost can simply be repeated.
    pub key: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LinkState {
    Unused,
    Joined,
    Spent,
}

pub struct Claims {
    store: Store,
    /// The truth, of which the store has a copy for the next gateway.
    taken: Mutex<BTreeMap<(CallId, Side), LinkClaim>>,
    opened_at: i64,
}

impl Claims {
    pub fn new(store: Store) -> Self {
        Self { store, taken: Mutex::default(), opened_at: Timestamp::now().as_millisecond() }
    }

    /// Fails only if an earlier gateway made the link and the store cannot be read.
    pub async fn state(&self, link: &Link, shown: &Credentials) -> Result<LinkState> {
        let place = (link.call.clone(), link.side());
        if link.minted_at < self.opened_at
            && !self.taken.lock().contains_key(&place)
            && let Some(claim) = self.store.claim(&link.call, link.side()).await?
        {
            self.taken.lock().entry(place.clone()).or_insert(claim);
        }
        Ok(judge(self.taken.lock().get(&place), link, shown))
    }

    /// Spends an unused link. Of two browsers that race for it, one is told `false`.
    pub fn take(&self, link: &Link, shown: &Credentials, live: Option<Arc<CallHandle>>) -> bool {
        let place = (link.call.clone(), link.side());
        let mut taken = self.taken.lock();
        let state = judge(taken.get(&place), link, shown);
        if state == LinkState::Unused {
            let claim = LinkClaim { minted_at: link.minted_at, holder: shown.digest() };
            taken.retain(|_, claim| links::is_current(claim.minted_at));
            taken.insert(place, claim);
            tokio::spawn(save(self.store.clone(), link.clone(), claim, live));
        }
        state != LinkState::Spent
    }
}

impl Credentials {
    fn digest(&self) -> [u8; 32] {
        Sha256::new().chain_update(&self.link).chain_update(&self.key).finalize().into()
    }
}

fn judge(claim: Option<&LinkClaim>, link: &Link, shown: &Credentials) -> LinkState {
    match claim {
        _ if shown.key.len() < MIN_KEY_CHARS => LinkState::Spent,
        Some(claim) if claim.holder.ct_eq(&shown.digest()).into() => LinkState::Joined,
        Some(claim) if claim.minted_at >= link.minted_at => LinkState::Spent,
        _ => LinkState::Unused,
    }
}

/// A failing store keeps nobody out of a call.
async fn save(store: Store, link: Link, claim: LinkClaim, live: Option<Arc<CallHandle>>) {
    let is_going = || live.as_ref().is_some_and(|handle| !handle.has_ended());
    let every_so_often = ConstantBuilder::new().with_delay(RETRY_EVERY).without_max_times();
    let save = || store.save_claim(&link.call, link.side(), claim);
    let _ = save.retry(every_so_often).when(|_| is_going()).await;
}
