//! `retention_days`: calls are forgotten as they come of age.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use tokio_util::sync::CancellationToken;

use super::forget::{Eraser, Scope};
use crate::config::{Config, Settings};
use crate::store::{CallRow, Store};

/// Timers stand still while a laptop sleeps, so the calendar is looked at this often anyway.
const RETENTION_CHECK: Duration = Duration::from_secs(600);

/// How long a call is kept, from its start.
#[derive(Clone, Copy)]
pub struct Retention(SignedDuration);

impl Retention {
    /// `None` if calls are kept for ever.
    pub fn of(settings: &Settings) -> Option<Self> {
        let days = Some(i64::from(settings.retention_days)).filter(|&days| days > 0)?;
        Some(Self(SignedDuration::from_hours(24 * days)))
    }

    /// Calls that began before this have come of age.
    pub fn cutoff(self) -> Timestamp {
        Timestamp::now().checked_sub(self.0).unwrap_or(Timestamp::MIN)
    }

    /// Forgets what has come of age by the setting of the moment, now and until the gateway is
    /// `stopping`.
    pub async fn enforce(
        config: Arc<Config>,
        eraser: Arc<Eraser>,
        store: Store,
        stopping: CancellationToken,
    ) {
        let mut wait = Self::sweep(&config, &eraser, &store).await;
        tokio::spawn(stopping.run_until_cancelled_owned(async move {
            loop {
                tokio::time::sleep(wait).await;
                wait = Self::sweep(&config, &eraser, &store).await;
            }
        }));
    }

    /// Returns how long it is until the next is due.
    async fn sweep(config: &Config, eraser: &Eraser, store: &Store) -> Duration {
        match config.current().ok().and_then(|config| Self::of(&config.settings)) {
            Some(retention) => retention.expire(eraser, store).await,
            None => RETENTION_CHECK,
        }
    }

    async fn expire(self, eraser: &Eraser, store: &Store) -> Duration {
        let cutoff = self.cutoff();
        match eraser.forget(&Scope::Before(cutoff)).await.map(|done| done.count()) {
            Ok(0) => {}
            Ok(count) => tracing::info!(count, "forgot calls that are past retention_days"),
            Err(error) => tracing::warn!("cannot apply retention_days: {error:#}"),
        }
        self.next_due(store.first_since(cutoff).await.unwrap_or_default())
    }

    /// How long to wait before looking again, given the oldest call that was kept.
    fn next_due(self, oldest: Option<CallRow>) -> Duration {
        let left = oldest.map(|call| call.started_at.duration_since(self.cutoff()));
        let left = left.map_or(RETENTION_CHECK, |left| left.try_into().unwrap_or_default());
        left.clamp(Duration::from_secs(1), RETENTION_CHECK)
    }
}
