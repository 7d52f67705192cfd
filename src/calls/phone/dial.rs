//! Placing a leg, and finding one whose placing is in doubt.

use ghost_copilot::call::{DialResult, FarScript, LegReport, LegStatus, Side};

use super::PhoneDriver;
use crate::providers::twilio::{Instructions, NewLeg, RestError};

/// Most voicemail answers later than this, and so is never reached.
const USER_RING_S: u32 = 25;
const CALLEE_RING_S: u32 = 60;
const NOT_STORED: &str = "Ghost could not record the call in its database, so it dialled nobody. \
                          Check the disk space, and that nothing locks the database.";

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
            Ok(document) => document,
            Err(error) => return DialResult::Refused(format!("Check PUBLIC_BASE_URL: {error}.")),
        };
        let fallback = self.documents().fallback_url();
        let (instructions, ring_s) = match side {
            Side::You => {
                (Instructions::At { url: &answer, fallback: Some(&fallback) }, USER_RING_S)
            }
            Side::Them => (Instructions::Inline(&inline), CALLEE_RING_S),
        };
        let leg = NewLeg {
            to,
            from: self.twilio.caller_id(side),
            instructions,
            status_callback: &status,
            machine_callback: (side == Side::Them).then_some(&machine),
            ring_s,
            time_limit_s: self.twilio.max_call_s,
        };
        match self.twilio.rest.dial(&leg).await {
            Ok(sid) => DialResult::Placed { sid },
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
        let (from, asked) = (self.twilio.caller_id(side), self.handle.row.started_at);
        let legs = self.twilio.rest.legs_since(to, from, asked).await?;
        let known_legs = known_legs();
        let mut candidates = (legs.into_iter())
            .filter(|report| report.status.is_up() && !known_legs.contains(&report.sid))
            .filter(|report| side == Side::Them || report.status == LegStatus::Ringing);
        Ok(candidates.next().filter(|_| candidates.next().is_none()))
    }
}
