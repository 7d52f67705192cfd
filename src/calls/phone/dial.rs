//! Placing a leg, and finding one whose placing is in doubt.

use ghost_copilot::call::{DialResult, FarScript, LegReport, LegStatus, Side};
use ghost_policy::Number;
use serde::Deserialize;

use super::PhoneDriver;
use crate::providers::twilio::{CallResource, RestError, created_since};

/// Most voicemail answers later than this, and so is never reached.
const USER_RING_S: &str = "25";
const CALLEE_RING_S: &str = "60";
const NOT_STORED: &str = "Ghost could not record the call in its database, so it dialled nobody. \
                          Check the disk space, and that nothing locks the database.";

#[derive(Deserialize)]
struct Calls {
    calls: Vec<CallResource>,
}

impl PhoneDriver {
    pub(super) async fn dial(&self, side: Side) -> DialResult {
        let to = self.permit.as_ref().and_then(|permit| match side {
            Side::You => Some(permit.user()),
            Side::Them => permit.callee(),
        });
        let Some(to) = to else {
            return DialResult::Refused("Policy does not allow this call.".to_owned());
        };
        if !self.handle.journal.is_stored().await {
            return DialResult::Refused(NOT_STORED.to_owned());
        }
        if self.handle.has_ended() {
            return DialResult::Refused("The call ended before it was dialled.".to_owned());
        }
        let url = |hook| self.twilio.urls.leg(&self.handle.row.id, side, hook);
        let (answer, status, machine) = (url("answer"), url("status"), url("machine"));
        let callee = FarScript::for_callee(self.twilio.announce_transcription);
        let inline = match self.documents().for_far(callee) {
            Ok(document) => document.to_string(),
            Err(error) => return DialResult::Refused(format!("Check PUBLIC_BASE_URL: {error}.")),
        };
        let fallback = self.documents().fallback_url();
        let time_limit = self.twilio.max_call_s.to_string();
        let mut form = vec![
            ("To", to.e164()),
            ("From", self.caller_id(side).e164()),
            ("StatusCallback", &status),
            ("TimeLimit", &time_limit),
        ];
        let events = ["initiated", "ringing", "answered", "completed"];
        form.extend(events.map(|event| ("StatusCallbackEvent", event)));
        match side {
            Side::You => {
                form.extend([
                    ("Url", &*answer),
                    ("FallbackUrl", &fallback),
                    ("Timeout", USER_RING_S),
                ]);
            }
            Side::Them => form.extend([
                ("Twiml", &*inline),
                ("Timeout", CALLEE_RING_S),
                ("MachineDetection", "Enable"),
                ("AsyncAmd", "true"),
                ("AsyncAmdStatusCallback", &machine),
            ]),
        }
        match self.twilio.rest.post::<CallResource>("Calls.json", &form).await {
            Ok(call) => DialResult::Placed { sid: call.sid.to_string() },
            Err(RestError::Unknown) => DialResult::Unknown,
            Err(refusal) => DialResult::Refused(refusal.to_string()),
        }
    }

    /// Every call rings the user from the same number, so one that has ended, that the user has
    /// answered or that is known to be another's is left alone. An answered leg names itself.
    pub(super) async fn search(
        &self,
        side: Side,
        known_legs: impl Fn() -> Vec<String>,
    ) -> Result<Option<LegReport>, RestError> {
        let to = match side {
            Side::You => Some(&self.twilio.config.user),
            Side::Them => self.handle.row.far_number.as_ref(),
        };
        let Some(to) = to else { return Ok(None) };
        let query = [("To", to.e164()), ("From", self.caller_id(side).e164())];
        let Calls { calls } = self.twilio.rest.get("Calls.json", &query).await?;
        let known_legs = known_legs();
        let mut candidates = (calls.iter())
            .filter(|call| created_since(call.date_created.as_deref(), self.handle.row.started_at))
            .filter_map(CallResource::report)
            .filter(|report| report.status.is_up() && !known_legs.contains(&report.sid))
            .filter(|report| side == Side::Them || report.status == LegStatus::Ringing);
        Ok(candidates.next().filter(|_| candidates.next().is_none()))
    }

    fn caller_id(&self, side: Side) -> &Number {
        let config = &self.twilio.config;
        config.caller_id.as_ref().filter(|_| side == Side::Them).unwrap_or(&config.from)
    }
}
