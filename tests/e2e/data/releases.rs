//! Databases that another release wrote, and files that none did.

use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use serde_json::Value;

use super::{Past, database, history};
use crate::support::{CALLEE, Ghost, Rig, USER, apply, eventually, paused};
use crate::web::WebCall;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/databases").join(name)
}

/// All that a user can read of each call.
async fn read_out(ghost: &Ghost) -> Value {
    let mut calls = Vec::new();
    for id in history(ghost, &[]).await {
        let export = ghost.run(&["export", &id, "--format", "json"]).await.stdout;
        let mut call: Value = serde_json::from_str(&export).unwrap();
        let status = ghost.json(&["status", &id]).await;
        (call["state"], call["sms"]) = (status["state"].clone(), status["sms"].clone());
        calls.push(call);
    }
    calls.into()
}

/// A later release may add fields, and may change none.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(_), Value::Object(then)) => {
            then.iter().all(|(name, it)| holds(&now[name], it))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

#[apply(paused!)]
async fn the_database_of_every_release_opens_whole() {
    let files = std::fs::read_dir(fixture("")).unwrap().map(|entry| entry.unwrap().path());
    let databases: Vec<_> = files.filter(|path| path.extension() == Some("db".as_ref())).collect();
    assert!(!databases.is_empty());
    for path in databases {
        let mut ghost = Ghost::new();
        ghost.file("home/ghost.db", std::fs::read(&path).unwrap());
        let then: Value =
            serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        let now = read_out(&ghost).await;
        assert!(holds(&now, &then), "{path:?} now reads as {now:#}");

        // A released migration that was edited would leave older databases with another schema.
        let fresh = Ghost::new();
        Past::new("bbbbbbbbbb", 1, "x").store(&fresh).await;
        assert_eq!(columns(&ghost), columns(&fresh));

        ghost.listen().await;
        ghost.json(&["hangup", then[0]["id"].as_str().unwrap()]).await;
        assert_eq!(ghost.json(&["summary"]).await["summary"]["terms"]["amount"], 60.0);
    }
}

fn columns(ghost: &Ghost) -> String {
    let sql = "SELECT group_concat(t.name || '.' || c.name, ' ' ORDER BY t.name, c.name)
               FROM sqlite_schema AS t, pragma_table_info(t.name) AS c";
    database(ghost).query_row(sql, [], |row| row.get(0)).unwrap()
}

#[apply(paused!)]
#[ignore = "writes a fixture; run it once for a release that changes what is stored"]
async fn write_this_releases_database() {
    let mut rig = Rig::configured().await;
    let voice_url = format!("{}/twilio/incoming", crate::support::PUBLIC_URL);
    rig.twilio.configure(|config| config.account.numbers[0].voice_url = voice_url);
    rig.serve().await;

    let line = rig.connect("book a table at Café Zoë on Friday 8pm for 4").await;
    rig.ghost.json(&["note", "name: Moreau"]).await;
    rig.say(&line.them, "I am sorry, we only have Saturday at seven thirty.").await;
    rig.say(&line.you, "Yes, that works for us.").await;
    rig.say(&line.them, "Great, you are booked for Saturday.").await;
    line.them.hang_up();
    rig.finish().await;
    rig.ghost.json(&["sms", "--text", "See you on Saturday."]).await;
    let delivered =
        async || (rig.ghost.json(&["status"]).await["sms"] == "delivered").then_some(());
    eventually("the SMS", delivered).await;

    let (_, you) = rig.ring("move the booking").await;
    rig.accept(&you).await;
    rig.twilio.ringing(CALLEE).await.unwrap().busy();
    rig.finish().await;

    rig.twilio.call_in("+12025550188").unwrap();
    rig.twilio.ringing(USER).await.unwrap().busy();
    rig.finish().await;

    let facts = rig.ghost.file("facts.txt", "account number: 5521 8830\n");
    rig.ghost.json(&["start", "room", "ask about my bill", "--facts", &facts, "--detach"]).await;
    rig.ghost.json(&["hangup"]).await;

    // The last is left unfinished, as by a crash.
    let call = WebCall::connect(&rig.ghost, "refund of at least $90").await;
    call.them.say("I can refund sixty dollars.").await;
    rig.ghost.event("hint").await;
    rig.ghost.crash().await;

    let version = database(&rig.ghost).pragma_query_value(None, "user_version", |row| row.get(0));
    let version: u32 = version.unwrap();
    let name = fixture(&format!("schema-{version}")).display().to_string();
    std::fs::write(format!("{name}.json"), format!("{:#}\n", read_out(&rig.ghost).await)).unwrap();
    std::fs::copy(rig.ghost.home().join("ghost.db"), format!("{name}.db")).unwrap();
}

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused_untouched() {
    let ghost = Ghost::new();
    Past::new("bbbbbbbbbb", 1, "x").store(&ghost).await;
    // As a newer gateway that was killed would leave it: with its last change still in the log.
    let newer = database(&ghost);
    newer.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    newer.pragma_update(None, "user_version", 1000).unwrap();
    drop(newer);

    let before = ghost.database_bytes();
    for command in [&["history"][..], &["status"], &["forget", "--all"], &["serve"]] {
        assert!(ghost.refusal(command).await.contains("Upgrade ghost"), "{command:?}");
        assert!(ghost.database_bytes() == before, "{command:?} changed it");
    }
}

#[tokio::test]
async fn a_damaged_database_is_named_and_left_as_it_is() {
    let ghost = Ghost::new();
    Past::new("bbbbbbbbbb", 1, "x").store(&ghost).await;
    let whole = ghost.database_bytes();
    let overwritten = [&whole[..4096], &vec![0x55; whole.len() - 4096]].concat();
    for damaged in [b"Dear diary,\n".repeat(50), whole[..5000].to_vec(), overwritten] {
        ghost.file("home/ghost.db", &damaged);
        for command in ["history", "serve"] {
            let refusal = ghost.refusal(&[command]).await;
            assert!(refusal.contains("damaged") && refusal.contains("move it aside"), "{refusal}");
        }
        assert!(ghost.database_bytes() == damaged);
    }
}
