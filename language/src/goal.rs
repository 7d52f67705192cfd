//! What the user wants from the call.

use std::fmt;

use jiff::civil::Date;

use crate::english::show::Style;
use crate::english::{self, report};
use crate::facts::Fact;
use crate::reading::{Claim, Cue};
use crate::value::{Kind, Money, Per, Unit, Value, Wish};

/// A goal is a sentence or a few; anything longer belongs in the facts.
const MAX_GOAL_CHARS: usize = 2000;

/// The user's aim, as typed and as understood.
#[derive(Clone)]
pub struct Goal {
    text: String,
    pub today: Option<Date>,
    pub aims: Aims,
}

/// Why a goal cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum GoalError {
    #[error("the goal is empty: say what you want, such as 'table for 4 on Friday at 8pm'")]
    Empty,
    #[error("the goal has {0} characters, over {MAX_GOAL_CHARS}: move details to a facts file")]
    TooLong(usize),
}

#[derive(Debug, Clone, Default)]
pub struct Aims {
    pub purpose: Purpose,
    /// Days, times and counts. Several of one kind are alternatives.
    pub wishes: Vec<Wish>,
    /// When a trip or a stay should end.
    pub endings: Vec<Wish>,
    pub ruled_out: Vec<Wish>,
    /// How things stand before the call: the appointment to be moved.
    pub existing: Vec<Value>,
    pub price: Price,
    pub conditions: Vec<Condition>,
    pub facts: Vec<Fact>,
    /// What the call is about, for when they ask which: "debit card".
    pub things: Vec<Fact>,
    pub names: Vec<String>,
    /// The stems of the words that carry meaning.
    pub keywords: Vec<String>,
    /// A word such as "budget" that lacks its amount.
    pub missing_amount: Option<String>,
    pub wants_reference: bool,
    /// There is a booking already, and the call is to change it.
    pub moves_something: bool,
    /// Times are shown as the user writes them: 19:30 or 7:30 pm.
    pub style: Style,
    /// As a note, it takes the place of earlier days and times rather than adding to them.
    pub replaces: bool,
    /// The text with each sensitive value replaced by its label.
    pub shareable: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    Book,
    Dine,
    Buy,
    Sell,
    LowerBill,
    Refund,
    Cancel,
    Repair,
    Track,
    Pay,
    #[default]
    Other,
}

#[derive(Debug, Clone, Default)]
pub struct Price {
    /// The user gets the money, so more is better and the limit is a floor.
    pub receiving: bool,
    pub limit: Option<Money>,
    pub target: Option<Money>,
    /// Today's bill, the listed price, or the charge in dispute.
    pub current: Option<Money>,
    pub rival: Option<Rival>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rival {
    pub name: Option<String>,
    pub price: Money,
}

/// A must-have or a must-not.
#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    /// In the user's words: "no contract".
    pub label: String,
    /// Any of these, said by the other party, settles it.
    pub claims: Vec<Claim>,
}

impl Goal {
    /// `today` resolves "Friday" and "tomorrow"; without it, days stay as they were said.
    pub fn parse(text: &str, today: Option<Date>) -> Result<Self, GoalError> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let length = text.chars().count();
        if length > MAX_GOAL_CHARS {
            return Err(GoalError::TooLong(length));
        }
        if !text.contains(char::is_alphanumeric) {
            return Err(GoalError::Empty);
        }
        Ok(Self { text: text.to_owned(), today, aims: english::read_goal(text, today, None) })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Short phrases that show the user how the goal was read. Sensitive values are left out.
    pub fn understood(&self) -> Vec<String> {
        report::understood(&self.aims)
    }

    /// Sentences about what looks wrong, such as an amount that a shell has eaten.
    pub fn doubts(&self) -> Vec<String> {
        self.aims.missing_amount.iter().map(|word| report::missing_amount(word)).collect()
    }

    /// Names for the recogniser to expect. It holds no amounts and nothing sensitive.
    pub fn vocabulary(&self) -> Vec<String> {
        self.aims.names.clone()
    }
}

/// A goal may hold an account number, so logs get only its length.
impl fmt::Debug for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Goal").field("bytes", &self.text.len()).finish_non_exhaustive()
    }
}

impl Aims {
    pub fn wishes_of(&self, kind: &Kind) -> impl Iterator<Item = &Wish> {
        self.wishes.iter().filter(move |wish| wish.value.kind() == *kind)
    }

    pub fn has(&self, kind: &Kind) -> bool {
        self.wishes_of(kind).next().is_some()
    }

    pub fn is_booking(&self) -> bool {
        matches!(self.purpose, Purpose::Book | Purpose::Dine)
    }

    /// Two people and one thing for sale.
    pub fn is_market(&self) -> bool {
        matches!(self.purpose, Purpose::Buy | Purpose::Sell)
    }

