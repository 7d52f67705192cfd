//! Judgements about one utterance that need no knowledge of the call.

use crate::advice::Speaker;
use crate::english::show::Style;
use crate::english::{self, Pause, Text};
use crate::phrases::Matchable;
use crate::reading::{Context, Cue};

/// Whether a turn may end on a short pause. When in doubt, it may not.
///
/// A final full stop proves nothing, because recognisers add one to fragments.
pub fn sounds_complete(text: &str) -> bool {
    let trails_off =
        text.trim_end().ends_with([',', '-', '—', '…', ':']) || text.trim_end().ends_with("..");
    let last = text.split(|c: char| !c.is_alphanumeric()).rfind(|word| !word.is_empty());
    let text = Text::new(text);
    let Some(word) = text.words.last() else { return false };
    let hesitates = last.is_some_and(|last| Text::new(last).words.is_empty());
    let closes =
        [Cue::Farewell, Cue::Pleasantry, Cue::Closing, Cue::Wait, Cue::Accept, Cue::Yes, Cue::No];
    let is_open_ended =
        word.within.has(Cue::Unfinished) && !word.questioned && !word.within.any(&closes);
    // "$80" was said as "eighty dollars", so no more digits can follow.
    let is_sum = matches!(text.before(text.words.len() - 1), "$" | "£" | "€");
    let is_cut = trails_off || hesitates || text.is_dangling() || text.ends_in_number() && !is_sum;
    !(is_cut || is_open_ended || ends_on_opener(&text))
}

/// Who would say this, when one microphone hears both. `None` unless the words make it plain.
pub fn guess_speaker(text: &str) -> Option<Speaker> {
    speaker_of(&Text::new(text))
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

/// Whether the words are in a language that the reflexes do not know.
pub fn looks_foreign(text: &str) -> bool {
    is_foreign(&Text::new(text))
}

pub fn speaker_of(text: &Text) -> Option<Speaker> {
    match text.hits_of(Cue::Staff).count().cmp(&text.hits_of(Cue::Customer).count()) {
        std::cmp::Ordering::Greater => Some(Speaker::Them),
        std::cmp::Ordering::Less => Some(Speaker::You),
        std::cmp::Ordering::Equal => None,
    }
}

pub fn is_foreign(text: &Text) -> bool {
    const LAST_LATIN_LETTER: char = '\u{024f}';
    let letters =
        || text.words.iter().flat_map(|word| word.text.chars()).filter(|c| c.is_alphabetic());
    let other_script = letters().filter(|&c| c > LAST_LATIN_LETTER).count();
    // A name such as La Casa del Sol is foreign in any language.
    let has_name = |mut words: std::ops::Range<usize>| words.any(|at| text.is_name(at));
    let is_in_name = |at: usize| {
        text.is_name(at) || has_name(at.saturating_sub(2)..at) && has_name(at + 1..at + 3)
    };
    let count =
        |cue| (0..text.words.len()).filter(|&at| text.is(at, cue) && !is_in_name(at)).count();
    let (foreign, native) = (count(Cue::Foreign), count(Cue::Glue));
    2 * other_script > letters().count() || foreign >= 2 && foreign > native
}

/// "Yes.", "I am sorry." and "Good evening." are how a turn begins.
fn ends_on_opener(text: &Text) -> bool {
    let openers = [
        Cue::Yes,
        Cue::No,
        Cue::Accept,
        Cue::Apology,
        Cue::Harmless,
        Cue::Greeting,
        Cue::Pleasantry,
        Cue::Wait,
    ];
    let hands_over = [Cue::Question, Cue::Closing, Cue::Farewell, Cue::Commit];
    let says_something = |at: usize| {
        let word = &text.words[at];
        word.questioned
            || word.within.any(&hands_over)
            || (text.is_content(at) || word.is_number()) && !word.within.any(&openers)
    };
    !text.stretch(text.words.len() - 1, Pause::Stop).any(says_something)
}

/// Figures as their values, so that "eighty dollars" and "$80" are the same word.
fn comparable_words(source: &str) -> Vec<String> {
    let text = Text::new(source);
    let mentions = english::read(&text, &Context::default()).mentions;
    let mut words: Vec<_> = (text.words.iter())
        .map(|word| {
            match mentions.iter().find(|mention| mention.bytes.contains(&word.bytes.start)) {
                Some(mention) => english::show::value(&mention.value, Style::default()),
                None => english::digits_of(&word.text),
            }
        })
        .collect();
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
