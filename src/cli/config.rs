//! `ghost config`, and what any change of settings has in common.

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::terminal;
use crate::cli::Output;
use crate::config::catalogue::{self, Setting};
use crate::config::{
    self, Address, Config, Home, NAMES, Origin, READ_FOR_EACH_CALL, SETTINGS, Values,
};
use crate::control::{Answer, Reply, Verdict};
use crate::text::inert;

const UNREDACTED: &str = "Ghost finds spoken passwords and codes in English, Spanish and German only. \
                          In this language, press Pause before you give one.";

#[derive(clap::Args)]
#[command(
    override_usage = "ghost config [get NAME | set NAME [VALUE] | unset NAME]",
    after_help = "Examples:
  ghost config                       Every setting, and where it came from
  ghost config get voice_stack       `get` and `set` may be left out
  ghost config set whisper off
  ghost config set openai_api_key    A secret is typed unseen, or piped in"
)]
pub struct Args {
    #[arg(hide = true, allow_negative_numbers = true)]
    words: Vec<String>,
}

/// A setting as it stands.
#[derive(Serialize)]
struct SettingValue {
    name: &'static str,
    /// Never that of a secret.
    value: Option<String>,
    set: bool,
    secret: bool,
    source: Option<String>,
    default: Option<&'static str>,
    variables: Vec<String>,
}

#[derive(Serialize)]
struct SettingChange {
    #[serde(flatten)]
    setting: SettingValue,
    notes: Vec<String>,
    #[serde(skip)]
    was_unset: bool,
}

pub fn run(args: &Args, home: &Home, out: &Output) -> Result<bool> {
    let words: Vec<_> = args.words.iter().map(String::as_str).collect();
    let (verb, words) = match words.split_first() {
        Some((&verb @ ("list" | "get" | "set" | "unset"), rest)) => (verb, rest),
        _ => ("", &words[..]),
    };
    let Some((first, rest)) = words.split_first() else {
        ensure!(matches!(verb, "" | "list"), "Name a setting; `ghost config` lists them.");
        return list(home, out);
    };
    let (name, joined) = first.split_once('=').map_or((*first, None), |(it, to)| (it, Some(to)));
    let value: Vec<_> = joined.into_iter().chain(rest.iter().copied()).collect();
    let setting = catalogue::find(name).map_err(anyhow::Error::msg)?;
    let reply = match (verb, &value[..]) {
        ("" | "get" | "list", []) => get(home, setting)?,
        ("unset", []) => set(home, setting, "")?,
        ("set", []) | ("" | "set", ["-"]) => set(home, setting, &read_value(setting)?)?,
        ("" | "set", _) if setting.is_secret() => bail!(
            "Other programs can read a command's arguments, so a secret is never taken from them. \
             Run `ghost config set {}` and type it, or pipe it in.",
            setting.name
        ),
        ("" | "set", _) => set(home, setting, &value.join(" "))?,
        _ => bail!("`ghost config {verb}` takes one name."),
    };
    Ok(out.reply(&reply))
}

/// What is wrong with one setting among these values, if anything.
pub fn vet(home: &Home, values: &Values, name: &str) -> Result<()> {
    let (_, problems) = Config::salvage(home, values.clone())?;
    problems.into_iter().find(|it| it.setting == Some(name)).map_or(Ok(()), |it| Err(it.into()))
}

