//! Finding a setting by what was typed, and checking what it may hold.

use ghost_policy::Region;
use jiff::tz::TimeZone;
use url::Url;

use super::settings::{NAMES, SETTINGS};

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
    /// An IANA name.
    TimeZone,
    /// A BCP 47 tag.
    Language,
}

/// Above any key, name or goal; an allowlist of this length holds hundreds of numbers.
const MAX_VALUE_CHARS: usize = 8192;
/// A word longer than any name may be a key in the wrong place, and is not repeated.
const MAX_NAME_CHARS: usize = 30;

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
            Kind::TimeZone => (TimeZone::get(&value.replace(' ', "_")).ok())
                .and_then(|zone| Some(zone.iana_name()?.to_owned()))
                .ok_or_else(|| "must be an IANA time zone, such as Europe/London".to_owned()),
            Kind::Language => language_tag(&lower)
                .ok_or_else(|| "must be a language tag, such as en or es-MX".to_owned()),
            Kind::Url => (Url::parse(value).ok())
                .filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host())
                .filter(|url| url.query().is_none() && url.fragment().is_none())
                .filter(|url| url.username().is_empty() && url.password().is_none())
                .map(|url| {
                    let address = url.as_str().trim_end_matches('/');
                    // People paste the webhook for the address that it is under.
                    let under = address.strip_suffix("/twilio/incoming");
                    under
                        .filter(|_| self.name == NAMES.public_base_url)
                        .unwrap_or(address)
                        .to_owned()
                })
                .ok_or_else(|| {
                    "must be an address such as https://example.com, without a query or password"
                        .to_owned()
                }),
        }
    }
}

/// `pt-BR`, from `pt_br`.
fn language_tag(lower: &str) -> Option<String> {
    let subtag = |(place, subtag): (usize, &str)| match (place, subtag.len()) {
        _ if !subtag.bytes().all(|byte| byte.is_ascii_alphanumeric()) => None,
        (0, 2..=3) if subtag.bytes().all(|byte| byte.is_ascii_alphabetic()) => Some(subtag.into()),
        (1.., 2) => Some(subtag.to_uppercase()),
        (1, 4) => Some(subtag[..1].to_uppercase() + &subtag[1..]),
        (1.., 1..=8) => Some(subtag.into()),
        _ => None,
    };
    Some(lower.split(['-', '_']).enumerate().map(subtag).collect::<Option<Vec<_>>>()?.join("-"))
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
