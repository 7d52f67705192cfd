//! Where two texts of the same speech say the same, however each spells its numbers.

use std::ops::Range;

use crate::voice::number_named;

/// One text may write these where the other has a sign, or nothing.
const UNCOMPARED: [&str; 18] = [
    "cent", "cents", "dollar", "dollars", "euro", "euros", "nd", "oclock", "pence", "percent",
    "point", "pound", "pounds", "rd", "st", "th", "uh", "um",
];

/// A digit or a word.
struct Symbol {
    text: String,
    /// The words, between spaces, that it was read from.
    words: Range<usize>,
    joint: Joint,
}

/// How a digit follows the one before it, which tells $15.50 from $1,550.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joint {
    Whole,
    Point,
    /// "Fifteen fifty" may be either.
    Unknown,
}

/// A number that is being read from words.
struct Number {
    value: u64,
    /// A number below this is added to it, as "five" is to "sixty".
    room: u64,
    words: Range<usize>,
    /// That of its first digit.
    joint: Joint,
}

/// For each word of `text`, between spaces, whether `other` bears it out. It does not if it has
/// something else there, or a further digit beside it.
pub fn agreement(text: &str, other: &str) -> Vec<bool> {
    let (ours, theirs) = (symbols(text), symbols(other));
    // The symbols that the two have in common, in order, from each pair of places on.
    let mut common = vec![vec![0u16; theirs.len() + 1]; ours.len() + 1];
    for (i, our) in ours.iter().enumerate().rev() {
        for (j, their) in theirs.iter().enumerate().rev() {
            let matched = common[i + 1][j + 1] + u16::from(our.matches(their));
            common[i][j] = matched.max(common[i + 1][j]).max(common[i][j + 1]);
        }
    }

    let mut agrees = vec![true; text.split_whitespace().count()];
    let (mut i, mut j) = (0, 0);
    while i < ours.len() || j < theirs.len() {
        let (our, their) = (ours.get(i), theirs.get(j));
        if our.zip(their).is_some_and(|(our, their)| our.matches(their)) {
            (i, j) = (i + 1, j + 1);
        } else if let Some(our) = our.filter(|_| common[i + 1][j] == common[i][j]) {
            agrees[our.words.clone()].fill(false);
            i += 1;
        } else {
            let beside = ours[i.saturating_sub(1)..].iter().take(i.min(1) + 1);
            let disputed = beside.filter(|our| our.is_digit() && theirs[j].is_digit());
            disputed.take(1).for_each(|our| agrees[our.words.clone()].fill(false));
            j += 1;
        }
    }
    agrees
}

/// Whether one says what the other does, or the beginning of it.
pub fn begin_alike(text: &str, other: &str) -> bool {
    symbols(text).iter().zip(symbols(other)).all(|(our, their)| our.matches(&their))
}

pub fn says_the_same(text: &str, other: &str) -> bool {
    let (ours, theirs) = (symbols(text), symbols(other));
    ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(our, their)| our.matches(their))
}

/// Whether it is a reference or a phone number, with few words around it.
pub fn is_mostly_digits(text: &str) -> bool {
    let (digits, words): (Vec<_>, Vec<_>) = symbols(text).into_iter().partition(Symbol::is_digit);
    digits.len() >= 3 && digits.len() > words.len()
}

/// Whether it has a number, in digits or in words. By itself, "oh" is none.
pub fn has_number(text: &str) -> bool {
    let is_oh = |word: &str| word.trim_matches(|c: char| !c.is_alphanumeric()) == "oh";
    let text = text.to_lowercase();
    text.split_whitespace().filter(|it| !is_oh(it)).flat_map(symbols).any(|it| it.is_digit())
}

pub fn is_digit(word: &str) -> bool {
    matches!(&symbols(word)[..], [only] if only.is_digit())
}

fn symbols(text: &str) -> Vec<Symbol> {
    let (mut symbols, mut number) = (Vec::new(), None::<Number>);
    let mut is_uncompared = false;
    for (at, word) in text.split_whitespace().enumerate() {
        let word = word.to_lowercase().replace('\'', "").replace(":00", "").replace(".00", "");
        let mut joints = joints_of_sum(&word);
        for part in parts(&word) {
            let is_written = part.starts_with(|c: char| c.is_ascii_digit());
            let joint = is_written.then(|| joints.next()).flatten().unwrap_or(Joint::Unknown);
            // "Five dollars and ten cents" is "$5.10".
            is_uncompared = UNCOMPARED.contains(&part) || (is_uncompared && part == "and");
            if is_uncompared {
                continue;
            }
            if let Some(number) = &mut number
                && number.extend(part)
            {
                number.words.end = at + 1;
                continue;
            }
            symbols.extend(number.take().into_iter().flat_map(Number::digits));
            let words = at..at + 1;
            match value(part) {
                Some(value) => number = Some(Number { value, room: room_in(value), words, joint }),
                None => symbols.push(Symbol { text: part.to_owned(), words, joint }),
            }
        }
    }
    symbols.extend(number.into_iter().flat_map(Number::digits));
    symbols
}

