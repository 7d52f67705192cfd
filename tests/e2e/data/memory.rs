//! Contacts, saved facts, commitments, corrections and comparisons.

use serde_json::{Value, json};

use super::{Past, database, history, is_on_disk};
use crate::support::{CALLEE, Ghost, PUBLIC_URL, Rig, USER, apply, paused};

const GYM: &str = "bbbbbbbbbb";

/// A cancellation, on which they promised a refund that is overdue.
fn gym() -> Past {
    let commitment = |who, text, due: Option<&str>| json!({ "who": who, "text": text, "due": due, "turn": 0, "quote": "the Quillfeather way" });
    let terms = json!({ "amount": 80.0, "currency": "USD", "date": "2027-03-05", "reference": "AB123", "contact": "Dana" });
    let summary = json!({
        "agreed": "Agreed: cancelled, ends Friday 5 Mar, $80.",
        "follow_up_sms": "Hi Dana. Confirming our call: cancelled, ends Friday 5 Mar, $80. Reference AB123.",
        "evidence": { "amount": { "quote": "That is eighty dollars", "speaker": "them", "t": 1.0 } },
        "figures": [{ "label": "last bill", "amount": 80.0, "currency": "USD", "per": null, "status": "agreed", "turn": 0, "quote": "" }],
        "commitments": [
            commitment("you", "Hand in the key", None),
            commitment("them", "I'll email you", Some("2099-01-01")),
            commitment("them", "We'll refund the deposit", Some("2020-01-01")),
        ],
    });
    Past { far_number: Some(CALLEE), terms: Some(terms), summary, ..Past::new(GYM, 48, "cancel") }
}

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

async fn todo(ghost: &Ghost, name: &str) -> Value {
    column(&ghost.json(&["todo"]).await["commitments"], name)
}

async fn chat(ghost: &Ghost, text: &str) -> String {
    let message = json!({ "kind": "chat", "text": text }).to_string();
    let reply = ghost.run_with_input(&["--json", "relay"], message).await.lines().remove(0);
    reply["message"].as_str().or(reply["error"].as_str()).unwrap().to_owned()
}

