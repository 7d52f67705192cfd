//! Values in words.

use super::figures::calendar::{MONTHS, WEEKDAYS};
use super::figures::clock::PARTS_OF_DAY;
use crate::value::{Bound, Clock, Day, Kind, Money, Per, Unit, Value, Wish};

#[derive(Debug, Clone, Copy, Default)]
pub struct Style {
    pub twenty_four_hour: bool,
    /// "Friday 25 Dec" for "Friday": right for a record, and clutter during the call.
    pub dated: bool,
}

impl Style {
    pub fn dated(self) -> Self {
        Self { dated: true, ..self }
    }
}

pub fn value(value: &Value, style: Style) -> String {
    match value {
        Value::Amount(amount) => money(*amount),
        Value::Day(when) => day(when, style),
        Value::Time(when) => clock(*when, style),
        Value::Count(1, Unit::People) => "1 person".to_owned(),
        Value::Count(count, Unit::People) => format!("{count} people"),
        Value::Count(count, Unit::Nights) => counted(*count, "night"),
        Value::Count(count, Unit::Thing(noun)) => counted(*count, noun),
        Value::Code(code) => code.clone(),
        Value::Count(count, Unit::Days) => counted(*count, "day"),
        Value::Count(count, Unit::Minutes) => counted(*count, "minute"),
        Value::Count(count, Unit::Hours) => counted(*count, "hour"),
        Value::Count(count, Unit::BusinessDays) => counted(*count, "business day"),
        Value::Count(count, Unit::Weeks) => counted(*count, "week"),
        Value::Count(count, Unit::Months) => counted(*count, "month"),
        Value::Count(count, Unit::Years) => counted(*count, "year"),
        Value::Percent(hundredths) => format!("{}%", f64::from(*hundredths) / 100.0),
        Value::Unread(_) => "unclear".to_owned(),
    }
}

/// As few words as will do, for the ear.
pub fn brief(full: &Value) -> String {
    match full {
        Value::Amount(amount) => figure(*amount),
        Value::Day(Day {
            days_ahead: None, day_of_month: None, date: Some(date), spoken, ..
        }) if spoken.split(' ').count() <= 2 && WEEKDAYS.iter().any(|it| spoken.ends_with(it)) => {
            WEEKDAYS[date.weekday().to_monday_zero_offset() as usize].to_owned()
        }
        Value::Day(Day { day_of_month: Some(number), .. }) => format!("the {}", ordinal(*number)),
        Value::Day(day) => day.spoken.clone(),
        _ => value(full, Style::default()).replace(" pm", "pm").replace(" am", "am"),
    }
}

pub fn wish(wish: &Wish, style: Style) -> String {
    let shown = value(&wish.value, style);
    match (wish.bound, wish.value.kind()) {
        (Bound::Exactly, _) => shown,
        (Bound::Except, _) => format!("not {shown}"),
        (Bound::About, _) => format!("around {shown}"),
        (Bound::OrEarlier, Kind::Count(_) | Kind::Amount | Kind::Percent) => {
            format!("at most {shown}")
        }
        (Bound::OrLater, Kind::Count(_) | Kind::Amount | Kind::Percent) => {
            format!("at least {shown}")
        }
        (Bound::OrEarlier, _) if shown.starts_with("within") => shown,
        (Bound::OrEarlier, _) => format!("by {shown}"),
        (Bound::OrLater, _) => format!("after {shown}"),
    }
}

/// "Friday or Sunday, 8 pm": alternatives of one kind, then the next kind.
pub fn list(items: impl IntoIterator<Item = (Kind, String)>) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_by(|a, b| a.0.cmp(&b.0));
    items.dedup();
    let groups = items.chunk_by(|a, b| a.0 == b.0);
    let groups = groups.map(|group| {
        group.iter().map(|(_, shown)| shown.as_str()).collect::<Vec<_>>().join(" or ")
    });
    groups.collect::<Vec<_>>().join(", ")
}

pub fn values<'a>(values: impl IntoIterator<Item = &'a Value>, style: Style) -> String {
    list(values.into_iter().map(|each| (each.kind(), value(each, style))))
}

pub fn wishes(wishes: &[Wish], style: Style) -> String {
    list(wishes.iter().map(|each| (each.value.kind(), wish(each, style))))
}

pub fn money(money: Money) -> String {
    let per = match money.per {
        None => "",
        Some(Per::Hour) => " an hour",
        Some(Per::Day) => " a day",
        Some(Per::Night) => " a night",
        Some(Per::Week) => " a week",
        Some(Per::Month) => " a month",
        Some(Per::Year) => " a year",
        Some(Per::Person) => " each",
        Some(Per::Total) => " in total",
    };
    figure(money) + per
}

pub fn figure(money: Money) -> String {
    let sign = money.currency.map_or("", |currency| currency.sign());
    match (money.cents / 100, money.cents % 100) {
        (units, 0) => format!("{sign}{units}"),
        (units, cents) => format!("{sign}{units}.{cents:02}"),
    }
}

fn day(day: &Day, style: Style) -> String {
    let Some(date) = day.date else { return day.spoken.clone() };
    let weekday = WEEKDAYS[date.weekday().to_monday_zero_offset() as usize];
    let month = &MONTHS[date.month() as usize - 1][..3];
    // A holiday or an offset is shown as its date, since a weekday alone would mislead.
    let is_near = day.span.is_none() || day.spoken.ends_with(weekday);
    match day.days_ahead {
        Some((0 | 1, _)) => format!("{} ({weekday})", day.spoken),
        None if !style.dated && day.day_of_month.is_none() && day.week != Some(1) && is_near => {
            day.spoken.clone()
        }
        _ => format!("{weekday} {} {month}", date.day()),
    }
}

fn clock(clock: Clock, style: Style) -> String {
    let time = |minutes: u16| {
        let (hour, minute) = (minutes / 60, minutes % 60);
        let (half, on_dial) = (if hour < 12 { "am" } else { "pm" }, (hour + 11) % 12 + 1);
        match minute {
            _ if style.twenty_four_hour => format!("{hour:02}:{minute:02}"),
            0 => format!("{on_dial} {half}"),
            _ => format!("{on_dial}:{minute:02} {half}"),
        }
    };
    let shown = match PARTS_OF_DAY.iter().find(|(_, part)| *part == clock) {
        Some((name, _)) => (*name).to_owned(),
        None if clock.from == clock.to => time(clock.from),
        None => format!("{} to {}", time(clock.from), time(clock.to)),
    };
    match clock.zone {
        Some(zone) => format!("{shown} {}", zone.name()),
        None => shown,
    }
}

fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn ordinal(number: i8) -> String {
    let ending = match number {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

pub fn is_part_of_day(clock: Clock) -> bool {
    PARTS_OF_DAY.iter().any(|(_, part)| *part == clock)
}
