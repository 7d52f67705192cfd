//! The embedded stack: Whisper, Parakeet and Piper, in this process.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use ghost_copilot::call::{Audience, Side};
use ghost_speech::models::{Cache, Model};
use ghost_speech::{
    Audio, Context, LoadError, Parakeet, Prompt, Recogniser, Synthesiser, Utterance,
};
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio::time::timeout;

use super::{Recognition, Stack, Transcriber, TranscriberOptions, Workload};
use crate::config::Config;
use crate::metrics::{self, Dropped};
use crate::providers::worker::{Pace, Rank, Worker};

const NOT_ENGLISH: &str = "This call does not sound like English. Ghost writes down what it can, \
                           but its hints and summary understand only English.";
/// Context can double the work of a hearing, so one that has this many ahead of it goes without.
const QUICK_BACKLOG: usize = 1;
const CAREFUL_BACKLOG: usize = 3;
/// So long an utterance in English undoes an earlier guess at another language.
const PLAINLY_ENGLISH: Duration = Duration::from_secs(3);
/// How long their next words may be kept waiting by a search for a number that was missed.
const RESCUE_PATIENCE: Duration = Duration::from_secs(1);
/// The careful model writes something for most noises, but seldom a number that it believes in.
const RESCUE_CONFIDENCE: f32 = 0.3;

#[derive(Clone)]
pub struct Local(Arc<Models>);

struct Models {
    cache: Cache,
    hears_twice: bool,
    expects_english: bool,
    /// No call is live, so nothing is hurried or shed, and both models may use every core.
    replaying: AtomicBool,
    quick: OnceCell<Worker<Recogniser>>,
    careful: OnceCell<Worker<Parakeet>>,
    voice: OnceCell<Worker<Synthesiser>>,
}

struct LocalTranscriber {
    models: Arc<Models>,
    options: TranscriberOptions,
    /// The user has said, or has been told, that the call is not in English.
    is_foreign: AtomicBool,
    quick: Mutex<RecentSpeech>,
    /// The careful model keeps its own, so that it does not inherit the quick one's mistakes.
    careful: Arc<Mutex<Context>>,
    /// Of the latest words.
    source: Mutex<Source>,
}

/// Where a first hearing came from.
enum Source {
    Quick,
    /// The quick model, in a language that the careful one cannot write.
    OnlyQuick,
    /// The careful model, which would only agree with itself about this text.
    Careful(String),
}

/// What the quick model has heard on one side.
#[derive(Default)]
struct RecentSpeech {
    context: Context,
    /// Not yet context: it may be a guess at an utterance that goes on.
    latest: Option<(Utterance, String)>,
}

