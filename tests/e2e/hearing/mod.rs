//! A live call in which each line is heard twice.

use crate::support::Rig;
use crate::support::phrases::mishear;

#[tokio::test]
async fn a_second_hearing_corrects_a_figure_and_asks_for_a_read_back() {
    const SAID: &str = "The repair comes to fifty dollars.";
    mishear(SAID, "The repair comes to fifteen dollars.");
    let rig = Rig::with(&[("GHOST_SECOND_HEARING", "true")]).await;
    let line = rig.connect("get my bike repaired, budget $80").await;

    rig.say(&line.them, SAID).await;
    assert_eq!(rig.ghost.event("turn").await["text"], "The repair comes to fifteen dollars.");
    assert_eq!(rig.ghost.event("corrected").await["text"], SAID);
    let is_read_back = |event: &serde_json::Value| event["kind"] == "read_back";
    let hint = rig.ghost.events_until(is_read_back).await.pop().unwrap()["text"].to_string();
    assert!(hint.contains("$15") && hint.contains("$50"), "{hint}");

    line.them.hang_up();
    assert_eq!(rig.finish().await["terms"]["amount"], 50.0);
    assert_eq!(rig.ghost.json(&["transcript"]).await["turns"][0]["text"], SAID);
}
