//! What a clause says is so, or is not: "there's no contract", "that isn't covered".

use std::ops::Range;
use std::sync::LazyLock;

use super::figures::Figure;
use super::numbers::is_number;
use super::text::{Text, stem};
use crate::phrases::{Hit, Phrases};
use crate::reading::{Claim, Cue};
use crate::value::Value;

/// How many words a "no" reaches forward.
const NEGATION_REACH: usize = 7;

/// A condition's key, and whether the phrase affirms it.
type Condition = (&'static str, bool);

static CONDITIONS: LazyLock<Phrases<Condition>> = LazyLock::new(|| {
    Phrases::parse(include_str!("conditions.txt"), |heading| {
        Some(heading.strip_prefix("not ").map_or((heading, true), |key| (key, false)))
    })
});

/// The longer of two overlapping phrases wins: "contract free" over "contract".
pub(super) fn find_conditions(text: &Text) -> Vec<Hit<Condition>> {
    let hits = CONDITIONS.find(&text.words);
    let is_inside = |hit: &Hit<Condition>, outer: &Hit<Condition>| {
        let is_shorter = hit.end - hit.start < outer.end - outer.start;
        let is_same_span = (hit.start, hit.end) == (outer.start, outer.end);
        hit.label.0 == outer.label.0
            && outer.start <= hit.start
            && hit.end <= outer.end
            && (is_shorter || is_same_span && outer.label.1 && !hit.label.1)
    };
    hits.iter().filter(|hit| !hits.iter().any(|outer| is_inside(hit, outer))).copied().collect()
}

pub(super) fn within(
    text: &Text,
    clause: &Range<usize>,
    conditions: &[Hit<Condition>],
    figures: &[Figure],
) -> Vec<Claim> {
    let known = conditions.iter().filter(|hit| clause.contains(&hit.start)).map(|hit| {
        let is_affirmed = is_affirmed(text, clause, hit.start..hit.end);
        // A length is part of the news: "two year contract".
        let is_measured = hit.start >= 2
            && text.is(hit.start - 1, Cue::Measure)
            && is_number(text.before(hit.start - 1));
        let start = hit.start - if is_measured { 2 } else { 0 };
        let said = is_affirmed.then(|| text.raw(start..hit.end).to_lowercase());
        Claim { key: hit.label.0.to_owned(), holds: hit.label.1 == is_affirmed, known: true, said }
    });
    let is_figure = |at| {
        figures
            .iter()
            .any(|figure| figure.words.contains(&at) && !matches!(figure.value, Value::Count(..)))
    };
    let words =
        clause.clone().filter(|&at| text.is_content(at) && !is_figure(at)).map(|at| Claim {
            key: stem(text.at(at)).to_owned(),
            holds: is_affirmed(text, clause, at..at + 1),
            known: false,
            said: None,
        });
    known.chain(words).collect()
}

/// Two negations make a yes: "I can't do it without a contract".
fn is_affirmed(text: &Text, clause: &Range<usize>, words: Range<usize>) -> bool {
    let reach = clause.start.max(words.start.saturating_sub(NEGATION_REACH))..words.start;
    let scope = reach
        .rev()
        .take_while(|&at| !matches!(text.at(at), "and" | "just" | "only" | "so" | "plus"));
    let negates = |&at: &usize| {
        let is_idiom =
            text.is(at, Cue::Harmless) && !text.is(at + 1, Cue::Extra) || text.is(at, Cue::Firm);
        text.words[at].is_negation() && !is_idiom
            || matches!(
                text.at(at),
                "waive" | "waived" | "waiving" | "non" | "remove" | "removed" | "skip" | "unable"
            )
    };
    let next = |from: usize| from..clause.end.min(from + 3);
    let verb =
        next(words.end).find(|&at| matches!(text.at(at), "is" | "are" | "will" | "has" | "does"));
    let is_denied_after = verb.is_some_and(|verb| {
        next(verb + 1).any(|at| {
            matches!(
                text.at(at),
                "not" | "waived" | "unavailable" | "closed" | "broken" | "gone" | "full"
            )
        })
    });
    (scope.filter(negates).count() + usize::from(is_denied_after)).is_multiple_of(2)
}
