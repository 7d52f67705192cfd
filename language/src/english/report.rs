//! Everything in words that is not a hint: the goal as understood, and the summary.

use super::show::{self, Style};
use super::text::Text;
use crate::advice::{Outcome, clip};
use crate::agenda::{Agenda, Aspect, Item, ItemKind, Price, Purpose};
use crate::facts::Privacy;
use crate::value::{Value, Wish};

pub const SEE_SCREEN: &str = "A hint is on screen";

pub const ASK_FOR_REFERENCE: &str = "Ask for a reference number.";
pub const KEEP_LOOKING: &str = "Call again or try elsewhere.";
pub const IS_IT_A_DEAL: &str = "Nobody confirmed the terms last discussed.";
pub const TERMS_MOVED: &str = "What they confirmed is not what you asked for.";

const UNAMBIGUOUS: Style = Style { twenty_four_hour: true, dated: true };

pub fn understood(agenda: &Agenda) -> Vec<String> {
    let shown = |prefix: &'static str| {
        move |wish: &Wish| format!("{prefix}{}", show::wish(wish, UNAMBIGUOUS))
    };
    let Price { target, current, rival, .. } = &agenda.price;
    let facts = agenda.facts.iter().filter(|fact| !fact.keywords.is_empty());
    let (main, others): (Vec<_>, Vec<_>) =
        agenda.listed().map(|(_, item)| item).partition(|item| item.aspect == Aspect::Main);
    (main.into_iter().map(item))
        .chain(agenda.wishes.iter().map(shown("")))
        .chain(agenda.endings.iter().map(shown("until ")))
        .chain(agenda.ruled_out.iter().map(shown("not ")))
        .chain(limit(&agenda.price))
        .chain(target.map(|money| format!("aiming for {}", show::money(money))))
        .chain(
            current
                .filter(|_| current != target)
                .map(|money| format!("now {}", show::money(money))),
        )
        .chain(rival.iter().map(|rival| {
            format!(
                "{} at {}",
                rival.name.as_deref().unwrap_or("another offer"),
                show::money(rival.price)
            )
        }))
        .chain(others.into_iter().map(item))
        .chain(facts.map(|fact| match fact.privacy {
            Privacy::Open => format!("{} {}", fact.label, fact.value),
            _ => format!("{} on hand", fact.label),
        }))
        .collect()
}

/// An item with its kind, unless its own words say that already.
pub fn item(item: &Item) -> String {
    let (kind, words) = match item.kind {
        ItemKind::Get => ("get", ["get "].as_slice()),
        ItemKind::Ask => ("ask", ["ask ", "find out "].as_slice()),
        ItemKind::Avoid => {
            ("avoid", ["avoid ", "no ", "not ", "don't ", "dont ", "do not "].as_slice())
        }
    };
    let is_plain = words.iter().any(|word| item.text.to_lowercase().starts_with(word));
    match item.aspect {
        Aspect::Condition if item.kind == ItemKind::Get => format!("must: {}", item.text),
        Aspect::Main | Aspect::Errand | Aspect::Limit(_) => item.text.clone(),
        _ if is_plain => item.text.clone(),
        _ => format!("{kind}: {}", item.text),
    }
}

pub fn limit(price: &Price) -> Option<String> {
    let side = if price.receiving { "at least" } else { "at most" };
    price.limit.map(|money| format!("{side} {}", show::money(money)))
}

pub fn price_want(price: &Price) -> Option<String> {
    limit(price).or(price.target.map(|money| format!("aiming for {}", show::money(money))))
}

pub fn missing_amount(word: &str) -> String {
    format!(
        "\"{word}\" has no usable amount, so Ghost will not watch that figure. A shell removes \
         the start of $80: put the goal in single quotes, or write 80 dollars."
    )
}

pub fn recap(aim: &str, standing: Option<String>) -> (String, &'static str) {
    let text = match standing {
        Some(standing) => format!("so far: {standing} · {aim}"),
        None => format!("you want: {aim}"),
    };
    (text, "Someone is on the line")
}

pub const NOTHING_HEARD: &str = "No conversation was heard.";
pub const SCAM_OUTCOME: &str = "Nothing was agreed. This looked like a scam.";
/// Stands for a sum's label where no words of the call are kept.
pub const UNNAMED_SUM: &str = "a sum";
pub const DONE_OR_SCAM: &str = "They said that it is done, but also asked for what a scam would.";
pub const SCAM_CAUTION: &str = "This looked like a scam: they asked for what no honest caller \
    would. If you gave a code or sent money, ring your bank now, on the number on your card.";
pub const ONLY_LOGGED: &str = "They only noted your request or passed it on; nobody granted it.";

/// The outcome of a call that was only to find something out.
pub fn enquiry(answered: usize, asked: usize, terms: &str) -> String {
    let answers = (asked > 0).then(|| format!(" Questions answered: {answered} of {asked}."));
    let quote = (!terms.is_empty()).then(|| format!(" They quoted: {terms}."));
    format!(
        "An enquiry; nothing was agreed.{}{}",
        answers.unwrap_or_default(),
        quote.unwrap_or_default()
    )
}

