//! Downloads that resume, are checked, and appear whole or not at all.

use std::error::Error;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::StatusCode;
use tokio::fs;
use tokio::io::AsyncWriteExt;

use super::Pinned;
use super::hub::{self, Hub};

/// Failures in a row that brought no new bytes. A connection that breaks after some is resumed.
const MAX_FRUITLESS_TRIES: u32 = 3;
const RETRY_PAUSE: Duration = Duration::from_millis(250);
/// Hugging Face counts requests in windows of five minutes.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// For a rate limit that does not say when it ends.
const USUAL_WAIT: Duration = Duration::from_secs(20);

/// Why a model could not be downloaded.
#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error(
        "cannot download {file}: {cause}; check the connection, or set HF_ENDPOINT to a mirror, \
         and try again (the download resumes)"
    )]
    Network { file: &'static str, cause: String },
    #[error(
        "the model hub answered {status} for {file}; try again later, or set HF_ENDPOINT to \
         a mirror that has it"
    )]
    Refused { file: &'static str, status: u16 },
    #[error(
        "the model hub limits downloads from this address; try again in {} s, or set HF_TOKEN \
         to a Hugging Face token, which allows more",
        wait.as_secs()
    )]
    RateLimited { wait: Duration },
    #[error(
        "{file} did not match its checksum and was thrown away; try again, and if it happens \
         again check HF_ENDPOINT and any proxy"
    )]
    Checksum { file: &'static str },
    #[error(
        "cannot write to {}: {cause}; free some space, or choose another folder for models",
        folder.display()
    )]
    Disk { folder: PathBuf, cause: io::Error },
}

pub(super) async fn all(
    hub: &Hub,
    location: &str,
    files: &[Pinned],
    folder: &Path,
    mut progress: impl FnMut(u64, u64) + Send,
) -> Result<(), FetchError> {
    if are_sound(files, folder).await {
        return Ok(());
    }
    let total = files.iter().map(|file| file.bytes).sum();
    // Measured on disk, so that it also follows another process's download.
    let mut report = || {
        let done = |file: &Pinned| match file.has_passed(folder) {
            true => file.bytes,
            false => size(&file.partial(folder)).min(file.bytes),
        };
        progress(files.iter().map(done).sum(), total);
    };
    let _lock = lock(folder, &mut report).await.map_err(disk(folder))?;
    for file in files {
        if are_sound(&[*file], folder).await {
            continue;
        }
        let download = Download { hub, path: format!("{location}/{}", file.name), file, folder };
        let resumed = download.received() > 0;
        match download.run(&mut report).await {
            // The fault may lie in what an earlier run left behind, which is gone now.
            Err(FetchError::Checksum { .. }) if resumed => download.run(&mut report).await?,
            outcome => outcome?,
        }
    }
    report();
    Ok(())
}

pub(super) async fn are_sound(files: &[Pinned], folder: &Path) -> bool {
    for file in files.iter().filter(|file| !file.has_passed(folder)) {
        if !matches!(blocking(file, folder, Pinned::check).await, Ok(Ok(()))) {
            return false;
        }
    }
    true
}

/// Keeps the reading of a whole file off the runtime's threads.
async fn blocking<T: Send + 'static>(
    file: &Pinned,
    folder: &Path,
    work: fn(&Pinned, &Path) -> T,
) -> io::Result<T> {
    let (file, folder) = (*file, folder.to_owned());
    Ok(tokio::task::spawn_blocking(move || work(&file, &folder)).await?)
}

/// The system releases the lock when its holder ends, however it ends.
async fn lock(folder: &Path, report: &mut (impl FnMut() + Send)) -> io::Result<File> {
    fs::create_dir_all(folder).await?;
    let file =
        File::options().create(true).write(true).truncate(false).open(folder.join(".lock"))?;
    loop {
        report();
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(RETRY_PAUSE).await,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

struct Download<'a> {
    hub: &'a Hub,
    path: String,
    file: &'a Pinned,
    folder: &'a Path,
}

impl Download<'_> {
    async fn run(&self, report: &mut (impl FnMut() + Send)) -> Result<(), FetchError> {
        let (mut furthest, mut fruitless) = (self.received(), 0);
        while self.received() < self.file.bytes {
            let Err(error) = self.receive(report).await else { break };
            fruitless = if self.received() > furthest { 0 } else { fruitless + 1 };
            furthest = furthest.max(self.received());
            let pause = match error {
                FetchError::RateLimited { wait } if wait <= LONGEST_WAIT => wait,
                FetchError::Network { .. } | FetchError::Refused { status: 500.., .. } => {
                    RETRY_PAUSE * fruitless
                }
                _ => return Err(error),
            };
            if fruitless == MAX_FRUITLESS_TRIES {
                return Err(error);
            }
            if matches!(error, FetchError::RateLimited { .. }) {
                tracing::warn!("the model hub limits downloads; waiting {} s", pause.as_secs());
            }
            tokio::time::sleep(pause).await;
        }
        match blocking(self.file, self.folder, Pinned::publish)
            .await
            .flatten()
            .map_err(disk(self.folder))?
        {
            true => Ok(()),
            false => Err(FetchError::Checksum { file: self.file.name }),
        }
    }

    async fn receive(&self, report: &mut (impl FnMut() + Send)) -> Result<(), FetchError> {
        let response = self.hub.get(&self.path, self.received()).await;
        let mut response = response.map_err(|error| self.network(error))?;
        let mut length = match response.status() {
            StatusCode::PARTIAL_CONTENT => self.received(),
            StatusCode::OK => 0,
            StatusCode::TOO_MANY_REQUESTS => {
                let wait = hub::wait_asked(response.headers()).unwrap_or(USUAL_WAIT);
                return Err(FetchError::RateLimited { wait });
            }
            status => {
                return Err(FetchError::Refused { file: self.file.name, status: status.as_u16() });
            }
        };
        let mut options = fs::OpenOptions::new();
        options.create(true).write(true).append(length > 0).truncate(length == 0);
        let partial = options.open(self.file.partial(self.folder)).await;
        let mut partial = partial.map_err(disk(self.folder))?;
        // Stopping past the pinned size keeps a wrong server from filling the disk.
        while length <= self.file.bytes
            && let Some(chunk) = response.chunk().await.map_err(|error| self.network(error))?
        {
            partial.write_all(&chunk).await.map_err(disk(self.folder))?;
            partial.flush().await.map_err(disk(self.folder))?;
            length += chunk.len() as u64;
            report();
        }
        Ok(())
    }

    fn received(&self) -> u64 {
        size(&self.file.partial(self.folder))
    }

    /// Keeps the innermost cause, which is the telling one, and not the address, which may hold
    /// a mirror's password.
    fn network(&self, error: reqwest::Error) -> FetchError {
        let error = error.without_url();
        let mut cause: &dyn Error = &error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        FetchError::Network { file: self.file.name, cause: cause.to_string() }
    }
}

fn disk(folder: &Path) -> impl Fn(io::Error) -> FetchError {
    move |cause| FetchError::Disk { folder: folder.to_owned(), cause }
}

fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |about| about.len())
}
