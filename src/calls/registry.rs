//! The calls in memory: those that are live, and the last few that have finished.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use ghost_copilot::call::{Record, Side, View};
use parking_lot::Mutex;
use tokio::sync::broadcast;

use super::{CallHandle, CallLog, PhoneDriver, no_call};
use crate::store::{CallId, CallRow, Store};

/// Finished calls stay in memory for a while, because their words may be nowhere else.
const FINISHED_KEPT: usize = 4;
const LAUNCH_BACKLOG: usize = 1024;

pub struct Registry {
    store: Store,
    calls: Mutex<BTreeMap<CallId, Entry>>,
    launched: broadcast::Sender<Arc<CallHandle>>,
}

struct Entry {
    handle: Arc<CallHandle>,
    phone: Option<Arc<PhoneDriver>>,
    finished: bool,
    /// Orders the calls, which the wall clock cannot: it may be set back.
    launch: u64,
}

impl Registry {
    pub fn new(store: Store) -> Self {
        Self { store, calls: Mutex::default(), launched: broadcast::Sender::new(LAUNCH_BACKLOG) }
    }

    /// Each call from now on, as it is begun or taken up.
    pub fn launches(&self) -> broadcast::Receiver<Arc<CallHandle>> {
        self.launched.subscribe()
    }

    pub fn get(&self, id: &CallId) -> Option<Arc<CallHandle>> {
        self.calls.lock().get(id).map(|entry| Arc::clone(&entry.handle))
    }

    pub fn phone(&self, id: &CallId) -> Option<Arc<PhoneDriver>> {
        self.calls.lock().get(id)?.phone.clone()
    }

    /// The phone legs of every call in memory.
    pub fn known_legs(&self) -> Vec<String> {
        let legs =
            |log: &[Record]| Side::BOTH.map(|side| View::leg_sid(log, side).map(str::to_owned));
        let calls = self.calls.lock();
        calls.values().flat_map(|entry| entry.handle.journal.read(legs)).flatten().collect()
    }

    /// Calls that have not ended.
    pub fn active(&self) -> Vec<Arc<CallHandle>> {
        let calls = self.calls.lock();
        let handles = calls.values().map(|entry| &entry.handle);
        handles.filter(|handle| !handle.has_ended()).cloned().collect()
    }

    /// The call with this id, else the active one, else the latest.
    pub async fn find(&self, id: Option<&CallId>) -> Result<Option<CallLog>> {
        let id = match id {
            Some(id) => id.clone(),
            None => match self.current().await? {
                Some(id) => id,
                None => return Ok(None),
            },
        };
        let Some(handle) = self.get(&id) else {
            return CallLog::stored(&self.store, Some(&id)).await;
        };
        Ok(Some(CallLog::of(handle)))
    }

    /// As [`Self::find`], with an error if there is no such call.
    pub async fn require(&self, id: Option<&CallId>) -> Result<CallLog> {
        self.find(id).await?.ok_or_else(|| no_call(id))
    }

    /// Every call in memory, and whether its task has finished.
    pub fn all(&self) -> Vec<(Arc<CallHandle>, bool)> {
        self.calls
            .lock()
            .values()
            .map(|entry| (Arc::clone(&entry.handle), entry.finished))
            .collect()
    }

    /// Drops those of the finished calls that are `unwanted`.
    pub fn evict(&self, unwanted: impl Fn(&CallRow) -> bool) {
        self.calls.lock().retain(|_, entry| !entry.finished || !unwanted(&entry.handle.row));
    }

    pub(super) fn with_incoming_leg(&self, wanted: &str) -> Option<Arc<CallHandle>> {
        let calls = self.calls.lock();
        let mut incoming =
            calls.values().map(|entry| &entry.handle).filter(|call| call.row.incoming);
        incoming
            .find(|call| call.journal.read(|log| View::leg_sid(log, Side::Them) == Some(wanted)))
            .cloned()
    }

    pub(super) fn insert(&self, handle: &Arc<CallHandle>, phone: Option<Arc<PhoneDriver>>) {
        let mut calls = self.calls.lock();
        let launch = calls.values().map(|entry| entry.launch + 1).max().unwrap_or(0);
        let entry = Entry { handle: Arc::clone(handle), phone, finished: false, launch };
        calls.insert(handle.row.id.clone(), entry);
        let _ = self.launched.send(Arc::clone(handle));
    }

    async fn current(&self) -> Result<Option<CallId>> {
        let in_memory = (self.calls.lock().values())
            .max_by_key(|entry| (!entry.handle.has_ended(), entry.launch))
            .map(|entry| (entry.handle.has_ended(), entry.handle.row.clone()));
        let row = match in_memory {
            None => self.store.latest().await?,
            Some((false, active)) => Some(active),
            // A call that was taken up after a crash may be older than one that is only stored.
            Some((true, ended)) => match self.store.find(Some(&ended.id)).await {
                Ok(Some(_)) => self.store.latest().await?,
                Ok(None) | Err(_) => Some(ended),
            },
        };
        Ok(row.map(|row| row.id))
    }

    pub(super) fn retire(&self, id: &CallId) {
        let mut calls = self.calls.lock();
        if let Some(entry) = calls.get_mut(id) {
            entry.finished = true;
        }
        let finished = calls.values().filter(|entry| entry.finished);
        let oldest = finished.clone().min_by_key(|it| it.launch).map(|it| it.handle.row.id.clone());
        if let Some(oldest) = oldest.filter(|_| finished.count() > FINISHED_KEPT) {
            calls.remove(&oldest);
        }
    }
}
