//! Where connections wait while it is their turn to speak: so many, for so long.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;

/// When a connection must leave, if it must.
type Deadline = watch::Sender<Option<Instant>>;

pub(super) struct PendingConnections {
    capacity: usize,
    patience: Duration,
    slots: Mutex<Slots>,
}

#[derive(Default)]
struct Slots {
    /// By order of arrival.
    taken: BTreeMap<u64, Deadline>,
    arrivals: u64,
}

/// One connection.
#[derive(Default)]
pub(super) struct Connection {
    deadline: Deadline,
    slot: Mutex<Option<Slot>>,
}

struct Slot {
    pending: Arc<PendingConnections>,
    number: u64,
}

impl PendingConnections {
    pub fn new(capacity: usize, patience: Duration) -> Arc<Self> {
        Arc::new(Self { capacity, patience, slots: Mutex::default() })
    }
}

impl Connection {
    /// Takes a slot, from whoever has waited longest if none is free.
    pub fn wait_in(&self, pending: &Arc<PendingConnections>) {
        let mut slot = self.slot.lock();
        *slot = None;
        let (now, mut slots) = (Instant::now(), pending.slots.lock());
        if slots.taken.len() >= pending.capacity
            && let Some((_, oldest)) = slots.taken.pop_first()
        {
            oldest.send_replace(Some(now));
        }
        slots.arrivals += 1;
        let number = slots.arrivals;
        slots.taken.insert(number, self.deadline.clone());
        self.deadline.send_replace(Some(now + pending.patience));
        *slot = Some(Slot { pending: Arc::clone(pending), number });
    }

    /// Its request is whole, so it stays for as long as the answer takes.
    pub fn admit(&self) {
        *self.slot.lock() = None;
        self.deadline.send_replace(None);
    }

    /// Returns when its time is up, or it has lost its slot.
    pub async fn evicted(&self) {
        let mut changes = self.deadline.subscribe();
        loop {
            let deadline = *changes.borrow_and_update();
            match deadline {
                None => drop(changes.changed().await),
                Some(deadline) if deadline <= Instant::now() => return,
                Some(deadline) => drop(tokio::time::timeout_at(deadline, changes.changed()).await),
            }
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.pending.slots.lock().taken.remove(&self.number);
    }
}
