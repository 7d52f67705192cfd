//! Secrets in what the user typed: a goal, a note or a facts file.

use std::fmt;

use super::cue::{self, Topic};

/// Typed text, split into what may be stored and what may only be remembered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Typed {
    /// The text, with its labels, and a placeholder for each value.
    pub text: String,
    pub secrets: Vec<TypedSecret>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct TypedSecret {
    pub label: String,
    pub value: String,
}

impl fmt::Debug for TypedSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypedSecret").field("label", &self.label).finish_non_exhaustive()
    }
}

/// Takes the secrets out of a goal, a note or a facts file.
pub fn redact_typed(text: &str) -> Typed {
    let mut secrets = Vec::new();
    let line = |line: &str| match line.split_once([':', '=']) {
        Some((label, value)) if is_secret_label(label) => {
            secrets.push(TypedSecret { label: label.trim().into(), value: value.trim().into() });
            format!("{label}: [secret]")
        }
        _ => super::redact(line),
    };
    Typed { text: text.split('\n').map(line).collect::<Vec<_>>().join("\n"), secrets }
}

/// Whether a fact of this name is a secret.
pub fn is_secret_label(label: &str) -> bool {
    label.to_lowercase().contains("pass")
        || cue::find(label).iter().any(|cue| matches!(cue.topic, Topic::Secret(_)))
}
