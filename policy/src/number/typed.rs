//! From what was typed or pasted to plain digits.

use unicode_normalization::UnicodeNormalization;

use super::barred::{Barred, Cause};

/// The longest number, in three-byte digits with a mark between each pair, takes about half this.
pub(super) const MAX_TYPED_BYTES: usize = 256;

/// The zero of each living script whose ten digits NFKC leaves alone.
const ZEROS: &str = "0٠۰߀०০੦૦୦௦౦೦൦෦๐໐༠၀០᠐";

pub(super) struct Typed {
    /// Whether a `+` came before the digits.
    pub plus: bool,
    pub digits: String,
    /// The digits less a `(0)` after the country code, if there was one.
    pub without_bracketed_zero: Option<String>,
}

impl Typed {
    pub fn read(text: &str) -> Result<Self, Barred> {
        if text.len() > MAX_TYPED_BYTES {
            return Err(Cause::TooLong.into());
        }
        let folded = fold(text);
        let body = without_scheme(folded.trim_matches(is_wrapping));
        let body = body.replace("%20", "").replace("%2b", "+").replace(' ', "");

        let (plus, body) = match body.trim_start_matches(is_separator).strip_prefix('+') {
            Some(rest) => (true, rest),
            None => (false, body.as_str()),
        };
        if let Some(stray) = body.find(|c: char| !c.is_ascii_digit() && !is_separator(c)) {
            let extension = stray > 0 && is_extension(&body[stray..]);
            return Err(if extension { Cause::Extension } else { Cause::NotDigits }.into());
        }
        let digits = digits_of(body);
        if digits.is_empty() {
            return Err(Cause::Empty.into());
        }
        let without_bracketed_zero = body
            .split_once("(0)")
            .filter(|(before, _)| !before.is_empty())
            .map(|(before, after)| digits_of(before) + &digits_of(after));
        Ok(Self { plus, digits, without_bracketed_zero })
    }
}

/// Lower-case text with ASCII digits, spaces and dashes, and nothing invisible.
pub(crate) fn fold(text: &str) -> String {
    text.nfkc()
        .filter(|&c| !is_invisible(c))
        .map(|c| match c {
            '\u{2010}'..='\u{2015}' | '\u{2043}' | '\u{2212}' | '\u{30fc}' => '-',
            '\u{b7}' | '\u{2022}' | '\u{30fb}' => '.',
            c if c.is_whitespace() => ' ',
            c => ascii_digit(c).unwrap_or(c.to_ascii_lowercase()),
        })
        .collect()
}

pub(super) fn without_scheme(folded: &str) -> &str {
    ["tel:", "tel.", "callto:", "phone:"]
        .iter()
        .find_map(|scheme| folded.strip_prefix(scheme))
        .unwrap_or(folded)
}

/// Whether folded text without spaces starts with an extension, such as `x12` or `;ext=12`.
pub(super) fn is_extension(folded: &str) -> bool {
    let marker = folded.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
    let word = marker.trim_matches(|c: char| !c.is_alphabetic());
    let named = matches!(word, "x" | "ext" | "extn" | "extension");
    let keyed = word.is_empty() && marker.contains([',', ';', '#']);
    marker.len() < folded.len() && (named || keyed)
}

pub(super) fn is_separator(c: char) -> bool {
    matches!(c, ' ' | '-' | '.' | '/' | '(' | ')' | '[' | ']')
}

/// What a sentence or a quotation leaves around a pasted number.
pub(super) fn is_wrapping(c: char) -> bool {
    " \"'`<>“”‘’«»,;:".contains(c)
}

pub(super) fn digits_of(folded: &str) -> String {
    folded.chars().filter(char::is_ascii_digit).collect()
}

fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}' | '\u{fe0f}' | '\u{feff}')
}

fn ascii_digit(c: char) -> Option<char> {
    ZEROS.chars().find_map(|zero| char::from_digit(u32::from(c).checked_sub(zero.into())?, 10))
}
