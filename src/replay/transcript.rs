//! Calls given as text: JSON Lines, one call a line.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use ghost_copilot::Speaker;
use ghost_copilot::call::{Input, Mode};
use jiff::civil::Date;
use serde::Deserialize;
use serde_json::Value;

use super::Replay;
use super::rehearsal::Rehearsal;
use crate::control::Reply;

/// 150 words a minute.
const PER_WORD: Duration = Duration::from_millis(400);
const BETWEEN_TURNS: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
pub(super) struct Script {
    #[serde(default)]
    id: Value,
    #[serde(default)]
    goal: Option<String>,
    #[serde(default)]
    today: Option<Date>,
    turns: Vec<Line>,
}

#[derive(Deserialize)]
struct Line {
    speaker: String,
    text: String,
}

/// Each call in the text, or what is wrong with its line.
pub(super) fn scripts(text: &str) -> impl Iterator<Item = Result<Script>> {
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let nothing = text.trim().is_empty().then(|| Err(anyhow!("it is empty")));
    let scripts = lines.map(|(line, number): (&str, usize)| {
        let mut script: Script = serde_json::from_str(line).map_err(|error| {
            let column = error.column();
            anyhow!(
                "line {number}, column {column}: expected one call, as JSON with `goal` and `turns`"
            )
        })?;
        if script.id.is_null() {
            script.id = number.to_string().into();
        }
        Ok(script)
    });
    scripts.chain(nothing)
}

pub(super) async fn play(replay: &Replay<'_>, script: Script) -> Result<Reply> {
    let id = script.id.clone();
    let played = async {
        let mut call =
            Rehearsal::begin(replay, Mode::Web, script.goal.as_deref(), script.today).await?;
        let (mut began, mut ended) = (Duration::ZERO, Duration::ZERO);
        for (Line { speaker, text }, utterance) in script.turns.into_iter().zip(0..) {
            let speaker = match speaker.trim().to_lowercase().as_str() {
                "you" => Speaker::You,
                "them" => Speaker::Them,
                "call" => Speaker::Call,
                _ => bail!("in turn {utterance}, `speaker` must be you, them or call"),
            };
            ended = began + PER_WORD * text.split_whitespace().count() as u32;
            call.tell(Input::Heard { utterance, speaker, text, began, ended }, ended).await;
            began = ended + BETWEEN_TURNS;
        }
        call.finish(script.id, ended).await
    };
    Ok(played
        .await
        .unwrap_or_else(|error| Reply::from(error.context(format!("Call {id}"))).with("id", &id)))
}
