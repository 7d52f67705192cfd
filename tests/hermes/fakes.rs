//! What Hermes talks to: a model that does as it is told, and Telegram's Bot API.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::{Map, Value, json};

use crate::support::eventually;

pub const CHAT: u64 = 4242;
pub const CHORES_DONE: &str = "The chores are done";

#[derive(Default)]
pub struct World {
    /// The command that the model runs, or the question that it asks, if it can, when it is handed a call.
    pub chore: Mutex<String>,
    /// Each tool result that the model has been shown.
    pub results: Mutex<Vec<String>>,
    /// Each request of Ghost's that the model has been sent.
    pub readings: Mutex<Vec<Value>>,
    /// The bot's messages. One's id is its index plus one.
    pub messages: Mutex<Vec<Message>>,
    unread: Mutex<Vec<Value>>,
    updates: Mutex<u64>,
}

/// The text as it was sent, without Markdown's escapes, and then after each edit.
pub type Message = Vec<(Instant, String)>;

impl World {
    pub fn router(self: &Arc<Self>) -> Router {
        Router::new()
            .route("/v1/models", get(async || Json(json!({ "data": [{ "id": "fake" }] }))))
            .route("/v1/chat/completions", post(complete))
            .route("/telegram/{token}/{method}", post(bot_api))
            .with_state(Arc::clone(self))
    }

    /// The user writes in the chat. Gives the first new message that has `awaited` in it.
    pub async fn ask(&self, text: &str, awaited: &str) -> String {
        let answer = self.sees(self.write(text), awaited).await;
        if !text.starts_with("/ghost") {
            self.turn_is_over().await;
        }
        answer
    }

    /// A model's answer shows before its turn ends, and until then no slash command gets through.
    async fn turn_is_over(&self) {
        for seconds in [1, 2, 4, 8, 16] {
            let pause = Duration::from_secs(seconds);
            tokio::time::sleep(pause).await;
            let help = self.sees(self.write("/ghost help"), "/ghost start");
            if tokio::time::timeout(3 * pause, help).await.is_ok() {
                return;
            }
        }
        panic!("Hermes never ended its turn");
    }

    /// Gives the number of messages that the bot had sent before.
    fn write(&self, text: &str) -> usize {
        let before = self.messages.lock().len();
        let id = {
            let mut updates = self.updates.lock();
            *updates += 1;
            *updates
        };
        let mut message = message(1000 + id, text);
        message["from"] = json!({ "id": CHAT, "is_bot": false, "first_name": "Sam" });
        if text.starts_with("/ghost") {
            message["entities"] = json!([{ "type": "bot_command", "offset": 0, "length": 6 }]);
        }
        self.unread.lock().push(json!({ "update_id": id, "message": message }));
        before
    }

    /// Waits for a message, after the first `skipped`, to have `awaited` in it.
    pub async fn sees(&self, skipped: usize, awaited: &str) -> String {
        let seen = async || {
            let messages = self.messages.lock();
            let mut texts = messages[skipped..].iter().flatten().map(|(_, text)| text);
            texts.find(|text| text.contains(awaited)).cloned()
        };
        eventually(awaited, seen).await
    }

    pub fn beginning(&self, start: &str) -> Vec<Message> {
        self.messages.lock().iter().filter(|it| it[0].1.starts_with(start)).cloned().collect()
    }
}

/// Given `USE tool {…}`, it calls that tool and then repeats the result.
async fn complete(State(world): State<Arc<World>>, Json(request): Json<Value>) -> Response {
    let messages = request["messages"].as_array().unwrap();
    let text = |message: &Value| message["content"].as_str().unwrap_or_default().to_owned();
    let asked = text(messages.iter().rfind(|message| message["role"] == "user").unwrap());
    let result = messages.last().filter(|message| message["role"] == "tool").map(text);
    world.results.lock().extend(result.clone());
    if text(&messages[0]).contains("under this schema") {
        world.readings.lock().push(request.clone());
    }
    let tools = request["tools"].as_array().into_iter().flatten();
    let has_shell = tools.into_iter().any(|tool| tool["function"]["name"] == "terminal");
    let call = |name: &str, arguments: Value| {
        let function = json!({ "name": name, "arguments": arguments.to_string() });
        let id = format!("call_{}", messages.len());
        json!({ "tool_calls": [{ "index": 0, "id": id, "type": "function", "function": function }] })
    };
    let is_handoff = asked.contains("<quoted_data>") && asked.contains("action_items");
    let mut answer = match (result, asked.split_once("USE ")) {
        (None, _) if is_handoff && has_shell => match world.chore.lock().as_str() {
            question if question.ends_with('?') => call("clarify", json!({ "question": question })),
            command => call("terminal", json!({ "command": command })),
        },
        _ if is_handoff => json!({ "content": CHORES_DONE }),
        (Some(result), _) => json!({ "content": format!("Result {result}") }),
        (None, Some((_, order))) => {
            let (name, arguments) = order.split_once(' ').unwrap();
            let mut arguments = serde_json::Deserializer::from_str(arguments).into_iter();
            call(name, arguments.next().unwrap().unwrap())
        }
        (None, None) => json!({ "content": "Hello" }),
    };
    answer["role"] = "assistant".into();
    let reason = if answer["tool_calls"].is_null() { "stop" } else { "tool_calls" };
    let completion = |field: &str| {
        let choice = json!({ "index": 0, field: answer, "finish_reason": reason });
        let usage = json!({ "prompt_tokens": 1000, "completion_tokens": 7, "total_tokens": 1007 });
        json!({ "id": "1", "created": 1, "model": "fake", "choices": [choice], "usage": usage })
    };
    if request["stream"] == true {
        let events = format!("data: {}\n\ndata: [DONE]\n\n", completion("delta"));
        return ([("content-type", "text/event-stream")], events).into_response();
    }
    Json(completion("message")).into_response()
}

async fn bot_api(
    State(world): State<Arc<World>>,
    Path((_, method)): Path<(String, String)>,
    body: String,
) -> Json<Value> {
    let fields = form_urlencoded::parse(body.as_bytes());
    let fields: Map<_, _> = fields.map(|(name, value)| (name.into(), value.into())).collect();
    let field = |name: &str| fields.get(name).and_then(Value::as_str).unwrap_or_default();
    let version = (Instant::now(), field("text").replace('\\', ""));
    let result = match method.as_str() {
        "getMe" => json!({ "id": 1, "is_bot": true, "first_name": "Hermes", "username": "a_bot" }),
        "getWebhookInfo" => {
            json!({ "url": "", "has_custom_certificate": false, "pending_update_count": 0 })
        }
        "getUpdates" => {
            tokio::time::sleep(Duration::from_millis(250)).await;
            std::mem::take(&mut *world.unread.lock()).into()
        }
        "sendMessage" => {
            let mut messages = world.messages.lock();
            messages.push(vec![version]);
            message(messages.len() as u64, field("text"))
        }
        "editMessageText" => {
            let id: usize = field("message_id").parse().unwrap();
            world.messages.lock()[id - 1].push(version);
            message(id as u64, field("text"))
        }
        _ => json!(true),
    };
    Json(json!({ "ok": true, "result": result }))
}

fn message(id: u64, text: &str) -> Value {
    let (chat, date) = (json!({ "id": CHAT, "type": "private" }), jiff::Timestamp::now());
    json!({ "message_id": id, "date": date.as_second(), "chat": chat, "text": text })
}
