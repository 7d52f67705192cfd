//! The second reader: any OpenAI-compatible chat endpoint, or Hermes' own model.

mod endpoint;
mod options;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ghost_copilot::model::{Completion, ModelPrompt, ModelReply, Question};
use ghost_copilot::{Advisor, Facts, Goal, Speaker, Turn};
use tokio::time::Instant;

use self::endpoint::Endpoint;
use super::hermes::{MODEL_NAME, ModelQueue, ModelRequest, QueueError};
use crate::config::Config;
use crate::net::Fault;
use crate::providers::voice::Finding;

/// Ollama stops loading a model when its client hangs up, so a short wait would keep it cold.
const LOADING_PATIENCE: Duration = Duration::from_secs(120);
/// The plugin's own limit. Hermes' model is loaded already.
const HERMES_PATIENCE: Duration = Duration::from_secs(30);
const NEEDS_GATEWAY: &str = "Hermes' model answers only a running gateway; set `model` to another";

pub struct ChatModel {
    backend: Backend,
    hint_timeout: Duration,
}

enum Backend {
    Endpoint(Box<Endpoint>),
    /// Only a gateway has a queue.
    Hermes(Option<Arc<ModelQueue>>),
    /// What is wrong with the settings.
    Misconfigured(String),
}

impl ChatModel {
    pub fn from_config(config: &Config) -> Result<Option<Self>> {
        let settings = &config.settings;
        let Some((name, hint_timeout)) = settings.model.as_ref().zip(config.call.model_timeout)
        else {
            return Ok(None);
        };
        let backend = match name.as_str() {
            MODEL_NAME => Backend::Hermes(None),
            _ => Backend::Endpoint(Box::new(Endpoint::new(name, settings)?)),
        };
        Ok(Some(Self { backend, hint_timeout }))
    }

    /// A setting that was broken after the gateway started stops no call; the user is told of it.
    pub fn for_call(config: &Config, queue: &Arc<ModelQueue>) -> Option<Self> {
        let model = Self::from_config(config).unwrap_or_else(|error| {
            let cause = error.to_string().trim_end_matches('.').to_owned();
            Some(Self { backend: Backend::Misconfigured(cause), hint_timeout: Duration::ZERO })
        });
        Some(model?.with_queue(queue))
    }

    pub fn with_queue(mut self, queue: &Arc<ModelQueue>) -> Self {
        if let Backend::Hermes(slot) = &mut self.backend {
            *slot = Some(Arc::clone(queue));
        }
        self
    }

    /// Fails if nothing here could ever answer.
    pub fn reachable(self) -> Result<Self> {
        anyhow::ensure!(!matches!(self.backend, Backend::Hermes(None)), "{NEEDS_GATEWAY}.");
        Ok(self)
    }

    /// A late hint is worthless, so no failure is retried.
    pub async fn ask(&self, prompt: &ModelPrompt) -> ModelReply {
        let patience = match prompt.question {
            Question::Agenda => LOADING_PATIENCE,
            Question::Turn(_) => self.hint_timeout,
            Question::Summary => Question::SUMMARY_PATIENCE,
        };
        self.ask_within(patience, prompt).await
    }

    /// An error says nothing of the server's reply, which may repeat the call or the key.
    pub async fn ask_within(&self, patience: Duration, prompt: &ModelPrompt) -> ModelReply {
        let question = prompt.question;
        let slow = || match question {
            Question::Turn(_) if patience == self.hint_timeout => {
                "it gave no answer within hint_timeout_ms".to_owned()
            }
            _ => format!("it gave no answer within {} s; choose a faster one", patience.as_secs()),
        };
        let result = match &self.backend {
            Backend::Endpoint(endpoint) => {
                (endpoint.complete(prompt, patience).await).map_err(|fault| {
                    if fault == Fault::Slow { slow() } else { endpoint.explain(fault) }
                })
            }
            Backend::Hermes(Some(queue)) => {
                through(queue, prompt, patience).await.map_err(|error| match error {
                    QueueError::Slow => slow(),
                    _ => error.to_string(),
                })
            }
            Backend::Hermes(None) => Err(NEEDS_GATEWAY.to_owned()),
            Backend::Misconfigured(cause) => Err(cause.clone()),
        };
        let result = result.map(|it| Completion { text: without_reasoning(&it.text), ..it });
        ModelReply { question, result }
    }

    /// Times the model on a turn, and reads its shutdown date if the server gives one.
    pub async fn check(&self) -> Vec<Finding> {
        let Backend::Endpoint(endpoint) = &self.backend else {
            return vec![Finding::new("model", Ok("Hermes' plugin answers, during calls.".into()))];
        };
        let (answer, lifetime) = tokio::join!(self.time(&endpoint.name), endpoint.lifetime());
        std::iter::once(answer).chain(lifetime).collect()
    }

    async fn time(&self, name: &str) -> Finding {
        let timed = async || {
            let (prompt, began) = (sample().map_err(|error| error.to_string())?, Instant::now());
            self.ask_within(LOADING_PATIENCE, &prompt).await.result.map(|_| began.elapsed())
        };
        let took = match timed().await {
            // The first answer pays for loading the model and for any refused option.
            Ok(took) if took > self.hint_timeout => timed().await,
            first => first,
        };
        match took.map(|took| (took > self.hint_timeout, took.as_millis())) {
            Ok((false, ms)) => Finding::new("model", Ok(format!("{name} answered in {ms} ms."))),
            Ok((true, ms)) => Finding::warning(
                "model",
                format!("{name} took {ms} ms. Raise hint_timeout_ms, or choose a faster model."),
            ),
            Err(why) => Finding::new("model", Err(format!("{name} cannot be used: {why}."))),
        }
    }
}

async fn through(
    queue: &ModelQueue,
    ModelPrompt { question, user }: &ModelPrompt,
    patience: Duration,
) -> Result<Completion, QueueError> {
    let request = ModelRequest {
        system: question.system().to_owned(),
        user: user.clone(),
        schema: Some(question.schema()),
        max_tokens: question.max_tokens(),
    };
    let done = queue.complete(request, patience.min(HERMES_PATIENCE)).await?;
    let (input_tokens, output_tokens) = (done.input_tokens, done.output_tokens);
    Ok(Completion { text: done.text, input_tokens, output_tokens })
}

fn sample() -> Result<ModelPrompt> {
    let mut advisor = Advisor::new(Goal::parse("table on Friday", None)?, Facts::default());
    advisor.hear(Turn { speaker: Speaker::Them, text: "We only have Saturday.".into(), t: 0.0 });
    Ok(advisor.model_prompt())
}

/// Some local servers leave a model's reasoning in front of its answer.
fn without_reasoning(text: &str) -> String {
    let answer = text.rsplit("</think>").next().unwrap_or(text);
    answer.split("<think>").next().unwrap_or(answer).trim().to_owned()
}
