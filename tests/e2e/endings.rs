//! However a call ends, it gets one summary, a reason in plain words, and no leg left up.

use ghost_simulator::{Endpoint, Phone, RestFault};

use crate::support::{CALLEE, Rig, apply, paused};

const GOAL: &str = "book a table Friday 8pm";

async fn ends(rig: &Rig, reason: &str, words: &str) {
    assert_eq!(rig.finish().await["end_reason"], reason);
    let status = rig.ghost.json(&["status"]).await;
    assert!(status["end_message"].as_str().unwrap().contains(words), "{status}");
}

#[apply(paused!)]
async fn the_user_cannot_be_reached() {
    let rig = Rig::new().await;
    let cases: [(fn(&Phone), _, _); 4] = [
        (Phone::busy, "you_busy", "busy"),
        (Phone::ring_out, "you_no_answer", "did not answer"),
        (Phone::fail, "failed", "Check the number"),
        (Phone::voicemail, "not_accepted", "voicemail"),
    ];
    for (reaction, reason, words) in cases {
        reaction(&rig.ring(GOAL).await.1);
        ends(&rig, reason, words).await;
    }
    assert!(rig.twilio.calls().iter().all(|leg| leg.number() != CALLEE));
}

#[apply(paused!)]
async fn the_callee_cannot_be_reached_and_the_user_is_told_on_the_line() {
    let rig = Rig::new().await;
    let cases: [(fn(&Phone), _, _); 3] = [
        (Phone::busy, "busy", "line is busy"),
        (Phone::ring_out, "no_answer", "did not answer"),
        (Phone::fail, "failed", "Check the number"),
    ];
    for (reaction, reason, words) in cases {
        let (_, you) = rig.ring(GOAL).await;
        rig.accept(&you).await;
        reaction(&rig.twilio.ringing(CALLEE).await.unwrap());
        you.hears_text(words).await.unwrap();
        ends(&rig, reason, words).await;
    }
}

#[apply(paused!)]
async fn twilios_refusals_are_explained() {
    let rig = Rig::new().await;
    rig.twilio.fail_next(Endpoint::CreateCall, RestFault::Error { status: 401, code: 20003 });
    rig.ghost.run(&["start", CALLEE, GOAL, "--detach"]).await;
    ends(&rig, "failed", "TWILIO_AUTH_TOKEN").await;

    rig.twilio.fail_next(Endpoint::CreateCall, RestFault::TooManyRequests);
    let (_, you) = rig.ring(GOAL).await;
    rig.twilio.fail_next(Endpoint::CreateCall, RestFault::Error { status: 400, code: 21215 });
    rig.accept(&you).await;
    you.hears_text("geo permissions").await.unwrap();
    ends(&rig, "failed", "21215").await;
}

#[apply(paused!)]
async fn a_public_address_that_leads_nowhere_is_named() {
    let rig = Rig::new().await;
    let nowhere = crate::support::unused_address();
    rig.twilio.tunnel(crate::support::PUBLIC_URL, nowhere).unwrap();
    rig.ring(GOAL).await.1.answer();
    ends(&rig, "failed", "PUBLIC_BASE_URL").await;
}

#[apply(paused!)]
async fn either_person_or_the_command_ends_both_legs() {
    let rig = Rig::new().await;
    rig.connect(GOAL).await.you.hang_up();
    ends(&rig, "you_hung_up", "You hung up").await;

    let line = rig.connect(GOAL).await;
    assert_eq!(rig.ghost.json(&["hangup"]).await["state"], "ended");
    assert!(line.you.status().is_over() && line.them.status().is_over());
    ends(&rig, "hangup", "You ended").await;
    rig.ghost.json(&["hangup"]).await;

    let (_, you) = rig.ring(GOAL).await;
    rig.accept(&you).await;
    rig.twilio.ringing(CALLEE).await.unwrap();
    you.hang_up();
    ends(&rig, "you_hung_up", "You hung up").await;
}

#[apply(paused!)]
async fn the_last_words_before_a_hang_up_reach_the_summary() {
    let rig = Rig::new().await;
    let line = rig.connect("get a refund, and a reference number").await;
    line.them
        .speak(&crate::support::spoken("Your reference number is four seven nine two.").await)
        .await;
    line.them.hang_up();
    assert_eq!(rig.finish().await["terms"]["reference"], "4792");
}
