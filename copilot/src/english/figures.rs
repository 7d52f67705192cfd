//! Finds the values in a text, and decides what a bare number is.

use std::ops::Range;

use super::calendar;
use super::clock;
use super::numbers::{self, Number};
use super::text::{Pause, Text};
use crate::reading::{Context, Cue};
use crate::value::{Currency, Kind, Money, Per, Unit, Value};

/// A bare number is a price only within this factor of the prices under discussion.
const PRICE_SPREAD: f64 = 4.0;
/// More than this many of anything is a house number or a specification, not a term.
const MAX_COUNT: u32 = 60;

const CURRENCIES: [(Currency, &[&str]); 12] = [
    (Currency { code: "USD", sign: "$" }, &["$", "dollar", "dollars", "buck", "bucks", "usd"]),
    (Currency { code: "GBP", sign: "£" }, &["£", "pound", "pounds", "quid", "gbp"]),
    (Currency { code: "EUR", sign: "€" }, &["€", "euro", "euros", "eur"]),
    (Currency { code: "JPY", sign: "¥" }, &["¥", "yen", "jpy"]),
    (Currency { code: "INR", sign: "₹" }, &["₹", "rupee", "rupees", "inr", "rs"]),
    (Currency { code: "CAD", sign: "CAD " }, &["cad"]),
    (Currency { code: "AUD", sign: "AUD " }, &["aud"]),
    (Currency { code: "NZD", sign: "NZD " }, &["nzd"]),
    (Currency { code: "CHF", sign: "CHF " }, &["franc", "francs", "chf"]),
    (Currency { code: "MXN", sign: "MXN " }, &["peso", "pesos", "mxn"]),
    (Currency { code: "ZAR", sign: "ZAR " }, &["rand", "zar"]),
    (Currency { code: "AED", sign: "AED " }, &["dirham", "dirhams", "aed"]),
];

#[derive(Debug, Clone)]
pub(super) struct Figure {
    pub value: Value,
    pub words: Range<usize>,
    /// A code that was introduced as a reference.
    pub is_reference: bool,
}

pub(super) fn find(text: &Text, context: &Context) -> Vec<Figure> {
    let mut figures: Vec<Figure> = Vec::new();
    let mut at = 0;
    while at < text.words.len() {
        let reference = reference(text, at);
        let is_reference = reference.is_some();
        match reference.or_else(|| value(text, at, context, figures.last())) {
            Some((value, end)) => {
                figures.push(Figure { value, words: at..end, is_reference });
                at = end;
            }
            None => at = numbers::number(text, at).map_or(at + 1, |number| number.end),
        }
    }
    drop_vague_times(text, &mut figures);
    figures
}

fn value(
    text: &Text,
    at: usize,
    context: &Context,
    last: Option<&Figure>,
) -> Option<(Value, usize)> {
    let time = |(clock, end)| (Value::Time(clock), end);
    marked_amount(text, at, context)
        .or_else(|| calendar::day(text, at, context.today).map(|(day, end)| (Value::Day(day), end)))
        .or_else(|| clock::evident_time(text, at, context).map(time))
        .or_else(|| clock::part_of_day(text, at).map(|part| time((part, at + 1))))
        .or_else(|| code(text, at))
        .or_else(|| count(text, at))
        .or_else(|| bare(text, at, context, last))
}

/// "Tuesday morning at ten" has one time, not two.
fn drop_vague_times(text: &Text, figures: &mut Vec<Figure>) {
    let exact = |figure: &&Figure| {
        figure.value.kind() == Kind::Time && clock::part_of_day(text, figure.words.start).is_none()
    };
    let exact: Vec<_> = figures.iter().filter(exact).cloned().collect();
    figures.retain(|figure| {
        let restates = |time: &Figure| {
            time.value.agrees(&figure.value) == Some(true)
                && text.stretch(time.words.start, Pause::Stop).contains(&figure.words.start)
        };
        clock::part_of_day(text, figure.words.start).is_none() || !exact.iter().any(restates)
    });
}

fn currency(word: &str, context: &Context) -> Option<Currency> {
    let &(currency, _) = CURRENCIES.iter().find(|(_, names)| names.contains(&word))?;
    let local_dollar = context.price.and_then(|price| price.currency);
    let local_dollar = local_dollar.filter(|local| ["CAD", "AUD", "NZD"].contains(&local.code));
    Some(local_dollar.filter(|_| currency.code == "USD" && word != "usd").unwrap_or(currency))
}

