//! Things that the other party may ask for: an account number, a date of birth.

use std::fmt;

use crate::english::{self, Class};

/// Far more than anyone looks up in one call, and few enough to search on every turn.
pub const MAX_FACTS: usize = 200;
/// A fact is read out from a hint, so a longer line is a pasted document.
const MAX_LINE_CHARS: usize = 500;

/// The user's facts, one a line.
#[derive(Debug, Clone, Default)]
pub struct Facts(pub Vec<Fact>);

/// Why facts or a note cannot be used. It never quotes a value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FactsError {
    #[error("line {line} has a label but no value: write `label: value`")]
    NoValue { line: usize },
    #[error("line {line} has a value but no label: write `label: value`")]
    NoLabel { line: usize },
    #[error("line {line} is over {MAX_LINE_CHARS} characters: put one short fact on each line")]
    TooLong { line: usize },
    #[error("line {line} is not text: save the facts as plain UTF-8")]
    NotText { line: usize },
    #[error("line {line} is past the limit of {MAX_FACTS} facts: keep those that this call needs")]
    TooMany { line: usize },
    #[error(
        "the note is empty: write a fact such as `account: 12345`, or a want such as `max $70`"
    )]
    EmptyNote,
    #[error("line {line} names nothing on the agenda: write `drop:` and a word of the item")]
    NoSuchItem { line: usize },
}

#[derive(Clone, PartialEq)]
pub struct Fact {
    /// Empty for a plain sentence.
    pub label: String,
    pub value: String,
    /// The words that ask for it, if it is of a usual kind.
    pub(crate) topic: Option<Class>,
    pub(crate) keywords: Vec<String>,
    pub privacy: Privacy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Privacy {
    Open,
    /// Shown to the user, never to a model.
    Sensitive,
    /// Not even put in a hint, because hints are stored.
    Withheld,
}

impl Facts {
    /// Reads `label: value`, `label = value` or a plain sentence from each line. Blank lines and
    /// lines that start with `#` or `//` are skipped.
    pub fn parse(text: &str) -> Result<Self, FactsError> {
        let mut facts = Vec::new();
        for (line, text) in lines(text) {
            if facts.len() == MAX_FACTS {
                return Err(FactsError::TooMany { line });
            }
            facts.push(Fact::parse(text, line)?);
        }
        Ok(Self(facts))
    }
}

impl Fact {
    /// Whether this is a date of birth whose year is in `words`, in whatever language they are.
    pub fn is_date_in(&self, words: &str) -> bool {
        let mut years = self.value.split(|c: char| !c.is_ascii_digit()).filter(|it| it.len() == 4);
        self.topic == Some(Class::Birth) && years.any(|year| words.contains(year))
    }

    pub fn parse(text: &str, line: usize) -> Result<Self, FactsError> {
        if text.chars().count() > MAX_LINE_CHARS {
            return Err(FactsError::TooLong { line });
        }
        if text.contains(|c: char| c.is_control() && c != '\t' || c == char::REPLACEMENT_CHARACTER)
        {
            return Err(FactsError::NotText { line });
        }
        // The colon in 7:30 parts nothing.
        let parts = |&(at, _): &(usize, &str)| {
            !(text[..at].ends_with(|c: char| c.is_ascii_digit())
                && text[at + 1..].starts_with(|c: char| c.is_ascii_digit()))
        };
        let Some((at, _)) = text.match_indices([':', '=']).find(parts) else {
            return Ok(english::read_fact(None, text));
        };
        let tidy = |part| str::trim(part).trim_matches('"').trim();
        match (tidy(&text[..at]), tidy(&text[at + 1..])) {
            ("", _) => Err(FactsError::NoLabel { line }),
            (_, "") => Err(FactsError::NoValue { line }),
            (label, value) => Ok(english::read_fact(Some(label), value)),
        }
    }

    /// Its digits and letters, as a read-back of it would be heard.
    pub fn code(&self) -> String {
        english::spoken_digits(&self.value)
    }
}

impl fmt::Debug for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fact").field("label", &self.label).finish_non_exhaustive()
    }
}

/// The lines that say something, with their numbers.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    (1..)
        .zip(lines.map(|line| line.strip_prefix("- ").unwrap_or(line)))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"))
}
