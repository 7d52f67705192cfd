//! Amounts with their currency and period: "eighty five bucks a month".

use super::numbers::{self, Number};
use super::{Context, counts, lexicon};
use crate::english::text::{Pause, Text};
use crate::value::{Currency, Kind, Money, Per, Value};

const CURRENCIES: [(Currency, &str); 20] = [
    (Currency::Usd, "$|dollar|dollars|buck|bucks|usd"),
    (Currency::Gbp, "£|pound|pounds|quid|gbp|sterling"),
    (Currency::Eur, "€|euro|euros|eur"),
    (Currency::Jpy, "¥|yen|jpy"),
    (Currency::Inr, "₹|rupee|rupees|inr|rs"),
    (Currency::Cad, "cad"),
    (Currency::Aud, "aud"),
    (Currency::Nzd, "nzd"),
    (Currency::Sgd, "sgd"),
    (Currency::Hkd, "hkd"),
    (Currency::Jmd, "jmd"),
    (Currency::Chf, "franc|francs|chf"),
    (Currency::Mxn, "peso|pesos|mxn"),
    (Currency::Php, "php"),
    (Currency::Zar, "rand|zar"),
    (Currency::Aed, "dirham|dirhams|aed"),
    (Currency::Ngn, "naira|ngn"),
    (Currency::Cny, "yuan|rmb|renminbi|cny"),
    (Currency::Brl, "reais|brl"),
    (Currency::Pln, "zloty|zlotys|pln"),
];

/// Whose money it is: the letters before a "$", and the words beside the amount.
const NATIONS: [(Currency, &str, &str); 13] = [
    (Currency::Usd, "us", "us|american, u s"),
    (Currency::Cad, "c|ca|can|cad", "canadian"),
    (Currency::Aud, "a|au|aud", "australian|aussie"),
    (Currency::Nzd, "nz|nzd", "new zealand, nz|kiwi"),
    (Currency::Sgd, "s|sg", "singapore"),
    (Currency::Hkd, "hk", "hong kong"),
    (Currency::Jmd, "j", "jamaican"),
    (Currency::Brl, "r", "brazilian"),
    (Currency::Mxn, "mx", "mexican"),
    (Currency::Php, "", "philippine"),
    (Currency::Chf, "", "swiss"),
    (Currency::Gbp, "", "british"),
    (Currency::Inr, "", "indian"),
];

/// An amount with a currency before or after it.
pub fn marked_amount(text: &Text, at: usize, context: &Context) -> Option<(Value, usize)> {
    if let Some(rand) = rand(text, at) {
        return Some(amount(text, at, rand, at + 1));
    }
    let sign = sign(text, at, context);
    let start = sign.map_or(at, |(_, end)| end);
    let unread = |end| Some((Value::Unread(Kind::Amount), end));
    let one =
        text.opens(start, "a dollar|buck|pound|quid|euro").map(|end| Number::plain(1.0, end - 1));
    let Some(mut number) = numbers::number(text, start).or(one) else {
        let is_garbled = sign.is_some() && text.at(start).starts_with(|c: char| c.is_ascii_digit());
        return if is_garbled { unread(start + 1) } else { coins(text, at, context) };
    };
    if sign.is_some() && number.halves.is_some() && text.at(start).parse::<u32>().is_ok() {
        // "$60 12 months" is two figures.
        number = numbers::cardinal(text, start)?;
    }
    if let Some(found) = coins(text, at, context) {
        return Some(found);
    }
    let spelled_change = change(text, number).filter(|_| sign.is_none());
    let unit_at = text.past(spelled_change.map_or(number.end, |(_, end)| end), "odd|something");
    let unit = unit(text, unit_at, context, sign.is_some());
    if sign.is_none() && unit.is_none() {
        return None;
    }
    let named = unit.and_then(|(currency, _)| currency);
    let currency = named.or(sign.map(|(currency, _)| currency));
    let mut end = unit.map_or(number.end, |(_, end)| end);
    if currency == Some(Currency::Gbp) && sign.is_none() && is_weight(text, at, end) {
        return None;
    }

    // A currency's name after "twelve fifty" leaves no room for pence.
    let is_whole =
        sign.is_none() && number.halves.is_some_and(|(head, tail)| head < 20 && tail < 99);
    let is_written =
        text.at(start).starts_with(|c: char| c.is_ascii_digit()) && number.end == start + 1;
    let mut cents = match cents(text, at, number, context) {
        _ if is_written && has_three_decimals(text.at(start)) => match currency {
            Some(Currency::Eur) => (number.value * 1e5).round() as i64,
            _ => return unread(end),
        },
        Some(cents) => cents,
        None if is_whole => (number.value * 100.0).round() as i64,
        None => return unread(end),
    };
    cents += spelled_change.map_or(0, |(small, _)| i64::from(small));
    if let Some((small, after)) =
        small_change(text, end, sign.is_none()).filter(|_| cents % 100 == 0)
    {
        (cents, end) = (cents + i64::from(small), after);
    }
    Some(amount(text, at, Money { cents, currency, per: None }, end))
}

