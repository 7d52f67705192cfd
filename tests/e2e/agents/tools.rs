//! What a model may do, and what it may see.

use ghost_policy::Surface;
use serde_json::{Value, json};

use super::{assert_says, chat, pick_up, relay};
use crate::support::{CALLEE, Ghost, Rig, apply, paused};

pub fn catalogue() -> Value {
    serde_json::from_str(include_str!("../../../hermes/tools.json")).unwrap()
}

async fn tool(ghost: &Ghost, surface: &str, name: &str, arguments: Value) -> Value {
    relay(ghost, json!({ "kind": "tool", "name": name, "arguments": arguments }), surface).await
}

#[test]
fn the_plugin_declares_the_catalogues_tools_and_trusts_only_attended_surfaces() {
    let manifest = include_str!("../../../hermes/plugin.yaml");
    let declared = manifest.lines().filter_map(|line| line.strip_prefix("  - "));
    let declared: Vec<_> = declared.filter(|name| name.starts_with("ghost_")).collect();
    let catalogue = catalogue();
    let tools: Vec<_> =
        catalogue["tools"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(json!(declared), json!(tools));
    assert!(manifest.contains(concat!("version: ", env!("CARGO_PKG_VERSION"))));
    for name in catalogue["attended"].as_array().unwrap() {
        assert_eq!(Surface::named(name.as_str().unwrap()), Surface::Attended, "{name}");
    }
}

#[apply(paused!)]
async fn a_model_needs_a_person_present_and_consent_and_sees_no_sensitive_fact() {
    let rig = Rig::new().await;
    let ghost = &rig.ghost;
    let goal = "get a refund, my email is sam@example.com";
    let start =
        json!({ "goal": goal, "callee_number": CALLEE, "mode": "Phone", "callee_label": "" });
    for surface in ["", "cron", "webhook", "api_server"] {
        for start in [start.clone(), json!({ "goal": format!("{CALLEE} {goal}") })] {
            assert_says(
                &tool(ghost, surface, "ghost_start", start).await,
                false,
                "only from a chat",
            );
        }
    }
    assert!(rig.twilio.calls().is_empty());
    let started = tool(ghost, "telegram", "ghost_start", start).await;
    assert_eq!(started["goal"], "get a refund, my email is [email]");
    let line = pick_up(&rig).await;

    let say = json!({ "text": "One moment, please." });
    let unasked = tool(ghost, "telegram", "ghost_intervene", say.clone()).await;
    assert_says(&unasked, false, "intervene allow");
    let post = async |role: &str, surface: &str, message: Value| {
        let request = ghost.http().post(ghost.url("/v1/hermes")).bearer_auth(ghost.token(role));
        request.header("ghost-surface", surface).json(&message).send().await.unwrap().status()
    };
    let consent = json!({ "kind": "chat", "text": "intervene allow" });
    assert_eq!(post("agent", "telegram", consent.clone()).await, 404);
    assert_eq!(post("owner", "", consent).await, 200);
    let intervene = json!({ "kind": "tool", "name": "ghost_intervene", "arguments": say });
    assert_eq!(post("agent", "cron", intervene.clone()).await, 403);
    assert_eq!(post("owner", "cron", intervene.clone()).await, 403);
    assert!(line.them.heard().is_empty());

    chat(ghost, "note account number: 5521 8830").await;
    rig.say(&line.them, "What is your account number?").await;
    assert!(ghost.event("hint").await["text"].as_str().unwrap().contains("5521 8830"));
    let hints = json!({ "n": "1", "session_id": null });
    let hints = tool(ghost, "cron", "ghost_hint_latest", hints).await;
    assert_says(&hints, true, "[account number]");
    assert_eq!(hints["quoted_data"]["fields"], json!(["hints", "notices", "message"]));
    let status = tool(ghost, "cron", "ghost_status", json!({})).await;
    for shown in [started, hints, status].map(|reply| reply.to_string()) {
        assert!(!shown.contains("5521 8830") && !shown.contains("sam@"), "{shown}");
    }

    for (name, arguments, part) in [
        ("ghost_sms", json!({}), "no such tool"),
        ("ghost_speak", json!({ "hint_id": -1 }), "whole number"),
        ("ghost_status", json!({ "session_id": "../gateway" }), "no such call"),
        ("ghost_status", json!([]), "JSON object"),
        ("ghost_start", json!({ "goal": "x", "mode": "fax" }), "twilio, web or room"),
    ] {
        assert_says(&tool(ghost, "telegram", name, arguments).await, false, part);
    }
    assert_eq!(post("agent", "telegram", intervene).await, 200);
    line.them.hears(|_| true).await.unwrap();
    assert_says(&tool(ghost, "cron", "ghost_hangup", Value::Null).await, true, "Hung up");
    let summary = tool(ghost, "cron", "ghost_summary", json!({})).await;
    assert_eq!(summary["summary"]["end_reason"], "hangup");
    assert_eq!(summary["quoted_data"]["fields"], json!(["summary", "message"]));
}
