//! The terms of a deal, whatever words they came in.

use jiff::civil::{Date, Weekday};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    Amount(Money),
    Day(Day),
    Time(Clock),
    Count(u32, Unit),
    /// Digits and capital letters that name something: a reference, an account, a phone.
    Code(String),
    /// In hundredths of a percent.
    Percent(u32),
    /// Plainly a figure of this kind, which cannot be read for certain.
    Unread(Kind),
}

/// The terms that the ledger follows. Values of one kind compete with each other.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Day,
    Time,
    Count(Unit),
    Amount,
    Percent,
    Code,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    People,
    Nights,
    Days,
    /// Anything else that is counted, by its noun in the singular.
    Thing(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Money {
    pub cents: i64,
    pub currency: Option<Currency>,
    pub per: Option<Per>,
}

macro_rules! currencies {
    ($($name:ident $code:literal $sign:literal)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Currency { $(#[serde(rename = $code)] $name),* }

        impl Currency {
            /// ISO 4217.
            pub fn code(self) -> &'static str {
                match self { $(Self::$name => $code),* }
            }

            /// Written before the figure.
            pub fn sign(self) -> &'static str {
                match self { $(Self::$name => $sign),* }
            }
        }
    };
}

currencies! {
    Usd "USD" "$"     Gbp "GBP" "£"     Eur "EUR" "€"     Jpy "JPY" "¥"     Inr "INR" "₹"
    Cad "CAD" "CAD "  Aud "AUD" "AUD "  Nzd "NZD" "NZD "  Sgd "SGD" "SGD "  Hkd "HKD" "HKD "
    Chf "CHF" "CHF "  Mxn "MXN" "MXN "  Zar "ZAR" "ZAR "  Aed "AED" "AED "  Php "PHP" "PHP "
    Ngn "NGN" "NGN "  Cny "CNY" "CNY "  Brl "BRL" "BRL "  Pln "PLN" "PLN "  Jmd "JMD" "JMD "
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Per {
    Hour,
    Day,
    Night,
    Week,
    Month,
    Year,
    Person,
    Total,
}

/// A day, or a choice of days, as the constraints that the words put on it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Day {
    /// The likeliest date, when a single day is meant and today is known.
    pub date: Option<Date>,
    /// The first and last dates that could be meant.
    pub span: Option<(Date, Date)>,
    pub weekdays: Option<Weekdays>,
    pub month: Option<i8>,
    pub day_of_month: Option<i8>,
    /// The first and last day that could be meant, counted from today.
    pub days_ahead: Option<(i32, i32)>,
    /// 0 for this week, 1 for the next.
    pub week: Option<i8>,
    /// The first and last dates that the same words name when they look back.
    pub previous: Option<(Date, Date)>,
    pub spoken: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Weekdays(u8);

/// A time of day or a window, in minutes since midnight, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    pub from: u16,
    pub to: u16,
    /// Only when one was named, and it may not be the user's.
    pub zone: Option<Zone>,
}

/// A time zone by the name that was said: "Eastern", "GMT", "London time".
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Zone([u8; Zone::MAX_BYTES]);

#[derive(Debug, thiserror::Error)]
#[error("a time zone's name is at most {} bytes", Zone::MAX_BYTES)]
pub struct ZoneTooLong;

/// How a wanted value may be departed from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    Exactly,
    About,
    OrEarlier,
    OrLater,
}

/// A value that the user wants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wish {
    pub value: Value,
    pub bound: Bound,
}