/// An amount with a currency before or after it.
fn marked_amount(text: &Text, at: usize, context: &Context) -> Option<(Value, usize)> {
    let before = currency(text.at(at), context).filter(|_| text.at(at).chars().count() <= 3);
    let mut number = numbers::number(text, at + usize::from(before.is_some()))?;
    if before.is_some()
        && let Some((head, _)) = number.halves.filter(|_| number.end > at + 2)
        && text.at(at + 1).parse() == Ok(head)
    {
        // "$60 12 months" is two figures.
        number = Number { value: f64::from(head), halves: None, end: at + 2 };
    }
    let mut end = number.end;
    let starts_next = text.at(end).chars().count() == 1 && numbers::is_number(text.joined(end + 1));
    let after = currency(text.joined(end), context).filter(|_| !starts_next);
    let currency = before.or(after)?;
    end += usize::from(after.is_some());

    let mut cents = cents(text, number, context);
    let change = end + usize::from(text.joined(end) == "and");
    if after.is_some()
        && !text.joined(change).is_empty()
        && let Some((small, small_end)) = numbers::below_hundred(text, change)
    {
        let is_named = matches!(text.joined(small_end), "cent" | "cents" | "pence" | "p");
        if is_named || change == end && small >= 10 && !text.is_content_after(small_end) {
            cents += i64::from(small);
            end = small_end + usize::from(is_named);
        }
    }
    Some(amount(text, at, Money { cents, currency: Some(currency), per: None }, end))
}

/// "One fifty" is 150 or 1.50, whichever is nearer the prices under discussion.
fn cents(text: &Text, number: Number, context: &Context) -> i64 {
    let as_said = (number.value * 100.0).round() as i64;
    let Some((head, tail)) = number.halves.filter(|_| !text.at(number.end - 1).contains('.'))
    else {
        return as_said;
    };
    let with_change = i64::from(head * 100 + tail);
    let distance = |cents: i64, price: Money| (cents as f64 / price.cents as f64).ln().abs();
    let is_change = match context.price {
        Some(price) => distance(with_change, price) < distance(as_said, price),
        None => head >= 20 || tail >= 95,
    };
    if is_change { with_change } else { as_said }
}

fn amount(text: &Text, start: usize, money: Money, end: usize) -> (Value, usize) {
    let lead = start.saturating_sub(5).max(text.stretch(start, Pause::Comma).start);
    let earlier = || {
        let names_period = |&at: &usize| !matches!(text.at(at), "a" | "an" | "each" | "for");
        (lead..start).filter(names_period).find_map(|at| per(text, at)).map(|(per, _)| (per, end))
    };
    let after = per(text, end).filter(|_| !text.joined(end).is_empty()).or_else(|| {
        let is_slashed = text.source[text.words[end - 1].bytes.end..].trim_start().starts_with('/');
        period(text.at(end)).filter(|_| is_slashed).map(|per| (per, end + 1))
    });
    let found = after.or_else(earlier);
    (
        Value::Amount(Money { per: found.map(|(per, _)| per), ..money }),
        found.map_or(end, |(_, end)| end),
    )
}

fn per(text: &Text, at: usize) -> Option<(Per, usize)> {
    let noun = text.skip_any(at, &["per", "a", "an", "each", "every", "for each", "for one"]);
    if let Some(found) = noun.and_then(|noun| Some((period(text.at(noun))?, noun + 1))) {
        return Some(found);
    }
    let per = match text.at(at) {
        "hourly" => Per::Hour,
        "daily" => Per::Day,
        "nightly" => Per::Night,
        "weekly" => Per::Week,
        "monthly" | "pcm" => Per::Month,
        "yearly" | "annually" | "annual" => Per::Year,
        "each" | "apiece" | "pp" => Per::Person,
        "total" | "altogether" => Per::Total,
        _ => {
            return text
                .skip_any(at, &["in total", "all in", "all together"])
                .map(|end| (Per::Total, end));
        }
    };
    Some((per, at + 1))
}

fn period(noun: &str) -> Option<Per> {
    Some(match noun {
        "hour" | "hr" => Per::Hour,
        "day" => Per::Day,
        "night" => Per::Night,
        "week" | "wk" => Per::Week,
        "month" | "mo" => Per::Month,
        "year" | "yr" | "annum" => Per::Year,
        "person" | "head" | "ticket" | "seat" | "passenger" | "guest" | "adult" => Per::Person,
        _ => return None,
    })
}

/// A code just after "your reference is".
fn reference(text: &Text, at: usize) -> Option<(Value, usize)> {
    let leads_here = |end: usize| {
        end <= at
            && at - end <= 5
            && (end..at).all(|at| text.is(at, Cue::Glue) || text.is(at, Cue::Reference))
    };
    text.hits_of(Cue::Reference).find(|hit| leads_here(hit.end))?;
    let (code, end) = numbers::spelled(text, at);
    let is_code =
        code.len() >= 3 && (code.contains(|c: char| c.is_ascii_digit()) || code.len() >= 5);
    (is_code && !text.is(at, Cue::Reference)).then_some((Value::Code(code), end))
}

