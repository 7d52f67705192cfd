//! Makes links one-time. Each side of a call has one seat: the first tab to join with a link takes
//! it, that tab alone may come back, and only a newer link can take it away.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ghost_copilot::call::Side;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::link::{self, Link};
use crate::gateway::Session;
use crate::store::{CallId, Store};

const RETRY_EVERY: Duration = Duration::from_secs(2);
/// A page makes 32 characters. Far fewer could be guessed by someone who saw the link.
const MIN_KEY_CHARS: usize = 16;

/// What a page shows with every request.
#[derive(Deserialize)]
pub struct Credentials {
    pub link: String,
    /// Made up by the tab, so that a Join whose answer was lost can simply be repeated.
    pub key: String,
}

/// Who has joined one side of a call.
#[derive(Clone, Copy)]
pub struct Seat {
    /// When their link was made, in Unix milliseconds.
    pub minted_at: i64,
    /// A digest of that link and of their tab's key.
    pub holder: [u8; 32],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Unused,
    Seated,
    Spent,
}

pub struct Seats {
    store: Store,
    /// The truth, of which the store has a copy for the next gateway.
    taken: Mutex<BTreeMap<(CallId, Side), Seat>>,
    opened_at: i64,
}

impl Seats {
    pub fn new(store: Store) -> Self {
        Self { store, taken: Mutex::default(), opened_at: Timestamp::now().as_millisecond() }
    }

    /// Fails only if an earlier gateway made the link and the store cannot be read.
    pub async fn standing(&self, link: &Link, shown: &Credentials) -> Result<Standing> {
        let place = (link.call.clone(), link.side());
        if link.minted_at < self.opened_at
            && !self.taken.lock().contains_key(&place)
            && let Some(seat) = self.store.seat(&link.call, link.side()).await?
        {
            self.taken.lock().entry(place.clone()).or_insert(seat);
        }
        Ok(judge(self.taken.lock().get(&place), link, shown))
    }

    /// Spends an unused link. Of two tabs that race for it, one is told `false`.
    pub fn take(&self, link: &Link, shown: &Credentials, session: &Arc<Session>) -> bool {
        let place = (link.call.clone(), link.side());
        let mut taken = self.taken.lock();
        let standing = judge(taken.get(&place), link, shown);
        if standing == Standing::Unused {
            let seat = Seat { minted_at: link.minted_at, holder: shown.digest() };
            taken.retain(|_, seat| link::is_current(seat.minted_at));
            taken.insert(place, seat);
            tokio::spawn(save(self.store.clone(), Arc::clone(session), link.side(), seat));
        }
        standing != Standing::Spent
    }
}

impl Credentials {
    fn digest(&self) -> [u8; 32] {
        Sha256::new().chain_update(&self.link).chain_update(&self.key).finalize().into()
    }
}

fn judge(seat: Option<&Seat>, link: &Link, shown: &Credentials) -> Standing {
    match seat {
        _ if shown.key.len() < MIN_KEY_CHARS => Standing::Spent,
        Some(seat) if seat.holder.ct_eq(&shown.digest()).into() => Standing::Seated,
        Some(seat) if seat.minted_at >= link.minted_at => Standing::Spent,
        _ => Standing::Unused,
    }
}

/// A failing store keeps nobody out of a call.
async fn save(store: Store, session: Arc<Session>, side: Side, seat: Seat) {
    while store.save_seat(&session.row.id, side, seat).await.is_err() && !session.has_ended() {
        tokio::time::sleep(RETRY_EVERY).await;
    }
}
