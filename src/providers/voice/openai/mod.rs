//! OpenAI: realtime transcription with our own commits, and two ways to speak.

mod realtime_speech;
mod transcription;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use ghost_copilot::call::Audience;
use ghost_speech::Audio;
use reqwest::StatusCode;
use serde_json::{Value, json};

use self::transcription::OpenAiProtocol;
use super::compatible::speech;
use super::remote::{Provider, StreamingClient, SttClient, SttSocket, Vocabulary, required_key};
use super::{Finding, Listing, check};
use crate::config::Settings;
use crate::net::{ErrorLabels, Fault, OPENAI_URL, Service};

const STT_MODEL: &str = "gpt-live-transcribe";
const REALTIME_MODEL: &str = "gpt-realtime-2.1-mini";
/// Shut down on 2027-01-06 with the rest of the speech route, and with no successor there.
const SPEECH_MODEL: &str = "gpt-4o-mini-tts";
/// One that both kinds of model have.
const VOICE: &str = "coral";
/// The only rate of realtime PCM.
const RATE: u32 = 24_000;
/// Less than a whisper waits in all, so that the speech route still has time.
const REALTIME_PATIENCE: Duration = Duration::from_millis(2500);
const REALTIME_PER_CHARACTER: Duration = Duration::from_millis(20);
const LABELS: ErrorLabels = ErrorLabels {
    who: "OpenAI",
    url: "OPENAI_BASE_URL",
    key: "OPENAI_API_KEY",
    models: "stt_model, tts_model and voice",
};

pub struct OpenAi {
    service: Service,
    stt_model: String,
    language: String,
    /// Speaks to the user, unless `tts_model` names a true synthesiser.
    realtime_model: Option<String>,
    speech_model: String,
    voice: String,
}

impl OpenAi {
    pub fn new(settings: &Settings) -> Result<Self> {
        let key = required_key(settings.openai_api_key.as_ref(), LABELS.key, Self::NAME)?;
        let base = settings.openai_base_url.clone().unwrap_or(OPENAI_URL.parse()?);
        let (realtime_model, speech_model) =
            match settings.tts_model.as_deref().unwrap_or(REALTIME_MODEL) {
                model if model.contains("realtime") => (Some(model), SPEECH_MODEL),
                model => (None, model),
            };
        Ok(Self {
            service: Service::new(&base, "Bearer", Some(key), LABELS)?,
            stt_model: settings.stt_model.as_deref().unwrap_or(STT_MODEL).to_owned(),
            language: super::language(settings),
            realtime_model: realtime_model.map(str::to_owned),
            speech_model: speech_model.to_owned(),
            voice: settings.voice.as_deref().unwrap_or(VOICE).to_owned(),
        })
    }

    async fn read_aloud(&self, model: &str, text: &str) -> Result<Audio, Fault> {
        let patience = REALTIME_PATIENCE + REALTIME_PER_CHARACTER * text.len() as u32;
        let speech = realtime_speech::read_aloud(&self.service, model, &self.voice, text);
        tokio::time::timeout(patience, speech).await.unwrap_or(Err(Fault::Slow))
    }

    /// The round trip would not show this failing, for as long as the speech route stands in.
    async fn check_realtime_speech(&self) -> Option<Finding> {
        let fault = self.read_aloud(self.realtime_model.as_ref()?, check::PHRASE).await.err()?;
        let text = format!("{}. Whispers fall back to another voice.", fault.explain(LABELS));
        Some(Finding::warning("realtime voice", text))
    }

    /// Calls work without the speech route, so its end is only ever a warning.
    fn check_speech_route(&self, listing: &Listing) -> Finding {
        const NAME: &str = "speech to the other party";
        let lifetime = listing.lifetime(NAME, &self.speech_model, "tts_model");
        lifetime.filter(|finding| finding.result.is_ok()).unwrap_or_else(|| {
            let text = "OpenAI's speech route ends on 2027-01-06. Without it the other party \
                        hears the local voice, which the gateway downloads.";
            Finding::warning(NAME, text.to_owned())
        })
    }
}

#[async_trait]
impl Provider for OpenAi {
    const NAME: &'static str = "openai";

    fn service(&self) -> &Service {
        &self.service
    }

    fn client(&self, vocabulary: &Vocabulary) -> Arc<dyn SttClient> {
        StreamingClient::open(
            &self.service,
            OpenAiProtocol::new(&self.stt_model, &self.language, vocabulary),
        )
    }

    async fn synthesise(&self, text: &str, audience: Audience) -> Result<Audio, Fault> {
        let true_speech = || speech(&self.service, &self.speech_model, &self.voice, text);
        // A realtime model may put things its own way, so the other party never hears one.
        let Some(model) = self.realtime_model.as_ref().filter(|_| audience == Audience::You) else {
            return true_speech().await;
        };
        match self.read_aloud(model, text).await {
            // A restricted key may be refused one model and allowed the other.
            Err(fault) if fault.rest().is_none() || fault == Fault::Key => {
                true_speech().await.map_err(|_| fault)
            }
            recited => recited,
        }
    }

    async fn check_key(&self) -> Result<(), Fault> {
        if Listing::of(&self.service).await.is_err() {
            // A restricted key may be allowed to transcribe, but not to list models.
            let session =
                OpenAiProtocol::new(&self.stt_model, &self.language, &Vocabulary::default());
            SttSocket::connect(&self.service, session).await?.close().await;
        }
        Ok(())
    }

    async fn findings(&self) -> Vec<Finding> {
        let listing = match Listing::of(&self.service).await {
            Ok(listing) => listing,
            Err(fault) => {
                let text = format!("Cannot list the models: {}.", fault.explain(LABELS));
                return vec![Finding::warning("model shutdown dates", text)];
            }
        };
        let lifetime = |name, model: &str, setting| {
            listing.lifetime(name, model, setting).unwrap_or_else(|| {
                Finding::warning(name, format!("OpenAI does not list {model}; check {setting}."))
            })
        };
        let tts_model = self.realtime_model.as_ref().unwrap_or(&self.speech_model);
        let mut findings = vec![
            lifetime("recognition model", &self.stt_model, "stt_model"),
            lifetime("speech model", tts_model, "tts_model"),
        ];
        findings.extend(self.realtime_model.as_ref().map(|_| self.check_speech_route(&listing)));
        findings.extend(self.check_realtime_speech().await);
        findings
    }
}

fn pcm_format() -> Value {
    json!({ "type": "audio/pcm", "rate": RATE })
}

/// What the `error` object of a realtime event means.
fn fault_in(error: &Value) -> Fault {
    let known = |name: &Value| match name.as_str()? {
        "insufficient_quota" => Some(Fault::Quota),
        "invalid_api_key" | "authentication_error" => Some(Fault::Key),
        "rate_limit_exceeded" => Some(Fault::RateLimited(None)),
        "session_expired" => Some(Fault::Dropped),
        "invalid_value" | "invalid_request_error" => Some(Fault::Refused(StatusCode::BAD_REQUEST)),
        _ => None,
    };
    let fault = known(&error["code"]).or_else(|| known(&error["type"]));
    fault.unwrap_or(Fault::Failing(StatusCode::INTERNAL_SERVER_ERROR))
}
