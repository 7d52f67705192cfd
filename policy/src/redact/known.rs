//! Values known to be secret, so that they are masked when they come again with no cue.

use std::collections::VecDeque;

use super::cue::Topic;
use super::figure::{Context, Figure, Form, spell_out};
use super::mask::{Mask, Secret};
use super::token::{Kind, Token, tokenise};
use super::utterance::Utterance;
use super::vocabulary::{ALPHABET, PAUSES, SPELLING, SYMBOLS, is_ordinary};

/// Of each sort, the oldest value is forgotten beyond this many.
const MAX_VALUES: usize = 128;
/// A longer value is matched by its start.
const MAX_LENGTH: usize = 128;
/// A shorter value would be found everywhere.
const MIN_LENGTH: usize = 3;
/// A shorter run of digits is a time, a price or the last four, not a piece of an identifier.
const IDENTIFIER_DIGITS: usize = 5;
/// A number that is read back with this many slips all but gives it away.
const SLIPS: usize = 2;

#[derive(Clone, Default)]
pub(super) struct Known {
    typed: VecDeque<Value>,
    words: VecDeque<Value>,
    numbers: VecDeque<Value>,
}

#[derive(Clone, PartialEq)]
struct Value {
    /// Its letters and digits alone, in lower case.
    key: String,
    secret: Secret,
    label: Option<String>,
}

impl Known {
    pub fn withhold(&mut self, label: Option<&str>, value: &str) {
        let (tokens, label) = (tokenise(value), label.map(str::to_owned));
        // "Juniper" is most of "Juniper42", but "Street" is not most of an address.
        let parts = if label.is_none() { parts(&tokens) } else { Vec::new() };
        for key in parts.into_iter().chain([key(&tokens)]) {
            push(&mut self.typed, Value { key, secret: Secret::Withheld, label: label.clone() });
        }
    }

    pub fn remember_words(&mut self, tokens: &[Token]) {
        let whole = Some(key(tokens)).filter(|key| !is_ordinary(key));
        for key in parts(tokens).into_iter().chain(whole) {
            push(&mut self.words, Value { key, secret: Secret::Password, label: None });
        }
    }

    pub fn remember_digits(&mut self, secret: Secret, digits: &str) {
        push(&mut self.numbers, Value { key: digits.to_owned(), secret, label: None });
    }

    /// The secret said earlier that this figure repeats, whole or in part.
    pub fn repeated_by(&self, figure: &Figure) -> Option<Secret> {
        let heard = figure.digits.as_str();
        let is_bare = figure.context <= Context::Unclear;
        let repeats = |value: &&Value| match heard.len() {
            0..MIN_LENGTH => false,
            MIN_LENGTH => is_bare && value.key == heard,
            4 => {
                value.key == heard && figure.context < Context::Priced
                    || is_bare && value.key.contains(heard)
            }
            _ => value.key.contains(heard) || value.key.len() >= 4 && heard.starts_with(&value.key),
        };
        let is_number = matches!(figure.form, Form::Digits | Form::Lettered);
        self.numbers.iter().filter(|_| is_number).find(repeats).map(|value| value.secret)
    }

    /// Where typed values and passwords stand, written, spoken or spelled.
    pub fn find(&self, turn: &Utterance) -> Vec<Mask> {
        let mut masks = Vec::new();
        if self.typed.is_empty() && self.words.is_empty() {
            return masks;
        }
        let sounds: Vec<_> = (0..turn.tokens.len()).map(|at| Sound::at(&turn.tokens, at)).collect();
        // The label stays, even when the password is "password".
        let mut is_label = vec![false; sounds.len()];
        for cue in turn.cues.iter().filter(|cue| cue.topic == Topic::Secret(Secret::Password)) {
            is_label[cue.tokens.clone()].fill(true);
        }
        for value in self.typed.iter().rev().chain(&self.words) {
            let mask = |run| Mask {
                span: turn.span(&run),
                secret: value.secret,
                label: value.label.clone(),
            };
            for start in (0..sounds.len()).filter(|&at| !is_label[at]) {
                masks.extend(end_of_match(&sounds, start, &value.key).map(|end| mask(start..end)));
            }
            if value.secret == Secret::Withheld {
                let own: String = value.key.chars().filter(char::is_ascii_digit).collect();
                let betraying = turn.figures.iter().filter(|figure| betrays(figure, &own));
                masks.extend(betraying.map(|figure| mask(figure.tokens.clone())));
            }
        }
        masks
    }
}

