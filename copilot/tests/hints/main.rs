//! The advisor, through its public surface. The calls are model-written and model-labelled.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod advisor;
mod goals;
mod model;
mod properties;
mod script;
mod utterances;

#[test]
fn each_mechanism() {
    script::check(include_str!("calls/mechanisms.txt"));
}

#[test]
fn everyday_calls() {
    script::check(include_str!("calls/everyday.txt"));
}

/// The reader is learnt, so any one line may be missed; the share that it gets right may not fall.
#[test]
fn bookings_and_haggles_are_mostly_understood() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hints/calls/scored");
    let files = std::fs::read_dir(folder).unwrap();
    let scripts = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let [hints, silences, outcomes, terms] =
        script::score(&scripts.collect::<Vec<_>>().join("\n\n"));
    assert!(hints >= 0.85, "hints {hints}");
    assert!(silences >= 0.93, "silences {silences}");
    assert!(outcomes >= 0.78, "outcomes {outcomes}");
    assert!(terms >= 0.88, "terms {terms}");
}
