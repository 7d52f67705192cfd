//! A limit on how often each client may do something.

use std::hash::{BuildHasher, Hash, RandomState};
use std::num::NonZeroU32;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use governor::clock::Clock;
use governor::state::keyed::HashMapStateStore;
use governor::{Quota, RateLimiter};

pub struct RateLimit {
    hasher: RandomState,
    /// By a hash of the client, short so that no number of clients can fill the memory.
    allowances: RateLimiter<u16, HashMapStateStore<u16>, RuntimeClock>,
}

/// The clock that the gateway's timers keep, which a test can pause.
struct RuntimeClock;

impl RateLimit {
    pub fn new(per_second: NonZeroU32, burst: NonZeroU32) -> Self {
        let quota = Quota::per_second(per_second).allow_burst(burst);
        let allowances = RateLimiter::hashmap_with_clock(quota, RuntimeClock);
        Self { hasher: RandomState::new(), allowances }
    }

    /// Counts one use, unless it is one too many.
    pub fn allows(&self, client: impl Hash) -> bool {
        self.allowances.check_key(&(self.hasher.hash_one(client) as u16)).is_ok()
    }

    /// Counts one request. Gives the answer to it if it is one too many.
    pub fn refusal(&self, client: impl Hash) -> Option<Response> {
        let advice = "Too many requests. Wait a moment, then try again.\n";
        let refusal = (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], advice);
        (!self.allows(client)).then(|| refusal.into_response())
    }
}

impl Clock for RuntimeClock {
    type Instant = std::time::Instant;

    fn now(&self) -> Self::Instant {
        tokio::time::Instant::now().into_std()
    }
}
