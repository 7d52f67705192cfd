//! The Ghost Call gateway and its command line. `docs/architecture.md` is the map.
//!
//! What is public here serves the `ghost` binary and its tests, and may change in any release.

// The layers, from the top. Each imports only those below it, which `tests/layers.rs` enforces.
mod cli;

mod client;

mod server;

mod control;

mod calls;

mod providers;

mod store;

mod config;

mod metrics;
mod net;
mod text;

pub use self::cli::main;
pub use self::config::{Config, Home};
pub use self::providers::voice::{
    Finding, Recognition, Stack, Transcriber, TranscriberOptions, Workload, stack as voice_stack,
};
pub use self::server::{Gateway, openapi};
