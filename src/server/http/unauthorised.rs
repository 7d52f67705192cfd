//! The rate of requests that prove nothing. One with a token, a signature or a link is never
//! counted, so nobody can use up the allowance of someone at the same address.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;

use axum::Extension;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};

use super::RateLimit;

/// Far above what mistyped links and a misconfigured webhook bring.
const REFUSALS_PER_SECOND: NonZeroU32 = NonZeroU32::new(30).unwrap();
const REFUSAL_BURST: NonZeroU32 = NonZeroU32::new(300).unwrap();

pub(super) struct UnauthorisedLimit {
    trust_proxy: bool,
    refusals: RateLimit,
}

impl UnauthorisedLimit {
    pub fn new(trust_proxy: bool) -> Self {
        Self { trust_proxy, refusals: RateLimit::new(REFUSALS_PER_SECOND, REFUSAL_BURST) }
    }

    pub fn client(&self, headers: &HeaderMap, peer: SocketAddr) -> IpAddr {
        client_address(headers, peer, self.trust_proxy)
    }

    /// The response, unless it is one refusal too many.
    pub fn count(&self, client: IpAddr, response: Response) -> Response {
        let is_refusal = response.extensions().get::<Unauthorised>().is_some();
        is_refusal.then(|| self.refusals.refusal(client)).flatten().unwrap_or(response)
    }
}

/// The one answer to anything unknown or unauthorised.
pub async fn not_found() -> Response {
    (StatusCode::NOT_FOUND, Extension(Unauthorised), "Not found\n").into_response()
}

/// Marks a response that counts toward its client's limit on such answers.
#[derive(Clone, Copy)]
struct Unauthorised;

/// Whom a rate limit counts a request against.
pub fn client_address(headers: &HeaderMap, peer: SocketAddr, trust_proxy: bool) -> IpAddr {
    // The last entry is the one that the proxy added. A client can write any of the others.
    let forwarded = || {
        let list = headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
        let last = list.rsplit(',').next()?.trim();
        last.parse().ok().or_else(|| Some(last.parse::<SocketAddr>().ok()?.ip()))
    };
    match trust_proxy.then(forwarded).flatten().unwrap_or(peer.ip()).to_canonical() {
        // One IPv6 customer has a whole /64.
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
