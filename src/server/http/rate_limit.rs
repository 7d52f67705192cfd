//! A limit on how often each client may do something.

use std::hash::{BuildHasher, Hash, RandomState};
use std::num::NonZeroU32;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use governor::{DefaultKeyedRateLimiter, Quota};

pub struct RateLimit {
    hasher: RandomState,
    /// By a hash of the client, short so that no number of clients can fill the memory.
    allowances: DefaultKeyedRateLimiter<u16>,
}

impl RateLimit {
    pub fn new(per_second: NonZeroU32, burst: NonZeroU32) -> Self {
        let quota = Quota::per_second(per_second).allow_burst(burst);
        Self { hasher: RandomState::new(), allowances: DefaultKeyedRateLimiter::keyed(quota) }
    }

    /// Counts one request. Gives the answer to it if it is one too many.
    pub fn refusal(&self, client: impl Hash) -> Option<Response> {
        self.allowances.check_key(&(self.hasher.hash_one(client) as u16)).err()?;
        let advice = "Too many requests. Wait a moment, then try again.\n";
        Some((StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], advice).into_response())
    }
}
