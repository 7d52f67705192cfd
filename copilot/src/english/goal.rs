//! Goals as people type them.

use std::ops::Range;

use jiff::civil::Date;

use super::text::{Pause, Text};
use super::{calendar, labels, musts};
use crate::facts::{Fact, Privacy};
use crate::goal::{Aims, Price, Purpose, Rival};
use crate::reading::{Context, Cue, Mention, Role};
use crate::value::{Bound, Kind, Money, Value};

const DINNER_TIME: u16 = 19 * 60;

/// `earlier` is the goal that a mid-call note adds to.
pub(crate) fn read_goal(source: &str, today: Option<Date>, earlier: Option<&Aims>) -> Aims {
    let mut aims = Aims { shareable: source.to_owned(), ..Aims::default() };
    let mut rest = source.to_owned();
    let mut facts = labels::find_facts(&Text::new(source));
    facts.sort_by_key(|(_, bytes)| std::cmp::Reverse(bytes.start));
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

    let text = Text::new(&rest);
    aims.purpose = earlier
        .map(|aims| aims.purpose)
        .filter(|&purpose| purpose != Purpose::Other)
        .unwrap_or_else(|| purpose(&text));
    let context = Context {
        today,
        is_goal: true,
        time: (aims.purpose == Purpose::Dine).then_some(DINNER_TIME),
        scheduling: !aims.is_market(),
        counting_people: !aims.is_market() && aims.purpose != Purpose::Refund,
        ..Context::default()
    };
    let reading = super::read(&text, &context);
    aims.price.receiving = earlier.is_some_and(|aims| aims.price.receiving)
        || matches!(aims.purpose, Purpose::Sell | Purpose::Refund);
    for mention in &reading.mentions {
        match mention.value.money() {
            Some(money) if money.cents > 0 && (money.currency.is_some() || money.cents >= 1000) => {
                add_amount(&text, mention, money, &mut aims)
            }
            Some(_) => {}
            None => add_wish(&text, mention, &reading.mentions, &mut aims),
        }
    }
    add_bare_amounts(&text, &reading.mentions, &mut aims);
    share_units(&mut aims.price, earlier.and_then(|aims| aims.price.scale()));
    aims.conditions = musts::conditions(&text, &|at| is_figure(&text, &reading.mentions, at));
    add_names(&text, &reading.mentions, &mut aims);
    aims.missing_amounts = missing_amounts(&text, &reading.mentions);
    aims.keywords = text.stems(0..text.words.len());
    aims.wants_reference = text.has(Cue::Reference)
        || matches!(aims.purpose, Purpose::Refund | Purpose::Cancel | Purpose::LowerBill);
    aims.replaces = text.has(Cue::Replacing);
    let is_time = |mention: &&Mention| mention.value.kind() == Kind::Time;
    aims.twenty_four_hour = reading.mentions.iter().filter(is_time).any(|mention| {
        let typed = &rest[mention.bytes.clone()];
        typed.contains(':')
            && !typed.contains(['m', 'M'])
            && (typed.starts_with('0') || typed.find(':') == Some(2))
    });
    aims
}

/// The first verb decides, so that "buy a dining table" is no dinner.
fn purpose(text: &Text) -> Purpose {
    let found = Purpose::CUES
        .iter()
        .flat_map(|&(cue, purpose)| text.hits_of(cue).map(move |hit| (hit, purpose)));
    match found
        .min_by_key(|(hit, _)| (hit.start, std::cmp::Reverse(hit.end)))
        .map(|(_, purpose)| purpose)
    {
        Some(Purpose::Book) if text.has(Cue::ToDine) => Purpose::Dine,
        Some(Purpose::LowerBill | Purpose::Cancel) if text.has(Cue::ToRefund) => Purpose::Refund,
        purpose => purpose.unwrap_or_default(),
    }
}

fn is_figure(text: &Text, mentions: &[Mention], at: usize) -> bool {
    mentions.iter().any(|mention| mention.bytes.contains(&text.words[at].bytes.start))
}

fn words_of(text: &Text, mention: &Mention) -> Range<usize> {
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
        // The user's own "Friday" is the coming one, or a week on if that is today.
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
        _ if wish.value.kind() == Kind::Code => {}
        Role::Refused if wish.bound == Bound::Exactly => aims.ruled_out.push(wish),
        _ if is_moved || is_past => aims.existing.push(wish.value),
        Role::Ending => aims.endings.push(wish),
        _ if matches!(aims.purpose, Purpose::Refund | Purpose::Cancel)
            && wish.bound == Bound::Exactly
            && !text.has(Cue::Moving) =>
        {
            aims.existing.push(wish.value)
        }
        _ => aims.wishes.push(wish),
    }
}

