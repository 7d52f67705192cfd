//! A strict chat endpoint that answers from a script.

use std::collections::VecDeque;
use std::sync::Arc;

use axum::extract::State;
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::Ghost;

pub const KEY: &str = "sk-test-41d8e2b6";

#[derive(Clone)]
pub enum Answer {
    Line(&'static str),
    /// A whole element of `choices`.
    Choice(Value),
    /// A status, a header, and the error's `code`.
    Error(u16, Option<(&'static str, &'static str)>, &'static str),
    Page(&'static str),
    Never,
}

/// How a server is particular about options.
#[derive(Clone, Copy, Default)]
pub enum Server {
    #[default]
    Easy,
    /// Refuses this option by `param`, as OpenAI does.
    Refuses(&'static str),
    /// Knows only `max_tokens`, and quotes the whole request back.
    Old,
    /// Spends 1000 tokens on reasoning, whatever it is told.
    Reasons,
    /// Must reason, and says so without naming the option.
    OpenRouter,
    /// Takes any option, and ignores those that it does not know.
    Ollama,
    /// Has a JSON mode, but no schemas.
    NoSchema,
}

#[derive(Clone)]
pub struct Fake {
    pub url: String,
    server: Server,
    script: Arc<Mutex<VecDeque<Answer>>>,
    summary: Arc<Mutex<Option<Value>>>,
    requests: Arc<Mutex<Vec<(HeaderMap, Value)>>>,
}

impl Fake {
    /// `script` answers the questions about turns. Once it has run out, the model is silent.
    pub async fn start(server: Server, script: impl IntoIterator<Item = Answer>) -> Self {
        let (listener, address) = crate::support::listener().await;
        let url = format!("http://{address}");
        let script = Arc::new(Mutex::new(script.into_iter().collect()));
        let fake = Self { url, server, script, summary: Arc::default(), requests: Arc::default() };
        let router =
            Router::new().route("/v1/chat/completions", post(chat)).with_state(fake.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        fake
    }

    pub fn serve(&self, ghost: &mut Ghost) {
        ghost
            .set("GHOST_MODEL", "test-model")
            .set("GHOST_HINT_TIMEOUT_MS", "30000")
            .set("OPENAI_BASE_URL", &self.url)
            .set("OPENAI_API_KEY", KEY);
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().iter().map(|(_, body)| body.clone()).collect()
    }

    pub fn turns_asked(&self) -> usize {
        self.requests().iter().filter(|body| data(body)["read"].is_array()).count()
    }

    /// Until this is called, the question about the whole call gets a 500.
    pub fn summarise(&self, answer: Value) {
        *self.summary.lock() = Some(answer);
    }

    pub fn last_key(&self) -> Option<String> {
        let requests = self.requests.lock();
        Some(requests.last().unwrap().0.get(AUTHORIZATION)?.to_str().unwrap().to_owned())
    }
}

async fn chat(State(fake): State<Fake>, headers: HeaderMap, Json(body): Json<Value>) -> Response {
    const BASIC: [&str; 3] = ["model", "messages", "max_tokens"];
    const NEWER: [&str; 4] =
        ["max_completion_tokens", "reasoning_effort", "store", "response_format"];
    fake.requests.lock().push((headers, body.clone()));
    let is_refused = |name: &str| match fake.server {
        Server::Refuses(refused) if name == refused => true,
        Server::Ollama => false,
        Server::Old => !BASIC.contains(&name),
        _ => name == "max_tokens" || !BASIC.contains(&name) && !NEWER.contains(&name),
    };
    if let Some(name) = body.as_object().unwrap().keys().rfind(|name| is_refused(name)) {
        if let Server::Old = fake.server {
            let detail = json!({ "detail": [{ "loc": ["body", name], "input": body }] });
            return (StatusCode::UNPROCESSABLE_ENTITY, Json(detail)).into_response();
        }
        let message = "Not supported with max_completion_tokens on this model.";
        let error = json!({ "message": message, "param": name, "code": "unsupported_value" });
        return (StatusCode::BAD_REQUEST, Json(json!({ "error": error }))).into_response();
    }
    let complaint = match fake.server {
        Server::OpenRouter if body["reasoning_effort"] == "none" => {
            Some("Reasoning is mandatory for this endpoint and cannot be disabled.")
        }
        Server::NoSchema if body["response_format"]["type"] == "json_schema" => {
            Some("This model does not support `json_schema`.")
        }
        _ => None,
    };
    if let Some(message) = complaint {
        let error = json!({ "error": { "message": message, "code": 400 } });
        return (StatusCode::BAD_REQUEST, Json(error)).into_response();
    }
    let usage = json!({ "prompt_tokens": 1000, "completion_tokens": 50 });
    let complete = |choice| Json(json!({ "choices": [choice], "usage": usage })).into_response();
    if matches!(fake.server, Server::Reasons) && body["max_completion_tokens"].as_u64() < Some(1000)
    {
        return complete(json!({ "message": { "content": "" }, "finish_reason": "length" }));
    }
    let data = data(&body);
    let answer = match (data["read"].is_array(), data["turns"].is_array()) {
        (true, _) => fake.script.lock().pop_front().unwrap_or(Answer::Line("SILENT")),
        (false, false) => Answer::Line(r#"{"items": []}"#),
        (false, true) => match fake.summary.lock().clone() {
            Some(it) => Answer::Choice(json!({ "message": { "content": it.to_string() } })),
            None => Answer::Error(500, None, "server_error"),
        },
    };
    match answer {
        Answer::Line(line) => {
            complete(json!({ "message": { "content": line }, "finish_reason": "stop" }))
        }
        Answer::Choice(choice) => complete(choice),
        Answer::Error(status, header, code) => {
            let error =
                json!({ "message": format!("a complaint that quotes {KEY}"), "code": code });
            let header = axum::response::AppendHeaders(header);
            (StatusCode::from_u16(status).unwrap(), header, Json(json!({ "error": error })))
                .into_response()
        }
        Answer::Page(page) => page.into_response(),
        Answer::Never => std::future::pending().await,
    }
}

fn data(body: &Value) -> Value {
    serde_json::from_str(body["messages"][1]["content"].as_str().unwrap()).unwrap()
}
