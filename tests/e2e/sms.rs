//! One follow-up SMS, whatever goes wrong.

use ghost_simulator::{Callbacks, Endpoint, Mishap, RestFault, SmsOutcome};
use serde_json::Value;

use crate::support::clock::real_pace;
use crate::support::{CALLEE, Rig, apply, eventually, paused};

async fn call(rig: &Rig) {
    rig.connect("book a table").await.you.hang_up();
    rig.finish().await;
}

async fn sms(rig: &Rig, text: &str) -> Value {
    rig.ghost.run(&["sms", "--json", "--text", text]).await.lines().remove(0)
}

async fn settles_as(rig: &Rig, status: &str) {
    eventually(status, async || (rig.ghost.json(&["status"]).await["sms"] == status).then_some(()))
        .await;
}

fn requests(rig: &Rig) -> usize {
    rig.twilio.requests_to(Endpoint::CreateMessage).len()
}

#[apply(paused!)]
async fn only_the_owner_sends_it_only_to_the_callee_and_only_once() {
    let rig = Rig::new().await;
    call(&rig).await;
    let request = rig.ghost.http().post(rig.ghost.url("/v1/calls/current/sms"));
    let request = request.bearer_auth(rig.ghost.token("agent")).body(r#"{"text":"Hello"}"#);
    assert_eq!(request.send().await.unwrap().status(), 403);
    assert_eq!(sms(&rig, &"x".repeat(1601)).await["ok"], false);

    let (first, second) = tokio::join!(sms(&rig, "Café <8 & 9>"), sms(&rig, "Café <8 & 9>"));
    assert_ne!(first["ok"], second["ok"]);
    settles_as(&rig, "delivered").await;
    let sent = rig.twilio.messages();
    assert_eq!((sent.len(), &*sent[0].to, &*sent[0].body), (1, CALLEE, "Café <8 & 9>"));
}

#[apply(paused!)]
async fn a_send_in_doubt_is_reconciled_or_unknown_and_never_repeated() {
    let mut rig = Rig::new().await;
    rig.twilio.disturb(Callbacks::Message, Mishap::Lose, 1.0);
    call(&rig).await;
    rig.twilio.fail_next(Endpoint::CreateMessage, RestFault::DoneThenDrop);
    assert_eq!(sms(&rig, "One").await["ok"], true);

    call(&rig).await;
    rig.twilio.fail_next(Endpoint::CreateMessage, RestFault::Error { status: 503, code: 20503 });
    assert_eq!(sms(&rig, "Two").await["sms"], "unknown");

    call(&rig).await;
    rig.twilio.fail_next(Endpoint::CreateMessage, RestFault::Hang);
    let pace = real_pace();
    let _sending = rig
        .ghost
        .command(&["sms", "--json", "--text", "Three"])
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    rig.twilio.requested(Endpoint::CreateMessage, 3).await.unwrap();
    drop(pace);
    rig.ghost.crash().await;
    rig.serve().await;
    assert_eq!(sms(&rig, "Three").await["sms"], "unknown");
    assert_eq!(requests(&rig), 3);
}

#[apply(paused!)]
async fn a_refusal_allows_one_corrected_try_and_an_undelivered_one_is_explained() {
    let rig = Rig::new().await;
    rig.twilio.configure(|config| config.sms = SmsOutcome::Undelivered(30034));
    call(&rig).await;
    rig.twilio.fail_next(Endpoint::CreateMessage, RestFault::Error { status: 400, code: 21408 });
    assert_eq!(sms(&rig, "One").await["sms"], "failed");
    sms(&rig, "Two").await;
    settles_as(&rig, "undelivered").await;

    let again = sms(&rig, "Three").await;
    assert!(
        again["sms"] == "undelivered" && again["error"].to_string().contains("10DLC"),
        "{again}"
    );
    assert_eq!(requests(&rig), 2);
}

#[apply(paused!)]
async fn a_chat_is_shown_whom_and_what_and_sends_only_with_yes() {
    let rig = Rig::new().await;
    call(&rig).await;
    let chat = async |text: &str| {
        let message = serde_json::json!({ "kind": "chat", "text": text }).to_string();
        rig.ghost.run_with_input(&["--json", "relay"], message).await.lines().remove(0)
    };
    let shown = chat("sms --text Say --yes to that").await;
    let words = shown["message"].as_str().unwrap();
    assert!(
        words.starts_with("To: +1…0102\n“Say --yes to that”\nNothing has been sent"),
        "{words}"
    );
    assert_eq!(requests(&rig), 0);

    chat(&format!("sms {} --yes --text Thanks", shown["session_id"].as_str().unwrap())).await;
    assert_eq!(rig.twilio.messages()[0].body, "Thanks");
}
