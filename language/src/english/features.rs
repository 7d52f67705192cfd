//! What the classifiers are shown of a turn. Training and reading both come through here, so a
//! change to this file or to the tokeniser needs the weights to be trained again.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use ghost_classifier::Features;

use super::text::{Pause, Text, stem};
use crate::reading::{Act, Span, Speaker};

/// Words this far apart still make a pair, so that "can ... waive" is learnt with any words between.
const PAIR_REACH: usize = 4;
/// A clause this short means little without the turn that it answers.
const SHORT_CLAUSE: usize = 5;
/// How many words either side of a figure say what it is for.
const FIGURE_REACH: usize = 6;

const NUMBER: &str = "<number>";
const MONEY: &str = "<money>";
const DAY: &str = "<day>";

/// The family of each word, or start of a word, in `synonyms.txt`.
static FAMILIES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let families = include_str!("synonyms.txt").lines().filter(|line| !line.starts_with("//"));
    let families = families.filter_map(|line| line.split_once(": "));
    families.flat_map(|(name, words)| words.split(' ').map(move |word| (word, name))).collect()
});

/// A turn's words, with figures reduced to their kind so that no sum or day is learnt by heart.
#[derive(Debug, Clone)]
pub struct Tokens(Vec<Token>);

#[derive(Debug, Clone)]
struct Token {
    word: String,
    family: Option<&'static str>,
    start: usize,
    pause: Pause,
    questioned: bool,
}

/// What came before a clause.
#[derive(Debug, Clone, Copy)]
pub struct Lead<'a> {
    pub speaker: Speaker,
    /// The acts of the other side's latest turn, in order.
    pub other: &'a [Act],
    /// The acts of the clause before, in this turn.
    pub own: &'a [Act],
}

impl Tokens {
    pub fn new(source: &str) -> Self {
        Self::of(&Text::new(source))
    }

    pub(super) fn of(text: &Text) -> Self {
        let tokens = text.words.iter().map(|word| Token {
            word: class_of(&word.text).unwrap_or(&word.text).to_owned(),
            family: family_of(&word.text),
            start: word.bytes.start,
            pause: word.pause,
            questioned: word.questioned,
        });
        Self(tokens.collect())
    }

    /// The same turn as a recogniser that knows no punctuation would write it.
    pub fn unpunctuated(&self) -> Self {
        let bare = |it: &Token| Token { pause: Pause::None, questioned: false, ..it.clone() };
        Self(self.0.iter().map(bare).collect())
    }

    pub fn is_punctuated(&self) -> bool {
        self.0.iter().skip(1).any(|token| token.pause != Pause::None || token.questioned)
    }

    /// The tokens that begin within some bytes of the turn.
    pub fn within(&self, bytes: &Span) -> Range<usize> {
        let index = |byte| self.0.partition_point(|token| token.start < byte);
        index(bytes.start)..index(bytes.end)
    }

    /// The tokens at which a clause could begin: not the first, and not within "can't".
    pub fn gaps(&self) -> impl Iterator<Item = usize> {
        (1..self.0.len()).filter(|&at| self.0[at].start != self.0[at - 1].start)
    }

    pub(super) fn is_negative(&self, clause: &Range<usize>) -> bool {
        let mut families = self.0[clause.clone()].iter().filter_map(|token| token.family);
        families.any(|family| matches!(family, "negation" | "unable" | "full"))
    }

    /// For whether a clause begins at `at`, given that the last began at `start`.
    pub fn boundary(&self, at: usize, start: usize) -> Features {
        let word = |offset: isize| at.checked_add_signed(offset).map_or("", |at| self.word(at));
        let pause = match self.0[at].pause {
            Pause::Stop => "stop",
            Pause::Comma => "comma",
            Pause::None if self.is_punctuated() => "none",
            Pause::None => "unknown",
        };
        let (since, left) = (bucket(at - start), bucket(self.0.len() - at));
        let mut features = Features::default();
        features.add(&["pause", pause]);
        features.add(&["since", since, pause]);
        features.add(&["left", left, pause]);
        features.add(&["opened", since, self.word(start), word(-1)]);
        features.add(&["opens", pause, word(0)]);
        features.add(&["closes", pause, word(-1)]);
        features.add(&["long", since, word(0)]);
        let family = |at: usize| self.0.get(at).map_or("", |it| it.family.unwrap_or(&it.word));
        features.add(&["families", family(at - 1), family(at), pause]);
        features.add(&["families", family(at), family(at + 1)]);
        features.add(&["opener", since, family(start), pause, family(at)]);
        for (offset, place) in (-3..).zip(["-3", "-2", "-1", "0", "1", "2"]) {
            features.add(&[place, word(offset)]);
            features.add(&[place, word(offset), word(offset + 1)]);
            features.add(&[place, word(offset), word(offset + 1), word(offset + 2)]);
        }
        features
    }

