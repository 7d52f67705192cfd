//! A page without a browser: the same requests and the same socket.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use ghost_speech::{Audio, LINE_RATE, SPEECH_RATE};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use crate::support::{Ghost, PATIENCE, spoken};

const FRAME: usize = 320;

/// A browser tab with a link in it.
#[derive(Clone)]
pub struct Tab {
    pub token: String,
    key: String,
    cookie: String,
    /// The cookie of a paired browser.
    pub device: String,
}

/// A tab's socket. Its microphone sends silence when it has nothing to say.
pub struct Page {
    microphone: mpsc::UnboundedSender<Message>,
    received: watch::Receiver<Received>,
    task: JoinHandle<()>,
}

#[derive(Default, Clone)]
pub struct Received {
    pub messages: Vec<Value>,
    pub voice: Vec<i16>,
    pub clips: Vec<Audio>,
    pub close_code: Option<u16>,
}

impl Tab {
    pub fn open(link: &Value) -> Self {
        let token = link.as_str().unwrap().split_once('#').unwrap().1.to_owned();
        let key = format!("{:032x}", rand::random::<u128>());
        Self { token, key, cookie: String::new(), device: String::new() }
    }

    pub fn post(&self, ghost: &Ghost, path: &str, mut body: Value) -> RequestBuilder {
        (body["link"], body["key"]) = (json!(self.token), json!(self.key));
        let request = ghost.http().post(ghost.url(&format!("/call/{path}"))).json(&body);
        request.header("origin", ghost.url("")).header("cookie", self.cookies())
    }

    fn cookies(&self) -> String {
        format!("{}; {}", self.cookie, self.device)
    }

    pub async fn join(&mut self, ghost: &Ghost) -> StatusCode {
        let response = self.post(ghost, "join", json!({})).send().await.unwrap();
        if let Some(cookie) = response.headers().get("set-cookie") {
            cookie.to_str().unwrap().split(';').next().unwrap().clone_into(&mut self.cookie);
        }
        response.status()
    }

    /// `null` if the gateway answers 404.
    pub async fn act(&self, ghost: &Ghost, action: Value) -> Value {
        let response = self.post(ghost, "act", json!({ "action": action })).send().await.unwrap();
        if response.status() == StatusCode::NOT_FOUND {
            return Value::Null;
        }
        response.json().await.unwrap()
    }

    /// Joins, and opens the socket.
    pub async fn enter(&mut self, ghost: &Ghost) -> Page {
        assert_eq!(self.join(ghost).await, StatusCode::OK, "{}", ghost.log());
        self.connect(ghost, 0).await
    }

    pub async fn connect(&self, ghost: &Ghost, cursor: u64) -> Page {
        let url = ghost.url("/call/socket").replacen("http", "ws", 1);
        let mut request = url.into_client_request().unwrap();
        request.headers_mut().insert("origin", ghost.url("").parse().unwrap());
        request.headers_mut().insert("cookie", self.cookies().parse().unwrap());
        let no_delay = true;
        let connecting = tokio_tungstenite::connect_async_with_config(request, None, no_delay);
        let (mut socket, _) = connecting.await.unwrap();
        let hello = json!({ "link": self.token, "key": self.key, "cursor": cursor });
        socket.send(Message::text(hello.to_string())).await.unwrap();

        let (microphone, mut queued) = mpsc::unbounded_channel();
        let (log, received) = watch::channel(Received::default());
        let task = tokio::spawn(async move {
            let mut ticks = tokio::time::interval(Duration::from_millis(20));
            // The relay drops the oldest frames of a burst, which a busy machine would cause.
            ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
            loop {
                tokio::select! {
                    biased;
                    message = socket.next() => match message {
                        Some(Ok(message)) => log.send_modify(|log| log.note(message)),
                        _ => return log.send_modify(|log| _ = log.close_code.get_or_insert(1006)),
                    },
                    _ = ticks.tick() => {
                        let next = queued.try_recv().unwrap_or_else(|_| frame(&[]));
                        let _ = socket.send(next).await;
                    }
                }
            }
        });
        Page { microphone, received, task }
    }
}

impl Page {
    /// Starts saying a line.
    pub async fn say(&self, text: &str) {
        self.play(
            &Audio { rate: LINE_RATE, samples: spoken(text).await }.resampled(SPEECH_RATE).samples,
        );
    }

    pub fn play(&self, samples: &[i16]) {
        samples.chunks(FRAME).for_each(|samples| self.send(frame(samples)));
    }

    /// Sent after whatever the microphone has yet to say.
    pub fn send(&self, message: Message) {
        self.microphone.send(message).unwrap();
    }

    pub fn report_played(&self, clip: &Value) {
        self.send(Message::text(json!({ "played": clip["id"] }).to_string()));
    }

    pub async fn until(&self, is_done: impl Fn(&Received) -> bool) -> Received {
        let mut changes = self.received.clone();
        let waited = tokio::time::timeout(PATIENCE, changes.wait_for(is_done)).await;
        let done = waited.is_ok_and(|received| received.is_ok());
        let received = self.received.borrow().clone();
        assert!(done, "it never came: {:?} {:?}", received.messages, received.close_code);
        received
    }

    /// The `n`th message of this type, counting from one, once it has come.
    pub async fn nth(&self, n: usize, kind: &str) -> Value {
        self.until(|received| received.all(kind).len() >= n).await.all(kind)[n - 1].clone()
    }

    pub async fn live(&self) {
        self.until(|received| received.all("state").iter().any(|it| it["state"] == "live")).await;
    }

    pub async fn closed(&self) -> Received {
        self.until(|received| received.close_code.is_some()).await
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Received {
    pub fn all(&self, kind: &str) -> Vec<&Value> {
        self.messages.iter().filter(|message| message["type"] == kind).collect()
    }

    fn note(&mut self, message: Message) {
        match message {
            Message::Text(text) => self.messages.push(serde_json::from_str(&text).unwrap()),
            Message::Binary(wav) if self.all("clip").len() > self.clips.len() => {
                self.clips.push(Audio::from_wav(&wav).unwrap());
            }
            Message::Binary(frame) => {
                self.voice.extend(frame.chunks(2).map(|it| i16::from_le_bytes([it[0], it[1]])));
            }
            Message::Close(frame) => self.close_code = frame.map(|frame| frame.code.into()),
            _ => {}
        }
    }
}

fn frame(samples: &[i16]) -> Message {
    let mut bytes: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    bytes.resize(2 * FRAME, 0);
    Message::binary(bytes)
}
