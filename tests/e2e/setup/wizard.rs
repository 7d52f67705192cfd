use ghost_simulator::{Config, Number, Twilio};

use super::saved;
use crate::support::{CALLEE, Ghost, USER};

async fn stranger() -> (Ghost, Twilio) {
    let (mut ghost, twilio) = (Ghost::new(), Twilio::start(Config::default()).await.unwrap());
    let hermes = ghost.file(
        "hermes/.env",
        format!("export TWILIO_AUTH_TOKEN='{}' # mine\n", twilio.auth_token()),
    );
    ghost.set("TWILIO_API_BASE_URL", twilio.base_url());
    ghost.set("HERMES_HOME", hermes.trim_end_matches(".env"));
    (ghost, twilio)
}

#[tokio::test]
async fn an_agent_sets_up_with_flags_and_nothing_is_saved_until_it_is_right() {
    let (ghost, twilio) = stranger().await;
    let (sid, token) = (twilio.account_sid(), twilio.auth_token());
    let flags = ["setup", "--number", USER, "--account-sid", &sid, "--allow", "(202) 555-0102"];
    let with_input = async |more: &[&str], input: String| {
        ghost
            .run_with_input(&[&flags[..], more, &["--secrets-stdin", "--json"]].concat(), input)
            .await
    };
    let right = format!("TWILIO_AUTH_TOKEN = \"{token}\"\r\n");
    for (more, input, words) in [
        (&[][..], String::new(), "TWILIO_AUTH_TOKEN"),
        (&[], token.clone(), "Line 1"),
        (&[], "TWILIO_AUTH_TOKEN=wrong".to_owned(), "refused the credentials"),
        (&["--from-number", "+12025550199"], right.clone(), "does not own"),
        (&["--stack", "compatible"], right.clone(), "compatible_url"),
    ] {
        let ran = with_input(more, input).await;
        assert!(ran.code == 1 && ran.stdout.contains(words), "{words}: {ran:?}");
        assert!(!format!("{ran:?}").contains(&token));
        assert_eq!(saved(&ghost, "config.toml") + &saved(&ghost, "secrets.toml"), "");
    }

    let ran = with_input(&[], right).await;
    assert_eq!(ran.lines()[0]["missing"], serde_json::json!(["PUBLIC_BASE_URL"]), "{ran:?}");
    assert!(!format!("{ran:?}{}", saved(&ghost, "config.toml")).contains(&token));
    assert_eq!(saved(&ghost, "secrets.toml"), format!("twilio_auth_token = \"{token}\"\n"));
    assert_eq!(ghost.json(&["config", "twilio_from_number"]).await["value"], twilio.number());
    assert_eq!(ghost.json(&["config", "allowlist"]).await["value"], CALLEE);

    let rerun = ghost.json(&["setup", "--name", "Al", "--number", USER]).await;
    assert_eq!(rerun["saved"], serde_json::json!(["user_name"]));
    twilio.verify().unwrap();
}

#[tokio::test]
async fn a_key_comes_from_the_environment_or_on_request_from_hermes() {
    for from_hermes in [true, false] {
        let (mut ghost, twilio) = stranger().await;
        ghost.set("TWILIO_ACCOUNT_SID", &twilio.account_sid());
        if from_hermes {
            ghost.json(&["setup", "--reuse-hermes-keys"]).await;
        } else {
            ghost.set("TWILIO_AUTH_TOKEN", &twilio.auth_token()).json(&["setup"]).await;
        }
        assert!(saved(&ghost, "secrets.toml").contains(&twilio.auth_token()));
    }
}

/// Runs a command on a terminal, giving each answer once its question is on the screen.
#[cfg(target_os = "linux")]
pub async fn at_a_terminal(ghost: &Ghost, arguments: &str, dialogue: &[(&str, &str)]) -> String {
    use std::process::Stdio;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let setup = ghost.command(&[]);
    let mut script = tokio::process::Command::new("/usr/bin/script");
    for (name, value) in setup.as_std().get_envs() {
        match value {
            Some(value) => script.env(name, value),
            None => script.env_remove(name),
        };
    }
    script
        .args(["-qec", &format!("\"$PROGRAM\" {arguments}"), "/dev/null"])
        .env("PROGRAM", setup.as_std().get_program());
    script.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
    let mut child = script.spawn().expect("`script`, from util-linux");
    let (mut keys, mut display) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut screen = Vec::new();
    for (question, answer) in dialogue {
        let from = screen.len();
        while !String::from_utf8_lossy(&screen[from..]).contains(question) {
            let read =
                tokio::time::timeout(crate::support::PATIENCE, display.read_buf(&mut screen)).await;
            assert!(
                matches!(read, Ok(Ok(1..))),
                "{question}: {}",
                String::from_utf8_lossy(&screen)
            );
        }
        if question.contains("hidden") {
            let is_waiting = async || echo_is_off(child.id().unwrap()).then_some(());
            crate::support::eventually("the terminal to hide input", is_waiting).await;
        }
        keys.write_all(answer.as_bytes()).await.unwrap();
    }
    child.wait().await.unwrap();
    display.read_to_end(&mut screen).await.unwrap();
    String::from_utf8(screen).unwrap()
}

/// Of the terminal that `script` has given its child.
#[cfg(target_os = "linux")]
fn echo_is_off(script: u32) -> bool {
    let child = std::fs::read_to_string(format!("/proc/{script}/task/{script}/children")).unwrap();
    let terminal = format!("/proc/{}/fd/0", child.trim());
    let modes = std::process::Command::new("stty").args(["-a", "-F", &terminal]).output().unwrap();
    String::from_utf8_lossy(&modes.stdout).split_whitespace().any(|mode| mode == "-echo")
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_person_is_asked_again_after_a_mistake_and_can_cancel() {
    let (ghost, twilio) = stranger().await;
    twilio.configure(|it| it.account.numbers.push(Number::new("+12025550150")));
    let (sid, token) = (twilio.account_sid() + "\n", twilio.auth_token() + "\n");
    let first = [
        ("Your name", "Al\n"),
        ("Your phone number", "555\n"),
        ("Your phone number", "(202) 555-0101\n"),
        ("Its country", "us\n"),
        ("Voice stack", "\n"),
        ("Account SID", &sid),
        ("Copy it", "\n"),
        ("(hidden)", "wrong\n"),
        ("Account SID", &sid),
        ("Copy it", "n\n"),
        ("(hidden)", &token),
        ("Call from", "2\n"),
        ("Public address", "\n"),
        ("Use a tunnel", "\n"),
        ("Who may be dialled", "anyone\n"),
        ("Y/n", "\n"),
        ("Pair a phone", "\n"),
    ];
    let screen = at_a_terminal(&ghost, "setup", &first).await;
    assert!(
        screen.contains("refused the credentials") && !screen.contains(token.trim()),
        "{screen}"
    );
    let config = saved(&ghost, "config.toml");
    assert!(config.contains("\"+12025550150\"") && config.contains("allow_all = true"), "{config}");
    assert!(config.contains("tunnel = true") && screen.contains("ghost-call.vcf"), "{screen}");

    let screen =
        at_a_terminal(&ghost, "setup", &[("[Al]", "Bo\n"), ("[+12025550101]", "\u{4}")]).await;
    assert!(screen.contains("Nothing was changed"), "{screen}");
    assert_eq!(saved(&ghost, "config.toml"), config);
}
