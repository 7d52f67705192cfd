//! `ghost demo`: the real gateway, with the simulator for Twilio and synthesised people.

mod music;
mod script;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::try_join;
use futures_util::{FutureExt, StreamExt};
use ghost_copilot::call::{Command, Event, Record};
use ghost_simulator::{Phone, Twilio, Via};
use ghost_speech::Synthesiser;
use ghost_speech::models::{Cache, Model};
use tokio::time::{Instant, sleep, sleep_until};

use self::script::{Scenario, Step};
use super::Output;
use crate::calls::{CallHandle, Plan, Start};
use crate::config::{Config, Home, Settings, Values};
use crate::control::wording;
use crate::providers::voice::{self, fetch_with_progress, model_cache};
use crate::server::Gateway;

const USER: &str = "+12025550101";
const CALLEE: &str = "+12025550102";
const PUBLIC_URL: &str = "https://gateway.example";
/// The scripted user is patient, so that the demo keeps its shape on a slow machine.
const CAPTION_PATIENCE: Duration = Duration::from_secs(6);
const WHISPER_PATIENCE: Duration = Duration::from_secs(3);
const BREATH: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum, ignore_case = true, default_value = "table")]
    scenario: Scenario,
}

pub async fn run(Args { scenario }: Args, home: &Home, out: &Output) -> Result<bool> {
    let twilio = Twilio::start(ghost_simulator::Config::default()).await?;
    let scratch = tempfile::tempdir()?;
    let config = configure(&twilio, home, Home::at(scratch.path().to_owned()))?;
    let cache = model_cache(&config);
    let request = Start { goal: format!("{CALLEE} {}", scenario.goal()), ..Start::default() };
    let plan = Plan::new(&request, &config)?;

    let voice = voice::stack(&config)?;
    let gateway = Gateway::start(config, voice).await?;
    twilio.tunnel(PUBLIC_URL, gateway.address())?;
    gateway.ready().await?;
    out.aside(
        "A scripted call through a Twilio simulator. The captions and hints are not scripted.",
    );
    let audio = record(scenario, &cache).await?;
    out.aside(&wording::goal(&plan.goal));

    let handle = gateway.admission().start(&plan).await?;
    let show = handle.journal.follow(0).for_each(async |record| out.event(&record));
    let play = try_join(perform(scenario, audio, &twilio, &handle), show.map(Ok));
    tokio::select! {
        played = play => played?,
        _ = tokio::signal::ctrl_c() => return Ok(false),
    };
    gateway.stop().await;
    Ok(true)
}

/// Of the user's settings only the model folder is taken, so that nothing real can be reached.
fn configure(twilio: &Twilio, real_home: &Home, scratch: Home) -> Result<Config> {
    let models_dir = Settings::load(real_home).ok().and_then(|real| real.models_dir);
    let models_dir = models_dir.unwrap_or_default();
    let mut values = Values::default();
    for (name, value) in [
        ("twilio_account_sid", &*twilio.account_sid()),
        ("twilio_auth_token", &twilio.auth_token()),
        ("twilio_from_number", &twilio.number()),
        ("twilio_api_base_url", twilio.base_url()),
        ("public_base_url", PUBLIC_URL),
        ("user_number", USER),
        ("allowlist", CALLEE),
        ("port", "0"),
        ("models_dir", &models_dir.to_string_lossy()),
    ] {
        values.set(name, value)?;
    }
    Config::new(scratch, values)
}

/// Each step's audio, made beforehand so that the people do not compete with Ghost for the CPU.
async fn record(scenario: Scenario, cache: &Cache) -> Result<Vec<Vec<i16>>> {
    let their_voice = fetch_with_progress(cache, Model::Voice).await?;
    let your_voice = fetch_with_progress(cache, Model::SecondVoice).await?;
    let synthesise = move || {
        let (them, you) = (Synthesiser::load(&their_voice)?, Synthesiser::load(&your_voice)?);
        let audio = |step: &Step| -> Result<Vec<i16>> {
            Ok(match step {
                Step::You(line) => you.speak(line)?.samples,
                Step::Them(line) => them.speak(line)?.samples,
                Step::Music(seconds) => music::play(*seconds),
                Step::Press(_) => Vec::new(),
            })
        };
        scenario.steps().iter().map(audio).collect()
    };
    tokio::task::spawn_blocking(synthesise).await?
}

async fn perform(
    scenario: Scenario,
    audio: Vec<Vec<i16>>,
    twilio: &Twilio,
    handle: &Arc<CallHandle>,
) -> Result<()> {
    let you = twilio.ringing(USER).await?;
    you.answer();
    you.prompted().await?;
    you.press("1");
    let them = twilio.ringing(CALLEE).await?;
    sleep(BREATH).await;
    them.answer();
    tokio::try_join!(them.connected(), them.streaming(), you.streaming())?;
    sleep(BREATH).await;

    for (step, audio) in scenario.steps().iter().zip(audio) {
        match step {
            Step::You(_) => say(&you, &audio, handle, &you).await,
            Step::Them(_) => say(&them, &audio, handle, &you).await,
            Step::Music(_) => drop(them.speak(&audio).await),
            Step::Press(keys) => {
                handle.command(Command::Press(keys.parse()?)).await?;
                them.hears(|heard| matches!(heard.sound, ghost_simulator::Sound::Digits(_)))
                    .await?;
                them.connected().await?;
            }
        }
    }
    them.hang_up();
    you.ended().await.map(drop).context("The simulated call did not end")
}

/// Says a line, then lets `you` read any hint, and listen to any whisper, before going on.
async fn say(speaker: &Phone, audio: &[i16], handle: &CallHandle, you: &Phone) {
    let whispers_before = you.heard_via(Via::ParticipantAnnouncement).len();
    let last_word = speaker.speak(audio);
    tokio::time::sleep(
        Duration::from_secs_f64(audio.len() as f64 / f64::from(ghost_speech::LINE_RATE))
            .saturating_sub(BREATH),
    )
    .await;
    let seen = handle.journal.read(<[_]>::len);
    last_word.await;
    let is_caption = |record: &Record| matches!(record.event, Event::Turn { .. });
    handle.journal.wait_for(CAPTION_PATIENCE, |log| log[seen..].iter().any(is_caption)).await;
    sleep(BREATH).await;

    let is_spoken = |record: &Record| match &record.event {
        Event::Hint(hint) => hint.kind.is_whispered(),
        Event::Notice { kind, .. } => *kind == ghost_copilot::call::NoticeKind::Person,
        _ => false,
    };
    if handle.journal.read(|log| log[seen..].iter().any(is_spoken)) {
        let deadline = Instant::now() + WHISPER_PATIENCE;
        while Instant::now() < deadline
            && you.heard_via(Via::ParticipantAnnouncement).len() == whispers_before
        {
            sleep(Duration::from_millis(20)).await;
        }
    }
    if let Some(whisper) = you.heard_via(Via::ParticipantAnnouncement).last() {
        sleep_until((whisper.at + whisper.sound.duration()).into()).await;
    }
}
