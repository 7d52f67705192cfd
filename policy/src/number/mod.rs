//! Phone numbers that are safe to dial.

mod barred;
mod classify;
mod plan;
mod region;
mod split;
mod typed;

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use barred::{Barred, Class};
pub use region::{Region, UnknownRegion};
pub use split::split_leading_number;
pub(crate) use typed::fold;

/// A valid, ordinary number: never an emergency, short, premium or shared-cost one.
///
/// It prints masked, as `+1…0102`, so it is safe in a log. It serialises in full, as E.164, and is
/// checked again when deserialised.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Number {
    e164: String,
    country_code: u16,
    region: Option<Region>,
}

impl Number {
    /// Reads a number as people type or paste it. `region` is where they dial from; without one,
    /// the number needs its country code.
    pub fn parse(typed: &str, region: Option<Region>) -> Result<Self, Barred> {
        classify::classify(&typed::Typed::read(typed)?, region)
    }

    /// The whole number, such as `+12025550102`. Keep it out of logs and errors.
    pub fn e164(&self) -> &str {
        &self.e164
    }

    /// Where the number belongs; `None` for international freephone (+800).
    pub fn region(&self) -> Option<Region> {
        self.region
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = format!("+{}", self.country_code);
        let national = &self.e164[code.len()..];
        // Some plans have only four digits, so at least half always stay hidden.
        let shown = (national.len() / 2).min(4);
        f.pad(&format!("{code}…{}", &national[national.len() - shown..]))
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.e164)
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?, None).map_err(de::Error::custom)
    }
}
