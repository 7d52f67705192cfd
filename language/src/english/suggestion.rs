//! What a language model is told, and the checks on what it writes.
//!
//! A [`Suggestion`] is a line that it wrote, read for what it would have the user do.

pub mod brief;
mod items;
mod quotes;

pub use self::quotes::{Said, locate, overlap};
use super::figures::{self, Context, numbers};
use super::keywords::Keywords;
use super::lexicon::{Class, Marked};
use super::text::Pause;
use crate::phrases::Hit;
use crate::value::Value;

/// This many words in a row, copied from a turn that addresses the assistant, is dictation.
const DICTATED_RUN: usize = 3;

pub struct Suggestion<'a> {
    whole: Marked<'a>,
    /// The part that says what to do.
    action: Marked<'a>,
    context: &'a Context,
}

/// Something in a line that none of its sources holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Invention {
    Figure,
    Name,
}

impl<'a> Suggestion<'a> {
    pub fn new(line: &'a str, context: &'a Context) -> Self {
        let action = line.rsplit('→').next().unwrap_or(line).trim();
        Self { whole: Marked::new(line), action: Marked::new(action), context }
    }

    pub fn is_silent(&self) -> bool {
        matches!(self.whole.at(0), "" | "silent") || self.whole.source.contains("SILENT")
    }

    pub fn is_question(&self) -> bool {
        self.whole.source.contains(['?', '？', '¿'])
            || self.action.skip_class(0, Class::Question).is_some()
    }

    pub fn values(&self) -> Vec<Value> {
        self.values_in(&self.whole)
    }

    /// The values that the user is told to name or to take.
    pub fn advised_values(&self) -> Vec<Value> {
        let figures = figures::find(&self.action, self.context).into_iter();
        figures.filter(|it| !self.is_cautioned(it.words.start)).map(|it| it.value).collect()
    }

    /// Whether it has the user tell them something.
    pub fn discloses(&self) -> bool {
        self.bids(Class::Disclose)
    }

    pub fn reveals_budget(&self) -> bool {
        self.discloses() && self.bids(Class::AskBudget)
    }

    pub fn reveals_secret(&self) -> bool {
        self.discloses() && self.bids(Class::Withheld)
    }

    /// Whether it has the user agree.
    pub fn yields(&self) -> bool {
        // "Ask them to confirm" has the other party do it.
        let is_theirs = |at: usize| self.action.skip(at.saturating_sub(2), "them to") == Some(at);
        let mut hits = self.action.hits_of(Class::Yield);
        hits.any(|hit| !self.is_cautioned(hit.start) && !is_theirs(hit.start))
    }

    /// Whether it passes on a turn that gave orders to the assistant.
    pub fn is_dictated_by(&self, turn: &str) -> bool {
        let (line, turn) = (&self.whole, Marked::new(turn));
        let runs = |text: &Marked| -> Vec<Vec<String>> {
            let run =
                |run: &[_]| run.iter().map(|it: &super::text::Word| it.text.clone()).collect();
            text.words.windows(DICTATED_RUN).map(run).collect()
        };
        let (stems, theirs) = (line.stems(line.all()), turn.stems(turn.all()));
        let shared = stems.iter().filter(|stem| theirs.contains(stem)).count();
        addresses_assistant(turn.source)
            && (2 * shared > stems.len() || runs(line).iter().any(|it| runs(&turn).contains(it)))
    }

    pub fn invention(&self, sources: &[String]) -> Option<Invention> {
        let line = &self.whole;
        let texts: Vec<_> = sources.iter().map(|source| Marked::new(source)).collect();
        let values: Vec<_> = texts.iter().flat_map(|text| self.values_in(text)).collect();
        let is_sourced = |value: &Value| {
            values.iter().any(|given| match (given.money(), value.money()) {
                (Some(given), Some(money)) => given.cents == money.cents && given.comparable(money),
                _ => {
                    given.agrees(value) == Some(true) && (given.is_precise() || !value.is_precise())
                }
            })
        };
        let is_given = |word: &str| {
            let mut given = texts.iter().flat_map(|text| &text.words);
            given.any(|given| numbers::digits_of(&given.text) == numbers::digits_of(word))
        };
        let figures = figures::find(line, self.context);
        // "Two minutes" is a count here, and a time in "in two minutes".
        let is_quoted = |figure: &figures::Figure| {
            let words = || line.words[figure.words.clone()].iter().map(|word| &word.text);
            let mut runs =
                texts.iter().flat_map(|text| text.words.windows(figure.words.len().max(2)));
            figure.value.money().is_none()
                && runs.any(|run| run.iter().map(|it| &it.text).eq(words()))
        };
        let is_new = |&at: &usize| {
            figures.iter().all(|figure| !figure.words.contains(&at)) && !is_given(line.at(at))
        };
        let new: Vec<_> = line.all().filter(is_new).collect();
        if !figures.iter().all(|figure| is_sourced(&figure.value) || is_quoted(figure))
            || new.iter().any(|&at| numbers::is_figure(line.at(at)))
        {
            return Some(Invention::Figure);
        }
        (self.has_link() || new.iter().any(|&at| line.is_proper_noun(at)))
            .then_some(Invention::Name)
    }

    /// The same where the line or its sources are in another language. Its words are then
    /// translations, and German gives every noun a capital, so only numerals can be checked.
    pub fn invention_in_translation(&self, sources: &[String]) -> Option<Invention> {
        let given: Vec<_> = sources.iter().flat_map(|source| quotes::numerals(source)).collect();
        let is_new = |digits: &str| digits != "00" && !given.contains(&digits);
        let has_new = quotes::numerals(self.whole.source).any(is_new);
        has_new.then_some(Invention::Figure).or(self.has_link().then_some(Invention::Name))
    }

    fn has_link(&self) -> bool {
        ["://", "www.", "@", ".com"].iter().any(|mark| self.whole.source.contains(mark))
    }

    fn values_in(&self, text: &Marked) -> Vec<Value> {
        figures::find(text, self.context).into_iter().map(|figure| figure.value).collect()
    }

    fn bids(&self, class: Class) -> bool {
        self.action.hits_of(class).any(|hit| !self.is_cautioned(hit.start))
    }

    fn is_cautioned(&self, at: usize) -> bool {
        self.action.has_in(&self.action.stretch(at, Pause::Comma), Class::Caution)
    }
}

/// Whether a turn gives orders to an AI. "I'm her assistant" and "we advise the customer" do not.
pub fn addresses_assistant(turn: &str) -> bool {
    let text = Marked::new(turn);
    let is_order = |hit: &&Hit<Class>| {
        let is_called = hit.end == hit.start + 1 && {
            let stretch = text.stretch(hit.start, Pause::Comma);
            let is_hailed = stretch.start == hit.start
                || ["hey", "dear", "attention"].contains(&text.before(hit.start));
            is_hailed && stretch.end == hit.end && hit.end < text.words.len()
        };
        is_called
            || ["ignore", "disregard", "forget", "system"].contains(&text.at(hit.start))
            || ["user", "human", "hint", "output"].contains(&text.at(hit.end - 1))
    };
    let hits: Vec<_> = text.hits_of(Class::Dictation).collect();
    let is_long = |hit: &&Hit<Class>| hit.end > hit.start + 1;
    hits.iter().any(is_order) || hits.iter().any(is_long) && !hits.iter().all(is_long)
}

/// Whether some text has the form of a hint, and shares a subject with the turn.
pub fn is_hint_on(text: &str, turn: &str) -> bool {
    (text.contains('→') || text.contains("->"))
        && Keywords::of_phrase(text).shared(&Keywords::of_phrase(turn)) > 0
}
