//! Calls given as text.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ghost_copilot::Speaker;
use ghost_copilot::call::{Input, Mode};
use jiff::civil::Date;
use serde_json::{Map, Value};

use super::Replay;
use super::call::ReplayedCall;
use super::objects::field;
use crate::control::Reply;

/// 150 words a minute.
const PER_WORD: Duration = Duration::from_millis(400);
const BETWEEN_TURNS: Duration = Duration::from_secs(1);
/// One every second of the longest call, and more.
const MAX_TURNS: usize = 20_000;
/// Some twenty minutes of one person talking.
const MAX_TURN_CHARS: usize = 20_000;
const MAX_NAMES_LISTED: usize = 8;

#[derive(Default)]
pub(super) struct TranscriptFile {
    pub goal: Option<String>,
    pub today: Option<Date>,
    pub lines: Vec<Line>,
}

pub(super) struct Line {
    /// Empty if the file does not say who spoke.
    pub name: String,
    pub text: String,
    pub times: Option<Range<Duration>>,
}

impl TranscriptFile {
    pub fn from_json(fields: &Map<String, Value>) -> Result<Self> {
        let turns = field(fields, "turns").and_then(Value::as_array);
        let turns = turns.context("the call needs `turns`, a list of `speaker` and `text`")?;
        let read = |(turn, number)| read_turn(turn).with_context(|| format!("turn {number}"));
        let goal = field(fields, "goal").map(|goal| goal.as_str().context("`goal` must be text"));
        let today = field(fields, "today").map(|today| read_date(today.as_str().unwrap_or("?")));
        Ok(Self {
            lines: turns.iter().zip(1..).map(read).collect::<Result<_>>()?,
            goal: goal.transpose()?.map(str::to_owned),
            today: today.transpose()?.flatten(),
        })
    }

    pub async fn play(self, replay: &Replay<'_>, id: &Value) -> Result<Reply> {
        ensure!(self.lines.len() <= MAX_TURNS, "the call has over {MAX_TURNS} turns; split it");
        if let Some(at) = self.lines.iter().position(|it| it.text.chars().count() > MAX_TURN_CHARS)
        {
            bail!("turn {}: over {MAX_TURN_CHARS} characters; split it", at + 1);
        }
        let me = self.user(replay.me.as_deref())?;
        let mut call =
            ReplayedCall::begin(replay, id, Mode::Web, self.goal.as_deref(), self.today).await?;
        let (mut next, mut last) = (Duration::ZERO, Duration::ZERO);
        for (Line { name, text, times }, utterance) in self.lines.into_iter().zip(0..) {
            let speaker = match name.to_lowercase() {
                name if me.as_ref() == Some(&name) => Speaker::You,
                name => fixed_speaker(&name).unwrap_or(Speaker::Them),
            };
            let paced = || next..next + PER_WORD * text.split_whitespace().count() as u32;
            let Range { start: began, end: ended } = times.unwrap_or_else(paced);
            // A remark made during a longer turn is heard after that turn, and is not late.
            last = last.max(ended);
            call.tell(
                Input::Heard { utterance, speaker, text, doubtful: Vec::new(), began, ended: last },
                last,
            )
            .await;
            next = last + BETWEEN_TURNS;
        }
        call.finish(last).await
    }

    /// The user's name in lower case, as the transcript has it. `None` if it needs no telling.
    fn user(&self, me: Option<&str>) -> Result<Option<String>> {
        let mut names: Vec<_> = self.lines.iter().map(|line| line.name.as_str()).collect();
        names.sort_by_key(|name| name.to_lowercase());
        names.dedup_by_key(|name| name.to_lowercase());
        let listed = || names[..names.len().min(MAX_NAMES_LISTED)].join(", ");
        let lower = || names.iter().map(|name| name.to_lowercase());
        let is_plain = lower().any(|name| fixed_speaker(&name) == Some(Speaker::You))
            || lower().all(|name| fixed_speaker(&name).is_some());
        let Some(typed) = me else {
            ensure!(is_plain, "say which speaker you are, with --me NAME: {}", listed());
            return Ok(None);
        };
        let me = typed.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let in_part: Vec<_> =
            lower().filter(|it| it.split([' ', ',']).any(|it| it == me)).collect();
        match in_part.as_slice() {
            _ if lower().any(|name| name == me) => Ok(Some(me)),
            [only] => Ok(Some(only.clone())),
            [] if is_plain => Ok(None),
            _ => bail!("--me must name one of the speakers: {}", listed()),
        }
    }
}

fn fixed_speaker(lower: &str) -> Option<Speaker> {
    match lower {
        "you" | "me" => Some(Speaker::You),
        "them" => Some(Speaker::Them),
        "call" | "" => Some(Speaker::Call),
        _ => None,
    }
}

fn read_turn(turn: &Value) -> Result<Line> {
    let turn = turn.as_object().context("expected an object with `speaker` and `text`")?;
    let name = field(turn, "speaker").and_then(Value::as_str).map(str::trim);
    let name = name.filter(|name| !name.is_empty());
    let name = name.context("`speaker` must be you, them, call or a name")?.to_owned();
    let text = match field(turn, "text") {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Number(number)) => number.to_string(),
        _ => bail!("`text` must be what was said, in quotes"),
    };
    Ok(Line { name, text, times: None })
}

pub(super) fn read_date(typed: &str) -> Result<Option<Date>> {
    // Never 01/02/2027, which is two different days.
    const UNAMBIGUOUS: [&str; 6] =
        ["%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y"];
    let typed = typed.trim();
    if typed.is_empty() {
        return Ok(None);
    }
    let iso = typed.split(['T', ' ']).next().and_then(|date| date.parse().ok());
    let other = || UNAMBIGUOUS.iter().find_map(|form| Date::strptime(form, typed).ok());
    let date = iso.or_else(other).filter(|date: &Date| date.year() >= 1900);
    date.map(Some).context("`today` must be a date written as 2027-03-25, or null")
}
