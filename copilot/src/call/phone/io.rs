//! The phone's side of the conversation with Twilio, in our own words.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::call::{Digits, Record, Side};

#[derive(Debug, Clone, PartialEq)]
pub enum PhoneInput {
    Dialled {
        side: Side,
        result: DialResult,
    },
    /// From a callback, a poll or a search.
    Leg {
        side: Side,
        report: LegReport,
    },
    /// This person has entered the conference.
    InConference(Side),
    /// Something hints that a leg has ended, and Twilio should be asked.
    Doubt(Side),
    /// Twilio accepted a hang-up, or said that the leg was already down.
    Released(Side),
    /// Twilio would not, or could not be asked to, end a leg.
    NotReleased {
        side: Side,
        why: String,
    },
    /// Twilio says why a leg's audio does not arrive.
    StreamFailed {
        side: Side,
        why: String,
    },
    /// A socket closed, or has sent nothing for a while.
    StreamLost(Ticket),
    /// A socket that had gone quiet is sending again.
    StreamResumed(Ticket),
}

#[derive(Debug, Clone, PartialEq)]
pub enum DialResult {
    Placed {
        sid: String,
    },
    /// Certainly not placed, for this reason.
    Refused(String),
    /// It may or may not have been placed.
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub struct LegReport {
    pub sid: String,
    pub status: LegStatus,
    /// From answer to hang-up.
    pub lasted: Option<Duration>,
    /// Why it failed, in words for the user.
    pub failure: Option<String>,
}

/// In the order that a leg passes through them. It takes only one of the last four.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LegStatus {
    #[default]
    Idle,
    Dialling,
    Ringing,
    Answered,
    /// Sent into the conference.
    Joined,
    Completed,
    Busy,
    NoAnswer,
    Failed,
}

impl LegStatus {
    pub fn is_up(self) -> bool {
        self != Self::Idle && !self.is_over()
    }

    pub fn is_over(self) -> bool {
        self >= Self::Completed
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum PhoneOutput {
    /// Publish `intent`, and dial only if it was stored. Answer with [`PhoneInput::Dialled`].
    /// The other party is dialled with [`FarScript::for_callee`], so nothing is asked for them.
    Dial {
        side: Side,
        intent: Box<Record>,
    },
    /// Look for a call that an unanswered [`PhoneOutput::Dial`] may have placed.
    Search(Side),
    Poll {
        side: Side,
        sid: String,
    },
    /// Answer with [`PhoneInput::Released`] or [`PhoneInput::NotReleased`].
    HangUp {
        side: Side,
        sid: String,
    },
    /// Take the user out of the conference, say this, and hang up.
    DismissUser {
        sid: String,
        words: String,
    },
    /// Tell a caller that nobody can take the call, and hang up.
    DismissCaller {
        sid: String,
    },
    /// Fork the leg's audio again.
    StartStream {
        sid: String,
        ticket: Ticket,
    },
    /// A leg has room for four forks, and a dead one may still count.
    StopStream {
        sid: String,
        ticket: Ticket,
    },
    /// Play keys to the other party alone, then return them to the conference.
    SendDigits {
        sid: String,
        digits: Digits,
    },
}

/// The right to open one media socket.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    pub side: Side,
    /// Zero for a leg's first stream, else the millisecond of issue, which no restart repeats.
    pub serial: u64,
}

/// Why Twilio wants instructions for the user's leg, with the keys that were pressed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Prompt {
    Answered,
    Accept(String),
    Menu(String),
    Digits(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum UserScript {
    AskToAccept {
        incoming: bool,
    },
    /// Fork the audio and enter the conference, to `ringback` if the other party is yet to come.
    Join {
        ticket: Ticket,
        ringback: bool,
    },
    /// Back into the conference. The fork is still running.
    Rejoin {
        say: Option<String>,
    },
    AskForDigits,
    Goodbye(String),
    HangUp,
}

/// What the other party's leg can be told to do. No variant carries text, so none carries a hint.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FarScript {
    Join { ticket: Ticket, please_hold: bool, transcription_notice: bool },
    Unavailable,
    HangUp,
}

impl FarScript {
    /// It goes with the dial, or their first words would be lost while Twilio fetched it.
    pub fn for_callee(transcription_notice: bool) -> Self {
        let ticket = Ticket { side: Side::Them, serial: 0 };
        Self::Join { ticket, please_hold: false, transcription_notice }
    }
}
