//! Times of day: "7:30 pm", "half past seven", "between two and four", "the morning".

use super::numbers::{below_hundred, number};
use super::{Context, calendar, counts, lexicon, zones};
use crate::english::text::{Pause, Text};
use crate::value::{Clock, Kind, Value};

const NOON: u16 = 12 * 60;
const DAY: u16 = 24 * 60;
pub const PARTS_OF_DAY: [(&str, Clock); 4] = [
    ("morning", Clock::between(5 * 60, NOON - 1)),
    ("afternoon", Clock::between(NOON, 17 * 60)),
    ("evening", Clock::between(17 * 60, 24 * 60 - 1)),
    ("lunchtime", Clock::between(11 * 60 + 30, 14 * 60 + 30)),
];

/// A time as said, before morning or evening is settled.
#[derive(Clone, Copy)]
struct Said {
    minutes: u16,
    /// The hour that was named, which "ten to twelve" falls short of.
    hour: u16,
    /// It has "pm", or is on the 24-hour clock.
    settled: bool,
    /// Only a time is written this way, unlike "seven thirty".
    evident: bool,
    end: usize,
}

/// A time that could be nothing else, and the index after it.
pub fn evident_time(text: &Text, at: usize, context: &Context) -> Option<(Value, usize)> {
    let single = || {
        let said = said(text, at)?;
        let is_zoned = zones::zone(text, said.end).is_some()
            || text.follows(said.end, "your|local time").is_some();
        (said.evident || is_zoned)
            .then(|| (Clock::at(settle(said, anchor(text, at, context))), said.end))
    };
    let Some((clock, end)) = window(text, at, context).or_else(single) else {
        return unreadable(text, at).map(|end| (Value::Unread(Kind::Time), end));
    };
    let zone = zones::zone(text, end);
    let clock = Clock { zone: zone.map(|(zone, _)| zone), ..clock };
    Some((Value::Time(clock), zone.map_or(end, |(_, end)| end)))
}

/// A bare number read as a time, if it can be one.
pub fn possible_time(text: &Text, at: usize, context: &Context) -> Option<(Clock, usize)> {
    said(text, at).map(|said| (Clock::at(settle(said, anchor(text, at, context))), said.end))
}

pub fn part_of_day(text: &Text, at: usize) -> Option<Clock> {
    let names_a_day =
        || at > 0 && (text.at(at - 1) == "tomorrow" || calendar::weekday(text, at - 1).is_some());
    let word = match text.at(at) {
        "night" if names_a_day() => "evening",
        "arvo" => "afternoon",
        word => word.strip_suffix('s').unwrap_or(word),
    };
    let &(_, clock) = PARTS_OF_DAY.iter().find(|(name, _)| *name == word)?;
    // "Morning, how can I help?"
    let hails = text.words[at].pause == Pause::Stop
        && word == text.at(at)
        && text
            .follows(at + 1, "is|would|works|suits|only|please|or|if|of|on|appointment|slot")
            .is_none()
        && at + 1 < text.words.len();
    (!hails && !lexicon::GREETING.covers(text, at)).then_some(clock)
}

/// Minutes with no hour ("ten till"), or a time that no clock shows.
fn unreadable(text: &Text, at: usize) -> Option<usize> {
    let hourless =
        text.opens(at, "quarter|half|five|ten|twenty past, quarter|ten till|til, quarter to|after");
    let hourless = hourless.filter(|&end| {
        text.joined(end).is_empty()
            || text.follows(end, "if|or|then|is|would|works|okay|and").is_some()
    });
    let impossible = || text.follows(number(text, at)?.end, "pm|oclock");
    hourless.or_else(impossible).or(is_written(text.at(at)).then_some(at + 1))
}

fn window(text: &Text, at: usize, context: &Context) -> Option<(Clock, usize)> {
    let between = text.skip(at, "between");
    let start = between.unwrap_or(at);
    let from = said(text, start)?;
    let link =
        if between.is_some() { text.follows(from.end, "and") } else { text.range_link(from.end) };
    let to = said(text, link?)?;
    let is_move = between.is_none() && lexicon::MOVING.is_near_before(text, at, 10);
    let is_led = between.is_some()
        || text.opens(from.end, "till|til|until").is_some()
        || lexicon::HOURS.is_near_before(text, at, 6);
    let is_hours = (context.scheduling || is_led)
        && !counts::has_unit(text, to.end)
        && !lexicon::PRICE.is_near_before(text, at, 4)
        && (context.scheduling || [start, link?].iter().all(|&at| !is_run_together(text, at)));
    if is_move || !(to.evident || from.evident || is_hours) {
        return None;
    }
    let anchor = anchor(text, at, context);
    let mut last = settle(to, anchor);
    // "Seven to nine pm" ends in the half of the day that it began in, if it can.
    let same_half = Anchor::Within(Clock::between(last - last % NOON, last));
    let mut first = settle(from, if to.settled { Some(same_half) } else { anchor });
    if last == 0 {
        last = DAY - 1;
    }
    if first >= last && !from.settled && first >= NOON {
        first -= NOON;
    } else if first >= last && !to.settled && last < NOON {
        last += NOON;
    }
    // "Open eight to nine" is a long day, and so is "seven to eight".
    if lexicon::OPENING.is_near_before(text, at, 6) && last.abs_diff(first) <= 3 * 60 {
        if first >= NOON + 5 * 60 && !from.settled {
            first -= NOON;
        } else if last < NOON && !to.settled {
            last += NOON;
        }
    }
    (first < last).then_some((Clock::between(first, last), to.end))
}

