//! Twilio's webhooks, media sockets and fetches.

mod media;
mod signed;
mod test_call;
mod webhooks;

use axum::Router;

use super::Services;

pub(super) fn router() -> Router<Services> {
    webhooks::router().merge(test_call::router())
}
