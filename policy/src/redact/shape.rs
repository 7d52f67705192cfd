//! Figures that give themselves away without a cue.

use super::cue::Secret;
use super::figure::{Figure, Form};

/// Whether the figure holds a number with a major network's prefix, length and check digit. An
/// expiry date often runs on after it, so it may start and end at any group.
pub(super) fn is_issued_card(figure: &Figure) -> bool {
    let starts = || figure.group_starts.iter().copied();
    let ends_group = |end| end == figure.digits.len() || figure.group_starts.contains(&end);
    // Past a few groups, some window of a long figure would pass by chance.
    figure.form == Form::Digits
        && starts().take_while(|&start| start <= 4).any(|start| {
            let rest = &figure.digits[start..];
            let length = match rest.as_bytes() {
                [b'3', b'4' | b'7', ..] => 15,
                [b'4' | b'6', ..] | [b'5', b'1'..=b'5', ..] | [b'2', b'2'..=b'7', ..] => 16,
                _ => return false,
            };
            rest.get(..length).is_some_and(passes_luhn) && ends_group(start + length)
        })
}

/// What the figure most likely is when nothing says that it is harmless.
pub(super) fn suggests(figure: &Figure) -> Option<Secret> {
    let digits = figure.digits.as_str();
    let card_prefix = digits.starts_with(['2', '3', '4', '5', '6']);
    match (figure.form, digits.len()) {
        (Form::NationalInsurance, _) => Some(Secret::Id),
        (Form::Digits, 9) if figure.group_starts == [0, 3, 5] => Some(Secret::Id),
        // A recogniser mishears a digit often enough that the check digit cannot be required.
        (Form::Digits, 15 | 16) if card_prefix => Some(Secret::Card),
        (Form::Digits, 13..=19) if card_prefix && passes_luhn(digits) => Some(Secret::Card),
        _ => None,
    }
}

fn passes_luhn(digits: &str) -> bool {
    const DOUBLED: [usize; 10] = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
    let values = digits.bytes().rev().map(|digit| usize::from(digit - b'0'));
    let sum: usize =
        values.enumerate().map(|(i, value)| if i % 2 == 1 { DOUBLED[value] } else { value }).sum();
    sum.is_multiple_of(10)
}
