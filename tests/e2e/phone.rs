//! A phone call that goes as it should.

use std::process::Stdio;

use ghost_simulator::{Endpoint, Sound, Via};
use serde_json::json;
use tokio::io::AsyncWriteExt;

use crate::stacks::use_fake_voice;
use crate::support::clock::real_pace;
use crate::support::{CALLEE, Ghost, Rig, USER, apply, paused};

const GOAL: &str = "book a table Friday 8pm, budget $80, name Parker";

#[apply(paused!)]
async fn hints_are_whispered_to_the_user_and_never_to_the_callee() {
    let rig = Rig::new().await;
    let line = rig.connect(GOAL).await;
    assert_eq!(rig.ghost.json(&["status"]).await["state"], "live");

    rig.say(&line.them, "We only have Saturday.").await;
    let hint = rig.ghost.event("hint").await;
    assert!(hint["text"].as_str().unwrap().contains("Saturday"), "{hint}");
    let whisper = line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    assert!(whisper.samples().unwrap().iter().any(|sample| sample.abs() > 1000));
    rig.ghost.json(&["speak"]).await;
    line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();

    rig.say(&line.you, "Could you do Sunday instead?").await;
    line.them.hang_up();
    assert_eq!(rig.finish().await["end_reason"], "they_hung_up");
    let overheard =
        line.them.heard().into_iter().filter(|it| !matches!(it.sound, Sound::Speech { .. }));
    assert_eq!(overheard.map(|it| it.sound).collect::<Vec<_>>(), []);

    // The store alone can answer for a call that is over.
    rig.ghost.json(&["stop"]).await;
    let turns = rig.ghost.json(&["transcript", &line.id]).await["turns"].clone();
    assert_eq!([&turns[0]["speaker"], &turns[1]["speaker"]], ["them", "you"]);
    assert_eq!(rig.ghost.json(&["log"]).await["hints"][0]["text"], hint["text"]);
    let status = rig.ghost.json(&["status"]).await;
    assert_eq!(json!([status["state"], status["hint_count"]]), json!(["ended", 1]));
}

#[tokio::test]
async fn start_launches_a_gateway_shows_the_goal_and_takes_commands_at_its_prompt() {
    let mut rig = Rig::configured().await;
    use_fake_voice(&mut rig.ghost).await;
    let mut start =
        rig.ghost.command(&["start", "+1 (202) 555-0102", "table", "Friday,", "budget", "0"]);
    let mut start = start.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let you = rig.twilio.ringing(USER).await.unwrap();
    rig.twilio.tunnel(crate::support::PUBLIC_URL, rig.ghost.address().unwrap()).unwrap();
    rig.accept(&you).await;
    let them = rig.twilio.ringing(CALLEE).await.unwrap();
    you.hears_via(Via::Waiting).await.unwrap();

    start.stdin.as_mut().unwrap().write_all(b"HangUp\r\n").await.unwrap();
    tokio::try_join!(you.ended(), them.ended()).unwrap();
    let output = start.wait_with_output().await.unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success());
    for expected in ["Understood: table Friday", "single quotes", "Ringing them.", "Summary"] {
        assert!(shown.contains(expected), "{expected} is not in {shown}");
    }
}

