use std::time::Duration;

use ghost_policy::*;

const USER: &str = "+12025550100";
const GATEWAY: &str = "+12025550101";
const CALLEE: &str = "+12025550102";

fn number(e164: &str) -> Number {
    Number::parse(e164, None).expect("an ordinary number")
}

fn dial(callee: &str, allowlist: &Allowlist, usage: &Usage) -> Result<Permit, Refusal> {
    let [user, callee, gateway] = &[USER, callee, GATEWAY].map(number);
    admit(Parties { user, callee, gateway }, allowlist, Limits { max_active: 2, daily: 3 }, usage)
}

fn ring(caller: &str, usage: &Usage, earlier: &[PastIncoming]) -> Result<Permit, Refusal> {
    admit_incoming(&number(USER), &number(GATEWAY), Some(caller), Limits::default(), usage, earlier)
}

#[test]
fn a_listed_callee_is_permitted_and_the_user_needs_no_entry() {
    let text = "\u{feff}+44 20 7946 0958;\r\n(202) 555-0102, ,";
    let allowlist = Allowlist::parse(text, crate::region("US")).unwrap();
    assert_eq!(allowlist.numbers().map(<[_]>::len), Some(2));
    let permit = dial(CALLEE, &allowlist, &Usage::default()).unwrap();
    assert_eq!((permit.user(), permit.callee()), (&number(USER), Some(&number(CALLEE))));
}

#[test]
fn the_allowlist_fails_closed() {
    let lists = ["", " , ", "+12025550103"].map(|text| Allowlist::parse(text, None).unwrap());
    for allowlist in lists.iter().chain([&Allowlist::default()]) {
        let refusal = dial(CALLEE, allowlist, &Usage::default()).unwrap_err();
        assert_eq!(refusal, Refusal::NotAllowed(number(CALLEE)));
    }
    for bad in ["*", "all", "+1202", "911", "+19005550102"] {
        let error = Allowlist::parse(&format!("{CALLEE},{bad}"), None).unwrap_err();
        assert!(error.to_string().starts_with("Entry 2 "), "{error}");
    }
}

#[test]
fn each_refusal_names_its_fix() {
    let usage = |active, callees: &[&str], started_in_last_day| Usage {
        active,
        active_callees: callees.iter().copied().map(number).collect(),
        started_in_last_day,
    };
    for (callee, usage, fix) in [
        (USER, usage(0, &[], 0), "user_number"),
        (GATEWAY, usage(0, &[], 0), "TWILIO_FROM_NUMBER"),
        (CALLEE, usage(1, &[CALLEE], 1), "before calling again"),
        (CALLEE, usage(2, &[], 2), "max_active_sessions"),
        (CALLEE, usage(0, &[], 3), "daily_session_limit"),
    ] {
        let refusal = dial(callee, &Allowlist::everyone(), &usage).unwrap_err().to_string();
        assert!(refusal.contains(fix) && !refusal.contains("555"), "{refusal}");
    }
    assert!(dial(CALLEE, &Allowlist::everyone(), &usage(1, &["+12025550103"], 2)).is_ok());
}

#[test]
fn calls_that_dial_nobody_meet_the_same_limits() {
    let start = |active, started_in_last_day| {
        admit_undialled(
            Limits::default(),
            &Usage { active, started_in_last_day, ..Usage::default() },
        )
    };
    assert_eq!(start(0, 19), Ok(()));
    assert_eq!(start(1, 1), Err(Refusal::TooManyActive(1)));
    assert_eq!(start(0, 20), Err(Refusal::DailyLimit(20)));
}

#[test]
fn an_incoming_call_rings_the_user_alone_whatever_their_daily_count() {
    let spent = Usage { started_in_last_day: 20, ..Usage::default() };
    let permit = ring("anonymous", &spent, &[]).unwrap();
    assert_eq!((permit.user(), permit.callee()), (&number(USER), None));
}

#[test]
fn an_incoming_call_cannot_loop_or_break_in() {
    let idle = Usage::default();
    assert_eq!(ring(GATEWAY, &idle, &[]).err(), Some(Refusal::GatewayNumber(number(GATEWAY))));
    assert_eq!(ring(USER, &idle, &[]).err(), Some(Refusal::OwnNumber(number(USER))));
    let busy = Usage { active: 1, ..idle };
    assert_eq!(ring(CALLEE, &busy, &[]).err(), Some(Refusal::TooManyActive(1)));
}

#[test]
fn a_flood_of_incoming_calls_is_capped_over_rolling_windows() {
    for (count, same_caller, minutes_ago, expected) in [
        (4, true, 1, None),
        (5, true, 59, Some(Refusal::CallerTooFrequent)),
        (5, true, 60, None),
        (14, false, 1, None),
        (15, false, 1, Some(Refusal::TooManyIncoming)),
        (49, false, 600, None),
        (50, false, 600, Some(Refusal::TooManyIncoming)),
        (50, false, 24 * 60, None),
    ] {
        let past = PastIncoming { same_caller, age: Duration::from_mins(minutes_ago) };
        assert_eq!(ring(CALLEE, &Usage::default(), &vec![past; count]).err(), expected, "{count}");
    }
}
