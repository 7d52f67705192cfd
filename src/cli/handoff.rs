//! `ghost handoff`: shows a hand-off's progress, and puts Hermes' requests to the user.

use std::io::IsTerminal;
use std::ops::Not;

use anyhow::{Context, Result};
use serde::Serialize;
use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};

use super::Output;
use crate::client::{Client, offline, relay};
use crate::config::{Home, Settings};
use crate::control::agents::Message;
use crate::control::commands::Which;
use crate::control::handoff::{AlreadyHandedOff, Progress, begin};
use crate::control::{Answer, Query, Reply};
use crate::providers::hermes::{Decision, Run};
use crate::store::CallId;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: Which,
    /// Hand it off even if that has been done before
    #[arg(long)]
    again: bool,
}

/// A line before the last. It leaves out what Hermes asks to run, which only a person is shown.
#[derive(Serialize)]
struct UnderWay {
    running: bool,
    #[serde(skip_serializing_if = "Not::not")]
    question: bool,
}

enum Runner<'a> {
    Here(Run),
    /// The call is claimed already, so any run of it is the gateway's.
    Gateway(&'a Home, CallId),
}

pub async fn run(args: Args, home: &Home, out: &Output) -> Result<bool> {
    let id = args.which.id()?;
    // A call that has only just ended has its summary in the gateway before it is in the store.
    if let Some(client) = Client::connect(home).await? {
        let summary = client.read(id.as_ref(), &Query::Summary).await?;
        if !summary.is_ok() {
            return Ok(out.reply(&summary));
        }
    }
    let (store, call) = offline::find(home, id.as_ref()).await?;
    let runner = match begin(&Settings::load(home)?, &store, &call, args.again).await {
        Ok(run) => Runner::Here(run),
        Err(error) if error.is::<AlreadyHandedOff>() => Runner::Gateway(home, call.row.id),
        Err(error) => return Err(error),
    };
    tokio::select! {
        biased;
        _ = tokio::signal::ctrl_c() => runner.attend(Some(Decision::Cancel), out).await,
        succeeded = runner.attend(None, out) => succeeded,
    }
}

impl Runner<'_> {
    async fn attend(&self, mut answer: Option<Decision>, out: &Output) -> Result<bool> {
        let mut keyboard = BufReader::new(tokio::io::stdin()).lines();
        loop {
            let mut progress = self.report(answer.take()).await?;
            for line in progress.news.drain(..) {
                out.reply(&Reply::said(line).with(&UnderWay { running: true, question: false }));
            }
            if !progress.running {
                return Ok(out.reply(&Reply::of(&progress)));
            }
            if let Some(detail) = &progress.question {
                let asking = UnderWay { running: true, question: true };
                out.reply(&Reply::said(progress.words()).with(&asking));
                answer = Some(ask(&mut keyboard, detail, progress.wants_words).await);
            }
        }
    }

    async fn report(&self, answer: Option<Decision>) -> Result<Progress> {
        match self {
            Self::Here(run) => Ok(Progress::of(run, answer, true).await),
            Self::Gateway(home, id) => {
                let client = Client::connect(home).await?.context(AlreadyHandedOff)?;
                let message = Message::Handoff { session_id: id.clone(), answer };
                Progress::from_reply(relay::send(client, home, &message, "").await?)
            }
        }
    }
}

/// Only a person who is deciding sees the request's arguments.
async fn ask(keyboard: &mut Lines<BufReader<Stdin>>, detail: &str, wants_words: bool) -> Decision {
    if std::io::stdin().is_terminal() {
        let prompt = if wants_words { "Your answer:" } else { "Allow it, this once? [y/N]" };
        eprint!("  {detail}\n{prompt} ");
    }
    let line = keyboard.next_line().await.ok().flatten().unwrap_or_default();
    match line.trim().to_lowercase().as_str() {
        _ if wants_words => Decision::Answer(line.trim().to_owned()),
        "y" | "yes" | "allow" => Decision::Allow,
        _ => Decision::Deny,
    }
}
