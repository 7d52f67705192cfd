//! Recognition and synthesis, whoever provides them.

mod check;
mod compatible;
mod deepgram;
mod local;
mod openai;
mod remote;

use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use futures_util::future::BoxFuture;
use ghost_copilot::call::{Audience, Side};
use ghost_speech::{Audio, Utterance};

pub use self::check::{Finding, Listing};
use self::compatible::Compatible;
use self::deepgram::Deepgram;
use self::local::Local;
pub use self::local::{fetch_with_progress, model_cache};
use self::openai::OpenAi;
use self::remote::Remote;
pub use super::worker::Overloaded;
use crate::config::{Config, Settings, VoiceStack};

/// One choice of recognition and synthesis.
#[async_trait]
pub trait Stack: Send + Sync {
    fn name(&self) -> &'static str;

    /// Whether it runs in this process, where speech that is never played costs no money.
    fn is_embedded(&self) -> bool {
        self.name() == "local"
    }

    /// Downloads what it needs, without loading it.
    async fn fetch(&self) -> Result<()> {
        Ok(())
    }

    /// Fetches and loads what it needs, once. Calls can be taken when this has returned.
    async fn ready(&self) -> Result<()>;

    /// Quietly downloads what calls can do without. If dropped, it can be resumed.
    async fn fetch_optional(&self) -> Result<()> {
        Ok(())
    }

    /// Fetches and loads its model for second hearings. Calls need not wait for this.
    async fn load_second_hearing(&self, _: Workload) -> Result<()> {
        Ok(())
    }

    fn transcriber(&self, options: &TranscriberOptions) -> Box<dyn Transcriber>;

    async fn synthesise(&self, text: &str, audience: Audience) -> Result<Audio>;

    /// Proves the stack by using it: a phrase is synthesised, then transcribed.
    async fn check(&self) -> Vec<Finding> {
        let spoken = self.synthesise(check::PHRASE, Audience::You).await;
        let transcriber = self.transcriber(&TranscriberOptions::for_check());
        vec![check::round_trip(spoken, |it| async move { transcriber.transcribe(&it).await }).await]
    }

    /// Whether its provider accepts the key, at no charge.
    async fn check_key(&self) -> Result<(), String> {
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Workload {
    /// Hints come first, so slower work stays in the background and may be shed.
    LiveCalls,
    /// Someone is watching, and waits for every hearing.
    Replay,
}

/// A short sound got no answer. The recogniser may be right to ignore it, or it may be a "No".
#[derive(Debug, thiserror::Error)]
#[error("a short sound got no transcript")]
pub struct Unanswered;

/// What was heard in one utterance.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Recognition {
    pub text: String,
    /// The words of `text` that the recogniser was unsure of, each as it is written there between
    /// spaces. Empty too when the recogniser gives no confidence.
    pub doubtful: Vec<String>,
}

impl From<String> for Recognition {
    fn from(text: String) -> Self {
        Self { text, doubtful: Vec::new() }
    }
}

/// What a transcriber is for: one side of one call.
#[derive(Clone)]
pub struct TranscriberOptions {
    pub side: Side,
    /// Names from the goal.
    pub vocabulary: Vec<String>,
    /// Tells the user something about the voice stack. The call shows the same words only once.
    pub tell_user: Arc<dyn Fn(String) + Send + Sync>,
}

#[async_trait]
pub trait Transcriber: Send + Sync {
    /// The open utterance so far, at 16 kHz, for a provider that listens while people speak. It is
    /// called on the audio path, so it must not wait. `None` means that the utterance has closed.
    fn stream(&self, _speech: Option<&[f32]>) {}

    /// What was streamed has ended as this utterance, which [`Self::transcribe`] will be given in
    /// its turn. It comes before the `None` that closes it, and must not wait either.
    fn commit(&self, _utterance: &Utterance) {}

    /// Whether it is worth starting at a pause that may turn out not to be the end.
    fn guesses_early(&self) -> bool;

    /// `None` if it held no words. Dropping the future abandons the work.
    async fn transcribe(&self, utterance: &Utterance) -> Result<Option<Recognition>>;

    /// A last try at a finished turn in which [`Self::transcribe`] found no words.
    async fn rescue(&self, _utterance: &Utterance) -> Option<Recognition> {
        None
    }

    /// A slower, better hearing of an utterance that was first heard as `first`, if one is to be had.
    fn hear_again(
        &self,
        _utterance: &Utterance,
        _first: &str,
    ) -> Option<BoxFuture<'static, Option<Recognition>>> {
        None
    }
}

/// The stack that `voice_stack` names. Which keys exist plays no part.
pub fn stack(config: &Config) -> Result<Arc<dyn Stack>> {
    let settings = &config.settings;
    Ok(match settings.voice_stack {
        VoiceStack::Local => Arc::new(Local::new(config)),
        VoiceStack::OpenAi => Arc::new(Remote::new(OpenAi::new(settings)?, config)),
        VoiceStack::Deepgram => Arc::new(Remote::new(Deepgram::new(settings)?, config)),
        VoiceStack::Compatible => Arc::new(Remote::new(Compatible::new(settings)?, config)),
    })
}

/// The `language` setting without its region, since recognisers refuse most regions.
fn language(settings: &Settings) -> String {
    settings.language.chars().take_while(|&c| c != '-').collect()
}

/// A cheap check of the chosen stack's credential. An error gives the cause and the fix.
pub async fn check_key(config: &Config) -> Result<(), String> {
    stack(config).map_err(|error| format!("{error:#}"))?.check_key().await
}
