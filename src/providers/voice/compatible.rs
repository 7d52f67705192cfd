//! Any server with OpenAI's transcription and speech routes.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use async_trait::async_trait;
use ghost_copilot::call::Audience;
use ghost_speech::{Audio, SPEECH_RATE, Utterance};
use parking_lot::Mutex;
use reqwest::StatusCode;
use reqwest::multipart::{Form, Part};
use serde_json::json;

use super::remote::{
    MAX_SPEECH_BYTES, Provider, SttClient, Vocabulary, doubtful_tokens, doubtful_words,
    has_logprobs, retry, to_pcm,
};
use super::{Listing, Recognition};
use crate::config::Settings;
use crate::net::{ErrorLabels, Fault, FullResponse, Service};

/// The names that self-hosted servers answer to, whatever model they run.
const STT_MODEL: &str = "whisper-1";
const TTS_MODEL: &str = "tts-1";
const VOICE: &str = "alloy";
/// Room for a server that adds every token's timing unasked.
const MAX_TRANSCRIPT_BYTES: usize = 256 * 1024;

const TRANSCRIPTIONS: &str = "audio/transcriptions";
/// Where whisper.cpp's server listens, which is beside `/v1`.
const INFERENCE: &str = "../inference";
const LABELS: ErrorLabels = ErrorLabels {
    who: "The speech server",
    url: "compatible_url",
    key: "compatible_api_key",
    models: "stt_model, tts_model and voice",
};

pub struct Compatible {
    uploader: Uploader,
    tts_model: String,
    voice: String,
}

/// Posts each utterance once it has ended.
#[derive(Clone)]
struct Uploader {
    service: Service,
    /// The last that worked, for every call.
    endpoint: Arc<Mutex<TranscriptionRoute>>,
    is_model_chosen: bool,
    language: String,
    vocabulary: Vocabulary,
}

#[derive(Clone, PartialEq)]
struct TranscriptionRoute {
    route: &'static str,
    model: String,
}

impl Compatible {
    pub fn new(settings: &Settings) -> Result<Self> {
        let mut base = settings.compatible_url.clone().context(
            "voice_stack is compatible, but its server has no address. Set compatible_url.",
        )?;
        let mut route = TRANSCRIPTIONS;
        if let Some(root) = base.path().strip_suffix("/inference").map(str::to_owned) {
            base.set_path(&root);
            route = INFERENCE;
        }
        let model = settings.stt_model.as_deref().unwrap_or(STT_MODEL).to_owned();
        let uploader = Uploader {
            service: Service::new(&base, "Bearer", settings.compatible_api_key.clone(), LABELS)?,
            endpoint: Arc::new(Mutex::new(TranscriptionRoute { route, model })),
            is_model_chosen: settings.stt_model.is_some(),
            language: super::language(settings),
            vocabulary: Vocabulary::default(),
        };
        Ok(Self {
            uploader,
            tts_model: settings.tts_model.as_deref().unwrap_or(TTS_MODEL).to_owned(),
            voice: settings.voice.as_deref().unwrap_or(VOICE).to_owned(),
        })
    }
}

#[async_trait]
impl Provider for Compatible {
    const NAME: &'static str = "compatible";

    fn service(&self) -> &Service {
        &self.uploader.service
    }

    fn client(&self, vocabulary: &Vocabulary) -> Arc<dyn SttClient> {
        let service = self.service().clone();
        if service.is_encrypted() {
            // Leaves a connection in the pool, so that the first words wait for no handshake.
            tokio::spawn(async move { drop(Listing::of(&service).await) });
        }
        Arc::new(Uploader { vocabulary: vocabulary.clone(), ..self.uploader.clone() })
    }

    async fn synthesise(&self, text: &str, _: Audience) -> Result<Audio, Fault> {
        speech(self.service(), &self.tts_model, &self.voice, text).await
    }

    async fn check_key(&self) -> Result<(), Fault> {
        match Listing::of(self.service()).await {
            // A small server need not list its models.
            Ok(_) | Err(Fault::Refused(_) | Fault::Malformed) => Ok(()),
            Err(fault) => Err(fault),
        }
    }
}

