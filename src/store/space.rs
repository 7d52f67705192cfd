//! Room that is kept back, so that a full disk still takes a summary and still lets the user forget.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, ErrorCode};

use super::{Store, error_code};

/// Many times the outline of a call, with the pages of the write-ahead log that it takes.
const RESERVE_BYTES: usize = 1024 * 1024;

/// A file of no meaning beside the database.
#[derive(Clone)]
pub struct Reserve(PathBuf);

impl Reserve {
    pub fn beside(database: &Path) -> Self {
        let mut path = database.as_os_str().to_owned();
        path.push("-reserve");
        Self(path.into())
    }

    /// Takes the room if all of it is there.
    pub fn fill(&self) {
        if self.0.exists() {
            return;
        }
        // Zeros would take no room on a disk that compresses. These bytes are never text.
        let mut bytes = vec![0_u8; RESERVE_BYTES];
        rand::fill(&mut bytes[..]);
        bytes.iter_mut().for_each(|byte| *byte |= 0x80);
        let file = crate::config::open_private(&self.0);
        if file.and_then(|mut file| Ok(file.write_all(&bytes)?)).is_err() {
            self.release();
        }
    }

    /// Whether there was any room to give back.
    pub fn release(&self) -> bool {
        std::fs::remove_file(&self.0).is_ok()
    }
}

impl Store {
    /// Runs a change that erases something, and so must work on a full disk.
    pub(super) async fn run_making_room<T: Send + 'static>(
        &self,
        change: impl Fn(&mut Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let reserve = self.reserve.clone();
        self.run(move |connection| match change(connection) {
            Err(error) if may_lack_room(&error) => {
                reserve.release();
                in_place(connection, change).inspect(|_| reserve.fill())
            }
            other => other,
        })
        .await
    }
}

pub fn is_disk_full(error: &anyhow::Error) -> bool {
    error_code(error) == Some(ErrorCode::DiskFull)
}

/// A quota, or a file that cannot be made or grown, is not reported as a full disk.
pub fn may_lack_room(error: &anyhow::Error) -> bool {
    use ErrorCode::{CannotOpen, DiskFull, SystemIoFailure};
    matches!(error_code(error), Some(DiskFull | SystemIoFailure | CannotOpen))
}

/// The write-ahead log needs as much room as is changed, which for a scrub is the whole database.
/// So the pages are overwritten where they lie, with no log.
fn in_place<T>(
    connection: &mut Connection,
    change: impl Fn(&mut Connection) -> Result<T>,
) -> Result<T> {
    connection.execute_batch("PRAGMA journal_mode = MEMORY")?;
    let result = change(connection);
    connection.execute_batch("PRAGMA journal_mode = WAL")?;
    result
}