/// The terms of a deal, with what its day means.
pub fn terms(purpose: Purpose, day: &str, others: &str, notice: Option<&Value>) -> String {
    let is_ending = purpose == Purpose::Cancel && !day.is_empty();
    let day = if is_ending { format!("ends {day}") } else { day.to_owned() };
    let notice = notice.map(|it| format!("with {}' notice", show::value(it, Style::default())));
    let notice = notice.unwrap_or_default().replace("day'", "day's").replace("month'", "month's");
    let pieces = [day, notice.replace("week'", "week's"), others.to_owned()];
    pieces.into_iter().filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(", ")
}

/// What was granted, in a word or two, where the terms alone would not say.
pub fn deed(purpose: Purpose) -> Option<&'static str> {
    (purpose == Purpose::Cancel).then_some("cancelled")
}

pub fn outcome(outcome: Outcome, terms: &str) -> String {
    match (outcome, terms) {
        (Outcome::Agreed, "") => "They confirmed your request.".to_owned(),
        (Outcome::Agreed, _) => format!("Agreed: {terms}."),
        (Outcome::Partial, "") => "They confirmed it, but not as you asked.".to_owned(),
        (Outcome::Partial, _) => {
            format!("They confirmed it, but not as you asked. Their terms: {terms}.")
        }
        (Outcome::NotAgreed, "") => "Nothing was agreed.".to_owned(),
        (Outcome::NotAgreed, _) => format!("Nothing was agreed. Their last offer: {terms}."),
        (Outcome::Unclear, "") => "No agreement was heard.".to_owned(),
        (Outcome::Unclear, _) => format!("No agreement was heard. Their last offer: {terms}."),
    }
}

pub fn vague_promise(at_s: f64) -> String {
    format!("At {} they made a promise with nobody and no date.", stamp(at_s))
}

/// Stands for a commitment's words where no words of the call are kept.
pub fn unquoted_commitment(is_yours: bool) -> &'static str {
    if is_yours { "Something for you to do" } else { "Something that they promised" }
}

/// A clause as a line of its own, without the "and" or "so" that it came in on.
pub fn without_lead_in(clause: &str) -> &str {
    let text = Text::new(clause);
    let leads = ["and", "so", "but", "then", "also", "okay", "well", "now", "right", "oh", "yeah"];
    let first = text.words.iter().find(|word| !leads.contains(&word.text.as_str()));
    &clause[first.map_or(0, |word| word.bytes.start)..]
}

/// A promise without its "by Friday", which on a later day would name another Friday.
pub fn without_days(promise: &str) -> String {
    let mut rest = promise.to_owned();
    let is_day = |value: &Value| matches!(value, Value::Day(_));
    for (span, _) in super::values_in(promise).into_iter().rev().filter(|it| is_day(&it.1)) {
        let before = promise[..span.start].trim_end();
        let leads = [" by", " on", " before", " within", " in"];
        let before = leads.iter().find_map(|lead| before.strip_suffix(lead)).unwrap_or(before);
        rest = format!("{before}{}", rest.get(span.end..).unwrap_or_default());
    }
    rest.trim().to_owned()
}

/// A charge's label once it is lifted, still within the length of one.
pub fn waived(label: &str) -> String {
    format!("{} waived", clip(label.trim_end_matches(" waived"), 33))
}

fn stamp(seconds: f64) -> String {
    format!("{:02}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}

pub fn fee_stands(sum: &str) -> String {
    format!("A charge of {sum} was not waived.")
}

pub fn unread_figure(at_s: f64) -> String {
    format!("A figure at {} could not be read for certain; check it with them.", stamp(at_s))
}

/// `term` is its name in a summary. The value is left out, so that a correction can find this again.
pub fn doubtful_term(term: &str) -> String {
    format!(
        "The {} may have been misheard. It stays out of the SMS until you confirm or correct it.",
        term.replace('_', " ")
    )
}

pub fn never_settled(label: &str) -> String {
    format!("Never settled: {label}.")
}

pub fn not_met(label: &str) -> String {
    format!("Not met: {label}.")
}

pub fn price_rises(price: &str) -> String {
    format!("The price later becomes {price}.")
}

pub fn add_to_calendar(when: &str) -> String {
    format!("Put {when} in your calendar.")
}

pub fn keep_reference(code: &str) -> String {
    format!("Keep the reference {code}.")
}

pub fn follow_up(
    contact: Option<&str>,
    user: Option<&str>,
    terms: &str,
    reference: Option<&str>,
) -> String {
    let hello = contact.map_or("Hello".to_owned(), |name| format!("Hi {name}"));
    let from = user.map(|name| format!(", this is {name}")).unwrap_or_default();
    let what = if terms.is_empty() {
        "what we agreed on our call".to_owned()
    } else {
        format!("our call: {terms}")
    };
    let reference = reference.map(|code| format!(" Reference {code}.")).unwrap_or_default();
    format!("{hello}{from}. Confirming {what}.{reference} Please reply if anything is wrong.")
}
