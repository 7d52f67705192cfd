//! Amounts in combination: instalments, ranges and percentages.

use super::numbers::{self, Number};
use super::{Context, Figure, MAX_COUNT, counts, lexicon, money};
use crate::english::text::Text;
use crate::value::{Kind, Money, Per, Value};

const MANNER: &str = "equal|easy|separate|more|further|remaining, interest free";

/// "Two $500 payments", "three monthly payments of 40", "3 x $40".
pub fn instalments(text: &Text, at: usize, context: &Context) -> Option<Figure> {
    counted_first(text, at, context).or_else(|| counted_last(text, at, context))
}

/// "$400 times two", "$500 twice".
fn counted_last(text: &Text, at: usize, context: &Context) -> Option<Figure> {
    let (value, end) = money::marked_amount(text, at, context)?;
    let times = || numbers::below_hundred(text, text.follows(end, "times|x")?);
    let (count, end) = text.follows(end, "twice").map(|end| (2, end)).or_else(times)?;
    // "Charged $40 twice" is a complaint about one of them, and "twice a year" is a rate.
    let is_other = lexicon::PAST.is_near_before(text, at, 5) || money::per(text, end).is_some();
    (!is_other && count > 1)
        .then(|| Figure { instalments: Some(count), ..Figure::new(value, at..end) })
}

fn counted_first(text: &Text, at: usize, context: &Context) -> Option<Figure> {
    let (count, next) =
        numbers::below_hundred(text, at).filter(|it| (2..=MAX_COUNT).contains(&it.0))?;
    let noun = |at| {
        let at = text.past(at, MANNER);
        let per =
            text.follows(at, "weekly|monthly|yearly|annual").and_then(|_| money::per(text, at));
        let end = lexicon::PAYMENTS
            .following(text, text.past(at, "weekly|fortnightly|monthly|quarterly|yearly|annual"))?;
        Some((per.map(|(per, _)| per), end))
    };
    let (value, per, end) = if let Some((per, end)) = noun(next) {
        let (value, end) = match text.follows(end, "of|at") {
            Some(start) => sum(text, text.past(start, "just|only|about|around"), context)?,
            // "Two payments, $500 each."
            None => sum(text, text.opens(end, "each of, each").unwrap_or(end), context).filter(
                |&(_, after)| {
                    text.goes_on(end) && [end, after - 1].iter().any(|&at| text.at(at) == "each")
                },
            )?,
        };
        (value, per, end)
    } else if let Some(start) = text.follows(next, "x|times") {
        let (value, end) = money::marked_amount(text, start, context)?;
        (value, None, end)
    } else {
        let start = Some(text.past(next, MANNER)).filter(|&at| !text.joined(at).is_empty())?;
        let is_one_number = text.at(start) == "hundred" || numbers::scale(text, start).is_some();
        let (value, end) = money::marked_amount(text, start, context).filter(|_| !is_one_number)?;
        let (per, end) = noun(end)?;
        (value, per, end)
    };
    // "Six sessions at $300" may be the price of them all.
    let is_unclear = (next..end).any(|at| text.opens(at, "visits|sessions|treatments").is_some())
        && text.at(end - 1) != "each"
        && text.opens(end - 1, "visits|sessions|treatments").is_none();
    if is_unclear {
        return None;
    }
    let value = match value {
        // "Each" here is each payment.
        Value::Amount(each) => {
            let own = each.per.filter(|per| !matches!(per, Per::Person | Per::Total));
            Value::Amount(Money { per: per.or(own), ..each })
        }
        unread => unread,
    };
    Some(Figure { instalments: Some(count), ..Figure::new(value, at..end) })
}

