//! Holds a language model's quotes and values to what was said.

use jiff::civil::Date;

use crate::english::figures::{self, Context};
use crate::english::text::Text;
use crate::reading::Span;
use crate::value::{Clock, Day, Kind, Money, Unit, Value, Weekdays};

/// A bare "Thursday" is at most this many days off.
const WEEKDAY_REACH: i32 = 21;
const HALF_DAY: u16 = 12 * 60;

/// Where a quote stands in some words, at or after the byte `from`. Letter case, spaces and
/// punctuation do not count, nor does what an ellipsis or a bracket stands for.
pub fn locate(words: &str, quote: &str, from: usize) -> Option<Span> {
    let (mut letters, mut places) = (String::new(), Vec::new());
    for (at, c) in words.get(from..)?.char_indices() {
        letters.extend(fold(c));
        places.resize(letters.len(), from + at..from + at + c.len_utf8());
    }
    let unbracketed = quote.split('[').map(|it| it.rsplit(']').next().unwrap_or(it));
    let pieces = unbracketed.flat_map(|it| it.split('…')).flat_map(|it| it.split("..."));
    let (mut start, mut end) = (None, 0);
    for piece in pieces.map(folded).filter(|piece| !piece.is_empty()) {
        let mut found = letters[end..].match_indices(&piece).map(|(at, _)| end + at);
        // "No" is not in "know". Scripts without spaces have no such edges.
        let at = found.find(|&at| !words[..places[at].start].ends_with(is_latin))?;
        (start, end) = (start.or(Some(at)), at + piece.len());
    }
    Some(places[start?].start..places[end - 1].end)
}

/// One turn, against which a model's values are checked.
pub struct Said<'a> {
    pub words: &'a str,
    /// The part that the model quoted. Where the turn could mean several things, this decides.
    pub quote: Span,
    /// As the embedded reader found them, in the light of the turns before.
    pub values: Vec<(Span, Value)>,
    pub today: Option<Date>,
    /// The grammar does not know its language, so only numerals can be checked.
    pub is_foreign: bool,
}