#[cfg(unix)]
#[apply(paused!)]
async fn ctrl_c_detaches_and_never_hangs_up() {
    use tokio::io::{AsyncBufReadExt, BufReader};
    let rig = Rig::new().await;
    let line = rig.connect(GOAL).await;
    let _pace = real_pace();
    let mut follow = rig.ghost.command(&["follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut shown = BufReader::new(follow.stdout.take().unwrap()).lines();
    while !shown.next_line().await.unwrap().unwrap().starts_with("Connected") {}

    let pid = follow.id().unwrap().to_string();
    std::process::Command::new("sh").args(["-c", "kill -INT $0", &pid]).status().unwrap();
    assert!(follow.wait().await.unwrap().success());
    assert_eq!(rig.ghost.json(&["status"]).await["state"], "live");
    assert!(line.you.is_connected() && line.them.is_connected());
}

#[apply(paused!)]
async fn bad_requests_get_a_reason_and_dial_nobody() {
    let rig = Rig::with(&[("GHOST_DAILY_SESSION_LIMIT", "1")]).await;
    for (words, reason) in [
        (&["911", "help"][..], "emergency"),
        (&["+1 900 212 3456", "horoscope"], "premium"),
        (&["+1202555", "book a table"], "number"),
        (&["+12025550199", "book a table"], "allowlist"),
        (&[USER, "book a table"], "own number"),
        (&[CALLEE, " "], "goal"),
    ] {
        let refusal = rig.ghost.refusal(&[&["start"], words].concat()).await;
        assert!(refusal.to_lowercase().contains(reason), "{words:?}: {refusal}");
    }
    assert_eq!(rig.twilio.requests().len(), 0);

    rig.ring(GOAL).await;
    assert!(rig.ghost.refusal(&["start", CALLEE, GOAL]).await.contains("already"));
    rig.ghost.json(&["hangup"]).await;
    assert!(rig.ghost.refusal(&["start", CALLEE, GOAL]).await.contains("daily_session_limit"));
    assert_eq!(rig.twilio.requests_to(Endpoint::CreateCall).len(), 1);
}

#[tokio::test]
async fn number_classifies_without_dialling_and_bad_usage_exits_2() {
    let ghost = Ghost::new();
    let typed = "\u{feff}020 7946 0958\r\n999\r\n0909 879 0123\r\n020 79\r\n";
    let ran = ghost.run_with_input(&["number", "-", "--json", "--region", "gb"], typed).await;
    let rows: Vec<_> = ran.lines().iter().map(|row| row["class"].clone()).collect();
    assert_eq!(rows[..3], ["allow", "emergency", "premium"]);
    assert_eq!((ran.code, rows.len(), &ran.lines()[0]["e164"]), (1, 4, &json!("+442079460958")));

    let ran = ghost.run(&["--json", "numbr"]).await;
    assert_eq!((ran.code, &ran.lines()[0]["ok"]), (2, &json!(false)));
    assert!(ghost.refusal(&["status"]).await.contains("no call yet"));
}

#[tokio::test]
async fn the_demos_hints_come_from_the_real_pipeline() {
    let mut ghost = Ghost::new();
    ghost.real().await;
    let (gym, isp) =
        tokio::join!(ghost.run(&["demo", "gym", "--json"]), ghost.run(&["demo", "ISP", "--json"]));
    for ran in [&gym, &isp] {
        let count = |kind| ran.lines().iter().filter(|event| event["type"] == kind).count();
        assert_eq!((ran.code, count("summary")), (0, 1), "{ran:?}");
        assert!(count("hint") >= 2 && count("spoke") >= 1 && count("turn") >= 8, "{}", ran.stdout);
    }
    let hints = gym.lines().into_iter().filter(|event| event["type"] == "hint");
    let kinds: Vec<_> = hints.map(|hint| hint["kind"].clone()).collect();
    assert_eq!(kinds, ["pressure", "fee", "vague"], "{}", gym.stdout);
    assert!(!gym.stdout.contains("was not waived"), "{}", gym.stdout);
    let parties: Vec<_> =
        isp.lines().iter().filter_map(|event| event.get("party").cloned()).collect();
    assert_eq!(parties, ["menu", "hold", "person"], "{}", isp.stdout);
    assert!(!ghost.home().exists());
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn shared_a_real_recording_played_through_a_call_is_heard_and_hinted() {
    let calls = crate::support::shared("eval/audio/calls");
    let mut files: Vec<_> =
        std::fs::read_dir(calls).unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    let mut recording = ghost_speech::recording::Recording::open(&files[0]).unwrap();
    let (mut yours, mut theirs) = (Vec::new(), Vec::new());
    while let Some(block) = recording.next_block().unwrap() {
        yours.extend(&block[0]);
        theirs.extend(&block[1]);
    }

    let rig = Rig::real().await;
    let line = rig.connect("replace my debit card").await;
    tokio::join!(line.you.speak(&yours), line.them.speak(&theirs));
    line.you.hang_up();
    rig.finish().await;
    let turns = rig.ghost.json(&["transcript"]).await["turns"].clone();
    let said_by = |speaker: &str| -> String {
        let turns = turns.as_array().unwrap().iter().filter(|turn| turn["speaker"] == speaker);
        turns.map(|turn| turn["text"].as_str().unwrap().to_lowercase()).collect()
    };
    assert!(said_by("them").contains("bank") && said_by("you").contains("card"), "{turns}");
    let hints = rig.ghost.json(&["log"]).await["hints"].to_string();
    assert!(hints.contains("debit card"), "{hints} after {turns}");
}
