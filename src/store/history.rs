//! Listing calls. "Newest" is always by the order in which they were stored, never by the clock.

use anyhow::Result;
use ghost_policy::Number;
use jiff::Timestamp;

use super::{CallRow, Store};

impl Store {
    /// Newest first.
    pub async fn all(&self) -> Result<Vec<CallRow>> {
        self.calls("ORDER BY position DESC", []).await
    }

    pub async fn latest(&self) -> Result<Option<CallRow>> {
        Ok(self.calls("ORDER BY position DESC LIMIT 1", []).await?.pop())
    }

    /// Calls that no gateway saw through to their end.
    pub async fn unfinished(&self) -> Result<Vec<CallRow>> {
        self.calls("WHERE NOT complete ORDER BY position", []).await
    }

    /// The latest few calls with this number, newest first.
    pub async fn calls_with(&self, number: &Number) -> Result<Vec<CallRow>> {
        let clause = "WHERE party = ? ORDER BY position DESC LIMIT 20";
        self.calls(clause, [number.e164().to_owned()]).await
    }

    pub async fn begun_before(&self, time: Timestamp) -> Result<Vec<CallRow>> {
        self.calls("WHERE started_at < ?", [time.as_millisecond()]).await
    }

    pub async fn first_since(&self, time: Timestamp) -> Result<Option<CallRow>> {
        let clause = "WHERE started_at >= ? ORDER BY started_at LIMIT 1";
        Ok(self.calls(clause, [time.as_millisecond()]).await?.pop())
    }
}
