//! `ghost forget`: erases calls, through the gateway if one runs.

use anyhow::{Result, ensure};
use reqwest::Method;

use super::{Output, terminal};
use crate::client::{Client, offline, reply_to};
use crate::config::{Home, take_home};
use crate::control::Reply;
use crate::control::forget::{Erasure, Scope};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub struct Args {
    /// Which call; `ghost history` lists them
    #[arg(group = "what")]
    id: Option<String>,
    /// Every call that has ended
    #[arg(long, group = "what")]
    all: bool,
    /// Do not ask for confirmation in a terminal
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(args: Args, home: &Home, out: &Output) -> Result<bool> {
    if args.all && !args.yes {
        let agreed = terminal::goes_ahead("Erase every stored call, beyond recovery?")?;
        ensure!(agreed, "Nothing was erased.");
    }
    Ok(out.reply(&forget(home, &Scope::named(args.id.as_deref())?).await?))
}

async fn forget(home: &Home, scope: &Scope) -> Result<Reply> {
    if let Some(client) = Client::connect(home).await? {
        let path = if let Scope::One(id) = scope { format!("calls/{id}") } else { "calls".into() };
        return reply_to(client.request(Method::DELETE, &path)).await;
    }
    let Some(store) = offline::open_store(home).await? else {
        return Ok(Reply::of(&Erasure::default().answer(scope)?));
    };
    // A gateway that is slow to answer still has calls in its memory.
    let _lock = take_home(home).await?;
    Ok(Reply::of(&Erasure::alone(&store, scope).await?.answer(scope)?))
}
