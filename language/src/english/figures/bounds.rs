//! The words that let a figure be departed from: "by Friday", "at most $90", "not Monday".

use super::lexicon::Class;
use super::{Context, Figure};
use crate::english::text::Text;
use crate::value::{Bound, Kind};

static ABOUT: Class = Class::new("around|approx|approximately|roughly|circa, at about");

static OR_EARLIER: Class =
    Class::new("by|before|within, no|not later|more than, not|nothing after, at most, up to");

static OR_LATER: Class =
    Class::new("after, not|nothing before, no|not earlier|sooner|fewer than, at least");

static TRAILING_EARLIER: Class = Class::new(
    "or earlier|sooner|before|less|fewer, at latest|most, at the latest|most, max|maximum|tops",
);

static TRAILING_LATER: Class =
    Class::new("or later|after|more, onward|onwards, at earliest, at the earliest");

/// Rules out a day or a time in a goal.
static EXCEPT: Class = Class::new(
    "not|no|never|except|avoid|excluding, not|never|except on|in|at|for, anything|day|time but,
    other than, apart from, not do|make, not free|available, not free|available on, nothing on|in",
);

static AT_MOST: Class = Class::new(
    "under|below|max|maximum|<|≤, max|maximum of, less|fewer than, no|not|nothing over|above,
    no|not higher than, not exceed|exceeding",
);

static AT_LEAST: Class = Class::new(
    "over|above|min|minimum|>|≥, min|minimum of, more than, no|not|nothing under|below,
    no|not less|lower than",
);

static MOVEMENT: Class =
    Class::new("gone|went|going|goes|come|comes|jumped|shot|it|that|add|adds up to");

pub fn bound(text: &Text, figure: &Figure, last: Option<&Figure>, context: &Context) -> Bound {
    let words = &figure.words;
    let is_when = matches!(figure.value.kind(), Kind::Day | Kind::Time);
    let start = words.start
        - usize::from(text.is_after(words.start, if is_when { "the|about" } else { "about" }));
    let ends_before = |class: &Class| {
        [words.start, start].iter().find_map(|&end| Some(words.start - class.ending(text, end)?))
    };
    // In "2 nights max $150" the "max" belongs to the price.
    let leads_on = |end: usize| text.joined(end).starts_with(|c: char| !c.is_alphabetic());
    let follows = |class: &Class| class.following(text, words.end).is_some_and(|it| !leads_on(it));
    let either = |general, of_quantity| {
        ends_before(general).max(ends_before(of_quantity).filter(|_| !is_when))
    };
    // The longer phrase wins: "not before" over "before".
    let (earlier, later) = (either(&OR_EARLIER, &AT_MOST), either(&OR_LATER, &AT_LEAST));
    // "It has gone up to $85" and "cut by $10" set no limit.
    let is_movement =
        !is_when && (text.is_after(words.start, "by") || MOVEMENT.leads(text, words.start));
    if is_movement {
        Bound::Exactly
    } else if context.is_goal && is_when && ends_before(&EXCEPT).is_some() {
        Bound::Except
    } else if earlier > later
        || figure.low.is_some()
        || follows(&TRAILING_EARLIER)
        || text.at(words.start) == "within"
    {
        Bound::OrEarlier
    } else if later.is_some() || follows(&TRAILING_LATER) {
        Bound::OrLater
    } else if ends_before(&ABOUT).is_some() || text.at(words.end) == "ish" {
        Bound::About
    } else {
        last.and_then(|last| shared(text, last, figure)).unwrap_or(Bound::Exactly)
    }
}

/// "Not Monday or Tuesday", "by Friday noon".
fn shared(text: &Text, last: &Figure, figure: &Figure) -> Option<Bound> {
    let (kind, last_kind) = (figure.value.kind(), last.value.kind());
    let is_shared = match last.bound {
        Bound::Except => {
            kind == last_kind && text.follows(last.words.end, "or|nor") == Some(figure.words.start)
        }
        Bound::OrEarlier | Bound::OrLater => {
            (last_kind, kind) == (Kind::Day, Kind::Time)
                && text.past(last.words.end, "at") == figure.words.start
                && !text.joined(figure.words.start).is_empty()
        }
        Bound::Exactly | Bound::About => false,
    };
    is_shared.then_some(last.bound)
}
