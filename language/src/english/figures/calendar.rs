//! Days: "Friday", "the 13th of March", "a week on Tuesday", "in three days".

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::lexicon;
use super::numbers::{below_hundred, number, ordinal};
use crate::english::text::Text;
use crate::value::{Day, Weekdays};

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

/// The day that the words from `at` name, and the index after them.
pub fn day(text: &Text, at: usize, today: Option<Date>) -> Option<(Day, usize)> {
    let (mut day, end) = on_weekday(text, at, today)
        .or_else(|| on_date(text, at, today))
        .or_else(|| from_today(text, at, today))
        .or_else(|| period(text, at, today))?;
    if day.spoken.is_empty() {
        day.spoken =
            text.words[at..end].iter().map(|word| proper(&word.text)).collect::<Vec<_>>().join(" ");
    }
    if let Some(date) = day.date {
        day.weekdays.get_or_insert(Weekdays::only(date.weekday()));
    }
    Some((day, end))
}

fn proper(word: &str) -> &str {
    let mut names = WEEKDAYS.iter().chain(&MONTHS);
    names.find(|name| abbreviates(word, name)).copied().unwrap_or(word)
}

fn abbreviates(word: &str, name: &str) -> bool {
    let word = word.strip_suffix("days").map_or(word, |_| &word[..word.len() - 1]);
    let is_usual = matches!(word, "tues" | "thur" | "thurs" | "sept") || word.len() == 3;
    word.eq_ignore_ascii_case(name)
        || is_usual && name.get(..word.len()).is_some_and(|head| head.eq_ignore_ascii_case(word))
}

pub fn weekday(text: &Text, at: usize) -> Option<Weekday> {
    let word = text.at(at);
    // "Sat" and "sun" are also ordinary words.
    let is_ordinary = matches!(word, "sat" | "sun" | "wed")
        && (matches!(
            text.before(at),
            "the" | "i" | "has" | "have" | "it" | "just" | "of" | "been"
        ) || text.is_name(at + 1) && month(text, at + 1).is_none());
    let index =
        WEEKDAYS.iter().position(|name| abbreviates(word, name)).filter(|_| !is_ordinary)?;
    Weekday::from_monday_zero_offset(index as i8).ok()
}

fn month(text: &Text, at: usize) -> Option<i8> {
    MONTHS.iter().position(|name| abbreviates(text.at(at), name)).map(|index| index as i8 + 1)
}

fn on_weekday(text: &Text, at: usize, today: Option<Date>) -> Option<(Day, usize)> {
    let week_on = text.skip_any(at, &["a week on", "a week from", "week on", "week from"]);
    let next_week = text.skip_any(at, &["next week on", "next week"]);
    let next = text.skip(at, "next");
    let this = text.skip_any(at, &["this coming", "this", "coming"]);
    let name = week_on.or(next_week).or(next).or(this).unwrap_or(at);
    let weekday = weekday(text, name)?;
    let weekdays = Some(Weekdays::only(weekday));

    if let Some((day, end)) = on_date(text, name + 1, today).or_else(|| {
        let start = name + 1 + usize::from(text.at(name + 1) == "the");
        let (number, end) = ordinal(text, start).filter(|_| text.at(name + 1) != "first")?;
        Some((dated(None, number, None, today)?, end))
    }) {
        return Some((Day { weekdays: weekdays.filter(|_| day.date.is_none()), ..day }, end));
    }
    if let Some(last) = text.skip_any(name + 1, &["through", "thru", "to"])
        && let Some(last_day) = self::weekday(text, last)
        && (text.at(name + 1) != "to" || !lexicon::MOVING.is_near_before(text, at, 10))
    {
        let weekdays = Some(Weekdays::range(weekday, last_day));
        return Some((Day { weekdays, ..Day::default() }, last + 1));
    }

    let then_next = text.skip_any(name + 1, &["next week", "of next week"]);
    let then_this = text.skip_any(name + 1, &["this week", "of this week"]);
    let then_week = text.skip_any(name + 1, &["week", "after next"]);
    let end = then_next.or(then_this).or(then_week).unwrap_or(name + 1);
    let ahead = |today: Date| i32::from(weekday.since(today.weekday()));
    let in_next_week = |today: Date| {
        7 + i32::from(weekday.to_monday_zero_offset() - today.weekday().to_monday_zero_offset())
    };
    let date = |days: &dyn Fn(Date) -> i32| today.and_then(|today| plus(today, days(today)));
    let pinned = |date: Option<Date>| (date, date.zip(date));
    let (week, (date, span)) = if week_on.or(then_week).is_some() {
        (Some(1), pinned(date(&|today| ahead(today) + 7)))
    } else if next_week.or(then_next).is_some() {
        (Some(1), pinned(date(&in_next_week)))
    } else if next.is_some() {
        // People differ on whether "next Friday" is the coming one, so either will match.
        let coming = date(&|today| (ahead(today) + 6) % 7 + 1);
        (None, (date(&in_next_week), coming.zip(date(&in_next_week))))
    } else if this.or(then_this).is_some() {
        (Some(0), pinned(date(&ahead)))
    } else {
        (None, (date(&ahead), None))
    };
    Some((Day { date, span, weekdays, week, ..Day::default() }, end))
}

