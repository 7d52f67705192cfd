//! A model on a thread of its own, so that inference never holds up the async threads.

use std::collections::VecDeque;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail};
use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

/// Work past this many jobs would be too late to matter.
const MAX_QUEUED: usize = 64;

type Job<M> = Box<dyn FnOnce(&M) + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Someone is waiting, so it uses every core.
    Instant,
    Background,
}

pub struct Worker<M> {
    shared: Arc<Shared<M>>,
}

struct Shared<M> {
    queue: Mutex<Queue<M>>,
    wake: Condvar,
}

struct Queue<M> {
    urgent: VecDeque<Job<M>>,
    ordinary: VecDeque<Job<M>>,
    closed: bool,
}

/// Tells a job that nobody is waiting for it any more.
struct Interest(Arc<AtomicBool>);

impl<M: 'static> Worker<M> {
    /// Returns once `load` has, on the new thread.
    pub async fn start(
        name: &str,
        pace: Pace,
        load: impl FnOnce() -> Result<M> + Send + 'static,
    ) -> Result<Self> {
        let queue = Queue { urgent: VecDeque::new(), ordinary: VecDeque::new(), closed: false };
        let worker =
            Self { shared: Arc::new(Shared { queue: Mutex::new(queue), wake: Condvar::new() }) };
        let shared = Arc::clone(&worker.shared);
        let (loaded, outcome) = oneshot::channel();
        let work = move || match load() {
            Ok(model) => {
                let _ = loaded.send(Ok(()));
                while let Some(job) = shared.next() {
                    // A panic costs its own job, whose caller sees an error, and no other call's.
                    let _ = std::panic::catch_unwind(AssertUnwindSafe(|| job(&model)));
                }
            }
            Err(error) => drop(loaded.send(Err(error))),
        };
        std::thread::Builder::new().name(name.to_owned()).spawn(move || match pace {
            Pace::Instant => work(),
            Pace::Background => ghost_speech::on_one_thread(work),
        })?;
        outcome.await.context("The speech model could not be loaded")??;
        Ok(worker)
    }

    /// Runs `job` in its turn. Its flag is set if the returned future is dropped.
    pub async fn run<T: Send + 'static>(
        &self,
        urgent: bool,
        job: impl FnOnce(&M, &AtomicBool) -> T + Send + 'static,
    ) -> Result<T> {
        let interest = Interest(Arc::default());
        let abandoned = Arc::clone(&interest.0);
        let (done, result) = oneshot::channel();
        let job: Job<M> = Box::new(move |model| {
            if !abandoned.load(Ordering::Relaxed) {
                let _ = done.send(job(model, &abandoned));
            }
        });
        {
            let mut queue = self.shared.queue.lock();
            let line = if urgent { &mut queue.urgent } else { &mut queue.ordinary };
            if line.len() >= MAX_QUEUED {
                bail!("the speech model is too far behind");
            }
            line.push_back(job);
        }
        self.shared.wake.notify_one();
        result.await.context("the speech model failed")
    }
}

impl<M> Shared<M> {
    fn next(&self) -> Option<Job<M>> {
        let mut queue = self.queue.lock();
        while !queue.closed {
            if let Some(job) = queue.urgent.pop_front().or_else(|| queue.ordinary.pop_front()) {
                return Some(job);
            }
            self.wake.wait(&mut queue);
        }
        None
    }
}

impl<M> Drop for Worker<M> {
    fn drop(&mut self) {
        self.shared.queue.lock().closed = true;
        self.shared.wake.notify_one();
    }
}

impl Drop for Interest {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
