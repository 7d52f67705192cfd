//! `ghost`: the gateway and its command line. `docs/architecture.md` is the map.

mod api;
mod cli;
mod config;
mod control;
mod data;
mod demo;
mod gateway;
mod hermes;
mod metrics;
mod model;
mod net;
mod replay;
mod setup;
mod store;
mod text;
mod twilio;
mod voice;
mod web;

fn main() -> std::process::ExitCode {
    cli::main()
}
