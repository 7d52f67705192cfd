//! Whether speed costs hints: labelled calls are spoken through the live gateway, and also
//! replayed as text, and both are scored alike.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use ghost_copilot::call::Side;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::Options;
use crate::conversation::{Line, System, random_wait};
use crate::gateway::{self, Gateway};
use crate::voices::Voices;

/// Calls are spoken in real time, so those that would take much over a minute are left out.
const MAX_WORDS: usize = 130;
const AT_ONCE: usize = 8;
/// As in a replay of text.
const BETWEEN_TURNS: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
struct Call {
    goal: String,
    turns: Vec<Turn>,
}

#[derive(Deserialize)]
struct Turn {
    speaker: Side,
    text: String,
    /// `hint`, `silent` or `any`.
    #[serde(default)]
    expect: String,
    /// A right hint names one of these, if there are any.
    #[serde(default)]
    mention: Vec<String>,
}

/// A hint's text, with the index of the labelled turn that caused it.
type Hint = (usize, String);

#[derive(Default)]
struct Score {
    deserved: usize,
    given: usize,
    undeserved: usize,
    wrongly_given: usize,
}

/// What the gateway made of one spoken call.
struct Hearing {
    hints: Vec<Hint>,
    /// How many more turns of theirs it wrote than there were sentences to end them.
    split_sentences: usize,
    their_turns: usize,
}

pub async fn run(options: &Options, voices: &Voices) -> Result<()> {
    if !options.labelled.is_dir() {
        println!("\nHints are not scored: there is no {}.", options.labelled.display());
        return Ok(());
    }
    let calls = sample(&options.labelled, options.size(options.sample.into(), 1))?;
    println!("\nHints on {} labelled calls, {AT_ONCE} at once", calls.len());
    let record =
        |call: &Call| call.turns.iter().map(|it| voices.say(it.speaker, &it.text)).collect();
    let audio: Vec<Vec<_>> = calls.iter().map(record).collect::<Result<_>>()?;

    let gateway = Gateway::start(&options.ghost, &[("GHOST_WHISPER", "off")]).await?;
    let mut hearings = Vec::new();
    for (calls, audio) in calls.chunks(AT_ONCE).zip(audio.chunks(AT_ONCE)) {
        let batch = calls.iter().zip(audio).enumerate();
        let batch = batch.map(|(seed, (call, audio))| speak(&gateway, call, audio, seed));
        hearings.extend(try_join_all(batch).await?);
    }
    drop(gateway);

    let (mut as_text, mut spoken) = (Score::default(), Score::default());
    for (call, hearing) in calls.iter().zip(&hearings) {
        as_text.add(call, &replay(&options.ghost, call).await?);
        spoken.add(call, &hearing.hints);
    }
    println!("  As text: {as_text}\n  Spoken:  {spoken}");
    let said = calls.iter().flat_map(|call| &call.turns).filter(|it| it.speaker == Side::Them);
    println!(
        "  Their {} turns were written as {}, with {} more pieces than sentences",
        said.count(),
        hearings.iter().map(|it| it.their_turns).sum::<usize>(),
        hearings.iter().map(|it| it.split_sentences).sum::<usize>(),
    );
    Ok(())
}

