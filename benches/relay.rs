//! The delay that the gateway adds to relayed audio.

fn main() {}
