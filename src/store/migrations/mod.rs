//! Brings a database up to date. `PRAGMA user_version` counts the steps that it has had.

mod secrets;

use anyhow::{Result, anyhow, ensure};
use rusqlite::Connection;

use super::begin;

/// A released step never changes.
const STEPS: &[fn(&Connection) -> Result<()>] = &[first, second, third];

fn first(connection: &Connection) -> Result<()> {
    apply(connection, include_str!("001/calls.sql"))?;
    apply(connection, include_str!("001/links.sql"))?;
    apply(connection, include_str!("001/handoffs.sql"))
}

fn second(connection: &Connection) -> Result<()> {
    apply(connection, include_str!("002/calls.sql"))?;
    apply(connection, include_str!("002/devices.sql"))?;
    apply(connection, include_str!("002/memory.sql"))?;
    secrets::take_out(connection)
}

fn third(connection: &Connection) -> Result<()> {
    apply(connection, include_str!("003/commitments.sql"))
}

/// An error for a database from a newer release.
pub fn is_outdated(connection: &Connection) -> Result<bool> {
    Ok(version(connection)? < STEPS.len())
}

pub fn upgrade(connection: &mut Connection) -> Result<()> {
    let transaction = begin(connection)?;
    // Read again under the lock: another process may have got here first.
    STEPS[version(&transaction)?..].iter().try_for_each(|step| step(&transaction))?;
    transaction.pragma_update(None, "user_version", STEPS.len() as i64)?;
    Ok(transaction.commit()?)
}

fn apply(connection: &Connection, sql: &str) -> Result<()> {
    connection.execute_batch(sql).map_err(|error| match error {
        // Its text would quote the whole migration.
        rusqlite::Error::SqlInputError { msg, .. } => {
            anyhow!("it is another program's ({msg}). Set `db` to a new file")
        }
        other => other.into(),
    })
}

fn version(connection: &Connection) -> Result<usize> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(
        version as usize <= STEPS.len(),
        "a newer Ghost Call wrote it (format {version}; this one reads up to {}). \
         Upgrade ghost. The file was left untouched",
        STEPS.len()
    );
    Ok(version as usize)
}
