//! The simulator, driven against a tiny hand-made application.

#![allow(clippy::unwrap_used, reason = "a failure in a test's helper should fail the test")]

mod app;
mod calls;
mod conferences;
mod faults;
mod mistakes;
mod openapi;
mod rest;
mod streams;
