//! The signs that a bare number is a price.

use super::{Bare, Match};
use crate::english::figures::{clock, lexicon, money, numbers, sums};
use crate::value::{Kind, Money};

/// With no word such as "costs", a number is a price only within this factor of the prices under
/// discussion.
const PRICE_SPREAD: f64 = 4.0;
/// From this price up people drop the "thousand" or the "hundred": "I could do twelve".
const SHORTHAND_FROM_CENTS: i64 = 100_000;

impl Bare<'_> {
    pub(super) fn has_period(&self) -> bool {
        let (text, end) = (self.text, self.number.end);
        let end = money::change(text, self.number).map_or(end, |(_, end)| end);
        let end = text.past(end, "more|extra|less");
        // "Take two a day", "at nine every day".
        let is_routine = self.number.value <= 12.0 && self.context.price.is_none()
            || self.as_clock().is_some()
                && text.is_after(self.at, "at|until|till|by")
                && text.at(end) != "a"
                && text.at(end) != "per";
        !text.joined(end).is_empty() && money::per(text, end).is_some() && !is_routine
    }

    pub(super) fn is_named_price(&self) -> bool {
        let (text, end) = (self.text, self.number.end);
        let names = |at: usize| {
            lexicon::PRICE.covers(text, at)
                || lexicon::ADJUSTMENT.covers(text, at) && self.context.price.is_some()
                || lexicon::CEILING.covers(text, at) && self.is_capped(at)
        };
        let content_between =
            |word: usize| (word + 1..self.at).filter(|&at| text.is_content(at)).count();
        let reach = if self.number.value > 12.0 { 2 } else { 0 };
        // In a menu, "for your balance two" is no sum.
        let is_key = self.number.value < 10.0
            && !self.context.is_goal
            && text.follows(end, "to|for").is_some()
            && !self.before.is_empty()
            && text.is_content(self.at - 1);
        let leads =
            self.clause(8).find(|&at| names(at)).is_some_and(|word| content_between(word) <= reach);
        let is_slang =
            (self.at..end).any(|at| text.opens(at, "grand|k|lakh|lakhs|crore|crores|cr").is_some());
        self.has_period()
            || leads && !is_key
            || is_slang
            || !text.joined(end).is_empty() && names(end)
    }

    /// Whether a ceiling such as "under" at `word` can only be on a price.
    fn is_capped(&self, word: usize) -> bool {
        let is_time = self.as_clock().is_some()
            && (self.context.scheduling || !self.context.is_goal && self.number.value <= 12.0);
        !is_time && word + 3 >= self.at
    }

    /// "Meet you at one fifty", "cut it by ten": a price, though it stands where a time would.
    pub(super) fn is_bid(&self) -> bool {
        let is_priced = self.text.is_after(
            self.at.saturating_sub(1),
            "priced|valued|listed|capped|firm|up|down|appraised",
        );
        let is_quoted = self.text.is_after(self.at.saturating_sub(1), "looking")
            && !self.context.scheduling
            && self.number.value > 12.0;
        let is_haggle =
            self.is_offered() && self.context.price.is_some() && !self.context.scheduling;
        let is_beside_time = matches!(self.follows, Some(Kind::Day | Kind::Time));
        matches!(self.before, "at" | "by")
            && (is_priced
                || is_quoted
                || is_haggle
                || self.sounds_like_price() && self.favours_price())
            || is_beside_time && self.sounds_like_price() && self.is_named_price()
    }

    /// Few appointments are at ten to the hour, and many prices end in fifty.
    pub(super) fn sounds_like_price(&self) -> bool {
        let is_off_the_quarter = self.number.halves.is_some_and(|(_, tail)| tail % 15 != 0);
        let is_timeless = !self.context.scheduling && !self.context.is_about(&Kind::Time);
        is_off_the_quarter
            && is_timeless
            && self.text.is_after(self.at, "for|accept|take|only|just")
            || clock::is_run_together(self.text, self.at)
            || self.text.is_after(self.at, "go|give|pay|another|extra|worth")
            || self.number.halves.is_some_and(|(head, tail)| {
                head > 12 && tail % 15 != 0
                    || tail % 25 == 0 && tail > 0
                    || tail % 5 != 0 && tail > 9
            })
    }

    pub(super) fn favours_price(&self) -> bool {
        let context = self.context;
        match (context.is_about(&Kind::Amount), context.is_about(&Kind::Time)) {
            _ if self.is_money_talk() && self.number.value > 12.0 => true,
            (true, false) => true,
            (false, true) => false,
            _ => self.sounds_like_price() || context.price.is_some() && !context.scheduling,
        }
    }

    pub(super) fn is_money_talk(&self) -> bool {
        lexicon::PRICE.is_near(self.text, self.at, 10)
            || lexicon::MONEY_TALK.is_near(self.text, self.at, 10)
    }

    pub(super) fn as_price(&self) -> Match {
        let (text, value, context) = (self.text, self.number.value, self.context);
        if let Some(scale) = context.price
            && let Some((cents, end)) = self.shorthand(scale)
        {
            return Some(money::amount(text, self.at, Money { cents, per: None, ..scale }, end));
        }
        let (said, end) = sums::unmarked(text, self.at, context).filter(|_| value > 0.0)?;
        let is_near = said.money().zip(context.price).is_some_and(|(said, scale)| {
            (1.0 / PRICE_SPREAD..=PRICE_SPREAD).contains(&(said.cents as f64 / scale.cents as f64))
        });
        let is_asked = context.is_about(&Kind::Amount);
        let is_put = self.is_offered() || self.follows == Some(Kind::Amount);
        let is_likely = match value > 12.0 || value.fract() > 0.0 {
            true => (is_near || is_asked || self.is_plain_sum()) && !self.is_identifier(),
            false => is_near && (is_asked || is_put),
        };
        (is_likely || self.is_named_price()).then_some((said, end))
    }

    /// With nothing else to go on, a sizeable number that counts nothing is money.
    fn is_plain_sum(&self) -> bool {
        let (text, value) = (self.text, self.number.value);
        let is_alone = self.before.is_empty() && text.joined(self.number.end).is_empty();
        let is_round = value % 5.0 == 0.0 || self.number.halves.is_some();
        let is_doubtful = value < 12.0 && self.number.halves.is_none()
            || text.is_after(self.at, "in|on|from|of") && !self.is_hundreds()
            || text.is_after(self.at, "the|my|your") && !self.is_spelled() && value % 25.0 != 0.0
            || is_alone && !is_round
            || self.as_clock().is_some() && !self.sounds_like_price()
            || text.follows(self.number.end, "of").is_some();
        let is_rating = lexicon::RATING.is_near_before(text, self.at, 5);
        !is_rating && (!is_doubtful || self.is_money_talk() && value > 12.0)
    }

    /// "Twenty three hundred".
    fn is_hundreds(&self) -> bool {
        self.is_spelled() && self.number.value >= 100.0 && self.number.halves.is_none()
    }

    /// "52117" and "0412" are written as no sum is.
    fn is_identifier(&self) -> bool {
        let word = self.text.at(self.at);
        word.bytes().all(|c| c.is_ascii_digit())
            && (word.starts_with('0') || word.len() >= 5 && !word.ends_with("00"))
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
            || self
                .clause(6)
                .chain([end])
                .any(|at| lexicon::ADJUSTMENT.covers(text, at) || text.at(at) == "fee")
            || self.has_period() && self.number.value >= 20.0
            || self.context.is_settled
            || self.number.value >= 100.0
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
