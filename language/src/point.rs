//! Hints before they have words.

use crate::advice::HintKind;
use crate::facts::Fact;
use crate::goal::{Condition, Rival};
use crate::line::MenuOption;
use crate::reading::{Claim, Role};
use crate::value::{Money, Value, Wish};

/// A hint before it has words. Every value in it came from the goal, a fact or the call.
#[derive(Debug, Clone, PartialEq)]
pub enum Point {
    Changed {
        was: Value,
        now: Value,
    },
    /// A condition that held no longer does, or the reverse.
    Reversed(Claim),
    /// Their read-back differs from what the user said.
    Misheard {
        heard: Value,
        said: Value,
    },
    Misread {
        label: String,
        heard: String,
        value: String,
    },
    Broken {
        condition: Condition,
        claim: Claim,
    },
    PastLimit {
        price: Money,
        role: Role,
        receiving: bool,
        lever: Lever,
    },
    Conflict {
        heard: Vec<Value>,
        only: bool,
        wanted: Vec<Wish>,
        exhausted: bool,
    },
    Refused {
        what: Vec<Value>,
        instead: Option<Value>,
        next: Lever,
    },
    Asked {
        wishes: Vec<Wish>,
        endings: Vec<Wish>,
        facts: Vec<Fact>,
    },
    AskedForLimit {
        receiving: bool,
    },
    FirstOffer {
        price: Money,
        lever: Lever,
    },
    Unknowns {
        price: Money,
        fees: bool,
    },
    Pressured,
    NoReference,
    Unsettled(String),
    Press(MenuOption),
    ReadBack {
        first: Value,
        second: Value,
    },
    /// These answer a request for a hint when nothing is wrong.
    AskFor(Vec<Wish>),
    State(String),
    Try(Lever),
    Accept(Vec<Value>),
    Wrap,
}

/// The next thing to try. None of them names the user's limit.
#[derive(Debug, Clone, PartialEq)]
pub enum Lever {
    Rival(Rival),
    Offer(Vec<Wish>),
    NearestSlot,
    WaitingList,
    BestPrice,
    Promotions,
    Cheaper,
    Breakdown,
    Leaving,
    Supervisor,
    Cash,
    Extras,
    Worth,
    TheirBest,
    InFull,
    Why,
    WalkAway,
}

impl Point {
    /// Whether a deal that draws this point is not the one that the user agreed to.
    pub fn contests_deal(&self) -> bool {
        matches!(self.kind(), HintKind::Changed | HintKind::Conflict)
            || matches!(self, Self::PastLimit { role: Role::Extra, .. })
    }

    /// Whether, said straight after `earlier`, this would only give the same advice again.
    pub fn repeats(&self, earlier: &Self) -> bool {
        match (earlier, self) {
            (Self::Refused { next: Lever::Offer(offered), .. }, Self::Conflict { wanted, .. }) => {
                offered == wanted
            }
            (Self::Conflict { wanted: before, .. }, Self::Conflict { wanted, .. }) => {
                before == wanted
            }
            (Self::Refused { next: before, .. }, Self::Refused { next, instead: None, .. }) => {
                before == next || !matches!(next, Lever::Offer(_))
            }
            (Self::Conflict { wanted, .. }, Self::Refused { what, instead: None, .. }) => {
                wanted.len() < 2 || what.is_empty()
            }
            _ => false,
        }
    }

    pub fn kind(&self) -> HintKind {
        match self {
            Self::Changed { .. }
            | Self::Reversed(_)
            | Self::Misheard { .. }
            | Self::Misread { .. } => HintKind::Changed,
            Self::Broken { .. } | Self::Conflict { .. } => HintKind::Conflict,
            Self::PastLimit { .. } => HintKind::Price,
            Self::Refused { .. } => HintKind::Refusal,
            Self::Asked { .. } => HintKind::Fact,
            Self::AskedForLimit { .. }
            | Self::FirstOffer { .. }
            | Self::Unknowns { .. }
            | Self::Pressured => HintKind::Tactic,
            Self::NoReference | Self::Unsettled(_) => HintKind::BeforeGoodbye,
            Self::Press(_) => HintKind::Menu,
            Self::ReadBack { .. } => HintKind::ReadBack,
            Self::AskFor(_) | Self::State(_) | Self::Try(_) | Self::Accept(_) | Self::Wrap => {
                HintKind::Requested
            }
        }
    }
}
