//! Silent by default: how often hints come, and which are dropped.

use std::time::Duration;

use ghost_copilot::call::{
    Audience, Command, HintMode, Input, NoticeKind, Refusal, Settings, Side,
};
use ghost_copilot::{Outcome, Speaker};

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
        doubtful: Vec::new(),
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
fn a_second_hearing_corrects_the_record_and_keeps_a_card_number_out_of_it() {
    let mut stage = Stage::new(GOAL);
    stage.they(2, "what is your card number").you(6, "for won won won");
    let text = "4111 1111 1111 1111".to_owned();
    stage.tell(Input::HeardAgain { utterance: stage.last_utterance(), text, doubtful: Vec::new() });
    assert_eq!(stage.view().turns[1].text, "[card number]");
    assert!(!serde_json::to_string(&stage.log).unwrap().contains("4111"));
}

fn hear_again(stage: &mut Stage, text: &str) {
    stage.tell(Input::HeardAgain {
        utterance: stage.last_utterance(),
        text: text.to_owned(),
        doubtful: Vec::new(),
    });
}

#[test]
fn a_request_for_a_card_counts_when_only_the_second_hearing_has_it() {
    let mut stage = Stage::new(GOAL);
    hear_again(stage.they(2, "what is the car"), "what is the card number");
    assert_eq!(stage.you(2, "four one one one").view().turns[1].text, "[card number]");
}

#[test]
fn a_warning_that_only_the_second_hearing_finds_is_given_and_whispered_once() {
    let mut stage = Stage::new("a table on Friday");
    hear_again(stage.they(2, "we have some day care").wait(2), "we only have Sunday");
    hear_again(stage.wait(5), "We only have Sunday.");
    assert_eq!(stage.wait(5).hint_times(), [4]);
    assert_eq!(stage.heard_by(Audience::You), ["Ask for Friday"]);
}

#[test]
fn a_doubt_about_a_figure_is_whispered() {
    let mut stage = Stage::new("repair, max $80");
    hear_again(stage.they(2, "it will be $15").wait(2), "it will be $150");
    assert_eq!(stage.wait(5).view().hints[0].text, "that was $15 or $150 → ask them to repeat it");
    assert_eq!(stage.heard_by(Audience::You).len(), 1);
}

#[test]
fn a_waiting_whisper_is_dropped_when_the_second_hearing_takes_it_back() {
    let mut stage = Stage::new("a table on Friday");
    stage.tell(Input::Talking { side: Side::You, talking: true });
    hear_again(stage.they(2, "we only have Sunday").wait(1), "we also have some tea");
    stage.tell(Input::Talking { side: Side::You, talking: false }).wait(5);
    assert_eq!(stage.hint_times(), [2]);
    assert_eq!(stage.heard_by(Audience::You), [""; 0]);
}

#[test]
fn words_that_arrive_after_a_later_offer_do_not_accept_it() {
    let mut stage = Stage::new("buy the bike, max $80");
    let (began, ended) = (stage.now, stage.now + Duration::from_secs(2));
    stage.wait(3).they(2, "it is $95");
    let text = "okay I'll take it".to_owned();
    stage.tell(Input::Heard {
        utterance: 99,
        speaker: Speaker::You,
        text,
        doubtful: Vec::new(),
        began,
        ended,
    });
    assert_ne!(stage.hang_up().outcome, Outcome::Agreed);
}

#[test]
fn the_user_is_told_once_that_hints_come_too_late() {
    let mut stage = Stage::new(GOAL);
    for dollars in [95, 99] {
        let (began, ended, text) = (stage.now, stage.now, price(dollars));
        let late = Input::Heard {
            utterance: 99,
            speaker: Speaker::Them,
            text,
            doubtful: Vec::new(),
            began,
            ended,
        };
        stage.wait(7).tell(late);
    }
    assert_eq!(stage.hint_times(), [0; 0]);
    assert_eq!(stage.notice_times(NoticeKind::Overloaded), [7]);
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
