//! Which words are favoured in the search, from what is known before it.

use crate::Prompt;
use crate::agreement::{has_number, is_mostly_digits};
use crate::voice::is_date_word;

/// Each word costs some probability, so in noise the likeliest reading would be none, or "Yeah".
/// Words beyond the number in the first hearing get nothing, or some would be added at the end.
const WORD_BONUS: f32 = 0.75;
/// Without a first hearing, a word is expected for this many samples.
const SLOW_WORD: usize = super::SECOND / 2;
/// Among digits, for a word that is no number and that the first hearing lacked, such as "cero".
const STRAY_PENALTY: f32 = 2.0;
/// For each letter of a name after its first few.
const NAME_BONUS: f32 = 1.5;
const NAME_BEGINNING: usize = 3;

pub struct Expectation {
    first_words: Vec<String>,
    /// Those that the first hearing had too: a name that is merely hoped for gets nothing.
    names: Vec<String>,
    expects_digits: bool,
    length: usize,
}

impl Expectation {
    pub fn new(prompt: &Prompt, samples: usize) -> Self {
        let words = |text: &String| bare(text).split_whitespace().map(String::from).collect();
        let first_words: Vec<_> = words(&prompt.first_hearing);
        let is_figure = |word: &str| has_number(word) || is_date_word(word);
        let names = prompt.vocabulary.iter().flat_map(words);
        Self {
            names: names.filter(|name| first_words.contains(name) && !is_figure(name)).collect(),
            length: match prompt.first_hearing.is_empty() {
                true => samples / SLOW_WORD,
                false => length(&bare(&prompt.first_hearing)),
            },
            first_words,
            expects_digits: is_mostly_digits(&prompt.first_hearing),
        }
    }

    /// What a [`bare`] text gains in log probability. Its last word may be unfinished, unless a
    /// space follows.
    pub fn favour(&self, text: &str) -> f32 {
        let (finished, last) = text.rsplit_once(' ').unwrap_or(("", text));
        let finished = finished.split_whitespace().map(|word| self.of_word(word, true));
        let words = WORD_BONUS * length(text).min(self.length) as f32;
        words + finished.sum::<f32>() + self.of_word(last, false)
    }

    fn of_word(&self, word: &str, is_finished: bool) -> f32 {
        let fits = |known: &String| known == word || (!is_finished && known.starts_with(word));
        let is_stray = || !has_number(word) && !self.first_words.iter().any(fits);
        if self.names.iter().any(fits) {
            NAME_BONUS * word.len().saturating_sub(NAME_BEGINNING) as f32
        } else if self.expects_digits && is_finished && is_stray() {
            -STRAY_PENALTY
        } else {
            0.0
        }
    }
}

/// Its words, with each digit as one.
fn length(bare: &str) -> usize {
    let digits = |word: &str| word.bytes().filter(u8::is_ascii_digit).count();
    bare.split_whitespace().map(|word| digits(word).max(1)).sum()
}

/// In lower case and without punctuation.
pub fn bare(text: &str) -> String {
    let mut bare = String::new();
    for letter in text.chars().map(|c| if c == '-' { ' ' } else { c }) {
        if letter.is_alphanumeric() || (letter == ' ' && !bare.ends_with(' ')) {
            bare.extend(letter.to_lowercase());
        }
    }
    bare
}
