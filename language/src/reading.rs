//! What an utterance means, in no particular language.

use std::ops::Range;

pub use crate::english::figures::Context;
use crate::value::{Bound, Value, Wish};

macro_rules! cues {
    ($($name:ident)*) => {
        /// What a phrase does. Each is a section of a language's cue file, which describes it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Cue { $($name),* }

        impl Cue {
            pub fn named(name: &str) -> Option<Self> {
                match name { $(stringify!($name) => Some(Self::$name),)* _ => None }
            }
        }

        const _: () = assert!([$(Cue::$name),*].len() <= u128::BITS as usize);
    };
}

cues! {
    // Moves in a conversation.
    Refusal Failure Denial No Retry Regret Apology Harmless Offer Only Firm Yes Accept Commit Collecting
    Decline Withdraw Quit Defer Confirmed ReadBack Request Enquiry Alternative Question Ask Wait
    Pleasantry Closing Farewell Correction Update Doubt Deal Pressure Promise
    // What a figure is for.
    Past Aside Starting Ending Extra Discount Later PriceWord OnFile Elsewhere Reference TermLength
    About OrEarlier OrLater TrailingEarlier TrailingLater
    // What can be asked for.
    AskTime AskDay AskWhen AskParty AskStay AskCount AskPrice AskBudget AskPlace AskOrigin
    AskDestination AskVenue AskWhich AskName History TimeNoun DayNoun Name Birth Account Booking Phone Email
    Address Postcode Vehicle Identifier OwnDetail Card Secret Withheld
    // The far end of the line.
    Menu Queue Voicemail PuttingOnHold Transfer Introduction Greeting Live Staff Customer Operator
    // Goals.
    Ceiling Floor Target Current Rival Requirement MustHave MustNot Moving Replacing ToBook ToDine
    ToBuy ToSell ToLowerBill ToRefund ToCancel ToPay ToRepair ToTrack
    // Classes of words.
    Glue Coin Measure Street Labeller People Dangling Unfinished Foreign Dictation Disclose Yield Caution
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cues(u128);

#[derive(Debug, Clone, Default)]
pub struct Reading {
    pub clauses: Vec<Clause>,
    pub mentions: Vec<Mention>,
    /// The name that the speaker gave for themself.
    pub name: Option<String>,
    pub word_count: usize,
    /// It stops on a word that cannot end a sentence.
    pub dangling: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Clause {
    pub cues: Cues,
    pub sentence: usize,
    pub question: bool,
    /// One for each word that carries meaning, and for each condition that the language knows.
    pub claims: Vec<Claim>,
}

/// "No contract" claims that `contract` does not hold.
#[derive(Debug, Clone, PartialEq)]
pub struct Claim {
    pub key: String,
    pub holds: bool,
    /// The key is a condition that the language knows, rather than any word.
    pub known: bool,
    /// The words that made the claim, for a known condition: "one layover".
    pub said: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Mention {
    pub value: Value,
    pub role: Role,
    pub bound: Bound,
    /// It follows words such as "I can do", rather than coming up in passing.
    pub is_put_forward: bool,
    pub clause: usize,
    /// Where it is in the text.
    pub bytes: Range<usize>,
}

/// Why a value was said.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Proposed,
    Refused,
    /// Not a term: what something once cost, opening hours, a phone number.
    Aside,
    /// When a trip or a stay is over.
    Ending,
    /// A charge on top of the price.
    Extra,
    Discount,
    /// The price once a promotion is over.
    Later,
    Reference,
}

impl Cues {
    pub fn insert(&mut self, cue: Cue) {
        self.0 |= 1 << cue as u32;
    }

    pub fn has(self, cue: Cue) -> bool {
        self.0 & 1 << cue as u32 != 0
    }

    pub fn any(self, cues: &[Cue]) -> bool {
        cues.iter().any(|&cue| self.has(cue))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Reading {
    pub fn cues(&self) -> Cues {
        self.clauses.iter().fold(Cues::default(), |all, clause| all.union(clause.cues))
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.cues().has(cue)
    }

    pub fn any(&self, cues: &[Cue]) -> bool {
        self.cues().any(cues)
    }

    /// Whether `cue` is said outright, rather than asked or supposed.
    pub fn states(&self, cue: Cue) -> bool {
        self.clauses.iter().any(|clause| clause.cues.has(cue) && clause.is_statement())
    }

    pub fn asks(&self) -> bool {
        self.clauses.iter().any(|clause| clause.question)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Mention> {
        self.mentions.iter().filter(move |mention| mention.role == role)
    }

    pub fn proposed(&self) -> impl Iterator<Item = &Mention> {
        self.with_role(Role::Proposed)
    }

    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.clauses.iter().flat_map(|clause| &clause.claims)
    }

    /// A few words with no figure, which may be a question without the grammar: "surname please".
    pub fn is_terse(&self) -> bool {
        self.word_count <= 4 && self.mentions.is_empty() && self.name.is_none()
    }

    /// Nothing in it but greetings, thanks, "one moment" and the like.
    pub fn is_small_talk(&self) -> bool {
        let social = [Cue::Pleasantry, Cue::Greeting, Cue::Introduction, Cue::Wait, Cue::Closing];
        let empty = |clause: &Clause| {
            clause.claims.is_empty() || clause.cues.any(&social) || clause.cues.has(Cue::Farewell)
        };
        // "How many?" has no word of substance, and still wants an answer.
        let asks = [Cue::AskWhen, Cue::AskCount, Cue::AskPrice];
        self.mentions.is_empty() && self.clauses.iter().all(empty) && !self.any(&asks)
    }
}

impl Clause {
    pub fn is_statement(&self) -> bool {
        !self.question && !self.cues.has(Cue::Doubt)
    }
}

impl Claim {
    /// Whether `other` says the same; `None` if it is about something else.
    pub fn agrees(&self, other: &Self) -> Option<bool> {
        (self.key == other.key && self.known == other.known).then_some(self.holds == other.holds)
    }
}

impl Mention {
    pub fn wish(&self) -> Wish {
        Wish { value: self.value.clone(), bound: self.bound }
    }
}
