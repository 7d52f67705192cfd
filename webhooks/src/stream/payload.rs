//! Decodes base64 straight from a JSON string, where `/` may be `\/` and `+` may be `\u002b`.

use base64::Engine;
use base64::engine::DecodePaddingMode;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};

use super::BadFrame;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A multiple of four, so that each block decodes by itself; a usual frame fits in one.
const BLOCK: usize = 256;

pub(super) fn decode(escaped: &str, audio: &mut Vec<u8>) -> Result<(), BadFrame> {
    let mut append =
        |base64: &[u8]| BASE64.decode_vec(base64, audio).map_err(|_| BadFrame::Payload);
    if !escaped.contains('\\') {
        return append(escaped.as_bytes());
    }
    let mut rest = escaped.as_bytes();
    while !rest.is_empty() {
        let mut block = [0; BLOCK];
        let mut filled = 0;
        while filled < BLOCK && !rest.is_empty() {
            (block[filled], rest) = unescape_first(rest).ok_or(BadFrame::Payload)?;
            filled += 1;
        }
        append(&block[..filled])?;
    }
    Ok(())
}

fn unescape_first(escaped: &[u8]) -> Option<(u8, &[u8])> {
    match escaped {
        [b'\\', b'/', rest @ ..] => Some((b'/', rest)),
        [b'\\', b'u', b'0', b'0', high, low, rest @ ..] => {
            let mut byte = [0];
            hex::decode_to_slice([*high, *low], &mut byte).ok()?;
            Some((byte[0], rest))
        }
        [byte, rest @ ..] => Some((*byte, rest)),
        [] => None,
    }
}
