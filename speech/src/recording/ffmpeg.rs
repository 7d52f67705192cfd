//! Reading, through `ffmpeg`, what Ghost has no decoder for.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

/// Only those that hold their own audio. A playlist could name any other file or address.
const CONTAINERS: &str =
    "aac,ac3,aiff,amr,asf,au,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav";

/// A file's first audio track as a WAV stream. Nothing is written to the disk.
pub struct Conversion {
    ffmpeg: Child,
    output: ChildStdout,
}

impl Conversion {
    /// Fails with `NotFound` when `ffmpeg` is not on `PATH`.
    pub fn start(path: &Path) -> io::Result<Self> {
        // Without the scheme, a name with a colon in it would be taken for an address.
        let mut input = OsString::from("file:");
        input.push(path);
        let mut ffmpeg = Command::new("ffmpeg")
            .args(["-nostdin", "-protocol_whitelist", "file", "-format_whitelist", CONTAINERS])
            .arg("-i")
            .arg(input)
            // AMR leaves its silences out, and they have to be put back.
            .args(["-af", "aresample=async=1"])
            .args(["-map", "0:a:0", "-map_metadata", "-1", "-f", "wav", "pipe:1"])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let output = ffmpeg.stdout.take().ok_or(ErrorKind::BrokenPipe)?;
        Ok(Self { ffmpeg, output })
    }
}

impl Read for Conversion {
    /// A conversion that broke off must not pass for a short recording.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.output.read(buffer)?;
        if read == 0 && !buffer.is_empty() && !self.ffmpeg.wait()?.success() {
            return Err(io::Error::other("ffmpeg stopped part of the way through"));
        }
        Ok(read)
    }
}

impl Drop for Conversion {
    fn drop(&mut self) {
        let _ = self.ffmpeg.kill();
        let _ = self.ffmpeg.wait();
    }
}
