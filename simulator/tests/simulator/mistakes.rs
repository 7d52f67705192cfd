//! Each of these is a mistake that the simulator must catch.

use crate::app::{App, Form, STREAM, WAIT, YOU};

#[tokio::test]
async fn in_twiml() {
    let stream = |attributes: &str| format!("<Start><Stream {attributes}/></Start>{WAIT}");
    let again = STREAM.replace("fork", "again");
    let conference = |attributes| format!("<Dial><Conference {attributes}>x</Conference></Dial>");
    for (verbs, violation) in [
        ("<Say>R&D</Say>".into(), "12100"),
        ("<say>Hi</say>".into(), "<say> is illegal"),
        ("Hello".into(), "<Response> cannot hold text"),
        ("<Gather><Hangup/></Gather>".into(), "<Hangup> is illegal or unsimulated inside <Gather>"),
        ("<Conference>x</Conference>".into(), "inside <Response>"),
        (r#"<Gather numdigits="1"/>"#.into(), "attribute `numdigits`"),
        (r#"<Pause length="0.5"/>"#.into(), "not a whole number"),
        (r#"<Play digits="1,2"/>"#.into(), "not keys"),
        ("<Play>/wide.wav</Play>".into(), "not 8 kHz"),
        ("<Redirect>/plain</Redirect>".into(), "content type `text/plain`"),
        ("<Redirect>/forbidden</Redirect>".into(), "403"),
        ("<Redirect>/plain#rc=9</Redirect>".into(), "override `rc=9`"),
        (conference(r#"beep="no""#), "beep=\"no\""),
        (conference(r#"statusCallbackEvent="join,leave""#), "unknown event"),
        (conference(r#"waitUrl="/hangup""#), "may only <Say>"),
        (format!("<Dial><Conference>call{YOU}</Conference></Dial>"), "holds a phone number"),
        (STREAM.into(), "no verb follows"),
        (format!(r#"{STREAM}<Pause length="3"/>{again}{WAIT}"#), "survives new TwiML"),
        (stream(r#"url="wss://gw.example.com/media?token=1""#), "has a query"),
        (stream(r#"url="https://gw.example.com/media""#), "31923"),
        (stream(r#"url="wss://gw.example.com/media" track="inbound""#), "unknown track"),
        (stream(r#"url="wss://gw.example.com/forbidden""#), "31920"),
        (stream(r#"url="wss://gw.example.com/chatty""#), "receive-only"),
    ] {
        let app = App::start().await;
        app.wav("/wide.wav", 16_000, &[0]);
        app.twiml("/hangup", "<Hangup/>");
        app.serve("/plain", 200, "text/plain", b"<Response/>");
        app.serve("/forbidden", 403, "text/plain", b"");
        app.answered(YOU, &verbs).await;
        app.violation(violation).await;
    }
}

#[tokio::test]
async fn in_creating_a_call() {
    let cases: [(Form, _, _); 8] = [
        (&[("StatusCallbackEvent", "initiated ringing")], 201, "21626"),
        (&[("Timelimit", "60")], 201, "`Timelimit` is unknown"),
        (&[("Twiml", "<Response/>")], 201, "ignored when `Url`"),
        (&[("MachineDetection", "Enable"), ("AsyncAmd", "true")], 201, "need each other"),
        (&[("Timeout", "601")], 400, "`Timeout` must be"),
        (&[("SendDigits", "1,2")], 400, "SendDigits"),
        (&[("Url", "/voice")], 400, "21205"),
        (&[("StatusCallback", "https://my_host.example.com/")], 400, "21609"),
    ];
    for (form, status, violation) in cases {
        let app = App::start().await;
        assert_eq!(app.create(YOU, form).await.0, status, "{form:?}");
        app.violation(violation).await;
    }
}

#[tokio::test]
async fn in_other_requests_and_replies() {
    let app = App::start().await;
    app.serve("/status", 200, "application/json", b"{}");
    let you = app.answered(YOU, WAIT).await;
    app.update(&you, &[("Status", "canceled")]).await;
    app.get("Calls.json?To=+12025550101").await;
    app.get("Call.json").await;
    let url = "https://gw.example.com/voice";
    app.post("Calls.json", &[("To", YOU), ("From", "+12025550100"), ("Url", url)]).await;
    app.rest(reqwest::Method::POST, "Messages.json").json(&[0]).send().await.unwrap();
    for violation in
        ["a 204", "send completed", "not encoded", "Call.json", "TimeLimit", "form-encoded"]
    {
        app.violation(violation).await;
    }
    assert!(app.twilio.verify().is_err() && !you.status().is_over());
}

#[tokio::test]
async fn space_joined_events_lose_the_progress_callbacks() {
    let app = App::start().await;
    app.ring(YOU, &[("StatusCallbackEvent", "initiated ringing completed")]).await.busy();
    assert_eq!(app.fields("/status", "CallStatus", 1).await, ["busy"]);
}
