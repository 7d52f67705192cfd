//! Days: "Friday", "the 13th of March", "a week on Tuesday", "in three days".

mod dates;
mod holidays;
mod offsets;
mod periods;
mod weekdays;

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::numbers::{below_hundred, ordinal};
use super::{Context, lexicon};
use crate::english::text::Text;
use crate::value::{Day, Kind, Value, Weekdays};

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// A day and the index after its words. The day is missing if it cannot be read for certain.
type Match = Option<(Option<Day>, usize)>;

#[derive(Clone, Copy)]
pub struct Calendar<'a> {
    text: &'a Text<'a>,
    context: &'a Context,
    today: Option<Date>,
    /// The last day named in the same turn.
    last: Option<&'a Day>,
    /// How many more days may be nested, as in "a week after the Monday after Easter".
    depth: u8,
}

/// The day that the words from `at` name, and the index after them.
pub fn day(text: &Text, at: usize, today: Option<Date>) -> Option<(Day, usize)> {
    let context = Context { today, ..Context::default() };
    match Calendar::new(text, &context, None).read(at)? {
        (Value::Day(day), end) => Some((day, end)),
        _ => None,
    }
}

impl<'a> Calendar<'a> {
    pub fn new(text: &'a Text<'a>, context: &'a Context, last: Option<&'a Day>) -> Self {
        Self { text, context, today: context.today, last, depth: 2 }
    }

    pub fn read(self, at: usize) -> Option<(Value, usize)> {
        let start = self.text.opens(at, "between").unwrap_or(at);
        let first = self.single(start);
        let (day, end) = self.range(at, start, &first).or(first.filter(|_| start == at))?;
        let Some(mut day) = day else { return Some((Value::Unread(Kind::Day), end)) };
        if day.spoken.is_empty() {
            day.spoken = self.spoken(at, end);
        }
        if let Some(date) = day.date {
            day.weekdays.get_or_insert(Weekdays::only(date.weekday()));
        }
        if let Some(today) = self.today.filter(|_| lexicon::BACK_THEN.leads(self.text, at)) {
            day = day.in_the_past(today);
        }
        Some((Value::Day(day), end))
    }

    fn single(self, at: usize) -> Match {
        self.relative(at)
            .or_else(|| self.offset(at))
            .or_else(|| self.holiday(at))
            .or_else(|| self.nth_weekday(at))
            .or_else(|| self.weekdays_ahead(at))
            .or_else(|| self.on_weekday(at))
            .or_else(|| self.period(at))
            .or_else(|| self.on_date(at, None))
            .or_else(|| self.named(at))
    }

    /// A day inside another's words.
    fn inner(self, at: usize) -> Match {
        Self { depth: self.depth.checked_sub(1)?, ..self }.single(at)
    }

    /// "Monday to Friday", "between the 3rd and the 5th", "Jan 11-15".
    fn range(self, at: usize, start: usize, first: &Match) -> Match {
        let text = self.text;
        let between = (start > at).then_some(start);
        let link = |end| match between {
            Some(_) => text.follows(end, "and"),
            None => text.range_link(end).filter(|_| !lexicon::MOVING.is_near_before(text, at, 10)),
        };
        if let Some(found) = self.numbers_in_month(start, link) {
            return Some(found);
        }
        let (first, first_end) = first.as_ref()?;
        let (first, second) = (first.as_ref()?, link(*first_end)?);
        let after = Calendar { last: Some(first), ..self };
        let whole = after.single(second);
        let is_short = whole.is_none();
        let (last, end) = whole.or_else(|| after.day_number(second, first.day_of_month?))?;
        let last = last?;
        if let Some((first, last)) = bare_weekday(first).zip(bare_weekday(&last)) {
            // A delivery "between Monday and Wednesday" is due; opening hours are not.
            let from = self.today.filter(|_| between.is_some()).and_then(|it| next(it, first));
            let span = from.and_then(|from| Some((from, next(from, last)?)));
            let weekdays = Some(Weekdays::range(first, last));
            return Some((Some(Day { weekdays, ..Day::during(span) }), end));
        }
        // Aloud, "the 3rd to the 5th" is more often an arrival and a departure than a choice.
        let is_choice = between.is_some() || self.context.is_goal || is_short;
        let span = first.first().zip(last.due());
        (is_choice && span.is_none_or(|(first, last)| first < last))
            .then(|| (Some(Day::during(span)), end))
    }

