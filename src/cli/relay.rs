//! `ghost relay`: one message of the Hermes plugin's, on this machine.

use anyhow::{Context, Result};
use reqwest::Method;

use super::Output;
use crate::client::{Client, relay, reply_to};
use crate::config::Home;

/// What the gateway itself takes in one request.
const MAX_MESSAGE_BYTES: u64 = 256 * 1024;

#[derive(clap::Args)]
pub struct Args {
    /// Where a tool was called from, such as telegram
    #[arg(long, default_value = "")]
    surface: String,
    /// Collect a request for Hermes' model, or answer one
    #[arg(long)]
    model: bool,
}

pub async fn run(args: Args, home: &Home, out: &Output) -> Result<bool> {
    let json = crate::text::read_from(std::io::stdin(), MAX_MESSAGE_BYTES);
    let json = json.context("Ghost cannot take that message")?;
    if args.model {
        let client = Client::connect(home).await?.context("No gateway is running")?;
        let request = client.request(Method::POST, "hermes/model").body(json);
        return Ok(out.reply(&reply_to(request).await?));
    }
    let message =
        serde_json::from_str(&json).context("The plugin and `ghost` do not match. Upgrade both")?;
    Ok(out.reply(&relay::deliver(home, &message, &args.surface).await))
}
