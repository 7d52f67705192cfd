//! The `ghost` binary from outside: real processes, sockets and speech, against the simulator.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod support;

mod agents;
mod data;
mod endings;
mod guards;
mod in_process;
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
