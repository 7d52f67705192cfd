//! `hermes dashboard` and `hermes serve`: JSON-RPC on a WebSocket.
//!
//! Release 0.19 asks with an event, and is answered with a request. Later ones ask with a request.

use anyhow::{Context, Result, bail, ensure};
use futures_util::{SinkExt, StreamExt};
use secrecy::ExposeSecret;
use serde_json::{Map, Value, json};
use tokio_tungstenite::tungstenite::Message;
use url::Url;

use super::session::{AgentRequest, Ending, Event, LONG_WAIT, Response, SHORT_WAIT, Session, text};
use super::{Category, Endpoint, REQUEST_TIMEOUT, work_folder};
use crate::net::{self, Fault, Socket};

const DROPPED: &str = "The connection to Hermes' dashboard broke. See its log.";
const WRONG_TOKEN: &str = "Hermes' dashboard refused the token. Make `handoff_secret` the same as \
                           its HERMES_DASHBOARD_SESSION_TOKEN.";
const WRONG_TOKEN_CODE: u16 = 4401;
const METHOD_NOT_FOUND: i32 = -32601;
/// The plugin takes this for an unattended surface, so that no chore can dial.
const SOURCE: &str = "ghost";

pub struct Dashboard {
    socket: Socket,
    session: Value,
    /// The requests that Hermes has made with one of its own, by their ids.
    asked: Vec<(Value, Value)>,
}

impl Dashboard {
    /// Hermes has a session for the call after this, but knows nothing of the call.
    pub async fn open(to: &Endpoint) -> Result<Self> {
        let url = &to.url;
        let socket = match net::open_socket(to.http.get(address(to))).await {
            Ok(socket) => socket,
            Err(Fault::Key) => bail!(WRONG_TOKEN),
            Err(Fault::Unreachable) => {
                bail!("Nothing answers at {url}. Start `hermes serve`, or correct `handoff_url`.")
            }
            Err(_) => bail!("That is not Hermes' dashboard. Check `handoff_url`."),
        };
        let mut dashboard = Self { socket, session: Value::Null, asked: Vec::new() };
        while dashboard.receive().await?["params"]["type"] != "gateway.ready" {}
        // Release 0.19 answers this with an error, which does no harm.
        dashboard.request("client.capabilities", json!({ "server_requests": true })).await?;
        let cwd = work_folder().to_string_lossy().into_owned();
        let session = json!({ "cwd": cwd, "title": "Chores after a call", "source": SOURCE });
        dashboard.session = dashboard.call("session.create", session).await?["session_id"].take();
        ensure!(dashboard.session.is_string(), "Hermes' dashboard gave no session. See its log.");
        Ok(dashboard)
    }

    pub async fn submit(&mut self, prompt: &str) -> Result<()> {
        self.request("prompt.submit", json!({ "text": prompt })).await
    }

    /// Hermes would otherwise keep the session's agent in memory.
    pub async fn close(mut self) {
        let goodbye = async {
            self.request("session.close", json!({})).await?;
            anyhow::Ok(self.socket.close(None).await?)
        };
        let _ = tokio::time::timeout(REQUEST_TIMEOUT, goodbye).await;
    }

    async fn read_event(&mut self, kind: &str, payload: &Value) -> Result<Option<Event>> {
        Ok(Some(match kind {
            "tool.start" => Event::Uses(Category::of(text(payload, "name"))),
            "approval.request" => {
                let id = payload["request_id"].clone();
                Event::Asks { id, request: AgentRequest::approval(payload), wait: SHORT_WAIT }
            }
            "clarify.request" => {
                let request = AgentRequest::Questions(vec![question(payload)]);
                Event::Asks { id: payload["request_id"].clone(), request, wait: LONG_WAIT }
            }
            // Ghost carries no password, and with no answer Hermes would wait for minutes.
            "sudo.request" | "secret.request" => {
                let method = kind.replace("request", "respond");
                self.request(&method, json!({ "request_id": payload["request_id"] })).await?;
                return Ok(None);
            }
            "request.cancel" => {
                let id = payload.get("id").unwrap_or(&payload["request_id"]);
                Event::Withdraws(self.take_asked(id).map_or_else(|| id.clone(), |(id, _)| id))
            }
            "error" => Event::Ends(Ending::Failed(text(payload, "message").to_owned())),
            "message.complete" => Event::Ends(match text(payload, "status") {
                "error" => Ending::Failed(text(payload, "text").to_owned()),
                "interrupted" => Ending::Interrupted,
                _ => Ending::Completed(text(payload, "text").to_owned()),
            }),
            _ => return Ok(None),
        }))
    }

