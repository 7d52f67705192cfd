//! Seeded calls in a world that loses, repeats and reorders everything, crashes at any step, fills
//! its disk and steps its clock.
//!
//! `SIMULATED_CALLS` sets how many, and a failure names the seed that repeats it.

mod gateway;
mod hearing;
mod promises;
mod world;

use std::collections::BTreeSet;

use self::world::World;

const DEFAULT_CALLS: u64 = 150;

#[test]
fn the_promises_hold_whatever_goes_wrong() {
    let calls =
        std::env::var("SIMULATED_CALLS").map_or(DEFAULT_CALLS, |calls| calls.parse().unwrap());
    let mut seen = BTreeSet::new();
    for seed in 0..calls {
        let mut world = World::new(seed);
        world.run();
        if let Err(broken) = promises::check(&world) {
            let story: Vec<_> = world.stored.iter().map(|record| format!("{record:?}")).collect();
            panic!("seed {seed}: {broken}\n{}", story.join("\n"));
        }
        seen.extend(promises::exercised(&world));
    }
    // A simulation that never gets this far would keep every promise by doing nothing.
    let expected = [
        "busy",
        "clock stepped",
        "crash after the hang-up",
        "failed",
        "gap",
        "hang-up refused",
        "hangup",
        "hint cap",
        "incoming",
        "interrupted",
        "intervention",
        "no_answer",
        "not_accepted",
        "records lost to a full disk",
        "recovered while live",
        "they_hung_up",
        "whisper",
        "you_busy",
        "you_hung_up",
        "you_no_answer",
    ];
    let missing: Vec<_> = expected.iter().filter(|what| !seen.contains(**what)).collect();
    assert!(missing.is_empty(), "never happened: {missing:?}");
}
