//! Each call's one follow-up SMS.

use anyhow::Result;
use ghost_copilot::sms::FollowUp;
use rusqlite::{OptionalExtension, params};

use super::{CallId, Store, begin};

impl Store {
    /// Reads a call's follow-up, lets `change` decide, and saves the result, all in one
    /// transaction that is on the disk before this returns.
    pub async fn with_follow_up<T: Send + 'static>(
        &self,
        id: &CallId,
        change: impl FnOnce(&mut FollowUp) -> T + Send + 'static,
    ) -> Result<T> {
        let id = id.clone();
        self.run(move |connection| {
            connection.pragma_update(None, "synchronous", "FULL")?;
            let result = update(connection, &id, change);
            connection.pragma_update(None, "synchronous", "NORMAL")?;
            result
        })
        .await
    }

    pub async fn follow_up(&self, id: &CallId) -> Result<FollowUp> {
        let id = id.clone();
        self.run(move |connection| read(connection, &id)).await
    }
}

fn update<T>(
    connection: &mut rusqlite::Connection,
    id: &CallId,
    change: impl FnOnce(&mut FollowUp) -> T,
) -> Result<T> {
    let transaction = begin(connection)?;
    let before = read(&transaction, id)?;
    let mut follow_up = before.clone();
    let decision = change(&mut follow_up);
    if follow_up != before {
        transaction.execute(
            "INSERT OR REPLACE INTO messages VALUES (?, ?)",
            params![id.as_str(), serde_json::to_string(&follow_up)?],
        )?;
    }
    transaction.commit()?;
    Ok(decision)
}

fn read(connection: &rusqlite::Connection, id: &CallId) -> Result<FollowUp> {
    let sql = "SELECT record FROM messages WHERE call_id = ?";
    let json: Option<String> =
        connection.query_row(sql, [id.as_str()], |row| row.get(0)).optional()?;
    Ok(json.map(|json| serde_json::from_str(&json)).transpose()?.unwrap_or_default())
}
