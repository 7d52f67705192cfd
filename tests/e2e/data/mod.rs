//! The user's stored calls: finding them, taking them away, and erasing them.

mod api;
mod devices;
mod export;
mod forget;
#[cfg(target_os = "linux")]
mod full_disk;
mod memory;
mod releases;
mod upgrade;

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::support::{Ghost, bytes_of};

/// A call to put straight into the store, for what a spoken call cannot be made to hold.
struct Past {
    id: &'static str,
    age: SignedDuration,
    far_number: Option<&'static str>,
    goal: &'static str,
    turns: Vec<&'static str>,
    /// Of its summary. A call without one is unfinished.
    terms: Option<Value>,
    /// The summary's other fields, where they matter.
    summary: Value,
}

impl Past {
    fn new(id: &'static str, hours_ago: i64, goal: &'static str) -> Self {
        let age = SignedDuration::from_hours(hours_ago);
        Self {
            id,
            age,
            far_number: None,
            goal,
            turns: Vec::new(),
            terms: Some(json!({})),
            summary: json!({}),
        }
    }

    async fn store(self, ghost: &Ghost) {
        if !ghost.home().join("ghost.db").exists() {
            ghost.file("home/ghost.db", "");
            ghost.json(&["history"]).await;
        }
        let opening = json!({
            "type": "started", "mode": "web", "goal": self.goal, "incoming": false, "voice_stack": "local",
        });
        let mut events = vec![opening];
        events.extend(self.turns.iter().zip(0..).map(|(text, index)| {
            json!({ "type": "turn", "index": index, "speaker": "them", "text": text, "t": 3599.5 * f64::from(index) })
        }));
        if let Some(terms) = &self.terms {
            events.push(
                json!({ "type": "ended", "reason": "hangup", "message": "You ended the call." }),
            );
            let mut summary = json!({
                "outcome": "agreed", "agreed": "Agreed.", "terms": terms, "evidence": {}, "open_questions": [],
                "action_items": [], "gaps": [], "duration_s": 60.0, "end_reason": "hangup",
            });
            summary.as_object_mut().unwrap().extend(self.summary.as_object().unwrap().clone());
            events.push(json!({ "type": "summary", "summary": summary }));
        }
        let started_at = Timestamp::now().checked_sub(self.age).unwrap().as_millisecond();
        let database = database(ghost);
        let call = params![self.id, started_at, self.far_number, self.terms.is_some()];
        let sql = "INSERT INTO calls (id, started_at, incoming, far_number, complete) VALUES (?, ?, 0, ?, ?)";
        database.execute(sql, call).unwrap();
        for (mut event, seq) in events.into_iter().zip(1..) {
            (event["seq"], event["at"]) = (json!(seq), json!(0.0));
            let event = params![self.id, seq, event.to_string()];
            database.execute("INSERT INTO events VALUES (?, ?, ?)", event).unwrap();
        }
    }
}

fn database(ghost: &Ghost) -> Connection {
    Connection::open(ghost.home().join("ghost.db")).unwrap()
}

async fn history(ghost: &Ghost, search: &[&str]) -> Vec<String> {
    let reply = ghost.json(&[&["history"], search].concat()).await;
    let calls = reply["calls"].as_array().unwrap().iter();
    calls.map(|call| call["session_id"].as_str().unwrap().to_owned()).collect()
}

/// Whether any file in the home, or the gateway's log, holds these bytes in any letter case.
fn is_on_disk(ghost: &Ghost, text: &str) -> bool {
    fn contents(path: &Path) -> String {
        match std::fs::read_dir(path) {
            Ok(folder) => folder.map(|entry| contents(&entry.unwrap().path())).collect(),
            Err(_) => String::from_utf8_lossy(&bytes_of(path)).into(),
        }
    }
    (contents(&ghost.home()) + &ghost.log()).to_lowercase().contains(&text.to_lowercase())
}

