//! The second tier of hints: any OpenAI-compatible chat endpoint.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use ghost_copilot::ModelPrompt;
use parking_lot::Mutex;
use reqwest::StatusCode;
use reqwest::header::RETRY_AFTER;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Map, Value, json};
use url::Url;

use crate::config::Config;
use crate::net;

const OPENAI_URL: &str = "https://api.openai.com/v1";
/// A hint is some 25 tokens; the rest is room for a model that insists on reasoning a little.
const MAX_TOKENS: u32 = 120;
const MAX_REPLY_BYTES: usize = 64 * 1024;
const DEFAULT_BACKOFF: Duration = Duration::from_secs(10);
/// After a refusal that only the user can mend.
const LONG_BACKOFF: Duration = Duration::from_secs(120);

pub struct ChatModel {
    http: reqwest::Client,
    url: Url,
    key: Option<SecretString>,
    name: String,
    timeout: Duration,
    /// Servers disagree on these, so each is dropped for good once it is refused.
    optional: Mutex<Map<String, Value>>,
    resting_until: Mutex<Option<Instant>>,
}

/// Says nothing of the reply's body, which may repeat the call's words or the key.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("it gave no answer within hint_timeout_ms")]
    Slow,
    #[error("it cannot be reached; check model_url")]
    Unreachable,
    #[error("it is rate-limited or out of quota, so Ghost is leaving it alone for a while")]
    Resting,
    #[error("it refused the key; check model_api_key or OPENAI_API_KEY")]
    Key,
    #[error("it answered {0}; check model and model_url")]
    Status(StatusCode),
    #[error("its answer was cut short, or was not a chat completion")]
    Malformed,
}

impl ChatModel {
    pub fn from_config(config: &Config) -> Result<Option<Self>> {
        let values = &config.values;
        let Some((name, timeout)) = values.get("model").zip(config.call.model_timeout) else {
            return Ok(None);
        };
        let openai: Url = values.get("openai_base_url").map_or_else(|| OPENAI_URL.parse(), Ok)?;
        let base: Url = values.get("model_url").unwrap_or_else(|| openai.clone());
        // OpenAI's key goes to OpenAI's address alone.
        let openai_key =
            values.secret("openai_api_key").filter(|_| base.origin() == openai.origin());
        let key = values.secret("model_api_key").or(openai_key);
        if key.is_none() && base.as_str() == OPENAI_URL {
            bail!("`model` is set, but has no endpoint. Set OPENAI_API_KEY, or `model_url`.");
        }
        let path = match base.path() {
            "/" => "v1/chat/completions",
            path if path.ends_with("/chat/completions") => "",
            _ => "chat/completions",
        };
        let optional = [
            ("max_completion_tokens", json!(MAX_TOKENS)),
            ("reasoning_effort", json!("none")),
            ("store", json!(false)),
        ];
        Ok(Some(Self {
            http: net::client_for(&base)?,
            url: if path.is_empty() { base } else { net::under(&base, path) },
            key,
            name,
            timeout,
            optional: Mutex::new(
                optional.map(|(name, value)| (name.to_owned(), value)).into_iter().collect(),
            ),
            resting_until: Mutex::new(None),
        }))
    }

    /// The model's line, unvetted. A late hint is worthless, so only a refused option is retried.
    pub async fn ask(&self, prompt: &ModelPrompt) -> Result<String, ModelError> {
        if self.resting_until.lock().is_some_and(|until| Instant::now() < until) {
            return Err(ModelError::Resting);
        }
        let conversation = async {
            loop {
                if let Some(line) = self.request(prompt).await? {
                    return Ok(line);
                }
            }
        };
        tokio::time::timeout(self.timeout, conversation).await.unwrap_or(Err(ModelError::Slow))
    }

    /// `None` if the server refused an option, which the next request leaves out.
    async fn request(&self, prompt: &ModelPrompt) -> Result<Option<String>, ModelError> {
        let mut body = self.optional.lock().clone();
        body.insert("model".to_owned(), json!(self.name));
        let messages = json!([
            { "role": "system", "content": prompt.system },
            { "role": "user", "content": prompt.user },
        ]);
        body.insert("messages".to_owned(), messages);
        let mut request = self.http.post(self.url.clone()).json(&body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key.expose_secret());
        }
        let response = request.send().await.map_err(|_| ModelError::Unreachable)?;
        let status = response.status();
        let retry_after = (response.headers().get(RETRY_AFTER))
            .and_then(|seconds| seconds.to_str().ok()?.trim().parse().ok())
            .map(Duration::from_secs);
        let reply = net::read_body(response, MAX_REPLY_BYTES).await.ok_or(ModelError::Malformed)?;
        let text = String::from_utf8_lossy(&reply);
        match status {
            StatusCode::OK => line_in(&text).map(Some).ok_or(ModelError::Malformed),
            StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY
                if self.drop_option_named_in(&text) =>
            {
                Ok(None)
            }
            StatusCode::TOO_MANY_REQUESTS => {
                let spent = text.contains("insufficient_quota");
                let rest =
                    retry_after.unwrap_or(if spent { LONG_BACKOFF } else { DEFAULT_BACKOFF });
                *self.resting_until.lock() = Some(Instant::now() + rest.min(LONG_BACKOFF));
                Err(ModelError::Resting)
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Err(ModelError::Key),
            other => Err(ModelError::Status(other)),
        }
    }

    fn drop_option_named_in(&self, complaint: &str) -> bool {
        let mut optional = self.optional.lock();
        let Some(name) = optional.keys().find(|name| complaint.contains(*name)).cloned() else {
            return false;
        };
        optional.remove(&name);
        if name == "max_completion_tokens" {
            optional.insert("max_tokens".to_owned(), json!(MAX_TOKENS));
        }
        true
    }
}

fn line_in(reply: &str) -> Option<String> {
    let reply: Value = serde_json::from_str(reply).ok()?;
    let choice = &reply["choices"][0];
    let content =
        choice["message"]["content"].as_str().filter(|_| choice["finish_reason"] != "length")?;
    // Some local servers leave a model's reasoning in front of its answer.
    let answer = content.rsplit_once("</think>").map_or(content, |(_, answer)| answer);
    Some(answer.trim().to_owned())
}
