//! Weeks and months, and their parts: "next week", "the week of Jan 11", "the end of March".

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::{Calendar, Match, monday, month, next, plus};
use crate::english::figures::lexicon;
use crate::english::figures::numbers::ordinal;
use crate::value::{Day, Unit, Weekdays};

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Early,
    Middle,
    Late,
    End,
}

const PARTS: [(&str, Part); 4] = [
    ("beginning|start of, early in, early", Part::Early),
    ("middle of, mid", Part::Middle),
    ("late|later in, late|later, back end of", Part::Late),
    ("end of, last day of, end", Part::End),
];

const MONTH_LEADS: &str = "in|into|until|till|is|be|of|for|by|before|after|since|from|next|last|this|to|every|all|through";

impl Calendar<'_> {
    pub(super) fn period(self, at: usize) -> Match {
        let text = self.text;
        let start = text.opens(at, "the").unwrap_or(at);
        let found = (self.part(start))
            .or_else(|| self.week_of(start))
            .or_else(|| self.week_of_month(start))
            .or_else(|| self.working_day(start))
            .or_else(|| self.weekend(at));
        if found.is_some() || text.is_after(at, "that") {
            return found;
        }
        if let Some(end) = text.opens(at, "weekday|weekdays|weeknight|weeknights, during the week")
        {
            return Some((Some(Day { weekdays: Some(Weekdays::WORKING), ..Day::default() }), end));
        }
        if let Some((week, end)) = self.weeks_ahead(at) {
            let days = i32::from(7 * week);
            let days_ahead = Some((if week < 0 { days - 6 } else { (days - 6).max(0) }, days + 6));
            return Some((
                Some(Day { week: Some(week), days_ahead, ..Day::during(self.week(week)) }),
                end,
            ));
        }
        let (first, end) = self.whole_month(at)?;
        let month = month(text, at);
        let is_led = matches!(month, Some(1 | 2 | 7 | 9..)) && !text.is_content_after(end)
            || text.is_after(at, MONTH_LEADS)
            || text.is_name(at) && text.is_after(at, "at|about|do")
            || text.follows(end, "is full|fully|booked|open|wide|busy|gone|clear").is_some();
        let is_word = text.at(at).len() == 3
            && !text.is_name(at)
            && !(text.is_after(at, "in|into|until|till|since")
                && text.follows(end, "i|be|we").is_none());
        // "This is April speaking."
        let is_person = matches!(month, Some(4..=6))
            && (text.is_after(at, "is") && text.is_after(at - 1, "this|name|it")
                || text.is_after(at, "to|for")
                    && text.is_after(at - 1, "speak|speaking|talk|talking|ask|through"));
        if month.is_some()
            && (!is_led && end == at + 1
                || is_word
                || is_person
                || self.on_date(at, None).is_some())
        {
            return None;
        }
        let whole = |first: Date| (first, first.last_of_month());
        let previous =
            first.filter(|_| month.is_some()).and_then(|it| it.checked_sub(1.year()).ok());
        let month = month.or(first.map(Date::month));
        Some((
            Some(Day { month, previous: previous.map(whole), ..Day::during(first.map(whole)) }),
            end,
        ))
    }

    /// The first day of "March", "March 2027" or "next month".
    pub(super) fn whole_month(self, at: usize) -> Option<(Option<Date>, usize)> {
        let this = self.today.map(Date::first_of_month);
        if let Some((ahead, end)) = self.months_ahead(at) {
            return Some((this.and_then(|this| this.checked_add(ahead.months()).ok()), end));
        }
        if let Some(end) =
            self.text.opens(at, "the new year").filter(|_| self.text.is_after(at, "in|into|of"))
        {
            return Some((self.today.and_then(|today| today.last_of_year().tomorrow().ok()), end));
        }
        let month = month(self.text, at)?;
        if let Some((year, end)) =
            self.year(at + 1).filter(|_| !self.text.joined(at + 1).is_empty())
        {
            return Some((Date::new(year, month, 1).ok(), end));
        }
        let coming = |this: Date| this.series(1.month()).take(12).find(|it| it.month() == month);
        Some((this.and_then(coming), at + 1))
    }

    pub(super) fn months_ahead(self, at: usize) -> Option<(i32, usize)> {
        self.units_ahead(at, "month").map(|(count, end)| (i32::from(count), end))
    }

    fn weeks_ahead(self, at: usize) -> Option<(i8, usize)> {
        self.units_ahead(at, "week")
    }

    fn units_ahead(self, at: usize, unit: &str) -> Option<(i8, usize)> {
        let text = self.text;
        if text.at(at) == unit {
            return text.follows(at + 1, "after next").map(|end| (2, end));
        }
        if text.opens(at, "next to next").is_some() && text.joined(at + 3) == unit {
            return Some((2, at + 4));
        }
        let count = match text.at(at) {
            "this" => 0,
            "next" | "coming" => 1,
            "last" if !text.is_after(at, "the|your|my|and") => -1,
            _ => return None,
        };
        (text.joined(at + 1) == unit).then_some((count, at + 2))
    }

    fn week(self, ahead: i8) -> Option<(Date, Date)> {
        let first = plus(monday(self.today?)?, i32::from(7 * ahead))?;
        Some((first, plus(first, 6)?))
    }

    fn weekend(self, at: usize) -> Match {
        let text = self.text;
        let counted = self.units_ahead(at, "weekend");
        let end = counted.map(|(_, end)| end).or(text.opens(at, "weekend|weekends"))?;
        let is_this = text.is_after(at, "the") && text.at(at) == "weekend" && !self.context.is_goal;
        let week = counted.map(|(week, _)| week).or(is_this.then_some(0));
        let days = |week| self.week(week).and_then(|(first, last)| Some((plus(first, 5)?, last)));
        let (span, previous) = (week.and_then(days), week.and_then(|_| days(-1)));
        let day = Day { weekdays: Some(Weekdays::WEEKEND), week, previous, ..Day::during(span) };
        (!lexicon::GREETING.covers(text, at)).then_some((Some(day), end))
    }

    /// "The week of Jan 11", "the week after Easter".
    fn week_of(self, at: usize) -> Match {
        let text = self.text;
        let link = "week|weekend of|beginning|commencing|starting|after|before";
        let named = text
            .opens(at, link)
            .filter(|_| {
                !text.is_after(at, "a")
                    && (text.opens(at, "week after next").is_none() || text.at(at + 3) == "week")
            })
            .and_then(|at| self.inner(at));
        let Some((day, end)) = named else {
            let alone = text
                .opens(at, "week after")
                .filter(|&end| self.last.is_some() && text.joined(end).is_empty());
            let end = text.opens(at, "following week, week after that").or(alone)?;
            let first = self
                .anchor()
                .or(self.last.and_then(Day::due))
                .and_then(|it| next(it, Weekday::Monday));
            return Some((
                first.map(|first| Day::during(plus(first, 6).map(|last| (first, last)))),
                end,
            ));
        };
        let Some(day) = day.filter(Day::is_single) else { return Some((None, end)) };
        let is_weekend = text.at(at) == "weekend";
        let span = day.date.and_then(|date| {
            // Some weeks start on Sunday.
            let is_sunday = date.weekday() == Weekday::Sunday;
            let first = match text.at(at + 1) {
                "after" if is_weekend => monday(next(date, Weekday::Saturday)?),
                "after" => next(date, Weekday::Monday),
                "before" => plus(monday(date)?, -7),
                _ if is_sunday && !is_weekend => Some(date),
                _ => monday(date),
            }?;
            Some((plus(first, if is_weekend { 5 } else { 0 })?, plus(first, 6)?))
        });
        Some((Some(Day::during(span)), end))
    }

    /// "The first week of May."
    fn week_of_month(self, at: usize) -> Match {
        let text = self.text;
        let last = text.opens(at, "last").map(|end| (0, end));
        let (nth, end) = last.or_else(|| ordinal(text, at).filter(|it| (1..=4).contains(&it.0)))?;
        let (first, end) = self.whole_month(text.follows(end, "week of|in")?)?;
        let span = first.and_then(|first| {
            let from = match nth {
                0 => plus(first.last_of_month(), -6),
                _ => plus(first, 7 * (nth as i32 - 1)),
            }?;
            Some((from, plus(from, 6)?))
        });
        Some((Some(Day { month: first.map(Date::month), ..Day::during(span) }), end))
    }

    /// "The last working day of the month."
    fn working_day(self, at: usize) -> Match {
        let name = self.text.opens(at, "first|last business|working day of|in")?;
        let this = self
            .text
            .opens(name, "the month")
            .map(|end| (self.today.map(Date::first_of_month), end));
        let (first, end) = this.or_else(|| self.whole_month(name))?;
        let in_month = |first: Date| match self.text.at(at) {
            "first" => Unit::BusinessDays.after(1, plus(first, -1)?),
            _ => Unit::BusinessDays.after(-1, plus(first.last_of_month(), 1)?),
        };
        let months = first.into_iter().flat_map(|first| first.series(1.month()).take(2));
        Some((Some(Day::on(months.filter_map(in_month).find(|&it| Some(it) >= self.today))), end))
    }

    /// "Early next week", "mid March", "the end of the month".
    fn part(self, at: usize) -> Match {
        let text = self.text;
        let (part, name) = match text.opens(at, "month|year end") {
            Some(_) => (Part::End, at),
            None => PARTS.iter().find_map(|&(words, part)| Some((part, text.opens(at, words)?)))?,
        };
        let this = |unit: &str| {
            let noun = text.past(name, "the");
            (text.at(noun) == unit).then_some(if name == at { at + 2 } else { noun + 1 })
        };
        if name > at && text.joined(name).is_empty() {
            return None;
        }
        let days = |first: Option<Date>, (from, to): (i32, i32)| {
            let span = first.and_then(|first| plus(first, from).zip(plus(first, to)));
            if from == to { Day::on(span.map(|(day, _)| day)) } else { Day::during(span) }
        };
        if let Some((week, end)) = self.weeks_ahead(name).or(this("week").map(|end| (0, end))) {
            let within = match part {
                Part::Early => (0, 2),
                Part::Middle => (1, 3),
                Part::Late => (2, 4),
                Part::End => (4, 4),
            };
            let first = self.week(week).map(|(first, _)| first);
            // On a Saturday, "the end of the week" is the coming one's.
            let is_over = week == 0 && days(first, within).due() < self.today;
            let first = first.and_then(|first| plus(first, if is_over { 7 } else { 0 }));
            return Some((
                Some(Day { week: Some(week + i8::from(is_over)), ..days(first, within) }),
                end,
            ));
        }
        if let Some(end) = this("year").or(text.opens(name, "this year")) {
            let day = Day::on(self.today.map(Date::last_of_year));
            return (part == Part::End).then_some((Some(day), end));
        }
        let this_month = this("month").map(|end| (self.today.map(Date::first_of_month), end));
        let (first, end) = (self.whole_month(name).filter(|_| self.on_date(name, None).is_none()))
            .or(this_month)?;
        let last = first.map_or(30, |first| i32::from(first.days_in_month()) - 1);
        let within = match part {
            Part::Early => (0, 9),
            Part::Middle => (9, 19),
            Part::Late => (19, last),
            Part::End => (last, last),
        };
        let is_over = this_month.is_some() && days(first, within).due() < self.today;
        let first = first.and_then(|first| first.checked_add(i32::from(is_over).months()).ok());
        let day = days(first, within);
        let month = first.map(Date::month).or(month(text, name));
        Some((Some(Day { month, day_of_month: day.date.map(Date::day), ..day }), end))
    }
}