impl Said<'_> {
    pub fn amount(&self, units: f64) -> Option<Money> {
        let claim =
            Money { cents: (units.abs() * 100.0).round() as i64, currency: None, per: None };
        let context = Context { price: Some(claim), ..self.about(Kind::Amount) };
        let mut sums = self.read(&context).into_iter().filter_map(|value| value.money());
        let is_written = || sums_in(self.words).any(|cents| cents == claim.cents);
        sums.find(|sum| sum.cents == claim.cents).or_else(|| is_written().then_some(claim))
    }

    /// `claim` is an ISO date, or the day as it was spoken.
    pub fn day(&self, claim: &str) -> Option<Day> {
        let spoken = |words: &str| Day { spoken: words.to_owned(), ..Day::default() };
        let date = claim.parse().ok().filter(|_| self.today.is_some());
        match date.filter(|&date| self.names(date, true)) {
            Some(date) => Some(Day { spoken: self.quoted().to_owned(), ..on(date) }),
            None if self.is_foreign => Some(spoken(self.quoted())),
            None => self.read_quote(Kind::Day).into_iter().find_map(|value| match value {
                Value::Day(day) if day.is_single() => Some(day),
                _ => None,
            }),
        }
    }

    /// Where the model has counted the days wrongly, the grammar's count of its quote stands.
    pub fn due(&self, claim: Date) -> Option<Date> {
        let today = self.today?;
        let counted = || self.read_quote(Kind::Day).iter().find_map(|value| value.due(today));
        self.names(claim, false).then_some(claim).or_else(counted)
    }

    /// `claim` is `HH:MM`. Whether "eight" is morning or evening is the model's to say.
    pub fn time(&self, claim: &str) -> Option<Clock> {
        let (hour, minute) = claim.trim().split_once(':')?;
        let (hour, minute) = (hour.parse::<u16>().ok()?, minute.parse::<u16>().ok()?);
        let minutes = (hour < 24 && minute < 60).then(|| hour * 60 + minute)?;
        let context = Context { time: Some(minutes), ..self.about(Kind::Time) };
        let heard = self.read(&context).into_iter().find_map(|value| match value {
            Value::Time(clock) if clock.from == minutes => Some(clock),
            _ => None,
        });
        let has_hour = self.has_numeral(hour) || self.has_numeral(minutes % HALF_DAY / 60);
        let is_written = self.is_foreign && has_hour && (minute == 0 || self.has_numeral(minute));
        heard.or(is_written.then(|| Clock::at(minutes)))
    }

    pub fn people(&self, claim: u16) -> Option<Value> {
        let value = Value::Count(claim.into(), Unit::People);
        let context = Context { counting_people: true, ..self.about(value.kind()) };
        (self.read(&context).contains(&value) || self.has_numeral(claim)).then_some(value)
    }

    pub fn code(&self, claim: &str) -> Option<String> {
        let is_it = |code: &str| folded(code) == folded(claim);
        let mut values = self.read(&self.about(Kind::Code)).into_iter();
        let heard = values.find_map(|value| match value {
            Value::Code(code) if is_it(&code) => Some(code),
            _ => None,
        });
        let whole = |span: &Span| !self.words[span.end..].starts_with(is_latin);
        let written = locate(self.words, claim, 0).filter(whole).map(|span| &self.words[span]);
        heard.or(written.filter(|it| is_it(it)).map(|it| folded(it).to_uppercase()))
    }

    pub fn quoted(&self) -> &str {
        &self.words[self.quote.clone()]
    }

    /// Whether the words could mean this date. Unless `is_exact`, "next week" could.
    fn names(&self, date: Date, is_exact: bool) -> bool {
        let Some(today) = self.today else { return false };
        let is_near = (0..=WEEKDAY_REACH).contains(&(date - today).get_days());
        let means = |value: &Value| match value {
            Value::Day(day) if is_exact && !day.is_single() => false,
            _ if value.due(today) == Some(date) => true,
            Value::Day(day) => {
                value.agrees(&Value::Day(on(date))) == Some(true)
                    && (is_near || day.span.is_some() || day.day_of_month.is_some())
            }
            _ => false,
        };
        let is_this_year = (date - today).get_days().abs() < 366;
        let context = Context { day: Some(date), ..self.about(Kind::Day) };
        let is_written = self.is_foreign && self.has_numeral(date.day().unsigned_abs().into());
        self.values.iter().any(|(_, value)| value.due(today) == Some(date))
            || is_this_year && (is_written || self.read(&context).iter().any(means))
    }

    /// The model says what kind of figure it quotes, which settles a bare number.
    fn about(&self, kind: Kind) -> Context {
        let scheduling = matches!(kind, Kind::Day | Kind::Time);
        Context { today: self.today, scheduling, topics: vec![kind], ..Context::default() }
    }

    fn read(&self, context: &Context) -> Vec<Value> {
        let known = self.values.iter().map(|(_, value)| value.clone());
        let again = figures::find(&Text::new(self.words), context).into_iter().flat_map(|it| {
            let sums = it.total().into_iter().chain(it.low).map(Value::Amount);
            std::iter::once(it.value).chain(sums)
        });
        known.chain(again).collect()
    }

    fn read_quote(&self, kind: Kind) -> Vec<Value> {
        let known = self.values.iter().filter(|(span, _)| overlap(span, &self.quote));
        let again = figures::find(&Text::new(self.quoted()), &self.about(kind));
        known.map(|(_, value)| value.clone()).chain(again.into_iter().map(|it| it.value)).collect()
    }

    fn has_numeral(&self, number: u16) -> bool {
        numerals(self.words).any(|digits| digits.parse() == Ok(number))
    }
}

pub fn overlap(a: &Span, b: &Span) -> bool {
    a.start < b.end && b.start < a.end
}

pub(super) fn numerals(words: &str) -> impl Iterator<Item = &str> {
    words.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty())
}

/// In cents, whether they are written 1,234.50 or 1.234,50.
fn sums_in(words: &str) -> impl Iterator<Item = i64> {
    let runs = words.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
    runs.filter_map(|run| {
        let groups: Vec<_> = numerals(run).collect();
        let scale = match groups.as_slice() {
            [_, .., last] if last.len() == 2 => 1,
            [_, .., last] if last.len() == 1 => 10,
            _ => 100,
        };
        groups.concat().parse::<i64>().ok()?.checked_mul(scale)
    })
}

fn on(date: Date) -> Day {
    Day {
        weekdays: Some(Weekdays::only(date.weekday())),
        month: Some(date.month()),
        day_of_month: Some(date.day()),
        ..Day::on(Some(date))
    }
}

fn fold(c: char) -> impl Iterator<Item = char> {
    c.to_lowercase().filter(|c| c.is_alphanumeric())
}

fn folded(words: &str) -> String {
    words.chars().flat_map(fold).collect()
}

fn is_latin(c: char) -> bool {
    c.is_ascii_alphanumeric()
}
