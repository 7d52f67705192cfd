//! Answers about the gateway itself.

use ghost_policy::Number;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Answer;
use super::handoff::Handoffs;
use crate::calls::Registry;
use crate::config::Config;
use crate::store::CallId;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Activity {
    pub version: String,
    pub active: Vec<CallId>,
    /// Calls that are partly in memory alone, because the store is failing.
    #[serde(default)]
    pub unsaved: Vec<CallId>,
    /// No call or hand-off is under way, and all is stored.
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

#[derive(Serialize, JsonSchema, Deserialize)]
pub struct Stopping {
    /// Calls whose words are lost unless the store recovers in the next few seconds.
    #[serde(default)]
    pub unsaved: Vec<CallId>,
}

impl Activity {
    pub fn of(registry: &Registry, handoffs: &Handoffs) -> Self {
        let active: Vec<_> = registry.active().iter().map(|call| call.row.id.clone()).collect();
        let unsaved = unsaved(registry);
        let idle = active.is_empty() && unsaved.is_empty() && handoffs.is_idle();
        Self { version: env!("CARGO_PKG_VERSION").to_owned(), active, unsaved, idle }
    }
}

pub fn unsaved(registry: &Registry) -> Vec<CallId> {
    let all = registry.all().into_iter().map(|(call, _)| call);
    all.filter(|call| call.journal.failure().is_some()).map(|call| call.row.id.clone()).collect()
}

impl Running {
    pub fn with(config: &Config) -> Self {
        Self {
            tunnel_url: config.tunnel.get(),
            user_number: config.twilio.as_ref().ok().map(|twilio| twilio.user.clone()),
            fingerprint: config.values.fingerprint(),
        }
    }
}

impl Answer for Activity {}

impl Answer for Running {}

impl Answer for Stopping {
    fn words(&self) -> String {
        let lost = |id| format!(" Call {id} is not all saved, and what is not will be lost.");
        std::iter::once("The gateway is stopping.".to_owned())
            .chain(self.unsaved.iter().map(lost))
            .collect()
    }
}
