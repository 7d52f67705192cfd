//! Nobody is stranded or dropped for want of a gateway, and no call is shown as over before it is.

use ghost_simulator::{Endpoint, Phone, RestFault, Sound, Via};

use crate::support::{PUBLIC_URL, Rig, USER, apply, eventually, paused};

const GOAL: &str = "book a table Friday 8pm";

fn menus_heard(phone: &Phone) -> usize {
    phone.heard().iter().filter_map(|it| it.text()).filter(|it| it.contains("repeat")).count()
}

#[apply(paused!)]
async fn after_a_stop_the_call_has_no_menu_and_ends_when_either_hangs_up() {
    for user_leaves in [true, false] {
        let rig = Rig::new().await;
        let line = rig.connect(GOAL).await;
        rig.ghost.json(&["stop"]).await;
        tokio::try_join!(line.you.connected(), line.them.connected()).unwrap();
        line.you.press("*2");
        line.them.speak(&[0; 4000]).await;
        assert!(line.you.is_connected() && menus_heard(&line.you) == 0);

        let (leaves, stays) =
            if user_leaves { (line.you, line.them) } else { (line.them, line.you) };
        leaves.hang_up();
        stays.ended().await.unwrap();
        rig.twilio.verify().unwrap();
    }
}

#[apply(paused!)]
async fn the_next_gateway_gives_back_the_menu_and_the_keys_and_can_stop_again() {
    let mut rig = Rig::new().await;
    let line = rig.connect(GOAL).await;
    rig.ghost.json(&["stop"]).await;
    rig.serve().await;
    let has_menu = async || {
        line.you.press("*");
        (menus_heard(&line.you) > 0).then_some(())
    };
    eventually("the menu to be back", has_menu).await;
    line.you.connected().await.unwrap();
    rig.ghost.json(&["press", "42"]).await;
    line.them.hears(|it| matches!(it.sound, Sound::Digits(_))).await.unwrap();
    line.them.connected().await.unwrap();

    rig.ghost.json(&["stop"]).await;
    tokio::try_join!(line.you.connected(), line.them.connected()).unwrap();
    line.you.hang_up();
    line.them.ended().await.unwrap();
}

#[apply(paused!)]
async fn after_a_crash_a_key_in_the_menu_leads_back_to_the_call() {
    let mut rig = Rig::new().await;
    let line = rig.connect(GOAL).await;
    rig.ghost.crash().await;
    line.you.press("*");
    line.you.prompted().await.unwrap();
    line.you.press("2");
    line.you.hears_text("Ghost is not answering").await.unwrap();
    tokio::try_join!(line.you.connected(), line.them.connected()).unwrap();
    line.you.hang_up();
    line.them.ended().await.unwrap();
}

#[apply(paused!)]
async fn after_a_crash_voicemail_is_still_not_connected_to_a_caller() {
    let mut rig = Rig::new().await;
    rig.twilio
        .configure(|it| it.account.numbers[0].voice_url = format!("{PUBLIC_URL}/twilio/incoming"));
    let caller = rig.twilio.call_in("+12025550177").unwrap();
    let you = rig.twilio.ringing(USER).await.unwrap();
    caller.hears_via(Via::Waiting).await.unwrap();
    rig.ghost.crash().await;
    you.voicemail();
    you.joined().await.unwrap();
    assert!(!you.is_connected() && !caller.is_connected());
}

#[apply(paused!)]
async fn a_refused_hang_up_is_not_shown_as_ended_and_is_tried_again() {
    let rig = Rig::new().await;
    let line = rig.connect(GOAL).await;
    for _ in 0..100 {
        rig.twilio.fail_next(Endpoint::UpdateCall, RestFault::Error { status: 401, code: 20003 });
    }
    assert!(rig.ghost.refusal(&["hangup"]).await.contains("may still be up"));
    assert!(rig.ghost.event("notice").await["text"].to_string().contains("still up"));
    assert_eq!(rig.ghost.json(&["status"]).await["state"], "live");
    assert!(line.you.is_connected());

    rig.twilio.calm();
    assert_eq!(rig.finish().await["end_reason"], "hangup");
}
