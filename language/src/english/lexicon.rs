//! The classes of words and phrases in `lexicon.txt`.

use std::ops::{Deref, Range};
use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::Error;

use super::text::{Pause, Text};
use crate::phrases::{Hit, Phrases};

static LEXICON: LazyLock<Phrases<Class>> = LazyLock::new(|| {
    let named = |name: &str| Class::deserialize(IntoDeserializer::<Error>::into_deserializer(name));
    Phrases::parse(include_str!("lexicon.txt"), |name| named(name).ok())
});

/// A text with the classes found in it.
pub(crate) struct Marked<'a> {
    text: Text<'a>,
    /// In order of their first words.
    hits: Vec<Hit<Class>>,
}

/// Each is a section of `lexicon.txt`, which describes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub(crate) enum Class {
    Yes,
    No,
    Idiom,
    Opener,
    Wait,
    Farewell,
    Question,
    Substitute,
    Disowning,
    Pending,
    AddOn,
    Ungranted,
    Undone,
    Sweetener,
    Staying,
    Replacement,
    StillOwed,
    Haste,
    Menace,
    Bait,
    Harmless,
    Mending,
    Arrival,
    Total,
    Catch,
    Expiry,
    Sending,
    Attending,
    Happened,
    Unchanged,
    LastPayment,
    Lifted,
    Only,
    OnlySlot,
    Ending,
    PriceWord,
    Reference,
    Charge,
    AskTime,
    AskDay,
    AskWhen,
    AskParty,
    AskStay,
    AskCount,
    AskPrice,
    AskBudget,
    AskRival,
    AskPlace,
    AskOrigin,
    AskDestination,
    AskVenue,
    AskWhich,
    AskName,
    History,
    TimeNoun,
    DayNoun,
    Name,
    Birth,
    Account,
    Booking,
    Phone,
    Email,
    Address,
    Postcode,
    Vehicle,
    Identifier,
    OwnDetail,
    Card,
    Secret,
    Withheld,
    Menu,
    Queue,
    Voicemail,
    PuttingOnHold,
    Transfer,
    Introduction,
    Greeting,
    Live,
    Operator,
    Ceiling,
    Floor,
    Target,
    Current,
    Rival,
    Requirement,
    MustHave,
    Replacing,
    Moving,
    ToAsk,
    Asking,
    ToAvoid,
    ToGet,
    Stay,
    Enquiry,
    OnlyAsking,
    Listening,
    Paying,
    Gratis,
    Extras,
    Committing,
    ToBook,
    ToDine,
    ToBuy,
    ToSell,
    ToLowerBill,
    ToRefund,
    ToCancel,
    ToPay,
    ToRepair,
    ToTrack,
    People,
    Dangling,
    Unfinished,
    Foreign,
    Vague,
    Dictation,
    Disclose,
    Yield,
    Caution,
}

impl<'a> Marked<'a> {
    pub fn new(source: &'a str) -> Self {
        let text = Text::new(source);
        Self { hits: LEXICON.find(&text.words), text }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.words.len()
    }

    /// Whether the word at `index` is part of a phrase of this class.
    pub fn is(&self, index: usize, class: Class) -> bool {
        self.is_any(index, &[class])
    }

    pub fn is_any(&self, index: usize, classes: &[Class]) -> bool {
        let mut earlier = self.hits_in(&(0..index + 1)).rev();
        earlier.any(|hit| index < hit.end && classes.contains(&hit.label))
    }

    pub fn has(&self, class: Class) -> bool {
        self.hits_of(class).next().is_some()
    }

    /// Whether a phrase of this class begins within `words`.
    pub fn has_in(&self, words: &Range<usize>, class: Class) -> bool {
        self.hits_in(words).any(|hit| hit.label == class)
    }

    /// The end of the longest phrase of this class that begins at `index`.
    pub fn skip_class(&self, index: usize, class: Class) -> Option<usize> {
        self.hits_in(&(index..index + 1)).filter(|hit| hit.label == class).map(|hit| hit.end).max()
    }

    pub fn hits_of(&self, class: Class) -> impl Iterator<Item = &Hit<Class>> {
        self.hits.iter().filter(move |hit| hit.label == class)
    }

    /// The phrases that begin within `words`.
    pub fn hits_in(&self, words: &Range<usize>) -> std::slice::Iter<'_, Hit<Class>> {
        let index = |word| self.hits.partition_point(|hit| hit.start < word);
        self.hits[index(words.start)..index(words.end.max(words.start))].iter()
    }

    /// Whether a word could be part of a thing's name: "joining", "fee".
    pub fn is_naming(&self, index: usize) -> bool {
        index < self.words.len()
            && self.is_content(index)
            && self.at(index).starts_with(char::is_alphabetic)
            && !self.is(index, Class::Vague)
    }

    /// Whether a word denies something, unlike the "no" of "no problem".
    pub fn denies(&self, index: usize) -> bool {
        self.words[index].is_negation() && !self.is(index, Class::Idiom)
    }

    /// The name in "this is Dana" or "Dana speaking".
    pub fn own_name(&self) -> Option<String> {
        let is_lower_case = !self.source.chars().skip(1).any(|c| c.is_uppercase() && c != 'I');
        let is_plain_word =
            |at| self.is_naming(at) && !self.is_any(at, &[Class::Charge, Class::ToBook]);
        // In "this is Harper Valley Bank, my name is Dana" the person comes last.
        let names = self.hits_of(Class::Introduction).filter_map(|hit| {
            let at =
                if self.at(hit.start) == "speaking" { hit.start.checked_sub(1)? } else { hit.end };
            let is_evident = self.at(hit.start) != "this"
                || matches!(self.at(at + 1), "speaking" | "how" | "from" | "here" | "who" | "what");
            let is_firm =
                (at + 1..at + 3).all(|at| !self.joined(at).is_empty() && self.is_name(at));
            (is_plain_word(at)
                && !is_firm
                && (self.is_capitalised(at) || is_lower_case && is_evident))
                .then_some(at)
        });
        let name = names.last()?;
        let length =
            if matches!(self.at(name), "dr" | "mr" | "mrs" | "ms" | "doctor") { 2 } else { 1 };
        let mut letters = self.raw(name..name + length).chars();
        letters.next().map(|first| first.to_uppercase().chain(letters).collect())
    }

    /// Whether it stops on a word that cannot end a sentence.
    pub fn is_dangling(&self) -> bool {
        self.hits_of(Class::Dangling).any(|hit| hit.end == self.words.len())
            && self.words.last().is_some_and(|word| !word.questioned)
    }

    /// Whether the word at `index` names someone or something, in a line that Ghost did not write.
    pub fn is_proper_noun(&self, index: usize) -> bool {
        self.is_name(index) && self.is_content(index) && self.words[index].pause == Pause::None
    }
}

impl<'a> Deref for Marked<'a> {
    type Target = Text<'a>;

    fn deref(&self) -> &Text<'a> {
        &self.text
    }
}
