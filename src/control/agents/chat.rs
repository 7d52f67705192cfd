//! `/ghost …`: the command line's words as people type them in a chat, where no shell has taken
//! the quotes off or split the words.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use super::Intent;
use crate::calls::Start;
use crate::config::Home;
use crate::control::commands::{CallCommand, Which, usage_reply};
use crate::control::memory::commands::MemoryCommand;
use crate::control::{Action, CallRequest, Reply, Verdict};
use crate::providers::hermes::Decision;
use crate::store::CallId;

const HELP: &str = "\
Ghost Call listens to a call that you make, and gives hints to you alone.
/ghost start +12025550102 book a table Friday 8pm, budget $80
/ghost start GOAL · a call in the browser
/ghost start room GOAL · listen to a phone on speaker
During a call: status, log, hint, speak, note TEXT, press KEYS, extend, link, follow, hangup
To have Ghost speak to them: intervene allow, then say TEXT
Afterwards: summary, transcript, sms, draft, correct, reread, handoff, history
Between calls: contact, fact, todo, compare; /ghost start CONTACT GOAL
To let Hermes' model read your calls: model
If something is wrong: doctor";

/// Commands that only print, and ask for nothing.
const SHELL_COMMANDS: [&str; 4] = ["check", "doctor", "history", "number"];
/// The rest of `ghost`'s commands.
const TERMINAL_COMMANDS: &[&str] = &[
    "completions",
    "config",
    "demo",
    "devices",
    "export",
    "forget",
    "mcp",
    "pair",
    "relay",
    "replay",
    "serve",
    "setup",
    "stop",
];
/// `doctor` waits for several services in turn. The plugin gives up after a minute.
const SHELL_LIMIT: Duration = Duration::from_secs(50);
/// Phones replace straight quotes with these as people type.
const OPENING_QUOTES: [char; 6] = ['"', '\'', '“', '‘', '„', '«'];
const CLOSING_QUOTES: [char; 5] = ['"', '\'', '”', '’', '»'];

#[derive(Parser)]
#[command(name = "/ghost", no_binary_name = true, help_template = "{about}\n{usage}")]
enum ChatCommand {
    #[command(flatten)]
    Call(CallCommand),
    /// Show a call's hints in this chat
    Follow(Which),
}

#[derive(Parser)]
#[command(name = "/ghost", no_binary_name = true)]
enum ChatMemoryCommand {
    #[command(flatten)]
    Memory(MemoryCommand),
}

/// An `Err` is the whole answer.
pub fn read(text: &str) -> Result<Intent, Reply> {
    let (verb, rest) = first_word(text.trim_start_matches(['\u{feff}', '/']));
    let verb = verb.trim_end_matches(['.', ',', ':', '!', '?']).to_lowercase();
    match verb.as_str() {
        "" | "help" | "--help" | "-h" => Err(Reply::said(HELP)),
        "start" => start(rest),
        "note" => with_text(rest, |text| Action::Note { text }),
        "say" => with_text(rest, |text| Action::Say { text }),
        "sms" => sms(rest, true),
        "draft" => sms(rest, false),
        "model" => super::model::choose(rest),
        "handoff" => hand_off(rest),
        _ if MemoryCommand::has_subcommand(&verb) => remember(verb, rest),
        _ => command(verb, rest),
    }
}

/// Text that a chat platform will show as it is: it pings nobody, hides no link behind other
/// words, and has Hermes attach no file.
pub fn harmless(text: &str) -> String {
    const ACTIVE: [&str; 8] =
        ["@everyone", "@here", "@channel", "@all", "<!", "<@", "](", "MEDIA:"];
    ACTIVE.iter().fold(text.to_owned(), |text, active| {
        text.replace(active, &format!("{}\u{200b}{}", &active[..1], &active[1..]))
    })
}

pub async fn shell(home: &Home, words: &[String]) -> Result<Reply> {
    let mut ghost = tokio::process::Command::new(std::env::current_exe()?);
    ghost.args(words).env("GHOST_HOME", home.path()).env("NO_COLOR", "1");
    let ran =
        tokio::time::timeout(SHELL_LIMIT, ghost.stdin(Stdio::null()).kill_on_drop(true).output());
    let ran =
        ran.await.ok().context("That is taking too long for a chat. Run it in a terminal.")??;
    let text = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).trim().to_owned();
    Ok(if ran.status.success() { Reply::said(text) } else { Reply::failed(Verdict::Refused, text) })
}

fn start(words: &str) -> Result<Intent, Reply> {
    if words.split_whitespace().any(|word| word.starts_with("--facts")) {
        let advice = "A chat cannot name a file. Start the call, then give each fact with \
                      `/ghost note label: value`.";
        return Err(Reply::failed(Verdict::BadUsage, advice));
    }
    let words = words.replace("--detach", "");
    let words = words.trim();
    let is_target = |head: &str| {
        head.trim().eq_ignore_ascii_case("room") || !head.contains(char::is_alphabetic)
    };
    let quoted = words.find(OPENING_QUOTES).map(|at| words.split_at(at));
    // Quotes that close before the end may be around a contact's name.
    let goal = match quoted
        .filter(|(head, goal)| is_target(head) && (!head.is_empty() || unquoted(goal) != *goal))
    {
        Some((target, goal)) => format!("{target}{}", unquoted(goal)),
        None => return Ok(Intent::StartTyped(words.split(' ').map(str::to_owned).collect())),
    };
    Ok(Intent::Start(Start { goal, ..Start::default() }))
}

