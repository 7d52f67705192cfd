use ghost_webhooks::*;

/// Posts a correctly signed form, given as `name=value` pairs that are not encoded.
fn post(form: &str) -> Verified {
    let mut pairs: Vec<_> = form.split('&').filter_map(|pair| pair.split_once('=')).collect();
    let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(&pairs).finish();
    pairs.sort();
    let sorted: String = pairs.into_iter().flat_map(<[_; 2]>::from).collect();
    let signed = format!("https://example.com/hook{sorted}");
    crate::send("https://example.com", "/hook", &body, &signed).expect("a right signature")
}

#[test]
fn a_voice_request_needs_only_a_call_sid() {
    let request = post("CallSid=CA1&Digits=&Novelty=1").voice().unwrap();
    assert!(request.digits.is_none() && request.from.is_none() && request.account_sid.is_none());
    assert_eq!(post("From=anonymous").voice().unwrap_err().field, "CallSid");
}

#[test]
fn private_fields_can_be_read_but_do_not_print() {
    let verified = post("CallSid=CA1&From=+12025550102&To=+12025550101&CallToken=t0k&Digits=4821");
    let request = verified.voice().unwrap();
    let validator = Validator::new("https://example.com", crate::TOKEN).unwrap();
    let printed = format!("{verified:?} {request:?} {validator:?}");
    let fields = [request.from, request.to, request.call_token, request.digits];
    for (field, value) in fields.into_iter().zip(["+12025550102", "+12025550101", "t0k", "4821"]) {
        assert_eq!(field.unwrap().expose_secret(), value);
        assert!(!printed.contains(value), "{printed}");
    }
    assert!(!printed.contains(crate::TOKEN));
}

#[test]
fn a_call_update_gives_its_duration_in_seconds() {
    let update = post(
        "CallSid=CA1&CallStatus=failed&SequenceNumber=2&Duration=2&CallDuration=61\
         &ErrorCode=13227&SipResponseCode=403",
    );
    let update = update.call_update().unwrap();
    assert_eq!((update.status, update.sequence), (CallStatus::Failed, Some(2)));
    assert_eq!(update.duration_s, Some(61));
    assert_eq!((update.error_code, update.sip_response_code), (Some(13227), Some(403)));
}

#[test]
fn only_the_five_endings_are_final() {
    let is_final = |status: &str| CallStatus::from(status).is_final();
    assert!(["completed", "busy", "no-answer", "failed", "canceled"].into_iter().all(is_final));
    assert!(!["queued", "initiated", "ringing", "in-progress", "novel"].into_iter().any(is_final));
}

#[test]
fn odd_values_do_not_lose_the_callback() {
    let update = post("CallSid=CA1&CallStatus=parked&CallDuration=-1").call_update().unwrap();
    assert_eq!((update.status, update.duration_s), (CallStatus::Unknown, None));
}

#[test]
fn machine_detection_is_read() {
    let verified = post("CallSid=CA1&AnsweredBy=machine_start&MachineDetectionDuration=2400");
    let result = verified.machine_detection().unwrap();
    assert!(result.answered_by.is_machine());
    assert_eq!(result.duration_ms, Some(2400));
    assert!(!AnsweredBy::from("unknown").is_machine());
}

#[test]
fn a_conference_update_says_which_announcement_failed() {
    let verified = post(
        "ConferenceSid=CF1&StatusCallbackEvent=announcement-fail&FriendlyName=room&CallSid=CA1\
         &ParticipantLabel=you&AnnounceUrl=https://example.com/k3y&ReasonAnnouncementFailed=timeout",
    );
    let update = verified.conference_update().unwrap();
    assert!(!format!("{update:?}").contains("k3y"));
    assert_eq!(update.event, ConferenceEvent::AnnouncementFail);
    assert_eq!(update.friendly_name.as_deref(), Some("room"));
    assert_eq!(update.participant_label.as_deref(), Some("you"));
    assert_eq!(update.announce_url.unwrap().expose_secret(), "https://example.com/k3y");
    assert_eq!(update.reason.as_deref(), Some("timeout"));
}

#[test]
fn a_stream_update_is_read() {
    let verified = post("CallSid=CA1&StreamEvent=stream-error&StreamName=you&StreamError=reset");
    let update = verified.stream_update().unwrap();
    assert_eq!(update.event, StreamEvent::Error);
    assert_eq!((update.name.as_deref(), update.error.as_deref()), (Some("you"), Some("reset")));
}

#[test]
fn a_message_update_is_read() {
    let verified = post("MessageSid=SM1&MessageStatus=undelivered&ErrorCode=30034");
    let update = verified.message_update().unwrap();
    assert_eq!((update.status, update.error_code), (MessageStatus::Undelivered, Some(30034)));
}

#[test]
fn a_sid_cannot_change_a_url_path() {
    assert_eq!(" ACxxXX01\n".parse::<AccountSid>().unwrap().as_str(), "ACxxXX01");
    for text in ["", "..", "CA1/Streams", "CA1?a", "CA%2F", "CA 1", "CAé", &"A".repeat(65)] {
        assert!(text.parse::<CallSid>().is_err(), "{text}");
        assert!(serde_json::from_value::<CallSid>(text.into()).is_err(), "{text}");
    }
}
