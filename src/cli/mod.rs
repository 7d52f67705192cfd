//! The command line. Exit status: 0 done, 1 refused or failed, 2 bad usage.
//!
//! Each command's arguments and handler are in the module of its name.

mod call;
mod completions;
mod config;
mod demo;
mod doctor;
mod export;
mod follow;
mod forget;
mod handoff;
mod history;
mod mcp;
mod number;
mod output;
mod pair;
mod relay;
mod replay;
mod serve;
mod setup;
mod signal;
mod start;
mod terminal;
mod tunnel;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use self::output::Output;
use crate::client::{self, launch};
use crate::config::{Config, Home};
use crate::control::commands::{CallCommand, Which, usage_reply};
use crate::control::memory::commands::MemoryCommand;

#[derive(Parser)]
#[command(
    name = "ghost",
    version,
    about = "A copilot for real phone calls: it hears both sides, and whispers to you alone.",
    after_help = "Examples:
  ghost demo                 Watch a whole call; needs no account and no key
  ghost start +12025550102 'book a table Friday 8pm, budget $80'
  ghost summary              What the last call came to"
)]
struct Cli {
    /// Print one JSON object a line
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play a whole phone call against the simulator
    Demo(demo::Args),
    /// Start a call and follow it; Ctrl-C detaches and never hangs up
    Start(start::Args),
    /// Follow a call that is already going
    Follow(Which),
    #[command(flatten)]
    Call(CallCommand),
    /// Run recordings or transcripts through the live pipeline, storing nothing
    Replay(replay::Args),
    /// Show what policy makes of phone numbers, the allowlist aside
    Number(number::Args),
    /// Run the gateway
    Serve(serve::Args),
    /// Stop the gateway; a phone call that is connected goes on without it
    Stop,
    /// Set Ghost up by answering a few questions, or with flags
    Setup(Box<setup::Args>),
    /// List the settings, or get or set one
    Config(config::Args),
    /// Check everything that a call needs, and say how to fix what is wrong
    #[command(visible_alias = "check")]
    Doctor(doctor::Args),
    /// List past calls, or search them
    History(history::Args),
    #[command(flatten)]
    Memory(MemoryCommand),
    /// Write a call as Markdown, JSON, WebVTT or a calendar entry
    Export(export::Args),
    /// Erase a call, or all of them, beyond recovery
    Forget(forget::Args),
    /// Pair a phone's browser, to start and read calls from its home page
    Pair,
    /// List paired browsers, or shut one out
    Devices(pair::DevicesArgs),
    /// Give Hermes a call's summary and action items, once
    Handoff(handoff::Args),
    /// Offer Ghost's tools to an MCP client, on standard input and output
    Mcp,
    /// Answer one request of the Hermes plugin's, given as JSON on standard input
    #[command(hide = true)]
    Relay(relay::Args),
    /// Print a script that completes ghost's commands in your shell
    Completions(completions::Args),
}

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return bad_usage(&error),
    };
    let out = Output::new(cli.json);
    let runtime = tokio::runtime::Runtime::new().context("Cannot start");
    let result = runtime.and_then(|runtime| {
        let result = runtime.block_on(run(cli.command, &out));
        // A read of standard input may never return, and must not hold up the exit.
        runtime.shutdown_background();
        result
    });
    let succeeded = result.unwrap_or_else(|error| out.reply(&error.into()));
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Returns whether it did what was asked, having printed why not.
async fn run(command: Command, out: &Output) -> Result<bool> {
    let home = Home::locate()?;
    match command {
        Command::Demo(args) => demo::run(args, &home, out).await,
        Command::Start(args) => start::run(args, &home, out).await,
        Command::Follow(which) => follow::run(&which, &home, out).await,
        Command::Call(command) => call::run(command, &home, out).await,
        Command::Replay(args) => replay::run(args, &Config::load(home)?, out).await,
        Command::Number(args) => number::run(&args, home, out),
        Command::Serve(args) => serve::run(&args, Config::load(home)?, out).await,
        Command::Stop => Ok(out.reply(&launch::stop(&home).await?)),
        Command::Setup(args) => setup::run(&args, &home, out).await,
        Command::Config(args) => config::run(&args, &home, out),
        Command::Doctor(args) => doctor::run(&args, &home, out).await,
        Command::History(args) => history::run(args, &home, out).await,
        Command::Memory(command) => {
            Ok(out.reply(&client::remember(&home, command.into_request()?).await?))
        }
        Command::Export(args) => export::run(args, &home, out).await,
        Command::Forget(args) => forget::run(args, &home, out).await,
        Command::Handoff(args) => handoff::run(args, &home, out).await,
        Command::Pair => pair::run(&home, out).await,
        Command::Devices(args) => pair::devices(args, &home, out).await,
        Command::Mcp => mcp::run(&home).await,
        Command::Relay(args) => relay::run(args, &home, out).await,
        Command::Completions(args) => completions::run(&args, out),
    }
}

fn bad_usage(error: &clap::Error) -> ExitCode {
    let wants_json = std::env::args_os().any(|arg| arg == "--json");
    if wants_json && error.use_stderr() {
        Output::new(true).reply(&usage_reply(error));
    } else {
        let _ = error.print();
    }
    ExitCode::from(if error.use_stderr() { 2 } else { 0 })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::Cli;
    use crate::control::agents::chat;

    #[test]
    fn a_chat_knows_of_every_command() {
        for command in Cli::command().get_subcommands() {
            let complaint = chat::read(command.get_name()).err().map(|reply| reply.text);
            let is_unknown = complaint.is_some_and(|text| text.contains("no such command"));
            assert!(!is_unknown, "add `{}` to a list in chat.rs", command.get_name());
        }
    }
}
