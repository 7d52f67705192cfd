//! `GHOST_HOME`: a folder that only its owner can read, and the files in it.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use ghost_policy::Role;
use secrecy::SecretString;

#[derive(Clone)]
pub struct Home {
    folder: PathBuf,
    /// In place of the process's environment variables.
    variables: Option<Arc<BTreeMap<String, String>>>,
}

/// Held by the one process that may drive this home's calls. The system releases it on any exit.
pub struct HomeLock {
    _file: File,
}

impl Home {
    pub fn locate() -> Result<Self> {
        let chosen = std::env::var_os("GHOST_HOME").filter(|path| !path.is_empty());
        let folder =
            chosen.map(PathBuf::from).or_else(|| Some(dirs::data_dir()?.join("ghost-call")));
        let folder = folder.context("This system has no data folder. Set GHOST_HOME to one.")?;
        Ok(Self::at(std::path::absolute(folder)?))
    }

    pub fn at(folder: PathBuf) -> Self {
        Self { folder, variables: None }
    }

    /// A home whose settings owe nothing to this process's environment.
    pub fn isolated(folder: PathBuf, variables: BTreeMap<String, String>) -> Self {
        Self { folder, variables: Some(Arc::new(variables)) }
    }

    /// An environment variable that may hold a setting.
    pub fn variable(&self, name: &str) -> Option<String> {
        match &self.variables {
            Some(variables) => variables.get(name).cloned(),
            None => std::env::var(name).ok(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    pub fn config_file(&self) -> PathBuf {
        self.folder.join("config.toml")
    }

    pub fn secrets_file(&self) -> PathBuf {
        self.folder.join("secrets.toml")
    }

    /// Where the running gateway says how to reach it.
    pub fn address_file(&self) -> PathBuf {
        self.folder.join("gateway.json")
    }

    pub fn log_file(&self) -> PathBuf {
        self.folder.join("gateway.log")
    }

    pub fn database(&self) -> PathBuf {
        self.folder.join("ghost.db")
    }

    pub fn create(&self) -> Result<()> {
        let advice = || {
            format!("Cannot use {}; set GHOST_HOME to a folder of your own", self.folder.display())
        };
        fs::create_dir_all(&self.folder).with_context(advice)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            // A sticky folder such as /tmp is everyone's, and not ours to close.
            let mode = fs::metadata(&self.folder).with_context(advice)?.permissions().mode();
            if mode & 0o077 != 0 && mode & 0o1000 == 0 {
                fs::set_permissions(&self.folder, fs::Permissions::from_mode(0o700))
                    .with_context(advice)?;
            }
        }
        Ok(())
    }

    /// `None` if a gateway holds it.
    pub fn lock(&self) -> Result<Option<HomeLock>> {
        self.create()?;
        let file = open_private(&self.folder.join("gateway.lock"))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(HomeLock { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).context("Cannot lock GHOST_HOME"),
        }
    }

    /// The bearer token of a role, made on first use.
    pub fn token(&self, role: Role) -> Result<SecretString> {
        self.secret(if role == Role::Owner { "owner.token" } else { "agent.token" })
    }

    /// The key behind stream tokens. It outlives the gateway, so that its calls can too.
    pub fn signing_key(&self) -> Result<SecretString> {
        self.secret("signing.key")
    }

    fn secret(&self, name: &str) -> Result<SecretString> {
        let path = self.folder.join(name);
        let text = match crate::text::read(&path, 1024) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            other => other.with_context(|| format!("Cannot read {}", path.display()))?,
        };
        if !text.trim().is_empty() {
            return Ok(text.trim().into());
        }
        let token = crate::net::random_token();
        write_private(&path, token.as_bytes())?;
        Ok(token.into())
    }
}

/// Replaces a file whole or not at all. It is 0600 from creation.
pub fn write_private(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("Cannot write {}", path.display()))
}

/// Opens a file for appending. If it is new, it is 0600.
pub fn open_private(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    options.create(true).read(true).append(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.open(path).with_context(|| format!("Cannot open {}", path.display()))
}
