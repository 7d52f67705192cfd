//! OpenAI's realtime sessions, its speech route and its list of models.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ghost_speech::Audio;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Fake, Trouble, close, compatible, error, send, stall};

const RATE: u32 = 24_000;
const ITEM_EVENT: &str = "conversation.item.input_audio_transcription";

struct Session {
    fake: Fake,
    socket: WebSocket,
    configured: bool,
    buffer: Vec<i16>,
    items: usize,
    held_back: Option<Value>,
}

pub fn routes() -> Router<Fake> {
    Router::new()
        .route("/v1/realtime", get(realtime))
        .route("/v1/audio/speech", post(compatible::speech))
        .route("/v1/models", get(models))
}

/// Dated from today, so that the tests do not age.
async fn models() -> Json<Value> {
    let in_days = |days: i64| Timestamp::now() + SignedDuration::from_hours(24 * days);
    Json(json!({ "data": [
        { "id": "gpt-live-transcribe", "shutdown_date": null },
        { "id": "gpt-realtime-2.1-mini", "shutdown_date": in_days(400).as_second() },
        { "id": "gpt-4o-mini-tts", "shutdown_date": in_days(12).to_string()[..10] },
        { "id": "tts-1", "shutdown_date": in_days(-3).to_string()[..10] },
    ] }))
}

async fn realtime(
    State(fake): State<Fake>,
    Query(query): Query<BTreeMap<String, String>>,
    ws: WebSocketUpgrade,
) -> Response {
    let transcribes = json!(query) == json!({ "intent": "transcription" });
    let speaks = json!(query) == json!({ "model": "gpt-realtime-2.1-mini" });
    fake.require(transcribes || speaks, format!("a session for {query:?}"));
    ws.on_upgrade(async move |socket| {
        let (buffer, held_back) = (Vec::new(), None);
        let session =
            Session { fake: fake.clone(), socket, configured: false, buffer, items: 0, held_back };
        if transcribes { fake.count_socket(session.run()).await } else { _ = session.run().await }
    })
}

impl Session {
    async fn run(mut self) -> Option<()> {
        self.send(json!({ "type": "session.created", "session": { "transcription": null } }))
            .await?;
        loop {
            let event: Value = match self.socket.recv().await?.ok()? {
                Message::Text(text) => serde_json::from_str(&text).unwrap(),
                Message::Binary(_) => json!({ "type": "a binary frame" }),
                _ => {
                    self.fake.record().keep_alives += 1;
                    continue;
                }
            };
            let kind = event["type"].as_str().unwrap();
            self.fake.require(self.configured || kind == "session.update", "not yet configured");
            match kind {
                "session.update" => self.configure(&event["session"]).await?,
                "input_audio_buffer.append" => self.append(event["audio"].as_str().unwrap())?,
                "input_audio_buffer.commit" => self.commit(&event["event_id"]).await?,
                "input_audio_buffer.clear" => self.buffer.clear(),
                "response.create" => self.recite(&event["response"]).await?,
                other => self.fake.require(false, format!("the unknown event {other}")),
            }
        }
    }

    async fn configure(&mut self, session: &Value) -> Option<()> {
        let (fake, pcm) = (&self.fake, json!({ "type": "audio/pcm", "rate": RATE }));
        if session["type"] == "transcription" {
            let input = &session["audio"]["input"];
            let transcription = &input["transcription"];
            fake.require(input["format"] == pcm, "not 24 kHz PCM");
            fake.require(input.get("turn_detection") == Some(&Value::Null), "turn detection");
            // The live model has no confidence to give.
            let (model, language, include) = if fake.strikes(Trouble::Unsure) {
                (
                    "gpt-4o-transcribe",
                    "language",
                    json!(["item.input_audio_transcription.logprobs"]),
                )
            } else {
                ("gpt-live-transcribe", "languages", Value::Null)
            };
            fake.require(transcription["model"] == model, "the wrong model");
            fake.require(session["include"] == include, "the wrong `include`");
            fake.require_only(transcription, &["model", "prompt", "keywords", language]);
            fake.record().language = transcription["languages"][0].as_str().unwrap_or("").into();
            let keywords: Vec<String> =
                serde_json::from_value(transcription["keywords"].clone()).unwrap_or_default();
            fake.require(!keywords.concat().contains(['<', '>', '\r', '\n']), "a bad keyword");
            if !keywords.is_empty() && fake.strikes(Trouble::RejectKeywords) {
                return self
                    .send(json!({ "type": "error", "error": error("invalid_value") }))
                    .await;
            }
            fake.record().vocabulary = keywords;
        } else {
            fake.require(session["type"] == "realtime", "a session of no known type");
            fake.require(session["output_modalities"] == json!(["audio"]), "not audio");
            fake.require(
                session["audio"]["output"] == json!({ "format": pcm, "voice": "coral" }),
                "voice",
            );
        }
        self.configured = true;
        self.send(json!({ "type": "session.updated" })).await
    }