#[tokio::test]
async fn history_lists_the_newest_first_and_finds_calls_by_what_they_hold() {
    let ghost = Ghost::new();
    assert!(history(&ghost, &[]).await.is_empty());
    let (table, refund, damaged) = ("bbbbbbbbbb", "cccccccccc", "dddddddddd");
    Past::new(damaged, 3, "lost").store(&ghost).await;
    Past { far_number: Some("+442079460000"), ..Past::new(table, 2, "table at Café Zoë") }
        .store(&ghost)
        .await;
    let turns = vec!["This is Dana. Здравствуйте", "I’ll refund 100%"];
    Past { turns, ..Past::new(refund, 1, "money \u{1b}[31mback") }.store(&ghost).await;
    database(&ghost)
        .execute("UPDATE events SET record = '{' WHERE call_id = ?", [damaged])
        .unwrap();

    for (search, expected) in [
        (&[][..], &[refund, table, damaged][..]),
        (&["--limit", "1"], &[refund]),
        (&["CAFÉ"], &[table]),
        (&["cafe", "zoe"], &[table]),
        (&["dana", "money"], &[refund]),
        (&["dana", "table"], &[]),
        (&["здравствуйте", "I'll"], &[refund]),
        (&["efun", "a \"b\" OR c*"], &[]),
        (&["efun"], &[refund]),
        (&["%"], &[refund]),
        (&["' OR 1=1; _"], &[]),
        (&["020 7946 0000"], &[table]),
    ] {
        assert_eq!(history(&ghost, search).await, expected, "{search:?}");
    }
    let listed = ghost.run(&["history"]).await.stdout;
    assert!(listed.lines().count() == 3 && !listed.contains('\u{1b}'), "{listed}");
}

#[tokio::test]
async fn the_latest_call_is_the_last_one_made_though_the_clock_stepped_back() {
    let ghost = Ghost::new();
    let (first, second) = ("cccccccccc", "bbbbbbbbbb");
    Past::new(first, 1, "before the step").store(&ghost).await;
    Past::new(second, 5, "after it").store(&ghost).await;
    Past::new("dddddddddd", 3, "forgotten").store(&ghost).await;
    ghost.json(&["forget", "dddddddddd"]).await;
    assert_eq!(ghost.json(&["status"]).await["session_id"], second);
    assert_eq!(history(&ghost, &[]).await, [second, first]);
}

#[tokio::test]
async fn a_transcript_reads_in_the_order_spoken_and_its_json_in_the_order_heard() {
    let ghost = Ghost::new();
    Past { turns: vec!["Second", "First"], ..Past::new("bbbbbbbbbb", 1, "x") }.store(&ghost).await;
    let sql = "UPDATE events SET record = json_set(record, '$.t', 4000.0) WHERE seq = 2";
    database(&ghost).execute(sql, []).unwrap();
    let text = ghost.run(&["transcript"]).await.stdout;
    assert!(text.find("First").unwrap() < text.find("Second").unwrap(), "{text}");
    assert_eq!(ghost.json(&["transcript"]).await["turns"][0]["text"], "Second");
}

#[tokio::test]
async fn completions_are_written_for_each_shell() {
    let ghost = Ghost::new();
    for shell in ["bash", "zsh", "Fish", "powershell"] {
        let ran = ghost.run(&["completions", shell]).await;
        assert!(ran.code == 0 && ran.stdout.contains("forget"), "{shell}: {ran:?}");
    }
    assert_eq!(ghost.run(&["completions", "cmd"]).await.code, 2);
}

#[cfg(unix)]
#[tokio::test]
async fn hangup_waits_for_a_slow_gateway_when_there_is_no_phone_leg_to_end() {
    let mut ghost = Ghost::new();
    crate::stacks::use_fake_voice(&mut ghost).await.serve().await;
    ghost.json(&["start", "room", "ask about my bill", "--detach"]).await;
    let pid = ghost.pid();
    let signal = |name: &str| {
        let script = format!("kill -{name} {pid}");
        assert!(std::process::Command::new("sh").args(["-c", &script]).status().unwrap().success());
    };
    signal("STOP");
    let resume = async {
        tokio::time::sleep(std::time::Duration::from_secs(3)).await;
        signal("CONT");
    };
    let (hung_up, ()) = tokio::join!(ghost.json(&["hangup"]), resume);
    assert_eq!(hung_up["end_reason"], "hangup");
}
