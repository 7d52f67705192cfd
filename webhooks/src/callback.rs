//! The callbacks that Twilio sends. Any of them can come late, twice or out of order.

use secrecy::SecretString;

use crate::{
    AccountSid, AnsweredBy, BadCallback, CallSid, CallStatus, ConferenceEvent, ConferenceSid,
    MessageSid, MessageStatus, StreamEvent, StreamSid, Verified,
};

/// A request for TwiML: a call came in or was answered, or a `<Gather>` or `<Dial>` finished.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VoiceRequest {
    /// The leg.
    pub call_sid: CallSid,
    /// The account that the leg belongs to.
    pub account_sid: Option<AccountSid>,
    /// `Completed` when an action is requested because the person hung up.
    pub status: Option<CallStatus>,
    /// The caller. It can be forged, or a word such as `anonymous`.
    pub from: Option<SecretString>,
    /// The number called.
    pub to: Option<SecretString>,
    /// Lets a forwarded leg show an incoming caller's number.
    pub call_token: Option<SecretString>,
    /// The keys that a `<Gather>` collected; `None` if there were none.
    pub digits: Option<SecretString>,
}

/// A leg's status callback.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallUpdate {
    /// The leg.
    pub call_sid: CallSid,
    /// How far it has got.
    pub status: CallStatus,
    /// The order in which Twilio sent this leg's callbacks, from 0.
    pub sequence: Option<u64>,
    /// The leg's length in seconds, once it is over.
    pub duration_s: Option<u32>,
    /// Twilio's code for what went wrong.
    pub error_code: Option<u32>,
    /// The carrier's last SIP response, such as 486 for busy.
    pub sip_response_code: Option<u16>,
}

/// The result of asynchronous answering-machine detection.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MachineDetection {
    /// The leg.
    pub call_sid: CallSid,
    /// Twilio's guess.
    pub answered_by: AnsweredBy,
    /// How long the guess took.
    pub duration_ms: Option<u32>,
}

/// A conference's status callback.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConferenceUpdate {
    /// The conference, as announcements must address it.
    pub conference_sid: ConferenceSid,
    /// What happened.
    pub event: ConferenceEvent,
    /// The name that the TwiML gave the conference.
    pub friendly_name: Option<String>,
    /// The order in which Twilio sent this conference's callbacks.
    pub sequence: Option<u64>,
    /// The leg concerned, if the event concerns one.
    pub call_sid: Option<CallSid>,
    /// That leg's label.
    pub participant_label: Option<String>,
    /// Which announcement ended or failed.
    pub announce_url: Option<SecretString>,
    /// Why the announcement failed, the participant left or the conference ended.
    pub reason: Option<String>,
}

/// A media stream's status callback.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamUpdate {
    /// The leg whose audio it copies.
    pub call_sid: CallSid,
    /// What happened.
    pub event: StreamEvent,
    /// The stream.
    pub stream_sid: Option<StreamSid>,
    /// The name that it was started with.
    pub name: Option<String>,
    /// Twilio's words for what went wrong.
    pub error: Option<String>,
    /// Twilio's code for it.
    pub error_code: Option<u32>,
}

/// A text message's status callback.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MessageUpdate {
    /// The message.
    pub message_sid: MessageSid,
    /// How far it has got.
    pub status: MessageStatus,
    /// Twilio's code for what went wrong, such as 30034 for an unregistered sender.
    pub error_code: Option<u32>,
}

impl Verified {
    /// Reads a request for TwiML.
    pub fn voice(&self) -> Result<VoiceRequest, BadCallback> {
        Ok(VoiceRequest {
            call_sid: self.required("CallSid")?,
            account_sid: self.optional("AccountSid"),
            status: self.parameter("CallStatus").map(CallStatus::from),
            from: self.secret("From"),
            to: self.secret("To"),
            call_token: self.secret("CallToken"),
            digits: self.secret("Digits"),
        })
    }

    /// Reads a leg's status callback.
    pub fn call_update(&self) -> Result<CallUpdate, BadCallback> {
        Ok(CallUpdate {
            call_sid: self.required("CallSid")?,
            status: self.required::<String>("CallStatus")?.into(),
            sequence: self.optional("SequenceNumber"),
            duration_s: self.optional("CallDuration"),
            error_code: self.optional("ErrorCode"),
            sip_response_code: self.optional("SipResponseCode"),
        })
    }

    /// Reads the result of answering-machine detection.
    pub fn machine_detection(&self) -> Result<MachineDetection, BadCallback> {
        Ok(MachineDetection {
            call_sid: self.required("CallSid")?,
            answered_by: self.required::<String>("AnsweredBy")?.into(),
            duration_ms: self.optional("MachineDetectionDuration"),
        })
    }

    /// Reads a conference's status callback.
    pub fn conference_update(&self) -> Result<ConferenceUpdate, BadCallback> {
        let reasons =
            ["ReasonAnnouncementFailed", "ReasonParticipantLeft", "ReasonConferenceEnded"];
        Ok(ConferenceUpdate {
            conference_sid: self.required("ConferenceSid")?,
            event: self.required::<String>("StatusCallbackEvent")?.into(),
            friendly_name: self.optional("FriendlyName"),
            sequence: self.optional("SequenceNumber"),
            call_sid: self.optional("CallSid"),
            participant_label: self.optional("ParticipantLabel"),
            announce_url: self.secret("AnnounceUrl"),
            reason: reasons.into_iter().find_map(|field| self.optional(field)),
        })
    }

    /// Reads a media stream's status callback.
    pub fn stream_update(&self) -> Result<StreamUpdate, BadCallback> {
        Ok(StreamUpdate {
            call_sid: self.required("CallSid")?,
            event: self.required::<String>("StreamEvent")?.into(),
            stream_sid: self.optional("StreamSid"),
            name: self.optional("StreamName"),
            error: self.optional("StreamError"),
            error_code: self.optional("StreamErrorCode"),
        })
    }

    /// Reads a text message's status callback.
    pub fn message_update(&self) -> Result<MessageUpdate, BadCallback> {
        Ok(MessageUpdate {
            message_sid: self.required("MessageSid")?,
            status: self.required::<String>("MessageStatus")?.into(),
            error_code: self.optional("ErrorCode"),
        })
    }
}
