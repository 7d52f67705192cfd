//! A model on a thread of its own, so that inference never holds up the async threads.

use std::collections::VecDeque;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::{Condvar, Mutex};
use thread_priority::ThreadPriority;
use tokio::sync::oneshot;

/// Work past this many jobs would be too late to matter.
const MAX_QUEUED: usize = 64;
/// An instant job that urgent ones have kept waiting this long is shed.
const MAX_PASSED_OVER: Duration = Duration::from_secs(5);
/// A job that has been stopped this often is let finish, or a long one never would.
const MAX_DISPLACEMENTS: usize = 2;
/// How often a background worker looks whether the instant ones have finished.
const YIELD: Duration = Duration::from_millis(25);

/// Jobs that are queued for, or running on, any instant worker. They all share the same cores.
static INSTANT_JOBS: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Someone is waiting, so it uses every core.
    Instant,
    /// On one thread, in time that nothing else wants.
    Background,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rank {
    Urgent,
    Ordinary,
    /// Ordinary, and told to stop as soon as an urgent job comes.
    Yielding,
}

/// A job was shed, so that more urgent ones could be in time.
#[derive(Debug, thiserror::Error)]
#[error("the speech model is too far behind")]
pub struct Overloaded;

pub struct Worker<M> {
    shared: Arc<Shared<M>>,
}

struct Shared<M> {
    pace: Pace,
    queue: Mutex<Queue<M>>,
    wake: Condvar,
}

struct Queue<M> {
    /// In order of arrival.
    waiting: VecDeque<Job<M>>,
    running: Option<(Rank, Arc<AtomicBool>)>,
    closed: bool,
}

struct Job<M> {
    rank: Rank,
    since: Instant,
    stop: Arc<AtomicBool>,
    work: Work<M>,
}

type Work<M> = Box<dyn FnOnce(Result<&M, Overloaded>) + Send>;

/// Held while someone waits for a job.
struct CancelOnDrop {
    stop: Arc<AtomicBool>,
    pace: Pace,
}

impl<M: 'static> Worker<M> {
    /// Returns once `load` has, on the new thread.
    pub async fn start(
        name: &str,
        pace: Pace,
        load: impl FnOnce() -> Result<M> + Send + 'static,
    ) -> Result<Self> {
        let queue = Mutex::new(Queue { waiting: VecDeque::new(), running: None, closed: false });
        let worker = Self { shared: Arc::new(Shared { pace, queue, wake: Condvar::new() }) };
        let shared = Arc::clone(&worker.shared);
        let (loaded, outcome) = oneshot::channel();
        let work = move || match load() {
            Ok(model) => {
                let _ = loaded.send(Ok(()));
                while let Some(work) = shared.next() {
                    // A panic costs its own job, whose caller sees an error, and no other call's.
                    let _ = std::panic::catch_unwind(AssertUnwindSafe(|| work(Ok(&model))));
                }
            }
            Err(error) => drop(loaded.send(Err(error))),
        };
        std::thread::Builder::new().name(name.to_owned()).spawn(move || match pace {
            Pace::Instant => work(),
            Pace::Background => ghost_speech::on_one_thread(|| {
                if let Err(error) = take_lowest_priority() {
                    tracing::debug!("second hearings keep their usual priority: {error}");
                }
                work();
            }),
        })?;
        outcome.await.context("The speech model could not be loaded")??;
        Ok(worker)
    }

    /// Runs `job` in its turn. Its flag is set if the returned future is dropped.
    pub async fn run<T: Send + 'static>(
        &self,
        rank: Rank,
        job: impl FnOnce(&M, &AtomicBool) -> T + Send + 'static,
    ) -> Result<T> {
        let interest = CancelOnDrop::new(self.shared.pace);
        let stop = Arc::clone(&interest.stop);
        let (done, result) = oneshot::channel();
        let work: Work<M> =
            Box::new(move |model| drop(done.send(model.map(|model| job(model, &stop)))));
        let stop = Arc::clone(&interest.stop);
        self.shared.queue.lock().push(Job { rank, since: Instant::now(), stop, work })?;
        self.shared.wake.notify_one();
        Ok(result.await.context("the speech model failed")??)
    }

    /// Runs `job` when nothing is urgent, and begins it again if something urgent stops it.
    pub async fn run_yielding<T: Send + 'static>(
        &self,
        job: impl FnOnce(&M, &AtomicBool) -> Option<T> + Clone + Send + 'static,
    ) -> Result<Option<T>> {
        for _ in 0..MAX_DISPLACEMENTS {
            let job = job.clone();
            let attempt =
                move |model: &M, stop: &AtomicBool| (job(model, stop), stop.load(Relaxed));
            match self.run(Rank::Yielding, attempt).await? {
                (None, true) => {}
                (result, _) => return Ok(result),
            }
        }
        self.run(Rank::Ordinary, job).await
    }

    /// How many jobs are waiting or running, of those that are still wanted.
    pub fn backlog(&self) -> usize {
        let queue = self.shared.queue.lock();
        let running = queue.running.iter().filter(|(rank, _)| *rank != Rank::Yielding);
        let flags = running.map(|(_, stop)| stop).chain(queue.waiting.iter().map(|job| &job.stop));
        flags.filter(|stop| !stop.load(Relaxed)).count()
    }
}

