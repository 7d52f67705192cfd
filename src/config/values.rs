//! Settings as they were given: the two files, then the environment over them.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use secrecy::SecretString;
use sha2::{Digest, Sha256};
use toml_edit::{Document, Item, Value};

use super::Home;
use super::catalogue::{self, SETTINGS, Setting};

const MAX_FILE_BYTES: u64 = 256 * 1024;

/// Checked against the catalogue, in canonical spelling. It holds secrets, so it does not print.
#[derive(Default, Clone)]
pub struct Values(BTreeMap<&'static str, Given>);

#[derive(Clone)]
struct Given {
    text: String,
    /// The file and line, or the variable.
    origin: String,
}

impl Values {
    pub fn load(home: &Home) -> Result<Self> {
        let mut values = Self::default();
        values.read_file(&home.config_file())?;
        values.read_file(&home.secrets_file())?;
        for setting in SETTINGS {
            // An empty variable is an unset one, but an empty allowlist must still mean nobody.
            let counts = |text: &String| !text.trim().is_empty() || setting.name == "allowlist";
            let given = (setting.variables())
                .filter_map(|name| Some((std::env::var(&name).ok().filter(counts)?, name)))
                .min_by_key(|(text, _)| text.trim().is_empty());
            if let Some((text, variable)) = given {
                values.insert(setting, &text, variable)?;
            }
        }
        Ok(values)
    }

    /// Gives a setting a value for this process only.
    pub fn set(&mut self, name: &str, text: &str) -> Result<()> {
        let setting = catalogue::find(name).map_err(anyhow::Error::msg)?;
        self.insert(setting, text, "The value given".to_owned())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        debug_assert!(catalogue::find(name).is_ok(), "{name} is not in the catalogue");
        self.0.get(name).map(|given| given.text.as_str()).filter(|text| !text.is_empty())
    }

    pub fn secret(&self, name: &str) -> Option<SecretString> {
        self.text(name).map(SecretString::from)
    }

    /// A value whose form the catalogue has already checked.
    pub fn get<T: FromStr>(&self, name: &str) -> Option<T> {
        self.text(name)?.parse().ok()
    }

    /// A value that needs more than the catalogue to check, with its origin in any error.
    pub fn parse<T, E: std::fmt::Display>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let parsed = self.text(name).map(parse).transpose();
        parsed.map_err(|error| anyhow!("{}: `{name}`: {error}", self.0[name].origin))
    }

    /// Differs whenever any value does.
    pub fn fingerprint(&self) -> String {
        let mut digest = Sha256::new();
        for (name, given) in &self.0 {
            digest.update(format!("{name}={}\0", given.text));
        }
        hex::encode(digest.finalize())
    }

    fn read_file(&mut self, path: &Path) -> Result<()> {
        let text = match crate::text::read(path, MAX_FILE_BYTES) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            other => other.with_context(|| format!("Cannot read {}", path.display()))?,
        };
        let place = |span: Option<std::ops::Range<usize>>| {
            let before = text.get(..span.map_or(0, |span| span.start)).unwrap_or_default();
            format!("{}, line {}", path.display(), before.matches('\n').count() + 1)
        };
        // The parser's own rendering quotes the line, which may hold a key.
        let document = Document::parse(text.as_str()).map_err(|error| {
            let problem = error.message().trim().replace('\n', ", ");
            anyhow!("{}: {problem}. Write each line as name = \"value\".", place(error.span()))
        })?;
        for (name, item) in document.iter() {
            let origin = place(document.key(name).and_then(|key| key.span()));
            let setting = catalogue::find(name).map_err(|error| anyhow!("{origin}: {error}."))?;
            let Some(value) = as_text(item, &text) else {
                bail!("{origin}: write `{name}` as {name} = \"value\", outside any [section].");
            };
            self.insert(setting, &value, origin)?;
        }
        Ok(())
    }

    fn insert(&mut self, setting: &'static Setting, text: &str, origin: String) -> Result<()> {
        let text = (setting.normalise(text))
            .map_err(|problem| anyhow!("{origin}: `{}` {problem}.", setting.name))?;
        self.0.insert(setting.name, Given { text, origin });
        Ok(())
    }
}

fn as_text(item: &Item, source: &str) -> Option<String> {
    // From the source, because an unquoted +12025550102 would lose its plus as an integer.
    let scalar = |value: &Value| match value {
        Value::String(text) => Some(text.value().clone()),
        Value::Array(_) | Value::InlineTable(_) => None,
        other => Some(source.get(other.span()?)?.replace('_', "")),
    };
    match item.as_value()? {
        Value::Array(list) => Some(list.iter().map(scalar).collect::<Option<Vec<_>>>()?.join(",")),
        value => scalar(value),
    }
}
