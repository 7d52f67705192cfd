//! One-time page links, stored hashed.

use anyhow::Result;
use ghost_copilot::call::Side;
use rusqlite::{OptionalExtension, params};

use super::{CallId, Store};
use crate::web::Seat;

impl Store {
    pub async fn seat(&self, id: &CallId, side: Side) -> Result<Option<Seat>> {
        let id = id.clone();
        self.run(move |connection| {
            let sql = "SELECT minted_at, holder FROM links WHERE call_id = ? AND side = ?";
            let seat = connection.query_row(sql, [id.as_str(), side.name()], |row| {
                Ok(Seat { minted_at: row.get(0)?, holder: row.get(1)? })
            });
            Ok(seat.optional()?)
        })
        .await
    }

    /// Does nothing if a newer link has been used meanwhile.
    pub async fn save_seat(&self, id: &CallId, side: Side, seat: Seat) -> Result<()> {
        let id = id.clone();
        self.run(move |connection| {
            connection.execute(
                "INSERT INTO links VALUES (?1, ?2, ?3, ?4)
                 ON CONFLICT DO UPDATE SET minted_at = ?3, holder = ?4 WHERE minted_at < ?3",
                params![id.as_str(), side.name(), seat.minted_at, seat.holder],
            )?;
            Ok(())
        })
        .await
    }
}
