//! A value that is spelled out: "capital K as in kilo, seven, papa".

use std::ops::Range;

use super::token::Token;
use super::vocabulary::{PAUSES, SPELLING, SYMBOLS};

/// Fewer letters and digits than this are initials, or a grade.
const MIN_PIECES: usize = 4;
const MIN_LETTERS: usize = 2;

/// The first stretch of nothing but letters, digits and the words that go with spelling them.
pub(super) fn spelled_value(tokens: &[Token]) -> Option<Range<usize>> {
    let mut start = 0;
    while start < tokens.len() {
        let (end, letters, numbers) = run_from(tokens, start);
        if letters >= MIN_LETTERS && letters + numbers >= MIN_PIECES {
            return Some(start..end);
        }
        start = end.max(start + 1);
    }
    None
}

/// Where a run ends, and how many letters and numbers it has.
fn run_from(tokens: &[Token], start: usize) -> (usize, usize, usize) {
    let word = |at: usize| tokens.get(at).map_or("", |token| token.word.as_str());
    let (mut at, mut end, mut letters, mut numbers) = (start, start, 0, 0);
    while let Some(token) = tokens.get(at) {
        let example = match (word(at + 1), word(at + 2)) {
            ("as", "in" | "for") => 3,
            ("for" | "wie" | "like", _) => 2,
            _ => 0,
        };
        if token.is_spelled() || token.is_letter() && example > 0 {
            letters += 1;
            at += example;
            at += usize::from(word(at) == "x" && word(at + 1) == "ray");
        } else if token.is_numeric() {
            numbers += 1;
        } else if SPELLING.has(&token.word) || PAUSES.has(&token.word) && at > start {
            at += 1;
            continue;
        } else if !SYMBOLS.has(&token.word) {
            break;
        }
        at += 1;
        end = at.min(tokens.len());
    }
    (end, letters, numbers)
}
