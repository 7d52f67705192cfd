//! Questions for a person. They go to standard error, so that standard output stays results.

use std::io::{self, BufRead, IsTerminal, Read};

use anyhow::{Result, ensure};
use console::{Term, style};

/// Twice the longest value that a setting takes.
pub const MAX_INPUT_BYTES: u64 = 16 * 1024;

#[derive(Debug, thiserror::Error)]
#[error("Cancelled. Nothing was changed.")]
pub struct Cancelled;

pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// `shown` is what an empty answer stands for.
pub fn ask(question: &str, shown: Option<&str>) -> Result<String> {
    prompt(question, shown)?;
    let mut line = Vec::new();
    io::stdin().lock().take(MAX_INPUT_BYTES).read_until(b'\n', &mut line)?;
    if line.is_empty() {
        say("");
    }
    ensure!(!line.is_empty(), Cancelled);
    Ok(String::from_utf8_lossy(&line).trim().to_owned())
}

pub fn ask_hidden(question: &str, shown: Option<&str>) -> Result<String> {
    prompt(&format!("{question} (hidden)"), shown)?;
    Ok(Term::stderr().read_secure_line()?.trim().to_owned())
}

pub fn confirm(question: &str, default: bool) -> Result<bool> {
    loop {
        match ask(question, Some(if default { "Y/n" } else { "y/N" }))?.to_lowercase().as_str() {
            "" => return Ok(default),
            "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            _ => complain("Answer y or n."),
        }
    }
}

/// Someone at a keyboard must say yes. A script is taken to mean what it asked for.
pub fn goes_ahead(question: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(true);
    }
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

pub fn say(text: &str) {
    let _ = Term::stderr().write_line(text);
}

pub fn complain(text: &str) {
    say(&format!("  {}", style(crate::text::inert(text)).for_stderr().red()));
}

fn prompt(question: &str, shown: Option<&str>) -> io::Result<()> {
    let shown = shown.map(|it| format!(" [{}]", crate::text::inert(it))).unwrap_or_default();
    Term::stderr().write_str(&format!("{}{shown}: ", style(question).for_stderr().bold()))
}
