//! Listing and erasing calls.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::TransactionBehavior;

use super::{CallId, CallRow, Store};

/// A call opens by recalling the last with that number, so it holds a little of the earlier one.
const ERASE_MENTIONS: &str = "
    DELETE FROM events
    WHERE call_id IN (SELECT later.id FROM calls AS gone JOIN calls AS later USING (far_number)
                      WHERE gone.id = ? AND later.started_at > gone.started_at)
      AND record ->> 'type' = 'notice' AND record ->> 'kind' = 'last_time'";

impl Store {
    /// Newest first.
    pub async fn all(&self) -> Result<Vec<CallRow>> {
        self.calls("ORDER BY started_at DESC", []).await
    }

    pub async fn latest(&self) -> Result<Option<CallRow>> {
        Ok(self.calls("ORDER BY started_at DESC LIMIT 1", []).await?.pop())
    }

    pub async fn begun_before(&self, time: Timestamp) -> Result<Vec<CallRow>> {
        self.calls("WHERE started_at < ?", [time.as_millisecond()]).await
    }

    pub async fn first_since(&self, time: Timestamp) -> Result<Option<CallRow>> {
        let clause = "WHERE started_at >= ? ORDER BY started_at LIMIT 1";
        Ok(self.calls(clause, [time.as_millisecond()]).await?.pop())
    }

    /// Deletes these calls and all that belongs to them. Their bytes remain until [`Self::scrub`].
    pub async fn delete(&self, ids: Vec<CallId>) -> Result<()> {
        self.run(move |connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for id in &ids {
                transaction.prepare_cached(ERASE_MENTIONS)?.execute([id.as_str()])?;
                transaction.execute("DELETE FROM calls WHERE id = ?", [id.as_str()])?;
            }
            Ok(transaction.commit()?)
        })
        .await
    }

    /// Leaves nothing of what was deleted in the file or in its write-ahead log.
    pub async fn scrub(&self) -> Result<()> {
        let is_busy = self.run(|connection| {
            // `secure_delete` misses the copies that a row leaves when it moves between pages.
            connection.execute_batch("VACUUM")?;
            Ok(connection
                .query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))?)
        });
        ensure!(
            !is_busy.await?,
            "Another program is reading the database, so deleted calls are still in its log. \
             Close it, and run `ghost forget` again."
        );
        Ok(())
    }
}
