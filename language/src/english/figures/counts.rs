//! Numbers that count or label something: "four people", "two rooms", "9 August Lane".

use super::{Context, MAX_COUNT, calendar, lexicon, money, numbers};
use crate::english::text::Text;
use crate::value::{Unit, Value};

/// A large wedding.
const MAX_PEOPLE: u32 = 1500;

/// "Four people", "party of six", "two bus tickets".
pub fn people(text: &Text, at: usize) -> Option<(Value, usize)> {
    let number = numbers::number(text, at)?;
    let count = number.whole().filter(|count| (1..=MAX_PEOPLE).contains(count))?;
    let people = |count, end| Some((Value::Count(count, Unit::People), end));
    let describes = text.is_content_after(number.end)
        && text.follows(number.end + 1, "ticket|tickets|seats").is_some();
    let noun = number.end + usize::from(describes);
    // "The 95 seats" are those at that price.
    if count > MAX_COUNT && text.follows(noun, "people|guests|pax|persons|attendees").is_none() {
        return None;
    }
    if lexicon::PEOPLE.covers(text, noun) && !text.joined(noun).is_empty() {
        let children = text.skip(noun + 1, "and").and_then(|at| numbers::below_hundred(text, at));
        return match children.filter(|&(_, noun)| lexicon::PEOPLE.covers(text, noun)) {
            Some((children, noun)) => people(count + children, noun + 1),
            None => people(count, noun + 1),
        };
    }
    if let Some(end) = text.skip_any(noun, &["of us", "of you"]).filter(|_| count > 1) {
        return people(count, end);
    }
    let parties = ["party of", "group of", "table of", "family of", "table for", "party size"];
    if at.checked_sub(2).and_then(|lead| text.skip_any(lead, &parties)).is_some() {
        return people(count, noun);
    }
    None
}

/// Anything else with its noun: "two rooms", "nine twin rooms", "a two bedroom flat".
pub fn things(text: &Text, at: usize) -> Option<(Value, usize)> {
    let number = numbers::number(text, at).filter(|_| !lexicon::LABELLER.leads(text, at))?;
    let count = number.whole().filter(|count| (1..=MAX_COUNT).contains(count))?;
    let is_noun = |at| {
        text.is_content_after(at)
            && !text.is_name(at)
            && !lexicon::PERIOD.has(text.at(at))
            && !matches!(text.at(at), "digit" | "digits")
            && calendar::day(text, at, None).is_none()
    };
    let is_described = (is_noun(number.end) || text.joined(number.end) == "more")
        && !is_quantity(text, number.end);
    let noun = number.end + usize::from(is_described && count > 1);
    let is_counted = match count {
        1 => text.at(at) == "1" || text.is_after(at, "need|want|book"),
        _ => is_quantity(text, noun),
    };
    let singular = text.at(noun).strip_suffix('s').unwrap_or(text.at(noun));
    (is_counted && is_noun(noun))
        .then(|| (Value::Count(count, Unit::Thing(singular.to_owned())), noun + 1))
}

/// Whether the word at `at` says what the number before it is: "pm", "dollars", "boxes".
pub fn has_unit(text: &Text, at: usize) -> bool {
    is_quantity(text, at) || text.follows(at, "am|pm|oclock, a|p m, o clock").is_some()
}

/// Whether the word at `at` makes the number before it a quantity of something.
pub fn is_quantity(text: &Text, at: usize) -> bool {
    let word = text.joined(at);
    let is_plural = word.len() > 3
        && word.ends_with('s')
        && !word.ends_with("ss")
        && text.is_content(at)
        && !text.is_name(at)
        && calendar::full_name(word).is_none()
        && !lexicon::NO_PLURAL.has(word);
    let is_currency = word.len() > 3 && money::currency(word, &Context::default()).is_some();
    is_plural
        || is_currency
        || [&lexicon::MEASURE, &lexicon::PERIOD, &lexicon::PEOPLE].iter().any(|it| it.has(word))
        || numbers::scale(text, at).is_some()
        || text.follows(at, "per cent").is_some()
}

/// The index after a street address: "9 August Lane", "5th Avenue".
pub fn address(text: &Text, at: usize) -> Option<usize> {
    let is_street = |at| {
        let is_plain =
            text.opens(at, "street|road|avenue|boulevard|lane|terrace|crescent|ave|blvd|rd");
        lexicon::STREET.has(text.joined(at)) && (is_plain.is_some() || text.is_name(at))
    };
    if let Some((_, end)) = numbers::ordinal(text, at) {
        return is_street(end).then_some(end + 1);
    }
    let name = numbers::number(text, at)?.end;
    let is_name = |&at: &usize| text.is_content_after(at) || numbers::ordinal(text, at).is_some();
    let is_other =
        has_unit(text, name) && !text.is_name(name) || calendar::weekday(text, name).is_some();
    let street = (name..name + 3).take_while(is_name).find(|&at| is_street(at + 1))?;
    (!is_other).then_some(street + 2)
}
