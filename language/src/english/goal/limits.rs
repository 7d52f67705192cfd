//! The amounts in a goal: which is the limit, which the target, today's price or a rival's.

use std::ops::Range;

use super::is_figure;
use crate::agenda::{Price, Purpose, Rival};
use crate::english::figures::{Figure, money, numbers};
use crate::english::lexicon::{Class, Marked};
use crate::english::text::Pause;
use crate::value::{Money, Value};

const ROLES: [Class; 5] =
    [Class::Ceiling, Class::Floor, Class::Target, Class::Current, Class::Rival];
/// With no currency, a figure below this is what a shell left of `$80`, or no amount at all.
const SMALLEST_BARE_CENTS: i64 = 1000;

/// A sum of money in a goal, and its words.
pub(super) type Sum = (Range<usize>, Money);

pub(super) fn sums(text: &Marked, figures: &[Figure], purpose: Purpose) -> Vec<Sum> {
    let marked = figures.iter().filter_map(|it| Some((it.words.clone(), it.value.money()?)));
    let mut sums: Vec<_> = marked.chain(bare_amounts(text, figures, purpose)).collect();
    sums.retain(|(_, money)| {
        money.cents >= SMALLEST_BARE_CENTS || money.currency.is_some() && money.cents > 0
    });
    // "Up to £100 off" limits a deduction, and not the price.
    sums.retain(|(words, _)| !(text.joined(words.end) == "off" && is_ceiling(text, words)));
    sums.sort_by_key(|(words, _)| words.start);
    sums
}

/// `earlier` is the price in the goal that a note adds to. `is_background` tells the words that
/// only say how things stand.
pub(super) fn price(
    text: &Marked,
    sums: Vec<Sum>,
    purpose: Purpose,
    earlier: Option<&Price>,
    is_background: impl Fn(usize) -> bool,
) -> Price {
    let receiving = matches!(purpose, Purpose::Sell | Purpose::Refund)
        || earlier.is_some_and(|price| price.receiving);
    let mut price = Price { receiving, ..Price::default() };
    for (words, money) in sums {
        let is_plain = role(text, &words, &phrase(text, &words)).is_none();
        match is_plain && is_background(words.start) && !text.is_name(phrase(text, &words).start) {
            true => price.current = Some(money),
            false => place(text, words, money, purpose, &mut price),
        }
    }
    share_units(&mut price, earlier.and_then(Price::scale));
    price
}

/// Whether a sum is the most that the user will pay for something.
pub(super) fn is_ceiling(text: &Marked, words: &Range<usize>) -> bool {
    role(text, words, &phrase(text, words)) == Some(Class::Ceiling)
}

/// A shell reads `$8` as a variable, so `budget $80` arrives as `budget 0` and `$8` as nothing.
pub(super) fn missing_amount(text: &Marked, figures: &[Figure]) -> Option<String> {
    let lacks_amount = |words: Range<usize>| {
        let next = words.end + usize::from(matches!(text.at(words.end), "is" | "of" | "at"));
        let figure =
            numbers::number(text, next).filter(|number| !text.is_content_after(number.end));
        let is_priced = text.is(words.start, Class::PriceWord)
            || matches!(
                text.at(words.end - 1),
                "max" | "maximum" | "than" | "least" | "under" | "min" | "minimum" | "limit"
            );
        let is_other_figure = figures.iter().any(|figure| {
            let own = figure.words.clone();
            let is_amount = figure.value.money().is_some_and(|money| money.currency.is_none());
            own.end == words.start && !text.joined(words.start).is_empty()
                || own.contains(&next) && !is_amount
                || text.stretch(words.start, Pause::Comma).contains(&own.start)
                    && figure.value.money().is_some_and(|money| money.currency.is_some())
        });
        match figure {
            Some(number) => {
                number.value == 0.0 || number.value < 10.0 && is_priced && !is_other_figure
            }
            None => {
                let stops = text.joined(next).is_empty()
                    && !text.source[text.bytes(words.clone()).end..].starts_with(':')
                    || money::per(text, next).is_some();
                stops && is_priced && !is_other_figure
            }
        }
    };
    let mut hits = text.hits_in(&text.all()).filter(|hit| ROLES.contains(&hit.label));
    hits.find(|hit| lacks_amount(hit.start..hit.end))
        .map(|hit| text.raw(hit.start..hit.end).to_owned())
}

/// Figures with no currency, given away by a word such as "target" or by ending an offer to sell.
fn bare_amounts(text: &Marked, known: &[Figure], purpose: Purpose) -> Vec<(Range<usize>, Money)> {
    let amount = |at: usize| {
        let number =
            numbers::number(text, at).filter(|number| !text.is_content_after(number.end))?;
        let lead =
            at - 1 - usize::from(at > 1 && matches!(text.at(at - 1), "is" | "at" | "of" | "for"));
        let has_role = text.is_any(lead, &ROLES)
            || !text.joined(number.end).is_empty() && text.is_any(number.end, &ROLES[..2]);
        let ends_sale = matches!(purpose, Purpose::Buy | Purpose::Sell | Purpose::LowerBill)
            && text.joined(number.end).is_empty()
            && matches!(text.before(at), "for" | "at" | "to" | "around" | "about");
        let is_read = |it: &Figure| {
            it.words.contains(&at)
                && !matches!(it.value, Value::Unread(_) | Value::Code(_) | Value::Time(_))
        };
        let is_new = !known.iter().any(is_read)
            && (!is_figure(known, at) || purpose == Purpose::LowerBill)
            && !numbers::is_number(text.before(at));
        let money =
            Money { cents: (number.value * 100.0).round() as i64, currency: None, per: None };
        (is_new && (has_role || ends_sale)).then_some((at..number.end, money))
    };
    (1..text.words.len()).filter_map(amount).collect()
}

