//! `ghost replay`: recordings and transcripts through the live pipeline, on virtual time.

mod call;
mod dialogue;
mod model;
mod objects;
mod recording;
mod report;
mod transcript;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ghost_copilot::{Facts, Goal};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::OnceCell;

use self::model::Model;
use self::objects::{Object, Objects, field};
use self::transcript::TranscriptFile;
use super::Output;
use super::start::read_facts;
use crate::config::Config;
use crate::control::{Reply, Verdict};
use crate::providers::entailment::Entailer;
use crate::providers::voice::{self, Stack, Workload};

/// Four hours of talk are under a megabyte.
const MAX_TEXT_BYTES: u64 = 256 << 20;
/// Enough of a file to tell text from audio.
const HEAD_BYTES: u64 = 4096;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ghost replay call.wav --goal 'refund of at least £90'    Left is you, right is them
  ghost replay meeting.vtt --me Priya
  ghost replay calls.jsonl --explain")]
pub struct Args {
    /// Recordings or transcripts (JSON Lines, WebVTT, SRT, 'Name: words'); - is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The goal, in place of any that a transcript gives
    #[arg(long)]
    pub goal: Option<String>,
    /// Facts that they may ask for, one 'label: value' a line
    #[arg(long, value_name = "FILE")]
    pub facts: Option<PathBuf>,
    /// Your name in a transcript, if it is not You or Me
    #[arg(long, value_name = "NAME")]
    pub me: Option<String>,
    /// Give the reason for each silence
    #[arg(long)]
    pub explain: bool,
    /// Write what a language model would be asked to this new file, and ask none
    #[arg(long, value_name = "FILE")]
    pub model_requests: Option<PathBuf>,
    /// Take the model's answers from this file: an `id` and an `answer` a line
    #[arg(long, value_name = "FILE")]
    pub model_answers: Option<PathBuf>,
}

/// What every replayed call shares.
struct Replay<'a> {
    config: &'a Config,
    goal: Option<String>,
    facts: String,
    me: Option<String>,
    explain: bool,
    model: Option<Model>,
    entailer: Entailer,
    /// Transcripts need no speech models, so nothing is downloaded until a recording comes.
    stack: OnceCell<Arc<dyn Stack>>,
}

/// Goes with a failure, so that a program can tell which call it lacks.
#[derive(Serialize)]
struct Unplayed<Id> {
    id: Id,
}

/// Returns whether every call could be replayed. One that cannot does not stop the rest.
pub async fn run(args: Args, config: &Config, out: &Output) -> Result<bool> {
    let facts = args.facts.as_deref().map(read_sound_facts).transpose()?.unwrap_or_default();
    args.goal.as_deref().map(|goal| Goal::parse(goal, None)).transpose()?;
    let replay = Replay {
        config,
        model: Model::new(&args, config)?,
        goal: args.goal,
        facts,
        me: args.me,
        explain: args.explain,
        entailer: Entailer::new(config),
        stack: OnceCell::new(),
    };
    without_entailment(replay.entailer.load().await);
    let mut all_read = true;
    for path in &args.files {
        let name =
            if is_stdin(path) { "Standard input".into() } else { path.display().to_string() };
        let mut show = |reply: Reply| all_read &= out.reply(&reply);
        let played = match read_if_text(path) {
            Ok(Some(text)) if objects::is_json(&text) => {
                for call in Objects::new(&text, "call", "turns") {
                    show(match call {
                        Ok(call) => replay.play_object(&name, call).await,
                        Err(error) => failure(&name, &error),
                    });
                }
                continue;
            }
            Ok(Some(text)) => replay.play_dialogue(&name, &text).await,
            Ok(None) => recording::play(&replay, path).await,
            Err(error) => Err(error),
        };
        show(played.unwrap_or_else(|error| failure(&name, &error).with(&Unplayed { id: &name })));
    }
    Ok(all_read)
}

impl Replay<'_> {
    async fn play_object(&self, file: &str, Object { line, fields }: Object) -> Reply {
        let id = field(&fields, "id").cloned().unwrap_or_else(|| line.to_string().into());
        let played = async { TranscriptFile::from_json(&fields)?.play(self, &id).await }.await;
        let failed = |error: anyhow::Error| failure(file, &error.context(format!("line {line}")));
        played.unwrap_or_else(|error| failed(error).with(&Unplayed { id: &id }))
    }

    async fn play_dialogue(&self, file: &str, text: &str) -> Result<Reply> {
        dialogue::read(text)?.play(self, &Value::from(file)).await
    }

    async fn stack(&self) -> Result<&Arc<dyn Stack>> {
        let load = async || {
            let stack = voice::stack(self.config)?;
            if let Err(error) = stack.load_second_hearing(Workload::Replay).await {
                eprintln!("Each utterance will be heard only once. {error:#}");
            }
            without_entailment(self.entailer.fetch().await);
            without_entailment(self.entailer.load().await);
            Ok(stack)
        };
        self.stack.get_or_try_init(load).await
    }
}

/// `None` for a recording. A file's first bytes decide, whatever it is called.
fn read_if_text(path: &Path) -> Result<Option<String>> {
    ensure!(!path.is_dir(), "it is a folder; name the files in it");
    let mut source: Box<dyn Read> = if is_stdin(path) {
        Box::new(std::io::stdin().lock())
    } else {
        Box::new(File::open(path).context("cannot open it")?)
    };
    let mut head = Vec::new();
    source.by_ref().take(HEAD_BYTES).read_to_end(&mut head).context("cannot read it")?;
    let start = encoding_rs::UTF_8.decode(&head).0;
    // Zeros alone are UTF-16 without its mark, which is refused as text.
    let is_binary = start.contains(|c: char| matches!(c, '\x01'..='\x08' | '\x0e'..='\x19'))
        || start.contains("\0\0\0");
    if is_binary && !start.trim_start().starts_with(['{', '[']) {
        ensure!(
            !is_stdin(path) && path.is_file(),
            "a pipe can bring only text; save the recording"
        );
        return Ok(None);
    }
    Ok(Some(crate::text::read_from(head.as_slice().chain(source), MAX_TEXT_BYTES)?))
}

fn without_entailment(attempt: Result<()>) {
    if let Err(error) = attempt {
        eprintln!("Ghost will do without the entailment model. {error:#}");
    }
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
