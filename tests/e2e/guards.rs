//! Forged requests, bad sockets and planted secrets, with a live call unharmed.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use eventsource_stream::Eventsource;
use futures_util::{SinkExt, StreamExt};
use ghost_simulator::{Endpoint, RestFault};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use crate::support::{CALLEE, Rig, USER, apply, paused};

type Socket = WebSocketStream<MaybeTlsStream<tokio::net::TcpStream>>;

const GOAL: &str = "book a table Friday 8pm";

fn sign(key: &str, message: &str) -> String {
    let mac = Hmac::<sha1::Sha1>::new_from_slice(key.as_bytes()).unwrap();
    STANDARD.encode(mac.chain_update(message).finalize().into_bytes())
}

/// `None` if the gateway turns it away.
async fn open_socket(rig: &Rig, path: &str, key: &str) -> Option<Socket> {
    let mut request = rig.ghost.url(path).replace("http", "ws").into_client_request().unwrap();
    let signature = sign(key, &format!("wss://gw.example.com{path}"));
    request.headers_mut().insert("x-twilio-signature", signature.parse().unwrap());
    let no_delay = true;
    Some(tokio_tungstenite::connect_async_with_config(request, None, no_delay).await.ok()?.0)
}

/// For this frame, and so sooner than for saying nothing.
async fn is_closed_after(mut socket: Socket, frame: Message) -> bool {
    let _ = socket.send(frame).await;
    let reply = tokio::time::timeout(std::time::Duration::from_secs(1), socket.next()).await;
    matches!(reply, Ok(None | Some(Err(_) | Ok(Message::Close(_)))))
}

#[apply(paused!)]
async fn forged_requests_and_bad_sockets_are_refused_and_the_call_is_unharmed() {
    let rig = Rig::new().await;
    let line = rig.connect(GOAL).await;
    let (http, real_key, sid) = (rig.ghost.http(), rig.twilio.auth_token(), line.them.call_sid());

    let path = format!("/twilio/calls/{}/legs/them/status", line.id);
    let signed = format!("https://gw.example.com{path}CallSid{sid}CallStatus");
    for signature in [
        String::new(),
        sign("another key", &format!("{signed}completed")),
        sign(&real_key, &format!("{signed}ringing")),
    ] {
        let request = http.post(rig.ghost.url(&path)).header("x-twilio-signature", signature);
        let response = request.form(&[("CallSid", sid), ("CallStatus", "completed")]).send().await;
        assert_eq!(response.unwrap().status(), 404);
    }
    for token in ["", "wrong"] {
        let response = http
            .post(rig.ghost.url("/v1/calls/current/hangup"))
            .bearer_auth(token)
            .send()
            .await
            .unwrap();
        assert_eq!(
            (response.status().as_u16(), response.text().await.unwrap()),
            (404, "Not found\n".into())
        );
    }

    // A restart shows us a real token, which Twilio's own socket then uses up.
    line.them.cut_stream().await.unwrap();
    let restart = rig.twilio.requested(Endpoint::CreateStream, 1).await.unwrap();
    rig.ghost.events_until(|event| event["type"] == "hearing" && event["cause"].is_null()).await;
    let start = |token: &str| {
        let start =
            json!({ "callSid": sid, "streamSid": "MZ1", "customParameters": { "token": token } });
        Message::text(json!({ "event": "start", "start": start }).to_string())
    };
    let path = format!("/twilio/calls/{}/media", line.id);
    assert!(open_socket(&rig, &path, "another key").await.is_none());
    for frame in [
        start(restart.get("Parameter1.Value").unwrap()),
        start("them-99999999.forged"),
        Message::text("{\"event\":"),
        Message::binary(vec![0xff; 160]),
        Message::text("x".repeat(1024 * 1024)),
    ] {
        let socket = open_socket(&rig, &path, &real_key).await.unwrap();
        assert!(is_closed_after(socket, frame).await);
    }

    // Twilio repeats a genuine request when it misses the answer. Hush must not undo itself.
    let path = format!("/twilio/calls/{}/legs/you/menu-0", line.id);
    let form = [("CallSid", line.you.call_sid()), ("Digits", "3")];
    let signature =
        sign(&real_key, &format!("https://gw.example.com{path}CallSid{}Digits3", form[0].1));
    for _ in 0..2 {
        let request = http.post(rig.ghost.url(&path)).header("x-twilio-signature", &signature);
        assert!(request.form(&form).send().await.unwrap().text().await.unwrap().contains("Hushed"));
    }

    rig.say(&line.them, "We only have Saturday.").await;
    assert_eq!(rig.ghost.json(&["status"]).await["state"], "live");
    assert_eq!(rig.twilio.requests_to(Endpoint::CreateStream).len(), 1);
}

#[apply(paused!)]
async fn events_resume_from_the_last_one_seen() {
    let rig = Rig::new().await;
    rig.ring(GOAL).await.1.busy();
    let all = rig.ghost.events_until(|event| event["type"] == "summary").await;
    let request = rig.ghost.http().get(rig.ghost.url("/v1/calls/current/events"));
    let request = request
        .bearer_auth(rig.ghost.token("agent"))
        .header("Last-Event-ID", all[1]["seq"].to_string());
    let rest = request.send().await.unwrap().bytes_stream().eventsource();
    let ids: Vec<_> = rest.map(|event| event.unwrap().id).collect().await;
    assert_eq!(ids, all[2..].iter().map(|event| event["seq"].to_string()).collect::<Vec<_>>());
}

#[apply(paused!)]
async fn planted_secrets_stay_out_of_logs_errors_and_the_database() {
    let rig = Rig::with(&[("OPENAI_API_KEY", "sk-planted-key")]).await;
    rig.twilio.fail_next(Endpoint::CreateCall, RestFault::Error { status: 400, code: 21211 });
    let failed = rig.ghost.run(&["start", CALLEE, GOAL]).await;
    let refused = rig.ghost.run(&["start", "+12025550199", GOAL]).await;

    let line = rig.connect("pay my bill, card 4111 1111 1111 1111").await;
    rig.ghost.json(&["note", "social security number: 078-05-1120"]).await;
    rig.say(&line.them, "We only have Saturday.").await;
    rig.ghost.json(&["hint"]).await;
    line.you.hang_up();
    rig.finish().await;

    let secrets = [rig.twilio.auth_token(), rig.ghost.token("owner"), rig.ghost.token("agent")];
    let secrets: Vec<_> = secrets
        .iter()
        .map(String::as_str)
        .chain(["sk-planted", "4111 1111", "078-05-1120"])
        .collect();
    let database = String::from_utf8_lossy(&rig.ghost.database_bytes()).into_owned();
    assert!(database.contains("Saturday") && !rig.ghost.log().is_empty());
    for secret in &secrets {
        assert!(!database.contains(secret), "{secret} is in the database");
    }
    let told = [rig.ghost.log(), failed.stdout, failed.stderr, refused.stderr].concat();
    for private in secrets.into_iter().chain([&USER[2..], &CALLEE[2..], "2025550199", "Saturday"]) {
        assert!(!told.contains(private), "{private} is in a log or an error:\n{told}");
    }

    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!(mode(&rig.ghost.home()), 0o700);
        for file in std::fs::read_dir(rig.ghost.home()).unwrap().map(|file| file.unwrap().path()) {
            assert_eq!(mode(&file), 0o600, "{file:?}");
        }
    }
}
