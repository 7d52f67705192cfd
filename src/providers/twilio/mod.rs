//! Twilio: its REST API, the TwiML for each leg, and the addresses and keys of its webhooks.

mod account;

pub mod documents;
mod errors;
mod legs;

mod messages;
mod rest;

pub mod urls;

use std::time::Duration;

use anyhow::Result;
use ghost_webhooks::Validator;
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use tokio::time::Instant;

pub use self::account::{Inbound, OwnedNumber};
pub use self::errors::{RestError, explain, failed_call};
pub use self::messages::{MessageNews, Route, digest};
pub use self::rest::{CallResource, Rest, created_since, leg_report};
use self::urls::Urls;
use crate::config::{Config, TwilioConfig};

/// Answering a caller to apologise is billed, and refusing them with a busy tone is not.
const APOLOGIES_PER_HOUR: usize = 10;

pub struct Twilio {
    pub config: TwilioConfig,
    pub rest: Rest,
    pub urls: Urls,
    pub webhooks: Validator,
    /// Twilio opens sockets over TLS alone, whatever the public address's scheme.
    pub sockets: Validator,
    pub max_call_s: u32,
    apologies: Mutex<Vec<Instant>>,
}

impl Twilio {
    pub fn new(twilio: &TwilioConfig, config: &Config) -> Result<Self> {
        let validator = |base: &str| -> Result<Validator> {
            let validator = Validator::new(base, twilio.account.auth_token.expose_secret())?;
            Ok(match config.values.text("twilio_webhook_key") {
                Some(key) => validator.with_shared_key(key)?,
                None => validator,
            })
        };
        let base = twilio.public_url.as_str();
        Ok(Self {
            rest: Rest::new(&twilio.account)?,
            urls: Urls::new(twilio.public_url.clone(), config.home.signing_key()?),
            webhooks: validator(base)?,
            sockets: validator(&base.replacen("http://", "https://", 1))?,
            max_call_s: config.call.max_call.as_secs().try_into()?,
            config: twilio.clone(),
            apologies: Mutex::default(),
        })
    }

    pub fn may_apologise(&self) -> bool {
        let mut apologies = self.apologies.lock();
        apologies.retain(|at| at.elapsed() < Duration::from_secs(3600));
        let allowed = apologies.len() < APOLOGIES_PER_HOUR;
        apologies.extend(allowed.then(Instant::now));
        allowed
    }
}
