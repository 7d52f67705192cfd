//! The call state machine, on virtual time.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod ahead;
mod doubts;
mod gaps;
mod line;
mod pacing;
mod simulation;
mod sms;
mod stage;
mod whispers;
