use std::fmt;
use std::str::FromStr;

use secrecy::SecretString;

/// A request whose signature was right. Only a [`Validator`](crate::Validator) makes one.
pub struct Verified {
    parameters: Vec<(String, String)>,
}

/// A signed request lacks a field that this kind of callback always has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("The callback has no usable {field}. Check that Twilio is set to send it to this URL.")]
#[non_exhaustive]
pub struct BadCallback {
    /// Twilio's name for the field.
    pub field: &'static str,
}

impl Verified {
    pub(crate) fn new(parameters: Vec<(String, String)>) -> Self {
        Self { parameters }
    }

    /// Any parameter, from the body or else the query. An empty one counts as absent.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        let found = self.parameters.iter().find(|(key, value)| key == name && !value.is_empty());
        found.map(|(_, value)| value.as_str())
    }

    /// An unreadable value counts as absent: losing a hang-up over an odd duration would be worse.
    pub(crate) fn optional<T: FromStr>(&self, field: &str) -> Option<T> {
        self.parameter(field)?.parse().ok()
    }

    pub(crate) fn required<T: FromStr>(&self, field: &'static str) -> Result<T, BadCallback> {
        self.optional(field).ok_or(BadCallback { field })
    }

    pub(crate) fn secret(&self, field: &str) -> Option<SecretString> {
        self.parameter(field).map(SecretString::from)
    }
}

impl fmt::Debug for Verified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verified").finish_non_exhaustive()
    }
}
