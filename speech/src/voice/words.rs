//! Written text as the words that a person would say.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::numbers::{self, MONTHS};
use super::phonemes;

const DAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Said this way after a number or a slash.
const UNITS: [(&str, &str); 12] = [
    ("am", "A M"),
    ("pm", "P M"),
    ("mo", "month"),
    ("yr", "year"),
    ("wk", "week"),
    ("hr", "hour"),
    ("hrs", "hours"),
    ("min", "minutes"),
    ("mins", "minutes"),
    ("gb", "gigabytes"),
    ("mbps", "megabits"),
    ("k", "thousand"),
];
const PERIODS: [&str; 11] =
    ["mo", "month", "yr", "year", "wk", "week", "hr", "hour", "day", "night", "person"];

/// A word as written, and the mark after it: one of `,.?!`.
struct Written<'a> {
    text: &'a str,
    mark: Option<char>,
}

/// Lower-case words, capitals for letters to be named, and the marks `,.?!`, all between spaces.
pub fn spoken(text: &str) -> String {
    let plain = plain(text);
    let written: Vec<_> = plain.split_whitespace().map(written).collect();
    let mut said = String::new();
    let mut words = written.iter().enumerate();
    while let Some((at, word)) = words.next() {
        let before = at.checked_sub(1).map_or("", |before| written[before].text);
        let after = written.get(at + 1).filter(|_| word.mark.is_none());
        let next = after.map_or("", |after| after.text);
        let scale = ["thousand", "million", "billion"].into_iter().find(|&scale| scale == next);
        let mut mark = word.mark;
        if let Some(amount) = scale.and_then(|_| numbers::money(word.text, scale)) {
            said += &amount;
            mark = words.next().and_then(|(_, scale)| scale.mark);
        } else {
            said += &say(word.text, before, next);
        }
        let is_title = ["Mr", "Mrs", "Ms", "Dr"].contains(&word.text);
        said.extend([' ', mark.filter(|_| !is_title).unwrap_or(' '), ' ']);
    }
    said.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a word in lower case is a weekday or a month.
pub fn is_date_word(word: &str) -> bool {
    DAYS.contains(&word) || MONTHS.contains(&word)
}

/// Drops accents, and turns signs into words or pauses.
fn plain(text: &str) -> String {
    let mut plain = String::new();
    for character in text.replace("->", "→").nfkd().filter(|&c| !is_combining_mark(c)) {
        plain += match character {
            '→' | '⇒' | '·' | '•' | '—' | ';' | '|' | '(' | ')' | '\n' => ", ",
            '’' | '‘' => "'",
            '–' | '−' | '‐' => "-",
            '&' => " and ",
            '%' => " percent ",
            '@' => " at ",
            '#' => " number ",
            '+' => " plus ",
            '=' => " equals ",
            '×' => " times ",
            '°' => " degrees ",
            '≤' => " at most ",
            '≥' => " at least ",
            '~' | '≈' => " about ",
            'ß' => "ss",
            'ø' | 'Ø' => "o",
            'æ' | 'Æ' => "ae",
            'ł' | 'Ł' => "l",
            c if c.is_ascii_alphanumeric() || ",.?!:'-/".contains(c) || numbers::is_currency(c) => {
                plain.push(c);
                continue;
            }
            _ => " ",
        };
    }
    let halves = [("a.m.", "am"), ("p.m.", "pm"), ("A.M.", "am"), ("P.M.", "pm")];
    halves.into_iter().fold(plain, |text, (dotted, plain)| text.replace(dotted, plain))
}

fn written(word: &str) -> Written<'_> {
    let text = word.trim_end_matches(|c| ",.?!:'-/".contains(c));
    let mark = word[text.len()..].chars().find(|c| ",.?!:".contains(*c));
    let mark = mark.map(|mark| if mark == ':' { ',' } else { mark });
    Written { text: text.trim_start_matches('\''), mark: mark.or((word == "-").then_some(',')) }
}

