//! `hermes acp`: the Agent Client Protocol, with a child process.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    CancelNotification, ContentBlock, ContentChunk, InitializeRequest, NewSessionRequest,
    PermissionOption, PermissionOptionKind, PromptRequest, PromptResponse,
    RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    SelectedPermissionOutcome, SessionId, SessionNotification, SessionUpdate, StopReason,
    TextContent, ToolKind,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{Agent, Client, Lines, on_receive_notification, on_receive_request};
use anyhow::{Context, Result, anyhow};
use futures_util::{SinkExt, TryStreamExt};
use serde_json::Value;
use tokio::process::{Child, Command};
use tokio::sync::{mpsc, oneshot};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};
use tokio_util::task::AbortOnDropHandle;

use super::session::{AgentRequest, Ending, Event, Response, SHORT_WAIT, Session};
use super::{Category, MAX_REPLY_BYTES};

const EXITED: &str = "Hermes exited before it had finished. See its log.";
const OUR_VARIABLES: [&str; 3] = ["DEEPGRAM_", "GHOST_", "TWILIO_"];
/// Time for Hermes to end the commands that it started, once its input is closed.
const EXIT_PATIENCE: Duration = Duration::from_secs(3);
const MAX_UNREAD: usize = 16;

type Permission = (RequestPermissionRequest, Responder<RequestPermissionResponse>);

pub struct Acp {
    connection: ConnectionTo<Agent>,
    session: SessionId,
    received: mpsc::Receiver<Received>,
    finish: mpsc::WeakSender<Received>,
    permissions: BTreeMap<u64, Permission>,
    requests: u64,
    said: String,
    io: AbortOnDropHandle<()>,
    child: Child,
}

/// One channel carries all three, so that they keep their order.
enum Received {
    Update(Box<SessionUpdate>),
    Permission(Box<Permission>),
    Finished(agent_client_protocol::Result<PromptResponse>),
}

/// The user's own Hermes. It has a shell, and no need of Ghost's credentials.
pub fn installed() -> Command {
    let mut command = Command::new("hermes");
    let is_ours = |name: &str| OUR_VARIABLES.iter().any(|prefix| name.starts_with(prefix));
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| is_ours(name) && name != "GHOST_HOME") {
            command.env_remove(name);
        }
    }
    command
}

impl Acp {
    /// Hermes has a session for the call after this, but knows nothing of the call.
    pub async fn open(mut hermes: Command, cwd: &Path) -> Result<Self> {
        hermes.arg("acp").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // In a group of its own, Ctrl-C reaches it only as an orderly cancel.
        #[cfg(unix)]
        hermes.process_group(0);
        let mut child = hermes.kill_on_drop(true).spawn()?;
        let (sender, received) = mpsc::channel(MAX_UNREAD);
        let finish = sender.downgrade();
        let (connection, io) = connect(&mut child, sender).await?;
        let greeting = InitializeRequest::new(ProtocolVersion::V1);
        connection.send_request(greeting).block_task().await.map_err(plain)?;
        let opened = connection.send_request(NewSessionRequest::new(cwd)).block_task().await;
        let session = opened.map_err(plain)?.session_id;
        let (permissions, said) = Default::default();
        Ok(Self {
            connection,
            session,
            received,
            finish,
            permissions,
            requests: 0,
            said,
            io,
            child,
        })
    }

    pub fn submit(&self, prompt: &str) -> Result<()> {
        let prompt = vec![ContentBlock::Text(TextContent::new(prompt))];
        let request =
            self.connection.send_request(PromptRequest::new(self.session.clone(), prompt));
        let finish = self.finish.upgrade().context(EXITED)?;
        let report = async move |result| forward(&finish, Received::Finished(result)).await;
        request.on_receiving_result(report).map_err(plain)
    }

    /// Returns once the process has gone.
    pub async fn close(self) {
        let Self { io, mut child, .. } = self;
        drop(io);
        let _ = tokio::time::timeout(EXIT_PATIENCE, child.wait()).await;
        let _ = child.kill().await;
    }

