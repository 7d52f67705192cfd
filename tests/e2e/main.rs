//! The `ghost` command from outside, over real sockets, against the simulator. On paused time its
//! gateway runs in this process with a scripted recogniser, and on real time it is the binary.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod support;

mod agents;
mod data;
mod endings;
mod guards;
mod hearing;
mod limits;
mod line;
mod metrics;
mod model;
mod phone;
mod recovery;
mod replay;
mod reports;
mod setup;
mod sms;
mod stacks;
mod web;
