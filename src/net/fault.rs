//! What can go wrong with a provider, in words that repeat nothing it sent.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;

/// A provider that asks for a longer wait is tried again after this all the same.
const LONGEST_REST: Duration = Duration::from_secs(120);

/// It holds no text, since a provider's errors may quote the key or the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Unreachable,
    Dropped,
    Slow,
    /// It answers, but hears no words in speech.
    Deaf,
    /// It spoke other words than it was given.
    Misread,
    Key,
    Quota,
    /// With the wait that it asked for.
    RateLimited(Option<Duration>),
    /// It will not do what was asked, however often it is asked.
    Refused(StatusCode),
    Failing(StatusCode),
    Malformed,
}

/// What to call a provider, and the settings that mend it.
#[derive(Clone, Copy)]
pub struct ErrorLabels {
    pub who: &'static str,
    pub url: &'static str,
    pub key: &'static str,
    pub models: &'static str,
}

impl Fault {
    /// What an unsuccessful response means.
    pub(super) fn of(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        match status.as_u16() {
            401 | 403 => Self::Key,
            402 => Self::Quota,
            429 if String::from_utf8_lossy(body).contains("insufficient_quota") => Self::Quota,
            429 => Self::RateLimited(retry_after(headers)),
            408 | 409 | 500.. => Self::Failing(status),
            _ => Self::Refused(status),
        }
    }

    /// Whether trying again at once is pointless.
    pub fn is_lasting(self) -> bool {
        matches!(self, Self::Key | Self::Quota | Self::Refused(_) | Self::Misread)
    }

    /// How long the provider should be left alone, if that is known.
    pub fn rest(self) -> Option<Duration> {
        match self {
            Self::Key | Self::Quota => Some(LONGEST_REST),
            Self::RateLimited(wait) => wait.map(|wait| wait.min(LONGEST_REST)),
            _ => None,
        }
    }

    /// The cause and the fix, without a full stop.
    pub fn explain(self, ErrorLabels { who, url, key, models }: ErrorLabels) -> String {
        match self {
            Self::Unreachable => format!("{who} cannot be reached; check the network and {url}"),
            Self::Dropped => format!("{who} dropped the connection; check the network and {url}"),
            Self::Slow => format!("{who} gave no answer in time; check the network, and {models}"),
            Self::Deaf => format!("{who} heard no words in speech; check {models}"),
            Self::Misread => format!("{who} did not read the line as written; check {models}"),
            Self::Key => format!("{who} refused the key; check {key}"),
            Self::Quota => format!("{who} is out of quota; add credit to the account of {key}"),
            Self::RateLimited(_) => format!("{who} is rate-limiting {key}; try again later"),
            Self::Refused(status) => {
                format!("{who} refused the request ({status}); check {models}, and {url}")
            }
            Self::Failing(status) => format!("{who} is failing ({status}); try again later"),
            Self::Malformed => format!("{who} gave an answer that Ghost cannot use; check {url}"),
        }
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name, per_second: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? / per_second).ok()
    };
    let date = || {
        let date = DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        date.duration_since(Timestamp::now()).try_into().ok()
    };
    number("retry-after-ms", 1000.0).or_else(|| number("retry-after", 1.0)).or_else(date)
}