impl Local {
    pub fn new(config: &Config) -> Self {
        Self(Arc::new(Models {
            cache: model_cache(config),
            hears_twice: config.settings.second_hearing,
            expects_english: super::language(&config.settings) == "en",
            replaying: AtomicBool::new(false),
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

    async fn fetch_optional(&self) -> Result<()> {
        if self.0.hears_twice {
            self.0.cache.fetch(Model::Parakeet, |_, _| ()).await?;
        }
        Ok(())
    }

    async fn load_second_hearing(&self, workload: Workload) -> Result<()> {
        let replaying = workload == Workload::Replay;
        self.0.replaying.store(replaying, Relaxed);
        if self.0.hears_twice {
            let load = || self.0.recogniser(Model::Parakeet, Parakeet::load);
            self.0.careful.get_or_try_init(load).await?;
            tracing::debug!("hearing each utterance twice from now on");
        }
        Ok(())
    }

    fn transcriber(&self, options: &TranscriberOptions) -> Box<dyn Transcriber> {
        Box::new(LocalTranscriber {
            models: Arc::clone(&self.0),
            options: options.clone(),
            is_foreign: AtomicBool::new(!self.0.expects_english),
            quick: Mutex::default(),
            careful: Arc::default(),
            source: Mutex::new(Source::Quick),
        })
    }

    async fn synthesise(&self, text: &str, _: Audience) -> Result<Audio> {
        let text = text.to_owned();
        Ok(self.0.voice().await?.run(Rank::Urgent, move |voice, _| voice.speak(&text)).await??)
    }
}

#[async_trait]
impl Transcriber for LocalTranscriber {
    /// No hint waits on the user's own words, so a guess at them would only cost time.
    fn guesses_early(&self) -> bool {
        self.options.side == Side::Them
    }

    async fn transcribe(&self, utterance: &Utterance) -> Result<Option<Recognition>> {
        let worker = self.models.quick().await?;
        let mut prompt = self.prompt();
        prompt.context = self.quick.lock().before(utterance);
        if self.models.is_behind(worker, QUICK_BACKLOG) {
            prompt.context = Context::default();
        }
        let samples = Arc::clone(&utterance.samples);
        let hear =
            move |model: &Recogniser, stop: &AtomicBool| model.transcribe(&samples, &prompt, stop);
        // The other party's words go first, because hints come from them.
        let heard = if self.options.side == Side::Them || self.models.replaying.load(Relaxed) {
            worker.run(Rank::Urgent, hear).await?
        } else {
            worker.run_yielding(hear).await?
        };
        let Some(heard) = heard else { return Ok(None) };
        // An accent can have bare digits taken for any language.
        let is_beyond = heard.language.as_deref().is_some_and(|it| !Parakeet::knows(it))
            && heard.text.contains(char::is_alphabetic);
        *self.source.lock() = if is_beyond { Source::OnlyQuick } else { Source::Quick };
        if heard.language.is_none() {
            self.quick.lock().latest = Some((utterance.clone(), heard.text.clone()));
            if utterance.length() >= PLAINLY_ENGLISH {
                self.is_foreign.store(!self.models.expects_english, Relaxed);
            }
        } else if !self.is_foreign.swap(true, Relaxed) {
            (self.options.tell_user)(NOT_ENGLISH.to_owned());
        }
        Ok(Some(heard.into()))
    }

    /// The quick model can take faint or noisy digits for no speech. So where it found none of
    /// theirs, the careful one listens for a number, if it has nothing else to do.
    async fn rescue(&self, utterance: &Utterance) -> Option<Recognition> {
        let worker = self.models.careful.get()?;
        if self.options.side != Side::Them || self.models.is_behind(worker, 1) {
            return None;
        }
        let samples = Arc::clone(&utterance.samples);
        let prompt = Prompt { context: self.careful.lock().clone(), ..self.prompt() };
        let hearing = worker
            .run(Rank::Ordinary, move |model, stop| model.transcribe(&samples, &prompt, stop));
        let heard = match self.models.replaying.load(Relaxed) {
            true => hearing.await,
            false => timeout(RESCUE_PATIENCE, hearing).await.ok()?,
        };
        let heard = heard.ok()??;
        if heard.confidence < RESCUE_CONFIDENCE || !ghost_speech::has_number(&heard.text) {
            return None;
        }
        *self.source.lock() = Source::Careful(heard.text.clone());
        Some(heard.into())
    }

    fn hear_again(
        &self,
        utterance: &Utterance,
        first: &str,
    ) -> Option<BoxFuture<'static, Option<Recognition>>> {
        let is_behind = self.models.is_behind(self.models.careful.get()?, CAREFUL_BACKLOG);
        match &*self.source.lock() {
            Source::OnlyQuick => return None,
            Source::Careful(text) if text == first => {
                self.careful.lock().remember(&utterance.samples, text);
                return None;
            }
            _ => {}
        }
        let (samples, context) = (Arc::clone(&utterance.samples), Arc::clone(&self.careful));
        let mut prompt = Prompt { first_hearing: first.to_owned(), ..self.prompt() };
        let hear = move |model: &Parakeet, stop: &AtomicBool| {
            if !is_behind {
                prompt.context = context.lock().clone();
            }
            // With no words from this hearing, those of the first stand.
            let heard = model.transcribe(&samples, &prompt, stop)?;
            context.lock().remember(&samples, &heard.text);
            Some(heard.into())
        };
        // Their figures are what a mishearing costs most.
        let matters = self.options.side == Side::Them && ghost_speech::has_number(first);
        let rank = if matters { Rank::Urgent } else { Rank::Ordinary };
        let models = Arc::clone(&self.models);
        let hearing = async move {
            let heard = models.careful.get()?.run(rank, hear).await;
            heard.inspect_err(|_| metrics::count_dropped(Dropped::SecondHearing, 1)).ok()?
        };
        Some(hearing.boxed())
    }
}

impl LocalTranscriber {
    fn prompt(&self) -> Prompt {
        let (vocabulary, is_foreign) =
            (self.options.vocabulary.clone(), self.is_foreign.load(Relaxed));
        Prompt { vocabulary, is_foreign, ..Prompt::default() }
    }
}

impl From<ghost_speech::Transcript> for Recognition {
    fn from(heard: ghost_speech::Transcript) -> Self {
        Self { text: heard.text, doubtful: heard.doubtful }
    }
}

impl RecentSpeech {
    /// What was said before this utterance began.
    fn before(&mut self, utterance: &Utterance) -> Context {
        let finished = self.latest.take().filter(|(latest, _)| latest.start != utterance.start);
        if let Some((earlier, text)) = finished {
            self.context.remember(&earlier.samples, &text);
        }
        self.context.clone()
    }
}

impl Models {
    fn is_behind<M: 'static>(&self, worker: &Worker<M>, jobs: usize) -> bool {
        !self.replaying.load(Relaxed) && worker.backlog() >= jobs
    }

    async fn quick(&self) -> Result<&Worker<Recogniser>> {
        self.quick.get_or_try_init(|| self.recogniser(Model::WhisperBase, Recogniser::load)).await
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

    async fn recogniser<M: 'static>(
        &self,
        model: Model,
        load: fn(&Path) -> Result<M, LoadError>,
    ) -> Result<Worker<M>> {
        let folder = fetch_with_progress(&self.cache, model).await?;
        let is_awaited = model == Model::WhisperBase || self.replaying.load(Relaxed);
        let pace = if is_awaited { Pace::Instant } else { Pace::Background };
        Worker::start(model.name(), pace, move || Ok(load(&folder)?)).await
    }
}

pub fn model_cache(config: &Config) -> Cache {
    Cache::new(config.settings.models_dir.clone())
}

/// The model's folder. A download shows a bar on a terminal, and one line elsewhere.
pub async fn fetch_with_progress(cache: &Cache, model: Model) -> Result<PathBuf> {
    if let Some(folder) = cache.verified(model).await {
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
