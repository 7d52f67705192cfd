//! The terms of a deal, whatever words they came in.

mod day;

use jiff::Span;
use jiff::civil::{Date, Weekday};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::day::{Day, Weekdays};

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
    Minutes,
    Hours,
    /// Monday to Friday. Public holidays differ by place, and are not skipped.
    BusinessDays,
    Weeks,
    Months,
    Years,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
    /// Anything but this: "not Monday".
    Except,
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

    /// When something promised for this day, or after this length of time, falls due.
    ///
    /// A choice of days gives its last, and a duration counts from `today`. Other values, and
    /// days that name no date ("weekdays"), give `None`.
    ///
    /// ```
    /// use ghost_language::value::{Unit, Value};
    /// use jiff::civil::date;
    ///
    /// let friday = date(2027, 1, 8);
    /// assert_eq!(Value::Count(2, Unit::BusinessDays).due(friday), Some(date(2027, 1, 12)));
    /// ```
    pub fn due(&self, today: Date) -> Option<Date> {
        match self {
            Self::Day(day) => day.due().or_else(|| Unit::Days.after(day.days_ahead?.1, today)),
            Self::Count(count, unit) if unit.is_duration() => {
                unit.after(i32::try_from(*count).ok()?, today)
            }
            _ => None,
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

impl Unit {
    /// Whether it measures time. Nights measure a stay.
    pub fn is_duration(&self) -> bool {
        !matches!(self, Self::People | Self::Nights | Self::Thing(_))
    }

    /// The date `count` of these after `date`, or before it if `count` is negative.
    pub fn after(&self, count: i32, date: Date) -> Option<Date> {
        let span = match self {
            Self::Minutes => Span::new().try_days(count / (24 * 60)),
            Self::Hours => Span::new().try_days(count / 24),
            Self::Days | Self::Nights => Span::new().try_days(count),
            Self::Weeks => Span::new().try_weeks(count),
            Self::Months => Span::new().try_months(count),
            Self::Years => Span::new().try_years(count),
            Self::BusinessDays => {
                let is_working =
                    |day: &Date| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday);
                let days = date.series(Span::new().days(count.signum())).skip(1);
                return days.filter(is_working).take(count.unsigned_abs() as usize).last();
            }
            Self::People | Self::Thing(_) => return None,
        };
        date.checked_add(span.ok()?).ok()
    }
}

impl Currency {
    pub fn is_dollar(self) -> bool {
        matches!(
            self,
            Self::Usd | Self::Cad | Self::Aud | Self::Nzd | Self::Sgd | Self::Hkd | Self::Jmd
        )
    }
}

impl Money {
    pub fn comparable(self, other: Self) -> bool {
        let period =
            |money: Self| money.per.map(|per| if per == Per::Night { Per::Day } else { per });
        // A plain "$" is read as American, and may be any dollar.
        let is_plain = [self, other].iter().any(|it| it.currency == Some(Currency::Usd));
        let are_dollars =
            [self, other].iter().all(|it| it.currency.is_some_and(Currency::is_dollar));
        (is_plain && are_dollars || same_if_known(self.currency, other.currency) != Some(false))
            && same_if_known(period(self), period(other)) != Some(false)
    }

    pub fn units(self) -> f64 {
        self.cents as f64 / 100.0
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
        if self.bound == Bound::Except {
            // "Next week" may yet avoid a Monday.
            return agrees.map(|_| !self.value.covers(heard));
        }
        // A deadline of "Friday" is one Friday, and not any.
        if let (Value::Day(heard), Value::Day(wanted)) = (heard, &self.value)
            && let Some((heard, wanted)) = heard.dates().zip(wanted.dates())
        {
            match self.bound {
                Bound::OrEarlier => return Some(heard.0 <= wanted.1),
                Bound::OrLater => return Some(heard.1 >= wanted.0),
                Bound::Exactly | Bound::About | Bound::Except => {}
            }
        }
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
            Bound::Exactly | Bound::About | Bound::Except => agrees,
        }
    }
}

/// Whether any of `wishes` allows `heard`; `None` unless one does or all forbid it.
/// An exception overrules the rest.
pub fn any_allows<'a>(wishes: impl IntoIterator<Item = &'a Wish>, heard: &Value) -> Option<bool> {
    let kind = heard.kind();
    let (exceptions, choices): (Vec<&Wish>, Vec<_>) = (wishes.into_iter())
        .filter(|wish| wish.value.kind().is_like(&kind))
        .partition(|wish| wish.bound == Bound::Except);
    if exceptions.iter().any(|wish| wish.allows(heard) == Some(false)) {
        return Some(false);
    }
    let verdicts = if choices.is_empty() { exceptions } else { choices }.into_iter();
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
