//! Lengths of time: "thirty days", "3 to 5 business days", "an hour and a half".

use super::lexicon;
use super::numbers::cardinal;
use crate::english::text::Text;
use crate::value::{Kind, Unit, Value};

/// What follows a length of time that is a period of notice. An apostrophe's "s" arrives as "is".
pub const NOTICE: &str = "notice, is notice, written notice, is written notice";

/// No term runs to this many of any unit.
const MAX_LENGTH: f64 = 2000.0;

pub struct Duration {
    /// The longest meant; missing for "a few".
    pub count: Option<u32>,
    pub unit: Unit,
    pub end: usize,
}

/// A length of time that names no day.
pub fn figure(text: &Text, at: usize) -> Option<(Value, usize)> {
    let Duration { count, unit, end } = read(text, at)?;
    // "Twice a day", "have a day off", "one minute please".
    let is_one = count == Some(1) && end == at + 2 && text.at(at) != "1";
    let is_meant = text.follows(end, NOTICE).is_some()
        || text.at(at) == "one" && unit != Unit::Minutes
        || lexicon::LASTING.leads(text, at) && unit != Unit::Minutes;
    let is_age = text.follows(end, "old").is_some();
    let is_vague = text.opens(at, "a few, few|several").is_some();
    let value = count.map_or(Value::Unread(Kind::Count(unit.clone())), |it| Value::Count(it, unit));
    ((!is_one || is_meant) && !is_age && !is_vague).then_some((value, end))
}

pub fn read(text: &Text, at: usize) -> Option<Duration> {
    const SHARES: [(&str, u32); 3] = [
        ("a quarter of an hour, quarter of an hour", 15),
        ("half an hour, a half hour, half hour", 30),
        ("three quarters of an hour", 45),
    ];
    if let Some((count, end)) =
        SHARES.iter().find_map(|&(words, it)| Some((it, text.opens(at, words)?)))
    {
        return Some(Duration { count: Some(count), unit: Unit::Minutes, end });
    }
    if let Some(noun) = text.opens(at, "a few, few|several") {
        return Some(Duration { count: None, ..one(text, noun)? });
    }
    let (mut count, mut noun) = quantity(text, at)?;
    let link = text.range_link(noun).or(text.follows(noun, "or"));
    let link = link.or(text.follows(noun, "and").filter(|_| text.is_after(at, "between")));
    if let Some(longer) = link.and_then(|at| quantity(text, at)).filter(|it| it.0 > count) {
        (count, noun) = longer;
    }
    let noun = text.past(noun, "more|extra|further|full|whole|clear");
    let Duration { count: each, unit, mut end } =
        one(text, noun).filter(|_| !text.joined(noun).is_empty())?;
    if let Some(after) = text.follows(end, "and a half") {
        (count, end) = (count + 0.5, after);
    } else if let Some(after) = text.follows(end, "or two").filter(|_| count == 1.0) {
        (count, end) = (2.0, after);
    }
    let count = Some(count * f64::from(each?)).filter(|count| (0.5..MAX_LENGTH).contains(count))?;
    let (count, unit) = match unit {
        Unit::Hours if count.fract() > 0.0 => (count * 60.0, Unit::Minutes),
        Unit::Years if count.fract() > 0.0 => (count * 12.0, Unit::Months),
        unit => (count, unit),
    };
    Some(Duration { count: (count.fract() == 0.0).then_some(count as u32), unit, end })
}

/// One of the unit named at `at`.
pub fn one(text: &Text, at: usize) -> Option<Duration> {
    if let Some(end) = text.opens(at, "business|working|work|banking day|days, workdays|weekdays") {
        return Some(Duration { count: Some(1), unit: Unit::BusinessDays, end });
    }
    let noun = text.opens(at, "calendar").unwrap_or(at);
    let word = text.at(noun);
    let (count, unit) = match word.strip_suffix('s').unwrap_or(word) {
        "minute" | "min" => (1, Unit::Minutes),
        "hour" | "hr" | "h" => (1, Unit::Hours),
        "day" => (1, Unit::Days),
        "night" => (1, Unit::Nights),
        "week" | "wk" => (1, Unit::Weeks),
        "fortnight" => (2, Unit::Weeks),
        "month" | "mo" => (1, Unit::Months),
        "year" | "yr" => (1, Unit::Years),
        _ => return None,
    };
    Some(Duration { count: Some(count), unit, end: noun + 1 })
}

fn quantity(text: &Text, at: usize) -> Option<(f64, usize)> {
    (cardinal(text, at).map(|number| (number.value, number.end)))
        .or_else(|| {
            text.opens(at, "a couple of, a couple, couple of, couple").map(|end| (2.0, end))
        })
        .or_else(|| text.opens(at, "a|an").map(|end| (1.0, end)))
}
