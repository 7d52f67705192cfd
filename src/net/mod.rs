//! What every outgoing connection, and every secret we make, has in common.

mod fault;
mod service;

use std::time::Duration;

use backon::ExponentialBuilder;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use url::{Host, Url};

pub use self::fault::{ErrorLabels, Fault};
pub use self::service::{FullResponse, Service, Socket, open_socket, root_of};

pub const OPENAI_URL: &str = "https://api.openai.com/v1";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// A client for one service. It follows no redirect, so credentials go nowhere else.
pub fn client_for(base: &Url) -> reqwest::Result<reqwest::Client> {
    install_tls_provider();
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("ghost-call/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    if is_loopback(base) {
        builder = builder.no_proxy();
    }
    if base.scheme() == "http" {
        // Reading the system's roots is slow, and fails on a machine that has none.
        builder = builder.tls_certs_only([]);
    }
    builder.build()
}

/// The pauses between tries of a request: 0.1, 0.3 and 0.9 s, as someone is waiting on the phone.
pub fn backoff() -> ExponentialBuilder {
    let first = Duration::from_millis(100);
    ExponentialBuilder::new().with_min_delay(first).with_factor(3.0).with_max_times(3)
}

pub fn install_tls_provider() {
    // An error means that it is installed already.
    #[allow(deprecated, reason = "the other provider needs more than a C compiler to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub fn is_quick_tunnel(url: &Url) -> bool {
    url.host_str().is_some_and(|host| host.ends_with(".trycloudflare.com"))
}

/// `path` under `base`, whether or not `base` ends in a slash.
pub fn under(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    url
}

/// 192 random bits, safe in a URL.
pub fn random_token() -> String {
    URL_SAFE_NO_PAD.encode(rand::random::<[u8; 24]>())
}

/// A response's body, unless it breaks off or is longer than `limit`.
pub async fn read_body(mut response: reqwest::Response, limit: usize) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.ok()? {
        if body.len() + chunk.len() > limit {
            return None;
        }
        body.extend_from_slice(&chunk);
    }
    Some(body)
}
