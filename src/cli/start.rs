//! `ghost start`: begins a call, with a gateway for it if none runs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::tz::TimeZone;

use super::{Output, follow, tunnel};
use crate::calls::Start;
use crate::client;
use crate::config::Home;
use crate::control::Done;

/// Above the limit that facts themselves have, so that its clearer error comes first.
const MAX_FACTS_FILE_BYTES: u64 = 128 * 1024;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ghost start +12025550102 'book a table Friday 8pm for 4, budget $80'
  ghost start gym 'cancel my membership'         A saved contact
  ghost start 'refund of at least £90'           In the browser, with a link for each side
  ghost start room 'move my appointment to Tuesday'   Listen to a phone on speaker

Put the goal in single quotes, or the shell will eat $80.")]
pub struct Args {
    /// A number or a contact to call, or `room`, if any, then what you want from the call
    #[arg(value_name = "[room] [NUMBER|CONTACT] GOAL", allow_negative_numbers = true)]
    pub words: Vec<String>,
    /// Return at once instead of following the call
    #[arg(long)]
    pub detach: bool,
    /// Facts that they may ask for, one 'label: value' a line
    #[arg(long, value_name = "FILE")]
    pub facts: Option<PathBuf>,
}

pub async fn run(args: Args, home: &Home, out: &Output) -> Result<bool> {
    let facts = args.facts.as_deref().map(read_facts).transpose()?;
    let request = Start {
        facts,
        time_zone: TimeZone::system().iana_name().map(str::to_owned),
        ..client::typed_start(home, &args.words).await
    };
    let dialled = client::with_number(home, &request).await?;
    if !out.is_json() {
        tunnel::offer(home, &dialled)?;
    }
    let client = client::gateway_for(home, &dialled).await?;
    let reply = client.start(&request).await?;
    if !out.reply(&reply) || args.detach {
        return Ok(reply.is_ok());
    }
    follow::attach(home, &reply.answer::<Done>()?.session_id, out).await
}

pub fn read_facts(path: &Path) -> Result<String> {
    crate::text::read(path, MAX_FACTS_FILE_BYTES)
        .with_context(|| format!("Cannot read the facts in {}", path.display()))
}
