use ghost_copilot::{Facts, FactsError, Goal, GoalError};
use jiff::civil::date;

fn goal(text: &str) -> Goal {
    Goal::parse(text, Some(date(2026, 12, 25))).expect("a goal")
}

#[test]
fn goals_are_shown_as_understood() {
    let cases = [
        ("dinner Friday at 8 for 4, budget $80", "Friday 25 Dec; 20:00; 4 people; at most $80"),
        (
            "dentist any weekday after 4pm, not Wednesday",
            "weekday; after 16:00; not Wednesday 30 Dec",
        ),
        ("doctor between 2 and 4pm on 12/30", "14:00 to 16:00; Wednesday 30 Dec"),
        (
            "house from Jan 5 to Jan 9, max 150/night",
            "Tuesday 5 Jan; until Saturday 9 Jan; at most 150 a night",
        ),
        ("they're asking $90, I want to pay $60, $70 tops", "at most $70; aiming for $60; now $90"),
        ("sell it, listed at €60, don't take less than 45", "at least €45; now €60"),
        ("lower my rent from 2000 to 1800", "aiming for 1800; now 2000"),
        (
            "renew for less than £500, AXA quoted £450, no fees",
            "at most £500; AXA at £450; no fees",
        ),
        (
            "scan, must be covered by insurance, DOB 9 May 1979",
            "must: covered by insurance; DOB on hand",
        ),
        ("\u{feff} TABLE FOR TWO TOMORROW\r\n", "2 people; tomorrow (Saturday)"),
    ];
    for (text, understood) in cases {
        let shown = goal(text).understood().join("; ");
        assert!(shown.ends_with(understood), "{text:?}: {shown}");
        assert_eq!(goal(text).doubts(), [""; 0], "{text}");
    }
}

#[test]
fn a_goal_is_things_to_get_to_ask_and_to_avoid() {
    use ghost_copilot::ItemKind::{Ask, Avoid, Get};
    let cases = [
        (
            "it broke on Sunday. get it fixed, no call-out fee, ask how long it takes and if parts are in",
            vec![
                (Get, "get it fixed"),
                (Avoid, "no call-out fee"),
                (Ask, "ask how long it takes"),
                (Ask, "if parts are in"),
            ],
        ),
        ("get a new kettle not a refund", vec![(Get, "get a new kettle"), (Avoid, "not a refund")]),
        ("take the call", vec![]),
    ];
    for (text, expected) in cases {
        let goal = goal(text);
        let items: Vec<_> =
            goal.agenda.items.iter().map(|it| (it.kind, it.text.as_str())).collect();
        assert_eq!(items, expected, "{text}");
        assert_eq!(goal.agenda.wishes, [], "{text}");
    }
}

#[test]
fn an_amount_that_a_shell_ate_is_a_doubt_and_no_limit() {
    for text in [
        "table for 4, budget 0",
        "table for 4, budget , name Li",
        "table for 4, max 5",
        "table for 4, budget",
    ] {
        assert!(goal(text).doubts()[0].contains("single quotes"), "{text}");
        assert!(!goal(text).understood().concat().contains("at most"), "{text}");
    }
}

#[test]
fn empty_and_endless_goals_are_refused() {
    assert_eq!(Goal::parse(" \n", None).unwrap_err(), GoalError::Empty);
    assert_eq!(Goal::parse(&"a".repeat(2001), None).unwrap_err(), GoalError::TooLong(2001));
}

#[test]
fn vocabulary_has_names_only() {
    let goal = goal("table at Chez Panisse on Friday, max $80, name Nguyen, account AB-99120");
    assert_eq!(goal.vocabulary(), ["Chez Panisse", "Nguyen"]);
}

#[test]
fn facts_errors_name_the_line() {
    let error = |text: &str| Facts::parse(text).unwrap_err();
    assert_eq!(
        error("\u{feff}# mine\r\n\r\nname = Li\r\naccount:\r\n"),
        FactsError::NoValue { line: 4 }
    );
    assert_eq!(error(": 12"), FactsError::NoLabel { line: 1 });
    assert_eq!(error(&"x".repeat(501)), FactsError::TooLong { line: 1 });
    assert_eq!(error("n\0a\0m\0e"), FactsError::NotText { line: 1 });
    assert_eq!(error(&"a: b\n".repeat(201)), FactsError::TooMany { line: 201 });
}

#[test]
fn debug_output_holds_no_values() {
    let facts = Facts::parse("account: 99120034\nI was born in Leeds").unwrap();
    let printed = format!("{facts:?} {:?}", goal("refund, account 99120034"));
    assert!(!printed.contains("99120034") && !printed.contains("Leeds"), "{printed}");
}

#[test]
fn a_promise_to_be_chased_brings_no_deadline_of_its_own() {
    let promise = ghost_copilot::without_days("I will email you the $90 quote by Friday");
    assert_eq!(promise, "I will email you the $90 quote");
}