/// "Between $100 and $150", "two to three hundred dollars".
pub fn range(text: &Text, at: usize, context: &Context) -> Option<Figure> {
    let between = text.opens(at, "between");
    let start = between.unwrap_or(at);
    let marked = money::marked_amount(text, start, context);
    let (low, low_end) = marked.clone().or_else(|| unmarked(text, start, context))?;
    let second = match between {
        Some(_) => text.follows(low_end, "and"),
        None => {
            text.range_link(low_end).or(text.follows(low_end, "or").filter(|_| marked.is_none()))
        }
    }?;
    // "It went from $60 to $94" is a change.
    let is_change = text.is_after(at, "from")
        && !text.is_after(at - 1, "anywhere|anything|range|ranges|ranging|vary|varies|run|runs");
    let (high, end) = sum(text, second, context).filter(|_| !is_change)?;
    let (mut low, mut high) = (low.money()?, high.money()?);
    let is_marked = marked.is_some() || money::marked_amount(text, second, context).is_some();
    let is_priced = high.cents > 2400
        && (lexicon::PRICE.is_near(text, at, 8) || context.is_about(&Kind::Amount));
    let scale = (second..end)
        .rev()
        .find_map(|at| numbers::scale(text, at).or((text.at(at) == "hundred").then_some(100.0)));
    let scaled = scale.map(|scale| (low.cents as f64 * scale) as i64).filter(|&it| it < high.cents);
    low.cents = scaled.unwrap_or(low.cents);
    high.currency = if marked.is_some() { low.currency } else { high.currency };
    let is_choice = text.at(low_end) == "or" && scaled.is_none();
    let is_range = low.cents < high.cents && high.cents / 10 <= low.cents && !is_choice;
    let low = Some(Money { cents: low.cents, ..high });
    ((is_marked || is_priced) && is_range)
        .then(|| Figure { low, ..Figure::new(Value::Amount(high), at..end) })
}

/// "Ten percent", "2.5%", "half price".
pub fn percent(text: &Text, at: usize) -> Option<(Value, usize)> {
    if text.opens(at, "half off|price").is_some() {
        return Some((Value::Percent(5000), at + 1));
    }
    for (share, hundredths) in
        [("half a percent, half percent", 50), ("a quarter percent, a quarter of a percent", 25)]
    {
        if let Some(end) = text.opens(at, share) {
            return Some((Value::Percent(hundredths), end));
        }
    }
    let sign = |number: Number| text.follows(number.end, "%|percent|pct, per cent");
    let mut number = numbers::number(text, at)?;
    if let Some(top) = text.range_link(number.end).and_then(|at| numbers::number(text, at)) {
        number = if text.is_after(at, "from") { number } else { top };
    }
    let end = sign(number)?;
    // "Nineteen ninety nine percent."
    let is_split = number.halves.is_some() && number.value >= 100.0;
    let hundredths = if is_split { number.value } else { number.value * 100.0 };
    // "I'm a hundred percent sure."
    let is_idiom = number.value == 100.0
        && (text.follows(end, "sure|certain|right|positive|agree|safe").is_some()
            || text.at(at) != "100" && text.joined(end).is_empty() && text.before(at).is_empty());
    (!is_idiom).then_some((Value::Percent(hundredths.round() as u32), end))
}

/// An amount where nothing else could stand, with or without its currency.
fn sum(text: &Text, at: usize, context: &Context) -> Option<(Value, usize)> {
    money::marked_amount(text, at, context).or_else(|| unmarked(text, at, context))
}

pub fn unmarked(text: &Text, at: usize, context: &Context) -> Option<(Value, usize)> {
    let number = numbers::number(text, at).filter(|number| !counts::has_unit(text, number.end))?;
    let Some(cents) = money::cents(text, at, number, context) else {
        return Some((Value::Unread(Kind::Amount), number.end));
    };
    let (cents, end) = match money::change(text, number) {
        Some((change, end)) => {
            ((number.value as i64).saturating_mul(100).saturating_add(change.into()), end)
        }
        None => (cents, number.end),
    };
    let currency = context.price.and_then(|price| price.currency);
    Some(money::amount(text, at, Money { cents, currency, per: None }, end))
}
