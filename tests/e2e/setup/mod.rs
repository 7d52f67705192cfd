//! `setup`, `config`, `doctor` and `serve --tunnel`.

mod call;
mod doctor;
mod first_call;
mod gateway_away;
mod settings;
#[cfg(unix)]
mod tls;
#[cfg(unix)]
mod tunnel;
mod wizard;

use serde_json::Value;

use crate::support::{Ghost, Ran, Rig, unused_address};

/// What `doctor --json` printed.
#[derive(Debug)]
struct Report {
    code: i32,
    lines: Vec<Value>,
}

impl Report {
    async fn of(ghost: &Ghost, flags: &[&str]) -> Self {
        ghost.run(&[&["doctor", "--json"], flags].concat()).await.into()
    }

    /// The names of the checks that failed.
    fn failed(&self) -> Vec<&str> {
        let failed = self.lines.iter().filter(|line| line["ok"] == false);
        failed.map(|line| line["check"].as_str().unwrap()).filter(|name| *name != "all").collect()
    }

    /// `ok`, `warn` or `fail` and the words, for each check of this name.
    fn says(&self, name: &str) -> String {
        let each = |line: &Value| match (line["error"].as_str(), line["warning"] == true) {
            (Some(error), _) => format!("fail: {error}\n"),
            (None, true) => format!("warn: {}\n", line["message"].as_str().unwrap()),
            (None, false) => format!("ok: {}\n", line["message"].as_str().unwrap()),
        };
        self.lines.iter().filter(|line| line["check"] == name).map(each).collect()
    }

    #[track_caller]
    fn expect(&self, name: &str, status: &str, words: &str) {
        let found = |line: &str| line.starts_with(status) && line.contains(words);
        assert!(self.says(name).lines().any(found), "{name} {status} {words}: {self:#?}");
    }
}

impl From<Ran> for Report {
    fn from(ran: Ran) -> Self {
        let lines = ran.lines();
        assert!(lines.iter().all(|line| line["ok"].is_boolean()), "{ran:?}");
        Self { code: ran.code, lines }
    }
}

/// `doctor` contacts the public address, so here that is the gateway's own port on loopback.
async fn reachable_rig() -> (Rig, String) {
    let port = unused_address().port();
    let (mut rig, public) = (Rig::configured().await, format!("http://127.0.0.1:{port}"));
    rig.ghost.set("GHOST_PORT", &port.to_string()).set("PUBLIC_BASE_URL", &public);
    (rig, public)
}

fn saved(ghost: &Ghost, file: &str) -> String {
    std::fs::read_to_string(ghost.home().join(file)).unwrap_or_default()
}

/// Whether the process was there to be signalled.
#[cfg(unix)]
fn signal(pid: &str, signal: &str) -> bool {
    let kill = format!("kill -{signal} {pid}");
    std::process::Command::new("/bin/sh").args(["-c", &kill]).output().unwrap().status.success()
}