/// "R350". A code may look the same, but is seldom round.
fn rand(text: &Text, at: usize) -> Option<Money> {
    let units: u16 = text.at(at).strip_prefix('r')?.parse().ok().filter(|units| units % 10 == 0)?;
    Some(Money { cents: i64::from(units) * 100, currency: Some(Currency::Zar), per: None })
}

/// "$", "C$" or "Rs" before a figure, and the index after it.
fn sign(text: &Text, at: usize, context: &Context) -> Option<(Currency, usize)> {
    if text.at(at + 1) == "$" && text.gap(at + 1) == Some("") {
        let nation = NATIONS.iter().find(|(_, letters, _)| text.opens(at, letters).is_some());
        return nation.map(|&(currency, ..)| (currency, at + 2));
    }
    let word = text.at(at);
    let leads = word.chars().count() <= 3 && word != "yen" || word == "rupees";
    let currency = currency(word, context).filter(|_| leads && !text.joined(at + 1).is_empty())?;
    let is_doubled = text.at(at + 1) == "$";
    Some((currency, at + 1 + usize::from(is_doubled)))
}

/// "Dollars", "Canadian dollars" or "Australian" after a figure, and the index after it.
fn unit(
    text: &Text,
    at: usize,
    context: &Context,
    is_signed: bool,
) -> Option<(Option<Currency>, usize)> {
    let nation = |at| NATIONS.iter().find_map(|&(it, _, name)| Some((it, text.follows(at, name)?)));
    // A sign before a figure starts the next amount.
    let name = |at| {
        let starts_next =
            text.at(at).chars().count() == 1 && numbers::is_number(text.joined(at + 1));
        currency(text.joined(at), context).filter(|_| !starts_next)
    };
    let alone = |at| {
        nation(at).filter(|&(_, end)| {
            (text.at(at) != "us" || text.raw(at..end) == "US") && !text.is_content_after(end)
        })
    };
    if let Some((currency, end)) = nation(at).filter(|&(_, end)| name(end).is_some()) {
        return Some((Some(currency), end + 1));
    }
    if let Some(currency) = name(at) {
        // In "C$40 dollars" the sign says more.
        let is_plain = is_signed && matches!(text.at(at), "dollar" | "dollars" | "bucks");
        let code = text
            .follows(at + 1, "cad|aud|nzd|usd|sterling")
            .and_then(|end| Some((name(at + 1)?, end)));
        let named = alone(at + 1).or(code).map(|(currency, end)| (Some(currency), end));
        return named.or(Some(((!is_plain).then_some(currency), at + 1)));
    }
    let won = text
        .follows(at, "won")
        .filter(|&end| text.joined(end).is_empty() && text.before(at).len() >= 4);
    let coin = lexicon::COIN.following(text, at).or(won).map(|end| (None, end));
    coin.or(alone(at)
        .filter(|_| is_signed || text.at(at).len() > 7 || text.at(at) == "us")
        .map(|(it, end)| (Some(it), end)))
}

