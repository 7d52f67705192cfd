//! Menus, holds, transfers, the handset's keys and the clocks.

use std::time::Duration;

use ghost_copilot::call::{
    Attention, Audience, Command, Event, Input, LegReport, LegStatus, NoticeKind, Party,
    PhoneInput, PhoneOutput, Prompt, Settings, Side, State, Ticket, UserScript,
};
use ghost_copilot::{HintKind, Outcome};

use crate::stage::Stage;

const BILL: &str = "get my internet bill down to $60 a month, no contract, account 5521 8830";

fn limited(listening_s: u64, call_s: u64) -> Settings {
    Settings {
        max_listening: Duration::from_secs(listening_s),
        max_call: Duration::from_secs(call_s),
        ..Settings::default()
    }
}

fn hold(stage: &mut Stage, minutes: u64) {
    for _ in 0..minutes {
        stage.music(26).they(4, "your call is important to us, please stay on the line");
        stage.music(26).they(4, "fibre is now just 99 dollars a month");
    }
}

#[test]
fn a_forty_minute_call_with_a_menu_a_long_hold_two_transfers_and_a_deal() {
    let mut stage = Stage::with(BILL, limited(900, 7200));
    stage.they(6, "for technical support press one, for billing press two").wait(3);
    stage.command(Command::Press("2".parse().unwrap())).unwrap();
    hold(&mut stage, 22);
    assert_eq!(stage.call.attention(Side::Them), Attention::Light);
    stage.they(3, "thanks for holding, this is Dana, how can I help").wait(3);
    stage
        .you(4, "I would like to bring my bill down")
        .they(3, "can I take your account number")
        .wait(2);
    stage
        .you(4, "five five two one eight eight three zero")
        .they(3, "let me transfer you to billing");
    hold(&mut stage, 9);
    stage.they(3, "billing, this is Lee speaking").wait(3).you(4, "I would like a lower bill");
    stage
        .they(4, "the best I can do is 80 dollars a month")
        .wait(3)
        .you(3, "then I would like to cancel");
    stage.they(3, "I will transfer you to our loyalty team");
    hold(&mut stage, 8);
    stage.they(3, "hello, my name is Noor, how can I help").wait(3).you(4, "can you lower my bill");
    stage.they(4, "I can do 60 dollars a month with no contract").you(2, "great, I will take it");
    let summary = stage.they(5, "you are all set, your confirmation number is 47192").hang_up();

    let view = stage.view();
    let kinds: Vec<_> = view.hints.iter().map(|hint| hint.kind).collect();
    assert_eq!(kinds[..3], [HintKind::Menu, HintKind::Fact, HintKind::Price], "{:#?}", view.hints);
    assert!(
        view.hints[0].text.contains('2') && view.hints.iter().all(|hint| !hint.text.contains("99"))
    );
    let parties =
        stage.events(|event| if let Event::Line { party } = event { Some(*party) } else { None });
    assert_eq!(parties[0], Party::Menu);
    assert_eq!(parties[1..], [Party::Hold, Party::Person].repeat(3));
    assert_eq!(stage.notice_times(NoticeKind::Person).len(), 3);
    let cues = stage.heard_by(Audience::You);
    assert_eq!(cues.iter().filter(|cue| **cue == "Someone is on the line").count(), 3);

    assert!(summary.duration_s > 40.0 * 60.0);
    assert_eq!((summary.outcome, summary.gaps), (Outcome::Agreed, vec![]));
    let terms = serde_json::json!(summary.terms);
    assert_eq!(
        (terms["amount"].as_f64(), terms["reference"].as_str()),
        (Some(60.0), Some("47192"))
    );
}

#[test]
fn at_the_listening_limit_ghost_stops_the_call_goes_on_and_extend_resumes() {
    let mut stage = Stage::with(BILL, limited(300, 7200));
    stage.wait(100).crash(0).wait(300);
    assert_eq!(stage.notice_times(NoticeKind::ListeningEndsSoon).len(), 1);
    let stopped_at = stage.notice_times(NoticeKind::ListeningEnded);
    assert_eq!((stopped_at.len(), stage.view().state), (1, State::Live));
    assert_eq!(stage.crash(5).call.attention(Side::Them), Attention::Off);

    stage.command(Command::Extend).unwrap();
    assert_eq!(stage.call.attention(Side::Them), Attention::Full);
    stage.wait(400);
    assert_eq!(stage.notice_times(NoticeKind::ListeningEndsSoon)[1], 405 + 180);
    assert_eq!(stage.notice_times(NoticeKind::ListeningEnded), [stopped_at[0], 405 + 300]);
    assert!(!stage.phoned.iter().any(|output| matches!(output, PhoneOutput::HangUp { .. })));
    let gap = stage.hang_up().gaps.pop().unwrap();
    assert_eq!(
        (gap.from_s, gap.to_s, gap.reason.as_str()),
        (705.0, 805.0, "the listening limit was reached")
    );
}

