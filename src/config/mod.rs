//! The user's settings, checked once and typed.

mod address;
pub mod catalogue;
mod file;
mod home;
mod settings;
mod typed;
mod values;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use ghost_copilot::call::{self, HintMode, WhisperMode};
use ghost_policy::{Allowlist, Limits, Number, Region};
use jiff::tz::TimeZone;
use secrecy::SecretString;
use url::Url;

pub use self::address::{Address, TunnelUrl, take_home};
pub use self::file::save;
pub use self::home::{Home, HomeLock, open_private, write_private};
pub use self::settings::{ModelServer, NAMES, READ_FOR_EACH_CALL, SETTINGS, Settings};
pub use self::typed::{HandoffVia, PermissionMode, VoiceStack};
use self::typed::{Hints, Whisper};
pub use self::values::{Origin, Problem, Values};

/// Among the settings that a phone call lacks, the one that a tunnel can stand in for.
pub const PUBLIC_BASE_URL: &str = "PUBLIC_BASE_URL";

/// Listening is billed by the minute on a paid stack.
const DEFAULT_PAID_LISTENING_S: u64 = 900;

#[derive(Clone)]
pub struct Config {
    pub home: Home,
    /// Each setting by itself. The fields below are worked out from them.
    pub settings: Settings,
    /// The settings as they were written, and where.
    pub values: Values,
    pub region: Option<Region>,
    /// The user's, if they have said.
    pub time_zone: Option<TimeZone>,
    pub user_number: Option<Number>,
    /// The Twilio number.
    pub from_number: Option<Number>,
    pub caller_id: Option<Number>,
    /// What a phone call needs, or the names of what it lacks.
    pub twilio: Result<TwilioConfig, Vec<&'static str>>,
    /// Enough to end a call or send its SMS, whatever else is missing.
    pub twilio_account: Option<TwilioAccount>,
    pub tunnel: TunnelUrl,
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
    /// The user's own keys reach the other party.
    pub keypad_reaches: bool,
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
        let settings = Settings::read(&values)?;
        let number = |name, region| values.parse(name, |typed| Number::parse(typed, region));
        let user_number = number(NAMES.user_number, settings.region)?;
        let region = settings.region.or_else(|| user_number.as_ref()?.region());
        let allowlist = if settings.allow_all {
            Allowlist::everyone()
        } else {
            let listed = values.parse(NAMES.allowlist, |list| Allowlist::parse(list, region))?;
            listed.unwrap_or_default()
        };
        let mut config = Self {
            region,
            time_zone: settings.time_zone.clone(),
            user_number,
            from_number: number(NAMES.twilio_from_number, region)?,
            caller_id: number(NAMES.caller_id, region)?,
            twilio: Err(Vec::new()),
            twilio_account: twilio_account(&values, &settings)?,
            tunnel: TunnelUrl::default(),
            allowlist,
            limits: Limits {
                max_active: settings.max_active_sessions,
                daily: settings.daily_session_limit,
            },
            call: call_settings(&settings),
            store_transcripts: settings.store_transcripts,
            database: settings.db.clone().unwrap_or_else(|| home.database()),
            host: settings.host.clone(),
            port: settings.port,
            trust_proxy: settings.trust_proxy,
            home,
            settings,
            values,
        };
        config.twilio = config.phone().ok_or_else(|| missing_for_phone(&config.settings));
        Ok(config)
    }

    /// These settings as the files have them now, so that a running gateway obeys a change.
    pub fn current(&self) -> Result<Self> {
        let config = Self::new(self.home.clone(), self.values.reload(&self.home)?)?;
        Ok(Self { tunnel: self.tunnel.clone(), ..config })
    }

    /// Where the gateway is reached from outside, at this moment.
    pub fn public_url(&self) -> Option<Url> {
        self.tunnel.get().or_else(|| self.settings.public_base_url.clone())
    }

    fn phone(&self) -> Option<TwilioConfig> {
        Some(TwilioConfig {
            account: self.twilio_account.clone()?,
            public_url: self.settings.public_base_url.clone()?,
            from: self.from_number.clone()?,
            user: self.user_number.clone()?,
            caller_id: self.caller_id.clone(),
            star_menu: self.settings.star_menu,
            keypad_reaches: self.settings.keypad_reaches,
        })
    }
}

fn twilio_account(values: &Values, settings: &Settings) -> Result<Option<TwilioAccount>> {
    let sid = values.parse(NAMES.twilio_account_sid, |sid| {
        let plausible = sid.starts_with("AC") && sid.chars().all(|c| c.is_ascii_alphanumeric());
        plausible.then(|| sid.to_owned()).ok_or("must be the Account SID, which begins with AC.")
    })?;
    let base_url = settings.twilio_api_base_url.clone();
    let credentials = sid.zip(settings.twilio_auth_token.clone());
    Ok(credentials.map(|(sid, auth_token)| TwilioAccount { sid, auth_token, base_url }))
}

fn missing_for_phone(settings: &Settings) -> Vec<&'static str> {
    let needed = [
        ("TWILIO_ACCOUNT_SID", settings.twilio_account_sid.is_some()),
        ("TWILIO_AUTH_TOKEN", settings.twilio_auth_token.is_some()),
        ("TWILIO_FROM_NUMBER", settings.twilio_from_number.is_some()),
        (PUBLIC_BASE_URL, settings.public_base_url.is_some()),
        (NAMES.user_number, settings.user_number.is_some()),
    ];
    needed.into_iter().filter_map(|(name, is_set)| (!is_set).then_some(name)).collect()
}

fn call_settings(settings: &Settings) -> call::Settings {
    let max_call_s = settings.max_call_s.into();
    let is_paid = matches!(settings.voice_stack, VoiceStack::OpenAi | VoiceStack::Deepgram);
    let listening_s = if is_paid { DEFAULT_PAID_LISTENING_S } else { max_call_s };
    let model_timeout = Duration::from_millis(settings.hint_timeout_ms);
    call::Settings {
        user_name: settings.user_name.clone(),
        hint_mode: match settings.hint_mode {
            Hints::Auto => HintMode::Auto,
            Hints::Tap => HintMode::Tap,
        },
        hint_phrase: Some(settings.hint_phrase.clone())
            .filter(|phrase| !phrase.eq_ignore_ascii_case("off")),
        whisper: settings.whisper.map(|mode| match mode {
            Whisper::Auto => WhisperMode::Auto,
            Whisper::Tap => WhisperMode::Tap,
            Whisper::Off => WhisperMode::Off,
        }),
        min_hint_interval: Duration::from_secs(settings.min_hint_interval_s),
        max_hints: settings.max_hints_per_session,
        model_timeout: settings.model.as_ref().map(|_| model_timeout),
        max_listening: Duration::from_secs(settings.max_duration_s.unwrap_or(listening_s)),
        max_call: Duration::from_secs(max_call_s),
        announce_transcription: settings.announce_transcription,
        whisper_mixes: settings.whisper_mixes,
    }
}
