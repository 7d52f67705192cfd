//! A realtime transcription session. Its live model has no voice detection, so we commit each turn.

use std::collections::VecDeque;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{RATE, fault_in, pcm_format};
use crate::net::Fault;
use crate::providers::voice::Recognition;
use crate::providers::voice::check::words;
use crate::providers::voice::compatible::takes_keywords;
use crate::providers::voice::remote::{
    Outbox, Protocol, Vocabulary, doubtful_tokens, has_logprobs,
};

/// Several times what the fastest talker fits in one turn.
const MAX_DRAFT_BYTES: usize = 4096;
/// More turns than can be unanswered before the watchdog ends the session.
const MAX_ITEMS: usize = 64;

#[derive(Clone, Default)]
pub struct OpenAiProtocol {
    /// Settings for `transcription`, to offer in order until one is accepted.
    offers: VecDeque<Value>,
    /// Only the first offer asks for them.
    wants_logprobs: bool,
    accepted: bool,
    /// Turns that are committed, and have yet to be told their item.
    unacknowledged: VecDeque<u64>,
    items: VecDeque<Item>,
}

#[derive(Clone)]
struct Item {
    id: String,
    turn: Option<u64>,
    /// Its deltas, which begin before it is committed.
    draft: String,
}

impl OpenAiProtocol {
    pub fn new(model: &str, language: &str, vocabulary: &Vocabulary) -> Self {
        let bare = json!({ "model": model });
        let mut full = bare.clone();
        let (language, labels) = if takes_keywords(model) {
            let keywords = Some(vocabulary.terms()).filter(|terms| !terms.is_empty());
            (("languages", json!([language])), keywords.map(|terms| ("keywords", json!(terms))))
        } else {
            let prompt = vocabulary.prompt().filter(|_| !model.contains("realtime-whisper"));
            (("language", json!(language)), prompt.map(|prompt| ("prompt", json!(prompt))))
        };
        std::iter::once(language).chain(labels).for_each(|(name, value)| full[name] = value);
        Self { offers: [full, bare].into(), wants_logprobs: has_logprobs(model), ..Self::default() }
    }

    /// Returns whether there was anything left to offer.
    fn offer(&mut self, out: &mut Outbox) -> bool {
        let Some(transcription) = self.offers.pop_front() else { return false };
        let input = json!({ "format": pcm_format(), "transcription": transcription, "turn_detection": null });
        let mut session = json!({ "type": "transcription", "audio": { "input": input } });
        if std::mem::take(&mut self.wants_logprobs) {
            session["include"] = json!(["item.input_audio_transcription.logprobs"]);
        }
        out.json(&json!({ "type": "session.update", "session": session }));
        true
    }

    /// Takes the item out of `items`, or makes it.
    fn take_item(&mut self, id: &str) -> Item {
        let known = self.items.iter().position(|item| item.id == id);
        let new = || Item { id: id.to_owned(), turn: None, draft: String::new() };
        known.and_then(|index| self.items.remove(index)).unwrap_or_else(new)
    }

    fn keep_item(&mut self, item: Item) {
        self.items.push_front(item);
        self.items.truncate(MAX_ITEMS);
    }

    fn take_error(&mut self, error: &Value, out: &mut Outbox) -> Result<(), Fault> {
        if error["code"] == "input_audio_buffer_commit_empty" {
            let is_named = |turn: &u64| error["event_id"] == commit_id(*turn);
            let index = self.unacknowledged.iter().position(is_named);
            if let Some(turn) = index.and_then(|index| self.unacknowledged.remove(index)) {
                out.transcript(turn, Recognition::default());
            }
            return Ok(());
        }
        match fault_in(error) {
            // A session survives a refused event, and the watchdog notices if that cost a turn.
            Fault::Refused(_) if self.accepted || self.offer(out) => Ok(()),
            fault => Err(fault),
        }
    }
}

impl Protocol for OpenAiProtocol {
    const ROUTE: &'static str = "realtime";
    const RATE: u32 = RATE;

    fn query(&self) -> Vec<(&'static str, String)> {
        vec![("intent", "transcription".to_owned())]
    }

    fn open(&mut self, out: &mut Outbox) {
        self.offer(out);
    }

    fn is_ready(&self) -> bool {
        self.accepted
    }

    fn append(&mut self, samples: &[i16], out: &mut Outbox) {
        let bytes: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
        out.json(&json!({ "type": "input_audio_buffer.append", "audio": STANDARD.encode(bytes) }));
    }

    fn commit(&mut self, turn: u64, _: Duration, out: &mut Outbox) {
        self.unacknowledged.push_back(turn);
        out.json(&json!({ "type": "input_audio_buffer.commit", "event_id": commit_id(turn) }));
    }

    fn discard(&mut self, out: &mut Outbox) {
        self.items.retain(|item| item.turn.is_some());
        out.json(&json!({ "type": "input_audio_buffer.clear" }));
    }

    fn receive(&mut self, event: &Value, out: &mut Outbox) -> Result<(), Fault> {
        let field = |name: &str| event[name].as_str().unwrap_or_default();
        match field("type") {
            "session.updated" => self.accepted = true,
            "input_audio_buffer.committed" => {
                let (item, turn) =
                    (self.take_item(field("item_id")), self.unacknowledged.pop_front());
                self.keep_item(Item { turn, ..item });
            }
            "conversation.item.input_audio_transcription.delta" => {
                let mut item = self.take_item(field("item_id"));
                if item.draft.len() < MAX_DRAFT_BYTES {
                    item.draft.push_str(field("delta"));
                }
                self.keep_item(item);
            }
            "conversation.item.input_audio_transcription.completed" => {
                if let Item { turn: Some(turn), draft, .. } = self.take_item(field("item_id")) {
                    let text = untruncated(field("transcript"), &draft).to_owned();
                    let doubtful = doubtful_tokens(&event["logprobs"]);
                    out.transcript(turn, Recognition { text, doubtful });
                }
            }
            "conversation.item.input_audio_transcription.failed" => {
                return Err(fault_in(&event["error"]));
            }
            "error" => return self.take_error(&event["error"], out),
            _ => {}
        }
        Ok(())
    }
}

fn commit_id(turn: u64) -> String {
    format!("turn_{turn}")
}

/// A transcript now and then stops short with no error. Its deltas may have gone further.
fn untruncated<'a>(transcript: &'a str, draft: &'a str) -> &'a str {
    let (finished, drafted) = (words(transcript), words(draft));
    if drafted.len() > finished.len() && drafted.starts_with(&finished) {
        draft
    } else {
        transcript
    }
}
