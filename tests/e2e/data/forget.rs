use jiff::SignedDuration;
use serde_json::json;

use super::{Past, database, history, is_on_disk};
use crate::support::clock::real_pace;
use crate::support::{CALLEE, Ghost, Rig, apply, eventually, paused};
use crate::web::WebCall;

/// Whether the full-text index has these three letters in its pages, though marked as deleted.
fn is_indexed(ghost: &Ghost, trigram: &str) -> bool {
    let sql = "SELECT EXISTS (SELECT * FROM search_data WHERE instr(block, CAST(? AS BLOB)))";
    database(ghost).query_row(sql, [trigram], |row| row.get(0)).unwrap()
}

#[apply(paused!)]
async fn a_forgotten_call_is_gone_from_the_disk_and_the_gateway_but_still_counts() {
    let rig = Rig::with(&[("GHOST_DAILY_SESSION_LIMIT", "1")]).await;
    let ghost = &rig.ghost;
    let line = rig.connect("book a table at Quillfeather").await;
    rig.say(&line.them, "We have a table in the garden by the window.").await;
    assert!(ghost.refusal(&["forget", &line.id]).await.contains("not over"));
    assert_eq!(ghost.json(&["forget", "--all"]).await["kept"], json!([line.id]));
    assert_eq!(history(ghost, &["garden"]).await, [line.id.as_str()]);

    ghost.json(&["hangup"]).await;
    let traces = ["Quillfeather", "garden", CALLEE];
    assert!(traces.iter().all(|trace| is_on_disk(ghost, trace)));
    for path in [format!("/v1/calls/{}", line.id), "/v1/calls".to_owned()] {
        let by_agent = ghost.http().delete(ghost.url(&path)).bearer_auth(ghost.token("agent"));
        assert_eq!(by_agent.send().await.unwrap().status(), 403);
    }
    assert_eq!(ghost.json(&["forget", &line.id]).await["forgotten"], 1);

    for trace in traces {
        assert!(!is_on_disk(ghost, trace), "{trace}");
    }
    for command in ["transcript", "export", "forget"] {
        assert!(ghost.refusal(&[command, &line.id]).await.contains("no such call"));
    }
    assert!(ghost.refusal(&["status"]).await.contains("no call yet"));
    let refusal = ghost.refusal(&["start", CALLEE, "again", "--detach"]).await;
    assert!(refusal.contains("daily_session_limit"), "{refusal}");
}

#[apply(paused!)]
async fn the_page_of_a_forgotten_call_no_longer_opens() {
    let mut ghost = Ghost::new();
    ghost.serve().await;
    let mut call = WebCall::connect(&ghost, "book a table").await;
    ghost.json(&["hangup"]).await;
    call.you.closed().await;
    assert_eq!(call.your_tab.join(&ghost).await, 200);

    assert_eq!(ghost.json(&["forget", "--all"]).await["forgotten"], 1);
    assert_eq!(call.your_tab.join(&ghost).await, 404);
    assert!(call.your_tab.connect(&ghost, 0).await.closed().await.messages.is_empty());
    let count = |row: &rusqlite::Row<'_>| row.get::<_, i64>(0);
    assert_eq!(database(&ghost).query_row("SELECT count(*) FROM links", [], count), Ok(0));
}

#[apply(paused!)]
async fn without_store_transcripts_no_spoken_word_reaches_the_disk() {
    let mut rig = Rig::with(&[("GHOST_STORE_TRANSCRIPTS", "false")]).await;
    let line = rig.connect("book a table on Friday, budget $80").await;
    rig.say(&line.you, "My brother would like to sit near the piano.").await;
    rig.say(&line.them, "Unfortunately the garden table costs ninety five dollars.").await;
    rig.ghost.event("hint").await;
    line.them.hang_up();
    let quote = rig.finish().await["evidence"]["amount"]["quote"].clone();
    assert!(quote.as_str().unwrap().contains("garden"), "{quote}");
    let from_memory = rig.ghost.run(&["export"]).await.stdout;

    // A crash leaves the write-ahead log as it was.
    rig.ghost.crash().await;
    assert!(is_on_disk(&rig.ghost, "book a table"));
    for word in ["brother", "piano", "unfortunately", "garden"] {
        assert!(from_memory.to_lowercase().contains(word), "{word} was not heard: {from_memory}");
        assert!(!is_on_disk(&rig.ghost, word), "{word}");
    }
    assert_eq!(rig.ghost.json(&["summary"]).await["summary"]["terms"]["amount"], 95.0);
}

