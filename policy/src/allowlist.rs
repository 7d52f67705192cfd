use crate::{Barred, Number, Region};

/// The callees that may be dialled. The default is nobody.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Allowlist {
    everyone: bool,
    numbers: Vec<Number>,
}

/// An allowlist entry that is not a [`Number`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Entry {position} of the allowlist (GHOST_ALLOWLIST) cannot be used. {barred}")]
#[non_exhaustive]
pub struct BadEntry {
    /// Counted from 1, skipping blank entries.
    pub position: usize,
    /// What is wrong with it.
    pub barred: Barred,
}

impl Allowlist {
    /// Reads numbers separated by commas, semicolons or line ends. One bad entry fails the whole
    /// list, so that a typo is noticed and can never widen it.
    pub fn parse(text: &str, region: Option<Region>) -> Result<Self, BadEntry> {
        let numbers = text
            .split([',', ';', '\n', '\r', '，', '；'])
            .map(|entry| entry.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'))
            .filter(|entry| !entry.is_empty())
            .zip(1..)
            .map(|(entry, position)| {
                Number::parse(entry, region).map_err(|barred| BadEntry { position, barred })
            })
            .collect::<Result<_, _>>()?;
        Ok(Self { everyone: false, numbers })
    }

    /// Allows every [`Number`], which still leaves out emergency, short and premium ones.
    pub fn everyone() -> Self {
        Self { everyone: true, numbers: Vec::new() }
    }

    /// Whether `number` may be dialled as a callee.
    pub fn allows(&self, number: &Number) -> bool {
        self.everyone || self.numbers.contains(number)
    }

    /// The listed numbers, or `None` when everyone is allowed.
    pub fn numbers(&self) -> Option<&[Number]> {
        (!self.everyone).then_some(&self.numbers)
    }
}
