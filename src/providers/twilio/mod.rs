//! Twilio: its REST API, the TwiML for each leg, and the addresses and keys of its webhooks.

mod account;
mod conferences;
pub mod documents;
mod errors;
mod legs;
mod messages;
mod rest;
mod streams;
pub mod urls;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ghost_copilot::call::Side;
use ghost_policy::Number;
use ghost_webhooks::Validator;
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use tokio::time::Instant;

pub use self::account::{Inbound, OwnedNumber, Review};
pub use self::errors::{RestError, explain, failed_call, failed_stream};
pub use self::legs::{Instructions, NewLeg, leg_report};
pub use self::messages::{MessageNews, Route, digest};
pub use self::rest::Rest;
use self::urls::Urls;
use crate::config::{Config, Settings, TwilioConfig};

/// Answering a caller to apologise is billed, and refusing them with a busy tone is not.
const APOLOGIES_PER_HOUR: usize = 10;

#[derive(Clone)]
pub struct Twilio {
    pub config: TwilioConfig,
    pub rest: Rest,
    pub urls: Urls,
    pub max_call_s: u32,
    pub announce_transcription: bool,
    webhook_key: Option<SecretString>,
    apologies: Arc<Mutex<Vec<Instant>>>,
}

impl Twilio {
    pub fn new(twilio: &TwilioConfig, config: &Config) -> Result<Self> {
        let (public, key) = (twilio.public_url.clone(), config.home.signing_key()?);
        let twilio = Self {
            rest: Rest::new(&twilio.account)?,
            urls: Urls::new(public, config.tunnel.clone(), key),
            max_call_s: config.settings.max_call_s,
            announce_transcription: config.settings.announce_transcription,
            config: twilio.clone(),
            webhook_key: config.settings.twilio_webhook_key.clone(),
            apologies: Arc::default(),
        };
        twilio.webhooks()?;
        Ok(twilio)
    }

    /// The same account and address, with the numbers and limits that `config` has.
    pub fn for_call(&self, config: &Config) -> Arc<Self> {
        let Settings { max_call_s, announce_transcription, .. } = config.settings;
        let mut twilio = Self { max_call_s, announce_transcription, ..self.clone() };
        if let Ok(current) = &config.twilio {
            twilio.config = TwilioConfig { account: twilio.config.account, ..current.clone() };
        }
        Arc::new(twilio)
    }

    /// The number that this side's phone shows.
    pub fn caller_id(&self, side: Side) -> &Number {
        self.config.caller_id.as_ref().filter(|_| side == Side::Them).unwrap_or(&self.config.from)
    }

    pub fn webhooks(&self) -> Result<Validator> {
        self.validator(self.urls.public().as_str())
    }

    /// Twilio opens sockets over TLS alone, whatever the public address's scheme.
    pub fn sockets(&self) -> Result<Validator> {
        self.validator(&self.urls.public().as_str().replacen("http://", "https://", 1))
    }

    fn validator(&self, base: &str) -> Result<Validator> {
        let validator = Validator::new(base, self.config.account.auth_token.expose_secret())?;
        Ok(match &self.webhook_key {
            Some(key) => validator.with_shared_key(key.expose_secret())?,
            None => validator,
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
