//! Each gap begins and ends where hearing did.

use std::time::Duration;

use ghost_copilot::Summary;
use ghost_copilot::call::{
    Call, Command, Deafness, Event, Input, Output, PhoneInput, PhoneOutput, Prompt, Record,
    Settings, Side, Ticket,
};

use crate::stage::{Stage, opening};

const GOAL: &str = "book a table Friday 8pm";

fn second(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn spans(summary: &Summary) -> Vec<(f64, f64)> {
    summary.gaps.iter().map(|gap| (gap.from_s, gap.to_s)).collect()
}

fn fail(stage: &mut Stage, began: u64, ended: u64) {
    let (began, ended) = (second(began), second(ended));
    stage.tell(Input::Missed { began, ended, cause: Deafness::RecogniserDown });
    stage.tell(Input::Recogniser { side: Side::Them, failed_since: Some(began) });
}

#[test]
fn a_crash_after_a_long_silence_is_counted_from_the_last_thing_heard() {
    let mut stage = Stage::new(GOAL);
    stage.they(2, "one moment please").wait(60).tell(Input::HeardUntil(second(59))).crash(10);
    assert_eq!(spans(&stage.wait(5).hang_up()), [(59.0, 72.0)]);
}

#[test]
fn a_failing_recogniser_costs_what_it_failed_on_and_not_the_silence_after() {
    let mut stage = Stage::new(GOAL);
    fail(stage.wait(12), 3, 5);
    fail(&mut stage, 6, 9);
    stage.wait(40).command(Command::Pause(true)).unwrap();
    stage.wait(8).command(Command::Pause(false)).unwrap();
    stage.wait(30).tell(Input::Recogniser { side: Side::Them, failed_since: None });
    assert_eq!(spans(&stage.wait(5).hang_up()), [(3.0, 9.0), (52.0, 60.0)]);
}

#[test]
fn a_pause_is_counted_from_the_sentence_that_it_cut_short() {
    let mut stage = Stage::new(GOAL);
    stage.wait(10).command(Command::Pause(true)).unwrap();
    stage.tell(Input::CutShort { began: second(4) }).wait(5).crash(5);
    stage.command(Command::Pause(false)).unwrap();
    let summary = stage.wait(5).hang_up();
    assert_eq!(spans(&summary), [(4.0, 20.0)]);
    assert_eq!(summary.gaps[0].reason, "listening was paused");
}

#[test]
fn a_crash_with_no_words_stored_makes_all_before_it_a_gap() {
    let mut stage = Stage::new(GOAL);
    stage.keeps_words = false;
    stage.they(2, "one moment please").wait(8).tell(Input::HeardUntil(second(10))).crash(5);
    assert_eq!(spans(&stage.wait(5).hang_up()), [(0.0, 10.0), (10.0, 15.0)]);
}

#[test]
fn a_crash_is_marked_even_if_the_clock_gives_it_no_length() {
    let mut stage = Stage::new(GOAL);
    stage.wait(8).tell(Input::HeardUntil(second(8))).crash(0);
    assert_eq!(spans(&stage.wait(5).hang_up()), [(8.0, 8.0)]);
}

#[test]
fn words_lost_as_the_audio_stops_are_not_put_down_to_the_hang_up() {
    let mut stage = Stage::new(GOAL);
    let (began, ended) = (second(18), second(20));
    stage.wait(20).tell(Input::Missed { began, ended, cause: Deafness::AudioLost });
    fail(&mut stage, 19, 20);
    assert_eq!(spans(&stage.hang_up()), [(18.0, 20.0)]);
}

const THEIRS: Ticket = Ticket { side: Side::Them, serial: 0 };

fn published(call: &mut Call) -> Vec<Record> {
    let record = |output| match output {
        Output::Publish(record) => Some(record),
        Output::Phone(PhoneOutput::Dial { intent, .. }) => Some(*intent),
        _ => None,
    };
    std::iter::from_fn(|| call.poll_output()).filter_map(record).collect()
}

/// The other party has been dialled, and Twilio has yet to say what their call is named.
fn dialling_them() -> Call {
    let mut call = Call::new(opening(GOAL, false), "", Settings::default()).unwrap();
    call.script_for_user("you", Prompt::Accept("1".into()), second(0));
    call.handle_input(Input::Phone(PhoneInput::InConference(Side::You)), second(0));
    call
}

#[test]
fn their_audio_is_taken_though_they_joined_before_the_dial_was_answered() {
    let mut call = dialling_them();
    call.handle_input(Input::Phone(PhoneInput::InConference(Side::Them)), second(1));
    assert!(call.handle_stream(THEIRS, "them", second(1)));
}

#[test]
fn after_a_crash_while_their_phone_rang_nothing_counts_as_heard_until_their_audio_comes() {
    let log = published(&mut dialling_them());
    let mut call = Call::recover(&log, Settings::default(), second(5)).unwrap();
    call.handle_input(Input::Phone(PhoneInput::InConference(Side::Them)), second(10));
    call.handle_input(Input::HeardUntil(second(13)), second(13));
    let heard_until = published(&mut call).into_iter().filter_map(|record| match record.event {
        Event::Checkpoint { heard_until } => heard_until,
        _ => None,
    });
    assert_eq!(heard_until.collect::<Vec<_>>(), [10.0]);
}
