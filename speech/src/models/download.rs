//! Downloads that resume, are checked, and appear whole or not at all.

use std::error::Error;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::{Client, StatusCode, header};
use sha2::{Digest, Sha256};
use tokio::fs;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{Pinned, size};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// Long, because a mirror may fetch a whole file before it sends the first byte.
const STALL_TIMEOUT: Duration = Duration::from_secs(120);
/// Failures in a row that brought no new bytes. A connection that breaks after some is resumed.
const MAX_FRUITLESS_TRIES: u32 = 3;
const RETRY_PAUSE: Duration = Duration::from_millis(250);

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
    source: &str,
    files: &[Pinned],
    folder: &Path,
    mut progress: impl FnMut(u64, u64) + Send,
) -> Result<(), FetchError> {
    let total = files.iter().map(|file| file.bytes).sum();
    // Measured on disk, so that it also follows another process's download.
    let mut report = || {
        let done = |file: &Pinned| match file.is_in(folder) {
            true => file.bytes,
            false => size(&file.partial(folder)).min(file.bytes),
        };
        progress(files.iter().map(done).sum(), total);
    };
    let _lock = lock(folder, &mut report).await.map_err(disk(folder))?;
    for file in files.iter().filter(|file| !file.is_in(folder)) {
        let download = Download { url: format!("{source}/{}", file.name), file, folder };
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
    url: String,
    file: &'a Pinned,
    folder: &'a Path,
}

impl Download<'_> {
    async fn run(&self, report: &mut (impl FnMut() + Send)) -> Result<(), FetchError> {
        // Fails only when a provider is installed already, which serves as well.
        #[allow(deprecated, reason = "the other provider needs more than a C compiler to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder()
            .user_agent(concat!("ghost-call/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(STALL_TIMEOUT)
            .build()
            .map_err(|error| self.network(error))?;

        let (mut furthest, mut fruitless) = (self.received(), 0);
        while self.received() < self.file.bytes {
            let Err(error) = self.receive(&client, report).await else { break };
            fruitless = if self.received() > furthest { 0 } else { fruitless + 1 };
            furthest = furthest.max(self.received());
            let passing = matches!(
                error,
                FetchError::Network { .. } | FetchError::Refused { status: 429 | 500.., .. }
            );
            if !passing || fruitless == MAX_FRUITLESS_TRIES {
                return Err(error);
            }
            tokio::time::sleep(RETRY_PAUSE * fruitless).await;
        }
        match self.publish().await.map_err(disk(self.folder))? {
            true => Ok(()),
            false => Err(FetchError::Checksum { file: self.file.name }),
        }
    }

    async fn receive(
        &self,
        client: &Client,
        report: &mut (impl FnMut() + Send),
    ) -> Result<(), FetchError> {
        let mut request = client.get(&self.url);
        if self.received() > 0 {
            request = request.header(header::RANGE, format!("bytes={}-", self.received()));
        }
        let mut response = request.send().await.map_err(|error| self.network(error))?;
        let mut length = match response.status() {
            StatusCode::PARTIAL_CONTENT => self.received(),
            StatusCode::OK => 0,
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

    /// Gives the file its real name if its checksum is right, and deletes it if not.
    async fn publish(&self) -> io::Result<bool> {
        let path = self.file.partial(self.folder);
        let mut partial = fs::OpenOptions::new().read(true).write(true).open(&path).await?;
        let (mut hash, mut block) = (Sha256::new(), vec![0; 1 << 20]);
        while let read @ 1.. = partial.read(&mut block).await? {
            hash.update(&block[..read]);
        }
        partial.sync_all().await?;
        drop(partial);
        if hex::encode(hash.finalize()) != self.file.sha256 {
            return fs::remove_file(&path).await.map(|()| false);
        }
        fs::rename(&path, self.folder.join(self.file.name)).await.map(|()| true)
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

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::sync::mpsc::{Receiver, channel};

    use super::*;

    /// The checksum is that of `abc`.
    const FILE: [Pinned; 1] = [Pinned {
        name: "model",
        bytes: 3,
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    }];

    /// A hub that gives each reply once: a status, the length it claims, and a body. Also
    /// returns the range that each request asked for.
    fn hub(replies: &'static [(u16, usize, &str)]) -> (String, Receiver<String>) {
        let (listener, (asked, ranges)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
        let address = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for (status, length, body) in replies {
                let (mut socket, _) = listener.accept().unwrap();
                let head = BufReader::new(&socket).lines().map_while(Result::ok);
                let head = head.take_while(|line| !line.is_empty());
                let range = head.filter_map(|line| Some(line.strip_prefix("range: ")?.to_owned()));
                let _ = asked.send(range.collect());
                let head = format!("connection: close\r\ncontent-length: {length}");
                let _ = write!(socket, "HTTP/1.1 {status} \r\n{head}\r\n\r\n{body}");
            }
        });
        (address, ranges)
    }

    #[tokio::test]
    async fn a_download_recovers_or_says_why_not() {
        type Case =
            (&'static str, &'static [(u16, usize, &'static str)], &'static str, &'static str);
        // What was left on disk, the hub's replies, the ranges asked for, and the outcome.
        let cases: [Case; 8] = [
            ("", &[(200, 3, "abc")], "", "abc"),
            ("", &[(200, 3, "a"), (503, 0, ""), (206, 2, "bc")], " bytes=1- bytes=1-", "abc"),
            ("ab", &[(200, 3, "abc")], "bytes=2-", "abc"),
            ("xy", &[(206, 1, "c"), (200, 3, "abc")], "bytes=2- ", "abc"),
            ("", &[(200, 3, "abd")], "", "checksum"),
            ("", &[(200, 9, "abcdefghi")], "", "checksum"),
            ("", &[(404, 0, "")], "", "answered 404"),
            ("", &[(200, 3, ""); 3], "  ", "check the connection"),
        ];
        for (left, replies, asked, wanted) in cases {
            let (folder, (source, ranges)) = (tempfile::tempdir().unwrap(), hub(replies));
            let (folder, mut progress) = (folder.path(), (0, 0));
            std::fs::write(FILE[0].partial(folder), left).unwrap();
            let outcome = all(&source, &FILE, folder, |done, total| progress = (done, total)).await;

            assert_eq!(ranges.try_iter().collect::<Vec<_>>().join(" "), asked, "{replies:?}");
            let kept = std::fs::read_to_string(folder.join("model")).ok();
            match outcome {
                Ok(()) => assert_eq!((kept.as_deref(), progress), (Some(wanted), (3, 3))),
                Err(error) => {
                    assert!(kept.is_none() && error.to_string().contains(wanted), "{error}")
                }
            }
        }
    }

    #[tokio::test]
    async fn two_fetches_at_once_download_once() {
        let (folder, (source, ranges)) = (tempfile::tempdir().unwrap(), hub(&[(200, 3, "abc"); 2]));
        let fetch = || all(&source, &FILE, folder.path(), |_, _| {});
        tokio::try_join!(fetch(), fetch()).unwrap();
        assert_eq!(ranges.try_iter().count(), 1);
    }
}
