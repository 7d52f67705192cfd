//! `config.toml` and `secrets.toml`: read with their line numbers, and changed in place.

use std::io;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use toml_edit::{Document, DocumentMut, Item, Value};

use super::catalogue::{self, Kind, Setting};
use super::{Home, Origin, Problem, open_private, write_private};

/// Every setting at its longest, with room for comments.
const MAX_FILE_BYTES: u64 = 256 * 1024;

/// Saves values that are in canonical spelling; an empty one removes its setting. Comments and
/// other lines are kept, and if either file cannot be read then neither is touched.
pub fn save(home: &Home, changes: &[(&'static Setting, String)]) -> Result<()> {
    home.create()?;
    let turn = open_private(&home.path().join("config.lock"))?;
    turn.lock().context("Cannot lock the settings")?;
    let read = |path| File::read(path).map_err(|problem| anyhow!("{problem} Nothing was changed."));
    let (secrets, config) = (read(home.secrets_file())?, read(home.config_file())?);
    // Secrets first: one that moves out of config.toml is then never in neither file.
    for (file, holds_secrets) in [(secrets, true), (config, false)] {
        let mut document = file.document.into_mut();
        let before = document.to_string();
        for (setting, text) in changes {
            let belongs = setting.is_secret() == holds_secrets && !text.is_empty();
            put(&mut document, setting, belongs.then_some(text));
        }
        let after = document.to_string();
        if after != before {
            // Through a link, so that one into a folder of dotfiles stays a link.
            write_private(&file.path.canonicalize().unwrap_or(file.path), after.as_bytes())?;
        }
    }
    Ok(())
}

pub(super) struct File {
    path: PathBuf,
    document: Document<String>,
}

impl File {
    /// A file that does not exist is an empty one.
    pub fn read(path: PathBuf) -> Result<Self, Problem> {
        let text = match crate::text::read(&path, MAX_FILE_BYTES) {
            // A line copied from a web page has no-break spaces, which TOML does not allow.
            Ok(text) => text.replace('\u{a0}', " "),
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            Err(error) => {
                let message = format!("Cannot read {}: {error}.", path.display());
                return Err(Problem { setting: None, message });
            }
        };
        match Document::parse(text.clone()) {
            Ok(document) => Ok(Self { path, document }),
            // The parser's own rendering quotes the line, which may hold a key.
            Err(error) => {
                let origin = Origin::File { path, line: line_of(&text, error.span()) };
                let what = error.message().trim().replace('\n', ", ");
                let advice = format_args!("{what}. Write each line as name = \"value\".");
                Err(Problem::at(&origin, None, advice))
            }
        }
    }

    pub fn entries(
        &self,
    ) -> impl Iterator<Item = Result<(&'static Setting, String, Origin), Problem>> {
        let source = self.document.raw();
        self.document.iter().map(move |(name, item)| {
            let line = line_of(source, self.document.key(name).and_then(|key| key.span()));
            let origin = Origin::File { path: self.path.clone(), line };
            if !item.is_value() {
                return Err(Problem::at(&origin, None, "settings go outside any [section]."));
            }
            let setting = catalogue::find(name)
                .map_err(|unknown| Problem::at(&origin, None, format_args!("{unknown}.")))?;
            let Some(text) = as_text(item, source) else {
                let advice = format_args!("write it as {} = \"value\".", setting.name);
                return Err(Problem::at(&origin, Some(setting.name), advice));
            };
            Ok((setting, text, origin))
        })
    }
}

/// Changes the setting under whichever spelling the file has, and removes any other.
fn put(document: &mut DocumentMut, setting: &Setting, text: Option<&String>) {
    let is_it = |key: &&str| catalogue::find(key).is_ok_and(|found| found.name == setting.name);
    let keys: Vec<_> =
        document.iter().map(|(key, _)| key).filter(is_it).map(str::to_owned).collect();
    for key in keys.iter().skip(text.is_some().into()) {
        remove(document, key);
    }
    let Some(text) = text else { return };
    let mut value = match (setting.kind, text.parse::<i64>()) {
        (Kind::Flag, _) => Value::from(text == "true"),
        (Kind::Range(..), Ok(number)) => Value::from(number),
        _ => Value::from(text),
    };
    let item = &mut document[keys.first().map_or(setting.name, String::as_str)];
    if let Some(old) = item.as_value() {
        value.decor_mut().clone_from(old.decor());
    }
    *item = Item::Value(value);
}

/// The comments above a line may be about the whole file, so they pass to whatever follows it.
fn remove(document: &mut DocumentMut, key: &str) {
    let above = |document: &DocumentMut, key: &str| {
        let prefix = document.key(key).and_then(|key| key.leaf_decor().prefix()?.as_str());
        prefix.unwrap_or_default().to_owned()
    };
    let comments = above(document, key);
    let next = document.iter().map(|(key, _)| key).skip_while(|it| *it != key).nth(1);
    if let Some(next) = next.map(str::to_owned) {
        let joined = comments + &above(document, &next);
        if let Some(mut next) = document.key_mut(&next) {
            next.leaf_decor_mut().set_prefix(joined);
        }
    } else {
        let joined = comments + document.trailing().as_str().unwrap_or_default();
        document.set_trailing(joined);
    }
    document.remove(key);
}

fn line_of(source: &str, span: Option<Range<usize>>) -> usize {
    let before = source.get(..span.map_or(0, |span| span.start)).unwrap_or_default();
    before.matches('\n').count() + 1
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
