//! Days counted from another: "tomorrow", "in ten days", "two weeks from Friday".

use super::{Calendar, Match, weekday};
use crate::english::figures::durations::{self, Duration};
use crate::english::figures::lexicon;
use crate::value::{Day, Unit};

const NAMED: [(&str, i32); 4] = [
    ("today|tonight|tonite, same day", 0),
    ("tomorrow|tmrw|tmr|tomoz|tomorow|tommorow|tommorrow|overnight, next day", 1),
    ("yesterday, last night", -1),
    ("day after next, day after", 2),
];
const END_OF_DAY: &str = "close of business|play, end of the business|working day, end of the day,
    end of business|working day, end of day|business|play, eod|cob";

impl Calendar<'_> {
    pub(super) fn named(self, at: usize) -> Match {
        let text = self.text;
        let today = |end| {
            let day = Day { spoken: "today".to_owned(), ..self.ahead(0, &Unit::Days) };
            Some((Some(day), end))
        };
        if text.opens(at, "this morning|afternoon|evening|arvo|lunchtime").is_some() {
            return today(at + 1);
        }
        if let Some(end) = text.opens(text.opens(at, "the").unwrap_or(at), END_OF_DAY) {
            let other = self.inner(text.past(end, "on")).filter(|_| text.goes_on(end));
            let is_idiom = text.is_after(at, "at") || text.is_after(at, "the");
            return other.or_else(|| today(end).filter(|_| !is_idiom));
        }
        if let Some(end) = text.opens(at, "this time next week") {
            return Some((Some(self.ahead(1, &Unit::Weeks)), end));
        }
        if let Some(end) = text.opens(at, "next business|working day") {
            return Some((Some(self.ahead(1, &Unit::BusinessDays)), end));
        }
        let (days, end) =
            NAMED.iter().find_map(|&(words, days)| Some((days, text.opens(at, words)?)))?;
        let is_other = match text.at(at) {
            "same" | "next" | "last" => text.is_after(at, "the|that|your|our|my"),
            "overnight" => {
                lexicon::STAY.has(text.joined(end)) || lexicon::STAY.is_near_before(text, at, 3)
            }
            // In Indian usage "day after" is the day after tomorrow.
            "day" => end == at + 2 && (!text.is_after(at, "or") || !text.joined(end).is_empty()),
            _ => false,
        };
        let week = text.follows(end, "week").filter(|_| days == 0 || days == 1);
        let days = days + week.map_or(0, |_| 7);
        (!is_other).then(|| (Some(self.ahead(days, &Unit::Days)), week.unwrap_or(end)))
    }

    pub(super) fn offset(self, at: usize) -> Match {
        let text = self.text;
        let lead = text.opens(at, "in|within|inside, for another");
        let hedged = lead.map(|start| {
            let start =
                text.past(start, "about|around|roughly|approximately|under|like|maybe|just");
            text.past(start, "the next, the coming, another")
        });
        let start = hedged.unwrap_or(at);
        if let Some(end) = lead.and_then(|start| text.follows(start, "the hour, the next hour")) {
            return Some((Some(self.ahead(0, &Unit::Days)), end));
        }
        let implied = text.opens(start, "week|fortnight on|from").or_else(|| {
            text.opens(start, "day|week|fortnight|month")
                .filter(|_| text.is_after(start, "next") && start > at)
        });
        let Duration { count, unit, end } = match implied {
            Some(_) => durations::one(text, start)?,
            None => durations::read(text, start)?,
        };
        let count = count.and_then(|count| i32::try_from(count).ok());
        if unit == Unit::Nights || text.follows(end, durations::NOTICE).is_some() {
            return None;
        }
        let from_today = |sign: i32, end| Some((count.map(|it| self.ahead(sign * it, &unit)), end));
        if let Some(end) = text.follows(end, "ago") {
            return from_today(-1, end);
        }
        if let Some(end) = text.follows(end, "from now, is time, time") {
            return from_today(1, end);
        }
        if let Some(found) = self.counted_from(start, count, &unit, end) {
            return Some(found);
        }
        // "Within 30 days of purchase" counts from a day that was not said.
        let is_anchored = text.follows(end, "of|from|after|before|prior").is_some();
        let is_long = !matches!(unit, Unit::Minutes | Unit::Hours);
        let away = text.follows(end, "out|away").filter(|_| is_long && text.at(end + 1) != "of");
        let is_delay = match lead {
            // "The first in six years", "in a minute".
            Some(_) => {
                !lexicon::LOOKING_BACK.is_near_before(text, at, 5)
                    && (unit != Unit::Minutes || count.is_some_and(|count| count > 1))
            }
            None => {
                away.is_some() || unit == Unit::BusinessDays && !text.is_after(at, "been|last|past")
            }
        };
        from_today(1, away.unwrap_or(end)).filter(|_| is_delay && !is_anchored)
    }

    /// "Two weeks from Friday", "a week on Tuesday", "a week today".
    fn counted_from(self, start: usize, count: Option<i32>, unit: &Unit, end: usize) -> Match {
        let text = self.text;
        let is_weeks = *unit == Unit::Weeks && !text.is_after(start, "for|once|twice|times|days");
        let is_named =
            |at| weekday(text, at).is_some() || text.opens(at, "today|tomorrow").is_some();
        let implied = Some(text.past(end, "on|this")).filter(|&at| is_weeks && is_named(at));
        // "For three days from Monday" is a stay.
        let link = text.follows(end, "from|after|before").filter(|_| !text.is_after(start, "for"));
        let from = link.or(implied).filter(|&at| !text.joined(at).is_empty())?;
        let (day, after) =
            self.inner(from).filter(|(day, _)| day.as_ref().is_none_or(Day::is_single))?;
        let sign = if text.at(end) == "before" { -1 } else { 1 };
        let day = day.zip(count).and_then(|(day, count)| {
            let shifted = day.date.and_then(|date| unit.after(sign * count, date));
            let weekdays = day.weekdays.filter(|_| *unit == Unit::Weeks);
            let week = weekdays.and_then(|_| i8::try_from(sign * count).ok());
            let days_ahead = day
                .days_ahead
                .zip(days(sign * count, unit))
                .map(|((from, _), days)| (from + days, from + days));
            let is_known = shifted.is_some() || self.today.is_none();
            is_known.then(|| Day { weekdays, week, days_ahead, ..Day::on(shifted) })
        });
        Some((day, after))
    }

    fn ahead(self, count: i32, unit: &Unit) -> Day {
        let date = self.today.and_then(|today| unit.after(count, today));
        let counted = || Some(date?.since(self.today?).ok()?.get_days());
        Day {
            days_ahead: days(count, unit).or_else(counted).map(|days| (days, days)),
            ..Day::on(date)
        }
    }
}

/// The length in days, where that does not depend on the date.
fn days(count: i32, unit: &Unit) -> Option<i32> {
    match unit {
        Unit::Minutes => Some(count / (24 * 60)),
        Unit::Hours => Some(count / 24),
        Unit::Days => Some(count),
        Unit::Weeks => count.checked_mul(7),
        _ => None,
    }
}
