//! A live call in which each line is heard twice.

use ghost_speech::Audio;
use ghost_speech::models::Model;
use serde_json::Value;

use crate::support::phrases::mishear;
use crate::support::speech::fetch;
use crate::support::{Rig, apply, eventually, paused};

#[apply(paused!)]
async fn a_second_hearing_corrects_a_figure_and_asks_for_a_read_back() {
    const SAID: &str = "The repair comes to fifty dollars.";
    mishear(SAID, "The repair comes to fifteen dollars.");
    let rig = Rig::with(&[("GHOST_SECOND_HEARING", "true")]).await;
    let line = rig.connect("get my bike repaired, budget $80").await;

    rig.say(&line.them, SAID).await;
    assert_eq!(rig.ghost.event("turn").await["text"], "The repair comes to fifteen dollars.");
    assert_eq!(rig.ghost.event("corrected").await["text"], SAID);
    let is_read_back = |event: &Value| event["kind"] == "read_back";
    let hint = rig.ghost.events_until(is_read_back).await.pop().unwrap()["text"].to_string();
    assert!(hint.contains("$15") && hint.contains("$50"), "{hint}");

    line.them.hang_up();
    assert_eq!(rig.finish().await["terms"]["amount"], 50.0);
    assert_eq!(rig.ghost.json(&["transcript"]).await["turns"][0]["text"], SAID);
}

#[tokio::test]
#[ignore = "downloads 2.5 GB"]
async fn the_careful_model_corrects_a_figure_that_the_quick_one_mishears() {
    let noisy = Audio::from_wav(include_bytes!("../fixtures/audio/ninety-dollars.wav")).unwrap();
    fetch(Model::Parakeet).await;
    let mut rig = Rig::configured().await;
    rig.ghost.real().await.set("GHOST_SECOND_HEARING", "true");
    rig.serve().await;
    let is_loaded = async || rig.ghost.log().contains("each utterance twice").then_some(());
    eventually("the careful model to load", is_loaded).await;
    let line = rig.connect("get my bike repaired, budget $80").await;

    rig.say(&line.you, "How much will the repair cost?").await;
    line.them.speak(&noisy.samples).await;
    let theirs = async |kind| {
        let is_theirs = |event: &Value| event["type"] == kind && event["index"] == 1;
        rig.ghost.events_until(is_theirs).await.pop().unwrap()["text"].clone()
    };
    let first = theirs("turn").await.to_string();
    assert!(first.contains('$') && !first.contains("$90"), "it is no longer misheard: {first}");
    let second = theirs("corrected").await;
    assert!(second.to_string().contains("ninety dollars"), "{second}");
    let is_about_it =
        |event: &Value| event["type"] == "hint" && event["text"].to_string().contains("$90");
    rig.ghost.events_until(is_about_it).await;

    line.them.hang_up();
    assert_eq!(rig.finish().await["terms"]["amount"], 90.0);
    assert_eq!(rig.ghost.json(&["transcript"]).await["turns"][1]["text"], second);
}
