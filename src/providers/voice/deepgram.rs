//! Deepgram: streaming recognition, and synthesis, in the mu-law of a phone line.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use async_trait::async_trait;
use ghost_copilot::call::Audience;
use ghost_speech::{Audio, LINE_RATE, mulaw};
use reqwest::StatusCode;
use serde_json::{Value, json};

use super::Recognition;
use super::remote::{
    MAX_SPEECH_BYTES, Outbox, Protocol, Provider, StreamingClient, SttClient, SttSocket,
    Vocabulary, doubtful_words, required_key,
};
use crate::config::Settings;
use crate::net::{ErrorLabels, Fault, FullResponse, Service};

const URL: &str = "https://api.deepgram.com";
const STT_MODEL: &str = "nova-3";
const VOICE: &str = "aura-2-thalia-en";
const LABELS: ErrorLabels = ErrorLabels {
    who: "Deepgram",
    url: "DEEPGRAM_BASE_URL",
    key: "DEEPGRAM_API_KEY",
    models: "stt_model and voice",
};
/// Shorter than the silence that ends a turn for us, so that its transcript is already on its way.
const ENDPOINTING: Duration = Duration::from_millis(300);
/// How far short of our end of speech Deepgram's own may fall, in seconds.
const END_TOLERANCE_S: f64 = 0.1;

pub struct Deepgram {
    service: Service,
    stt_model: String,
    language: String,
    voice: String,
}

/// Results name no turn, so only one turn at a time is left unanswered.
#[derive(Clone, Default)]
struct DeepgramProtocol {
    query: Vec<(&'static str, String)>,
    /// Seconds of audio sent: in all, and before this turn.
    sent_s: f64,
    turn_began_s: f64,
    /// The turn, and where its speech ends.
    committed: Option<(u64, f64)>,
    pieces: Vec<String>,
    doubtful: Vec<String>,
    /// Where Deepgram last found speech to have ended.
    settled_s: f64,
    has_interim: bool,
}

impl Deepgram {
    pub fn new(settings: &Settings) -> Result<Self> {
        let key = required_key(settings.deepgram_api_key.as_ref(), LABELS.key, Self::NAME)?;
        let base = settings.deepgram_base_url.clone().unwrap_or(URL.parse()?);
        let stt_model = settings.stt_model.as_deref().unwrap_or(STT_MODEL).to_owned();
        if stt_model.starts_with("flux") {
            bail!("Deepgram's Flux models are not supported. Set stt_model to {STT_MODEL}.");
        }
        // To Deepgram, a voice is a model.
        let voice =
            settings.voice.as_deref().or(settings.tts_model.as_deref()).unwrap_or(VOICE).to_owned();
        Ok(Self {
            service: Service::new(&base, "Token", Some(key), LABELS)?,
            stt_model,
            language: super::language(settings),
            voice,
        })
    }

    fn protocol(&self, vocabulary: &Vocabulary) -> DeepgramProtocol {
        let mut query = line_audio(&self.stt_model);
        query.push(("endpointing", ENDPOINTING.as_millis().to_string()));
        let fixed = [
            ("channels", "1"),
            ("language", &self.language),
            ("interim_results", "true"),
            ("smart_format", "true"),
        ];
        query.extend(fixed.map(|(name, value)| (name, value.to_owned())));
        if self.stt_model.starts_with("nova-3") {
            query.extend(vocabulary.terms().iter().map(|term| ("keyterm", term.clone())));
        }
        DeepgramProtocol { query, ..DeepgramProtocol::default() }
    }
}

#[async_trait]
impl Provider for Deepgram {
    const NAME: &'static str = "deepgram";

    fn service(&self) -> &Service {
        &self.service
    }

    fn client(&self, vocabulary: &Vocabulary) -> Arc<dyn SttClient> {
        StreamingClient::open(&self.service, self.protocol(vocabulary))
    }

    async fn synthesise(&self, text: &str, _: Audience) -> Result<Audio, Fault> {
        let request = (self.service.post("speak").query(&line_audio(&self.voice)))
            .query(&[("container", "none")])
            .json(&json!({ "text": text }));
        let mut samples = Vec::new();
        mulaw::decode(&FullResponse::to(request, MAX_SPEECH_BYTES).await?.success()?, &mut samples);
        Ok(Audio { rate: LINE_RATE, samples })
    }

