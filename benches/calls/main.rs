//! Latency and cost of live calls.

fn main() {}
