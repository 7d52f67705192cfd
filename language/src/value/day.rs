//! Days, and sets of them.

use jiff::civil::{Date, Weekday};
use serde::{Deserialize, Serialize};

use super::{meet, same_if_known};

/// A day, or a choice of days, as the constraints that the words put on it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Day {
    /// The likeliest date, when a single day is meant and today is known.
    pub date: Option<Date>,
    /// The first and last dates that could be meant.
    pub span: Option<(Date, Date)>,
    pub weekdays: Option<Weekdays>,
    pub month: Option<i8>,
    pub day_of_month: Option<i8>,
    /// The first and last day that could be meant, counted from today.
    pub days_ahead: Option<(i32, i32)>,
    /// 0 for this week, 1 for the next.
    pub week: Option<i8>,
    /// The first and last dates that the same words name when they look back.
    pub previous: Option<(Date, Date)>,
    pub spoken: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Weekdays(u8);

impl Day {
    /// One date, or a day known only by its words.
    pub fn on(date: Option<Date>) -> Self {
        Self { date, span: date.zip(date), ..Self::default() }
    }

    /// Any day of a span.
    pub fn during(span: Option<(Date, Date)>) -> Self {
        Self { span, ..Self::default() }
    }

    /// The last day meant, as for a promise.
    pub fn due(&self) -> Option<Date> {
        self.date.or(self.span.map(|(_, last)| last))
    }

    /// The same words looking backwards, as in "we got your form on Friday".
    pub fn in_the_past(&self, today: Date) -> Self {
        let is_ahead = self.first().is_some_and(|first| first > today);
        let Some((first, last)) = self.previous.filter(|_| is_ahead) else { return self.clone() };
        let date = self.date.map(|_| last);
        Self {
            date,
            span: Some((first, last)),
            weekdays: date.map(|date| Weekdays::only(date.weekday())).or(self.weekdays),
            day_of_month: self.day_of_month,
            spoken: self.spoken.clone(),
            ..Self::default()
        }
    }

    pub(super) fn dates(&self) -> Option<(Date, Date)> {
        self.span.or(self.date.zip(self.date))
    }

    pub fn first(&self) -> Option<Date> {
        self.date.or(self.span.map(|(first, _)| first))
    }

    pub fn is_single(&self) -> bool {
        self.date.is_some()
            || self.day_of_month.is_some()
            || self.weekdays.is_some_and(|days| days.0.count_ones() == 1)
            || self.days_ahead.is_some_and(|(first, last)| first == last)
    }

    pub(super) fn overlaps(&self, other: &Self) -> Option<bool> {
        // A bare "Thursday" has no span, but against "next week" its likeliest date counts.
        let span = |day: &Self, against: &Self| {
            day.span.or(day.date.filter(|_| !against.is_single()).map(|date| (date, date)))
        };
        let spans = span(self, other).zip(span(other, self)).map(|(a, b)| meet(a, b));
        let bare = |day: &Self| day.span.is_none() && day.date.is_some();
        let spans = spans.filter(|&met| met || !(bare(self) || bare(other)));
        let tests = [
            spans,
            self.weekdays.zip(other.weekdays).map(|(a, b)| a.0 & b.0 != 0),
            same_if_known(self.month, other.month),
            same_if_known(self.day_of_month, other.day_of_month),
            self.days_ahead.zip(other.days_ahead).map(|(a, b)| meet(a, b)),
            same_if_known(self.week, other.week).filter(|_| spans.is_none()),
        ];
        tests.into_iter().flatten().reduce(|a, b| a && b)
    }

    /// Which comes first, as far as both say. Bare weekdays are taken to share a week.
    pub(super) fn order(&self, other: &Self) -> Option<std::cmp::Ordering> {
        if let Some((a, b)) = self.first().zip(other.first()) {
            return Some(a.cmp(&b));
        }
        if let Some((a, b)) = self.days_ahead.zip(other.days_ahead) {
            return Some(a.0.cmp(&b.0));
        }
        if let Some((a, b)) = self.day_of_month.zip(other.day_of_month) {
            let months = self.month.zip(other.month).map(|(a, b)| a.cmp(&b));
            return Some(months.unwrap_or(std::cmp::Ordering::Equal).then(a.cmp(&b)));
        }
        let weeks = self.week.unwrap_or(0).cmp(&other.week.unwrap_or(0));
        let days = self.weekdays.zip(other.weekdays).map(|(a, b)| a.0.cmp(&b.0));
        if weeks.is_ne() { Some(weeks) } else { days }
    }
}

impl Weekdays {
    pub const WORKING: Self = Self(0b001_1111);
    pub const WEEKEND: Self = Self(0b110_0000);

    pub fn only(day: Weekday) -> Self {
        Self(1 << day.to_monday_zero_offset())
    }

    /// The day, if there is just one.
    pub fn single(self) -> Option<Weekday> {
        Weekday::Monday.cycle_forward().take(7).find(|&day| self == Self::only(day))
    }

    /// From `first` to `last`, through the weekend if need be.
    pub fn range(first: Weekday, last: Weekday) -> Self {
        let length = usize::from(last.since(first).unsigned_abs()) + 1;
        Self(first.cycle_forward().take(length).map(|day| Self::only(day).0).sum())
    }
}
