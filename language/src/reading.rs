//! What a turn does, in no particular language.
//!
//! Readings are stored in the call's log as JSON, so a released name is never changed.

use std::collections::BTreeMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::english::figures::Context;
use crate::goal::Goal;
use crate::value::{Bound, Kind, Value, Wish};

/// Bytes of the words that were read.
pub type Span = Range<usize>;

/// Who said something.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Default,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    You,
    Them,
    /// Either person: one microphone hears the room.
    #[default]
    Call,
}

/// What a reader is told of the call so far.
#[derive(Debug, Clone)]
pub struct Situation<'a> {
    pub speaker: Speaker,
    pub goal: &'a Goal,
    pub figures: Context,
    /// What the other side's latest turn did, in order.
    pub other_acts: Vec<Act>,
    /// Its words, while nothing but small talk has followed them.
    pub unanswered: Option<&'a str>,
    /// The last thing heard was a recording.
    pub is_queueing: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub reader: Reader,
    /// Who is taken to have spoken. With one microphone that is a guess.
    pub speaker: Speaker,
    /// The sentence began this many turns earlier, and those turns were read with this one.
    #[serde(skip_serializing_if = "is_default")]
    pub continues: usize,
    pub clauses: Vec<Clause>,
    /// What it says about the items of the agenda.
    #[serde(skip_serializing_if = "is_default")]
    pub findings: Vec<Finding>,
    /// What it asks to be told.
    #[serde(skip_serializing_if = "is_default")]
    pub asks: Vec<Topic>,
    /// The name that the speaker gave for themself.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub form: Form,
    /// How much more such a turn belongs to a call that ends in a deal than to one that does not:
    /// the log of the odds, in tenths.
    #[serde(skip_serializing_if = "is_default")]
    pub leaning: i8,
}

/// What made a reading. A later kind supersedes an earlier one.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Reader {
    #[default]
    Embedded,
    /// The embedded reader, with the entailment model's help.
    Entailment,
    Model,
}

/// What sort of utterance it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    #[default]
    Sentence,
    /// It stops on a word that cannot end a sentence.
    Unfinished,
    /// It stops on a number, which may yet go on.
    OpenNumber,
    /// Nothing but digits and letters: perhaps the next piece of a reference.
    CodeGroup(String),
    /// A phone menu, with the option that fits the agenda if one does.
    Menu(Option<MenuOption>),
    /// A recording in a queue.
    Hold,
    Voicemail,
    /// In a language that the reader does not know.
    Foreign,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MenuOption {
    pub key: String,
    /// "For billing".
    pub label: String,
    /// It only leads to a person, so any option that fits is better.
    pub is_operator: bool,
}

/// A part of a turn that does one thing, or two at once.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Clause {
    pub span: Span,
    pub acts: BTreeMap<Act, Certainty>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mentions: Vec<Mention>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    /// Enough to hold something back, never enough to say or to record it.
    Possible,
    Likely,
    Sure,
}

/// Declares an enum with its variants in a list and their stored names, which examples and
/// language models use too.
macro_rules! labels {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum $name { $($(#[$about])* #[serde(rename = $text)] $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|each| each.name() == name)
            }
        }
    };
}

labels! {
    /// What a clause does. `examples/README.md` defines each in full.
    Act {
        /// A greeting, thanks, an apology, "let me check".
        Other = "other",
        /// "Okay, I see": heard, and not thereby accepted.
        Acknowledge = "ack",
        Inform = "inform",
        Question = "question",
        /// An honest request for the user's details.
        Verify = "verify",
        Request = "request",
        Accept = "accept",
        /// Turns down, objects or puts off.
        Decline = "decline",
        /// A yes that hangs on something not yet granted.
        Condition = "condition",
        Retract = "retract",
        Refusal = "refusal",
        /// Sends the user elsewhere instead of helping.
        Stonewall = "stonewall",
        Offer = "offer",
        /// Pushes what was not asked for: an extra, or a reason to stay.
        Upsell = "upsell",
        Pressure = "pressure",
        /// An extra charge, a penalty or a lock-in.
        Fee = "fee",
        Waiver = "waiver",
        ReadBack = "readback",
        /// What was asked for is done, or firmly granted.
        Done = "done",
        /// Only noted, or passed on for someone else to decide.
        Logged = "logged",
        Promise = "promise",
        /// A promise with nobody and no date.
        Vague = "vague",
        /// Something that the user must do after the call.
        Task = "task",
        /// Asks for what no honest caller would.
        Risky = "risky",
        Closing = "closing",
        Menu = "menu",
        Recording = "recording",
    }
}

