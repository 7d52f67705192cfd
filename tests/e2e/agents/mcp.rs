//! `ghost mcp`, spoken to in JSON-RPC.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout};

use super::{assert_says, pick_up};
use crate::support::clock::real_pace;
use crate::support::{CALLEE, Ghost, PATIENCE, Rig, apply, paused};

struct Client {
    server: Child,
    output: Lines<BufReader<ChildStdout>>,
    requests: u64,
}

impl Client {
    async fn connect(ghost: &Ghost) -> Self {
        let mut server = ghost.command(&["mcp"]);
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, output, requests: 0 };
        let hello = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": { "name": "test", "version": "1" },
        });
        assert_eq!(client.ask("initialize", hello).await["serverInfo"]["name"], "ghost-call");
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).await;
        client
    }

    async fn send(&mut self, message: Value) {
        let input = self.server.stdin.as_mut().unwrap();
        input.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn ask(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let id = self.requests;
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })).await;
        let line = tokio::time::timeout(PATIENCE, self.output.next_line()).await.unwrap();
        serde_json::from_str::<Value>(&line.unwrap().unwrap()).unwrap()["result"].take()
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        let result = self.ask("tools/call", json!({ "name": name, "arguments": arguments })).await;
        let reply: Value =
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(result["isError"], reply["ok"] == false);
        reply
    }
}

#[apply(paused!)]
async fn dialling_and_intervening_are_off_until_each_is_turned_on() {
    let _pace = real_pace();
    let mut rig = Rig::configured().await;
    let mut client = Client::connect(&rig.ghost).await;
    let listed = client.ask("tools/list", json!({})).await;
    let catalogue = super::tools::catalogue();
    for (index, tool) in catalogue["tools"].as_array().unwrap().iter().enumerate() {
        assert_eq!(listed["tools"][index]["inputSchema"], tool["parameters"]);
        let reply = client.call(tool["name"].as_str().unwrap(), json!({})).await;
        assert_says(&reply, false, if index == 0 { "goal is empty" } else { "no call yet" });
    }

    rig.serve().await;
    let start = json!({ "goal": "book a table", "callee_number": CALLEE });
    assert_says(&client.call("ghost_start", start.clone()).await, false, "mcp_allow_dial");
    assert!(rig.twilio.calls().is_empty());
    rig.ghost.file("home/config.toml", "mcp_allow_dial = true");
    assert_eq!(client.call("ghost_start", start).await["mode"], "twilio");
    let line = pick_up(&rig).await;

    let say = json!({ "text": "One moment, please." });
    assert_says(&client.call("ghost_intervene", say.clone()).await, false, "mcp_allow_intervene");
    rig.ghost.file("home/config.toml", "mcp_allow_intervene = true");
    assert_says(&client.call("ghost_intervene", say.clone()).await, false, "intervene allow");
    rig.ghost.json(&["intervene", "allow"]).await;
    assert_says(&client.call("ghost_intervene", say).await, true, "will say");
    line.them.hears(|_| true).await.unwrap();

    assert_says(&client.call("ghost_hangup", json!({})).await, true, "Hung up");
    assert_eq!(client.call("ghost_summary", json!({})).await["summary"], rig.finish().await);
    drop(client.server.stdin.take());
    assert!(client.server.wait().await.unwrap().success());
}
