//! A goal as understood: things to get, to ask and to avoid, and the limits on them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::english::Keywords;
use crate::english::report;
use crate::english::show::{self, Style};
use crate::facts::Fact;
use crate::value::{Kind, Money, Per, Unit, Value, Wish, any_allows};

#[derive(Debug, Clone, Default)]
pub struct Agenda {
    pub purpose: Purpose,
    /// Readings name an item by its place, so one that is dropped keeps it.
    pub items: Vec<Item>,
    /// Days, times and counts for the main thing. Several of one kind are alternatives.
    pub wishes: Vec<Wish>,
    /// When a trip or a stay should end.
    pub endings: Vec<Wish>,
    pub ruled_out: Vec<Wish>,
    /// How things stand before the call: the appointment to be moved.
    pub existing: Vec<Value>,
    /// The limits on the price of the main thing.
    pub price: Price,
    pub facts: Vec<Fact>,
    /// What the call is about, for when they ask which: "debit card".
    pub things: Vec<Fact>,
    pub names: Vec<String>,
    /// A word such as "budget" that lacks its amount.
    pub missing_amount: Option<String>,
    /// The call is only to learn something, so it ends in no deal.
    pub is_enquiry: bool,
    /// They rang the user, or the user has no errand, so nothing vouches for who they are.
    pub is_unsought: bool,
    /// There is a booking already, and the call is to change it.
    pub moves_something: bool,
    /// Times are shown as the user writes them: 19:30 or 7:30 pm.
    pub style: Style,
    /// The text with each sensitive value replaced by its label.
    pub shareable: String,
    /// What the main thing is, in a word or three: "gym membership".
    pub(crate) subject: Option<String>,
    /// Of the whole goal.
    pub(crate) keywords: Keywords,
    /// As a note, it takes the place of earlier days and times rather than adding to them.
    pub(crate) replaces: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub kind: ItemKind,
    pub aspect: Aspect,
    /// In the user's words: "no contract", "ask if I need to fast".
    pub text: String,
    /// A note has taken it off the agenda.
    pub is_dropped: bool,
    pub(crate) keywords: Keywords,
    /// A sentence that is true if the item is met, for the entailment model.
    pub(crate) claim: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    #[default]
    Get,
    Ask,
    Avoid,
}

/// What settles an item.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Aspect {
    /// The thing that the call is for. The deal settles it.
    Main,
    /// Another thing to have done.
    Errand,
    /// Something to be told.
    Answer,
    /// A must-have or a must-not.
    Condition,
    /// The most to pay for something beside the main thing, such as a deposit.
    Limit(Money),
    /// No fee of any kind.
    Charges,
    /// Nothing that was not asked for.
    Extras,
    /// No decision on this call.
    Commitment,
    /// A reference number.
    Reference,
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
    /// Today's bill, the listed or quoted price, or the charge in dispute.
    pub current: Option<Money>,
    pub rival: Option<Rival>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Rival {
    pub name: Option<String>,
    pub price: Money,
}

impl Agenda {
    /// The items that have not been dropped, with their places.
    pub fn listed(&self) -> impl DoubleEndedIterator<Item = (usize, &Item)> + Clone {
        self.items.iter().enumerate().filter(|(_, item)| !item.is_dropped)
    }

    /// The place of the first item with this aspect.
    pub fn find(&self, aspect: Aspect) -> Option<usize> {
        self.listed().find(|(_, item)| item.aspect == aspect).map(|(place, _)| place)
    }

    pub fn main(&self) -> Option<&Item> {
        self.find(Aspect::Main).map(|place| &self.items[place])
    }

    /// Whether there is something to get, so that a call can end in a deal or fail to.
    pub fn seeks_deal(&self) -> bool {
        !self.is_enquiry && self.main().is_some()
    }

    /// The user named nothing to get, as when someone rings them.
    pub fn is_blank(&self) -> bool {
        self.main().is_none()
    }

    pub fn wishes_of(&self, kind: &Kind) -> impl Iterator<Item = &Wish> {
        self.wishes.iter().filter(move |wish| wish.value.kind().is_like(kind))
    }