    fn append(&mut self, audio: &str) -> Option<()> {
        let bytes = STANDARD.decode(audio).unwrap();
        self.buffer.extend(bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)));
        self.fake.record().audio += Duration::from_secs(bytes.len() as u64 / 2) / RATE;
        (self.buffer.len() < RATE as usize || !self.fake.strikes(Trouble::Drop)).then_some(())
    }

    async fn commit(&mut self, event_id: &Value) -> Option<()> {
        if self.buffer.len() < RATE as usize / 10 {
            let mut error = error("input_audio_buffer_commit_empty");
            error["event_id"] = event_id.clone();
            return self.send(json!({ "type": "error", "error": error })).await;
        }
        if self.fake.strikes(Trouble::Expire) {
            self.send(json!({ "type": "error", "error": error("session_expired") })).await?;
            return close(&mut self.socket, 1001).await;
        }
        if self.fake.strikes(Trouble::Stall) {
            return stall(&mut self.socket).await;
        }
        self.items += 1;
        let item_id = format!("item_{}", self.items);
        let about_item = |kind: &str, field: &str, value: Value| json!({ "type": format!("{ITEM_EVENT}.{kind}"), "item_id": item_id, field: value });
        let committed = json!({ "type": "input_audio_buffer.committed", "item_id": item_id });
        let audio = Audio { rate: RATE, samples: std::mem::take(&mut self.buffer) };
        for (trouble, code) in
            [(Trouble::Quota, "insufficient_quota"), (Trouble::FailItem, "server_error")]
        {
            if self.fake.strikes(trouble) {
                self.send(committed).await?;
                return self.send(about_item("failed", "error", error(code))).await;
            }
        }

        let mut text = self.fake.transcribe(&audio);
        for word in text.split_whitespace() {
            self.send(about_item("delta", "delta", json!(format!(" {word}")))).await?;
        }
        self.send(committed).await?;
        self.send(json!({ "type": "conversation.item.added", "item": { "id": item_id } })).await?;
        if self.fake.strikes(Trouble::Truncate) {
            text.truncate(text.rfind(' ').unwrap());
        }
        let mut completed = about_item("completed", "transcript", json!(text));
        let token =
            |word: &str, it: f64| json!({ "token": format!(" {word}"), "logprob": it.ln() });
        completed["logprobs"] = self.fake.words(&text, token);
        if self.fake.strikes(Trouble::Cross) {
            self.held_back = Some(completed);
            return Some(());
        }
        for event in [completed].into_iter().chain(self.held_back.take()) {
            self.send(event).await?;
        }
        Some(())
    }

    async fn recite(&mut self, response: &Value) -> Option<()> {
        self.fake.require(response["conversation"] == "none", "a response in the conversation");
        self.fake.require(response["input"] == json!([]), "a response with input");
        let line = response["instructions"].as_str().unwrap().lines().last().unwrap();
        self.fake.record().recited.push(line.to_owned());
        let said = if self.fake.strikes(Trouble::Paraphrase) { "Sure thing." } else { line };
        let audio = self.fake.voice(said).await.resampled(RATE);
        let bytes: Vec<u8> = audio.samples.iter().flat_map(|it| it.to_le_bytes()).collect();
        for delta in bytes.chunks(4801).map(|chunk| STANDARD.encode(chunk)) {
            self.send(json!({ "type": "response.output_audio.delta", "delta": delta })).await?;
        }
        let transcript = format!("{}!", said.to_uppercase());
        self.send(
            json!({ "type": "response.output_audio_transcript.done", "transcript": transcript }),
        )
        .await?;
        self.send(json!({ "type": "response.done", "response": { "status": "completed" } })).await
    }

    async fn send(&mut self, event: Value) -> Option<()> {
        send(&mut self.socket, event).await
    }
}
