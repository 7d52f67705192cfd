//! An application that serves the pages it is given and records what it is sent.

use std::{collections::BTreeMap, io::Cursor, net::SocketAddr, sync::Arc, time::Duration};

use axum::{
    Router,
    body::Bytes,
    extract::{
        State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
    routing::get,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use ghost_simulator::{Config, Phone, Twilio};
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use serde_json::Value;

pub const YOU: &str = "+12025550101";
pub const THEM: &str = "+12025550102";
pub const ORIGIN: &str = "https://gw.example.com";
pub const WAIT: &str = r#"<Pause length="600"/>"#;
pub const STREAM: &str = r#"<Start><Stream url="wss://gw.example.com/media" name="fork"
    statusCallback="https://gw.example.com/stream"><Parameter name="token" value="a&amp;b"/>
    </Stream></Start>"#;

pub type Form<'a> = &'a [(&'a str, &'a str)];

pub struct App {
    pub twilio: Twilio,
    pub address: SocketAddr,
    pub http: reqwest::Client,
    site: Shared,
}

type Shared = Arc<Mutex<Site>>;

#[derive(Default)]
struct Site {
    pages: BTreeMap<String, (u16, &'static str, Vec<u8>)>,
    hits: Vec<Hit>,
    /// The messages of each socket, ending with null once it has closed.
    sockets: Vec<Vec<Value>>,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub uri: Uri,
    pub headers: HeaderMap,
    pub form: BTreeMap<String, String>,
}

impl Hit {
    pub fn is_signed_for(&self, url: &str, twilio: &Twilio) -> bool {
        let text = self.form.iter().fold(url.to_owned(), |text, (name, value)| text + name + value);
        let mac = Hmac::<sha1::Sha1>::new_from_slice(twilio.auth_token().as_bytes()).unwrap();
        let signature = STANDARD.encode(mac.chain_update(text).finalize().into_bytes());
        self.headers["x-twilio-signature"] == signature
    }
}

impl App {
    pub async fn start() -> Self {
        let config = Config { playback_speed: 200.0, ..Config::default() };
        let twilio = Twilio::start(config).await.unwrap();
        let site = Shared::default();
        let router = Router::new()
            .route("/media", get(upgrade))
            .route("/chatty", get(upgrade))
            .fallback(page)
            .with_state(site.clone());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(axum::serve(listener, router).into_future());
        twilio.tunnel(ORIGIN, address).unwrap();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { twilio, address, http, site }
    }

    pub fn serve(&self, path: &str, status: u16, content_type: &'static str, body: &[u8]) {
        self.site.lock().pages.insert(path.into(), (status, content_type, body.into()));
    }

    pub fn twiml(&self, path: &str, verbs: &str) -> String {
        self.serve(path, 200, "text/xml", format!("<Response>{verbs}</Response>").as_bytes());
        format!("{ORIGIN}{path}")
    }

    pub fn wav(&self, path: &str, sample_rate: u32, samples: &[i16]) -> String {
        let sample_format = hound::SampleFormat::Int;
        let spec = hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format };
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
        samples.iter().for_each(|sample| writer.write_sample(*sample).unwrap());
        writer.finalize().unwrap();
        self.serve(path, 200, "audio/wav", bytes.get_ref());
        format!("{ORIGIN}{path}")
    }

    pub fn rest(&self, method: reqwest::Method, path: &str) -> reqwest::RequestBuilder {
        let (base, sid) = (self.twilio.base_url(), self.twilio.account_sid());
        let account = if path.starts_with('/') {
            String::new()
        } else {
            format!("/2010-04-01/Accounts/{sid}/")
        };
        let request = self.http.request(method, format!("{base}{account}{path}"));
        request.basic_auth(sid, Some(self.twilio.auth_token()))
    }

    pub async fn post(&self, path: &str, form: Form<'_>) -> (u16, Value) {
        let response = self.rest(reqwest::Method::POST, path).form(form).send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap_or_default())
    }

    pub async fn get(&self, path: &str) -> Value {
        self.rest(reqwest::Method::GET, path).send().await.unwrap().json().await.unwrap()
    }

    /// Creates a call. `extra` replaces the defaults that it names.
    pub async fn create(&self, to: &str, extra: Form<'_>) -> (u16, Value) {
        let mut form = vec![
            ("To", to),
            ("From", "+12025550100"),
            ("Url", "https://gw.example.com/voice"),
            ("TimeLimit", "600"),
            ("StatusCallback", "https://gw.example.com/status"),
        ];
        let events = ["initiated", "ringing", "answered", "completed"];
        form.extend(events.map(|event| ("StatusCallbackEvent", event)));
        form.retain(|(name, _)| extra.iter().all(|(replaced, _)| name != replaced));
        self.post("Calls.json", &[&form, extra].concat()).await
    }

    pub async fn ring(&self, to: &str, extra: Form<'_>) -> Phone {
        let (status, body) = self.create(to, extra).await;
        assert_eq!(status, 201, "{body}");
        self.twilio.ringing(to).await.unwrap()
    }

    pub async fn answered(&self, to: &str, verbs: &str) -> Phone {
        let url = self.twiml(&format!("/voice/{}", &to[1..]), verbs);
        let phone = self.ring(to, &[("Url", &url)]).await;
        phone.answer();
        phone
    }

    pub async fn update(&self, phone: &Phone, form: Form<'_>) -> (u16, Value) {
        self.post(&format!("Calls/{}.json", phone.call_sid()), form).await
    }

    pub fn hits_now(&self, path: &str) -> Vec<Hit> {
        self.site.lock().hits.iter().filter(|hit| hit.uri.path() == path).cloned().collect()
    }

    /// Waits for at least `count` requests to `path`.
    pub async fn hits(&self, path: &str, count: usize) -> Vec<Hit> {
        eventually(|| Some(self.hits_now(path)).filter(|hits| hits.len() >= count)).await
    }

    /// One field of each request to `path`, once there are at least `count`.
    pub async fn fields(&self, path: &str, name: &str, count: usize) -> Vec<String> {
        self.hits(path, count).await.iter().map(|hit| hit.form[name].clone()).collect()
    }

    /// The messages of the socket with this index, once they satisfy `done`.
    pub async fn socket(&self, index: usize, done: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        eventually(|| self.site.lock().sockets.get(index).filter(|it| done(it)).cloned()).await
    }

    pub async fn violation(&self, part: &str) {
        let has_it = || self.twilio.violations().iter().any(|it| it.contains(part)).then_some(());
        let found = tokio::time::timeout(Duration::from_secs(20), eventually(has_it)).await;
        assert!(found.is_ok(), "no `{part}` in {:?}", self.twilio.violations());
    }
}

pub fn texts(phone: &Phone) -> Vec<String> {
    phone.heard().iter().filter_map(|heard| heard.text().map(str::to_owned)).collect()
}

pub async fn eventually<T>(find: impl Fn() -> Option<T>) -> T {
    for _ in 0..6000 {
        if let Some(found) = find() {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    panic!("it never happened");
}

async fn page(State(site): State<Shared>, uri: Uri, headers: HeaderMap, body: Bytes) -> Response {
    let mut site = site.lock();
    let page = site.pages.get(uri.path()).cloned();
    site.hits.push(Hit {
        uri,
        headers,
        form: form_urlencoded::parse(&body).into_owned().collect(),
    });
    let Some((status, content_type, body)) = page else {
        return StatusCode::NO_CONTENT.into_response();
    };
    let headers = [("content-type", content_type), ("cache-control", "no-store")];
    (StatusCode::from_u16(status).unwrap(), headers, body).into_response()
}

async fn upgrade(
    State(site): State<Shared>,
    uri: Uri,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let is_chatty = uri.path() == "/chatty";
    site.lock().hits.push(Hit { uri, headers, form: BTreeMap::new() });
    upgrade.read_buffer_size(4096).on_upgrade(move |socket| record(site, socket, is_chatty))
}

async fn record(site: Shared, mut socket: WebSocket, is_chatty: bool) {
    let index = {
        let sockets = &mut site.lock().sockets;
        sockets.push(Vec::new());
        sockets.len() - 1
    };
    if is_chatty {
        socket.send(Message::text(r#"{"event":"clear"}"#)).await.unwrap();
    }
    while let Some(Ok(Message::Text(text))) = socket.recv().await {
        site.lock().sockets[index].push(serde_json::from_str(&text).unwrap());
    }
    site.lock().sockets[index].push(Value::Null);
}