#[apply(paused!)]
async fn a_contact_is_dialled_by_name_once_allowed_with_its_facts_and_what_it_promised() {
    let mut rig = Rig::configured().await;
    let overridden = rig.ghost.refusal(&["contact", "add", "vet", "+12025550111", "--allow"]).await;
    assert!(overridden.contains("GHOST_ALLOWLIST"), "{overridden}");
    rig.ghost = Ghost::new();
    (rig.ghost.set("TWILIO_ACCOUNT_SID", &rig.twilio.account_sid()))
        .set("TWILIO_AUTH_TOKEN", &rig.twilio.auth_token())
        .set("TWILIO_FROM_NUMBER", &rig.twilio.number())
        .set("TWILIO_API_BASE_URL", rig.twilio.base_url())
        .set("PUBLIC_BASE_URL", PUBLIC_URL)
        .set("GHOST_USER_NUMBER", USER);
    gym().store(&rig.ghost).await;
    let ghost = &rig.ghost;
    let saved = ghost.json(&["contact", "add", "Zoë's", "Gym", "+1", "202", "555", "0102"]).await;
    assert_eq!(saved["contact"]["allowed"], false);
    let start = ["start", "zoe's", "GYM", "chase my refund", "--detach"];
    assert!(ghost.refusal(&start).await.contains("allowlist"));
    assert!(ghost.refusal(&["contact", "add", "police", "911"]).await.contains("mergency"));

    ghost.json(&["contact", "add", "Zoë's Gym", CALLEE, "--allow"]).await;
    rig.serve().await;
    let ghost = &rig.ghost;
    ghost.json(&["contact", "add", "bank", "+12025550176", "--email", "a@bank.example"]).await;
    let moved = ghost.json(&["contact", "add", "Bank", "+12025550177", "--email", ""]).await;
    assert!(moved["replaced"].to_string().contains("76") && moved["contact"]["email"].is_null());
    ghost.json(&["fact", "add", "name: Moreau"]).await;
    ghost.json(&["fact", "add", "member number", "1111"]).await;
    ghost.json(&["fact", "add", "member number: 5521", "--contact", "zoe's gym"]).await;
    ghost.json(&["fact", "add", "branch: Marrowgate", "--contact", "bank"]).await;
    for secret in ["password: Juniper42", "visa: 4111 1111 1111 1111"] {
        assert!(ghost.refusal(&["fact", "add", secret]).await.contains("does not save"));
    }
    assert!(!is_on_disk(ghost, "Juniper42"));

    let started = ghost.json(&start).await;
    assert_eq!((&started["mode"], &started["goal"]), (&json!("twilio"), &json!("chase my refund")));
    assert_eq!(
        ghost.event("notice").await["text"].as_str().unwrap().split_once(", ").unwrap().1,
        "Dana): Agreed: cancelled, ends Friday 5 Mar, $80. They promised: I'll email you (by 1 Jan); \
         We'll refund the deposit (by 1 Jan). Reference AB123."
    );
    let sql =
        "SELECT group_concat(record ->> 'text') FROM events WHERE record ->> 'type' = 'facts'";
    let given = || database(ghost).query_row(sql, [], |row| row.get::<_, String>(0)).unwrap();
    assert_eq!(given(), "name: Moreau\nmember number: 5521");
    ghost.json(&["hangup"]).await;

    let timeline = ghost.json(&["contact", "zoe's gym"]).await;
    assert_eq!(column(&timeline["calls"], "session_id"), json!([started["session_id"], GYM]));
    assert_eq!(column(&ghost.json(&["history"]).await["calls"], "callee_label")[1], "Zoë's Gym");
    assert_eq!(column(&timeline["facts"], "value"), json!(["5521"]));
    ghost.json(&["forget", GYM]).await;
    assert!(!is_on_disk(ghost, "deposit") && !is_on_disk(ghost, "AB123"));
    ghost.json(&["contact", "remove", "bank"]).await;
    assert!(!is_on_disk(ghost, "Marrowgate"));

    // A goal in quotes is never taken for a name.
    let quoted = ghost.json(&["start", "zoe's gym is too dear", "--detach"]).await;
    assert_eq!(quoted["mode"], "web");
    let by_agent =
        ghost.http().get(ghost.url("/v1/memory/facts")).bearer_auth(ghost.token("agent"));
    assert_eq!(by_agent.send().await.unwrap().status(), 403);
}

#[apply(paused!)]
async fn a_caller_is_given_no_saved_fact_even_from_a_contacts_number() {
    let mut rig = Rig::configured().await;
    let voice_url = format!("{PUBLIC_URL}/twilio/incoming");
    rig.twilio.configure(|config| config.account.numbers[0].voice_url = voice_url);
    rig.serve().await;
    rig.ghost.json(&["contact", "add", "gym", CALLEE]).await;
    rig.ghost.json(&["fact", "add", "name: Moreau"]).await;
    rig.ghost.json(&["fact", "add", "member number: 5521", "--contact", "gym"]).await;
    rig.twilio.call_in(CALLEE).unwrap();
    rig.twilio.ringing(USER).await.unwrap().busy();
    rig.finish().await;
    let sql = "SELECT count(*) FROM events WHERE record ->> 'type' = 'facts'";
    assert_eq!(database(&rig.ghost).query_row(sql, [], |row| row.get(0)), Ok(0));
}

