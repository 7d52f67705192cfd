//! `ghost doctor`: every check at once. One that fails never keeps another from running.

mod account;
mod call;
mod check;
mod machine;
mod reach;

use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::stream::FuturesOrdered;
use futures_util::{FutureExt, StreamExt};
use reqwest::Method;
use serde::Serialize;

use self::check::{Check, Status, within};
use super::terminal;
use crate::cli::Output;
use crate::client::{Client, launch, reply_to};
use crate::config::{Address, Config, Home, NAMES, Problem, catalogue};
use crate::control::gateway::Running;
use crate::control::{Reply, Verdict};

/// Loading the local models on a slow and busy machine, then speaking and hearing a sentence.
const STACK_LIMIT: Duration = Duration::from_secs(90);
const NETWORK_LIMIT: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// Then ring your own phone, and nobody else's, to test the real path
    #[arg(long)]
    call: bool,
    /// With --call, also ring this allowed number: a friend, or a second phone of yours
    #[arg(long, value_name = "NUMBER", requires = "call", allow_hyphen_values = true)]
    with: Option<String>,
    /// Download missing or damaged models, and point the number's webhook here unless another service has it
    #[arg(long)]
    fix: bool,
    #[arg(from_global)]
    json: bool,
}

pub async fn run(args: &Args, home: &Home, out: &Output) -> Result<bool> {
    let confirms = |question: &str| {
        terminal::is_attended() && !args.json && terminal::confirm(question, false).unwrap_or(false)
    };
    let agrees = |question: &str| args.fix || confirms(question);
    let print = |check: &Check| {
        out.row(&check.reply(args.json));
    };
    let (config, problems) = Config::survey(home)?;
    if args.call {
        retire_outdated_gateway(&config).await?;
    }
    let download = machine::offer_models(&config, agrees).await;
    let tunnel = open_saved_tunnel(&config).await;
    let (gateway, running) = gateway(&config).await;
    let user = config.user_number.clone();
    let rings_another =
        (running.as_ref().and_then(|it| it.user_number.as_ref()).zip(user.as_ref()))
            .is_some_and(|(theirs, ours)| theirs != ours);
    let tunnel_url = running.and_then(|running| running.tunnel_url);
    let mut values = config.values;
    if let Some(url) = &tunnel_url {
        values.set(NAMES.public_base_url, url.as_str())?;
    }
    let config = Config::new(home.clone(), values)?;

    let mut groups: FuturesOrdered<_> = [
        async { settings(&problems).into_iter().chain([gateway]).chain(tunnel).collect() }
            .boxed_local(),
        within(NETWORK_LIMIT, "store", machine::store(&config)).boxed_local(),
        within(STACK_LIMIT, "voice_stack", machine::voice(&config, download)).boxed_local(),
        within(NETWORK_LIMIT, "model", machine::model(&config)).boxed_local(),
        async { account::settings(&config) }.boxed_local(),
        within(NETWORK_LIMIT, "twilio_account", account::check(&config)).boxed_local(),
        reach::check(&config).boxed_local(),
    ]
    .into_iter()
    .collect();
    let inbound = account::inbound(&config);
    let mut checks = Vec::new();
    let print_all = async {
        while let Some(group) = groups.next().await {
            group.iter().for_each(print);
            checks.extend(group);
        }
    };
    let ((), inbound) = tokio::join!(print_all, inbound);

    let has_failed = |checks: &[Check], prefix: &str| {
        checks.iter().any(|check| check.status == Status::Fail && check.name.starts_with(prefix))
    };
    // A test call needs all of the above, but not incoming calls.
    let can_call = !has_failed(&checks, "");
    if let Some(inbound) = inbound {
        // A new tunnel's name can reach Twilio's resolver before this machine's.
        let is_reachable = tunnel_url.is_some() || !has_failed(&checks, "public_http");
        // Taking a number from another service is more than `--fix` was asked to do.
        let is_in_use = inbound.serves_another();
        let consents =
            |question: &str| if is_in_use { confirms(question) } else { agrees(question) };
        let check = inbound.settle(|question| is_reachable && consents(question)).await;
        print(&check);
        checks.push(check);
    }
    if args.call {
        let results = if !can_call {
            vec![Check::fail("call", "Nobody was rung. Fix what failed above first.")]
        } else if rings_another {
            vec![Check::fail(
                "call",
                "Nobody was rung. The gateway has another user_number: restart it.",
            )]
        } else {
            call::run(&config, args.with.as_deref(), out).await
        };
        results.iter().for_each(print);
        checks.extend(results);
    }
    Ok(out.row(&verdict(&checks, args.call, out)))
}

