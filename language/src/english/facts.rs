//! Labelled facts: "account 5521 8830", "my name is Angela", "DOB: 4 March 1981".

use std::ops::Range;

use super::figures::calendar::{self, MONTHS};
use super::figures::numbers;
use super::lexicon::{Class, Marked};
use super::text::Pause;
use crate::facts::{Fact, Privacy};

/// The first that fits a label wins: an "email address" is not an address.
const TOPICS: [Class; 10] = [
    Class::Card,
    Class::Birth,
    Class::Email,
    Class::Postcode,
    Class::Phone,
    Class::Address,
    Class::Name,
    Class::Vehicle,
    Class::Account,
    Class::Booking,
];
/// Words that leave a label's meaning alone.
const PLAIN_WORDS: [&str; 12] = [
    "number", "num", "id", "code", "full", "first", "last", "home", "billing", "family", "street",
    "address",
];
/// A value with this many digits is probably an identifier, whatever its label.
const IDENTIFIER_DIGITS: usize = 5;
const CARD_DIGITS: usize = 15;

pub(crate) fn read_fact(label: Option<&str>, value: &str) -> Fact {
    if let Some(label) = label {
        return fact(&label.replace('_', " "), value);
    }
    let text = Marked::new(value);
    let verb =
        (2..text.words.len().saturating_sub(1)).find(|&at| matches!(text.at(at), "is" | "are"));
    if let Some(verb) = verb.filter(|&verb| verb <= 5 && matches!(text.at(0), "my" | "our" | "the"))
    {
        let rest = &value[text.words[verb].bytes.end..];
        return fact(text.raw(1..verb), rest.trim().trim_end_matches('.'));
    }
    find_facts(&text).into_iter().next().map(|(fact, _)| fact).unwrap_or_else(|| Fact {
        label: String::new(),
        value: value.to_owned(),
        topic: None,
        keywords: text.stems(0..text.words.len()),
        privacy: privacy(&text, value),
    })
}

/// The digits and letters of a value, as a read-back of it would be heard.
pub(crate) fn spoken_digits(value: &str) -> String {
    value.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_uppercase()).collect()
}

/// The facts within running text, each with the bytes of its label and value.
pub(super) fn find_facts(text: &Marked) -> Vec<(Fact, Range<usize>)> {
    let mut found: Vec<(Fact, Range<usize>)> = Vec::new();
    if let Some(email) =
        text.source.split([' ', ',', ';']).find(|word| word.contains('@') && word.contains('.'))
    {
        let email = email.trim_end_matches('.');
        let start = text.source.find(email).unwrap_or(0);
        found.push((fact("email", email), start..start + email.len()));
    }
    let mut at = 0;
    while at < text.words.len() {
        let is_taken = found.iter().any(|(_, bytes)| bytes.contains(&text.words[at].bytes.start));
        let Some((label, value)) = labelled(text, at).filter(|_| !is_taken) else {
            at += 1;
            continue;
        };
        let mut bytes = text.bytes(value.clone());
        bytes.start = text.source[..bytes.start].trim_end_matches(['+', '(']).len();
        found.push((
            fact(label, &text.source[bytes.clone()]),
            text.words[at].bytes.start..bytes.end,
        ));
        at = value.end;
    }
    found
}

fn fact(label: &str, value: &str) -> Fact {
    let text = Marked::new(label);
    let all = 0..text.words.len();
    // A "pet's name" is not the user's name.
    let covers = |&topic: &Class| {
        let is_plain = |at| {
            TOPICS.iter().any(|&topic| text.is(at, topic))
                || !text.is_content(at)
                || PLAIN_WORDS.contains(&text.at(at))
        };
        text.has(topic) && all.clone().all(is_plain)
    };
    let mut keywords = text.stems(all.clone());
    if keywords.len() > 1 {
        keywords
            .retain(|word| !PLAIN_WORDS[..4].iter().any(|plain| super::text::stem(plain) == word));
    }
    Fact {
        label: label.to_owned(),
        value: value.to_owned(),
        topic: TOPICS.into_iter().find(covers),
        keywords,
        privacy: privacy(&text, value),
    }
}

fn privacy(label: &Marked, value: &str) -> Privacy {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let is_personal = TOPICS.iter().any(|&topic| topic != Class::Name && label.has(topic));
    let is_card =
        (CARD_DIGITS..20).contains(&digits) && !is_personal && !value.contains(char::is_alphabetic);
    if label.has(Class::Withheld) || is_card {
        Privacy::Withheld
    } else if is_personal
        || label.has(Class::Secret)
        || digits >= IDENTIFIER_DIGITS
        || value.contains('@')
    {
        Privacy::Sensitive
    } else {
        Privacy::Open
    }
}