    /// For what the clause of these tokens does.
    pub fn act(&self, clause: &Range<usize>, lead: Lead) -> Features {
        let words = self.words(clause.clone());
        let mut features = Features::default();
        features.add(&["length", bucket(words.len())]);
        features.add(&["first", flag(clause.start == 0), "last", flag(clause.end == self.0.len())]);
        features.add(&["bias"]);
        if self.0[clause.clone()].last().is_some_and(|token| token.questioned) {
            features.add(&["questioned"]);
            features.add(&["questioned", words[0]]);
        }
        let padded = [&["^"], &words[..], &["$"]].concat();
        (2..=3).flat_map(|size| padded.windows(size)).for_each(|run| features.add(run));
        let mut is_negated = false;
        for (at, word) in words.iter().enumerate() {
            features.add(&[word]);
            features.add(&["stem", stem(word), flag(is_negated)]);
            features.add(&["head", &word[..word.floor_char_boundary(5)]]);
            is_negated = matches!(*word, "not" | "no" | "never" | "nothing")
                || is_negated && !matches!(*word, "but" | "so" | "and");
            for later in words.iter().skip(at + 2).take(PAIR_REACH - 1) {
                features.add(&["pair", stem(word), stem(later)]);
            }
        }
        let tokens = &self.0[clause.clone()];
        let general: Vec<_> = tokens.iter().map(|it| it.family.unwrap_or(&it.word)).collect();
        for (run, own) in (2..=3).flat_map(|size| general.windows(size).zip(tokens.windows(size))) {
            if own.iter().any(|token| token.family.is_some()) {
                features.add(&[&["general"], run].concat());
            }
        }
        let families: Vec<_> = tokens.iter().filter_map(|token| token.family).collect();
        for (at, family) in families.iter().enumerate() {
            features.add(&["family", family]);
            for later in families.iter().skip(at + 1).take(PAIR_REACH) {
                features.add(&["families", family, later]);
            }
        }
        let answers = lead.other.iter().rfind(|&&act| act != Act::Other).map(|act| act.name());
        let answers = answers.unwrap_or_default();
        features.add(&["answers", answers, flag(clause.start == 0)]);
        lead.other.iter().for_each(|act| features.add(&["after", act.name()]));
        lead.own.iter().for_each(|act| features.add(&["follows", act.name()]));
        let opening = if words.len() <= SHORT_CLAUSE { &words[..] } else { &words[..1] };
        opening.iter().for_each(|word| features.add(&["reply", answers, word]));
        features
    }

    /// For who would say these words.
    pub fn speaker(&self) -> Features {
        let words = self.words(0..self.0.len());
        let mut features = Features::default();
        features.add(&["bias"]);
        (1..=3).flat_map(|size| words.windows(size)).for_each(|run| features.add(run));
        features
    }

    /// For whether a call in which this turn does `acts` ends in a deal.
    pub fn outcome(&self, acts: &[Act], lead: Lead) -> Features {
        let speaker = flag(lead.speaker == Speaker::You);
        let words = [&["^"], &self.words(0..self.0.len())[..], &["$"]].concat();
        let mut features = Features::default();
        for run in (1..=2).flat_map(|size| words.windows(size)) {
            features.add(&[&[speaker], run].concat());
        }
        for family in self.0.iter().filter_map(|token| token.family) {
            features.add(&["family", speaker, family]);
        }
        for act in acts {
            features.add(&["act", speaker, act.name()]);
            lead.other
                .iter()
                .for_each(|it| features.add(&["after", speaker, act.name(), it.name()]));
        }
        features
    }