impl Value {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Amount(_) => Kind::Amount,
            Self::Day(_) => Kind::Day,
            Self::Time(_) => Kind::Time,
            Self::Count(_, unit) => Kind::Count(unit.clone()),
            Self::Code(_) => Kind::Code,
            Self::Percent(_) => Kind::Percent,
            Self::Unread(kind) => kind.clone(),
        }
    }

    /// Whether both could mean the same; `None` when there is no telling.
    pub fn agrees(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Amount(a), Self::Amount(b)) => a.comparable(*b).then_some(a.cents == b.cents),
            (Self::Day(a), Self::Day(b)) => a.overlaps(b),
            (Self::Time(a), Self::Time(b)) => (same_if_known(a.zone, b.zone) != Some(false))
                .then(|| meet((a.from, a.to), (b.from, b.to))),
            (Self::Unread(_), _) | (_, Self::Unread(_)) => None,
            (
                Self::Count(a, Unit::Days | Unit::Nights),
                Self::Count(b, Unit::Days | Unit::Nights),
            ) => Some(a == b),
            _ => (self.kind() == other.kind()).then(|| self == other),
        }
    }

    /// Whether refusing this refuses `other`. Ten o'clock being taken leaves the morning open.
    pub fn covers(&self, other: &Self) -> bool {
        self.agrees(other) == Some(true) && (other.is_precise() || !self.is_precise())
    }

    /// False for "next week" and "the morning".
    pub fn is_precise(&self) -> bool {
        match self {
            Self::Time(clock) => clock.from == clock.to,
            Self::Day(day) => day.is_single(),
            Self::Unread(_) => false,
            _ => true,
        }
    }

    /// Orders two ways of saying one thing: "Friday the 13th" says more than "Friday".
    pub fn detail(&self) -> (bool, bool, bool) {
        match self {
            Self::Day(day) => (day.is_single(), day.span.is_some(), day.day_of_month.is_some()),
            _ => (self.is_precise(), false, false),
        }
    }

    pub fn money(&self) -> Option<Money> {
        match self {
            Self::Amount(money) => Some(*money),
            _ => None,
        }
    }
}

impl Kind {
    /// Whether values of the two kinds can be compared: a stay is counted in days or in nights.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_stay = |kind: &Self| matches!(kind, Self::Count(Unit::Days | Unit::Nights));
        self == other || is_stay(self) && is_stay(other)
    }
}

impl Money {
    pub fn comparable(self, other: Self) -> bool {
        let period =
            |money: Self| money.per.map(|per| if per == Per::Night { Per::Day } else { per });
        same_if_known(self.currency, other.currency) != Some(false)
            && same_if_known(period(self), period(other)) != Some(false)
    }

    pub fn units(self) -> f64 {
        self.cents as f64 / 100.0
    }
}

impl Day {
    /// The last day meant, as for a promise.
    pub fn due(&self) -> Option<Date> {
        self.date.or(self.span.map(|(_, last)| last))
    }

    /// The same words looking backwards, as in "we got your form on Friday".
    pub fn in_the_past(&self, today: Date) -> Self {
        let is_ahead = self.first().is_some_and(|first| first > today);
        let Some((first, last)) = self.previous.filter(|_| is_ahead) else { return self.clone() };
        let date = self.date.map(|_| last);
        Self {
            date,
            span: Some((first, last)),
            weekdays: date.map(|date| Weekdays::only(date.weekday())).or(self.weekdays),
            day_of_month: self.day_of_month,
            spoken: self.spoken.clone(),
            ..Self::default()
        }
    }

    fn first(&self) -> Option<Date> {
        self.date.or(self.span.map(|(first, _)| first))
    }

    pub fn is_single(&self) -> bool {
        self.date.is_some()
            || self.day_of_month.is_some()
            || self.weekdays.is_some_and(|days| days.0.count_ones() == 1)
            || self.days_ahead.is_some_and(|(first, last)| first == last)
    }

    fn overlaps(&self, other: &Self) -> Option<bool> {
        // A bare "Thursday" has no span, but against "next week" its likeliest date counts.
        let span = |day: &Self, against: &Self| {
            day.span.or(day.date.filter(|_| !against.is_single()).map(|date| (date, date)))
        };
        let spans = span(self, other).zip(span(other, self)).map(|(a, b)| meet(a, b));
        let bare = |day: &Self| day.span.is_none() && day.date.is_some();
        let spans = spans.filter(|&met| met || !(bare(self) || bare(other)));
        let tests = [
            spans,
            self.weekdays.zip(other.weekdays).map(|(a, b)| a.0 & b.0 != 0),
            same_if_known(self.month, other.month),
            same_if_known(self.day_of_month, other.day_of_month),
            self.days_ahead.zip(other.days_ahead).map(|(a, b)| meet(a, b)),
            same_if_known(self.week, other.week).filter(|_| spans.is_none()),
        ];
        tests.into_iter().flatten().reduce(|a, b| a && b)
    }