#[tokio::test]
async fn without_a_gateway_forget_erases_a_call_and_what_later_ones_recall_of_it() {
    let ghost = Ghost::new();
    assert_eq!(ghost.json(&["forget", "--all"]).await["forgotten"], 0);
    assert_eq!(ghost.run(&["forget"]).await.code, 2);
    let (first, second, unfinished) = ("bbbbbbbbbb", "cccccccccc", "dddddddddd");
    let with_them =
        |id, hours_ago, goal| Past { far_number: Some(CALLEE), ..Past::new(id, hours_ago, goal) };
    Past { turns: vec!["Quillfeather"; 300], ..with_them(first, 3, "x") }.store(&ghost).await;
    with_them(second, 2, "Marrowgate").store(&ghost).await;
    Past { terms: None, ..Past::new(unfinished, 1, "Thistledown") }.store(&ghost).await;
    let recall = json!({ "seq": 9, "at": 0, "type": "notice", "kind": "last_time", "text": "Quillfeather", "t": 0 });
    let sql = "INSERT INTO events VALUES (?, 9, ?)";
    database(&ghost).execute(sql, [second, &recall.to_string()]).unwrap();

    assert_eq!(history(&ghost, &["quillfeather"]).await, [first]);
    assert!(is_indexed(&ghost, "qui"));

    let reader = database(&ghost);
    reader.execute_batch("BEGIN; SELECT count(*) FROM events;").unwrap();
    assert!(ghost.refusal(&["forget", first]).await.contains("Another program"));
    reader.execute_batch("COMMIT").unwrap();
    ghost.refusal(&["forget", first]).await;
    assert!(!is_on_disk(&ghost, "Quillfeather") && !is_on_disk(&ghost, first));
    drop(reader);
    assert!(!is_indexed(&ghost, "qui"));
    assert_eq!(ghost.json(&["status", second]).await["goal"], "Marrowgate");

    assert!(ghost.refusal(&["forget", unfinished]).await.contains("not over"));
    assert_eq!(ghost.json(&["forget", "--all", "--yes"]).await["forgotten"], 1);
    assert!(!is_on_disk(&ghost, "Marrowgate"));
    assert_eq!(history(&ghost, &[]).await, [unfinished]);
}

#[apply(paused!)]
async fn calls_expire_at_start_up_and_as_they_come_of_age() {
    // A call's age is by the calendar, which is not paused.
    let _pace = real_pace();
    let mut ghost = Ghost::new();
    let (old, ageing, crashed, latest) = ("bbbbbbbbbb", "cccccccccc", "dddddddddd", "ffffffffff");
    Past::new(old, 49, "Quillfeather").store(&ghost).await;
    let age = SignedDuration::from_secs(48 * 3600 - 8);
    Past { age, ..Past::new(ageing, 0, "Marrowgate") }.store(&ghost).await;
    Past { terms: None, ..Past::new(crashed, 2, "taken up again") }.store(&ghost).await;
    Past::new(latest, 1, "the latest").store(&ghost).await;
    ghost.set("GHOST_RETENTION_DAYS", "0");
    assert_eq!(history(&ghost, &[]).await.len(), 4);

    ghost.set("GHOST_RETENTION_DAYS", "2").listen().await;
    assert!(!is_on_disk(&ghost, "Quillfeather"));
    eventually("a call to expire", async || (!is_on_disk(&ghost, "Marrowgate")).then_some(()))
        .await;
    assert_eq!(history(&ghost, &[]).await, [latest, crashed]);

    // The call that was taken up is the only one in memory, but is not the latest.
    ghost.json(&["hangup", crashed]).await;
    assert_eq!(ghost.json(&["status"]).await["session_id"], latest);
    ghost.json(&["forget", latest]).await;
    assert_eq!(ghost.json(&["status"]).await["session_id"], crashed);
}

#[apply(paused!)]
async fn a_password_in_a_goal_is_neither_stored_nor_repeated() {
    let mut ghost = Ghost::new();
    ghost.serve().await;
    let started =
        ghost.json(&["start", "room", "pay my bill, password Juniper42", "--detach"]).await;
    ghost.json(&["hangup"]).await;
    let export = ghost.json(&["export", "--format", "json"]).await;
    for answer in
        [started, export, ghost.json(&["status"]).await, ghost.json(&["history", "bill"]).await]
    {
        let answer = answer.to_string();
        assert!(answer.contains("pay my bill") && !answer.contains("Juniper42"), "{answer}");
    }
    assert!(!is_on_disk(&ghost, "Juniper42"));
}