/// One for each digit, if the word is a sum. In a time or a reference, a point is only spelling.
fn joints_of_sum(word: &str) -> impl Iterator<Item = Joint> {
    let sum = if word.contains(['$', '£', '€']) { word } else { "" };
    let digits = sum.match_indices(|c: char| c.is_ascii_digit());
    digits.map(move |(at, _)| match sum[..at].trim_end_matches(',').chars().next_back() {
        Some('0'..='9') => Joint::Whole,
        Some('.') => Joint::Point,
        _ => Joint::Unknown,
    })
}

/// Its runs of letters, and each of its digits.
fn parts(word: &str) -> impl Iterator<Item = &str> {
    let runs = word.split(|c: char| !c.is_alphanumeric());
    let ends = runs.flat_map(|run| run.split_inclusive(|c: char| c.is_ascii_digit()));
    let parts = ends.flat_map(|end| {
        let letters = end.trim_end_matches(|c: char| c.is_ascii_digit());
        [letters, &end[letters.len()..]]
    });
    parts.filter(|part| !part.is_empty())
}

fn value(part: &str) -> Option<u64> {
    if part == "oh" { Some(0) } else { part.parse().ok().or_else(|| number_named(part)) }
}

fn room_in(value: u64) -> u64 {
    if value >= 20 { 10 } else { 0 }
}

impl Symbol {
    fn matches(&self, other: &Self) -> bool {
        let joints = [self.joint, other.joint];
        self.text == other.text && (self.joint == other.joint || joints.contains(&Joint::Unknown))
    }

    fn is_digit(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }
}

impl Number {
    /// Takes `word` in, if it goes on with this number.
    fn extend(&mut self, word: &str) -> bool {
        let last = self.value % 1000;
        (self.value, self.room) = match (word, number_named(word)) {
            ("hundred", _) if self.value < 1_000_000 => (self.value + 99 * last, 100),
            ("and", _) if self.room >= 100 => return true,
            ("thousand", _) if self.value < 1000 => (1000 * last, 1000),
            (_, Some(more @ 1..)) if more < self.room => (self.value + more, room_in(more)),
            _ => return false,
        };
        true
    }

    fn digits(self) -> Vec<Symbol> {
        let joints = std::iter::once(self.joint).chain(std::iter::repeat(Joint::Whole));
        let symbol = |(digit, joint): (char, _)| Symbol {
            text: digit.into(),
            words: self.words.clone(),
            joint,
        };
        self.value.to_string().chars().zip(joints).map(symbol).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_the_same_however_it_is_spelt() {
        for (text, other) in [
            ("It's $1,250.", "its twelve hundred and fifty dollars"),
            ("$5.10", "five dollars and ten cents"),
            ("2,505", "two thousand five hundred five"),
            ("7:05 on May 21st", "seven oh five on may twenty-first"),
            ("AB12-0", "ab one, two, zero"),
            ("$79.99 at 8:00", "seventy nine ninety nine at eight o'clock"),
        ] {
            assert!(says_the_same(text, other), "{text}");
        }
        assert!(!says_the_same("one", "one and"));
        assert!(!says_the_same("sixty", "sixteen") && !says_the_same("sixty, five", "60 5 0"));
    }

    #[test]
    fn a_sum_with_its_point_elsewhere_is_another_sum() {
        for other in ["$1,550", "$155.0", "fifteen hundred and fifty dollars"] {
            assert!(!says_the_same("$15.50", other), "{other}");
            assert_eq!(agreement("for $15.50", &format!("for {other}")), [true, false]);
        }
        for (text, other) in [("$15.50", "fifteen fifty"), ("$1550", "$1,550"), ("7.30", "730")] {
            assert!(says_the_same(text, other), "{text}");
        }
    }

    #[test]
    fn a_changed_or_a_missing_digit_is_disputed() {
        assert_eq!(agreement("at four two", "at 4-3"), [true, true, false]);
        assert_eq!(agreement("at four two", "at 4 2 7"), [true, true, false]);
        assert_eq!(agreement("at four", "so at four then"), [true, true]);
        assert_eq!(agreement("- four", ""), [true, false]);
    }
}