    /// A socket that carries no audio costs nothing.
    async fn check_key(&self) -> Result<(), Fault> {
        SttSocket::connect(&self.service, self.protocol(&Vocabulary::default()))
            .await?
            .close()
            .await;
        Ok(())
    }
}

impl Protocol for DeepgramProtocol {
    const ROUTE: &'static str = "listen";
    const RATE: u32 = LINE_RATE;
    const IGNORES_NOISE: bool = true;

    fn query(&self) -> Vec<(&'static str, String)> {
        self.query.clone()
    }

    fn is_ready(&self) -> bool {
        self.committed.is_none()
    }

    fn append(&mut self, samples: &[i16], out: &mut Outbox) {
        self.sent_s += samples.len() as f64 / f64::from(LINE_RATE);
        out.binary(mulaw::encode(samples));
    }

    fn commit(&mut self, turn: u64, silence: Duration, out: &mut Outbox) {
        self.committed = Some((turn, self.sent_s - silence.as_secs_f64()));
        if self.is_settled() {
            return self.finish(out);
        }
        // `Finalize` may get no reply, so a turn that was cut off is also given its pause.
        let lacking = ENDPOINTING.saturating_sub(silence).as_secs_f64() * f64::from(LINE_RATE);
        if lacking >= 1.0 {
            self.append(&vec![0; lacking as usize], out);
        }
        out.json(&json!({ "type": "Finalize" }));
    }

    fn discard(&mut self, _: &mut Outbox) {
        self.begin_turn();
    }

    fn receive(&mut self, event: &Value, out: &mut Outbox) -> Result<(), Fault> {
        match event["type"].as_str() {
            Some("Results") => self.take_result(event, out),
            Some("Error") => return Err(Fault::Failing(StatusCode::INTERNAL_SERVER_ERROR)),
            _ => {}
        }
        Ok(())
    }

    /// There is no reply to `Finalize` when nothing was left to flush.
    fn lull(&mut self, out: &mut Outbox) {
        if !self.pieces.is_empty() && !self.has_interim {
            self.finish(out);
        }
    }

    fn keep_alive(&self, out: &mut Outbox) {
        out.json(&json!({ "type": "KeepAlive" }));
    }

    fn close(&self, out: &mut Outbox) {
        out.json(&json!({ "type": "CloseStream" }));
    }
}

impl DeepgramProtocol {
    fn take_result(&mut self, result: &Value, out: &mut Outbox) {
        let best = &result["channel"]["alternatives"][0];
        let text = best["transcript"].as_str().unwrap_or("").trim();
        let end_s: f64 = ["start", "duration"].iter().filter_map(|it| result[it].as_f64()).sum();
        // The silence after the last turn is answered too, and may be answered late.
        if text.is_empty() && end_s <= self.turn_began_s + END_TOLERANCE_S {
            return;
        }
        if result["is_final"] != true {
            self.has_interim |= !text.is_empty();
            return;
        }
        self.pieces.extend((!text.is_empty()).then(|| text.to_owned()));
        self.doubtful.extend(doubtful_words(&best["words"]));
        self.has_interim = false;
        if result["speech_final"] == true {
            self.settled_s = end_s;
        }
        if result["from_finalize"] == true || self.is_settled() {
            self.finish(out);
        }
    }

    fn is_settled(&self) -> bool {
        self.committed.is_some_and(|(_, end_s)| self.settled_s + END_TOLERANCE_S >= end_s)
    }

    fn finish(&mut self, out: &mut Outbox) {
        if let Some((turn, _)) = self.committed.take() {
            let doubtful = std::mem::take(&mut self.doubtful);
            out.transcript(turn, Recognition { text: self.pieces.join(" "), doubtful });
            self.begin_turn();
        }
    }

    fn begin_turn(&mut self) {
        self.pieces.clear();
        self.doubtful.clear();
        (self.turn_began_s, self.has_interim) = (self.sent_s, false);
    }
}

/// What both routes are told. The last keeps the call out of Deepgram's training data.
fn line_audio(model: &str) -> Vec<(&'static str, String)> {
    vec![
        ("model", model.to_owned()),
        ("encoding", "mulaw".to_owned()),
        ("sample_rate", LINE_RATE.to_string()),
        ("mip_opt_out", "true".to_owned()),
    ]
}
