//! What every handler needs: typed parameters, lists, and Twilio's refusals.

use std::{ops::RangeInclusive, sync::Arc};

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::{Request, endpoint::Route};
use crate::{Account, webhook::Webhook, world::World};

pub(super) type Answer = Result<Value, Refusal>;

pub(super) struct Exchange<'a> {
    pub world: &'a Arc<World>,
    pub request: &'a Request,
    pub route: Route,
}

pub(super) struct Refusal {
    status: u16,
    code: u32,
    message: String,
}

impl Exchange<'_> {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.request.get(name)
    }

    pub fn id(&self, index: usize) -> &str {
        self.route.ids.get(index).map_or("", String::as_str)
    }

    pub fn account(&self) -> Account {
        self.world.config.read().account.clone()
    }

    /// Refuses a request that a correct application would never make.
    pub fn mistake(&self, code: u32, message: impl Into<String>) -> Refusal {
        let message = message.into();
        self.world.violation(format_args!("{code}: {:?}: {message}", self.route.endpoint));
        Refusal { status: 400, code, message }
    }

    pub fn required(&self, name: &str, code: u32) -> Result<&str, Refusal> {
        let value = self.get(name).filter(|value| !value.is_empty());
        value.ok_or_else(|| self.mistake(code, format!("`{name}` is required")))
    }

    pub fn number(&self, name: &str, range: RangeInclusive<u64>) -> Result<Option<u64>, Refusal> {
        let Some(value) = self.get(name) else { return Ok(None) };
        let number = value.parse().ok().filter(|number| range.contains(number));
        number
            .map(Some)
            .ok_or_else(|| self.mistake(20001, format!("`{name}` must be in {range:?}")))
    }

    pub fn choice(&self, name: &str, of: &[&str]) -> Result<Option<&str>, Refusal> {
        match self.get(name) {
            Some(value) if !of.contains(&value) => {
                Err(self.mistake(20001, format!("`{name}` must be one of {of:?}")))
            }
            value => Ok(value),
        }
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>, Refusal> {
        let value = self.choice(name, &["true", "false", "True", "False"])?;
        Ok(value.map(|value| value.eq_ignore_ascii_case("true")))
    }

    pub fn webhook(&self, name: &str, method: &str) -> Result<Option<Webhook>, Refusal> {
        let Some(url) = self.get(name) else { return Ok(None) };
        let is_callback = name.ends_with("StatusCallback");
        let has_underscore = |it: &Webhook| it.url.host_str().is_some_and(|it| it.contains('_'));
        let webhook = Webhook::parse(url, self.get(method));
        let code = if is_callback { 21609 } else { 21205 };
        (webhook.filter(|webhook| !(is_callback && has_underscore(webhook))).map(Some))
            .ok_or_else(|| self.mistake(code, format!("`{name}` is not a valid URL")))
    }

    /// Whether `value` passes the filter of that name, if one was given.
    pub fn admits(&self, filter: &str, value: &str) -> bool {
        self.get(filter).is_none_or(|wanted| wanted == value)
    }

    /// The first page of a list. Later pages are not simulated.
    pub fn page(&self, key: &str, items: impl Iterator<Item = Value>) -> Answer {
        let size = self.number("PageSize", 1..=1000)?.unwrap_or(50);
        let items: Vec<_> = items.take(size as usize).collect();
        Ok(json!({
            key: items,
            "page": 0,
            "page_size": size,
            "uri": self.request.path,
            "next_page_uri": null,
            "previous_page_uri": null,
        }))
    }
}

impl Refusal {
    pub fn new(status: u16, code: u32) -> Self {
        let message = match code {
            0 => "Invalid or disallowed parameters: trial accounts have limited parameter access",
            10004 => "Call concurrency limit exceeded",
            16001 => "Conference is not bridged",
            20003 => "Authenticate",
            20404 => "The requested resource was not found",
            20429 => "Too Many Requests",
            21210 => "The source phone number provided is not yet verified for your account",
            21211 => "Invalid 'To' Phone Number",
            21215 | 21408 => "Geo permissions do not allow this destination",
            21216 => "Account not allowed to call this number",
            21219 | 21608 => "The number is unverified",
            21220 => "Call is not in-progress. Cannot redirect.",
            21606 => "The 'From' number is not a message-capable number of this account",
            21610 => "Attempt to send to unsubscribed recipient",
            _ => "The request could not be completed",
        };
        Self { status, code, message: message.into() }
    }

    pub fn bad_request(code: u32) -> Self {
        Self::new(400, code)
    }

    pub fn not_found() -> Self {
        Self::new(404, 20404)
    }

    /// Twilio quotes the number in such refusals, so an application must not log them whole.
    pub fn of_number(code: u32, number: &str) -> Self {
        let mut refusal = Self::bad_request(code);
        refusal.message = format!("{}: {number}", refusal.message);
        refusal
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self { status, code, message } = self;
        let more_info = format!("https://www.twilio.com/docs/errors/{code}");
        let body =
            json!({"code": code, "message": message, "more_info": more_info, "status": status});
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, Json(body)).into_response()
    }
}

pub(super) fn is_e164(number: &str) -> bool {
    number.strip_prefix('+').is_some_and(|digits| {
        (7..=15).contains(&digits.len())
            && !digits.starts_with('0')
            && digits.bytes().all(|digit| digit.is_ascii_digit())
    })
}

impl Account {
    pub(super) fn has_verified(&self, number: &str) -> bool {
        self.verified_numbers.iter().any(|verified| verified == number)
    }

    pub(super) fn bars(&self, number: &str) -> bool {
        self.barred_countries.iter().any(|(_, prefix)| number.starts_with(prefix))
    }

    pub(super) fn has_approved_profile(&self) -> bool {
        self.customer_profile.as_deref() == Some("twilio-approved")
    }
}
