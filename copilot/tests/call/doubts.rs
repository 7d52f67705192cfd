//! Figures that may have been misheard: the hint, what settles them, the summary and the SMS.

use ghost_copilot::call::{Audience, Event, Input};
use ghost_copilot::{HintKind, Outcome, Summary};

use crate::stage::{Stage, marked};

const GOAL: &str = "book a boiler repair on Friday, max $200";
const ASK: &str = "Can you book me in for a boiler repair on Friday?";

fn requests(stage: &Stage) -> Vec<String> {
    let hints = stage.view().hints.into_iter();
    hints.filter(|hint| hint.kind == HintKind::ReadBack).map(|hint| hint.text).collect()
}

fn hear_again(stage: &mut Stage, text: &str) {
    let (text, doubtful) = marked(text);
    stage.tell(Input::HeardAgain { utterance: stage.last_utterance(), text, doubtful });
}

/// They have named a price that the recogniser was unsure of.
fn quoted() -> Stage {
    let mut stage = Stage::new(GOAL);
    stage.you(3, ASK).they(3, "We can do Friday, and the price is ~$150.");
    stage
}

fn close_deal(stage: &mut Stage) -> Summary {
    stage.you(2, "Yes, please book it.").they(2, "Great, you're booked.");
    let summary = stage.hang_up();
    assert_eq!(summary.outcome, Outcome::Agreed, "{summary:#?}");
    summary
}

fn sms(summary: &Summary) -> &str {
    summary.follow_up_sms.as_deref().unwrap()
}

#[test]
fn a_doubtful_price_is_queried_marked_and_kept_out_of_the_sms() {
    let mut stage = quoted();
    assert_eq!(requests(stage.wait(2)), ["not sure of $150 → ask them to repeat it"]);
    assert_eq!(stage.heard_by(Audience::You), ["Ask them to repeat that"]);
    let summary = close_deal(&mut stage);
    assert_eq!(
        (summary.terms.amount, &summary.doubtful[..]),
        (Some(150.0), &["amount".into()][..])
    );
    assert!(summary.figures[0].doubtful && summary.cautions[0].contains("amount"), "{summary:#?}");
    assert!(sms(&summary).contains("Friday") && !sms(&summary).contains("150"), "{summary:#?}");
}

#[test]
fn doubt_of_other_words_leaves_a_figure_alone() {
    let mut stage = Stage::new(GOAL);
    stage.you(3, ASK).they(3, "We can do Friday ~the 15th, and the ~price is $150.").wait(5);
    assert_eq!(requests(&stage), [""; 0]);
    let summary = close_deal(&mut stage);
    assert!(summary.doubtful.is_empty() && sms(&summary).contains("$150"), "{summary:#?}");
}

#[test]
fn only_a_clear_repetition_or_a_confirmed_read_back_settles_it() {
    let cases = [
        ("Sorry, how much was that?", "It's $150.", true),
        ("Sorry, how much was that?", "It's ~$150.", false),
        ("So that's $150?", "That's right.", true),
        ("Was that ~$150?", "Yes.", true),
        ("Did you say $150?", "Correct.", true),
        ("So that's $150?", "Sorry, the line is breaking up.", false),
        ("So that's $150?", "No, that's not right.", false),
        ("And that's on Friday?", "That's right.", false),
    ];
    for (yours, theirs, is_settled) in cases {
        let mut stage = quoted();
        stage.wait(1).you(2, yours).they(2, theirs).wait(6);
        assert_eq!(stage.call.doubts().is_empty(), is_settled, "{yours} {theirs}");
        assert_eq!(requests(&stage).len(), 1, "{yours} {theirs}");
        if is_settled {
            let summary = close_deal(&mut stage);
            assert!(summary.cautions.is_empty() && sms(&summary).contains("$150"), "{summary:#?}");
        }
    }
}

#[test]
fn a_repetition_that_differs_is_no_change_of_price() {
    let mut stage = quoted();
    stage.wait(4).you(2, "Sorry, how much was that?").they(2, "The price is $115.").wait(5);
    assert_eq!(stage.view().hints.len(), 1, "{:?}", stage.view().hints);
    let summary = close_deal(&mut stage);
    assert!(summary.doubtful.is_empty() && sms(&summary).contains("$115"), "{summary:#?}");
}

#[test]
fn their_echo_of_the_users_own_figure_is_no_doubt() {
    let mut stage = Stage::new(GOAL);
    stage.you(3, ASK).they(3, "We can do ~Friday, and the price is $150.").wait(5);
    assert_eq!((requests(&stage), stage.call.doubts()), (vec![], vec![]));
}

