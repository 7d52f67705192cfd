//! Deepgram's `listen` and `speak`.

use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use ghost_speech::{Audio, mulaw};
use serde_json::{Value, json};

use super::{Fake, Trouble, close, send, stall};
use crate::support::phrases::has_speech;

const RATE: usize = 8000;
const IDLE_LIMIT: Duration = Duration::from_secs(10);

type Pairs = Query<Vec<(String, String)>>;

struct Session {
    fake: Fake,
    socket: WebSocket,
    /// Silence that ends speech, in samples.
    endpointing: usize,
    /// Samples that final results have covered, and those since.
    settled: usize,
    buffer: Vec<i16>,
    awaits_finalize: bool,
}

pub fn routes() -> Router<Fake> {
    Router::new().route("/v1/listen", get(listen)).route("/v1/speak", post(speak))
}

async fn speak(State(fake): State<Fake>, Query(query): Pairs, Json(body): Json<Value>) -> Vec<u8> {
    let query = line_audio(&fake, &query, &["container"]);
    fake.require(query["container"] == "none", "speech would come in a container");
    fake.require(query["model"].as_str().unwrap().starts_with("aura"), "not a voice");
    mulaw::encode(&fake.synthesise(body["text"].as_str().unwrap(), 8000).await.samples)
}

async fn listen(State(fake): State<Fake>, Query(pairs): Pairs, ws: WebSocketUpgrade) -> Response {
    let known =
        ["channels", "language", "interim_results", "endpointing", "smart_format", "keyterm"];
    let query = line_audio(&fake, &pairs, &known);
    fake.require(query["model"] == "nova-3", "recognition by the wrong model");
    fake.record().language = query["language"].as_str().unwrap().to_owned();
    let terms = pairs.into_iter().filter(|(name, _)| name == "keyterm");
    fake.record().vocabulary = terms.map(|(_, term)| term).collect();
    let endpointing =
        query["endpointing"].as_str().unwrap().parse::<usize>().unwrap() * RATE / 1000;
    ws.on_upgrade(async move |socket| {
        let (buffer, awaits_finalize) = (Vec::new(), false);
        let session = Session {
            fake: fake.clone(),
            socket,
            endpointing,
            settled: 0,
            buffer,
            awaits_finalize,
        };
        fake.count_socket(session.run()).await;
    })
}

fn line_audio(fake: &Fake, pairs: &[(String, String)], others: &[&str]) -> Value {
    let query: Value = pairs.iter().cloned().collect();
    fake.require_only(
        &query,
        &[&["model", "encoding", "sample_rate", "mip_opt_out"], others].concat(),
    );
    fake.require(query["encoding"] == "mulaw" && query["sample_rate"] == "8000", "not mu-law");
    fake.require(query["mip_opt_out"] == "true", "the call would be used for training");
    query
}

impl Session {
    async fn run(mut self) -> Option<()> {
        loop {
            let Ok(message) = tokio::time::timeout(IDLE_LIMIT, self.socket.recv()).await else {
                return close(&mut self.socket, 1011).await;
            };
            match message?.ok()? {
                Message::Binary(bytes) => self.hear(&bytes).await?,
                Message::Text(text) => self.obey(&serde_json::from_str(&text).unwrap()).await?,
                _ => {}
            }
        }
    }

    async fn obey(&mut self, control: &Value) -> Option<()> {
        match control["type"].as_str().unwrap() {
            "KeepAlive" => self.fake.record().keep_alives += 1,
            "Finalize" if has_speech(&self.buffer) => self.settle("from_finalize").await?,
            // With nothing to flush, there is no reply.
            "Finalize" => {}
            "CloseStream" => return close(&mut self.socket, 1000).await,
            other => self.fake.require(false, format!("the unknown control {other}")),
        }
        Some(())
    }

    async fn hear(&mut self, bytes: &[u8]) -> Option<()> {
        self.fake.require(!bytes.is_empty(), "an empty frame, which closes the stream");
        self.fake.record().audio += Duration::from_secs(bytes.len() as u64) / RATE as u32;
        let seconds_before = self.buffer.len() / RATE;
        mulaw::decode(bytes, &mut self.buffer);
        if !has_speech(&self.buffer) {
            return Some(());
        }
        if self.buffer.len() / RATE > seconds_before {
            (!self.fake.strikes(Trouble::Drop)).then_some(())?;
            self.result("an early guess", self.buffer.len(), &[]).await?;
        }
        if !has_speech(&self.buffer[self.buffer.len().saturating_sub(self.endpointing)..]) {
            self.awaits_finalize |= self.fake.strikes(Trouble::NoEndpoint);
            if !self.awaits_finalize {
                self.settle("speech_final").await?;
            }
        }
        Some(())
    }

    /// Gives the buffer's words as two final results, the second of them marked with `flag`.
    async fn settle(&mut self, flag: &str) -> Option<()> {
        if self.fake.strikes(Trouble::Expire) || self.fake.strikes(Trouble::Quota) {
            return close(&mut self.socket, 1011).await;
        }
        if self.fake.strikes(Trouble::Stall) {
            return stall(&mut self.socket).await;
        }
        let audio = Audio { rate: RATE as u32, samples: std::mem::take(&mut self.buffer) };
        let text = self.fake.transcribe(&audio);
        let (first, rest) = text.split_once(' ').unwrap_or((&text, ""));
        let flag = if self.fake.strikes(Trouble::NoLastWord) { "is_final" } else { flag };
        let half = audio.samples.len() / 2;
        for (words, length, flag) in
            [(first, half, "is_final"), (rest, audio.samples.len() - half, flag)]
        {
            self.result(words, length, &["is_final", flag]).await?;
            self.settled += length;
        }
        self.awaits_finalize = false;
        Some(())
    }

    async fn result(&mut self, words: &str, length: usize, flags: &[&str]) -> Option<()> {
        let entry = |word: &str, confidence| json!({ "word": word.to_lowercase(), "punctuated_word": word, "confidence": confidence });
        let mut result = json!({
            "type": "Results",
            "start": self.settled as f64 / RATE as f64,
            "duration": length as f64 / RATE as f64,
            "channel": { "alternatives": [{ "transcript": words, "words": self.fake.words(words, entry) }] },
        });
        for flag in ["is_final", "speech_final", "from_finalize"] {
            result[flag] = flags.contains(&flag).into();
        }
        send(&mut self.socket, result).await
    }
}
