//! Being quick without being rude, and the record of how quick that was.

use ghost_simulator::Via;
use serde_json::Value;

use crate::support::{Rig, eventually, spoken};

/// A breath between two sentences, at 8 kHz.
const BREATH: [i16; 1200] = [0; _];

#[tokio::test]
async fn a_whisper_waits_out_a_breath_and_every_stage_is_timed() {
    let mut rig = Rig::real().await;
    let line = rig.connect("book a table Friday 8pm, budget $80").await;

    let speech = breathing(&["I am sorry.", "We only have Saturday.", "It is a busy week."]).await;
    let last_word = line.them.speak(&speech).await;
    let whisper = line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    assert!(whisper.at > last_word, "the whisper talked over them");
    assert_eq!(said(&rig, "them").await.len(), 1, "a breath split their turn");

    let scrape = || rig.ghost.http().get(rig.ghost.url("/metrics"));
    assert_eq!(scrape().send().await.unwrap().status(), 404);
    assert_eq!(scrape().bearer_auth("guess").send().await.unwrap().status(), 404);
    let metrics = scrape().bearer_auth(rig.ghost.token("agent")).send().await.unwrap();
    let metrics = metrics.text().await.unwrap();
    for expected in [
        "ghost_calls_active 1",
        r#"ghost_calls_started_total{mode="twilio"} 1"#,
        "ghost_hints_total 1",
        r#"ghost_dropped_total{what="frame"} 0"#,
        r#"ghost_provider_errors_total{provider="recognition"} 0"#,
        r#"ghost_stage_seconds_count{stage="whisper"} 1"#,
    ] {
        assert!(metrics.lines().any(|line| line == expected), "no {expected} in\n{metrics}");
    }
    assert!(!metrics.contains(&line.id));

    rig.say(&line.them, "Thank you for calling.").await;
    line.them.hang_up();
    rig.finish().await;
    rig.ghost.crash().await;
    let status = rig.ghost.json(&["status"]).await;
    let stages = ["text", "hint", "audio_ready", "whisper"].map(|stage| &status["timings"][stage]);
    assert_eq!(stages.map(|stage| stage["count"].as_u64()), [2, 1, 1, 1].map(Some), "{status}");
    assert!(stages.map(|stage| stage["p50_ms"].as_u64().unwrap()).is_sorted(), "{status}");
    assert!(stages[3]["last_ms"].as_u64() >= Some(400), "{status}");
    assert!(status["message"].as_str().unwrap().contains("After their last word"), "{status}");
}

#[tokio::test]
async fn a_minute_of_monologue_is_written_down_while_the_user_talks_too() {
    let rig = Rig::real().await;
    let things = [
        "garden", "kitchen", "window", "station", "library", "airport", "hospital", "river",
        "office", "market", "mountain", "village", "castle", "forest",
    ];
    let theirs = things.map(|thing| {
        format!("Many of our guests like to walk to the {thing} early in the morning before they have breakfast.")
    });
    let monologue = breathing(&theirs.each_ref().map(String::as_str)).await;
    assert!(monologue.len() >= 60 * 8000, "it lasts {} s", monologue.len() / 8000);
    let interruption = [spoken("Excuse me, I have a question.").await, vec![0; 80_000]].concat();

    let line = rig.connect("ask about the hotel").await;
    let talking = line.them.speak(&monologue);
    line.you.speak(&interruption.repeat(4)).await;
    eventually("a caption", async || said(&rig, "them").await.first().cloned()).await;
    assert!(!said(&rig, "them").await.concat().contains("forest"), "captions waited for the end");
    talking.await;
    eventually("the last words", async || {
        said(&rig, "them").await.concat().contains("forest").then_some(())
    })
    .await;

    let heard = said(&rig, "them").await.join(" ");
    let places = things.map(|thing| heard.find(thing));
    assert!(places.is_sorted() && places[0].is_some(), "words are lost or out of order: {heard}");
    let yours = said(&rig, "you").await;
    assert_eq!(yours.iter().filter(|text| text.contains("question")).count(), 4, "{yours:?}");
}

async fn breathing(sentences: &[&str]) -> Vec<i16> {
    let mut spoken_sentences = Vec::new();
    for sentence in sentences {
        spoken_sentences.push(spoken(sentence).await);
    }
    spoken_sentences.join(&BREATH[..])
}

async fn said(rig: &Rig, speaker: &str) -> Vec<String> {
    let transcript = rig.ghost.json(&["transcript"]).await;
    let turns = transcript["turns"].as_array().unwrap().iter();
    let text = |turn: &Value| turn["text"].as_str().unwrap().to_lowercase();
    turns.filter(|turn| turn["speaker"] == speaker).map(text).collect()
}
