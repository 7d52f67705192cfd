//! Receive-only media streams.

use std::{
    fmt::Display,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::{SinkExt, StreamExt};
use jiff::Timestamp;
use serde_json::{Map, Value, json};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{self, Message, client::IntoClientRequest, protocol::WebSocketConfig},
};
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::{
    Callbacks, Plan, Sound, Via,
    call::Call,
    heard::duration_of,
    webhook::{Signing, Webhook},
    world::{Failure, new_sid},
};

/// Twilio's limit on a call's forked tracks, which asynchronous machine detection shares.
const MOST_FORKS: usize = 4;
/// Twilio's limit on the name and value of a `<Parameter>` together.
const LONGEST_PARAMETER: usize = 500;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

type Socket = WebSocketStream<TcpStream>;

/// A stream as it was asked for, in TwiML or by REST.
#[derive(Clone, Debug)]
pub(crate) struct StreamOrder {
    pub url: String,
    pub name: Option<String>,
    pub track: Option<String>,
    pub status_callback: Option<Webhook>,
    pub parameters: Vec<(String, String)>,
}

pub(crate) struct Stream {
    pub sid: String,
    pub order: StreamOrder,
    /// Ends it in good order.
    pub stop: CancellationToken,
    /// Resets its connection.
    pub cut: CancellationToken,
    pub is_silenced: AtomicBool,
    pub is_open: AtomicBool,
    /// Twilio's doing, so the application is right to refuse it.
    is_double: bool,
}

impl Stream {
    pub fn start(call: &Arc<Call>, order: StreamOrder) -> Result<Arc<Self>, Failure> {
        let url = check(call, &order)?;
        Ok(Self::launch(call, order, url, false))
    }

    /// Opens a second socket with the same URL and parameters.
    pub fn double(&self, call: &Arc<Call>) {
        if let Ok(url) = Url::parse(&self.order.url) {
            Self::launch(call, self.order.clone(), url, true);
        }
    }

    pub fn name(&self) -> &str {
        self.order.name.as_deref().unwrap_or(&self.sid)
    }

    pub fn is_flowing(&self) -> bool {
        self.is_open.load(Relaxed) && !self.is_silenced.load(Relaxed) && !self.is_ending()
    }

    fn is_ending(&self) -> bool {
        self.stop.is_cancelled() || self.cut.is_cancelled()
    }

    fn launch(call: &Arc<Call>, order: StreamOrder, mut url: Url, is_double: bool) -> Arc<Self> {
        url.set_query(None);
        let stream = Arc::new(Self {
            sid: new_sid("MZ"),
            order,
            stop: CancellationToken::new(),
            cut: CancellationToken::new(),
            is_silenced: AtomicBool::new(false),
            is_open: AtomicBool::new(false),
            is_double,
        });
        let config = call.world.config.read().clone();
        if config.account.plan == Plan::Trial {
            let refusal = "Media streams are not available on a trial account.";
            call.hear(Via::Call, Sound::Text(refusal.into()));
        } else if config.media.opens {
            call.update(|state| state.streams.push(stream.clone()));
            call.world.spawn(stream.clone().live(call.clone(), url));
        }
        stream
    }

    async fn live(self: Arc<Self>, call: Arc<Call>, url: Url) {
        let outcome = tokio::select! {
            outcome = self.run(&call, &url) => outcome,
            () = self.cut.cancelled() => Err(broken("the connection was reset")),
        };
        match outcome {
            Ok(()) => self.notify(&call, "stream-stopped", None),
            Err(failure) => {
                self.notify(&call, "stream-error", Some(&failure));
                call.world.report(&call.sid, failure);
            }
        }
        call.update(|state| state.streams.retain(|stream| stream.sid != self.sid));
    }

    async fn run(&self, call: &Call, url: &Url) -> Result<(), Failure> {
        let mut socket = (timeout(HANDSHAKE_TIMEOUT, self.connect(call, url)).await)
            .map_err(|_| Failure::outage(31901, "the stream's handshake timed out"))??;
        let (sid, account_sid) = (&self.sid, call.world.account_sid());
        let parameters: Map<_, _> = self
            .order
            .parameters
            .iter()
            .map(|(name, value)| (name.clone(), json!(value)))
            .collect();
        let connected = json!({"event": "connected", "protocol": "Call", "version": "1.0.0"});
        let start = json!({
            "event": "start",
            "sequenceNumber": "1",
            "start": {
                "accountSid": account_sid,
                "streamSid": sid,
                "callSid": call.sid,
                "tracks": ["inbound"],
                "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1},
                "customParameters": parameters,
            },
            "streamSid": sid,
        });
        send(&mut socket, connected).await?;
        send(&mut socket, start).await?;
        let chunks = self.relay(call, &mut socket).await?;

        // A stream that went silent in a tunnel never delivers its goodbye either.
        if self.is_silenced.load(Relaxed) {
            call.world.spawn(async move { while let Some(Ok(_)) = socket.next().await {} });
            return Ok(());
        }
        let stop = json!({
            "event": "stop",
            "sequenceNumber": (chunks + 2).to_string(),
            "streamSid": sid,
            "stop": {"accountSid": account_sid, "callSid": call.sid},
        });
        // The application may have closed first, having heard that the call is over.
        send(&mut socket, stop).await.ok();
        socket.close(None).await.ok();
        Ok(())
    }

