use serde_json::{Value, json};

use super::{Past, database};
use crate::support::{Ghost, apply, paused};

const MARKUP: &str = "<b>x</b> & [a](b) *c* -->\n\n# d\r\nEND:VEVENT";

async fn export(ghost: &Ghost, args: &[&str]) -> String {
    let ran = ghost.run(&[&["export"], args].concat()).await;
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

#[tokio::test]
async fn what_people_said_stays_text_in_every_format() {
    let ghost = Ghost::new();
    let goal = "ужин на четверых в пятницу вечером, у окна; спросить про торт\\\nEND:VEVENT";
    let terms = Some(json!({ "date": "2027-03-05", "time": "19:30" }));
    Past { turns: vec!["Hello", MARKUP], terms, ..Past::new("bbbbbbbbbb", 1, goal) }
        .store(&ghost)
        .await;

    let markdown = export(&ghost, &[]).await;
    let line = r"**59:59 them:** &lt;b&gt;x&lt;/b&gt; &amp; \[a\](b) \*c\* --&gt; # d END:VEVENT";
    assert_eq!(markdown.lines().last(), Some(line));

    assert_eq!(
        export(&ghost, &["--format", "VTT"]).await,
        "WEBVTT\n\n00:00:00.000 --> 00:00:01.000\n<v them>Hello\n\n00:59:59.500 --> 01:00:02.700\n\
         <v them>&lt;b&gt;x&lt;/b&gt; &amp; [a](b) *c* --&gt;  # d  END:VEVENT\n"
    );

    let file = ghost.file("dinner.ICS", "");
    export(&ghost, &["--output", &file]).await;
    let calendar = std::fs::read_to_string(file).unwrap();
    assert_eq!(export(&ghost, &["--format", "ics"]).await, calendar);
    assert!(calendar.split_inclusive('\n').all(|line| line.len() <= 77 && line.ends_with("\r\n")));
    let unfolded = calendar.replace("\r\n ", "");
    assert_eq!(unfolded.lines().filter(|line| line.starts_with("END:")).count(), 2);
    assert!(unfolded.contains("\r\nDTSTART:20270305T193000\r\n"), "{unfolded}");
    assert!(
        unfolded.contains(r"вечером\, у окна\; спросить про торт\\ END:VEVENT\n"),
        "{unfolded}"
    );

    let document = export(&ghost, &["--format", "json"]).await;
    assert_eq!(serde_json::from_str::<Value>(&document).unwrap()["turns"][1]["text"], MARKUP);
    let replayed = ghost.json(&["replay", &ghost.file("call.json", document)]).await;
    assert_eq!(replayed["id"], "bbbbbbbbbb");
}

#[tokio::test]
async fn an_export_that_cannot_be_made_says_why_and_leaves_the_file_alone() {
    let ghost = Ghost::new();
    assert!(ghost.refusal(&["export"]).await.contains("no call yet"));
    let with_date =
        |id, date| Past { terms: Some(json!({ "date": date })), ..Past::new(id, 1, "x") };
    with_date("bbbbbbbbbb", None).store(&ghost).await;
    with_date("cccccccccc", Some("Friday")).store(&ghost).await;
    with_date("dddddddddd", Some("2027-03-05")).store(&ghost).await;

    let kept = ghost.file("kept.ics", "mine");
    for (args, cause) in [
        (["bbbbbbbbbb", "--output", &kept], "No date"),
        (["cccccccccc", "--output", &kept], "“Friday”"),
        (["ffffffffff", "--output", &kept], "no such call"),
        (["bbbbbbbbbb", "--format", "vtt"], "no words"),
        (["bbbbbbbbbb", "--output", &ghost.file("call.pdf", "")], "--format"),
    ] {
        let refusal = ghost.refusal(&[&["export"], &args[..]].concat()).await;
        assert!(refusal.contains(cause), "{args:?}: {refusal}");
    }
    let overwrite = ["export", "dddddddddd", "--output", &kept];
    assert!(ghost.refusal(&overwrite).await.contains("--force"));
    assert_eq!(std::fs::read_to_string(&kept).unwrap(), "mine");
    ghost.json(&[&overwrite[..], &["--force"]].concat()).await;
    assert!(std::fs::read_to_string(&kept).unwrap().starts_with("BEGIN:VCALENDAR"));
    let all_day = export(&ghost, &["dddddddddd", "--format", "ics"]).await;
    assert!(all_day.contains("DTSTART;VALUE=DATE:20270305\r\nDURATION:P1D"), "{all_day}");
}

#[apply(paused!)]
async fn today_and_the_calendar_are_in_the_clients_zone_and_not_the_gateways() {
    let mut ghost = Ghost::new();
    ghost.set("TZ", "Pacific/Pago_Pago").serve().await;
    ghost.set("TZ", "Pacific/Kiritimati");
    ghost.json(&["start", "room", "book a table tomorrow", "--detach"]).await;
    ghost.json(&["hangup"]).await;
    let call: Value = serde_json::from_str(&export(&ghost, &["--format", "json"]).await).unwrap();
    let started_at: jiff::Timestamp = call["started_at"].as_str().unwrap().parse().unwrap();
    let zone = jiff::tz::TimeZone::get("Pacific/Kiritimati").unwrap();
    assert_eq!(call["today"], started_at.to_zoned_datetime(zone).date().to_string());

    let terms = Some(json!({ "date": "2027-07-05", "time": "19:30" }));
    Past { terms, ..Past::new("bbbbbbbbbb", 1, "x") }.store(&ghost).await;
    database(&ghost).execute("UPDATE calls SET time_zone = 'America/New_York'", []).unwrap();
    let calendar = export(&ghost, &["bbbbbbbbbb", "--format", "ics"]).await;
    for line in ["DTSTART;TZID=America/New_York:20270705T193000\r\n", "TZOFFSETTO:-0400\r\n"] {
        assert!(calendar.contains(line), "{calendar}");
    }
}