    /// "11-15 January", "the 3rd to the 5th of May".
    fn numbers_in_month(self, at: usize, link: impl Fn(usize) -> Option<usize>) -> Match {
        let start = self.text.opens(at, "the").unwrap_or(at);
        let (number, end) =
            ordinal(self.text, start).or_else(|| below_hundred(self.text, start))?;
        let second = link(end).filter(|&second| month(self.text, second).is_none())?;
        let (last, end) = self.on_date(second, None)?;
        let last = last.filter(|last| last.month.is_some())?;
        let number = i8::try_from(number).ok().filter(|&it| Some(it) < last.day_of_month)?;
        let span = last.date.and_then(|last| Some((last.with().day(number).build().ok()?, last)));
        Some((Some(Day { month: last.month, ..Day::during(span) }), end))
    }

    /// The date that "the day after" counts from.
    fn anchor(self) -> Option<Date> {
        self.last.and_then(|last| last.date).or(self.context.day)
    }

    fn spoken(self, start: usize, end: usize) -> String {
        let words = self.text.words[start..end].chunk_by(|a, b| a.bytes == b.bytes);
        let written = words.map(|words| match words {
            [word] if weekday_plural(&word.text) => {
                format!("{}s", full_name(&word.text).unwrap_or_default())
            }
            [word] => full_name(&word.text).unwrap_or(&word.text).to_owned(),
            _ => self.text.source[words[0].bytes.clone()].to_lowercase(),
        });
        written.collect::<Vec<_>>().join(" ")
    }
}

/// "December" for "dec", "Friday" for "fridays".
pub fn full_name(word: &str) -> Option<&'static str> {
    WEEKDAYS.iter().chain(&MONTHS).find(|name| abbreviates(word, name)).copied()
}

fn weekday_plural(word: &str) -> bool {
    word.ends_with("days") && full_name(word).is_some()
}

fn abbreviates(word: &str, name: &str) -> bool {
    let word = if word.ends_with("days") { &word[..word.len() - 1] } else { word };
    let is_usual = matches!(word, "tues" | "thur" | "thurs" | "sept") || word.len() == 3;
    word.eq_ignore_ascii_case(name)
        || is_usual && name.get(..word.len()).is_some_and(|head| head.eq_ignore_ascii_case(word))
}

pub fn weekday(text: &Text, at: usize) -> Option<Weekday> {
    let word = text.at(at);
    let index = WEEKDAYS.iter().position(|name| abbreviates(word, name))?;
    // "Sat" and "sun" are also ordinary words.
    let is_ordinary = matches!(word, "sat" | "sun" | "wed" | "mon") && {
        let next = text.joined(at + 1);
        let is_led = text.is_after(at, "on|by|until|till|this|next|for|or|to|not|do|before|after");
        let is_dated = full_name(next).is_some()
            || next.starts_with(|c: char| c.is_ascii_digit())
            || lexicon::DAY_PART.has(next)
            || matches!(next, "at" | "or" | "to" | "works");
        let is_word = text.is_after(at, "the|i|we|he|she|they|has|have|it|just|of|been|was|c");
        is_word && !text.is_name(at)
            || text.is_name(at + 1) && full_name(text.at(at + 1)).is_none()
            || !(is_led || is_dated || next.is_empty())
    };
    Weekday::from_monday_zero_offset(index as i8).ok().filter(|_| !is_ordinary)
}

fn month(text: &Text, at: usize) -> Option<i8> {
    MONTHS.iter().position(|name| abbreviates(text.at(at), name)).map(|index| index as i8 + 1)
}

/// The weekday of a day that names nothing else.
pub fn bare_weekday(day: &Day) -> Option<Weekday> {
    let is_bare = day.span.is_none()
        && day.day_of_month.is_none()
        && day.days_ahead.is_none()
        && day.week.is_none();
    day.weekdays.filter(|_| is_bare)?.single()
}

fn plus(date: Date, days: i32) -> Option<Date> {
    date.checked_add(days.days()).ok()
}

/// The first such weekday after `date`.
fn next(date: Date, weekday: Weekday) -> Option<Date> {
    date.nth_weekday(1, weekday).ok()
}

/// The Monday of the week that holds `date`.
fn monday(date: Date) -> Option<Date> {
    plus(date, -i32::from(date.weekday().to_monday_zero_offset()))
}
