//! Lines of recorded speech, cut from whole calls.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use ghost_speech::recording::Recording;
use ghost_speech::{Activity, Audio, LINE_RATE, Profile, Segmenter};

/// Shorter ones are mostly "okay".
const SHORTEST: Duration = Duration::from_millis(1500);
/// Kept on each side of a line, whose first and last sounds are soft.
const MARGIN: Duration = Duration::from_millis(200);

/// Up to `count` turns at 8 kHz, evenly spread from the shortest to the longest. They are from the
/// last channel of each WAV file in `folder`, which in a call is the other party.
pub fn lines(folder: &Path, count: usize) -> Result<Vec<Vec<i16>>> {
    let Ok(entries) = folder.read_dir() else { return Ok(Vec::new()) };
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|kind| kind == "wav"));
    paths.sort();
    let mut all = Vec::new();
    for path in paths {
        all.extend(turns(&path).with_context(|| path.display().to_string())?);
    }
    all.sort_by_key(Vec::len);
    let count = count.min(all.len());
    let place = |number: usize| number * (all.len() - 1) / (count - 1).max(1);
    Ok((0..count).map(|number| all[place(number)].clone()).collect())
}

fn turns(path: &Path) -> Result<Vec<Vec<i16>>> {
    let mut recording = Recording::open(path)?;
    let mut samples = Vec::new();
    while let Some(mut block) = recording.next_block()? {
        samples.extend(block.pop().unwrap_or_default());
    }
    let samples = Audio { rate: recording.rate(), samples }.resampled(LINE_RATE).samples;
    let mut segmenter = Segmenter::new(LINE_RATE, Profile::Line);
    segmenter.push(&samples);
    segmenter.finish();
    let at =
        |time: Duration| samples.len().min(time.as_millis() as usize * LINE_RATE as usize / 1000);
    let turns = std::iter::from_fn(|| segmenter.poll()).filter_map(|activity| match activity {
        Activity::Ended(turn) if turn.length() >= SHORTEST => {
            Some(samples[at(turn.start.saturating_sub(MARGIN))..at(turn.end + MARGIN)].to_vec())
        }
        _ => None,
    });
    Ok(turns.collect())
}
