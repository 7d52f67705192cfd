//! The user's settings, checked once and typed.

mod address;
pub mod catalogue;
mod file;
mod home;
mod values;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use ghost_copilot::call::{self, HintMode, WhisperMode};
use ghost_policy::{Allowlist, Limits, Number, Region};
use secrecy::SecretString;
use url::Url;

pub use self::address::{Address, take_home};
pub use self::file::save;
pub use self::home::{Home, HomeLock, open_private, write_private};
pub use self::values::{Origin, Problem, Values};

/// Listening is billed by the minute on a paid stack.
const DEFAULT_PAID_LISTENING_S: u64 = 900;

#[derive(Clone)]
pub struct Config {
    pub home: Home,
    /// For the settings that only one module reads.
    pub values: Values,
    pub region: Option<Region>,
    /// What a phone call needs, or the names of what it lacks.
    pub twilio: Result<TwilioConfig, Vec<&'static str>>,
    /// Enough to end a call or send its SMS, whatever else is missing.
    pub twilio_account: Option<TwilioAccount>,
    pub public_url: Option<Url>,
    pub allowlist: Allowlist,
    pub limits: Limits,
    pub call: call::Settings,
    pub store_transcripts: bool,
    pub database: PathBuf,
    pub host: String,
    pub port: u16,
    pub trust_proxy: bool,
}

#[derive(Clone)]
pub struct TwilioConfig {
    pub account: TwilioAccount,
    pub public_url: Url,
    pub from: Number,
    pub user: Number,
    /// What the other party sees, if not `from`.
    pub caller_id: Option<Number>,
    pub star_menu: bool,
}

#[derive(Clone)]
pub struct TwilioAccount {
    pub sid: String,
    pub auth_token: SecretString,
    /// In place of every Twilio host.
    pub base_url: Option<Url>,
}

impl Config {
    pub fn load(home: Home) -> Result<Self> {
        let values = Values::load(&home)?;
        Self::new(home, values)
    }

    /// As much as can be used of settings that may be broken, and what is wrong with the rest.
    pub fn survey(home: &Home) -> Result<(Self, Vec<Problem>)> {
        let (values, mut problems) = Values::survey(home);
        let (config, more) = Self::salvage(home, values)?;
        problems.extend(more);
        Ok((config, problems))
    }

    /// Leaves out each value that cannot be used.
    pub fn salvage(home: &Home, mut values: Values) -> Result<(Self, Vec<Problem>)> {
        let mut problems = Vec::new();
        loop {
            let problem = match Self::new(home.clone(), values.clone()) {
                Ok(config) => return Ok((config, problems)),
                Err(error) => error.downcast::<Problem>()?,
            };
            if !problem.setting.is_some_and(|name| values.remove(name)) {
                return Err(problem.into());
            }
            problems.push(problem);
        }
    }

    pub fn new(home: Home, values: Values) -> Result<Self> {
        let given_region = values.get::<Region>("region");
        let user = values.parse("user_number", |typed| Number::parse(typed, given_region))?;
        let region = given_region.or_else(|| user.as_ref()?.region());
        let allowlist = if values.get("allow_all") == Some(true) {
            Allowlist::everyone()
        } else {
            values.parse("allowlist", |list| Allowlist::parse(list, region))?.unwrap_or_default()
        };
        Ok(Self {
            region,
            twilio: twilio(&values, user, region)?,
            twilio_account: TwilioAccount::from_values(&values)?,
            public_url: values.get("public_base_url"),
            allowlist,
            limits: Limits {
                max_active: values.get("max_active_sessions").unwrap_or_default(),
                daily: values.get("daily_session_limit").unwrap_or_default(),
            },
            call: call_settings(&values),
            store_transcripts: values.get("store_transcripts") == Some(true),
            database: values.get("db").unwrap_or_else(|| home.database()),
            host: values.text("host").unwrap_or_default().to_owned(),
            port: values.get("port").unwrap_or_default(),
            trust_proxy: values.get("trust_proxy") == Some(true),
            home,
            values,
        })
    }
}

impl TwilioAccount {
    pub fn from_values(values: &Values) -> Result<Option<Self>> {
        let sid = values.parse("twilio_account_sid", |sid| {
            let plausible = sid.starts_with("AC") && sid.chars().all(|c| c.is_ascii_alphanumeric());
            plausible
                .then(|| sid.to_owned())
                .ok_or("must be the Account SID, which begins with AC.")
        })?;
        let base_url = values.get("twilio_api_base_url");
        let credentials = sid.zip(values.secret("twilio_auth_token"));
        Ok(credentials.map(|(sid, auth_token)| Self { sid, auth_token, base_url }))
    }
}

fn twilio(
    values: &Values,
    user: Option<Number>,
    region: Option<Region>,
) -> Result<Result<TwilioConfig, Vec<&'static str>>> {
    const NEEDED: [(&str, &str); 5] = [
        ("twilio_account_sid", "TWILIO_ACCOUNT_SID"),
        ("twilio_auth_token", "TWILIO_AUTH_TOKEN"),
        ("twilio_from_number", "TWILIO_FROM_NUMBER"),
        ("public_base_url", "PUBLIC_BASE_URL"),
        ("user_number", "user_number"),
    ];
    let number = |name| values.parse(name, |typed| Number::parse(typed, region));
    let (from, caller_id) = (number("twilio_from_number")?, number("caller_id")?);
    let account = TwilioAccount::from_values(values)?;
    Ok(match (account, values.get("public_base_url"), from, user) {
        (Some(account), Some(public_url), Some(from), Some(user)) => {
            let star_menu = values.get("star_menu") == Some(true);
            Ok(TwilioConfig { account, public_url, from, user, caller_id, star_menu })
        }
        _ => Err((NEEDED.into_iter())
            .filter_map(|(name, shown)| values.text(name).is_none().then_some(shown))
            .collect()),
    })
}

fn call_settings(values: &Values) -> call::Settings {
    let defaults = call::Settings::default();
    let seconds = |name| values.get(name).map(Duration::from_secs);
    let max_call = seconds("max_call_s").unwrap_or(defaults.max_call);
    let paid = matches!(values.text("voice_stack"), Some("openai" | "deepgram"));
    let listening = if paid { Duration::from_secs(DEFAULT_PAID_LISTENING_S) } else { max_call };
    let model_timeout = Duration::from_millis(values.get("hint_timeout_ms").unwrap_or_default());
    call::Settings {
        user_name: values.get("user_name"),
        hint_mode: match values.text("hint_mode") {
            Some("tap") => HintMode::Tap,
            _ => HintMode::Auto,
        },
        hint_phrase: values
            .get::<String>("hint_phrase")
            .filter(|phrase| !phrase.eq_ignore_ascii_case("off")),
        whisper: values.text("whisper").map(|mode| match mode {
            "auto" => WhisperMode::Auto,
            "tap" => WhisperMode::Tap,
            _ => WhisperMode::Off,
        }),
        min_hint_interval: seconds("min_hint_interval_s").unwrap_or(defaults.min_hint_interval),
        max_hints: values.get("max_hints_per_session").unwrap_or(defaults.max_hints),
        model_timeout: values.text("model").map(|_| model_timeout),
        max_listening: seconds("max_duration_s").unwrap_or(listening),
        max_call,
        announce_transcription: values.get("announce_transcription") == Some(true),
    }
}