labels! {
    /// Why a value was said.
    Role {
        /// The price, day, time or count of the main thing.
        Term = "term",
        Refused = "refused",
        /// How things stand or stood: today's bill, the appointment to be moved.
        Past = "past",
        /// A piece of the price, such as the labour.
        Part = "part",
        /// A charge on top of the price.
        Extra = "extra",
        /// The price or time of something else.
        Side = "side",
        Discount = "discount",
        Waived = "waived",
        /// The price once a promotion is over.
        Later = "later",
        /// When a promise or a task is to be done.
        Due = "due",
        /// When a trip or a stay is over.
        Ending = "ending",
        /// Said in passing.
        Aside = "aside",
        Reference = "reference",
        /// How long before a cancellation takes effect.
        Notice = "notice",
    }
}

labels! {
    /// What a turn does to an item of the agenda.
    Effect {
        /// The user brings it up.
        Raised = "raised",
        /// They grant it, answer it, or say that it holds.
        Met = "met",
        Refused = "refused",
        /// They offer or state what it rules out.
        Broken = "broken",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    pub value: Value,
    pub role: Role,
    pub bound: Bound,
    pub span: Span,
    /// What a sum is for, in words from the call: "joining fee".
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// The item of the agenda whose own limit applies to it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub item: Option<usize>,
    /// The sum is paid this many times.
    #[serde(default, skip_serializing_if = "is_default")]
    pub instalments: Option<u32>,
    /// "Only Saturday": there is no other.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_sole: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The item's place in the agenda.
    pub item: usize,
    pub effect: Effect,
    pub certainty: Certainty,
    pub span: Span,
}

/// Something that a speaker asks to be told.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Term(Kind),
    /// When the trip or the stay ends.
    Ending,
    /// When something happened.
    History,
    /// What someone else has quoted.
    Rival,
    /// The most that the user would pay.
    Limit,
    /// One of the user's facts, by its place.
    Fact(usize),
}

impl Reading {
    /// Whether any clause is at least likely to do this.
    pub fn has(&self, act: Act) -> bool {
        self.certainty(act) >= Some(Certainty::Likely)
    }

    pub fn any(&self, acts: &[Act]) -> bool {
        acts.iter().any(|&act| self.has(act))
    }

    pub fn certainty(&self, act: Act) -> Option<Certainty> {
        self.clauses.iter().filter_map(|clause| clause.acts.get(&act)).max().copied()
    }

    /// Whether a clause does this surely, or likely with no harmless reading beside it. It takes
    /// that much to interrupt someone.
    pub fn plainly(&self, act: Act) -> bool {
        self.clauses.iter().any(|clause| clause.plainly(act))
    }

    /// The place of the last clause that does any of these.
    pub fn last(&self, acts: &[Act]) -> Option<usize> {
        self.clauses.iter().rposition(|clause| clause.any(acts))
    }

    /// Every act that it is at least likely to do, in the order spoken.
    pub fn acts(&self) -> impl Iterator<Item = Act> {
        self.clauses.iter().flat_map(Clause::likely)
    }

    pub fn mentions(&self) -> impl DoubleEndedIterator<Item = &Mention> + Clone {
        self.clauses.iter().flat_map(|clause| &clause.mentions)
    }

    pub fn with_role(&self, role: Role) -> impl DoubleEndedIterator<Item = &Mention> + Clone {
        self.mentions().filter(move |mention| mention.role == role)
    }

    pub fn finding(&self, item: usize) -> Option<&Finding> {
        self.findings.iter().rfind(|finding| finding.item == item)
    }

    /// Nothing in it but greetings, thanks, "one moment" and the like.
    pub fn is_small_talk(&self) -> bool {
        self.acts().all(|act| matches!(act, Act::Other | Act::Acknowledge | Act::Closing))
            && self.mentions().all(|mention| mention.role == Role::Aside)
            && self.asks.is_empty()
            && self.findings.is_empty()
    }

    /// Whether it stops on a reference, of which more may follow.
    pub fn ends_in_reference(&self) -> bool {
        self.clauses.last().is_some_and(|clause| {
            let is_last =
                |it: &Mention| it.role == Role::Reference && it.span.end >= clause.span.end;
            clause.mentions.iter().any(is_last)
        })
    }
}

impl Clause {
    /// Whether it is at least likely to do this.
    pub fn is(&self, act: Act) -> bool {
        self.acts.get(&act) >= Some(&Certainty::Likely)
    }

    pub fn any(&self, acts: &[Act]) -> bool {
        acts.iter().any(|&act| self.is(act))
    }

    pub fn plainly(&self, act: Act) -> bool {
        let harmless = [Act::Other, Act::Inform, Act::Question, Act::Done, Act::Closing];
        self.acts.get(&act) == Some(&Certainty::Sure)
            || self.is(act) && harmless.iter().all(|it| !self.acts.contains_key(it))
    }

    pub fn likely(&self) -> impl Iterator<Item = Act> {
        self.acts.keys().copied().filter(|&act| self.is(act))
    }
}

impl Mention {
    pub fn wish(&self) -> Wish {
        Wish { value: self.value.clone(), bound: self.bound }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
