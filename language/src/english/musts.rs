//! A goal's must-haves and must-nots: "must be covered", "no contract", "nonstop".

use std::cmp::Reverse;
use std::ops::Range;

use super::claims;
use super::text::{Pause, Text};
use crate::goal::Condition;
use crate::reading::Cue;

/// A phrase this short, such as "nonstop", is a condition without a "must".
const MAX_UNMARKED_WORDS: usize = 3;

/// `is_figure` tells the words that are a day, a time or an amount, which are no conditions.
pub(super) fn conditions(text: &Text, is_figure: &dyn Fn(usize) -> bool) -> Vec<Condition> {
    let starts_phrase = |at: usize| {
        text.words[at].pause != Pause::None
            || matches!(text.at(at), "and" | "but")
            || text.at(at) == "no" && text.before(at) != "have"
    };
    let mut starts: Vec<_> = (0..text.words.len()).filter(|&at| starts_phrase(at)).collect();
    starts.push(text.words.len());
    starts.windows(2).filter_map(|pair| condition(text, pair[0]..pair[1], is_figure)).collect()
}

fn condition(
    text: &Text,
    phrase: Range<usize>,
    is_figure: &dyn Fn(usize) -> bool,
) -> Option<Condition> {
    let phrase =
        phrase.start + usize::from(matches!(text.at(phrase.start), "and" | "but"))..phrase.end;
    let markers =
        text.hits_in(&phrase).filter(|hit| matches!(hit.label, Cue::MustHave | Cue::MustNot));
    let marker = markers.min_by_key(|hit| (hit.start, Reverse(hit.end)));
    let with = phrase.clone().find(|&at| text.at(at) == "with").map(|with| with + 1);
    let is_alone = phrase.len() <= MAX_UNMARKED_WORDS && phrase.start > 0;
    let adjective = phrase.clone().find(|&at| text.is(at, Cue::Requirement));
    let start =
        marker.map(|hit| hit.start).or(with).or(is_alone.then_some(phrase.start)).or(adjective)?;
    let forbids = marker.is_some_and(|hit| hit.label == Cue::MustNot);
    // "Must take my insurance" needs its verb; "must have parking" does not.
    let keeps_verb =
        |end: usize| !forbids && matches!(text.at(end - 1), "take" | "accept" | "allow");
    let body = marker.map_or(start, |hit| hit.end - usize::from(keeps_verb(hit.end)));
    let limits = [Cue::Ceiling, Cue::Floor];
    let is_limit = |at: usize| text.words.get(at).is_some_and(|word| word.within.any(&limits));
    let end = match adjective.filter(|&at| at == start && !is_alone) {
        Some(at) => (at..phrase.end).take_while(|&at| text.is(at, Cue::Requirement)).count() + at,
        None => (body..phrase.end).find(|&at| is_figure(at) || is_limit(at)).unwrap_or(phrase.end),
    };
    let end = (body..end).rfind(|&at| text.is_content(at))? + 1;

    let mut claims = claims::within(text, &(body..end), &claims::find_conditions(text), &[]);
    // "The boiler is not heating" describes; it forbids nothing.
    let may_describe =
        text.at(start) == "not" && start > phrase.start || text.is(start, Cue::ToRepair);
    if marker.is_none() || may_describe || claims.iter().any(|claim| claim.known) {
        claims.retain(|claim| claim.known);
    }
    claims.iter_mut().for_each(|claim| claim.holds ^= forbids);
    let label = text.raw(if forbids { start } else { body }..end).to_owned();
    let is_condition = !claims.is_empty()
        && !is_limit(start)
        && !text.is(start, Cue::OrEarlier)
        && !text.is(start, Cue::OrLater)
        && !text.is(end - 1, Cue::Reference);
    is_condition.then_some(Condition { label, claims })
}