#[async_trait]
impl SttClient for Uploader {
    async fn hear(&self, utterance: &Utterance, patience: Duration) -> Result<Recognition, Fault> {
        let audio = Audio { rate: SPEECH_RATE, samples: to_pcm(&utterance.samples).collect() };
        let attempt = || async {
            let endpoint = self.endpoint.lock().clone();
            let refusal = match self.upload(&endpoint, &audio).await {
                Err(Fault::Refused(status)) => status,
                outcome => return outcome,
            };
            let other = self.alternative(&endpoint, refusal).await;
            let other = other.filter(|other| *other != endpoint).ok_or(Fault::Refused(refusal))?;
            let heard = self.upload(&other, &audio).await?;
            *self.endpoint.lock() = other;
            Ok(heard)
        };
        retry(patience + audio.duration() / 2, attempt).await
    }
}

impl Uploader {
    async fn upload(
        &self,
        endpoint: &TranscriptionRoute,
        audio: &Audio,
    ) -> Result<Recognition, Fault> {
        let mut fields =
            vec![("model", endpoint.model.clone()), ("response_format", "json".into())];
        if takes_keywords(&endpoint.model) {
            fields.push(("languages[]", self.language.clone()));
            fields.extend(self.vocabulary.terms().iter().map(|term| ("keywords[]", term.clone())));
        } else {
            fields.push(("language", self.language.clone()));
            fields.extend(self.vocabulary.prompt().map(|prompt| ("prompt", prompt)));
        }
        if has_logprobs(&endpoint.model) {
            fields.push(("include[]", "logprobs".into()));
        }
        let file = Part::bytes(audio.to_wav()).file_name("speech.wav").mime_str("audio/wav");
        let form = (fields.into_iter().fold(Form::new(), |form, (name, it)| form.text(name, it)))
            .part("file", file.map_err(|_| Fault::Malformed)?);
        let request = self.service.post(endpoint.route).multipart(form);
        let reply = FullResponse::to(request, MAX_TRANSCRIPT_BYTES).await?.json()?;
        let text = reply["text"].as_str().map(without_sound_labels).ok_or(Fault::Malformed)?;
        // To ask a Whisper server for its words may be refused, or slow it. Some give them unasked.
        let parts = reply["segments"].as_array().into_iter().flatten().chain([&reply]);
        let words = parts.flat_map(|part| doubtful_words(&part["words"]));
        Ok(Recognition {
            text,
            doubtful: words.chain(doubtful_tokens(&reply["logprobs"])).collect(),
        })
    }

    /// What to try after a refusal. Groq has its own names for Whisper, and whisper.cpp lists no
    /// models and has its own route.
    async fn alternative(
        &self,
        refused: &TranscriptionRoute,
        status: StatusCode,
    ) -> Option<TranscriptionRoute> {
        match Listing::of(&self.service).await {
            Ok(listing)
                if !self.is_model_chosen && !listing.ids().any(|id| id == refused.model) =>
            {
                let whispers = listing.ids().filter(|id| id.to_lowercase().contains("whisper"));
                let quickest = whispers.min_by_key(|id| !id.contains("turbo"))?;
                Some(TranscriptionRoute { model: quickest.to_owned(), ..*refused })
            }
            Err(Fault::Refused(_)) if status == StatusCode::NOT_FOUND => {
                Some(TranscriptionRoute { route: INFERENCE, ..refused.clone() })
            }
            _ => None,
        }
    }
}

/// Whether a model takes `keywords` and `languages`, in place of `prompt` and `language`.
pub(super) fn takes_keywords(model: &str) -> bool {
    ["gpt-live-transcribe", "gpt-transcribe"].iter().any(|family| model.starts_with(family))
}

/// `POST /v1/audio/speech`. It asks for WAV, since servers differ on the rate of bare PCM.
pub(super) async fn speech(
    service: &Service,
    model: &str,
    voice: &str,
    text: &str,
) -> Result<Audio, Fault> {
    let body = json!({ "model": model, "voice": voice, "input": text, "response_format": "wav" });
    let reply =
        FullResponse::to(service.post("audio/speech").json(&body), MAX_SPEECH_BYTES).await?;
    Audio::from_wav(&reply.success()?).map_err(|_| Fault::Malformed)
}

/// Whisper servers write `[BLANK_AUDIO]` or `(music)` for what is not speech.
fn without_sound_labels(text: &str) -> String {
    let is_label = |(open, close)| {
        let inside = text.trim().strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        inside.is_some_and(|inside: &str| !inside.contains(close))
    };
    let is_sound = [('[', ']'), ('(', ')')].into_iter().any(is_label);
    if is_sound { String::new() } else { text.to_owned() }
}
