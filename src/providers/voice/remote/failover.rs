//! Stands between a call and a provider's recognition, and falls back to the local models.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use async_trait::async_trait;
use ghost_speech::Utterance;
use parking_lot::Mutex;
use tokio::time::Instant;
use tracing::Instrument;

use super::{SttClient, Vocabulary, is_brief};
use crate::net::{ErrorLabels, Fault};
use crate::providers::voice::{Recognition, Transcriber, TranscriberOptions, Unanswered};

/// Time to send an utterance twice, and still hear it locally before a hang-up's summary is due.
const PATIENCE_WITH_SPARE: Duration = Duration::from_secs(5);
const PATIENCE_ALONE: Duration = Duration::from_secs(9);
/// This much speech in a row without a word is more than coughs and hold music.
const DEAF_AFTER: Duration = Duration::from_secs(5);
/// How often a provider that is down is given another chance.
const TRIAL_INTERVAL: Duration = Duration::from_secs(5);

pub struct Failover {
    client: Arc<dyn SttClient>,
    /// The local recogniser, if its model is on disk.
    spare: Option<Box<dyn Transcriber>>,
    vocabulary: Vocabulary,
    labels: ErrorLabels,
    tell_user: Arc<dyn Fn(String) + Send + Sync>,
    health: Arc<Mutex<Health>>,
}

#[derive(Default)]
struct Health {
    /// Set while the spare is in use.
    next_trial: Option<Instant>,
    wordless_speech: Duration,
    told: bool,
}

impl Failover {
    pub fn new(
        client: Arc<dyn SttClient>,
        spare: Option<Box<dyn Transcriber>>,
        vocabulary: Vocabulary,
        labels: ErrorLabels,
        options: &TranscriberOptions,
    ) -> Self {
        let tell_user = Arc::clone(&options.tell_user);
        Self { client, spare, vocabulary, labels, tell_user, health: Arc::default() }
    }

    fn is_down(&self) -> bool {
        self.health.lock().next_trial.is_some()
    }

    async fn ask_provider(&self, utterance: &Utterance) -> Result<Option<Recognition>, Fault> {
        let patience = if self.spare.is_some() { PATIENCE_WITH_SPARE } else { PATIENCE_ALONE };
        let Recognition { text, doubtful } = self.client.hear(utterance, patience).await?;
        let mut health = self.health.lock();
        if has_words(&text) {
            health.wordless_speech = Duration::ZERO;
            let is_echo = self.vocabulary.is_echoed_by(&text);
            return Ok((!is_echo).then(|| Recognition { text: text.trim().to_owned(), doubtful }));
        }
        health.wordless_speech += utterance.length();
        if health.wordless_speech < DEAF_AFTER {
            return Ok(None);
        }
        self.client.start_afresh(Fault::Deaf);
        Err(Fault::Deaf)
    }

    fn fall_back(&self, fault: Fault) {
        tracing::warn!("listening with the local model: {}", fault.explain(self.labels));
        let mut health = self.health.lock();
        health.next_trial = Some(trial_after(fault));
        self.client.start_afresh(fault);
        if std::mem::replace(&mut health.told, true) {
            return;
        }
        // Few wordings, so that both sides of a call choose the same and it is shown once.
        let trouble = match fault {
            Fault::Key => "refused the key",
            Fault::Quota => "is out of quota",
            _ => "is not working",
        };
        let who = self.labels.who;
        (self.tell_user)(format!("{who} {trouble}, so Ghost is using its local speech model."));
    }

    /// Offers the provider an utterance that nobody waits for, and goes back to it if it hears.
    fn try_provider_again(&self, utterance: &Utterance) {
        let now = Instant::now();
        match &mut self.health.lock().next_trial {
            Some(due) if *due <= now => *due = now + TRIAL_INTERVAL,
            _ => return,
        }
        let (client, health) = (Arc::clone(&self.client), Arc::clone(&self.health));
        let utterance = utterance.clone();
        let trial = async move {
            let heard = client.hear(&utterance, PATIENCE_WITH_SPARE).await;
            let mut health = health.lock();
            match heard {
                Ok(heard) if has_words(&heard.text) => {
                    tracing::info!("listening with the provider again");
                    *health = Health { told: health.told, ..Health::default() };
                }
                Ok(_) => {}
                Err(fault) => health.next_trial = health.next_trial.map(|_| trial_after(fault)),
            }
        };
        tokio::spawn(trial.in_current_span());
    }
}

#[async_trait]
impl Transcriber for Failover {
    fn stream(&self, speech: Option<&[f32]>) {
        self.client.stream(speech.filter(|_| !self.is_down()));
    }

    fn commit(&self, utterance: &Utterance) {
        if !self.is_down() {
            self.client.commit(utterance);
        }
    }

    /// A wrong guess is paid for, and would cut a streamed sentence in two.
    fn guesses_early(&self) -> bool {
        false
    }

    async fn transcribe(&self, utterance: &Utterance) -> Result<Option<Recognition>> {
        if let Some(spare) = self.spare.as_ref().filter(|_| self.is_down()) {
            self.try_provider_again(utterance);
            return spare.transcribe(utterance).await;
        }
        let fault = match self.ask_provider(utterance).await {
            Ok(heard) => return Ok(heard),
            Err(fault) => fault,
        };
        let is_ignored = fault == Fault::Slow && is_brief(utterance);
        let Some(spare) = &self.spare else {
            if matches!(fault, Fault::Key | Fault::Quota) {
                (self.tell_user)(format!("{}.", fault.explain(self.labels)));
            }
            return Err(if is_ignored {
                Unanswered.into()
            } else {
                anyhow!(fault.explain(self.labels))
            });
        };
        // A provider may be right to make nothing of a noise, and only another hearing can tell.
        let may_be_noise = fault == Fault::Deaf || is_ignored;
        if !may_be_noise {
            self.fall_back(fault);
            return spare.transcribe(utterance).await;
        }
        let text = spare.transcribe(utterance).await?;
        match text {
            Some(_) => self.fall_back(fault),
            None => self.health.lock().wordless_speech = Duration::ZERO,
        }
        Ok(text)
    }
}

fn has_words(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

fn trial_after(fault: Fault) -> Instant {
    Instant::now() + fault.rest().unwrap_or(TRIAL_INTERVAL)
}