fn settings(problems: &[Problem]) -> Vec<Check> {
    let mut checks: Vec<_> = problems.iter().map(|it| Check::fail("settings", it)).collect();
    checks.extend(catalogue::misspelt_variables().into_iter().map(|(given, meant)| {
        Check::warn("settings", format!("{given} is ignored. Did you mean {meant}?"))
    }));
    if checks.is_empty() {
        checks.push(Check::pass("settings", "Every setting that is given can be used."));
    }
    checks
}

/// As `ghost start` would, so that the call tests the settings that were checked.
async fn retire_outdated_gateway(config: &Config) -> Result<()> {
    let Some(client) = Client::connect(&config.home).await? else { return Ok(()) };
    let started_for = client.address.started_for.as_ref();
    if started_for.is_some_and(|it| *it != config.values.fingerprint()) && client.is_idle().await? {
        launch::stop(&config.home).await?;
    }
    Ok(())
}

/// A saved tunnel has an address only while a gateway runs, so one is started as for a call.
async fn open_saved_tunnel(config: &Config) -> Option<Check> {
    const NAME: &str = "tunnel";
    if !config.settings.wants_tunnel() {
        return None;
    }
    let opened = async {
        super::tunnel::locate()?;
        ensure!(machine::can_hear(config), "It is tested once the models are downloaded.");
        launch::gateway(&config.home, |_| Ok(())).await?;
        ensure!(
            gateway(config).await.1.is_some_and(|running| running.tunnel_url.is_some()),
            "It did not open. `ghost stop`, then `ghost serve --tunnel`, shows why."
        );
        Ok("Open. It stays so until `ghost stop`.")
    };
    Some(Check::of(NAME, opened.await))
}

async fn gateway(config: &Config) -> (Check, Option<Running>) {
    const NAME: &str = "gateway";
    let Some(address) = Address::of(&config.home) else {
        return (Check::pass(NAME, "None is running; `ghost start` starts one."), None);
    };
    let describe = async {
        let client = Client::connect(&config.home).await.ok()??;
        let reply = reply_to(client.request(Method::GET, "doctor")).await.ok()?;
        reply.answer::<Running>().ok()
    };
    let running = describe.await;
    let check = match &running {
        None => Check::fail(
            NAME,
            format!("Process {} is stuck, or is an older version. Restart it.", address.pid),
        ),
        Some(it) if it.fingerprint != config.values.fingerprint() => Check::warn(
            NAME,
            "It started with other settings than those checked here. Restart it to use them all.",
        ),
        Some(Running { tunnel_url: Some(_), .. }) => {
            Check::pass(NAME, "Running with a tunnel, whose address stands for PUBLIC_BASE_URL.")
        }
        Some(_) => Check::pass(NAME, "Running."),
    };
    (check, running)
}

fn verdict(checks: &[Check], called: bool, out: &Output) -> Reply {
    #[derive(Serialize)]
    struct Totals {
        check: &'static str,
        failed: usize,
        warnings: usize,
    }
    let count = |status| checks.iter().filter(|check| check.status == status).count();
    let (failed, warnings) = (count(Status::Fail), count(Status::Warn));
    out.aside("");
    let reply = match failed {
        0 if called => Reply::said("Nothing failed."),
        0 => Reply::said("Nothing failed. `ghost doctor --call` tests a real call."),
        _ => {
            Reply::failed(Verdict::Refused, format!("{failed} of {} checks failed.", checks.len()))
        }
    };
    reply.with(&Totals { check: "all", failed, warnings })
}
