//! The embedded stack: Whisper and Piper, in this process.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ghost_copilot::call::{Audience, Side};
use ghost_speech::models::{Cache, Model};
use ghost_speech::{Audio, Prompt, Recogniser, Synthesiser, Utterance};
use indicatif::{ProgressBar, ProgressStyle};
use tokio::sync::OnceCell;

use super::worker::{Pace, Worker};
use super::{Brief, Stack, Transcriber};
use crate::config::Config;

#[derive(Clone)]
pub struct Local(Arc<Models>);

struct Models {
    cache: Cache,
    hears_twice: bool,
    quick: OnceCell<Worker<Recogniser>>,
    careful: OnceCell<Worker<Recogniser>>,
    voice: OnceCell<Worker<Synthesiser>>,
}

struct LocalTranscriber {
    models: Arc<Models>,
    /// The other party's words go first, because hints come from them.
    urgent: bool,
    prompt: Prompt,
}

impl Local {
    pub fn new(config: &Config) -> Self {
        Self(Arc::new(Models {
            cache: model_cache(config),
            hears_twice: config.values.get("second_hearing").unwrap_or(true),
            quick: OnceCell::new(),
            careful: OnceCell::new(),
            voice: OnceCell::new(),
        }))
    }
}

#[async_trait]
impl Stack for Local {
    fn name(&self) -> &'static str {
        "local"
    }

    async fn fetch(&self) -> Result<()> {
        for model in [Model::WhisperBase, Model::Voice] {
            fetch_with_progress(&self.0.cache, model).await?;
        }
        Ok(())
    }

    async fn ready(&self) -> Result<()> {
        self.fetch().await?;
        tokio::try_join!(self.0.quick(), self.0.voice())?;
        Ok(())
    }

    async fn improve(&self, show_progress: bool) -> Result<()> {
        if self.0.hears_twice {
            let load = || self.0.recogniser(Model::WhisperSmall, show_progress);
            self.0.careful.get_or_try_init(load).await?;
        }
        Ok(())
    }

    fn transcriber(&self, brief: &Brief) -> Box<dyn Transcriber> {
        let prompt = Prompt { vocabulary: brief.vocabulary.clone(), ..Prompt::default() };
        Box::new(LocalTranscriber {
            models: Arc::clone(&self.0),
            urgent: brief.side == Side::Them,
            prompt,
        })
    }

    async fn synthesise(&self, text: &str, _: Audience) -> Result<Audio> {
        let text = text.to_owned();
        Ok(self.0.voice().await?.run(true, move |voice, _| voice.speak(&text)).await??)
    }
}

#[async_trait]
impl Transcriber for LocalTranscriber {
    fn guesses_early(&self) -> bool {
        self.urgent
    }

    async fn transcribe(&self, utterance: &Utterance) -> Result<Option<String>> {
        let (samples, prompt) = (Arc::clone(&utterance.samples), self.prompt.clone());
        let worker = self.models.quick().await?;
        let heard = worker
            .run(self.urgent, move |model, cancel| model.transcribe(&samples, &prompt, cancel));
        Ok(heard.await?.map(|transcript| transcript.text))
    }

    fn hear_again(
        &self,
        utterance: &Utterance,
        _first: &str,
    ) -> Option<BoxFuture<'static, Option<String>>> {
        self.models.careful.get()?;
        let (models, urgent) = (Arc::clone(&self.models), self.urgent);
        let (samples, prompt) = (Arc::clone(&utterance.samples), self.prompt.clone());
        let hearing = async move {
            let heard = models
                .careful
                .get()?
                .run(urgent, move |model, cancel| model.transcribe(&samples, &prompt, cancel));
            Some(heard.await.ok()??.text)
        };
        Some(hearing.boxed())
    }
}

impl Models {
    async fn quick(&self) -> Result<&Worker<Recogniser>> {
        self.quick.get_or_try_init(|| self.recogniser(Model::WhisperBase, true)).await
    }

    async fn voice(&self) -> Result<&Worker<Synthesiser>> {
        let load = async || {
            let folder = fetch_with_progress(&self.cache, Model::Voice).await?;
            let load = move || {
                let voice = Synthesiser::load(&folder)?;
                // The first run allocates its buffers, which a call's first whisper must not wait for.
                voice.speak("Ready when you are")?;
                Ok(voice)
            };
            Worker::start("voice", Pace::Instant, load).await
        };
        self.voice.get_or_try_init(load).await
    }

    async fn recogniser(&self, model: Model, show_progress: bool) -> Result<Worker<Recogniser>> {
        let folder = if show_progress {
            fetch_with_progress(&self.cache, model).await?
        } else {
            self.cache.fetch(model, |_, _| ()).await?
        };
        let pace = if model == Model::WhisperBase { Pace::Instant } else { Pace::Background };
        Worker::start(model.name(), pace, move || Ok(Recogniser::load(&folder)?)).await
    }
}

pub fn model_cache(config: &Config) -> Cache {
    Cache::new(config.values.get("models_dir"))
}

/// The model's folder. A download shows a bar on a terminal, and one line elsewhere.
pub async fn fetch_with_progress(cache: &Cache, model: Model) -> Result<PathBuf> {
    if let Some(folder) = cache.path(model) {
        return Ok(folder);
    }
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {bytes}/{total_bytes} {eta}")?;
    let bar = ProgressBar::new(model.bytes()).with_style(style.progress_chars("=> "));
    bar.set_message(format!("Downloading {}, once", model.name()));
    if bar.is_hidden() {
        eprintln!("{} ({} MB).", bar.message(), model.bytes() / 1_000_000);
    }
    let folder = cache.fetch(model, |done, _| bar.set_position(done)).await;
    bar.finish_and_clear();
    Ok(folder?)
}