    /// Sends audio until the stream or the call ends, and returns the number of frames.
    async fn relay(&self, call: &Call, socket: &mut Socket) -> Result<usize, Failure> {
        let mut audio = call.line.fork();
        call.update(|_| self.is_open.store(true, Relaxed));
        self.notify(call, "stream-started", None);

        let mut chunk = 0;
        let mut stopped = std::pin::pin!(self.stop.cancelled());
        loop {
            let burst = tokio::select! {
                burst = audio.recv() => burst,
                () = &mut stopped => None,
                message = socket.next() => match message {
                    Some(Ok(Message::Text(_) | Message::Binary(_))) => {
                        let message = "a message was sent on a receive-only stream";
                        call.world.report(&call.sid, Failure::violation(31951, message));
                        continue;
                    }
                    Some(Ok(Message::Close(_)) | Err(_)) | None if call.status().is_over() => None,
                    Some(Ok(Message::Close(_))) | None => {
                        socket.flush().await.ok();
                        return Err(Failure::outage(31921, "the application closed the stream"));
                    }
                    Some(Err(error)) => return Err(broken(error)),
                    Some(Ok(_)) => continue,
                },
            };
            let Some(burst) = burst else { return Ok(chunk) };
            if self.is_silenced.load(Relaxed) {
                continue;
            }
            for payload in &burst.payloads {
                let timestamp = duration_of(chunk * burst.frame_samples).as_millis();
                chunk += 1;
                // Formatted by hand: this runs fifty times a second for every leg of a benchmark.
                let frame = format!(
                    r#"{{"event":"media","sequenceNumber":"{}","media":{{"track":"inbound","chunk":"{chunk}","timestamp":"{timestamp}","payload":"{payload}"}},"streamSid":"{}"}}"#,
                    chunk + 1,
                    self.sid,
                );
                socket.feed(Message::text(frame)).await.map_err(broken)?;
            }
            socket.flush().await.map_err(broken)?;
        }
    }

    async fn connect(&self, call: &Call, url: &Url) -> Result<Socket, Failure> {
        let unreachable = || Failure::outage(31904, format!("{url} has no tunnel"));
        let address = call.world.route(url).ok_or_else(unreachable)?;
        let connection = (TcpStream::connect(address).await)
            .map_err(|_| Failure::outage(31902, format!("{url} refused the connection")))?;
        connection.set_nodelay(true).map_err(broken)?;

        let mut request =
            format!("ws://{address}{}", url.path()).into_client_request().map_err(broken)?;
        request.headers_mut().extend(call.world.headers(url, &[], Signing::Socket));
        // The default buffer is 128 KiB a socket, for a direction in which nothing is sent.
        let config = WebSocketConfig::default().read_buffer_size(1024);
        match client_async_with_config(request, connection, Some(config)).await {
            Ok((socket, _)) => Ok(socket),
            Err(tungstenite::Error::Http(response)) => Err(Failure {
                code: 31920,
                message: format!("the upgrade of {url} was answered with {}", response.status()),
                is_violation: !(self.is_double
                    || call.status().is_over()
                    || response.status() == 503),
            }),
            Err(error) => Err(broken(error)),
        }
    }

    fn notify(&self, call: &Call, event: &str, failure: Option<&Failure>) {
        let Some(webhook) = self.order.status_callback.clone() else { return };
        let mut form = vec![
            ("AccountSid", call.world.account_sid()),
            ("CallSid", call.sid.clone()),
            ("StreamSid", self.sid.clone()),
            ("StreamName", self.name().into()),
            ("StreamEvent", event.into()),
            ("Timestamp", Timestamp::now().to_string()),
        ];
        if let Some(failure) = failure {
            form.push(("StreamError", failure.message.clone()));
            form.push(("StreamErrorCode", failure.code.to_string()));
        }
        call.outbox.send(Callbacks::Stream, event, webhook, form);
    }
}

fn check(call: &Call, order: &StreamOrder) -> Result<Url, Failure> {
    let url = (Url::parse(&order.url).ok().filter(|url| url.scheme() == "wss"))
        .ok_or_else(|| Failure::violation(31923, "a stream's URL must be absolute and wss"))?;
    if url.query().is_some() {
        call.world.violation("a stream's URL has a query, which Twilio drops; use <Parameter>");
    }
    match order.track.as_deref() {
        None | Some("inbound_track") => {}
        Some(track @ ("outbound_track" | "both_tracks")) => {
            return Err(Failure::violation(31941, format!("the track {track} is not simulated")));
        }
        Some(track) => return Err(Failure::violation(31941, format!("unknown track `{track}`"))),
    }
    for (name, value) in &order.parameters {
        if name.chars().count() + value.chars().count() >= LONGEST_PARAMETER {
            let message = format!("the stream parameter `{name}` must stay under 500 characters");
            return Err(Failure::violation(12200, message));
        }
    }

    let state = call.state.borrow();
    let live = || state.streams.iter().filter(|stream| !stream.is_ending());
    let is_detecting = call.order.detection.is_some() && state.answered_by.is_none();
    if live().count() + usize::from(is_detecting) >= MOST_FORKS {
        return Err(Failure::violation(31941, "a call can have four forked tracks at most"));
    }
    if live().any(|stream| order.name.as_deref() == Some(stream.name())) {
        return Err(Failure::violation(31941, "a stream of that name is running on this call"));
    }
    Ok(url)
}

async fn send(socket: &mut Socket, message: Value) -> Result<(), Failure> {
    socket.send(Message::text(message.to_string())).await.map_err(broken)
}

fn broken(cause: impl Display) -> Failure {
    Failure::outage(31903, format!("the stream broke: {cause}"))
}