/// Evenly spaced among the short calls that deserve a hint.
fn sample(folder: &Path, count: usize) -> Result<Vec<Call>> {
    let mut files = folder.read_dir()?.map(|it| Ok(it?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    let mut calls = Vec::new();
    for file in files {
        for line in std::fs::read_to_string(&file)?.lines() {
            calls.push(serde_json::from_str::<Call>(line).with_context(|| format!("in {file:?}"))?);
        }
    }
    calls.retain(|call| {
        let words: usize = call.turns.iter().map(|turn| turn.text.split_whitespace().count()).sum();
        words <= MAX_WORDS && call.turns.iter().any(|turn| turn.expect == "hint")
    });
    ensure!(calls.len() >= count, "there are only {} short calls to sample", calls.len());
    let step = calls.len() / count;
    Ok(calls.into_iter().step_by(step).take(count).collect())
}

async fn speak(gateway: &Gateway, call: &Call, audio: &[Vec<i16>], seed: usize) -> Result<Hearing> {
    let mut line = gateway.connect(&call.goal).await?;
    let (connected, mut starts) = (Instant::now(), Vec::new());
    sleep(BETWEEN_TURNS + random_wait(seed, 3 * BETWEEN_TURNS)).await;
    for (index, (turn, audio)) in call.turns.iter().zip(audio).enumerate() {
        if turn.speaker == Side::Them {
            starts.push((index, connected.elapsed().saturating_sub(BETWEEN_TURNS).as_secs_f64()));
        }
        [&line.you, &line.them][turn.speaker].speak(audio).await;
        sleep(BETWEEN_TURNS).await;
    }
    line.hang_up();
    let events = line.events.wait_for(|events| Line::count(events, "summary") > 0).await?;
    let of_type = |kind| events.iter().map(|(_, it)| it).filter(move |it| it["type"] == kind);

    // The gateway numbers the turns as it heard them, so they are matched up by time.
    let labelled = |heard: &Value| {
        starts.iter().rfind(|(_, start)| heard["t"].as_f64() >= Some(*start)).map(|(at, _)| *at)
    };
    let hint = |hint: &Value| {
        let cause = of_type("turn").find(|turn| turn["index"] == hint["turn"])?;
        Some((labelled(cause)?, hint["text"].as_str()?.to_owned()))
    };
    let theirs = || of_type("turn").filter(|turn| turn["speaker"] == "them");
    let extra_pieces = |&(index, _): &(usize, f64)| {
        let text = &call.turns[index].text;
        let sentences =
            1 + [". ", "? ", "! "].map(|end| text.matches(end).count()).iter().sum::<usize>();
        theirs().filter(|turn| labelled(turn) == Some(index)).count().saturating_sub(sentences)
    };
    Ok(Hearing {
        hints: of_type("hint").filter_map(hint).collect(),
        split_sentences: starts.iter().map(extra_pieces).sum(),
        their_turns: theirs().count(),
    })
}

/// With today's date, since a live call can have no other.
async fn replay(binary: &Path, call: &Call) -> Result<Vec<Hint>> {
    let home = tempfile::tempdir()?;
    let turns = call.turns.iter().map(|turn| json!({ "speaker": turn.speaker, "text": turn.text }));
    let (turns, today): (Vec<_>, _) = (turns.collect(), jiff::ZonedDateTime::now().date());
    let file = home.path().join("call.jsonl");
    let blind = json!({ "id": "call", "goal": call.goal, "today": today, "turns": turns });
    std::fs::write(&file, blind.to_string())?;
    let mut command = gateway::command(binary, home.path());
    let output = command.args(["replay", "--json"]).arg(file).output().await?;
    let result: Value = serde_json::from_slice(&output.stdout)?;
    let hint = |it: &Value| Some((it["turn"].as_u64()? as usize, it["text"].as_str()?.to_owned()));
    let hints = result["hints"].as_array().with_context(|| format!("replay said {result}"))?;
    Ok(hints.iter().filter_map(hint).collect())
}

impl Score {
    fn add(&mut self, call: &Call, hints: &[Hint]) {
        for (index, turn) in call.turns.iter().enumerate() {
            let mut hints = hints.iter().filter(|(at, _)| *at == index).map(|(_, text)| text);
            if turn.expect == "hint" {
                let names_it = |hint: &String| turn.mention.iter().any(|it| has_word(hint, it));
                self.deserved += 1;
                self.given += usize::from(hints.any(|it| turn.mention.is_empty() || names_it(it)));
            } else if turn.expect == "silent" {
                self.undeserved += 1;
                self.wrongly_given += usize::from(hints.next().is_some());
            }
        }
    }
}

impl std::fmt::Display for Score {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { deserved, given, undeserved, wrongly_given } = self;
        write!(f, "recall {given} of {deserved}, false hints {wrongly_given} of {undeserved}")
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let (text, word) = (text.to_lowercase(), word.to_lowercase());
    text.match_indices(&word).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + word.len()..].starts_with(char::is_alphanumeric)
    })
}
