//! `history`, `export` and `forget`. They ask the gateway if one runs, and else the store.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use reqwest::Method;

use super::export::{self, Format};
use super::history::{self, Search};
use super::{Forgetting, Retention, Scope};
use crate::api::CURRENT;
use crate::cli::Output;
use crate::cli::args::Which;
use crate::cli::client::{Client, reply_to};
use crate::config::{Home, Values};
use crate::control::{Reply, no_call};
use crate::gateway::{Found, take_home};
use crate::store::{CallId, Store};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List past calls, or search them
    #[command(after_help = "Examples:
  ghost history
  ghost history refund dana    Calls with both words in the goal, the summary or the transcript")]
    History {
        /// Words, or part of a phone number
        search: Vec<String>,
        /// How many to list, newest first [default: 20]
        #[arg(long, short = 'n', value_name = "N")]
        limit: Option<usize>,
    },
    /// Write a call as Markdown, JSON, WebVTT or a calendar entry
    #[command(after_help = "Examples:
  ghost export                         The last call, as Markdown
  ghost export --output dinner.ics     What was booked, for a calendar")]
    Export {
        #[command(flatten)]
        which: Which,
        /// [default: by the file's extension, else md]
        #[arg(long, short, value_enum, ignore_case = true)]
        format: Option<Format>,
        /// Write to this file instead of standard output
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Erase a call, or all of them, beyond recovery
    #[command(group = clap::ArgGroup::new("what").required(true))]
    Forget {
        /// Which call; `ghost history` lists them
        #[arg(group = "what")]
        id: Option<String>,
        /// Every call that has ended
        #[arg(long, group = "what")]
        all: bool,
        /// Do not ask for confirmation in a terminal
        #[arg(long, short)]
        yes: bool,
    },
}

pub async fn run(command: Command, home: &Home, out: &Output) -> Result<bool> {
    let reply = match command {
        Command::History { search, limit } => {
            list(home, &Search { search: search.join(" "), limit }).await?
        }
        Command::Export { which, format, output } => {
            let id = which.id.map(|id| id.parse()).transpose()?;
            let output = output.filter(|path| path != Path::new("-"));
            let format = format.map_or_else(|| format_of(output.as_deref()), Ok)?;
            deliver(fetch(home, id.as_ref(), format).await?, output.as_deref())?
        }
        Command::Forget { id, all, yes } => {
            if all && !yes {
                confirm()?;
            }
            forget(home, &Scope::named(id.as_deref())?).await?
        }
    };
    Ok(out.reply(&reply))
}

async fn list(home: &Home, search: &Search) -> Result<Reply> {
    if let Some(client) = Client::connect(home).await? {
        return reply_to(client.request(Method::GET, "calls").query(search)).await;
    }
    match open_store(home).await? {
        Some(store) => history::list(&store, search).await,
        None => Ok(history::reply(&[], search, false)),
    }
}

async fn fetch(home: &Home, id: Option<&CallId>, format: Format) -> Result<Reply> {
    if let Some(client) = Client::connect(home).await? {
        let path = format!("calls/{}/export", id.map_or(CURRENT, CallId::as_str));
        return reply_to(client.request(Method::GET, &path).query(&export::Request { format }))
            .await;
    }
    let store = open_store(home).await?.ok_or_else(|| no_call(id))?;
    export::export(&Found::stored(&store, id).await?.ok_or_else(|| no_call(id))?, format).await
}

async fn forget(home: &Home, scope: &Scope) -> Result<Reply> {
    if let Some(client) = Client::connect(home).await? {
        let path = if let Scope::One(id) = scope { format!("calls/{id}") } else { "calls".into() };
        return reply_to(client.request(Method::DELETE, &path)).await;
    }
    let Some(store) = open_store(home).await? else { return Forgetting::default().reply(scope) };
    // A gateway that is slow to answer still has calls in its memory.
    let _lock = take_home(home).await?;
    Forgetting::alone(&store, scope).await?.reply(scope)
}

/// The store, if there is one, without the calls that a gateway would have expired by now.
pub async fn open_store(home: &Home) -> Result<Option<Store>> {
    let values = Values::load(home)?;
    let path: PathBuf = values.get("db").unwrap_or_else(|| home.database());
    if !path.exists() {
        return Ok(None);
    }
    let store = Store::open(&path)?;
    if let Some(retention) = Retention::of(&values)
        && let Some(_lock) = home.lock()?
    {
        Forgetting::alone(&store, &Scope::Before(retention.cutoff())).await?;
    }
    Ok(Some(store))
}

fn format_of(output: Option<&Path>) -> Result<Format> {
    let Some(extension) = output.and_then(Path::extension) else { return Ok(Format::Md) };
    Format::from_str(&extension.to_string_lossy(), true)
        .ok()
        .context("The file's name does not tell the format. Add --format md, json, vtt or ics.")
}

fn deliver(mut reply: Reply, output: Option<&Path>) -> Result<Reply> {
    let Some(content) = reply.fields.get("content").and_then(|content| content.as_str()) else {
        return Ok(reply);
    };
    let Some(path) = output else {
        // Printing puts the last line feed back.
        reply.text = content.strip_suffix('\n').unwrap_or(content).to_owned();
        return Ok(reply);
    };
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    (options.write(true).create(true).truncate(true).open(path))
        .and_then(|mut file| file.write_all(content.as_bytes()))
        .with_context(|| format!("Cannot write {}", path.display()))?;
    reply.fields.shift_remove("content");
    reply.text = crate::text::inert(&format!("Wrote {}.", path.display()));
    Ok(reply.with("path", path.to_string_lossy()))
}

fn confirm() -> Result<()> {
    if std::io::stdin().is_terminal() {
        eprint!("Erase every stored call, beyond recovery? [y/N] ");
        let mut answer = String::new();
        std::io::stdin().read_line(&mut answer)?;
        ensure!(
            matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"),
            "Nothing was erased."
        );
    }
    Ok(())
}
