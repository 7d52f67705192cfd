//! One user's Hermes, with the plugin installed as they would install it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use serde_json::json;
use tokio::process::{Child, Command};

use super::fakes::{CHAT, World};
use crate::support::clock::{RealPace, real_pace};
use crate::support::{Ghost, eventually};

pub const SECRET: &str = "0f3c9a7be1d24c58a6b7c8d9e0f1a2b3";

pub struct Hermes {
    pub world: Arc<World>,
    pub home: PathBuf,
    pub api_url: String,
    pub model_url: String,
    pub webhook_url: String,
    environment: Vec<(OsString, OsString)>,
    gateway: Option<Child>,
    _pace: RealPace,
}

impl Hermes {
    /// Ghost's settings are in its environment, as they would be from its `.env`.
    pub async fn beside(ghost: &Ghost) -> Self {
        let interfaces = std::fs::read_to_string("/proc/self/net/dev").unwrap();
        let routes = std::fs::read_to_string("/proc/self/net/route").unwrap();
        assert!(routes.lines().count() <= 1, "run this from .ci/checks/hermes:\n{interfaces}");

        let world = Arc::<World>::default();
        let fakes = format!("http://{}", crate::support::serve(world.router()).await);
        let (api_port, webhook_port) = (free_port(), free_port());
        let config = ghost.file("hermes/config.yaml", config(&fakes, webhook_port));
        let home = Path::new(&config).parent().unwrap().to_owned();
        // Fresh caches, so that it has nothing to fetch.
        let now = jiff::Timestamp::now().as_second();
        let update = json!({ "ts": now, "behind": 0, "rev": null, "ver": "0.19.0" });
        ghost.file("hermes/.update_check", update.to_string());
        ghost.file("hermes/models_dev_cache.json", r#"{"fake":{"models":{}}}"#);
        ghost.file("hermes/cache/openrouter_model_metadata.json", r#"{"fake":{}}"#);

        let (api_port, chat) = (api_port.to_string(), CHAT.to_string());
        let path = std::env::var("PATH").unwrap();
        let cache = dirs::cache_dir().unwrap();
        let uv_cache = std::env::var("UV_CACHE_DIR").unwrap();
        let ours = [
            ("HOME", home.to_str().unwrap()),
            ("HERMES_HOME", home.to_str().unwrap()),
            ("PATH", &path),
            ("GHOST_BIN", env!("CARGO_BIN_EXE_ghost")),
            ("XDG_CACHE_HOME", cache.to_str().unwrap()),
            ("TELEGRAM_BOT_TOKEN", "123456:test-token"),
            ("TELEGRAM_ALLOWED_USERS", &chat),
            ("TELEGRAM_HOME_CHANNEL", &chat),
            ("HERMES_TELEGRAM_DISABLE_FALLBACK_IPS", "1"),
            ("UV_CACHE_DIR", &uv_cache),
            ("UV_OFFLINE", "1"),
            ("HERMES_DASHBOARD_SESSION_TOKEN", SECRET),
            ("API_SERVER_ENABLED", "true"),
            ("API_SERVER_KEY", SECRET),
            ("API_SERVER_PORT", &api_port),
        ];
        let mut environment = ours.map(|(name, value)| (name.into(), value.into())).to_vec();
        let command = ghost.command(&[]);
        let settings = command.as_std().get_envs();
        environment.extend(settings.filter_map(|(name, value)| Some((name.into(), value?.into()))));
        let api_url = format!("http://127.0.0.1:{api_port}");
        let webhook_url = format!("http://127.0.0.1:{webhook_port}/webhooks/ghost");
        let model_url = format!("{fakes}/v1");
        Self {
            world,
            home,
            api_url,
            model_url,
            webhook_url,
            environment,
            gateway: None,
            _pace: real_pace(),
        }
    }

    pub async fn install_plugin(&self) {
        let script = r#"mkdir repository && cd repository && cp -R "$0/hermes" . && git init -q &&
            git add . && git -c user.name=test -c user.email=test@example.com commit -qm plugin &&
            hermes plugins install "file://$PWD#hermes" --enable"#;
        self.run("sh", &["-c", script, env!("CARGO_MANIFEST_DIR")]).await;
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).env_clear().envs(self.environment.clone()).current_dir(&self.home);
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// Runs a program that must succeed, and gives what it prints.
    pub async fn run(&self, program: &str, args: &[&str]) -> String {
        let ran = self.command(program, args).output().await.unwrap();
        let text = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
        assert!(ran.status.success(), "{program} {args:?}: {text}");
        text
    }

    /// Starts `hermes gateway`, after a `kill -9` of any that is running.
    pub async fn start(&mut self) {
        self.crash().await;
        let log = std::fs::File::create(self.home.join("output.log")).unwrap();
        let mut gateway = self.command("hermes", &["gateway", "run"]);
        self.gateway = Some(gateway.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
        for url in [&self.api_url, &self.webhook_url] {
            let address = url.split('/').nth(2).unwrap();
            eventually(url, async || tokio::net::TcpStream::connect(address).await.ok()).await;
        }
    }

    /// Starts `hermes serve`, and gives its address.
    pub async fn dashboard(&self) -> (Child, String) {
        let port = free_port();
        let mut serve = self.command("hermes", &["serve", "--port", &port.to_string()]);
        let child = serve.stdout(Stdio::null()).spawn().unwrap();
        let address = format!("127.0.0.1:{port}");
        eventually(&address, async || tokio::net::TcpStream::connect(&address).await.ok()).await;
        (child, format!("http://{address}"))
    }

    pub async fn crash(&mut self) {
        if let Some(mut gateway) = self.gateway.take() {
            gateway.kill().await.unwrap();
        }
    }
}

impl Drop for Hermes {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for log in ["output.log", "logs/errors.log"] {
                eprintln!("{}", std::fs::read_to_string(self.home.join(log)).unwrap_or_default());
            }
            for (_, text) in self.world.messages.lock().iter().flatten() {
                eprintln!("chat: {text}");
            }
        }
    }
}

fn free_port() -> u16 {
    crate::support::unused_address().port()
}

/// JSON is YAML.
fn config(fakes: &str, webhook_port: u16) -> String {
    let off = json!({ "enabled": false });
    let route = json!({
        "secret": SECRET,
        "prompt": "{prompt}",
        "deliver": "telegram",
        "deliver_extra": { "chat_id": CHAT.to_string() },
    });
    let webhook =
        json!({ "host": "127.0.0.1", "port": webhook_port, "routes": { "ghost": route } });
    // Without a fallback address Hermes looks for one. This is one reserved for documentation,
    // and HERMES_TELEGRAM_DISABLE_FALLBACK_IPS keeps it from being dialled.
    let telegram =
        json!({ "base_url": format!("{fakes}/telegram/"), "fallback_ips": ["233.252.0.1"] });
    let config = json!({
        "model": {
            "provider": "custom",
            "default": "fake",
            "base_url": format!("{fakes}/v1"),
            "api_key": "none",
            "context_length": 128_000,
        },
        "model_catalog": off,
        "curator": off,
        "lsp": off,
        "agent": { "environment_probe": false },
        "security": { "tirith_enabled": false, "allow_lazy_installs": false },
        "auxiliary": { "title_generation": off },
        "approvals": { "mode": "manual" },
        "platforms": {
            "telegram": { "enabled": true, "extra": telegram },
            "webhook": { "enabled": true, "extra": webhook },
        },
    });
    config.to_string()
}
