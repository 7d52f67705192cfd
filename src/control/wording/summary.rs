//! A summary as plain text: the cautions and the outcome first, then the detail.

use ghost_copilot::call::Side;
use ghost_copilot::{
    AgendaItem, Commitment, Evidence, Figure, FigureStatus, ItemKind, ItemStatus, Outcome, Reader,
    Summary,
};

use super::{lines, speaker};
use crate::text::{clock, inert};

pub fn summary(summary: &Summary) -> String {
    let outcome = match summary.outcome {
        Outcome::Agreed => "agreed",
        Outcome::Partial => "partly agreed",
        Outcome::NotAgreed => "not agreed",
        Outcome::Unclear => "unclear",
    };
    let reader = if summary.reader == Reader::Model { " · read by your model" } else { "" };
    let mut out = vec![format!("Summary · {outcome} · {}{reader}", clock(summary.duration_s))];
    out.push(summary.agreed.clone());
    out.extend(summary.cautions.iter().map(|caution| format!("Caution: {caution}")));
    out.extend(terms(summary).map(|(name, value)| {
        let receipt = summary.evidence.get(name).and_then(receipt).unwrap_or_default();
        let value = value + mark(summary.doubts(name));
        format!("  {:<10}  {value:<10}  {receipt}", name.replace('_', " "))
    }));
    let last_words = ["they_said", "you_said"].iter().filter_map(|it| summary.evidence.get(*it));
    out.extend(last_words.filter_map(receipt).map(|words| format!("  {words}")));
    out.extend(summary.agenda.iter().map(item));
    out.extend(summary.figures.iter().map(figure));
    out.extend(summary.commitments.iter().map(commitment));
    out.extend(summary.open_questions.iter().map(|question| format!("Open: {question}")));
    out.extend(summary.action_items.iter().map(|item| format!("To do: {item}")));
    out.extend(summary.gaps.iter().map(|gap| {
        format!("Not heard, {} to {}: {}", clock(gap.from_s), clock(gap.to_s), gap.reason)
    }));
    out.extend(summary.follow_up_sms.iter().map(|draft| format!("Draft SMS: {draft}")));
    lines(out.iter().map(|line| inert(line.trim_end())), "")
}

fn receipt(Evidence { quote, speaker: who, t }: &Evidence) -> Option<String> {
    (!quote.is_empty()).then(|| format!("{} at {}: “{quote}”", speaker(*who), clock(*t)))
}

fn item(item: &AgendaItem) -> String {
    let status = match (item.kind, item.status) {
        (ItemKind::Ask, ItemStatus::Met) => "answered",
        (ItemKind::Ask, _) => "not answered",
        (ItemKind::Avoid, ItemStatus::Met) => "avoided",
        (_, ItemStatus::Met) => "done",
        (_, ItemStatus::Open) => "open",
        (_, ItemStatus::Refused) => "refused",
        (_, ItemStatus::Broken) => "not met",
    };
    let is_telling = item.kind == ItemKind::Ask || item.status != ItemStatus::Met;
    let quote = item.quote.as_ref().filter(|_| is_telling).map(|quote| format!(": “{quote}”"));
    format!("Agenda: {} · {status}{}", item.text, quote.unwrap_or_default())
}

fn figure(figure: &Figure) -> String {
    let sum = sum(figure.amount, figure.currency.as_deref()) + mark(figure.doubtful);
    format!("Figure: {sum} · {} · {}", figure.label, figure_status(figure.status))
}

pub fn figure_status(status: FigureStatus) -> &'static str {
    match status {
        FigureStatus::Agreed => "agreed",
        FigureStatus::Offered => "offered",
        FigureStatus::Declined => "declined",
        FigureStatus::Mentioned => "mentioned",
    }
}

fn commitment(commitment: &Commitment) -> String {
    let who = if commitment.who == Side::You { "For you to do" } else { "They promised" };
    let due = commitment.due.map(|due| format!(", by {}", due.strftime("%a %-d %b")));
    format!("{who}{}{}: “{}”", due.unwrap_or_default(), mark(commitment.doubtful), commitment.text)
}

pub fn mark(is_doubtful: bool) -> &'static str {
    if is_doubtful { " (unconfirmed)" } else { "" }
}

pub fn sum(amount: f64, currency: Option<&str>) -> String {
    format!("{} {}", numeral(amount), currency.unwrap_or_default()).trim_end().to_owned()
}

pub fn numeral(amount: f64) -> String {
    format!("{amount:.2}").trim_end_matches(".00").to_owned()
}

/// Each term that the call settled, under the name that its evidence has.
pub fn terms(Summary { terms, .. }: &Summary) -> impl Iterator<Item = (&'static str, String)> {
    let named = [
        ("amount", terms.amount.map(|amount| sum(amount, terms.currency.as_deref()))),
        ("date", terms.date.clone()),
        ("time", terms.time.clone()),
        ("party_size", terms.party_size.map(|size| size.to_string())),
        ("reference", terms.reference.clone()),
        ("contact", terms.contact.clone()),
    ];
    named.into_iter().filter_map(|(name, value)| Some((name, value?)))
}
