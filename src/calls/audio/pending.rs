//! Speech that has begun and that the call has not been told of yet, which a crash would lose.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

/// When each such utterance began, on either side.
#[derive(Clone, Default)]
pub struct PendingSpeech(Arc<Mutex<Vec<Duration>>>);

/// One utterance, which is pending until this is dropped.
pub struct PendingUtterance {
    pub began: Duration,
    all: PendingSpeech,
}

impl PendingSpeech {
    pub fn add(&self, began: Duration) -> PendingUtterance {
        self.0.lock().push(began);
        PendingUtterance { began, all: self.clone() }
    }

    pub fn earliest(&self) -> Option<Duration> {
        self.0.lock().iter().copied().min()
    }
}

impl Drop for PendingUtterance {
    fn drop(&mut self) {
        let mut all = self.all.0.lock();
        if let Some(index) = all.iter().position(|began| *began == self.began) {
            all.swap_remove(index);
        }
    }
}
