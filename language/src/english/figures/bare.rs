//! A number with no unit. "Two ten" is a time or a price by the words around it and by what the
//! call is about; most such numbers are neither.

use super::numbers::{self, Number};
use super::{Context, Figure, MAX_COUNT, calendar, clock, counts, lexicon, money, restated, sums};
use crate::english::text::{Pause, Text};
use crate::value::{Kind, Money, Unit, Value};

/// With no word such as "costs", a number is a price only within this factor of the prices under
/// discussion.
const PRICE_SPREAD: f64 = 4.0;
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
    fn like(&self, old: &Value) -> Found {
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
        // The tail of a run of numbers that was not understood.
        let is_tail = self.follows.is_none() && numbers::is_number(self.before);
        counts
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

    fn has_period(&self) -> bool {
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

    fn is_named_price(&self) -> bool {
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
            (self.at..end).any(|at| text.opens(at, "grand|k|lakh|lakhs|crore|crores").is_some());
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

    fn is_offered(&self) -> bool {
        let (text, at) = (self.text, self.at);
        lexicon::PROPOSAL.leads(text, at)
            || text.is_after(at, "a|an|the|you|it|about|around|like|just|maybe|for|to")
                && lexicon::PROPOSAL.leads(text, at - 1)
    }

    fn is_timed(&self) -> bool {
        matches!(self.before, "at" | "by" | "until" | "till" | "til" | "before" | "after")
            || matches!(self.follows, Some(Kind::Day | Kind::Time))
            || self.text.follows(self.number.end, "sharp, on the dot").is_some()
            || self.text.at(self.number.end) == "ish" && !self.is_money_talk()
            || self.is_before_day()
                && !self.sounds_like_price()
                && (self.before != "for"
                    || !self.context.counting_people && self.number.halves.is_some())
                && !self.context.topics.iter().any(|kind| matches!(kind, Kind::Count(_)))
            || self.context.scheduling
                && (matches!(self.before, "around" | "from")
                    || self.before == "about" && !self.context.is_about(&Kind::Amount))
    }

    /// "Meet you at one fifty", "cut it by ten": a price, though it stands where a time would.
    fn is_bid(&self) -> bool {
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
    fn sounds_like_price(&self) -> bool {
        clock::is_run_together(self.text, self.at)
            || self.text.is_after(self.at, "go|give|pay|another|extra|worth")
            || self.number.halves.is_some_and(|(head, tail)| {
                head > 12 && tail % 15 != 0
                    || tail % 25 == 0 && tail > 0
                    || tail % 5 != 0 && tail > 9
            })
    }

    fn favours_price(&self) -> bool {
        let context = self.context;
        match (context.is_about(&Kind::Amount), context.is_about(&Kind::Time)) {
            _ if self.is_money_talk() && self.number.value > 12.0 => true,
            (true, false) => true,
            (false, true) => false,
            _ => self.sounds_like_price() || context.price.is_some() && !context.scheduling,
        }
    }

    fn is_money_talk(&self) -> bool {
        lexicon::PRICE.is_near(self.text, self.at, 10)
            || lexicon::MONEY_TALK.is_near(self.text, self.at, 10)
    }

    /// "Eight on Thursday", "ten tomorrow".
    fn is_before_day(&self) -> bool {
        let day = self.text.past(self.number.end, "on");
        !matches!(self.text.joined(day), "" | "overnight" | "next" | "same" | "last")
            && calendar::day(self.text, day, None).is_some_and(|(day, _)| day.is_single())
    }

    /// Whether it stands where a time would.
    fn is_slot(&self) -> bool {
        let (text, end) = (self.text, self.number.end);
        let is_judged = lexicon::VERDICT.following(text, end).is_some();
        let is_on_the_clock = self.number.halves.is_some() && !self.sounds_like_price();
        let is_on_the_quarter = self.number.halves.is_some_and(|(_, tail)| tail % 15 == 0);
        let is_marked =
            self.is_offered() || is_judged || self.before == "for" || self.number.halves.is_some();
        let is_in_topic =
            self.context.is_about(&Kind::Time) && !clock::is_run_together(text, self.at);
        is_in_topic
            || is_on_the_clock
                && (self.is_offered()
                    || is_judged
                    || is_on_the_quarter
                    || text.is_after(self.at, "for|a|the"))
            || self.context.scheduling
                && is_marked
                && (text.at(self.at) != "one" || end > self.at + 1)
    }

    fn as_clock(&self) -> Found {
        let (clock, end) = clock::possible_time(self.text, self.at, self.context)?;
        Some((Value::Time(clock), end))
    }

    fn as_time(&self) -> Found {
        let is_believable = !clock::is_run_together(self.text, self.at)
            || self.context.scheduling && (self.is_timed() || self.as_price().is_none());
        self.as_clock().filter(|_| {
            is_believable && self.text.joined(self.number.end) != "more" && !self.has_period()
        })
    }

    fn as_count(&self) -> Found {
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

    fn as_price(&self) -> Found {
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
            || text.is_after(self.at, "the|my|your") && !self.is_spelled()
            || is_alone && !is_round
            || self.as_clock().is_some() && !self.sounds_like_price()
            || text.follows(self.number.end, "of").is_some();
        let is_rating = lexicon::RATING.is_near_before(text, self.at, 5);
        !is_rating && (!is_doubtful || self.is_money_talk() && value > 12.0)
    }

    fn is_spelled(&self) -> bool {
        self.text.at(self.at).starts_with(char::is_alphabetic)
    }

    /// "Twenty three hundred".
    fn is_hundreds(&self) -> bool {
        self.is_spelled() && self.number.value >= 100.0 && self.number.halves.is_none()
    }

    /// "48213" and "0412" are written as no sum is.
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
