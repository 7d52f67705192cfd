//! The call outlives the copilot.

use ghost_simulator::{Callbacks, Endpoint, Mishap, RestFault, Via};

use crate::support::{CALLEE, Rig, apply, eventually, paused};

const GOAL: &str = "book a repair visit";

async fn hears_again(rig: &Rig) {
    rig.ghost.events_until(|event| event["type"] == "hearing" && event["cause"].is_null()).await;
}

#[tokio::test]
async fn after_kill_9_a_new_gateway_goes_on_hinting_from_the_same_ledger() {
    let mut rig = Rig::real().await;
    let line = rig.connect(GOAL).await;
    rig.say(&line.them, "The visit costs sixty dollars.").await;
    rig.say(&line.you, "Okay, that works for me.").await;
    rig.ghost.crash().await;

    // The private menu, and the way back from it, need no gateway.
    line.you.press("*");
    line.you.hears_text("repeat").await.unwrap();
    line.you.connected().await.unwrap();

    rig.serve().await;
    hears_again(&rig).await;
    rig.say(&line.them, "So the visit costs seventy dollars.").await;
    let hint = rig.ghost.event("hint").await["text"].to_string();
    assert!(hint.contains("60") && hint.contains("70"), "{hint}");
    let whisper = line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    assert!(whisper.samples().unwrap().iter().any(|sample| sample.abs() > 1000));

    line.you.hang_up();
    assert_eq!(rig.finish().await["gaps"][0]["reason"], "the gateway was down");
    assert_eq!(rig.twilio.requests_to(Endpoint::CreateCall).len(), 2);
}

#[apply(paused!)]
async fn a_call_that_ended_meanwhile_gets_its_summary_and_nobody_is_left_alone() {
    let mut rig = Rig::new().await;
    let line = rig.connect(GOAL).await;
    rig.ghost.event("started").await;
    rig.ghost.crash().await;
    line.them.hang_up();
    rig.serve().await;
    let summary = rig.finish().await;
    assert_eq!(summary["end_reason"], "they_hung_up");
    assert_eq!(summary["gaps"][0]["reason"], "the gateway was down");
}

#[apply(paused!)]
async fn hangup_goes_to_twilio_directly_when_the_gateway_is_gone() {
    let mut rig = Rig::new().await;
    let line = rig.connect(GOAL).await;
    rig.ghost.crash().await;
    rig.ghost.json(&["hangup"]).await;
    assert!(line.you.status().is_over() && line.them.status().is_over());
    assert_eq!(rig.ghost.json(&["summary"]).await["summary"]["end_reason"], "hangup");
    rig.serve().await;
    rig.finish().await;
}

#[apply(paused!)]
async fn stopping_tells_the_user_leaves_a_live_call_up_and_ends_a_ringing_one() {
    let mut rig = Rig::new().await;
    let line = rig.connect(GOAL).await;
    rig.ghost.json(&["stop"]).await;
    line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    assert!(line.you.is_connected() && line.them.is_connected());
    rig.serve().await;
    hears_again(&rig).await;
    line.you.hang_up();
    rig.finish().await;

    let (_, you) = rig.ring(GOAL).await;
    rig.ghost.json(&["stop"]).await;
    assert!(you.status().is_over());
    assert_eq!(rig.ghost.json(&["summary"]).await["summary"]["end_reason"], "interrupted");
}

/// On real time, since paused time stands still while a query waits for the lock.
#[tokio::test]
async fn a_locked_database_costs_no_hint_and_allows_no_dial() {
    let mut rig = Rig::configured().await;
    let ghost = crate::stacks::use_fake_voice(&mut rig.ghost).await;
    ghost.set("GHOST_MAX_ACTIVE_SESSIONS", "2").set("HERMES_GHOST_ALLOW_ALL", "1");
    rig.serve().await;
    let line = rig.connect("book a table Friday").await;
    let lock = rusqlite::Connection::open(rig.ghost.home().join("ghost.db")).unwrap();
    lock.execute_batch("BEGIN EXCLUSIVE").unwrap();

    rig.say(&line.them, "We only have Saturday.").await;
    line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    let refused = rig.ghost.run(&["start", "+12025550103", GOAL]).await;
    assert!(refused.code == 1 && (refused.stdout + &refused.stderr).contains("database"));
    line.them.hang_up();
    line.you.ended().await.unwrap();
    rig.ghost.json(&["summary", &line.id]).await;
    assert!(
        rig.twilio.calls().iter().all(|leg| [CALLEE, line.you.number()].contains(&leg.number()))
    );

    lock.execute_batch("ROLLBACK").unwrap();
    let caught_up = async || {
        let sql = "SELECT count(*) FROM calls WHERE complete";
        (lock.query_row(sql, [], |row| row.get(0)) == Ok(2)).then_some(())
    };
    eventually("the records to be stored after all", caught_up).await;
}

#[apply(paused!)]
async fn a_gateway_with_no_public_address_can_still_end_a_call_and_text() {
    let mut rig = Rig::new().await;
    rig.connect(GOAL).await;
    rig.ghost.crash().await;
    rig.ghost.set("PUBLIC_BASE_URL", "");
    rig.serve().await;
    rig.twilio.disturb(Callbacks::All, Mishap::Lose, 1.0);
    rig.twilio.fail_next(Endpoint::UpdateCall, RestFault::Error { status: 503, code: 20503 });
    rig.ghost.json(&["hangup"]).await;
    assert!(rig.twilio.calls().iter().all(|leg| leg.status().is_over()));
    rig.ghost.json(&["sms", "--text", "Thank you."]).await;
    assert_eq!(rig.twilio.messages().len(), 1);
}

#[apply(paused!)]
async fn a_dial_in_doubt_never_adopts_another_calls_leg() {
    let rig =
        Rig::with(&[("GHOST_MAX_ACTIVE_SESSIONS", "2"), ("HERMES_GHOST_ALLOW_ALL", "1")]).await;
    let (_, first) = rig.ring(GOAL).await;
    rig.twilio.fail_next(Endpoint::CreateCall, RestFault::Error { status: 503, code: 20503 });
    rig.ghost.json(&["start", "+12025550103", GOAL, "--detach"]).await;
    rig.twilio.requested(Endpoint::ListCalls, 2).await.unwrap();
    rig.ghost.json(&["hangup"]).await;
    assert!(!first.status().is_over());
}
