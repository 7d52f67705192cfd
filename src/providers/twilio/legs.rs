//! A call's legs: placing, steering, watching and ending them.

use std::time::Duration;

use backon::Retryable;
use futures_util::future::join_all;
use ghost_copilot::call::{LegReport, LegStatus, PhoneInput, PhoneOutput, Side, View};
use ghost_policy::Number;
use ghost_twiml::Response;
use ghost_webhooks::{CallSid, CallStatus};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::rest::{created_since, number};
use super::{Rest, RestError, failed_call};
use crate::net;

pub struct NewLeg<'a> {
    pub to: &'a Number,
    pub from: &'a Number,
    pub instructions: Instructions<'a>,
    pub status_callback: &'a str,
    /// Where to say whether a person or a machine answered, if that is wanted.
    pub machine_callback: Option<&'a str>,
    pub ring_s: u32,
    pub time_limit_s: u32,
}

/// Where a leg gets its TwiML.
pub enum Instructions<'a> {
    Inline(&'a Response),
    At { url: &'a str, fallback: Option<&'a str> },
}

#[derive(Deserialize)]
struct CallList {
    calls: Vec<CallResource>,
}

#[derive(Deserialize)]
struct CallResource {
    sid: CallSid,
    #[serde(default)]
    status: Option<String>,
    #[serde(default)]
    date_created: Option<String>,
    /// Seconds, as a string.
    #[serde(default)]
    duration: Value,
}

impl Rest {
    /// Gives the leg's SID. After [`RestError::Unknown`] it may be ringing, so never try again.
    pub async fn dial(&self, leg: &NewLeg<'_>) -> Result<String, RestError> {
        let (ring_s, time_limit_s) = (leg.ring_s.to_string(), leg.time_limit_s.to_string());
        let mut form = vec![
            ("To", leg.to.e164()),
            ("From", leg.from.e164()),
            ("StatusCallback", leg.status_callback),
            ("Timeout", &ring_s),
            ("TimeLimit", &time_limit_s),
        ];
        let events = ["initiated", "ringing", "answered", "completed"];
        form.extend(events.map(|event| ("StatusCallbackEvent", event)));
        if let Some(url) = leg.machine_callback {
            form.extend([
                ("MachineDetection", "Enable"),
                ("AsyncAmd", "true"),
                ("AsyncAmdStatusCallback", url),
            ]);
        }
        let instructions = leg.instructions.fields();
        form.extend(instructions.iter().map(|(name, value)| (*name, value.as_str())));
        Ok(self.post::<CallResource>("Calls.json", &form).await?.sid.to_string())
    }

    /// Has a leg that is up drop what it is doing, and follow these.
    pub async fn redirect(&self, sid: &str, to: Instructions<'_>) -> Result<(), RestError> {
        let fields = to.fields();
        let form: Vec<_> = fields.iter().map(|(name, value)| (*name, value.as_str())).collect();
        self.update(&path_of(sid), &form).await
    }

    /// The latest legs between two numbers that could have been asked for since `asked`.
    pub async fn legs_since(
        &self,
        to: &Number,
        from: &Number,
        asked: Timestamp,
    ) -> Result<Vec<LegReport>, RestError> {
        let query = [("To", to.e164()), ("From", from.e164())];
        let CallList { calls } = self.get("Calls.json", &query).await?;
        let recent = calls.iter().filter(|call| created_since(call.date_created.as_deref(), asked));
        Ok(recent.filter_map(CallResource::report).collect())
    }

    pub async fn poll(&self, sid: &str) -> Result<Option<LegReport>, RestError> {
        Ok(self.get::<CallResource>(&path_of(sid), &[]).await?.report())
    }

    pub async fn status(&self, sid: &str) -> Result<Option<CallStatus>, RestError> {
        Ok(self.get::<CallResource>(&path_of(sid), &[]).await?.status())
    }

    /// Ends a leg, ringing or answered. It is no error if it had ended already.
    pub async fn hang_up(&self, sid: &str) -> Result<(), RestError> {
        let path = path_of(sid);
        // Ending a leg twice does no harm, so it is retried, within the second that `hangup` has.
        let ended = (|| self.update(&path, &[("Status", "completed")]))
            .retry(net::backoff().with_max_times(2))
            .when(|error| matches!(error, RestError::Unknown | RestError::Unreachable));
        ended.await.or_else(|error| if error.is_gone() { Ok(()) } else { Err(error) })
    }

    /// Ends every leg that the log of a call shows to be up.
    pub async fn hang_up_all(&self, view: &View) -> Result<(), RestError> {
        let sids = view.legs_up().filter_map(|(_, sid)| sid);
        join_all(sids.map(|sid| self.hang_up(sid))).await.into_iter().collect()
    }

    /// Does as much of `output` as can be done, so that even a gateway that Twilio cannot reach
    /// sees a call to its end.
    pub async fn tend(&self, output: PhoneOutput) -> Result<Option<PhoneInput>, RestError> {
        let (side, sid) = match output {
            PhoneOutput::Poll { side, sid } => {
                return Ok(self.poll(&sid).await?.map(|report| PhoneInput::Leg { side, report }));
            }
            PhoneOutput::HangUp { side, sid } => (side, sid),
            PhoneOutput::DismissUser { sid, .. } => (Side::You, sid),
            PhoneOutput::DismissCaller { sid } => (Side::Them, sid),
            _ => return Ok(None),
        };
        Ok(Some(match self.hang_up(&sid).await {
            Ok(()) => PhoneInput::Released(side),
            Err(error) => PhoneInput::NotReleased { side, why: error.to_string() },
        }))
    }
}

impl Instructions<'_> {
    fn fields(&self) -> Vec<(&'static str, String)> {
        match *self {
            Self::Inline(document) => vec![("Twiml", document.to_string())],
            Self::At { url, fallback } => {
                let fallback = fallback.map(|url| ("FallbackUrl", url.to_owned()));
                [("Url", url.to_owned())].into_iter().chain(fallback).collect()
            }
        }
    }
}

impl CallResource {
    fn status(&self) -> Option<CallStatus> {
        self.status.as_deref().map(CallStatus::from)
    }

    fn report(&self) -> Option<LegReport> {
        leg_report(&self.sid, self.status()?, number(&self.duration), None)
    }
}

/// `None` for a status that Twilio has added since.
pub fn leg_report(
    sid: &CallSid,
    status: CallStatus,
    lasted_s: Option<u64>,
    error_code: Option<u32>,
) -> Option<LegReport> {
    let status = match status {
        CallStatus::Queued | CallStatus::Initiated | CallStatus::Ringing => LegStatus::Ringing,
        CallStatus::InProgress => LegStatus::Answered,
        CallStatus::Completed => LegStatus::Completed,
        CallStatus::Busy => LegStatus::Busy,
        CallStatus::NoAnswer | CallStatus::Canceled => LegStatus::NoAnswer,
        CallStatus::Failed => LegStatus::Failed,
        _ => return None,
    };
    let failure = (status == LegStatus::Failed).then(|| failed_call(error_code));
    let lasted = lasted_s.and_then(|seconds| u32::try_from(seconds).ok());
    let lasted = lasted.map(|seconds| Duration::from_secs(seconds.into()));
    Some(LegReport { sid: sid.to_string(), status, lasted, failure })
}

fn path_of(sid: &str) -> String {
    format!("Calls/{sid}.json")
}
