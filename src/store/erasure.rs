//! Erasing calls, with all that is derived from them, down to the last byte.

use anyhow::{Result, ensure};
use rusqlite::Connection;
use serde_json::json;

use super::space::may_lack_room;
use super::{CallId, Store, begin};

/// A call opens by recalling the last with that party, and a hint may repeat what it recalled.
const ERASE_DERIVED_ROWS: &str = "
    WITH gone AS (SELECT party, min(position) AS position FROM calls
                  WHERE id IN (SELECT value FROM json_each(?)) GROUP BY party)
    DELETE FROM events
    WHERE call_id IN (SELECT later.id FROM gone JOIN calls AS later USING (party)
                      WHERE later.position > gone.position)
      AND CASE WHEN json_valid(record) THEN
              record ->> 'type' IN ('notice', 'hint') AND record ->> 'text' LIKE 'last time%'
              OR record ->> 'kind' = 'last_time'
          END";

impl Store {
    /// Deletes these calls and all that belongs to them. Their bytes remain until [`Self::scrub`].
    pub async fn delete(&self, ids: Vec<CallId>) -> Result<()> {
        let ids: Vec<_> = ids.iter().map(CallId::to_string).collect();
        self.run_making_room(move |connection| {
            let transaction = begin(connection)?;
            erase_derived_rows(&transaction, &ids)?;
            let sql = "DELETE FROM calls WHERE id IN (SELECT value FROM json_each(?))";
            transaction.execute(sql, [json!(ids).to_string()])?;
            transaction.execute("INSERT INTO unscrubbed VALUES (1)", [])?;
            Ok(transaction.commit()?)
        })
        .await
    }

    /// Leaves nothing of what was deleted in the file or in its write-ahead log.
    pub async fn scrub(&self) -> Result<()> {
        ensure!(
            self.run_making_room(scrub).await?,
            "Another program is reading the database, so what was deleted is still in its log. \
             Close it, and run `ghost forget` again."
        );
        Ok(())
    }
}

pub fn erase_derived_rows(connection: &Connection, ids: &[String]) -> Result<()> {
    connection.prepare_cached(ERASE_DERIVED_ROWS)?.execute([json!(ids).to_string()])?;
    Ok(())
}

/// Does the scrub that an upgrade needs, or that a crash cut short. If it cannot be done now, it is
/// tried again at the next opening.
pub fn finish_scrubbing(connection: &mut Connection) {
    let sql = "SELECT EXISTS (SELECT * FROM unscrubbed)";
    if connection.query_row(sql, [], |row| row.get(0)) == Ok(true)
        && let Err(error) = scrub(connection)
    {
        tracing::warn!("cannot finish erasing from the database: {error:#}");
    }
}

/// False if a reader keeps the log from being emptied.
fn scrub(connection: &mut Connection) -> Result<bool> {
    // The index only marks a call as deleted until it is rewritten.
    match connection.execute_batch("INSERT INTO search (search) VALUES ('optimize')") {
        Ok(()) => {}
        Err(error) => drop_index(connection, error.into())?,
    }
    // `secure_delete` misses the copies that a row leaves when it moves between pages.
    connection.execute_batch("VACUUM")?;
    let is_busy: bool =
        connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    if !is_busy {
        connection.execute("DELETE FROM unscrubbed", [])?;
    }
    Ok(!is_busy)
}

/// With no room for a second copy of the index, it is thrown away, to be built again later.
fn drop_index(connection: &mut Connection, cause: anyhow::Error) -> Result<()> {
    if !may_lack_room(&cause) {
        return Err(cause);
    }
    let transaction = begin(connection)?;
    transaction.execute_batch(
        "UPDATE calls SET is_indexed = 0; INSERT INTO search (search) VALUES ('delete-all')",
    )?;
    Ok(transaction.commit()?)
}
