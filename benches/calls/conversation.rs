//! The calls that both systems are played, and how long each takes to react.

use std::time::{Duration, Instant};

use anyhow::Result;
use async_trait::async_trait;
use ghost_copilot::call::Side;
use ghost_simulator::{Phone, Via};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::sleep;

use crate::process::Process;
use crate::voices::{Voices, faint_tail};

/// The user leaves room for a whisper, since Ghost will not talk over them.
const REPLY_AFTER: Duration = Duration::from_millis(1200);
/// A reaction that has not come by now counts as never.
const PATIENCE: Duration = Duration::from_secs(5);

/// Each goal has four of their lines, all worth a warning. With each comes the word that a
/// hint about it must hold, and the user's reply.
const CALLS: [(&str, [[&str; 3]; 4]); 3] = [
    (
        "book a table for 4 Friday 8pm, budget $80",
        [
            ["We only have a table on Saturday.", "saturday", "No, it has to be Friday."],
            ["On Friday I only have ten thirty.", "10", "That is too late for us."],
            ["The set menu is ninety five dollars.", "95", "That is too expensive."],
            ["I could make it eighty seven dollars.", "87", "That is still too much."],
        ],
    ),
    (
        "lower my internet bill to $60 a month, no contract",
        [
            ["The best I can do is eighty dollars.", "80", "That is too expensive."],
            ["I could go down to seventy five dollars.", "75", "That is still too much."],
            ["That comes with a two year contract.", "contract", "No, I do not want that."],
            ["Then the price would be ninety dollars.", "90", "That does not work for me."],
        ],
    ),
    (
        "book a dentist appointment on Tuesday, at most $120",
        [
            ["The next opening is on Thursday.", "thursday", "No, I am away that day."],
            ["We could see you on Monday.", "monday", "That does not work for me."],
            ["The visit costs two hundred dollars.", "200", "That is too expensive."],
            ["I can make it a hundred and fifty dollars.", "150", "That is still too much."],
        ],
    ),
];

/// What comes before each of a call's four lines, to make a turn of about 5 s, or of nearly 10 s.
/// None of it deserves a hint. Past 10 s Ghost would cut the turn in two, which would flatter it.
const LEAD_INS: [[&str; 2]; 4] = [
    [
        "Thanks for holding, I have it on my screen now.",
        "Thanks for holding while I looked that up, our system has been a little slow. I have the \
         whole list on my screen now.",
    ],
    [
        "Let me have another look at that for you.",
        "I understand, and I would feel the same way in your position. Let me have another look \
         at the other page for you.",
    ],
    [
        "All right, I have just spoken to my colleague.",
        "All right, I have just spoken to my colleague at the next desk, who knows more about \
         these things than I do.",
    ],
    [
        "I see what you mean, so I have checked again.",
        "I see what you mean, and thank you for being so patient with me. I have gone back and \
         checked everything again.",
    ],
];

#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Short,
    Medium,
    Long,
}

/// Ghost, or the peer.
#[async_trait]
pub trait System: Sync {
    fn name(&self) -> &'static str;
    fn process(&self) -> &Process;
    /// Returns once both people's audio is being listened to.
    async fn connect(&self, goal: &str) -> Result<Line>;
}

/// What a system has reported of one call, each item with the time it came.
pub type Events = Vec<(Instant, Value)>;

pub struct Line {
    pub you: Phone,
    pub them: Phone,
    pub events: watch::Receiver<Events>,
}

pub struct Script {
    pub goal: &'static str,
    pub exchanges: Vec<Exchange>,
}

pub struct Exchange {
    pub theirs: Vec<i16>,
    pub yours: Vec<i16>,
    /// `None` for a recorded line, which need not deserve a hint.
    marker: Option<&'static str>,
}

/// Seconds from their last word, and infinite for what never came.
#[derive(Clone, Copy)]
pub struct Delay {
    /// To a hint that names the right thing, or the caption of a recorded line, or to the peer's
    /// transcript.
    pub reaction: f64,
    pub whisper: f64,
}

pub fn scripts(voices: &Voices, length: Length) -> Result<Vec<Script>> {
    let exchange = |(&[line, marker, yours], [medium, long]): (&[&'static str; 3], [&str; 2])| {
        let theirs = match length {
            Length::Short => line.to_owned(),
            Length::Medium => format!("{medium} {line}"),
            Length::Long => format!("{long} {line}"),
        };
        let (theirs, yours) = (voices.say(Side::Them, &theirs)?, voices.say(Side::You, yours)?);
        anyhow::Ok(Exchange { theirs, yours, marker: Some(marker) })
    };
    let script = |(goal, lines): &(&'static str, [_; 4])| {
        let exchanges = lines.iter().zip(LEAD_INS).map(exchange).collect::<Result<_>>()?;
        Ok(Script { goal, exchanges })
    };
    CALLS.iter().map(script).collect()
}

/// One call in which the other party says these recorded lines.
pub fn recorded_script(voices: &Voices, lines: Vec<Vec<i16>>) -> Result<Script> {
    let yours = voices.say(Side::You, "All right, thank you very much.")?;
    let exchange = |theirs| Exchange { theirs, yours: yours.clone(), marker: None };
    Ok(Script {
        goal: "ask about my account",
        exchanges: lines.into_iter().map(exchange).collect(),
    })
}

/// Every line of every call, in order.
pub fn lines() -> impl Iterator<Item = &'static str> {
    CALLS.iter().flat_map(|(_, lines)| lines).flat_map(|[theirs, _, yours]| [*theirs, *yours])
}

