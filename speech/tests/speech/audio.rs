use std::time::Duration;

use ghost_speech::{Audio, Resampler, WavError, mulaw};

use crate::sounds::{RATE, tones};

fn tone(pitch: f32, rate: u32) -> Audio {
    Audio { rate, samples: tones(&[pitch * RATE as f32 / rate as f32], rate as f32 / RATE as f32) }
}

#[test]
fn mu_law_has_the_values_of_g711() {
    let mut samples = vec![7];
    mulaw::decode(&[0xff, 0xfe, 0xef, 0x80, 0x00], &mut samples);
    assert_eq!(samples, [7, 0, 8, 132, 32124, -32124]);
    assert_eq!(mulaw::encode(&[0, i16::MAX, i16::MIN]), [0xff, 0x80, 0x00]);
}

#[test]
fn mu_law_keeps_every_sample_within_its_step() {
    let (all, mut back) = (Vec::from_iter(i16::MIN..=i16::MAX), Vec::new());
    mulaw::decode(&mulaw::encode(&all), &mut back);
    for (sample, back) in all.into_iter().zip(back) {
        assert!(sample.abs_diff(back) <= 5 + sample.unsigned_abs() / 30, "{sample} gave {back}");
    }
}

#[test]
fn resampling_keeps_length_pitch_and_timing() {
    for (from, to) in [(8_000, 16_000), (22_050, 8_000), (44_100, 16_000), (48_000, 16_000)] {
        let (got, wanted) = (tone(440.0, from).resampled(to), tone(440.0, to));
        assert_eq!(got.duration(), Duration::from_secs(1));
        let pairs = got.samples.iter().zip(&wanted.samples).skip(400).take(to as usize - 800);
        let worst = pairs.map(|(got, wanted)| got.abs_diff(*wanted)).max();
        assert!(worst < Some(160), "{from} to {to} is off by {worst:?} of 1638");
    }
}

#[test]
fn resampling_drops_what_the_new_rate_cannot_hold() {
    let samples = tone(6_000.0, 16_000).resampled(8_000).samples;
    assert!(samples[400..7_600].iter().all(|sample| sample.abs() < 5));
}

#[test]
fn a_stream_is_resampled_the_same_in_any_pieces() {
    let (audio, mut resampler) = (tone(300.0, 44_100), Resampler::new(44_100, 16_000));
    for size in [1, 441, 5_000] {
        let mut streamed = Vec::new();
        audio.samples.chunks(size).for_each(|piece| resampler.push(piece, &mut streamed));
        resampler.finish(&mut streamed);
        assert!(streamed == audio.resampled(16_000).samples, "in pieces of {size}");
    }
}

#[test]
fn a_wav_reads_back_even_when_streamed_without_a_length() {
    let audio = tone(300.0, 24_000);
    let mut wav = audio.to_wav();
    assert_eq!(Audio::from_wav(&wav).unwrap(), audio);
    wav[4..8].fill(0xff);
    wav[40..44].fill(0xff);
    assert_eq!(Audio::from_wav(&wav).unwrap(), audio);
}

#[test]
fn a_damaged_wav_is_an_error_and_never_a_panic() {
    let wav = Audio { rate: 8_000, samples: vec![1; 16] }.to_wav();
    for at in 0..wav.len() {
        assert_eq!(Audio::from_wav(&wav[..at]).is_ok(), at >= 44);
        for byte in [0, 0xff] {
            let _ = Audio::from_wav(&[&wav[..at], &[byte], &wav[at + 1..]].concat());
        }
    }
    let slow = Audio { rate: 1, samples: vec![] }.to_wav();
    assert!(matches!(Audio::from_wav(&slow), Err(WavError::Rate(1))));
}
