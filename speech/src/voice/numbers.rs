//! Numbers, amounts, times and dates as they are said.

use std::collections::BTreeMap;
use std::sync::LazyLock;

const UNITS: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const POWERS: [(u64, &str); 4] =
    [(1_000_000_000, "billion"), (1_000_000, "million"), (1_000, "thousand"), (100, "hundred")];
pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// A sign, then one and several of the unit, then several of its hundredth.
const CURRENCIES: [(char, &str, &str, &str); 5] = [
    ('$', "dollar", "dollars", "cents"),
    ('£', "pound", "pounds", "pence"),
    ('€', "euro", "euros", "cents"),
    ('₹', "rupee", "rupees", "paise"),
    ('¥', "yen", "yen", "sen"),
];

pub fn is_currency(sign: char) -> bool {
    CURRENCIES.iter().any(|currency| currency.0 == sign)
}

/// `1,250`, `3.5`, or a code such as `0042` or `48213`, which is read digit by digit.
pub fn number(text: &str) -> Option<String> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let value = integer(whole).filter(|_| fraction.bytes().all(|byte| byte.is_ascii_digit()))?;
    if !fraction.is_empty() {
        return Some(format!("{} point {}", cardinal(value), digits(fraction)));
    }
    let is_long = whole.len() > 4 && !whole.contains(',') && value % 1000 != 0;
    let is_code = is_long || (whole.len() > 1 && whole.starts_with('0'));
    Some(if is_code { digits(whole) } else { cardinal(value) })
}

/// `$79.99`, `80€` or `$5k`. A `scale` such as `million` goes before the unit.
pub fn money(text: &str, scale: Option<&str>) -> Option<String> {
    let (sign, one, several, hundredths) = CURRENCIES
        .into_iter()
        .find(|(sign, ..)| text.starts_with(*sign) || text.ends_with(*sign))?;
    let amount = text.trim_matches(sign);
    if let Some(thousands) = amount.strip_suffix(['k', 'K']) {
        return Some(format!("{} thousand {several}", number(thousands)?));
    }
    let (whole, cents) = amount.split_once('.').unwrap_or((amount, "00"));
    if scale.is_some() || cents.len() > 2 {
        return Some(format!("{} {} {several}", number(amount)?, scale.unwrap_or_default()));
    }
    Some(match (integer(whole)?, integer(&format!("{cents:0<2}"))?) {
        (1, 0) => format!("one {one}"),
        (whole, 0) => format!("{} {several}", cardinal(whole)),
        (0, cents) => format!("{} {hundredths}", cardinal(cents)),
        (whole, cents) => {
            let unit = if whole == 1 { one } else { several };
            format!("{} {unit} and {} {hundredths}", cardinal(whole), cardinal(cents))
        }
    })
}

/// `19:30` is said as half of the world writes it and nearly all of it speaks: seven thirty P M.
pub fn time(text: &str, half_follows: bool) -> Option<String> {
    let (hour, minute) = text.split_once(':').filter(|(_, minute)| minute.len() == 2)?;
    let (padded, hour, minute) = (hour.starts_with('0'), integer(hour)?, integer(minute)?);
    let half = match hour {
        _ if hour > 23 || minute > 59 => return None,
        _ if half_follows => "",
        13.. => " P M",
        _ if padded => " A M",
        _ if minute == 0 => " o'clock",
        _ => "",
    };
    let minute = if minute == 0 { String::new() } else { format!(" {}", pair(minute)) };
    Some(format!("{}{minute}{half}", cardinal((hour + 11) % 12 + 1)))
}

/// `2026-03-05`.
pub fn date(text: &str) -> Option<String> {
    let [y, month, d] = text.split('-').collect::<Vec<_>>()[..] else { return None };
    let month = MONTHS.get(usize::try_from(integer(month)?).ok()?.checked_sub(1)?)?;
    Some(format!("{month} {} , {}", day(d)?, year(y)?))
}

/// The `5` of `March 5`.
pub fn day(text: &str) -> Option<String> {
    integer(text).filter(|day| (1..=31).contains(day)).map(nth)
}

pub fn year(text: &str) -> Option<String> {
    let year = integer(text).filter(|year| text.len() == 4 && (1900..2100).contains(year))?;
    Some(match (year / 100, year % 100) {
        (20, 0..10) | (_, 0) => cardinal(year),
        (century, rest) => format!("{} {}", cardinal(century), pair(rest)),
    })
}

/// `21st`.
pub fn ordinal(text: &str) -> Option<String> {
    let text = text.to_ascii_lowercase();
    ["st", "nd", "rd", "th"].iter().find_map(|ending| integer(text.strip_suffix(ending)?)).map(nth)
}

pub fn digits(text: &str) -> String {
    let names = text.chars().filter_map(|digit| Some(UNITS[digit.to_digit(10)? as usize]));
    names.collect::<Vec<_>>().join(" ")
}

/// 5 for `five` or `fifth`, and so for every number that is one word below a hundred.
pub fn number_named(word: &str) -> Option<u64> {
    static NAMES: LazyLock<BTreeMap<String, u64>> = LazyLock::new(|| {
        let values = (0..20).chain((20..100).step_by(10));
        values.flat_map(|value| [(cardinal(value), value), (nth(value), value)]).collect()
    });
    NAMES.get(word).copied()
}

/// Up to twelve digits, with or without commas between the thousands.
fn integer(text: &str) -> Option<u64> {
    let plain = text.replace(',', "");
    let grouped = text.split(',').skip(1).all(|group| group.len() == 3);
    let valid = grouped && plain.len() <= 12 && plain.bytes().all(|byte| byte.is_ascii_digit());
    plain.parse().ok().filter(|_| valid)
}

fn cardinal(value: u64) -> String {
    let (head, rest) = match POWERS.into_iter().find(|&(power, _)| value >= power) {
        Some((power, name)) => (format!("{} {name}", cardinal(value / power)), value % power),
        None if value >= 20 => (TENS[value as usize / 10 - 2].to_owned(), value % 10),
        None => (UNITS[value as usize].to_owned(), 0),
    };
    if rest == 0 { head } else { format!("{head} {}", cardinal(rest)) }
}

/// The last two digits of a time or a year.
fn pair(value: u64) -> String {
    if value < 10 { format!("oh {}", cardinal(value)) } else { cardinal(value) }
}

fn nth(value: u64) -> String {
    const ENDINGS: [(&str, &str); 7] = [
        ("one", "first"),
        ("two", "second"),
        ("three", "third"),
        ("ve", "fth"),
        ("eight", "eighth"),
        ("nine", "ninth"),
        ("ty", "tieth"),
    ];
    let words = cardinal(value);
    let irregular = |(from, to)| Some(format!("{}{to}", words.strip_suffix(from)?));
    ENDINGS.into_iter().find_map(irregular).unwrap_or_else(|| format!("{words}th"))
}
