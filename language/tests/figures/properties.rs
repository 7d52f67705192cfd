//! What holds for any input, and what figures are used for once read.

use ghost_language::english::Text;
use ghost_language::english::figures::{self, Context};
use ghost_language::value::{Value, Wish, any_allows};
use jiff::civil::{Date, date};
use proptest::prelude::*;

use crate::context;

/// Scraps of the tables, so that random text keeps hitting the grammar's rules.
fn scraps() -> Vec<String> {
    let tables = [
        include_str!("days.txt"),
        include_str!("times.txt"),
        include_str!("money.txt"),
        include_str!("codes.txt"),
        include_str!("counts.txt"),
        include_str!("goals.txt"),
    ];
    let rows = tables.into_iter().flat_map(str::lines).filter_map(|row| row.split_once(" =>"));
    let extremes = ["999999999", "1999", "99th", "0", "billion", "İ", "é9", "9é", "1:é", "-", "٣"];
    let scraps = rows.flat_map(|(row, _)| {
        let words: Vec<_> = row.split(' ').collect();
        (1..=3).flat_map(|length| words.chunks(length).map(|it| it.join(" "))).collect::<Vec<_>>()
    });
    scraps.chain(extremes.into_iter().cycle().take(600).map(str::to_owned)).collect()
}

fn assert_in_order(source: &str, context: &Context) {
    let text = Text::new(source);
    let mut end = 0;
    for figure in figures::find(&text, context) {
        assert!(end <= figure.words.start && figure.words.start < figure.words.end, "{source}");
        end = figure.words.end;
        if let Value::Time(clock) = figure.value {
            assert!(clock.from <= clock.to && clock.to < 24 * 60, "{source}");
        }
        figure.total();
        context.today.and_then(|today| figure.value.due(today));
    }
    assert!(end <= text.words.len(), "{source}");
    figures::code_group(&text);
}

proptest! {
    #[test]
    fn figures_never_overlap_or_panic(
        words in prop::collection::vec(prop::sample::select(scraps()), 0..20),
        noise in "\\PC{0,40}",
        today in prop::sample::select(vec![None, Some(date(2028, 2, 29)), Some(Date::MIN), Some(Date::MAX)]),
        settings in prop::sample::select(vec!["", "goal scheduling", "price=1500 asked=price", "asked=code"]),
    ) {
        let context = Context { today, day: today, ..context(settings) };
        assert_in_order(&words.join(" "), &context);
        assert_in_order(&noise, &context);
    }

    #[test]
    fn a_written_sum_is_read_to_the_cent(cents in 1..99_999_999_999_i64) {
        let value = only(&format!("That is ${}.{:02} today", cents / 100, cents % 100), "");
        prop_assert_eq!(value.money().map(|money| money.cents), Some(cents));
    }
}

fn only(words: &str, settings: &str) -> Value {
    figures::find(&Text::new(words), &context(settings)).remove(0).value
}

#[test]
fn days_and_durations_fall_due() {
    let today = date(2027, 3, 10);
    for (words, due) in [
        ("next week", Some(date(2027, 3, 21))),
        ("a thirty day notice", Some(date(2027, 4, 9))),
        ("it takes 72 hours", Some(date(2027, 3, 13))),
        ("give it twenty minutes", Some(today)),
        ("three working days' notice", Some(date(2027, 3, 15))),
        ("weekdays", None),
        ("two nights", None),
    ] {
        assert_eq!(only(words, "").due(today), due, "{words}");
    }
}

#[test]
fn a_day_can_look_back() {
    for (words, past) in [
        ("Friday", date(2027, 3, 5)),
        ("the 20th", date(2027, 2, 20)),
        ("January 4th", date(2027, 1, 4)),
        ("Christmas", date(2026, 12, 25)),
    ] {
        let Value::Day(day) = only(words, "") else { panic!("{words} is a day") };
        assert_eq!(day.in_the_past(date(2027, 3, 10)).date, Some(past), "{words}");
    }
}

#[test]
fn a_goal_allows_the_days_that_it_names() {
    for (goal, heard, is_allowed) in [
        ("the week of April 12", "Thursday, April 15th", true),
        ("the week of April 12", "April 19th", false),
        ("next week but not Monday", "Tuesday the 16th", true),
        ("next week but not Monday", "Monday the 15th", false),
        ("not Monday", "Friday", true),
        ("by Friday", "tomorrow", true),
        ("by Friday", "two weeks from tomorrow", false),
        ("by Friday", "a week on Friday", false),
        ("by Friday", "3 to 5 business days", false),
        ("weekdays", "Saturday", false),
    ] {
        let wishes = figures::find(&Text::new(goal), &context("goal"));
        let wishes: Vec<_> =
            wishes.into_iter().map(|it| Wish { value: it.value, bound: it.bound }).collect();
        assert_eq!(any_allows(&wishes, &only(heard, "")), Some(is_allowed), "{goal}: {heard}");
    }
}

#[test]
fn instalments_add_up() {
    let found = figures::find(&Text::new("three payments of $33.50"), &context(""));
    assert_eq!(found[0].total().map(|total| total.cents), Some(10_050));
}

#[test]
fn a_turn_may_be_one_group_of_a_code() {
    for (words, group) in [
        ("73", Some("73")),
        ("and then double four", Some("44")),
        ("Two. S for sugar. Eight.", Some("2S8")),
        ("6 1 2, sorry, 6 2 1", Some("621")),
        ("two people", None),
        ("Okay.", None),
    ] {
        assert_eq!(figures::code_group(&Text::new(words)).as_deref(), group, "{words}");
    }
}

#[test]
fn a_plain_dollar_compares_with_any_dollar() {
    let compares = |a, b| only(a, "").agrees(&only(b, "")).is_some();
    assert!(compares("$90", "A$95"));
    assert!(!compares("NZ$90", "A$95"));
    assert!(!compares("$90", "£95"));
}