#[tokio::test]
async fn address_books_are_imported_as_phones_and_spreadsheets_save_them() {
    let android = "BEGIN:VCARD\r\nVERSION:2.1\r\nN:;;;;\r\n\
        FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=5A=6F=C3=\r\n=AB=20=4C=69\r\n\
        TEL;WORK;FAX:202-555-0111\r\nTEL;CELL:202-555-0102\r\nEND:VCARD\r\n";
    let iphone = "BEGIN:VCARD\nVERSION:3.0\nN:Li;Zo\n ë;;;\nitem1.TEL;type=HOME:(202) 555-0111\n\
        item2.TEL;type=CELL;type=pref:+1 (202) 555-0102\nPHOTO;ENCODING=b:AAAA\n BBBB\nEND:VCARD\n";
    let modern =
        "BEGIN:VCARD\nVERSION:4.0\nFN:Zoë Li\nTEL;VALUE=uri:tel:+1-202-555-0102\nEND:VCARD";
    let google = "First Name,Last Name,Phonetic First Name,Phone 1 - Label,Phone 1 - Value\n\
        Zoë,Li,Zoh,Mobile,+1 202-555-0102 ::: +1 202-555-0111\n";
    let outlook = "First Name,Last Name,Business Fax,Business Phone,Mobile Phone\n\
        Zoë,Li,2025550112,2025550111,2025550102\n";
    let spreadsheet = "\u{feff}My numbers;\r\n;\r\nTelephone;Name\r\n'2025550102;\"Zoë Li\"\r\n";
    for file in [android, iphone, modern, google, outlook, spreadsheet, "Zoë Li\t202 555 0102"] {
        let mut ghost = Ghost::new();
        ghost.set("GHOST_REGION", "US");
        ghost.json(&["contact", "import", &ghost.file("contacts", file)]).await;
        let expected =
            json!([{ "name": "Zoë Li", "number": "+1…0102", "email": null, "allowed": false }]);
        assert_eq!(ghost.json(&["contact"]).await["contacts"], expected, "{file}");
    }

    let ghost = Ghost::new();
    ghost.json(&["contact", "add", "gym", CALLEE]).await;
    let rows = "name,phone\nGym,+12025550111\nPolice,911\nNobody,\nVet,+12025550112\n";
    let imported = ghost.json(&["contact", "import", &ghost.file("mixed.csv", rows)]).await;
    assert_eq!(imported["imported"], 1);
    assert_eq!(imported["skipped"][0], "Line 2 Gym: That name is saved with another number.");
    assert_eq!(imported["skipped"].as_array().unwrap().len(), 3);
    let refusal = ghost.refusal(&["contact", "import", &ghost.file("diary", "Dear diary")]).await;
    assert!(refusal.contains("name,phone"), "{refusal}");
}

#[apply(paused!)]
async fn commitments_are_listed_by_date_raised_once_and_forgotten_with_their_call() {
    let mut ghost = Ghost::new();
    gym().store(&ghost).await;
    ghost.json(&["contact", "add", "gym", CALLEE]).await;
    assert_eq!(history(&ghost, &["Gym"]).await, [GYM]);
    assert_eq!(todo(&ghost, "due").await, json!(["2020-01-01", "2099-01-01", null]));
    let overdue = &ghost.json(&["todo"]).await["commitments"][0];
    assert_eq!(
        (&overdue["overdue"], &overdue["chase"]["callee_number"]),
        (&json!(true), &json!("gym"))
    );
    for calendar in [&["todo", "--ics"][..], &["export", "--format", "ics"]] {
        let calendar = ghost.run(calendar).await.stdout;
        assert_eq!(calendar.matches("BEGIN:VALARM\r\n").count(), 2, "{calendar}");
        assert!(calendar.contains("SUMMARY:gym promised: We'll refund the deposit\r\n"));
    }

    ghost.listen().await;
    assert!(chat(&ghost, "status").await.contains("start 'gym' 'chase what they promised: We’ll"));
    assert!(!chat(&ghost, "status").await.contains("deposit"));
    let raise = async || {
        let request =
            ghost.http().post(ghost.url("/v1/memory/raise")).bearer_auth(ghost.token("owner"));
        let answer: Value = request.send().await.unwrap().json().await.unwrap();
        column(&answer["commitments"], "id")
    };
    assert_eq!((raise().await, raise().await), (json!([overdue["id"]]), json!([])));

    assert!(chat(&ghost, &format!("Todo Done {}", overdue["id"])).await.starts_with("Done"));
    // Dropping an earlier one must not open it again, nor close another.
    ghost.json(&["correct", "commitment", "1", "none"]).await;
    ghost.json(&["correct", "due", "1", "2021-02-03"]).await;
    assert_eq!(todo(&ghost, "text").await, json!(["I'll email you"]));
    assert_eq!(raise().await.as_array().unwrap().len(), 1);

    ghost.json(&["forget", "--all"]).await;
    assert_eq!(todo(&ghost, "id").await, json!([]));
    assert!(!is_on_disk(&ghost, "Quillfeather"));
    assert!(chat(&ghost, "contact").await.contains("gym"));
}