    pub fn has(&self, kind: &Kind) -> bool {
        self.wishes_of(kind).next().is_some()
    }

    /// Whether `value` is how things stand now, and not also what is wished for.
    pub fn is_old(&self, value: &Value) -> bool {
        self.existing.iter().any(|old| old.agrees(value) == Some(true))
            && any_allows(&self.wishes, value) != Some(true)
    }

    pub fn is_booking(&self) -> bool {
        matches!(self.purpose, Purpose::Book | Purpose::Dine)
    }

    /// Two people and one thing for sale.
    pub fn is_market(&self) -> bool {
        matches!(self.purpose, Purpose::Buy | Purpose::Sell)
    }

    pub fn sets_terms(&self) -> bool {
        !self.wishes.is_empty() || !self.ruled_out.is_empty() || self.price.scale().is_some()
    }

    /// Whether `offer` is worse than the user will take; `None` when there is no telling.
    pub fn is_past_limit(&self, offer: Money) -> Option<bool> {
        let price = &self.price;
        let rival = price.rival.as_ref().map(|rival| rival.price);
        let stated = price.limit.or(price.target).or(rival);
        let bar = stated.or(price.current.filter(|_| self.purpose == Purpose::LowerBill))?;
        // Several times a monthly limit, with no period named, is the whole sum.
        let is_rate = bar.per.is_some_and(|per| per != Per::Total);
        if is_rate && offer.per.is_none() && offer.cents / 3 > bar.cents {
            return None;
        }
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
    pub(crate) fn merge(&mut self, note: Self) {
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
        for old in self.items.iter_mut().filter(|old| old.aspect != Aspect::Main) {
            old.is_dropped |= note.items.iter().any(|new| new.keywords.restates(&old.keywords));
        }
        if self.is_blank() && !note.is_blank() {
            (self.is_enquiry, self.subject) = (note.is_enquiry, note.subject);
        }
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
        self.items.extend(note.items);
        self.wishes.extend(note.wishes);
        self.endings.extend(note.endings);
        self.ruled_out.extend(note.ruled_out);
        self.keywords.extend(note.keywords);
        self.shareable = format!("{}; {}", self.shareable, note.shareable);
    }

    /// The wishes for each kind of term, as one label.
    pub fn wished(&self) -> Vec<(Kind, String)> {
        let mut kinds: Vec<_> = self.wishes.iter().map(|wish| wish.value.kind()).collect();
        kinds.sort();
        kinds.dedup();
        let label =
            |kind| show::wishes(&self.wishes_of(kind).cloned().collect::<Vec<_>>(), self.style);
        kinds.iter().map(|kind| (kind.clone(), label(kind))).collect()
    }

    /// Takes off the limit with this label, or else the item that these words fit best. False if
    /// they fit nothing.
    pub(crate) fn drop_item(&mut self, words: &str) -> bool {
        let is_named = |label: &String| label.eq_ignore_ascii_case(words);
        if let Some((kind, _)) = self.wished().into_iter().find(|(_, label)| is_named(label)) {
            self.wishes.retain(|wish| !wish.value.kind().is_like(&kind));
            return true;
        }
        if report::price_want(&self.price).is_some_and(|label| is_named(&label)) {
            (self.price.limit, self.price.target) = (None, None);
            return true;
        }
        let named = Keywords::of_phrase(words);
        let fit = |item: &Item| {
            if is_named(&item.text) { usize::MAX } else { item.keywords.shared(&named) }
        };
        let fits = self.listed().map(|(place, item)| (fit(item), place));
        let best = fits.filter(|&(shared, _)| shared > 0).max();
        best.map(|(_, place)| self.items[place].is_dropped = true).is_some()
    }
}

impl Purpose {
    /// The time of day, in minutes, that settles a bare "eight" when nothing else does.
    pub fn usual_time(self) -> Option<u16> {
        (self == Self::Dine).then_some(19 * 60)
    }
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
