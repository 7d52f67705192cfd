//! Asking Hugging Face, or a mirror of it, for a file.

use std::time::Duration;

use reqwest::header::{HeaderMap, LOCATION, RANGE, RETRY_AFTER};
use reqwest::{Client, Response, StatusCode, Url, redirect};
use secrecy::{ExposeSecret, SecretString};

const HUGGING_FACE: &str = "https://huggingface.co";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// Long, because a mirror may fetch a whole file before it sends the first byte.
const STALL_TIMEOUT: Duration = Duration::from_secs(120);

/// Where models come from.
#[derive(Clone, Debug)]
pub struct Hub {
    pub endpoint: String,
    pub token: Option<SecretString>,
}

impl Hub {
    /// Takes the values of `HF_ENDPOINT` and `HF_TOKEN`. A mirror is never given the token.
    pub fn new(endpoint: &str, token: &str) -> Self {
        let endpoint = match endpoint.trim().trim_end_matches('/') {
            "" => HUGGING_FACE,
            mirror => mirror,
        };
        let token = token.trim();
        let is_token = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        let token = (is_token && endpoint == HUGGING_FACE).then(|| token.into());
        Self { endpoint: endpoint.to_owned(), token }
    }

    /// Asks for the file at `path`, from the byte `first` on.
    pub async fn get(&self, path: &str, first: u64) -> reqwest::Result<Response> {
        let get = |client: Client, url: &str| match first {
            0 => client.get(url),
            _ => client.get(url).header(RANGE, format!("bytes={first}-")),
        };
        let mut url = format!("{}/{path}", self.endpoint);
        if let Some(token) = &self.token {
            let request = get(client(redirect::Policy::none())?, &url);
            let response = request.bearer_auth(token.expose_secret()).send().await?;
            match redirection(&response) {
                Some(next) => url = next.into(),
                // The models are public, so a token that has expired need not stop them.
                None if matches!(
                    response.status(),
                    StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN
                ) => {}
                None => return Ok(response),
            }
        }
        get(client(redirect::Policy::default())?, &url).send().await
    }
}

/// How long a refusal says to wait: `Retry-After: 30`, or `RateLimit: "resolvers";r=0;t=30`.
pub fn wait_asked(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let retry_after = text(RETRY_AFTER.as_str()).and_then(|seconds| seconds.parse().ok());
    let resets = text("ratelimit").into_iter().flat_map(|policies| policies.split([';', ',']));
    let resets = resets.filter_map(|field| field.trim().strip_prefix("t=")?.parse().ok());
    retry_after.or(resets.max()).map(Duration::from_secs)
}

fn redirection(response: &Response) -> Option<Url> {
    let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
    response.url().join(location?.to_str().ok()?).ok()
}

fn client(redirects: redirect::Policy) -> reqwest::Result<Client> {
    // Fails only when a provider is installed already, which serves as well.
    #[allow(deprecated, reason = "the other provider needs more than a C compiler to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder()
        .user_agent(concat!("ghost-call/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(STALL_TIMEOUT)
        .redirect(redirects)
        .build()
}
