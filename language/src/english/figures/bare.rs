//! A number with no unit. "Two ten" is a time or a price by the words around it and by what the
//! call is about; most such numbers are neither.

use super::Context;
use super::lexicon;
use super::numbers::{self, Number};
use super::{Figure, MAX_COUNT};
use super::{calendar, clock, money};
use crate::english::text::{Pause, Text};
use crate::value::{Kind, Money, Unit, Value};

/// A bare number is a price only within this factor of the prices under discussion, or within
/// the wider one when a word such as "costs" goes with it.
const PRICE_SPREAD: f64 = 4.0;
const NAMED_PRICE_SPREAD: f64 = 12.0;
/// From this price up people drop the "thousand" or the "hundred": "I could do twelve".
const SHORTHAND_FROM_CENTS: i64 = 100_000;

type Found = Option<(Value, usize)>;

struct Bare<'a> {
    text: &'a Text<'a>,
    context: &'a Context,
    at: usize,
    number: Number,
    before: &'a str,
    /// The kind of the value just before it, as in "Friday seven" or "six or nine".
    follows: Option<Kind>,
}

pub fn read(text: &Text, at: usize, context: &Context, last: Option<&Figure>) -> Found {
    let before = text.before(at);
    let is_next = |last: &&Figure| {
        last.words.end == at && text.words[at].pause != Pause::Stop
            || last.words.end + 1 == at && matches!(before, "or" | "and")
    };
    let follows = last.filter(is_next).map(|last| last.value.kind());
    let bare = Bare { text, context, at, number: numbers::number(text, at)?, before, follows };
    if bare.is_no_term() {
        return None;
    }
    let (time, price) = (bare.as_time(), bare.as_price());
    if price.is_some() && (bare.has_period() || bare.is_named_price() && !bare.is_timed()) {
        return price;
    }
    let is_about_price = context.is_about(&Kind::Amount) || !context.scheduling;
    if bare.is_timed()
        && time.is_some()
        && !(price.is_some() && is_about_price && bare.follows != Some(Kind::Day))
    {
        return time;
    }
    let time = time.filter(|_| bare.is_slot());
    bare.as_count().or(if is_about_price { price.or(time) } else { time.or(price) })
}