/// "Seventy five cents", "60p", "a tenner", "a few hundred dollars".
fn coins(text: &Text, at: usize, context: &Context) -> Option<(Value, usize)> {
    let local = context.price.and_then(|price| price.currency);
    let found =
        |cents, currency, end| Some(amount(text, at, Money { cents, currency, per: None }, end));
    if let Some(end) = text.opens(at, "a fiver|tenner, fiver|tenner") {
        let cents = if text.at(end - 1) == "fiver" { 500 } else { 1000 };
        return found(cents, local.or(Some(Currency::Gbp)), end);
    }
    if let Some(end) =
        text.opens(at, "a few hundred|thousand|grand, few|several hundred|thousand|grand")
    {
        let end = unit(text, end, context, false)
            .map(|(_, end)| end)
            .or((!counts::has_unit(text, end)).then_some(end))?;
        return Some((Value::Unread(Kind::Amount), end));
    }
    if let Some(end) = text.opens(at, "half a dollar|buck") {
        return found(50, currency("$", context), end);
    }
    let number = numbers::cardinal(text, at)?;
    let currency = match text.joined(number.end) {
        "cent" | "cents" | "¢" => {
            local.filter(|&local| local != Currency::Gbp).unwrap_or(Currency::Usd)
        }
        "c" if number.value < 100.0
            && text.raw(at..at + 1).ends_with('c')
            && text.gap(number.end).is_none() =>
        {
            local.unwrap_or(Currency::Usd)
        }
        "pence" => Currency::Gbp,
        "p" if number.value < 100.0 && text.joined(number.end + 1) != "m" => Currency::Gbp,
        "paise" | "paisa" => Currency::Inr,
        _ => return None,
    };
    match number.whole() {
        Some(cents) => found(cents.into(), Some(currency), number.end + 1),
        None => Some((Value::Unread(Kind::Amount), number.end + 1)),
    }
}

/// The "ninety nine" of "one forty nine ninety nine".
pub fn change(text: &Text, number: Number) -> Option<(u32, usize)> {
    let is_spelled = |at| numbers::word_value(text.joined(at)).is_some();
    let has_units =
        number.value > 100.0 && number.value % 100.0 != 0.0 && number.value.fract() == 0.0;
    numbers::below_hundred(text, number.end).filter(|&(small, end)| {
        has_units
            && small >= 10
            && is_spelled(number.end)
            && is_spelled(number.end - 1)
            && !lexicon::MEASURE.has(text.joined(end))
            && !lexicon::PERIOD.has(text.joined(end))
    })
}

/// "And 30 cents", or after a currency's name "fifty" or "oh five".
fn small_change(text: &Text, at: usize, is_spoken: bool) -> Option<(u32, usize)> {
    if let Some(end) = text.follows(at, "and a half").filter(|_| is_spoken) {
        return Some((50, end));
    }
    let start = text.opens(at, "and").unwrap_or(at);
    let zero = text.follows(start, "oh|o|zero");
    let (small, end) =
        numbers::below_hundred(text, zero.unwrap_or(start)).filter(|_| text.goes_on(at))?;
    if let Some(end) = text.follows(end, "cent|cents|pence|p|paise|paisa") {
        return Some((small, end));
    }
    let is_change = is_spoken
        && start == at
        && !text.joined(at).is_empty()
        && (small >= 10) != zero.is_some()
        && !counts::has_unit(text, end);
    is_change.then_some((small, end))
}

fn has_three_decimals(word: &str) -> bool {
    matches!(word.split('.').collect::<Vec<_>>()[..], [_, decimals] if decimals.len() == 3)
}

fn is_weight(text: &Text, at: usize, end: usize) -> bool {
    let weighs = |at| text.opens(at, "weigh|weighs|weighed|weight|weighing|lost|gained").is_some();
    text.lead(at, 4).any(weighs)
        || text.follows(end, "overweight|heavier|lighter|dog|turkey").is_some()
}

pub fn currency(word: &str, context: &Context) -> Option<Currency> {
    let is_named = |names: &str| names.contains(word) && names.split('|').any(|name| name == word);
    let &(currency, _) = CURRENCIES.iter().find(|(_, names)| is_named(names))?;
    let local = context.price.and_then(|price| price.currency);
    let local_dollar = local.filter(|local| local.is_dollar());
    Some(local_dollar.filter(|_| currency == Currency::Usd && word != "usd").unwrap_or(currency))
}

