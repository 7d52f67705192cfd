//! The second tier of hints: any OpenAI-compatible chat endpoint.

use std::time::Duration;

use anyhow::{Result, bail};
use ghost_copilot::ModelPrompt;
use parking_lot::Mutex;
use reqwest::StatusCode;
use serde_json::{Map, Value, json};
use tokio::time::Instant;
use url::Url;

use crate::config::Config;
use crate::net::{Fault, FullResponse, Names, OPENAI_URL, Service};
use crate::providers::voice::{Finding, Listing};

/// A hint is some 25 tokens.
const MAX_TOKENS: u32 = 120;
/// For a model that reasons whatever it is told, since its reasoning counts against the cap.
const MAX_TOKENS_WITH_REASONING: u32 = 1024;
const CAPS: [&str; 2] = ["max_completion_tokens", "max_tokens"];
const MAX_REPLY_BYTES: usize = 64 * 1024;
/// After a rate limit that names no wait.
const DEFAULT_REST: Duration = Duration::from_secs(10);
/// A local server may first have to load its model.
const CHECK_PATIENCE: Duration = Duration::from_secs(30);

pub struct ChatModel {
    service: Service,
    name: String,
    timeout: Duration,
    /// Servers disagree on these, so each is dropped for good once it is refused.
    options: Mutex<Map<String, Value>>,
    /// Until when the server is left alone, and why.
    resting: Mutex<Option<(Instant, Fault)>>,
}

/// The cause and the fix. It says nothing of the reply, which may repeat the call or the key.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(String);

impl ChatModel {
    pub fn from_config(config: &Config) -> Result<Option<Self>> {
        let values = &config.values;
        let Some((name, timeout)) = values.get("model").zip(config.call.model_timeout) else {
            return Ok(None);
        };
        let public: Url = OPENAI_URL.parse()?;
        let openai = values.get("openai_base_url").unwrap_or_else(|| public.clone());
        let base: Url = values.get("model_url").unwrap_or_else(|| openai.clone());
        // OpenAI's key goes to OpenAI's address alone.
        let is_openai = base.origin() == openai.origin();
        let key = match values.text("model_api_key") {
            None if is_openai => "OPENAI_API_KEY",
            _ => "model_api_key",
        };
        let secret = values.secret(&key.to_lowercase());
        if secret.is_none() && base.origin() == public.origin() {
            bail!("`model` is set, but has no endpoint. Set OPENAI_API_KEY, or `model_url`.");
        }
        let names = Names { who: "its server", url: "model_url", key, models: "model" };
        let options = [
            (CAPS[0], json!(MAX_TOKENS)),
            ("reasoning_effort", json!("none")),
            ("store", json!(false)),
        ];
        Ok(Some(Self {
            service: Service::new(&base, "Bearer", secret, names)?,
            name,
            timeout,
            options: Mutex::new(options.into_iter().map(|(name, it)| (name.into(), it)).collect()),
            resting: Mutex::new(None),
        }))
    }

    /// The model's line, unvetted. A late hint is worthless, so no failure is retried.
    pub async fn ask(&self, prompt: &ModelPrompt) -> Result<String, ModelError> {
        self.ask_within(self.timeout, prompt).await.map_err(|fault| match fault {
            Fault::Slow => ModelError("it gave no answer within hint_timeout_ms".to_owned()),
            _ => ModelError(fault.explain(self.service.names)),
        })
    }

    /// Asks the model for one word, and reads its shutdown date if the server gives one.
    pub async fn check(&self) -> Vec<Finding> {
        let (answer, listing) = tokio::join!(self.check_answer(), Listing::of(&self.service));
        let lifetime =
            listing.ok().and_then(|it| it.lifetime("model shutdown", &self.name, "model"));
        std::iter::once(answer).chain(lifetime).collect()
    }

