//! SQLite: every call and its event log, and what is remembered between calls.

mod calls;
mod commitments;
mod contacts;
mod corrections;
mod devices;
mod erasure;
mod facts;
mod handoffs;
mod history;
mod index;
mod links;
mod messages;
mod migrations;
mod space;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

pub use self::calls::{CallId, CallRow, Extent, NoSuchCall};
pub use self::commitments::{CommitmentRow, Reminder};
pub use self::contacts::Contact;
pub use self::corrections::{Corrected, Correction};
pub use self::devices::{DeviceRow, TokenDigest};
pub use self::facts::SavedFact;
pub use self::index::fold;
pub use self::links::LinkClaim;
use self::space::Reserve;
pub use self::space::is_disk_full;

/// Outwaits another `ghost` command's write, but not a lock that someone has left held.
const BUSY_TIMEOUT: Duration = Duration::from_secs(1);

const DAMAGED: &str = "Ghost's database is damaged, or is some other file. Restore it from a backup, \
                       or move it aside to begin a new one";

#[derive(Clone)]
pub struct Store {
    connection: Arc<Mutex<Connection>>,
    reserve: Reserve,
}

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
        let reserve = Reserve::beside(path);
        let connection = match connect(path) {
            // Even reading needs a little room, for the index of the write-ahead log.
            Err(error) if space::may_lack_room(&error) && reserve.release() => connect(path),
            other => other.inspect(|_| reserve.fill()),
        };
        let connection = connection
            .map_err(|error| if is_damage(&error) { error.context(DAMAGED) } else { error })
            .with_context(|| format!("Cannot open {}", path.display()))?;
        Ok(Self { connection: Arc::new(Mutex::new(connection)), reserve })
    }

    /// Runs a query off the async threads.
    async fn run<T: Send + 'static>(
        &self,
        query: impl FnOnce(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = Arc::clone(&self.connection);
        let result = tokio::task::spawn_blocking(move || query(&mut connection.lock())).await?;
        result.map_err(|error| {
            let advice = match &error {
                error if is_damage(error) => DAMAGED,
                error if is_disk_full(error) => "The disk is full. Free some space, and try again",
                _ => "Ghost cannot use its database; check the disk, and that nothing locks it",
            };
            error.context(advice)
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
    let outdated = migrations::is_outdated(&connection)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
         PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
         PRAGMA cache_size = -256;",
    )?;
    if outdated {
        migrations::upgrade(&mut connection)?;
    }
    erasure::finish_scrubbing(&mut connection);
    Ok(connection)
}

/// Takes the write lock at once. One that is upgraded later can fail without waiting.
fn begin(connection: &mut Connection) -> rusqlite::Result<Transaction<'_>> {
    connection.transaction_with_behavior(TransactionBehavior::Immediate)
}

fn error_code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code)
}

fn is_damage(error: &anyhow::Error) -> bool {
    matches!(error_code(error), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}
