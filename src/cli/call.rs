//! `status`, `note`, `hangup` and the other commands about one call.

use std::io::IsTerminal;

use anyhow::{Result, ensure};

use super::{Output, terminal};
use crate::client;
use crate::config::Home;
use crate::control::commands::{CallCommand, Consent, Which};
use crate::control::draft::Draft;
use crate::control::{Action, CallRequest};

pub async fn run(mut command: CallCommand, home: &Home, out: &Output) -> Result<bool> {
    match &mut command {
        CallCommand::Intervene { consent: Consent::Allow, yes: false, .. } => {
            let question =
                "Let Ghost, and any agent that you use, speak to the other party on this call?";
            ensure!(terminal::goes_ahead(question)?, "Not allowed. Ghost will not speak to them.");
        }
        CallCommand::Sms { which, text, yes: yes @ false } => {
            if std::io::stdin().is_terminal() && !out.is_json() {
                confirm_sms(which, text, home).await?;
            }
            *yes = true;
        }
        _ => {}
    }
    let (id, request) = command.into_request()?;
    Ok(out.reply(&client::ask(home, id.as_ref(), request).await?))
}

/// Pins the call and the text that were shown, since another call may begin meanwhile.
async fn confirm_sms(which: &mut Which, text: &mut Option<String>, home: &Home) -> Result<()> {
    let request = CallRequest::Act(Action::Draft { text: text.clone() });
    let reply = client::ask(home, which.id()?.as_ref(), request).await?;
    ensure!(reply.is_ok(), reply.text);
    let draft: Draft = reply.answer()?;
    if draft.can_send && !draft.text.is_empty() {
        let agreed = terminal::goes_ahead(&format!("{}\nSend it?", draft.preview()))?;
        ensure!(agreed, "Nothing was sent. `ghost draft` gives a link to send it yourself.");
        *text = Some(draft.text);
    }
    which.id = Some(draft.session_id.to_string());
    Ok(())
}
