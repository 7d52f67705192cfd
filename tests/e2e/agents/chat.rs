//! `/ghost`, and the ticker.

use ghost_simulator::Via;
use serde_json::{Value, json};

use super::{assert_says, chat, pick_up, relay, words};
use crate::support::{CALLEE, Ghost, PUBLIC_URL, Rig, apply, paused};

async fn ticker(ghost: &Ghost, id: &str, cursor: &Value) -> Value {
    relay(ghost, json!({ "kind": "ticker", "session_id": id, "cursor": cursor }), "").await
}

#[tokio::test]
async fn mistakes_are_answered_without_starting_a_gateway() {
    let rig = Rig::configured().await;
    for (text, ok, part) in [
        ("", true, "/ghost start"),
        ("  HELP ", true, "/ghost start"),
        ("speak --help", true, "Whisper a hint"),
        ("number +12025550102", true, "may be dialled"),
        ("strat a call", false, "no such command"),
        ("serve", false, "needs a terminal"),
        ("start", false, "goal is empty"),
        ("start +12025550199 book a table", false, "allowlist"),
        ("start book a table --facts me.txt", false, "/ghost note"),
        ("Status.", false, "no call yet"),
        ("hangup", false, "no call yet"),
        ("log many", false, "many"),
        ("sms thanks for that", false, "--text"),
    ] {
        let mut reply = chat(&rig.ghost, text).await;
        reply["message"] = words(&reply).to_lowercase().into();
        assert_says(&reply, ok, &part.to_lowercase());
    }
    assert_eq!(rig.ghost.address(), None);
}

#[apply(paused!)]
async fn a_call_is_run_from_a_chat_with_its_text_kept_whole() {
    let mut rig = Rig::new().await;
    let goal = "book O'Brien's \"big\" table Friday 8pm --  budget $80 @everyone";
    let started = chat(&rig.ghost, &format!("START {CALLEE} “{goal}”")).await;
    assert_eq!((&started["goal"], &started["follow"]), (&json!(goal), &json!(true)), "{started}");
    assert!(!words(&started).contains("@everyone"));
    let line = pick_up(&rig).await;

    let connected = ticker(&rig.ghost, &line.id, &json!(0)).await;
    assert!(connected["ticker"].as_str().unwrap().contains("Connected"), "{connected}");
    let (hinted, ()) = tokio::join!(
        async {
            rig.ghost.event("hint").await;
            ticker(&rig.ghost, &line.id, &connected["cursor"]).await
        },
        rig.say(&line.them, "I am sorry, we only have Saturday."),
    );
    assert!(hinted["ticker"].as_str().unwrap().contains("Saturday"), "{hinted}");
    assert_eq!(hinted["summary"], Value::Null);

    assert_says(&chat(&rig.ghost, "note -20% was their last offer").await, true, "Noted");
    assert_says(&chat(&rig.ghost, "say hello").await, false, "intervene allow");
    assert_eq!(chat(&rig.ghost, "Intervene ALLOW").await["intervene"], true);
    let say = format!("say --call {} -- it's $80, isn't it?", line.id);
    assert_says(&chat(&rig.ghost, &say).await, true, "will say");
    line.them.hears_via(Via::ConferenceAnnouncement).await.unwrap();
    let spoke = rig.ghost.events_until(|event| event["to"] == "everyone").await.pop().unwrap();
    assert!(spoke["text"].as_str().unwrap().ends_with("-- it's $80, isn't it?"), "{spoke}");

    let from_terminal = relay(&rig.ghost, json!({ "kind": "chat", "text": "follow" }), "").await;
    assert_says(&from_terminal, true, "`ghost follow`");

    assert_says(&chat(&rig.ghost, "link").await, true, PUBLIC_URL);
    let in_group = json!({ "kind": "chat", "text": "link", "in_group": true });
    assert_says(&relay(&rig.ghost, in_group, "").await, false, "private chat");

    rig.ghost.crash().await;
    let gone = ticker(&rig.ghost, &line.id, &hinted["cursor"]).await;
    assert!(gone["ticker"].as_str().unwrap().contains("gateway has gone"), "{gone}");
    assert_says(&chat(&rig.ghost, "hangup").await, true, "Hung up");
    tokio::try_join!(line.you.ended(), line.them.ended()).unwrap();
    let ended = ticker(&rig.ghost, &line.id, &hinted["cursor"]).await;
    assert!(ended["summary"].as_str().unwrap().starts_with("Summary"), "{ended}");
    assert_says(&chat(&rig.ghost, "hint").await, false, "has ended");
}