impl Bare<'_> {
    /// It counts or labels something: "55 inch", "size 10", "iPhone 12", "that one".
    fn is_no_term(&self) -> bool {
        let (text, at, end) = (self.text, self.at, self.number.end);
        let after = text.joined(end);
        // "From 28 up to 47 inches."
        let range_end = text.skip_any(end, &["to", "up to", "by", "x"]);
        let range_end = range_end.and_then(|at| numbers::number(text, at));
        if range_end
            .is_some_and(|it| lexicon::MEASURE.covers(text, it.end) && !self.context.scheduling)
        {
            return true;
        }
        let is_unit = after.ends_with('s')
            || lexicon::MEASURE.covers(text, end) && text.skip(end, "month to month").is_none()
            || text.is_name(end);
        let opens_turn = at == 0 && !self.context.scheduling;
        let may_trail = (self.is_offered() || opens_turn || self.context.is_about(&Kind::Amount))
            && self.context.price.is_some()
            && !is_unit
            && self.number.value > 12.0;
        let counts = text.is_content_after(end)
            && !(may_trail || self.has_period() || calendar::day(text, end, None).is_some());
        let is_labelled = !self.before.is_empty()
            && self.follows.is_none()
            && (lexicon::LABELLER.covers(text, at - 1)
                || text.is_content(at - 1)
                    && text
                        .raw(at - 1..at)
                        .chars()
                        .skip(usize::from(!text.is_name(at - 1)))
                        .any(char::is_uppercase));
        let is_pronoun = text.at(at) == "one"
            && end == at + 1
            && (text.is_name(at)
                || after == "of"
                || !matches!(self.before, "at" | "for" | "" | "to" | "just" | "only"));
        // "Is it the 41 or the 45?"
        let is_variant = self.before == "the"
            && !(self.context.scheduling
                || self.context.is_about(&Kind::Amount)
                || self.is_offered()
                || self.is_named_price());
        let is_bought = self.before == "for" && text.before(at - 1) == "pay";
        let is_house = (end + 1..end + 3).any(|at| lexicon::STREET.covers(text, at))
            && text.is_content_after(end)
            || after == "the" && text.is_name(end);
        // "I'm 240", or "the screen is 1080?".
        let describes = self.before == "am"
            || self.before == "is"
                && text.words[at].questioned
                && at >= 2
                && text.is_content(at - 2);
        let is_attribute =
            describes && !self.is_offered() && !self.is_named_price() && !self.context.scheduling;
        counts
            || is_variant
            || is_attribute
            || is_house
            || is_bought
            || is_labelled
            || is_pronoun
            || after == "%"
    }

    fn has_period(&self) -> bool {
        !self.text.joined(self.number.end).is_empty()
            && money::per(self.text, self.number.end).is_some()
    }

    fn is_named_price(&self) -> bool {
        let (text, end) = (self.text, self.number.end);
        let names = |at: usize| {
            lexicon::PRICE.covers(text, at)
                || lexicon::ADJUSTMENT.covers(text, at) && self.context.price.is_some()
                || lexicon::CEILING.covers(text, at) && !self.context.scheduling
        };
        let start = text.stretch(self.at, Pause::Comma).start.max(self.at.saturating_sub(7));
        let content_between =
            |word: usize| (word + 1..self.at).filter(|&at| text.is_content(at)).count();
        let leads =
            (start..self.at).rfind(|&at| names(at)).is_some_and(|word| content_between(word) <= 1);
        self.has_period() || leads || !text.joined(end).is_empty() && names(end)
    }

    fn is_offered(&self) -> bool {
        lexicon::PROPOSAL.leads(self.text, self.at)
            || !self.before.is_empty() && lexicon::PROPOSAL.leads(self.text, self.at - 1)
    }

    fn is_timed(&self) -> bool {
        matches!(self.before, "at" | "by" | "until" | "till" | "before" | "after")
            || matches!(self.follows, Some(Kind::Day | Kind::Time))
            || self.context.scheduling
                && (self.before == "around"
                    || self.before.is_empty()
                        && self.leads_to_day()
                        && !self.context.topics.iter().any(|kind| matches!(kind, Kind::Count(_)))
                    || self.before == "about" && !self.context.is_about(&Kind::Amount)
                    || self.text.at(self.number.end) == "ish")
    }

    /// "Eight on Thursday".
    fn leads_to_day(&self) -> bool {
        let day = self.text.skip(self.number.end, "on");
        day.is_some_and(|at| calendar::day(self.text, at, None).is_some())
    }

    /// Whether it stands where a time would, in a call that is arranging one.
    fn is_slot(&self) -> bool {
        let (text, end) = (self.text, self.number.end);
        let is_judged = lexicon::VERDICT.following(text, end).is_some();
        let is_marked =
            self.is_offered() || is_judged || self.before == "for" || self.number.halves.is_some();
        let is_in_topic = self.context.is_about(&Kind::Time) && !self.is_run_together();
        self.context.scheduling
            && (is_in_topic || is_marked && (text.at(self.at) != "one" || end > self.at + 1))
    }

    /// "730" for 7:30.
    fn is_run_together(&self) -> bool {
        self.number.halves.is_none() && self.number.value >= 100.0
    }

    fn as_time(&self) -> Found {
        let (clock, end) = clock::possible_time(self.text, self.at, self.context)?;
        let is_bid = || self.is_offered() && !self.is_timed() && self.as_price().is_some();
        let is_believable =
            !self.has_period() && (!self.is_run_together() || self.context.scheduling && !is_bid());
        is_believable.then_some((Value::Time(clock), end))
    }

    fn as_count(&self) -> Found {
        let count = self.number.whole().filter(|count| (1..=MAX_COUNT).contains(count))?;
        let named = (self.text.stretch(self.at, Pause::Comma).start..self.at)
            .rev()
            .take(5)
            .find_map(|at| match self.text.at(at) {
                "days" | "nights" => Some(Unit::Nights),
                word => (lexicon::PEOPLE.covers(self.text, at) && word != "person")
                    .then_some(Unit::People),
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

    fn as_price(&self) -> Found {
        let is_named = self.is_named_price();
        let value = self.number.value;
        let is_year = (1950.0..2040.0).contains(&value)
            && (matches!(self.before, "a" | "in" | "since" | "from" | "the")
                || value % 25.0 != 0.0 && !is_named);
        let said = money::cents(self.text, self.number, self.context);
        let (cents, end) = match self.context.price {
            Some(scale) => {
                let spread = if is_named { NAMED_PRICE_SPREAD } else { PRICE_SPREAD };
                let is_plausible =
                    (1.0 / spread..=spread).contains(&(said as f64 / scale.cents as f64));
                self.shorthand(scale).or(is_plausible.then_some((said, self.number.end)))?
            }
            None => (is_named || self.context.is_about(&Kind::Amount) && value > 12.0)
                .then_some((said, self.number.end))?,
        };
        let price = Money {
            cents,
            currency: self.context.price.and_then(|scale| scale.currency),
            per: None,
        };
        (!is_year && cents > 0).then(|| money::amount(self.text, self.at, price, end))
    }

    /// "Fourteen" and "fourteen five" for a car, "seventy six" for 7,600.
    fn shorthand(&self, scale: Money) -> Option<(i64, usize)> {
        let (text, end) = (self.text, self.number.end);
        let is_in_play = self.is_offered()
            || self.is_named_price()
            || self.context.is_about(&Kind::Amount)
            || !self.context.scheduling && matches!(self.before, "for" | "to" | "at");
        if scale.cents < SHORTHAND_FROM_CENTS
            || !is_in_play
            || self.context.is_settled
            || self.context.scheduling && self.is_timed() && self.before != "at"
        {
            return None;
        }
        let tenths = numbers::below_hundred(text, end)
            .filter(|&(tenths, _)| tenths < 10 && !text.joined(end).is_empty());
        let value = self.number.value + tenths.map_or(0.0, |(tenths, _)| f64::from(tenths) / 10.0);
        let is_near = |cents: &f64| (0.7..1.45).contains(&(cents / scale.cents as f64));
        let cents = [value * 1e5, value * 1e4]
            .into_iter()
            .find(is_near)
            .filter(|_| value >= 5.0 || value.fract() > 0.0)?;
        Some((cents.round() as i64, tenths.map_or(end, |(_, end)| end)))
    }
}
