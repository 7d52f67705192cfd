//! Finds the figures in a text and reads them: days, times, sums, counts and codes.
//!
//! Words that plainly give a figure which cannot be read for certain yield [`Value::Unread`],
//! never a guess. Every rule looks a bounded number of words each way, so time is linear.

mod bare;
mod bounds;
pub(super) mod calendar;
pub(super) mod clock;
mod codes;
mod counts;
mod durations;
pub(super) mod lexicon;
pub(super) mod money;
pub(super) mod numbers;
mod restated;
mod spelling;
mod sums;
pub(super) mod zones;

use std::ops::Range;

use jiff::civil::Date;

use self::calendar::Calendar;
pub use self::codes::code_group;
use self::money::{currency, per};
use super::text::Text;
use crate::value::{Bound, Day, Kind, Money, Per, Value};

/// More than this many of anything is a house number or a specification, not a term.
pub(super) const MAX_COUNT: u32 = 60;

/// How many words on a day still gives "the 9th" its month.
const DAY_REACH: usize = 12;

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

    /// A figure earlier in the turn bears on those after it.
    fn learn(&mut self, value: &Value) {
        match value {
            Value::Amount(money) if money.cents > 0 => {
                let price = self.price.get_or_insert(*money);
                price.currency = money.currency.or(price.currency);
            }
            Value::Time(clock) => (self.time, self.scheduling) = (Some(clock.middle()), true),
            Value::Day(day) if day.days_ahead != Some((0, 0)) => self.scheduling = true,
            _ => {}
        }
    }
}

#[derive(Debug, Clone)]
pub struct Figure {
    pub value: Value,
    pub words: Range<usize>,
    pub bound: Bound,
    /// How many payments there are of this sum, as in "two $500 payments".
    pub instalments: Option<u32>,
    /// The bottom of "between $100 and $150", whose top is the value.
    pub low: Option<Money>,
    /// A code that was introduced as a reference.
    pub is_reference: bool,
}

impl Figure {
    fn new(value: Value, words: Range<usize>) -> Self {
        let bound = Bound::Exactly;
        Self { value, words, bound, instalments: None, low: None, is_reference: false }
    }

    /// Its sum, or that of all its instalments.
    pub fn total(&self) -> Option<Money> {
        let each = self.value.money()?;
        let Some(count) = self.instalments else { return Some(each) };
        Some(Money { cents: each.cents.checked_mul(count.into())?, per: Some(Per::Total), ..each })
    }
}

/// The figures of a turn or a goal, in order. Of one that is corrected or restated, only the
/// final form is kept.
pub fn find(text: &Text, context: &Context) -> Vec<Figure> {
    let mut local = context.clone();
    let mut figures: Vec<Figure> = Vec::new();
    let mut last_day: Option<(Day, usize)> = None;
    let mut at = 0;
    while at < text.words.len() {
        let near_day = last_day.as_ref().filter(|(_, end)| at - end <= DAY_REACH);
        let calendar = Calendar::new(text, &local, near_day.map(|(day, _)| day));
        if let Some(end) = counts::address(text, at).or_else(|| calendar.describing_holiday(at)) {
            at = end;
        } else if let Some(mut figure) = read(text, at, &local, calendar, figures.last()) {
            figure.bound = bounds::bound(text, &figure, figures.last(), context);
            local.learn(&figure.value);
            if let Value::Day(day) = &figure.value {
                last_day = Some((day.clone(), figure.words.end));
            }
            at = figure.words.end;
            figures.push(figure);
        } else {
            at = numbers::number(text, at).map_or(at + 1, |number| number.end);
        }
    }
    restated::merge(text, context, figures)
}

fn read(
    text: &Text,
    at: usize,
    context: &Context,
    calendar: Calendar,
    last: Option<&Figure>,
) -> Option<Figure> {
    let whole = codes::introduced(text, at, context)
        .or_else(|| codes::lost(text, at, context))
        .or_else(|| sums::instalments(text, at, context))
        .or_else(|| sums::range(text, at, context));
    whole.or_else(|| {
        let (value, end) = money::marked_amount(text, at, context)
            .or_else(|| sums::percent(text, at))
            .or_else(|| calendar.read(at))
            .or_else(|| codes::evident(text, at))
            .or_else(|| clock::evident_time(text, at, context))
            .or_else(|| clock::part_of_day(text, at).map(|part| (Value::Time(part), at + 1)))
            .or_else(|| durations::figure(text, at))
            .or_else(|| counts::people(text, at))
            .or_else(|| bare::read(text, at, context, last))
            .or_else(|| counts::things(text, at))?;
        Some(Figure::new(value, at..end))
    })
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
