//! Twilio's identifiers.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Twilio's have 34 characters; the rest is room for a stand-in's.
const MAX_SID_LENGTH: usize = 64;

/// The text cannot be a SID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("A Twilio SID has only letters and digits, {MAX_SID_LENGTH} at most. Copy it again.")]
#[non_exhaustive]
pub struct BadSid;

macro_rules! sids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        ///
        /// It holds only ASCII letters and digits, so it is safe in a URL path.
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            /// The SID as Twilio writes it.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = BadSid;

            fn from_str(text: &str) -> Result<Self, BadSid> {
                checked(text).map(Self)
            }
        }

        impl TryFrom<String> for $name {
            type Error = BadSid;

            fn try_from(text: String) -> Result<Self, BadSid> {
                text.parse()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    )*};
}

sids! {
    /// An account: `AC…`.
    AccountSid,
    /// One leg of a call: `CA…`.
    CallSid,
    /// A conference: `CF…`.
    ConferenceSid,
    /// A text message: `SM…`.
    MessageSid,
    /// A media stream: `MZ…`.
    StreamSid,
}

fn checked(text: &str) -> Result<String, BadSid> {
    let sid = text.trim();
    let fits = (1..=MAX_SID_LENGTH).contains(&sid.len());
    (fits && sid.bytes().all(|byte| byte.is_ascii_alphanumeric())).then(|| sid.into()).ok_or(BadSid)
}
