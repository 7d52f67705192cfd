//! Calls given as text.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ghost_copilot::Speaker;
use ghost_copilot::call::{Input, Mode};
use jiff::civil::Date;
use serde_json::{Map, Value};

use super::Replay;
use super::call::ReplayedCall;
use super::objects::Object;
use crate::control::Reply;

/// 150 words a minute.
const PER_WORD: Duration = Duration::from_millis(400);
const BETWEEN_TURNS: Duration = Duration::from_secs(1);
/// One every second of the longest call, and more.
const MAX_TURNS: usize = 20_000;
/// Some twenty minutes of one person talking.
const MAX_TURN_CHARS: usize = 20_000;

/// A failure carries the call's `id` too, so that a program can tell which call it lacks.
pub(super) async fn play(replay: &Replay<'_>, file: &str, call: Object) -> Reply {
    let id = field(&call.fields, "id").cloned().unwrap_or_else(|| call.line.to_string().into());
    replay_turns(replay, &id, &call.fields).await.unwrap_or_else(|error| {
        super::failure(file, &error.context(format!("line {}", call.line))).with("id", &id)
    })
}

async fn replay_turns(
    replay: &Replay<'_>,
    id: &Value,
    fields: &Map<String, Value>,
) -> Result<Reply> {
    let turns = field(fields, "turns").and_then(Value::as_array);
    let turns = turns.context("the call needs `turns`, a list of `speaker` and `text`")?;
    ensure!(turns.len() <= MAX_TURNS, "the call has over {MAX_TURNS} turns; split it");
    let read = |(turn, number)| read_turn(turn).with_context(|| format!("turn {number}"));
    let turns: Vec<_> = turns.iter().zip(1..).map(read).collect::<Result<_>>()?;
    let goal = field(fields, "goal").map(|goal| goal.as_str().context("`goal` must be text"));

    let mut call =
        ReplayedCall::begin(replay, Mode::Web, goal.transpose()?, today(fields)?).await?;
    let (mut began, mut ended) = (Duration::ZERO, Duration::ZERO);
    for ((speaker, text), utterance) in turns.into_iter().zip(0..) {
        ended = began + PER_WORD * text.split_whitespace().count() as u32;
        call.tell(Input::Heard { utterance, speaker, text, began, ended }, ended).await;
        began = ended + BETWEEN_TURNS;
    }
    call.finish(id.clone(), ended).await
}

fn read_turn(turn: &Value) -> Result<(Speaker, String)> {
    let turn = turn.as_object().context("expected an object with `speaker` and `text`")?;
    let speaker = field(turn, "speaker").and_then(Value::as_str).unwrap_or_default();
    let speaker = match speaker.trim().to_lowercase().as_str() {
        "you" => Speaker::You,
        "them" => Speaker::Them,
        "call" => Speaker::Call,
        _ => bail!("`speaker` must be you, them or call"),
    };
    let text = match field(turn, "text") {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Number(number)) => number.to_string(),
        _ => bail!("`text` must be what was said, in quotes"),
    };
    ensure!(text.chars().count() <= MAX_TURN_CHARS, "over {MAX_TURN_CHARS} characters; split it");
    Ok((speaker, text))
}

fn today(fields: &Map<String, Value>) -> Result<Option<Date>> {
    let typed = match field(fields, "today").map(|today| today.as_str().map(str::trim)) {
        None | Some(Some("")) => return Ok(None),
        Some(typed) => typed.unwrap_or_default(),
    };
    // Never 01/02/2027, which is two different days.
    const UNAMBIGUOUS: [&str; 6] =
        ["%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y"];
    let iso = typed.split(['T', ' ']).next().and_then(|date| date.parse().ok());
    let other = || UNAMBIGUOUS.iter().find_map(|form| Date::strptime(form, typed).ok());
    let date = iso.or_else(other).filter(|date: &Date| date.year() >= 1900);
    date.map(Some).context("`today` must be a date written as 2027-03-25, or null")
}

/// Whatever the name's letter case. A null counts as absent.
fn field<'a>(fields: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    let loosely = || fields.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name));
    fields.get(name).or_else(|| Some(loosely()?.1)).filter(|value| !value.is_null())
}
