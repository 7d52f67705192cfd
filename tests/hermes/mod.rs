//! The plugin and the hand-off against the real Hermes Agent. `.ci/checks/hermes` installs it, and
//! runs these in a network namespace that has only loopback.

mod fakes;
mod install;

use std::time::Duration;

use serde_json::json;
use tokio::process::Command;

use self::fakes::CHORES_DONE;
use self::install::{Hermes, SECRET};
use super::pick_up;
use crate::support::{CALLEE, Ghost, PUBLIC_URL, Rig, apply, eventually, paused};

const INTERVENE: &str = r#"USE ghost_intervene {"text":"One moment, please."}"#;

#[apply(paused!)]
#[ignore = "needs Hermes"]
async fn hermes_runs_a_call_from_telegram_and_then_does_the_chores() {
    let mut rig = Rig::new().await;
    let mut hermes = Hermes::beside(&rig.ghost).await;
    hermes.install_plugin().await;
    hermes.start().await;

    one_ticker_and_one_summary_outlive_both_gateways(&mut rig, &mut hermes).await;
    the_webhook_and_the_api_take_the_call(&mut rig, &hermes).await;
    a_model_starts_a_call_with_a_ticker_and_the_plugin_starts_a_gateway(&mut rig, &hermes).await;
    assert!(hermes.run("hermes", &["ghost", "serve", "--help"]).await.contains("Run the gateway"));
}

async fn one_ticker_and_one_summary_outlive_both_gateways(rig: &mut Rig, hermes: &mut Hermes) {
    let world = hermes.world.clone();
    let start = format!("/ghost start {CALLEE} book O'Brien's table Friday 8pm, budget $80");
    assert!(world.ask(&start, "press 1").await.contains("O'Brien's table Friday 8pm, budget $80"));
    let line = pick_up(rig).await;
    world.sees(0, "Connected").await;
    rig.say(&line.them, "I am sorry, we only have Saturday.").await;
    world.sees(0, "Saturday").await;

    world.ask(INTERVENE, "may not speak to them").await;
    world.ask("/ghost intervene allow", "Ghost may speak").await;
    let job = json!({ "action": "create", "name": "nudge", "schedule": "2h", "prompt": INTERVENE });
    world.ask(&format!("USE cronjob {job}"), "Result").await;
    world.ask(r#"USE cronjob {"action":"run","job_id":"nudge"}"#, "executed").await;
    let results = world.results.lock().clone();
    assert!(results.iter().any(|it| it.contains("only from a chat that the user")), "{results:?}");
    assert!(line.them.heard().is_empty());
    world.ask(INTERVENE, "will say that").await;
    line.them.hears(|_| true).await.unwrap();

    rig.ghost.crash().await;
    world.sees(0, "gateway has gone").await;
    hermes.crash().await;
    rig.serve().await;
    line.them.hang_up();
    rig.finish().await;
    hermes.start().await;
    world.sees(0, "Summary").await;
    let is_done = async || {
        std::fs::read_dir(hermes.home.join("ghost-call")).unwrap().next().is_none().then_some(())
    };
    eventually("the ticker to finish", is_done).await;

    let [ticker] = &world.beginning("Ghost Call ·")[..] else { panic!("not exactly one ticker") };
    assert!(ticker.last().unwrap().1.contains("They hung up"), "{ticker:?}");
    assert!(ticker.windows(2).all(|pair| pair[1].0 - pair[0].0 >= Duration::from_secs(1)));
    assert_eq!(world.beginning("Summary").len(), 1);
}

async fn the_webhook_and_the_api_take_the_call(rig: &mut Rig, hermes: &Hermes) {
    let ghost = &mut rig.ghost;
    ghost.set("GHOST_HANDOFF_URL", &hermes.webhook_url).set("GHOST_HANDOFF_SECRET", "wrong");
    assert!(ghost.refusal(&["handoff"]).await.contains("handoff_secret"));
    ghost.set("GHOST_HANDOFF_SECRET", SECRET).json(&["handoff"]).await;
    hermes.world.sees(0, CHORES_DONE).await;

    asks_before_deleting(ghost, hermes, "api", &hermes.api_url).await;
}

fn hand_off(hermes: &Hermes, via: &str, url: &str) -> Command {
    let mut command = hermes.command(env!("CARGO_BIN_EXE_ghost"), &["handoff", "--again"]);
    command.env("GHOST_HANDOFF_VIA", via).env("GHOST_HANDOFF_SECRET", SECRET);
    command.env("GHOST_HANDOFF_URL", url).env("TMPDIR", &hermes.home);
    command.env("GHOST_MODEL", "fake").env("GHOST_MODEL_URL", &hermes.model_url);
    command
}

/// Gives what it printed.
async fn typing(ghost: &Ghost, mut hand_off: Command, typed: &str) -> String {
    let keyboard = std::fs::File::open(ghost.file("typed", typed)).unwrap();
    let ran = hand_off.stdin(keyboard).output().await.unwrap();
    let shown = String::from_utf8_lossy(&ran.stdout).into_owned();
    assert!(ran.status.success() && shown.contains(CHORES_DONE), "{ran:?}");
    shown
}

async fn asks_before_deleting(ghost: &Ghost, hermes: &Hermes, via: &str, url: &str) {
    let note = ghost.file("scratch/note", "");
    *hermes.world.chore.lock() = format!("rm -r {}", note.trim_end_matches("/note"));
    for (typed, is_kept) in [("n", true), ("y", false)] {
        let shown = typing(ghost, hand_off(hermes, via, url), typed).await;
        assert!(shown.contains("asks to run a command") && !shown.contains("scratch"), "{shown}");
        assert_eq!(std::fs::exists(&note).unwrap(), is_kept, "{via} {typed}");
    }
    ghost.file("scratch/note", "");
    super::handoff::interrupt(hand_off(hermes, via, url)).await;
    assert!(std::fs::exists(&note).unwrap());
}

async fn after_a_call() -> (Rig, Hermes) {
    let rig = Rig::new().await;
    super::handoff::finished_call(&rig).await;
    let hermes = Hermes::beside(&rig.ghost).await;
    (rig, hermes)
}

#[apply(paused!)]
#[ignore = "needs Hermes"]
async fn hermes_does_the_chores_through_its_dashboard() {
    let (rig, hermes) = after_a_call().await;
    let (_dashboard, url) = hermes.dashboard().await;
    let mut stranger = hand_off(&hermes, "dashboard", &url);
    let refused = stranger.env("GHOST_HANDOFF_SECRET", "wrong").output().await.unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("refused the token"), "{refused:?}");

    asks_before_deleting(&rig.ghost, &hermes, "dashboard", &url).await;
    *hermes.world.chore.lock() = "Which calendar?".to_owned();
    typing(&rig.ghost, hand_off(&hermes, "dashboard", &url), "The green one").await;
    assert!(hermes.world.results.lock().last().unwrap().contains("The green one"));
}

