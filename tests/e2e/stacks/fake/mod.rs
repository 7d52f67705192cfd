//! Strict stand-ins for the speech providers, with the faults that each is known for.

mod compatible;
mod deepgram;
mod openai;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use ghost_speech::Audio;
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

use crate::support::Ghost;
use crate::support::phrases;
pub use crate::support::phrases::{GIBBERISH, hum, phrase};

pub const KEY: &str = "sk-test-7f3a9c1e5b";
/// In every error that a fake sends, as a real one may quote the key or the call.
pub const COMPLAINT: &str = "a complaint that quotes sk-test-7f3a9c1e5b";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    OpenAi,
    Deepgram,
    Compatible,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trouble {
    /// The connection breaks while audio is arriving.
    Drop,
    /// The provider ends the session in good order, in place of giving a transcript.
    Expire,
    /// The connection stays open, and gives no transcript ever again.
    Stall,
    /// The transcript is the vocabulary.
    Echo,
    /// The transcript is empty.
    Deaf,
    /// Each word with a digit in it is given a low confidence.
    Unsure,
    RateLimit,
    Quota,
    Down,
    /// OpenAI reports that it could not transcribe an item.
    FailItem,
    /// OpenAI's transcript stops short of its deltas.
    Truncate,
    /// OpenAI holds a transcript back until it has given the next.
    Cross,
    RejectKeywords,
    Paraphrase,
    /// It is after 2027-01-06.
    SpeechRetired,
    /// Deepgram does not notice the pause, and waits for `Finalize`.
    NoEndpoint,
    /// Deepgram gives its final results, but neither `speech_final` nor a reply to `Finalize`.
    NoLastWord,
    /// It transcribes only at `/inference`.
    WhisperCpp,
    /// It has none of OpenAI's models, and lists its own.
    Groq,
}

#[derive(Clone)]
pub struct Fake {
    pub provider: Provider,
    url: String,
    record: Arc<Mutex<Record>>,
}

#[derive(Default)]
pub struct Record {
    once: BTreeSet<Trouble>,
    always: BTreeSet<Trouble>,
    violations: Vec<String>,
    /// Whether it synthesises real speech, in place of a hum.
    pub speaks: bool,
    pub vocabulary: Vec<String>,
    pub language: String,
    /// What was asked of the model hub, which has nothing.
    pub downloads: Vec<String>,
    /// Recognition sockets that were ever opened, and that are open now.
    pub sockets: usize,
    pub open_sockets: usize,
    pub keep_alives: usize,
    /// How much audio came for recognition, in all.
    pub audio: Duration,
    pub transcripts: Vec<String>,
    /// What a true synthesiser was given, and what a realtime model was.
    pub synthesised: Vec<String>,
    pub recited: Vec<String>,
}