/// "14:30" or "14h30".
pub fn is_written(word: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|c| c.is_ascii_digit());
    word.split_once([':', 'h']).is_some_and(|(hour, minute)| {
        matches!((hour.len(), minute.len()), (1 | 2, 2)) && is_digits(hour) && is_digits(minute)
    })
}

/// "730" for 7:30, or "eight hundred" for 08:00.
pub fn is_run_together(text: &Text, at: usize) -> bool {
    number(text, at).is_some_and(|number| number.halves.is_none() && number.value >= 100.0)
}

fn said(text: &Text, at: usize) -> Option<Said> {
    let mut said = military(text, at).or_else(|| relative(text, at)).or_else(|| plain(text, at))?;
    if let Some(end) = text.follows(said.end, "oclock, o clock") {
        said = Said { evident: true, end, ..said };
    }
    if said.hour % 12 <= 3 && !said.settled && text.joined(said.end) == "tonight" {
        let minutes = (said.minutes + DAY - said.hour / 12 * NOON) % DAY;
        return Some(Said { minutes, settled: true, ..said });
    }
    let morning = text.follows(said.end, "am, a m, ay em, in the morning");
    let night = text.follows(said.end, "in the night, at night");
    let evening = text.follows(said.end, "pm, p m, pee em, in the afternoon|evening|arvo");
    let Some(end) = morning.or(night).or(evening) else { return Some(said) };
    // The half of the day belongs to the hour that was named: "ten to twelve pm" is 11:50 am.
    let hour = said.hour % 12 * 60;
    let is_late = evening.is_some() || night.is_some() && hour >= 5 * 60;
    let shift = (DAY + hour + if is_late { NOON } else { 0 } - said.hour * 60) % DAY;
    let minutes = if said.hour > 12 { said.minutes } else { (said.minutes + shift) % DAY };
    Some(Said { minutes, settled: true, evident: true, end, ..said })
}

/// "Sixteen hundred hours", "oh eight thirty", "0800".
fn military(text: &Text, at: usize) -> Option<Said> {
    let zero = text.opens(at, "oh|zero|o").filter(|&next| !text.joined(next).is_empty());
    let number = number(text, zero.unwrap_or(at)).filter(|it| it.value.fract() == 0.0)?;
    let value = number.value as u32;
    let (hour, minute) = (value / 100, value % 100);
    let hours = text.follows(number.end, "hours|hrs|h");
    let is_padded = text.at(at).len() == 4 && text.at(at).starts_with('0') && minute % 5 == 0;
    let is_time = match zero {
        Some(_) => (5..10).contains(&hour) && minute % 5 == 0 || hours.is_some() && hour > 0,
        None => is_padded && hour > 0 || hours.is_some() && hour >= 6,
    };
    let is_time = is_time && hour < 24 && minute < 60;
    (is_time && (hours.is_some() || !counts::has_unit(text, number.end))).then(|| Said {
        minutes: (hour * 60 + minute) as u16,
        hour: hour as u16,
        settled: true,
        evident: true,
        end: hours.unwrap_or(number.end),
    })
}

/// "Half past seven", "ten to four", "quarter of three", "half seven".
fn relative(text: &Text, at: usize) -> Option<Said> {
    let start = text.opens(at, "a quarter").map_or(at, |_| at + 1);
    let is_fraction = matches!(text.at(start), "half" | "quarter");
    let (minutes, link) = match text.at(start) {
        "half" => (30, start + 1),
        "quarter" => (15, start + 1),
        _ => below_hundred(text, start).filter(|(minutes, _)| (1..60).contains(minutes))?,
    };
    let unit = text.follows(link, "minutes|minute|mins|min");
    let link = unit.unwrap_or(link);
    let (is_past, hour_at) = match text.joined(link) {
        "past" => (true, link + 1),
        "after" if minutes < 30 => (true, link + 1),
        "to" | "till" | "til" | "of" | "before" if minutes < 30 => (false, link + 1),
        word if text.at(start) == "half" && !word.is_empty() => (true, link),
        _ => return None,
    };
    let (hour, end) = match text.at(hour_at) {
        "noon" | "midday" => (12, hour_at + 1),
        "midnight" => (0, hour_at + 1),
        _ => number(text, hour_at)
            .and_then(|it| Some((it.whole().filter(|it| (1..=12).contains(it))?, it.end)))?,
    };
    let is_plain = is_fraction || unit.is_some() || text.at(link) == "past";
    // "Ten to twelve" is as likely a range, of hours or of anything else.
    let is_point = text.is_after(at, "at|by|about|around|until|till|for");
    let is_range = text.is_after(at, "from|between")
        || text.raw(link..link + 1).contains('-')
        || !is_point && lexicon::HOURS.is_near_before(text, at, 6)
        || !is_point && minutes <= 10 && (1..=3).contains(&((hour + 24 - minutes) % 12))
        || !is_point && minutes == 5 && hour == 9;
    let is_usual = minutes % 5 == 0
        && (is_past || !is_range)
        && (text.at(link) != "of" || is_point || minutes > hour);
    if !is_plain && !is_usual || counts::is_quantity(text, end) {
        return None;
    }
    let from_midnight = if is_past { hour * 60 + minutes } else { hour * 60 + 24 * 60 - minutes };
    Some(Said {
        minutes: from_midnight as u16 % DAY,
        hour: hour as u16,
        settled: number(text, hour_at).is_none(),
        evident: is_plain
            || is_past
            || minutes >= hour
            || text.joined(end).is_empty() && hour >= 10
            || is_point && text.is_after(at, "at"),
        end,
    })
}

