use std::collections::BTreeSet;

use base64::{Engine, engine::general_purpose::STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;

/// The value of `X-Twilio-Signature`.
pub(crate) fn sign(auth_token: &str, url: &str, form: &[(&str, String)]) -> String {
    let mut mac =
        Hmac::<Sha1>::new_from_slice(auth_token.as_bytes()).expect("HMAC takes a key of any size");
    mac.update(url.as_bytes());
    for (name, value) in form.iter().collect::<BTreeSet<_>>() {
        mac.update(name.as_bytes());
        mac.update(value.as_bytes());
    }
    STANDARD.encode(mac.finalize().into_bytes())
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_twilios_sdk() {
        let form = [
            ("To", "+12025550101"),
            ("From", "+12025550100"),
            ("CallSid", "CA00000000000000000000000000000001"),
            ("AccountSid", "ACxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"),
            ("CallStatus", "in-progress"),
        ]
        .map(|(name, value)| (name, value.to_owned()));
        let url = "https://gw.example.com/twilio/voice";
        let signature = super::sign("made-up-auth-token-for-tests-0001", url, &form);
        assert_eq!(signature, "82by8020ts8nnnH7HCCwMV7PG3E=");
    }
}
