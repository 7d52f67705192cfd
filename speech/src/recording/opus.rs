//! Opus, whose containers Symphonia reads but whose packets it does not.

use opus_rs::OpusDecoder;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::errors::{Error, Result};
use symphonia::core::packet::Packet;

use super::source::Block;

const RATE: u32 = 48_000;
/// 120 ms, the longest packet.
const MAX_FRAMES: usize = 5_760;

pub struct Opus {
    decoder: Box<OpusDecoder>,
    channels: usize,
    interleaved: Vec<f32>,
}

impl Opus {
    /// Takes one or two channels.
    pub fn new(codec: &AudioCodecParameters) -> Result<Self> {
        let channels = codec.channels.as_ref().map_or(0, |channels| channels.count());
        let decoder = OpusDecoder::new(RATE as i32, channels).map_err(Error::Unsupported)?;
        Ok(Self {
            decoder: Box::new(decoder),
            channels,
            interleaved: vec![0.0; MAX_FRAMES * channels],
        })
    }

    pub fn decode(&mut self, packet: &Packet) -> Result<Block> {
        let frames = self.decoder.decode(&packet.data, MAX_FRAMES, &mut self.interleaved);
        let frames = frames.map_err(Error::DecodeError)?;
        let end = frames.saturating_sub(packet.trim_end.get() as usize);
        let channel = |channel: usize| {
            let frames = self.interleaved.chunks(self.channels).take(end);
            let frames = frames.skip(packet.trim_start.get() as usize);
            frames.map(|frame| (frame[channel] * 32_768.0).round() as i16).collect()
        };
        Ok(Block { rate: RATE, channels: (0..self.channels).map(channel).collect() })
    }
}