    /// For why the figure of these tokens was said, in a clause that does `acts`.
    pub fn role(
        &self,
        figure: &Range<usize>,
        clause: &Range<usize>,
        acts: &[Act],
        lead: Lead,
    ) -> Features {
        let own = self.words(figure.clone());
        let is_timed = |word: &&str| matches!(*word, "am" | "pm" | "oclock" | "past" | "half");
        let shape = match () {
            () if own.contains(&MONEY) => MONEY,
            () if own.iter().any(is_timed) => "<time>",
            () if own.iter().all(|word| matches!(*word, NUMBER | "a" | "and")) => NUMBER,
            () => DAY,
        };
        let speaker = flag(lead.speaker == Speaker::You);
        let mut before = self.words(clause.start.min(figure.start)..figure.start);
        before.reverse();
        let after = self.words(figure.end..clause.end.max(figure.end));
        let mut features = Features::default();
        features.add(&["bias"]);
        features.add(&["shape", shape, speaker]);
        own.iter().for_each(|word| features.add(&["own", word]));
        for act in acts {
            features.add(&["act", act.name()]);
            features.add(&["act", act.name(), shape]);
            features.add(&["act", act.name(), before.first().unwrap_or(&"")]);
        }
        lead.other.iter().for_each(|act| features.add(&["after", act.name(), speaker]));
        lead.own.iter().for_each(|act| features.add(&["follows", act.name()]));
        for (side, words) in [("before", &before), ("after", &after)] {
            let word = |at: usize| words.get(at).copied().unwrap_or_default();
            features.add(&[side, word(0)]);
            features.add(&[side, word(0), shape]);
            features.add(&[side, word(0), word(1)]);
            features.add(&[side, word(0), word(1), word(2)]);
            let near = words.iter().take(FIGURE_REACH).take_while(|&&word| word != shape);
            for (at, near) in near.enumerate() {
                features.add(&["near", side, stem(near)]);
                features.add(&["near", shape, stem(near)]);
                features.add(&["near", side, near, word(at + 1)]);
            }
            features.add(&["rival", side, flag(words.contains(&shape)), shape]);
            words.iter().for_each(|word| features.add(&["clause", stem(word)]));
        }
        features
    }

    fn word(&self, at: usize) -> &str {
        self.0.get(at).map_or("", |token| &token.word)
    }

    /// "$80" and "eighty dollars" are one word, and a repeated word counts once.
    fn words(&self, tokens: Range<usize>) -> Vec<&str> {
        let mut words: Vec<_> = self.0[tokens].iter().map(|token| token.word.as_str()).collect();
        words.dedup_by(|next, kept| {
            let is_sum = matches!((*kept, *next), (MONEY, NUMBER) | (NUMBER, MONEY));
            *kept = if is_sum { MONEY } else { kept };
            is_sum || next == kept
        });
        words
    }
}

fn family_of(word: &str) -> Option<&'static str> {
    let by_start = |end| FAMILIES.get(format!("{}*", word.get(..end)?).as_str());
    FAMILIES.get(word).or_else(|| (4..=word.len().min(10)).find_map(by_start)).copied()
}

fn class_of(word: &str) -> Option<&'static str> {
    const NUMBERS: &str = "two three four five six seven eight nine ten eleven twelve thirteen \
        fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty \
        seventy eighty ninety hundred thousand";
    const CURRENCIES: &str =
        "$ £ € ₹ dollar dollars bucks pound pounds quid euro euros rupees rand naira grand";
    const DAYS: &str = "monday tuesday wednesday thursday friday saturday sunday january february \
        march april june july august september october november december";
    let is_in = |list: &str| list.split(' ').any(|each| each == word);
    let is_ordinal = word.ends_with("teenth")
        || word.starts_with(|c: char| c.is_ascii_digit())
            && ["st", "nd", "rd", "th"].iter().any(|ending| word.ends_with(ending));
    match () {
        () if is_ordinal || is_in(DAYS) => Some(DAY),
        () if word.contains(|c: char| c.is_ascii_digit()) || is_in(NUMBERS) => Some(NUMBER),
        () => is_in(CURRENCIES).then_some(MONEY),
    }
}

fn bucket(count: usize) -> &'static str {
    match count {
        0..=1 => "1",
        2 => "2",
        3..=4 => "4",
        5..=8 => "8",
        9..=15 => "15",
        _ => "many",
    }
}

fn flag(holds: bool) -> &'static str {
    if holds { "yes" } else { "no" }
}
