//! The user's settings, checked once and typed.

mod catalogue;
mod home;
mod values;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use ghost_copilot::call::{self, HintMode, WhisperMode};
use ghost_policy::{Allowlist, Limits, Number, Region};
use secrecy::SecretString;
use url::Url;

pub use self::home::{Home, HomeLock, open_private, write_private};
pub use self::values::Values;

const DEFAULT_PORT: u16 = 8766;
const DEFAULT_MAX_CALL_S: u64 = 7200;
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
    pub public_url: Option<Url>,
    pub allowlist: Allowlist,
    pub limits: Limits,
    pub call: call::Settings,
    pub store_transcripts: bool,
    pub database: PathBuf,
    pub host: String,
    pub port: u16,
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
            public_url: values.get("public_base_url"),
            allowlist,
            limits: Limits {
                max_active: values.get("max_active_sessions").unwrap_or(1),
                daily: values.get("daily_session_limit").unwrap_or(20),
            },
            call: call_settings(&values),
            store_transcripts: values.get("store_transcripts").unwrap_or(true),
            database: values.get("db").unwrap_or_else(|| home.database()),
            host: values.text("host").unwrap_or("127.0.0.1").to_owned(),
            port: values.get("port").unwrap_or(DEFAULT_PORT),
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
            let star_menu = values.get("star_menu").unwrap_or(true);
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
    let max_call = seconds("max_call_s").unwrap_or(Duration::from_secs(DEFAULT_MAX_CALL_S));
    let paid = matches!(values.text("voice_stack"), Some("openai" | "deepgram"));
    let listening = if paid { Duration::from_secs(DEFAULT_PAID_LISTENING_S) } else { max_call };
    let model_timeout = Duration::from_millis(values.get("hint_timeout_ms").unwrap_or(2500));
    call::Settings {
        user_name: values.get("user_name"),
        hint_mode: match values.text("hint_mode") {
            Some("tap") => HintMode::Tap,
            _ => HintMode::Auto,
        },
        hint_phrase: match values.text("hint_phrase") {
            Some(phrase) if phrase.eq_ignore_ascii_case("off") => None,
            Some(phrase) => Some(phrase.to_owned()),
            None => defaults.hint_phrase,
        },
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
        announce_transcription: values.get("announce_transcription").unwrap_or(false),
    }
}
