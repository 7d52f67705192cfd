//! Failures that other people building on Twilio have reported.
//!
//! The simulator always drops a stream's query, sends nothing for space-joined status events and
//! signs for the public address while delivering plain HTTP, so every call here tests those too.

use std::time::Duration;

use ghost_simulator::{Callbacks, Endpoint, Mishap, RestFault, Via};

use crate::support::{CALLEE, Rig, USER, apply, eventually, paused};

const GOAL: &str = "book a table Friday 8pm, budget $80";
const REFUSAL: &str = "We only have Saturday.";

#[apply(paused!)]
async fn signatures_hold_without_the_port_and_with_a_slash_on_the_socket() {
    const ORIGIN: &str = "https://gw.example.com:8443";
    let rig = Rig::with(&[("PUBLIC_BASE_URL", &format!("{ORIGIN}/"))]).await;
    rig.twilio.tunnel(ORIGIN, rig.ghost.address().unwrap()).unwrap();
    rig.twilio.configure(|config| {
        config.quirks.sign_without_port = true;
        config.quirks.sign_socket_with_slash = true;
        (config.media.frame_samples, config.media.burst) = (211, 9);
    });
    let line = rig.connect(GOAL).await;
    rig.say(&line.them, REFUSAL).await;
    line.them.hang_up();
    rig.finish().await;
}

#[apply(paused!)]
async fn repeated_and_reordered_callbacks_and_a_second_socket_dial_and_hear_once() {
    let rig = Rig::new().await;
    rig.twilio.configure(|config| config.quirks.answer_twice = true);
    rig.twilio.disturb(Callbacks::All, Mishap::Repeat, 1.0);
    rig.twilio.disturb(Callbacks::All, Mishap::Reorder(Duration::from_millis(600)), 1.0);
    rig.twilio.fail_next(Endpoint::CreateCall, RestFault::DoneThenWait(Duration::from_secs(1)));
    let line = rig.connect(GOAL).await;
    line.them.double_stream().await.unwrap();
    rig.say(&line.them, REFUSAL).await;
    line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    assert_eq!(line.them.open_streams(), 1);

    line.you.hang_up();
    assert_eq!(rig.finish().await["gaps"], serde_json::json!([]));
    assert_eq!(rig.ghost.json(&["transcript"]).await["turns"].as_array().unwrap().len(), 1);
    assert_eq!(rig.twilio.requests_to(Endpoint::CreateCall).len(), 2);
}

#[apply(paused!)]
async fn a_call_works_with_every_callback_lost() {
    let rig = Rig::new().await;
    rig.twilio.disturb(Callbacks::All, Mishap::Lose, 1.0);
    let line = rig.connect(GOAL).await;
    rig.say(&line.them, REFUSAL).await;
    line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    line.them.hang_up();
    assert_eq!(rig.finish().await["end_reason"], "they_hung_up");
}

#[apply(paused!)]
async fn a_cut_or_silent_stream_is_restarted_while_the_people_talk_on() {
    let rig = Rig::new().await;
    let line = rig.connect(GOAL).await;
    line.them.cut_stream().await.unwrap();
    line.you.silence_stream().await.unwrap();
    rig.twilio.requested(Endpoint::CreateStream, 2).await.unwrap();
    rig.ghost.events_until(|event| event["type"] == "hearing" && event["you"] == false).await;
    let both = serde_json::json!({ "you": true, "them": true });
    let hears = async || (rig.ghost.json(&["status"]).await["hearing"] == both).then_some(());
    eventually("both streams to be back", hears).await;

    rig.say(&line.them, REFUSAL).await;
    rig.say(&line.you, "What about Sunday?").await;
    line.you.hang_up();
    assert_eq!(rig.finish().await["gaps"][0]["reason"], "no audio was arriving");
}

#[apply(paused!)]
async fn a_dial_in_doubt_is_adopted_and_never_repeated() {
    let rig = Rig::new().await;
    rig.twilio.disturb(Callbacks::Call, Mishap::Lose, 1.0);
    rig.twilio.fail_next(Endpoint::CreateCall, RestFault::DoneThenDrop);
    rig.twilio.fail_next(Endpoint::CreateCall, RestFault::DoneThenStatus(503));
    let (_, you) = rig.ring(GOAL).await;
    rig.accept(&you).await;
    // Only a search can find this leg, which must not be left ringing.
    rig.twilio.ringing(CALLEE).await.unwrap();
    you.hang_up();
    rig.finish().await;
    let dialled: Vec<_> = rig.twilio.calls().iter().map(|leg| leg.number().to_owned()).collect();
    assert_eq!(dialled, [USER, CALLEE]);
}

#[apply(paused!)]
async fn a_stream_that_never_opens_raises_a_warning_and_a_trial_account_is_named() {
    let rig = Rig::new().await;
    rig.twilio.configure(|config| config.media.opens = false);
    let (_, you) = rig.ring(GOAL).await;
    rig.accept(&you).await;
    let them = rig.twilio.ringing(CALLEE).await.unwrap();
    them.answer();
    assert_eq!(rig.ghost.event("notice").await["kind"], "cannot_hear");
    you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    assert!(you.is_connected() && them.is_connected());
    rig.ghost.json(&["hangup"]).await;

    rig.twilio.configure(|config| config.account.plan = ghost_simulator::Plan::Trial);
    let ran = rig.ghost.run(&["start", CALLEE, GOAL]).await;
    assert!(ran.code == 1 && (ran.stdout + &ran.stderr).contains("trial account"));
}

#[apply(paused!)]
async fn a_whisper_that_twilio_does_not_play_is_owned_up_to() {
    let rig = Rig::new().await;
    rig.twilio.configure(|config| config.quirks.announcements_fail = true);
    let line = rig.connect(GOAL).await;
    rig.say(&line.them, REFUSAL).await;
    assert!(rig.ghost.event("notice").await["text"].to_string().contains("not played"));
}