/// "One fifty" is 150 or 1.50, by habit and by the prices under discussion. `None` if neither
/// settles it.
pub fn cents(text: &Text, at: usize, number: Number, context: &Context) -> Option<i64> {
    /// How near a price under discussion must be to overrule habit.
    const NEAR: f64 = 3.5;
    let as_said = (number.value * 100.0).round() as i64;
    let Some((head, tail)) =
        number.halves.filter(|_| !text.at(number.end - 1).contains(['.', ',']))
    else {
        return Some(as_said);
    };
    let with_change = i64::from(head * 100 + tail);
    let is_within = |factor: f64, cents: &i64| {
        context
            .price
            .is_some_and(|price| (*cents as f64 / price.cents as f64).ln().abs() < factor.ln())
    };
    let nearby = |factor| [with_change, as_said].into_iter().find(|it| is_within(factor, it));
    let is_costly = lexicon::COSTLY.is_near(text, at, 8);
    let is_ticket_price = matches!(tail, 95 | 99) && head >= 9;
    let is_retail = (is_ticket_price || tail == 99) && per(text, number.end).is_some();
    let is_by_measure = text
        .follows(number.end, "a|per litre|liter|gallon|mile|minute|slice|pound|kilo|unit")
        .is_some();
    if is_by_measure || is_retail && !is_costly {
        return Some(with_change);
    }
    nearby(NEAR).or(match head {
        _ if is_costly && head < 40 => Some(as_said),
        _ if is_ticket_price || head >= 20 => Some(with_change),
        ..10 if tail != 99 => Some(as_said),
        _ => nearby(2.0 * NEAR),
    })
}

pub fn amount(text: &Text, start: usize, money: Money, end: usize) -> (Value, usize) {
    let earlier = || {
        let same_clause = text.lead(start, 5).rev().take_while(|&at| {
            text.words[at + 1].pause == Pause::None
                && !numbers::is_number(text.at(at))
                && !matches!(text.at(at), "and" | "plus" | "or" | "but" | "with" | "then")
        });
        let names_period = |&at: &usize| {
            !matches!(text.at(at), "a" | "an" | "each" | "for" | "by" | "all")
                && !(at > 0
                    && (numbers::is_number(text.at(at - 1)) || counts::has_unit(text, at - 1)))
        };
        same_clause.filter(names_period).find_map(|at| per(text, at)).map(|(per, _)| (per, end))
    };
    let rate = text.past(end, "extra|more|less|off");
    let after = per(text, rate).filter(|_| !text.joined(rate).is_empty());
    // The words of "$10 off a month" stay outside the figure.
    let found =
        after.map(|(per, after)| (per, if rate > end { end } else { after })).or_else(earlier);
    (
        Value::Amount(Money { per: found.map(|(per, _)| per), ..money }),
        found.map_or(end, |(_, end)| end),
    )
}

pub fn per(text: &Text, at: usize) -> Option<(Per, usize)> {
    let noun =
        text.skip_any(at, &["per", "a", "an", "each", "every", "for each", "for one", "by the"]);
    if let Some(found) = noun.and_then(|noun| Some((period(text.at(noun))?, noun + 1))) {
        // "Fifty a week ago."
        return Some(found).filter(|&(_, end)| text.follows(end, "ago|later").is_none());
    }
    let per = match text.at(at) {
        "hourly" => Per::Hour,
        "daily" => Per::Day,
        "nightly" => Per::Night,
        "weekly" | "pw" => Per::Week,
        "monthly" | "pcm" => Per::Month,
        "yearly" | "annually" | "annual" => Per::Year,
        "each" | "apiece" | "pp" => Per::Person,
        "total" | "altogether" => Per::Total,
        _ => {
            return text
                .skip_any(at, &["in total", "all in", "all together", "all up", "all told"])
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
        "person" | "head" | "ticket" | "seat" | "passenger" | "guest" | "adult" | "pax" => {
            Per::Person
        }
        _ => return None,
    })
}
