//! One thing said twice in a turn: corrected, converted, or given in two parts.

use super::calendar::{self, Calendar};
use super::{Context, Figure, clock, lexicon, zones};
use crate::english::text::{Pause, Text};
use crate::value::{Day, Kind, Money, Unit, Value};

/// The most words between two forms of one thing.
const REACH: usize = 6;

pub fn merge(text: &Text, context: &Context, figures: Vec<Figure>) -> Vec<Figure> {
    let mut merged: Vec<Figure> = Vec::new();
    for figure in figures {
        // A time may stand between the parts of a day, and a day between those of a time.
        let near = merged.len().saturating_sub(3)..merged.len();
        let earlier = near.rev().find(|&it| merged[it].value.kind() == figure.value.kind());
        let Some(index) = earlier else {
            merged.push(figure);
            continue;
        };
        let pair =
            Pair { text, context, old: &merged[index], new: &figure, inner: &merged[index + 1..] };
        match pair.outcome() {
            Some(Outcome::Old(value)) => merged[index].value = value,
            Some(Outcome::Both(value)) => {
                merged[index] = Figure {
                    value,
                    words: merged[index].words.start..figure.words.end,
                    bound: merged[index].bound,
                    is_reference: merged[index].is_reference,
                    instalments: figure.instalments.or(merged[index].instalments),
                    ..figure
                };
            }
            Some(Outcome::New) => {
                merged.remove(index);
                merged.push(figure);
            }
            None => merged.push(figure),
        }
    }
    merged
}

/// Whether `words` do nothing but correct, as "sorry, I mean" does.
pub fn is_correction(text: &Text, words: &[usize]) -> bool {
    // "Tuesday? No, Wednesday" is a correction, but "Tuesday, no Wednesdays" is none.
    let denies = |at: usize| {
        text.at(at) == "no"
            && text.words[at].pause != Pause::None
            && words.len() == 1
            && !text.joined(at + 1).is_empty()
    };
    let corrects = |&at: &usize| lexicon::CORRECTION.covers(text, at) && !denies(at);
    let is_filler =
        |&at: &usize| text.opens(at, "at|on|for|it|is|was|that|oh|or|well|the").is_some();
    words.len() <= REACH
        && words.iter().any(corrects)
        && words.iter().all(|at| corrects(at) || is_filler(at))
}

/// Which words the one figure keeps.
enum Outcome {
    Old(Value),
    Both(Value),
    New,
}

struct Pair<'a> {
    text: &'a Text<'a>,
    context: &'a Context,
    old: &'a Figure,
    new: &'a Figure,
    /// The figures of other kinds between them.
    inner: &'a [Figure],
}

