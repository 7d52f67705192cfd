//! What the gateway adds to a web call's audio while it transcribes both sides.
//!
//! Two pages talk at once through a real gateway. In the same run, the same frames cross a bare
//! TCP proxy, which shows what the machine and the loopback cost by themselves.

use std::collections::VecDeque;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use futures_util::{SinkExt, StreamExt};
use ghost_speech::models::{Cache, Model};
use ghost_speech::{SPEECH_RATE, Synthesiser};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio::process::Command;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use url::Url;

const FRAME_TIME: Duration = Duration::from_millis(20);
const FRAME_SAMPLES: usize = SPEECH_RATE as usize / 50;
/// A minute each way.
const FRAMES: usize = 3000;
const TARGET: Duration = Duration::from_millis(5);
const LINE: &str = "We could do Saturday at seven, and that would be ninety five dollars.";

type Socket = WebSocketStream<TcpStream>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let speech = speech().await?;
    let home = tempfile::tempdir()?;
    let mut gateway = ghost(home.path(), &["serve"]).stdout(Stdio::null()).spawn()?;
    while !home.path().join("gateway.json").exists() {
        ensure!(gateway.try_wait()?.is_none(), "the gateway exited");
        tokio::time::sleep(FRAME_TIME).await;
    }
    let links =
        &ask(home.path(), &["start", "a table on Friday, budget $80", "--detach"]).await?["links"];
    let pages = (join(&links["you"]).await?, join(&links["them"]).await?);
    let proxied = proxied_pair().await?;
    // Time for each page to be admitted, before which its frames would have nobody to go to.
    tokio::time::sleep(Duration::from_secs(1)).await;

    let (relayed, bare) = tokio::try_join!(converse(pages, &speech), converse(proxied, &speech))?;
    let turns = ask(home.path(), &["transcript"]).await?["turns"].as_array().map_or(0, Vec::len);
    ensure!(turns > 0, "nothing was transcribed, so this measured an idle gateway");

    println!("{} frames, while {turns} turns were transcribed", relayed.len());
    println!("{:<12}{:>10}{:>10}{:>10}", "one way, ms", "p50", "p99", "max");
    for (name, delays) in [("gateway", &relayed), ("bare proxy", &bare)] {
        let [p50, p99, max] = [50, 99, 100].map(|p| percentile(delays, p).as_secs_f64() * 1e3);
        println!("{name:<12}{p50:>10.2}{p99:>10.2}{max:>10.2}");
    }
    let (ours, floor) = (percentile(&relayed, 99), percentile(&bare, 99));
    let added = ours.saturating_sub(floor);
    println!("added at p99: {added:.2?} ({:.1} times the proxy)", ours.div_duration_f64(floor));
    ensure!(added < TARGET, "the target is {TARGET:?}");
    Ok(())
}

/// One line and the pause after it, in frames.
async fn speech() -> Result<Vec<Message>> {
    let voice = Synthesiser::load(&Cache::new(None).fetch(Model::Voice, |_, _| ()).await?)?;
    let mut samples = voice.speak(LINE)?.resampled(SPEECH_RATE).samples;
    samples.resize(samples.len() + SPEECH_RATE as usize, 0);
    let bytes: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    Ok(bytes.chunks_exact(2 * FRAME_SAMPLES).map(|frame| Message::binary(frame.to_vec())).collect())
}

/// Whatever the environment says, it listens on the loopback and uses the embedded models.
fn ghost(home: &Path, words: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ghost"));
    for (name, _) in std::env::vars_os() {
        if ["GHOST_", "HERMES_", "PUBLIC_", "PORT"]
            .iter()
            .any(|it| name.to_string_lossy().starts_with(it))
        {
            command.env_remove(name);
        }
    }
    command.args(words).env("GHOST_HOME", home).env("GHOST_PORT", "0").kill_on_drop(true);
    command
}

