//! `ghost doctor --call`.

use ghost_simulator::{Endpoint, Overlap, Phone, RestFault, Via};
use serde_json::Value;

use super::{Report, reachable_rig, saved};
use crate::support::{CALLEE, Rig, USER, spoken};

/// Runs the test with `person` at the user's phone, and checks that it left no leg up.
async fn test_call(rig: &Rig, person: impl AsyncFnOnce(&Phone)) -> (Report, Value) {
    let earlier = rig.twilio.calls().len();
    let play = async {
        let phone = rig.twilio.ringing(USER).await.unwrap();
        person(&phone).await;
        phone.ended().await.unwrap();
    };
    let (report, ()) = tokio::join!(Report::of(&rig.ghost, &["--call"]), play);
    assert_eq!(rig.twilio.calls().len(), earlier + 1);
    rig.twilio.verify().unwrap();
    (report, serde_json::from_str(&saved(&rig.ghost, "test-call.json")).unwrap())
}

pub async fn speak_and_answer(rig: &Rig, phone: &Phone, answers: &[(&str, &str)]) {
    let sentence = spoken("The garden is full of apples.").await;
    rig.accept(phone).await;
    tokio::try_join!(phone.streaming(), phone.joined()).unwrap();
    phone.speak(&sentence).await;
    for (question, key) in answers {
        phone.hears_text(question).await.unwrap();
        phone.press(key);
    }
}

#[tokio::test]
async fn with_no_gateway_running_it_hears_whispers_and_records_the_answers() {
    let (mut rig, _) = reachable_rig().await;
    rig.ghost.real().await;
    rig.twilio.configure(|it| {
        (it.quirks.announce_before_start, it.quirks.overlap) = (true, Overlap::Replace);
        it.quirks.answer_twice = true;
    });
    rig.twilio.fail_next(Endpoint::CreateCall, RestFault::DoneThenDrop);
    let (report, record) = test_call(&rig, async |phone| {
        speak_and_answer(&rig, phone, &[("whisper repeat", "1"), ("counting", "2")]).await;
        assert_eq!(phone.heard_via(Via::ParticipantAnnouncement).len(), 3);
    })
    .await;

    assert_eq!(report.code, 0, "{report:#?}");
    report.expect("call", "ok", "One phone cannot show");
    assert_eq!(
        (&record["announces_alone"], &record["overlap"]),
        (&true.into(), &"replaces".into())
    );
    assert!(record["words_heard"].as_u64() >= Some(4) && record["delay"]["twilio_ms"].is_u64());
    assert!(!format!("{record}{report:?}").contains("apples"));
    assert!(rig.ghost.address().is_none());
}

#[tokio::test]
async fn it_says_what_went_untested_and_never_leaves_a_leg_up() {
    let (mut rig, _) = reachable_rig().await;
    rig.ghost.real().await.serve().await;

    let answers = [("whisper repeat", "1")];
    let (report, record) =
        test_call(&rig, async |phone| speak_and_answer(&rig, phone, &answers).await).await;
    assert_eq!(report.code, 0, "{report:#?}");
    report.expect("call_announcement", "warn", "Untested");
    assert_eq!(
        (&record["announcement_error"], &record["whisper_heard"]),
        (&16001.into(), &true.into())
    );

    let (report, _) = test_call(&rig, async |phone| phone.voicemail()).await;
    report.expect("call", "fail", "Nobody pressed 1");
    assert!(rig.twilio.calls()[1].heard().iter().all(|it| it.text().unwrap().contains("Press 1")));

    let ask = |role| {
        rig.ghost
            .http()
            .post(rig.ghost.url("/v1/doctor/call"))
            .bearer_auth(rig.ghost.token(role))
            .send()
    };
    assert_eq!(ask("agent").await.unwrap().status(), 403);
    let following = ask("owner").await.unwrap();
    let phone = rig.twilio.ringing(USER).await.unwrap();
    assert_eq!(ask("owner").await.unwrap().status(), 409);
    rig.accept(&phone).await;
    phone.joined().await.unwrap();
    drop(following);
    phone.ended().await.unwrap();
    let stopped =
        async || saved(&rig.ghost, "test-call.json").contains("was stopped").then_some(());
    crate::support::eventually("the record of a stopped test", stopped).await;

    rig.ghost.set("GHOST_USER_NUMBER", "+12025550177");
    Report::of(&rig.ghost, &["--call"]).await.expect("call", "fail", "another user_number");

    let changed = rig.ghost.json(&["config", "log", "warn"]).await;
    assert!(changed["notes"].to_string().contains("Restart `ghost serve`"), "{changed}");
}

#[tokio::test]
async fn a_second_phone_settles_the_rest_and_the_answers_become_settings() {
    let (mut rig, _) = reachable_rig().await;
    rig.ghost.real().await.serve().await;
    let refused = Report::of(&rig.ghost, &["--call", "--with", "+12025550177"]).await;
    refused.expect("call", "fail", "allowlist");
    assert!(rig.twilio.calls().is_empty());

    let you = async {
        let phone = rig.twilio.ringing(USER).await.unwrap();
        let answers = [("whisper repeat", "1"), ("counting", "1"), ("still hear", "1")];
        speak_and_answer(&rig, &phone, &answers).await;
    };
    let friend = async {
        let phone = rig.twilio.ringing(CALLEE).await.unwrap();
        rig.accept(&phone).await;
        for (question, key) in [("computer's voice", "1"), ("key tones", "2"), ("three tones", "1")]
        {
            phone.hears_text(question).await.unwrap();
            phone.press(key);
        }
        phone
    };
    let flags = ["--call", "--with", "(202) 555-0102"];
    let (report, (), friend) = tokio::join!(Report::of(&rig.ghost, &flags), you, friend);
    assert_eq!(report.failed(), ["call_private"], "{report:#?}");
    report.expect("call_keypad", "warn", "ghost press");
    report.expect("call_keys", "ok", "");
    report.expect("call_delay", "ok", " ms ");
    assert!(friend.heard_via(Via::ParticipantAnnouncement).is_empty());
    assert_eq!(
        saved(&rig.ghost, "config.toml"),
        "whisper = \"off\"\nwhisper_mixes = true\nkeypad_reaches = false\n"
    );
    let shareable = format!("{report:?}{}", saved(&rig.ghost, "test-call.json"));
    assert!(["apples", "5550101", "5550102"].iter().all(|it| !shareable.contains(it)));
    rig.twilio.verify().unwrap();

    let (_, you) = rig.ring("book a table").await;
    you.answer();
    you.hears_text("press star, then 5").await.unwrap();
}

#[cfg(unix)]
#[tokio::test]
async fn ctrl_c_stops_the_ringing_though_the_gateway_goes_with_it() {
    let (mut rig, _) = reachable_rig().await;
    rig.ghost.real().await;
    let mut doctor = rig.ghost.command(&["doctor", "--call"]);
    let mut doctor = doctor.stdout(std::process::Stdio::null()).spawn().unwrap();
    let phone = rig.twilio.ringing(USER).await.unwrap();

    assert!(super::signal(&doctor.id().unwrap().to_string(), "INT"));
    assert_eq!(doctor.wait().await.unwrap().code(), Some(1));
    assert_eq!(phone.status(), ghost_simulator::CallStatus::Canceled);
}
