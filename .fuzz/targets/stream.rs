//! A media socket's frame. Its audio must be what a general JSON and base64 reader finds there.

#![no_main]

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ghost_webhooks::stream::Message;

libfuzzer_sys::fuzz_target!(|frame: &str| {
    let Ok(Message::Media(media)) = Message::parse(frame) else { return };
    let mut audio = Vec::new();
    let decoded = media.decode_into(&mut audio);
    assert!(decoded.is_ok() || audio.is_empty());

    let Ok(json) = serde_json::from_str::<serde_json::Value>(frame) else { return };
    if let Some(Ok(expected)) = json["media"]["payload"].as_str().map(|it| STANDARD.decode(it)) {
        assert_eq!((decoded, audio), (Ok(()), expected));
    }
});
