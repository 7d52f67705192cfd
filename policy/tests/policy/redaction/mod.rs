mod cases;
mod memory;

use ghost_policy::{Redactor, redact};
use proptest::prelude::*;

/// Plays the turns of one call. `{card:…}`, `{expiry:…}`, `{code:…}` and `{id:…}` mark what must
/// be replaced; everything else must survive.
#[track_caller]
fn check(turns: &[&str]) {
    let mut redactor = Redactor::default();
    for turn in turns {
        let (mut said, mut expected) = (String::new(), String::new());
        for (index, part) in turn.split(['{', '}']).enumerate() {
            let (text, kept) = match part.split_once(':').filter(|_| index % 2 == 1) {
                Some(("card", text)) => (text, "[card number]"),
                Some(("expiry", text)) => (text, "[expiry date]"),
                Some(("code", text)) => (text, "[security code]"),
                Some((_, text)) => (text, "[ID number]"),
                None => (part, part),
            };
            said += text;
            expected += kept;
        }
        assert_eq!(redactor.redact(&said), expected, "in {turns:?}");
    }
}

#[track_caller]
fn check_each(utterances: &[&str]) {
    utterances.iter().for_each(|utterance| check(&[utterance]));
}

#[test]
fn a_whole_card_number_needs_no_cue() {
    check_each(&[
        "Use {card:4111111111111111} please.",
        "It's {card:5555-5555-5555-4444}.",
        "{card:3782 822463 10005}",
        "{card:4111, 1111, uh, 1111. 1111}, expiry {expiry:12/28}",
        "{card:4111 1111 1111 1111 12 28}",
        "{card:4111 1111 1111 1111} {expiry:12/28}",
        "Misheard as {card:4111 1111 1171 1111}",
        "{card:four one one one, one one one one, double one double one, triple one one}",
        "{card:forty-two forty-two 4242 forty two forty two four two four two}",
        "{card:four oh one two double eight double eight 8888 eighteen eighty-one}",
        "{card:four thousand, 0566 5566 5556}",
        "Put {card:４１１１ １１１１ １１１１ １１１１} on it",
        "{card:202 555 0102, 4111 1111 1111 1111}",
        "visa {card:no4111111111111111}",
        "For account number 7, use {card:4111 1111 1111 1111}",
    ]);
}

#[test]
fn a_card_number_is_followed_across_turns() {
    check(&[
        "That's $84.50. Can I take the long number on the card for this order?",
        "One second, let me find it.",
        "Take your time.",
        "Okay, {card:four one one one}",
        "{card:4111}, yes.",
        "{card:double one}",
        "{card:eleven}",
        "Then {card:1111 1111}.",
        "And the expiry?",
        "{expiry:Twelve twenty-eight}.",
        "And the three digits on the back of the card?",
        "{code:Seven oh nine}.",
        "Thanks. Your confirmation number is 482913.",
    ]);
}

#[test]
fn several_things_can_be_asked_for_at_once() {
    check(&[
        "I need the card number, the expiry date and the CVV.",
        "{card:5555 5555}",
        "{card:5555 4444}",
        "{expiry:04/29}",
        "{code:321}",
    ]);
}

#[test]
fn a_security_code_follows_its_cue() {
    check_each(&["The security code is {code:123}.", "CVC {code:4 8 2 1}", "My PIN's {code:0042}"]);
    check(&["What's the CVV?", "Hang on.", "It's {code:nine double two} I think."]);
    check(&["The code on the back is", "{code:one}", "{code:two three}"]);
}

#[test]
fn a_short_figure_after_a_card_is_its_code_however_it_was_asked_for() {
    for question in ["And the last three digits?", "And the code?", "And the little number?"] {
        check(&[
            "{card:4111 1111 1111 1111}",
            "Expiry?",
            "{expiry:09/28}",
            "And the name on it?",
            "R Okafor",
            question,
            "{code:seven three seven}",
            "Lovely. That's 450 in total, for room 212.",
        ]);
    }
    check_each(&[
        "It's {card:4111 1111 1111 1111}, expiry {expiry:09/28}, {code:737}",
        "{card:4111 1111 1111 1111} expires {expiry:oh nine twenty eight, seven three seven}",
        "From the signature strip it's {code:737}",
        "My pass expires in room 212",
    ]);
}

