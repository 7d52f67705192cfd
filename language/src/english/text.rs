//! Text as plain lower-case words.

mod split;

use std::ops::Range;

use self::split::split;
use super::figures::lexicon::GLUE;
use crate::phrases::Matchable;

/// Over two minutes of unbroken speech. Later words are not read, which bounds a reflex's time.
const MAX_WORDS: usize = 400;
/// Bounds the work on text that has no spaces.
const MAX_BYTES: usize = 16 * MAX_WORDS;

pub struct Text<'a> {
    pub source: &'a str,
    pub words: Vec<Word>,
}

#[derive(Debug, Clone)]
pub struct Word {
    pub text: String,
    pub bytes: Range<usize>,
    /// The punctuation before it.
    pub pause: Pause,
    /// Its sentence ends in a question mark.
    pub questioned: bool,
    number: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pause {
    None,
    Comma,
    Stop,
}

impl<'a> Text<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, words: split(&source[..source.floor_char_boundary(MAX_BYTES)]) }
    }

    /// The word at `index`, or nothing past the end.
    pub fn at(&self, index: usize) -> &str {
        self.words.get(index).map_or("", |word| &word.text)
    }

    /// The word at `index`, unless punctuation parts it from the one before.
    pub fn joined(&self, index: usize) -> &str {
        self.words.get(index).filter(|word| word.pause == Pause::None).map_or("", |word| &word.text)
    }

    /// The word before `index`, unless punctuation parts them.
    pub fn before(&self, index: usize) -> &str {
        if index == 0 || self.joined(index).is_empty() { "" } else { self.at(index - 1) }
    }

    /// Whether a hyphen follows the word at `index`.
    pub fn is_hyphenated(&self, index: usize) -> bool {
        self.source[self.words[index].bytes.end..].starts_with('-')
    }

    /// The index after the first of `phrases` that stands at `index` with no punctuation in it.
    /// Commas part the phrases, and `a|b` is either word.
    pub fn opens(&self, index: usize, phrases: &str) -> Option<usize> {
        let first = self.at(index);
        if first.is_empty() || !phrases.contains(first) {
            return None;
        }
        phrases.split(',').find_map(|phrase| {
            phrase.split_whitespace().try_fold(index, |at, step| {
                let word = if at == index { first } else { self.joined(at) };
                step.split('|').any(|choice| choice == word).then_some(at + 1)
            })
        })
    }

    /// As [`Self::opens`], unless punctuation parts the phrase from the word before it.
    pub fn follows(&self, index: usize, phrases: &str) -> Option<usize> {
        self.opens(index, phrases).filter(|_| !self.joined(index).is_empty())
    }

    /// The index after one of `phrases` if it follows here, else `index`.
    pub fn past(&self, index: usize, phrases: &str) -> usize {
        self.follows(index, phrases).unwrap_or(index)
    }

    /// Whether the word before `index` is one of `words`, written `a|b`.
    pub fn is_after(&self, index: usize, words: &str) -> bool {
        words.split('|').any(|word| word == self.before(index))
    }

    /// Whether the word at `index` exists and opens no new sentence.
    pub fn goes_on(&self, index: usize) -> bool {
        self.words.get(index).is_some_and(|word| word.pause != Pause::Stop)
    }

    /// What was written between the word at `index` and the one before.
    pub fn gap(&self, index: usize) -> Option<&str> {
        let (before, word) = (self.words.get(index.checked_sub(1)?)?, self.words.get(index)?);
        self.source.get(before.bytes.end..word.bytes.start)
    }

    /// The index after a "to", "until" or dash that joins the ends of a range.
    pub fn range_link(&self, index: usize) -> Option<usize> {
        let is_dash = self.gap(index).is_some_and(|gap| matches!(gap.trim(), "-" | "–"));
        self.follows(index, "through to, to|till|til|until|through|thru")
            .or(is_dash.then_some(index))
    }

    /// The index after `phrase`, if it stands at `index`.
    pub fn skip(&self, index: usize, phrase: &str) -> Option<usize> {
        phrase.split(' ').try_fold(index, |at, word| (self.at(at) == word).then_some(at + 1))
    }

    pub fn skip_any(&self, index: usize, phrases: &[&str]) -> Option<usize> {
        phrases.iter().find_map(|phrase| self.skip(index, phrase))
    }

    pub fn bytes(&self, words: Range<usize>) -> Range<usize> {
        match self.words.get(words) {
            Some([first, .., last]) => first.bytes.start..last.bytes.end,
            Some([only]) => only.bytes.clone(),
            _ => 0..0,
        }
    }

    /// The words as they were written.
    pub fn raw(&self, words: Range<usize>) -> &'a str {
        &self.source[self.bytes(words)]
    }

    pub fn is_capitalised(&self, index: usize) -> bool {
        self.at(index) != "i" && self.raw(index..index + 1).starts_with(char::is_uppercase)
    }

    /// Capitalised, and not for starting a sentence.
    pub fn is_name(&self, index: usize) -> bool {
        self.is_capitalised(index) && self.words[index].pause != Pause::Stop
    }

    /// The words around `index` that no pause of `strength` or more parts from it.
    pub fn stretch(&self, index: usize, strength: Pause) -> Range<usize> {
        let parts = |&at: &usize| self.words[at].pause >= strength;
        let end = (index + 1..self.words.len()).find(parts).unwrap_or(self.words.len());
        (0..=index).rfind(parts).unwrap_or(0)..end
    }

    /// The words of the same sentence before `index`, at most `reach` of them.
    pub fn lead(&self, index: usize, reach: usize) -> Range<usize> {
        let first = index.saturating_sub(reach);
        let opens = |&at: &usize| self.words.get(at).is_some_and(|word| word.pause == Pause::Stop);
        (first..=index).rfind(opens).unwrap_or(first)..index
    }

    /// Whether a word carries meaning of its own, unlike "the" or "would".
    pub fn is_content(&self, index: usize) -> bool {
        let word = &self.words[index];
        word.text.len() > 1 && !word.number && !GLUE.has(&word.text)
    }

    /// Whether a number that ends before `index` counts something, as in "55 inch".
    pub fn is_content_after(&self, index: usize) -> bool {
        !self.joined(index).is_empty() && self.is_content(index)
    }

    /// Whether it stops on a number, which may yet go on.
    pub fn ends_in_number(&self) -> bool {
        self.words.last().is_some_and(|word| {
            word.number
                || matches!(&*word.text, "hundred" | "thousand" | "oh")
                || word.text.len() == 1
        })
    }

    pub fn stems(&self, words: Range<usize>) -> Vec<String> {
        words.filter(|&at| self.is_content(at)).map(|at| stem(self.at(at)).to_owned()).collect()
    }
}

impl Word {
    pub fn is_negation(&self) -> bool {
        matches!(&*self.text, "not" | "no" | "never" | "without" | "nothing" | "none" | "neither")
    }
}

impl Matchable for Word {
    fn text(&self) -> &str {
        &self.text
    }

    fn is_number(&self) -> bool {
        self.number
    }

    fn turns_the_sense(&self) -> bool {
        self.is_negation() || self.text == "but"
    }

    fn follows_punctuation(&self) -> bool {
        self.pause != Pause::None
    }
}

/// Enough of a word that its singular, plural and tenses compare equal.
pub(super) fn stem(word: &str) -> &str {
    let cut = |word: &'_ str, ending: &str| -> Option<usize> {
        word.strip_suffix(ending).map(str::len).filter(|&length| length >= 3)
    };
    let endings = ["ing", "ed", "s"].iter().filter(|_| !word.ends_with("ss"));
    let word = &word[..endings.filter_map(|end| cut(word, end)).next().unwrap_or(word.len())];
    &word[..cut(word, "e").unwrap_or(word.len())]
}