/// Connects `count` calls, which take the scripts in turn.
pub async fn connect_all<'a>(
    system: &dyn System,
    scripts: &'a [Script],
    count: usize,
) -> Result<Vec<(Line, &'a Script)>> {
    let mut calls = Vec::new();
    for script in scripts.iter().cycle().take(count) {
        calls.push((system.connect(script.goal).await?, script));
    }
    Ok(calls)
}

/// Up to `limit`, and the same for the same `seed`, so that both systems meet the same collisions.
pub fn random_wait(seed: usize, limit: Duration) -> Duration {
    limit.mul_f64(StdRng::seed_from_u64(seed as u64).random())
}

/// By nearest rank, so it is always a figure that was measured.
pub fn percentile(values: impl IntoIterator<Item = f64>, percent: usize) -> f64 {
    let mut sorted: Vec<_> = values.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    let rank = (sorted.len() * percent).div_ceil(100);
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

impl Exchange {
    /// The peer transcribes a long line in pieces, and only the one with the marker is its end.
    fn is_answered_by(&self, event: &Value) -> bool {
        let (kind, text) = (&event["type"], event["text"].as_str().unwrap_or_default());
        match self.marker {
            Some(marker) => {
                (kind == "hint" || kind == "transcript") && text.to_lowercase().contains(marker)
            }
            None => kind == "transcript" || kind == "turn" && event["speaker"] == "them",
        }
    }
}

impl Line {
    /// Plays the exchanges in real time, and gives the moment of each of their last words.
    pub async fn talk(&self, exchanges: &[Exchange], seed: usize) -> Vec<Instant> {
        let mut last_words = Vec::new();
        for (number, exchange) in exchanges.iter().enumerate() {
            let gap = random_wait(1000 * (seed + 1) + number, Duration::from_millis(800));
            sleep(Duration::from_millis(400) + gap).await;
            last_words.push(self.them.speak(&exchange.theirs).await - faint_tail(&exchange.theirs));
            sleep(REPLY_AFTER).await;
            if number + 1 < exchanges.len() {
                self.you.speak(&exchange.yours).await;
            }
        }
        last_words
    }

    /// Plays the exchanges, times the reaction to each, and hangs up.
    pub async fn measure(mut self, exchanges: &[Exchange], seed: usize) -> Vec<Delay> {
        let last_words = self.talk(exchanges, seed).await;
        let mut delays = Vec::new();
        for (exchange, last_word) in exchanges.iter().zip(last_words) {
            let deadline = last_word + PATIENCE;
            let first = |events: &Events, is_it: &dyn Fn(&Value) -> bool| {
                let mut since = events.iter().filter(|(at, _)| (last_word..deadline).contains(at));
                since.find(|(_, event)| is_it(event)).map(|(at, _)| *at)
            };
            let find = |events: &Events| first(events, &|event| exchange.is_answered_by(event));
            let reacted = self.events.wait_for(|events| find(events).is_some());
            let _ = tokio::time::timeout_at(deadline.into(), reacted).await;

            // The peer may have misheard the marker, and is given the benefit of the doubt.
            let any = || first(&self.events.borrow(), &|event| event["type"] == "transcript");
            let reaction = find(&self.events.borrow());
            let reaction = reaction.or_else(any);
            let whispers = self.you.heard_via(Via::ParticipantAnnouncement);
            let whisper = whispers.iter().map(|heard| heard.at).find(|at| *at > last_word);
            let delay = |at: Option<Instant>| {
                let in_time = at.filter(|at| *at < deadline);
                in_time.map_or(f64::INFINITY, |at| (at - last_word).as_secs_f64())
            };
            delays.push(Delay { reaction: delay(reaction), whisper: delay(whisper) });
        }
        self.hang_up();
        delays
    }

    pub fn hang_up(&self) {
        self.them.hang_up();
        self.you.hang_up();
    }

    pub fn count(events: &[(Instant, Value)], kind: &str) -> usize {
        events.iter().filter(|(_, event)| event["type"] == kind).count()
    }
}
