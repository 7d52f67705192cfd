//! Who gets in.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::Tab;
use crate::support::{CALLEE, Ghost, apply, paused};

const GOAL: &str = "book a table Friday 8pm, budget $80";

#[apply(paused!)]
async fn a_link_works_once_and_only_for_what_it_was_made_for() {
    let mut ghost = Ghost::new();
    ghost.set("PUBLIC_BASE_URL", "https://gw.example.com/ghost/").set("GHOST_ALLOWLIST", CALLEE);
    ghost.set("TWILIO_FROM_NUMBER", "+12025550100").set("GHOST_USER_NUMBER", "+12025550101");
    ghost.serve().await;

    assert!(ghost.refusal(&["start", "911", GOAL]).await.contains("emergency"));
    let started = ghost.json(&["start", CALLEE, GOAL, "--detach"]).await;
    let reason = "A phone call needs TWILIO_ACCOUNT_SID, TWILIO_AUTH_TOKEN, so this is a web call.";
    assert_eq!((&started["mode"], &started["fallback_reason"]), (&json!("web"), &json!(reason)));
    let links = &started["links"];
    assert!(links["them"].as_str().unwrap().starts_with("https://gw.example.com/ghost/call#"));

    let preview = ghost.http().get(ghost.url("/call")).send().await.unwrap();
    assert_eq!(preview.headers()["referrer-policy"], "no-referrer");
    let policy = preview.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
    let (mut first, mut second) = (Tab::open(&links["them"]), Tab::open(&links["them"]));
    let (_, invitation) = answer(second.post(&ghost, "peek", json!({}))).await;
    assert!(invitation.contains(r#""side":"them""#) && !invitation.contains("table"));
    assert_eq!(second.act(&ghost, json!({ "verb": "hangup" })).await, Value::Null);
    assert_eq!(second.connect(&ghost, 0).await.closed().await.messages, [] as [Value; 0]);
    assert_eq!([first.join(&ghost).await, first.join(&ghost).await], [200, 200]);
    assert_eq!(second.join(&ghost).await, 404);

    let relabelled = Tab::open(&json!(links["them"].as_str().unwrap().replace(".t", ".y")));
    let from = |origin: &str| {
        let (client, request) = first.post(&ghost, "join", json!({})).build_split();
        let mut request = request.unwrap();
        request.headers_mut().insert("origin", origin.parse().unwrap());
        RequestBuilder::from_parts(client, request)
    };
    assert_eq!(answer(from("https://gw.example.com")).await.0, 200);
    let generic = answer(ghost.http().get(ghost.url("/nothing"))).await;
    for refused in [
        second.post(&ghost, "peek", json!({})),
        relabelled.post(&ghost, "join", json!({})),
        from("https://elsewhere.example.com"),
        from("null"),
        first.post(&ghost, "join", json!({})).body("{"),
        first.post(&ghost, "act", json!({ "action": "x".repeat(20_000) })),
        ghost.http().get(ghost.url("/call/join")),
        ghost.http().get(ghost.url("/call/socket")),
        ghost.http().get(ghost.url("/call/missing.js")),
    ] {
        assert_eq!(answer(refused).await, generic);
    }

    ghost.json(&["hangup"]).await;
    assert_eq!(Tab::open(&links["you"]).join(&ghost).await, 404);
    let afterwards = ghost.json(&["link"]).await["links"]["you"].clone();
    let summary = Tab::open(&afterwards).enter(&ghost).await.closed().await;
    assert_eq!(summary.all("summary").len(), 1);
    assert_eq!(Tab::open(&afterwards).join(&ghost).await, 404);
    let kept = format!("{}{}", ghost.log(), String::from_utf8_lossy(&ghost.database_bytes()));
    assert!(!kept.contains(first.token.rsplit('.').next().unwrap()));
}

#[apply(paused!)]
async fn a_link_that_an_agent_has_seen_has_only_an_agents_powers() {
    let mut ghost = Ghost::new();
    ghost.serve().await;
    let as_agent = |path| ghost.http().post(ghost.url(path)).bearer_auth(ghost.token("agent"));
    let started = as_agent("/v1/calls").json(&json!({ "goal": GOAL, "mode": "room" }));
    let started: Value = started.send().await.unwrap().json().await.unwrap();
    assert_eq!(started["links"]["them"], Value::Null);
    let mut agents = Tab::open(&started["links"]["you"]);
    let displaced = agents.enter(&ghost).await;
    displaced.live().await;

    let earpiece = json!({ "verb": "earpiece", "on": true });
    let allow = json!({ "verb": "intervene", "allow": true });
    assert_eq!(agents.act(&ghost, json!({ "verb": "hint" })).await["ok"], true);
    for owners in [&earpiece, &allow, &json!({ "verb": "sms" })] {
        let refusal = agents.act(&ghost, owners.clone()).await;
        assert!(refusal["error"].as_str().unwrap().starts_with("Only the user"), "{refusal}");
    }
    assert_eq!(answer(as_agent("/v1/calls/current/link")).await.0, 403);

    let mut owners = Tab::open(&ghost.json(&["link"]).await["links"]["you"]);
    let page = owners.enter(&ghost).await;
    assert_eq!(displaced.closed().await.close_code, Some(4001));
    assert_eq!(agents.join(&ghost).await, 404);
    let speak = async || owners.act(&ghost, json!({ "verb": "speak" })).await;
    assert!(speak().await["error"].as_str().unwrap().contains("earpiece"));
    assert!(owners.act(&ghost, allow).await["error"].as_str().unwrap().contains("room"));
    assert_eq!(owners.act(&ghost, earpiece).await["ok"], true);
    assert_eq!(speak().await["ok"], true);
    assert!(page.until(|got| got.clips.len() == 1).await.voice.is_empty());

    let mut other_device = Tab::open(&ghost.json(&["link"]).await["links"]["you"]);
    let _page = other_device.enter(&ghost).await;
    let refusal = other_device.act(&ghost, json!({ "verb": "speak" })).await;
    assert!(refusal["error"].as_str().unwrap().contains("earpiece"), "{refusal}");
}

#[apply(paused!)]
async fn a_flood_is_limited_and_locks_out_nobody_who_has_joined() {
    for trusted in [false, true] {
        let mut ghost = Ghost::new();
        ghost.set("HERMES_GHOST_TRUST_PROXY", if trusted { "1" } else { "" }).serve().await;
        let mut tab = Tab::open(&ghost.json(&["start", GOAL, "--detach"]).await["links"]["you"]);
        assert_eq!(tab.join(&ghost).await, 200);

        let (http, url) = (ghost.http(), ghost.url("/call"));
        let is_limited = async |forwarded: &dyn Fn(usize) -> String| {
            for n in 0..400 {
                if answer(http.get(&url).header("x-forwarded-for", forwarded(n))).await.0 == 429 {
                    return true;
                }
            }
            false
        };
        assert_eq!(is_limited(&|n| format!("192.0.2.{n}")).await, !trusted);
        assert!(is_limited(&|n| format!("192.0.2.{n}, 198.51.100.1")).await);
        for _ in 0..20 {
            assert_eq!(tab.join(&ghost).await, 200);
        }
    }
}

#[apply(paused!)]
async fn a_link_that_a_device_made_works_only_while_that_browser_is_paired() {
    let mut ghost = Ghost::new();
    ghost.serve().await;
    let invitation = ghost.json(&["pair"]).await["link"].clone();
    let token = invitation.as_str().unwrap().split_once("#pair=").unwrap().1;
    let pair = |origin: &str| {
        let request = ghost.http().post(ghost.url("/pair")).header("origin", origin);
        request.json(&json!({ "token": token, "name": "Phone" }))
    };
    assert_eq!(answer(pair("https://elsewhere.example.com")).await.0, 404);
    let paired = pair(&ghost.url("")).send().await.unwrap();
    let (device, flags) = paired.headers()["set-cookie"].to_str().unwrap().split_once(';').unwrap();
    assert!(flags.contains("HttpOnly"));
    assert_eq!(answer(pair(&ghost.url(""))).await.0, 404);

    let start = ghost.http().post(ghost.url("/v1/calls")).json(&json!({ "goal": GOAL }));
    let started = start.header("cookie", device).header("ghost-device", "1").send().await.unwrap();
    let mut tab = Tab::open(&started.json::<Value>().await.unwrap()["links"]["you"]);
    assert_eq!(tab.join(&ghost).await, 404);
    device.clone_into(&mut tab.device);
    let page = tab.enter(&ghost).await;
    page.nth(1, "started").await;
    assert_eq!(tab.act(&ghost, json!({ "verb": "intervene", "allow": true })).await["ok"], true);

    let id = ghost.json(&["devices"]).await["devices"][0]["id"].clone();
    ghost.json(&["devices", "--revoke", id.as_str().unwrap()]).await;
    page.closed().await;
    assert_eq!(tab.act(&ghost, json!({ "verb": "hangup" })).await, Value::Null);
    assert_eq!(tab.join(&ghost).await, 404);
}

async fn answer(request: RequestBuilder) -> (u16, String) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}
