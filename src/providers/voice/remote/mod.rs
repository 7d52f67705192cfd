//! What every stack that runs elsewhere shares. A provider supplies only its wire format.

mod backlog;
mod confidence;
mod failover;
mod protocol;
mod streaming;
mod vocabulary;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use async_trait::async_trait;
use backon::Retryable;
use ghost_copilot::call::Audience;
use ghost_speech::models::{Cache, CheckError, Model};
use ghost_speech::{Audio, Utterance};
use secrecy::SecretString;
use tokio::time::timeout;

pub use self::confidence::{doubtful_tokens, doubtful_words, has_logprobs};
use self::failover::Failover;
pub use self::protocol::{Outbox, Protocol, SttSocket, next_event};
pub use self::streaming::StreamingClient;
pub use self::vocabulary::Vocabulary;
use super::local::{Local, model_cache};
use super::{Finding, Recognition, Stack, Transcriber, TranscriberOptions, check};
use crate::config::Config;
use crate::net::{self, Fault, Service};

/// Minutes of speech, where the longest that Ghost says is some thirty seconds.
pub const MAX_SPEECH_BYTES: usize = 16 * 1024 * 1024;
/// A whisper is stale after eight seconds, and another voice needs some of those.
const SYNTHESIS_PATIENCE: Duration = Duration::from_secs(4);
const SYNTHESIS_PER_CHARACTER: Duration = Duration::from_millis(30);
/// A server that loads its model on first use needs this long, once.
const CHECK_PATIENCE: Duration = Duration::from_secs(20);
const NO_SYNTHESIS: &str = "The server has no such route, model or voice, so the local voice speaks. If it \
                            should have, check tts_model and voice.";

#[async_trait]
pub trait Provider: Send + Sync + 'static {
    /// Its value of `voice_stack`.
    const NAME: &'static str;

    fn service(&self) -> &Service;

    /// Recognition for one side of one call.
    fn client(&self, vocabulary: &Vocabulary) -> Arc<dyn SttClient>;

    async fn synthesise(&self, text: &str, audience: Audience) -> Result<Audio, Fault>;

    async fn check_key(&self) -> Result<(), Fault>;

    /// Whatever is worth checking besides the round trip.
    async fn findings(&self) -> Vec<Finding> {
        Vec::new()
    }
}

#[async_trait]
pub trait SttClient: Send + Sync {
    /// As [`Transcriber::stream`].
    fn stream(&self, _speech: Option<&[f32]>) {}

    /// As [`Transcriber::commit`].
    fn commit(&self, _utterance: &Utterance) {}

    /// Tries for `patience`, and longer if much audio has yet to be sent.
    async fn hear(&self, utterance: &Utterance, patience: Duration) -> Result<Recognition, Fault>;

    /// Forgets what was streamed, and gives up a connection that may be broken.
    fn start_afresh(&self, _cause: Fault) {}
}

pub struct Remote<P> {
    provider: P,
    /// Loads nothing until it is used, and is used only for models that `cache` holds already.
    local: Local,
    cache: Cache,
}

impl<P: Provider> Remote<P> {
    pub fn new(provider: P, config: &Config) -> Self {
        Self { provider, local: Local::new(config), cache: model_cache(config) }
    }

    async fn speak(
        &self,
        text: &str,
        audience: Audience,
        patience: Duration,
    ) -> Result<Audio, Fault> {
        let audio = retry(patience, || self.provider.synthesise(text, audience)).await?;
        if audio.samples.is_empty() { Err(Fault::Malformed) } else { Ok(audio) }
    }

    async fn has_local_voice(&self) -> bool {
        self.cache.verified(Model::Voice).await.is_some()
    }

    fn error(&self, fault: Fault) -> anyhow::Error {
        anyhow!(fault.explain(self.provider.service().labels))
    }
}

