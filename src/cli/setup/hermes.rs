//! Keys that Hermes holds, in its `.env` file.

use std::path::PathBuf;

use crate::config::catalogue;

/// Hermes's own template, comments and all, is about a tenth of this.
const MAX_ENV_BYTES: u64 = 256 * 1024;

/// Hermes's value for one of our settings.
pub fn key(setting: &str) -> Option<String> {
    let chosen = std::env::var_os("HERMES_HOME").filter(|path| !path.is_empty());
    let home = chosen.map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".hermes")))?;
    let text = crate::text::read(&home.join(".env"), MAX_ENV_BYTES).ok()?;
    let setting = catalogue::find(setting).ok()?;
    let entries = assignments(&text).filter_map(|(_, entry)| entry);
    let (_, value) = entries.filter(|(name, _)| setting.aliases.contains(&name.as_str())).last()?;
    setting.normalise(&value).ok().filter(|value| !value.is_empty())
}

/// The number of each line that is not blank or a comment, and its name and value if it has them.
/// The parser's errors are dropped, because they quote the line.
pub fn assignments(text: &str) -> impl Iterator<Item = (usize, Option<(String, String)>)> {
    let parse = |line: &str| dotenvy::from_read_iter(line.as_bytes()).next();
    (1..).zip(text.lines()).filter_map(move |(number, line)| Some((number, parse(line)?.ok())))
}
