//! Every setting: its name, where else it can be given, and what it may hold.

use ghost_policy::Region;
use url::Url;

pub struct Setting {
    pub name: &'static str,
    pub kind: Kind,
    /// Environment variables read after `GHOST_<NAME>`.
    pub aliases: &'static [&'static str],
    /// `None` if it has none, or one that depends on other settings.
    pub default: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Text,
    /// Never shown, and saved in `secrets.toml`.
    Secret,
    /// Checked once the region is known.
    Numbers,
    Region,
    Flag,
    Range(u64, u64),
    Choice(&'static [&'static str]),
    Url,
}

/// Above any key, name or goal; an allowlist of this length holds hundreds of numbers.
const MAX_VALUE_CHARS: usize = 8192;
/// A word longer than any name may be a key in the wrong place, and is not repeated.
const MAX_NAME_CHARS: usize = 30;

const fn setting(name: &'static str, kind: Kind) -> Setting {
    aliased(name, kind, &[])
}

const fn aliased(name: &'static str, kind: Kind, aliases: &'static [&'static str]) -> Setting {
    Setting { name, kind, aliases, default: None }
}

pub const SETTINGS: &[Setting] = &[
    setting("user_number", Kind::Numbers),
    setting("user_name", Kind::Text),
    setting("caller_id", Kind::Numbers),
    setting("region", Kind::Region),
    //
    setting("voice_stack", Kind::Choice(&["local", "openai", "deepgram", "compatible"]))
        .or("local"),
    setting("stt_model", Kind::Text),
    setting("tts_model", Kind::Text),
    setting("voice", Kind::Text),
    setting("second_hearing", Kind::Flag).or("true"),
    setting("models_dir", Kind::Text),
    //
    setting("model", Kind::Text),
    setting("model_url", Kind::Url),
    setting("model_api_key", Kind::Secret),
    //
    setting("hint_mode", Kind::Choice(&["auto", "tap"])).or("auto"),
    setting("hint_phrase", Kind::Text).or("let me think"),
    setting("whisper", Kind::Choice(&["auto", "tap", "off"])),
    setting("min_hint_interval_s", Kind::Range(4, 3600)).or("4"),
    setting("max_hints_per_session", Kind::Range(1, 40)).or("40"),
    setting("hint_timeout_ms", Kind::Range(100, 30_000)).or("2500"),
    //
    setting("max_duration_s", Kind::Range(60, 14_400)),
    setting("max_call_s", Kind::Range(1, 14_400)).or("7200"),
    setting("max_active_sessions", Kind::Range(1, 1000)).or("1"),
    setting("daily_session_limit", Kind::Range(0, 100_000)).or("20"),
    //
    setting("store_transcripts", Kind::Flag).or("true"),
    setting("retention_days", Kind::Range(0, 36_500)).or("0"),
    setting("announce_transcription", Kind::Flag).or("false"),
    setting("star_menu", Kind::Flag).or("true"),
    setting("incoming_goal", Kind::Text).or("take the call"),
    //
    aliased("twilio_account_sid", Kind::Text, &["TWILIO_ACCOUNT_SID"]),
    aliased("twilio_auth_token", Kind::Secret, &["TWILIO_AUTH_TOKEN"]),
    aliased("twilio_from_number", Kind::Numbers, &["TWILIO_FROM_NUMBER"]),
    aliased("twilio_webhook_key", Kind::Secret, &["TWILIO_WEBHOOK_KEY"]),
    aliased("twilio_api_base_url", Kind::Url, &["TWILIO_API_BASE_URL"]),
    aliased("public_base_url", Kind::Url, &["PUBLIC_BASE_URL"]),
    //
    aliased("openai_api_key", Kind::Secret, &["OPENAI_API_KEY"]),
    aliased("deepgram_api_key", Kind::Secret, &["DEEPGRAM_API_KEY"]),
    aliased("deepgram_base_url", Kind::Url, &["DEEPGRAM_BASE_URL"]),
    setting("compatible_url", Kind::Url),
    setting("compatible_api_key", Kind::Secret),
    aliased("openai_base_url", Kind::Url, &["OPENAI_BASE_URL"]),
    //
    setting("mcp_allow_dial", Kind::Flag).or("false"),
    setting("mcp_allow_intervene", Kind::Flag).or("false"),
    setting("handoff_always", Kind::Flag).or("false"),
    setting("handoff_via", Kind::Choice(&["webhook", "api", "acp"])).or("webhook"),
    setting("handoff_url", Kind::Url),
    setting("handoff_secret", Kind::Secret),
    setting("permission_mode", Kind::Choice(&["pending", "deny"])).or("pending"),
    //
    aliased("allowlist", Kind::Numbers, &["HERMES_GHOST_TEST_ALLOWLIST"]),
    aliased("allow_all", Kind::Flag, &["HERMES_GHOST_ALLOW_ALL"]).or("false"),
    aliased("host", Kind::Text, &["HERMES_GHOST_BRIDGE_HOST"]).or("127.0.0.1"),
    aliased("port", Kind::Range(0, 65_535), &["HERMES_GHOST_BRIDGE_PORT", "PORT"]).or("8766"),
    aliased("trust_proxy", Kind::Flag, &["HERMES_GHOST_TRUST_PROXY"]).or("false"),
    aliased("db", Kind::Text, &["HERMES_GHOST_DB"]),
    setting("log", Kind::Choice(&["error", "warn", "info", "debug", "trace"])).or("info"),
];

/// The setting of this name, however it is capitalised, or else what to tell whoever typed it.
pub fn find(typed: &str) -> Result<&'static Setting, String> {
    let name = typed.trim().to_lowercase().replace(['-', ' '], "_");
    let is_named = |setting: &&Setting| {
        setting.name == name
            || setting.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(&name))
    };
    SETTINGS.iter().find(is_named).ok_or_else(|| {
        if name.chars().count() > MAX_NAME_CHARS {
            return "that is not a setting's name; `ghost config` lists them".to_owned();
        }
        format!(
            "there is no setting `{}`; the nearest is `{}`",
            name.escape_debug(),
            nearest(&name)
        )
    })
}

