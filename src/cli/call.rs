//! `status`, `note`, `hangup` and the other commands about one call.

use anyhow::{Result, ensure};

use super::{Output, terminal};
use crate::client;
use crate::config::Home;
use crate::control::commands::{CallCommand, Consent};

pub async fn run(command: CallCommand, home: &Home, out: &Output) -> Result<bool> {
    if let CallCommand::Intervene { consent: Consent::Allow, yes: false, .. } = command {
        let question =
            "Let Ghost, and any agent that you use, speak to the other party on this call?";
        ensure!(terminal::goes_ahead(question)?, "Not allowed. Ghost will not speak to them.");
    }
    let (id, request) = command.into_request()?;
    Ok(out.reply(&client::ask(home, id.as_ref(), request).await?))
}
