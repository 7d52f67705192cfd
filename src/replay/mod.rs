//! `ghost replay`: recordings and transcripts through the live pipeline, on virtual time.

mod recording;
mod rehearsal;
mod transcript;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::sync::OnceCell;

use crate::cli::{Output, ReplayArgs, read_facts};
use crate::config::Config;
use crate::control::Reply;
use crate::model::ChatModel;
use crate::voice::{self, Stack};

/// Tens of thousands of calls.
const MAX_TRANSCRIPT_BYTES: u64 = 128 * 1024 * 1024;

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
pub async fn run(args: ReplayArgs, config: &Config, out: &Output) -> Result<bool> {
    let replay = Replay {
        config,
        goal: args.goal,
        facts: args.facts.as_deref().map(read_facts).transpose()?.unwrap_or_default(),
        explain: args.explain,
        model: ChatModel::from_config(config)?,
        stack: OnceCell::new(),
    };
    let mut all_read = true;
    for path in &args.files {
        let name = path.display().to_string();
        let mut show = |result: Result<Reply>| {
            let failed = |error: anyhow::Error| Reply::from(error.context(name.clone()));
            all_read &= out.reply(&result.unwrap_or_else(failed));
        };
        match read_if_text(path) {
            Ok(Some(text)) => {
                for script in transcript::scripts(&text) {
                    show(async { transcript::play(&replay, script?).await }.await);
                }
            }
            Ok(None) => show(recording::play(&replay, path).await),
            Err(error) => show(Err(error)),
        }
    }
    Ok(all_read)
}

impl Replay<'_> {
    async fn stack(&self) -> Result<&Arc<dyn Stack>> {
        let load = async || {
            let stack = voice::stack(self.config)?;
            if let Err(error) = stack.improve(true).await {
                eprintln!("Each utterance will be heard only once. {error:#}");
            }
            Ok(stack)
        };
        self.stack.get_or_try_init(load).await
    }
}

/// A file's text if it is a transcript. Its first bytes decide, whatever it is called.
fn read_if_text(path: &Path) -> Result<Option<String>> {
    if path == Path::new("-") {
        return Ok(Some(crate::text::read_from(std::io::stdin(), MAX_TRANSCRIPT_BYTES)?));
    }
    let (mut file, mut head) = (std::fs::File::open(path)?, Vec::new());
    file.by_ref().take(512).read_to_end(&mut head)?;
    let opening = crate::text::decode(&head);
    if !opening.trim_start().starts_with(['{', '[']) && !opening.trim().is_empty() {
        return Ok(None);
    }
    let text = crate::text::read_from(head.as_slice().chain(file), MAX_TRANSCRIPT_BYTES);
    text.map(Some).context("cannot read it")
}
