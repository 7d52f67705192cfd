//! Splits an utterance into words, and tells which of them are numbers.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::mask::Secret;
use super::numeral;
use super::vocabulary::{ALPHABET, is_ordinary};
use crate::number::fold;

/// Words, except that the forms which punctuation holds together are taken whole.
const TOKENS: &str = r"(?x)
    \[(?:card\ number|security\ code|ID\ number|expiry\ date|bank\ details|password|digits|secret)\]
  | [$£€]\ ?[0-9]+(?:[,.][0-9]+)*
  | \+[0-9]{1,3}(?:[\ ().-]{1,2}[0-9]{1,5}){2,4}
  | [0-9]+(?:[/:][0-9]+)+
  | (?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9](?-u:\b)
  | [0-9]+%
  | ['’][sS](?-u:\b)
  | [\p{L}\d][\p{L}\p{M}\p{Cf}\d]*(?:['’](?i:t|m|d|re|ve|ll|am|clock)(?-u:\b))?";

pub(super) struct Token {
    pub span: Range<usize>,
    /// In lower case, with no accents.
    pub word: String,
    pub kind: Kind,
    /// What parts it from the token before.
    pub gap: Gap,
    /// In capitals, and no ordinary word.
    pub is_upper_case: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Written,
    Spoken(usize),
    /// A zero, or just an exclamation.
    Oh,
    /// "Double" or "triple".
    Repeat(usize),
    /// "Hundred" or "thousand".
    Zeros(usize),
    /// Letters and digits in one word, as in a passport number.
    Lettered,
    /// "09/28".
    MonthYear,
    /// "4:30" or "1/2/27".
    DateOrTime,
    /// A price, an ordinal or an international phone number.
    Plain,
    /// The placeholder of an earlier redaction.
    Masked(Secret),
    Word,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    /// No white space, as in "4111-1111" or "p@ss".
    Tight,
    Space,
    Comma,
    Stop,
    Question,
}

impl Token {
    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Written | Kind::Spoken(_) | Kind::Oh | Kind::Repeat(_))
    }

    pub fn is_letter(&self) -> bool {
        self.word.len() == 1 && self.word.bytes().all(|byte| byte.is_ascii_alphabetic())
    }

    /// A letter that is no word by itself, or its name in the spelling alphabet.
    pub fn is_spelled(&self) -> bool {
        self.is_letter() && !matches!(&*self.word, "a" | "i" | "y") || ALPHABET.has(&self.word)
    }

    pub fn opens_clause(&self) -> bool {
        self.gap >= Gap::Comma
    }
}

/// The bytes that a non-empty run of tokens covers.
pub(super) fn span(tokens: &[Token], run: &Range<usize>) -> Range<usize> {
    tokens[run.start].span.start..tokens[run.end - 1].span.end
}

pub(super) fn tokenise(text: &str) -> Vec<Token> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(TOKENS).expect("the pattern is a tested constant"));
    let mut tokens: Vec<Token> = Vec::new();
    for found in PATTERN.find_iter(text) {
        let written = found.as_str();
        let word = normalise(written);
        tokens.push(Token {
            span: found.range(),
            kind: Secret::of_placeholder(written).map_or_else(|| kind_of(&word), Kind::Masked),
            gap: tokens.last().map_or(Gap::Stop, |last| gap(&text[last.span.end..found.start()])),
            is_upper_case: !written.chars().any(char::is_lowercase) && !is_ordinary(&word),
            word,
        });
    }
    // "Once" is eleven only among other numbers that are not English.
    let spanish = |token: &Token| {
        matches!(token.kind, Kind::Spoken(_)) && token.word != "once" && !is_english(&token.word)
    };
    if !tokens.iter().any(spanish) {
        tokens.iter_mut().filter(|token| token.word == "once").for_each(|it| it.kind = Kind::Word);
    }
    tokens
}

fn is_english(numeral: &str) -> bool {
    const STEMS: [&str; 11] =
        ["ze", "one", "tw", "th", "fo", "fi", "six", "sev", "eig", "nin", "ten"];
    numeral == "eleven" || STEMS.iter().any(|stem| numeral.starts_with(stem))
}

fn normalise(written: &str) -> String {
    let word = match written.is_ascii() {
        true => written.to_ascii_lowercase(),
        false => {
            let lower = fold(written).to_lowercase().replace('ß', "ss").replace('’', "'");
            lower.nfd().filter(|&c| !is_combining_mark(c)).collect()
        }
    };
    if word == "'s" { word } else { word.replace('\'', "") }
}

fn gap(between: &str) -> Gap {
    if !between.contains(char::is_whitespace) {
        Gap::Tight
    } else if between.contains('?') {
        Gap::Question
    } else if between.contains(['.', '!', ';', '\n']) && !between.contains("..") {
        Gap::Stop
    } else if between.contains([',', ':', '=', '—', '–', '…', '.', '(', ')']) {
        Gap::Comma
    } else {
        Gap::Space
    }
}

fn kind_of(word: &str) -> Kind {
    match word {
        "oh" | "o" => Kind::Oh,
        "double" | "doble" | "doppel" | "zweimal" => Kind::Repeat(2),
        "triple" | "treble" | "dreimal" => Kind::Repeat(3),
        "quadruple" | "viermal" => Kind::Repeat(4),
        "hundred" => Kind::Zeros(2),
        "thousand" | "mil" => Kind::Zeros(3),
        _ if word.contains(|c: char| c.is_ascii_digit()) => kind_of_written(word),
        _ => numeral::value(word).map_or(Kind::Word, Kind::Spoken),
    }
}

fn kind_of_written(word: &str) -> Kind {
    let suffix = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_short = word.len() <= 6;
    if suffix.is_empty() {
        Kind::Written
    } else if word.starts_with(['$', '£', '€', '+'])
        || word.contains(['-', '%'])
        || is_short && matches!(suffix, "st" | "nd" | "rd" | "th" | "am" | "pm")
    {
        Kind::Plain
    } else if word.contains(['/', ':']) {
        let parts: Vec<u32> = word.split(['/', ':']).map(|it| it.parse().unwrap_or(!0)).collect();
        match (word.contains('/'), parts.as_slice()) {
            (true, [1..=12, 20..=49 | 2020..=2049]) => Kind::MonthYear,
            (true, [1..=31, 1..=31] | [1..=31, 1..=31, 0..=99 | 1900..=2099])
            | (true, [1900..=2099, 1..=12, 1..=31])
            | (false, [0..=24, 0..=59] | [0..=24, 0..=59, 0..=59]) => Kind::DateOrTime,
            _ => Kind::Written,
        }
    } else {
        Kind::Lettered
    }
}
