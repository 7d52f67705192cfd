//! The questions. A wrong answer is explained and asked for again.

use anyhow::{Result, ensure};
use ghost_policy::{Number, Region};

use super::hermes;
use super::pending::PendingSettings;
use crate::cli::terminal::{self, Cancelled, complain, confirm, say};
use crate::cli::tunnel;
use crate::config::NAMES;
use crate::control::Reply;
use crate::providers::hermes::{MODEL_NAME, has_plugin};

/// The answer that clears a setting.
const CLEAR: &str = "-";
const STACKS: [(&str, &str); 4] = [
    ("local", "on this machine: free and private"),
    ("openai", "OpenAI, with your key"),
    ("deepgram", "Deepgram, with your key"),
    ("compatible", "your own server, with OpenAI's audio routes"),
];

pub async fn ask(pending: &mut PendingSettings) -> Result<()> {
    say(
        "Enter keeps what is in [brackets] or skips, and - clears. Nothing is saved until the end.\n",
    );
    plain(pending, NAMES.user_name, "Your name")?;
    until_sound(pending, async |pending| own_number(pending)).await?;
    until_sound(pending, stack).await?;
    hermes_model(pending)?;
    say("\nPhone calls need a paid Twilio account. Without one, calls run in the browser.");
    if let Some(owned) = until_sound(pending, account).await? {
        pending.notes.drain(..).for_each(|note| complain(&note));
        if !owned.is_empty() {
            until_sound(pending, async |pending| from_number(pending, &owned).await).await?;
        }
        way_in(pending)?;
        say("\nGhost dials only whom you allow, and never an emergency, short or premium number.");
        until_sound(pending, async |pending| allowlist(pending)).await?;
    }
    pending.keep_environment()?;
    pending.fill_time_zone()?;
    say("");
    ensure!(pending.changed().is_empty() || confirm("Save", true)?, Cancelled);
    Ok(())
}

/// Repeats a step, keeping nothing from an attempt that failed.
async fn until_sound<T>(
    pending: &mut PendingSettings,
    step: impl AsyncFn(&mut PendingSettings) -> Result<T>,
) -> Result<T> {
    loop {
        let mut attempt = pending.clone();
        match step(&mut attempt).await {
            Ok(found) => {
                *pending = attempt;
                return Ok(found);
            }
            Err(error) if error.is::<Cancelled>() || error.is::<std::io::Error>() => {
                return Err(error);
            }
            Err(error) => complain(&Reply::from(error).text),
        }
    }
}

fn own_number(pending: &mut PendingSettings) -> Result<()> {
    /// Anything shorter is a mistake in every country.
    const MIN_DIGITS: usize = 5;
    let answer = terminal::ask("Your phone number", pending.text(NAMES.user_number))?;
    let is_national = !answer.contains('+')
        && answer.chars().filter(|c| c.is_numeric()).count() >= MIN_DIGITS
        && Number::parse(&answer, None).is_err();
    if !is_national {
        return take(pending, NAMES.user_number, &answer);
    }
    let known = pending.config()?.region;
    let question = "Its country, as two letters such as US or GB";
    let region = match (terminal::ask(question, known.as_ref().map(Region::as_str))?, known) {
        (typed, Some(known)) if typed.is_empty() => known,
        (typed, _) => typed.parse()?,
    };
    pending.set(NAMES.user_number, Number::parse(&answer, Some(region))?.e164())
}

fn way_in(pending: &mut PendingSettings) -> Result<()> {
    say("\nTwilio must reach this machine. If you have no address for that, skip this.");
    plain(pending, NAMES.public_base_url, "Public address, such as https://ghost.example.com")?;
    if pending.text(NAMES.public_base_url).is_some() {
        return Ok(());
    }
    say(tunnel::EXPLANATION);
    if confirm("Use a tunnel", true)? {
        pending.use_tunnel()
    } else {
        pending.set(NAMES.tunnel, "false")
    }
}

