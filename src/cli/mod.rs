//! The command line. Exit status: 0 done, 1 refused or failed, 2 bad usage.

pub mod args;
pub mod client;
mod follow;
pub mod launch;
mod number;
pub mod offline;
mod output;
mod serve;

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, Parser};
use ghost_copilot::call::Refusal;
use serde_json::json;

pub use self::args::ReplayArgs;
use self::args::{CallCommand, Cli, Command, Consent, Request, StartArgs};
use self::client::Client;
pub use self::output::Output;
use crate::config::{Config, Home};
use crate::control::{self, Action, Reply, Start, Verdict};
use crate::gateway::Plan;
use crate::store::CallId;

/// Above the limit that facts themselves have, so that its clearer error comes first.
const MAX_FACTS_FILE_BYTES: u64 = 128 * 1024;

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
        Command::Demo { scenario } => crate::demo::run(scenario, &home, out).await,
        Command::Start(args) => start(args, &home, out).await,
        Command::Follow(which) => {
            let id = which.id.map(|id| id.parse()).transpose()?;
            follow::attach(&home, id, out).await
        }
        Command::Call(command) => {
            confirm_at_keyboard(&command)?;
            let (id, request) = command.into_request()?;
            Ok(out.reply(&ask(&home, id.as_ref(), request).await?))
        }
        Command::Replay(args) => crate::replay::run(args, &Config::load(home)?, out).await,
        Command::Number(args) => number::run(&args, home, out),
        Command::Serve(args) => serve::run(&args, Config::load(home)?, out).await,
        Command::Stop => Ok(out.reply(&launch::stop(&home).await?)),
        Command::Setup(command) => crate::setup::run(command, &home, out).await,
        Command::Data(command) => crate::data::run(command, &home, out).await,
        Command::Hermes(command) => crate::hermes::run(command, &home, out).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ghost", &mut script);
            Ok(out.reply(&Reply::done(String::from_utf8(script)?.trim_end(), json!({}))))
        }
    }
}

async fn start(args: StartArgs, home: &Home, out: &Output) -> Result<bool> {
    let facts = args.facts.as_deref().map(read_facts).transpose()?;
    let request = Start { goal: args.words.join(" "), facts, ..Start::default() };
    let vet = |config: &Config| {
        // A refusal should not have to wait for a gateway, or for its models to download.
        Plan::new(&request, config)?.admit(config, &ghost_policy::Usage::default()).map(drop)
    };
    let reply = launch::gateway(home, vet).await?.start(&request).await?;
    if !out.reply(&reply) || args.detach {
        return Ok(reply.is_ok());
    }
    let id = serde_json::from_value(reply.fields["session_id"].clone())?;
    follow::run(home, &id, out).await
}

/// Asks the gateway or, where that can be done without one, the store or Twilio.
pub async fn ask(home: &Home, id: Option<&CallId>, request: Request) -> Result<Reply> {
    let client = Client::connect_for(home, &request).await?;
    match (client, request) {
        (Some(client), Request::Read(query)) => client.read(id, &query).await,
        (Some(client), Request::Act(action)) => client.act(id, &action).await,
        (None, Request::Read(query)) => {
            let (store, call) = offline::find(home, id).await?;
            control::read(&store, &call, &query).await
        }
        (None, Request::Act(Action::Hangup)) => offline::hang_up(home, id).await,
        (None, Request::Act(action)) => {
            let (_, call) = offline::find(home, id).await?;
            let needs_live_call = !matches!(action, Action::Sms { .. });
            ensure!(!needs_live_call || call.view()?.ending.is_none(), Refusal::Ended);
            launch::gateway(home, |_| Ok(())).await?.act(Some(&call.row.id), &action).await
        }
    }
}

pub fn read_facts(path: &Path) -> Result<String> {
    crate::text::read(path, MAX_FACTS_FILE_BYTES)
        .with_context(|| format!("Cannot read the facts in {}", path.display()))
}

fn confirm_at_keyboard(command: &CallCommand) -> Result<()> {
    let CallCommand::Intervene { consent: Consent::Allow, yes: false, .. } = command else {
        return Ok(());
    };
    if !std::io::stdin().is_terminal() {
        return Ok(());
    }
    eprint!("Let Ghost, and any agent that you use, speak to the other party on this call? [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    let agreed = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
    ensure!(agreed, "Not allowed. Ghost will not speak to them.");
    Ok(())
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

/// The parser's complaint as one sentence.
pub fn usage_reply(error: &clap::Error) -> Reply {
    let text = error.to_string();
    let complaint = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let complaint = complaint.split_whitespace().collect::<Vec<_>>().join(" ");
    Reply::failed(Verdict::BadUsage, control::wording::sentence(&complaint))
}
