//! `ghost relay`: one message of the Hermes plugin's, on this machine.

use anyhow::{Context, Result};

use super::Output;
use crate::client::relay;
use crate::config::Home;

/// What the gateway itself takes in one request.
const MAX_MESSAGE_BYTES: u64 = 256 * 1024;

#[derive(clap::Args)]
pub struct Args {
    /// Where a tool was called from, such as telegram
    #[arg(long, default_value = "")]
    surface: String,
}

pub async fn run(args: Args, home: &Home, out: &Output) -> Result<bool> {
    let json = crate::text::read_from(std::io::stdin(), MAX_MESSAGE_BYTES);
    let message = serde_json::from_str(&json.context("Ghost cannot take that message")?)
        .context("The plugin and `ghost` do not match. Upgrade both")?;
    Ok(out.reply(&relay::deliver(home, &message, &args.surface).await))
}
