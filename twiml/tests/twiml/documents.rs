use ghost_twiml::*;

#[track_caller]
fn check(document: impl ToString, verbs: &[&str]) {
    let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    let expected = format!("{declaration}<Response>{}</Response>", verbs.concat());
    assert_eq!(document.to_string(), expected);
}

#[test]
fn a_prompt_nests_inside_its_gather() {
    let gather = Gather::new()
        .action("/accept?a=1&b=2")
        .method(Method::Post)
        .num_digits(1)
        .timeout(8)
        .finish_on_key(None)
        .action_on_empty_result(true)
        .pause(1)
        .say("Press 1.")
        .play(Play::url("/tone.wav"));
    check(
        Response::new().gather(gather).hangup(),
        &[
            r#"<Gather action="/accept?a=1&amp;b=2" method="POST" numDigits="1" timeout="8""#,
            r#" finishOnKey="" actionOnEmptyResult="true">"#,
            r#"<Pause length="1"/><Say>Press 1.</Say><Play>/tone.wav</Play></Gather><Hangup/>"#,
        ],
    );
}

#[test]
fn a_leg_forks_its_audio_and_joins_a_conference() -> Result<(), Error> {
    let stream = Stream::new("wss://example.com/media".parse()?)
        .name("you")
        .track(Track::Inbound)
        .status_callback("https://example.com/stream")
        .parameter("token", "k3y")?;
    let conference = Conference::new("room-1")
        .beep(Beep::Never)
        .start_conference_on_enter(true)
        .end_conference_on_exit(false)
        .silent_wait()
        .wait_method(Method::Get)
        .participant_label("you")
        .jitter_buffer_size(JitterBuffer::Small)
        .status_callback("/events", &[ConferenceEvent::Join, ConferenceEvent::Announcement]);
    let dial = Dial::conference(conference).hangup_on_star(true).time_limit(7200).action("/left");
    check(
        Response::new().start(stream).dial(dial),
        &[
            r#"<Start><Stream url="wss://example.com/media" name="you" track="inbound_track""#,
            r#" statusCallback="https://example.com/stream">"#,
            r#"<Parameter name="token" value="k3y"/></Stream></Start>"#,
            r#"<Dial hangupOnStar="true" timeLimit="7200" action="/left">"#,
            r#"<Conference beep="false" startConferenceOnEnter="true" endConferenceOnExit="false""#,
            r#" waitUrl="" waitMethod="GET" participantLabel="you" jitterBufferSize="small""#,
            r#" statusCallback="/events" statusCallbackEvent="join announcement">"#,
            "room-1</Conference></Dial>",
        ],
    );
    Ok(())
}

#[test]
fn an_announcement_says_plays_pauses_and_redirects() {
    let greeting = Say::new("Hello").voice("Polly.Amy").language("en-GB");
    let ringback = Play::url("/ring.wav").repeat(0);
    check(
        Announcement::new().say(greeting).play(ringback).pause(2).redirect("/again"),
        &[
            r#"<Say voice="Polly.Amy" language="en-GB">Hello</Say>"#,
            r#"<Play loop="0">/ring.wav</Play><Pause length="2"/><Redirect>/again</Redirect>"#,
        ],
    );
}

#[test]
fn keys_are_pressed_through_an_attribute() -> Result<(), Error> {
    check(Response::new().play(Play::digits(&"1w2#".parse()?)), &[r#"<Play digits="1w2#"/>"#]);
    Ok(())
}

#[test]
fn a_rejection_gives_its_reason() {
    check(Response::reject(RejectReason::Busy), &[r#"<Reject reason="busy"/>"#]);
    check(Response::reject(RejectReason::Rejected), &[r#"<Reject reason="rejected"/>"#]);
}

#[test]
fn an_attribute_set_twice_is_written_once() {
    let gather = Gather::new().finish_on_key(Some(Key::HASH)).finish_on_key(Some(Key::STAR));
    check(Response::new().gather(gather), &[r#"<Gather finishOnKey="*"/>"#]);
}