impl<M> Shared<M> {
    fn next(&self) -> Option<Work<M>> {
        let mut queue = self.queue.lock();
        queue.running = None;
        while !queue.closed {
            queue.waiting.retain(|job| !job.stop.load(Relaxed));
            if queue.waiting.is_empty() {
                self.wake.wait(&mut queue);
            } else if self.pace == Pace::Background && INSTANT_JOBS.load(Relaxed) > 0 {
                self.wake.wait_for(&mut queue, YIELD);
            } else {
                return queue.pop(self.pace);
            }
        }
        None
    }
}

impl<M> Queue<M> {
    fn push(&mut self, job: Job<M>) -> Result<(), Overloaded> {
        self.waiting.retain(|job| !job.stop.load(Relaxed));
        let is_urgent = job.rank == Rank::Urgent;
        let alike = self.waiting.iter().filter(|other| (other.rank == Rank::Urgent) == is_urgent);
        if alike.count() >= MAX_QUEUED {
            return Err(Overloaded);
        }
        if let Some((Rank::Yielding, stop)) = self.running.as_ref().filter(|_| is_urgent) {
            stop.store(true, Relaxed);
        }
        self.waiting.push_back(job);
        Ok(())
    }

    fn pop(&mut self, pace: Pace) -> Option<Work<M>> {
        let urgent = self.waiting.iter().position(|job| job.rank == Rank::Urgent);
        let next = self.waiting.remove(urgent.unwrap_or(0))?;
        let is_stale =
            |job: &mut Job<M>| job.rank != Rank::Urgent && job.since.elapsed() > MAX_PASSED_OVER;
        if pace == Pace::Instant && urgent.is_some() {
            while let Some(stale) = self.waiting.pop_front_if(is_stale) {
                (stale.work)(Err(Overloaded));
            }
        }
        self.running = Some((next.rank, next.stop));
        Some(next.work)
    }
}

impl<M> Drop for Worker<M> {
    fn drop(&mut self) {
        self.shared.queue.lock().closed = true;
        self.shared.wake.notify_one();
    }
}

impl CancelOnDrop {
    fn new(pace: Pace) -> Self {
        INSTANT_JOBS.fetch_add(usize::from(pace == Pace::Instant), Relaxed);
        Self { stop: Arc::default(), pace }
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
        INSTANT_JOBS.fetch_sub(usize::from(self.pace == Pace::Instant), Relaxed);
    }
}

/// Linux counts a core that runs only idle threads as free, which no amount of niceness achieves.
#[cfg(target_os = "linux")]
fn take_lowest_priority() -> Result<(), thread_priority::Error> {
    use thread_priority::{NormalThreadSchedulePolicy, ThreadSchedulePolicy};
    let idle = ThreadSchedulePolicy::Normal(NormalThreadSchedulePolicy::Idle);
    let thread = thread_priority::thread_native_id();
    thread_priority::set_thread_priority_and_policy(thread, ThreadPriority::Min, idle)
}

#[cfg(not(target_os = "linux"))]
fn take_lowest_priority() -> Result<(), thread_priority::Error> {
    ThreadPriority::Min.set_for_current()
}

#[cfg(test)]
mod tests {
    use super::*;

    type Log = Arc<Mutex<Vec<&'static str>>>;

    #[tokio::test]
    async fn an_urgent_job_stops_a_yielding_one_which_then_begins_again() {
        let log = Log::default();
        let model = Arc::clone(&log);
        let worker = Worker::start("test", Pace::Instant, || Ok(model)).await.unwrap();
        let caption = worker.run_yielding(|log: &Log, stop: &AtomicBool| {
            log.lock().push("caption");
            let is_first_try = log.lock().len() == 1;
            while is_first_try && !stop.load(Relaxed) {
                std::thread::sleep(Duration::from_millis(1));
            }
            (!is_first_try).then_some("words")
        });
        let hint = async {
            while log.lock().is_empty() {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            worker.run(Rank::Urgent, |log, _| log.lock().push("hint")).await
        };
        let (caption, ()) = tokio::try_join!(caption, hint).unwrap();
        assert_eq!(caption, Some("words"));
        assert_eq!(*log.lock(), ["caption", "hint", "caption"]);
    }

    #[test]
    fn only_a_job_that_urgent_ones_have_long_kept_waiting_is_shed() {
        let outcomes = |jobs: &[(&'static str, Rank, u64)]| {
            let log = Arc::new(Mutex::new(Vec::new()));
            let mut queue = Queue::<()> { waiting: VecDeque::new(), running: None, closed: false };
            for &(name, rank, age) in jobs {
                let (log, since) = (Arc::clone(&log), Instant::now() - Duration::from_secs(age));
                let work: Work<()> = Box::new(move |model| log.lock().push((name, model.is_ok())));
                queue.push(Job { rank, since, stop: Arc::default(), work }).unwrap();
            }
            while let Some(work) = queue.pop(Pace::Instant) {
                work(Ok(&()));
            }
            log.lock().clone()
        };
        let (old, new) = (("old", Rank::Yielding, 9), ("new", Rank::Yielding, 0));
        assert_eq!(outcomes(&[old, new]), [("old", true), ("new", true)]);
        assert_eq!(
            outcomes(&[old, ("hint", Rank::Urgent, 8), new]),
            [("old", false), ("hint", true), ("new", true)]
        );
    }
}
