//! The advisor, through its public surface. The calls are model-written and model-labelled.

mod script;

use script::check;

#[test]
fn calls_to_trades() {
    check(include_str!("calls/trades.txt"));
}

#[test]
fn calls_that_haggle() {
    check(include_str!("calls/haggles.txt"));
}
