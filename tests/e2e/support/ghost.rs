//! One user's installation: a home, an environment, and the binary run in them.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Stdio;

use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use ghost_speech::models::Model;
use serde_json::Value;
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::clock::{self, Host};
use super::speech::fetch;
use super::{PATIENCE, bytes_of, eventually, in_process};

/// More than this would starve each other of two cores, and miss their deadlines.
const MAX_REAL_AT_ONCE: usize = 4;

pub struct Ghost {
    folder: TempDir,
    env: BTreeMap<String, String>,
    gateway: Option<Gateway>,
    /// Held by a test that uses the speech models.
    real: Option<SemaphorePermit<'static>>,
}

enum Gateway {
    Binary(Box<Child>),
    InProcess(Host),
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ghost {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let mut ghost = Self { folder, env: BTreeMap::new(), gateway: None, real: None };
        ghost.set("GHOST_PORT", "0").set("GHOST_SECOND_HEARING", "false").set("GHOST_LOG", "trace");
        ghost
    }

    /// With no model to load, so that text is read quickly, and the same on every machine.
    pub fn without_models() -> Self {
        let mut ghost = Self::new();
        let nowhere = ghost.folder.path().join("models");
        ghost.set("GHOST_MODELS_DIR", nowhere.to_str().unwrap());
        ghost
    }

    /// Gets the speech models, and waits for a turn to use them.
    pub async fn real(&mut self) -> &mut Self {
        assert!(!clock::is_paused(), "the models need real time");
        static TURNS: Semaphore = Semaphore::const_new(MAX_REAL_AT_ONCE);
        fetch(Model::WhisperBase).await;
        fetch(Model::Voice).await;
        self.real = Some(TURNS.acquire().await.unwrap());
        self
    }

    /// Sets an environment variable for every later command. An empty one counts as unset.
    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.env.insert(name.to_owned(), value.to_owned());
        self
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    /// Writes a file beside the home, or in it if `name` begins with `home/`.
    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path.to_str().unwrap().to_owned()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        const OURS: [&str; 7] =
            ["GHOST_", "HERMES_", "TWILIO_", "OPENAI_", "DEEPGRAM_", "PUBLIC_BASE", "PORT"];
        let mut command = Command::new(env!("CARGO_BIN_EXE_ghost"));
        for (name, _) in
            std::env::vars().filter(|(name, _)| OURS.iter().any(|it| name.starts_with(it)))
        {
            command.env_remove(name);
        }
        command.args(args).envs(&self.env).env("GHOST_HOME", self.home());
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    pub async fn run(&self, args: &[&str]) -> Ran {
        self.run_with_input(args, "").await
    }

    pub async fn run_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let _pace = clock::real_pace();
        let mut command = self.command(args);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let feed = async move { drop(stdin.write_all(input.as_ref()).await) };
        let ((), output) =
            tokio::join!(feed, tokio::time::timeout(3 * PATIENCE, child.wait_with_output()));
        let output = output.unwrap_or_else(|_| panic!("{args:?} never finished")).unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Runs a command that must succeed, and gives its JSON.
    pub async fn json(&self, args: &[&str]) -> Value {
        let ran = self.run(&[args, &["--json"]].concat()).await;
        assert_eq!(ran.code, 0, "{args:?}: {ran:?}\n{}", self.log());
        ran.lines().remove(0)
    }

    /// Runs a command that must be refused, and gives its reason.
    pub async fn refusal(&self, args: &[&str]) -> String {
        let ran = self.run(&[args, &["--json"]].concat()).await;
        assert_eq!(
            (ran.code, &ran.lines()[0]["ok"]),
            (1, &Value::Bool(false)),
            "{args:?}: {ran:?}"
        );
        ran.lines()[0]["error"].as_str().unwrap().to_owned()
    }

    /// Starts a gateway, and returns once it can take a call.
    pub async fn serve(&mut self) -> SocketAddr {
        let address = self.listen().await;
        self.healthy().await;
        address
    }

    pub async fn healthy(&self) {
        let healthy = async || {
            let response = self.http().get(self.url("/healthz")).send().await;
            response.ok()?.status().is_success().then_some(())
        };
        eventually("the gateway to be healthy", healthy).await;
    }

