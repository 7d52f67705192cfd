//! Settings as they were given: the two files, then the environment over them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::Home;
use super::catalogue::{self, Setting};
use super::file::File;
use super::settings::{NAMES, SETTINGS};

/// Checked against the catalogue, in canonical spelling. It holds secrets, so it does not print.
#[derive(Default, Clone)]
pub struct Values {
    given: BTreeMap<&'static str, GivenValue>,
    /// Empty unless they were read from a home.
    fingerprint: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    File {
        path: PathBuf,
        line: usize,
    },
    Variable(String),
    /// Given by [`Values::set`].
    Process,
}

/// Something wrong with the settings. It says where, and never repeats a value.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    /// `None` if it is about a file, or a name that is no setting's.
    pub setting: Option<&'static str>,
    pub(super) message: String,
}

#[derive(Clone)]
struct GivenValue {
    text: String,
    origin: Origin,
}

impl Values {
    pub fn load(home: &Home) -> Result<Self> {
        let (values, problems) = Self::survey(home);
        problems.into_iter().next().map_or(Ok(values), |problem| Err(problem.into()))
    }

    /// Every value that is sound, and every problem.
    pub fn survey(home: &Home) -> (Self, Vec<Problem>) {
        let (mut values, mut problems) = (Self::default(), Vec::new());
        for path in [home.config_file(), home.secrets_file()] {
            match File::read(path) {
                Ok(file) => problems.extend(values.take_file(&file)),
                Err(problem) => problems.push(problem),
            }
        }
        for setting in SETTINGS {
            if let Some((text, variable)) = from_environment(home, setting) {
                problems.extend(values.insert(setting, &text, Origin::Variable(variable)).err());
            }
        }
        let mut digest = Sha256::new();
        for (name, given) in &values.given {
            digest.update(format!("{name}={}\0", given.text));
        }
        values.fingerprint = hex::encode(digest.finalize());
        (values, problems)
    }

    /// The files and the environment as they are now, under whatever this process has set.
    pub(super) fn reload(&self, home: &Home) -> Result<Self> {
        if self.fingerprint.is_empty() {
            return Ok(self.clone());
        }
        let mut values = Self::load(home)?;
        let own = self.given.iter().filter(|(_, given)| given.origin == Origin::Process);
        values.given.extend(own.map(|(&name, given)| (name, given.clone())));
        Ok(values)
    }

    /// Gives a setting a value for this process only.
    pub fn set(&mut self, name: &str, text: &str) -> Result<()> {
        let setting = catalogue::find(name).map_err(anyhow::Error::msg)?;
        Ok(self.insert(setting, text, Origin::Process)?)
    }

    /// The value that was given, else the catalogue's default.
    pub fn text(&self, name: &str) -> Option<&str> {
        let setting = SETTINGS.iter().find(|setting| setting.name == name);
        debug_assert!(setting.is_some(), "{name} is not in the catalogue");
        let given = self.given.get(name).map(|given| given.text.as_str());
        given.filter(|text| !text.is_empty()).or(setting?.default)
    }

    /// `None` if it was not given.
    pub fn origin(&self, name: &str) -> Option<&Origin> {
        self.given.get(name).map(|given| &given.origin)
    }

    /// A value that needs more than the catalogue to check, with its origin in any error.
    pub(super) fn parse<T, E: fmt::Display>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        self.text(name).map(parse).transpose().map_err(|error| {
            let setting = catalogue::find(name).ok().map(|setting| setting.name);
            let origin = self.origin(name).unwrap_or(&Origin::Process);
            Problem::at(origin, setting, format_args!("`{name}`: {error}")).into()
        })
    }

    /// Differs whenever any value in the files or the environment does.
    pub fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    pub(super) fn remove(&mut self, name: &str) -> bool {
        self.given.remove(name).is_some()
    }

    fn take_file(&mut self, file: &File) -> Vec<Problem> {
        let mut seen = BTreeMap::new();
        let mut take = |(setting, text, origin): (&'static Setting, String, Origin)| {
            // TOML refuses a repeated key, but not `port` and `PORT`.
            if seen.insert(setting.name, text.clone()).is_some_and(|earlier| earlier != text) {
                let twice = format_args!("`{}` is set twice. Keep one.", setting.name);
                return Err(Problem::at(&origin, Some(setting.name), twice));
            }
            self.insert(setting, &text, origin)
        };
        file.entries().filter_map(|entry| entry.and_then(&mut take).err()).collect()
    }

    fn insert(&mut self, setting: &Setting, text: &str, origin: Origin) -> Result<(), Problem> {
        let name = setting.name;
        let text = (setting.normalise(text))
            .map_err(|must| Problem::at(&origin, Some(name), format_args!("`{name}` {must}.")))?;
        self.given.insert(name, GivenValue { text, origin });
        Ok(())
    }
}

impl Problem {
    pub(super) fn at(
        origin: &Origin,
        setting: Option<&'static str>,
        what: impl fmt::Display,
    ) -> Self {
        let message = match origin {
            Origin::Process => what.to_string(),
            _ => format!("{origin}: {what}"),
        };
        Self { setting, message }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File { path, line } => write!(f, "{}, line {line}", path.display()),
            Self::Variable(name) => f.write_str(name),
            Self::Process => f.write_str("this command"),
        }
    }
}

/// A setting's value and the variable that gives it.
fn from_environment(home: &Home, setting: &Setting) -> Option<(String, String)> {
    // An empty variable is an unset one, but an empty allowlist must still mean nobody.
    let counts = |text: &String| !text.trim().is_empty() || setting.name == NAMES.allowlist;
    (setting.variables())
        .filter_map(|name| Some((home.variable(&name).filter(counts)?, name)))
        .min_by_key(|(text, _)| text.trim().is_empty())
}
