//! A disk that is really full: a small tmpfs, which each test mounts in a namespace of its own.

use std::io::Write;
use std::process::Command;

use super::{Past, history, is_on_disk};
use crate::stacks::use_fake_voice;
use crate::support::{Ghost, apply, eventually, paused};

const IN_NAMESPACE: &str = "IN_MOUNT_NAMESPACE";

/// Runs the test again where it may mount, unless this is that run.
fn is_in_namespace() -> bool {
    if std::env::var_os(IN_NAMESPACE).is_some() {
        return true;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let unshare = || {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount"]).env(IN_NAMESPACE, "1");
        command
    };
    if !unshare().arg("true").status().is_ok_and(|status| status.success()) {
        eprintln!("{test} is skipped: this system allows no user namespaces");
        return false;
    }
    let binary = std::env::current_exe().unwrap();
    let ran = unshare().arg(binary).args(["--exact", &test]).output().unwrap();
    let report = String::from_utf8_lossy(&ran.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
    false
}

fn on_small_disk() -> Ghost {
    let ghost = Ghost::new();
    std::fs::create_dir(ghost.home()).unwrap();
    let mut mount = Command::new("mount");
    mount.args(["-t", "tmpfs", "-o", "size=16m,mode=700", "none"]).arg(ghost.home());
    assert!(mount.status().unwrap().success());
    ghost
}

fn fill(ghost: &Ghost) {
    let mut options = std::fs::File::options();
    let mut file = options.create(true).append(true).open(ghost.home().join("filler")).unwrap();
    while file.write_all(&[0; 4096]).is_ok() {}
}

fn free(ghost: &Ghost) {
    std::fs::remove_file(ghost.home().join("filler")).unwrap();
}

async fn is_saved(ghost: &Ghost, wanted: bool) {
    let is_so = async || (ghost.json(&["status"]).await["saved"] == wanted).then_some(());
    eventually("the status to say whether the call is saved", is_so).await;
}

#[apply(paused!)]
async fn the_user_is_told_and_the_rest_is_stored_when_there_is_room() {
    if !is_in_namespace() {
        return;
    }
    let mut ghost = on_small_disk();
    ghost.serve().await;
    ghost.json(&["start", "room", "ask about my bill", "--detach"]).await;
    fill(&ghost);
    ghost.json(&["note", "street: Quillfeather"]).await;
    let told = ghost.events_until(|event| event["kind"] == "not_saved").await.pop().unwrap();
    assert!(told["message"].as_str().unwrap().contains("disk is full"), "{told}");
    assert!(ghost.run(&["status"]).await.stdout.contains("not being saved"));

    free(&ghost);
    ghost.events_until(|event| event["kind"] == "saved").await;
    is_saved(&ghost, true).await;
    assert!(is_on_disk(&ghost, "Quillfeather"));
}

#[tokio::test]
async fn the_summary_is_kept_though_the_disk_stays_full_and_the_gateway_dies() {
    if !is_in_namespace() {
        return;
    }
    let mut ghost = on_small_disk();
    use_fake_voice(&mut ghost).await.serve().await;
    fill(&ghost);
    let started = ghost.json(&["start", "room", "ask about Marrowgate", "--detach"]).await;
    is_saved(&ghost, false).await;
    ghost.json(&["hangup"]).await;
    let is_stored = async || is_on_disk(&ghost, r#""type":"summary""#).then_some(());
    eventually("the summary to be stored", is_stored).await;
    ghost.crash().await;

    fill(&ghost);
    assert_eq!(ghost.json(&["summary"]).await["session_id"], started["session_id"]);
    assert_eq!(ghost.json(&["status"]).await["goal"], "ask about Marrowgate");
}

#[apply(paused!)]
async fn calls_are_found_and_forgotten_with_less_room_than_the_database_takes() {
    if !is_in_namespace() {
        return;
    }
    let mut ghost = on_small_disk();
    let long = |word: &str| &*word.repeat(1000).leak();
    for (id, word) in [
        ("bbbbbbbbbb", "Quillfeather "),
        ("cccccccccc", "Marrowgate "),
        ("dddddddddd", "Thistledown "),
    ] {
        Past { turns: vec![long(word); 120], ..Past::new(id, 1, "x") }.store(&ghost).await;
    }
    assert_eq!(history(&ghost, &["marrowgate"]).await, ["cccccccccc"]);
    assert!(ghost.database_bytes().len() > 4 << 20);

    fill(&ghost);
    ghost.json(&["forget", "bbbbbbbbbb"]).await;
    assert!(!is_on_disk(&ghost, "Quillfeather"));

    ghost.listen().await;
    fill(&ghost);
    ghost.json(&["forget", "cccccccccc"]).await;
    assert!(!is_on_disk(&ghost, "Marrowgate"));
    assert_eq!(history(&ghost, &["thistledown"]).await, ["dddddddddd"]);
}
