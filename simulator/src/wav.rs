//! Telephone WAV files. The usual crate for WAV cannot read mu-law, which Twilio plays.

use std::sync::Arc;

use crate::{SAMPLE_RATE, mulaw};

const PCM: u16 = 1;
const MU_LAW: u16 = 7;

/// The samples of a whole 8 kHz mono file, in 16-bit PCM or mu-law.
pub(crate) fn samples(file: &[u8]) -> Option<Arc<[i16]>> {
    let chunks = file.strip_prefix(b"RIFF")?.get(4..)?.strip_prefix(b"WAVE")?;
    let format = chunk(chunks, b"fmt ")?.first_chunk::<16>()?;
    let field = |offset: usize| u16::from_le_bytes([format[offset], format[offset + 1]]);
    let (encoding, channels, bits) = (field(0), field(2), field(14));
    if channels != 1 || format[4..8] != SAMPLE_RATE.to_le_bytes() {
        return None;
    }
    let data = chunk(chunks, b"data")?;
    match (encoding, bits) {
        (PCM, 16) => Some(data.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect()),
        (MU_LAW, 8) => Some(data.iter().copied().map(mulaw::decode).collect()),
        _ => None,
    }
}

fn chunk<'a>(mut chunks: &'a [u8], wanted: &[u8; 4]) -> Option<&'a [u8]> {
    loop {
        let (id, rest) = chunks.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        if id == wanted {
            return Some(body);
        }
        chunks = rest.get(body.len() % 2..)?;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_mu_law_past_an_odd_chunk_and_refuses_any_truncation() {
        let file =
            b"RIFF\x30\0\0\0WAVEfmt \x10\0\0\0\x07\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0\
                     note\x01\0\0\0!\0data\x02\0\0\0\xff\x80";
        assert_eq!(super::samples(file).as_deref(), Some(&[0, 32124][..]));
        assert!((0..file.len()).all(|length| super::samples(&file[..length]).is_none()));
    }
}
