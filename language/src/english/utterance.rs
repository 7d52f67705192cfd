//! Judgements about one utterance that need no knowledge of the call.

use super::figures::lexicon::GLUE;
use super::figures::{self, Context, numbers};
use super::lexicon::{Class, Marked};
use super::show::{self, Style};
use super::text::{Pause, Text};
use crate::phrases::Matchable;

/// Whether a turn may end on a short pause. When in doubt, it may not.
///
/// A final full stop proves nothing, because recognisers add one to fragments.
pub fn sounds_complete(text: &str) -> bool {
    let trails_off =
        text.trim_end().ends_with([',', '-', '—', '…', ':']) || text.trim_end().ends_with("..");
    let last = text.split(|c: char| !c.is_alphanumeric()).rfind(|word| !word.is_empty());
    let text = Marked::new(text);
    let Some(word) = text.words.last() else { return false };
    let hesitates = last.is_some_and(|last| Text::new(last).words.is_empty());
    let (end, closes) = (text.words.len() - 1, [Class::Farewell, Class::Opener, Class::Greeting]);
    let is_open_ended =
        text.is(end, Class::Unfinished) && !word.questioned && !text.is_any(end, &closes);
    // "$80" was said as "eighty dollars", so no more digits can follow.
    let is_sum = matches!(text.before(text.words.len() - 1), "$" | "£" | "€");
    let is_cut = trails_off || hesitates || text.is_dangling() || text.ends_in_number() && !is_sum;
    !(is_cut || is_open_ended || ends_on_opener(&text))
}

/// Whether `heard` is only the whispered `cue` leaking back through a speakerphone.
///
/// A reply that uses the cue's words ("Moreau, M O R E A U") is not an echo.
pub fn is_echo(heard: &str, cue: &str) -> bool {
    let (heard, cue) = (comparable_words(heard), comparable_words(cue));
    let shared = common_words(&heard, &cue);
    shared >= 2.min(cue.len()).max(1)
        && 3 * shared >= 2 * cue.len()
        && 4 * shared >= 3 * heard.len()
}

/// Whether two spellings are the same speech: "$95" and "ninety-five dollars".
pub fn says_the_same(a: &str, b: &str) -> bool {
    comparable_words(a) == comparable_words(b)
}

/// Whether `phrase` is in `heard`, whatever the case, punctuation and contractions.
pub fn contains_phrase(heard: &str, phrase: &str) -> bool {
    let words = |text| Text::new(text).words.into_iter().map(|word| word.text).collect::<Vec<_>>();
    let (heard, phrase) = (words(heard), words(phrase));
    !phrase.is_empty() && heard.windows(phrase.len()).any(|window| window == phrase)
}

/// Whether the words are in a language that the embedded reader does not know.
pub fn looks_foreign(text: &str) -> bool {
    is_foreign(&Marked::new(text))
}

pub(super) fn is_foreign(text: &Marked) -> bool {
    const LAST_LATIN_LETTER: char = '\u{024f}';
    let letters =
        || text.words.iter().flat_map(|word| word.text.chars()).filter(|c| c.is_alphabetic());
    let other_script = letters().filter(|&c| c > LAST_LATIN_LETTER).count();
    // A name such as La Casa del Sol is foreign in any language.
    let has_name = |mut words: std::ops::Range<usize>| words.any(|at| text.is_name(at));
    let is_in_name = |at: usize| {
        text.is_name(at) || has_name(at.saturating_sub(2)..at) && has_name(at + 1..at + 3)
    };
    let plain = || text.all().filter(|&at| !is_in_name(at));
    let foreign = plain().filter(|&at| text.is(at, Class::Foreign)).count();
    let native = plain().filter(|&at| GLUE.has(text.at(at))).count();
    2 * other_script > letters().count() || foreign >= 2 && foreign > native
}

/// "Yes.", "I am sorry." and "Good evening." are how a turn begins.
fn ends_on_opener(text: &Marked) -> bool {
    let openers =
        [Class::Yes, Class::No, Class::Idiom, Class::Opener, Class::Greeting, Class::Wait];
    let says_something = |at: usize| {
        let word = &text.words[at];
        word.questioned
            || text.is_any(at, &[Class::Question, Class::Farewell])
            || (text.is_content(at) || word.is_number()) && !text.is_any(at, &openers)
    };
    !text.stretch(text.words.len() - 1, Pause::Stop).any(says_something)
}

/// Figures as their values, so that "eighty dollars" and "$80" are the same word.
fn comparable_words(source: &str) -> Vec<String> {
    let text = Text::new(source);
    let figures = figures::find(&text, &Context::default());
    let word = |at: usize| match figures.iter().find(|figure| figure.words.contains(&at)) {
        Some(figure) => show::value(&figure.value, Style::default()),
        None => numbers::digits_of(text.at(at)),
    };
    let mut words: Vec<_> = (0..text.words.len()).map(word).collect();
    words.dedup();
    words
}

/// The length of the longest sequence of words that both have, in order.
fn common_words(a: &[String], b: &[String]) -> usize {
    let mut row = vec![0; b.len() + 1];
    for word in a {
        let mut diagonal = 0;
        for (at, other) in b.iter().enumerate() {
            let best = if word == other { diagonal + 1 } else { row[at].max(row[at + 1]) };
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[b.len()]
}
