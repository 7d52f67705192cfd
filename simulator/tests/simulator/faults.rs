use std::time::Duration;

use ghost_simulator::{Callbacks, Endpoint, Mishap, RestFault, Result, SmsOutcome};
use reqwest::Method;

use crate::app::{App, Form, THEM, WAIT, YOU};

const SMS: Form = &[
    ("To", THEM),
    ("From", "+12025550100"),
    ("Body", "See you Friday"),
    ("StatusCallback", "https://gw.example.com/sms"),
];

#[tokio::test]
async fn callbacks_are_lost_repeated_and_overtaken_by_kind() {
    let app = App::start().await;
    let late = Mishap::Delay(Duration::from_secs(3));
    app.twilio.disturb(Callbacks::Named("initiated"), late, 1.0);
    app.twilio.disturb(Callbacks::Named("ringing"), Mishap::Lose, 1.0);
    app.twilio.disturb(Callbacks::Named("busy"), Mishap::Repeat, 1.0);
    app.twilio.disturb(Callbacks::Conference, Mishap::Lose, 1.0);
    app.twilio.disturb(Callbacks::All, Mishap::Lose, 0.0);
    app.ring(YOU, &[]).await.busy();
    assert_eq!(app.fields("/status", "CallStatus", 3).await, ["busy", "busy", "initiated"]);
}

#[tokio::test]
async fn the_same_seed_loses_the_same_callbacks() {
    let survivors = async || {
        let app = App::start().await;
        app.twilio.disturb(Callbacks::Call, Mishap::Lose, 0.5);
        for _ in 0..6 {
            app.ring(YOU, &[]).await.busy();
        }
        let last = app.ring(THEM, &[]).await;
        app.twilio.calm();
        last.fail();
        let has_failed = |hit: &crate::app::Hit| hit.form["CallStatus"] == "failed";
        crate::app::eventually(|| app.hits_now("/status").iter().any(has_failed).then_some(()))
            .await;
        let mut statuses = app.fields("/status", "CallStatus", 1).await;
        statuses.sort();
        statuses
    };
    let first = survivors().await;
    assert!((3..19).contains(&first.len()), "{first:?}");
    assert_eq!(first, survivors().await);
}

#[tokio::test]
async fn a_rest_fault_befalls_one_request_which_may_still_take_effect() {
    for (fault, status, sent) in [
        (RestFault::Error { status: 400, code: 21610 }, Some(400), 0),
        (RestFault::TooManyRequests, Some(429), 0),
        (RestFault::DoneThenStatus(503), Some(503), 1),
        (RestFault::DoneThenDrop, None, 1),
    ] {
        let app = App::start().await;
        app.twilio.fail_next(Endpoint::CreateMessage, fault);
        assert_eq!(app.get("Balance.json").await["currency"], "USD");
        let send = || {
            let request = app.rest(Method::POST, "Messages.json").form(SMS);
            request.header("I-Twilio-Idempotency-Token", "ignored").send()
        };
        assert_eq!(send().await.ok().map(|it| it.status().as_u16()), status, "{fault:?}");
        assert_eq!(app.twilio.messages().len(), sent, "{fault:?}");
        assert_eq!(send().await.unwrap().status(), 201);
        assert_eq!(app.twilio.messages().len(), sent + 1);
    }
}

#[tokio::test]
async fn a_create_can_hang_or_be_beaten_by_its_callbacks() -> Result<()> {
    let app = App::start().await;
    app.twilio.fail_next(Endpoint::CreateCall, RestFault::Hang);
    app.twilio.fail_next(Endpoint::CreateCall, RestFault::DoneThenWait(Duration::from_secs(600)));
    tokio::select! {
        answer = app.create(THEM, &[]) => panic!("answered with {answer:?}"),
        request = app.twilio.requested(Endpoint::CreateCall, 1) => {
            assert_eq!(request?.get("To"), Some(THEM));
        }
    }
    tokio::select! {
        answer = app.create(YOU, &[]) => panic!("answered with {answer:?}"),
        called = app.fields("/status", "To", 2) => assert_eq!(called, [YOU, YOU]),
    }
    assert_eq!(app.twilio.calls().len(), 1);
    Ok(())
}

#[tokio::test]
async fn the_answer_webhook_can_come_twice_and_runs_once() -> Result<()> {
    let app = App::start().await;
    app.twilio.configure(|config| config.quirks.answer_twice = true);
    let you = app.answered(YOU, &format!("<Say>Hello</Say>{WAIT}")).await;
    you.hears_text("hello").await?;
    assert_eq!((app.hits_now("/voice/12025550101").len(), you.heard().len()), (2, 1));
    app.twilio.verify()
}

#[tokio::test]
async fn an_undelivered_sms_is_followed_by_a_late_sent() -> Result<()> {
    let app = App::start().await;
    app.twilio.configure(|config| config.sms = SmsOutcome::Undelivered(30034));
    assert_eq!(app.post("Messages.json", SMS).await.1["status"], "queued");
    assert_eq!(app.fields("/sms", "MessageStatus", 2).await, ["undelivered", "sent"]);
    assert_eq!(app.hits_now("/sms")[0].form["ErrorCode"], "30034");
    let list = app.get("Messages.json?To=%2B12025550102").await;
    assert_eq!(list["messages"][0]["status"], "undelivered");
    app.twilio.verify()
}

#[tokio::test]
async fn reordering_shuffles_callbacks_and_loses_none() {
    let app = App::start().await;
    app.twilio.disturb(Callbacks::All, Mishap::Reorder(Duration::from_secs(1)), 1.0);
    for _ in 0..6 {
        app.ring(YOU, &[]).await.busy();
    }
    let hits = app.hits("/status", 18).await;
    let is_in_order = |phone: &ghost_simulator::Phone| {
        let own = hits.iter().filter(|hit| hit.form["CallSid"] == phone.call_sid());
        own.map(|hit| &hit.form["SequenceNumber"]).is_sorted()
    };
    assert!(!app.twilio.calls().iter().all(is_in_order));
}
