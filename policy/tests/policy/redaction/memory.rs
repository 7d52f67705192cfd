//! What a redactor holds, hands back and remembers.

use ghost_policy::{Redactor, Released, is_secret_label, redact_transcript, redact_typed};
use proptest::prelude::*;

use super::cases::play;

#[test]
fn harmless_digits_come_back_once_the_talk_moves_on() {
    let mut call = Redactor::default();
    assert_eq!(call.redact("It's 5520 1947"), "It's [digits]");
    call.redact("Mm-hmm.");
    assert_eq!(call.take_released(), []);
    call.redact("Good, that's the booking reference.");
    assert_eq!(call.take_released(), [Released { turns_ago: 2, text: "It's 5520 1947".into() }]);
    assert_eq!(call.finish(), []);
}

#[test]
fn prices_years_references_and_phone_numbers_are_never_held() {
    for text in ["$4500", "4,500", "forty five hundred", "2027", "415 555 0147", "Reference 5520"] {
        assert_eq!(Redactor::default().redact(text), text);
    }
}

#[test]
fn a_second_hearing_replaces_a_held_turn() {
    let mut call = Redactor::default();
    call.redact("5520 1947");
    call.redact("Okay.");
    assert_eq!(call.redact_again(1, "5520 1948"), "[digits]");
    assert_eq!(call.finish(), [Released { turns_ago: 1, text: "5520 1948".into() }]);
}

#[test]
fn a_request_counts_when_only_the_second_hearing_has_it() {
    let mut call = Redactor::default();
    call.redact("what is your past word");
    call.redact_again(0, "what is your password");
    assert_eq!(call.redact("marmalade"), "[password]");
}

#[test]
fn a_withheld_value_is_masked_however_it_is_said() {
    let mut call = Redactor::default();
    call.withhold("Juniper42");
    call.withhold("7731");
    for said in [
        "JUNIPER42",
        "juniper 42",
        "Juniper forty-two",
        "juniper four two",
        "J-U-N-I-P-E-R 4 2",
        "J as in jam, U, N, I, P, E, R, then four two",
        "juliet uniform november india papa echo romeo",
        "juniper",
        "double seven three one",
        "seventy-seven thirty-one",
    ] {
        assert_eq!(call.redact(&format!("We have {said} here.")), "We have [secret] here.");
    }
    assert_eq!(call.redact("It's $7731 for 42 junipers."), "It's $7731 for 42 junipers.");
}

#[test]
fn a_hint_loses_a_labelled_value_even_with_a_slip() {
    let mut call = Redactor::default();
    call.withhold_as("account number", "5501-9283");
    assert_eq!(
        call.scrub("Say 55019283.\r\nThey read 5501 9288, ending 9283.\n"),
        "Say [account number].\r\nThey read [account number], ending 9283.\n"
    );
}

#[test]
fn debug_output_has_no_values() {
    let typed = redact_typed("password: Juniper42");
    let mut call = Redactor::default();
    call.withhold(&typed.secrets[0].value);
    call.redact("5520 1947");
    let printed = format!("{typed:?} {call:?}").to_lowercase();
    assert!(!printed.contains("juniper") && !printed.contains("5520"), "{printed}");
}

#[test]
fn a_facts_file_saved_on_windows_keeps_its_form() {
    let typed = redact_typed("\u{feff}PIN:\u{a0}7731 \r\nname: Zoë\r\npassword: héron\r\n");
    assert_eq!(
        typed.text,
        "\u{feff}PIN:\u{a0}[security code] \r\nname: Zoë\r\npassword: [password]\r\n"
    );
    let found: Vec<_> = typed.secrets.iter().map(|it| (&*it.label, &*it.value)).collect();
    assert_eq!(found, [("PIN", "7731"), ("password", "héron")]);
}

#[test]
fn a_label_is_secret_by_its_whole_words() {
    for label in ["Password", "wifi_password", "PIN", "passport", "security answer", "cardNumber"] {
        assert!(is_secret_label(label), "{label}");
    }
    for label in ["", "passenger", "shipping", "account number", "card last four", "zip code"] {
        assert!(!is_secret_label(label), "{label}");
    }
}

#[test]
fn a_stored_call_is_read_with_hindsight() {
    assert_eq!(
        redact_transcript(&["Is it marmalade?", "Yes, my password is marmalade."]),
        ["Is it [password]?", "Yes, my password is [password]."]
    );
    assert_eq!(
        redact_transcript(&["[card number]", "And the code?", "604", "Your reference is 552019."]),
        ["[card number]", "And the code?", "[security code]", "Your reference is 552019."]
    );
}

/// Turns made of the pieces that the rules look for, and of anything else.
fn call() -> impl Strategy<Value = Vec<String>> {
    const TURN: &str = "((password|my PIN|card number|is|on the back|reference|passport|sort code|\
        code|expiry|double|oh|forty|hundred|March|as in|a|B|'s|heron|\\[digits\\]|\\[card number\\]|\
        [0-9]{1,4}|\\PC{1,2})( | |, |\\. |\\? |: |/|-|\n|)){0,10}";
    prop::collection::vec(TURN, 0..8)
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_group_of_a_card_is_ever_shown(
        card in "4[0-9]{15}",
        size in prop::sample::select(vec![4, 8, 12]),
        between in prop::collection::vec("Mm-hmm\\.|Yes\\.|Go on\\.|Sorry, one second\\.", 0..3),
        is_echoed: bool,
    ) {
        let mut turns = Vec::new();
        for start in (0..card.len()).step_by(size) {
            let group = card[start..card.len().min(start + size)].to_owned();
            turns.extend(std::iter::repeat_n(group, 1 + usize::from(is_echoed)));
            turns.extend(between.clone());
        }
        let (shown, _) = play(&turns);
        prop_assert!(shown.iter().all(|(_, text)| !text.contains(char::is_numeric)), "{shown:?}");
    }

    #[test]
    fn redacting_a_transcript_twice_changes_nothing(turns in call()) {
        let once = redact_transcript(&turns.iter().map(String::as_str).collect::<Vec<_>>());
        let twice = redact_transcript(&once.iter().map(String::as_str).collect::<Vec<_>>());
        prop_assert_eq!(once, twice);
    }

    #[test]
    fn nothing_said_before_lets_a_card_through(turns in call(), turns_ago in 0..9_usize) {
        let mut call = Redactor::default();
        for turn in &turns {
            redact_typed(turn).secrets.iter().for_each(|secret| call.withhold(&secret.value));
            call.redact(turn);
            call.redact_again(turns_ago, turn);
        }
        prop_assert!(!call.redact("It is 5105 1051 0510 5100").contains(char::is_numeric));
    }
}
