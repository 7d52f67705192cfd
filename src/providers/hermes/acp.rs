//! `hermes acp`: the Agent Client Protocol, as JSON-RPC with a child process.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::run::{CANCEL_PATIENCE, CANCELLED, Category, Run};
use super::{MAX_REPLY_BYTES, NotDelivered, Payload};

/// Hermes needs seconds to start, and many more on a busy machine.
const START_LIMIT: Duration = Duration::from_secs(120);
const OUR_VARIABLES: [&str; 3] = ["DEEPGRAM_", "GHOST_", "TWILIO_"];
const METHOD_NOT_FOUND: i32 = -32601;

struct Agent<'a> {
    run: &'a Run,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// The part of a message that has arrived. It is kept here so that a read can be interrupted.
    line: Vec<u8>,
    requests: u64,
    /// The id of a permission request that awaits the user.
    asking: Option<Value>,
    said: String,
    _child: Child,
}

pub async fn converse(payload: &Payload, run: &Run) -> Result<String> {
    let not_started = |error: anyhow::Error| {
        let advice = "Check that `hermes acp` runs: it needs Hermes on PATH, with its `acp` extra.";
        NotDelivered(format!("Hermes did not start ({error}). {advice}"))
    };
    let mut agent = Agent::spawn(run).map_err(not_started)?;
    let session = tokio::select! {
        session = timeout(START_LIMIT, agent.open()) => {
            session.unwrap_or_else(|_| Err(anyhow!("it never answered"))).map_err(not_started)?
        }
        () = run.cancelled() => bail!(NotDelivered("Cancelled before Hermes had the call.".into())),
    };
    let prompt =
        json!({ "sessionId": session, "prompt": [{ "type": "text", "text": payload.prompt() }] });
    let result = tokio::select! {
        biased;
        () = run.cancelled() => None,
        result = agent.call("session/prompt", prompt) => Some(result),
    };
    let Some(result) = result else {
        let _ = timeout(CANCEL_PATIENCE, agent.cancel(&session)).await;
        bail!(CANCELLED);
    };
    match result.context("Hermes could not finish")?["stopReason"].as_str() {
        Some("end_turn") => Ok(agent.said),
        Some("cancelled") => bail!(CANCELLED),
        reason => bail!("Hermes stopped early ({}). {}", reason.unwrap_or("unknown"), agent.said),
    }
}

impl<'a> Agent<'a> {
    fn spawn(run: &'a Run) -> Result<Self> {
        let mut command = Command::new("hermes");
        command.arg("acp").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Hermes has a shell, and no need of Ghost's credentials.
        let is_ours = |name: &str| OUR_VARIABLES.iter().any(|prefix| name.starts_with(prefix));
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|name| is_ours(name) && name != "GHOST_HOME") {
                command.env_remove(name);
            }
        }
        // In a group of its own, Ctrl-C reaches it only as an orderly cancel.
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.kill_on_drop(true).spawn()?;
        Ok(Self {
            run,
            input: child.stdin.take().context("it has no input")?,
            output: BufReader::new(child.stdout.take().context("it has no output")?),
            line: Vec::new(),
            requests: 0,
            asking: None,
            said: String::new(),
            _child: child,
        })
    }

    /// Gives the new session's id.
    async fn open(&mut self) -> Result<Value> {
        self.call("initialize", json!({ "protocolVersion": 1, "clientCapabilities": {} })).await?;
        let cwd = dirs::home_dir().unwrap_or_else(std::env::temp_dir);
        let new = json!({ "cwd": cwd.to_string_lossy(), "mcpServers": [] });
        Ok(self.call("session/new", new).await?["sessionId"].clone())
    }

    async fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params })).await?;
        loop {
            let message = self.receive().await?;
            match message["method"].as_str() {
                Some(method) => self.handle(method, &message).await?,
                None if message["id"] != self.requests => {}
                None => match message["error"]["message"].as_str() {
                    Some(error) => bail!("{error}"),
                    None => return Ok(message["result"].clone()),
                },
            }
        }
    }

    async fn cancel(&mut self, session: &Value) -> Result<()> {
        self.send(json!({ "method": "session/cancel", "params": { "sessionId": session } }))
            .await?;
        loop {
            if let Some(id) = self.asking.take() {
                self.decide(&id, None).await?;
            }
            let message = self.receive().await?;
            match message["method"].as_str() {
                Some("session/request_permission") => self.asking = Some(message["id"].clone()),
                None if message["id"] == self.requests => return Ok(()),
                _ => {}
            }
        }
    }

    async fn handle(&mut self, method: &str, message: &Value) -> Result<()> {
        let (id, params) = (&message["id"], &message["params"]);
        let category = |tool: &Value| Category::of(tool["kind"].as_str().unwrap_or_default());
        match (method, params["update"]["sessionUpdate"].as_str()) {
            ("session/update", Some("tool_call")) => {
                // Only what it says after its last tool is its answer.
                self.said.clear();
                self.run.uses(category(&params["update"]));
            }
            ("session/update", Some("agent_message_chunk"))
                if self.said.len() < MAX_REPLY_BYTES =>
            {
                self.said.extend(params["update"]["content"]["text"].as_str());
            }
            ("session/request_permission", _) => {
                self.asking = Some(id.clone());
                let tool = &params["toolCall"];
                let detail = tool["title"].as_str().unwrap_or_default();
                let allowed = self.run.permits(category(tool), detail).await;
                self.asking = None;
                self.decide(id, option(&params["options"], allowed)).await?;
            }
            _ if id.is_null() => {}
            _ => {
                let error = json!({ "code": METHOD_NOT_FOUND, "message": "Method not found" });
                self.send(json!({ "id": id, "error": error })).await?;
            }
        }
        Ok(())
    }

    async fn decide(&mut self, request: &Value, option: Option<&Value>) -> Result<()> {
        let outcome = match option {
            Some(id) => json!({ "outcome": "selected", "optionId": id }),
            None => json!({ "outcome": "cancelled" }),
        };
        self.send(json!({ "id": request, "result": { "outcome": outcome } })).await
    }

    async fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        self.input.write_all(format!("{message}\n").as_bytes()).await.ok().context("it exited")?;
        Ok(self.input.flush().await?)
    }

    /// Null for a line that is not JSON.
    async fn receive(&mut self) -> Result<Value> {
        let room = MAX_REPLY_BYTES.saturating_sub(self.line.len()) as u64;
        (&mut self.output).take(room).read_until(b'\n', &mut self.line).await?;
        match std::mem::take(&mut self.line) {
            line if line.ends_with(b"\n") => Ok(serde_json::from_slice(&line).unwrap_or_default()),
            line if line.len() < MAX_REPLY_BYTES => bail!("it exited"),
            _ => bail!("it sent a message of over {} MB", MAX_REPLY_BYTES >> 20),
        }
    }
}

/// The id of the option that says this, chosen by its kind, never by its place or its name. A yes
/// is for this once, so without such an option it is a no.
fn option(options: &Value, allowed: bool) -> Option<&Value> {
    let kinds = ["allow_once", "reject_once", "reject_always"].into_iter();
    let of_kind = |kind| options.as_array()?.iter().find(|option| option["kind"] == kind);
    kinds.skip(usize::from(!allowed)).find_map(of_kind).map(|option| &option["optionId"])
}