    fn read(&mut self, received: Received) -> Option<Event> {
        match received {
            Received::Update(update) => match *update {
                SessionUpdate::ToolCall(tool) => {
                    // Only what it says after its last tool is its answer.
                    self.said.clear();
                    Some(Event::Uses(category(tool.kind)))
                }
                SessionUpdate::AgentMessageChunk(ContentChunk {
                    content: ContentBlock::Text(chunk),
                    ..
                }) if self.said.len() < MAX_REPLY_BYTES => {
                    self.said += &chunk.text;
                    None
                }
                _ => None,
            },
            Received::Permission(permission) => {
                let tool = permission.0.tool_call.fields.clone();
                let (kind, title) = (tool.kind.unwrap_or_default(), tool.title.unwrap_or_default());
                self.requests += 1;
                self.permissions.insert(self.requests, *permission);
                let request = AgentRequest::Approval(category(kind), title);
                Some(Event::Asks { id: self.requests.into(), request, wait: SHORT_WAIT })
            }
            Received::Finished(result) => {
                Some(Event::Ends(match result.map(|it| it.stop_reason) {
                    Ok(StopReason::EndTurn) => Ending::Completed(std::mem::take(&mut self.said)),
                    Ok(StopReason::Cancelled) => Ending::Cancelled,
                    Ok(_) => Ending::Failed(format!("it stopped early. {}", self.said)),
                    Err(error) => Ending::Failed(error.message),
                }))
            }
        }
    }
}

impl Session for Acp {
    async fn next(&mut self) -> Result<Event> {
        loop {
            let received = self.received.recv().await.context(EXITED)?;
            if let Some(event) = self.read(received) {
                return Ok(event);
            }
        }
    }

    async fn respond(&mut self, id: &Value, response: Response) {
        if let Some((request, responder)) = id.as_u64().and_then(|id| self.permissions.remove(&id))
        {
            let allowed = matches!(response, Response::Approval(true));
            decide(responder, option(&request.options, allowed));
        }
    }

    async fn cancel(&mut self) -> Result<()> {
        let cancel = CancelNotification::new(self.session.clone());
        self.connection.send_notification(cancel).map_err(plain)?;
        loop {
            for (_, responder) in std::mem::take(&mut self.permissions).into_values() {
                decide(responder, None);
            }
            if let Event::Ends(_) = self.next().await? {
                return Ok(());
            }
        }
    }
}

/// The connection lasts until the child closes its output, or the handle is dropped.
async fn connect(
    child: &mut Child,
    updates: mpsc::Sender<Received>,
) -> Result<(ConnectionTo<Agent>, AbortOnDropHandle<()>)> {
    let (input, output) = child.stdin.take().zip(child.stdout.take()).context("it has no pipes")?;
    let lines = || LinesCodec::new_with_max_length(MAX_REPLY_BYTES);
    let transport = Lines::new(
        SinkExt::<String>::sink_map_err(FramedWrite::new(input, lines()), io::Error::other),
        FramedRead::new(output, lines()).map_err(io::Error::other),
    );
    let (permissions, (connected, connection)) = (updates.clone(), oneshot::channel());
    let client = (Client.v1())
        .on_receive_notification(
            async move |it: SessionNotification, _| {
                forward(&updates, Received::Update(Box::new(it.update))).await
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |it: RequestPermissionRequest, responder, _| {
                forward(&permissions, Received::Permission(Box::new((it, responder)))).await
            },
            on_receive_request!(),
        )
        .connect_with(transport, async |connection: ConnectionTo<Agent>| {
            let _ = connected.send(connection.clone());
            connection.incoming_closed().await;
            Ok(())
        });
    let io = AbortOnDropHandle::new(tokio::spawn(async { drop(client.await) }));
    Ok((connection.await.ok().context("it exited")?, io))
}

async fn forward(to: &mpsc::Sender<Received>, it: Received) -> agent_client_protocol::Result<()> {
    let _ = to.send(it).await;
    Ok(())
}

fn decide(responder: Responder<RequestPermissionResponse>, option: Option<&PermissionOption>) {
    let outcome = option.map_or(RequestPermissionOutcome::Cancelled, |option| {
        RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
    });
    let _ = responder.respond(RequestPermissionResponse::new(outcome));
}

/// The option that says this, chosen by its kind, never by its place or its name. A yes is for this
/// once, so without such an option it is a no.
fn option(options: &[PermissionOption], allowed: bool) -> Option<&PermissionOption> {
    use PermissionOptionKind::{AllowOnce, RejectAlways, RejectOnce};
    let mut kinds = [AllowOnce, RejectOnce, RejectAlways].into_iter().skip(usize::from(!allowed));
    kinds.find_map(|kind| options.iter().find(|option| option.kind == kind))
}

fn category(kind: ToolKind) -> Category {
    match kind {
        ToolKind::Execute => Category::Command,
        ToolKind::Delete | ToolKind::Edit | ToolKind::Move => Category::Edit,
        ToolKind::Read | ToolKind::Search => Category::Read,
        ToolKind::Fetch => Category::Web,
        _ => Category::Other,
    }
}

/// Without its data, which may be pages long.
fn plain(error: agent_client_protocol::Error) -> anyhow::Error {
    anyhow!(error.message)
}
