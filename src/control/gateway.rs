//! Answers about the gateway itself.

use ghost_policy::Number;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Answer;
use super::handoff::Handoffs;
use crate::calls::Registry;
use crate::config::{Config, Origin};
use crate::store::CallId;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Activity {
    pub version: String,
    pub active: Vec<CallId>,
    /// No call or hand-off is under way.
    pub idle: bool,
}

/// How the running gateway was started.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Running {
    /// The address that `--tunnel` adopted.
    #[schemars(with = "Option<String>")]
    pub tunnel_url: Option<Url>,
    /// Whom a test call would ring.
    #[schemars(with = "Option<String>")]
    pub user_number: Option<Number>,
    /// A digest of its settings.
    pub fingerprint: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Stopping {}

impl Activity {
    pub fn of(registry: &Registry, handoffs: &Handoffs) -> Self {
        let active: Vec<_> = registry.active().iter().map(|call| call.row.id.clone()).collect();
        let idle = active.is_empty() && handoffs.is_idle();
        Self { version: env!("CARGO_PKG_VERSION").to_owned(), active, idle }
    }
}

impl Running {
    pub fn with(config: &Config) -> Self {
        let is_adopted = config.values.origin("public_base_url") == Some(&Origin::Process);
        Self {
            tunnel_url: config.public_url.clone().filter(|_| is_adopted),
            user_number: config.twilio.as_ref().ok().map(|twilio| twilio.user.clone()),
            fingerprint: config.values.fingerprint(),
        }
    }
}

impl Answer for Activity {}

impl Answer for Running {}

impl Answer for Stopping {
    fn words(&self) -> String {
        "The gateway is stopping.".to_owned()
    }
}
