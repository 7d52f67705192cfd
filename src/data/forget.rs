//! Which calls to erase: those that were named or have come of age, and never a live one.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::config::Values;
use crate::control::Reply;
use crate::store::{CallId, CallRow, NoSuchCall, Store};

/// A phone call outlives a lost gateway, but not Twilio's time limit of four hours at most.
const LONGEST_CALL: SignedDuration = SignedDuration::from_hours(5);
/// Timers stand still while a laptop sleeps, so the calendar is looked at this often anyway.
const RETENTION_CHECK: Duration = Duration::from_secs(600);

pub enum Scope {
    One(CallId),
    All,
    Before(Timestamp),
}

/// The calls in a [`Scope`].
#[derive(Default)]
pub struct Forgetting {
    over: BTreeMap<CallId, CallRow>,
    live: BTreeSet<CallId>,
}

/// How long a call is kept, from its start.
#[derive(Clone, Copy)]
pub struct Retention(SignedDuration);

impl Scope {
    /// The call with this id, or without one every call.
    pub fn named(id: Option<&str>) -> Result<Self, NoSuchCall> {
        id.map_or(Ok(Self::All), |id| id.parse().map(Self::One))
    }

    pub fn holds(&self, call: &CallRow) -> bool {
        match self {
            Self::One(id) => call.id == *id,
            Self::All => true,
            Self::Before(time) => call.started_at < *time,
        }
    }
}

impl Forgetting {
    /// Forgets with no gateway running. The caller holds the home's lock.
    pub async fn alone(store: &Store, scope: &Scope) -> Result<Self> {
        let forgetting = Self::find(store, scope).await?;
        forgetting.delete(store).await?;
        forgetting.scrub(store, scope).await?;
        Ok(forgetting)
    }

    pub async fn find(store: &Store, scope: &Scope) -> Result<Self> {
        let calls = match scope {
            Scope::One(id) => store.find(Some(id)).await?.into_iter().collect(),
            Scope::All => store.all().await?,
            Scope::Before(time) => store.begun_before(*time).await?,
        };
        let (unfinished, mut found) = (store.unfinished().await?, Self::default());
        for call in &calls {
            let is_recent = Timestamp::now().duration_since(call.started_at) < LONGEST_CALL;
            found.include(call, is_recent && unfinished.iter().any(|it| it.id == call.id));
        }
        Ok(found)
    }

    /// A call that was once said to be live stays so.
    pub fn include(&mut self, call: &CallRow, is_live: bool) {
        if is_live || self.live.contains(&call.id) {
            self.over.remove(&call.id);
            self.live.insert(call.id.clone());
        } else {
            self.over.insert(call.id.clone(), call.clone());
        }
    }

    pub async fn delete(&self, store: &Store) -> Result<()> {
        if self.over.is_empty() {
            return Ok(());
        }
        store.delete(self.over.keys().cloned().collect()).await
    }

    /// When the user asks, this is done even with nothing to delete, to finish an earlier attempt.
    pub async fn scrub(&self, store: &Store, scope: &Scope) -> Result<()> {
        if self.over.is_empty() && (matches!(scope, Scope::Before(_)) || !self.live.is_empty()) {
            return Ok(());
        }
        store.scrub().await
    }

    /// Whether this call is forgotten, or may have opened by recalling one that is.
    pub fn touches(&self, call: &CallRow) -> bool {
        let is_recalled = |gone: &CallRow| {
            call.far_number.is_some()
                && gone.far_number == call.far_number
                && gone.started_at < call.started_at
        };
        self.over.contains_key(&call.id) || self.over.values().any(is_recalled)
    }

    pub fn count(&self) -> usize {
        self.over.len()
    }

    pub fn reply(&self, scope: &Scope) -> Result<Reply> {
        let mut text = match (scope, self.count()) {
            (Scope::One(id), 0) if self.live.contains(id) => {
                bail!("That call is not over. `ghost hangup {id}` ends it.")
            }
            (Scope::One(_), 0) => bail!(NoSuchCall::Unknown),
            (Scope::One(id), _) => format!("Forgot call {id}."),
            (_, 0) => "There was no call to forget.".to_owned(),
            (_, 1) => "Forgot 1 call.".to_owned(),
            (_, count) => format!("Forgot {count} calls."),
        };
        text.extend(self.live.iter().map(|id| format!(" Call {id} is not over, so it was kept.")));
        Ok(Reply::done(text, json!({ "forgotten": self.count(), "kept": self.live })))
    }
}

impl Retention {
    /// `None` if calls are kept for ever.
    pub fn of(values: &Values) -> Option<Self> {
        let days: i64 = values.get("retention_days").filter(|&days| days > 0)?;
        Some(Self(SignedDuration::from_hours(24 * days)))
    }

    /// Calls that began before this have come of age.
    pub fn cutoff(self) -> Timestamp {
        Timestamp::now().checked_sub(self.0).unwrap_or(Timestamp::MIN)
    }

    /// How long to wait before looking again, given the oldest call that was kept.
    pub fn next_due(self, oldest: Option<CallRow>) -> Duration {
        let left = oldest.map(|call| call.started_at.duration_since(self.cutoff()));
        let left = left.map_or(RETENTION_CHECK, |left| left.try_into().unwrap_or_default());
        left.clamp(Duration::from_secs(1), RETENTION_CHECK)
    }
}
