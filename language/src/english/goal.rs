//! Goals as people type them.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use jiff::civil::Date;

use super::text::{Pause, Text};
use super::{calendar, labels, limits, musts, things};
use crate::facts::{Fact, Privacy};
use crate::goal::{Aims, Purpose};
use crate::reading::{Context, Cue, Mention, Role};
use crate::value::{Bound, Kind, Per, Value, Wish};

/// `earlier` is the goal that a mid-call note adds to.
pub fn read_goal(source: &str, today: Option<Date>, earlier: Option<&Aims>) -> Aims {
    let (mut aims, rest) = take_facts(source);
    let text = Text::new(&rest);
    let known_purpose =
        earlier.map(|aims| aims.purpose).filter(|&purpose| purpose != Purpose::Other);
    aims.purpose = known_purpose.unwrap_or_else(|| purpose(&text));
    let context = Context {
        today,
        is_goal: true,
        time: aims.purpose.usual_time(),
        scheduling: !aims.is_market(),
        counting_people: !aims.is_market() && aims.purpose != Purpose::Refund,
        ..Context::default()
    };
    let mentions = super::read(&text, &context).mentions;
    for mention in
        mentions.iter().filter(|mention| !matches!(mention.value.kind(), Kind::Amount | Kind::Code))
    {
        add_wish(&text, mention, &mentions, &mut aims);
    }
    aims.price = limits::price(&text, &mentions, aims.purpose, earlier.map(|aims| &aims.price));
    aims.purpose = known_purpose.unwrap_or_else(|| purpose_by_price(&text, &aims));
    // A sum to be paid in is exact, and nobody haggles over it.
    if aims.purpose == Purpose::Pay
        && let Some(sum) = aims.price.target.take()
    {
        aims.wishes.push(Wish::exactly(Value::Amount(sum)));
    }
    aims.missing_amount = limits::missing_amount(&text, &mentions);
    aims.conditions = musts::conditions(&text, &|at| is_figure(&text, &mentions, at));
    add_names(&text, &mentions, &mut aims);
    aims.things = things::find(&text, &mentions, aims.purpose);
    aims.keywords = text.stems(0..text.words.len());
    aims.wants_reference = text.has(Cue::Reference)
        || matches!(aims.purpose, Purpose::Refund | Purpose::Cancel | Purpose::LowerBill);
    aims.moves_something = text.has(Cue::Moving) && !aims.wishes.is_empty();
    aims.replaces = text.has(Cue::Replacing);
    aims.style.twenty_four_hour = mentions.iter().any(|mention| {
        let typed = &rest[mention.bytes.clone()];
        mention.value.kind() == Kind::Time
            && typed.find(':') == Some(2)
            && !typed.contains(['m', 'M'])
    });
    aims
}

/// The goal's facts, and its text without them, so that a date of birth is not taken for a wish.
fn take_facts(source: &str) -> (Aims, String) {
    let mut aims = Aims { shareable: source.to_owned(), ..Aims::default() };
    let mut rest = source.to_owned();
    let mut facts = labels::find_facts(&Text::new(source));
    facts.sort_by_key(|(_, bytes)| Reverse(bytes.start));
    let mut limit = source.len();
    for (fact, bytes) in facts {
        let bytes = bytes.start..bytes.end.min(limit);
        limit = bytes.start;
        rest.replace_range(bytes.clone(), ",");
        if fact.privacy != Privacy::Open {
            aims.shareable.replace_range(bytes, &format!("[{}]", fact.label));
        }
        aims.facts.insert(0, fact);
    }
    (aims, rest)
}

/// Capitalised runs are names for the recogniser, and after "to" or "in" they are places.
fn add_names(text: &Text, mentions: &[Mention], aims: &mut Aims) {
    let is_free = |at| !is_figure(text, mentions, at);
    let mut at = 1;
    while at < text.words.len() {
        let has_house_number = text.at(at).bytes().all(|c| c.is_ascii_digit()) && is_free(at);
        let first = at + usize::from(has_house_number);
        let belongs = |&next: &usize| {
            text.is_name(next) && is_free(next) && (next == at || !text.joined(next).is_empty())
        };
        let end = first + (first..text.words.len()).take_while(belongs).count();
        if end == first {
            at += 1;
            continue;
        }
        let lead = text.before(at - usize::from(text.before(at) == "the"));
        let topic = match lead {
            "in" | "near" => Some(Cue::AskPlace),
            "to" => Some(Cue::AskDestination),
            "from" => Some(Cue::AskOrigin),
            "at" | "with" | "see" => Some(Cue::AskVenue),
            _ => (text.joined(end) == "to" && text.is_name(end + 1)).then_some(Cue::AskOrigin),
        };
        let value = text.raw(at..end).to_owned();
        if !value.contains(|c: char| c.is_ascii_digit()) {
            aims.names.push(value.clone());
        }
        if topic.is_some() {
            let label = lead.to_owned();
            aims.facts.push(Fact {
                label,
                value,
                topic,
                keywords: Vec::new(),
                privacy: Privacy::Open,
            });
        }
        at = end;
    }
    let own_names = aims.facts.iter().filter(|fact| fact.topic == Some(Cue::Name));
    aims.names.extend(own_names.map(|fact| fact.value.clone()));
    let mut seen = BTreeSet::new();
    aims.names.retain(|name| seen.insert(name.clone()));
}

