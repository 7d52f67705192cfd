use ghost_webhooks::{MAX_BODY_BYTES, Rejection, Request, SetupError, Validator};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::{TOKEN, send};

const BASE: &str = "https://example.com";

/// Signatures that Twilio's own SDK computed.
#[derive(Deserialize)]
struct Vectors {
    auth_token: String,
    shared_key_secret: String,
    vectors: Vec<Vector>,
}

#[derive(Deserialize)]
struct Vector {
    name: String,
    kind: String,
    raw_body: String,
    signature: String,
    settings_header: Option<String>,
    accept_urls: Vec<String>,
    reject_urls: Vec<String>,
}

#[test]
fn every_vector_from_twilios_sdk_passes() {
    let all: Vectors = serde_json::from_str(include_str!("signatures.json")).unwrap();
    assert_eq!(all.vectors.len(), 20);
    for vector in &all.vectors {
        for url in vector.accept_urls.iter().chain(&vector.reject_urls) {
            let (origin, target) = url.split_at(url.find("/twilio").unwrap());
            let validator = Validator::new(&origin.replace("wss:", "https:"), &all.auth_token)
                .and_then(|validator| validator.with_shared_key(&all.shared_key_secret))
                .unwrap();
            let request = Request {
                path_and_query: target,
                signature: Some(&vector.signature),
                signature_settings: vector.settings_header.as_deref(),
                body: vector.raw_body.as_bytes(),
            };
            let accepted = match vector.kind.as_str() {
                "ws" => validator.verify_upgrade(request).is_ok(),
                _ => validator.verify(request).is_ok(),
            };
            assert_eq!(accepted, vector.accept_urls.contains(url), "{} at {url}", vector.name);
        }
    }
}

#[test]
fn the_base_url_is_read_as_people_write_it() {
    for (base, target, signed, accepted) in [
        (" https://Example.com/ \n", "/voice", "https://example.com/voice", true),
        ("https://user:pass@example.com", "/voice", "https://example.com/voice", true),
        ("http://[::1]:8766", "/voice", "http://[::1]:8766/voice", true),
        ("https://example.com/app/", "/voice", "https://example.com/app/voice", true),
        ("https://example.com/app", "/app/voice", "https://example.com/app/voice", true),
        ("https://example.com/app", "/app/voice", "https://example.com/app/app/voice", true),
        ("https://example.com/app", "/voice", "https://example.com/voice", false),
        ("https://example.com/app", "/apple/voice", "https://example.com/apple/voice", false),
    ] {
        assert_eq!(send(base, target, "", signed).is_ok(), accepted, "{base} {target} {signed}");
    }
}

#[test]
fn unusable_settings_are_refused() {
    for base in ["", "example.com", "example.com:8443", "ftp://example.com", "https://a.com/?b"] {
        assert_eq!(Validator::new(base, TOKEN).err(), Some(SetupError::BaseUrl), "{base}");
    }
    assert_eq!(Validator::new(BASE, " \n").err(), Some(SetupError::EmptySecret));
}

#[test]
fn each_rejection_names_its_cause() {
    let plain = Validator::new(BASE, TOKEN).unwrap();
    let keyed = plain.clone().with_shared_key("key").unwrap();
    let large = vec![b'a'; MAX_BODY_BYTES + 1];
    for (validator, signature, signature_settings, body, expected) in [
        (&plain, None, None, &[][..], Rejection::Unsigned),
        (&plain, Some("not base64"), None, &[], Rejection::Mismatch),
        (&plain, Some("AAAA"), None, &large, Rejection::TooLarge),
        (&plain, Some("AAAA"), Some("key=k,algorithm=HMAC_SHA1"), &[], Rejection::NoSharedKey),
        (&keyed, Some("AAAA"), Some("key=k,algorithm=NONE"), &[], Rejection::UnknownAlgorithm),
    ] {
        let request = Request { path_and_query: "/voice", signature, signature_settings, body };
        assert_eq!(validator.verify(request).err(), Some(expected));
    }
}

#[test]
fn a_signature_for_a_bare_url_covers_no_body() {
    for body in ["Digits=1", r#"{"Digits":"1"}"#] {
        let sent = send(BASE, "/voice", body, "https://example.com/voice");
        assert_eq!(sent.err(), Some(Rejection::Mismatch));
    }
}

#[test]
fn a_get_and_a_json_post_carry_callbacks_too() {
    let body = r#"{"CallSid":"CA1","CallStatus":"busy","SequenceNumber":3,"ErrorCode":null}"#;
    let hashed = format!("/status?bodySHA256={}", hex::encode(Sha256::digest(body)));
    let query = "/status?CallSid=CA1&CallStatus=busy&SequenceNumber=3";
    for (target, body) in [(hashed.as_str(), body), (query, "")] {
        let verified = send(BASE, target, body, &format!("{BASE}{target}")).unwrap();
        let update = verified.call_update().unwrap();
        assert_eq!((update.call_sid.as_str(), update.sequence), ("CA1", Some(3)));
    }
}
