//! Reading a recorded call from a file, a block at a time.

mod ffmpeg;
mod opus;
mod source;

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use symphonia::core::errors::Error as MediaError;
use symphonia::core::io::{MediaSource, ReadOnlySource};

use self::ffmpeg::Conversion;
use self::source::{Block, Source};
use crate::audio::RATES;
use crate::{LINE_RATE, Resampler, SPEECH_RATE};

/// An open audio file: WAV (PCM, float, mu-law, A-law, ADPCM), AIFF, MP3, M4A, FLAC, or Vorbis or
/// Opus in Ogg or WebM. Others, such as AMR and GSM, are read through `ffmpeg` if it is on `PATH`.
pub struct Recording {
    source: Source,
    /// One for each channel handed out.
    resamplers: Vec<Resampler>,
    rate: u32,
    duration: Option<Duration>,
    /// Decoded ahead, since only decoding tells the true rate and channels. `None` at the end.
    next: Option<Block>,
}

/// Why a recording cannot be read. The caller knows the file's name and adds it.
#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    #[error("cannot read the file: {0}")]
    Io(#[from] io::Error),
    #[error(
        "not a kind of audio that Ghost reads, or an unfinished file; save it as WAV, MP3, M4A, \
         FLAC or Ogg"
    )]
    Unsupported,
    #[error(
        "not a kind of audio that Ghost reads by itself; for AMR, 3GP, GSM and other video, \
         install ffmpeg and put it on PATH, or else save it as WAV, MP3, M4A, FLAC or Ogg"
    )]
    NeedsFfmpeg,
    #[error("the file holds no audio; check that it was saved or copied completely")]
    Empty,
    #[error("the audio is damaged ({0}); save or copy it again")]
    Damaged(String),
    #[error("the sample rate of {0} Hz is outside 4 to 384 kHz; save it again at 16 kHz")]
    Rate(u32),
    #[error("the sample rate or the channels change part of the way through; save it again as WAV")]
    Changed,
}

impl Recording {
    /// Opens a file by what it holds, whatever its name says.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, RecordingError> {
        let file = File::open(&path)?;
        match file.metadata()? {
            about if about.is_dir() => return Err(io::Error::from(ErrorKind::IsADirectory).into()),
            // A pipe can be read only once.
            about if !about.is_file() => return Self::read(Box::new(file)),
            about if about.len() == 0 => return Err(RecordingError::Empty),
            _ => {}
        }
        match Self::read(source::with_lengths_mended(file)?) {
            Err(
                error @ (RecordingError::Unsupported
                | RecordingError::Damaged(_)
                | RecordingError::Empty),
            ) => Self::convert(path.as_ref(), error),
            outcome => outcome,
        }
    }

    /// Tries `ffmpeg` on a file that gave `error`.
    fn convert(path: &Path, error: RecordingError) -> Result<Self, RecordingError> {
        match Conversion::start(path) {
            Ok(wav) => Self::read(Box::new(ReadOnlySource::new(wav))).map_err(|_| error),
            Err(_) if matches!(error, RecordingError::Unsupported) => {
                Err(RecordingError::NeedsFfmpeg)
            }
            Err(_) => Err(error),
        }
    }

    fn read(media: Box<dyn MediaSource>) -> Result<Self, RecordingError> {
        let mut source = Source::open(media)?;
        let first = source.decode()?.ok_or(RecordingError::Empty)?;
        if !RATES.contains(&first.rate) {
            return Err(RecordingError::Rate(first.rate));
        }
        let rate = if first.rate == LINE_RATE { LINE_RATE } else { SPEECH_RATE };
        Ok(Self {
            resamplers: first.channels.iter().map(|_| Resampler::new(first.rate, rate)).collect(),
            rate,
            duration: source.frames.map(|frames| Duration::from_secs(frames) / first.rate),
            source,
            next: Some(first),
        })
    }

    /// 1 or 2. A file with more channels is mixed into one.
    pub fn channels(&self) -> usize {
        self.resamplers.len()
    }

    /// The rate of the blocks: 8000 if the file has that rate, otherwise 16000.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// The length, if the file states it.
    pub fn duration(&self) -> Option<Duration> {
        self.duration
    }

    /// The next samples, equally many for each channel, or `None` at the end.
    pub fn next_block(&mut self) -> Result<Option<Vec<Vec<i16>>>, RecordingError> {
        let Some(block) = self.next.take() else { return Ok(None) };
        let same =
            |next: &Block| next.rate == block.rate && next.channels.len() == block.channels.len();
        self.next = match self.source.decode()? {
            Some(next) if !same(&next) => return Err(RecordingError::Changed),
            next => next,
        };
        let convert = |(resampler, samples): (&mut Resampler, &Vec<i16>)| {
            let mut converted = Vec::new();
            resampler.push(samples, &mut converted);
            if self.next.is_none() {
                resampler.finish(&mut converted);
            }
            converted
        };
        Ok(Some(self.resamplers.iter_mut().zip(&block.channels).map(convert).collect()))
    }
}

impl From<MediaError> for RecordingError {
    fn from(error: MediaError) -> Self {
        match error {
            MediaError::IoError(e) if e.kind() == ErrorKind::UnexpectedEof => Self::Empty,
            MediaError::IoError(e) => Self::Io(e),
            MediaError::Unsupported(_) => Self::Unsupported,
            MediaError::ResetRequired => Self::Changed,
            other => Self::Damaged(other.to_string()),
        }
    }
}
