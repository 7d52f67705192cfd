//! A short piece of sound held in memory.

use std::io::Cursor;
use std::ops::RangeInclusive;
use std::time::Duration;

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};

use crate::Resampler;

/// From below any phone codec to above any recorder. A header that claims more or less is
/// damaged, and believing it would take memory without bound.
pub(crate) const RATES: RangeInclusive<u32> = 4_000..=384_000;

/// One channel of 16-bit samples.
#[derive(Clone, PartialEq, Eq)]
pub struct Audio {
    /// Samples a second.
    pub rate: u32,
    pub samples: Vec<i16>,
}

/// Why bytes could not be read as a WAV file.
#[derive(Debug, thiserror::Error)]
pub enum WavError {
    #[error("not a PCM WAV file: {0}")]
    Format(String),
    #[error("the WAV header gives an impossible sample rate of {0} Hz")]
    Rate(u32),
}

impl Audio {
    /// Reads a PCM or floating-point WAV file and mixes its channels into one.
    ///
    /// A file that ends before its header says it will is read as far as it goes.
    pub fn from_wav(bytes: &[u8]) -> Result<Self, WavError> {
        let bytes = with_true_length(bytes);
        let reader = WavReader::new(&bytes[..]).map_err(|e| WavError::Format(e.to_string()))?;
        let WavSpec { channels, sample_rate: rate, bits_per_sample, sample_format } = reader.spec();
        if !RATES.contains(&rate) {
            return Err(WavError::Rate(rate));
        }
        let interleaved: Result<Vec<f32>, _> = match sample_format {
            SampleFormat::Float => reader.into_samples::<f32>().map(|s| Ok(s? * 32768.0)).collect(),
            SampleFormat::Int => {
                let scale = 2f32.powi(16 - i32::from(bits_per_sample));
                reader.into_samples::<i32>().map(|s| Ok(s? as f32 * scale)).collect()
            }
        };
        let samples = interleaved
            .map_err(|e: hound::Error| WavError::Format(e.to_string()))?
            .chunks_exact(usize::from(channels.max(1)))
            .map(|frame| (frame.iter().sum::<f32>() / frame.len() as f32) as i16)
            .collect();
        Ok(Self { rate, samples })
    }

    /// A 16-bit PCM WAV file.
    pub fn to_wav(&self) -> Vec<u8> {
        let spec = WavSpec {
            channels: 1,
            sample_rate: self.rate.max(1),
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let mut file = Cursor::new(Vec::with_capacity(44 + 2 * self.samples.len()));
        WavWriter::new(&mut file, spec)
            .and_then(|mut writer| {
                self.samples.iter().try_for_each(|&sample| writer.write_sample(sample))?;
                writer.finalize()
            })
            .expect("writing to memory cannot fail");
        file.into_inner()
    }

    /// The same sound at another rate.
    pub fn resampled(&self, rate: u32) -> Self {
        let mut samples = Vec::new();
        let mut resampler = Resampler::new(self.rate, rate);
        resampler.push(&self.samples, &mut samples);
        resampler.finish(&mut samples);
        Self { rate, samples }
    }

    pub fn duration(&self) -> Duration {
        Duration::from_secs(self.samples.len() as u64).checked_div(self.rate).unwrap_or_default()
    }
}

/// Leaves the samples out: what people say does not belong in a log.
impl std::fmt::Debug for Audio {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Audio({:?} at {} Hz)", self.duration(), self.rate)
    }
}

/// Services that stream a WAV file write its header first, with a length of 0xFFFFFFFF.
fn with_true_length(wav: &[u8]) -> Vec<u8> {
    let mut wav = wav.to_vec();
    let (mut chunk, mut frame_bytes) = (12, 1);
    while let Some(&[a, b, c, d, l0, l1, l2, l3]) = wav.get(chunk..chunk + 8) {
        let left = wav.len() - chunk - 8;
        let length = (u32::from_le_bytes([l0, l1, l2, l3]) as usize).min(left);
        match (&[a, b, c, d], wav.get(chunk + 20)) {
            (b"fmt ", Some(&block_align)) => frame_bytes = usize::from(block_align.max(1)),
            (b"data", _) => {
                let whole_frames = (length - length % frame_bytes) as u32;
                wav[chunk + 4..chunk + 8].copy_from_slice(&whole_frames.to_le_bytes());
                break;
            }
            _ => {}
        }
        chunk += 8 + length.next_multiple_of(2);
    }
    wav
}
