use serde::{Deserialize, Serialize};

use super::typed::MAX_TYPED_BYTES;
use super::{Number, Region};

/// What policy makes of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// An ordinary number, which only a [`Number`] is.
    Allow,
    /// Police, fire, ambulance and the like.
    Emergency,
    /// A short code, such as 411.
    Short,
    /// Premium-rate, shared-cost or satellite.
    Premium,
    /// Not a number that anyone can have.
    Invalid,
}

/// Why some text is not a [`Number`]. It prints the cause and the fix, never the digits.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct Barred(#[from] Cause);

impl Barred {
    /// The kind of refusal; never [`Class::Allow`].
    pub fn class(&self) -> Class {
        match self.0 {
            Cause::Emergency => Class::Emergency,
            Cause::Short => Class::Short,
            Cause::Premium(_) => Class::Premium,
            _ => Class::Invalid,
        }
    }

    /// The whole number, when it is valid but premium. Keep it out of logs and errors.
    pub fn e164(&self) -> Option<&str> {
        match &self.0 {
            Cause::Premium(number) => Some(number.e164()),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Cause {
    #[error("That is an emergency number, which Ghost never dials. Call it from your own phone.")]
    Emergency,
    #[error("That is a short code, which Ghost never dials. Use the full phone number.")]
    Short,
    /// Holds a `Number` for its masked printing; it never leaves this module's parent.
    #[error(
        "{0} is a premium-rate or shared-cost number, which Ghost never dials. \
         Look for an ordinary or freephone number."
    )]
    Premium(Number),
    #[error("The phone number has no digits. Write it like +1 202 555 0102.")]
    Empty,
    #[error("That is over {MAX_TYPED_BYTES} bytes, too long for a phone number. Give one number.")]
    TooLong,
    #[error(
        "Ghost cannot dial an extension. Give the main number, then use `press` for the \
         extension once they answer."
    )]
    Extension,
    #[error("The phone number has letters or symbols in it. Use digits, like +1 202 555 0102.")]
    NotDigits,
    #[error(
        "The phone number has no country code. Start it with + and the code, or set `region` to \
         your country, such as US."
    )]
    NoRegion,
    #[error("No country has that calling code. Check the digits after the +.")]
    UnknownCountry,
    #[error(
        "That is not a valid +{0} number. Check the area code, and for a missing or extra digit."
    )]
    NotInCountry(u16),
    #[error(
        "That is not a valid number in {0}. Check the area code and the digits, or start it with \
         + and the country code."
    )]
    NotInRegion(Region),
}