/// Prices typed with no currency, once another price or a word such as "target" gives them away.
fn add_bare_amounts(text: &Text, known: &[Mention], aims: &mut Aims) {
    let cues = [Cue::Ceiling, Cue::Floor, Cue::Target, Cue::Current, Cue::Rival];
    for at in 1..text.words.len() {
        let is_known =
            known.iter().any(|mention| mention.bytes.contains(&text.words[at].bytes.start));
        let lead =
            at - 1 - usize::from(at > 1 && matches!(text.at(at - 1), "is" | "at" | "of" | "for"));
        let number = super::numbers::number(text, at)
            .filter(|number| number.value >= 10.0 && !text.is_content_after(number.end));
        if let Some(number) = number.filter(|_| !is_known && text.words[lead].within.any(&cues)) {
            let money =
                Money { cents: (number.value * 100.0).round() as i64, currency: None, per: None };
            let bytes = text.bytes(at..number.end);
            let mention = Mention {
                value: Value::Amount(money),
                role: Role::Proposed,
                bound: Bound::Exactly,
                is_put_forward: false,
                clause: 0,
                bytes,
            };
            add_amount(text, &mention, money, aims);
        }
    }
}

fn add_amount(text: &Text, mention: &Mention, money: Money, aims: &mut Aims) {
    let words = words_of(text, mention);
    let stretch = text.stretch(words.start, Pause::Comma);
    let after_colon = text.source[..mention.bytes.start].trim_end().ends_with(':');
    let start = if after_colon {
        text.stretch(words.start.saturating_sub(1), Pause::Comma).start
    } else {
        stretch.start
    };
    let is_figure = |at: usize| super::numbers::is_number(text.at(at));
    let from = (start..words.start).rfind(|&at| is_figure(at)).map_or(start, |at| at + 1);
    let cues = [Cue::Ceiling, Cue::Floor, Cue::Target, Cue::Current, Cue::Rival];
    let hits = || text.hits.iter().filter(|hit| cues.contains(&hit.label));
    let is_limit = |cue| matches!(cue, Cue::Ceiling | Cue::Floor);
    let before = hits().filter(|hit| hit.start >= from && hit.end <= words.start);
    let before =
        before.max_by_key(|hit| (hit.end + usize::from(is_limit(hit.label)), hit.end - hit.start));
    let ends_stretch =
        |end: usize| end == stretch.end || matches!(text.at(end), "and" | "but" | "for");
    let after = hits().find(|hit| hit.start == words.end && ends_stretch(hit.end));
    let cue = after.filter(|hit| is_limit(hit.label)).or(before).or(after).map(|hit| hit.label);

    let price = &mut aims.price;
    // "Won't pay over $90" and "walk away above $90" are ceilings despite "over".
    let is_turned = (from..words.start).any(|at| text.words[at].is_negation())
        || text.skip(from, "walk").is_some();
    let names_a_side =
        matches!(aims.purpose, Purpose::Buy | Purpose::Sell | Purpose::Refund | Purpose::LowerBill);
    match cue {
        Some(Cue::Ceiling) if aims.purpose == Purpose::Refund && !is_turned => {
            price.target = Some(money)
        }
        Some(cue @ (Cue::Ceiling | Cue::Floor)) => {
            if !names_a_side || aims.purpose == Purpose::Buy && !is_turned {
                price.receiving = cue == Cue::Floor;
            }
            price.limit = Some(money);
        }
        Some(Cue::Rival) if !matches!(text.at(start), "they" | "he" | "she" | "seller") => {
            let is_name = |&at: &usize| {
                text.is_capitalised(at) && text.is_content(at) && !text.words[at].within.any(&cues)
            };
            let first = (from..stretch.end).find(is_name);
            let name = first.map(|first| {
                text.raw(first..first + (first..stretch.end).take_while(is_name).count()).to_owned()
            });
            price.rival = Some(Rival { name, price: money });
        }
        Some(Cue::Current | Cue::Rival) => price.current = Some(money),
        None if text.before(words.start) == "to" && price.current.is_some() => {
            price.target = Some(money)
        }
        None if matches!(aims.purpose, Purpose::Refund | Purpose::Cancel)
            || aims.purpose == Purpose::LowerBill && text.before(words.start) != "to" =>
        {
            price.current = Some(money);
            price.target = price.target.or(Some(money).filter(|_| aims.purpose == Purpose::Refund));
        }
        _ => {
            price.current = price.current.or(price.target);
            price.target = Some(money);
        }
    }
}

