//! What travels over the pages' sockets.

use ghost_simulator::{Heard, Sound};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::{Tab, WebCall};
use crate::support::{CALLEE, Ghost, PUBLIC_URL, Rig, apply, paused};

const GOAL: &str = "book a table Friday 8pm, budget $80";
const DISCLOSURE: &str = "This is an AI assistant";

#[tokio::test]
async fn the_other_party_is_sent_only_voices_and_the_state_of_the_call() {
    let mut ghost = Ghost::new();
    ghost.real().await;
    ghost.serve().await;
    let WebCall { your_tab, their_tab, you, them } = WebCall::connect(&ghost, GOAL).await;

    them.say("I am sorry, we only have Saturday.").await;
    assert_eq!(you.nth(1, "turn").await["speaker"], "them");
    // Asked for, because on a busy machine the words can come too late to earn one.
    your_tab.act(&ghost, json!({ "verb": "hint" })).await;
    assert!(you.nth(1, "hint").await["text"].as_str().unwrap().contains("Friday"));
    you.until(|got| got.voice.iter().any(|sample| sample.abs() > 1000)).await;

    // This page does not mute itself during the whisper, so the gateway must.
    assert_eq!(your_tab.act(&ghost, json!({ "verb": "speak" })).await["ok"], true);
    let whisper = you.nth(1, "clip").await;
    them.report_played(&whisper);
    you.play(&[111; 1600]);
    you.report_played(&whisper);
    you.play(&[222; 1600]);
    let heard = them.until(|got| got.voice.contains(&222)).await;
    assert!(!heard.voice.contains(&111) && heard.clips.is_empty());

    let allow = json!({ "verb": "intervene", "allow": true });
    assert_eq!(their_tab.act(&ghost, allow.clone()).await, Value::Null);
    assert_eq!(their_tab.act(&ghost, json!({ "verb": "hint" })).await, Value::Null);
    let say = async |text| your_tab.act(&ghost, json!({ "verb": "say", "text": text })).await;
    assert_eq!(say("Hello.").await["ok"], false);
    assert_eq!(your_tab.act(&ghost, allow).await["ok"], true);
    let discloses = |spoke: Value| spoke["text"].as_str().unwrap().starts_with(DISCLOSURE);

    // The user's page cannot vouch for what they heard.
    say("Hello.").await;
    you.report_played(&you.nth(2, "clip").await);
    you.play(&[333]);
    them.until(|got| got.voice.contains(&333)).await;
    say("Hello again.").await;
    them.report_played(&them.nth(2, "clip").await);
    them.play(&[444; 8]);
    you.until(|got| got.voice.windows(8).any(|run| run == [444; 8])).await;
    say("Goodbye.").await;
    them.report_played(&them.nth(3, "clip").await);
    let spoken = [you.nth(1, "spoke").await, you.nth(2, "spoke").await, you.nth(3, "spoke").await];
    assert_eq!(spoken.map(discloses), [false, true, false]);

    their_tab.act(&ghost, json!({ "verb": "hangup" })).await;
    let (yours, theirs) = (you.closed().await, them.closed().await);
    assert_eq!(yours.all("summary")[0]["summary"]["end_reason"], "they_hung_up");
    assert!(yours.clips[1..] == theirs.clips && theirs.clips.len() == 3);
    assert_eq!(theirs.messages.last(), Some(&json!({ "type": "state", "state": "ended" })));
    for message in &theirs.messages {
        let state = json!({ "type": "state", "state": message["state"] });
        let clip = json!({ "type": "clip", "id": message["id"], "to": "everyone" });
        assert!([state, clip].contains(message), "{message}");
    }
}

#[apply(paused!)]
async fn a_call_outlives_its_sockets_its_gateway_and_its_store() {
    let mut ghost = Ghost::new();
    ghost.serve().await;
    let links = ghost.json(&["start", GOAL, "--detach"]).await["links"].clone();
    let (mut your_tab, mut their_tab) = (Tab::open(&links["you"]), Tab::open(&links["them"]));
    let (first, _them) = tokio::join!(your_tab.enter(&ghost), their_tab.enter(&ghost));
    let cursor = first.nth(2, "state").await["seq"].as_u64().unwrap();

    let second = your_tab.connect(&ghost, cursor).await;
    assert_eq!(first.closed().await.close_code, Some(4001));
    second.send(Message::binary(vec![1, 2, 3]));
    assert!(second.closed().await.all("started").is_empty());
    ghost.json(&["hint"]).await;

    ghost.crash().await;
    ghost.serve().await;
    assert_eq!(Tab::open(&links["you"]).join(&ghost).await, 404);
    let (you, them) = tokio::join!(your_tab.connect(&ghost, cursor), their_tab.enter(&ghost));
    assert_eq!(you.nth(1, "hint").await["id"], 1);
    them.live().await;
    you.play(&[111]);
    them.until(|got| got.voice.contains(&111)).await;
    your_tab.act(&ghost, json!({ "verb": "hangup" })).await;
    assert_ne!(you.nth(1, "summary").await["summary"]["gaps"], json!([]));

    let database = rusqlite::Connection::open(ghost.home().join("ghost.db")).unwrap();
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    let call = WebCall::connect(&ghost, GOAL).await;
    call.them.say("I am sorry, we only have Saturday.").await;
    call.you.nth(1, "turn").await;
    let again = Tab::open(&json!(format!("#{}", call.their_tab.token))).join(&ghost).await;
    assert_eq!(again, 404);
}