#[apply(paused!)]
#[ignore = "needs Hermes"]
async fn hermes_does_the_chores_over_acp_and_in_isolation() {
    let (rig, hermes) = after_a_call().await;
    asks_before_deleting(&rig.ghost, &hermes, "acp", "").await;

    *hermes.world.chore.lock() = "env > variables.txt".to_owned();
    let shown = typing(&rig.ghost, hand_off(&hermes, "isolated", ""), "y").await;
    let kept = shown.lines().find_map(|line| line.strip_prefix("Hermes left files in "));
    let variables =
        std::fs::read_to_string(format!("{}/variables.txt", kept.expect(&shown))).unwrap();
    let home = variables.lines().find_map(|line| line.strip_prefix("HERMES_HOME=")).unwrap();
    assert!(home.contains("ghost-hermes-") && !std::fs::exists(home).unwrap(), "{home}");
    assert!(!["TELEGRAM", "TWILIO", SECRET].iter().any(|it| variables.contains(it)), "{variables}");
}

#[apply(paused!)]
#[ignore = "needs Hermes"]
async fn hermes_lends_its_model_once_the_user_has_chosen_that() {
    let rig = Rig::new().await;
    let mut hermes = Hermes::beside(&rig.ghost).await;
    hermes.install_plugin().await;
    hermes.start().await;
    let world = &hermes.world;
    let start = format!("/ghost start {CALLEE} cancel my gym, my email is sam@example.com");
    world.ask(&start, "/ghost model hermes").await;
    world.ask("/ghost hangup", "Summary").await;
    assert!(world.readings.lock().is_empty());

    world.ask("/ghost model hermes", "Saved model").await;
    assert!(!world.ask(&start, "press 1").await.contains("/ghost model"));
    let reading = eventually("a request", async || world.readings.lock().first().cloned()).await;
    let sent = reading.to_string();
    assert!(sent.contains("cancel my gym") && !sent.contains("sam@"), "{sent}");
    assert!(reading["tools"].is_null(), "{sent}");
    let is_counted = async || {
        let status = rig.ghost.json(&["status"]).await.to_string();
        status.contains("tokens\":1000").then_some(())
    };
    eventually("its tokens in the status", is_counted).await;
}

async fn a_model_starts_a_call_with_a_ticker_and_the_plugin_starts_a_gateway(
    rig: &mut Rig,
    hermes: &Hermes,
) {
    rig.ghost.crash().await;
    let start = json!({ "goal": "get a refund", "callee_number": CALLEE, "callee_label": "Acme" });
    let before = hermes.world.messages.lock().len();
    hermes.world.ask(&format!("USE ghost_start {start}"), "press 1 to call Acme").await;
    rig.twilio.tunnel(PUBLIC_URL, rig.ghost.address().unwrap()).unwrap();
    hermes.world.sees(before, "Ghost Call · Acme").await;
    hermes.world.ask("/ghost hangup", "Hung up").await;
    hermes.world.sees(before, "Summary").await;
    assert_eq!(hermes.world.beginning("Summary").len(), 2);
}

#[apply(paused!)]
#[ignore = "needs Hermes"]
async fn hermes_plugin_over_http_and_the_mcp_sdk_reach_a_gateway() {
    let rig = Rig::new().await;
    let hermes = Hermes::beside(&rig.ghost).await;
    let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hermes");
    let report = hermes.run("python", &["-B", "-m", "unittest", "discover", "-s", tests]).await;
    assert!(!report.contains("Ran 0 tests"), "{report}");
}