    async fn check_answer(&self) -> Finding {
        let prompt = ModelPrompt {
            system: "Answer with the one word SILENT.".to_owned(),
            user: "Hello.".to_owned(),
        };
        let timed = async || {
            let began = Instant::now();
            self.ask_within(CHECK_PATIENCE, &prompt).await.map(|_| began.elapsed())
        };
        let took = match timed().await {
            // The first answer pays for loading the model and for any refused option.
            Ok(took) if took > self.timeout => timed().await,
            first => first,
        };
        let name = &self.name;
        match took.map(|took| (took > self.timeout, took.as_millis())) {
            Ok((false, ms)) => Finding::new("model", Ok(format!("{name} answered in {ms} ms."))),
            Ok((true, ms)) => Finding::warning(
                "model",
                format!("{name} took {ms} ms. Raise hint_timeout_ms, or choose a faster model."),
            ),
            Err(fault) => {
                let why = fault.explain(self.service.names);
                Finding::new("model", Err(format!("{name} cannot be used: {why}.")))
            }
        }
    }

    async fn ask_within(&self, patience: Duration, prompt: &ModelPrompt) -> Result<String, Fault> {
        if let Some((_, fault)) = self.resting.lock().filter(|(until, _)| Instant::now() < *until) {
            return Err(fault);
        }
        let conversation = async {
            loop {
                if let Some(line) = self.request(prompt).await? {
                    return Ok(line);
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

    /// `None` if the options have been changed to suit the server, and it should be asked again.
    async fn request(&self, prompt: &ModelPrompt) -> Result<Option<String>, Fault> {
        let sent = self.options.lock().clone();
        let mut body = json!({
            "model": self.name,
            "messages": [
                { "role": "system", "content": prompt.system },
                { "role": "user", "content": prompt.user },
            ],
        });
        sent.iter().for_each(|(name, value)| body[name] = value.clone());
        let request = self.service.post("chat/completions").json(&body);
        let reply = FullResponse::to(request, MAX_REPLY_BYTES).await?;
        if matches!(reply.status, StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY)
            && let Some(refused) = option_named_in(&reply.body, &sent)
        {
            self.drop_option(refused);
            return Ok(None);
        }
        let choice = &reply.json()?["choices"][0];
        let line = line_in(&choice["message"]).ok_or(Fault::Malformed)?;
        if choice["finish_reason"] != "length" {
            return Ok(Some(line));
        }
        if line.is_empty() && self.make_room_for_reasoning(&sent) {
            return Ok(None);
        }
        // Half a line may say the opposite of the whole.
        if line.is_empty() { Err(Fault::Malformed) } else { Ok(Some(String::new())) }
    }

    fn drop_option(&self, name: &str) {
        let mut options = self.options.lock();
        if let Some(cap) = options.remove(name).filter(|_| name == CAPS[0]) {
            options.insert(CAPS[1].to_owned(), cap);
        }
    }

    /// Returns whether the cap is now higher than the one that was `sent`.
    fn make_room_for_reasoning(&self, sent: &Map<String, Value>) -> bool {
        let mut options = self.options.lock();
        for (_, cap) in options.iter_mut().filter(|(name, _)| CAPS.contains(&name.as_str())) {
            *cap = json!(MAX_TOKENS_WITH_REASONING);
        }
        CAPS.iter().any(|name| sent.get(*name).is_some_and(|cap| cap == MAX_TOKENS))
    }
}

/// The option in the complaint's `param`, or else the first that it mentions: some servers go on
/// to quote the whole request.
fn option_named_in<'a>(complaint: &[u8], sent: &'a Map<String, Value>) -> Option<&'a str> {
    let fields: Value = serde_json::from_slice(complaint).unwrap_or_default();
    let whole = String::from_utf8_lossy(complaint);
    let text = fields["error"]["param"].as_str().filter(|it| !it.is_empty()).unwrap_or(&whole);
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.find_map(|word| sent.get_key_value(word)).map(|(name, _)| name.as_str())
}

/// Empty if the model refused, or wrote only its reasoning.
fn line_in(message: &Value) -> Option<String> {
    let content = match message.as_object()?.get("content") {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(parts)) => parts.iter().filter_map(|it| it["text"].as_str()).collect(),
        _ => String::new(),
    };
    // Some local servers leave a model's reasoning in front of its answer.
    let answer = content.rsplit("</think>").next()?.split("<think>").next()?;
    Some(answer.trim().to_owned())
}
