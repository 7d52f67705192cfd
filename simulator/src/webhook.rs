//! HTTP requests to the application: signed for its public URL, delivered on loopback.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::Duration,
};

use axum::{
    body::Bytes,
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
};
use url::{Host, Position, Url};

use crate::{
    signature::sign,
    world::{Failure, World, new_sid},
};

/// The most that Twilio gives a voice webhook.
const LONGEST_WAIT: Duration = Duration::from_secs(15);
/// Over half an hour of 8 kHz WAV; it keeps an endless body from filling memory.
const LARGEST_BODY: usize = 32 << 20;

pub(crate) type Form = Vec<(&'static str, String)>;

/// A public host and port.
pub(crate) type Origin = (String, u16);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Webhook {
    pub url: Url,
    pub method: Method,
}

pub(crate) struct Reply {
    pub status: StatusCode,
    pub content_type: String,
    pub no_store: bool,
    pub body: Bytes,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Signing {
    Voice,
    Sms,
    Socket,
    Unsigned,
}

/// The connection overrides in a URL's fragment.
struct Retries {
    count: u64,
    policy: Vec<String>,
    read_timeout: Duration,
    total_timeout: Duration,
}

impl Webhook {
    /// A webhook that is posted to unless `method` says `GET`.
    pub fn new(url: Url, method: Option<&str>) -> Self {
        let is_get = method.is_some_and(|method| method.eq_ignore_ascii_case("GET"));
        Self { url, method: if is_get { Method::GET } else { Method::POST } }
    }

    pub fn parse(url: &str, method: Option<&str>) -> Option<Self> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        Some(Self::new(url, method))
    }
}

impl Reply {
    pub fn is_xml(&self) -> bool {
        matches!(self.content_type.as_str(), "text/xml" | "application/xml")
    }
}

pub(crate) fn origin(url: &Url) -> Option<Origin> {
    Some((url.host_str()?.to_owned(), url.port_or_known_default()?))
}

impl World {
    /// The loopback address that serves a public URL. Every outgoing connection starts here.
    pub fn route(&self, url: &Url) -> Option<SocketAddr> {
        let origin = origin(url)?;
        if let Some(address) = self.tunnels.lock().get(&origin) {
            return Some(*address);
        }
        let ip: IpAddr = match url.host()? {
            Host::Domain("localhost") => Ipv4Addr::LOCALHOST.into(),
            Host::Domain(_) => return None,
            Host::Ipv4(ip) => ip.into(),
            Host::Ipv6(ip) => ip.into(),
        };
        ip.is_loopback().then_some(SocketAddr::new(ip, origin.1))
    }

    /// The signature, and the headers that a tunnel adds.
    pub fn headers(&self, url: &Url, form: &[(&str, String)], signing: Signing) -> HeaderMap {
        let config = self.config.read();
        let host = &url[Position::BeforeHost..Position::AfterPort];
        let signed_host = if config.quirks.sign_without_port && signing != Signing::Sms {
            &url[Position::BeforeHost..Position::AfterHost]
        } else {
            host
        };
        let path = &url[Position::BeforePath..Position::AfterQuery];
        let mut signed_url = format!("{}://{signed_host}{path}", url.scheme());
        if signing == Signing::Socket && config.quirks.sign_socket_with_slash {
            signed_url.push('/');
        }

        let mut headers = HeaderMap::new();
        let mut add = |name: &'static str, value: &str| {
            headers.extend(
                HeaderValue::from_str(value)
                    .map(|value| (header::HeaderName::from_static(name), value)),
            );
        };
        add("host", host);
        add("user-agent", "TwilioProxy/1.1");
        add("x-forwarded-for", "192.0.2.1");
        add("x-forwarded-proto", if url.scheme() == "http" { "http" } else { "https" });
        if signing != Signing::Unsigned {
            add("x-twilio-signature", &sign(&config.account.auth_token, &signed_url, form));
        }
        headers
    }

    /// Makes a request, retrying as the URL's fragment allows. Only a 2xx is a success.
    pub async fn request(
        &self,
        webhook: &Webhook,
        form: &Form,
        signing: Signing,
    ) -> Result<Reply, Failure> {
        let retries = self.retries(&webhook.url);
        let idempotency_token = new_sid("");
        let name = format!("{} {}", webhook.method, &webhook.url[..Position::AfterPath]);
        let attempts = async {
            let mut left = retries.count;
            loop {
                let attempt = self.attempt(webhook, form, signing, &idempotency_token);
                let outcome = tokio::time::timeout(retries.read_timeout, attempt).await;
                let (cause, failure) = match outcome {
                    Ok(Ok(reply)) if reply.status.is_success() => return Ok(reply),
                    Ok(Ok(Reply { status, .. })) => {
                        let message = format!("{name} was answered with {status}");
                        let cause = if status.is_server_error() { "5xx" } else { "4xx" };
                        // 503 is how an application says that it is starting or stopping.
                        let is_violation = status != StatusCode::SERVICE_UNAVAILABLE;
                        (cause, Failure { code: 11200, message, is_violation })
                    }
                    Ok(Err((cause, why))) => {
                        (cause, Failure::outage(11200, format!("{name} {why}")))
                    }
                    Err(_) => ("rt", Failure::outage(11200, format!("{name} timed out"))),
                };
                if left == 0 || !retries.policy.iter().any(|it| it == cause || it == "all") {
                    return Err(failure);
                }
                left -= 1;
            }
        };
        let outcome = tokio::time::timeout(retries.total_timeout, attempts).await;
        outcome.unwrap_or_else(|_| Err(Failure::outage(11200, format!("{name} timed out"))))
    }

    /// Fails with the retry policy that covers the failure, and its description.
    async fn attempt(
        &self,
        webhook: &Webhook,
        form: &Form,
        signing: Signing,
        idempotency_token: &str,
    ) -> Result<Reply, (&'static str, &'static str)> {
        let mut url = webhook.url.clone();
        let address = self.route(&url).ok_or(("ct", "has no tunnel and is not on loopback"))?;
        let is_post = webhook.method == Method::POST;
        if !is_post && !form.is_empty() {
            url.query_pairs_mut().extend_pairs(form);
        }
        let local = format!("http://{address}{}", &url[Position::BeforePath..Position::AfterQuery]);
        let mut request = (self.http.request(webhook.method.clone(), local))
            .headers(self.headers(&url, if is_post { form } else { &[] }, signing))
            .header("i-twilio-idempotency-token", idempotency_token);
        if is_post {
            request = request.form(form);
        }

        let broken = |error: reqwest::Error| {
            if error.is_connect() { ("ct", "could not connect") } else { ("rt", "was cut off") }
        };
        let mut response = request.send().await.map_err(broken)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            body.extend_from_slice(&chunk);
            if body.len() > LARGEST_BODY {
                return Err(("rt", "was answered with too large a body"));
            }
        }
        let text_of = |name| {
            let value = response.headers().get(name).and_then(|value| value.to_str().ok());
            value.unwrap_or_default().to_ascii_lowercase()
        };
        let content_type = text_of(header::CONTENT_TYPE);
        Ok(Reply {
            status: response.status(),
            content_type: content_type.split(';').next().unwrap_or_default().trim().to_owned(),
            no_store: text_of(header::CACHE_CONTROL).contains("no-store"),
            body: body.into(),
        })
    }

    fn retries(&self, url: &Url) -> Retries {
        let mut retries = Retries {
            count: 1,
            policy: vec!["ct".into()],
            read_timeout: LONGEST_WAIT,
            total_timeout: LONGEST_WAIT,
        };
        let is_policy = |name| ["ct", "rt", "4xx", "5xx", "all"].contains(&name);
        let fragment = url.fragment().unwrap_or_default();
        for setting in fragment.split('&').filter(|setting| !setting.is_empty()) {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            match (name, value.parse::<u64>()) {
                ("rc", Ok(count @ 0..=5)) => retries.count = count,
                ("rt", Ok(ms @ 100..=15_000)) => retries.read_timeout = Duration::from_millis(ms),
                ("tt", Ok(ms @ 100..=15_000)) => retries.total_timeout = Duration::from_millis(ms),
                // A loopback connection succeeds or fails at once.
                ("ct", Ok(100..=10_000)) => {}
                ("rp", _) if value.split(',').all(is_policy) => {
                    retries.policy = value.split(',').map(str::to_owned).collect();
                }
                _ => self.violation(format_args!("invalid connection override `{setting}`")),
            }
        }
        retries
    }
}
