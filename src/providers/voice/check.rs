//! Proofs for `ghost doctor`: a round trip through a stack, and how long a model has left.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ghost_copilot::call::Side;
use ghost_speech::{Activity, Audio, Profile, Segmenter, Utterance};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde_json::Value;

use super::{Recognition, TranscriberOptions};
use crate::net::{Fault, FullResponse, Service};

/// One breath of common words, with no figure that could be written in two ways.
pub(super) const PHRASE: &str = "Thank you for calling about your table on Friday.";
/// Time enough to choose another model.
const WARNING_DAYS: i32 = 60;
const LISTING_PATIENCE: Duration = Duration::from_secs(10);
/// A router that lists hundreds of models, with their descriptions, sends about a megabyte.
const MAX_LISTING_BYTES: usize = 16 * 1024 * 1024;

/// The outcome of one check. It never holds a secret.
#[derive(Debug)]
pub struct Finding {
    pub name: &'static str,
    /// What was proved, or else the cause and the fix.
    pub result: Result<String, String>,
    /// The error is worth knowing of, but calls will work.
    pub warning: bool,
}

/// A server's answer to `GET /v1/models`.
pub struct Listing(Value);

impl Finding {
    pub fn new(name: &'static str, result: Result<String, String>) -> Self {
        Self { name, result, warning: false }
    }

    pub fn warning(name: &'static str, text: String) -> Self {
        Self { name, result: Err(text), warning: true }
    }
}

impl Listing {
    pub async fn of(service: &Service) -> Result<Self, Fault> {
        let request = service.get("models").timeout(LISTING_PATIENCE);
        FullResponse::to(request, MAX_LISTING_BYTES).await?.json().map(Self)
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0["data"].as_array().into_iter().flatten().filter_map(|entry| entry["id"].as_str())
    }

    /// `None` if the server does not list `model`. `setting` is where another is chosen.
    pub fn lifetime(&self, name: &'static str, model: &str, setting: &str) -> Option<Finding> {
        let entry = self.0["data"].as_array()?.iter().find(|entry| entry["id"] == model)?;
        let Some(date) = date_in(&entry["shutdown_date"]) else {
            return Some(Finding::new(name, Ok(format!("{model} has no shutdown date."))));
        };
        let fix = format!("Set {setting} to its successor.");
        Some(match (date - day_of(Timestamp::now())).get_days() {
            ..=0 => Finding::new(name, Err(format!("{model} was shut down on {date}. {fix}"))),
            1..=WARNING_DAYS => {
                Finding::warning(name, format!("{model} shuts down on {date}. {fix}"))
            }
            _ => Finding::new(name, Ok(format!("{model} is served until {date}."))),
        })
    }
}

impl TranscriberOptions {
    pub(super) fn for_check() -> Self {
        Self { side: Side::Them, vocabulary: Vec::new(), tell_user: Arc::new(drop) }
    }
}

/// Passes the spoken [`PHRASE`] through voice detection and `transcribe`, as on a call.
pub(super) async fn round_trip<Heard: Future<Output = Result<Option<Recognition>>>>(
    spoken: Result<Audio>,
    transcribe: impl FnOnce(Utterance) -> Heard,
) -> Finding {
    let trip = async {
        let audio = spoken.map_err(|error| format!("Synthesis failed: {error:#}."))?;
        let utterance = longest_utterance(&audio)
            .ok_or("What was synthesised is not speech; check tts_model and voice.")?;
        let heard = transcribe(utterance).await;
        let heard = heard.map_err(|error| format!("Recognition failed: {error:#}."))?;
        let (heard, said) = (words(&heard.unwrap_or_default().text), words(PHRASE));
        let (right, all) = (said.iter().filter(|word| heard.contains(word)).count(), said.len());
        if 2 * right < all {
            return Err(format!("Only {right} of {all} words were recognised; check stt_model."));
        }
        Ok(format!("Synthesised a phrase, and recognised {right} of its {all} words."))
    };
    Finding::new("voice stack", trip.await)
}

/// Without case or punctuation, which speech does not have.
pub(super) fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace(['\'', '’'], "");
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn longest_utterance(audio: &Audio) -> Option<Utterance> {
    let mut segmenter = Segmenter::new(audio.rate, Profile::Line);
    // Voice detection learns what quiet is from what comes first.
    segmenter.push(&vec![0; audio.rate as usize / 2]);
    segmenter.push(&audio.samples);
    segmenter.finish();
    let ended = std::iter::from_fn(|| segmenter.poll()).filter_map(|activity| match activity {
        Activity::Ended(utterance) => Some(utterance),
        _ => None,
    });
    ended.max_by_key(|utterance| utterance.samples.len())
}

/// The field's form is not documented, so it may be a date, a time or Unix seconds.
fn date_in(field: &Value) -> Option<Date> {
    match field.as_i64() {
        Some(seconds) => Timestamp::from_second(seconds).ok().map(day_of),
        None => field.as_str()?.get(..10)?.parse().ok(),
    }
}

fn day_of(time: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(time).date()
}
