//! A gateway in the test's own process, with a scripted voice stack.

use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use ghost_call::{Config, Gateway, Stack, Transcriber, TranscriberOptions, Transcript};
use ghost_copilot::call::Audience;
use ghost_speech::{Audio, LINE_RATE, Utterance};

use crate::support::{PUBLIC_URL, Rig};

const REFUSAL: &str = "I am sorry, we only have Saturday.";

/// Hears every utterance as [`REFUSAL`], and speaks in silence.
struct Scripted;

#[async_trait]
impl Stack for Scripted {
    fn name(&self) -> &'static str {
        "scripted"
    }

    async fn ready(&self) -> Result<()> {
        Ok(())
    }

    fn transcriber(&self, _: &TranscriberOptions) -> Box<dyn Transcriber> {
        Box::new(Self)
    }

    async fn synthesise(&self, _: &str, _: Audience) -> Result<Audio> {
        Ok(Audio { rate: LINE_RATE, samples: vec![0; LINE_RATE as usize] })
    }
}

#[async_trait]
impl Transcriber for Scripted {
    fn guesses_early(&self) -> bool {
        false
    }

    async fn transcribe(&self, _: &Utterance) -> Result<Option<Transcript>> {
        Ok(Some(REFUSAL.to_owned().into()))
    }
}

#[tokio::test]
async fn a_gateway_hears_with_the_voice_stack_that_it_is_given() {
    let rig = Rig::configured().await;
    let config = Config::load(rig.ghost.isolated_home()).unwrap();
    let gateway = Gateway::start(config, Arc::new(Scripted)).await.unwrap();
    rig.twilio.tunnel(PUBLIC_URL, gateway.address()).unwrap();
    gateway.ready().await.unwrap();

    let line = rig.connect("book a table Friday 8pm").await;
    rig.say(&line.them, "These words are not the ones that get heard.").await;
    assert_eq!(rig.ghost.json(&["transcript"]).await["turns"][0]["text"], REFUSAL);
    assert_eq!(rig.ghost.json(&["status"]).await["voice_stack"], "scripted");
    line.them.hang_up();
    assert_eq!(rig.finish().await["end_reason"], "they_hung_up");

    gateway.stop().await;
    assert!(rig.ghost.isolated_home().lock().unwrap().is_some());
}
