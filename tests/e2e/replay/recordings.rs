//! `tests/fixtures/README.md` says how the compressed files were made.

use serde_json::{Value, json};

use crate::support::{Ghost, spoken};

const PCM: u16 = 1;
const FLOAT: u16 = 3;

fn wav(encoding: u16, bits: u16, channels: u16, rate: u32, data: &[u8]) -> Vec<u8> {
    let (frame, length) = (channels * bits / 8, data.len() as u32);
    let parts: [&[u8]; 12] = [
        b"RIFF",
        &(36 + length).to_le_bytes(),
        b"WAVEfmt \x10\0\0\0",
        &encoding.to_le_bytes(),
        &channels.to_le_bytes(),
        &rate.to_le_bytes(),
        &(rate * u32::from(frame)).to_le_bytes(),
        &frame.to_le_bytes(),
        &bits.to_le_bytes(),
        b"data",
        &length.to_le_bytes(),
        data,
    ];
    parts.concat()
}

fn speakers(result: &Value) -> Vec<&str> {
    let turns = result["turns"].as_array().unwrap_or_else(|| panic!("{result}"));
    turns.iter().map(|turn| turn["speaker"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn every_common_kind_of_recording_is_heard() {
    let mut ghost = Ghost::new();
    ghost.real().await;
    let you = spoken("Do you have a table on Friday?").await;
    let them = [spoken("Sorry, we only have Saturday.").await, vec![0; 4000]].concat();
    let one_after_the_other = (you.iter().map(|&left| [left, 0]))
        .chain([[0, 0]; 8000])
        .chain(them.iter().map(|&right| [0, right]));
    let two_sides: Vec<_> = one_after_the_other.flatten().flat_map(i16::to_le_bytes).collect();
    let doubled: Vec<_> = them.iter().flat_map(|&it| [it, it]).flat_map(i16::to_le_bytes).collect();
    let at_48k =
        || ghost_speech::Audio { rate: 8000, samples: them.clone() }.resampled(48_000).samples;
    let deep: Vec<_> = at_48k().iter().flat_map(|&it| [0, it as u8, (it >> 8) as u8]).collect();
    let float: Vec<_> =
        them.iter().flat_map(|&it| (f32::from(it) / 32768.0).to_le_bytes()).collect();

    let mut files = vec![
        ghost.file("two-sides.wav", wav(PCM, 16, 2, 8000, &two_sides)),
        ghost.file("doubled.wav", wav(PCM, 16, 2, 8000, &doubled)),
        ghost.file("Aufnahme 録音.WAV", wav(PCM, 24, 1, 48_000, &deep)),
        ghost.file("misnamed.jsonl", wav(FLOAT, 32, 1, 8000, &float)),
    ];
    files.extend(["mulaw.wav", "alaw.wav", "mp3", "m4a", "flac", "ogg"].map(|kind| {
        format!("{}/tests/fixtures/audio/saturday.{kind}", env!("CARGO_MANIFEST_DIR"))
    }));
    let mut args = vec!["replay", "--json", "--goal", "table on Friday"];
    args.extend(files.iter().map(String::as_str));
    let ran = ghost.run(&args).await;
    let results = ran.lines();
    assert_eq!((ran.code, results.len()), (0, files.len()), "{ran:?}");

    for (file, result) in files.iter().zip(&results) {
        assert_eq!(result["id"], json!(file));
        assert!(result["turns"].to_string().to_lowercase().contains("saturday"), "{result}");
    }
    assert_eq!(speakers(&results[0]), ["you", "them"]);
    assert!(results[0]["hints"][0]["text"].as_str().unwrap().contains("Saturday"));
    assert_eq!(results[1]["turns"].to_string().to_lowercase().matches("saturday").count(), 1);
    assert!(results[1]["remarks"].to_string().contains("same sound"));
    assert!(!ran.stderr.contains('\u{1b}'), "a progress bar was drawn on a pipe");
}
