//! The rate of requests that prove nothing. One with a token, a signature or a link is never
//! counted, so nobody can use up the allowance of someone at the same address.

use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;
use std::num::NonZeroU32;

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use governor::{DefaultKeyedRateLimiter, Quota};

use crate::api::{TurnedAway, client_address};

/// Far above what mistyped links and a misconfigured webhook bring.
const REFUSALS_PER_SECOND: NonZeroU32 = NonZeroU32::new(30).unwrap();
const REFUSAL_BURST: NonZeroU32 = NonZeroU32::new(300).unwrap();

pub(super) struct Strangers {
    trust_proxy: bool,
    hasher: RandomState,
    refusals: DefaultKeyedRateLimiter<Client>,
}

/// A hash of an address, short so that no number of addresses can fill the memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Client(u16);

impl Strangers {
    pub fn new(trust_proxy: bool) -> Self {
        let quota = Quota::per_second(REFUSALS_PER_SECOND).allow_burst(REFUSAL_BURST);
        let refusals = DefaultKeyedRateLimiter::keyed(quota);
        Self { trust_proxy, hasher: RandomState::new(), refusals }
    }

    pub fn client(&self, headers: &HeaderMap, peer: SocketAddr) -> Client {
        let address = client_address(headers, peer, self.trust_proxy);
        Client(self.hasher.hash_one(address) as u16)
    }

    /// The response, unless it is one refusal too many.
    pub fn count(&self, client: Client, response: Response) -> Response {
        let is_refusal = response.extensions().get::<TurnedAway>().is_some();
        if !is_refusal || self.refusals.check_key(&client).is_ok() {
            return response;
        }
        (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], "Too many requests\n")
            .into_response()
    }
}
