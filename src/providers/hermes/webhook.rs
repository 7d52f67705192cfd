//! Hermes' webhook platform: one signed request. Hermes answers in the chat that its route names.

use anyhow::{Result, bail};
use hmac::{Hmac, KeyInit, Mac};
use secrecy::ExposeSecret;
use serde_json::json;
use sha2::Sha256;

use super::{Endpoint, NotDelivered, Payload};

const EVENT: &str = "ghost_call_summary";

pub async fn deliver(to: &Endpoint, payload: &Payload) -> Result<String> {
    let body = json!({
        "event_type": EVENT,
        "session_id": payload.id,
        "prompt": payload.prompt(),
        "quoted_data": payload.call,
    });
    let (body, timestamp) = (body.to_string(), jiff::Timestamp::now().as_second());
    let signature = Hmac::<Sha256>::new_from_slice(to.secret.expose_secret().as_bytes())?
        .chain_update(format!("{timestamp}.{body}"))
        .finalize();
    let request = (to.http.post(to.url.clone()))
        .header("content-type", "application/json")
        .header("x-request-id", &payload.delivery)
        .header("x-webhook-timestamp", timestamp)
        .header("x-webhook-signature-v2", hex::encode(signature.into_bytes()))
        .body(body);
    if to.submit(request).await?["status"] == "ignored" {
        bail!(NotDelivered(format!(
            "Hermes ignored the call. Let its route's `events` and filters take `{EVENT}`."
        )));
    }
    Ok("Hermes has the summary, and will answer where its webhook route delivers.".to_owned())
}
