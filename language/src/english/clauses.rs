//! Cuts a text into clauses, with or without punctuation.

use std::ops::Range;

use super::figures::Figure;
use super::text::{Pause, Text};
use super::{claims, roles};
use crate::reading::{Clause, Context, Cue, Cues, Reading};

pub(super) fn assemble(text: &Text, figures: Vec<Figure>, context: &Context) -> Reading {
    let conditions = claims::find_conditions(text);
    let mut sentence = 0;
    let mut reading = Reading {
        name: text.own_name(),
        word_count: text.words.len(),
        dangling: text.is_dangling(),
        ..Reading::default()
    };
    for (index, words) in split(text, &figures).iter().enumerate() {
        sentence += usize::from(index > 0 && text.words[words.start].pause == Pause::Stop);
        let mut cues = Cues::default();
        text.hits_in(words).for_each(|hit| cues.insert(hit.label));
        let ends_sentence = text.words.get(words.end).is_none_or(|next| next.pause == Pause::Stop);
        let question =
            cues.has(Cue::Question) || ends_sentence && text.words[words.start].questioned;
        let claims = claims::within(text, words, &conditions, &figures);
        reading.clauses.push(Clause { cues, sentence, question, claims });
        reading.mentions.extend(roles::mentions(text, index, words, &figures, context));
    }
    reading
}

fn split(text: &Text, figures: &[Figure]) -> Vec<Range<usize>> {
    let mut bound_to_previous = vec![false; text.words.len()];
    let spans = text.hits.iter().map(|hit| hit.start..hit.end);
    for span in spans.chain(figures.iter().map(|figure| figure.words.clone())) {
        bound_to_previous[span.start + 1..span.end].fill(true);
    }
    let in_figure = |at: usize| figures.iter().any(|figure| figure.words.contains(&at));
    let mut clauses = Vec::new();
    let mut start = 0;
    for (at, word) in text.words.iter().enumerate().skip(1) {
        let is_break = word.pause != Pause::None || opens_clause(text, at);
        // A question starts afresh, even where some phrase happens to reach into it.
        if !is_break || bound_to_previous[at] && !opens_question(text, at) {
            continue;
        }
        // In "Friday, I can't do" the day belongs to what follows.
        let is_lead_in = |at| {
            in_figure(at)
                || matches!(text.at(at), "on" | "for" | "at" | "so" | "and" | "oh" | "well" | "but")
        };
        let is_topic = word.pause != Pause::Stop
            && !matches!(text.at(at), "but" | "no" | "not")
            && (start..at).all(is_lead_in)
            && (start..at).any(in_figure);
        if !is_topic {
            clauses.push(start..at);
            start = at;
        }
    }
    clauses.extend((start < text.words.len()).then_some(start..text.words.len()));
    clauses
}

fn opens_clause(text: &Text, at: usize) -> bool {
    let is_subject =
        |word| matches!(word, "i" | "we" | "you" | "it" | "that" | "there" | "they" | "he" | "she");
    let is_verb = |word| {
        matches!(
            word,
            "am" | "is" | "are" | "was" | "have" | "has" | "can" | "could" | "do" | "does"
        ) || matches!(
            word,
            "will"
                | "would"
                | "only"
                | "just"
                | "need"
                | "shall"
                | "should"
                | "may"
                | "costs"
                | "comes"
                | "runs"
        )
    };
    let (before, word, next) = (text.at(at - 1), text.at(at), text.joined(at + 1));
    let is_subordinate = matches!(
        before,
        "if" | "that" | "when" | "what" | "all" | "think" | "as" | "but" | "once" | "whether"
    );

    matches!(word, "but" | "however" | "although" | "otherwise" | "unless" | "because" | "if")
        || matches!(word, "i" | "we") && !is_subordinate && !is_verb(before)
        || is_subject(word)
            && is_verb(next)
            && !is_subordinate
            && !is_verb(before)
            && !text.is(at + 1, Cue::Question)
        || opens_question(text, at)
}

fn opens_question(text: &Text, at: usize) -> bool {
    let is_within_one = (at.saturating_sub(3)..at).any(|earlier| text.is(earlier, Cue::Question));
    let is_subordinate =
        matches!(text.at(at - 1), "if" | "when" | "what" | "who" | "as" | "know" | "me" | "but");
    !is_within_one
        && !is_subordinate
        && text.hits_in(&(at..at + 1)).any(|hit| hit.label == Cue::Question)
}
