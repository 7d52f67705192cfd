//! The goal's names, in a form that every provider accepts.

use crate::providers::voice::check::words;

/// Together these stay under Whisper's prompt, which is the tightest of the providers' limits.
const MAX_TERMS: usize = 16;
const MAX_TERM_CHARS: usize = 48;

#[derive(Clone, Default)]
pub struct Vocabulary(Vec<String>);

impl Vocabulary {
    pub fn new(labels: &[String]) -> Self {
        // One of these in a keyword makes OpenAI reject the whole session.
        let is_gap = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '<' | '>');
        let tidy = |name: &String| {
            name.split(is_gap).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
        };
        let fits = |term: &String| (1..=MAX_TERM_CHARS).contains(&term.chars().count());
        Self(labels.iter().map(tidy).filter(fits).take(MAX_TERMS).collect())
    }

    pub fn terms(&self) -> &[String] {
        &self.0
    }

    /// For models that take a prompt and no keywords.
    pub fn prompt(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0.join(", "))
    }

    /// Given noise, a recogniser may recite its vocabulary. One name out of several is more
    /// likely to be somebody's answer.
    pub(super) fn is_echoed_by(&self, transcript: &str) -> bool {
        let heard = words(transcript);
        let terms: Vec<_> = self.0.iter().map(|term| words(term)).collect();
        let recited = terms.iter().filter(|term| term.iter().all(|word| heard.contains(word)));
        heard.iter().all(|word| terms.iter().any(|term| term.contains(word)))
            && recited.count() >= terms.len().clamp(1, 2)
    }
}
