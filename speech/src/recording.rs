//! Reading a recorded call from a file, a block at a time.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as MediaError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

use crate::audio::RATES;
use crate::{LINE_RATE, Resampler, SPEECH_RATE};

/// A few seconds of any codec. Fewer damaged packets in a row are skipped, as a player would.
const MAX_DAMAGED_PACKETS: usize = 100;

/// An open audio file: WAV (PCM, float, mu-law, A-law, ADPCM), MP3, M4A, FLAC or Ogg Vorbis.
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
         FLAC or Ogg Vorbis"
    )]
    Unsupported,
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
        let file = File::open(path)?;
        match file.metadata()? {
            about if about.is_dir() => return Err(io::Error::from(ErrorKind::IsADirectory).into()),
            about if about.is_file() && about.len() == 0 => return Err(RecordingError::Empty),
            _ => {}
        }
        let stream = MediaSourceStream::new(Box::new(file), Default::default());
        let format = symphonia::default::get_probe().probe(
            &Hint::new(),
            stream,
            Default::default(),
            Default::default(),
        )?;
        let track = format.default_track(TrackType::Audio).ok_or(RecordingError::Empty)?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let codec = codec.ok_or(RecordingError::Unsupported)?;
        if let Some(rate) = codec.sample_rate.filter(|rate| !RATES.contains(rate)) {
            return Err(RecordingError::Rate(rate));
        }
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(codec, &AudioDecoderOptions::default())?;
        let frames = track.num_frames;
        let mut source = Source { track: track.id, format, decoder };

        let first = source.decode()?.ok_or(RecordingError::Empty)?;
        if !RATES.contains(&first.rate) {
            return Err(RecordingError::Rate(first.rate));
        }
        let rate = if first.rate == LINE_RATE { LINE_RATE } else { SPEECH_RATE };
        Ok(Self {
            source,
            resamplers: first.channels.iter().map(|_| Resampler::new(first.rate, rate)).collect(),
            rate,
            duration: frames.map(|frames| Duration::from_secs(frames) / first.rate),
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

struct Source {
    format: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track: u32,
}

struct Block {
    rate: u32,
    channels: Vec<Vec<i16>>,
}

impl Source {
    fn decode(&mut self) -> Result<Option<Block>, RecordingError> {
        let mut damaged = 0;
        loop {
            let packet = match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track => packet,
                Ok(Some(_)) => continue,
                Ok(None) => return Ok(None),
                // A recorder that was cut off leaves a file shorter than its header says.
                Err(MediaError::IoError(e)) if e.kind() == ErrorKind::UnexpectedEof => {
                    return Ok(None);
                }
                Err(error) => return Err(error.into()),
            };
            match self.decoder.decode(&packet) {
                Ok(audio) if audio.frames() == 0 || audio.num_planes() == 0 => {}
                Ok(audio) => {
                    let mut channels = Vec::new();
                    audio.copy_to_vecs_planar::<i16>(&mut channels);
                    if channels.len() > 2 {
                        channels = vec![mixed(&channels)];
                    }
                    return Ok(Some(Block { rate: audio.spec().rate(), channels }));
                }
                Err(MediaError::DecodeError(_) | MediaError::IoError(_))
                    if damaged < MAX_DAMAGED_PACKETS =>
                {
                    damaged += 1;
                }
                Err(error) => return Err(error.into()),
            }
        }
    }
}

fn mixed(channels: &[Vec<i16>]) -> Vec<i16> {
    let sum = |at: usize| channels.iter().map(|channel| i32::from(channel[at])).sum::<i32>();
    (0..channels[0].len()).map(|at| (sum(at) / channels.len() as i32) as i16).collect()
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