fn plain(text: &Text, at: usize) -> Option<Said> {
    let word = text.at(at);
    let named = |hour, end| Said { minutes: hour * 60, hour, settled: true, evident: true, end };
    if let Some(end) = text.opens(at, "noon|midday, 12|twelve|12:00 noon|midday") {
        return Some(named(12, end));
    }
    if let Some(end) = text.opens(at, "midnight, 12|twelve|12:00 midnight") {
        return Some(named(0, end));
    }
    let (hour, minute, evident, end) = if let Some((hour, minute)) =
        word.split_once([':', 'h']).filter(|_| word.starts_with(|c: char| c.is_ascii_digit()))
    {
        (hour.parse().ok()?, minute.get(..2)?.parse().ok()?, true, at + 1)
    } else {
        let number = number(text, at)?;
        let is_short = word.len() <= 4 && number.end == at + 1;
        let (hour, minute) = match (number.halves, number.whole()) {
            (Some(halves), _) => halves,
            (None, Some(hour @ 1..=12)) => (hour, 0),
            (None, Some(hour @ 13..24)) if text.joined(number.end) == "oclock" => (hour, 0),
            (None, Some(run @ 100..=1259)) if run % 5 == 0 && is_short => (run / 100, run % 100),
            (None, Some(run @ 1300..2400)) if run % 5 == 0 => (run / 100, run % 100),
            _ => return None,
        };
        (hour, minute, false, number.end)
    };
    (hour < 24 && minute < 60).then(|| Said {
        minutes: (hour * 60 + minute) as u16,
        hour: hour as u16,
        settled: hour > 12 || word.starts_with('0'),
        evident,
        end,
    })
}

/// What settles whether "eight" is morning or evening.
#[derive(Clone, Copy)]
enum Anchor {
    /// A part of the day named in the sentence.
    Within(Clock),
    /// A time under discussion.
    Near(u16),
}

fn anchor(text: &Text, at: usize, context: &Context) -> Option<Anchor> {
    let part = |index: usize| match text.at(index) {
        "tonight" | "dinner" | "night" => Some(Clock::between(17 * 60, DAY - 1)),
        "table" | "restaurant" | "bar" | "supper" => Some(Clock::between(17 * 60, 21 * 60 + 45)),
        "breakfast" => Some(Clock::between(5 * 60, 11 * 60)),
        "morning" if part_of_day(text, index).is_some() => Some(Clock::between(3 * 60, NOON)),
        _ => part_of_day(text, index),
    };
    let after = (at + 1..at + 6).take_while(|&index| text.goes_on(index));
    let parts = text.lead(at, 10).chain(after).filter_map(|it| Some((it.abs_diff(at), part(it)?)));
    // Four is in the morning only if that is said right beside it.
    let nearest = parts.min_by_key(|&(distance, _)| distance).map(|(distance, part)| {
        Anchor::Within(if distance > 3 {
            Clock { from: part.from.max(6 * 60), ..part }
        } else {
            part
        })
    });
    nearest.or(context.time.map(Anchor::Near))
}

/// Working hours, unless the anchor favours the other reading.
fn settle(said: Said, anchor: Option<Anchor>) -> u16 {
    const FIRST_WORKING_MINUTE: u16 = 7 * 60 + 45;
    if said.settled {
        return said.minutes;
    }
    let morning = said.minutes % NOON;
    let (usual, other) = match morning < FIRST_WORKING_MINUTE {
        true => (morning + NOON, morning),
        false => (morning, morning + NOON),
    };
    let is_other = match anchor {
        Some(Anchor::Within(part)) => (part.from..=part.to).contains(&other),
        Some(Anchor::Near(time)) if other < 7 * 60 => time.abs_diff(other) <= 90,
        Some(Anchor::Near(time)) => time.abs_diff(other) <= 3 * 60,
        None => false,
    };
    if is_other { other } else { usual }
}
