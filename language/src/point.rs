//! Hints before they have words.

use crate::advice::HintKind;
use crate::agenda::{Item, Rival};
use crate::facts::Fact;
use crate::reading::MenuOption;
use crate::value::{Money, Value, Wish};

/// A hint before it has words. Every value in it came from the goal, a fact or the call.
#[derive(Debug, Clone, PartialEq)]
pub enum Point {
    Scam,
    Changed {
        was: Value,
        now: Value,
    },
    /// They take back what they granted.
    Retracted {
        figure: Option<Value>,
    },
    /// They disown what they promised on the last call, which this line recalls.
    Disowned(String),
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
    /// They offer or state what this item rules out.
    Broken {
        item: Item,
        price: Option<Money>,
    },
    PastLimit {
        price: Money,
        working: Working,
        receiving: bool,
        lever: Lever,
    },
    Conflict {
        heard: Vec<Value>,
        only: bool,
        wanted: Vec<Wish>,
        exhausted: bool,
    },
    Fee {
        figure: Option<Value>,
        label: Option<String>,
        is_barred: bool,
    },
    Refused {
        what: Vec<Value>,
        instead: Option<Value>,
        next: Lever,
    },
    Stonewalled,
    /// A reason to stay, on a call to cancel.
    Retention {
        price: Option<Money>,
    },
    Upsell {
        price: Option<Money>,
    },
    Hurried,
    Vague,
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
    /// They wind up, and this has not been raised.
    Unsettled(Item),
    Press(MenuOption),
    /// A figure may have been misheard. `rival` is what another hearing made of it.
    ReadBack {
        heard: Value,
        rival: Option<Value>,
    },
    /// These answer a request for a hint when nothing is wrong.
    AskFor(Vec<Wish>),
    State(String),
    Try(Lever),
    Accept(Vec<Value>),
    Wrap,
}

/// How a price was arrived at.
#[derive(Debug, Clone, PartialEq)]
pub enum Working {
    /// They said it.
    Said,
    /// They said it of something with a limit of its own.
    SaidOf(String),
    Sum(Vec<Money>),
    Instalments(u32, Money),
    /// A sum or a percentage on top of the price.
    Plus(Value),
    Less(Value),
    /// It is the price once a promotion is over.
    Later,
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
    Waive,
    /// Say again that the user is cancelling.
    Insist,
    WalkAway,
}

impl Point {
    /// Whether a deal that draws this point is not the one that the user agreed to.
    pub fn contests_deal(&self) -> bool {
        matches!(self.kind(), HintKind::Changed | HintKind::Conflict)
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
            _ => self == earlier,
        }
    }

    pub fn kind(&self) -> HintKind {
        use Point::*;
        match self {
            Scam => HintKind::Scam,
            Changed { .. } | Retracted { .. } | Disowned(_) | Misheard { .. } | Misread { .. } => {
                HintKind::Changed
            }
            Broken { .. } | Conflict { .. } => HintKind::Conflict,
            PastLimit { .. } => HintKind::Price,
            Fee { .. } => HintKind::Fee,
            Refused { .. } | Stonewalled => HintKind::Refusal,
            Retention { .. } | Upsell { .. } | Hurried => HintKind::Pressure,
            Vague => HintKind::Vague,
            Asked { .. } => HintKind::Fact,
            AskedForLimit { .. } | FirstOffer { .. } => HintKind::Tactic,
            Unsettled(_) => HintKind::BeforeGoodbye,
            Press(_) => HintKind::Menu,
            ReadBack { .. } => HintKind::ReadBack,
            AskFor(_) | State(_) | Try(_) | Accept(_) | Wrap => HintKind::Requested,
        }
    }
}
