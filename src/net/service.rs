//! One provider's API: its address, its key, and requests and sockets to it.

use anyhow::Result;
use reqwest::header::{
    AUTHORIZATION, CONNECTION, HeaderMap, HeaderValue, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION,
    UPGRADE,
};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Upgraded};
use secrecy::{ExposeSecret, SecretString};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use url::Url;

use super::{ErrorLabels, Fault};

/// An address that ends in one of these was pasted whole, and its root is what comes before.
const ROUTES: [&str; 3] = ["/chat/completions", "/audio/transcriptions", "/audio/speech"];
const MAX_COMPLAINT_BYTES: usize = 64 * 1024;
/// The default is 128 kB, which two sockets a call would soon make the most of our memory.
const SOCKET_BUFFER_BYTES: usize = 4 * 1024;
/// Over half a minute of synthesised speech in one message.
const MAX_MESSAGE_BYTES: usize = 4 * 1024 * 1024;

pub type Socket = WebSocketStream<Upgraded>;

/// Clones share one pool of connections and one TLS configuration.
#[derive(Clone)]
pub struct Service {
    http: reqwest::Client,
    root: Url,
    authorization: Option<HeaderValue>,
    pub labels: ErrorLabels,
}

/// A whole response. It does not print, since its body may quote the key or the call.
pub struct FullResponse {
    pub status: StatusCode,
    pub body: Vec<u8>,
    headers: HeaderMap,
}

impl Service {
    /// `base` may or may not name the API's version. `scheme` goes before the key in its header.
    pub fn new(
        base: &Url,
        scheme: &str,
        key: Option<SecretString>,
        labels: ErrorLabels,
    ) -> Result<Self> {
        let header = |key: SecretString| {
            let mut value = HeaderValue::try_from(format!("{scheme} {}", key.expose_secret()))?;
            value.set_sensitive(true);
            anyhow::Ok(value)
        };
        let authorization = key.map(header).transpose()?;
        Ok(Self { http: super::client_for(base)?, root: root_of(base), authorization, labels })
    }

    pub fn is_encrypted(&self) -> bool {
        self.root.scheme() == "https"
    }

    pub fn get(&self, route: &str) -> RequestBuilder {
        self.request(Method::GET, route)
    }

    pub fn post(&self, route: &str) -> RequestBuilder {
        self.request(Method::POST, route)
    }

    pub async fn socket(&self, route: &str, query: &[(&str, String)]) -> Result<Socket, Fault> {
        open_socket(self.get(route).query(query)).await
    }

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let request = self.http.request(method, super::under(&self.root, route));
        match &self.authorization {
            Some(value) => request.header(AUTHORIZATION, value),
            None => request,
        }
    }
}

impl FullResponse {
    /// Sends `request`, and reads up to `limit` bytes of its answer.
    pub async fn to(request: RequestBuilder, limit: usize) -> Result<Self, Fault> {
        Self::read(send(request).await?, limit).await
    }

    /// The body, if the request succeeded.
    pub fn success(self) -> Result<Vec<u8>, Fault> {
        if !self.status.is_success() {
            return Err(Fault::of(self.status, &self.headers, &self.body));
        }
        Ok(self.body)
    }

    pub fn json(self) -> Result<serde_json::Value, Fault> {
        serde_json::from_slice(&self.success()?).map_err(|_| Fault::Malformed)
    }

    async fn read(mut response: Response, limit: usize) -> Result<Self, Fault> {
        let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
        match super::read_body(response, limit).await {
            None if status.is_success() => Err(Fault::Malformed),
            body => Ok(Self { status, headers, body: body.unwrap_or_default() }),
        }
    }
}

/// Upgrades an ordinary request, so that sockets have the same proxy and roots as the rest.
pub async fn open_socket(request: RequestBuilder) -> Result<Socket, Fault> {
    let request = request
        .header(CONNECTION, "Upgrade")
        .header(UPGRADE, "websocket")
        .header(SEC_WEBSOCKET_VERSION, "13")
        .header(SEC_WEBSOCKET_KEY, generate_key());
    let response = send(request).await?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        FullResponse::read(response, MAX_COMPLAINT_BYTES).await?.success()?;
        return Err(Fault::Malformed);
    }
    let stream = response.upgrade().await.map_err(|_| Fault::Dropped)?;
    let config = WebSocketConfig::default()
        .read_buffer_size(SOCKET_BUFFER_BYTES)
        .write_buffer_size(0)
        .max_frame_size(Some(MAX_MESSAGE_BYTES))
        .max_message_size(Some(MAX_MESSAGE_BYTES));
    Ok(WebSocketStream::from_raw_socket(stream, Role::Client, Some(config)).await)
}

async fn send(request: RequestBuilder) -> Result<Response, Fault> {
    request.send().await.map_err(|error| match error {
        _ if error.is_connect() => Fault::Unreachable,
        _ if error.is_timeout() => Fault::Slow,
        _ => Fault::Dropped,
    })
}

/// The root of an API, whether `base` names its version, a whole route or neither.
pub fn root_of(base: &Url) -> Url {
    let path = base.path().trim_end_matches('/');
    let is_version = |segment: &str| {
        segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let mut root = base.clone();
    match ROUTES.iter().find_map(|route| path.strip_suffix(route)) {
        Some(before) => root.set_path(before),
        None if path.split('/').any(is_version) => {}
        None => root = super::under(base, "v1"),
    }
    root
}
