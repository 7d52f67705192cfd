//! How long a call waits for its pages, on virtual time.

use std::time::Duration;

use ghost_copilot::call::{Call, EndReason, Event, Input, Mode, Opening, Output, Settings, Side};

/// When and why a call ends, if pages come and go at these seconds and nothing else happens.
fn ending(mode: Mode, pages: &[(u64, Side, bool)]) -> (u64, EndReason) {
    let opening = Opening {
        mode,
        goal: "book a table".to_owned(),
        today: None,
        callee_label: None,
        incoming: false,
        voice_stack: "local".to_owned(),
    };
    let mut call = Call::new(opening, "", Settings::default()).unwrap();
    let mut pages = pages.iter().peekable();
    for _ in 0..100 {
        let due = call.poll_timeout().unwrap();
        match pages.next_if(|(at, ..)| Duration::from_secs(*at) < due) {
            Some(&(at, side, present)) => {
                call.handle_input(Input::Page { side, present }, Duration::from_secs(at));
            }
            None => call.handle_timeout(due),
        }
        while let Some(output) = call.poll_output() {
            if let Output::Publish(record) = output
                && let Event::Ended(ending) = record.event
            {
                return (record.at as u64, ending.reason);
            }
        }
    }
    panic!("the call never ended");
}

#[test]
fn a_call_waits_ten_minutes_for_people_to_join_and_one_for_them_to_return() {
    use EndReason::{Disconnected, Expired};
    use Side::{Them, You};
    let both = [(5, You, true), (9, Them, true)];
    let after_both = |later: &[_]| ending(Mode::Web, &[&both[..], later].concat());

    assert_eq!(ending(Mode::Web, &[]), (600, Expired));
    assert_eq!(ending(Mode::Web, &both[..1]), (600, Expired));
    assert_eq!(ending(Mode::Room, &[(5, You, true), (700, You, false)]), (760, Disconnected));
    assert_eq!(after_both(&[(20, You, false), (79, You, true), (900, Them, false)]).0, 960);
    // The page that stayed repeats that it is there, which must not put off the end.
    assert_eq!(after_both(&[(20, Them, false), (50, You, true)]), (80, Disconnected));
}
