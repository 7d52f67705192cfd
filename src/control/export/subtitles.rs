//! The transcript as WebVTT.

use anyhow::{Result, ensure};
use ghost_copilot::call::View;

use crate::control::wording;
use crate::text::inert;

/// Only a turn's start is stored, so its end is worked out at 150 words a minute.
const SECONDS_PER_WORD: f64 = 0.4;
/// Long enough to read.
const SHORTEST_CUE_S: f64 = 1.0;

pub fn write(view: &View) -> Result<String> {
    let mut turns: Vec<_> = view.turns.iter().filter(|turn| !turn.text.trim().is_empty()).collect();
    ensure!(!turns.is_empty(), "That call has no words on record to make subtitles of.");
    // Two people's turns are logged as each is recognised, but cues must begin in order.
    turns.sort_by(|a, b| a.t.total_cmp(&b.t));
    let cues = turns.iter().map(|turn| {
        let lasts = turn.text.split_whitespace().count() as f64 * SECONDS_PER_WORD;
        let (from, to) = (timestamp(turn.t), timestamp(turn.t + lasts.max(SHORTEST_CUE_S)));
        let text =
            inert(&turn.text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        format!("\n{from} --> {to}\n<v {}>{text}\n", wording::speaker(turn.speaker))
    });
    Ok(std::iter::once("WEBVTT\n".to_owned()).chain(cues).collect())
}

fn timestamp(seconds: f64) -> String {
    let millis = (seconds * 1000.0).round() as u64;
    let (seconds, millis) = (millis / 1000, millis % 1000);
    format!("{:02}:{:02}:{:02}.{millis:03}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
