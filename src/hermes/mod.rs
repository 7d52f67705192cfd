//! Agents: the chat command, the tools, MCP and the hand-off.
//!
//! A chat's text or a tool's arguments become an [`Intent`](request::Intent), which the gateway
//! carries out through [`crate::control`]. The Hermes plugin gets there by [`routes`] or, on the
//! gateway's own machine, by [`relay`], which also knows what to do when no gateway runs.

mod chat;
mod handoff;
mod mcp;
mod relay;
mod request;
mod routes;
mod secrets;
mod ticker;
mod tools;

use anyhow::Result;

pub use self::routes::router;
use crate::cli::Output;
use crate::config::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give Hermes a call's summary and action items, once
    Handoff(handoff::Args),
    /// Offer Ghost's tools to an MCP client, on standard input and output
    Mcp,
    /// Answer one request of the Hermes plugin's, given as JSON on standard input
    #[command(hide = true)]
    Relay(relay::Args),
}

pub async fn run(command: Command, home: &Home, out: &Output) -> Result<bool> {
    match command {
        Command::Handoff(args) => handoff::at_terminal(args, home, out).await,
        Command::Mcp => mcp::serve(home).await,
        Command::Relay(args) => Ok(out.reply(&relay::from_stdin(args, home).await?)),
    }
}
