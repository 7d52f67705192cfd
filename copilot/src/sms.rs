//! A call's follow-up SMS, which is sent at most once.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Twilio's limit on a message body.
pub const MAX_CHARS: usize = 1600;
/// The first try, and one corrected try after Twilio refused that before sending.
const MAX_ATTEMPTS: u8 = 2;

/// Stored as JSON, so a released field is never changed.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct FollowUp {
    attempts: u8,
    latest: Option<Attempt>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub number: u8,
    pub at: Timestamp,
    /// A digest of the text, by which to know the message among Twilio's.
    pub digest: String,
    pub status: Status,
    pub sid: Option<String>,
    pub error_code: Option<u32>,
    /// Twilio refused it outright, so it certainly reached nobody.
    refused: bool,
}

/// In the order that a message passes through them. It takes only one of the last three.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Sms")]
pub enum Status {
    /// It may have gone. This is what is stored before Twilio is asked.
    Unknown,
    Queued,
    Sent,
    Delivered,
    Undelivered,
    Failed,
}

/// The right to make one request. It exists only once the attempt is on record.
#[derive(Debug)]
pub struct Clearance {
    attempt: u8,
}

impl Clearance {
    pub fn attempt(&self) -> u8 {
        self.attempt
    }
}

impl Status {
    pub fn is_final(self) -> bool {
        self >= Self::Delivered
    }
}

impl FollowUp {
    pub fn latest(&self) -> Option<&Attempt> {
        self.latest.as_ref()
    }

    /// Records an attempt, unless an earlier one may have reached the other party.
    pub fn begin(&mut self, digest: String, at: Timestamp) -> Option<Clearance> {
        if !self.may_send() {
            return None;
        }
        self.attempts += 1;
        let (number, status) = (self.attempts, Status::Unknown);
        let attempt =
            Attempt { number, at, digest, status, sid: None, error_code: None, refused: false };
        self.latest = Some(attempt);
        Some(Clearance { attempt: number })
    }

    pub fn may_send(&self) -> bool {
        self.attempts < MAX_ATTEMPTS && self.latest.as_ref().is_none_or(|attempt| attempt.refused)
    }

    /// Twilio refused the request itself.
    pub fn refuse(&mut self, attempt: u8, error_code: Option<u32>) {
        if let Some(latest) =
            self.current(attempt).filter(|latest| latest.status == Status::Unknown)
        {
            latest.status = Status::Failed;
            latest.error_code = error_code;
            latest.refused = true;
        }
    }

    /// No connection was made, so this was no attempt at all.
    pub fn withdraw(&mut self, attempt: u8) {
        if self.current(attempt).is_some_and(|latest| latest.status == Status::Unknown) {
            self.attempts -= 1;
            self.latest = None;
        }
    }

    /// News from a reply, a callback or a search, in any order.
    pub fn report(&mut self, attempt: u8, sid: &str, status: Status, error_code: Option<u32>) {
        let Some(latest) = self.current(attempt) else { return };
        if latest.sid.get_or_insert_with(|| sid.to_owned()) != sid {
            return;
        }
        latest.refused = false;
        if !latest.status.is_final() && status > latest.status {
            latest.status = status;
            latest.error_code = error_code;
        }
    }

    fn current(&mut self, attempt: u8) -> Option<&mut Attempt> {
        self.latest.as_mut().filter(|latest| latest.number == attempt)
    }
}
