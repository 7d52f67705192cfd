use std::time::Duration;

use ghost_speech::mulaw;
use ghost_speech::recording::{Recording, RecordingError};

use crate::sounds::tones;

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const MU_LAW: u16 = 7;

fn wav(format: u16, channels: u16, rate: u32, bits: u16, data: &[u8]) -> Vec<u8> {
    let (frame, length) = (channels * bits / 8, data.len() as u32);
    let parts: [&[u8]; 12] = [
        b"RIFF",
        &(38 + length).to_le_bytes(),
        b"WAVEfmt \x12\0\0\0",
        &format.to_le_bytes(),
        &channels.to_le_bytes(),
        &rate.to_le_bytes(),
        &(rate * u32::from(frame)).to_le_bytes(),
        &frame.to_le_bytes(),
        &bits.to_le_bytes(),
        b"\0\0data",
        &length.to_le_bytes(),
        data,
    ];
    parts.concat()
}

fn read(bytes: &[u8]) -> Result<(Recording, Vec<Vec<i16>>), RecordingError> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    let mut recording = Recording::open(&file)?;
    let mut channels = vec![Vec::new(); recording.channels()];
    while let Some(block) = recording.next_block()? {
        channels.iter_mut().zip(block).for_each(|(channel, more)| channel.extend(more));
    }
    Ok((recording, channels))
}

fn peak(samples: &[i16]) -> i16 {
    samples.iter().copied().max().unwrap_or(0)
}

#[test]
fn a_phone_recording_keeps_its_rate_and_its_sides() {
    let left_only: Vec<i16> = tones(&[440.0], 2.0).into_iter().flat_map(|s| [s, 0]).collect();
    let (recording, sides) = read(&wav(MU_LAW, 2, 8_000, 8, &mulaw::encode(&left_only))).unwrap();
    assert_eq!((recording.rate(), recording.duration()), (8_000, Some(Duration::from_secs(2))));
    assert_eq!((sides[0].len(), peak(&sides[0]) / 100, peak(&sides[1])), (16_000, 16, 0));
}

#[test]
fn other_rates_and_depths_become_16_khz() {
    let samples = tones(&[80.0], 6.0).into_iter();
    let deep: Vec<u8> = samples.clone().flat_map(|s| [0, s as u8, (s >> 8) as u8]).collect();
    let float: Vec<u8> = samples.flat_map(|s| (f32::from(s) / 32768.0).to_le_bytes()).collect();
    for file in [wav(PCM, 1, 48_000, 24, &deep), wav(FLOAT, 1, 48_000, 32, &float)] {
        let (recording, sides) = read(&file).unwrap();
        assert_eq!((recording.rate(), sides[0].len(), peak(&sides[0]) / 100), (16_000, 16_000, 16));
    }
}

#[test]
fn a_recording_that_was_cut_off_is_read_as_far_as_it_goes() {
    let (_, sides) = read(&wav(PCM, 1, 8_000, 16, &[1; 64_000])[..32_046]).unwrap();
    assert!((14_000..=16_000).contains(&sides[0].len()), "{}", sides[0].len());
}

#[test]
fn a_recording_whose_lengths_were_never_written_is_read_whole() {
    let (_, sides) = read(&[wav(PCM, 1, 8_000, 16, &[]), vec![1; 32_000]].concat()).unwrap();
    assert_eq!(sides, [[0x101; 16_000]]);
}

/// Each file is ffmpeg's encoding of 0.5 s of 440 Hz, at an eighth of full scale.
fn assert_is_the_tone(samples: &[i16], rate: u32) {
    let seconds = samples.len() as f32 / rate as f32;
    let middle = &samples[rate as usize / 5..][..rate as usize / 4];
    let cycles = middle.windows(2).filter(|pair| pair[0] < 0 && pair[1] >= 0).count();
    assert!((0.49..0.55).contains(&seconds), "{seconds} s");
    assert!((109..=111).contains(&cycles), "{cycles} cycles");
    assert!((3_500..5_000).contains(&peak(middle)), "a peak of {}", peak(middle));
}

#[test]
fn opus_is_read_from_a_voice_note_and_from_a_browser_video() {
    let (_, note) = read(include_bytes!("../data/tone.opus")).unwrap();
    assert_is_the_tone(&note[0], 16_000);
    let (_, video) = read(include_bytes!("../data/tone-on-the-left.webm")).unwrap();
    assert_is_the_tone(&video[0], 16_000);
    assert!(peak(&video[1]) < 200);
}

#[test]
fn gsm_is_read_through_ffmpeg_or_asks_for_it() {
    let has_ffmpeg = std::process::Command::new("ffmpeg").arg("-version").output().is_ok();
    match read(include_bytes!("../data/tone-gsm.wav")) {
        Ok((recording, sides)) => assert_is_the_tone(&sides[0], recording.rate()),
        Err(error) => {
            assert!(!has_ffmpeg && error.to_string().contains("install ffmpeg"), "{error}")
        }
    }
}

#[test]
fn a_file_that_cannot_be_heard_says_why() {
    let error = |bytes: &[u8]| read(bytes).err().unwrap().to_string();
    assert!(error(b"").contains("no audio"));
    assert!(error(&wav(PCM, 1, 8_000, 16, &[])).contains("no audio"));
    assert!(error(&b"Dear diary. ".repeat(500)).contains("save it as WAV"));
    assert!(error(&wav(PCM, 1, 3, 16, &[0; 64])).contains("3 Hz"));
    assert!(matches!(Recording::open("no such file.wav"), Err(RecordingError::Io(_))));
}

#[test]
fn no_damaged_header_panics() {
    let file = wav(PCM, 2, 8_000, 16, &[1; 64]);
    for (at, byte) in (0..46).flat_map(|at| [(at, 0), (at, 0xff)]) {
        let _ = read(&[&file[..at], &[byte], &file[at + 1..]].concat());
    }
    let _ = read(&wav(PCM, 1, 0, 16, &[0; 64]));
}
