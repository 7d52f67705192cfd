//! A callback's body, signed as Twilio would sign it, so that the fuzzer gets past the signature.

#![no_main]

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ghost_webhooks::{Request, Validator};
use hmac::{Hmac, KeyInit, Mac};

const BASE: &str = "https://gw.example.com";
const TOKEN: &str = "made-up-auth-token";

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let validator = Validator::new(BASE, TOKEN).unwrap();
    let noise = &*String::from_utf8_lossy(body);
    let forged =
        Request { path_and_query: noise, signature: Some(noise), signature_settings: None, body };
    assert!(validator.verify(forged).is_err() && validator.verify_upgrade(forged).is_err());

    let mut mac = Hmac::<sha1::Sha1>::new_from_slice(TOKEN.as_bytes()).unwrap();
    mac.update(format!("{BASE}/hook").as_bytes());
    for (name, value) in form_urlencoded::parse(body).collect::<BTreeSet<_>>() {
        mac.update(format!("{name}{value}").as_bytes());
    }
    let signature = STANDARD.encode(mac.finalize().into_bytes());
    let genuine = Request { path_and_query: "/hook", signature: Some(&signature), ..forged };
    let verified = validator.verify(genuine).unwrap();
    let _ = (verified.voice(), verified.call_update(), verified.machine_detection());
    let _ = (verified.conference_update(), verified.stream_update(), verified.message_update());
});