fn push(values: &mut VecDeque<Value>, mut value: Value) {
    value.key.truncate(value.key.floor_char_boundary(MAX_LENGTH));
    value.key.shrink_to_fit();
    if value.key.len() >= MIN_LENGTH && !values.contains(&value) {
        if values.len() == MAX_VALUES {
            values.pop_front();
        }
        values.push_back(value);
    }
}

fn key(tokens: &[Token]) -> String {
    let unmasked = tokens.iter().filter(|token| !matches!(token.kind, Kind::Masked(_)));
    unmasked.flat_map(|token| token.word.chars()).filter(|c| c.is_alphanumeric()).collect()
}

/// The uncommon words in a value.
fn parts(tokens: &[Token]) -> Vec<String> {
    let words = tokens.iter().filter(|token| matches!(token.kind, Kind::Word | Kind::Lettered));
    // One short word of a phrase gives little away, and comes up in any call.
    let shortest = if words.clone().count() == 1 { 4 } else { 7 };
    words
        .flat_map(|token| token.word.split(|c: char| !c.is_alphabetic()))
        .filter(|word| word.len() >= shortest && !is_ordinary(word) && !SYMBOLS.has(word))
        .map(str::to_owned)
        .collect()
}

fn betrays(figure: &Figure, own: &str) -> bool {
    let heard = figure.digits.as_str();
    let slips = || heard.bytes().zip(own.bytes()).filter(|(a, b)| a != b).count();
    matches!(figure.form, Form::Digits | Form::Lettered)
        && heard.len().min(own.len()) >= IDENTIFIER_DIGITS
        && (own.contains(heard)
            || heard.contains(own)
            || heard.len() == own.len() && slips() <= SLIPS)
}

/// What the words at one place may contribute to a value.
struct Sound {
    /// Characters, and how many tokens they take.
    readings: Vec<(String, usize)>,
    /// "Capital" or "um", which may stand inside a value and add nothing.
    is_aside: bool,
}

impl Sound {
    fn at(tokens: &[Token], at: usize) -> Self {
        let token = &tokens[at];
        let word = |ahead: usize| tokens.get(at + ahead).map_or("", |token| token.word.as_str());
        let mut readings = Vec::new();
        if token.is_letter() && word(1) == "as" && word(2) == "in" && !word(3).is_empty() {
            readings.push((token.word.clone(), 4));
        } else if token.is_letter() && word(1) == "for" && word(2).starts_with(&token.word) {
            readings.push((token.word.clone(), 3));
        }
        if !token.word.starts_with(['$', '£', '€']) {
            readings.push((key(&tokens[at..=at]), 1));
        }
        if ALPHABET.has(&token.word) {
            readings.push((token.word[..1].to_owned(), 1));
        }
        if let (Kind::Repeat(times), Some(next)) = (token.kind, tokens.get(at + 1)) {
            readings.push((next.word.repeat(times), 2));
        }
        if token.is_numeric() && token.kind != Kind::Written {
            let is_number = |it: &&Token| it.is_numeric() || matches!(it.kind, Kind::Zeros(_));
            let reach = tokens[at..].iter().take(4).take_while(is_number).count();
            readings.extend((1..=reach).rev().map(|n| (spell_out(&tokens[at..at + n]).0, n)));
        }
        readings.retain(|(characters, _)| !characters.is_empty());
        let is_aside = [&PAUSES, &SPELLING, &SYMBOLS].iter().any(|list| list.has(&token.word));
        Self { readings, is_aside }
    }
}

fn end_of_match(sounds: &[Sound], start: usize, key: &str) -> Option<usize> {
    const MAX_ASIDES: usize = 3;
    let (mut at, mut rest, mut asides) = (start, key, 0);
    while !rest.is_empty() {
        let sound = sounds.get(at)?;
        match sound.readings.iter().find(|(characters, _)| rest.starts_with(characters)) {
            Some((characters, tokens)) => {
                (at, rest, asides) = (at + tokens, &rest[characters.len()..], 0);
            }
            None if sound.is_aside && at > start && asides < MAX_ASIDES => {
                (at, asides) = (at + 1, asides + 1);
            }
            None => return None,
        }
    }
    Some(at)
}
