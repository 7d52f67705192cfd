//! The addresses that Twilio is given, and the tokens that let a socket in.
//!
//! Everything is in the path: Twilio drops a stream's query, and may sign others its own way.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ghost_copilot::call::{Side, Ticket};
use ghost_twiml::Response;
use hmac::{Hmac, KeyInit, Mac};
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;
use subtle::ConstantTimeEq;
use url::Url;

use crate::config::TunnelUrl;
use crate::net;
use crate::store::CallId;

/// The name of the `<Parameter>` that carries a stream's token.
pub const TOKEN_PARAMETER: &str = "token";

#[derive(Clone)]
pub struct Urls {
    configured: Url,
    tunnel: TunnelUrl,
    key: SecretString,
}

impl Urls {
    pub fn new(configured: Url, tunnel: TunnelUrl, key: SecretString) -> Self {
        Self { configured, tunnel, key }
    }

    pub fn public(&self) -> Url {
        self.tunnel.get().unwrap_or_else(|| self.configured.clone())
    }

    pub fn call(&self, id: &CallId, rest: &str) -> String {
        net::under(&self.public(), &format!("twilio/calls/{id}/{rest}")).into()
    }

    pub fn leg(&self, id: &CallId, side: Side, hook: &str) -> String {
        self.call(id, &format!("legs/{}/{hook}", side.name()))
    }

    pub fn ringback(&self, extension: &str) -> String {
        net::under(&self.public(), &format!("twilio/ringback.{extension}")).into()
    }

    pub fn media(&self, id: &CallId) -> String {
        as_socket(&self.call(id, "media"))
    }

    pub fn test_call(&self, id: &str, rest: &str) -> String {
        net::under(&self.public(), &format!("twilio/test/{id}/{rest}")).into()
    }

    /// Derived, not stored, so that a repeated fetch or a restarted gateway gives the same one.
    pub fn stream_token(&self, id: &CallId, ticket: Ticket) -> String {
        let name = stream_name(ticket);
        let tag = Hmac::<Sha256>::new_from_slice(self.key.expose_secret().as_bytes())
            .map(|mac| mac.chain_update(format!("stream {id} {name}")).finalize().into_bytes());
        // HMAC takes a key of any length, so this cannot fail; if it did, nothing would match.
        let tag = tag.map_or_else(|_| net::random_token(), |tag| URL_SAFE_NO_PAD.encode(tag));
        format!("{name}.{tag}")
    }

    pub fn ticket(&self, id: &CallId, token: &str) -> Option<Ticket> {
        let (side, serial) = token.split_once('.')?.0.split_once('-')?;
        let side = Side::BOTH.into_iter().find(|each| each.name() == side)?;
        let ticket = Ticket { side, serial: serial.parse().ok()? };
        bool::from(self.stream_token(id, ticket).as_bytes().ct_eq(token.as_bytes()))
            .then_some(ticket)
    }
}

/// An address of Twilio's own that answers with `document`, whatever has become of the gateway.
pub fn echo(document: &Response) -> String {
    let xml: String = form_urlencoded::byte_serialize(document.to_string().as_bytes()).collect();
    format!("https://twimlets.com/echo?Twiml={xml}")
}

pub fn as_socket(url: &str) -> String {
    format!("wss://{}", url.split_once("://").unwrap_or_default().1)
}

pub fn stream_name(ticket: Ticket) -> String {
    format!("{}-{}", ticket.side.name(), ticket.serial)
}

/// Conference names are visible across the account, so this holds nothing personal.
pub fn conference_name(id: &CallId) -> String {
    format!("ghost-{id}")
}
