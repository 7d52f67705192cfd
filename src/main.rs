//! `ghost`: the gateway and its command line. `docs/architecture.md` is the map.

mod api;
mod cli;
mod config;
mod control;
mod demo;
mod gateway;
mod model;
mod net;
mod replay;
mod store;
mod text;
mod twilio;
mod voice;

fn main() -> std::process::ExitCode {
    cli::main()
}