fn say(word: &str, before: &str, after: &str) -> String {
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    if has_digit(word) {
        return figure(word, before, after).unwrap_or_else(|| compound(word));
    }
    let near_figure = has_digit(before) || has_digit(after);
    let short_for = |names: &[&'static str]| full_name(word, names).filter(|_| near_figure);
    if let Some(name) = unit(word).filter(|_| has_digit(before)) {
        name.to_owned()
    } else if let Some(name) = short_for(&MONTHS).or_else(|| short_for(&DAYS)) {
        name.to_owned()
    } else if !word.chars().all(|c| c.is_ascii_alphabetic() || c == '\'') {
        compound(word)
    } else if is_initials(word, before) {
        spelled(word)
    } else {
        word.to_ascii_lowercase()
    }
}

/// A word with digits that is one whole thing: an amount, a time, a date or a number.
fn figure(word: &str, before: &str, after: &str) -> Option<String> {
    let is_month = |word| full_name(word, &MONTHS).is_some();
    let is_half = |word: &str| ["am", "pm"].iter().any(|half| word.eq_ignore_ascii_case(half));
    let with_unit = || {
        let (quantity, name) = word.split_at(word.find(|c: char| c.is_ascii_alphabetic())?);
        let name_said = unit(name)?;
        Some(format!("{} {name_said}", figure(quantity, "", name)?))
    };
    let dated = is_month(before) || numbers::day(before).or(numbers::ordinal(before)).is_some();
    (numbers::day(word).filter(|_| is_month(before)))
        .or_else(|| Some(format!("the {} of", numbers::day(word).filter(|_| is_month(after))?)))
        .or_else(|| numbers::year(word).filter(|_| dated || before == "in"))
        .or_else(|| numbers::money(word, None))
        .or_else(|| numbers::time(word, is_half(after)))
        .or_else(|| numbers::date(word))
        .or_else(|| numbers::ordinal(word))
        .or_else(|| numbers::number(word))
        .or_else(with_unit)
}

/// A word of several parts: a rate, a range, an address, or a reference to be spelled out.
fn compound(word: &str) -> String {
    let each = |separator: char, joint: &str, say: &dyn Fn(&str) -> String| {
        let parts = word.split(separator).filter(|part| !part.is_empty());
        parts.map(say).collect::<Vec<_>>().join(joint)
    };
    let alone = |part: &str| say(part, "", "");
    let in_range = |part: &str| {
        figure(part, "", "").filter(|_| numbers::number(part).is_none() || part.len() < 4)
    };
    if let Some((amount, period)) = word.rsplit_once('/') {
        return match PERIODS.contains(&period) {
            true => format!("{} per {}", alone(amount), unit(period).unwrap_or(period)),
            false => each('/', " ", &alone),
        };
    }
    match word.split_once('-') {
        Some(("", rest)) if let Some(amount) = figure(rest, "", "") => format!("minus {amount}"),
        Some((from, to)) if let (Some(from), Some(to)) = (in_range(from), in_range(to)) => {
            format!("{from} to {to}")
        }
        Some(_) if word.contains(|c: char| c.is_ascii_lowercase()) => each('-', " ", &alone),
        Some(_) => each('-', " , ", &spelled),
        None if word.contains('.') && word.split('.').all(|part| part.len() < 2) => spelled(word),
        None if word.contains('.') => each('.', " dot ", &alone),
        None => match word.chars().find(|&c| !c.is_ascii_alphanumeric() && c != '\'') {
            Some(separator) => each(separator, " ", &alone),
            None => spelled(word),
        },
    }
}

/// Capitals are named one by one, unless they are a word in capitals.
fn is_initials(word: &str, before: &str) -> bool {
    const INITIALS: [&str; 8] = ["AI", "AM", "ID", "US", "IP", "ETA", "API", "IT"];
    let capitals = word.bytes().all(|byte| byte.is_ascii_uppercase());
    match word {
        "I" => false,
        "A" => !before.is_empty(),
        _ => capitals && (INITIALS.contains(&word) || !phonemes::is_known(&word.to_lowercase())),
    }
}

fn spelled(word: &str) -> String {
    let name = |c: char| match c {
        '0'..='9' => numbers::digits(&c.to_string()),
        _ => c.to_ascii_uppercase().to_string(),
    };
    word.chars().filter(char::is_ascii_alphanumeric).map(name).collect::<Vec<_>>().join(" ")
}

fn unit(word: &str) -> Option<&'static str> {
    UNITS.iter().find(|(short, _)| word.eq_ignore_ascii_case(short)).map(|&(_, said)| said)
}

/// `Sep`, `Sept` or `September`. The capital keeps `may` and `sat` out of the calendar.
fn full_name(word: &str, names: &[&'static str]) -> Option<&'static str> {
    let named = word.len() >= 3 && word.starts_with(|c: char| c.is_ascii_uppercase());
    names.iter().copied().find(|name| named && name.starts_with(&word.to_ascii_lowercase()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{phonemes, spoken};

    #[test]
    fn writing_is_said_as_people_say_it() {
        let cases = [
            ("Saturday only → offer 19:30", "saturday only , offer seven thirty P M"),
            ("7:05pm, 8 a.m. or 9:00", "seven oh five P M , eight A M or nine o'clock"),
            ("$1, £79.99/mo", "one dollar , seventy nine pounds and ninety nine pence per month"),
            (
                "$1,250 or $2.5 million.",
                "one thousand two hundred fifty dollars or two point five million dollars .",
            ),
            ("$60-$70, 15% off", "sixty dollars to seventy dollars , fifteen percent off"),
            ("Fri 5 March, the 22nd", "friday the fifth of march , the twenty second"),
            ("Sept 12 2026", "september twelfth twenty twenty six"),
            ("2026-03-05", "march fifth , twenty twenty six"),
            ("ref AB-4821 or X7k9", "ref A B , four eight two one or X seven K nine"),
            (
                "555-0142, zip 90210",
                "five five five , zero one four two , zip nine zero two one zero",
            ),
            ("a 12-month plan, 300 Mbps", "a twelve month plan , three hundred megabits"),
            ("I am an AI. NO CONTRACT!", "i am an A I . no contract !"),
            ("Dr. Zoë O’Neil may sit", "dr zoe o'neil may sit"),
            ("jo@example.com", "jo at example dot com"),
        ];
        for (written, said) in cases {
            assert_eq!(spoken(written), said);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2_000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_becomes_plain_words(text in prop_oneof![".{0,40}", "[0-9$€:.,/' kaApm-]{0,24}"]) {
            let said = spoken(&text);
            prop_assert!(said.chars().all(|c| c.is_ascii_alphabetic() || " ',.?!".contains(c)), "{said}");
            prop_assert!(phonemes::sentences(&said, 100).iter().all(|s| s.chars().count() < 400));
        }
    }
}
