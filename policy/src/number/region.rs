use std::fmt;
use std::str::FromStr;

use phonenumber::country::Id;
use serde::{Deserialize, Serialize};

/// A country or territory with its own numbering plan, by its two-letter ISO 3166 code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Region(Id);

/// The text names no [`Region`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("That is not a known region. Use a two-letter country code, such as US, GB or DE.")]
#[non_exhaustive]
pub struct UnknownRegion;

impl Region {
    /// The upper-case code, such as `GB`.
    pub fn as_str(&self) -> &str {
        self.0.as_ref()
    }
}

impl FromStr for Region {
    type Err = UnknownRegion;

    fn from_str(text: &str) -> Result<Self, UnknownRegion> {
        match text.trim().to_ascii_uppercase().as_str() {
            "UK" => Ok(Self(Id::GB)),
            code => code.parse().map(Self).map_err(|_| UnknownRegion),
        }
    }
}

impl TryFrom<String> for Region {
    type Error = UnknownRegion;

    fn try_from(text: String) -> Result<Self, UnknownRegion> {
        text.parse()
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
