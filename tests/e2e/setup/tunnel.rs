//! The gateway's own tunnel, with a script in cloudflared's place.

use std::net::SocketAddr;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use ghost_simulator::Via;
use tokio::net::{TcpListener, TcpStream};
use tokio::process::Child;

use super::Report;
use crate::stacks::use_fake_voice;
use crate::support::{CALLEE, Ghost, Rig, USER, eventually};

const GOAL: &str = "book a table Friday 8pm";

/// Prints the address in the file beside it as cloudflared does, and stays. UDP is blocked.
const CLOUDFLARED: &str = r#"
    case "$*" in *"--protocol http2"*) ;; *) echo 'ERR Failed to dial a quic connection' >&2; exit 1;; esac
    read -r address < "$0.address"
    echo $$ > "$0.pid"
    echo "$4" > "$0.target"
    echo 'INF Subject to the terms (https://www.cloudflare.com/website-terms/).' >&2
    echo 'INF Requesting new quick Tunnel on https://api.trycloudflare.com' >&2
    echo 'INF |  Your quick Tunnel has been created! Visit it at:  |' >&2
    echo "INF |  $address    |" >&2
    echo 'INF Registered tunnel connection connIndex=0' >&2
    echo "INF token=$TWILIO_AUTH_TOKEN" >&2
    exec /bin/sleep 600"#;

/// Cloudflare's end of one tunnel, on loopback. Until it is opened, it answers nobody.
pub struct Edge {
    listener: TcpListener,
    pub url: String,
}

impl Edge {
    /// The next cloudflared to start will print this one's address.
    pub async fn next(ghost: &mut Ghost) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        if !ghost.home().with_file_name("bin").exists() {
            install(ghost, CLOUDFLARED);
        }
        ghost.file("bin/cloudflared.address", format!("{url}\n"));
        Self { listener, url }
    }

    pub fn open(self, ghost: &Ghost) -> tokio::task::JoinHandle<()> {
        let target = ghost.home().with_file_name("bin/cloudflared.target");
        tokio::spawn(async move {
            let mut connections = tokio::task::JoinSet::new();
            while let Ok((mut outside, _)) = self.listener.accept().await {
                let target = std::fs::read_to_string(&target).unwrap();
                let target: SocketAddr =
                    target.trim().trim_start_matches("http://").parse().unwrap();
                connections.spawn(async move {
                    let mut inside = TcpStream::connect(target).await?;
                    tokio::io::copy_bidirectional(&mut outside, &mut inside).await
                });
            }
        })
    }
}