async fn stack(pending: &mut PendingSettings) -> Result<()> {
    say("\nWhat should hear and speak?");
    let listed = STACKS.map(|(name, about)| format!("{name:<12}{about}"));
    let answer = choose("Voice stack", &listed, pending.text(NAMES.voice_stack))?;
    pending.set(NAMES.voice_stack, &answer)?;
    if pending.text(NAMES.voice_stack) == Some("compatible") {
        plain(
            pending,
            NAMES.compatible_url,
            "The server's address, such as http://10.0.0.5:8000/v1",
        )?;
    }
    let Some(key) = pending.stack_key() else { return Ok(()) };
    secret(
        pending,
        key,
        if key == NAMES.compatible_api_key { "API key, if any" } else { "API key" },
    )?;
    pending.check_keys().await
}

fn hermes_model(pending: &mut PendingSettings) -> Result<()> {
    if pending.text(NAMES.model).is_some() || !has_plugin(&pending.config()?.home) {
        return Ok(());
    }
    say(
        "\nHermes' model gives better hints and summaries. The call's words, without secrets, then \
         go to its provider.",
    );
    if confirm("Let Hermes' model read your calls", false)? {
        pending.set(NAMES.model, MODEL_NAME)?;
    }
    Ok(())
}

async fn account(pending: &mut PendingSettings) -> Result<Option<Vec<String>>> {
    plain(pending, NAMES.twilio_account_sid, "Twilio Account SID")?;
    if pending.text(NAMES.twilio_account_sid).is_none() {
        pending.set(NAMES.twilio_auth_token, "")?;
        return Ok(None);
    }
    secret(pending, NAMES.twilio_auth_token, "Twilio Auth Token")?;
    pending.check_account().await
}

async fn from_number(pending: &mut PendingSettings, owned: &[String]) -> Result<()> {
    say("\nThe account's numbers:");
    let default = pending.text(NAMES.twilio_from_number).or(owned.first().map(String::as_str));
    let answer = choose("Call from", owned, default)?;
    pending.set(NAMES.twilio_from_number, &answer)?;
    pending.check_from_number().await
}

fn allowlist(pending: &mut PendingSettings) -> Result<()> {
    let anyone = (pending.text(NAMES.allow_all) == Some("true")).then_some("anyone");
    let current = anyone.or(pending.text(NAMES.allowlist)).unwrap_or("nobody");
    match terminal::ask("Who may be dialled (numbers with commas, or anyone)", Some(current))?
        .as_str()
    {
        "" => Ok(()),
        CLEAR => pending.allow("nobody"),
        who => pending.allow(who),
    }
}

fn plain(pending: &mut PendingSettings, name: &'static str, question: &str) -> Result<()> {
    loop {
        let answer = terminal::ask(question, pending.text(name))?;
        match take(pending, name, &answer) {
            Ok(()) => return Ok(()),
            Err(error) => complain(&Reply::from(error).text),
        }
    }
}

fn secret(pending: &mut PendingSettings, name: &'static str, question: &str) -> Result<()> {
    let has_one = pending.text(name).is_some();
    if let Some(key) = hermes::key(name).filter(|_| !has_one)
        && confirm(&format!("Hermes holds {}. Copy it", name.to_uppercase()), false)?
    {
        return pending.set(name, &key);
    }
    take(pending, name, &terminal::ask_hidden(question, has_one.then_some("keep"))?)
}

/// An empty answer takes the value shown, which may be only in the environment so far.
fn take(pending: &mut PendingSettings, name: &'static str, answer: &str) -> Result<()> {
    let shown = pending.text(name).unwrap_or_default().to_owned();
    match answer {
        "" => pending.set(name, &shown),
        CLEAR => pending.set(name, ""),
        answer => pending.set(name, answer),
    }
}

/// The first word of the option whose number was typed, or else whatever was typed.
fn choose(question: &str, options: &[String], default: Option<&str>) -> Result<String> {
    for (number, option) in (1..).zip(options) {
        say(&format!("  {number}. {option}"));
    }
    let answer = terminal::ask(question, default)?;
    let numbered = answer.parse::<usize>().ok().and_then(|n| options.get(n.checked_sub(1)?));
    let typed = if answer.is_empty() { default.unwrap_or_default() } else { &answer };
    Ok(numbered.and_then(|option| option.split(' ').next()).unwrap_or(typed).to_owned())
}
