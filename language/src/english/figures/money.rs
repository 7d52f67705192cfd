//! Amounts with their currency and period: "eighty five bucks a month".

use super::Context;
use super::lexicon;
use super::numbers::{self, Number};
use crate::english::text::{Pause, Text};
use crate::value::{Currency, Money, Per, Value};

const CURRENCIES: [(Currency, &[&str]); 12] = [
    (Currency::Usd, &["$", "dollar", "dollars", "buck", "bucks", "usd"]),
    (Currency::Gbp, &["£", "pound", "pounds", "quid", "gbp"]),
    (Currency::Eur, &["€", "euro", "euros", "eur"]),
    (Currency::Jpy, &["¥", "yen", "jpy"]),
    (Currency::Inr, &["₹", "rupee", "rupees", "inr", "rs"]),
    (Currency::Cad, &["cad"]),
    (Currency::Aud, &["aud"]),
    (Currency::Nzd, &["nzd"]),
    (Currency::Chf, &["franc", "francs", "chf"]),
    (Currency::Mxn, &["peso", "pesos", "mxn"]),
    (Currency::Zar, &["rand", "zar"]),
    (Currency::Aed, &["dirham", "dirhams", "aed"]),
];

/// An amount with a currency before or after it.
pub fn marked_amount(text: &Text, at: usize, context: &Context) -> Option<(Value, usize)> {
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
    let currency = before.or(after);
    let has_unit =
        after.is_some() || lexicon::COIN.covers(text, end) && !text.joined(end).is_empty();
    if currency.is_none() && !has_unit {
        return None;
    }
    end += usize::from(has_unit);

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
    Some(amount(text, at, Money { cents, currency, per: None }, end))
}

pub fn currency(word: &str, context: &Context) -> Option<Currency> {
    let &(currency, _) = CURRENCIES.iter().find(|(_, names)| names.contains(&word))?;
    let local_dollar = context.price.and_then(|price| price.currency);
    let local_dollar = local_dollar.filter(|local| ["CAD", "AUD", "NZD"].contains(&local.code()));
    Some(local_dollar.filter(|_| currency.code() == "USD" && word != "usd").unwrap_or(currency))
}

/// "One fifty" is 150 or 1.50, whichever is nearer the prices under discussion.
pub fn cents(text: &Text, number: Number, context: &Context) -> i64 {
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

pub fn amount(text: &Text, start: usize, money: Money, end: usize) -> (Value, usize) {
    let lead = start.saturating_sub(5).max(text.stretch(start, Pause::Comma).start);
    let earlier = || {
        let names_period = |&at: &usize| !matches!(text.at(at), "a" | "an" | "each" | "for");
        (lead..start).filter(names_period).find_map(|at| per(text, at)).map(|(per, _)| (per, end))
    };
    let after = per(text, end).filter(|_| !text.joined(end).is_empty());
    let found = after.or_else(earlier);
    (
        Value::Amount(Money { per: found.map(|(per, _)| per), ..money }),
        found.map_or(end, |(_, end)| end),
    )
}

pub fn per(text: &Text, at: usize) -> Option<(Per, usize)> {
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