#[async_trait]
impl<P: Provider> Stack for Remote<P> {
    fn name(&self) -> &'static str {
        P::NAME
    }

    /// A provider that is down must not keep the gateway from connecting calls.
    async fn ready(&self) -> Result<()> {
        Ok(())
    }

    /// The voice to fall back on. A recogniser is only mended, for those who have chosen to get one.
    async fn fetch_optional(&self) -> Result<()> {
        let cache = self.cache.clone();
        let spare = tokio::task::spawn_blocking(move || cache.check(Model::WhisperBase)).await?;
        if let Err(CheckError::Damaged { .. }) = spare {
            self.cache.fetch(Model::WhisperBase, |_, _| ()).await?;
        }
        self.cache.fetch(Model::Voice, |_, _| ()).await?;
        Ok(())
    }

    fn transcriber(&self, options: &TranscriberOptions) -> Box<dyn Transcriber> {
        let vocabulary = Vocabulary::new(&options.vocabulary);
        let client = self.provider.client(&vocabulary);
        let spare =
            self.cache.seems_sound(Model::WhisperBase).then(|| self.local.transcriber(options));
        Box::new(Failover::new(client, spare, vocabulary, self.provider.service().labels, options))
    }

    async fn synthesise(&self, text: &str, audience: Audience) -> Result<Audio> {
        let patience = SYNTHESIS_PATIENCE + SYNTHESIS_PER_CHARACTER * text.len() as u32;
        match self.speak(text, audience, patience).await {
            Err(fault) if self.has_local_voice().await => {
                tracing::warn!("speaking with the local voice: {}", self.error(fault));
                self.local.synthesise(text, audience).await
            }
            spoken => spoken.map_err(|fault| self.error(fault)),
        }
    }

    async fn check(&self) -> Vec<Finding> {
        let round_trip = async {
            let spoken = self.speak(check::PHRASE, Audience::You, CHECK_PATIENCE);
            // A server that only transcribes refuses, and calls use another voice too.
            let (spoken, remark) = match spoken.await {
                Err(Fault::Refused(_)) if self.has_local_voice().await => {
                    let spoken = self.local.synthesise(check::PHRASE, Audience::You).await;
                    (spoken, Some(Finding::warning("synthesis", NO_SYNTHESIS.to_owned())))
                }
                spoken => (spoken.map_err(|fault| self.error(fault)), None),
            };
            let transcribe = |utterance| async move {
                let client = self.provider.client(&Vocabulary::default());
                let heard = client.hear(&utterance, CHECK_PATIENCE).await;
                heard.map(Some).map_err(|fault| self.error(fault))
            };
            std::iter::once(check::round_trip(spoken, transcribe).await).chain(remark)
        };
        let (first, rest) = tokio::join!(round_trip, self.provider.findings());
        first.chain(rest).collect()
    }

    async fn check_key(&self) -> Result<(), String> {
        let checked = retry(CHECK_PATIENCE, || self.provider.check_key()).await;
        checked.map_err(|fault| format!("{}.", self.error(fault)))
    }
}

/// Makes a request, and again after a fault that may pass, all within `patience`.
pub async fn retry<T, Attempt: Future<Output = Result<T, Fault>>>(
    patience: Duration,
    attempt: impl Fn() -> Attempt,
) -> Result<T, Fault> {
    let attempts = attempt
        .retry(net::backoff())
        .when(|fault: &Fault| !fault.is_lasting() && fault.rest() < Some(patience / 2))
        .adjust(|fault, pause| pause.map(|pause| fault.rest().unwrap_or(pause)));
    timeout(patience, attempts).await.unwrap_or(Err(Fault::Slow))
}

/// For a stack that cannot work without its key.
pub fn required_key(
    key: Option<&SecretString>,
    variable: &str,
    stack: &str,
) -> Result<SecretString> {
    key.cloned().with_context(|| {
        format!(
            "voice_stack is {stack}, but there is no key. Set {variable}, or run `ghost setup`."
        )
    })
}

pub fn to_pcm(samples: &[f32]) -> impl Iterator<Item = i16> {
    samples.iter().map(|sample| (sample * 32768.0) as i16)
}

/// Deepgram may send nothing at all for a sound this short.
fn is_brief(utterance: &Utterance) -> bool {
    utterance.length() < Duration::from_secs(1)
}