#[test]
fn the_user_is_told_once_two_minutes_before_the_calls_own_limit() {
    let mut stage = Stage::with(BILL, limited(600, 600));
    stage.wait(500).crash(1).wait(200);
    assert_eq!(stage.notice_times(NoticeKind::CallEndsSoon), [480]);
    assert_eq!(stage.heard_by(Audience::You), ["This call ends soon"]);
    assert_eq!(stage.view().summary.unwrap().end_reason, "time_limit");
}

#[test]
fn a_failing_recogniser_is_mentioned_once() {
    let mut stage = Stage::new(BILL);
    let words_began = stage.now + Duration::from_secs(7);
    let recogniser = |side, working: bool| Input::Recogniser {
        side,
        failed_since: (!working).then_some(words_began),
    };
    stage.wait(10).tell(recogniser(Side::Them, false)).wait(10).tell(recogniser(Side::You, false));
    stage.wait(10).tell(recogniser(Side::Them, true)).tell(recogniser(Side::You, true)).wait(10);
    assert_eq!(stage.notice_times(NoticeKind::CannotHear), [12]);
}

#[test]
fn machine_detection_is_only_advice() {
    let mut stage = Stage::new(BILL);
    stage
        .tell(Input::Machine)
        .tell(Input::Machine)
        .they(3, "the best I can do is 80 dollars a month");
    assert_eq!(stage.notice_times(NoticeKind::Machine), [0]);
    assert_eq!((stage.view().state, stage.hint_times()), (State::Live, vec![3]));
}

#[test]
fn every_key_of_the_private_menu_leads_back_to_the_call() {
    let mut stage = Stage::new(BILL);
    let key = |stage: &mut Stage, prompt| {
        let script = stage.call.script_for_user("you", prompt, stage.now);
        stage.tell(Input::Talking { side: Side::You, talking: false });
        script
    };
    let menu = |keys: &str| Prompt::Menu(keys.to_owned());
    let saying = |words: &str| UserScript::Rejoin { say: Some(words.to_owned()) };

    assert_eq!(key(&mut stage, menu("1")), saying("No hint yet."));
    let hinted = key(&mut stage, menu("2"));
    assert_eq!(hinted, saying(&stage.view().hints[0].cue));
    assert_eq!(key(&mut stage, menu("1")), hinted);
    assert_eq!(key(&mut stage, menu("3")), saying("Hushed."));
    assert!(stage.view().switches.hushed);
    assert_eq!(key(&mut stage, menu("4")), saying("Extended."));
    assert_eq!(key(&mut stage, menu("9")), UserScript::Rejoin { say: None });
    assert_eq!(key(&mut stage, menu("5")), UserScript::AskForDigits);
    assert_eq!(key(&mut stage, Prompt::Digits("42".into())), UserScript::Rejoin { say: None });
    let sent = PhoneOutput::SendDigits { sid: "them".into(), digits: "4 2".parse().unwrap() };
    assert_eq!(stage.phoned.last(), Some(&sent));
}

#[test]
fn a_leg_that_twilio_ends_at_the_time_limit_is_not_called_a_hang_up() {
    let mut stage = Stage::with(BILL, limited(600, 600));
    let (sid, lasted) = ("you".to_owned(), Some(Duration::from_secs(600)));
    let report = LegReport { sid, status: LegStatus::Completed, lasted, failure: None };
    stage.wait(600).tell(Input::Phone(PhoneInput::Leg { side: Side::You, report }));
    assert_eq!(stage.view().summary.unwrap().end_reason, "time_limit");
}

#[test]
fn a_stream_that_only_stalled_is_kept() {
    let mut stage = Stage::new(BILL);
    let ticket = Ticket { side: Side::Them, serial: 0 };
    stage.tell(Input::Phone(PhoneInput::StreamLost(ticket)));
    stage.tell(Input::Phone(PhoneInput::StreamResumed(ticket))).wait(10);
    let touches_stream = |output: &PhoneOutput| {
        matches!(output, PhoneOutput::StartStream { .. } | PhoneOutput::StopStream { .. })
    };
    assert!(!stage.phoned.iter().any(touches_stream));
    assert_eq!(stage.hang_up().gaps, []);
}