#[test]
fn a_warning_goes_first_and_the_doubt_follows_it() {
    let mut stage = Stage::new(GOAL);
    stage.you(3, ASK).they(3, "The price is ~$950.").wait(8);
    let kinds: Vec<_> = stage.view().hints.iter().map(|hint| hint.kind).collect();
    assert_eq!(
        (kinds, stage.hint_times()),
        (vec![HintKind::Price, HintKind::ReadBack], vec![6, 10])
    );
}

#[test]
fn a_doubt_waits_a_moment_for_the_second_hearing() {
    let cases = [
        (Some("The price is $150."), vec![]),
        (Some("The price is ~$150."), vec![7]),
        (Some("The price is $115."), vec![7]),
        (None, vec![9]),
    ];
    for (again, times) in cases {
        let mut stage = Stage::new(GOAL);
        hear_again(stage.you(3, ASK), ASK);
        stage.they(3, "The price is ~$150.").wait(1);
        again.into_iter().for_each(|text| hear_again(&mut stage, text));
        assert_eq!(stage.wait(5).hint_times(), times, "{again:?}");
        assert_eq!(stage.hang_up().doubts("amount"), !times.is_empty(), "{again:?}");
    }
}

#[test]
fn one_doubtful_group_puts_the_whole_reference_in_doubt() {
    for is_read_back in [false, true] {
        let mut stage = Stage::new(GOAL);
        stage.you(3, ASK).they(3, "We can do Friday, and the price is $150.");
        stage.you(2, "Yes, please book it.").they(3, "You're booked. Your reference is 4471.");
        stage.you(1, "Okay.").they(1, "~2093.").wait(5);
        assert_eq!(requests(&stage).len(), 1);
        if is_read_back {
            stage.you(3, "So the reference is 4471 2093?").they(1, "Yes, that's it.");
        }
        let summary = stage.hang_up();
        assert_eq!(summary.terms.reference.as_deref(), Some("44712093"));
        assert_eq!(summary.doubts("reference"), !is_read_back);
        assert_eq!(sms(&summary).contains("4471"), is_read_back);
    }
}

#[test]
fn a_figure_that_a_pause_split_keeps_its_doubt() {
    let mut stage = Stage::new(GOAL);
    stage.you(3, ASK).they(2, "We can do Friday and the price is").they(1, "~$150.").wait(5);
    assert_eq!(close_deal(&mut stage).doubtful, ["amount"]);
}

#[test]
fn a_doubtful_secret_gets_no_hint_and_stays_out_of_the_log() {
    let mut stage = Stage::new(GOAL);
    stage.you(2, "Which card number do you have?").they(6, "The card is ~4111 1111 1111 ~1111.");
    hear_again(&mut stage, "The card is ~4111 1111 ~1117 1111.");
    assert_eq!(requests(stage.wait(9)), [""; 0]);
    stage.hang_up();
    let log = serde_json::to_string(&stage.log).unwrap();
    assert!(!log.contains("4111") && !log.contains("1117"), "{log}");
    assert!(stage.log.iter().all(|record| !matches!(record.event, Event::Doubted { .. })));
}

#[test]
fn doubts_and_disputes_outlive_a_crash_and_are_not_raised_twice() {
    let mut disputed = Stage::new(GOAL);
    disputed.you(3, ASK).they(3, "We can do Friday, and the price is $115.");
    hear_again(&mut disputed, "We can do Friday, and the price is $150.");
    for mut stage in [quoted(), disputed] {
        let summary = close_deal(stage.wait(1).crash(1).wait(5));
        assert_eq!(requests(&stage).len(), 1);
        assert!(summary.doubts("amount") && !sms(&summary).contains("150"), "{summary:#?}");
    }
}

#[test]
fn a_bad_line_gets_only_so_many_requests() {
    let mut stage = Stage::new("ask about prices");
    for dollars in 20..30 {
        stage.they(2, &format!("That one costs ~${dollars}.")).wait(5);
        for _ in 0..4 {
            stage.you(1, "I see.").they(1, "Let me check.");
        }
    }
    assert_eq!(requests(&stage).len(), 5);
}

#[test]
fn a_doubtful_reference_is_nothing_to_keep() {
    let mut stage = quoted();
    stage.they(3, "Your reference is ~BD5953.");
    let summary = close_deal(&mut stage);
    assert_eq!(summary.terms.reference.as_deref(), Some("BD5953"));
    assert_eq!(summary.action_items.iter().find(|item| item.contains("BD5953")), None);
}

#[test]
fn a_missed_reference_is_whispered_too() {
    let mut stage = Stage::new(GOAL);
    stage.you(3, ASK).they(3, "Your reference is double said.").wait(5);
    assert_eq!(requests(&stage), ["missed the reference → ask them to repeat it"]);
    assert_eq!(stage.heard_by(Audience::You).len(), 1);
}