    /// Starts a gateway, and returns once it listens. On paused time it runs in this process, and
    /// otherwise it is `ghost serve`.
    pub async fn listen(&mut self) -> SocketAddr {
        let _ = std::fs::remove_file(self.home().join("gateway.json"));
        let log = std::fs::File::options().create(true).append(true).open(self.log_path()).unwrap();
        if clock::is_paused() {
            let home = ghost_call::Home::isolated(self.home(), self.env.clone());
            let (host, address) = in_process::serve(home, log).await;
            self.gateway = Some(Gateway::InProcess(host));
            return address;
        }
        let is_local = !self.env.contains_key("GHOST_VOICE_STACK");
        assert!(self.real.is_some() || !is_local, "this test needs paused time, or `real`");
        let mut gateway =
            self.command(&["serve"]).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        let listening = async || {
            assert!(gateway.try_wait().unwrap().is_none(), "the gateway exited: {}", self.log());
            self.address()
        };
        let address = eventually("the gateway to listen", listening).await;
        self.gateway = Some(Gateway::Binary(Box::new(gateway)));
        address
    }

    pub fn pid(&self) -> u32 {
        let Some(Gateway::Binary(process)) = &self.gateway else { panic!("it is not `real`") };
        process.id().unwrap()
    }

    /// `kill -9`.
    pub async fn crash(&mut self) {
        match self.gateway.take().unwrap() {
            Gateway::Binary(mut process) => process.kill().await.unwrap(),
            Gateway::InProcess(host) => host.kill().await,
        }
    }

    pub fn address(&self) -> Option<SocketAddr> {
        let address: Value =
            serde_json::from_slice(&std::fs::read(self.home().join("gateway.json")).ok()?).ok()?;
        address["url"].as_str()?.trim_start_matches("http://").trim_end_matches('/').parse().ok()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address().unwrap())
    }

    /// `role` is `owner` or `agent`.
    pub fn token(&self, role: &str) -> String {
        std::fs::read_to_string(self.home().join(format!("{role}.token"))).unwrap()
    }

    pub fn http(&self) -> reqwest::Client {
        #[allow(deprecated, reason = "the client needs a provider, but never speaks TLS")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
    }

    /// The current call's events, up to the first that `is_last`.
    pub async fn events_until(&self, is_last: impl Fn(&Value) -> bool) -> Vec<Value> {
        let request =
            self.http().get(self.url("/v1/calls/current/events")).bearer_auth(self.token("owner"));
        let mut stream = request.send().await.unwrap().bytes_stream().eventsource();
        let mut events: Vec<Value> = Vec::new();
        while !events.last().is_some_and(&is_last) {
            let Ok(Some(Ok(event))) = tokio::time::timeout(PATIENCE, stream.next()).await else {
                let seen: Vec<_> = events.iter().map(Value::to_string).collect();
                panic!("the awaited event never came:\n{}\n{}", seen.join("\n"), self.log());
            };
            events.push(serde_json::from_str(&event.data).unwrap());
        }
        events
    }

    /// The current call's first event of this type, once it has happened.
    pub async fn event(&self, kind: &str) -> Value {
        self.events_until(|event| event["type"] == kind).await.pop().unwrap()
    }

    /// All that the gateway has logged, at its most talkative.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log_path()).unwrap_or_default()
    }

    /// The bytes of the database and of its write-ahead log.
    pub fn database_bytes(&self) -> Vec<u8> {
        let read = |name| bytes_of(&self.home().join(name));
        [read("ghost.db"), read("ghost.db-wal")].concat()
    }

    fn log_path(&self) -> PathBuf {
        self.folder.path().join("serve.log")
    }
}

impl Drop for Ghost {
    /// Stops a gateway that a command started in the background.
    fn drop(&mut self) {
        if self.gateway.is_none() && self.address().is_some() {
            let _ = self.command(&["stop"]).as_std_mut().stdout(Stdio::null()).status();
        }
    }
}

impl Ran {
    pub fn lines(&self) -> Vec<Value> {
        let parse =
            |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {self:?}"));
        self.stdout.lines().map(parse).collect()
    }
}
