//! Finds the values in a text, and decides what a bare number is.

mod bare;
pub(super) mod calendar;
pub(super) mod clock;
pub(super) mod lexicon;
pub(super) mod money;
pub(super) mod numbers;

use std::ops::Range;

use jiff::civil::Date;

use self::lexicon::Class;
use self::money::{currency, marked_amount, per};
use super::text::{Pause, Text};
use crate::value::{Bound, Kind, Money, Unit, Value};

/// More than this many of anything is a house number or a specification, not a term.
pub(super) const MAX_COUNT: u32 = 60;

/// What the call so far says about how to read a bare number.
#[derive(Debug, Clone, Default)]
pub struct Context {
    pub today: Option<Date>,
    /// The date under discussion, which gives a later "the 9th" its month.
    pub day: Option<Date>,
    /// A goal has no small talk, so every word of it counts.
    pub is_goal: bool,
    /// A price like those under discussion.
    pub price: Option<Money>,
    /// A time like those under discussion, which settles whether "eight" is morning or evening.
    pub time: Option<u16>,
    /// Whether a day or a time is being arranged.
    pub scheduling: bool,
    pub counting_people: bool,
    /// There is a deal, so a small number is a time rather than short for thousands.
    pub is_settled: bool,
    /// What the last turn asked for, else what it was about.
    pub topics: Vec<Kind>,
}

impl Context {
    pub fn is_about(&self, kind: &Kind) -> bool {
        self.topics.contains(kind)
    }
}

#[derive(Debug, Clone)]
pub struct Figure {
    pub value: Value,
    pub words: Range<usize>,
    pub bound: Bound,
    /// How many payments there are of this sum, as in "two $500 payments".
    pub instalments: Option<u32>,
    /// A code that was introduced as a reference.
    pub is_reference: bool,
}

pub fn find(text: &Text, context: &Context) -> Vec<Figure> {
    let mut figures: Vec<Figure> = Vec::new();
    let mut at = 0;
    while at < text.words.len() {
        let reference = reference(text, at, context);
        let is_reference = reference.is_some();
        match reference.or_else(|| value(text, at, context, figures.last())) {
            Some((value, end)) => {
                let bound = bound(text, &(at..end));
                figures.push(Figure {
                    value,
                    words: at..end,
                    bound,
                    instalments: None,
                    is_reference,
                });
                at = end;
            }
            None => at = numbers::number(text, at).map_or(at + 1, |number| number.end),
        }
    }
    drop_vague_times(text, &mut figures);
    drop_corrected(text, &mut figures);
    figures
}

/// The characters of a turn that is nothing but a piece of a code: "92", "and then double four".
pub fn code_group(text: &Text) -> Option<String> {
    let start = text.skip_any(0, &["and then", "then", "and"]).unwrap_or(0);
    let (code, end) = numbers::spelled(text, start);
    (end == text.words.len() && !code.is_empty()).then_some(code)
}

/// "Tuesday, sorry, Wednesday" means Wednesday.
fn drop_corrected(text: &Text, figures: &mut Vec<Figure>) {
    let corrects = |old: &Figure, new: &Figure| {
        let mut between = old.words.end..new.words.start;
        old.value.kind() == new.value.kind()
            && between.len() <= 5
            && between.clone().any(|at| lexicon::CORRECTION.covers(text, at))
            && between.all(|at| {
                lexicon::CORRECTION.covers(text, at)
                    || matches!(
                        text.at(at),
                        "at" | "on" | "for" | "it" | "is" | "that" | "oh" | "no"
                    )
            })
    };
    figures.dedup_by(|new, old| {
        let corrected = corrects(old, new);
        if corrected {
            std::mem::swap(old, new);
        }
        corrected
    });
}

fn bound(text: &Text, words: &Range<usize>) -> Bound {
    let start = words.start - usize::from(matches!(text.before(words.start), "the" | "about"));
    let ends_before = |class: &Class| {
        [words.start, start].iter().find_map(|&end| Some(end - class.ending(text, end)?))
    };
    // In "2 nights max $150" the "max" belongs to the price.
    let leads_on = |end: usize| text.joined(end).chars().next().is_some_and(|c| !c.is_alphabetic());
    let follows =
        |class: &Class| class.following(text, words.end).is_some_and(|end| !leads_on(end));
    // The longer phrase wins: "not before" over "before".
    let (earlier, later) = (ends_before(&lexicon::OR_EARLIER), ends_before(&lexicon::OR_LATER));
    if earlier > later || follows(&lexicon::TRAILING_EARLIER) || text.at(words.start) == "within" {
        Bound::OrEarlier
    } else if later.is_some() || follows(&lexicon::TRAILING_LATER) {
        Bound::OrLater
    } else if ends_before(&lexicon::ABOUT).is_some() || text.at(words.end) == "ish" {
        Bound::About
    } else {
        Bound::Exactly
    }
}

