//! What Ghost says aloud, when, and to whom.

use ghost_copilot::call::{
    Audience, Command, Event, Input, NoticeKind, PhoneInput, Refusal, Settings, Side, WhisperMode,
};

use crate::stage::Stage;

const GOAL: &str = "book a table Friday 8pm, budget $80, name Okafor";
const TOO_DEAR: &str = "the set menu is 95 dollars";
const DISCLOSURE: &str = "This is an AI assistant speaking on behalf of Ada.";

fn talking(talking: bool) -> Input {
    Input::Talking { side: Side::Them, talking }
}

fn consenting() -> Stage {
    let mut stage =
        Stage::with(GOAL, Settings { user_name: Some("Ada".into()), ..Settings::default() });
    stage.command(Command::Intervene(true)).unwrap();
    stage
}

fn say(stage: &mut Stage, message: &str) {
    stage.command(Command::Say(message.into())).unwrap();
    stage.wait(6);
}

#[test]
fn a_warning_is_whispered_and_any_other_hint_only_on_speak() {
    let mut stage = Stage::new(GOAL);
    assert_eq!(stage.command(Command::Speak(None)), Err(Refusal::NoHint));
    stage.they(2, TOO_DEAR).wait(5).they(2, "what name is it under").wait(5);
    let cues: Vec<_> = stage.view().hints.into_iter().map(|hint| hint.cue).collect();
    assert_eq!(stage.heard_by(Audience::You), cues[..1]);
    stage.command(Command::Speak(None)).unwrap();
    stage.wait(2);
    assert_eq!(stage.heard_by(Audience::You), cues);
}

#[test]
fn a_whisper_waits_for_their_pause_and_is_dropped_if_none_comes() {
    for (talks_for, expected) in [(3, vec![9]), (20, vec![])] {
        let mut stage = Stage::new(GOAL);
        stage.they(2, "what name is it under").they(2, TOO_DEAR);
        stage.tell(talking(true)).wait(2 + talks_for).tell(talking(false)).wait(10);
        assert_eq!(stage.hint_times(), [2, 6]);
        assert_eq!(stage.played.iter().map(|(at, _)| *at).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn one_thing_is_said_at_a_time_even_if_its_end_is_never_reported() {
    let mut stage = consenting();
    stage.playback_report = None;
    stage.they(2, TOO_DEAR).wait(1);
    say(&mut stage, "One moment.");
    assert_eq!(stage.played.iter().map(|(at, _)| *at).collect::<Vec<_>>(), [2, 6]);
}

#[test]
fn hush_and_the_whisper_setting_keep_ghost_quiet() {
    let mut hushed = Stage::new(GOAL);
    hushed.command(Command::Hush(true)).unwrap();
    let with =
        |whisper| Stage::with(GOAL, Settings { whisper: Some(whisper), ..Settings::default() });
    for (mut stage, on_speak) in
        [(hushed, 1), (with(WhisperMode::Tap), 1), (with(WhisperMode::Off), 0)]
    {
        stage.they(2, TOO_DEAR).wait(5);
        assert_eq!((stage.hint_times().len(), stage.played.len()), (1, 0));
        assert_eq!(stage.command(Command::Speak(None)).is_ok(), on_speak == 1);
        assert_eq!(stage.wait(2).played.len(), on_speak);
    }
}

#[test]
fn a_cue_that_leaks_back_is_dropped_but_the_same_words_later_are_kept() {
    let mut stage = Stage::new(GOAL);
    let cue = stage.they(2, TOO_DEAR).view().hints[0].cue.clone();
    stage.wait(1).you(1, &cue);
    assert_eq!((stage.played.len(), stage.view().turns.len()), (1, 1));
    assert_eq!(stage.wait(3).you(1, &cue).view().turns.len(), 2);
}

#[test]
fn intervening_needs_consent_that_still_holds() {
    let mut stage = Stage::new(GOAL);
    assert_eq!(stage.command(Command::Say("Hello.".into())), Err(Refusal::NoConsent));
    stage.command(Command::Intervene(true)).unwrap();
    assert_eq!(stage.command(Command::Say(" \n".into())), Err(Refusal::Message));
    stage.tell(talking(true)).command(Command::Say("Hello.".into())).unwrap();
    stage.command(Command::Intervene(false)).unwrap();
    assert_eq!(stage.tell(talking(false)).wait(10).played, []);
}

#[test]
fn the_disclosure_is_repeated_until_confirmed_and_again_for_a_new_person() {
    let mut stage = consenting();
    for (report, message) in
        [(None, "One."), (Some(false), "Two."), (Some(true), "Three."), (Some(true), "Four.")]
    {
        stage.playback_report = report;
        say(&mut stage, message);
    }
    stage
        .they(2, "let me transfer you to my manager")
        .wait(5)
        .they(2, "hello, this is Kim speaking")
        .wait(5);
    say(&mut stage, "Five.");
    let disclosed = |message| format!("{DISCLOSURE} {message}");
    let expected = [
        disclosed("One."),
        disclosed("Two."),
        disclosed("Three."),
        "Four.".into(),
        disclosed("Five."),
    ];
    assert_eq!(stage.heard_by(Audience::Everyone), expected);
}

#[test]
fn nothing_is_said_or_counted_as_disclosed_while_they_are_out_being_played_keys() {
    let mut stage = consenting();
    stage.command(Command::Say("One.".into())).unwrap();
    stage.command(Command::Press("WWWW1".parse().unwrap())).unwrap();
    stage.wait(2).command(Command::Say("Two.".into())).unwrap();
    stage.wait(3).tell(Input::Phone(PhoneInput::InConference(Side::Them)));
    let (at, second) = &stage.played[1];
    assert_eq!((*at, second.text()), (5, &*format!("{DISCLOSURE} Two.")));
}

#[test]
fn speech_is_shown_as_said_only_on_word_that_it_was_played() {
    let spoken = |stage: &Stage| {
        stage.events(|event| if let Event::Spoke { t, .. } = event { Some(*t) } else { None })
    };
    let mut stage = consenting();
    for report in [Some(true), Some(false), None] {
        stage.playback_report = report;
        say(&mut stage, "Hello.");
    }
    assert_eq!((spoken(&stage), stage.notice_times(NoticeKind::Failed)), (vec![0.0], vec![16]));

    let late = Input::SpeechEnded { id: stage.played[2].1.id(), confirmed: true };
    assert_eq!(spoken(stage.tell(late.clone()).tell(late)), [0.0, 12.0]);

    stage.command(Command::Say("Goodbye.".into())).unwrap();
    stage.hang_up();
    assert_eq!((spoken(&stage).len(), stage.notice_times(NoticeKind::Failed)), (2, vec![16, 18]));
}

#[test]
fn a_whisper_that_mixes_with_their_voice_does_not_wait_for_their_pause() {
    let mut stage = Stage::with(GOAL, Settings { whisper_mixes: true, ..Settings::default() });
    stage.they(2, "what name is it under").they(2, TOO_DEAR).tell(talking(true)).wait(20);
    assert_eq!(stage.played.iter().map(|(at, _)| *at).collect::<Vec<_>>(), [6]);
}
