//! `ghost setup`: questions for a person or flags for an agent, with the same checks for both.

mod contact;
mod hermes;
mod pending;
mod questions;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use self::pending::PendingSettings;
use super::terminal;
use crate::cli::Output;
use crate::config::{Home, NAMES, PUBLIC_BASE_URL, catalogue};
use crate::control::{Answer, Reply};

#[derive(clap::Args, Default, PartialEq)]
#[command(
    after_help = "With a flag or --json it asks nothing. Secrets then come from the environment
(TWILIO_AUTH_TOKEN, OPENAI_API_KEY, DEEPGRAM_API_KEY) or standard input, never from arguments."
)]
pub struct Args {
    /// Your name, for when Ghost speaks for you
    #[arg(long)]
    name: Option<String>,
    /// Your own phone, with its country code unless you give --region
    #[arg(long)]
    number: Option<String>,
    /// The country that you dial from, such as US or GB
    #[arg(long, value_name = "XX")]
    region: Option<String>,
    /// Your time zone, such as Europe/London [default: this machine's]
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
    /// local, openai, deepgram or compatible
    #[arg(long)]
    stack: Option<String>,
    /// The server of the compatible stack
    #[arg(long, value_name = "URL")]
    compatible_url: Option<String>,
    /// The Twilio Account SID
    #[arg(long, value_name = "SID")]
    account_sid: Option<String>,
    /// The Twilio number to call from [default: the account's only one]
    #[arg(long, value_name = "NUMBER")]
    from_number: Option<String>,
    /// Where Twilio reaches the gateway
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,
    /// Run a cloudflared tunnel with the gateway, in place of --public-url
    #[arg(long, conflicts_with = "public_url")]
    tunnel: bool,
    /// Who may be dialled: numbers with commas between, `anyone` or `nobody`
    #[arg(long, value_name = "WHO")]
    allow: Option<String>,
    /// Read secrets from standard input, as lines of NAME=value
    #[arg(long)]
    secrets_stdin: bool,
    /// Copy a missing key from Hermes
    #[arg(long)]
    reuse_hermes_keys: bool,
    #[arg(from_global)]
    json: bool,
}

#[derive(Serialize)]
struct SetupOutcome<'a> {
    saved: &'a [&'static str],
    /// What a phone call still needs.
    missing: Vec<&'static str>,
    notes: Vec<String>,
    /// The path of the Twilio number's contact card.
    vcard: Option<String>,
    #[serde(skip)]
    home: &'a Home,
}

pub async fn run(args: &Args, home: &Home, out: &Output) -> Result<bool> {
    let mut pending = PendingSettings::begin(home)?;
    let is_interview = *args == Args::default() && terminal::is_attended();
    if is_interview {
        questions::ask(&mut pending).await?;
    } else {
        take_flags(args, &mut pending)
            .await
            .map_err(|error| anyhow::anyhow!("{} Nothing was saved.", Reply::from(error).text))?;
    }
    let (saved, from) = (pending.changed(), pending.config()?.from_number);
    let (missing, notes) = pending.save()?;
    let card = from.map(|number| contact::write(home, &number)).transpose()?;
    let vcard = card.as_ref().map(|card| card.path.display().to_string());
    out.reply(&Reply::of(&SetupOutcome { saved: &saved, missing, notes, vcard, home }));
    if !is_interview {
        return Ok(true);
    }
    if let Some(card) = card.filter(|_| saved.contains(&NAMES.twilio_from_number)) {
        terminal::say("\nPoint your phone's camera here to save the number:");
        super::output::print_qr_code(&card.vcard);
    }
    // All is saved by now, so no answer is a no.
    let question =
        "\nPair a phone or browser now, to start and follow calls from it (`ghost pair`)";
    if terminal::confirm(question, false).unwrap_or(false) {
        return super::pair::run(home, out).await;
    }
    Ok(true)
}

async fn take_flags(args: &Args, pending: &mut PendingSettings) -> Result<()> {
    for (name, value) in [
        (NAMES.user_name, &args.name),
        (NAMES.region, &args.region),
        (NAMES.time_zone, &args.time_zone),
        (NAMES.user_number, &args.number),
        (NAMES.voice_stack, &args.stack),
        (NAMES.compatible_url, &args.compatible_url),
        (NAMES.twilio_account_sid, &args.account_sid),
        (NAMES.twilio_from_number, &args.from_number),
        (NAMES.public_base_url, &args.public_url),
    ] {
        if let Some(value) = value {
            pending.set(name, value)?;
        }
    }
    if args.tunnel {
        pending.use_tunnel()?;
    }
    if let Some(who) = &args.allow {
        pending.allow(who)?;
    }
    if args.secrets_stdin {
        take_secrets(pending)?;
    }
    let has_account = pending.text(NAMES.twilio_account_sid).is_some();
    let token = has_account.then_some(NAMES.twilio_auth_token);
    for name in pending.stack_key().into_iter().chain(token) {
        let wanted = args.reuse_hermes_keys && pending.text(name).is_none();
        if let Some(key) = wanted.then(|| hermes::key(name)).flatten() {
            pending.set(name, &key)?;
        }
    }
    pending.keep_environment()?;
    ensure!(
        *args != Args::default() || !pending.changed().is_empty(),
        "There is nothing to set up. Run `ghost setup` at a terminal, or give it flags: see --help."
    );

    pending.fill_time_zone()?;
    pending.check_keys().await?;
    let twilio = [
        NAMES.twilio_account_sid,
        NAMES.twilio_auth_token,
        NAMES.twilio_from_number,
        NAMES.twilio_webhook_key,
        NAMES.twilio_api_base_url,
    ];
    if !pending.changes_any(&twilio) {
        return Ok(());
    }
    let Some(owned) = pending.check_account().await? else { return Ok(()) };
    match (pending.text(NAMES.twilio_from_number), &owned[..]) {
        (None, [only]) => pending.set(NAMES.twilio_from_number, only)?,
        (None, [_, _, ..]) => bail!("The account has several numbers. Choose with --from-number."),
        _ => pending.check_from_number().await?,
    }
    Ok(())
}

fn take_secrets(pending: &mut PendingSettings) -> Result<()> {
    let text = crate::text::read_from(std::io::stdin(), terminal::MAX_INPUT_BYTES)
        .context("Cannot read standard input")?;
    for (number, entry) in hermes::assignments(&text) {
        // The line is not repeated, because it may be a bare key.
        let known = entry.and_then(|(name, value)| Some((catalogue::find(&name).ok()?, value)));
        let (setting, value) = known.with_context(|| {
            format!("Line {number} of standard input must be like TWILIO_AUTH_TOKEN=value")
        })?;
        pending.set(setting.name, &value)?;
    }
    Ok(())
}

impl Answer for SetupOutcome<'_> {
    fn words(&self) -> String {
        let done = match self.saved {
            [] => "Nothing needed changing.".to_owned(),
            names => format!("Saved {} in {}.", names.join(", "), self.home.path().display()),
        };
        let advice = self.vcard.as_ref().map(|path| {
            format!("Save the Twilio number in your phone, or it may screen Ghost's calls: {path}")
        });
        let next = match &self.missing[..] {
            [] => "Next: `ghost doctor`, then `ghost doctor --call`.".to_owned(),
            [PUBLIC_BASE_URL] => {
                "Twilio has no way in yet. Next: `ghost setup --tunnel`, or --public-url."
                    .to_owned()
            }
            names => {
                format!("Calls will run in the browser: a phone call needs {}.", names.join(", "))
            }
        };
        [&[done][..], &self.notes, advice.as_slice(), &[next]].concat().join("\n")
    }
}
