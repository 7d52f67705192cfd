//! A pinned Hermes that has nothing of the user's: no memory, skills, settings or credentials.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use tempfile::TempDir;
use tokio::process::Command;
use url::Url;

use crate::config::{Settings, write_private};
use crate::net;
use crate::text::inert;

/// The release that the tests run, and the Pythons that it takes.
const RELEASE: &str = "hermes-agent[acp]==0.19.0";
const PYTHON: &str = ">=3.11,<3.14";
/// What any program needs to find its commands, the time and the network.
const SYSTEM_VARIABLES: [&str; 12] = [
    "PATH",
    "PATHEXT",
    "SYSTEMROOT",
    "LANG",
    "LC_ALL",
    "TZ",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
];

pub const NOTE: &str = "You are running in a temporary home with none of the user's accounts. Only \
    files that you save in the working folder will last, so write a calendar entry as an .ics file.";

/// The model that Ghost itself uses, since that Hermes has none.
pub struct Model {
    name: String,
    url: Url,
    key: Option<SecretString>,
}

/// Dropping it deletes the home and, unless it was kept, the working folder.
pub struct Folders {
    home: TempDir,
    work: TempDir,
}

impl Model {
    pub fn of(settings: &Settings) -> Result<Self> {
        let name = settings.model.clone().filter(|name| name != super::MODEL_NAME).context(
            "An isolated Hermes has no model of its own. Set `model` to one that can use tools, \
             with its `model_url` or OPENAI_API_KEY.",
        )?;
        let server = settings.model_server()?;
        Ok(Self { name, url: net::root_of(&server.url), key: server.key })
    }
}

impl Folders {
    pub fn new(model: &Model) -> Result<Self> {
        let folders = Self { home: private("ghost-hermes-")?, work: private("ghost-chores-")? };
        let key = model.key.as_ref().map_or("none", ExposeSecret::expose_secret);
        let off = json!({ "enabled": false });
        // JSON is YAML.
        let config = json!({
            "model": { "provider": "custom", "default": model.name, "base_url": model.url, "api_key": key },
            "approvals": { "mode": "manual" },
            "security": { "allow_lazy_installs": false, "tirith_enabled": false },
            "model_catalog": off,
            "curator": off,
            "lsp": off,
            "auxiliary": { "title_generation": off },
        });
        write_private(&folders.home.path().join("config.yaml"), config.to_string().as_bytes())?;
        Ok(folders)
    }

    pub fn work(&self) -> &Path {
        self.work.path()
    }

    /// Runs Hermes itself and no launcher, so that the child's id is the one to stop.
    pub async fn hermes(&self) -> Result<Command> {
        let mut command = Command::new(fetch().await?.with_file_name("hermes"));
        let is_system =
            |name: &str| SYSTEM_VARIABLES.iter().any(|it| it.eq_ignore_ascii_case(name));
        let system = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_system));
        let homes = ["HOME", "USERPROFILE", "HERMES_HOME", "TMPDIR", "TEMP"];
        command.env_clear().envs(system).envs(homes.map(|name| (name, self.home.path())));
        command.current_dir(self.work());
        Ok(command)
    }

    /// Keeps the working folder if Hermes left anything in it.
    pub fn into_results(self) -> Option<PathBuf> {
        let is_used = self.work().read_dir().is_ok_and(|mut files| files.next().is_some());
        is_used.then(|| self.work.keep())
    }
}

/// Gives the Python that has the release. uv downloads it once, and keeps it in its cache.
async fn fetch() -> Result<PathBuf> {
    let mut uv = Command::new("uv");
    uv.args(["tool", "run", "--quiet", "--isolated", "--no-build", "--python", PYTHON]);
    uv.args(["--from", RELEASE, "python", "-I", "-X", "utf8", "-c"]);
    uv.arg("import sys; print(sys.executable)").stdin(Stdio::null()).kill_on_drop(true);
    let ran = uv.output().await.ok().context("`uv` is not on PATH")?;
    let complaint = String::from_utf8_lossy(&ran.stderr);
    let complaint = inert(complaint.lines().next().unwrap_or_default().trim());
    ensure!(ran.status.success(), "uv could not fetch {RELEASE}: {complaint}");
    Ok(String::from_utf8(ran.stdout)?.trim().into())
}

fn private(prefix: &str) -> std::io::Result<TempDir> {
    let mut folder = tempfile::Builder::new();
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    folder.prefix(prefix).tempdir()
}
