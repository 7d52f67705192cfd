//! How long a reflex takes at the start of a call and in its fourth hour, and their ratio.
//!
//! `cargo bench -p ghost-copilot`

#![expect(clippy::disallowed_methods, reason = "a benchmark has to read the clock")]

use std::hint::black_box;
use std::time::{Duration, Instant};

use ghost_copilot::{Advisor, Facts, Goal, GoalError, Speaker, Turn};

const SECONDS_PER_TURN: usize = 3;
const TURNS_PER_HOUR: usize = 3600 / SECONDS_PER_TURN;
const TURNS_PER_MINUTE: usize = 60 / SECONDS_PER_TURN;
const CALLS: usize = 5;

fn main() -> Result<(), GoalError> {
    let (mut first_minute, mut fourth_hour) = (Vec::new(), Vec::new());
    for _ in 0..CALLS {
        let goal = "lower my bill to $60 a month, paying $89, no contract, account 4410 2297";
        let mut advisor = Advisor::new(Goal::parse(goal, None)?, Facts::default());
        let mut times = (0..4 * TURNS_PER_HOUR).map(|index| {
            let (turn, start) = (turn(index), Instant::now());
            black_box(advisor.hear(turn));
            start.elapsed()
        });
        first_minute.extend(times.by_ref().take(TURNS_PER_MINUTE));
        fourth_hour.extend(times.skip(3 * TURNS_PER_HOUR - TURNS_PER_MINUTE));
    }
    let (early, late) = (percentile(&mut first_minute, 50), percentile(&mut fourth_hour, 50));
    println!("median reflex: first minute {early:?}, fourth hour {late:?}");
    println!("99th percentile in the fourth hour: {:?}", percentile(&mut fourth_hour, 99));
    println!("fourth hour / first minute: {:.2}", late.as_secs_f64() / early.as_secs_f64());
    Ok(())
}

/// A haggle that never ends, with figures that keep changing so that the ledger keeps working.
fn turn(index: usize) -> Turn {
    let price = 61 + index % 37;
    let (speaker, text) = match index % 5 {
        0 => (Speaker::Them, format!("the best I can do is {price} dollars a month on a contract")),
        1 => (Speaker::You, format!("that's too much, could you do {} without one", price - 15)),
        2 => (
            Speaker::Them,
            format!("I'm afraid I can't, and Tuesday at {} is full", 1 + index % 11),
        ),
        3 => (Speaker::You, "I have been a customer for a long time".to_owned()),
        _ => (Speaker::Them, "I understand, can I take your account number again".to_owned()),
    };
    Turn { speaker, text, t: (index * SECONDS_PER_TURN) as f64 }
}

fn percentile(times: &mut [Duration], percent: usize) -> Duration {
    times.sort();
    times[times.len() * percent / 100]
}
