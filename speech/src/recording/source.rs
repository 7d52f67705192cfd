//! A container's audio track, decoded a packet at a time.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Seek};

use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as MediaError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::core::packet::Packet;

use super::RecordingError;
use super::opus::Opus;
use crate::audio::RATES;

/// A few seconds of any codec. Fewer damaged packets in a row are skipped, as a player would.
const MAX_DAMAGED_PACKETS: usize = 100;
/// Room for the chunks that recorders put before a WAV file's samples.
const WAV_HEADER_BYTES: u64 = 8_192;

pub struct Source {
    format: Box<dyn FormatReader>,
    decoder: Decoder,
    track: u32,
    /// The length, if the container states it.
    pub frames: Option<u64>,
}

pub struct Block {
    pub rate: u32,
    pub channels: Vec<Vec<i16>>,
}

enum Decoder {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Opus),
}

impl Source {
    pub fn open(media: Box<dyn MediaSource>) -> Result<Self, RecordingError> {
        let format = symphonia::default::get_probe().probe(
            &Hint::new(),
            MediaSourceStream::new(media, Default::default()),
            Default::default(),
            Default::default(),
        )?;
        let track = format.default_track(TrackType::Audio).ok_or(RecordingError::Unsupported)?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let codec = codec.ok_or(RecordingError::Unsupported)?;
        if let Some(rate) = codec.sample_rate.filter(|rate| !RATES.contains(rate)) {
            return Err(RecordingError::Rate(rate));
        }
        let decoder = match codec.codec {
            CODEC_ID_OPUS => Decoder::Opus(Opus::new(codec)?),
            _ => Decoder::Symphonia(
                symphonia::default::get_codecs()
                    .make_audio_decoder(codec, &AudioDecoderOptions::default())?,
            ),
        };
        Ok(Self { track: track.id, frames: track.num_frames, format, decoder })
    }

    pub fn decode(&mut self) -> Result<Option<Block>, RecordingError> {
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
                Ok(block) if block.channels.first().is_none_or(Vec::is_empty) => {}
                Ok(Block { rate, channels }) if channels.len() > 2 => {
                    return Ok(Some(Block { rate, channels: vec![mixed(&channels)] }));
                }
                Ok(block) => return Ok(Some(block)),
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

impl Decoder {
    fn decode(&mut self, packet: &Packet) -> Result<Block, MediaError> {
        match self {
            Self::Opus(decoder) => decoder.decode(packet),
            Self::Symphonia(decoder) => {
                let (audio, mut channels) = (decoder.decode(packet)?, Vec::new());
                audio.copy_to_vecs_planar::<i16>(&mut channels);
                Ok(Block { rate: audio.spec().rate(), channels })
            }
        }
    }
}

/// A recorder writes a WAV file's lengths last, so one that was killed leaves them at zero. Such
/// a file is read as a stream of unknown length.
pub fn with_lengths_mended(mut file: File) -> io::Result<Box<dyn MediaSource>> {
    const UNKNOWN: [u8; 4] = [0xff; 4];
    let mut head = Vec::new();
    file.by_ref().take(WAV_HEADER_BYTES).read_to_end(&mut head)?;
    if head.starts_with(b"RIFF")
        && let Some(data) = head.windows(8).position(|chunk| chunk.starts_with(b"data"))
        && head[data + 4..data + 8] == [0; 4]
    {
        head[4..8].copy_from_slice(&UNKNOWN);
        head[data + 4..data + 8].copy_from_slice(&UNKNOWN);
        return Ok(Box::new(ReadOnlySource::new(Cursor::new(head).chain(file))));
    }
    file.rewind()?;
    Ok(Box::new(file))
}

fn mixed(channels: &[Vec<i16>]) -> Vec<i16> {
    let sum = |at: usize| channels.iter().map(|channel| i32::from(channel[at])).sum::<i32>();
    (0..channels[0].len()).map(|at| (sum(at) / channels.len() as i32) as i16).collect()
}
