//! What every request for a page passes first: a rate limit, and the Origin check.

use std::hash::{BuildHasher, Hash, RandomState};
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use url::{Position, Url};

use super::Pages;
use crate::control::links::{self, Link, Purpose};
use crate::server::http::{client_address, not_found};

/// Opening a page and joining takes about twenty-five requests, so this is six pages at once.
const BURST: NonZeroU32 = NonZeroU32::new(150).unwrap();
/// Faster than anyone taps a keypad.
const PER_SECOND: NonZeroU32 = NonZeroU32::new(10).unwrap();
/// Clients are hashed into this many allowances, so memory is the same however many there are.
const ALLOWANCES: usize = 512;
const PASS_COOKIE: &str = "ghost-joined=";

/// Behind a tunnel everyone has one address, so people who have joined are counted apart.
#[derive(Default)]
pub struct Limiter {
    anonymous: Allowances,
    joined: Allowances,
}

struct Allowances {
    hasher: RandomState,
    each: Vec<DefaultDirectRateLimiter>,
}

pub async fn admit(
    State(pages): State<Arc<Pages>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let (headers, config) = (request.headers(), &pages.config);
    let allowed = match passes(headers).find_map(|it| pages.signer.verify(it, Purpose::Pass)) {
        Some(link) => pages.limiter.joined.spend((link.call.as_str(), link.side().name())),
        None => pages.limiter.anonymous.spend(client_address(headers, peer, config.trust_proxy)),
    };
    if !allowed {
        let advice = "Too many requests. Wait a moment, then try again.\n";
        return (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], advice)
            .into_response();
    }
    let acts = request.method() == Method::POST || headers.contains_key(header::UPGRADE);
    if acts && !is_own_origin(headers, config.public_url.as_ref()) {
        return not_found().await;
    }
    next.run(request).await
}

/// It names no path, so the browser scopes it to the pages under whatever prefix they have.
pub fn pass_cookie(pages: &Pages, link: &Link) -> String {
    let (pass, life) = (pages.signer.sign(link, Purpose::Pass), links::LIFE.as_secs());
    format!("{PASS_COOKIE}{pass}; Max-Age={life}; HttpOnly; SameSite=Lax")
}

impl Allowances {
    fn spend(&self, client: impl Hash) -> bool {
        self.each[self.hasher.hash_one(client) as usize % ALLOWANCES].check().is_ok()
    }
}

impl Default for Allowances {
    fn default() -> Self {
        let quota = Quota::per_second(PER_SECOND).allow_burst(BURST);
        let each = (0..ALLOWANCES).map(|_| RateLimiter::direct(quota)).collect();
        Self { hasher: RandomState::new(), each }
    }
}

fn passes(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(';')).filter_map(|it| it.trim().strip_prefix(PASS_COOKIE))
}

fn is_own_origin(headers: &HeaderMap, public: Option<&Url>) -> bool {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let Some(origin) = text(header::ORIGIN).and_then(|it| Url::parse(it).ok()) else {
        return false;
    };
    let authority = &origin[Position::BeforeHost..Position::AfterPort];
    public.is_some_and(|public| public.origin() == origin.origin())
        || text(header::HOST).is_some_and(|host| host.eq_ignore_ascii_case(authority))
}
