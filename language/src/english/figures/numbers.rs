//! Numbers, in digits or in words.

use super::lexicon;
use crate::english::text::Text;

/// Longer runs of digits are codes, not quantities.
const MAX_QUANTITY_DIGITS: usize = 9;

/// Besides number words, these may open a number.
const OPENERS: [&str; 6] = ["a", "half", "quarter", "couple", "hundred", "thousand"];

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

#[derive(Debug, Clone, Copy)]
pub struct Number {
    pub value: f64,
    /// The halves of "seven thirty" or "7.30", which may be a time, 730 or 7.30.
    pub halves: Option<(u32, u32)>,
    /// The index of the word after it.
    pub end: usize,
}

impl Number {
    pub fn plain(value: f64, end: usize) -> Self {
        Self { value, halves: None, end }
    }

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
    // "Two thirty day passes".
    let is_apart = |end| lexicon::PERIOD.has(text.joined(end)) || text.joined(end) == "hundred";
    let tail = tail.filter(|&(_, end)| !is_apart(end));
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
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end))?;
    let value = position(word).or((word == "thirtieth").then_some(30));
    value.or_else(|| digits.parse().ok()).map(|value| (value, at + 1))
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

pub fn word_value(word: &str) -> Option<u32> {
    Some(match word {
        "zero" => 0,
        "one" => 1,
        "two" => 2,
        "three" => 3,
        "four" => 4,
        "five" => 5,
        "six" => 6,
        "seven" => 7,
        "eight" => 8,
        "nine" => 9,
        "ten" => 10,
        "eleven" => 11,
        "twelve" => 12,
        "thirteen" => 13,
        "fourteen" => 14,
        "fifteen" => 15,
        "sixteen" => 16,
        "seventeen" => 17,
        "eighteen" => 18,
        "nineteen" => 19,
        "twenty" => 20,
        "thirty" => 30,
        "forty" | "fourty" => 40,
        "fifty" => 50,
        "sixty" => 60,
        "seventy" => 70,
        "eighty" => 80,
        "ninety" => 90,
        _ => return None,
    })
}

/// A number in full, with no halves run together: "three lakh fifty thousand", "1.2k".
pub fn cardinal(text: &Text, at: usize) -> Option<Number> {
    if !is_number(text.at(at)) && !OPENERS.contains(&text.at(at)) {
        return None;
    }
    let head = share(text, at).or_else(|| below_thousand(text, at))?;
    let Some(mut scale) = scale(text, head.end) else { return Some(head) };
    let (mut value, mut end) = (head.value * scale, head.end + 1);
    if let Some(end) = text.follows(end, "and a half") {
        return Some(Number::plain(value + scale / 2.0, end));
    }
    loop {
        let start = text.past(end, "and");
        let is_paused = text.joined(start).is_empty();
        let Some(rest) = below_thousand(text, start).filter(|_| text.goes_on(start)) else { break };
        let is_spelled = word_value(text.at(start)).is_some();
        match self::scale(text, rest.end) {
            Some(smaller) if smaller < scale && rest.value * smaller < scale => {
                (value, end, scale) = (value + rest.value * smaller, rest.end + 1, smaller);
            }
            // After a comma only hundreds carry on: "two thousand, four hundred".
            None if is_spelled && rest.value < scale && (!is_paused || rest.value >= 100.0) => {
                let is_own = rest.value < 100.0 && lexicon::PERIOD.has(text.joined(rest.end));
                // "Six thousand two" is 6,200, but "two thousand five" is a year.
                let is_clipped = rest.value < 10.0
                    && scale == 1e3
                    && start == end
                    && text.joined(rest.end).is_empty()
                    && (value != 2e3 || text.at(end - 1) == "grand");
                if !is_own {
                    (value, end) =
                        (value + rest.value * if is_clipped { 100.0 } else { 1.0 }, rest.end);
                }
                break;
            }
            _ => break,
        }
    }
    Some(Number::plain(value, end))
}

/// The "half a" of "half a million".
fn share(text: &Text, at: usize) -> Option<Number> {
    const SHARES: [(&str, f64); 3] = [
        ("a half, half of a, half a, half", 0.5),
        ("a quarter of a, a quarter, quarter of a, quarter", 0.25),
        ("three quarters of a", 0.75),
    ];
    let (value, end) = SHARES.iter().find_map(|&(words, it)| Some((it, text.opens(at, words)?)))?;
    scale(text, end).map(|_| Number::plain(value, end))
}

pub fn scale(text: &Text, at: usize) -> Option<f64> {
    match text.joined(at) {
        "thousand" | "grand" | "k" => Some(1e3),
        "lakh" | "lakhs" | "lac" | "lacs" => Some(1e5),
        "million" | "mil" => Some(1e6),
        // "£2m", but not "2m wide".
        "m" if at >= 2 && matches!(text.at(at - 2), "$" | "£" | "€") => Some(1e6),
        "crore" | "crores" | "cr" => Some(1e7),
        "billion" => Some(1e9),
        _ => None,
    }
}

