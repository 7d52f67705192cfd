//! Ways in which real phones and real Twilio differ from a kind simulator.

use std::time::Duration;

use ghost_simulator::{Endpoint, RestFault, Via};

use crate::support::{CALLEE, PUBLIC_URL, Rig, apply, paused};

const GOAL: &str = "book a table Friday 8pm";

#[apply(paused!)]
async fn a_screened_call_is_still_asking_45_s_later_and_the_ringback_never_runs_out() {
    let rig = Rig::new().await;
    let (_, you) = rig.ring(GOAL).await;
    you.screen(Duration::from_secs(45)).await;
    you.prompted().await.unwrap();
    you.press("1");
    let them = rig.twilio.ringing(CALLEE).await.unwrap();

    let tone = you.hears_via(Via::Waiting).await.unwrap().sound.duration();
    tokio::time::sleep(tone + Duration::from_secs(1)).await;
    assert!(!you.wait_ran_out());
    them.answer();
    you.connected().await.unwrap();
}

#[apply(paused!)]
async fn the_callee_is_heard_without_a_round_trip_for_instructions() {
    let rig = Rig::new().await;
    let (_, you) = rig.ring(GOAL).await;
    rig.accept(&you).await;
    let them = rig.twilio.ringing(CALLEE).await.unwrap();
    rig.twilio.configure(|it| it.quirks.twiml_round_trip = Duration::from_secs(3600));
    them.answer();
    tokio::try_join!(them.connected(), them.streaming()).unwrap();
    rig.say(&them, "Good evening, how can I help you?").await;
    them.hang_up();
    assert_eq!(rig.finish().await["gaps"], serde_json::json!([]));
}

#[apply(paused!)]
async fn the_cause_of_a_stream_error_reaches_the_user() {
    let rig = Rig::new().await;
    // A proxy that passes requests, but drops the headers that ask for an upgrade.
    let (http, gateway) = (rig.ghost.http(), rig.ghost.url(""));
    let pass = async move |request: axum::extract::Request| {
        let (mut head, body) = request.into_parts();
        head.headers.remove("upgrade");
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        let request = http.request(head.method, format!("{gateway}{}", head.uri));
        let reply = request.headers(head.headers).body(body).send().await.unwrap();
        (reply.status(), reply.headers().clone(), reply.bytes().await.unwrap())
    };
    let proxy = crate::support::serve(axum::Router::new().fallback(pass)).await;
    rig.twilio.tunnel(PUBLIC_URL, proxy).unwrap();

    let (_, you) = rig.ring(GOAL).await;
    rig.accept(&you).await;
    let text = rig.ghost.event("notice").await["text"].to_string();
    assert!(text.contains("31920") && text.contains("Upgrade"), "{text}");
}

#[apply(paused!)]
async fn the_rules_of_an_account_are_explained() {
    let rig = Rig::new().await;
    let reason = async || {
        rig.finish().await;
        rig.ghost.json(&["status"]).await["end_message"].to_string()
    };
    for (code, words) in [
        (10002, "trial account"),
        (10005, "turned off voice"),
        (32017, "carrier blocks"),
        (21216, "regulatory block"),
        (13225, "Business"),
    ] {
        rig.twilio.fail_next(Endpoint::CreateCall, RestFault::Error { status: 400, code });
        rig.ghost.run(&["start", CALLEE, GOAL, "--detach"]).await;
        let reason = reason().await;
        assert!(reason.contains(words), "{code}: {reason}");
    }

    rig.twilio.configure(|it| it.account.most_legs = Some(1));
    let (_, you) = rig.ring(GOAL).await;
    rig.accept(&you).await;
    you.hears_text("each of Ghost's takes two").await.unwrap();
}

#[apply(paused!)]
async fn a_running_gateway_obeys_a_stricter_setting_at_its_next_call() {
    const STRANGER: &str = "+12025550177";
    const SECRET: &str = "The parcel is under the blue flowerpot.";
    let mut rig = Rig::configured().await;
    rig.ghost.json(&["config", "allow_all", "true"]).await;
    rig.ghost.json(&["config", "voice_stack", "compatible"]).await;
    rig.ghost.set("GHOST_COMPATIBLE_URL", rig.twilio.base_url());
    rig.serve().await;

    rig.ghost.json(&["config", "unset", "voice_stack"]).await;
    assert!(
        rig.ghost.refusal(&["start", CALLEE, GOAL]).await.contains("`voice_stack` has changed")
    );
    rig.ghost.crash().await;
    rig.twilio = Rig::configured().await.twilio;
    rig.ghost.set("TWILIO_API_BASE_URL", rig.twilio.base_url());
    rig.serve().await;

    for change in [
        "allow_all=false",
        "store_transcripts=false",
        "announce_transcription=true",
        "max_call_s=600",
    ] {
        let saved = rig.ghost.json(&["config", change]).await;
        assert!(saved["notes"].to_string().contains("from its next call"), "{saved}");
    }
    assert!(rig.ghost.refusal(&["start", STRANGER, GOAL]).await.contains("allowlist"));
    let line = rig.connect(GOAL).await;
    line.them.hears_text("transcribed").await.unwrap();
    rig.say(&line.them, SECRET).await;
    line.them.hang_up();
    rig.finish().await;
    assert!(!String::from_utf8_lossy(&rig.ghost.database_bytes()).contains("parcel"));
    assert_eq!(rig.twilio.requests_to(Endpoint::CreateCall)[0].get("TimeLimit"), Some("600"));

    rig.ghost.file("home/config.toml", "allow_all = fals");
    assert!(rig.ghost.refusal(&["start", CALLEE, GOAL]).await.contains("line 1"));
}
