//! Forgetting while the gateway runs: what is in its memory goes too.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::Gateway;
use crate::data::{Forgetting, Retention, Scope};

/// A call that has just ended is still writing its summary and seeing its legs down.
const FINISH_PATIENCE: Duration = Duration::from_secs(15);

impl Gateway {
    pub async fn forget(&self, scope: &Scope) -> Result<Forgetting> {
        let is_finishing = || {
            (self.calls.lock().values())
                .any(|it| scope.holds(&it.session.row) && it.session.has_ended() && !it.finished)
        };
        let deadline = tokio::time::Instant::now() + FINISH_PATIENCE;
        while is_finishing() && tokio::time::Instant::now() < deadline {
            tokio::time::sleep(Duration::from_millis(25)).await;
        }

        // A call is in memory before it is stored, so in this order none is missed.
        let mut forgetting = Forgetting::find(&self.store, scope).await?;
        for entry in self.calls.lock().values().filter(|it| scope.holds(&it.session.row)) {
            forgetting.include(&entry.session.row, !entry.finished);
        }
        forgetting.delete(&self.store).await?;
        self.calls.lock().retain(|_, it| !it.finished || !forgetting.touches(&it.session.row));
        forgetting.scrub(&self.store, scope).await?;
        Ok(forgetting)
    }

    /// Forgets what is past `retention_days`, now and as each later call comes of age.
    pub(super) async fn keep_retention(self: &Arc<Self>) {
        let Some(retention) = Retention::of(&self.config.values) else { return };
        let mut wait = self.expire(retention).await;
        let gateway = Arc::clone(self);
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(async move {
            loop {
                tokio::time::sleep(wait).await;
                wait = gateway.expire(retention).await;
            }
        }));
    }

    /// Returns how long it is until the next is due.
    async fn expire(&self, retention: Retention) -> Duration {
        let cutoff = retention.cutoff();
        match self.forget(&Scope::Before(cutoff)).await.map(|done| done.count()) {
            Ok(0) => {}
            Ok(count) => tracing::info!(count, "forgot calls that are past retention_days"),
            Err(error) => tracing::warn!("cannot apply retention_days: {error:#}"),
        }
        retention.next_due(self.store.first_since(cutoff).await.unwrap_or_default())
    }
}