    pub fn sets_terms(&self) -> bool {
        let lists = [self.wishes.len(), self.ruled_out.len(), self.conditions.len()];
        lists.iter().any(|&length| length > 0) || self.price.scale().is_some()
    }

    /// Whether `offer` is worse than the user will take; `None` when there is no telling.
    pub fn is_past_limit(&self, offer: Money) -> Option<bool> {
        let price = &self.price;
        let rival = price.rival.as_ref().map(|rival| rival.price);
        let stated = price.limit.or(price.target).or(rival);
        let bar = stated.or(price.current.filter(|_| self.purpose == Purpose::LowerBill))?;
        let gain = price.gain(self.restate(offer, bar.per), bar)?;
        Some(gain < 0 || gain == 0 && stated.is_none())
    }

    /// The same price for another period, where the goal says enough to work it out.
    fn restate(&self, offer: Money, per: Option<Per>) -> Money {
        let count = |unit| match self.wishes_of(&Kind::Count(unit)).next() {
            Some(Wish { value: Value::Count(count, _), .. }) => Some(i64::from(*count)),
            _ => None,
        };
        let parts = |whole, part| match (whole, part) {
            (Per::Year, Per::Month) => Some(12),
            (Per::Week, Per::Day | Per::Night) => Some(7),
            (Per::Total, Per::Day | Per::Night) => count(Unit::Nights),
            (Per::Total, Per::Person) => count(Unit::People),
            _ => None,
        };
        let cents = offer.per.zip(per).and_then(|(from, to)| {
            let divided = parts(from, to).and_then(|parts| offer.cents.checked_div(parts));
            divided.or(parts(to, from).map(|parts| offer.cents.saturating_mul(parts)))
        });
        cents.map_or(offer, |cents| Money { cents, per, ..offer })
    }

    /// Takes in a note made during the call.
    pub fn merge(&mut self, note: Self) {
        let is_replaced = |wish: &Wish| {
            let kind = wish.value.kind();
            let is_dropped = |out: &Wish| out.allows(&wish.value) == Some(true);
            note.has(&kind) && (note.replaces || matches!(kind, Kind::Count(_)))
                || note.wishes.contains(wish)
                || note.ruled_out.iter().any(is_dropped)
        };
        self.wishes.retain(|wish| !is_replaced(wish));
        self.ruled_out
            .retain(|out| note.wishes.iter().all(|wish| out.allows(&wish.value) != Some(true)));
        self.conditions
            .retain(|old| note.conditions.iter().all(|new| old.verdict(&new.claims).is_none()));
        if self.purpose == Purpose::Other {
            self.purpose = note.purpose;
        }
        let (old, new) = (std::mem::take(&mut self.price), note.price);
        self.price = Price {
            receiving: if new.limit.is_some() { new.receiving } else { old.receiving },
            limit: new.limit.or(old.limit),
            target: new.target.or(old.target),
            current: new.current.or(old.current),
            rival: new.rival.or(old.rival),
        };
        self.wishes.extend(note.wishes);
        self.endings.extend(note.endings);
        self.ruled_out.extend(note.ruled_out);
        self.conditions.extend(note.conditions);
        self.keywords.extend(note.keywords);
        self.wants_reference |= note.wants_reference;
        self.shareable = format!("{}; {}", self.shareable, note.shareable);
    }
}

impl Purpose {
    /// The time of day, in minutes, that settles a bare "eight" when nothing else does.
    pub fn usual_time(self) -> Option<u16> {
        (self == Self::Dine).then_some(19 * 60)
    }

    pub const CUES: [(Cue, Self); 10] = [
        (Cue::ToDine, Self::Dine),
        (Cue::ToBook, Self::Book),
        (Cue::ToSell, Self::Sell),
        (Cue::ToLowerBill, Self::LowerBill),
        (Cue::ToBuy, Self::Buy),
        (Cue::ToRefund, Self::Refund),
        (Cue::ToCancel, Self::Cancel),
        (Cue::ToRepair, Self::Repair),
        (Cue::ToTrack, Self::Track),
        (Cue::ToPay, Self::Pay),
    ];
}

impl Price {
    /// Any price in the goal, for telling a bare price from another number.
    pub fn scale(&self) -> Option<Money> {
        self.limit.or(self.target).or(self.current).or(self.rival.as_ref().map(|rival| rival.price))
    }

    /// How many cents better for the user `offer` is than `other`.
    pub fn gain(&self, offer: Money, other: Money) -> Option<i64> {
        let more = offer.cents.saturating_sub(other.cents);
        offer.comparable(other).then_some(if self.receiving { more } else { -more })
    }
}

impl Condition {
    /// Whether the last of `heard` that bears on this condition satisfies it.
    pub fn verdict<'a>(&self, heard: impl IntoIterator<Item = &'a Claim>) -> Option<bool> {
        let judge = |heard: &Claim| self.claims.iter().find_map(|own| own.agrees(heard));
        heard.into_iter().filter_map(judge).last()
    }
}
