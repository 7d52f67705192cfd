//! SQLite: every call and its event log.

mod calls;
mod devices;
mod handoffs;
mod history;
mod links;
mod messages;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

pub use self::calls::{CallId, CallRow, NoSuchCall};
pub use self::devices::{DeviceRow, TokenDigest};
pub use self::links::LinkClaim;

/// Applied in order. `PRAGMA user_version` counts those applied; a released one never changes.
const MIGRATIONS: &[&str] = &[
    concat!(
        include_str!("migrations/001/calls.sql"),
        include_str!("migrations/001/links.sql"),
        include_str!("migrations/001/handoffs.sql")
    ),
    include_str!("migrations/002/devices.sql"),
];

/// Outwaits another `ghost` command's write, but not a lock that someone has left held.
const BUSY_TIMEOUT: Duration = Duration::from_secs(1);

const DAMAGED: &str = "Ghost's database is damaged, or is some other file. Restore it from a backup, \
                       or move it aside to begin a new one";

#[derive(Clone)]
pub struct Store(Arc<Mutex<Connection>>);

impl Store {
    /// Creates or upgrades the database. One from a newer release is refused untouched.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            if let Some(folder) = path.parent() {
                std::fs::create_dir_all(folder)?;
            }
            // SQLite gives its log files the mode of this one.
            crate::config::open_private(path)?;
        }
        let connection = connect(path)
            .map_err(|error| if is_damage(&error) { error.context(DAMAGED) } else { error })
            .with_context(|| format!("Cannot open {}", path.display()))?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// Runs a query off the async threads.
    async fn run<T: Send + 'static>(
        &self,
        query: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = Arc::clone(&self.0);
        let result = tokio::task::spawn_blocking(move || query(&mut connection.lock())).await?;
        result.map_err(|error| match is_damage(&error) {
            true => error.context(DAMAGED),
            false => error.context(
                "Ghost cannot use its database; check the disk, and that nothing locks it",
            ),
        })
    }
}

fn connect(path: &Path) -> Result<Connection> {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    let has_log = Path::new(&log).exists();
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // Closing would otherwise fold a newer release's log into its file.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
    let outdated = schema_version(&connection)? < MIGRATIONS.len();
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
         PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
         PRAGMA cache_size = -256;",
    )?;
    if outdated {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Read again under the lock: another process may have got here first.
        for migration in &MIGRATIONS[schema_version(&transaction)?..] {
            transaction.execute_batch(migration).map_err(|error| match error {
                // Its text would quote the whole migration.
                rusqlite::Error::SqlInputError { msg, .. } => {
                    anyhow!("it is another program's ({msg}). Set `db` to a new file")
                }
                other => other.into(),
            })?;
        }
        transaction.pragma_update(None, "user_version", MIGRATIONS.len() as i64)?;
        transaction.commit()?;
    }
    Ok(connection)
}

fn schema_version(connection: &Connection) -> Result<usize> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version as usize > MIGRATIONS.len() {
        bail!(
            "a newer Ghost Call wrote it (format {version}; this one reads up to {}). \
             Upgrade ghost. The file was left untouched",
            MIGRATIONS.len()
        );
    }
    Ok(version as usize)
}

fn is_damage(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}
