use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ghost_webhooks::stream::{BadFrame, MAX_FRAME_BYTES, Media, Message, Track};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn start(format: Value) -> String {
    let start = json!({
        "accountSid": "AC1", "callSid": "CA1", "tracks": ["inbound"],
        "customParameters": {"token": "k3y"}, "mediaFormat": format,
    });
    json!({"event": "start", "sequenceNumber": "1", "streamSid": "MZ1", "start": start}).to_string()
}

fn media(frame: &str) -> Media<'_> {
    match Message::parse(frame) {
        Ok(Message::Media(media)) => media,
        other => panic!("{frame} gave {other:?}"),
    }
}

fn with_payload(payload: &str) -> String {
    format!(r#"{{"media":{{"payload":"{payload}"}},"event":"media"}}"#)
}

#[test]
fn start_names_the_call_and_hides_its_token() {
    let frame = start(json!({"encoding": "audio/x-mulaw", "sampleRate": "8000", "channels": 1}));
    let Ok(Message::Start(start)) = Message::parse(&frame) else { panic!("not a start") };
    assert_eq!((start.call_sid.as_str(), start.stream_sid.as_str()), ("CA1", "MZ1"));
    assert_eq!((start.parameter("token"), start.parameter("other")), (Some("k3y"), None));
    assert!(!format!("{start:?}").contains("k3y"));
}

#[test]
fn numbers_may_be_quoted_or_not() {
    for (chunk, timestamp) in [(json!("2"), json!("20")), (json!(2), json!(20.0))] {
        let body =
            json!({"track": "outbound", "chunk": chunk, "timestamp": timestamp, "payload": ""});
        let frame = format!("{:#}", json!({"event": "media", "media": body, "new": [{}]}));
        let media = media(&frame);
        assert_eq!((media.chunk, media.timestamp_ms), (Some(2), Some(20)));
        assert_eq!(media.track, Track::Outbound);
    }
}

#[test]
fn other_events_need_only_their_name() {
    let parse = Message::parse;
    assert!(matches!(parse(r#"{"event":"connected","version":"2"}"#), Ok(Message::Connected)));
    assert!(matches!(parse(r#"{"event":"stop"}"#), Ok(Message::Stop)));
    assert!(matches!(parse(r#"{"event":"novel","media":5,"start":[]}"#), Ok(Message::Unknown)));
}

#[test]
fn a_bad_frame_is_a_typed_error() {
    for (frame, expected) in [
        (String::new(), BadFrame::Malformed),
        ("{}".into(), BadFrame::Malformed),
        (r#"{"event":"media"}"#.into(), BadFrame::Malformed),
        (r#"{"event":"media","media":{"payload":5}}"#.into(), BadFrame::Malformed),
        (r#"{"event":"start","start":{"callSid":"../x"}}"#.into(), BadFrame::Malformed),
        (format!(r#"{{"start":{}"#, "[".repeat(60_000)), BadFrame::Malformed),
        (with_payload(&"A".repeat(MAX_FRAME_BYTES)), BadFrame::TooLarge),
        (start(json!({"encoding": "audio/x-alaw"})), BadFrame::UnsupportedFormat),
        (start(json!({"sampleRate": 16000})), BadFrame::UnsupportedFormat),
        (start(json!({"channels": 2})), BadFrame::UnsupportedFormat),
    ] {
        assert_eq!(Message::parse(&frame).err(), Some(expected), "{frame:.80}");
    }
}

#[test]
fn a_bad_payload_leaves_no_audio() {
    for payload in ["!!!!", "A", r"AA\nA", r"\u597dAAA", &format!(r"{}\/!", "A".repeat(400))] {
        let mut audio = vec![1];
        assert_eq!(media(&with_payload(payload)).decode_into(&mut audio), Err(BadFrame::Payload));
        assert!(audio.is_empty());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn audio_survives_any_json_escaping(audio in prop::collection::vec(any::<u8>(), 0..700)) {
        let plain = STANDARD.encode(&audio);
        let escaped = plain.replace('/', r"\/").replace('+', r"\u002B").replace('=', r"\u003d");
        let mut decoded = vec![1, 2, 3];
        for payload in [plain, escaped] {
            media(&with_payload(&payload)).decode_into(&mut decoded)?;
            prop_assert_eq!(&decoded, &audio);
        }
    }
}
