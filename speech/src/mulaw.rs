//! G.711 mu-law, the one-byte samples of a phone line.

/// Added to a magnitude so that every segment of the curve starts at a power of two.
const BIAS: i32 = 0x84;
/// The largest magnitude that still fits in 15 bits with the bias.
const CLIP: i32 = 0x7fff - BIAS;

/// Appends the samples that `bytes` stand for to `samples`.
pub fn decode(bytes: &[u8], samples: &mut Vec<i16>) {
    samples.extend(bytes.iter().map(|&byte| expand(byte)));
}

/// One byte for each sample.
pub fn encode(samples: &[i16]) -> Vec<u8> {
    samples.iter().map(|&sample| compress(sample)).collect()
}

fn expand(byte: u8) -> i16 {
    let bits = i32::from(!byte);
    let (segment, step) = ((bits >> 4) & 7, bits & 15);
    let magnitude = ((((step << 3) + BIAS) << segment) - BIAS) as i16;
    if bits & 0x80 == 0 { magnitude } else { -magnitude }
}

fn compress(sample: i16) -> u8 {
    let biased = i32::from(sample).abs().min(CLIP) + BIAS;
    let segment = biased.ilog2() - 7;
    let step = (biased >> (segment + 3)) as u32 & 15;
    !((u32::from(sample < 0) << 7 | segment << 4 | step) as u8)
}
