//! G.711 mu-law.

const BIAS: i32 = 0x84;
const CLIP: i32 = 32635;

pub(crate) const SILENCE: u8 = 0xff;

pub(crate) fn encode(sample: i16) -> u8 {
    let sign = if sample < 0 { 0x80 } else { 0 };
    let magnitude = i32::from(sample).abs().min(CLIP) + BIAS;
    let segment = magnitude.ilog2() - 7;
    let step = (magnitude >> (segment + 3)) & 0x0f;
    !(sign | (segment as u8) << 4 | step as u8)
}

pub(crate) fn decode(byte: u8) -> i16 {
    let bits = i32::from(!byte);
    let magnitude = ((((bits & 0x0f) << 3) + BIAS) << ((bits >> 4) & 7)) - BIAS;
    (if bits & 0x80 == 0 { magnitude } else { -magnitude }) as i16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_standard_and_round_trips() {
        assert_eq!([0, 1000, i16::MAX, i16::MIN].map(encode), [SILENCE, 0xce, 0x80, 0x00]);
        assert_eq!([0x80, 0x00].map(decode), [32124, -32124]);
        let negative_zero = 0x7f;
        for byte in (0..=u8::MAX).filter(|&byte| byte != negative_zero) {
            assert_eq!(encode(decode(byte)), byte);
        }
    }
}