fn place(text: &Marked, words: Range<usize>, money: Money, purpose: Purpose, price: &mut Price) {
    let phrase = phrase(text, &words);
    let is_theirs = matches!(text.at(phrase.start), "they" | "he" | "she" | "seller" | "it");
    // "Won't pay over $90" and "walk away above $90" are ceilings despite "over".
    let is_turned =
        (phrase.start..words.start).any(|at| text.words[at].is_negation() || text.at(at) == "walk");
    // "Zipnet is $65", after the phrase that says what the call is about.
    let is_named = text.is_name(phrase.start)
        && purpose != Purpose::Refund
        && text.is_content(phrase.start)
        && !numbers::is_number(text.before(phrase.start));
    let follows_to = text.before(words.start) == "to";
    match role(text, &words, &phrase) {
        // "It should be $60, not $95."
        None if text.before(words.start) == "not" => price.current = Some(money),
        Some(Class::Ceiling) if purpose == Purpose::Refund && !is_turned => {
            price.target = Some(money)
        }
        Some(class @ (Class::Ceiling | Class::Floor)) => {
            if !matches!(
                purpose,
                Purpose::Buy | Purpose::Sell | Purpose::Refund | Purpose::LowerBill
            ) || purpose == Purpose::Buy
                && (text.has(Class::ToSell) || !text.at(0).starts_with("buy"))
            {
                price.receiving = class == Class::Floor;
            }
            // In "max $20 a month, deductible under $500" the second is about something else.
            let is_unrelated =
                |first: Money| first.cents > 4 * money.cents || money.cents > 4 * first.cents;
            price.limit = price.limit.filter(|&first| is_unrelated(first)).or(Some(money));
        }
        // Nobody else bids for a refund.
        Some(Class::Rival) if purpose == Purpose::Refund => price.current = Some(money),
        class if (class == Some(Class::Rival) || class.is_none() && is_named) && !is_theirs => {
            price.rival = Some(Rival { name: rival_name(text, phrase), price: money })
        }
        Some(Class::Current | Class::Rival) if !follows_to || price.current.is_none() => {
            price.current = Some(money)
        }
        None if purpose == Purpose::Refund => {
            price.current = Some(money);
            price.target.get_or_insert(money);
        }
        None if matches!(purpose, Purpose::LowerBill | Purpose::Cancel)
            && !follows_to
            && price.current.is_none() =>
        {
            price.current = Some(money)
        }
        // Of two figures with nothing to tell them apart, the worse for the user is the limit.
        class => match price.target.filter(|_| price.limit.is_none() && class.is_none()) {
            Some(first) if price.receiving == (money.cents < first.cents) => {
                price.limit = Some(money)
            }
            first => (price.current, price.target) = (price.current.or(first), Some(money)),
        },
    }
}

/// The words since the last comma or figure, up to the next comma.
fn phrase(text: &Marked, words: &Range<usize>) -> Range<usize> {
    let after_colon = text.source[..text.bytes(words.clone()).start].trim_end().ends_with(':');
    let start =
        text.stretch(words.start.saturating_sub(usize::from(after_colon)), Pause::Comma).start;
    let figure = (start..words.start).rfind(|&at| numbers::is_number(text.at(at)));
    figure.map_or(start, |at| at + 1)..text.stretch(words.start, Pause::Comma).end
}

/// The nearest class, and of two as near, a limit or the longer: "no more than" over "more than".
fn role(text: &Marked, words: &Range<usize>, phrase: &Range<usize>) -> Option<Class> {
    let hits = text.hits_in(phrase).filter(|hit| ROLES.contains(&hit.label));
    let is_limit = |class| matches!(class, Class::Ceiling | Class::Floor);
    let before = hits.clone().filter(|hit| hit.end <= words.start);
    let before =
        before.max_by_key(|hit| (hit.end + usize::from(is_limit(hit.label)), hit.end - hit.start));
    let ends_phrase =
        |end: usize| end == phrase.end || matches!(text.at(end), "and" | "but" | "for");
    let trails =
        |start: usize| start == words.end || text.at(words.end) == "is" && start <= words.end + 2;
    let after = hits.clone().find(|hit| trails(hit.start) && ends_phrase(hit.end));
    after.filter(|hit| is_limit(hit.label)).or(before).or(after).map(|hit| hit.label)
}

fn rival_name(text: &Marked, phrase: Range<usize>) -> Option<String> {
    let is_name =
        |&at: &usize| text.is_capitalised(at) && text.is_content(at) && !text.is_any(at, &ROLES);
    let first = phrase.clone().find(is_name)?;
    Some(text.raw(first..first + (first..phrase.end).take_while(is_name).count()).to_owned())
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
