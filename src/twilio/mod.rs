//! All that knows Twilio: its REST API, its webhooks and sockets, and the TwiML for each leg.

mod account;
mod call;
mod documents;
mod errors;
mod legs;
mod media;
mod messages;
mod rest;
mod routes;
mod signed;
pub mod test_call;
mod urls;

use std::sync::Weak;
use std::time::{Duration, Instant};

use anyhow::Result;
use ghost_webhooks::Validator;
use parking_lot::Mutex;
use secrecy::ExposeSecret;

pub use self::account::{Inbound, OwnedNumber};
pub use self::call::PhoneCall;
pub use self::errors::{RestError, explain};
pub use self::messages::{MessageNews, Route, digest};
pub use self::rest::Rest;
pub use self::routes::router;
use self::urls::Urls;
use crate::config::{Config, TwilioConfig};

/// Answering a caller to apologise is billed, and refusing them with a busy tone is not.
const APOLOGIES_PER_HOUR: usize = 10;

pub struct Twilio {
    config: TwilioConfig,
    rest: Rest,
    urls: Urls,
    webhooks: Validator,
    /// Twilio opens sockets over TLS alone, whatever the public address's scheme.
    sockets: Validator,
    max_call_s: u32,
    apologies: Mutex<Vec<Instant>>,
    test_call: Mutex<Weak<test_call::Line>>,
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
            test_call: Mutex::default(),
        })
    }

    fn may_apologise(&self) -> bool {
        let mut apologies = self.apologies.lock();
        apologies.retain(|at| at.elapsed() < Duration::from_secs(3600));
        let allowed = apologies.len() < APOLOGIES_PER_HOUR;
        apologies.extend(allowed.then(Instant::now));
        allowed
    }
}