fn with_text(words: &str, action: fn(String) -> Action) -> Result<Intent, Reply> {
    let (id, text) = match words.split_once("--call ") {
        Some(("", rest)) => first_word(rest),
        Some((text, id)) if id.parse::<CallId>().is_ok() => (id, text),
        _ => ("", words),
    };
    Ok(Intent::Call(call_id(id)?, CallRequest::Act(action(unquoted(text).to_owned()))))
}

/// It is only shown, unless it `may_send` and comes with `--yes`.
fn sms(words: &str, may_send: bool) -> Result<Intent, Reply> {
    let is_yes =
        |word: &&str| ["--yes", "-y", "—yes", "--json"].contains(&word.to_lowercase().as_str());
    let (head, text) = match words.split_once("--text") {
        Some((head, text)) => (head, Some(text.trim_start_matches('='))),
        None => (words, None),
    };
    let before_yes = text.and_then(|text| text.strip_suffix(" --yes"));
    let is_confirmed = before_yes.is_some() || head.split_whitespace().any(|word| is_yes(&word));
    let text = before_yes.or(text).map(|text| unquoted(text).to_owned());
    let id: Vec<_> = head.split_whitespace().filter(|word| !is_yes(word)).collect();
    let id = call_id(&id.join(" ")).map_err(|_| {
        let usage =
            "See the draft with `/ghost sms`, or your own words with `/ghost sms --text …`.";
        Reply::failed(Verdict::BadUsage, usage)
    })?;
    let action =
        if may_send && is_confirmed { Action::Sms { text } } else { Action::Draft { text } };
    Ok(Intent::Call(id, CallRequest::Act(action)))
}

fn remember(verb: String, rest: &str) -> Result<Intent, Reply> {
    let mut words = split_quoted(rest);
    // Phones capitalise as people type. A contact's name is found in any case.
    words.iter_mut().take(1).for_each(|first| *first = first.to_lowercase());
    let typed = ChatMemoryCommand::try_parse_from(std::iter::once(verb).chain(words));
    let ChatMemoryCommand::Memory(command) = typed.map_err(|error| complaint(&error))?;
    if command.names_a_file() {
        let advice = "A chat cannot name a file. Import it in a terminal, or on the home page.";
        return Err(Reply::failed(Verdict::BadUsage, advice));
    }
    Ok(Intent::Memory(command.into_request()?))
}

/// Words, where a run of them in quotes is one.
fn split_quoted(text: &str) -> Vec<String> {
    let all: Vec<_> = text.split_whitespace().collect();
    let (mut rest, mut words) = (all.as_slice(), Vec::new());
    while let Some(first) = rest.first() {
        let closing = || rest.iter().position(|word| word.ends_with(CLOSING_QUOTES));
        let last = first.starts_with(OPENING_QUOTES).then(closing).flatten().unwrap_or(0);
        words.push(unquoted(&rest[..=last].join(" ")).to_owned());
        rest = &rest[last + 1..];
    }
    words
}

fn hand_off(words: &str) -> Result<Intent, Reply> {
    let (first, text) = first_word(words);
    if first.eq_ignore_ascii_case("answer") {
        let answer = Some(Decision::Answer(unquoted(text).to_owned()));
        return Ok(Intent::HandOff { id: None, again: false, answer });
    }
    let (mut id, mut again, mut answer) = (None, false, None);
    for word in words.to_lowercase().split_whitespace() {
        match word {
            "--again" | "again" => again = true,
            "allow" => answer = Some(Decision::Allow),
            "deny" => answer = Some(Decision::Deny),
            "cancel" => answer = Some(Decision::Cancel),
            other => id = call_id(other)?,
        }
    }
    Ok(Intent::HandOff { id, again, answer })
}

fn command(verb: String, rest: &str) -> Result<Intent, Reply> {
    let is_shell = SHELL_COMMANDS.contains(&verb.as_str());
    let rest = rest.split_whitespace().map(|word| unquoted(word).to_lowercase());
    let words: Vec<_> = std::iter::once(verb).chain(rest).collect();
    let command = match ChatCommand::try_parse_from(&words) {
        Ok(command) => command,
        Err(error) if error.kind() != clap::error::ErrorKind::InvalidSubcommand => {
            return Err(complaint(&error));
        }
        Err(_) if is_shell => return Ok(Intent::Shell(words)),
        Err(_) => {
            let problem = if TERMINAL_COMMANDS.contains(&words[0].as_str()) {
                format!("`ghost {}` needs a terminal.", words[0])
            } else {
                "Ghost has no such command.".to_owned()
            };
            return Err(Reply::failed(Verdict::BadUsage, format!("{problem}\n{HELP}")));
        }
    };
    match command {
        ChatCommand::Follow(which) => Ok(Intent::Follow(call_id(&which.id.unwrap_or_default())?)),
        ChatCommand::Call(command) => {
            let (id, request) = command.into_request()?;
            Ok(Intent::Call(id, request))
        }
    }
}

fn complaint(error: &clap::Error) -> Reply {
    if error.use_stderr() { usage_reply(error) } else { Reply::said(error.to_string()) }
}

/// `None` if it is blank.
pub fn call_id(typed: &str) -> Result<Option<CallId>> {
    Ok((!typed.trim().is_empty()).then(|| typed.parse()).transpose()?)
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(first, rest)| (first, rest.trim()))
}

/// Without a pair of quotes around the whole of it. `"a" or "b"` has no such pair.
pub fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let inner = text.strip_prefix(OPENING_QUOTES).and_then(|it| it.strip_suffix(CLOSING_QUOTES));
    let reopens = |inner: &str| {
        inner.split_whitespace().skip(1).any(|word| word.chars().next() == text.chars().next())
    };
    inner.filter(|inner| !reopens(inner)).map_or(text, str::trim)
}
