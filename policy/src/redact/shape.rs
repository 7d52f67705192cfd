//! Figures that give themselves away without a cue.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::figure::{Figure, Form};
use super::mask::Secret;

/// Whether a card number opens the figure. An expiry date often runs on after it.
pub(super) fn starts_with_card(figure: &Figure) -> bool {
    is_card_at(figure, 0)
}

/// Three digits, alone or run on from an expiry date. Four alone may be that date or a year.
pub(super) fn ends_in_code(figure: &Figure) -> bool {
    let month = figure.digits.get(..2).and_then(|month| month.parse::<u8>().ok());
    let opens_with_month = month.is_some_and(|month| (1..=12).contains(&month));
    figure.form == Form::Digits
        && match figure.digits.len() {
            3 => true,
            4 => !opens_with_month && !figure.digits.starts_with("20"),
            7 | 8 => opens_with_month,
            _ => false,
        }
}

/// What the figure most likely is when nothing says that it is harmless.
pub(super) fn suggests(figure: &Figure) -> Option<Secret> {
    let digits = figure.digits.as_str();
    // Nobody reads a card in threes, but a list of times or prices comes that way.
    let threes = figure.group_starts.windows(2).filter(|pair| pair[0] + 3 == pair[1]).count();
    let card_like = digits.starts_with(['2', '3', '4', '5', '6']) && threes < 3;
    match (figure.form, digits.len()) {
        (Form::Digits, 9) if figure.group_starts == [0, 3, 5] => Some(Secret::Id),
        // A recogniser mishears a digit often enough that the check digit cannot be required.
        (Form::Digits, 15 | 16) if card_like => Some(Secret::Card),
        (Form::Digits, 13..=19) if card_like && passes_luhn(digits) => Some(Secret::Card),
        _ => figure.group_starts.iter().any(|&at| is_card_at(figure, at)).then_some(Secret::Card),
    }
}

/// Whether whole groups from `start` have a major network's prefix, length and check digit.
fn is_card_at(figure: &Figure, start: usize) -> bool {
    let rest = &figure.digits[start..];
    let length = match rest.as_bytes() {
        [b'3', b'4' | b'7', ..] => 15,
        [b'4' | b'6', ..] | [b'5', b'1'..=b'5', ..] | [b'2', b'2'..=b'7', ..] => 16,
        _ => return false,
    };
    rest.get(..length).is_some_and(passes_luhn)
        && (rest.len() == length || figure.group_starts.binary_search(&(start + length)).is_ok())
}

/// Whether a card network's numbers can open with these digits.
pub(super) fn opens_like_card(digits: &str) -> bool {
    matches!(digits.as_bytes(), [b'3'..=b'6', ..] | [b'2', b'2'..=b'7', ..])
}

pub(super) fn is_phone_number(figure: &Figure) -> bool {
    let groups = figure.group_starts.as_slice();
    match figure.digits.len() {
        7 => groups == [0, 3],
        // American Express opens with groups of four and six.
        10 => {
            groups != [0, 4] && !matches!(&figure.digits[..2], "34" | "37") || groups == [0, 3, 6]
        }
        11 => figure.digits.starts_with(['0', '1']),
        _ => false,
    }
}

/// Identity numbers and IBANs whose letters and digits follow a pattern of their own.
pub(super) fn lettered(text: &str) -> impl Iterator<Item = (Range<usize>, Secret)> {
    const SHAPES: &str = r"(?x-u) \b(?:
        (?<iban> [A-Z]{2}[0-9]{2} (?:\ ?[A-Z0-9]{4}){3,7} (?:\ ?[0-9]{1,3})? )
        # National Insurance, then India's PAN.
      | [A-Z][\ .-]?[A-Z](?:[\ ,-]{0,2}[0-9]){6}[\ ,-]{0,2}[A-D] | [a-z]{2}[0-9]{6}[a-d]
      | [A-Z]{3}[PCHFT][A-Z][0-9]{4}[A-Z]
    )\b";
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(SHAPES).expect("the pattern is a tested constant"));
    PATTERN.captures_iter(text).map(|found| {
        let secret = if found.name("iban").is_some() { Secret::Bank } else { Secret::Id };
        (found.get_match().range(), secret)
    })
}

pub(super) fn passes_luhn(digits: &str) -> bool {
    const DOUBLED: [usize; 10] = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
    let values = digits.bytes().rev().map(|digit| usize::from(digit - b'0'));
    let sum: usize =
        values.enumerate().map(|(i, value)| if i % 2 == 1 { DOUBLED[value] } else { value }).sum();
    sum.is_multiple_of(10)
}