/// A run of digits that is no quantity: a phone number, an account.
fn code(text: &Text, at: usize) -> Option<(Value, usize)> {
    let word = text.at(at);
    if !numbers::is_number(word) && !matches!(word, "double" | "triple" | "oh") {
        return None;
    }
    let (code, end) = numbers::spelled(text, at);
    let number_end = numbers::number(text, at).map_or(at, |number| number.end);
    let digits = (at..end).filter(|&at| numbers::is_number(text.at(at))).count();
    let is_read_out =
        digits >= 3 && end > number_end && code.len() >= 4 && code.len() <= 2 * digits - 2;
    let is_plain = |at| text.at(at).bytes().all(|c| c.is_ascii_digit() || c == b'-');
    let unbroken = (at + 1..end).all(|at| !text.joined(at).is_empty());
    let is_written = code.len() >= 7 && (at..end).all(is_plain) && unbroken;
    (is_read_out || is_written).then_some((Value::Code(code), end))
}

/// A number with its noun: "four people", "party of six", "two rooms".
fn count(text: &Text, at: usize) -> Option<(Value, usize)> {
    let (count, noun) =
        numbers::below_hundred(text, at).filter(|(n, _)| (1..=MAX_COUNT).contains(n))?;
    let people = |end| Some((Value::Count(count, Unit::People), end));
    if let Some(end) = text.skip_any(noun, &["of us", "of you", "of them in"]).filter(|_| count > 1)
    {
        return people(end);
    }
    let lead = |phrases: &[&str]| at >= 2 && text.skip_any(at - 2, phrases).is_some();
    let is_party = lead(&["party of", "group of", "table of", "family of"])
        || lead(&["table for", "party size"]) && numbers::number(text, at)?.halves.is_none();
    let unit = match text.joined(noun) {
        "people" | "person" | "persons" | "guest" | "guests" | "passenger" | "passengers"
        | "adult" | "adults" | "diners" | "seat" | "seats" | "ticket" | "tickets" | "traveler"
        | "travelers" | "traveller" | "travellers" | "pax" | "ppl" | "riders" => Unit::People,
        _ if is_party => return people(noun),
        "night" | "nights" | "day" | "days" => Unit::Nights,
        word if text.is_content_after(noun) && !text.is_name(noun) && count_is_plain(text, at) => {
            Unit::Thing(word.strip_suffix('s').unwrap_or(word).to_owned())
        }
        _ => return None,
    };
    let children = text.skip(noun + 1, "and").and_then(|at| numbers::below_hundred(text, at));
    let is_child = |at| matches!(text.at(at), "child" | "children" | "kid" | "kids");
    match children.filter(|&(_, noun)| unit == Unit::People && is_child(noun)) {
        Some((children, noun)) => Some((Value::Count(count + children, unit), noun + 1)),
        None => Some((Value::Count(count, unit), noun + 1)),
    }
}

/// In "at six Friday" and "for two tomorrow" the word after the number is not what it counts.
fn count_is_plain(text: &Text, at: usize) -> bool {
    let end = numbers::below_hundred(text, at).map_or(at, |(_, end)| end);
    text.before(at) != "at" && calendar::day(text, end, None).is_none()
}

