//! Checks `X-Twilio-Signature` against the configured public URL.
//!
//! Nothing that a proxy rewrites is trusted: the scheme, host and port come from configuration.

use std::collections::BTreeSet;
use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{EagerHash, Hmac, KeyInit, Mac};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Map, Value};
use sha1::Sha1;
use sha2::{Digest, Sha256};
use url::Url;

use crate::Verified;

/// The header for [`Request::signature`].
pub const SIGNATURE_HEADER: &str = "x-twilio-signature";

/// The header for [`Request::signature_settings`].
pub const SETTINGS_HEADER: &str = "x-twilio-webhooks-signature-settings";

/// The largest body that is checked. Twilio's callbacks are a few kilobytes.
pub const MAX_BODY_BYTES: usize = 64 * 1024;

/// A request as it arrived: a form POST, a JSON POST, a GET or a socket upgrade.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Exactly as in the request line, not decoded.
    pub path_and_query: &'a str,
    /// The value of [`SIGNATURE_HEADER`].
    pub signature: Option<&'a str>,
    /// The value of [`SETTINGS_HEADER`].
    pub signature_settings: Option<&'a str>,
    /// The raw body; empty for a GET or an upgrade.
    pub body: &'a [u8],
}

/// Tells Twilio's requests from forged ones, comparing in constant time.
///
/// Twilio signs no timestamp, so a replayed request passes. Handlers must be safe to run twice.
#[derive(Clone, Debug)]
pub struct Validator {
    secure: bool,
    /// The host with and without its port: Twilio signs one or the other, by product.
    authorities: [String; 2],
    /// The base URL's path, without a trailing slash.
    prefix: String,
    auth_token: SecretString,
    shared_key: Option<SecretString>,
}

/// A [`Validator`] cannot be built from these settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The base URL is not HTTP or HTTPS, or has a query or a fragment.
    #[error("The public base URL must look like https://example.com, with no ? or # part.")]
    BaseUrl,
    /// Anyone could sign with an empty secret.
    #[error("The signing secret is empty. Copy it from the Twilio console.")]
    EmptySecret,
}

/// Why a request is not taken to be Twilio's. The words are for the operator, not the sender.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// There is no signature.
    #[error(
        "The request has no X-Twilio-Signature. If Twilio sent it, a proxy dropped the header."
    )]
    Unsigned,
    /// The signature is not for this URL, body and secret.
    #[error(
        "The request's signature is wrong. If Twilio sent it, check that the public base URL is \
         the address that Twilio calls, and that the auth token is the account's primary one."
    )]
    Mismatch,
    /// The request is signed with a shared key, and the validator has none.
    #[error(
        "The request is signed with a webhook shared key, and none is configured. Configure it, \
         or have Twilio sign with the auth token."
    )]
    NoSharedKey,
    /// The settings header names an algorithm other than `HMAC_SHA1` and `HMAC_SHA256`.
    #[error("The request is signed with an unknown algorithm. Choose HMAC_SHA256 in Twilio.")]
    UnknownAlgorithm,
    /// The body is over [`MAX_BODY_BYTES`].
    #[error("The request's body is over {MAX_BODY_BYTES} bytes, more than Twilio sends.")]
    TooLarge,
}

impl Validator {
    /// `public_base_url` is where Twilio reaches this server. If it has a path, requests may arrive
    /// with that prefix or without it, as proxies differ.
    pub fn new(public_base_url: &str, auth_token: &str) -> Result<Self, SetupError> {
        let base = Url::parse(public_base_url).map_err(|_| SetupError::BaseUrl)?;
        let ("http" | "https", Some(host), Some(port), None) = (
            base.scheme(),
            base.host_str(),
            base.port_or_known_default(),
            base.query().or(base.fragment()),
        ) else {
            return Err(SetupError::BaseUrl);
        };
        Ok(Self {
            secure: base.scheme() == "https",
            authorities: [host.to_owned(), format!("{host}:{port}")],
            prefix: base.path().trim_end_matches('/').to_owned(),
            auth_token: secret(auth_token)?,
            shared_key: None,
        })
    }

    /// Also accepts requests that are signed with the account's webhook shared key.
    pub fn with_shared_key(self, shared_key: &str) -> Result<Self, SetupError> {
        Ok(Self { shared_key: Some(secret(shared_key)?), ..self })
    }

