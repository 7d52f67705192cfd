//! What some words are about, and what they say is so: "there's no contract", "that isn't covered".

use std::ops::Range;
use std::sync::LazyLock;

use super::lexicon::{Class, Marked};
use super::text::stem;
use crate::phrases::{Hit, Phrases};

/// How many words a "no" reaches forward.
const NEGATION_REACH: usize = 8;
/// Words that agree this far are forms of one word: "authorised", "authorization".
const ROOT_BYTES: usize = 6;

/// A heading of a phrase file, and whether the phrase affirms it.
type Heading = (&'static str, bool);

static CONDITIONS: LazyLock<Phrases<Heading>> = LazyLock::new(|| {
    Phrases::parse(include_str!("conditions.txt"), |heading| {
        Some(heading.strip_prefix("not ").map_or((heading, true), |key| (key, false)))
    })
});
static SUBJECTS: LazyLock<Phrases<&str>> =
    LazyLock::new(|| Phrases::parse(include_str!("subjects.txt"), Some));

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Keywords(Vec<Keyword>);

#[derive(Debug, Clone, PartialEq)]
struct Keyword {
    key: Key,
    /// False for the "contract" of "no contract".
    holds: bool,
}

#[derive(Debug, Clone, PartialEq)]
enum Key {
    Word(String),
    /// A heading of `conditions.txt`.
    Condition(&'static str),
    /// A heading of `subjects.txt`.
    Subject(&'static str),
}

impl Key {
    fn word(word: &str) -> Self {
        let root = stem(word);
        Self::Word(root[..root.floor_char_boundary(ROOT_BYTES)].to_owned())
    }
}

/// Finds the keywords of each part of one text.
pub(crate) struct Index<'a> {
    text: &'a Marked<'a>,
    conditions: Vec<Hit<Heading>>,
    subjects: Vec<Hit<&'static str>>,
}

impl<'a> Index<'a> {
    pub fn new(text: &'a Marked<'a>) -> Self {
        let hits = CONDITIONS.find(&text.words);
        // The longer of two overlapping phrases wins: "contract free" over "contract".
        let is_inside = |hit: &Hit<Heading>, outer: &Hit<Heading>| {
            hit.label.0 == outer.label.0
                && outer.start <= hit.start
                && hit.end <= outer.end
                && (hit.end - hit.start < outer.end - outer.start || outer.label.1 && !hit.label.1)
        };
        let outermost = hits.iter().filter(|hit| !hits.iter().any(|outer| is_inside(hit, outer)));
        let conditions = outermost.copied().collect();
        Self { text, conditions, subjects: SUBJECTS.find(&text.words) }
    }

    pub fn within(&self, part: &Range<usize>) -> Keywords {
        let text = self.text;
        let conditions =
            self.conditions.iter().filter(|hit| part.contains(&hit.start)).map(|hit| {
                let holds = hit.label.1 == is_affirmed(text, part, hit.start..hit.end);
                Keyword { key: Key::Condition(hit.label.0), holds }
            });
        let subjects = self.subjects.iter().filter(|hit| part.contains(&hit.start));
        let subjects = subjects.map(|hit| Keyword { key: Key::Subject(hit.label), holds: true });
        let words = part.clone().filter(|&at| text.is_naming(at)).map(|at| Keyword {
            key: Key::word(text.at(at)),
            holds: is_affirmed(text, part, at..at + 1),
        });
        // "X-rays" are the "xrays" of a goal.
        let compounds = part.clone().filter(|&at| text.is_hyphenated(at)).map(|at| Keyword {
            key: Key::word(&[text.at(at), text.at(at + 1)].concat()),
            holds: is_affirmed(text, part, at..at + 1),
        });
        Keywords(conditions.chain(subjects).chain(compounds).chain(words).collect())
    }
}

impl Keywords {
    pub fn of_phrase(words: &str) -> Self {
        let text = Marked::new(words);
        Index::new(&text).within(&text.all())
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it has the heading of `subjects.txt`, or affirms that of `conditions.txt`.
    pub fn is_about(&self, heading: &'static str) -> bool {
        self.names(&Key::Subject(heading))
            || self.0.iter().any(|own| own.holds && own.key == Key::Condition(heading))
    }

    /// Whether it names something that `conditions.txt` knows.
    pub fn has_condition(&self) -> bool {
        self.0.iter().any(|own| matches!(own.key, Key::Condition(_)))
    }

    /// How far both are about the same thing. A subject counts one, and anything else two.
    pub fn shared(&self, other: &Self) -> usize {
        let is_first = |&(at, own): &(usize, &Keyword)| {
            self.0[..at].iter().all(|earlier| earlier.key != own.key) && other.names(&own.key)
        };
        let weight = |own: &Keyword| if matches!(own.key, Key::Subject(_)) { 1 } else { 2 };
        self.0.iter().enumerate().filter(is_first).map(|(_, own)| weight(own)).sum()
    }

    /// Whether the last of `heard` that bears on these says the same.
    pub fn verdict(&self, heard: &Self) -> Option<bool> {
        let by = |is_wanted: fn(&Key) -> bool| {
            heard.0.iter().rev().filter(|heard| is_wanted(&heard.key)).find_map(|heard| {
                self.0.iter().find(|own| own.key == heard.key).map(|own| own.holds == heard.holds)
            })
        };
        match self.has_condition() {
            true => by(|key| matches!(key, Key::Condition(_))),
            false => by(|key| matches!(key, Key::Word(_))),
        }
    }

    /// Whether these are the same matter as `earlier`, for or against.
    pub fn restates(&self, earlier: &Self) -> bool {
        self.verdict(earlier).is_some() && 2 * self.shared(earlier) > earlier.shared(earlier)
    }

    /// The opposite wish.
    pub fn denied(mut self) -> Self {
        self.0.iter_mut().for_each(|own| own.holds ^= true);
        self
    }

    /// Without what `other` names too, since that cannot tell them apart; unless nothing is left.
    pub fn apart_from(self, other: &Self) -> Self {
        let is_own =
            |own: &&Keyword| matches!(own.key, Key::Condition(_)) || !other.names(&own.key);
        let own: Vec<_> = self.0.iter().filter(is_own).cloned().collect();
        if own.is_empty() { self } else { Self(own) }
    }

    fn names(&self, key: &Key) -> bool {
        self.0.iter().any(|own| own.key == *key)
    }
}

/// Two negations make a yes: "I can't do it without a contract".
fn is_affirmed(text: &Marked, part: &Range<usize>, words: Range<usize>) -> bool {
    let reach = part.start.max(words.start.saturating_sub(NEGATION_REACH))..words.start;
    let ends_scope = |at| matches!(text.at(at), "and" | "just" | "only" | "so" | "plus" | "but");
    // The "no" of "no, we have parking" answers the question and denies nothing here.
    let is_answer = |at| {
        text.is(at, Class::No)
            && (text.joined(at + 1).is_empty()
                || !text.is_content(at + 1) && text.at(at + 1) != "in")
    };
    let negates = |&at: &usize| {
        text.denies(at) && !is_answer(at)
            || matches!(text.at(at), "waive" | "waived" | "waiving" | "non" | "remove" | "removed")
            || matches!(text.at(at), "skip" | "unable" | "lacks" | "zero")
            || matches!((text.at(at), text.at(at + 1)), ("instead", "of") | ("rather", "than"))
    };
    let before = reach.rev().take_while(|&at| !ends_scope(at)).filter(negates).count();
    let next = |from: usize| from..part.end.min(from + 3);
    let is_verb = |&at: &usize| matches!(text.at(at), "is" | "are" | "will" | "has" | "does");
    let is_denial = |at| {
        matches!(text.at(at), "not" | "waived" | "unavailable" | "closed" | "broken" | "gone")
            || matches!(text.at(at), "prohibited" | "forbidden" | "banned")
    };
    let is_participle = |word: &str| word.ends_with("ed") || word == "available";
    let after = next(words.end).find(is_verb).is_some_and(|verb| next(verb + 1).any(is_denial))
        || text.joined(words.end) == "free"
            && words.end + 1 == part.end
            && text.is_naming(words.end - 1)
            && !matches!(text.at(words.end - 1), "parking" | "delivery" | "wifi")
        || text.joined(words.end) == "not" && is_participle(text.joined(words.end + 1));
    // "As for delivery, no they do not."
    let is_denied_last = before == 0
        && part.end > words.end
        && text.at(part.end - 1) == "not"
        && !text.is(part.end - 1, Class::Idiom);
    (before + usize::from(after || is_denied_last)).is_multiple_of(2)
}
