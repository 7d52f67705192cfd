//! `ghost replay`: recordings and transcripts through the live pipeline, on virtual time.

mod call;
mod objects;
mod recording;
mod transcript;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use ghost_copilot::{Facts, Goal};
use tokio::sync::OnceCell;

use self::objects::Objects;
use super::Output;
use super::start::read_facts;
use crate::config::Config;
use crate::control::{Reply, Verdict};
use crate::providers::model::ChatModel;
use crate::providers::voice::{self, Stack, Workload};

const EXAMPLE: &str = r#"{"goal": "…", "turns": [{"speaker": "them", "text": "…"}]}"#;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ghost replay call.wav --goal 'refund of at least £90'    Left is you, right is them
  ghost replay calls.jsonl --explain")]
pub struct Args {
    /// Recordings, or JSON Lines transcripts; - reads transcripts from standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The goal, in place of any that a transcript gives
    #[arg(long)]
    pub goal: Option<String>,
    /// Facts that they may ask for, one 'label: value' a line
    #[arg(long, value_name = "FILE")]
    pub facts: Option<PathBuf>,
    /// Give the reason for each silence
    #[arg(long)]
    pub explain: bool,
}

/// What every replayed call shares.
struct Replay<'a> {
    config: &'a Config,
    goal: Option<String>,
    facts: String,
    explain: bool,
    model: Option<ChatModel>,
    /// Transcripts need no speech models, so none is loaded until a recording comes.
    stack: OnceCell<Arc<dyn Stack>>,
}

/// Returns whether every call could be replayed. One that cannot does not stop the rest.
pub async fn run(args: Args, config: &Config, out: &Output) -> Result<bool> {
    let facts = args.facts.as_deref().map(read_sound_facts).transpose()?.unwrap_or_default();
    args.goal.as_deref().map(|goal| Goal::parse(goal, None)).transpose()?;
    let replay = Replay {
        config,
        goal: args.goal,
        facts,
        explain: args.explain,
        model: ChatModel::from_config(config)?,
        stack: OnceCell::new(),
    };
    let mut all_read = true;
    for path in &args.files {
        let name =
            if is_stdin(path) { "Standard input".into() } else { path.display().to_string() };
        let mut show = |reply: Reply| all_read &= out.reply(&reply);
        match open_if_text(path) {
            Ok(Some(calls)) => {
                let mut calls = calls.peekable();
                if calls.peek().is_none() {
                    show(failure(&name, &anyhow!("it holds no call")));
                }
                for call in calls {
                    show(match call {
                        Ok(call) => transcript::play(&replay, &name, call).await,
                        Err(error) => failure(&name, &error),
                    });
                }
            }
            Ok(None) => {
                let played = recording::play(&replay, path).await;
                show(played.unwrap_or_else(|error| failure(&name, &error).with("id", &name)));
            }
            Err(error) => show(failure(&name, &error).with("id", &name)),
        }
    }
    Ok(all_read)
}

impl Replay<'_> {
    async fn stack(&self) -> Result<&Arc<dyn Stack>> {
        let load = async || {
            let stack = voice::stack(self.config)?;
            if let Err(error) = stack.load_second_hearing(Workload::Replay).await {
                eprintln!("Each utterance will be heard only once. {error:#}");
            }
            Ok(stack)
        };
        self.stack.get_or_try_init(load).await
    }
}

/// A file's calls if it is a transcript. Its first bytes decide, whatever it is called.
fn open_if_text(path: &Path) -> Result<Option<Objects<Box<dyn BufRead>>>> {
    ensure!(!path.is_dir(), "it is a folder; name the files in it");
    let mut source: Box<dyn BufRead> = if is_stdin(path) {
        Box::new(std::io::stdin().lock())
    } else {
        Box::new(BufReader::new(File::open(path).context("cannot open it")?))
    };
    let head = crate::text::glimpse(source.fill_buf().context("cannot read it")?);
    let is_binary = head.contains(|c: char| c.is_ascii_control() && !c.is_whitespace());
    if is_binary && !head.trim_start().starts_with(['{', '[']) {
        ensure!(
            !is_stdin(path) && path.is_file(),
            "a pipe can bring only text; save the recording"
        );
        return Ok(None);
    }
    // Said once, rather than of each of its lines.
    ensure!(
        !path.is_file() || head.contains('{') || head.trim().is_empty(),
        "it is text, but not JSON. Write each call on a line, as {EXAMPLE}"
    );
    Objects::new(source).map(Some)
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// A fault in them is the whole run's, and must not be blamed on each call in turn.
fn read_sound_facts(path: &Path) -> Result<String> {
    let facts = read_facts(path)?;
    Facts::parse(&facts).with_context(|| format!("In {}", path.display()))?;
    Ok(facts)
}

fn failure(file: &str, error: &anyhow::Error) -> Reply {
    Reply::failed(Verdict::Refused, crate::text::inert(&format!("{file}: {error:#}.")))
}
