//! Setting up, and proving the set-up.

mod doctor;
mod proof;
mod routes;
mod settings;
mod signal;
mod terminal;
mod tunnel;
mod wizard;

use anyhow::Result;

pub use self::routes::router;
pub use self::signal::stop_signal;
pub use self::tunnel::Tunnel;
use crate::cli::Output;
use crate::config::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Set Ghost up by answering a few questions, or with flags
    Setup(Box<wizard::Args>),
    /// List the settings, or get or set one
    Config(settings::Args),
    /// Check everything that a call needs, and say how to fix what is wrong
    #[command(visible_alias = "check")]
    Doctor(doctor::Args),
}

pub async fn run(command: Command, home: &Home, out: &Output) -> Result<bool> {
    match command {
        Command::Setup(args) => wizard::run(&args, home, out).await,
        Command::Config(args) => settings::run(&args, home, out),
        Command::Doctor(args) => doctor::run(&args, home, out).await,
    }
}