#[tokio::test]
async fn a_correction_reaches_the_draft_the_exports_and_search_and_keeps_the_original() {
    let ghost = Ghost::new();
    gym().store(&ghost).await;
    for (words, cause) in [
        (&["amount", "1,5"][..], "1,250"),
        (&["amount", "80"], "already"),
        (&["date", "03/05/27"], "2027-03-05"),
        (&["colour", "red"], "Name what"),
        (&["due", "9", "2027-01-01"], "lists 3"),
        (&["reference", "4111 1111 1111 1111"], "card numbers"),
    ] {
        let refusal = ghost.refusal(&[&["correct"], words].concat()).await;
        assert!(refusal.contains(cause), "{words:?}: {refusal}");
    }
    ghost.json(&["correct", "amount", "$18.50"]).await;
    ghost.json(&["correct", GYM, "date", "2027-03-15"]).await;
    ghost.json(&["correct", "reference", "XY789", "--call", GYM]).await;

    let answer = ghost.json(&["summary"]).await;
    assert_eq!(answer["summary"]["agreed"], "Agreed: cancelled, ends Monday 15 Mar, $18.50.");
    assert_eq!(answer["summary"]["figures"][0]["amount"], 18.5);
    assert_eq!(
        answer["corrections"][0],
        json!({ "what": "amount", "was": "80 USD", "now": "18.50 USD", "quote": "That is eighty dollars" })
    );
    let draft = ghost.json(&["draft"]).await;
    assert_eq!(
        draft["text"],
        "Hi Dana. Confirming our call: cancelled, ends Monday 15 Mar, $18.50. Reference XY789."
    );
    let draft = ghost.json(&["draft", "--text", "1+1 & é?"]).await;
    assert_eq!(draft["sms_link"], format!("sms:{CALLEE}?body=1%2B1%20%26%20%C3%A9%3F"));
    assert!(ghost.run(&["export", "--format", "ics"]).await.stdout.contains("DATE:20270315"));
    assert!(ghost.run(&["export"]).await.stdout.contains("it was 80 USD, from “That is eighty"));
    assert_eq!(history(&ghost, &["xy789"]).await, [GYM]);

    let summary = &ghost.json(&["correct", "outcome", "not", "agreed"]).await["summary"];
    assert_eq!(summary["agreed"], "Nothing was agreed. Their last offer: Mon 15 Mar, 18.50 USD.");
    assert_eq!(
        (&summary["follow_up_sms"], &summary["figures"][0]["status"]),
        (&Value::Null, &json!("offered"))
    );
    ghost.json(&["forget", GYM]).await;
    assert!(!is_on_disk(&ghost, "XY789"));
}