fn install(ghost: &mut Ghost, script: &str) {
    let path = ghost.file("bin/cloudflared", format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    ghost.set("PATH", path.trim_end_matches("/cloudflared"));
}

async fn rig() -> Rig {
    let mut rig = Rig::configured().await;
    use_fake_voice(&mut rig.ghost).await.set("PUBLIC_BASE_URL", "");
    rig
}

/// For a test that runs `doctor`, which proves the models.
async fn rig_with_models() -> Rig {
    let mut rig = Rig::configured().await;
    rig.ghost.real().await.set("PUBLIC_BASE_URL", "");
    rig
}

async fn serve(ghost: &Ghost) -> Child {
    let mut command = ghost.command(&["serve", "--tunnel"]);
    let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the gateway to listen", async || ghost.address()).await;
    child
}

/// Whether the latest cloudflared was there to be signalled.
fn signal(ghost: &Ghost, signal: &str) -> bool {
    let pid = std::fs::read_to_string(ghost.home().with_file_name("bin/cloudflared.pid"));
    super::signal(pid.unwrap().trim(), signal)
}

async fn takes_incoming_calls_at(rig: &Rig, url: &str) {
    let wanted = format!("{url}/twilio/incoming");
    let is_there =
        async || (rig.twilio.config().account.numbers[0].voice_url == wanted).then_some(());
    eventually("the number to follow the tunnel", is_there).await;
}

#[tokio::test]
async fn nobody_is_dialled_until_the_address_works_and_a_lost_tunnel_is_replaced() {
    let mut rig = rig_with_models().await;
    let first = Edge::next(&mut rig.ghost).await;
    rig.twilio
        .configure(|it| it.account.numbers[0].voice_url = format!("{}/twilio/incoming", first.url));
    let gateway = serve(&rig.ghost).await;
    let connects_late = async {
        tokio::time::sleep(std::time::Duration::from_secs(3)).await;
        assert!(rig.twilio.calls().is_empty());
        first.open(&rig.ghost).abort_handle()
    };
    let (line, first) = tokio::join!(rig.connect(GOAL), connects_late);

    let second = Edge::next(&mut rig.ghost).await;
    let url = second.url.clone();
    second.open(&rig.ghost);
    first.abort();
    assert!(signal(&rig.ghost, "KILL"));
    takes_incoming_calls_at(&rig, &url).await;
    tokio::try_join!(line.you.streaming(), line.them.streaming()).unwrap();
    rig.say(&line.them, "I am sorry, we only have Saturday.").await;
    line.you.hears_via(Via::ParticipantAnnouncement).await.unwrap();
    // Callbacks still go to the first address, so only asking Twilio can show this.
    line.them.hang_up();
    assert_eq!(rig.finish().await["end_reason"], "they_hung_up");
    let report = Report::of(&rig.ghost, &[]).await;
    assert_eq!(report.code, 0, "{report:#?}");
    report.expect("gateway", "ok", "tunnel");

    rig.ghost.json(&["stop"]).await;
    let ended = gateway.wait_with_output().await.unwrap();
    let log = String::from_utf8(ended.stderr).unwrap();
    assert!(ended.status.success() && log.contains("`cloudflared` has exited"), "{log}");
    assert!(!log.contains(&rig.twilio.auth_token()));
    assert!(!signal(&rig.ghost, "0"));
}

#[tokio::test]
async fn a_saved_tunnel_leaves_a_number_that_another_service_answers_at_the_same_path() {
    const THEIRS: &str = "https://shop.example.com/twilio/incoming";
    let mut rig = rig().await;
    rig.twilio.configure(|it| it.account.numbers[0].voice_url = THEIRS.into());
    let edge = Edge::next(rig.ghost.set("GHOST_TUNNEL", "true")).await;
    edge.open(&rig.ghost);
    rig.connect(GOAL).await.them.hang_up();
    rig.finish().await;
    assert_eq!(rig.twilio.config().account.numbers[0].voice_url, THEIRS);
}

#[tokio::test]
async fn cloudflared_does_not_outlive_a_killed_gateway() {
    let mut rig = rig().await;
    let _edge = Edge::next(&mut rig.ghost).await;
    let mut gateway = serve(&rig.ghost).await;
    assert!(signal(&rig.ghost, "0"));
    gateway.kill().await.unwrap();
    eventually("cloudflared to end", async || (!signal(&rig.ghost, "0")).then_some(())).await;
}

#[tokio::test]
async fn a_newcomer_goes_from_setup_through_doctor_to_a_call_with_a_saved_tunnel() {
    let mut rig = rig_with_models().await;
    for name in ["TWILIO_ACCOUNT_SID", "TWILIO_FROM_NUMBER", "GHOST_USER_NUMBER"] {
        rig.ghost.set(name, "");
    }
    rig.ghost.set("TZ", "America/New_York");
    let first = Edge::next(&mut rig.ghost).await;
    let (url, sid) = (first.url.clone(), rig.twilio.account_sid());
    first.open(&rig.ghost);
    let flags = ["--number", "(202) 555-0101", "--region", "us", "--account-sid", &sid, "--tunnel"];
    let set_up = rig.ghost.json(&[&["setup"], &flags[..]].concat()).await;
    assert_eq!(set_up["missing"], serde_json::json!([]));
    let card = std::fs::read_to_string(set_up["vcard"].as_str().unwrap()).unwrap();
    assert!(card.starts_with("BEGIN:VCARD\r\n") && card.contains(&rig.twilio.number()), "{card}");
    assert_eq!(rig.ghost.json(&["config", "time_zone"]).await["value"], "America/New_York");

    let report = Report::of(&rig.ghost, &["--fix"]).await;
    assert_eq!(report.code, 0, "{report:#?}");
    let person = async {
        let phone = rig.twilio.ringing(USER).await.unwrap();
        super::call::speak_and_answer(&rig, &phone, &[("whisper repeat", "1")]).await;
    };
    let (report, ()) = tokio::join!(Report::of(&rig.ghost, &["--call"]), person);
    assert_eq!(report.code, 0, "{report:#?}");
    takes_incoming_calls_at(&rig, &url).await;
    rig.ghost.json(&["stop"]).await;

    let second = Edge::next(&mut rig.ghost).await;
    let url = second.url.clone();
    second.open(&rig.ghost);
    rig.connect(GOAL).await.them.hang_up();
    rig.finish().await;
    takes_incoming_calls_at(&rig, &url).await;
    rig.ghost.json(&["stop"]).await;

    rig.ghost.set("PATH", "/nowhere");
    let started = rig.ghost.json(&["start", CALLEE, GOAL, "--detach"]).await;
    assert_eq!(started["mode"], "web");
    assert!(started["fallback_reason"].to_string().contains("tunnel did not open"), "{started}");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn start_offers_a_tunnel_at_a_terminal() {
    let mut rig = rig().await;
    Edge::next(&mut rig.ghost).await.open(&rig.ghost);
    let start = format!("start {CALLEE} book a table --detach");
    let screen = super::wizard::at_a_terminal(&rig.ghost, &start, &[("Use a tunnel", "\n")]).await;
    assert_eq!(rig.ghost.json(&["status"]).await["state"], "ringing_you", "{screen}");
    assert_eq!(super::saved(&rig.ghost, "config.toml"), "tunnel = true\n");
}

#[tokio::test]
async fn a_tunnel_that_cannot_open_says_why() {
    let mut ghost = Ghost::new();
    ghost.set("PATH", "/nowhere");
    assert!(ghost.refusal(&["serve", "--tunnel"]).await.contains("not on PATH"));

    install(
        &mut ghost,
        "echo 'Post \"https://api.trycloudflare.com/tunnel\": no such host' >&2; exit 1",
    );
    let refusal = ghost.refusal(&["serve", "--tunnel"]).await;
    assert!(refusal.contains("has exited") && refusal.contains("no such host"), "{refusal}");
    assert!(ghost.address().is_none());
}
