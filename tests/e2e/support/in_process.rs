//! A gateway in the test's own process, with a scripted voice stack. It loads no model, and so
//! starts in a hundredth of the time that the binary takes.

use std::cell::RefCell;
use std::fs::File;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use futures_util::future::BoxFuture;
use ghost_call::{Config, Gateway, Home, Stack, Transcriber, TranscriberOptions, Transcript};
use ghost_copilot::call::Audience;
use ghost_speech::{Audio, SPEECH_RATE, Utterance};
use tokio::runtime::{Builder, Runtime};
use tracing::dispatcher::{DefaultGuard, set_default};
use tracing::{Dispatch, Level};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use super::phrases::{first_hearing, hum, recognise};

thread_local! {
    static LOGGING: RefCell<Option<DefaultGuard>> = const { RefCell::new(None) };
}

/// It has a runtime of its own, so dropping it ends every task at once, as a crash would.
pub struct InProcess {
    runtime: Option<Runtime>,
    pub address: SocketAddr,
}

impl InProcess {
    pub async fn start(home: Home, log: File) -> Self {
        let lines = tracing_subscriber::fmt::layer().with_ansi(false).with_writer(Arc::new(log));
        let ours = Targets::new().with_target("ghost", Level::TRACE);
        let log = Dispatch::new(tracing_subscriber::registry().with(lines).with(ours));
        let runtime = Builder::new_multi_thread()
            .worker_threads(2)
            .on_thread_start(move || LOGGING.set(Some(set_default(&log))))
            .on_thread_stop(|| LOGGING.set(None))
            .enable_all()
            .build()
            .unwrap();
        let started = runtime.spawn(async move {
            let gateway = Gateway::start(Config::load(home)?, Arc::new(Scripted)).await?;
            gateway.ready().await?;
            let address = gateway.address();
            tokio::spawn(async move {
                gateway.asked_to_stop().await;
                gateway.stop().await;
            });
            anyhow::Ok(address)
        });
        let address = started.await.unwrap().unwrap();
        Self { runtime: Some(runtime), address }
    }

    /// Returns once nothing of it runs.
    pub async fn kill(mut self) {
        let runtime = self.runtime.take();
        tokio::task::spawn_blocking(|| drop(runtime)).await.unwrap();
    }
}

impl Drop for InProcess {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// Knows the phrases that the tests have spoken, and hums.
struct Scripted;

#[async_trait]
impl Stack for Scripted {
    fn name(&self) -> &'static str {
        "local"
    }

    async fn ready(&self) -> Result<()> {
        Ok(())
    }

    fn transcriber(&self, _: &TranscriberOptions) -> Box<dyn Transcriber> {
        Box::new(Self)
    }

    async fn synthesise(&self, text: &str, _: Audience) -> Result<Audio> {
        Ok(hum(text))
    }
}

#[async_trait]
impl Transcriber for Scripted {
    fn guesses_early(&self) -> bool {
        false
    }

    async fn transcribe(&self, utterance: &Utterance) -> Result<Option<Transcript>> {
        Ok(Some(first_hearing(words(utterance)).into()))
    }

    fn hear_again(
        &self,
        utterance: &Utterance,
        first: &str,
    ) -> Option<BoxFuture<'static, Option<Transcript>>> {
        let words = Some(words(utterance)).filter(|words| words != first)?;
        Some(Box::pin(std::future::ready(Some(words.into()))))
    }
}

fn words(utterance: &Utterance) -> String {
    let samples = utterance.samples.iter().map(|sample| (sample * f32::from(i16::MAX)) as i16);
    recognise(&Audio { rate: SPEECH_RATE, samples: samples.collect() })
}
