//! The things that a goal names, which answer "which card?" and "from which account?".

use super::is_figure;
use crate::agenda::Purpose;
use crate::english::figures::Figure;
use crate::english::lexicon::{Class, Marked};
use crate::facts::{Fact, Privacy};

pub(super) fn find(text: &Marked, figures: &[Figure], purpose: Purpose) -> Vec<Fact> {
    let belongs = |&at: &usize| {
        !text.joined(at).is_empty()
            && text.is_content(at)
            && !is_figure(figures, at)
            && !text.is_any(at, &[Class::Ceiling, Class::Floor, Class::Target, Class::Current])
    };
    let thing = |start: usize| {
        let words = start..start + (start..text.words.len()).take_while(belongs).count();
        let is_determined = matches!(text.before(start), "my" | "our" | "a" | "an" | "the");
        let is_paying = purpose == Purpose::Pay;
        let topic = match text.before(start - usize::from(is_determined)) {
            _ if words.is_empty() => return None,
            "from" if is_paying && !text.is_name(start) => Class::AskOrigin,
            "to" | "into" if is_paying && !text.is_name(start) => Class::AskDestination,
            "pay" if text.is_name(start) => Class::AskVenue,
            _ if is_determined && words.len() > 1 => Class::AskWhich,
            _ => return None,
        };
        let mut keywords = text.stems(words.clone());
        // "Which one would you like to check?" has only the verb. "Book" would fit any question.
        keywords.extend(text.stems(0..usize::from(purpose == Purpose::Other)));
        let value = text.raw(words).to_owned();
        Some(Fact {
            label: String::new(),
            value,
            topic: Some(topic),
            keywords,
            privacy: Privacy::Open,
        })
    };
    (1..text.words.len()).filter_map(thing).collect()
}
