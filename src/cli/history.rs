//! `ghost history`: past calls, from the gateway if one runs and else from the store.

use anyhow::Result;
use reqwest::Method;

use super::Output;
use crate::client::{Client, offline, reply_to};
use crate::config::Home;
use crate::control::Reply;
use crate::control::history::{self, History, Search};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ghost history
  ghost history refund dana    Calls with both words in the goal, the summary or the transcript")]
pub struct Args {
    /// Words, or part of a phone number
    search: Vec<String>,
    /// How many to list, newest first [default: 20]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
}

pub async fn run(args: Args, home: &Home, out: &Output) -> Result<bool> {
    let search = Search { search: args.search.join(" "), limit: args.limit };
    let reply = match Client::connect(home).await? {
        Some(client) => reply_to(client.request(Method::GET, "calls").query(&search)).await?,
        None => Reply::of(&match offline::open_store(home).await? {
            Some(store) => history::list(&store, &search).await?,
            None => History::empty(&search),
        }),
    };
    Ok(out.reply(&reply))
}
