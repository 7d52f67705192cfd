//! A live call's event log: stored first, then shown, and shown even if it cannot be stored.

use std::sync::Arc;
use std::time::Duration;

use futures_util::Stream;
use ghost_copilot::call::Record;
use tokio::sync::watch;

use crate::store::{CallRow, Store};

const RETRY_EVERY: Duration = Duration::from_secs(2);
/// How often a finished call's last events are offered to a failing store.
const LAST_TRIES: u32 = 30;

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
}

impl Journal {
    /// `stored` is what the store already holds.
    pub fn new(stored: Vec<Record>) -> Self {
        let count = stored.len();
        let log = Log { records: stored, shown: count, tried: count, stored: count, closed: None };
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

    /// Stores and shows records until the log closes.
    pub async fn write(self, store: Store, call: CallRow, keep_words: bool) {
        let mut changes = self.0.subscribe();
        let (mut failing, mut last_tries) = (false, 0);
        loop {
            let news = changes.wait_for(|log| {
                log.records.len() > log.tried || (log.closed.is_some() && last_tries == 0)
            });
            if failing {
                let _ = tokio::time::timeout(RETRY_EVERY, news).await;
            } else {
                let _ = news.await;
            }
            let (count, closed, batch) = {
                let log = self.0.borrow();
                let unstored = log.records[log.stored..].iter();
                let batch = unstored.filter_map(|record| record.for_storage(keep_words)).collect();
                (log.records.len(), log.closed, batch)
            };
            let attempt = store.append(&call, batch, closed == Some(true));
            let result =
                if failing { self.showing_meanwhile(attempt).await } else { attempt.await };
            self.0.send_modify(|log| {
                log.shown = log.shown.max(count);
                log.tried = count;
                log.stored = if result.is_ok() { count } else { log.stored };
            });
            if let Some(error) = result.as_ref().err().filter(|_| !failing) {
                tracing::warn!("{error:#}. The call goes on.");
            }
            failing = result.is_err();
            last_tries += u32::from(closed.is_some());
            if closed.is_some() && (!failing || last_tries == LAST_TRIES) {
                return;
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
