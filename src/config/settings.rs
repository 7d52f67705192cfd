//! Every setting: its type, what it may hold, its default, and where else it can be given.

use std::path::PathBuf;

use anyhow::{Context, Result};
use ghost_policy::Region;
use jiff::tz::TimeZone;
use secrecy::SecretString;
use url::Url;

use super::catalogue::{Kind, Setting};
use super::typed::{FromText, HandoffVia, Hints, PermissionMode, VoiceStack, Whisper};
use super::{Home, Values};

macro_rules! settings {
    ($($name:ident: $type:ty = $kind:expr $(, default $default:literal)? $(, also $aliases:expr)?;)+) => {
        /// What each setting holds. docs/settings.md says what they mean.
        #[derive(Clone)]
        pub struct Settings {
            $(pub $name: $type,)+
        }

        pub struct SettingNames {
            $(pub $name: &'static str,)+
        }

        /// For code that sets a setting, or asks where it came from.
        pub const NAMES: SettingNames = SettingNames { $($name: stringify!($name),)+ };

        pub const SETTINGS: &[Setting] = {
            use Kind::*;
            &[$(Setting {
                name: stringify!($name),
                kind: $kind,
                default: settings!(@or $(Some($default),)? None),
                aliases: settings!(@or $(&$aliases,)? &[]),
            },)+]
        };

        impl Settings {
            pub fn read(values: &Values) -> Result<Self> {
                Ok(Self { $($name: field(values, NAMES.$name)?,)+ })
            }
        }
    };
    (@or $first:expr $(, $otherwise:expr)?) => { $first };
}

settings! {
    user_number: Option<String> = Numbers;
    user_name: Option<String> = Text;
    caller_id: Option<String> = Numbers;
    region: Option<Region> = Region;
    time_zone: Option<TimeZone> = TimeZone;
    language: String = Language, default "en";

    voice_stack: VoiceStack = Choice(VoiceStack::WORDS), default "local";
    stt_model: Option<String> = Text;
    tts_model: Option<String> = Text;
    voice: Option<String> = Text;
    second_hearing: bool = Flag, default "true";
    models_dir: Option<PathBuf> = Text;

    model: Option<String> = Text;
    model_url: Option<Url> = Url;
    model_api_key: Option<SecretString> = Secret;

    hint_mode: Hints = Choice(Hints::WORDS), default "auto";
    hint_phrase: String = Text, default "let me think";
    whisper: Option<Whisper> = Choice(Whisper::WORDS);
    whisper_mixes: bool = Flag, default "false";
    min_hint_interval_s: u64 = Range(4, 3600), default "4";
    max_hints_per_session: usize = Range(1, 40), default "40";
    hint_timeout_ms: u64 = Range(100, 30_000), default "2500";

    max_duration_s: Option<u64> = Range(60, 14_400);
    max_call_s: u32 = Range(1, 14_400), default "7200";
    max_active_sessions: u32 = Range(1, 1000), default "1";
    daily_session_limit: u32 = Range(0, 100_000), default "20";

    store_transcripts: bool = Flag, default "true";
    retention_days: u32 = Range(0, 36_500), default "0";
    announce_transcription: bool = Flag, default "false";
    star_menu: bool = Flag, default "true";
    keypad_reaches: bool = Flag, default "true";
    incoming_goal: String = Text, default "take the call";

    twilio_account_sid: Option<String> = Text, also ["TWILIO_ACCOUNT_SID"];
    twilio_auth_token: Option<SecretString> = Secret, also ["TWILIO_AUTH_TOKEN"];
    twilio_from_number: Option<String> = Numbers, also ["TWILIO_FROM_NUMBER"];
    twilio_webhook_key: Option<SecretString> = Secret, also ["TWILIO_WEBHOOK_KEY"];
    twilio_api_base_url: Option<Url> = Url, also ["TWILIO_API_BASE_URL"];
    public_base_url: Option<Url> = Url, also ["PUBLIC_BASE_URL"];
    tunnel: bool = Flag, default "false";

    openai_api_key: Option<SecretString> = Secret, also ["OPENAI_API_KEY"];
    deepgram_api_key: Option<SecretString> = Secret, also ["DEEPGRAM_API_KEY"];
    deepgram_base_url: Option<Url> = Url, also ["DEEPGRAM_BASE_URL"];
    compatible_url: Option<Url> = Url;
    compatible_api_key: Option<SecretString> = Secret;
    openai_base_url: Option<Url> = Url, also ["OPENAI_BASE_URL"];

    mcp_allow_dial: bool = Flag, default "false";
    mcp_allow_intervene: bool = Flag, default "false";
    handoff_always: bool = Flag, default "false";
    handoff_via: HandoffVia = Choice(HandoffVia::WORDS), default "webhook";
    handoff_url: Option<Url> = Url;
    handoff_secret: Option<SecretString> = Secret;
    permission_mode: PermissionMode = Choice(PermissionMode::WORDS), default "pending";

    allowlist: Option<String> = Numbers, also ["HERMES_GHOST_TEST_ALLOWLIST"];
    allow_all: bool = Flag, default "false", also ["HERMES_GHOST_ALLOW_ALL"];
    host: String = Text, default "127.0.0.1", also ["HERMES_GHOST_BRIDGE_HOST"];
    port: u16 = Range(0, 65_535), default "8766", also ["HERMES_GHOST_BRIDGE_PORT", "PORT"];
    trust_proxy: bool = Flag, default "false", also ["HERMES_GHOST_TRUST_PROXY"];
    db: Option<PathBuf> = Text, also ["HERMES_GHOST_DB"];
    log: tracing::Level = Choice(&["error", "warn", "info", "debug", "trace"]), default "info";
}

/// Those that a gateway reads again for each call. It reads the rest when it starts.
pub const READ_FOR_EACH_CALL: &[&str] = &[
    NAMES.user_number,
    NAMES.user_name,
    NAMES.caller_id,
    NAMES.region,
    NAMES.time_zone,
    NAMES.model,
    NAMES.model_url,
    NAMES.hint_mode,
    NAMES.hint_phrase,
    NAMES.whisper,
    NAMES.whisper_mixes,
    NAMES.min_hint_interval_s,
    NAMES.max_hints_per_session,
    NAMES.max_duration_s,
    NAMES.max_call_s,
    NAMES.max_active_sessions,
    NAMES.daily_session_limit,
    NAMES.store_transcripts,
    NAMES.announce_transcription,
    NAMES.star_menu,
    NAMES.keypad_reaches,
    NAMES.incoming_goal,
    NAMES.mcp_allow_dial,
    NAMES.mcp_allow_intervene,
    NAMES.handoff_always,
    NAMES.permission_mode,
    NAMES.allowlist,
    NAMES.allow_all,
];

/// Where the language model is asked.
pub struct ModelServer {
    pub url: Url,
    pub is_openai: bool,
    pub key: Option<SecretString>,
    /// What to call the key in an error.
    pub key_name: &'static str,
}

impl Settings {
    /// Unlike a [`Config`](super::Config), this does not mind a phone number that is wrong.
    pub fn load(home: &Home) -> Result<Self> {
        Self::read(&Values::load(home)?)
    }

    /// Whether a gateway opens a tunnel without being told to. An address of one's own wins.
    pub fn wants_tunnel(&self) -> bool {
        self.tunnel && self.public_base_url.is_none()
    }

    pub fn model_server(&self) -> Result<ModelServer> {
        let openai =
            self.openai_base_url.clone().map_or_else(|| crate::net::OPENAI_URL.parse(), Ok)?;
        let url = self.model_url.clone().unwrap_or_else(|| openai.clone());
        // OpenAI's key goes to OpenAI's address alone.
        let is_openai = url.origin() == openai.origin();
        let (key_name, key) = match &self.model_api_key {
            None if is_openai => ("OPENAI_API_KEY", self.openai_api_key.clone()),
            own => (NAMES.model_api_key, own.clone()),
        };
        Ok(ModelServer { url, is_openai, key, key_name })
    }

    /// A setting under which audio goes to a provider that `newer` settings no longer name.
    pub fn withdrawn_provider(&self, newer: &Self) -> Option<&'static str> {
        let (name, has_changed) = match self.voice_stack {
            VoiceStack::Local => return None,
            stack if stack != newer.voice_stack => (NAMES.voice_stack, true),
            VoiceStack::OpenAi => {
                (NAMES.openai_base_url, self.openai_base_url != newer.openai_base_url)
            }
            VoiceStack::Deepgram => {
                (NAMES.deepgram_base_url, self.deepgram_base_url != newer.deepgram_base_url)
            }
            VoiceStack::Compatible => {
                (NAMES.compatible_url, self.compatible_url != newer.compatible_url)
            }
        };
        has_changed.then_some(name)
    }
}

fn field<T: FromText>(values: &Values, name: &str) -> Result<T> {
    T::from_text(values.text(name)).with_context(|| format!("`{name}` cannot be read"))
}
