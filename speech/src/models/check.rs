//! Checksums that are worked out again only when a file has changed.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Pinned;

/// Stands in for the records on disk where the folder is read-only.
static RECORDS: Mutex<BTreeMap<PathBuf, Record>> = Mutex::new(BTreeMap::new());

/// Why a model cannot be used as it lies.
#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    #[error("{} has not been downloaded", path.display())]
    Missing { path: PathBuf },
    #[error("{} is damaged, and must be downloaded again", path.display())]
    Damaged { path: PathBuf },
    #[error("cannot read {}: {cause}; check who may read it", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
}

/// The checksum that a file had when it had this stamp. It is kept beside the file.
#[derive(Clone, Deserialize, Serialize)]
struct Record {
    stamp: Stamp,
    sha256: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
struct Stamp {
    bytes: u64,
    modified: SystemTime,
}

impl Pinned {
    /// Reads the whole file if it has changed since the last check.
    pub(super) fn check(&self, folder: &Path) -> Result<(), CheckError> {
        let path = folder.join(self.name);
        match self.matches(&path) {
            Ok(true) => Ok(()),
            Ok(false) => Err(CheckError::Damaged { path }),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Err(CheckError::Missing { path }),
            Err(cause) => Err(CheckError::Unreadable { path, cause }),
        }
    }

    /// Whether the file passed its last check and has not changed since.
    pub(super) fn has_passed(&self, folder: &Path) -> bool {
        let path = folder.join(self.name);
        let stamp = path.metadata().and_then(Stamp::of).ok();
        stamp.and_then(|stamp| recall(&path, stamp)).is_some_and(|sha256| sha256 == self.sha256)
    }

    pub(super) fn seems_sound(&self, folder: &Path) -> bool {
        let path = folder.join(self.name);
        path.metadata().and_then(Stamp::of).is_ok_and(|stamp| {
            stamp.bytes == self.bytes && recall(&path, stamp).is_none_or(|sum| sum == self.sha256)
        })
    }

    /// Gives a download its real name if its checksum is right, and deletes it if not.
    pub(super) fn publish(&self, folder: &Path) -> io::Result<bool> {
        let (partial, path) = (self.partial(folder), folder.join(self.name));
        File::options().write(true).open(&partial)?.sync_all()?;
        let record = Record::measure(&partial)?;
        if record.sha256 != self.sha256 {
            return fs::remove_file(&partial).map(|()| false);
        }
        fs::rename(&partial, &path)?;
        remember(&path, record);
        Ok(true)
    }

    fn matches(&self, path: &Path) -> io::Result<bool> {
        let stamp = Stamp::of(path.metadata()?)?;
        if stamp.bytes != self.bytes {
            return Ok(false);
        }
        if let Some(sha256) = recall(path, stamp) {
            return Ok(sha256 == self.sha256);
        }
        let record = Record::measure(path)?;
        let matches = record.sha256 == self.sha256;
        remember(path, record);
        Ok(matches)
    }
}

impl Record {
    fn measure(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        // Taken first, so that a change during the reading outdates the record.
        let stamp = Stamp::of(file.metadata()?)?;
        let (mut hash, mut block) = (Sha256::new(), vec![0; 1 << 20]);
        while let read @ 1.. = file.read(&mut block)? {
            hash.update(&block[..read]);
        }
        Ok(Self { stamp, sha256: hex::encode(hash.finalize()) })
    }
}

impl Stamp {
    fn of(file: Metadata) -> io::Result<Self> {
        Ok(Self { bytes: file.len(), modified: file.modified()? })
    }
}

fn recall(path: &Path, stamp: Stamp) -> Option<String> {
    let is_current = |record: &Record| record.stamp == stamp;
    let from_disk = || serde_json::from_slice(&fs::read(record_path(path)).ok()?).ok();
    let in_memory = records().get(path).cloned().filter(is_current);
    Some(in_memory.or_else(from_disk).filter(is_current)?.sha256)
}

fn remember(path: &Path, record: Record) {
    // A record that is missing or torn costs only another reading.
    if let Ok(json) = serde_json::to_vec(&record) {
        let _ = fs::write(record_path(path), json);
    }
    records().insert(path.to_owned(), record);
}

fn record_path(path: &Path) -> PathBuf {
    path.with_added_extension("checked")
}

fn records() -> MutexGuard<'static, BTreeMap<PathBuf, Record>> {
    RECORDS.lock().unwrap_or_else(PoisonError::into_inner)
}
