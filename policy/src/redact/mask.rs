//! The kinds of secret, and their placeholders.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Secret {
    Card,
    Expiry,
    /// A card's security code, a PIN or a one-time code.
    Code,
    Id,
    Bank,
    /// A password, a memorable word or a security answer.
    Password,
    /// Digits that may prove to be part of a card number.
    Suspect,
    /// A value that the caller asked to have withheld.
    Withheld,
}

impl Secret {
    pub fn label(self) -> &'static str {
        match self {
            Self::Card => "card number",
            Self::Expiry => "expiry date",
            Self::Code => "security code",
            Self::Id => "ID number",
            Self::Bank => "bank details",
            Self::Password => "password",
            Self::Suspect => "digits",
            Self::Withheld => "secret",
        }
    }

    pub fn of_placeholder(text: &str) -> Option<Self> {
        use Secret::*;
        let label = text.strip_prefix('[')?.strip_suffix(']')?;
        [Card, Expiry, Code, Id, Bank, Password, Suspect, Withheld]
            .into_iter()
            .find(|secret| secret.label() == label)
    }
}

/// Bytes to replace.
#[derive(Clone)]
pub(super) struct Mask {
    pub span: Range<usize>,
    pub secret: Secret,
    /// What the caller calls a withheld value.
    pub label: Option<String>,
}

impl Mask {
    pub fn new(span: Range<usize>, secret: Secret) -> Self {
        Self { span, secret, label: None }
    }

    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(self.secret.label())
    }
}

/// Sorts masks and joins those that overlap, under the label of the first.
pub(super) fn merge(mut masks: Vec<Mask>) -> Vec<Mask> {
    masks.sort_by_key(|mask| mask.span.start);
    masks.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
    masks
}

pub(super) fn apply(text: &str, masks: Vec<Mask>) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for mask in merge(masks) {
        masked.extend([&text[copied..mask.span.start], "[", mask.label(), "]"]);
        copied = mask.span.end;
    }
    masked + &text[copied..]
}
