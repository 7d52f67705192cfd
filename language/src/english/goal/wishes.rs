//! The days, times and counts in a goal: which are wanted, which ruled out, which background.

use super::phrases::{Intent, Phrase};
use crate::agenda::{Agenda, Purpose};
use crate::english::figures::Figure;
use crate::english::lexicon::{Class, Marked};
use crate::value::{Bound, Day, Kind, Unit, Value, Weekdays, Wish};

/// "Before I fly Saturday" is a deadline, though words come between.
const DEADLINE_REACH: usize = 5;

pub(super) fn add(text: &Marked, figures: &[Figure], phrases: &[Phrase], agenda: &mut Agenda) {
    for (place, figure) in figures.iter().enumerate() {
        let phrase = phrases.iter().find(|phrase| phrase.words.contains(&figure.words.start));
        let is_term = matches!(figure.value.kind(), Kind::Day | Kind::Time | Kind::Count(_));
        if let Some(phrase) =
            phrase.filter(|_| is_term && !matches!(figure.value, Value::Unread(_)))
        {
            add_one(text, figure, (&figures[..place], &figures[place + 1..]), phrase, agenda);
        }
    }
}

fn add_one(
    text: &Marked,
    figure: &Figure,
    (earlier, later): (&[Figure], &[Figure]),
    phrase: &Phrase,
    agenda: &mut Agenda,
) {
    let (words, kind) = (&figure.words, figure.value.kind());
    let lead = phrase.words.start.max(words.start.saturating_sub(DEADLINE_REACH))..words.start;
    let leads = |wanted: &[&str]| lead.clone().any(|at| wanted.contains(&text.at(at)));
    let is_excepted = figure.bound == Bound::Except;
    let bound = if is_excepted { Bound::Exactly } else { figure.bound };
    let mut wish = Wish { value: figure.value.clone(), bound };
    if kind == Kind::Day && wish.bound == Bound::Exactly && leads(&["before"]) {
        wish.bound = Bound::OrEarlier;
    }
    if let Value::Day(day) = &mut wish.value
        && wish.bound == Bound::Exactly
        && let Some(date) = day.date.filter(|_| day.span.is_none() && !day.spoken.ends_with('s'))
        && day.day_of_month.is_none()
    {
        // The user's own "Friday" is the coming one, or at most the one after.
        day.span = Some((date, date.checked_add(jiff::Span::new().days(7)).unwrap_or(date)));
    }
    let in_phrase = |other: &&Figure| phrase.words.contains(&other.words.start);
    let previous = earlier.last().filter(in_phrase);
    let before = text.before(words.start);
    let is_moving = text.has(Class::Moving);
    // In "move my Monday appointment to Friday", Monday is how things stand.
    let is_moved = is_moving && leads(&["from"]) && !leads(&["to"])
        || is_moving
            && (words.end..phrase.words.end).any(|at| text.at(at) == "to")
            && (later.iter().any(|other| in_phrase(&other)) || before != "to")
            && !(phrase.words.start..words.start)
                .any(|at| text.at(at) == "to" && at > phrase.body + 1);
    let is_owned = matches!(before, "my" | "our" | "since" | "last") || leads(&["since"]);
    let is_about_the_past =
        matches!(agenda.purpose, Purpose::Refund | Purpose::Cancel | Purpose::LowerBill)
            && !is_moving;
    // "By Thursday noon" does not ask for noon on every day before.
    let ends_deadline = kind == Kind::Time
        && previous
            .is_some_and(|day| day.value.kind() == Kind::Day && day.bound == Bound::OrEarlier);
    let is_ending = lead.clone().rev().take(3).any(|at| text.is(at, Class::Ending))
        && (kind == Kind::Day && agenda.has(&Kind::Day) || kind == Kind::Time && agenda.has(&kind))
        || matches!(before, "to" | "until" | "till" | "through")
            && !is_moving
            && agenda.has(&kind)
            && previous.is_some_and(|first| first.value.kind() == kind);
    // The four of "four winter tyres" is no term that they could get wrong.
    let is_description = matches!(&kind, Kind::Count(unit) if !matches!(unit, Unit::People | Unit::Nights))
        && wish.bound == Bound::Exactly
        && (!agenda.is_booking() || text.has(Class::Enquiry));
    // "A house from Jan 5 to Jan 9" is all of those days, and "any day from Jan 5 to 9" is one.
    let is_stay = words.clone().any(|at| matches!(text.at(at), "to" | "until" | "till"))
        && text.has(Class::Stay)
        && !leads(&["any", "anytime", "sometime"]);
    let welcomes = ["free", "can", "available", "prefer", "fine", "okay", "good", "only", "best"];
    let is_welcome = phrase.words.clone().any(|at| welcomes.contains(&text.at(at)));
    let is_barred = phrase.intent == Intent::Avoid || is_excepted;
    match phrase.intent {
        _ if ends_deadline || is_description => {}
        // "Don't book today" rules out no day.
        Intent::Avoid
            if text.has_in(&phrase.words, Class::Committing) && text.at(words.start) == "today" => {
        }
        Intent::Avoid if text.has_in(&phrase.words, Class::Paying) => {}
        _ if is_barred && wish.bound == Bound::Exactly => agenda.ruled_out.push(wish),
        Intent::Ask | Intent::Remark => {}
        _ if wish.bound != Bound::Exactly && !is_ending => {
            if !matches!(kind, Kind::Count(_)) || phrase.intent != Intent::Background {
                agenda.wishes.push(wish);
            }
        }
        Intent::Background if !is_welcome => {
            agenda.existing.extend(is_moving.then_some(wish.value));
        }
        _ if is_moved => agenda.existing.push(wish.value),
        _ if is_owned || is_about_the_past => {}
        _ if is_ending => agenda.endings.push(wish),
        _ => match stay(&wish.value).filter(|_| is_stay) {
            Some([first, last]) => {
                agenda.wishes.push(Wish::exactly(first));
                agenda.endings.push(Wish::exactly(last));
            }
            None => agenda.wishes.push(wish),
        },
    }
}

/// The first and the last day of a range.
fn stay(range: &Value) -> Option<[Value; 2]> {
    let Value::Day(Day { span: Some((first, last)), date: None, .. }) = range else { return None };
    Some([*first, *last].map(|date| {
        Value::Day(Day {
            date: Some(date),
            span: Some((date, date)),
            weekdays: Some(Weekdays::only(date.weekday())),
            month: Some(date.month()),
            day_of_month: Some(date.day()),
            spoken: date.strftime("%B %-d").to_string(),
            ..Day::default()
        })
    }))
}