async fn ask(home: &Path, words: &[&str]) -> Result<Value> {
    let reply: Value =
        serde_json::from_slice(&ghost(home, words).arg("--json").output().await?.stdout)?;
    ensure!(reply["ok"] == true, "{reply}");
    Ok(reply)
}

async fn join(link: &Value) -> Result<Socket> {
    #[allow(deprecated, reason = "the client needs a provider, but never speaks TLS")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let link = Url::parse(link.as_str().context("no link")?)?;
    let origin = link.origin().ascii_serialization();
    let hello =
        json!({ "link": link.fragment(), "key": format!("{:032x}", rand::random::<u128>()) });
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
    let request = http.post(link.join("call/join")?).header("origin", &origin).json(&hello);
    request.send().await?.error_for_status()?;

    let mut request = format!("ws://{}/call/socket", link.authority()).into_client_request()?;
    request.headers_mut().insert("origin", origin.parse()?);
    let stream = prompt(TcpStream::connect(link.authority()).await?)?;
    let (mut socket, _) = tokio_tungstenite::client_async(request, stream).await?;
    socket.send(Message::text(hello.to_string())).await?;
    Ok(socket)
}

/// Two sockets, joined by a thread for each direction that only copies bytes.
async fn proxied_pair() -> Result<(Socket, Socket)> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let connect = async || {
        let outer = prompt(TcpStream::connect(listener.local_addr()?).await?)?;
        let inner = prompt(listener.accept().await?.0)?.into_std()?;
        inner.set_nonblocking(false)?;
        anyhow::Ok((outer, inner))
    };
    let ((client, left), (server, right)) = (connect().await?, connect().await?);
    for (mut from, mut to) in [(left.try_clone()?, right.try_clone()?), (right, left)] {
        std::thread::spawn(move || std::io::copy(&mut from, &mut to));
    }
    let ((client, _), server) = tokio::try_join!(
        tokio_tungstenite::client_async("ws://localhost/", client),
        tokio_tungstenite::accept_async(server)
    )?;
    Ok((client, server))
}

fn prompt(stream: TcpStream) -> Result<TcpStream> {
    stream.set_nodelay(true)?;
    Ok(stream)
}

/// Every frame's delay in both directions, in order of size.
async fn converse((one, other): (Socket, Socket), speech: &[Message]) -> Result<Vec<Duration>> {
    let ((to_one, from_one), (to_other, from_other)) = (one.split(), other.split());
    let both = async {
        tokio::try_join!(carry(to_one, from_other, speech), carry(to_other, from_one, speech))
    };
    let limit = FRAME_TIME * FRAMES as u32 + Duration::from_secs(10);
    let (there, back) = tokio::time::timeout(limit, both).await.context("frames were lost")??;
    let mut delays = [there, back].concat();
    delays.sort();
    Ok(delays)
}

async fn carry(
    mut microphone: futures_util::stream::SplitSink<Socket, Message>,
    mut speaker: futures_util::stream::SplitStream<Socket>,
    speech: &[Message],
) -> Result<Vec<Duration>> {
    let in_flight = Mutex::new(VecDeque::new());
    let send = async {
        let mut ticks = tokio::time::interval(FRAME_TIME);
        for frame in speech.iter().cycle().take(FRAMES) {
            ticks.tick().await;
            in_flight.lock().push_back((Instant::now(), frame));
            microphone.send(frame.clone()).await?;
        }
        anyhow::Ok(())
    };
    let receive = async {
        let mut delays = Vec::new();
        while delays.len() < FRAMES {
            let message = speaker.next().await.context("the socket closed")??;
            if message.is_binary() {
                match in_flight.lock().pop_front() {
                    Some((sent_at, frame)) if *frame == message => delays.push(sent_at.elapsed()),
                    _ => bail!("a frame was lost or changed"),
                }
            }
        }
        Ok(delays)
    };
    Ok(tokio::try_join!(send, receive)?.1)
}

fn percentile(sorted: &[Duration], p: usize) -> Duration {
    sorted[(sorted.len() - 1) * p / 100]
}
