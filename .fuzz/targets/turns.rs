//! A goal on the first line, then a turn a line. `>` marks the user's, `?` one from a room, and
//! `~` a second hearing of the turn before.

#![no_main]

use ghost_copilot::{Advisor, Closing, Facts, Goal, Speaker, Turn, Verdict};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut lines = input.lines();
    let today = "2027-12-30".parse().ok();
    let Ok(goal) = Goal::parse(lines.next().unwrap_or_default(), today) else { return };
    let mut advisor = Advisor::new(goal, Facts::default());
    for line in lines {
        let count = advisor.turns().len();
        let (speaker, text) = match line.split_at_checked(1) {
            Some(("~", text)) => {
                advisor.correct(count.saturating_sub(1), text.to_owned());
                continue;
            }
            Some((">", text)) => (Speaker::You, text),
            Some(("?", text)) => (Speaker::Call, text),
            _ => (Speaker::Them, line),
        };
        let _ = (ghost_copilot::sounds_complete(text), ghost_copilot::line::classify(text));
        let turn = Turn { speaker, text: text.to_owned(), t: 3.0 * count as f64 };
        if let Verdict::Hint(advice) = advisor.hear(turn) {
            assert!(advice.text.chars().count() <= 100 && !advice.text.contains(char::is_control));
            let _ = ghost_copilot::is_echo(text, &advice.cue);
        }
    }
    let last = advisor.turns().len().saturating_sub(1);
    let _ = advisor.vet_model_line(input.lines().last().unwrap_or_default(), last);
    let _ = (advisor.advise_now(), advisor.recap(), advisor.summary(Closing::default()));
});