/// A label at `at`, and the words of its value.
fn labelled<'a>(text: &Marked<'a>, at: usize) -> Option<(&'a str, Range<usize>)> {
    let leads =
        ["under the name of", "in the name of", "under the name", "under", "i am", "this is"];
    let is_name = |&start: &usize| text.is_capitalised(start) && text.is_content(start);
    if let Some(start) = text.skip_any(at, &leads).filter(is_name) {
        return name(text, start).map(|words| ("name", words));
    }
    let here = at..at + 1;
    let topics = text
        .hits_in(&here)
        .filter(|hit| TOPICS.contains(&hit.label) || hit.label == Class::Withheld);
    let topic = topics.max_by_key(|hit| hit.end);
    let mut end = topic.map_or(at + 1, |hit| hit.end);
    let is_numbered =
        matches!(text.joined(end), "number" | "no" | "num" | "id" | "code" | "ref" | "reference");
    end += usize::from(is_numbered);
    let start = text.skip_any(end, &["is", "on", "ending in", "ending", "ends in"]).unwrap_or(end);
    // Any noun labels a long code, as in "flight BA2490", unless it leads up to a price or a date.
    let before_figures =
        [Class::PriceWord, Class::Ceiling, Class::Floor, Class::ToBuy, Class::ToSell];
    let is_noun = text.is_content(at) && (is_numbered || !text.joined(start).is_empty());
    let leads_figure = text.is_any(at, &before_figures) || is_month(text.at(at));
    let value = match topic.map(|hit| hit.label) {
        _ if start >= text.words.len() => None,
        Some(Class::Name) => name(text, start),
        Some(Class::Birth) => birth_date(text, start),
        Some(Class::Address) => {
            numbers::is_number(text.at(start)).then(|| start..text.stretch(start, Pause::Comma).end)
        }
        // "Reset my password, phone 555 0100" gives no password.
        Some(Class::Withheld)
            if text.raw(end - 1..start + 1).contains([',', ';'])
                || !text.is_content(start) && !numbers::is_number(text.at(start)) =>
        {
            None
        }
        Some(Class::Withheld) => code(text, start, 3).or(Some(start..start + 1)),
        Some(_) => code(text, start, 4),
        None if is_noun && is_numbered => code(text, start, 3),
        None if is_noun && !leads_figure => code(text, start, 6).or_else(|| {
            code(text, start, 4).filter(|_| text.stretch(at, Pause::Comma) == (at..start + 1))
        }),
        None => None,
    };
    value.map(|value| (text.raw(at..end), value))
}

fn name(text: &Marked, start: usize) -> Option<Range<usize>> {
    let is_day = |at| calendar::day(text, at, None).is_some();
    let continues = |&at: &usize| {
        !text.joined(at).is_empty()
            && text.is_capitalised(at)
            && !is_day(at)
            && !text.is(at, Class::Birth)
    };
    let length = 1 + (start + 1..text.words.len()).take_while(continues).count();
    (text.is_content(start) || text.is_name(start)).then_some(start..start + length)
}

fn is_month(word: &str) -> bool {
    word.len() >= 3 && MONTHS.iter().any(|month| month.to_lowercase().starts_with(word))
}

fn birth_date(text: &Marked, start: usize) -> Option<Range<usize>> {
    let is_year = |at| text.at(at).len() == 4 && numbers::is_number(text.at(at));
    let belongs = |&at: &usize| {
        let word = text.at(at);
        let is_part = numbers::is_number(word) || is_month(word) || matches!(word, "of" | "the");
        is_part && (at == start || !text.joined(at).is_empty() || is_year(at))
    };
    let length = (start..text.words.len()).take_while(belongs).count();
    (length > 0).then_some(start..start + length)
}

/// Groups of digits and capitals, as typed: "5521 8830", "SW1A 1AA", "AB-1234".
fn code(text: &Marked, start: usize, shortest: usize) -> Option<Range<usize>> {
    let is_group = |&at: &usize| {
        let raw = text.raw(at..at + 1);
        let is_figure = raw.contains([',', ':', '.', '/'])
            || calendar::day(text, at, None).is_some()
            || matches!(text.at(at + 1), "am" | "pm" | "k");
        let is_shouted = raw.len() <= 6
            && raw.bytes().all(|c| c.is_ascii_uppercase())
            && !TOPICS.iter().any(|&topic| text.is(at, topic));
        let follows = at == start
            || !text.joined(at).is_empty()
            || text.source[..text.words[at].bytes.start].trim_end().ends_with(')');
        follows && !is_figure && (is_shouted || raw.contains(|c: char| c.is_ascii_digit()))
    };
    let end = start + (start..text.words.len()).take_while(is_group).count();
    let code = spoken_digits(text.raw(start..end));
    (code.len() >= shortest && code.contains(|c: char| c.is_ascii_digit())).then_some(start..end)
}

/// Whether `label: value` in a note sets a want or a limit, as "budget: $70" does.
pub(crate) fn is_term_label(label: &str) -> bool {
    let text = Marked::new(label);
    let classes = [Class::Ceiling, Class::Floor, Class::Target, Class::Rival, Class::MustHave];
    let labels = ["goal", "get", "ask", "avoid", "day", "date", "time", "when"];
    classes.iter().any(|&class| text.has(class)) || labels.contains(&&*label.to_lowercase())
}
