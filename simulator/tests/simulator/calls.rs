use std::time::Duration;

use ghost_simulator::{CallStatus, Phone, Plan, Result, Sound};

use crate::app::{App, ORIGIN, STREAM, THEM, WAIT, YOU, texts};

const ASK: &str =
    r#"<Gather numDigits="1" action="/key"><Say>Press 1</Say></Gather><Say>Bye</Say>"#;

#[tokio::test]
async fn a_call_runs_its_twiml_and_reports_each_step_signed() -> Result<()> {
    let app = App::start().await;
    let audio = app.wav("/a.wav", 8000, &[1, -2, 3]);
    app.twiml("/key", r#"<Play>/a.wav</Play><Play digits="1w2"/><Redirect>last</Redirect>"#);
    app.twiml("/last", "<Say>R&amp;D</Say><Hangup/><Say>Unreachable</Say>");
    let you = app.answered(YOU, ASK).await;
    you.hears_text("press 1").await?;
    you.press("1");

    assert_eq!(you.ended().await?, CallStatus::Completed);
    let expected = [
        Sound::Text("Press 1".into()),
        Sound::Audio { url: audio, samples: [1, -2, 3].into() },
        Sound::Digits("1w2".into()),
        Sound::Text("R&D".into()),
    ];
    assert_eq!(you.heard().into_iter().map(|heard| heard.sound).collect::<Vec<_>>(), expected);
    let key = &app.hits("/key", 1).await[0];
    assert_eq!((&*key.form["Digits"], &*key.form["CallSid"]), ("1", you.call_sid()));
    assert!(key.is_signed_for("https://gw.example.com/key", &app.twilio));
    let statuses = app.fields("/status", "CallStatus", 4).await;
    assert_eq!(statuses, ["initiated", "ringing", "in-progress", "completed"]);
    assert_eq!(app.fields("/status", "SequenceNumber", 4).await, ["0", "1", "2", "3"]);
    app.twilio.verify()
}

#[tokio::test]
async fn an_unanswered_call_reports_why_and_fetches_nothing() -> Result<()> {
    let endings: [(fn(&Phone), _); 4] = [
        (Phone::busy, "busy"),
        (Phone::fail, "failed"),
        (Phone::ring_out, "no-answer"),
        (|_| {}, "no-answer"),
    ];
    for (index, (ending, status)) in endings.into_iter().enumerate() {
        let app = App::start().await;
        let timeout = if index == 3 { "1" } else { "60" };
        ending(&app.ring(YOU, &[("Timeout", timeout)]).await);
        assert_eq!(app.fields("/status", "CallStatus", 3).await, ["initiated", "ringing", status]);
        assert!(app.hits_now("/voice").is_empty());
    }
    Ok(())
}

#[tokio::test]
async fn voicemail_presses_nothing_and_is_detected() -> Result<()> {
    let app = App::start().await;
    app.twiml("/voice", ASK);
    let detection = [
        ("MachineDetection", "Enable"),
        ("AsyncAmd", "true"),
        ("AsyncAmdStatusCallback", "https://gw.example.com/amd"),
    ];
    let you = app.ring(YOU, &detection).await;
    you.voicemail();
    you.ended().await?;
    assert_eq!(texts(&you), ["Press 1", "Bye"]);
    assert_eq!(app.fields("/amd", "AnsweredBy", 1).await, ["machine_start"]);
    app.twilio.verify()
}

#[tokio::test]
async fn gather_ends_on_its_key_and_can_report_an_empty_result() -> Result<()> {
    let app = App::start().await;
    let gather = r#"<Gather action="/key" actionOnEmptyResult="true" timeout="20"/>"#;
    app.twiml("/key", gather);
    let you = app.answered(YOU, gather).await;
    you.prompted().await?;
    you.press("12#");
    you.press_nothing();
    assert_eq!(app.fields("/key", "Digits", 2).await[..2], ["12", ""]);
    Ok(())
}

#[tokio::test]
async fn a_failed_fetch_is_retried_as_asked_then_falls_back_then_hangs_up() -> Result<()> {
    let app = App::start().await;
    app.serve("/voice", 500, "text/plain", b"");
    let fallback = app.twiml("/fallback", "<Say>Rescued</Say>");
    let url = format!("{ORIGIN}/voice#rc=2&rp=ct,5xx");
    let you = app.ring(YOU, &[("Url", &url), ("FallbackUrl", &fallback)]).await;
    you.answer();
    you.hears_text("rescued").await?;
    let tries = app.hits_now("/voice");
    assert_eq!(tries.len(), 3);
    assert!(tries[2].is_signed_for("https://gw.example.com/voice", &app.twilio));
    assert_eq!(app.fields("/fallback", "ErrorCode", 1).await, ["11200"]);

    let them = app.ring(THEM, &[]).await;
    them.answer();
    them.hears_text("application error").await?;
    them.ended().await?;
    assert_eq!(app.hits_now("/voice").len(), 4);
    let log = app.get(&format!("Calls/{}/Notifications.json", them.call_sid())).await;
    assert_eq!(log["notifications"][0]["error_code"], "11200");
    Ok(())
}

#[tokio::test]
async fn only_tunnels_and_loopback_are_reached() -> Result<()> {
    let app = App::start().await;
    app.twiml("/voice", "<Say>Direct</Say>");
    let direct = format!("http://{}/voice", app.address);
    let you = app.ring(YOU, &[("Url", &direct)]).await;
    you.answer();
    you.hears_text("direct").await?;
    assert!(app.hits_now("/voice")[0].is_signed_for(&direct, &app.twilio));

    let them = app.ring(THEM, &[("Url", "https://untunnelled.invalid/voice")]).await;
    them.answer();
    them.ended().await?;
    assert!(app.twilio.notifications()[0].message.contains("has no tunnel"));
    app.twilio.verify()
}

#[tokio::test]
async fn a_tunnel_can_be_pointed_at_a_restarted_application() -> Result<()> {
    let (app, restarted) = (App::start().await, App::start().await);
    let you = app.answered(YOU, WAIT).await;
    app.hits("/status", 3).await;
    app.twilio.tunnel(ORIGIN, restarted.address)?;
    you.hang_up();
    assert_eq!(restarted.fields("/status", "CallStatus", 1).await, ["completed"]);
    Ok(())
}

#[tokio::test]
async fn updates_redirect_and_end_calls() -> Result<()> {
    let app = App::start().await;
    let say = [("Twiml", r#"<Response><Say>New</Say><Pause length="600"/></Response>"#)];
    let ringing = app.ring(THEM, &[]).await;
    assert_eq!(app.update(&ringing, &say).await.1["code"], 21220);
    app.update(&ringing, &[("Status", "completed")]).await;
    assert_eq!(ringing.status(), CallStatus::Canceled);

    let you = app.answered(YOU, WAIT).await;
    app.update(&you, &say).await;
    you.hears_text("new").await?;
    app.update(&you, &[("TimeLimit", "1")]).await;
    assert_eq!(you.ended().await?, CallStatus::Completed);
    assert_eq!(app.update(&you, &[("Status", "completed")]).await.1["code"], 21220);
    app.twilio.verify()
}

#[tokio::test]
async fn an_inbound_call_is_answered_or_rejected_and_lends_its_number() -> Result<()> {
    let app = App::start().await;
    assert!(app.twilio.call_in(THEM).is_err());
    let number = &app.get("IncomingPhoneNumbers.json").await["incoming_phone_numbers"][0];
    let path = format!("IncomingPhoneNumbers/{}.json", number["sid"].as_str().unwrap());
    let url = app.twiml("/incoming", r#"<Reject reason="busy"/>"#);
    app.post(&path, &[("VoiceUrl", &url)]).await;
    assert_eq!(app.twilio.call_in(THEM)?.ended().await?, CallStatus::Busy);

    app.twiml("/incoming", &format!("<Say>Hold</Say>{WAIT}"));
    let them = app.twilio.call_in(THEM)?;
    them.hears_text("hold").await?;
    assert_eq!(them.status(), CallStatus::InProgress);
    let token = &app.fields("/incoming", "CallToken", 2).await[1];
    assert_eq!(app.create(YOU, &[("From", THEM)]).await.1["code"], 21210);
    assert_eq!(app.ring(YOU, &[("From", THEM), ("CallToken", token)]).await.caller_id(), THEM);
    app.twilio.verify()
}

#[tokio::test]
async fn trial_accounts_get_in_the_way() -> Result<()> {
    let app = App::start().await;
    app.twilio.configure(|config| {
        config.account.plan = Plan::Trial;
        config.account.verified_numbers = vec![YOU.into()];
    });
    assert_eq!(app.create(THEM, &[]).await.1["code"], 21219);
    assert_eq!(app.create(YOU, &[("Timeout", "20")]).await.1["code"], 0);
    let you = app.answered(YOU, &format!("{STREAM}<Say>After</Say>")).await;
    you.ended().await?;
    assert!(texts(&you)[0].contains("trial") && app.hits_now("/media").is_empty());

    app.twilio.configure(|config| config.account.plan = Plan::OldTrial);
    let you = app.answered(YOU, "<Say>After</Say>").await;
    you.hears_text("press any key").await?;
    you.press("5");
    you.hears_text("after").await.map(drop)
}

#[tokio::test]
async fn a_failed_wait_says_what_happened_instead() -> Result<()> {
    let app = App::start().await;
    let you = app.answered(YOU, "<Say>Once</Say>").await;
    you.hears_text("once").await?;
    let error = you.hears_text("once").await.unwrap_err().to_string();
    assert!(error.contains("the call is completed") && error.contains("Text(\"Once\")"), "{error}");

    app.twilio.configure(|config| config.patience = Duration::from_millis(10));
    let error = app.twilio.ringing(YOU).await.unwrap_err().to_string();
    assert!(error.contains("+12025550101 to ring") && error.contains("Calls.json"), "{error}");
    Ok(())
}
