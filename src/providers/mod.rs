//! Whatever does work for Ghost: Twilio, speech, entailment, a language model, and Hermes.

pub mod entailment;
pub mod hermes;
pub mod model;
pub mod twilio;
pub mod voice;
mod worker;

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::OnceCell;

use self::entailment::Entailer;
use self::model::ChatModel;
use self::twilio::{Rest, Twilio};
use self::voice::Stack;
use crate::config::Config;

/// Those that every call of a gateway shares.
pub struct Providers {
    pub voice: Arc<dyn Stack>,
    pub entailer: Entailer,
    pub model_queue: Arc<hermes::ModelQueue>,
    /// Present if a phone call can be placed.
    pub twilio: Option<Arc<Twilio>>,
    /// Present whenever there are credentials, even if no call can be placed.
    pub rest: Option<Arc<Rest>>,
    ready: OnceCell<()>,
}

impl Providers {
    /// Loads no model and contacts nobody.
    pub fn new(config: &Config, voice: Arc<dyn Stack>) -> Result<Self> {
        let twilio = config.twilio.as_ref().ok().map(|twilio| Twilio::new(twilio, config));
        // Each call chooses its own, but a gateway does not start with one that cannot work.
        ChatModel::from_config(config)?;
        Ok(Self {
            voice,
            entailer: Entailer::new(config),
            model_queue: Arc::default(),
            twilio: twilio.transpose()?.map(Arc::new),
            rest: config.twilio_account.as_ref().map(Rest::new).transpose()?.map(Arc::new),
            ready: OnceCell::new(),
        })
    }

    /// Returns once they can serve a call.
    pub async fn ready(&self) -> Result<()> {
        self.ready.get_or_try_init(|| self.voice.ready()).await.copied()
    }

    pub fn is_ready(&self) -> bool {
        self.ready.initialized()
    }
}
