//! The embedded entailment model, which every call shares and none waits for.

use anyhow::Result;
use ghost_copilot::{Check, Judgement};
use ghost_speech::Entailment;
use ghost_speech::models::{Cache, Model};
use tokio::sync::OnceCell;

use super::voice::model_cache;
use super::worker::{Pace, Rank, Worker};
use crate::config::Config;

pub struct Entailer {
    cache: Cache,
    worker: OnceCell<Worker<Entailment>>,
}

impl Entailer {
    /// Loads nothing.
    pub fn new(config: &Config) -> Self {
        Self { cache: model_cache(config), worker: OnceCell::new() }
    }

    /// Quietly downloads the model, if it is missing or damaged. If dropped, it can be resumed.
    pub async fn fetch(&self) -> Result<()> {
        self.cache.fetch(Model::Entailment, |_, _| ()).await?;
        Ok(())
    }

    /// Loads the model if it is on disk and sound. It never downloads.
    pub async fn load(&self) -> Result<()> {
        if let Some(folder) = self.cache.verified(Model::Entailment).await {
            let load = move || Ok(Entailment::load(&folder)?);
            let start = || Worker::start(Model::Entailment.name(), Pace::Instant, load);
            self.worker.get_or_try_init(start).await?;
        }
        Ok(())
    }

    /// `None` unless the model is loaded, and has time.
    pub async fn judge(&self, checks: Vec<Check>) -> Option<Vec<(Check, Judgement)>> {
        let answer = |model: &Entailment, check: Check| {
            let verdict = model.judge(&check.premise, &check.hypothesis);
            (
                check,
                Judgement { entailment: verdict.entailment, contradiction: verdict.contradiction },
            )
        };
        let answers = self.worker.get()?.run(Rank::Ordinary, move |model, _| {
            checks.into_iter().map(|check| answer(model, check)).collect()
        });
        answers.await.inspect_err(|error| tracing::debug!("entailment: {error}")).ok()
    }
}