#[tokio::test]
async fn a_doubtful_term_joins_the_sms_once_it_is_confirmed_or_corrected() {
    let (ghost, mut past) = (Ghost::new(), gym());
    past.summary["doubtful"] = json!(["amount", "date", "reference"]);
    past.summary["figures"][0]["doubtful"] = true.into();
    past.summary["follow_up_sms"] = "Hi Dana. Confirming our call: cancelled.".into();
    past.store(&ghost).await;
    let text = ghost.run(&["summary"]).await.stdout;
    assert_eq!(text.matches("(unconfirmed)").count(), 4, "{text}");
    assert!(ghost.run(&["export", "--format", "ics"]).await.stdout.contains("TENTATIVE"));

    let summary = ghost.json(&["correct", "amount", "80"]).await["summary"].take();
    let sms = summary["follow_up_sms"].as_str().unwrap();
    assert!(sms.contains("80") && !sms.contains("AB123") && !sms.contains("Mar"), "{sms}");
    assert_eq!(summary["figures"][0]["doubtful"], false);
    assert_eq!(summary["evidence"]["amount"]["quote"], "That is eighty dollars");
    assert!(ghost.refusal(&["correct", "amount", "80"]).await.contains("already"));

    let summary = ghost.json(&["correct", "reference", "AB128"]).await["summary"].take();
    assert!(summary["follow_up_sms"].as_str().unwrap().contains("AB128"));
    assert_eq!(summary["doubtful"], json!(["date"]));
}

#[tokio::test]
async fn a_doubtful_date_is_marked_in_the_list_and_the_calendar_until_it_is_confirmed() {
    let (ghost, mut past) = (Ghost::new(), gym());
    past.summary["commitments"][1]["doubtful"] = true.into();
    past.store(&ghost).await;
    let overdue = todo(&ghost, "id").await[0].to_string();
    ghost.json(&["todo", "done", &overdue]).await;
    // As the schema before this one had them.
    let downgrade = "ALTER TABLE commitments DROP COLUMN is_doubtful; PRAGMA user_version = 2";
    super::database(&ghost).execute_batch(downgrade).unwrap();

    assert_eq!(todo(&ghost, "doubtful").await, json!([true, false]));
    assert!(ghost.run(&["todo"]).await.stdout.contains("2099-01-01 (unconfirmed)"));
    assert!(ghost.run(&["todo", "--ics"]).await.stdout.contains("SUMMARY:Date not confirmed."));
    ghost.json(&["correct", "due", "2", "2099-01-01"]).await;
    assert_eq!(todo(&ghost, "doubtful").await, json!([false, false]));
}

#[tokio::test]
async fn quotes_are_compared_by_figure_and_by_answer() {
    let ghost = Ghost::new();
    let quote = |id, price: f64, answer: Option<&str>| {
        let status = if answer.is_some() { "met" } else { "open" };
        let summary = json!({
            "outcome": "unclear",
            "figures": [{ "label": "call-out", "amount": price, "currency": "GBP", "per": "hour", "status": "offered", "turn": 0, "quote": "" }],
            "agenda": [{ "kind": "ask", "text": "is there a warranty", "status": status, "turn": null, "quote": answer }],
        });
        Past { turns: vec!["Hello"], summary, ..Past::new(id, 1, "a quote") }
    };
    quote("bbbbbbbbbb", 60.0, Some("Two years")).store(&ghost).await;
    assert!(ghost.refusal(&["compare"]).await.contains("two calls"));
    quote("cccccccccc", 72.5, None).store(&ghost).await;
    assert_eq!(
        ghost.json(&["compare"]).await["rows"],
        json!([
            { "label": "outcome", "cells": ["unclear", "unclear"] },
            { "label": "call-out", "cells": ["60 GBP per hour (offered)", "72.50 GBP per hour (offered)"] },
            { "label": "is there a warranty", "cells": ["“Two years”", "not answered"] },
        ])
    );
    let table = ghost.run(&["compare", "cccccccccc", "bbbbbbbbbb"]).await.stdout;
    assert!(
        table.ends_with("is there a warranty      not answered             “Two years”\n"),
        "{table}"
    );
}