impl Pair<'_> {
    fn outcome(&self) -> Option<Outcome> {
        self.corrected().or_else(|| match (&self.old.value, &self.new.value) {
            (Value::Day(old), Value::Day(new)) => self.day(old, new),
            (Value::Time(_), Value::Time(_)) => self.time(),
            (Value::Code(old), Value::Code(new)) => {
                (old == new).then(|| Outcome::Old(self.old.value.clone()))
            }
            _ => None,
        })
    }

    /// The words between them that are in no figure.
    fn between(&self) -> impl Iterator<Item = usize> {
        (self.old.words.end..self.new.words.start)
            .filter(|at| !self.inner.iter().any(|figure| figure.words.contains(at)))
    }

    fn is_joined_by(&self, words: &str) -> bool {
        self.between().count() <= REACH
            && self.between().all(|at| self.text.opens(at, words).is_some())
    }

    /// "Tuesday, sorry, Wednesday", "fifty, not fifteen", "not Monday but Wednesday".
    fn corrected(&self) -> Option<Outcome> {
        let (text, old, new) = (self.text, self.old, self.new);
        let is_new_remark =
            !text.goes_on(old.words.end) && text.follows(new.words.end, "is|was|would").is_some();
        // "Monday at 3, no, Tuesday at 4" corrects both.
        let is_when = |figure: &Figure| matches!(figure.value.kind(), Kind::Day | Kind::Time);
        let is_close = self.inner.iter().all(|inner| is_when(inner) && is_when(new));
        let between: Vec<_> = self.between().take(REACH + 1).collect();
        if is_correction(text, &between) && is_close && !is_new_remark && !self.context.is_goal {
            let value = match (&old.value, &new.value) {
                (Value::Amount(old), Value::Amount(new)) => Value::Amount(Money {
                    currency: new.currency.or(old.currency),
                    per: new.per.or(old.per),
                    ..*new
                }),
                (_, value) => value.clone(),
            };
            return Some(if self.inner.is_empty() { Outcome::Both(value) } else { Outcome::New });
        }
        if self.context.is_goal || !self.inner.is_empty() {
            return None;
        }
        if text.is_after(new.words.start, "not") && self.is_joined_by("not|and") {
            return Some(Outcome::Old(old.value.clone()));
        }
        let is_replaced = text.is_after(old.words.start, "not")
            && self.is_joined_by("but")
            && text.goes_on(new.words.start);
        is_replaced.then_some(Outcome::New)
    }

    /// "Monday at 9 on the 22nd", "the 23rd, that's a Tuesday", "May, say the 4th".
    fn day(&self, old: &Day, new: &Day) -> Option<Outcome> {
        let text = self.text;
        let is_inside = old.span.zip(new.date).is_some_and(|((first, last), date)| {
            old.date.is_none() && (first..=last).contains(&date)
        });
        if is_inside
            && !self.context.is_goal
            && self.between().all(|at| !matches!(text.at(at), "not" | "but" | "except"))
        {
            return Some(Outcome::New);
        }
        let only_times = self.inner.iter().all(|figure| figure.value.kind() == Kind::Time);
        if let Some(month) = new
            .month
            .filter(|_| new.date.is_none() && old.month.is_none() && old.day_of_month.is_some())
            && only_times
            && self.is_joined_by("at|in|of|that|which|is|so")
        {
            let calendar = Calendar::new(text, self.context, None);
            let day = calendar.with_month(old, month, self.old.words.start);
            let day = day.filter(|day| !names_weekday(old) || day.weekdays == old.weekdays);
            return Some(Outcome::Old(day.map_or(Value::Unread(Kind::Day), Value::Day)));
        }
        if only_times && let Some(day) = self.weekday_in_week(old, new) {
            return Some(Outcome::Old(Value::Day(day)));
        }
        if !only_times
            || !self
                .is_joined_by("at|on|in|the|that|which|it|is|a|so|night|from|around|be|will|would|first|thing|early|about")
        {
            return None;
        }
        let is_weekday = |day: &Day| {
            let is_named = day.day_of_month.is_none() && day.days_ahead.is_none();
            day.weekdays.filter(|_| is_named)?.single()
        };
        let is_dated =
            |day: &Day| day.day_of_month.is_some() || day.days_ahead.is_some() && day.is_single();
        let (weekday, dated) = match (is_weekday(old), calendar::bare_weekday(new)) {
            (Some(weekday), _) if is_dated(new) && !names_weekday(new) => (weekday, new),
            (_, Some(weekday)) if is_dated(old) && !names_weekday(old) => (weekday, old),
            _ => return None,
        };
        let day = Calendar::new(text, self.context, None).with_weekday(
            dated,
            weekday,
            self.old.words.start,
        );
        // Only words that plainly equate the two can make them disagree.
        let is_equated = self.between().any(|at| matches!(text.at(at), "that" | "which"))
            || std::ptr::eq(dated, new)
                && new.day_of_month.is_some()
                && text.goes_on(self.new.words.start);
        let value = day.map(Value::Day).or(is_equated.then_some(Value::Unread(Kind::Day)))?;
        Some(Outcome::Old(value))
    }

    /// "Tuesday the week after next", "Friday in two weeks".
    fn weekday_in_week(&self, old: &Day, new: &Day) -> Option<Day> {
        let weekday = calendar::bare_weekday(old).filter(|_| self.is_joined_by("the|in|of|at"))?;
        let is_weeks = (self.new.words.clone())
            .any(|at| matches!(self.text.at(at), "week" | "weeks" | "fortnight"));
        let inside = new.first().filter(|_| is_weeks && self.text.goes_on(self.new.words.start))?;
        let days = weekday.to_monday_zero_offset() - inside.weekday().to_monday_zero_offset();
        let date = Unit::Days.after(days.into(), inside)?;
        let spoken = format!("{} {}", old.spoken, new.spoken);
        Some(Day { weekdays: old.weekdays, week: new.week, spoken, ..Day::on(Some(date)) })
    }

    /// "Tuesday morning at ten" has one time, and so has "4 Central, so 2 for you".
    fn time(&self) -> Option<Outcome> {
        let (text, old, new) = (self.text, self.old, self.new);
        let is_vague = |figure: &Figure| clock::part_of_day(text, figure.words.start).is_some();
        let is_zoned =
            |figure: &Figure| matches!(figure.value, Value::Time(it) if it.zone.is_some());
        let is_local = |figure: &Figure| zones::LOCAL.starting(text, figure.words.end).is_some();
        let is_near = self.between().count() <= REACH + 2;
        let is_equated = self.between().any(|at| text.opens(at, "which|that|so").is_some());
        let is_for_you = self.between().any(|at| text.opens(at, "for you").is_some())
            && !is_zoned(new)
            && !is_local(old);
        if is_near
            && (is_zoned(old) || is_equated)
            && !is_local(old)
            && (is_local(new) || is_zoned(old) && is_for_you)
        {
            return Some(Outcome::Old(new.value.clone()));
        }
        if is_near && is_local(old) && (is_zoned(new) || is_equated && !is_local(new)) {
            return Some(Outcome::Old(old.value.clone()));
        }
        let restates = old.value.agrees(&new.value) == Some(true)
            && (old.words.end..=new.words.start).all(|at| text.goes_on(at))
            && self.between().all(|at| text.at(at) != "or");
        match (is_vague(old), is_vague(new)) {
            (true, false) if restates => Some(Outcome::New),
            (false, true) if restates => Some(Outcome::Old(old.value.clone())),
            _ => None,
        }
    }
}

fn names_weekday(day: &Day) -> bool {
    calendar::WEEKDAYS.iter().any(|name| day.spoken.contains(name))
}