/// "$89 now, target 60 a month" has one currency and one period.
fn share_units(price: &mut Price, earlier: Option<Money>) {
    let rival = price.rival.as_mut().map(|rival| &mut rival.price);
    let mut amounts: Vec<_> =
        [price.limit.as_mut(), price.target.as_mut(), price.current.as_mut(), rival]
            .into_iter()
            .flatten()
            .collect();
    let known = || amounts.iter().map(|money| **money).chain(earlier);
    let (currency, per) =
        (known().find_map(|money| money.currency), known().find_map(|money| money.per));
    for money in &mut amounts {
        (money.currency, money.per) = (money.currency.or(currency), money.per.or(per));
    }
}

/// Capitalised runs are names for the recogniser, and after "to" or "in" they are places.
fn add_names(text: &Text, mentions: &[Mention], aims: &mut Aims) {
    let is_figure = |at: usize| {
        mentions.iter().any(|mention| mention.bytes.contains(&text.words[at].bytes.start))
    };
    let is_part =
        |at: usize| text.is_name(at) && !is_figure(at) && calendar::day(text, at, None).is_none();
    let mut at = 1;
    while at < text.words.len() {
        let house = usize::from(text.at(at).bytes().all(|c| c.is_ascii_digit()) && !is_figure(at));
        let run = (at + house..text.words.len())
            .take_while(|&next| is_part(next) && (next == at || !text.joined(next).is_empty()));
        let end = at + house + run.count();
        if end == at + house {
            at += 1;
            continue;
        }
        let place = match text.before(at) {
            "in" | "near" => Some(("in", Cue::AskPlace)),
            "to" => Some(("to", Cue::AskDestination)),
            "from" => Some(("from", Cue::AskOrigin)),
            "at" | "with" | "see" => Some(("where", Cue::AskVenue)),
            _ if text.joined(end) == "to" && text.is_name(end + 1) => {
                Some(("from", Cue::AskOrigin))
            }
            _ => None,
        };
        let value = text.raw(at..end).to_owned();
        if house == 0 && !value.contains(|c: char| c.is_ascii_digit()) {
            aims.names.push(value.clone());
        }
        aims.facts.extend(place.map(|(label, topic)| Fact {
            label: label.to_owned(),
            value,
            topic: Some(topic),
            keywords: Vec::new(),
            privacy: Privacy::Open,
        }));
        at = end;
    }
    let own_names = aims.facts.iter().filter(|fact| fact.topic == Some(Cue::Name));
    aims.names.extend(own_names.map(|fact| fact.value.clone()));
    let mut seen = std::collections::BTreeSet::new();
    aims.names.retain(|name| seen.insert(name.clone()));
}

/// A shell reads `$8` as a variable, so `budget $80` arrives as `budget 0` and `$8` as nothing.
fn missing_amounts(text: &Text, mentions: &[Mention]) -> Vec<String> {
    let cues = [Cue::Ceiling, Cue::Floor, Cue::Target, Cue::Current, Cue::Rival];
    let has_amount = |at: usize| {
        let stretch = text.bytes(text.stretch(at, Pause::Comma));
        mentions.iter().any(|mention| {
            stretch.contains(&mention.bytes.start)
                && mention.value.money().is_some_and(|money| money.cents > 0)
        })
    };
    let mut words: Vec<String> = Vec::new();
    for hit in text.hits.iter().filter(|hit| cues.contains(&hit.label)) {
        let next = hit.end + usize::from(matches!(text.at(hit.end), "is" | "of" | "at"));
        let is_stump = text.at(next).starts_with('0')
            && text.at(next).bytes().all(|c| c == b'0' || c == b'.' || c == b',' || c == b'5')
            && !text.at(next).contains(':');
        let needs_amount = matches!(
            text.at(hit.end - 1),
            "budget"
                | "max"
                | "maximum"
                | "target"
                | "than"
                | "least"
                | "under"
                | "min"
                | "minimum"
                | "limit"
        );
        let is_unfollowed = text.joined(next).is_empty()
            && !super::numbers::is_number(text.at(next))
            && text.at(next).chars().count() != 1
            || text.skip_any(next, &["a month", "a night", "per"]).is_some();
        let is_digit_stump = text.at(next).len() == 1
            && super::numbers::is_number(text.at(next))
            && matches!(text.at(hit.end - 1), "budget" | "paying" | "target" | "offers");
        let follows_figure = hit.start > 0
            && mentions
                .iter()
                .any(|mention| mention.bytes.end == text.words[hit.start - 1].bytes.end);
        if is_stump
            || is_digit_stump
            || needs_amount && is_unfollowed && !follows_figure && !has_amount(hit.start)
        {
            words.push(text.raw(hit.start..hit.end).to_owned());
        }
    }
    words.truncate(1);
    words
}
