//! `ghost handoff`: shows a hand-off's progress, and puts Hermes' requests to the user.

use std::io::IsTerminal;

use anyhow::{Context, Result};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};

use super::run::{Answer, Run, take_progress};
use super::{AlreadyHandedOff, begin};
use crate::cli::args::Which;
use crate::cli::client::Client;
use crate::cli::{Output, offline};
use crate::config::{Home, Values};
use crate::control::Reply;
use crate::hermes::relay;
use crate::hermes::request::Message;
use crate::store::CallId;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: Which,
    /// Hand it off even if that has been done before
    #[arg(long)]
    again: bool,
}

enum Place<'a> {
    Here(Run),
    /// The call is claimed already, so any run of it is the gateway's.
    Gateway(&'a Home, CallId),
}

pub async fn at_terminal(args: Args, home: &Home, out: &Output) -> Result<bool> {
    let id = args.which.id.map(|id| id.parse()).transpose()?;
    // A call that has only just ended has its summary in the gateway before it is in the store.
    if let Some(client) = Client::connect(home).await? {
        let summary = client.read(id.as_ref(), &crate::control::Query::Summary).await?;
        if !summary.is_ok() {
            return Ok(out.reply(&summary));
        }
    }
    let (store, call) = offline::find(home, id.as_ref()).await?;
    let place = match begin(&Values::load(home)?, &store, &call, args.again).await {
        Ok(run) => Place::Here(run),
        Err(error) if error.is::<AlreadyHandedOff>() => Place::Gateway(home, call.row.id),
        Err(error) => return Err(error),
    };
    tokio::select! {
        biased;
        _ = tokio::signal::ctrl_c() => place.attend(Some(Answer::Cancel), out).await,
        succeeded = place.attend(None, out) => succeeded,
    }
}

impl Place<'_> {
    async fn attend(&self, mut answer: Option<Answer>, out: &Output) -> Result<bool> {
        let mut keyboard = BufReader::new(tokio::io::stdin()).lines();
        loop {
            let mut reply = self.report(answer.take()).await?;
            for line in take_progress(&mut reply) {
                out.reply(&Reply::done(line, json!({ "running": true })));
            }
            if !reply.fields.contains_key("running") {
                return Ok(out.reply(&reply));
            }
            if let Some(detail) = reply.fields.shift_remove("question") {
                out.reply(&reply.with("question", true));
                answer = Some(ask(&mut keyboard, detail.as_str().unwrap_or_default()).await);
            }
        }
    }

    async fn report(&self, answer: Option<Answer>) -> Result<Reply> {
        match self {
            Self::Here(run) => Ok(run.attend(answer, true).await),
            Self::Gateway(home, id) => {
                let client = Client::connect(home).await?.context(AlreadyHandedOff)?;
                let message = Message::Handoff { session_id: id.clone(), answer };
                relay::send(client, home, &message, "").await
            }
        }
    }
}

/// Only a person who is deciding sees the request's arguments.
async fn ask(keyboard: &mut Lines<BufReader<Stdin>>, detail: &str) -> Answer {
    if std::io::stdin().is_terminal() {
        eprint!("  {detail}\nAllow it, this once? [y/N] ");
    }
    let line = keyboard.next_line().await.ok().flatten().unwrap_or_default();
    match line.trim().to_lowercase().as_str() {
        "y" | "yes" | "allow" => Answer::Allow,
        _ => Answer::Deny,
    }
}
