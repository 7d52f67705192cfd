//! Which calls to erase: those that were named or have come of age, and never a live one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use super::Answer;
use crate::calls::Registry;
use crate::store::{CallId, CallRow, NoSuchCall, Store};

/// A phone call outlives a lost gateway, but not Twilio's time limit of four hours at most.
const LONGEST_CALL: SignedDuration = SignedDuration::from_hours(5);
/// A call that has just ended is still writing its summary and seeing its legs down.
const FINISH_PATIENCE: Duration = Duration::from_secs(37);

pub enum Scope {
    One(CallId),
    All,
    Before(Timestamp),
}

/// The calls in a [`Scope`].
#[derive(Default)]
pub struct Erasure {
    over: BTreeMap<CallId, CallRow>,
    live: BTreeSet<CallId>,
}

/// Erases while the gateway runs: what is in its memory goes too.
pub struct Eraser {
    store: Store,
    registry: Arc<Registry>,
}

#[derive(Serialize, JsonSchema)]
pub struct Forgotten {
    forgotten: usize,
    /// Calls that are not over.
    kept: BTreeSet<CallId>,
    #[serde(skip)]
    named: Option<CallId>,
}

impl Scope {
    /// The call with this id, or without one every call.
    pub fn named(id: Option<&str>) -> Result<Self, NoSuchCall> {
        id.map_or(Ok(Self::All), |id| id.parse().map(Self::One))
    }

    fn holds(&self, call: &CallRow) -> bool {
        match self {
            Self::One(id) => call.id == *id,
            Self::All => true,
            Self::Before(time) => call.started_at < *time,
        }
    }
}

impl Erasure {
    /// Forgets with no gateway running. The caller holds the home's lock.
    pub async fn alone(store: &Store, scope: &Scope) -> Result<Self> {
        let erasure = Self::find(store, scope).await?;
        erasure.delete(store).await?;
        erasure.scrub(store, scope).await?;
        Ok(erasure)
    }

    async fn find(store: &Store, scope: &Scope) -> Result<Self> {
        let calls = match scope {
            Scope::One(id) => store.find(Some(id)).await?.into_iter().collect(),
            Scope::All => store.all().await?,
            Scope::Before(time) => store.begun_before(*time).await?,
        };
        let unfinished = BTreeSet::from_iter(store.unfinished().await?.into_iter().map(|it| it.id));
        let mut found = Self::default();
        for call in &calls {
            let is_recent = Timestamp::now().duration_since(call.started_at) < LONGEST_CALL;
            found.include(call, is_recent && unfinished.contains(&call.id));
        }
        Ok(found)
    }

    /// A call that was once said to be live stays so.
    fn include(&mut self, call: &CallRow, is_live: bool) {
        if is_live || self.live.contains(&call.id) {
            self.over.remove(&call.id);
            self.live.insert(call.id.clone());
        } else {
            self.over.insert(call.id.clone(), call.clone());
        }
    }

    async fn delete(&self, store: &Store) -> Result<()> {
        if self.over.is_empty() {
            return Ok(());
        }
        store.delete(self.over.keys().cloned().collect()).await
    }

    /// When the user asks, this is done even with nothing to delete, to finish an earlier attempt.
    async fn scrub(&self, store: &Store, scope: &Scope) -> Result<()> {
        if self.over.is_empty() && (matches!(scope, Scope::Before(_)) || !self.live.is_empty()) {
            return Ok(());
        }
        store.scrub().await
    }

    /// Whether this call is forgotten, or may have opened by recalling one that is.
    fn touches(&self, call: &CallRow) -> bool {
        let is_recalled = |gone: &CallRow| call.party.is_some() && gone.party == call.party;
        self.over.contains_key(&call.id) || self.over.values().any(is_recalled)
    }

    pub fn count(&self) -> usize {
        self.over.len()
    }

    /// An error if the one call that was named is not there, or not over.
    pub fn answer(self, scope: &Scope) -> Result<Forgotten> {
        let named = match scope {
            Scope::One(id) if self.live.contains(id) => {
                bail!("That call is not over. `ghost hangup {id}` ends it.")
            }
            Scope::One(_) if self.over.is_empty() => bail!(NoSuchCall::Unknown),
            Scope::One(id) => Some(id.clone()),
            Scope::All | Scope::Before(_) => None,
        };
        Ok(Forgotten { forgotten: self.count(), kept: self.live, named })
    }
}

impl Eraser {
    pub fn new(store: Store, registry: Arc<Registry>) -> Self {
        Self { store, registry }
    }

    pub async fn forget(&self, scope: &Scope) -> Result<Erasure> {
        let in_memory =
            || self.registry.all().into_iter().filter(|(call, _)| scope.holds(&call.row));
        let is_finishing = || in_memory().any(|(call, finished)| call.has_ended() && !finished);
        let deadline = tokio::time::Instant::now() + FINISH_PATIENCE;
        while is_finishing() && tokio::time::Instant::now() < deadline {
            in_memory().for_each(|(call, _)| call.journal.abandon());
            tokio::time::sleep(Duration::from_millis(25)).await;
        }

        // A call is in memory before it is stored, so in this order none is missed.
        let mut erasure = Erasure::find(&self.store, scope).await?;
        for (call, finished) in in_memory() {
            erasure.include(&call.row, !finished);
        }
        erasure.delete(&self.store).await?;
        self.registry.evict(|call| erasure.touches(call));
        erasure.scrub(&self.store, scope).await?;
        Ok(erasure)
    }
}

impl Answer for Forgotten {
    fn words(&self) -> String {
        let mut text = match (&self.named, self.forgotten) {
            (Some(id), _) => format!("Forgot call {id}."),
            (None, 0) => "There was no call to forget.".to_owned(),
            (None, 1) => "Forgot 1 call.".to_owned(),
            (None, count) => format!("Forgot {count} calls."),
        };
        text.extend(self.kept.iter().map(|id| format!(" Call {id} is not over, so it was kept.")));
        text
    }
}
