//! Times of day: "7:30 pm", "half past seven", "between two and four", "the morning".

use super::Context;
use super::calendar;
use super::lexicon;
use super::numbers::{below_hundred, number};
use crate::english::text::{Pause, Text};
use crate::value::Clock;

const NOON: u16 = 12 * 60;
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
    /// It has "pm", or is on the 24-hour clock.
    settled: bool,
    /// Only a time is written this way, unlike "seven thirty".
    evident: bool,
    end: usize,
}

/// A time that could be nothing else, and the index after it.
pub fn evident_time(text: &Text, at: usize, context: &Context) -> Option<(Clock, usize)> {
    window(text, at, context).or_else(|| {
        let said = said(text, at).filter(|said| said.evident)?;
        Some((Clock::at(settle(said, anchor(text, at, context))), said.end))
    })
}

/// A bare number read as a time, if it can be one.
pub fn possible_time(text: &Text, at: usize, context: &Context) -> Option<(Clock, usize)> {
    said(text, at).map(|said| (Clock::at(settle(said, anchor(text, at, context))), said.end))
}

pub fn part_of_day(text: &Text, at: usize) -> Option<Clock> {
    let names_a_day =
        at > 0 && (text.at(at - 1) == "tomorrow" || calendar::weekday(text, at - 1).is_some());
    let word = match text.at(at) {
        "night" if names_a_day => "evening",
        word => word.strip_suffix('s').unwrap_or(word),
    };
    let part = PARTS_OF_DAY.iter().find(|(name, _)| *name == word);
    part.map(|&(_, clock)| clock)
        .filter(|_| !lexicon::GREETING.covers(text, at) && text.stretch(at, Pause::Comma) != (0..1))
}

fn window(text: &Text, at: usize, context: &Context) -> Option<(Clock, usize)> {
    let between = text.skip(at, "between");
    let from = said(text, between.unwrap_or(at))?;
    let links: &[&str] = if between.is_some() { &["and"] } else { &["to", "till", "until"] };
    let to = said(text, text.skip_any(from.end, links)?)?;
    let is_move = between.is_none() && lexicon::MOVING.is_near_before(text, at, 10);
    let is_ten_to_four = between.is_none() && said(text, at).is_some_and(|said| said.end >= to.end);
    let is_time =
        to.evident || from.evident || context.scheduling && !text.is_content_after(to.end);
    if is_move || is_ten_to_four || !is_time {
        return None;
    }
    let anchor = anchor(text, at, context);
    let mut last = settle(to, anchor);
    let mut first = settle(from, if to.settled { Some(last) } else { anchor });
    if first > last && !from.settled && first >= NOON {
        first -= NOON;
    } else if first > last && !to.settled && last < NOON {
        last += NOON;
    }
    (first < last).then_some((Clock::between(first, last), to.end))
}

fn said(text: &Text, at: usize) -> Option<Said> {
    let mut said = relative(text, at).or_else(|| plain(text, at))?;
    if let Some(end) = text.skip_any(said.end, &["oclock", "o clock"]) {
        said = Said { evident: true, end, ..said };
    }
    let evening = ["pm", "p m", "in the afternoon", "in the evening", "in the night", "at night"];
    let morning = text.skip_any(said.end, &["am", "a m", "in the morning"]);
    let evening = text.skip_any(said.end, &evening);
    let Some(end) = morning.or(evening).filter(|_| !text.joined(said.end).is_empty()) else {
        return Some(said);
    };
    let minutes = said.minutes % NOON + if evening.is_some() { NOON } else { 0 };
    // "A quarter to twelve in the afternoon" is still before noon.
    let is_before_noon = said.minutes / 60 == 11 && text.at(end - 1) == "afternoon";
    let minutes = if is_before_noon { said.minutes } else { minutes };
    Some(Said { minutes, settled: true, evident: true, end })
}

/// "Half past seven", "ten to four", "half seven".
fn relative(text: &Text, at: usize) -> Option<Said> {
    let (minutes, link) = match text.at(at) {
        "half" => (30, at + 1),
        "quarter" => (15, at + 1),
        _ => below_hundred(text, at).filter(|(minutes, _)| [5, 10, 20, 25].contains(minutes))?,
    };
    let link = text.skip(link, "minutes").unwrap_or(link);
    let is_fraction = matches!(text.at(at), "half" | "quarter");
    let (is_past, hour_at) = match text.joined(link) {
        "past" | "after" => (true, link + 1),
        "to" | "till" => (false, link + 1),
        _ if minutes == 30 => (true, link),
        _ => return None,
    };
    let (hour, end) = match text.at(hour_at) {
        "noon" => (12, hour_at + 1),
        _ => below_hundred(text, hour_at).filter(|(hour, _)| (1..=12).contains(hour))?,
    };
    // "Five to seven" is as likely a range, of hours or of anything else.
    let is_range = !is_past && !is_fraction && text.before(at) != "at" && minutes < 20;
    let minutes = if is_past { hour * 60 + minutes } else { hour * 60 - minutes };
    let evident = is_fraction || is_past;
    (!is_range).then_some(Said { minutes: minutes as u16, settled: false, evident, end })
}

fn plain(text: &Text, at: usize) -> Option<Said> {
    let word = text.at(at);
    if let Some(end) = text.skip_any(at, &["noon", "midday", "12 noon", "twelve noon"]) {
        return Some(Said { minutes: NOON, settled: true, evident: true, end });
    }
    let (hour, minute, evident, end) = if let Some((hour, minute)) = word.split_once(':') {
        (hour.parse().ok()?, minute.get(..2)?.parse().ok()?, true, at + 1)
    } else {
        let number = number(text, at)?;
        let (hour, minute) = match (number.halves, number.whole()) {
            (Some(halves), _) => halves,
            (None, Some(hour @ 1..=12)) => (hour, 0),
            (None, Some(run @ 100..=1259))
                if run % 5 == 0 && word.len() <= 4 && number.end == at + 1 =>
            {
                (run / 100, run % 100)
            }
            _ => return None,
        };
        (hour, minute, false, number.end)
    };
    let settled = hour > 12 || word.starts_with('0');
    (hour < 24 && minute < 60).then(|| Said {
        minutes: (hour * 60 + minute) as u16,
        settled,
        evident,
        end,
    })
}

/// A time near the one meant: the nearest part of the day in the sentence, else the call's.
fn anchor(text: &Text, at: usize, context: &Context) -> Option<u16> {
    let part = |index: usize| match text.at(index) {
        "tonight" | "dinner" | "night" => Some(20 * 60),
        "lunch" => Some(13 * 60),
        "breakfast" => Some(8 * 60),
        _ => part_of_day(text, index).map(Clock::middle),
    };
    let parts =
        text.stretch(at, Pause::Stop).filter_map(|index| Some((index.abs_diff(at), part(index)?)));
    parts.min().map(|(_, middle)| middle).or(context.time)
}

/// Working hours, unless the other reading is near the anchor.
fn settle(said: Said, anchor: Option<u16>) -> u16 {
    const FIRST_WORKING_MINUTE: u16 = 7 * 60 + 45;
    const NEAR: u16 = 4 * 60;
    if said.settled {
        return said.minutes;
    }
    let morning = said.minutes % NOON;
    let (usual, other) = match morning < FIRST_WORKING_MINUTE {
        true => (morning + NOON, morning),
        false => (morning, morning + NOON),
    };
    let is_small_hours = other < 5 * 60;
    if !is_small_hours && anchor.is_some_and(|anchor| anchor.abs_diff(other) <= NEAR) {
        other
    } else {
        usual
    }
}
