//! A command, or keys pressed, a line. However the call goes, it has exactly one summary.

#![no_main]

use std::time::Duration;

use ghost_copilot::Speaker;
use ghost_copilot::call::{
    Call, Command, Event, Input, Mode, Opening, Output, Record, Settings, Side,
};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let opening = Opening {
        mode: Mode::Web,
        goal: "table for 4 on Friday, budget $80".to_owned(),
        today: None,
        callee_label: None,
        incoming: false,
        voice_stack: String::new(),
    };
    let mut call = Call::new(opening, "", Settings::default()).unwrap();
    let mut now = Duration::ZERO;
    for side in Side::BOTH {
        call.handle_input(Input::Page { side, present: true }, now);
    }
    for (line, utterance) in input.lines().chain(["hangup"]).zip(0..) {
        now += Duration::from_secs(3);
        call.handle_timeout(now);
        let (verb, rest) = line.split_once(' ').unwrap_or((line, ""));
        match command(verb, rest) {
            Some(command) => drop(call.handle_command(command, now)),
            None => {
                let (speaker, text) = (Speaker::Them, line.to_owned());
                let heard = Input::Heard {
                    utterance,
                    speaker,
                    text,
                    doubtful: Vec::new(),
                    began: now,
                    ended: now,
                };
                call.handle_input(heard, now);
            }
        }
    }
    call.handle_input(Input::Flushed, now);

    let stored = std::iter::from_fn(|| call.poll_output()).filter_map(|output| match output {
        Output::Publish(record) => record.for_storage(true),
        _ => None,
    });
    let log: Vec<Record> = stored.collect();
    assert_eq!(log.iter().filter(|it| matches!(it.event, Event::Summary { .. })).count(), 1);
    assert!(Call::recover(&log, Settings::default(), now).unwrap().is_complete());
});

fn command(verb: &str, rest: &str) -> Option<Command> {
    Some(match verb {
        "speak" => Command::Speak(rest.parse().ok()),
        "hint" => Command::Hint,
        "hangup" => Command::HangUp,
        "extend" => Command::Extend,
        "press" => Command::Press(rest.parse().ok()?),
        "note" => Command::Note(rest.to_owned()),
        "intervene" => Command::Intervene(rest.is_empty()),
        "say" => Command::Say(rest.to_owned()),
        "hush" => Command::Hush(rest.is_empty()),
        "pause" => Command::Pause(rest.is_empty()),
        _ => return None,
    })
}