#[test]
fn national_ids_are_known_by_shape_or_by_cue() {
    check_each(&[
        "It's {id:078-05-1120}.",
        "That is {id:QQ 12 34 56 C}, yes",
        "{id:qq123456c}",
        "My social is {id:078051120}",
        "Passport number {id:X1234567}",
    ]);
    check(&["The last four of your Social Security number?", "Sure, {id:one one two oh}."]);
    check(&["Your National Insurance number?", "{id:Q Q twelve thirty-four fifty-six C}"]);
}

#[test]
fn ordinary_figures_survive() {
    check_each(&[
        "It comes to $1,249.99, or 104.17 a month over 12 months.",
        "Call 202-555-0102 or +44 20 7946 0958.",
        "Ring two oh two five five five oh one oh two.",
        "We have 6:30, 7:00, 7:30 on 2027-01-15 or 01/16/2027.",
        "We have 630, 700, 730, 800, 830 free.",
        "Your account number is 5021 4478 9012 3345.",
        "The confirmation number is 482-91-3307.",
        "Your reference is AB123456C.",
        "Your member ID number is 88213.",
        "The card ending in 4242 was charged 120.",
        "Your Social Security payment is 1450.",
        "Oh, it is 123456 a month.",
    ]);
}

#[test]
fn ordinary_figures_survive_while_a_secret_is_expected() {
    check(&[
        "What's your card number?",
        "Is it still $120, or 135 dollars, for 2 nights from March 15, 2027?",
        "Can you call me back on 202 555 0102 if we're cut off?",
        "Of course. It's 129.99 in all.",
        "{card:4111 1111}",
    ]);
    check(&["What's the card number?", "I'll pay later.", "Your account number, then?", "88213"]);
}

#[test]
fn talk_of_a_card_does_not_cost_the_call_its_figures() {
    check(&["I'll need a card number to hold it.", "How much?", "It's 150 for the room."]);
    check(&["Do I need my PIN?", "No. The fee is 250, and you're booked under 48213."]);
    check(&["I lost my card, the card is blue.", "The branch is at 1200 Main Street."]);
    check(&["What's the CVV?", "{code:123}", "Done. That was 450 in total."]);
}

#[test]
fn a_harmless_question_vouches_for_its_answer_alone() {
    check(&["Your account number?", "One moment.", "5021 4478 9012 3345", "{id:078-05-1120}"]);
    check(&["Your account number?", "{card:4111 1111 1111 1111}"]);
    check(&["Order number 88213, and I'm {id:078-05-1120}."]);
}

#[test]
fn an_answer_may_come_inside_a_sentence() {
    check(&["Card number?", "Okay, I have my wallet here, it starts with {card:4111}."]);
    check(&["The security code is {code:123} and what was the total again?"]);
    check(&["And your CVV?", "Let me turn it over. Looks like {code:482}."]);
}

#[test]
fn a_request_lapses() {
    check(&["CVV?", "{code:123}", "Thanks.", "Anything else?", "We're at 450 now."]);
    let unanswered = [&["What's the card number?"][..], &["No."; 50], &["1821"]].concat();
    check(&unanswered);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn text_without_a_cue_or_a_long_figure_is_untouched(text in "[^0-9a-zA-Z]{0,8}[0-9]{0,8}\\PC{0,3}") {
        prop_assert_eq!(redact(&text), text);
    }

    #[test]
    fn no_grouping_lets_a_requested_card_through(
        groups in prop::collection::vec("[0-9]{1,4}", 4..8),
        gap in "( |-|, |\\. |\\.| um )",
    ) {
        let redacted = redact(&format!("My card number is {}", groups.join(&gap)));
        prop_assert_eq!(redacted, "My card number is [card number]");
    }
}