fn on_date(text: &Text, at: usize, today: Option<Date>) -> Option<(Day, usize)> {
    if let Some(date) = text.at(at).parse::<Date>().ok().filter(|_| text.at(at).len() == 10) {
        return Some((
            dated(Some(date.month()), date.day() as u32, Some(date.year()), today)?,
            at + 1,
        ));
    }
    if let Some((month, number)) =
        slashed(text.at(at)).filter(|_| text.joined(at + 1).is_empty() || !text.is_name(at + 1))
    {
        return Some((dated(Some(month), number, None, today)?, at + 1));
    }
    let day_number = |at| ordinal(text, at).or_else(|| below_hundred(text, at));
    let with_year = |month, number, end| {
        let year = self::number(text, end).filter(|year| (1900.0..2100.0).contains(&year.value));
        let day = dated(Some(month), number, year.map(|year| year.value as i16), today)?;
        Some((day, year.map_or(end, |year| year.end)))
    };
    if let Some(month) = month(text, at) {
        let (number, end) = day_number(at + 1 + usize::from(text.joined(at + 1) == "the"))?;
        let is_hour = matches!(text.joined(end), "am" | "pm" | "oclock");
        return with_year(month, number, end)
            .filter(|_| !is_hour && !text.joined(at + 1).is_empty());
    }

    let start = at + usize::from(text.at(at) == "the");
    let (number, end) = day_number(start)?;
    let is_ordinal = ordinal(text, start).is_some();
    let name = end + usize::from(text.joined(end) == "of");
    if let Some(month) = month(text, name).filter(|_| !text.joined(name).is_empty()) {
        let is_verb = text.at(name) == "may" && matches!(text.at(name + 1), "i" | "be" | "we");
        let starts_date = day_number(name + 1).is_some_and(|(_, after)| {
            !is_ordinal && !matches!(text.at(after), "am" | "pm") && text.at(name + 1).len() <= 2
        });
        return with_year(month, number, name + 1).filter(|_| !is_verb && !starts_date);
    }
    if !is_ordinal {
        return None;
    }
    if let Some(end) = text.skip_any(name, &["this month", "the month"]) {
        return Some((dated(None, number, None, today)?, end));
    }
    if let Some(end) = text.skip(name, "next month") {
        let month = today.map(|today| today.month() % 12 + 1);
        return Some((dated(month, number, None, today)?, end));
    }
    // "The first" is a date unless it counts something: "the first floor", "the second one".
    let next = text.joined(end);
    let goes_on = lexicon::GLUE.covers(text, end) || super::numbers::is_number(next) && number > 3;
    let counts = !next.is_empty() && (!goes_on || next == "one" || next == "of");
    let is_word = !text.at(start).starts_with(|c: char| c.is_ascii_digit());
    let is_introduced = start > at || !is_word && matches!(text.before(at), "on" | "for" | "from");
    let is_doubtful =
        is_word && number <= 3 && !matches!(text.before(at), "on" | "until" | "by" | "from");
    (is_introduced && !counts && !is_doubtful).then_some((dated(None, number, None, today)?, end))
}

/// The month and day of "12/30" or "30/12". Countries differ on "3/4", so that is not read.
fn slashed(word: &str) -> Option<(i8, u32)> {
    let mut parts = word.split('/').map(str::parse::<i8>);
    match (parts.next()?.ok()?, parts.next()?.ok()?) {
        (24, 7) => None,
        (month @ 1..=12, day @ 13..) | (day @ 13.., month @ 1..=12) => Some((month, day as u32)),
        _ => None,
    }
}