    async fn read_request(&mut self, message: &Value) -> Result<Option<Event>> {
        let (id, params) = (message["id"].clone(), &message["params"]);
        let request = match text(message, "method") {
            "approval" => AgentRequest::approval(params),
            "clarify" => AgentRequest::Questions(questions(params).map(question).collect()),
            _ => {
                let error = json!({ "code": METHOD_NOT_FOUND, "message": "Method not found" });
                self.send(json!({ "id": id, "error": error })).await?;
                return Ok(None);
            }
        };
        self.asked.push((id.clone(), params.clone()));
        Ok(Some(Event::Asks { id, request, wait: LONG_WAIT }))
    }

    /// By the id of the message, or the one in its parameters.
    fn take_asked(&mut self, id: &Value) -> Option<(Value, Value)> {
        let is_it =
            |(own, params): &mut (Value, Value)| own == id || params.get("request_id") == Some(id);
        self.asked.extract_if(.., is_it).next()
    }

    async fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.request(method, params).await?;
        loop {
            let mut message = self.receive().await?;
            if message["id"] == method && message["method"].is_null() {
                let error = &message["error"];
                ensure!(error.is_null(), "Hermes' dashboard refused: {}", text(error, "message"));
                return Ok(message["result"].take());
            }
        }
    }

    /// Its method is its id, since no answer is awaited to two of a kind.
    async fn request(&mut self, method: &str, mut params: Value) -> Result<()> {
        if !self.session.is_null() {
            params["session_id"] = self.session.clone();
        }
        self.send(json!({ "id": method, "method": method, "params": params })).await
    }

    async fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        self.socket.send(Message::text(message.to_string())).await.ok().context(DROPPED)
    }

    /// Null for anything that is not a JSON object.
    async fn receive(&mut self) -> Result<Value> {
        match self.socket.next().await.and_then(Result::ok).context(DROPPED)? {
            Message::Text(json) => {
                Ok(serde_json::from_str::<Map<_, _>>(&json).map_or(Value::Null, Value::from))
            }
            Message::Close(Some(it)) if u16::from(it.code) == WRONG_TOKEN_CODE => {
                bail!(WRONG_TOKEN)
            }
            _ => Ok(Value::Null),
        }
    }
}

impl Session for Dashboard {
    async fn next(&mut self) -> Result<Event> {
        loop {
            let message = self.receive().await?;
            let params = &message["params"];
            let event = match message["method"].as_str() {
                Some("event") if params["session_id"] == self.session => {
                    self.read_event(text(params, "type"), &params["payload"]).await?
                }
                Some(_) if !message["id"].is_null() => self.read_request(&message).await?,
                None if message["id"] == "prompt.submit" => (message.get("error"))
                    .map(|error| Event::Ends(Ending::Failed(text(error, "message").to_owned()))),
                _ => None,
            };
            if let Some(event) = event {
                return Ok(event);
            }
        }
    }

    async fn respond(&mut self, id: &Value, response: Response) {
        let choice = response.choice();
        let _ = match (self.take_asked(id), response) {
            (Some((id, _)), Response::Approval(_)) => {
                self.send(json!({ "id": id, "result": { "choice": choice } })).await
            }
            (Some((id, params)), Response::Answers(answers)) => {
                let ids = questions(&params).map(|question| text(question, "qid").to_owned());
                let answers: Map<_, _> = ids.zip(answers.into_iter().map(Value::from)).collect();
                self.send(json!({ "id": id, "result": { "answers": answers } })).await
            }
            (None, Response::Approval(_)) => {
                self.request("approval.respond", json!({ "request_id": id, "choice": choice }))
                    .await
            }
            (None, Response::Answers(answers)) => {
                let answer = json!({ "request_id": id, "answer": answers.concat() });
                self.request("clarify.respond", answer).await
            }
        };
    }

    async fn cancel(&mut self) -> Result<()> {
        self.call("session.interrupt", json!({})).await.map(drop)
    }
}

/// `handoff_url` may be the dashboard's page, or its socket.
fn address(to: &Endpoint) -> Url {
    let mut url = to.url.clone();
    let base = to.url.path().trim_end_matches('/').trim_end_matches("/api/ws");
    url.set_path(&format!("{base}/api/ws"));
    url.query_pairs_mut().clear().append_pair("token", to.secret.expose_secret());
    url
}

fn questions(params: &Value) -> impl Iterator<Item = &Value> {
    params["questions"].as_array().into_iter().flatten()
}

fn question(fields: &Value) -> String {
    let choices = fields["choices"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match choices.collect::<Vec<_>>().join(" / ") {
        choices if choices.is_empty() => text(fields, "question").to_owned(),
        choices => format!("{} ({choices})", text(fields, "question")),
    }
}
