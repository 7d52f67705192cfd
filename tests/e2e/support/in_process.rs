//! A gateway in the test's own process, on paused time. A scripted voice stack takes the local one's
//! place, so it loads no model.

use std::fs::File;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use futures_util::future::BoxFuture;
use ghost_call::{
    Config, Gateway, Home, Recognition, Stack, Transcriber, TranscriberOptions, voice_stack,
};
use ghost_copilot::call::Audience;
use ghost_speech::{Audio, SPEECH_RATE, Utterance};
use tracing::{Dispatch, Level};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use super::clock::Host;
use super::phrases::{first_hearing, hum, recognise};

pub async fn serve(home: Home, log: File) -> (Host, SocketAddr) {
    let lines = tracing_subscriber::fmt::layer().with_ansi(false).with_writer(Arc::new(log));
    let ours = Targets::new().with_target("ghost", Level::TRACE);
    let host = Host::new(Dispatch::new(tracing_subscriber::registry().with(lines).with(ours)));
    let started = host.runtime.spawn(async move {
        let config = Config::load(home)?;
        let chosen = voice_stack(&config)?;
        let voice = if chosen.is_embedded() { Arc::new(Scripted) } else { chosen };
        let gateway = Gateway::start(config, voice).await?;
        gateway.ready().await?;
        let address = gateway.address();
        tokio::spawn(async move {
            gateway.asked_to_stop().await;
            gateway.stop().await;
        });
        anyhow::Ok(address)
    });
    let address = started.await.unwrap().unwrap();
    (host, address)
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

    async fn transcribe(&self, utterance: &Utterance) -> Result<Option<Recognition>> {
        Ok(Some(first_hearing(words(utterance)).into()))
    }

    fn hear_again(
        &self,
        utterance: &Utterance,
        first: &str,
    ) -> Option<BoxFuture<'static, Option<Recognition>>> {
        let words = Some(words(utterance)).filter(|words| words != first)?;
        Some(Box::pin(std::future::ready(Some(words.into()))))
    }
}

fn words(utterance: &Utterance) -> String {
    let samples = utterance.samples.iter().map(|sample| (sample * f32::from(i16::MAX)) as i16);
    recognise(&Audio { rate: SPEECH_RATE, samples: samples.collect() })
}
