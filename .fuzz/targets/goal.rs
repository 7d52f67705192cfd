//! A goal on the first line, then facts.

#![no_main]

use ghost_copilot::{Advisor, Facts, Goal};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (goal, facts) = input.split_once('\n').unwrap_or((input, ""));
    let facts = Facts::parse(facts).unwrap_or_default();
    let Ok(goal) = Goal::parse(goal, "2027-12-30".parse().ok()) else { return };
    let _ = (goal.understood(), goal.doubts(), goal.vocabulary());
    let advisor = Advisor::new(goal, facts);
    let _ = (advisor.advise_now(), advisor.checklist(), advisor.model_prompt());
});
