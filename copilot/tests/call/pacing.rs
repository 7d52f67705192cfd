//! Silent by default: how often hints come, and which are dropped.

use std::time::Duration;

use ghost_copilot::Speaker;
use ghost_copilot::call::{Audience, Command, HintMode, Input, NoticeKind, Refusal, Settings};

use crate::stage::Stage;

const GOAL: &str = "book a table Friday 8pm, budget $80, name Okafor";

fn price(dollars: u32) -> String {
    format!("the price is {dollars} dollars")
}

#[test]
fn a_hint_waits_out_the_interval_and_a_newer_one_replaces_it() {
    let mut stage = Stage::new(GOAL);
    stage.they(2, "we only have Saturday").they(1, &price(95)).they(1, &price(120)).wait(10);
    assert_eq!(stage.hint_times(), [2, 6]);
    assert!(stage.view().hints[1].text.contains("120"));
}

#[test]
fn no_setting_shortens_the_interval_or_raises_the_cap() {
    let settings =
        Settings { min_hint_interval: Duration::ZERO, max_hints: 500, ..Settings::default() };
    let mut stage = Stage::with(GOAL, settings);
    for dollars in 100..400 {
        stage.they(1, &price(dollars));
    }
    let times = stage.hint_times();
    assert_eq!(times.len(), 40);
    assert!(times.windows(2).all(|pair| pair[1] - pair[0] >= 4), "{times:?}");
    assert_eq!(stage.notice_times(NoticeKind::HintCap), [times[39]]);
    assert_eq!(stage.command(Command::Hint), Err(Refusal::HintCap(40)));
}

#[test]
fn a_waiting_hint_is_dropped_once_the_user_has_dealt_with_it() {
    let mut stage = Stage::new(GOAL);
    stage.they(2, &price(95)).they(1, "what name is the booking under").you(1, "Okafor").wait(10);
    assert_eq!(stage.hint_times(), [2]);
}

#[test]
fn words_that_arrive_late_go_on_record_without_a_hint() {
    let mut stage = Stage::new(GOAL);
    let (began, ended) = (Duration::from_secs(1), Duration::from_secs(3));
    stage.wait(20).tell(Input::Heard {
        utterance: 1,
        speaker: Speaker::Them,
        text: price(95),
        began,
        ended,
    });
    assert_eq!((stage.view().turns.len(), stage.hint_times()), (1, vec![]));
}

#[test]
fn in_tap_mode_a_hint_comes_only_on_request_or_on_the_users_phrase() {
    let mut stage = Stage::with(GOAL, Settings { hint_mode: HintMode::Tap, ..Settings::default() });
    stage.they(2, &price(95)).wait(5);
    assert_eq!(stage.hint_times(), [0u64; 0]);

    let asked = stage.command(Command::Hint).unwrap().unwrap();
    assert!(asked.text.contains("95"), "{asked:?}");
    assert_eq!(stage.wait(1).command(Command::Hint), Ok(Some(asked)));

    stage.wait(5).you(1, "Hmm, let me think.").wait(2);
    assert_eq!(stage.hint_times(), [7, 14]);
    assert_eq!(stage.heard_by(Audience::You), [stage.view().hints[1].cue.as_str()]);
}

#[test]
fn the_model_is_asked_only_where_reflexes_are_silent_and_a_late_answer_is_dropped() {
    const PUZZLE: &str = "the chef has been rethinking the whole terrace arrangement lately";
    let answer = |turn| Input::ModelAnswered { turn, line: Some("ask for a table indoors".into()) };
    let timeout = Some(Duration::from_millis(2500));
    let mut stage = Stage::with(GOAL, Settings { model_timeout: timeout, ..Settings::default() });

    stage.they(2, &price(95)).wait(5).you(2, PUZZLE).they(2, PUZZLE);
    assert_eq!(stage.asked_model, [2]);
    stage.wait(3).tell(answer(2));
    assert_eq!(stage.hint_times(), [2]);

    stage.they(2, "our terrace heaters came from an old railway station").wait(1).tell(answer(3));
    assert_eq!(stage.hint_times(), [2, 17]);
}

#[test]
fn a_second_hearing_corrects_the_record_and_keeps_a_card_number_out_of_it() {
    let mut stage = Stage::new(GOAL);
    stage.they(2, "what is your card number").you(6, "for won won won");
    let text = "4111 1111 1111 1111".to_owned();
    stage.tell(Input::HeardAgain { utterance: stage.last_utterance(), text });
    assert_eq!(stage.view().turns[1].text, "[card number]");
    assert!(!serde_json::to_string(&stage.log).unwrap().contains("4111"));
}

#[test]
fn a_recovered_call_keeps_its_ledger_its_notes_and_its_limits() {
    let mut stage = Stage::with("fix the boiler", Settings { max_hints: 2, ..Settings::default() });
    stage.command(Command::Note("account number: 5521 8830".into())).unwrap();
    stage.they(2, "the callout is 60 dollars").you(1, "okay that works").wait(5).crash(20);
    stage.they(2, "so the callout is 70 dollars").wait(5).crash(1);
    stage
        .they(2, "can I have your account number")
        .wait(5)
        .crash(1)
        .they(2, "so the callout is 90 dollars");

    let hints = stage.view().hints;
    assert_eq!(hints.len(), 2, "{hints:?}");
    assert!(hints[0].text.contains("60") && hints[0].text.contains("70"), "{hints:?}");
    assert!(hints[1].text.contains("5521"), "{hints:?}");
    let gaps = stage.hang_up().gaps;
    assert_eq!(
        (gaps.len(), gaps[0].to_s, gaps[0].reason.as_str()),
        (3, 28.0, "the gateway was down")
    );
}
