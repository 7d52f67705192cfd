//! Days by their name.

use jiff::civil::Date;
use jiff::civil::Weekday::{self, Monday, Thursday};

use super::{Calendar, Match, plus};
use crate::english::figures::lexicon;
use crate::value::Day;

#[derive(Clone, Copy)]
enum Rule {
    /// A month and a day.
    Fixed(i8, i8),
    /// The nth weekday of a month, and the days after it.
    Nth(i8, Weekday, i8, i32),
    /// Days after Easter Sunday.
    Easter(i32),
    /// It follows the moon, or differs by country.
    Varies,
}

/// The longer name comes first. An apostrophe's "s" arrives as "is".
const HOLIDAYS: [(&str, Rule); 25] = [
    ("christmas|xmas eve", Rule::Fixed(12, 24)),
    ("christmas|xmas day, christmas|xmas", Rule::Fixed(12, 25)),
    ("boxing day, st|saint stephen is day, st|saint stephens day", Rule::Fixed(12, 26)),
    ("new year is eve, new years|year eve, hogmanay", Rule::Fixed(12, 31)),
    ("new year is day, new years|year day, new year is, new years", Rule::Fixed(1, 1)),
    ("australia|republic day", Rule::Fixed(1, 26)),
    ("valentine is day, valentines day, valentine is, valentines", Rule::Fixed(2, 14)),
    (
        "st|saint patrick|paddy is day, st|saint patricks|paddys day, paddy is day",
        Rule::Fixed(3, 17),
    ),
    ("anzac day", Rule::Fixed(4, 25)),
    ("juneteenth", Rule::Fixed(6, 19)),
    ("canada day", Rule::Fixed(7, 1)),
    ("halloween", Rule::Fixed(10, 31)),
    ("veterans|remembrance day, veteran is day", Rule::Fixed(11, 11)),
    ("mlk day, martin luther king day", Rule::Nth(3, Monday, 1, 0)),
    ("presidents day, president is day", Rule::Nth(3, Monday, 2, 0)),
    ("memorial day", Rule::Nth(-1, Monday, 5, 0)),
    ("labor day", Rule::Nth(1, Monday, 9, 0)),
    ("columbus day, canadian thanksgiving", Rule::Nth(2, Monday, 10, 0)),
    ("thanksgiving day, thanksgiving", Rule::Nth(4, Thursday, 11, 0)),
    ("black friday", Rule::Nth(4, Thursday, 11, 1)),
    ("cyber monday", Rule::Nth(4, Thursday, 11, 4)),
    ("good friday", Rule::Easter(-2)),
    ("easter monday", Rule::Easter(1)),
    ("easter sunday|day, easter", Rule::Easter(0)),
    (
        "diwali|holi|eid|hanukkah|passover|dussehra|pongal|onam, bank holiday monday, bank holiday,
        labour|independence|mothers|fathers day, mother|father is day",
        Rule::Varies,
    ),
];

impl Calendar<'_> {
    pub(super) fn holiday(self, at: usize) -> Match {
        let (rule, end) = self.holiday_name(at)?;
        let in_year = |year| match rule {
            Rule::Fixed(month, day) => Date::new(year, month, day).ok(),
            Rule::Nth(nth, weekday, month, after) => plus(
                Date::new(year, month, 1).ok()?.nth_weekday_of_month(nth, weekday).ok()?,
                after,
            ),
            Rule::Easter(after) => {
                let easter = computus::gregorian(year.into()).ok()?;
                plus(Date::new(year, easter.month as i8, easter.day as i8).ok()?, after)
            }
            Rule::Varies => None,
        };
        let nearest = |step: i16| {
            let today = self.today?;
            let dates = [today.year(), today.year() + step].into_iter().filter_map(in_year);
            dates.into_iter().find(|&date| if step > 0 { date >= today } else { date <= today })
        };
        let (date, previous) = (nearest(1), nearest(-1));
        let day = Day {
            month: date.map(Date::month),
            day_of_month: date.map(Date::day),
            previous: previous.zip(previous),
            spoken: self.text.raw(at..end).to_owned(),
            ..Day::on(date)
        };
        Some((Some(day).filter(|_| !matches!(rule, Rule::Varies)), end))
    }

    /// The index after a holiday that only describes something: "an Easter hamper".
    pub fn describing_holiday(self, at: usize) -> Option<usize> {
        let (_, end) = self.holiday_name(at)?;
        let text = self.text;
        let describes = text.is_content_after(end) && !lexicon::DAY_PART.has(text.at(end));
        (describes && !text.is_after(at, "on|by|until|before|after")
            || text.is_after(at, "merry|happy|lovely|good|great"))
        .then_some(end)
    }

    fn holiday_name(self, at: usize) -> Option<(Rule, usize)> {
        // "Sounds good Friday at three."
        let is_praise = self.text.at(at) == "good"
            && !self.text.is_name(at)
            && !self.text.is_after(at, "on|by|for|after|before|until|do");
        let named =
            HOLIDAYS.iter().find_map(|&(name, rule)| Some((rule, self.text.opens(at, name)?)));
        let new_year = self
            .text
            .opens(at, "the new year, new year")
            .filter(|_| self.text.is_after(at, "after|before|until"));
        named.filter(|_| !is_praise).or(new_year.map(|end| (Rule::Fixed(1, 1), end)))
    }
}
