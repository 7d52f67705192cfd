mod callbacks;
mod signatures;
mod streams;

use base64::Engine;
use ghost_webhooks::{Rejection, Request, Validator, Verified};
use hmac::{Hmac, KeyInit, Mac};

const TOKEN: &str = "made-up-token";

/// Sends a request whose signature is over `signed`: the URL, then the sorted form.
fn send(base: &str, target: &str, body: &str, signed: &str) -> Result<Verified, Rejection> {
    let mac = Hmac::<sha1::Sha1>::new_from_slice(TOKEN.as_bytes()).expect("any length of key");
    let digest = mac.chain_update(signed).finalize().into_bytes();
    let signature = base64::engine::general_purpose::STANDARD.encode(digest);
    Validator::new(base, TOKEN).expect("a usable base URL").verify(Request {
        path_and_query: target,
        signature: Some(&signature),
        signature_settings: None,
        body: body.as_bytes(),
    })
}
