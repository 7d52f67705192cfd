//! The operations that are simulated, and the parameters that each takes.

use crate::twiml::lists;

/// An operation of Twilio's REST API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after Twilio's operation")]
pub enum Endpoint {
    CreateCall,
    FetchCall,
    ListCalls,
    UpdateCall,
    CreateStream,
    StopStream,
    ListConferences,
    FetchConference,
    /// Announces to everyone, or ends the conference.
    UpdateConference,
    ListParticipants,
    /// Announces to one participant, or changes their flags.
    UpdateParticipant,
    CreateMessage,
    FetchMessage,
    ListMessages,
    FetchAccount,
    FetchBalance,
    ListNumbers,
    FetchNumber,
    UpdateNumber,
    ListCallerIds,
    ListNotifications,
    FetchDialingPermissions,
    ListCustomerProfiles,
    ListMessagingServices,
    ListServiceNumbers,
    ListCampaigns,
}

pub(super) struct Route {
    pub endpoint: Endpoint,
    /// The values of the path's placeholders, the account's aside.
    pub ids: Vec<String>,
    pub account_sid: Option<String>,
    parameters: &'static str,
}

/// Endpoint, method, path (under the account unless it starts with a slash) and parameters.
#[rustfmt::skip]
const ROUTES: &[(Endpoint, &str, &str, &str)] = {
    use Endpoint::*;
    &[
        (CreateCall, "POST", "Calls.json",
            "To From Url Twiml Method FallbackUrl FallbackMethod StatusCallback StatusCallbackEvent \
             StatusCallbackMethod Timeout TimeLimit SendDigits CallToken MachineDetection \
             MachineDetectionTimeout MachineDetectionSpeechThreshold MachineDetectionSilenceTimeout \
             MachineDetectionSpeechEndThreshold AsyncAmd AsyncAmdStatusCallback \
             AsyncAmdStatusCallbackMethod"),
        (ListCalls, "GET", "Calls.json", "To From Status PageSize"),
        (FetchCall, "GET", "Calls/{Sid}.json", ""),
        (UpdateCall, "POST", "Calls/{Sid}.json",
            "Status Url Twiml Method FallbackUrl FallbackMethod StatusCallback StatusCallbackMethod \
             TimeLimit"),
        (CreateStream, "POST", "Calls/{Sid}/Streams.json",
            "Url Name Track StatusCallback StatusCallbackMethod"),
        (StopStream, "POST", "Calls/{CallSid}/Streams/{Sid}.json", "Status"),
        (ListNotifications, "GET", "Calls/{Sid}/Notifications.json", "PageSize"),
        (ListNotifications, "GET", "Notifications.json", "PageSize"),
        (ListConferences, "GET", "Conferences.json", "FriendlyName Status PageSize"),
        (FetchConference, "GET", "Conferences/{Sid}.json", ""),
        (UpdateConference, "POST", "Conferences/{Sid}.json", "Status AnnounceUrl AnnounceMethod"),
        (ListParticipants, "GET", "Conferences/{Sid}/Participants.json", "PageSize"),
        (UpdateParticipant, "POST", "Conferences/{Sid}/Participants/{CallSid}.json",
            "AnnounceUrl AnnounceMethod Muted Hold EndConferenceOnExit"),
        (CreateMessage, "POST", "Messages.json",
            "To From Body StatusCallback ValidityPeriod SmartEncoded"),
        (ListMessages, "GET", "Messages.json", "To From PageSize"),
        (FetchMessage, "GET", "Messages/{Sid}.json", ""),
        (FetchAccount, "GET", "/2010-04-01/Accounts/{AccountSid}.json", ""),
        (FetchBalance, "GET", "Balance.json", ""),
        (ListNumbers, "GET", "IncomingPhoneNumbers.json", "PhoneNumber PageSize"),
        (FetchNumber, "GET", "IncomingPhoneNumbers/{Sid}.json", ""),
        (UpdateNumber, "POST", "IncomingPhoneNumbers/{Sid}.json",
            "VoiceUrl VoiceMethod VoiceFallbackUrl VoiceFallbackMethod StatusCallback \
             StatusCallbackMethod VoiceApplicationSid TrunkSid"),
        (ListCallerIds, "GET", "OutgoingCallerIds.json", "PhoneNumber PageSize"),
        (FetchDialingPermissions, "GET", "/v1/DialingPermissions/Countries/{IsoCode}", ""),
        (ListCustomerProfiles, "GET", "/v1/CustomerProfiles", "Status PageSize"),
        (ListMessagingServices, "GET", "/v1/Services", "PageSize"),
        (ListServiceNumbers, "GET", "/v1/Services/{Sid}/PhoneNumbers", "PageSize"),
        (ListCampaigns, "GET", "/v1/Services/{Sid}/Compliance/Usa2p", "PageSize"),
    ]
};

impl Route {
    pub fn find(method: &str, path: &str) -> Option<Self> {
        let mut candidates = ROUTES.iter().filter(|route| route.1 == method);
        candidates.find_map(|&(endpoint, _, template, parameters)| {
            let account =
                if template.starts_with('/') { "" } else { "/2010-04-01/Accounts/{AccountSid}/" };
            let mut route = Self { endpoint, ids: Vec::new(), account_sid: None, parameters };
            for (name, value) in match_path(&format!("{account}{template}"), path)? {
                match name {
                    "AccountSid" => route.account_sid = Some(value),
                    _ => route.ids.push(value),
                }
            }
            Some(route)
        })
    }

    pub fn takes(&self, parameter: &str) -> bool {
        let is_custom = || {
            let (number, field) = parameter.strip_prefix("Parameter")?.split_once('.')?;
            Some(matches!((number.parse(), field), (Ok(1..=99u8), "Name" | "Value")))
        };
        lists(self.parameters, parameter)
            || (self.endpoint == Endpoint::CreateStream && is_custom() == Some(true))
    }
}

/// The name and decoded value of each `{placeholder}`, if `path` fits `template`.
pub(crate) fn match_path<'a>(template: &'a str, path: &str) -> Option<Vec<(&'a str, String)>> {
    if template.split('/').count() != path.split('/').count() {
        return None;
    }
    let mut captures = Vec::new();
    for (expected, actual) in template.split('/').zip(path.split('/')) {
        match expected.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            Some((name, suffix)) => {
                let value = actual.strip_suffix(suffix).filter(|value| !value.is_empty())?;
                let decoded = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
                captures.push((name, decoded.into_owned()));
            }
            None if expected == actual => {}
            None => return None,
        }
    }
    Some(captures)
}
