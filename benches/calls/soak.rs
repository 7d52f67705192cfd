//! Whether the gateway's memory grows with the length of a call, or with the number of calls.

use std::time::Duration;

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::{SinkExt, StreamExt, TryStreamExt};
use ghost_simulator::{Endpoint, Phone};
use ghost_speech::{LINE_RATE, mulaw};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use crate::conversation::{Line, Script, System};
use crate::gateway::Gateway;
use crate::stand_in::StandIn;
use crate::{Options, judge};

const EXCHANGE_SECONDS: usize = 6;
const FRAME_SAMPLES: usize = 160;
/// Exchanges that are sent before waiting for their turns, so that no queue overflows.
const BATCH: usize = 6;
const CALLS_AT_ONCE: usize = 100;
/// What is taken for flat: growth of a tenth, from the first quarter to the last.
const FLAT: f64 = 1.1;

pub async fn run(options: &Options, scripts: &[Script]) -> Result<()> {
    println!("\nGhost's resident MB after each quarter, with remote recognition");
    let script = &scripts[0];
    let stand_in = StandIn::start(Duration::ZERO, &script.exchanges[0].yours).await?;
    let gateway = async || Gateway::remote(&options.ghost, &stand_in.url).await;
    let long = long_call(&gateway().await?, script, options.size(3600, 72)).await?;
    judge("a long call's last quarter / its first", long[3] / long[0], ..=FLAT);
    let many = many_calls(&gateway().await?, script, options.size(250, 3)).await?;
    judge("the calls' last quarter / their first", many[3] / many[0], ..=FLAT);
    Ok(())
}

/// Feeds both legs their audio as fast as it is taken.
async fn long_call(gateway: &Gateway, script: &Script, quarter_s: usize) -> Result<Vec<f64>> {
    let mut line = gateway.connect(script.goal).await?;
    gateway.twilio.configure(|config| config.media.opens = false);
    let mut their_socket = take_over(gateway, &line.them, 1).await?;
    let mut your_socket = take_over(gateway, &line.you, 2).await?;
    let exchanges: Vec<_> = script
        .exchanges
        .iter()
        .map(|it| [frames(&it.theirs, 0), frames(&it.yours, 3500)])
        .collect();
    let mut exchanges = exchanges.iter().cycle();

    let (mut sizes, mut turns, mut seen) = (Vec::new(), 0, 0);
    for _ in 0..4 {
        for _ in 0..quarter_s / EXCHANGE_SECONDS / BATCH {
            let due = turns + 2 * BATCH;
            for [theirs, yours] in exchanges.by_ref().take(BATCH) {
                for (socket, frames) in [(&mut their_socket, theirs), (&mut your_socket, yours)] {
                    socket
                        .send_all(&mut futures_util::stream::iter(frames.iter().cloned().map(Ok)))
                        .await?;
                }
            }
            let caught_up = line.events.wait_for(|events| {
                turns += Line::count(&events[seen..], "turn");
                seen = events.len();
                turns >= due
            });
            let _ = timeout(Duration::from_secs(1), caught_up).await;
        }
        sizes.push(gateway.process().resident_mb()?);
    }
    let minutes = gateway.metric("ghost_frames_total").await? / 100.0 / 60.0;
    println!("  One call of {minutes:.0} minutes and {turns} turns: {sizes:.1?}");
    Ok(sizes)
}

/// Each call is dialled, has a line spoken and transcribed, is hung up and gets its summary.
async fn many_calls(gateway: &Gateway, script: &Script, quarter: usize) -> Result<Vec<f64>> {
    let call = async |_| {
        let mut line = gateway.connect(script.goal).await?;
        line.them.speak(&script.exchanges[0].yours).await;
        line.them.hang_up();
        let summarised = line.events.wait_for(|events| Line::count(events, "summary") > 0);
        let events = timeout(Duration::from_secs(30), summarised).await.context("no summary")??;
        anyhow::Ok(Line::count(&events, "turn"))
    };
    let (mut sizes, mut turns) = (Vec::new(), 0);
    for _ in 0..4 {
        let calls =
            futures_util::stream::iter(0..quarter).map(call).buffer_unordered(CALLS_AT_ONCE);
        turns += calls.try_collect::<Vec<_>>().await?.iter().sum::<usize>();
        sizes.push(gateway.process().resident_mb()?);
    }
    println!("  {} calls and {turns} turns, {CALLS_AT_ONCE} at once: {sizes:.1?}", 4 * quarter);
    Ok(sizes)
}

/// The simulator keeps to real time. So its socket is cut, and when the gateway asks for a new
/// stream, for the `nth` time, this process opens it.
async fn take_over(
    gateway: &Gateway,
    leg: &Phone,
    nth: usize,
) -> Result<WebSocketStream<TcpStream>> {
    leg.cut_stream().await?;
    let order = gateway.twilio.requested(Endpoint::CreateStream, nth).await?;
    let field = |name| order.get(name).with_context(|| format!("the stream has no {name}"));
    let mut signature = Hmac::<sha1::Sha1>::new_from_slice(gateway.twilio.auth_token().as_bytes())?;
    signature.update(field("Url")?.as_bytes());
    let signature = STANDARD.encode(signature.finalize().into_bytes());
    let mut request = field("Url")?.into_client_request()?;
    request.headers_mut().insert("x-twilio-signature", signature.parse()?);

    let connection = TcpStream::connect(gateway.address).await?;
    connection.set_nodelay(true)?;
    let (mut socket, _) = tokio_tungstenite::client_async(request, connection).await?;
    let start = json!({
        "event": "start",
        "start": {
            "streamSid": format!("MZ{nth:032}"),
            "callSid": leg.call_sid(),
            "mediaFormat": { "encoding": "audio/x-mulaw", "sampleRate": LINE_RATE, "channels": 1 },
            "customParameters": { field("Parameter1.Name")?: field("Parameter1.Value")? },
        },
    });
    socket.send(Message::text(start.to_string())).await?;
    Ok(socket)
}

/// One leg's side of an exchange: silence, with `speech` from `from_ms` on.
fn frames(speech: &[i16], from_ms: usize) -> Vec<Message> {
    let rate = LINE_RATE as usize;
    let mut samples = [&vec![0; from_ms * rate / 1000], speech].concat();
    samples.resize(EXCHANGE_SECONDS * rate, 0);
    let frame = |samples| {
        let media =
            json!({ "track": "inbound", "payload": STANDARD.encode(mulaw::encode(samples)) });
        Message::text(json!({ "event": "media", "media": media }).to_string())
    };
    samples.chunks(FRAME_SAMPLES).map(frame).collect()
}
