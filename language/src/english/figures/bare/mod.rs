//! A number with no unit. "Two ten" is a time or a price by the words around it and by what the
//! call is about; most such numbers are neither.

mod price;
mod time;

use super::numbers::{self, Number};
use super::{Context, Figure, MAX_COUNT, clock, counts, lexicon, restated, sums};
use crate::english::text::{Pause, Text};
use crate::value::{Kind, Unit, Value};

type Match = Option<(Value, usize)>;

struct Bare<'a> {
    text: &'a Text<'a>,
    context: &'a Context,
    at: usize,
    number: Number,
    before: &'a str,
    /// The kind of the value just before it, as in "Friday seven" or "six or nine".
    follows: Option<Kind>,
}

pub fn read(text: &Text, at: usize, context: &Context, last: Option<&Figure>) -> Match {
    let number = numbers::number(text, at)?;
    let before = text.before(at);
    let is_next = |last: &&Figure| {
        last.words.end == at && text.words[at].pause != Pause::Stop
            || last.words.end + 1 == at && matches!(before, "or" | "and" | "not" | "to")
    };
    let follows = last.filter(is_next).map(|last| last.value.kind());
    let bare = Bare { text, context, at, number, before, follows };
    let since = |last: &Figure| (last.words.end..at).take(16).collect::<Vec<_>>();
    if let Some(last) = last.filter(|last| restated::is_correction(text, &since(last)))
        && let Some(found) = bare.like(&last.value)
    {
        return Some(found);
    }
    if bare.is_no_term() {
        return None;
    }
    if let Some(count @ 1..=12) = number.whole().filter(|_| bare.is_party()) {
        return Some((Value::Count(count, Unit::People), number.end));
    }
    let (time, price) = (bare.as_time(), bare.as_price());
    if price.is_some() && (bare.has_period() || bare.is_named_price() && !bare.is_timed()) {
        return price;
    }
    if time.is_some() && bare.is_timed() && !(price.is_some() && bare.is_bid()) {
        return time;
    }
    let time = time.filter(|_| bare.is_slot());
    bare.as_count().or(if bare.favours_price() { price.or(time) } else { time.or(price) })
}

