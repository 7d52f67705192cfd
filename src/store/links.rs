//! One-time page links, stored hashed.

use anyhow::Result;
use ghost_copilot::call::Side;
use rusqlite::{OptionalExtension, params};

use super::{CallId, Store};

/// Who has joined one side of a call.
#[derive(Clone, Copy)]
pub struct LinkClaim {
    /// When their link was made, in Unix milliseconds.
    pub minted_at: i64,
    /// A digest of that link and of their tab's key.
    pub holder: [u8; 32],
}

impl Store {
    pub async fn claim(&self, id: &CallId, side: Side) -> Result<Option<LinkClaim>> {
        let id = id.clone();
        self.run(move |connection| {
            let sql = "SELECT minted_at, holder FROM links WHERE call_id = ? AND side = ?";
            let claim = connection.query_row(sql, [id.as_str(), side.name()], |row| {
                Ok(LinkClaim { minted_at: row.get(0)?, holder: row.get(1)? })
            });
            Ok(claim.optional()?)
        })
        .await
    }

    /// Does nothing if a newer link has been used meanwhile.
    pub async fn save_claim(&self, id: &CallId, side: Side, claim: LinkClaim) -> Result<()> {
        let id = id.clone();
        self.run(move |connection| {
            connection.execute(
                "INSERT INTO links VALUES (?1, ?2, ?3, ?4)
                 ON CONFLICT DO UPDATE SET minted_at = ?3, holder = ?4 WHERE minted_at < ?3",
                params![id.as_str(), side.name(), claim.minted_at, claim.holder],
            )?;
            Ok(())
        })
        .await
    }
}
