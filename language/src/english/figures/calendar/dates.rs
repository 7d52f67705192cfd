//! Days by their number: "March 3rd", "the 13th", "30/12".

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::{Calendar, MONTHS, Match, month};
use crate::english::figures::numbers::{below_hundred, is_number, number, ordinal};
use crate::english::figures::{counts, lexicon};
use crate::value::{Day, Weekdays};

/// "3/4" is read only if one reading is within this many days and the other is twice as far.
const SOON: i32 = 45;

#[derive(Clone, Copy)]
struct Written {
    number: u32,
    month: Option<i8>,
    year: Option<i16>,
}

impl Calendar<'_> {
    /// A date, which must fall on `weekday` if one was said with it.
    pub(super) fn on_date(self, at: usize, weekday: Option<Weekday>) -> Match {
        if let Some(found) = self.numeric(at, weekday) {
            return Some(found);
        }
        let (written, end) = self.month_first(at).or_else(|| self.number_first(at, weekday))?;
        Some((self.resolve(written, weekday, at), end))
    }

    /// The "15" of "Jan 11 to 15".
    pub(super) fn day_number(self, at: usize, after: i8) -> Match {
        let (number, end) = ordinal(self.text, at).or_else(|| below_hundred(self.text, at))?;
        let written = Written { number, month: self.last.and_then(|last| last.month), year: None };
        let is_day = (after as u32 + 1..=31).contains(&number) && !counts::has_unit(self.text, end);
        is_day.then(|| (self.resolve(written, None, at), end))
    }

    /// `day`, given the weekday that was said apart from it; `None` if they disagree.
    pub fn with_weekday(self, day: &Day, weekday: Weekday, at: usize) -> Option<Day> {
        let weekdays = Some(Weekdays::only(weekday));
        if day.date.is_none_or(|date| date.weekday() == weekday) {
            return Some(Day { weekdays, span: day.date.zip(day.date), ..day.clone() });
        }
        let written = Written { number: day.day_of_month? as u32, month: day.month, year: None };
        Some(Day { spoken: day.spoken.clone(), ..self.resolve(written, Some(weekday), at)? })
    }

    /// `day`, given the month that was said after it.
    pub fn with_month(self, day: &Day, month: i8, at: usize) -> Option<Day> {
        let written = Written { number: day.day_of_month? as u32, month: Some(month), year: None };
        let dated = self.resolve(written, None, at)?;
        let spoken = format!("{} of {}", day.spoken, MONTHS[month as usize - 1]);
        Some(Day {
            spoken,
            weekdays: dated.date.map(|date| Weekdays::only(date.weekday())),
            ..dated
        })
    }

    fn month_first(self, at: usize) -> Option<(Written, usize)> {
        let text = self.text;
        let month = month(text, at)?;
        let start = text.opens(at + 1, "the").unwrap_or(at + 1);
        if text.joined(at + 1).is_empty()
            && !(text.goes_on(at + 1) && ordinal(text, start).is_some())
        {
            return None;
        }
        let counted = || {
            let is_year =
                number(text, start).is_some_and(|it| it.value >= 1900.0 && it.end > start + 1);
            let is_verb = text.at(at) == "may" && text.is_after(at, "i|you|we|it|they|that");
            below_hundred(text, start).filter(|&(number, end)| {
                number <= 31 && !is_year && !is_verb && !counts::has_unit(text, end)
            })
        };
        let (number, end) = ordinal(text, start).or_else(counted)?;
        Some(self.with_year(number, month, end))
    }

    fn number_first(self, at: usize, weekday: Option<Weekday>) -> Option<(Written, usize)> {
        let text = self.text;
        let start = text.opens(at, "the").unwrap_or(at);
        let nth = ordinal(text, start);
        let (number, end) = nth.or_else(|| below_hundred(text, start)).filter(|it| it.0 <= 31)?;
        let name = text.opens(end, "day of, of").filter(|_| text.goes_on(end)).unwrap_or(end);
        if let Some(month) = month(text, name).filter(|_| !text.joined(name).is_empty()) {
            let is_verb = name == end
                && text.opens(name, "may i|be|we|have|not|need|take|work|also").is_some();
            // "At 10 March 3rd."
            let is_hour = nth.is_none()
                && self.month_first(name).is_some()
                && (text.is_after(at, "at") || ordinal(text, name + 1).is_some());
            if !is_verb && !is_hour {
                return Some(self.with_year(number, month, name + 1));
            }
        }
        let this = |month| Written { number, month, year: None };
        if nth.is_some() && (name > end || text.follows(end, "this|next month").is_some()) {
            if let Some(end) = text.opens(name, "the|each|every month") {
                return Some((this(None), end));
            }
            if let Some((ahead, end)) = self.months_ahead(name) {
                let first = self.today.and_then(|today| today.checked_add(ahead.months()).ok());
                let year = first.map(Date::year);
                return Some((Written { year, ..this(first.map(Date::month)) }, end));
            }
            // "The second of the fourth."
            let (month, end) = ordinal(text, text.follows(name, "the")?).filter(|it| it.0 <= 12)?;
            return (!text.is_content_after(end)).then(|| self.with_year(number, month as i8, end));
        }
        let is_led = weekday.is_some() || text.is_after(at, "on|until|till|by|from|since|before");
        let is_offered = self.context.scheduling
            && text.is_after(at, "do|have|about")
            && text.joined(end).is_empty();
        let is_written = text.at(start).starts_with(|c: char| c.is_ascii_digit());
        // "The first" is a date unless it counts something: "the first floor", "the second one".
        let next = text.joined(end);
        let counts = lexicon::RANKED.has(next)
            || counts::has_unit(text, end)
            || !is_written && number <= 3 && matches!(next, "available" | "free")
            || text.is_content_after(end)
                && !(is_led && number > 3)
                && (number <= 10 || start == at)
                && !lexicon::DAY_PART.has(next)
            || number <= 3 && !is_written && !is_led && is_number(next);
        let is_date = match nth {
            Some(_) if number > 10 => true,
            Some(_) if is_written => {
                start > at || is_led || self.last.is_some() || text.is_after(at, "for")
            }
            Some(_) if number > 3 => start > at || weekday.is_some(),
            Some(_) => {
                let follows_date = self.last.is_some_and(|last| last.day_of_month.is_some());
                let is_plain = is_led
                    || is_offered
                    || follows_date
                    || text.is_after(at, "due|starting|for|after");
                weekday.is_some() || start > at && is_plain
            }
            // "On the 22", but not the bus or "the 6 40".
            None => {
                (start > at && (is_led || is_offered && number > 12)
                    || weekday.is_some() && number > 12 && !text.joined(at).is_empty())
                    && is_written
                    && !is_number(next)
                    && !text.is_content_after(end)
            }
        };
        (is_date && !counts).then_some((this(None), end))
    }

    fn with_year(self, number: u32, month: i8, end: usize) -> (Written, usize) {
        let year = self.year(end);
        let written = Written { number, month: Some(month), year: year.map(|(year, _)| year) };
        (written, year.map_or(end, |(_, end)| end))
    }

    /// "2027", "twenty twenty seven", "next year", or the "eighty five" of a date of birth.
    pub(super) fn year(self, at: usize) -> Option<(i16, usize)> {
        let text = self.text;
        let start = text.past(at, "of");
        if let Some(end) = text.opens(start, "next|last year").filter(|_| text.goes_on(at)) {
            return Some((self.today?.year() + if text.at(start) == "next" { 1 } else { -1 }, end));
        }
        let year = number(text, start).filter(|it| text.goes_on(at) && it.value.fract() == 0.0)?;
        let is_last = text.joined(year.end).is_empty() || text.at(year.end) == "and";
        let is_clipped = text.gap(start).is_some_and(|gap| gap.ends_with(['\'', '’']));
        let is_spelled = !text.at(start).starts_with(|c: char| c.is_ascii_digit());
        let value = match year.value as i16 {
            _ if counts::has_unit(text, year.end) || text.at(start).contains(',') => return None,
            full @ 1901..2060 => full,
            short @ 0..40 if is_clipped => 2000 + short,
            short @ 40..100 if is_clipped || is_spelled && is_last => 1900 + short,
            _ => return None,
        };
        Some((value, year.end))
    }

    /// "2027-03-04", "12/30", "30.12.2026".
    fn numeric(self, at: usize, weekday: Option<Weekday>) -> Match {
        let text = self.text;
        // "On 4-19" was split as a range would be.
        let is_split = text.is_after(at, "on")
            && text.raw(at..at + 1) == text.raw(at + 2..at + 3)
            && text.at(at + 1) == "to"
            && text.raw(at..at + 1).contains('-')
            && !counts::has_unit(text, at + 3);
        let (word, end) =
            if is_split { (text.raw(at..at + 1), at + 3) } else { (text.at(at), at + 1) };
        let mark = word.chars().find(|c| !c.is_ascii_digit()).filter(|c| "/-.".contains(*c))?;
        let parts: Vec<_> = word.split(mark).collect();
        let small = |part: &str| part.parse::<i8>().ok().filter(|_| part.len() <= 2);
        let full = |part: &str| part.parse().ok().filter(|year| (1900..2100).contains(year));
        let read = |month: i8, number: i8, year| {
            let written = Written { number: number as u32, month: Some(month), year };
            self.resolve(written, weekday, at)
        };
        let (a, b, year) = match parts[..] {
            [year, month, number] if year.len() == 4 => {
                return Some((read(small(month)?, small(number)?, Some(full(year)?)), at + 1));
            }
            [a, b, year] if year.len() == 2 && mark == '/' => {
                let year = i16::from(small(year)?);
                (small(a)?, small(b)?, Some(year + if year < 40 { 2000 } else { 1900 }))
            }
            [a, b, year] => (small(a)?, small(b)?, Some(full(year)?)),
            [a, b] if mark == '/' || is_split => (small(a)?, small(b)?, None),
            _ => return None,
        };
        let is_led = weekday.is_some() || text.is_after(at, "on|by|until|from|before|after|for");
        let is_ratio = matches!(word, "24/7" | "1/2" | "1/3" | "2/3" | "1/4" | "3/4" | "10/10")
            || counts::has_unit(text, at + 1)
            || text.follows(at + 1, "of|off").is_some();
        if is_ratio && !is_led || word == "24/7" || a.min(b) > 12 || a.max(b) > 31 {
            return None;
        }
        let distance = |day: &Day| Some(day.date?.since(self.today?).ok()?.get_days().abs());
        let day = match (read(a, b, year), read(b, a, year).filter(|_| a != b)) {
            (Some(one), Some(other)) => distance(&one).zip(distance(&other)).and_then(|(x, y)| {
                let is_plain = x.min(y) <= SOON && x.max(y) > 2 * SOON;
                is_plain.then_some(if x < y { one } else { other })
            }),
            (one, other) => one.or(other),
        };
        Some((day, end))
    }

    /// The next such date from today, unless the year or the talk so far says otherwise.
    fn resolve(self, written: Written, weekday: Option<Weekday>, at: usize) -> Option<Day> {
        const LEAP_YEAR: i16 = 2024;
        let Written { month, year, .. } = written;
        let number = i8::try_from(written.number).ok()?;
        let given = Date::new(year.unwrap_or(LEAP_YEAR), month.unwrap_or(1), number).ok()?;
        let weekdays = weekday.map(Weekdays::only);
        let day = Day { month, day_of_month: Some(number), weekdays, ..Day::default() };
        let fits = |date: &Date| weekday.is_none_or(|weekday| weekday == date.weekday());
        if year.is_some() {
            let span = Some((given, given));
            return fits(&given).then_some(Day { date: Some(given), span, ..day });
        }
        let Some(today) = self.today else { return Some(day) };

        let in_month = |first: Date| {
            let is_named = month.is_none_or(|month| month == first.month());
            first.with().day(number).build().ok().filter(|_| is_named)
        };
        let dates =
            |step: i32| today.first_of_month().series(step.months()).take(14).filter_map(in_month);
        let mut coming = dates(1).filter(|&date| date >= today);
        let previous = dates(-1).find(|&date| date <= today);
        let named_month = self.last.filter(|last| last.month.is_some()).and_then(Day::first);
        let discussed =
            named_month.or(self.context.day).filter(|_| month.is_none()).and_then(|near| {
                // After "January 30th", "the 2nd" is in February, and the other way about.
                let is_close = self.last.is_none_or(|last| last.date.is_some());
                let shift = if is_close { (near.day() - number) / 22 } else { 0 };
                let first = near.first_of_month().checked_add(i32::from(shift).months());
                in_month(first.ok()?).filter(|&date| date >= today)
            });
        let is_recent = |date: &Date| {
            today.since(*date).is_ok_and(|ago| ago.get_days() <= 2 * SOON) && month.is_some()
                || lexicon::PAST.is_near_before(self.text, at, 8)
        };
        let candidates = [
            discussed,
            coming.next(),
            previous.filter(is_recent),
            coming.next().filter(|_| month.is_none()),
        ];
        let date = candidates.into_iter().flatten().find(fits)?;
        // "The 13th" may belong to whichever month is under discussion.
        let is_pinned = month.is_some() || weekday.is_some() || named_month.is_some();
        Some(Day {
            date: Some(date),
            span: is_pinned.then_some((date, date)),
            previous: previous.filter(fits).map(|date| (date, date)),
            ..day
        })
    }
}
