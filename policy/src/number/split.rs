//! Where the number ends and the goal begins in `ghost start NUMBER GOAL…`.

use super::plan::{Plan, matches_whole};
use super::typed::{
    MAX_TYPED_BYTES, digits_of, fold, is_extension, is_separator, is_wrapping, without_scheme,
};
use super::{Class, Number, Region};

/// A goal may open with a count, a price or a year, but rarely with more digits than these have.
const MAX_GOAL_DIGITS: usize = 4;

const DATE: &str = r"\d{4}-\d\d-\d\d | \d\d?[/.-]\d\d?[/.-](?:20)?\d\d";
const AMOUNT: &str = r"\d{1,5}\.\d\d | \d{1,3}-\d{1,3}";

/// A word that is plainly meant as a number though it has letters: a vanity number, or a typo.
const MISSPELT: &str = r"1-\d{3}-[\w-]+ | 8\d\d-[a-z]{7} | [\d().-]{7,}[\w\#,;=.-]*";

/// Splits `020 7946 0958 2 tickets for Friday` into the number and the goal, which may be empty.
/// Gives `None` when the text is only a goal.
///
/// Text that starts like a number splits even if the number is wrong or barred, so that
/// [`Number::parse`] refuses it and it is not taken for a goal.
pub fn split_leading_number(text: &str, region: Option<Region>) -> Option<(&str, &str)> {
    let text = text.trim();
    let ends = numeric_word_ends(text);
    let end = end_of_whole_number(text, &ends, region)
        .or_else(|| end_of_service_number(text, &ends, region))
        .or_else(|| end_of_wrong_number(text, &ends))?;
    let (number, goal) = text.split_at(end + extension_length(&text[end..]));
    let goal = goal.trim_start_matches(|c: char| c.is_whitespace() || "-–—:,".contains(c));
    Some((number.trim_end_matches([',', ';', ':']), goal))
}

/// Each word, with the offset of its end.
fn words(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.split_inclusive(char::is_whitespace)
        .scan(0, |offset, piece| {
            let word = piece.trim_end();
            let end = *offset + word.len();
            *offset += piece.len();
            Some((word, end))
        })
        .filter(|(word, _)| !word.is_empty())
}

/// Where each of the opening groups of digits ends.
fn numeric_word_ends(text: &str) -> Vec<usize> {
    let mut ends = Vec::new();
    for (word, end) in words(text).take_while(|&(_, end)| end <= MAX_TYPED_BYTES) {
        let folded = fold(word);
        let body = without_scheme(folded.trim_start_matches(is_wrapping));
        let bare = body.trim_end_matches(is_wrapping);
        if !bare.chars().all(|c| c.is_ascii_digit() || c == '+' || is_separator(c)) {
            break;
        }
        if bare.contains(|c: char| c.is_ascii_digit()) {
            ends.push(end);
            if bare != body {
                break;
            }
        }
    }
    ends
}

fn end_of_whole_number(text: &str, ends: &[usize], region: Option<Region>) -> Option<usize> {
    let is_whole = |&end: &usize| {
        Number::parse(&text[..end], region).err().is_none_or(|barred| barred.e164().is_some())
    };
    let whole: Vec<usize> = ends.iter().copied().filter(is_whole).collect();
    // Where numbers vary in length, as in Germany, a count that opens the goal can pass for more
    // of the number. Nobody groups one last digit alone, or groups only the last two.
    if let [.., shorter, longer] = whole[..] {
        let extra = digits_of(&fold(&text[shorter..longer])).len();
        let ungrouped = ends.first() == Some(&shorter);
        if longer < text.len() && (extra == 1 || extra == 2 && ungrouped) {
            return Some(shorter);
        }
    }
    whole.last().copied()
}

fn end_of_service_number(text: &str, ends: &[usize], region: Option<Region>) -> Option<usize> {
    ends.iter().copied().find(|&end| {
        let digits = digits_of(&fold(&text[..end]));
        let listed = region.and_then(Plan::of).is_some_and(|home| home.is_short_code(&digits));
        match Number::parse(&text[..end], region).map_err(|barred| barred.class()) {
            Err(Class::Emergency) => true,
            // A round figure is far likelier a count than a service.
            Err(Class::Short) => {
                listed && digits.len() == 3 && !digits.ends_with('0') && ends.last() == Some(&end)
            }
            _ => false,
        }
    })
}

fn end_of_wrong_number(text: &str, ends: &[usize]) -> Option<usize> {
    let (first_word, first_end) = words(text).next()?;
    let first_word = fold(first_word);
    let opening = first_word.trim_start_matches(|c| is_wrapping(c) || c == '(');
    let announced = opening.starts_with('+') || opening.starts_with("tel:");
    let Some(&end) = ends.last() else {
        return (announced || matches_whole(MISSPELT, opening)).then_some(first_end);
    };
    let opening = opening.trim_end_matches(is_wrapping);
    if matches_whole(DATE, opening) || ends.len() == 1 && matches_whole(AMOUNT, opening) {
        return None;
    }
    let digits = digits_of(&fold(&text[..end]));
    let dialled = digits.len() > MAX_GOAL_DIGITS || digits.len() > 2 && digits.starts_with('0');
    (announced || dialled || end == text.len()).then_some(end)
}

/// The length of an `x12` or `ext. 12` that opens `rest`. Left in the goal, it would go unnoticed.
fn extension_length(rest: &str) -> usize {
    let named = |extension: &str| {
        extension.trim_start_matches('(').starts_with(['x', 'e']) && is_extension(extension)
    };
    words(rest)
        .take(2)
        .map(|(_, end)| end)
        .find(|&end| named(&fold(&rest[..end]).replace(' ', "")))
        .unwrap_or(0)
}
