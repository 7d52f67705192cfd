//! `POST /v1/chat/completions`.

use std::time::Duration;

use anyhow::{Result, bail};
use ghost_copilot::model::{Completion, ModelPrompt};
use parking_lot::Mutex;
use reqwest::StatusCode;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::options::OptionalFields;
use crate::config::{ModelServer, Settings};
use crate::net::{ErrorLabels, Fault, FullResponse, OPENAI_URL, Service};
use crate::providers::voice::{Finding, Listing};

const MAX_REPLY_BYTES: usize = 256 * 1024;
/// After a rate limit that names no wait.
const DEFAULT_REST: Duration = Duration::from_secs(10);

pub(super) struct Endpoint {
    pub name: String,
    service: Service,
    options: Mutex<OptionalFields>,
    /// Until when the server is left alone, and why.
    resting: Mutex<Option<(Instant, Fault)>>,
}

impl Endpoint {
    pub fn new(name: &str, settings: &Settings) -> Result<Self> {
        let ModelServer { url, is_openai, key, key_name } = settings.model_server()?;
        if key.is_none() && url.origin() == Url::parse(OPENAI_URL)?.origin() {
            bail!("`model` is set, but has no endpoint. Set OPENAI_API_KEY, or `model_url`.");
        }
        let labels =
            ErrorLabels { who: "its server", url: "model_url", key: key_name, models: "model" };
        Ok(Self {
            name: name.to_owned(),
            service: Service::new(&url, "Bearer", key, labels)?,
            options: Mutex::new(OptionalFields::new(is_openai)),
            resting: Mutex::new(None),
        })
    }

    pub async fn complete(
        &self,
        prompt: &ModelPrompt,
        patience: Duration,
    ) -> Result<Completion, Fault> {
        if let Some((_, fault)) = self.resting.lock().filter(|(until, _)| Instant::now() < *until) {
            return Err(fault);
        }
        let conversation = async {
            loop {
                if let Some(completion) = self.request(prompt).await? {
                    return Ok(completion);
                }
            }
        };
        let answer = tokio::time::timeout(patience, conversation).await.unwrap_or(Err(Fault::Slow));
        if let Err(fault @ (Fault::Key | Fault::Quota | Fault::RateLimited(_))) = answer {
            let until = Instant::now() + fault.rest().unwrap_or(DEFAULT_REST);
            *self.resting.lock() = Some((until, fault));
        }
        answer
    }

    pub fn explain(&self, fault: Fault) -> String {
        fault.explain(self.service.labels)
    }

    pub async fn lifetime(&self) -> Option<Finding> {
        Listing::of(&self.service).await.ok()?.lifetime("model shutdown", &self.name, "model")
    }

    /// `None` if the options have been changed to suit the server, and it should be asked again.
    async fn request(&self, prompt: &ModelPrompt) -> Result<Option<Completion>, Fault> {
        let sent = self.options.lock().clone();
        let mut body = json!({
            "model": self.name,
            "messages": [
                { "role": "system", "content": prompt.question.system() },
                { "role": "user", "content": prompt.user },
            ],
        });
        sent.fields(prompt.question).for_each(|(name, value)| body[name] = value);
        let request = self.service.post("chat/completions").json(&body);
        let reply = FullResponse::to(request, MAX_REPLY_BYTES).await?;
        if matches!(reply.status, StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY) {
            let complaint = String::from_utf8_lossy(&reply.body);
            // Gemini's way of saying 401.
            if complaint.contains("API_KEY_INVALID") {
                return Err(Fault::Key);
            }
            if let Some(next) = sent.after_complaint(&complaint) {
                self.adapt(&sent, next);
                return Ok(None);
            }
        }
        let reply = reply.json()?;
        let (choice, usage) = (&reply["choices"][0], &reply["usage"]);
        let mut text = text_in(&choice["message"]).ok_or(Fault::Malformed)?;
        if choice["finish_reason"] == "length" {
            if let Some(next) = sent.with_room_for_reasoning() {
                self.adapt(&sent, next);
                return Ok(None);
            }
            // Half an answer may say the opposite of the whole.
            text.clear();
        }
        let tokens = |name: &str| usage[name].as_u64().unwrap_or_default();
        let (input_tokens, output_tokens) = (tokens("prompt_tokens"), tokens("completion_tokens"));
        Ok(Some(Completion { text, input_tokens, output_tokens }))
    }

    /// Another request may have learnt more since `sent` was taken.
    fn adapt(&self, sent: &OptionalFields, next: OptionalFields) {
        let mut options = self.options.lock();
        if *options == *sent {
            *options = next;
        }
    }
}

/// Empty if the model refused.
fn text_in(message: &Value) -> Option<String> {
    Some(match message.as_object()?.get("content") {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(parts)) => parts.iter().filter_map(|it| it["text"].as_str()).collect(),
        _ => String::new(),
    })
}
