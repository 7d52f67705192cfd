//! Numbers, in digits or in words, and strings of digits and letters.

use crate::english::text::{Pause, Text};

/// Longer runs of digits are codes, not quantities.
const MAX_QUANTITY_DIGITS: usize = 9;

const SMALL: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const ORDINALS: [&str; 20] = [
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
    "eleventh",
    "twelfth",
    "thirteenth",
    "fourteenth",
    "fifteenth",
    "sixteenth",
    "seventeenth",
    "eighteenth",
    "nineteenth",
    "twentieth",
];
const SPELLING_ALPHABET: [&str; 26] = [
    "alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel", "india", "juliet",
    "kilo", "lima", "mike", "november", "oscar", "papa", "quebec", "romeo", "sierra", "tango",
    "uniform", "victor", "whiskey", "xray", "yankee", "zulu",
];

#[derive(Debug, Clone, Copy)]
pub struct Number {
    pub value: f64,
    /// The halves of "seven thirty" or "7.30", which may be a time, 730 or 7.30.
    pub halves: Option<(u32, u32)>,
    /// The index of the word after it.
    pub end: usize,
}

impl Number {
    /// Its value, if that is a plain whole number.
    pub fn whole(self) -> Option<u32> {
        (self.halves.is_none() && self.value.fract() == 0.0).then_some(self.value as u32)
    }
}

pub fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit()) || word_value(word).is_some()
}

pub fn number(text: &Text, at: usize) -> Option<Number> {
    let first = cardinal(text, at)?;
    let Some(head @ 1..100) = first.whole().filter(|_| !text.joined(first.end).is_empty()) else {
        return Some(first);
    };
    let tail = match text.at(first.end) {
        "oh" | "o" => below_hundred(text, first.end + 1).filter(|&(tail, _)| tail < 10),
        _ => below_hundred(text, first.end).filter(|&(tail, _)| tail >= 10),
    };
    let same_script = |at| text.at(at).starts_with(|c: char| c.is_ascii_digit());
    Some(match tail.filter(|_| same_script(at) == same_script(first.end)) {
        Some((tail, end)) => {
            Number { value: f64::from(head * 100 + tail), halves: Some((head, tail)), end }
        }
        None => first,
    })
}

/// "The 13th" or "twenty first", and the index after it.
pub fn ordinal(text: &Text, at: usize) -> Option<(u32, usize)> {
    let position = |word| ORDINALS.iter().position(|&known| known == word).map(|at| at as u32 + 1);
    let word = text.at(at);
    if let Some(tens @ (20 | 30)) = word_value(word) {
        return position(text.joined(at + 1)).filter(|&n| n < 10).map(|n| (tens + n, at + 2));
    }
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end));
    let value = position(word).or((word == "thirtieth").then_some(30));
    value.or_else(|| digits?.parse().ok()).map(|value| (value, at + 1))
}

/// A whole number under a hundred, and the index after it.
pub fn below_hundred(text: &Text, at: usize) -> Option<(u32, usize)> {
    let word = text.at(at);
    let Some(value) = word_value(word) else {
        return word.parse().ok().filter(|_| word.len() <= 2).map(|value| (value, at + 1));
    };
    Some(match word_value(text.joined(at + 1)) {
        Some(units @ 1..10) if value >= 20 => (value + units, at + 2),
        _ => (value, at + 1),
    })
}

/// Digits and letters read out from `at`, as in "four seven K double two", and the index after.
pub fn spelled(text: &Text, at: usize) -> (String, usize) {
    let (mut code, mut at, mut end) = (String::new(), at, at);
    while at < text.words.len() && (code.is_empty() || text.words[at].pause != Pause::Stop) {
        let repeats = match text.at(at) {
            "double" => 2,
            "triple" | "treble" => 3,
            "dash" | "hyphen" if !code.is_empty() => {
                at += 1;
                continue;
            }
            _ => 1,
        };
        let Some((piece, next)) = code_piece(text, at + usize::from(repeats > 1)) else { break };
        code += &piece.repeat(repeats);
        let is_letter = piece.len() == 1 && piece.starts_with(char::is_alphabetic);
        let example = text
            .skip_any(next, &["as in", "for", "like"])
            .filter(|&example| is_letter && text.at(example).starts_with(&piece.to_lowercase()));
        at = example.map_or(next, |example| example + 1);
        end = at;
    }
    (code, end)
}

