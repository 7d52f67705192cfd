use std::time::{Duration, Instant};

use base64::{Engine, engine::general_purpose::STANDARD};
use futures_util::future::try_join_all;
use ghost_simulator::{CallStatus, Media, Phone, Result};
use serde_json::{Value, json};

use crate::app::{App, STREAM, WAIT, YOU, eventually};

async fn streamed(app: &App, number: &str) -> Result<Phone> {
    let phone = app.answered(number, &format!("{STREAM}{WAIT}")).await;
    phone.streaming().await?;
    Ok(phone)
}

fn is_closed(messages: &[Value]) -> bool {
    messages.last().is_some_and(Value::is_null)
}

fn frames(messages: &[Value]) -> Vec<Vec<u8>> {
    let payloads = messages.iter().filter_map(|message| message["media"]["payload"].as_str());
    payloads.map(|payload| STANDARD.decode(payload).unwrap()).collect()
}

fn loud_samples(messages: &[Value]) -> usize {
    frames(messages).concat().into_iter().filter(|&byte| byte == 0xce).count()
}

#[tokio::test]
async fn speech_arrives_whole_in_numbered_frames_of_any_size() -> Result<()> {
    for (frame_samples, burst) in [(160, 1), (57, 9)] {
        let app = App::start().await;
        app.twilio.configure(|config| config.media = Media { frame_samples, burst, opens: true });
        let dialled = Instant::now();
        let you = streamed(&app, YOU).await?;
        app.socket(0, |messages| messages.len() > 3).await;
        let last_sample = you.speak(&[1000; 2001]).await;
        assert!(last_sample - dialled >= Duration::from_millis(200), "faster than real time");
        you.hang_up();

        let messages = app.socket(0, is_closed).await;
        assert_eq!(messages[0]["event"], "connected");
        assert_eq!(messages[1]["start"]["customParameters"], json!({"token": "a&b"}));
        assert_eq!(messages[1]["start"]["callSid"], you.call_sid());
        assert_eq!(messages[3]["media"]["timestamp"], (frame_samples / 8).to_string());
        assert_eq!(messages[messages.len() - 2]["event"], "stop");
        for (index, message) in messages.iter().enumerate().take(messages.len() - 1).skip(1) {
            assert_eq!(message["sequenceNumber"], index.to_string());
        }
        assert_eq!(frames(&messages)[0], vec![0xff; frame_samples]);
        assert_eq!(loud_samples(&messages), 2001);
        let events = app.fields("/stream", "StreamEvent", 2).await;
        assert_eq!(events, ["stream-started", "stream-stopped"]);
        app.twilio.verify()?;
    }
    Ok(())
}

#[tokio::test]
async fn the_upgrade_is_signed_as_wss_in_each_of_twilios_ways() -> Result<()> {
    for (without_port, with_slash, signed) in [
        (false, false, "wss://gw.example.com:8443/media"),
        (true, false, "wss://gw.example.com/media"),
        (false, true, "wss://gw.example.com:8443/media/"),
    ] {
        let app = App::start().await;
        app.twilio.tunnel("https://gw.example.com:8443", app.address)?;
        app.twilio.configure(|config| {
            config.quirks.sign_without_port = without_port;
            config.quirks.sign_socket_with_slash = with_slash;
        });
        let stream = r#"<Start><Stream url="wss://gw.example.com:8443/media?token=1"/></Start>"#;
        app.answered(YOU, &format!("{stream}{WAIT}")).await;
        let upgrade = &app.hits("/media", 1).await[0];
        assert!(upgrade.is_signed_for(signed, &app.twilio), "{signed}");
        assert_eq!(upgrade.uri.query(), None);
    }
    Ok(())
}

#[tokio::test]
async fn a_stream_survives_new_twiml_and_the_call_survives_the_stream() -> Result<()> {
    let app = App::start().await;
    let you = streamed(&app, YOU).await?;
    app.update(&you, &[("Twiml", &format!("<Response><Say>New</Say>{WAIT}</Response>"))]).await;
    you.hears_text("new").await?;
    assert_eq!(you.open_streams(), 1);

    you.cut_stream().await?;
    assert!(app.socket(0, is_closed).await.iter().all(|message| message["event"] != "stop"));
    assert_eq!(app.fields("/stream", "StreamEvent", 2).await[1], "stream-error");
    assert_eq!(you.status(), CallStatus::InProgress);

    let streams = format!("Calls/{}/Streams", you.call_sid());
    let url = format!("wss://{}/media", app.address);
    let form = [("Url", &*url), ("Name", "b"), ("Parameter1.Name", "k"), ("Parameter1.Value", "v")];
    assert_eq!(app.post(&format!("{streams}.json"), &form).await.0, 201);
    you.streaming().await?;
    app.post(&format!("{streams}/b.json"), &[("Status", "stopped")]).await;
    assert_eq!(app.socket(1, is_closed).await[1]["start"]["customParameters"], json!({"k": "v"}));
    app.twilio.verify()
}

#[tokio::test]
async fn a_silenced_socket_stays_open_and_a_double_carries_on() -> Result<()> {
    let app = App::start().await;
    let you = streamed(&app, YOU).await?;
    you.double_stream().await?;
    eventually(|| (you.open_streams() == 2).then_some(())).await;
    you.silence_stream().await?;
    you.speak(&[1000; 400]).await;
    you.hang_up();
    assert_eq!(loud_samples(&app.socket(1, is_closed).await), 400);
    let silenced = app.socket(0, |_| true).await;
    assert!(loud_samples(&silenced) == 0 && !is_closed(&silenced));
    app.twilio.verify()
}

#[tokio::test]
async fn a_fifth_fork_is_refused() -> Result<()> {
    let app = App::start().await;
    let you = streamed(&app, YOU).await?;
    let path = format!("Calls/{}/Streams.json", you.call_sid());
    for status in [201, 201, 201, 400] {
        assert_eq!(app.post(&path, &[("Url", "wss://gw.example.com/media")]).await.0, status);
    }
    Ok(())
}

#[tokio::test]
async fn many_legs_stream_at_once_and_lose_nothing() -> Result<()> {
    // Few enough for a default limit of 256 open files, with other tests running.
    const LEGS: usize = 16;
    let app = App::start().await;
    let leg = async |index| {
        let phone = streamed(&app, &format!("+1202555{index:04}")).await?;
        phone.speak(&[1000; 4000]).await;
        phone.hang_up();
        Result::<_>::Ok(phone.discarded_frames())
    };
    assert_eq!(try_join_all((0..LEGS).map(leg)).await?, [0; LEGS]);
    for index in 0..LEGS {
        assert_eq!(loud_samples(&app.socket(index, is_closed).await), 4000);
    }
    app.twilio.verify()
}

#[tokio::test]
async fn streams_can_be_accepted_and_never_open() -> Result<()> {
    let app = App::start().await;
    app.twilio.configure(|config| config.media.opens = false);
    let you = app.answered(YOU, &format!("{STREAM}<Say>After</Say>{WAIT}")).await;
    you.hears_text("after").await?;
    you.speak(&[0; 800]).await;
    assert!(app.hits_now("/media").is_empty() && app.hits_now("/stream").is_empty());
    app.twilio.verify()
}
