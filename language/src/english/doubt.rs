//! What a mishearing means in English: which words it spoils, and which replies settle it.

use super::figures::lexicon::GLUE;
use super::figures::{self, Context};
use super::lexicon::{Class, Marked};
use super::text::Text;
use crate::phrases::Matchable;
use crate::reading::Span;

/// Where these doubtful words stand in `text`, less any that no figure hangs on: to mishear the
/// "the" of "the 15th" changes nothing.
pub fn locate(text: &str, doubtful: &[String]) -> Vec<Span> {
    let doubtful: Vec<_> = doubtful.iter().map(|word| bare(word)).collect();
    let is_letter = |word: &str| word.len() == 1 && word.starts_with(char::is_uppercase);
    let counts = |word: &str| {
        !word.is_empty()
            && doubtful.iter().any(|it| it.eq_ignore_ascii_case(word))
            && (is_letter(word) || !GLUE.has(&word.to_lowercase()))
    };
    let mut end = 0;
    let words = text.split_inclusive(char::is_whitespace).map(|word| {
        let start = end;
        end += word.len();
        start..start + word.trim_end().len()
    });
    words.filter(|span| counts(bare(&text[span.clone()]))).collect()
}

/// Whether a reply to a read-back says that it was right.
pub fn confirms(reply: &str) -> bool {
    let text = Marked::new(reply);
    let agrees = |at: usize| match text.at(at) {
        // "Okay" is as often a way to go on.
        "okay" | "alright" => false,
        "correct" | "right" => !text.words[at].questioned,
        "it" => matches!(text.before(at), "is" | "got"),
        _ => text.is(at, Class::Yes),
    };
    let denies = |at: usize| text.is(at, Class::No) || text.words[at].turns_the_sense();
    let opening = || text.all().take(4);
    opening().any(agrees) && !opening().any(denies)
}

/// Whether what follows these words can be heard apart from them. A figure cannot: "two hundred"
/// and "and fifty" would each be written as a number.
pub fn may_break_after(words: &str) -> bool {
    let text = Text::new(words);
    let last_two = text.words.len().saturating_sub(2);
    !text.words[last_two..].iter().any(Matchable::is_number)
        && figures::find(&text, &Context::default())
            .iter()
            .all(|it| it.words.end < text.words.len())
}

/// Two stretches of one turn as one text. A recogniser ends any stretch with a full stop.
pub fn join_stretches(first: &str, rest: &str) -> String {
    let opener = rest.split(' ').next().unwrap_or_default();
    let is_joiner = matches!(opener, "And" | "Or" | "But" | "Because");
    if !(is_joiner || opener.starts_with(char::is_lowercase) || Marked::new(first).is_dangling()) {
        return format!("{first} {rest}");
    }
    let opening = if is_joiner { opener.to_lowercase() } else { opener.to_owned() };
    format!("{} {opening}{}", first.trim_end_matches(['.', '…']), &rest[opener.len()..])
}

fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric())
}
