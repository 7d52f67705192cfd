//! `ghost serve --tunnel`, with a script in cloudflared's place.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use tokio::process::Child;

use super::Report;
use crate::support::{Ghost, Rig, eventually, fetch_models};

const FIRST: &str = "https://first-name.trycloudflare.com";

/// Prints `address`, in which `$4` is the gateway's own, as cloudflared does, and stays.
fn announcing(address: &str) -> String {
    format!(
        "echo 'INF Subject to the terms (https://www.cloudflare.com/website-terms/).' >&2
         echo 'INF Requesting new quick Tunnel on https://api.trycloudflare.com' >&2
         echo 'INF |  Your quick Tunnel has been created! Visit it at:  |' >&2
         echo \"INF |  {address}    |\" >&2
         echo \"INF token=$TWILIO_AUTH_TOKEN\" >&2
         echo $$ > \"$0.pid\"
         exec /bin/sleep 600"
    )
}

/// Gives the path of the file in which it leaves its process id.
fn install(ghost: &mut Ghost, script: &str) -> String {
    let path = ghost.file("bin/cloudflared", format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    ghost.set("PATH", path.trim_end_matches("/cloudflared"));
    path + ".pid"
}

async fn serve(ghost: &Ghost) -> Child {
    fetch_models().await;
    let mut command = ghost.command(&["serve", "--tunnel", "--json"]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the gateway to listen", async || ghost.address()).await;
    ghost.healthy().await;
    child
}

fn signal(pid_file: &str, signal: &str) -> bool {
    super::signal(&std::fs::read_to_string(pid_file).unwrap(), signal)
}

#[tokio::test]
async fn a_call_outlives_its_tunnel_and_doctor_repoints_the_number() {
    let mut rig = Rig::configured().await;
    rig.ghost.set("PUBLIC_BASE_URL", "");
    rig.twilio.configure(|it| it.account.numbers[0].voice_url = format!("{FIRST}/twilio/incoming"));
    let pid_file = install(&mut rig.ghost, &announcing(FIRST));
    let gateway = serve(&rig.ghost).await;
    rig.twilio.tunnel(FIRST, rig.ghost.address().unwrap()).unwrap();
    let line = rig.connect("book a table Friday 8pm").await;

    assert!(signal(&pid_file, "KILL"));
    let ended = gateway.wait_with_output().await.unwrap();
    let said = String::from_utf8(ended.stdout).unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert!(said.contains(FIRST) && said.contains("`cloudflared` has exited"), "{said}");
    assert!(!said.contains(&rig.twilio.auth_token()));
    assert!(line.you.is_connected() && line.them.is_connected());

    // On loopback, because `doctor` will contact it.
    install(&mut rig.ghost, &announcing("$4"));
    let mut gateway = serve(&rig.ghost).await;
    tokio::try_join!(line.you.streaming(), line.them.streaming()).unwrap();
    rig.say(&line.them, "I am sorry, we only have Saturday.").await;
    // Callbacks still go to the first address, so only asking Twilio can show this.
    line.them.hang_up();
    assert_eq!(rig.finish().await["end_reason"], "they_hung_up");

    let report = Report::of(&rig.ghost, &[]).await;
    assert_eq!(report.failed(), ["inbound_webhook"], "{report:#?}");
    report.expect("gateway", "ok", "tunnel");
    assert_eq!(Report::of(&rig.ghost, &["--fix"]).await.code, 0);
    assert_eq!(rig.twilio.config().account.numbers[0].voice_url, rig.ghost.url("/twilio/incoming"));

    rig.ghost.json(&["stop"]).await;
    assert!(gateway.wait().await.unwrap().success());
    assert!(!signal(&pid_file, "0"));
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