/// Also "twelve hundred", and any figure in digits.
fn below_thousand(text: &Text, at: usize) -> Option<Number> {
    let plain = |value: u32, end| Number::plain(f64::from(value), end);
    let is_multiplied = |end| text.joined(end) == "hundred" || scale(text, end).is_some();
    let couple = text.opens(at, "a couple of, a couple, couple of, couple");
    let head = match (text.at(at), couple) {
        (_, Some(end)) if is_multiplied(end) => plain(2, end),
        ("a", _) if is_multiplied(at + 1) && text.at(at + 1) != "k" => plain(1, at + 1),
        ("hundred", _) => plain(1, at),
        ("thousand", _) if !text.joined(at).is_empty() => plain(1, at),
        (word, _) if word.starts_with(|c: char| c.is_ascii_digit()) => {
            spaced(text, at).or_else(|| digits(word, at + 1))?
        }
        _ => below_hundred(text, at).map(|(value, end)| plain(value, end))?,
    };
    if let Some((fraction, end)) = fraction(text, head.end) {
        return Some(Number::plain(head.value + fraction, end));
    }
    let Some(hundreds @ 1..100) = head.whole().filter(|_| text.at(head.end) == "hundred") else {
        return Some(head);
    };
    let start = text.past(head.end + 1, "and");
    // "Between two hundred and three hundred" is two numbers.
    let rest = below_hundred(text, start)
        .filter(|&(_, end)| !text.joined(start).is_empty() && text.joined(end) != "hundred");
    Some(match rest {
        Some((rest, end)) => plain(hundreds * 100 + rest, end),
        None => plain(hundreds * 100, head.end + 1),
    })
}

/// "And a half", "point two five".
fn fraction(text: &Text, at: usize) -> Option<(f64, usize)> {
    const MAX_PLACES: usize = 3;
    let parts =
        [("and a half, 1/2", 0.5), ("and a quarter, 1/4", 0.25), ("and three quarters, 3/4", 0.75)];
    if let Some(part) = parts.iter().find_map(|&(words, it)| Some((it, text.follows(at, words)?))) {
        return Some(part);
    }
    let (mut places, mut end) = (String::from("0."), text.follows(at, "point")?);
    while places.len() < 2 + MAX_PLACES && !text.joined(end).is_empty() {
        let zero = text.opens(end, "oh|o").map(|end| (0, end));
        let Some((place, next)) = zero.or_else(|| below_hundred(text, end)) else { break };
        places += &place.to_string();
        end = next;
    }
    places.parse().ok().filter(|_| end > at + 1).map(|fraction| (fraction, end))
}

/// "1 250 euros" or "1'250 francs". Only the currency tells it from two numbers.
fn spaced(text: &Text, at: usize) -> Option<Number> {
    let is_group = |&at: &usize| {
        let whole = text.joined(at).split([',', '.']).next().unwrap_or_default();
        whole.len() == 3 && whole.bytes().all(|c| c.is_ascii_digit())
    };
    let end = (at + 1..at + 3).take_while(is_group).last().filter(|_| text.at(at).len() <= 3)? + 1;
    let is_sum = text
        .follows(end, "€|euros|francs|dollars|pounds|rand|rupees|kronor|kroner|zloty")
        .is_some()
        && !is_number(text.joined(end + 1))
        || text.is_after(at, "€|chf|eur|$|£")
            && text.at(at).len() <= 2
            && text.joined(end).is_empty();
    digits(&(at..end).map(|at| text.at(at)).collect::<String>(), end).filter(|_| is_sum)
}

/// "1,200.50", the Indian "2,40,000", and the continental "12,50" and "1.200,50".
fn digits(word: &str, end: usize) -> Option<Number> {
    let mark = word.rfind(['.', ',']).filter(|&at| {
        let is_grouping = word[at..].starts_with(',') || word.matches('.').count() > 1;
        !(is_grouping && word.len() - at == 4)
    });
    let (whole, fraction) = mark.map_or((word, ""), |at| (&word[..at], &word[at + 1..]));
    let groups: Vec<_> = whole.split(['.', ',']).collect();
    let is_grouped = match groups[..] {
        [first, .., last] => first.len() <= 3 && last.len() == 3,
        _ => true,
    };
    let whole = groups.concat();
    let is_digits = whole.bytes().chain(fraction.bytes()).all(|c| c.is_ascii_digit());
    if !is_grouped || !is_digits || whole.len() > MAX_QUANTITY_DIGITS {
        return None;
    }
    let halves = whole.parse().ok().zip(fraction.parse().ok()).filter(|_| fraction.len() == 2);
    Some(Number { value: format!("{whole}.{fraction}0").parse().ok()?, halves, end })
}

/// "Four" as "4"; any other word as it is.
pub fn digits_of(word: &str) -> String {
    word_value(word).map_or_else(|| word.to_owned(), |value| value.to_string())
}

/// Whether a word holds a figure. "One" is more often a pronoun.
pub fn is_figure(word: &str) -> bool {
    word.contains(char::is_numeric) || word != "one" && is_number(word)
}
