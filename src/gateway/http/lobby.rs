//! Where connections wait while it is their turn to speak: so many, for so long.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;

/// When a connection must leave, if it must.
type Deadline = watch::Sender<Option<Instant>>;

pub(super) struct Lobby {
    capacity: usize,
    patience: Duration,
    seats: Mutex<Seats>,
}

#[derive(Default)]
struct Seats {
    /// By order of arrival.
    taken: BTreeMap<u64, Deadline>,
    arrivals: u64,
}

/// One connection.
#[derive(Default)]
pub(super) struct Visitor {
    deadline: Deadline,
    seat: Mutex<Option<Seat>>,
}

struct Seat {
    lobby: Arc<Lobby>,
    number: u64,
}

impl Lobby {
    pub fn new(capacity: usize, patience: Duration) -> Arc<Self> {
        Arc::new(Self { capacity, patience, seats: Mutex::default() })
    }
}

impl Visitor {
    /// Takes a seat, from whoever has waited longest if none is free.
    pub fn wait_in(&self, lobby: &Arc<Lobby>) {
        let mut seat = self.seat.lock();
        *seat = None;
        let (now, mut seats) = (Instant::now(), lobby.seats.lock());
        if seats.taken.len() >= lobby.capacity
            && let Some((_, oldest)) = seats.taken.pop_first()
        {
            oldest.send_replace(Some(now));
        }
        seats.arrivals += 1;
        let number = seats.arrivals;
        seats.taken.insert(number, self.deadline.clone());
        self.deadline.send_replace(Some(now + lobby.patience));
        *seat = Some(Seat { lobby: Arc::clone(lobby), number });
    }

    /// Its request is whole, so it stays for as long as the answer takes.
    pub fn admit(&self) {
        *self.seat.lock() = None;
        self.deadline.send_replace(None);
    }

    /// Returns when its time is up, or it has lost its seat.
    pub async fn shown_out(&self) {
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

impl Drop for Seat {
    fn drop(&mut self) {
        self.lobby.seats.lock().taken.remove(&self.number);
    }
}
