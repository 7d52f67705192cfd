//! Which calls have been handed to Hermes.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::{CallId, Store};

impl Store {
    /// Records that a call is about to be handed off. False if it has been already.
    pub async fn claim_handoff(&self, id: &CallId) -> Result<bool> {
        let id = id.clone();
        self.run(move |connection| {
            let row = params![id.as_str(), Timestamp::now().as_millisecond()];
            Ok(connection.execute("INSERT OR IGNORE INTO handoffs VALUES (?, ?)", row)? == 1)
        })
        .await
    }

    /// Takes a claim back, when Hermes is known not to have the call.
    pub async fn release_handoff(&self, id: &CallId) -> Result<()> {
        let id = id.clone();
        self.run(move |connection| {
            connection.execute("DELETE FROM handoffs WHERE call_id = ?", [id.as_str()])?;
            Ok(())
        })
        .await
    }
}
