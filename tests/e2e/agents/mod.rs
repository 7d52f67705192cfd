//! The chat command, the tools, MCP and the hand-off.

mod chat;
mod dashboard;
mod fakes;
mod handoff;
#[cfg(target_os = "linux")]
#[path = "../../hermes/mod.rs"]
mod hermes;
mod mcp;
mod model;
mod tools;

use serde_json::{Value, json};

use crate::support::{CALLEE, Ghost, Line, Rig, USER};

/// Sends a message as the plugin does when `ghost` is on its PATH.
async fn relay(ghost: &Ghost, message: Value, surface: &str) -> Value {
    let args = ["--json", "relay", "--surface", surface];
    ghost.run_with_input(&args, message.to_string()).await.lines().remove(0)
}

async fn chat(ghost: &Ghost, text: &str) -> Value {
    relay(ghost, json!({ "kind": "chat", "text": text, "can_post": true }), "").await
}

/// A reply's words, whether it succeeded or not.
fn words(reply: &Value) -> &str {
    reply["message"].as_str().or(reply["error"].as_str()).unwrap_or_else(|| panic!("{reply}"))
}

#[track_caller]
fn assert_says(reply: &Value, ok: bool, part: &str) {
    assert!(reply["ok"] == ok && words(reply).contains(part), "wanted {part:?} in {reply}");
}

/// Both people pick up a call that has just been started.
async fn pick_up(rig: &Rig) -> Line {
    let you = rig.twilio.ringing(USER).await.unwrap();
    rig.accept(&you).await;
    let them = rig.twilio.ringing(CALLEE).await.unwrap();
    them.answer();
    tokio::try_join!(them.connected(), them.streaming(), you.streaming()).unwrap();
    rig.ghost.events_until(|event| event["state"] == "live").await;
    let id = rig.ghost.json(&["status"]).await["session_id"].as_str().unwrap().to_owned();
    Line { id, you, them }
}
