//! The rate of requests that prove nothing. One with a token, a signature or a link is never
//! counted, so nobody can use up the allowance of someone at the same address.

use std::hash::{BuildHasher, RandomState};
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;

use axum::Extension;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use governor::{DefaultKeyedRateLimiter, Quota};

/// Far above what mistyped links and a misconfigured webhook bring.
const REFUSALS_PER_SECOND: NonZeroU32 = NonZeroU32::new(30).unwrap();
const REFUSAL_BURST: NonZeroU32 = NonZeroU32::new(300).unwrap();

pub(super) struct UnauthorisedLimit {
    trust_proxy: bool,
    hasher: RandomState,
    refusals: DefaultKeyedRateLimiter<ClientKey>,
}

/// A hash of an address, short so that no number of addresses can fill the memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ClientKey(u16);

impl UnauthorisedLimit {
    pub fn new(trust_proxy: bool) -> Self {
        let quota = Quota::per_second(REFUSALS_PER_SECOND).allow_burst(REFUSAL_BURST);
        let refusals = DefaultKeyedRateLimiter::keyed(quota);
        Self { trust_proxy, hasher: RandomState::new(), refusals }
    }

    pub fn client(&self, headers: &HeaderMap, peer: SocketAddr) -> ClientKey {
        let address = client_address(headers, peer, self.trust_proxy);
        ClientKey(self.hasher.hash_one(address) as u16)
    }

    /// The response, unless it is one refusal too many.
    pub fn count(&self, client: ClientKey, response: Response) -> Response {
        let is_refusal = response.extensions().get::<Unauthorised>().is_some();
        if !is_refusal || self.refusals.check_key(&client).is_ok() {
            return response;
        }
        (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], "Too many requests\n")
            .into_response()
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