/// The next such date from today, unless the year is given.
fn dated(month: Option<i8>, number: u32, year: Option<i16>, today: Option<Date>) -> Option<Day> {
    let number = i8::try_from(number).ok().filter(|number| (1..=31).contains(number))?;
    let upcoming = |today: Date| {
        let months = today.first_of_month().series(1.month()).take(13);
        (months.filter(|first| month.is_none_or(|month| month == first.month())))
            .filter_map(|first| Date::new(first.year(), first.month(), number).ok())
            .find(|&date| date >= today)
    };
    let date = match year.zip(month) {
        Some((year, month)) => Date::new(year, month, number).ok(),
        None => today.and_then(upcoming),
    };
    // "The 13th" may belong to whichever month is under discussion.
    let span = date.zip(date).filter(|_| month.is_some());
    Some(Day { date, span, month, day_of_month: Some(number), ..Day::default() })
}

fn from_today(text: &Text, at: usize, today: Option<Date>) -> Option<(Day, usize)> {
    const NAMED: [(&str, i32); 10] = [
        ("the day after tomorrow", 2),
        ("day after tomorrow", 2),
        ("a week today", 7),
        ("a week from today", 7),
        ("a week tomorrow", 8),
        ("a week from tomorrow", 8),
        ("tomorrow", 1),
        ("tmrw", 1),
        ("today", 0),
        ("tonight", 0),
    ];
    let named = NAMED.iter().find_map(|&(phrase, days)| Some((days, text.skip(at, phrase)?)));
    let is_part_of_today =
        text.at(at) == "this" && matches!(text.at(at + 1), "morning" | "afternoon" | "evening");
    let (days, end) =
        named.or(is_part_of_today.then_some((0, at + 1))).or_else(|| counted(text, at))?;
    let date = today.and_then(|today| plus(today, days));
    let spoken = if is_part_of_today { "today".to_owned() } else { String::new() };
    let day = Day {
        date,
        span: date.zip(date),
        days_ahead: Some((days, days)),
        spoken,
        ..Day::default()
    };
    Some((day, end))
}

/// "In three days", "two weeks from now".
fn counted(text: &Text, at: usize) -> Option<(i32, usize)> {
    let start = text.skip_any(at, &["in about", "in", "within", "for another"]);
    let first = start.unwrap_or(at);
    let (count, unit) =
        below_hundred(text, first).or((text.at(first) == "a").then_some((1, first + 1)))?;
    let days = match text.joined(unit) {
        "day" | "days" => 1,
        "week" | "weeks" => 7,
        "fortnight" => 14,
        _ => return None,
    };
    let after = text.skip_any(unit + 1, &["from now", "from today", "out", "away"]);
    start.or(after).map(|_| (count as i32 * days, after.unwrap_or(unit + 1)))
}

fn period(text: &Text, at: usize, today: Option<Date>) -> Option<(Day, usize)> {
    let week = match text.at(at) {
        "this" => Some(0),
        "next" => Some(1),
        _ => None,
    };
    if text.before(at) == "that" {
        return None;
    }
    let noun = at + usize::from(week.is_some());
    let (weekdays, week, end) = match text.at(noun) {
        "weekend" | "weekends" => (Some(Weekdays::WEEKEND), week, noun + 1),
        "weekday" | "weekdays" => (Some(Weekdays::WORKING), week, noun + 1),
        "week" if week.is_some() => (None, week, noun + 1),
        "week" => (None, Some(2), text.skip(noun + 1, "after next")?),
        "month" => {
            let first =
                today.and_then(|today| today.first_of_month().checked_add(week?.months()).ok());
            let span = first.map(|first| (first, first.last_of_month()));
            let week = Some(week? * 4).filter(|&week| week > 0);
            return Some((Day { span, week, ..Day::default() }, noun + 1));
        }
        _ if matches!(
            text.before(at),
            "in" | "into" | "until" | "till" | "is" | "be" | "early" | "late" | "mid" | "of"
        ) && (text.at(at).len() > 3 || text.is_name(at)) =>
        {
            let month = Some(month(text, at)?);
            let last = dated(month, 28, None, today)?.date;
            let span = last.map(|last| (last.first_of_month(), last.last_of_month()));
            return Some((Day { month, span, ..Day::default() }, at + 1));
        }
        _ => return None,
    };
    let span = today.zip(week).and_then(|(today, week)| {
        let monday = i32::from(7 * week - today.weekday().to_monday_zero_offset());
        plus(today, monday).zip(plus(today, monday + 6))
    });
    let days_ahead = week.map(|week| (i32::from(7 * week - 6).max(0), i32::from(7 * week + 6)));
    Some((Day { weekdays, week, span, days_ahead, ..Day::default() }, end))
}

fn plus(date: Date, days: i32) -> Option<Date> {
    date.checked_add(days.days()).ok()
}
