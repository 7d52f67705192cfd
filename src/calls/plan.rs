//! What was asked for, read and checked before anything is dialled or stored.

use anyhow::{Context, Result, bail, ensure};
use ghost_copilot::call::Mode;
use ghost_copilot::{Facts, Goal};
use ghost_policy::{Number, Parties, Permit, Usage};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::Config;

const MAX_LABEL_CHARS: usize = 80;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["goal"]))]
pub struct Start {
    /// Without `mode` or `callee_number`, it may begin with `room` or a number.
    pub goal: String,
    pub mode: Option<Mode>,
    pub callee_number: Option<String>,
    pub callee_label: Option<String>,
    /// The text of a facts file.
    pub facts: Option<String>,
    /// The client's IANA zone, unless the setting names one.
    pub time_zone: Option<String>,
}

/// A request to start a call, read and found sound. Nothing has been dialled or stored.
pub struct Plan {
    pub mode: Mode,
    pub goal: Goal,
    /// Whom to dial.
    pub callee: Option<Number>,
    /// Whom the call is with, dialled or not.
    pub party: Option<Number>,
    pub zone: TimeZone,
    /// Why a phone call became a web call.
    pub fallback_reason: Option<String>,
    pub(super) today: Date,
    pub(super) label: Option<String>,
    pub(super) facts: String,
}

impl Plan {
    pub fn new(request: &Start, config: &Config) -> Result<Self> {
        let current = config.current()?;
        let (asked_mode, typed_number, goal) = read_target(request, &current);
        let callee = typed_number.map(|typed| Number::parse(typed, current.region)).transpose()?;
        let zone = users_zone(&current, request.time_zone.as_deref())?;
        let today = today_in(&zone);
        let goal = Goal::parse(goal, Some(today))?;
        let facts = request.facts.clone().unwrap_or_default();
        Facts::parse(&facts)?;
        let label =
            request.callee_label.as_deref().map(str::trim).filter(|label| !label.is_empty());
        ensure!(
            label.is_none_or(|label| label.chars().count() <= MAX_LABEL_CHARS),
            "The callee's label is too long. Keep it to {MAX_LABEL_CHARS} characters."
        );

        let (mode, fallback_reason) = match (asked_mode, &callee, &config.twilio) {
            (Some(mode @ (Mode::Web | Mode::Room)), _, _) => (mode, None),
            (Some(Mode::Twilio), None, _) => bail!("A phone call needs a number to dial."),
            (None, None, _) => (Mode::Web, None),
            (_, Some(_), Ok(_)) => (Mode::Twilio, None),
            (_, Some(_), Err(missing)) => {
                let missing = missing.join(", ");
                let mut reason = format!("A phone call needs {missing}, so this is a web call.");
                if config.settings.wants_tunnel() {
                    reason.push_str(" The tunnel did not open: `ghost doctor` says why.");
                }
                (Mode::Web, Some(reason))
            }
        };
        let label = label.map(str::to_owned).or_else(|| Some(callee.as_ref()?.to_string()));
        let party = callee.clone();
        let callee = callee.filter(|_| mode == Mode::Twilio);
        Ok(Self { mode, goal, callee, party, zone, fallback_reason, today, label, facts })
    }

    /// Whether policy would allow this as the day's first call. A refusal should not have to wait
    /// for a gateway, or for its models to download.
    pub fn vet(request: &Start, config: &Config) -> Result<()> {
        Self::new(request, config)?.admit(config, &Usage::default()).map(drop)
    }

    /// Asks policy. Only a phone call gets a permit.
    pub(super) fn admit(&self, config: &Config, usage: &Usage) -> Result<Option<Permit>> {
        let (Some(callee), Ok(twilio)) = (&self.callee, &config.twilio) else {
            ghost_policy::admit_undialled(config.limits, usage)?;
            return Ok(None);
        };
        let parties = Parties { user: &twilio.user, callee, gateway: &twilio.from };
        Ok(Some(ghost_policy::admit(parties, &config.allowlist, config.limits, usage)?))
    }
}

/// The setting, else the zone of the client that asked, else this machine's.
pub(super) fn users_zone(config: &Config, clients: Option<&str>) -> Result<TimeZone> {
    match (&config.time_zone, clients) {
        (Some(zone), _) => Ok(zone.clone()),
        (None, Some(name)) => (TimeZone::get(name).ok())
            .context("That time zone is not known here. Use an IANA name, such as Europe/London."),
        (None, None) => Ok(TimeZone::system()),
    }
}

pub(super) fn today_in(zone: &TimeZone) -> Date {
    Timestamp::now().to_zoned_datetime(zone.clone()).date()
}

/// The mode, the number and the goal. Unless they were named, the first words may give them.
fn read_target<'a>(
    request: &'a Start,
    config: &Config,
) -> (Option<Mode>, Option<&'a str>, &'a str) {
    let number = request.callee_number.as_deref().filter(|number| !number.trim().is_empty());
    let text = request.goal.trim();
    if request.mode.is_some() || number.is_some() {
        return (request.mode, number, text);
    }
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    if first.eq_ignore_ascii_case("room") {
        return (Some(Mode::Room), None, rest);
    }
    match ghost_policy::split_leading_number(text, config.region) {
        Some((number, goal)) => (None, Some(number), goal),
        None => (None, None, text),
    }
}
