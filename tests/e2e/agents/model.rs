//! `model = "hermes"`, with the test in the plugin's place.

use serde_json::{Value, json};

use super::{assert_says, chat, relay, words};
use crate::support::{Ghost, Rig, apply, paused};

async fn exchange(ghost: &Ghost, message: Value) -> Value {
    let args = ["--json", "relay", "--model"];
    ghost.run_with_input(&args, message.to_string()).await.lines().remove(0)
}

#[apply(paused!)]
async fn it_is_offered_once_in_private_and_its_requests_are_the_owners_alone() {
    let rig = Rig::new().await;
    let ghost = &rig.ghost;
    for (in_group, is_offered) in [(true, false), (false, true), (false, false)] {
        let start = json!({ "kind": "chat", "text": "start get a refund", "in_group": in_group });
        let started = relay(ghost, start, "").await;
        assert_eq!(words(&started).contains("/ghost model hermes"), is_offered, "{started}");
        chat(ghost, "hangup").await;
    }
    assert_says(&chat(ghost, "model gpt").await, false, "/ghost model hermes");
    assert_eq!(ghost.json(&["config", "get", "model"]).await["set"], false);

    assert_says(&chat(ghost, "model Hermes").await, true, "Saved");
    chat(ghost, "start cancel my gym, my email is sam@example.com").await;
    let as_agent =
        ghost.http().post(ghost.url("/v1/hermes/model")).bearer_auth(ghost.token("agent"));
    assert_eq!(as_agent.send().await.unwrap().status(), 404);
    let request = exchange(ghost, json!({})).await["request"].take();
    let sent = request.to_string();
    assert!(sent.contains("cancel my gym") && !sent.contains("sam@"), "{sent}");
    assert_eq!(exchange(ghost, json!({ "id": request["id"] })).await["ok"], true);

    chat(ghost, "hangup").await;
    assert_says(&chat(ghost, "model off").await, true, "from its next call");
    assert_says(&chat(ghost, "start get a refund").await, true, "refund");
    assert_eq!(ghost.json(&["status"]).await["model"], Value::Null);
}
