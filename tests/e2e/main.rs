//! The `ghost` binary from outside: real processes, sockets and speech, against the simulator.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod support;

mod agents;
mod data;
mod limits;
mod metrics;
mod model;
mod phone;
mod replay;
mod setup;
mod stacks;
mod web;
