//! The hand-off through the dashboard of a Hermes after 0.19, as its source reads. The real 0.19 is
//! in `tests/hermes/`.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Query, State};
use axum::response::Response;
use axum::routing::get;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::fakes::{COMMAND, SECRET};
use super::handoff::finished_call;
use super::{assert_says, chat, words};
use crate::support::{Rig, apply, eventually, paused};

/// What the latest client has sent.
type Heard = Arc<Mutex<Vec<Value>>>;

async fn upgrade(
    State(heard): State<Heard>,
    Query(query): Query<HashMap<String, String>>,
    socket: WebSocketUpgrade,
) -> Response {
    socket.on_upgrade(async move |mut socket| {
        if query["token"] == SECRET {
            return converse(socket, heard).await;
        }
        let refusal = CloseFrame { code: 4401, reason: "".into() };
        socket.send(Message::Close(Some(refusal))).await.unwrap();
    })
}

async fn converse(mut socket: WebSocket, heard: Heard) {
    heard.lock().clear();
    let mut outgoing = vec![event("gateway.ready", json!({}))];
    loop {
        for message in outgoing {
            let _ = socket.send(Message::text(message.to_string())).await;
        }
        let Some(Ok(Message::Text(text))) = socket.recv().await else { return };
        let message: Value = serde_json::from_str(&text).unwrap();
        outgoing = react(&message);
        heard.lock().push(message);
    }
}

fn react(message: &Value) -> Vec<Value> {
    let result = |result: Value| json!({ "id": message["id"], "result": result });
    let ask =
        |id: &str, method: &str, params| json!({ "id": id, "method": method, "params": params });
    let approval = json!({ "request_id": "r7", "command": COMMAND, "description": "risky" });
    match message["method"].as_str().or(message["id"].as_str()).unwrap() {
        "session.create" => vec![result(json!({ "session_id": "s" }))],
        "prompt.submit" => {
            let mut foreign = event("message.complete", json!({ "text": "Another session's." }));
            foreign["params"]["session_id"] = "other".into();
            let tool = event("tool.start", json!({ "name": "process_manage" }));
            vec![result(json!({})), foreign, tool, ask("password", "sudo", json!({}))]
        }
        "password" => vec![ask("risky", "approval", approval)],
        "risky" => {
            let questions = json!([
                { "qid": "a", "question": "Which calendar?", "choices": ["Home", "Work"] },
                { "qid": "b", "question": "Any note?" },
            ]);
            vec![ask("which", "clarify", json!({ "questions": questions }))]
        }
        "which" => vec![
            ask("withdrawn", "approval", approval),
            event("request.cancel", json!({ "id": "withdrawn" })),
            ask("last", "approval", json!({ "request_id": "r8", "command": "the last command" })),
        ],
        "last" | "withdrawn" => {
            vec![event("message.complete", json!({ "text": "All done.", "status": "complete" }))]
        }
        _ => vec![result(json!({}))],
    }
}

fn event(kind: &str, payload: Value) -> Value {
    json!({ "method": "event", "params": { "type": kind, "session_id": "s", "payload": payload } })
}

#[apply(paused!)]
async fn the_dashboard_carries_progress_approvals_questions_and_a_cancel() {
    let heard = Heard::default();
    let router = Router::new().route("/api/ws", get(upgrade)).with_state(Arc::clone(&heard));
    let url = format!("http://{}", crate::support::serve(router).await);
    let find = |key: &str, name: &str| heard.lock().iter().find(|it| it[key] == name).cloned();
    let sent = async |key, name| eventually(name, async || find(key, name)).await;
    let mut rig = Rig::with(&[
        ("GHOST_HANDOFF_VIA", "dashboard"),
        ("GHOST_HANDOFF_URL", &url),
        ("GHOST_HANDOFF_SECRET", SECRET),
    ])
    .await;
    finished_call(&rig).await;
    let ghost = &mut rig.ghost;

    let refusal = ghost.set("GHOST_HANDOFF_SECRET", "not-the-one").refusal(&["handoff"]).await;
    assert!(refusal.contains("refused the token") && !refusal.contains("not-the-one"), "{refusal}");

    ghost.set("GHOST_HANDOFF_SECRET", SECRET);
    let ran = ghost.run_with_input(&["handoff"], "y\nWork, please\n\n").await;
    for shown in ["going to run a command", "has a question", "All done."] {
        assert!(ran.code == 0 && ran.stdout.contains(shown), "{ran:?}");
    }
    assert_eq!(sent("method", "session.close").await["params"]["session_id"], "s");
    assert_eq!(sent("method", "session.create").await["params"]["source"], "ghost");
    assert_eq!(sent("id", "password").await["error"]["code"], -32601);
    assert_eq!(sent("id", "risky").await["result"], json!({ "choice": "once" }));
    let answers = json!({ "answers": { "a": "Work, please", "b": "" } });
    assert_eq!(sent("id", "which").await["result"], answers);

    for (typed, shown) in [
        ("again", COMMAND),
        ("answer yes", "Which calendar? (Home / Work)"),
        ("answer The HOME one", "/ghost handoff answer"),
    ] {
        assert_says(&chat(ghost, &format!("handoff {typed}")).await, true, shown);
    }
    assert_eq!(sent("id", "risky").await["result"], json!({ "choice": "deny" }));
    chat(ghost, "handoff deny").await;
    let moves_on =
        async || words(&chat(ghost, "handoff").await).contains("the last command").then_some(());
    eventually("the withdrawn request to go", moves_on).await;
    assert_says(&chat(ghost, "handoff allow").await, true, "All done.");
    assert_eq!(
        sent("id", "which").await["result"]["answers"],
        json!({ "a": "The HOME one", "b": "No" })
    );
    assert_eq!(find("id", "withdrawn"), None);

    #[cfg(unix)]
    {
        super::handoff::interrupt(ghost.command(&["handoff", "--again"])).await;
        assert_eq!(sent("method", "session.interrupt").await["params"]["session_id"], "s");
        assert_eq!(find("id", "risky"), None);
    }
}
