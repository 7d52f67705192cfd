//! A live call's event log: stored first, then shown, and shown even if it cannot be stored.

use std::sync::Arc;
use std::time::Duration;

use futures_util::Stream;
use ghost_copilot::call::{Event, NoticeKind, Record};
use tokio::sync::watch;

use crate::store::{CallRow, Extent, Store, is_disk_full};

const RETRY_EVERY: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Journal(Arc<watch::Sender<Log>>);

/// The counts are of records, from the start.
#[derive(Default)]
struct Log {
    records: Vec<Record>,
    shown: usize,
    tried: usize,
    stored: usize,
    /// Once no more records will come: whether the call is complete.
    closed: Option<bool>,
    /// Why the latest try to store it failed.
    failure: Option<Failure>,
    /// It is being forgotten, so what is not stored must never be.
    abandoned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    DiskFull,
    Other,
}

impl Journal {
    /// `stored` is what the store already holds.
    pub fn new(stored: Vec<Record>) -> Self {
        let count = stored.len();
        let log =
            Log { records: stored, shown: count, tried: count, stored: count, ..Log::default() };
        Self(Arc::new(watch::Sender::new(log)))
    }

    /// The log of a call that nothing is driving.
    pub fn closed(stored: Vec<Record>) -> Self {
        let journal = Self::new(stored);
        journal.close(true);
        journal
    }

    /// Never waits, so a slow disk cannot delay the call.
    pub fn append(&self, record: Record) {
        self.0.send_modify(|log| log.records.push(record));
    }

    pub fn close(&self, complete: bool) {
        self.0.send_modify(|log| log.closed = Some(complete));
    }

    /// Whether everything appended so far has reached the store, once that has been tried.
    pub async fn is_stored(&self) -> bool {
        let count = self.0.borrow().records.len();
        let mut changes = self.0.subscribe();
        changes.wait_for(|log| log.tried >= count).await.is_ok_and(|log| log.stored >= count)
    }

    /// Why some of it is only in memory, if it is.
    pub fn failure(&self) -> Option<Failure> {
        self.0.borrow().failure
    }

    /// Waits for [`Self::failure`] to differ from `known`. `None` once the log has closed.
    pub async fn failure_after(&self, known: Option<Failure>) -> Option<Option<Failure>> {
        let mut changes = self.0.subscribe();
        let log =
            changes.wait_for(|log| log.failure != known || log.closed.is_some()).await.ok()?;
        log.closed.is_none().then_some(log.failure)
    }

    /// Stops trying to store a log that has closed.
    pub fn abandon(&self) {
        self.0.send_modify(|log| log.abandoned = log.closed.is_some());
    }

    /// Waits until everything appended so far is shown.
    pub async fn caught_up(&self) {
        let count = self.0.borrow().records.len();
        let _ = self.0.subscribe().wait_for(|log| log.shown >= count).await;
    }

    /// Reads what has been shown.
    pub fn read<T>(&self, reader: impl FnOnce(&[Record]) -> T) -> T {
        let log = self.0.borrow();
        reader(&log.records[..log.shown])
    }

    /// Waits up to `limit` for a record that is `wanted`, or for the log to close.
    pub async fn wait_for(&self, limit: Duration, wanted: impl Fn(&[Record]) -> bool) {
        let mut changes = self.0.subscribe();
        let done = changes.wait_for(|log| log.is_over() || wanted(&log.records[..log.shown]));
        let _ = tokio::time::timeout(limit, done).await;
    }

    /// Every visible record after `cursor`, as it is shown. A follower holds only its cursor, so a
    /// slow one costs nothing.
    pub fn follow(&self, cursor: u64) -> impl Stream<Item = Record> + Send + use<> {
        self.follow_where(cursor, Record::is_visible)
    }

    /// As [`Self::follow`], with the records that are `wanted`.
    pub fn follow_where(
        &self,
        cursor: u64,
        wanted: fn(&Record) -> bool,
    ) -> impl Stream<Item = Record> + Send + use<> {
        futures_util::stream::unfold((self.clone(), cursor), move |(journal, cursor)| async move {
            let mut next = None;
            let mut changes = journal.0.subscribe();
            let _ = changes
                .wait_for(|log| {
                    let shown = &log.records[..log.shown];
                    let unseen = &shown[shown.partition_point(|record| record.seq <= cursor)..];
                    next = unseen.iter().find(|record| wanted(record)).cloned();
                    next.is_some() || log.is_over()
                })
                .await;
            next.map(|record| (record.seq, record)).map(|(seq, record)| (record, (journal, seq)))
        })
    }

    /// Stores and shows records until the log has closed and the store has them all, however long
    /// that takes.
    pub async fn write(self, store: Store, call: CallRow, keep_words: bool) {
        let mut changes = self.0.subscribe();
        let (mut failing, mut seen_closed, mut has_outline) = (false, false, false);
        loop {
            let news = changes.wait_for(|log| {
                log.records.len() > log.tried
                    || log.closed.is_some() != seen_closed
                    || log.abandoned
            });
            if failing {
                let _ = tokio::time::timeout(RETRY_EVERY, news).await;
            } else {
                let _ = news.await;
            }
            let (count, closed, batch) = {
                let log = self.0.borrow();
                if log.abandoned && failing {
                    return;
                }
                let unstored = log.records[log.stored..].iter();
                let batch = unstored.filter_map(|record| record.for_storage(keep_words));
                (log.records.len(), log.closed, batch.collect::<Vec<_>>())
            };
            let (complete, outline) = (closed == Some(true), batch.iter().filter(is_in_outline));
            let outline: Vec<_> = outline.filter(|_| closed.is_some()).cloned().collect();
            let attempt = store.append(&call, batch, complete);
            let result =
                if failing { self.showing_meanwhile(attempt).await } else { attempt.await };
            let failure = result
                .as_ref()
                .err()
                .map(|error| if is_disk_full(error) { Failure::DiskFull } else { Failure::Other });
            self.0.send_modify(|log| {
                log.shown = log.shown.max(count);
                log.tried = count;
                log.stored = if result.is_ok() { count } else { log.stored };
                log.failure = failure;
            });
            if let Some(error) = result.as_ref().err().filter(|_| !failing) {
                tracing::warn!("{error:#}. The call goes on.");
            }
            (failing, seen_closed) = (result.is_err(), closed.is_some());
            if seen_closed && !failing {
                return;
            }
            if seen_closed && !has_outline {
                has_outline =
                    store.append_as(Extent::Outline, &call, outline, complete).await.is_ok();
            }
        }
    }

    /// A store that has just failed is not waited for: hints are shown as they come.
    async fn showing_meanwhile<T>(&self, attempt: impl Future<Output = T>) -> T {
        let mut changes = self.0.subscribe();
        let mut attempt = std::pin::pin!(attempt);
        loop {
            self.0.send_if_modified(|log| {
                std::mem::replace(&mut log.shown, log.records.len()) != log.shown
            });
            tokio::select! {
                result = &mut attempt => return result,
                _ = changes.changed() => {}
            }
        }
    }
}

impl Log {
    fn is_over(&self) -> bool {
        self.closed.is_some() && self.shown == self.records.len()
    }
}

/// Enough to list a call, to end its legs and to read what it came to.
fn is_in_outline(record: &&Record) -> bool {
    matches!(
        record.event,
        Event::Started(_)
            | Event::State { .. }
            | Event::Leg { .. }
            | Event::Notice { kind: NoticeKind::NotSaved, .. }
            | Event::Ended(_)
            | Event::Summary { .. }
    )
}