impl Bare<'_> {
    /// The correction of `old`, which gives it its kind: "$15, sorry, 50".
    fn like(&self, old: &Value) -> Match {
        let end = self.number.end;
        if counts::has_unit(self.text, end) || self.text.opens(self.at, "one moment|sec").is_some()
        {
            return None;
        }
        match old {
            Value::Amount(old) => {
                let context = Context { price: Some(*old), ..self.context.clone() };
                sums::unmarked(self.text, self.at, &context)
            }
            Value::Time(_) => self.as_time(),
            Value::Count(_, unit) => Some((Value::Count(self.number.whole()?, unit.clone()), end)),
            Value::Percent(_) => Some((Value::Percent((self.number.value * 100.0) as u32), end)),
            _ => None,
        }
    }

    /// The words of its clause before it, nearest first.
    fn clause(&self, reach: usize) -> impl Iterator<Item = usize> {
        let words = self.text.lead(self.at, reach).rev();
        words.take_while(|&at| self.text.words[at + 1].pause == Pause::None)
    }

    /// It counts or labels something: "55 inch", "size 10", "iPhone 12", "that one".
    fn is_no_term(&self) -> bool {
        let (text, at, end) = (self.text, self.at, self.number.end);
        let after = text.joined(end);
        // "From 28 up to 47 inches", "two or three rooms", "one in four".
        let other =
            text.follows(end, "to|by|x|or, up to, out of").and_then(|at| numbers::number(text, at));
        let is_ratio =
            text.follows(end, "in, out of").is_some_and(|at| numbers::is_number(text.at(at)));
        if other.is_some_and(|it| counts::is_quantity(text, it.end)) || is_ratio {
            return true;
        }
        // With no punctuation, any word may follow a figure that is plainly led in.
        let is_led = self.is_named_price() && self.before != "a" && self.number.value > 12.0
            || self.before == "at"
            || self.number.halves.is_some()
            || (self.is_offered() || at == 0 || self.context.is_about(&Kind::Amount))
                && self.context.price.is_some()
                && self.number.value > 12.0
            || self.number.value > 12.0
                && self.before != "a"
                && (lexicon::INCLUSION.has(after) || after.ends_with("ed") || self.is_money_talk())
            || text.at(end - 1) == "grand";
        let counts = counts::is_quantity(text, end) && text.opens(end, "month to month").is_none()
            || text.is_content_after(end)
                && !(is_led && !text.is_name(end) || self.has_period() || self.is_before_day());
        let is_labelled = !self.before.is_empty()
            && self.follows.is_none()
            && (lexicon::LABELLER.has(self.before)
                || text.is_content(at - 1)
                    && !lexicon::PRICE.has(self.before)
                    && (text.raw(at - 1..at).chars())
                        .skip(usize::from(!text.is_name(at - 1)))
                        .any(char::is_uppercase));
        let is_pronoun = text.at(at) == "one"
            && end == at + 1
            && (text.is_name(at)
                || after == "of"
                || text.is_content_after(end) && !self.is_before_day()
                || !matches!(
                    self.before,
                    "at" | "for" | "" | "to" | "just" | "only" | "until" | "till" | "by" | "after"
                ));
        // "Is it the 41 or the 45?"
        let is_variant = self.before == "the"
            && !(self.context.scheduling
                || self.context.is_about(&Kind::Amount)
                || self.number.halves.is_some()
                || self.is_spelled() && self.number.value > 12.0
                || self.number.value >= 100.0 && self.number.value % 25.0 == 0.0
                || self.is_offered()
                || self.is_named_price());
        let is_bought = self.before == "for" && text.before(at - 1) == "pay";
        // "I'm 240", "she's eighty", or "the screen is 1080?".
        let is_person = self.before == "am"
            || matches!(self.before, "is" | "was") && text.is_after(at - 1, "he|she|i|who");
        let is_asked =
            self.before == "is" && text.words[at].questioned && at >= 2 && text.is_content(at - 2);
        let is_age = matches!(self.before, "over" | "under")
            && [16.0, 18.0, 21.0, 65.0].contains(&self.number.value)
            && !self.context.is_goal
            && !self.is_money_talk();
        let is_attribute =
            is_person || is_age || is_asked && !self.is_named_price() && !self.context.scheduling;
        let is_part = after == "of"
            && text.follows(end + 1, "them|those|these|us|you|the").is_some()
            && self.number.value <= 12.0;
        // Part of a run of numbers that was not understood.
        let is_tail = self.follows.is_none() && numbers::is_number(self.before);
        let is_digit = |at| numbers::word_value(text.joined(at)).is_some_and(|value| value < 10);
        let is_head = is_digit(end) && is_digit(end + 1) || text.raw(at..at + 1).contains('-');
        counts
            || is_head
            || is_tail
            || is_variant
            || is_attribute
            || is_bought
            || is_labelled
            || is_pronoun
            || is_part
            || self.is_year()
    }

    fn is_year(&self) -> bool {
        let (value, word) = (self.number.value, self.text.at(self.at));
        let is_led =
            matches!(self.before, "a" | "in" | "since" | "from" | "the" | "until" | "of" | "my");
        let is_price = self.has_period()
            || self.is_named_price() && !self.text.is_after(self.at, "in|since|a");
        let is_round = value % 25.0 == 0.0 && value != 2025.0;
        (1930.0..2040.0).contains(&value)
            && value.fract() == 0.0
            && !word.contains(',')
            && !is_price
            && (!is_round || is_led && word.starts_with(['1', '2']))
            && !(self.before == "at" && self.number.halves.is_some())
    }

    fn is_offered(&self) -> bool {
        let (text, at) = (self.text, self.at);
        lexicon::PROPOSAL.leads(text, at)
            || text.is_after(at, "a|an|the|you|it|about|around|like|just|maybe|for|to")
                && lexicon::PROPOSAL.leads(text, at - 1)
    }

    /// "Dinner for six", or "for two" beside a time.
    fn is_party(&self) -> bool {
        let (text, end) = (self.text, self.number.end);
        let is_time = |at| {
            clock::evident_time(text, at, self.context).is_some()
                || text.is_after(at, "at") && numbers::is_number(text.at(at))
        };
        let later = (end..end + 8).take_while(|&at| text.goes_on(at));
        let is_booked = || lexicon::SHARED.has(text.before(self.at - 1));
        let is_other_time = text.follows(end, "or|to|instead|and|not").is_some()
            || lexicon::MOVING.is_near_before(text, self.at, 10);
        self.before == "for"
            && !self.is_named_price()
            && !is_other_time
            && (is_booked()
                || text.lead(self.at, 6).chain(later).any(is_time)
                    && !text.is_after(self.at - 1, "in|down|booked"))
    }

    fn as_count(&self) -> Match {
        let count = self.number.whole().filter(|count| (1..=MAX_COUNT).contains(count))?;
        let named = self.clause(5).find_map(|at| match self.text.at(at) {
            "days" => Some(Unit::Days),
            "nights" => Some(Unit::Nights),
            word => {
                (lexicon::PEOPLE.covers(self.text, at) && word != "person").then_some(Unit::People)
            }
        });
        let unit = match (named, self.context.topics.first()) {
            _ if self.before == "for"
                && self.context.counting_people
                && (count <= 12
                    || self.as_price().is_none()
                    || !self.context.is_about(&Kind::Amount)) =>
            {
                Unit::People
            }
            _ if matches!(self.before, "holds" | "seats" | "sleeps" | "fits") => Unit::People,
            (Some(unit), _) if matches!(self.before, "is" | "to" | "be") => unit,
            (_, Some(Kind::Count(unit))) if self.follows.is_none() => unit.clone(),
            _ => return None,
        };
        Some((Value::Count(count, unit), self.number.end))
    }

    fn is_spelled(&self) -> bool {
        self.text.at(self.at).starts_with(char::is_alphabetic)
    }
}
