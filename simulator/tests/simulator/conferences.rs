use ghost_simulator::{CallStatus, Overlap, Phone, Result, Sound, Via};

use crate::app::{App, THEM, WAIT, YOU, texts};

fn join(dial: &str, conference: &str) -> String {
    format!(
        r#"<Dial {dial}><Conference {conference} statusCallback="https://gw.example.com/conference"
        statusCallbackEvent="start end join leave announcement">room</Conference></Dial>"#
    )
}

/// Both phones, connected, and the conference's path.
async fn connect(app: &App, yours: &str, theirs: &str) -> Result<(Phone, Phone, String)> {
    let you = app.answered(YOU, yours).await;
    you.joined().await?;
    let them = app.answered(THEM, theirs).await;
    them.connected().await?;
    let list = app.get("Conferences.json?FriendlyName=room&Status=in-progress").await;
    Ok((you, them, format!("Conferences/{}", list["conferences"][0]["sid"].as_str().unwrap())))
}

async fn plain(app: &App) -> Result<(Phone, Phone, String)> {
    let quiet = r#"beep="false" waitUrl="""#;
    connect(app, &join("", &format!(r#"{quiet} participantLabel="the user""#)), &join("", quiet))
        .await
}

#[tokio::test]
async fn a_whisper_reaches_one_phone_and_an_announcement_both() -> Result<()> {
    let app = App::start().await;
    let (you, them, conference) = plain(&app).await?;
    let whisper = app.wav("/whisper.wav", 8000, &[7; 80]);
    let participant = format!("{conference}/Participants/the%20user.json");
    assert_eq!(app.post(&participant, &[("AnnounceUrl", &whisper)]).await.0, 200);
    assert_eq!(you.hears_via(Via::ParticipantAnnouncement).await?.samples(), Some(&[7; 80][..]));
    assert!(them.heard().is_empty());

    let notice = app.twiml("/notice", "<Say>To all</Say>");
    app.post(&format!("{conference}.json"), &[("AnnounceUrl", &notice)]).await;
    for phone in [&you, &them] {
        assert_eq!(phone.hears_text("to all").await?.via, Via::ConferenceAnnouncement);
    }
    them.speak(&[100; 80]).await;
    assert!(matches!(you.hears_via(Via::Conference).await?.sound, Sound::Speech { .. }));
    assert_eq!(them.heard().len(), 1);

    let events = app.fields("/conference", "StatusCallbackEvent", 5).await.join(" ");
    let joining = "participant-join participant-join conference-start";
    assert_eq!(events, format!("{joining} announcement-end announcement-end"));
    assert_eq!(app.hits_now("/conference")[3].form["CallSid"], you.call_sid());
    app.twilio.verify()
}

#[tokio::test]
async fn a_second_announcement_queues_replaces_or_fails() -> Result<()> {
    for overlap in [Overlap::Queue, Overlap::Replace, Overlap::Fail] {
        let app = App::start().await;
        app.twilio.configure(|config| config.quirks.overlap = overlap);
        let (you, _them, conference) = plain(&app).await?;
        let participant = format!("{conference}/Participants/{}.json", you.call_sid());
        let tail = if overlap == Overlap::Queue { r#"<Pause length="3"/>"# } else { WAIT };
        let first = app.twiml("/first", &format!("<Say>First</Say>{tail}"));
        app.post(&participant, &[("AnnounceUrl", &first)]).await;
        you.hears_text("first").await?;
        let second = app.twiml("/second", "<Say>Second</Say>");
        app.post(&participant, &[("AnnounceUrl", &second)]).await;

        let report = &app.hits("/conference", 4).await[3].form;
        let expected = match overlap {
            Overlap::Queue => ("announcement-end", &first),
            Overlap::Replace => ("announcement-end", &second),
            Overlap::Fail => ("announcement-fail", &second),
        };
        assert_eq!((&*report["StatusCallbackEvent"], &report["AnnounceUrl"]), expected);
        if overlap != Overlap::Fail {
            you.hears_text("second").await?;
        }
    }
    Ok(())
}

#[tokio::test]
async fn the_first_to_join_waits_and_cannot_be_announced_to() -> Result<()> {
    let app = App::start().await;
    app.wav("/ring.wav", 8000, &[0; 80]);
    app.twiml("/wait", r#"<Play loop="0">/ring.wav</Play>"#);
    let you = app.answered(YOU, &join("", r#"waitUrl="/wait""#)).await;
    you.hears_via(Via::Waiting).await?;
    let list = app.get("Conferences.json?Status=init").await;
    let path = format!("Conferences/{}.json", list["conferences"][0]["sid"].as_str().unwrap());
    let early = app.post(&path, &[("AnnounceUrl", "https://gw.example.com/wait")]).await;
    assert_eq!(early.1["code"], 16001);
    assert!(!you.is_connected());

    let _them = app.answered(THEM, &join("", "")).await;
    assert_eq!(you.hears_via(Via::Conference).await?.sound, Sound::Beep);
    app.twilio.verify()
}

#[tokio::test]
async fn star_runs_the_next_verbs_and_the_leg_can_rejoin() -> Result<()> {
    let app = App::start().await;
    let dial = join(r#"hangupOnStar="true""#, "");
    let menu = r#"<Gather numDigits="1" action="/key"><Say>Menu</Say></Gather>"#;
    let theirs = join("", r#"endConferenceOnExit="true""#);
    let (you, them, _) =
        connect(&app, &format!("{dial}{menu}{dial}<Say>Over</Say>"), &theirs).await?;
    them.press("*");
    you.press("*");
    you.hears_text("menu").await?;
    assert!(!you.is_connected() && them.is_connected());
    you.press_nothing();
    you.connected().await?;

    them.hang_up();
    you.ended().await?;
    assert_eq!(texts(&you), ["Menu", "Over"]);
    app.twilio.verify()
}

#[tokio::test]
async fn an_action_replaces_the_next_verbs_and_also_hears_of_a_hang_up() -> Result<()> {
    let app = App::start().await;
    let dial = join(r#"hangupOnStar="true" action="/action""#, "");
    app.twiml("/action", &format!("<Say>Back</Say>{dial}"));
    let (you, _them, _) = connect(&app, &format!("{dial}<Say>Never</Say>"), &join("", "")).await?;
    you.press("*");
    you.hears_text("back").await?;
    you.connected().await?;
    you.hang_up();
    assert_eq!(app.fields("/action", "CallStatus", 2).await, ["in-progress", "completed"]);
    assert_eq!(texts(&you), ["Back"]);
    app.twilio.verify()
}

#[tokio::test]
async fn a_change_of_flag_is_ignored_on_hold() -> Result<()> {
    let app = App::start().await;
    let (you, them, conference) =
        connect(&app, &join("", r#"endConferenceOnExit="true""#), &join("", "")).await?;
    let participant = format!("{conference}/Participants/{}.json", you.call_sid());
    app.post(&participant, &[("Hold", "true")]).await;
    assert_eq!(app.post(&participant, &[("EndConferenceOnExit", "false")]).await.0, 200);
    app.update(&you, &[("Twiml", &format!("<Response>{WAIT}</Response>"))]).await;
    them.ended().await?;
    assert_eq!(you.status(), CallStatus::InProgress);
    Ok(())
}

#[tokio::test]
async fn only_the_first_callback_counts_and_labels_are_unique() -> Result<()> {
    let app = App::start().await;
    let labelled = join("", r#"participantLabel="a""#);
    let other = join("", "").replace("/conference", "/other");
    let _phones = connect(&app, &labelled, &other).await?;
    app.hits("/conference", 3).await;
    assert!(app.hits_now("/other").is_empty());
    app.violation("only the first counts").await;

    app.answered("+12025550103", &labelled).await.ended().await?;
    app.violation("16025").await;
    Ok(())
}

#[tokio::test]
async fn an_announcement_that_cannot_be_fetched_still_ends() -> Result<()> {
    let app = App::start().await;
    let (you, _them, conference) = plain(&app).await?;
    app.serve("/gone", 404, "text/plain", b"");
    let (path, form) =
        (format!("{conference}.json"), [("AnnounceUrl", "https://gw.example.com/gone")]);
    app.post(&path, &form).await;
    assert_eq!(app.fields("/conference", "StatusCallbackEvent", 4).await[3], "announcement-end");
    app.violation("404").await;

    app.twilio.configure(|config| config.quirks.announcements_fail = true);
    app.post(&path, &form).await;
    assert_eq!(app.fields("/conference", "StatusCallbackEvent", 5).await[4], "announcement-fail");
    assert!(you.heard().is_empty());
    Ok(())
}