fn value(
    text: &Text,
    at: usize,
    context: &Context,
    last: Option<&Figure>,
) -> Option<(Value, usize)> {
    let time = |(clock, end)| (Value::Time(clock), end);
    marked_amount(text, at, context)
        .or_else(|| calendar::day(text, at, context.today).map(|(day, end)| (Value::Day(day), end)))
        .or_else(|| clock::evident_time(text, at, context).map(time))
        .or_else(|| clock::part_of_day(text, at).map(|part| time((part, at + 1))))
        .or_else(|| code(text, at))
        .or_else(|| count(text, at))
        .or_else(|| bare::read(text, at, context, last))
        .or_else(|| things(text, at))
}

/// "Tuesday morning at ten" has one time, not two.
fn drop_vague_times(text: &Text, figures: &mut Vec<Figure>) {
    let exact = |figure: &&Figure| {
        figure.value.kind() == Kind::Time && clock::part_of_day(text, figure.words.start).is_none()
    };
    let exact: Vec<_> = figures.iter().filter(exact).cloned().collect();
    figures.retain(|figure| {
        let restates = |time: &Figure| {
            time.value.agrees(&figure.value) == Some(true)
                && text.stretch(time.words.start, Pause::Stop).contains(&figure.words.start)
        };
        clock::part_of_day(text, figure.words.start).is_none() || !exact.iter().any(restates)
    });
}

/// A code just after "your reference is", or in answer to a request for one.
fn reference(text: &Text, at: usize, context: &Context) -> Option<(Value, usize)> {
    let leads_here = |end: usize| {
        end <= at
            && at - end <= 5
            && (end..at)
                .all(|at| lexicon::GLUE.covers(text, at) || lexicon::REFERENCE.covers(text, at))
    };
    let is_answer = context.is_about(&Kind::Code)
        && at < 8
        && numbers::number(text, at).is_none_or(|number| !text.is_content_after(number.end));
    if !is_answer
        && !(at.saturating_sub(5)..=at)
            .any(|end| lexicon::REFERENCE.ending(text, end).is_some() && leads_here(end))
    {
        return None;
    }
    let (code, end) = numbers::spelled(text, at);
    let is_code =
        code.len() >= 3 && (code.contains(|c: char| c.is_ascii_digit()) || code.len() >= 5);
    (is_code && !lexicon::REFERENCE.covers(text, at)).then_some((Value::Code(code), end))
}

/// A run of digits that is no quantity: a phone number, an account.
fn code(text: &Text, at: usize) -> Option<(Value, usize)> {
    let word = text.at(at);
    if !numbers::is_number(word) && !matches!(word, "double" | "triple" | "oh") {
        return None;
    }
    let (code, end) = numbers::spelled(text, at);
    let number_end = numbers::number(text, at).map_or(at, |number| number.end);
    let digits = (at..end).filter(|&at| numbers::is_number(text.at(at))).count();
    let is_read_out =
        digits >= 3 && end > number_end && code.len() >= 4 && code.len() <= 2 * digits - 2;
    let is_plain = |at| text.at(at).bytes().all(|c| c.is_ascii_digit() || c == b'-');
    let unbroken = (at + 1..end).all(|at| !text.joined(at).is_empty());
    let is_written = code.len() >= 7 && (at..end).all(is_plain) && unbroken;
    (is_read_out || is_written).then_some((Value::Code(code), end))
}

/// People or nights: "four people", "party of six", "two bus tickets".
fn count(text: &Text, at: usize) -> Option<(Value, usize)> {
    let number = numbers::number(text, at)?;
    let count = number.whole().filter(|count| (1..=MAX_COUNT).contains(count))?;
    let people = |count, end| Some((Value::Count(count, Unit::People), end));
    let describes =
        text.is_content_after(number.end) && text.joined(number.end + 1).starts_with("ticket");
    let noun = number.end + usize::from(describes);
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
    let is_stay = matches!(text.joined(noun), "night" | "nights" | "day" | "days");
    is_stay.then_some((Value::Count(count, Unit::Nights), noun + 1))
}

/// Anything else with its noun: "two rooms".
fn things(text: &Text, at: usize) -> Option<(Value, usize)> {
    let number = numbers::number(text, at)?;
    let count = number.whole().filter(|count| (1..=MAX_COUNT).contains(count))?;
    let noun = text.joined(number.end);
    let is_noun = text.is_content_after(number.end)
        && !text.is_name(number.end)
        && calendar::day(text, number.end, None).is_none();
    let unit = Unit::Thing(noun.strip_suffix('s').unwrap_or(noun).to_owned());
    is_noun.then_some((Value::Count(count, unit), number.end + 1))
}

/// Whether an utterance carries on from one that stopped on a number: "eighty", "five dollars".
pub fn continues_number(source: &str) -> bool {
    let text = Text::new(source);
    let word = text.at(0);
    let is_unit =
        currency(word, &Context::default()).is_some() && word.len() > 3 || per(&text, 0).is_some();
    let is_joint = matches!(
        word,
        "hundred" | "thousand" | "double" | "triple" | "pm" | "am" | "oclock" | "people"
    );
    is_unit || is_joint || numbers::is_number(word) && text.skip(0, "one moment").is_none()
}
