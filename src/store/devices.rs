//! Paired browsers, and the links that pair them. Tokens are stored hashed.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Row, params};

use super::{Store, begin};

pub type TokenDigest = [u8; 32];

#[derive(Clone)]
pub struct DeviceRow {
    pub id: String,
    pub name: String,
    pub paired_at: Timestamp,
    pub seen_at: Timestamp,
}

const SELECT: &str = "SELECT id, name, paired_at, seen_at FROM devices";

impl Store {
    /// Takes the place of any invitation that is still open.
    pub async fn invite(&self, invitation: TokenDigest) -> Result<()> {
        self.run(move |connection| {
            let transaction = begin(connection)?;
            transaction.execute("DELETE FROM invitations", [])?;
            let row = params![invitation, Timestamp::now().as_millisecond()];
            transaction.execute("INSERT INTO invitations VALUES (?, ?)", row)?;
            Ok(transaction.commit()?)
        })
        .await
    }

    /// Spends an invitation on a new device. False if there is none that is younger than `life`.
    pub async fn pair(
        &self,
        invitation: TokenDigest,
        life: SignedDuration,
        device: DeviceRow,
        token: TokenDigest,
    ) -> Result<bool> {
        self.run(move |connection| {
            let now = device.paired_at.as_millisecond();
            let transaction = begin(connection)?;
            let spent = transaction.execute(
                "DELETE FROM invitations WHERE digest = ? AND abs(made_at - ?) < ?",
                params![invitation, now, life.as_millis() as i64],
            )?;
            if spent == 1 {
                let row = params![device.id, device.name, token, now];
                transaction.execute("INSERT INTO devices VALUES (?1, ?2, ?3, ?4, ?4)", row)?;
            }
            transaction.commit()?;
            Ok(spent == 1)
        })
        .await
    }

    pub async fn device(&self, token: TokenDigest) -> Result<Option<DeviceRow>> {
        self.run(move |connection| {
            let mut query = connection.prepare_cached(&format!("{SELECT} WHERE digest = ?"))?;
            query.query_and_then([token], read_device)?.next().transpose()
        })
        .await
    }

    /// Oldest first.
    pub async fn devices(&self) -> Result<Vec<DeviceRow>> {
        self.run(|connection| {
            let mut query = connection.prepare(&format!("{SELECT} ORDER BY paired_at"))?;
            query.query_and_then([], read_device)?.collect()
        })
        .await
    }

    pub async fn mark_seen(&self, id: String) -> Result<()> {
        self.run(move |connection| {
            let row = params![Timestamp::now().as_millisecond(), id];
            connection.execute("UPDATE devices SET seen_at = ? WHERE id = ?", row)?;
            Ok(())
        })
        .await
    }

    /// False if there is no such device.
    pub async fn unpair(&self, id: String) -> Result<bool> {
        self.run_making_room(move |connection| {
            Ok(connection.execute("DELETE FROM devices WHERE id = ?", [&id])? == 1)
        })
        .await
    }
}

fn read_device(row: &Row<'_>) -> Result<DeviceRow> {
    Ok(DeviceRow {
        id: row.get(0)?,
        name: row.get(1)?,
        paired_at: Timestamp::from_millisecond(row.get(2)?)?,
        seen_at: Timestamp::from_millisecond(row.get(3)?)?,
    })
}