fn code_piece(text: &Text, at: usize) -> Option<(String, usize)> {
    let (word, raw) = (text.at(at), text.raw(at..at + 1));
    let is_shouted = raw.len() <= 8 && raw.bytes().all(|c| c.is_ascii_uppercase());
    let goes_on = || is_number(text.at(at + 1)) || text.at(at + 1).len() == 1;
    let piece = match word {
        "" => return None,
        "oh" => "0".to_owned(),
        "a" | "i" if !goes_on() && raw != "A" || raw.len() > 1 => return None,
        "okay" | "am" | "pm" => return None,
        _ if word_value(word).is_some() => {
            return below_hundred(text, at).map(|(value, end)| (value.to_string(), end));
        }
        _ if word.contains(|c: char| c.is_ascii_digit()) || is_shouted || word.len() == 1 => {
            word.chars().filter(char::is_ascii_alphanumeric).collect()
        }
        _ if SPELLING_ALPHABET.contains(&word) => word[..1].to_owned(),
        _ => return None,
    };
    (!piece.is_empty()).then(|| (piece.to_uppercase(), at + 1))
}

fn word_value(word: &str) -> Option<u32> {
    let small = SMALL.iter().position(|&known| known == word);
    let tens = || TENS.iter().position(|&known| known == word).map(|at| 20 + 10 * at);
    small.or_else(tens).map(|value| value as u32)
}

fn cardinal(text: &Text, at: usize) -> Option<Number> {
    let mut number = below_thousand(text, at)?;
    if let Some(after) =
        text.skip(number.end, "and a half").filter(|&end| scale(text, end).is_some())
    {
        number = Number { value: number.value + 0.5, halves: None, end: after };
    }
    let Some(scale) = scale(text, number.end) else { return Some(number) };
    let (value, end) = (number.value * scale, number.end + 1);
    let rest = end + usize::from(text.joined(end) == "and");
    let is_spelled = word_value(text.joined(rest)).is_some();
    Some(match below_thousand(text, rest).filter(|rest| is_spelled && rest.value < scale) {
        Some(rest) => Number { value: value + rest.value, halves: None, end: rest.end },
        None => Number { value, halves: None, end },
    })
}

fn scale(text: &Text, at: usize) -> Option<f64> {
    match text.joined(at) {
        "thousand" | "grand" | "k" => Some(1e3),
        "lakh" | "lakhs" => Some(1e5),
        "million" => Some(1e6),
        _ => None,
    }
}

/// Also "twelve hundred", and any figure in digits.
fn below_thousand(text: &Text, at: usize) -> Option<Number> {
    let plain = |value: u32, end| Number { value: f64::from(value), halves: None, end };
    let is_multiplied = |end| text.joined(end) == "hundred" || scale(text, end).is_some();
    let head = match text.at(at) {
        "a" if is_multiplied(at + 1) => plain(1, at + 1),
        "hundred" => plain(1, at),
        word if word.starts_with(|c: char| c.is_ascii_digit()) => digits(word, at + 1)?,
        _ => below_hundred(text, at).map(|(value, end)| plain(value, end))?,
    };
    if text.joined(head.end) == "point"
        && let Some((tenths @ 0..10, end)) = below_hundred(text, head.end + 1)
    {
        return Some(Number { value: head.value + f64::from(tenths) / 10.0, halves: None, end });
    }
    let Some(hundreds @ 1..100) = head.whole().filter(|_| text.at(head.end) == "hundred") else {
        return Some(head);
    };
    let rest = head.end + 1 + usize::from(text.joined(head.end + 1) == "and");
    Some(match below_hundred(text, rest).filter(|_| !text.joined(rest).is_empty()) {
        Some((rest, end)) => plain(hundreds * 100 + rest, end),
        None => plain(hundreds * 100, head.end + 1),
    })
}

fn digits(word: &str, end: usize) -> Option<Number> {
    let plain = word.replace(',', "");
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    if whole.len() > MAX_QUANTITY_DIGITS || !plain.bytes().all(|c| c.is_ascii_digit() || c == b'.')
    {
        return None;
    }
    let halves = whole.parse().ok().zip(fraction.parse().ok()).filter(|_| fraction.len() == 2);
    Some(Number { value: plain.parse().ok()?, halves, end })
}

/// "Four" as "4"; any other word as it is.
pub fn digits_of(word: &str) -> String {
    word_value(word).map_or_else(|| word.to_owned(), |value| value.to_string())
}

/// Whether a word holds a figure. "One" is more often a pronoun.
pub fn is_figure(word: &str) -> bool {
    word.contains(char::is_numeric) || word != "one" && is_number(word)
}