impl Fake {
    pub async fn start(provider: Provider) -> Self {
        let (listener, address) = crate::support::listener().await;
        let url = format!("http://{address}");
        let fake = Self { provider, url, record: Arc::default() };
        let routes = match provider {
            Provider::OpenAi => openai::routes(),
            Provider::Deepgram => deepgram::routes(),
            Provider::Compatible => compatible::routes(),
        };
        let stray = async |State(fake): State<Fake>, request: Request| {
            match request.uri().path().strip_prefix("/hub/") {
                Some(file) => fake.record().downloads.push(file.to_owned()),
                None => fake.require(false, format!("a request for {}", request.uri())),
            }
            StatusCode::NOT_FOUND
        };
        let router: Router = routes
            .layer(from_fn_with_state(fake.clone(), admit))
            .fallback(stray)
            .with_state(fake.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        fake
    }

    /// Makes it `ghost`'s voice stack, with no local models to fall back on.
    pub fn serve(&self, ghost: &mut Ghost) {
        let (stack, setting, url) = match self.provider {
            Provider::OpenAi => ("openai", "OPENAI_BASE_URL", format!("{}/v1/", self.url)),
            Provider::Deepgram => ("deepgram", "DEEPGRAM_BASE_URL", self.url.clone()),
            Provider::Compatible => ("compatible", "GHOST_COMPATIBLE_URL", self.url.clone()),
        };
        let no_models = ghost.home().with_file_name("models");
        ghost
            .set("GHOST_VOICE_STACK", stack)
            .set(setting, &url)
            .set(self.key_variable(), KEY)
            .set("GHOST_MODELS_DIR", no_models.to_str().unwrap())
            .set("HF_ENDPOINT", &format!("{}/hub", self.url));
    }

    pub fn key_variable(&self) -> &'static str {
        match self.provider {
            Provider::OpenAi => "OPENAI_API_KEY",
            Provider::Deepgram => "DEEPGRAM_API_KEY",
            Provider::Compatible => "GHOST_COMPATIBLE_API_KEY",
        }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn once(&self, trouble: Trouble) {
        self.record().once.insert(trouble);
    }

    pub fn always(&self, trouble: Trouble) {
        self.record().always.insert(trouble);
    }

    pub fn mend(&self) {
        self.record().always.clear();
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock()
    }

    /// Every trouble has struck, the contract was kept, and `output` repeats nothing private.
    pub fn verify(&self, output: &str) {
        let record = self.record();
        assert!(record.violations.is_empty(), "{:#?}", record.violations);
        assert!(record.once.is_empty(), "{:?} never struck", record.once);
        for private in [KEY, "a complaint"] {
            assert!(!output.contains(private), "{private} is in:\n{output}");
        }
    }

    fn strikes(&self, trouble: Trouble) -> bool {
        let mut record = self.record();
        record.once.remove(&trouble) || record.always.contains(&trouble)
    }

    fn require(&self, holds: bool, violation: impl Into<String>) {
        self.record().violations.extend((!holds).then(|| violation.into()));
    }

    fn require_only(&self, object: &Value, known: &[&str]) {
        for name in object.as_object().unwrap().keys() {
            self.require(known.contains(&name.as_str()), format!("the unknown field {name}"));
        }
    }

    fn transcribe(&self, audio: &Audio) -> String {
        let text = match phrases::recognise(audio) {
            _ if self.strikes(Trouble::Echo) => self.record().vocabulary.join(", ") + ".",
            _ if self.strikes(Trouble::Deaf) => String::new(),
            text => text,
        };
        self.record().transcripts.push(text.clone());
        text
    }

    /// Each word of `text` as `entry` writes it, given its probability.
    fn words(&self, text: &str, entry: fn(&str, f64) -> Value) -> Value {
        let is_unsure =
            |word: &str| word.contains(char::is_numeric) && self.strikes(Trouble::Unsure);
        let probability = |word| if is_unsure(word) { 0.4 } else { 0.99 };
        text.split_whitespace().map(|word| entry(word, probability(word))).collect()
    }

    async fn synthesise(&self, text: &str, rate: u32) -> Audio {
        self.record().synthesised.push(text.to_owned());
        self.voice(text).await.resampled(rate)
    }

    async fn voice(&self, text: &str) -> Audio {
        let speaks = self.record().speaks;
        if speaks { phrase(text).await } else { hum(text) }
    }

    async fn count_socket(&self, session: impl Future) {
        self.record().sockets += 1;
        self.record().open_sockets += 1;
        session.await;
        self.record().open_sockets -= 1;
    }
}

/// What every route does first.
async fn admit(State(fake): State<Fake>, request: Request, next: Next) -> Response {
    let is_deepgram = fake.provider == Provider::Deepgram;
    let expected = format!("{} {KEY}", if is_deepgram { "Token" } else { "Bearer" });
    fake.require(!request.headers().contains_key("openai-beta"), "the beta header");
    if request.headers().get(AUTHORIZATION).is_none_or(|given| given != &expected) {
        refusal(401, "invalid_api_key")
    } else if fake.strikes(Trouble::Quota) {
        refusal(if is_deepgram { 402 } else { 429 }, "insufficient_quota")
    } else if fake.strikes(Trouble::Down) {
        refusal(503, "server_error")
    } else if fake.strikes(Trouble::RateLimit) {
        ([("retry-after", "1")], refusal(429, "rate_limit_exceeded")).into_response()
    } else {
        next.run(request).await
    }
}

fn refusal(status: u16, code: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(json!({ "error": error(code) }))).into_response()
}

fn error(code: &str) -> Value {
    let kind = if code == "server_error" { code } else { "invalid_request_error" };
    json!({ "type": kind, "code": code, "message": COMPLAINT })
}

async fn send(socket: &mut WebSocket, event: Value) -> Option<()> {
    socket.send(Message::text(event.to_string())).await.ok()
}

/// Gives `None`, with which a session ends.
async fn close(socket: &mut WebSocket, code: u16) -> Option<()> {
    let _ = socket.send(Message::Close(Some(CloseFrame { code, reason: COMPLAINT.into() }))).await;
    None
}

/// Answers pings, and nothing else.
async fn stall(socket: &mut WebSocket) -> Option<()> {
    loop {
        socket.recv().await?.ok()?;
    }
}
