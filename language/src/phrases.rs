//! A matcher for the phrase files that hold a language's cues.
//!
//! A file is `[section]` headings, each followed by patterns separated by commas or lines.
//!
//! | In a pattern | Matches |
//! |---|---|
//! | `a\|b` | either word |
//! | `book*` | a word that starts so (three letters or more) |
//! | `word?` | the word, or nothing |
//! | `#` | a number |
//! | `..` | up to three words, none of which turns the sense ("not", "but") |
//! | `^`, `$` | the start or the end of a stretch between punctuation marks |
//! | `@name` | the words of an earlier line `@name = a\|b` |
//!
//! No pattern reaches across punctuation.

use std::collections::HashMap;

const MAX_GAP: usize = 3;
/// Patterns are indexed by this many bytes of their first word.
const KEY_BYTES: usize = 3;

/// What the matcher needs to know of a word.
pub trait Matchable {
    fn text(&self) -> &str;
    fn is_number(&self) -> bool;
    fn turns_the_sense(&self) -> bool;
    fn follows_punctuation(&self) -> bool;
}

/// A pattern found at the words `start..end`.
#[derive(Debug, Clone, Copy)]
pub struct Hit<L> {
    pub label: L,
    pub start: usize,
    pub end: usize,
}

pub struct Phrases<L> {
    patterns: Vec<Pattern<L>>,
    by_first_word: HashMap<&'static [u8], Vec<usize>>,
}

struct Pattern<L> {
    label: L,
    anchored: bool,
    steps: Vec<Step>,
}

enum Step {
    Word { choices: Vec<&'static str>, optional: bool },
    Gap,
    End,
}

impl<L: Copy> Phrases<L> {
    /// Panics on a malformed file: they are embedded, so any test finds it.
    pub fn parse(file: &'static str, label_of: impl Fn(&'static str) -> Option<L>) -> Self {
        let mut phrases = Self { patterns: Vec::new(), by_first_word: HashMap::new() };
        let mut sets = HashMap::new();
        let mut label = None;
        for line in file.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
            if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                label = Some(label_of(heading).unwrap_or_else(|| panic!("unknown [{heading}]")));
            } else if let Some((name, words)) = line.split_once(" = ") {
                sets.insert(name, choices(words, &sets));
            } else {
                for pattern in line.split(',').map(str::trim).filter(|text| !text.is_empty()) {
                    phrases.add(label.expect("a heading comes first"), pattern, &sets);
                }
            }
        }
        phrases
    }

    /// Every match, in order of its first word.
    pub fn find(&self, words: &[impl Matchable]) -> Vec<Hit<L>> {
        let mut hits = Vec::new();
        for (start, word) in words.iter().enumerate() {
            let keys = [Some(key(word.text())), word.is_number().then(|| key("#"))];
            let candidates =
                keys.into_iter().flatten().filter_map(|key| self.by_first_word.get(key));
            for pattern in candidates.flatten().map(|&index| &self.patterns[index]) {
                if pattern.anchored && start > 0 && !word.follows_punctuation() {
                    continue;
                }
                if let Some(end) = reach(&pattern.steps, words, start, start) {
                    hits.push(Hit { label: pattern.label, start, end });
                }
            }
        }
        hits
    }

    fn add(&mut self, label: L, pattern: &'static str, sets: &WordSets) {
        let body = pattern.strip_prefix("^ ");
        let steps: Vec<_> = (body.unwrap_or(pattern).split_whitespace())
            .map(|step| match step {
                ".." => Step::Gap,
                "$" => Step::End,
                _ => Step::Word {
                    choices: choices(step.trim_end_matches('?'), sets),
                    optional: step.ends_with('?'),
                },
            })
            .collect();
        let Some(Step::Word { choices, optional: false }) = steps.first() else {
            panic!("`{pattern}` must begin with a word");
        };
        for choice in choices {
            let indices = self.by_first_word.entry(key(choice)).or_default();
            if indices.last() != Some(&self.patterns.len()) {
                indices.push(self.patterns.len());
            }
        }
        self.patterns.push(Pattern { label, anchored: body.is_some(), steps });
    }
}

type WordSets = HashMap<&'static str, Vec<&'static str>>;

fn choices(words: &'static str, sets: &WordSets) -> Vec<&'static str> {
    let expand = |word: &'static str| match word.starts_with('@') {
        true => sets.get(word).unwrap_or_else(|| panic!("unknown set {word}")).clone(),
        false => vec![word],
    };
    words.split('|').flat_map(expand).collect()
}

fn key(word: &str) -> &[u8] {
    &word.as_bytes()[..word.len().min(KEY_BYTES)]
}

/// Where `steps` end if they match from `at`, in a match that began at `start`.
fn reach(steps: &[Step], words: &[impl Matchable], start: usize, at: usize) -> Option<usize> {
    let Some((step, rest)) = steps.split_first() else { return Some(at) };
    let joined =
        |at: usize| words.get(at).filter(|word| at == start || !word.follows_punctuation());
    match step {
        Step::End => joined(at).is_none().then_some(at),
        Step::Gap => {
            let skippable = |&at: &usize| joined(at).is_some_and(|word| !word.turns_the_sense());
            let longest = (at..at + MAX_GAP).take_while(skippable).count();
            (0..=longest).find_map(|skip| reach(rest, words, start, at + skip))
        }
        Step::Word { choices, optional } => joined(at)
            .filter(|word| choices.iter().any(|choice| fits(choice, *word)))
            .and_then(|_| reach(rest, words, start, at + 1))
            .or_else(|| optional.then(|| reach(rest, words, start, at)).flatten()),
    }
}

fn fits(choice: &str, word: &impl Matchable) -> bool {
    match choice.as_bytes() {
        b"#" => word.is_number(),
        [prefix @ .., b'*'] => word.text().as_bytes().starts_with(prefix),
        _ => choice == word.text(),
    }
}
