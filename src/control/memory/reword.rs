//! Brings a summary's sentences into line with a corrected term or outcome.
//!
//! Where a sentence names the old value once, only that changes, so that "cancelled" or "a month"
//! is kept. Otherwise it is written again from the terms.

use ghost_copilot::{Outcome, Summary, Terms};
use jiff::civil::{Date, Time};

use crate::control::wording::{numeral, sum, terms};

pub fn after(before: &Summary, summary: &mut Summary, what: &str, user_name: Option<&str>) {
    let (old, new) = (spellings(&before.terms, what), spellings(&summary.terms, what));
    let is_comparable = before.terms.currency == summary.terms.currency;
    let swapped = |text: &str| {
        let mut pairs = old.iter().zip(&new).filter(|_| is_comparable);
        pairs.find_map(|(old, new)| match places(text, old).as_slice() {
            [at] => Some(format!("{}{new}{}", &text[..*at], &text[at + old.len()..])),
            _ => None,
        })
    };
    let is_named = |text: &str| old.iter().any(|old| !places(text, old).is_empty());
    let is_aside = matches!(what, "reference" | "contact") && !is_named(&summary.agreed);
    if !is_aside {
        summary.agreed = swapped(&summary.agreed).unwrap_or_else(|| outcome(summary));
    }
    summary.follow_up_sms = (summary.outcome == Outcome::Agreed).then(|| {
        let draft = summary.follow_up_sms.as_deref().and_then(swapped);
        draft.unwrap_or_else(|| follow_up(&summary.sure_terms(), user_name))
    });
    let reference = summary.terms.reference.as_deref();
    let items = std::mem::take(&mut summary.action_items).into_iter();
    summary.action_items = match what {
        // The rest followed from the old outcome.
        "outcome" => items.filter(|it| reference.is_some_and(|code| it.contains(code))).collect(),
        _ => items.filter_map(|it| if is_named(&it) { swapped(&it) } else { Some(it) }).collect(),
    };
}

/// The outcome or a term, as the user would type it.
pub fn value(summary: &Summary, what: &str) -> Option<String> {
    let outcome = match summary.outcome {
        Outcome::Agreed => "agreed",
        Outcome::Partial => "partial",
        Outcome::NotAgreed => "not_agreed",
        Outcome::Unclear => "unclear",
    };
    match what {
        "outcome" => Some(outcome.to_owned()),
        "currency" => summary.terms.currency.clone(),
        _ => terms(summary).find(|(name, _)| *name == what).map(|(_, value)| value),
    }
}

/// The ways in which a sentence may hold a term, always in the same order.
fn spellings(terms: &Terms, what: &str) -> Vec<String> {
    let spellings = match what {
        "amount" => terms.amount.map(|amount| vec![numeral(amount)]),
        "date" => terms.date.as_ref().map(|text| match text.parse::<Date>() {
            Ok(date) => ["%A %-d %B", "%A %-d %b", "%a %-d %b"]
                .map(|form| date.strftime(form).to_string())
                .to_vec(),
            Err(_) => vec![text.clone()],
        }),
        "time" => terms.time.as_ref().and_then(|text| text.parse::<Time>().ok()).map(|time| {
            let short = time.strftime("%-I:%M %P").to_string().replace(":00", "");
            vec![short, time.strftime("%H:%M").to_string()]
        }),
        "party_size" => terms.party_size.map(|size| vec![size.to_string()]),
        "reference" => terms.reference.clone().map(|code| vec![code]),
        "contact" => terms.contact.clone().map(|name| vec![name]),
        _ => None,
    };
    spellings.unwrap_or_default()
}

/// Where `value` stands whole in `text`, and is not part of a word or a longer figure.
fn places(text: &str, value: &str) -> Vec<usize> {
    fn goes_on(mut chars: impl Iterator<Item = char>) -> bool {
        match chars.next() {
            Some('.' | ',' | ':') => chars.next().is_some_and(|c| c.is_ascii_digit()),
            next => next.is_some_and(char::is_alphanumeric),
        }
    }
    let is_whole = |&at: &usize| {
        !goes_on(text[..at].chars().rev()) && !goes_on(text[at + value.len()..].chars())
    };
    text.match_indices(value).map(|(at, _)| at).filter(is_whole).collect()
}

fn listed(terms: &Terms) -> String {
    let day = |text: &String| match text.parse::<Date>() {
        Ok(date) => date.strftime("%a %-d %b").to_string(),
        Err(_) => text.clone(),
    };
    let parts = [
        terms.date.as_ref().map(day),
        terms.time.clone(),
        terms.party_size.map(|size| format!("party of {size}")),
        terms.amount.map(|amount| sum(amount, terms.currency.as_deref())),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn outcome(summary: &Summary) -> String {
    let (alone, lead) = match summary.outcome {
        Outcome::Agreed => ("They confirmed your request.", "Agreed:"),
        Outcome::Partial => ("Partly settled.", "Partly settled:"),
        Outcome::NotAgreed => ("Nothing was agreed.", "Nothing was agreed. Their last offer:"),
        Outcome::Unclear => {
            ("The outcome is unclear.", "The outcome is unclear. Their last offer:")
        }
    };
    match listed(&summary.terms).as_str() {
        "" => alone.to_owned(),
        terms => format!("{lead} {terms}."),
    }
}

fn follow_up(terms: &Terms, user_name: Option<&str>) -> String {
    let hello = terms.contact.as_ref().map_or("Hello".to_owned(), |name| format!("Hi {name}"));
    let from = user_name.map(|name| format!(", this is {name}")).unwrap_or_default();
    let what = match listed(terms).as_str() {
        "" => "what we agreed on our call".to_owned(),
        terms => format!("our call: {terms}"),
    };
    let reference =
        terms.reference.iter().map(|it| format!(" Reference {it}.")).collect::<String>();
    format!("{hello}{from}. Confirming {what}.{reference} Please reply if anything is wrong.")
}