    /// Which comes first, as far as both say. Bare weekdays are taken to share a week.
    fn order(&self, other: &Self) -> Option<std::cmp::Ordering> {
        if let Some((a, b)) = self.first().zip(other.first()) {
            return Some(a.cmp(&b));
        }
        if let Some((a, b)) = self.days_ahead.zip(other.days_ahead) {
            return Some(a.0.cmp(&b.0));
        }
        if let Some((a, b)) = self.day_of_month.zip(other.day_of_month) {
            let months = self.month.zip(other.month).map(|(a, b)| a.cmp(&b));
            return Some(months.unwrap_or(std::cmp::Ordering::Equal).then(a.cmp(&b)));
        }
        let weeks = self.week.unwrap_or(0).cmp(&other.week.unwrap_or(0));
        let days = self.weekdays.zip(other.weekdays).map(|(a, b)| a.0.cmp(&b.0));
        if weeks.is_ne() { Some(weeks) } else { days }
    }
}

impl Weekdays {
    pub const WORKING: Self = Self(0b001_1111);
    pub const WEEKEND: Self = Self(0b110_0000);

    pub fn only(day: Weekday) -> Self {
        Self(1 << day.to_monday_zero_offset())
    }

    /// From `first` to `last`, through the weekend if need be.
    pub fn range(first: Weekday, last: Weekday) -> Self {
        let length = usize::from(last.since(first).unsigned_abs()) + 1;
        Self(first.cycle_forward().take(length).map(|day| Self::only(day).0).sum())
    }
}

impl Clock {
    pub fn at(minutes: u16) -> Self {
        Self::between(minutes, minutes)
    }

    pub const fn between(from: u16, to: u16) -> Self {
        Self { from, to, zone: None }
    }

    pub fn middle(self) -> u16 {
        self.from.midpoint(self.to)
    }
}

impl Zone {
    const MAX_BYTES: usize = 24;

    pub fn name(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

impl TryFrom<String> for Zone {
    type Error = ZoneTooLong;

    fn try_from(name: String) -> Result<Self, ZoneTooLong> {
        let mut bytes = [0; Self::MAX_BYTES];
        bytes.get_mut(..name.len()).ok_or(ZoneTooLong)?.copy_from_slice(name.as_bytes());
        Ok(Self(bytes))
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.name().to_owned()
    }
}

impl Wish {
    /// "Around eight" allows this many minutes either way.
    const LEEWAY: u16 = 30;

    pub fn exactly(value: Value) -> Self {
        Self { value, bound: Bound::Exactly }
    }

    /// `None` when there is no telling.
    pub fn allows(&self, heard: &Value) -> Option<bool> {
        let agrees = self.value.agrees(heard);
        if agrees == Some(true) || self.bound == Bound::Exactly {
            return agrees;
        }
        let order = match (heard, &self.value) {
            (Value::Time(heard), Value::Time(wanted)) if self.bound == Bound::About => {
                return Some(heard.middle().abs_diff(wanted.middle()) <= Self::LEEWAY);
            }
            (Value::Time(heard), Value::Time(wanted)) => heard.from.cmp(&wanted.from),
            (Value::Day(heard), Value::Day(wanted)) => heard.order(wanted)?,
            (Value::Count(heard, _), Value::Count(wanted, _)) => heard.cmp(wanted),
            _ => return agrees,
        };
        match self.bound {
            Bound::OrEarlier => Some(order.is_le()),
            Bound::OrLater => Some(order.is_ge()),
            Bound::Exactly | Bound::About => agrees,
        }
    }
}

/// Whether any of `wishes` allows `heard`; `None` unless one does or all forbid it.
pub fn any_allows<'a>(wishes: impl IntoIterator<Item = &'a Wish>, heard: &Value) -> Option<bool> {
    let kind = heard.kind();
    let verdicts = wishes.into_iter().filter(|wish| wish.value.kind().is_like(&kind));
    let either = |a, b| match (a, b) {
        (Some(true), _) | (_, Some(true)) => Some(true),
        (Some(false), Some(false)) => Some(false),
        _ => None,
    };
    verdicts.map(|wish| wish.allows(heard)).reduce(either).flatten()
}

fn meet<T: Ord>(a: (T, T), b: (T, T)) -> bool {
    a.0 <= b.1 && b.0 <= a.1
}

fn same_if_known<T: PartialEq>(a: Option<T>, b: Option<T>) -> Option<bool> {
    a.zip(b).map(|(a, b)| a == b)
}
