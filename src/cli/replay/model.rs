//! Who answers a replayed call's model requests: the model, a file of its answers, or nobody yet.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ghost_copilot::model::{Completion, ModelPrompt, ModelReply};
use parking_lot::Mutex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::objects::{Object, Objects, field};
use super::{Args, MAX_TEXT_BYTES};
use crate::config::{Config, open_private};
use crate::providers::model::ChatModel;

const ID_BYTES: usize = 6;

pub(super) struct Model {
    /// With the identifiers written so far.
    requests: Option<Mutex<(File, BTreeSet<String>)>>,
    answers: Answers,
}

enum Answers {
    Live(ChatModel),
    Recorded(BTreeMap<String, String>),
    Later,
}

impl Model {
    /// With either file, no server is asked.
    pub fn new(args: &Args, config: &Config) -> Result<Option<Self>> {
        let answers = match &args.model_answers {
            Some(path) => Answers::Recorded(
                read_answers(path).with_context(|| format!("In {}", path.display()))?,
            ),
            None if args.model_requests.is_some() => Answers::Later,
            None => match ChatModel::from_config(config)? {
                Some(model) => Answers::Live(model.reachable()?),
                None => return Ok(None),
            },
        };
        let requests = args.model_requests.as_deref().map(create).transpose()?;
        Ok(Some(Self { requests: requests.map(|it| Mutex::new((it, BTreeSet::new()))), answers }))
    }

    /// `None` if the request was only written down.
    pub async fn ask(&self, call: &Value, prompt: &ModelPrompt) -> Result<Option<ModelReply>> {
        let (id, question) = (identify(prompt), prompt.question);
        if let Some(requests) = &self.requests {
            let (file, written) = &mut *requests.lock();
            let request = json!({
                "id": id,
                "call": call,
                "question": question.to_string(),
                "system": question.system(),
                "user": prompt.user,
                "schema": question.schema(),
            });
            if written.insert(id.clone()) {
                let line = format!("{request}\n");
                file.write_all(line.as_bytes()).context("cannot write to --model-requests")?;
            }
        }
        Ok(match &self.answers {
            Answers::Live(model) => Some(model.ask(prompt).await),
            Answers::Recorded(answers) => {
                let text = answers.get(&id).cloned();
                let text = text.ok_or_else(|| format!("--model-answers has none for request {id}"));
                let result = text.map(|text| Completion { text, ..Completion::default() });
                Some(ModelReply { question, result })
            }
            Answers::Later => None,
        })
    }
}

/// By what is asked about, so that an answer can never be played to other words.
fn identify(prompt: &ModelPrompt) -> String {
    hex::encode(&Sha256::digest(format!("{}\n{}", prompt.question, prompt.user))[..ID_BYTES])
}

/// It holds the words of calls, and must not take the place of a transcript named by mistake.
fn create(path: &Path) -> Result<File> {
    ensure!(!path.exists(), "{} exists already. Name a new file for the requests.", path.display());
    open_private(path)
}

fn read_answers(path: &Path) -> Result<BTreeMap<String, String>> {
    let read = |object: Result<Object>| {
        let Object { line, fields } = object?;
        let id = field(&fields, "id").and_then(Value::as_str);
        let (id, answer) = id.zip(field(&fields, "answer")).with_context(|| {
            format!("line {line}: expected `id`, as in its request, and `answer`")
        })?;
        let text = answer.as_str().map_or_else(|| answer.to_string(), str::to_owned);
        Ok((id.trim().to_lowercase(), text))
    };
    Objects::new(&crate::text::read(path, MAX_TEXT_BYTES)?, "reply", "id").map(read).collect()
}
