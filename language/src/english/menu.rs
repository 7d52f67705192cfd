//! Phone menus: "for billing, press two", "press two for billing" and "for billing, 2".

use std::ops::Range;

use super::figures::numbers::below_hundred;
use super::goal::purpose_of;
use super::keywords::Index;
use super::lexicon::{Class, Marked};
use super::text::Pause;
use crate::agenda::{Agenda, Purpose};
use crate::reading::MenuOption;

const PROMPTS: [&str; 10] = [
    "press or say",
    "say or press",
    "select option",
    "choose option",
    "press option",
    "press",
    "dial",
    "select",
    "option",
    "hit",
];

/// A key, and the words that say what it is for.
pub(super) struct Choice {
    key: String,
    label: Range<usize>,
}

/// The option that fits the goal best, else the one that leads to a person.
pub(super) fn best_option(text: &Marked, agenda: &Agenda) -> Option<MenuOption> {
    let index = Index::new(text);
    let akin = match agenda.purpose {
        Purpose::Refund | Purpose::Pay => Purpose::LowerBill,
        Purpose::Dine => Purpose::Book,
        purpose => purpose,
    };
    let is_operator = |choice: &Choice| text.has_in(&choice.label, Class::Operator);
    let fit = |choice: &Choice| {
        let serves = |it| text.hits_in(&choice.label).any(|hit| purpose_of(hit.label) == Some(it));
        4 * usize::from(serves(agenda.purpose))
            + 3 * usize::from(serves(akin))
            + agenda.keywords.shared(&index.within(&choice.label))
            + usize::from(is_operator(choice))
    };
    let best = choices(text).into_iter().rev().filter(|it| fit(it) > 0).max_by_key(fit)?;
    let label =
        text.raw(best.label.clone()).trim_end_matches("please").trim_end_matches([' ', ',']);
    let is_operator = is_operator(&best) && fit(&best) == 1;
    Some(MenuOption { label: label.to_lowercase(), is_operator, key: best.key })
}

pub(super) fn choices(text: &Marked) -> Vec<Choice> {
    let keys = keys(text);
    let opens_label = |at: usize| matches!(text.at(at), "for" | "to" | "if");
    let key_comes_first = keys.first().is_some_and(|(words, _)| {
        let lead = text.stretch(words.start, Pause::Stop).start..words.start;
        let ends_on_label = keys.last().is_some_and(|(last, _)| {
            opens_label(last.end) && text.words[last.end].pause == Pause::None
        });
        opens_label(words.end)
            && text.words[words.end].pause != Pause::Stop
            && (ends_on_label || !lead.into_iter().any(opens_label))
    });
    let choices = keys.iter().enumerate().map(|(index, (words, key))| {
        let sentence = text.stretch(words.start, Pause::Stop);
        let mut label = if key_comes_first {
            let next = keys.get(index + 1).map_or(sentence.end, |(next, _)| next.start);
            words.end..next.min(sentence.end)
        } else {
            let previous = index.checked_sub(1).map_or(0, |previous| keys[previous].0.end);
            previous.max(sentence.start).min(words.start)..words.start
        };
        // The "for" of "thank you for calling" opens nothing.
        let opens = |&at: &usize| opens_label(at) && !text.is(at.saturating_sub(1), Class::Opener);
        label.start = label.clone().find(opens).unwrap_or(label.start);
        Choice { key: key.clone(), label }
    });
    choices.collect()
}

/// Each key, with the words that name it.
fn keys(text: &Marked) -> Vec<(Range<usize>, String)> {
    let key = |at: usize| {
        let key = match text.at(at) {
            "star" | "asterisk" => "*".to_owned(),
            "pound" | "hash" => "#".to_owned(),
            _ => below_hundred(text, at).filter(|&(key, _)| key < 10)?.0.to_string(),
        };
        Some((text.skip_any(at + 1, &["key", "sign", "now"]).unwrap_or(at + 1), key))
    };
    let (mut prompted, mut at) = (Vec::new(), 0);
    while at < text.words.len() {
        let name = text
            .skip_any(at, &PROMPTS)
            .map(|at| text.skip_any(at, &["the", "number"]).unwrap_or(at));
        let found = name.and_then(key);
        let next = found.as_ref().map_or(at + 1, |(end, _)| *end);
        prompted.extend(found.map(|(end, key)| (at..end, key)));
        at = next;
    }
    if !prompted.is_empty() {
        return prompted;
    }
    // With no verb, only keys that count up from one, each after its "for", make a menu.
    let mut bare: Vec<(Range<usize>, String)> = Vec::new();
    for at in text.all() {
        let since = bare.last().map_or(0, |(words, _)| words.end);
        let is_labelled = (since..at.saturating_sub(1)).any(|at| text.at(at) == "for");
        let found = key(at).filter(|(end, key)| {
            *key == (bare.len() + 1).to_string() && matches!(text.joined(*end), "" | "for")
        });
        bare.extend(found.filter(|_| is_labelled).map(|(end, key)| (at..end, key)));
    }
    if bare.len() < 2 { Vec::new() } else { bare }
}
