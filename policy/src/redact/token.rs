//! Splits an utterance into words, and tells which of them are numbers.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::figure::Form;
use crate::number::fold;

/// Words, except that the forms which punctuation holds together are taken whole.
const TOKENS: &str = r"(?x)
    (?<insurance> \b(?: [A-Z][\ .-]?[A-Z](?:[\ ,-]{0,2}[0-9]){6}[\ ,-]{0,2}[A-D] | [a-z]{2}[0-9]{6}[a-d] )\b )
  | (?<plain>
        [$£€]\ ?[0-9]+(?:[,.][0-9]+)*
      | \+[0-9]+(?:[\ ().-]{1,2}[0-9]+)*
      | \b[0-9]{1,2}[:/][0-9]{1,4}(?:/[0-9]{2,4})?\b
      | \b(?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9]\b
      | \b[0-9]+(?:st|nd|rd|th|am|pm|%)
    )
  | [\p{L}\d]+(?:['’]\p{L}+)?";

const ONES: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
                    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

pub(super) struct Token {
    pub span: Range<usize>,
    pub word: String,
    pub kind: Kind,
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
    Whole(Form),
    Word,
}

pub(super) fn tokenise(text: &str) -> Vec<Token> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(TOKENS).expect("the pattern is a tested constant"));
    PATTERN
        .captures_iter(text)
        .map(|found| {
            let whole = found.get_match();
            let word = fold(whole.as_str()).replace('’', "'");
            let kind = if found.name("insurance").is_some() {
                Kind::Whole(Form::NationalInsurance)
            } else if found.name("plain").is_some() {
                Kind::Word
            } else {
                kind_of(&word)
            };
            Token { span: whole.range(), word, kind }
        })
        .collect()
}

fn kind_of(word: &str) -> Kind {
    let position = |list: &str| list.split(' ').position(|name| name == word);
    match word {
        "oh" | "o" => Kind::Oh,
        "nought" => Kind::Spoken(0),
        "double" => Kind::Repeat(2),
        "triple" | "treble" => Kind::Repeat(3),
        "hundred" => Kind::Zeros(2),
        "thousand" => Kind::Zeros(3),
        _ if word.bytes().all(|byte| byte.is_ascii_digit()) => Kind::Written,
        _ if word.bytes().any(|byte| byte.is_ascii_digit()) => Kind::Whole(Form::Lettered),
        _ => position(ONES)
            .or_else(|| position(TENS).map(|index| (index + 2) * 10))
            .map_or(Kind::Word, Kind::Spoken),
    }
}
