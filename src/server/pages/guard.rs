//! What every request for a page passes first: a rate limit, and the Origin check.

use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use url::{Position, Url};

use super::Pages;
use crate::control::links::{self, Link, Purpose};
use crate::server::http::{RateLimit, client_address, not_found};

/// Opening a page and joining takes about twenty-five requests, so this is six pages at once.
const BURST: NonZeroU32 = NonZeroU32::new(150).unwrap();
/// Faster than anyone taps a keypad.
const PER_SECOND: NonZeroU32 = NonZeroU32::new(10).unwrap();
const PASS_COOKIE: &str = "ghost-joined=";

/// Behind a tunnel everyone has one address, so people who have joined or paired are counted apart.
pub struct Limiter {
    anonymous: RateLimit,
    known: RateLimit,
}

pub async fn admit(
    State(pages): State<Arc<Pages>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let (headers, config) = (request.headers(), &pages.config);
    let Limiter { anonymous, known } = &pages.limiter;
    let refusal = match passes(headers).find_map(|it| pages.signer.verify(it, Purpose::Pass)) {
        Some(link) => known.refusal((link.call.as_str(), link.side().name())),
        None => match pages.device(headers).await {
            Ok(Some(device)) => known.refusal(device.id),
            _ => anonymous.refusal(client_address(headers, peer, config.trust_proxy)),
        },
    };
    if let Some(refusal) = refusal {
        return refusal;
    }
    let acts = request.method() == Method::POST || headers.contains_key(header::UPGRADE);
    if acts && !is_own_origin(headers, config.public_url().as_ref()) {
        return not_found().await;
    }
    next.run(request).await
}

/// It names no path, so the browser scopes it to the pages under whatever prefix they have.
pub fn pass_cookie(pages: &Pages, link: &Link) -> String {
    let (pass, life) = (pages.signer.sign(link, Purpose::Pass), links::LIFE.as_secs());
    format!("{PASS_COOKIE}{pass}; Max-Age={life}; HttpOnly; SameSite=Lax")
}

impl Default for Limiter {
    fn default() -> Self {
        let limit = || RateLimit::new(PER_SECOND, BURST);
        Self { anonymous: limit(), known: limit() }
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