    /// Checks a form POST, a JSON POST or a GET.
    pub fn verify(&self, request: Request<'_>) -> Result<Verified, Rejection> {
        if request.body.len() > MAX_BODY_BYTES {
            return Err(Rejection::TooLarge);
        }
        let target = request.path_and_query;
        let query = decode_form(target.split_once('?').unwrap_or_default().1.as_bytes());
        let urls = self.urls("http", target);

        // The signed URL says how to read the body. Content-Type is not signed, so it has no say.
        let mut parameters = match query.iter().find(|(name, _)| name == "bodySHA256") {
            Some((_, hash)) => {
                self.check(request, urls, "")?;
                if !hash.eq_ignore_ascii_case(&hex::encode(Sha256::digest(request.body))) {
                    return Err(Rejection::Mismatch);
                }
                decode_json(request.body)
            }
            None => {
                let form = decode_form(request.body);
                self.check(request, urls, &concatenate(&form))?;
                form
            }
        };
        parameters.extend(query);
        Ok(Verified::new(parameters))
    }

    /// Checks a WebSocket upgrade. Its signature is the same for every stream to that URL, so also
    /// require a token in the stream's [`Start`](crate::stream::Start).
    pub fn verify_upgrade(&self, request: Request<'_>) -> Result<(), Rejection> {
        // Twilio sometimes adds a slash to the path that it signs, or to the one that it requests.
        let target = request.path_and_query;
        let (path, query) = target.split_at(target.find('?').unwrap_or(target.len()));
        let path = path.strip_suffix('/').unwrap_or(path);
        let targets = [format!("{path}{query}"), format!("{path}/{query}")];
        self.check(request, targets.iter().flat_map(|target| self.urls("ws", target)), "")
    }

    /// Each way that Twilio may have written the public URL of `target`.
    fn urls(&self, scheme: &str, target: &str) -> Vec<String> {
        let Self { prefix, .. } = self;
        let tls = if self.secure { "s" } else { "" };
        let unprefixed =
            target.strip_prefix(prefix).filter(|rest| !prefix.is_empty() && rest.starts_with('/'));
        let mut urls = Vec::new();
        for target in [target].into_iter().chain(unprefixed) {
            for authority in &self.authorities {
                urls.push(format!("{scheme}{tls}://{authority}{prefix}{target}"));
            }
        }
        urls
    }

    fn check(
        &self,
        request: Request<'_>,
        urls: impl IntoIterator<Item = String>,
        form: &str,
    ) -> Result<(), Rejection> {
        let signature = present(request.signature).ok_or(Rejection::Unsigned)?;
        let signature = STANDARD.decode(signature).map_err(|_| Rejection::Mismatch)?;
        let (key, signs): (_, Check) = match present(request.signature_settings) {
            None => (&self.auth_token, signs::<Sha1>),
            Some(settings) => {
                (self.shared_key.as_ref().ok_or(Rejection::NoSharedKey)?, algorithm(settings)?)
            }
        };
        let genuine = urls.into_iter().any(|url| signs(key, &(url + form), &signature));
        genuine.then_some(()).ok_or(Rejection::Mismatch)
    }
}

impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").finish_non_exhaustive()
    }
}

type Check = fn(key: &SecretString, message: &str, signature: &[u8]) -> bool;

/// `verify_slice` is what compares in constant time.
fn signs<Hash: EagerHash>(key: &SecretString, message: &str, signature: &[u8]) -> bool {
    Hmac::<Hash>::new_from_slice(key.expose_secret().as_bytes())
        .is_ok_and(|mac| mac.chain_update(message).verify_slice(signature).is_ok())
}

fn algorithm(settings: &str) -> Result<Check, Rejection> {
    match settings.split(',').find_map(|setting| setting.trim().strip_prefix("algorithm=")) {
        Some("HMAC_SHA1") => Ok(signs::<Sha1>),
        Some("HMAC_SHA256") => Ok(signs::<Sha256>),
        _ => Err(Rejection::UnknownAlgorithm),
    }
}

fn present(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

fn secret(text: &str) -> Result<SecretString, SetupError> {
    present(Some(text)).map(SecretString::from).ok_or(SetupError::EmptySecret)
}

/// The form as Twilio signs it: each distinct name and value, in byte order, with no separator.
fn concatenate(form: &[(String, String)]) -> String {
    let sorted: BTreeSet<_> = form.iter().collect();
    sorted.into_iter().flat_map(|(name, value)| [name.as_str(), value]).collect()
}

fn decode_form(encoded: &[u8]) -> Vec<(String, String)> {
    form_urlencoded::parse(encoded).into_owned().collect()
}

/// The top-level fields of a JSON object, as a form would have carried them.
fn decode_json(body: &[u8]) -> Vec<(String, String)> {
    let fields: Map<String, Value> = serde_json::from_slice(body).unwrap_or_default();
    let as_text = |value| match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    };
    fields.into_iter().map(|(name, value)| (name, as_text(value))).collect()
}