/// The first verb decides, so that "buy a dining table" is no dinner.
fn purpose(text: &Text) -> Purpose {
    let has_day = || (0..text.words.len()).any(|at| calendar::day(text, at, None).is_some());
    let found = Purpose::CUES
        .iter()
        .flat_map(|&(cue, purpose)| text.hits_of(cue).map(move |hit| (hit, purpose)));
    match found.min_by_key(|(hit, _)| (hit.start, Reverse(hit.end))).map(|(_, purpose)| purpose) {
        // Renting for some days is a booking.
        Some(Purpose::Buy) if text.words.iter().any(|word| word.text == "rent") && has_day() => {
            Purpose::Book
        }
        Some(Purpose::Book) if text.has(Cue::ToDine) => Purpose::Dine,
        Some(Purpose::LowerBill | Purpose::Cancel) if text.has(Cue::ToRefund) => Purpose::Refund,
        purpose => purpose.unwrap_or_default(),
    }
}

/// Where the verb says little, the prices tell what kind of call it is.
fn purpose_by_price(text: &Text, aims: &Aims) -> Purpose {
    let price = &aims.price;
    let is_own = (0..text.words.len()).any(|at| text.skip(at, "for my").is_some());
    match (aims.purpose, price.current) {
        (Purpose::Buy, _) if price.receiving => Purpose::Sell,
        (Purpose::Book | Purpose::Dine, _) if price.receiving && text.has(Cue::ToRefund) => {
            Purpose::Refund
        }
        (Purpose::Other, _) if price.receiving && is_own => Purpose::Sell,
        (Purpose::Other, Some(now)) if !price.receiving && now.per == Some(Per::Month) => {
            Purpose::LowerBill
        }
        (Purpose::Pay, Some(_)) if price.limit.is_some() => Purpose::Buy,
        (purpose, _) => purpose,
    }
}

pub(super) fn is_figure(text: &Text, mentions: &[Mention], at: usize) -> bool {
    mentions.iter().any(|mention| mention.bytes.contains(&text.words[at].bytes.start))
}

pub(super) fn words_of(text: &Text, mention: &Mention) -> Range<usize> {
    let index = |byte| text.words.partition_point(|word| word.bytes.start < byte);
    index(mention.bytes.start)..index(mention.bytes.end)
}

fn add_wish(text: &Text, mention: &Mention, all: &[Mention], aims: &mut Aims) {
    let words = words_of(text, mention);
    let mut wish = mention.wish();
    if let Value::Day(day) = &mut wish.value
        && let Some(date) = day.date.filter(|_| day.span.is_none() && !day.spoken.ends_with('s'))
        && day.day_of_month.is_none()
    {
        // The user's own "Friday" is the coming one, or at most the one after.
        let week_on = date.checked_add(jiff::Span::new().days(7)).ok();
        day.span = Some((date, week_on.unwrap_or(date)));
    }
    // In "move my Monday appointment to Friday", Monday is how things stand.
    let is_moved = text.has(Cue::Moving)
        && (words.end..text.stretch(words.start, Pause::Comma).end).any(|at| {
            text.at(at) == "to" && all.iter().any(|other| words_of(text, other).start > at)
        });
    let is_past = (words.start.saturating_sub(3)..words.start).any(|at| text.is(at, Cue::Past));
    match mention.role {
        Role::Refused if wish.bound == Bound::Exactly => aims.ruled_out.push(wish),
        _ if is_moved || is_past => aims.existing.push(wish.value),
        // A lone "drop off 9am" is when things begin.
        Role::Ending if wish.value.kind() == Kind::Day || aims.has(&Kind::Time) => {
            aims.endings.push(wish)
        }
        _ if matches!(text.before(words.start), "until" | "till")
            && aims.has(&wish.value.kind()) =>
        {
            aims.endings.push(wish)
        }
        _ if matches!(aims.purpose, Purpose::Refund | Purpose::Cancel)
            && wish.bound == Bound::Exactly
            && !text.has(Cue::Moving) =>
        {
            aims.existing.push(wish.value)
        }
        _ => aims.wishes.push(wish),
    }
}
