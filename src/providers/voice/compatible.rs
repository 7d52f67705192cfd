//! Any server with OpenAI's transcription and speech routes.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use async_trait::async_trait;
use ghost_copilot::call::Audience;
use ghost_speech::{Audio, SPEECH_RATE, Utterance};
use reqwest::multipart::{Form, Part};
use serde_json::json;

use super::Listing;
use super::remote::{Listener, MAX_SPEECH_BYTES, Provider, Vocabulary, retry, to_pcm};
use crate::config::Values;
use crate::net::{Fault, FullResponse, Names, Service};

/// The names that self-hosted servers answer to, whatever model they run.
const STT_MODEL: &str = "whisper-1";
const TTS_MODEL: &str = "tts-1";
const VOICE: &str = "alloy";
/// Room for a server that adds every token's timing unasked.
const MAX_TRANSCRIPT_BYTES: usize = 256 * 1024;

/// Where the server's address may be given, best first, each with the key that belongs to it.
const ADDRESSES: [(&str, &str); 3] = [
    ("compatible_url", "compatible_api_key"),
    ("openai_base_url", "openai_api_key"),
    ("model_url", "model_api_key"),
];

pub struct Compatible {
    service: Service,
    stt_model: String,
    tts_model: String,
    voice: String,
}

/// Posts each utterance once it has ended.
struct Uploader {
    service: Service,
    fields: Vec<(&'static str, String)>,
}

impl Compatible {
    pub fn new(values: &Values) -> Result<Self> {
        let given = |(url, key)| Some((values.get(url)?, url, key));
        let (base, url, key) = ADDRESSES.into_iter().find_map(given).context(
            "voice_stack is compatible, but its server has no address. Set compatible_url.",
        )?;
        let key = values.text("compatible_api_key").map_or(key, |_| "compatible_api_key");
        let models = "stt_model, tts_model and voice";
        let names = Names { who: "The speech server", url, key, models };
        Ok(Self {
            service: Service::new(&base, "Bearer", values.secret(key), names)?,
            stt_model: values.text("stt_model").unwrap_or(STT_MODEL).to_owned(),
            tts_model: values.text("tts_model").unwrap_or(TTS_MODEL).to_owned(),
            voice: values.text("voice").unwrap_or(VOICE).to_owned(),
        })
    }
}

#[async_trait]
impl Provider for Compatible {
    const NAME: &'static str = "compatible";

    fn service(&self) -> &Service {
        &self.service
    }

    fn listener(&self, vocabulary: &Vocabulary) -> Arc<dyn Listener> {
        let service = self.service.clone();
        if service.is_encrypted() {
            // Leaves a connection in the pool, so that the first words wait for no handshake.
            let service = service.clone();
            tokio::spawn(async move { drop(Listing::of(&service).await) });
        }
        let mut fields =
            vec![("model", self.stt_model.clone()), ("response_format", "json".into())];
        if takes_keywords(&self.stt_model) {
            fields.push(("languages[]", "en".into()));
            fields.extend(vocabulary.terms().iter().map(|term| ("keywords[]", term.clone())));
        } else {
            fields.push(("language", "en".into()));
            fields.extend(vocabulary.prompt().map(|prompt| ("prompt", prompt)));
        }
        Arc::new(Uploader { service, fields })
    }

    async fn synthesise(&self, text: &str, _: Audience) -> Result<Audio, Fault> {
        speech(&self.service, &self.tts_model, &self.voice, text).await
    }

    async fn check_key(&self) -> Result<(), Fault> {
        match Listing::of(&self.service).await {
            // A small server need not list its models.
            Ok(_) | Err(Fault::Refused(_) | Fault::Malformed) => Ok(()),
            Err(fault) => Err(fault),
        }
    }
}

#[async_trait]
impl Listener for Uploader {
    async fn hear(&self, utterance: &Utterance, patience: Duration) -> Result<String, Fault> {
        let audio = Audio { rate: SPEECH_RATE, samples: to_pcm(&utterance.samples).collect() };
        let upload = || async {
            let file = Part::bytes(audio.to_wav()).file_name("speech.wav").mime_str("audio/wav");
            let fields = self.fields.iter().cloned();
            let form = (fields.fold(Form::new(), |form, (name, value)| form.text(name, value)))
                .part("file", file.map_err(|_| Fault::Malformed)?);
            let request = self.service.post("audio/transcriptions").multipart(form);
            let reply = FullResponse::to(request, MAX_TRANSCRIPT_BYTES).await?.json()?;
            reply["text"].as_str().map(without_sound_labels).ok_or(Fault::Malformed)
        };
        retry(patience + audio.duration() / 2, upload).await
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