/// A number with no unit, read by the words around it and by what the call is about.
fn bare(
    text: &Text,
    at: usize,
    context: &Context,
    last: Option<&Figure>,
) -> Option<(Value, usize)> {
    let number = numbers::number(text, at)?;
    let (before, after) = (text.before(at), text.joined(number.end));
    let adjoins = last.filter(|last| last.words.end == at).map(|last| last.value.kind());
    let is_free = before.is_empty() || text.is(at - 1, Cue::BeforeNumber) || adjoins.is_some();
    let has_period = !after.is_empty() && per(text, number.end).is_some();
    let counts_something = text.is_content_after(number.end)
        && !has_period
        && calendar::day(text, number.end, None).is_none();
    let is_pronoun = text.at(at) == "one"
        && number.end == at + 1
        && (text.is_name(at)
            || after == "of"
            || !matches!(before, "at" | "for" | "" | "to" | "about"));
    if counts_something || is_pronoun || after == "%" {
        return None;
    }

    let time = clock::possible_time(text, at, context).filter(|_| !has_period);
    let time = time.map(|(clock, end)| (Value::Time(clock), end));
    let people = number.whole().filter(|count| (1..=MAX_COUNT).contains(count) && !has_period);
    let counted = |unit| people.map(|count| (Value::Count(count, unit), number.end));
    let is_priced = has_period || is_price_word_near(text, at, number.end);
    let price = bare_price(text, at, number, context, is_priced).filter(|_| is_free || is_priced);

    let listed =
        last.filter(|last| last.words.end + 1 >= at && matches!(before, "or" | "and" | ""));
    let follows_time = listed.is_some_and(|last| last.value.kind() == Kind::Time);
    let is_timed = matches!(before, "at" | "by" | "until" | "till" | "before" | "after")
        || follows_time
        || adjoins == Some(Kind::Day)
        || after == "ish" && context.scheduling;
    let is_run_together = number.halves.is_none() && number.value >= 100.0;
    if is_timed
        && time.is_some()
        && !(price.is_some() && (is_priced || is_run_together || !context.scheduling))
    {
        return time.filter(|_| !is_run_together || context.scheduling);
    }
    if is_priced && price.is_some() {
        return price;
    }
    if before == "for" && context.counting_people && people.is_some() {
        return counted(Unit::People);
    }
    let named_count = (at.saturating_sub(3)..at).find_map(|at| match text.at(at) {
        "people" | "passengers" | "seats" | "guests" | "tickets" | "travelers" => {
            Some(Unit::People)
        }
        "days" | "nights" => Some(Unit::Nights),
        _ => None,
    });
    match (named_count.filter(|_| matches!(before, "is" | "to" | "be" | "")), &context.expected) {
        (Some(unit), _) if people.is_some() && adjoins.is_none() => return counted(unit),
        (_, Some(Kind::Count(unit))) if people.is_some() && is_free => {
            return counted(unit.clone());
        }
        (_, Some(Kind::Time)) if time.is_some() && is_free => return time,
        _ => {}
    }
    let is_offered = !before.is_empty() && is_offer_near(text, at) || before == "for";
    let is_slot = is_offered
        || number.halves.is_some()
        || text.words.len() <= 3
        || text.is(number.end, Cue::Refusal)
        || text.is(number.end + 1, Cue::Refusal)
        || text.is(number.end, Cue::Accept);
    let time = time.filter(|_| {
        context.scheduling && is_free && is_slot && text.at(at) != "one"
            || number.halves.is_some() && context.scheduling && is_free
    });
    let prefers_time = !is_run_together && context.time.is_some();
    if prefers_time { time.or(price) } else { price.or(time.filter(|_| !is_run_together)) }
}

fn is_price_word_near(text: &Text, at: usize, end: usize) -> bool {
    let start = text.stretch(at, Pause::Comma).start.max(at.saturating_sub(6));
    let cues = [Cue::PriceWord, Cue::Ceiling, Cue::Floor];
    let is_price_word = |at: usize| text.words.get(at).is_some_and(|word| word.within.any(&cues));
    let last = (start..at).rfind(|&at| is_price_word(at));
    let leads = last.is_some_and(|last| {
        (last + 1..at).all(|at| !text.is_content(at) || text.is(at, Cue::BeforeNumber))
    });
    leads || !text.joined(end).is_empty() && is_price_word(end)
}

fn is_offer_near(text: &Text, at: usize) -> bool {
    let cues = [Cue::Offer, Cue::Only, Cue::Request, Cue::Refusal, Cue::Moving];
    text.words[at.saturating_sub(2)..at].iter().any(|word| word.within.any(&cues))
}

fn bare_price(
    text: &Text,
    at: usize,
    number: Number,
    context: &Context,
    is_priced: bool,
) -> Option<(Value, usize)> {
    let mut cents = cents(text, number, context);
    let is_year = (1950.0..2040.0).contains(&number.value)
        && (matches!(text.before(at), "a" | "in" | "since" | "from" | "the")
            || number.value % 25.0 != 0.0)
        && !is_priced;
    let is_plausible = match context.price {
        Some(price) => {
            let ratio = |cents: i64| cents as f64 / price.cents as f64;
            // Haggling over a car, "I could do twelve" means thousands.
            let in_thousands = (0.6..1.6).contains(&ratio(cents.saturating_mul(1000)));
            if in_thousands && price.units() >= 3000.0 && (is_priced || is_offer_near(text, at)) {
                cents *= 1000;
            }
            let spread = if is_priced { PRICE_SPREAD * 3.0 } else { PRICE_SPREAD };
            (1.0 / spread..=spread).contains(&ratio(cents))
        }
        None => is_priced && cents > 0,
    };
    let currency = context.price.and_then(|price| price.currency);
    (is_plausible && !is_year)
        .then(|| amount(text, at, Money { cents, currency, per: None }, number.end))
}

/// Whether an utterance carries on from one that stopped on a number: "eighty", "five dollars".
pub(crate) fn continues_number(source: &str) -> bool {
    let text = Text::new(source);
    let word = text.at(0);
    let is_unit =
        currency(word, &Context::default()).is_some() && word.len() > 3 || per(&text, 0).is_some();
    let is_joint = matches!(
        word,
        "hundred" | "thousand" | "double" | "triple" | "pm" | "am" | "oclock" | "people"
    );
    is_unit || is_joint || numbers::is_number(word) && text.skip(0, "one moment").is_none()
}
