//! Days by their weekday: "next Friday", "the first Monday of May", "the Tuesday after".

use jiff::civil::{Date, Weekday};

use super::{Calendar, Match, monday, next, plus, weekday, weekday_plural};
use crate::english::figures::numbers::{below_hundred, ordinal};
use crate::value::{Day, Weekdays};

impl Calendar<'_> {
    pub(super) fn on_weekday(self, at: usize) -> Match {
        let text = self.text;
        let next_week = text.opens(at, "next week on, next week");
        let next_but_one = text.opens(at, "next to next");
        let next_one = text.opens(at, "next").filter(|&name| !text.joined(name).is_empty());
        let this = text.opens(at, "this coming, this|coming");
        let last = text.opens(at, "this past, last").filter(|_| !text.is_after(at, "the"));
        let name = last.or(next_but_one).or(next_week).or(next_one).or(this).unwrap_or(at);
        let weekday = weekday(text, name).filter(|_| name == at || text.goes_on(name))?;
        let dated = self.on_date(name + 1, Some(weekday)).filter(|_| text.goes_on(name + 1));
        if dated.is_some() {
            return dated;
        }

        let then_next = text.follows(name + 1, "next week, of next week");
        let then_this = text.follows(name + 1, "this week, of this week");
        let then_last = text.follows(name + 1, "last week, of last week");
        let then_week = text.follows(name + 1, "week");
        let after_next = text.follows(name + 1, "after next, fortnight, after this one");
        let end = then_next.or(then_this).or(then_last).or(then_week).or(after_next);
        let coming = self.today.and_then(|today| next(today, weekday));
        let previous = self.today.and_then(|today| today.nth_weekday(-1, weekday).ok());
        let in_week = |week: i32| {
            plus(monday(self.today?)?, 7 * week + i32::from(weekday.to_monday_zero_offset()))
        };
        let later = |days| coming.and_then(|coming| plus(coming, days));
        let (week, day) = if then_week.is_some() {
            (Some(1), Day::on(later(7)))
        } else if next_but_one.is_some() {
            (Some(2), Day::on(in_week(2)))
        } else if after_next.is_some() {
            (Some(2), Day::on(later(if text.at(name + 1) == "after" { 7 } else { 14 })))
        } else if next_week.or(then_next).is_some() {
            (Some(1), Day::on(in_week(1)))
        } else if last.or(then_last).is_some() {
            (Some(-1), Day::on(if last.is_some() { previous } else { in_week(-1) }))
        } else if next_one.is_some() {
            // People differ on whether "next Friday" is the coming one, so either will match.
            (None, Day { span: coming.zip(in_week(1)), ..Day::on(in_week(1)) })
        } else if this.or(then_this).is_some() {
            let date = self.today.filter(|today| today.weekday() == weekday).or(coming);
            (Some(0), Day { previous: previous.zip(previous), ..Day::on(date) })
        } else if weekday_plural(text.at(name)) {
            (None, Day::default())
        } else if let Some(date) = self.in_week_named(weekday) {
            (None, Day::on(Some(date)))
        } else {
            // On a Friday, "dinner Friday" in a goal is tonight, and "see you Friday" is not.
            let is_meant = self.context.is_goal && !text.is_after(at, "by|before|until|till")
                || self.context.day == self.today;
            let date = self.today.filter(|today| is_meant && today.weekday() == weekday).or(coming);
            (None, Day { date, previous: previous.zip(previous), ..Day::default() })
        };
        let weekdays = Some(Weekdays::only(weekday));
        Some((Some(Day { weekdays, week, ..day }), end.unwrap_or(name + 1)))
    }

    /// "Next week I have Tuesday."
    fn in_week_named(self, weekday: Weekday) -> Option<Date> {
        let week = self.last.filter(|last| last.date.is_none() && last.weekdays.is_none())?;
        let (first, last) = week.span.filter(|&(first, last)| plus(first, 6) == Some(last))?;
        next(plus(first, -1)?, weekday).filter(|&date| date <= last && Some(first) > self.today)
    }

    /// "Two Fridays from now".
    pub(super) fn weekdays_ahead(self, at: usize) -> Match {
        let (count, name) = below_hundred(self.text, at)?;
        let weekday = weekday(self.text, name)?;
        let end = self.text.follows(name + 1, "from now|today")?;
        let date = self.today.and_then(|today| today.nth_weekday(count as i32, weekday).ok());
        Some((Some(Day { weekdays: Some(Weekdays::only(weekday)), ..Day::on(date) }), end))
    }

    /// "The second Monday in April", "the last Sunday of next month".
    pub(super) fn nth_weekday(self, at: usize) -> Match {
        let text = self.text;
        let start = text.opens(at, "the").unwrap_or(at);
        let last = text.opens(start, "last|final").map(|end| (-1, end));
        let counted = || ordinal(text, start).filter(|it| it.0 <= 5).map(|(n, end)| (n as i8, end));
        let (nth, name) = last.or_else(counted)?;
        let weekday = weekday(text, name)?;
        let link = text.past(name + 1, "of|in");
        let is_any_month = text.follows(link, "the|each|every month");
        let (first, end) = match is_any_month {
            Some(end) => (self.today.map(Date::first_of_month), end),
            None => self.whole_month(link).filter(|_| !text.joined(link).is_empty())?,
        };
        let weekdays = Some(Weekdays::only(weekday));
        let Some(first) = first else {
            return Some((Some(Day { weekdays, ..Day::default() }), end));
        };
        let mut date = first.nth_weekday_of_month(nth, weekday).ok();
        if is_any_month.is_some() && date < self.today {
            date = plus(first.last_of_month(), 1)?.nth_weekday_of_month(nth, weekday).ok();
        }
        Some((date.map(|date| Day { day_of_month: Some(date.day()), ..Day::on(Some(date)) }), end))
    }

    /// "The Monday after Easter", "the day before", "the following Friday", "the one after".
    pub(super) fn relative(self, at: usize) -> Match {
        let text = self.text;
        let the = text.opens(at, "the first, the");
        let following = the.and_then(|start| text.follows(start, "following"));
        let name = following.or(the).unwrap_or(at);
        let weekday = weekday(text, name);
        let days = match text.at(name) {
            "day" | "night" | "morning" => 1,
            "one" if the.is_some() && self.last.is_some_and(Day::is_single) => 7,
            _ => weekday.map(|_| 0)?,
        };
        let link =
            following.map(|_| name + 1).or(text.follows(name + 1, "after|before|following"))?;
        let sign = if following.is_none() && text.at(name + 1) == "before" { -1 } else { 1 };
        let named =
            self.inner(link).filter(|_| following.is_none() && !text.joined(link).is_empty());
        let (from, end) = match named {
            Some((None, end)) => return Some((None, end)),
            Some((Some(day), end)) if weekday.is_some() && the.is_none() && !day.is_single() => {
                return Some((None, end));
            }
            Some((Some(day), end)) => (if sign > 0 { day.due() } else { day.first() }, end),
            // "Friday after five", "the day before your visit".
            None => {
                let end = text.past(link, "that");
                let stands_alone = following.is_some()
                    || text.joined(end).is_empty()
                    || text
                        .follows(end, "at|is|if|then|instead|or|and|would|works|please")
                        .is_some();
                (Some(self.anchor().filter(|_| the.is_some() && stands_alone)?), end)
            }
        };
        let date = from.and_then(|from| match weekday {
            Some(weekday) => from.nth_weekday(sign, weekday).ok(),
            None => plus(from, sign * days),
        });
        let ahead =
            text.opens(link, "tomorrow|yesterday").filter(|_| days == 1 && self.today.is_none());
        let days_ahead = ahead.map(|_| (2 * sign, 2 * sign));
        Some((
            Some(Day { weekdays: weekday.map(Weekdays::only), days_ahead, ..Day::on(date) }),
            end,
        ))
    }
}
