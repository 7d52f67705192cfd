use ghost_policy::split_leading_number;
use proptest::prelude::*;

use crate::{region, seeded};

/// A `|` marks where the number ends. A line without one is all goal.
#[track_caller]
fn check(code: &str, lines: &[&str]) {
    for line in lines {
        let text = line.replace('|', "");
        let expected = line.split_once('|').map(|(number, goal)| (number, goal.trim()));
        assert_eq!(split_leading_number(&text, region(code)), expected);
    }
}

#[test]
fn the_number_ends_where_it_is_whole() {
    check(
        "GB",
        &[
            "+1 (202) 555-0102| book a table",
            "020 7946 0958| 2 tickets for Friday",
            "+12025550102| 20 chairs",
            "+1 202 555 0102| 7:30 table for two",
            "+ 1 202 - 555 - 0102| book",
            "tel:+12025550102| book",
            "\u{202a}+1\u{a0}202\u{a0}555\u{a0}0102\u{202c}| book",
            "＋１ ２０２ ５５５ ０１０２| book",
            "+12025550102|",
            "+12025550102| extend my lease",
            "+12025550102| x-ray at 3",
        ],
    );
}

#[test]
fn a_count_is_not_added_to_a_number_of_open_length() {
    check("DE", &["030 23125 100| 2 tickets", "+493023125100| 12 chairs", "030 231 251 00| book"]);
}

#[test]
fn punctuation_between_the_two_is_dropped() {
    for text in ["+12025550102, book", "+12025550102: book", " +12025550102 — book\n"] {
        assert_eq!(split_leading_number(text, None), Some(("+12025550102", "book")));
    }
}

#[test]
fn a_wrong_or_barred_number_still_splits() {
    check(
        "US",
        &[
            "911| help",
            "9 1 1| help",
            "911| 2 people hurt",
            "411| find a plumber",
            "+1202| book",
            "555-0102| book",
            "202 555 010| book",
            "+1202555O102| book",
            "1-800-555-CALL| order roses",
            "1 900 555 0102| 2 tickets",
            "+1 202 555 0102 ext. 12| book",
            "202-555-0102x12| book",
        ],
    );
    check("", &["020 7946 0958| book", "999| help"]);
}

#[test]
fn a_goal_may_open_with_a_figure() {
    let goals = [
        "",
        "book a table",
        "2 tickets for Friday",
        "2-bedroom flat viewing",
        "100 business cards",
        "2019 Civic service",
        "19:30 table for two",
        "2027-01-15 move my flight",
        "129.99 refund",
        "$80 a month at most",
        "1,500 deposit back",
    ];
    for code in ["", "US", "GB"] {
        check(code, &goals);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_parts_are_the_two_ends_of_the_text(text in "[+0-9０-９ ()x,\u{a0}\u{200e}-]{0,16}\\PC{0,8}") {
        if let Some((number, goal)) = split_leading_number(&text, region("US")) {
            prop_assert!(text.trim().starts_with(number) && text.trim().ends_with(goal));
            prop_assert!(number.len() + goal.len() <= text.len());
        }
    }
}