/// Saves, and says what will keep the changes from taking effect.
pub fn save(home: &Home, changes: &[(&'static Setting, String)]) -> Result<Vec<String>> {
    config::save(home, changes)?;
    let (config, problems) = Config::survey(home)?;
    let overridden = changes.iter().filter_map(|(Setting { name, .. }, saved)| {
        let Some(Origin::Variable(variable)) = config.values.origin(name) else { return None };
        let differs = config.values.text(name).unwrap_or_default() != saved;
        differs.then(|| format!("{variable} is set in the environment, and overrides {name}."))
    });
    let mut notes: Vec<_> = overridden.collect();
    notes.extend(problems.iter().map(|problem| inert(&format!("Still wrong: {problem}"))));
    let is_language = changes.iter().any(|(setting, _)| setting.name == NAMES.language);
    if is_language
        && !ghost_policy::REDACTED_LANGUAGES
            .iter()
            .any(|it| config.settings.language.split('-').next() == Some(it))
    {
        notes.push(UNREDACTED.to_owned());
    }
    let applies = changes.iter().all(|(setting, _)| READ_FOR_EACH_CALL.contains(&setting.name));
    notes.extend(Address::of(home).map(|gateway| {
        match gateway.started_for {
            _ if applies => "The running gateway obeys this from its next call.",
            Some(_) => "The gateway restarts with this when you next start a call.",
            None => "Restart `ghost serve` for this to take effect.",
        }
        .to_owned()
    }));
    Ok(notes)
}

fn list(home: &Home, out: &Output) -> Result<bool> {
    let (Config { values, .. }, problems) = Config::survey(home)?;
    for setting in SETTINGS {
        let mut reply = Reply::of(&describe(setting, &values));
        let source = match values.origin(setting.name) {
            Some(origin) => origin.to_string(),
            None => setting.default.map(|_| "default").unwrap_or_default().to_owned(),
        };
        let source = source.strip_prefix(&*home.path().to_string_lossy()).unwrap_or(&source);
        let source = source.trim_start_matches(std::path::MAIN_SEPARATOR);
        let line = format!("{:<24}{:<35} {source}", setting.name, reply.text);
        reply.text = inert(line.trim_end());
        out.row(&reply);
    }
    out.aside(&format!("\nThe files are in {}", home.path().display()));
    for problem in &problems {
        out.reply(&Reply::failed(Verdict::Refused, inert(&problem.to_string())));
    }
    Ok(problems.is_empty())
}

fn get(home: &Home, setting: &Setting) -> Result<Reply> {
    let (Config { values, .. }, problems) = Config::survey(home)?;
    // A problem with a whole file, or a misspelt name, may hide this setting's value.
    match problems.into_iter().find(|it| it.setting.is_none_or(|name| name == setting.name)) {
        Some(problem) => Err(problem.into()),
        None => Ok(Reply::of(&describe(setting, &values))),
    }
}

fn set(home: &Home, setting: &'static Setting, typed: &str) -> Result<Reply> {
    let (name, (mut values, _)) = (setting.name, Values::survey(home));
    values.set(name, typed)?;
    vet(home, &values, name)?;
    let text = setting.normalise(typed).map_err(anyhow::Error::msg)?;
    let was_unset = text.is_empty();
    let notes = save(home, &[(setting, text)])?;
    Ok(Reply::of(&SettingChange {
        setting: describe(setting, &Values::survey(home).0),
        notes,
        was_unset,
    }))
}

fn describe(setting: &Setting, values: &Values) -> SettingValue {
    let text = values.text(setting.name);
    SettingValue {
        name: setting.name,
        value: text.filter(|_| !setting.is_secret()).map(str::to_owned),
        set: text.is_some(),
        secret: setting.is_secret(),
        source: values.origin(setting.name).map(Origin::to_string),
        default: setting.default,
        variables: setting.variables().collect(),
    }
}

fn read_value(setting: &Setting) -> Result<String> {
    let value = match (terminal::is_attended(), setting.is_secret()) {
        (true, true) => terminal::ask_hidden(setting.name, None)?,
        (true, false) => terminal::ask(setting.name, None)?,
        (false, _) => crate::text::read_from(std::io::stdin(), terminal::MAX_INPUT_BYTES)
            .context("Cannot read standard input")?,
    };
    let name = setting.name;
    ensure!(
        !value.trim().is_empty(),
        "No value was given. `ghost config unset {name}` removes it."
    );
    Ok(value)
}

impl Answer for SettingValue {
    fn words(&self) -> String {
        inert(self.value.as_deref().unwrap_or(if self.set { "(set, hidden)" } else { "(not set)" }))
    }
}

impl Answer for SettingChange {
    fn words(&self) -> String {
        let done =
            format!("{} {}.", if self.was_unset { "Unset" } else { "Saved" }, self.setting.name);
        [&[done][..], &self.notes].concat().join("\n")
    }
}
