//! What the first release let through is taken out when its database is opened.

use rusqlite::params;
use serde_json::{Value, json};

use super::releases::fixture;
use super::{database, history, is_on_disk};
use crate::support::{Ghost, apply, paused};

const ID: &str = "bbbbbbbbbb";

fn events() -> Vec<Value> {
    let turns = [
        "Can I take the card number?",
        "4929 1837",
        "Mm-hmm.",
        "4655 0912",
        "And what is your memorable word?",
        "It is Halcyon.",
        "That is 80 dollars, and your confirmation number is 730 416.",
    ];
    let mut events = vec![
        json!({ "type": "started", "mode": "web", "incoming": false, "voice_stack": "local",
                "goal": "pay my bill, password Juniper42" }),
        json!({ "type": "facts", "text": "passport: X7712093\naccount number: 5521 8830" }),
        json!({ "type": "note", "text": "my memorable word is Halcyon" }),
    ];
    events.extend(turns.iter().zip(0..).map(|(text, index)| {
        let speaker = if index % 2 == 0 { "them" } else { "you" };
        json!({ "type": "turn", "index": index, "speaker": speaker, "text": text, "t": f64::from(index) })
    }));
    events.extend([
        json!({ "type": "corrected", "index": 3, "text": "4655 0913" }),
        json!({ "type": "hint", "id": 1, "text": "passport → X7712093", "cue": "Say Juniper42",
                "t": 4.0, "kind": "fact", "warning": false, "turn": 4 }),
        json!({ "type": "ended", "reason": "hangup", "message": "You ended the call." }),
        json!({ "type": "summary", "summary": {
            "outcome": "agreed", "agreed": "Agreed: $80, 49291837.",
            "terms": { "amount": 80.0, "currency": "USD", "reference": "49291837" },
            "evidence": { "reference": { "quote": "4929 18…", "speaker": "you", "t": 1.0 } },
            "open_questions": [], "gaps": [], "duration_s": 60.0, "end_reason": "hangup",
            "action_items": ["Keep the reference 49291837.", "They promised to follow up: check that they do."],
            "follow_up_sms": "Confirming our call: $80. Reference 49291837.",
        }}),
    ]);
    events
}

#[apply(paused!)]
async fn an_upgrade_takes_secrets_out_to_the_last_byte_and_keeps_the_rest() {
    let mut ghost = Ghost::new();
    ghost.file("home/ghost.db", std::fs::read(fixture("schema-1.db")).unwrap());
    // Left in the write-ahead log, as by a gateway that was killed.
    let old = database(&ghost);
    old.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    old.execute("INSERT INTO calls VALUES (?, 1, 0, NULL, 1)", [ID]).unwrap();
    for (mut event, seq) in events().into_iter().zip(1..) {
        (event["seq"], event["at"]) = (json!(seq), json!(0.0));
        old.execute("INSERT INTO events VALUES (?, ?, ?)", params![ID, seq, event.to_string()])
            .unwrap();
    }
    drop(old);
    let secrets = ["Juniper42", "X7712093", "Halcyon", "4929 18", "49291837", "4655 09"];
    assert!(secrets.iter().all(|secret| is_on_disk(&ghost, secret)));

    // A gateway keeps the database open, so no closing tidies up after it.
    ghost.listen().await;
    for secret in secrets {
        assert!(!is_on_disk(&ghost, secret), "{secret}");
    }
    for kept in ["pay my bill", "passport", "5521 8830", "Mm-hmm", "730 416"] {
        assert!(is_on_disk(&ghost, kept), "{kept}");
    }
    let terms = &ghost.json(&["summary", ID]).await["summary"]["terms"];
    assert_eq!((&terms["amount"], &terms["reference"]), (&json!(80.0), &Value::Null));
    assert_eq!(history(&ghost, &["confirmation", "730"]).await, [ID]);
    assert_eq!(history(&ghost, &["zoe"]).await.len(), 1);
    assert_eq!(ghost.json(&["todo"]).await["commitments"][0]["session_id"], ID);
}