#[apply(paused!)]
async fn a_phone_calls_page_has_no_audio_but_a_keypad_and_the_sms() {
    let rig = Rig::new().await;
    let ghost = &rig.ghost;
    let links = ghost.json(&["start", CALLEE, GOAL, "--detach"]).await["links"].clone();
    assert!(links["you"].as_str().unwrap().starts_with(&format!("{PUBLIC_URL}/call#")));
    assert_eq!(links["them"], Value::Null);
    let mut tab = Tab::open(&links["you"]);
    let page = tab.enter(ghost).await;
    rig.accept(&rig.twilio.ringing(crate::support::USER).await.unwrap()).await;
    let them = rig.twilio.ringing(CALLEE).await.unwrap();
    them.answer();
    tokio::try_join!(them.connected(), them.streaming()).unwrap();
    page.live().await;

    for verb in ["hint", "speak"] {
        assert_eq!(tab.act(ghost, json!({ "verb": verb })).await["ok"], true);
    }
    page.nth(1, "spoke").await;
    assert_eq!(tab.act(ghost, json!({ "verb": "press", "digits": "2#" })).await["ok"], true);
    assert_eq!(tab.act(ghost, json!({ "verb": "hangup" })).await["ok"], true);
    let got = page.closed().await;
    assert!(got.voice.is_empty() && got.clips.is_empty() && got.all("summary").len() == 1);

    let sms = json!({ "verb": "sms", "text": "See you on Friday." });
    assert_eq!(tab.act(ghost, sms.clone()).await["ok"], true);
    assert_eq!(tab.act(ghost, sms).await["ok"], false);
    assert_eq!(rig.twilio.messages().len(), 1);
}

#[apply(paused!)]
async fn a_double_tap_or_a_retry_is_done_once() {
    let rig = Rig::new().await;
    let ghost = &rig.ghost;
    let mut tab =
        Tab::open(&ghost.json(&["start", CALLEE, GOAL, "--detach"]).await["links"]["you"]);
    let page = tab.enter(ghost).await;
    let press = json!({ "verb": "press", "digits": "2" });
    let tap = async |action: &Value, tap: &str| {
        let sent = tab.post(ghost, "act", json!({ "action": action, "tap": tap })).send().await;
        sent.unwrap().json::<Value>().await.unwrap()["ok"] == true
    };
    assert!(!tap(&press, "early").await);
    rig.accept(&rig.twilio.ringing(crate::support::USER).await.unwrap()).await;
    let them = rig.twilio.ringing(CALLEE).await.unwrap();
    them.answer();
    tokio::try_join!(them.connected(), them.streaming()).unwrap();
    page.live().await;
    tab.act(ghost, json!({ "verb": "intervene", "allow": true })).await;

    let note = json!({ "verb": "note", "text": "account: 5521" });
    for action in [&note, &json!({ "verb": "say", "text": "Hello." })] {
        assert_eq!(tokio::join!(tap(action, "first"), tap(action, "first")), (true, true));
    }
    page.nth(1, "spoke").await;
    assert_eq!(tokio::join!(tap(&press, "first"), tap(&press, "second")), (true, true));
    tokio::time::sleep(std::time::Duration::from_millis(1100)).await;
    assert!(tap(&note, "first").await);
    assert!(tap(&note, "on purpose").await);
    let is_keys = |heard: &Heard| matches!(heard.sound, Sound::Digits(_));
    them.hears(is_keys).await.unwrap();
    assert_eq!(them.heard().iter().filter(|heard| is_keys(heard)).count(), 1);
    tab.act(ghost, json!({ "verb": "hangup" })).await;
    let got = page.closed().await;
    assert_eq!((got.all("note").len(), got.all("spoke").len()), (2, 1));
}
