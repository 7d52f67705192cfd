//! Shows a call as it happens, and takes commands at a prompt meanwhile.

use std::io::IsTerminal;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use futures_util::StreamExt;
use ghost_copilot::call::Event;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::Output;
use crate::client::{self, Client, offline};
use crate::config::Home;
use crate::control::commands::{CallCommand, Which, usage_reply};
use crate::control::{Action, CallRequest, Done, Query, Reply};
use crate::store::CallId;

const RECONNECT_EVERY: Duration = Duration::from_millis(500);
const PROMPT_HELP: &str =
    "Type speak, hint, note TEXT, press KEYS or hangup. Ctrl-C detaches; the call goes on.";

#[derive(Parser)]
#[command(multicall = true, help_template = "{subcommands}")]
struct PromptCommand {
    #[command(subcommand)]
    command: CallCommand,
}

pub async fn run(which: &Which, home: &Home, out: &Output) -> Result<bool> {
    let status = client::ask(home, which.id()?.as_ref(), CallRequest::Read(Query::Status)).await?;
    if !status.is_ok() {
        return Ok(out.reply(&status));
    }
    attach(home, &status.answer::<Done>()?.session_id, out).await
}

/// Returns whether the call got through, or true on detaching.
pub async fn attach(home: &Home, id: &CallId, out: &Output) -> Result<bool> {
    if std::io::stdin().is_terminal() {
        out.aside(PROMPT_HELP);
    }
    tokio::select! {
        got_through = show(home, id, out) => got_through,
        never = prompt(home, id, out) => match never {},
        _ = tokio::signal::ctrl_c() => {
            out.aside("\nDetached; the call goes on. `ghost follow` returns, `ghost hangup` ends it.");
            Ok(true)
        }
    }
}

async fn show(home: &Home, id: &CallId, out: &Output) -> Result<bool> {
    let (mut cursor, mut got_through, mut told_of_loss) = (0, true, false);
    loop {
        let live = match Client::connect(home).await? {
            Some(client) => client.events(id, cursor).await.ok(),
            None => None,
        };
        let mut records = match live {
            Some(records) => records.boxed(),
            // `ghost hangup` finishes a call in the store when the gateway is gone.
            None => offline::find(home, Some(id)).await?.1.journal.follow(cursor).boxed(),
        };
        while let Some(record) = records.next().await {
            out.event(&record);
            (cursor, told_of_loss) = (record.seq, false);
            match record.event {
                Event::Ended(ending) => got_through = !ending.reason.is_failure(),
                Event::Summary { .. } => return Ok(got_through),
                _ => {}
            }
        }
        if !std::mem::replace(&mut told_of_loss, true) {
            out.aside("The gateway has gone. `ghost serve` takes the call up; `hangup` ends it.");
        }
        tokio::time::sleep(RECONNECT_EVERY).await;
    }
}

async fn prompt(home: &Home, id: &CallId, out: &Output) -> std::convert::Infallible {
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        if let Some(reply) = obey(home, id, &line).await {
            out.reply(&reply);
        }
    }
    std::future::pending().await
}

async fn obey(home: &Home, id: &CallId, line: &str) -> Option<Reply> {
    let mut words = line.split_whitespace().map(str::to_owned);
    let verb = words.next()?.trim_start_matches('/').to_lowercase();
    let command = match PromptCommand::try_parse_from(std::iter::once(verb).chain(words)) {
        Ok(typed) => typed.command,
        Err(error) if error.use_stderr() => {
            let mut reply = usage_reply(&error);
            reply.text = format!("{} {PROMPT_HELP}", reply.text);
            return Some(reply);
        }
        Err(help) => return Some(Reply::said(help.to_string())),
    };
    let answer = async {
        let (named, request) = command.into_request()?;
        // These show up among the call's events by themselves.
        let echoed = matches!(request, CallRequest::Act(Action::Hint | Action::Hangup));
        let reply = client::ask(home, Some(named.as_ref().unwrap_or(id)), request).await?;
        anyhow::Ok((!echoed || !reply.is_ok()).then_some(reply))
    };
    answer.await.unwrap_or_else(|error| Some(error.into()))
}