/// Variables that look like a slip for a setting's, each with the one that was probably meant.
pub fn misspelt_variables() -> Vec<(String, String)> {
    const MAX_SLIPS: usize = 2;
    let known: Vec<_> = SETTINGS.iter().flat_map(Setting::variables).collect();
    let given = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    given
        .filter(|name| name.contains("GHOST_") || name.starts_with("TWILIO_"))
        .filter(|name| name != "GHOST_HOME" && !known.contains(name))
        .filter_map(|name| {
            let slips = |meant: &&String| strsim::damerau_levenshtein(meant, &name);
            let meant = known.iter().min_by_key(slips).filter(|it| slips(it) <= MAX_SLIPS)?;
            Some((name, meant.clone()))
        })
        .collect()
}

fn nearest(name: &str) -> &'static str {
    // The first measure favours a shared beginning; the second finds a part, such as `auth_token`.
    let likeness =
        |known: &&str| strsim::jaro_winkler(known, name) + strsim::sorensen_dice(known, name);
    let names = SETTINGS.iter().map(|setting| setting.name);
    names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}

impl Setting {
    const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    pub fn is_secret(&self) -> bool {
        matches!(self.kind, Kind::Secret)
    }

    pub fn variables(&self) -> impl Iterator<Item = String> {
        let own = format!("GHOST_{}", self.name.to_uppercase());
        std::iter::once(own).chain(self.aliases.iter().map(|&alias| alias.to_owned()))
    }

    /// The value in its one canonical spelling, or what it must be. An error never repeats it.
    pub fn normalise(&self, typed: &str) -> Result<String, String> {
        let value = unwrap_pasted(typed);
        if value.chars().count() > MAX_VALUE_CHARS {
            return Err(format!("must be at most {MAX_VALUE_CHARS} characters"));
        }
        let lower = value.to_lowercase();
        match self.kind {
            _ if value.is_empty() => Ok(String::new()),
            Kind::Text if value.contains(char::is_control) => {
                Err("must be one line of text".to_owned())
            }
            Kind::Text | Kind::Numbers => Ok(value.to_owned()),
            Kind::Secret if value.chars().all(|c| c.is_ascii_graphic()) => Ok(value.to_owned()),
            Kind::Secret => Err("holds a space or an unusual character; paste it again".to_owned()),
            Kind::Region => (value.parse::<Region>().map(|_| value.to_uppercase()))
                .map_err(|_| "must be a two-letter country code, such as US or GB".to_owned()),
            Kind::Flag => match lower.as_str() {
                "true" | "1" | "yes" | "on" => Ok("true".to_owned()),
                "false" | "0" | "no" | "off" => Ok("false".to_owned()),
                _ => Err("must be true or false".to_owned()),
            },
            Kind::Range(low, high) => (value.trim_end_matches(".0").parse::<u64>().ok())
                .filter(|number| (low..=high).contains(number))
                .map(|number| number.to_string())
                .ok_or_else(|| format!("must be a whole number from {low} to {high}")),
            Kind::Choice(choices) if choices.contains(&lower.as_str()) => Ok(lower),
            Kind::Choice(choices) => Err(format!("must be one of {}", choices.join(", "))),
            Kind::Url => (Url::parse(value).ok())
                .filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host())
                .filter(|url| url.query().is_none() && url.fragment().is_none())
                .filter(|url| url.username().is_empty() && url.password().is_none())
                // People paste the webhook for the address that it is under.
                .map(|url| {
                    url.as_str()
                        .trim_end_matches('/')
                        .trim_end_matches("/twilio/incoming")
                        .to_owned()
                })
                .ok_or_else(|| {
                    "must be an address such as https://example.com, without a query or password"
                        .to_owned()
                }),
        }
    }
}

/// Without the spaces and quotes that come along with a paste.
fn unwrap_pasted(typed: &str) -> &str {
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    let value = typed.trim_matches(is_blank);
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')]
        .into_iter()
        .find_map(|(open, close)| value.strip_prefix(open)?.strip_suffix(close))
        .map_or(value, |inner| inner.trim_matches(is_blank))
}
