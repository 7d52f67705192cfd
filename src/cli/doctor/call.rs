//! `--call`: has the gateway ring the user, and puts what it learnt into words.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use reqwest::Method;
use serde_json::json;

use super::Check;
use crate::calls::test_call::{Delay, Overlap, TestCallReport};
use crate::cli::Output;
use crate::cli::signal::stop_signal;
use crate::client::Client;
use crate::config::{Address, Config, NAMES, catalogue};
use crate::control::Reply;
use crate::providers::twilio::Rest;
use crate::providers::voice;
use crate::server::{Gateway, TEST_CALL_FILE};

/// Longer than Twilio lets the test call last.
const LIMIT: Duration = Duration::from_secs(480);
/// The gateway answers at once, and then streams its report.
const ANSWER_LIMIT: Duration = Duration::from_secs(10);
const GONE: &str = "The gateway stopped answering.";
const NEEDS_TWO: &str = "One phone cannot show whether you still hear the other party during a \
                         whisper. `ghost doctor --call --with NUMBER` does, with a second one.";

pub async fn run(config: &Config, with: Option<&str>, out: &Output) -> Vec<Check> {
    let mut report = TestCallReport::default();
    if let Err(error) = place(config, with, &mut report, out).await {
        report.error = Some(format!("{error:#}"));
    }
    let mut checks = findings(&report);
    checks.extend(two_phone_findings(&report));
    checks.extend(act_on(&report, config));
    checks.push(match &report.error {
        Some(error) => Check::fail("call", error),
        None => {
            let more = if with.is_some() { "" } else { NEEDS_TWO };
            Check::pass(
                "call",
                format!("Recorded in {TEST_CALL_FILE}, in GHOST_HOME. {more}").trim(),
            )
        }
    });
    checks
}

/// Saves the settings that the answers call for.
fn act_on(report: &TestCallReport, config: &Config) -> Option<Check> {
    const NAME: &str = "call_settings";
    let wanted = [
        (NAMES.whisper, report.whisper_leaks.filter(|&leaks| leaks).map(|_| "off".to_owned())),
        (NAMES.whisper_mixes, report.whisper_mixes.map(|mixes| mixes.to_string())),
        (NAMES.keypad_reaches, report.keypad_reaches.map(|reaches| reaches.to_string())),
    ];
    let changes: Vec<_> = (wanted.into_iter())
        .filter_map(|(name, value)| Some((catalogue::find(name).ok()?, value?)))
        .filter(|(setting, value)| config.values.text(setting.name) != Some(value))
        .collect();
    let listed: Vec<_> =
        changes.iter().map(|(it, value)| format!("{} = {value}", it.name)).collect();
    (!changes.is_empty()).then(|| {
        let notes = crate::cli::config::save(&config.home, &changes);
        let text = |notes: Vec<String>| format!("Saved {}. {}", listed.join(", "), notes.join(" "));
        Check::of(NAME, notes.map(|notes| text(notes).trim().to_owned()))
    })
}

fn two_phone_findings(report: &TestCallReport) -> Vec<Check> {
    if !report.two_phones || report.error.is_some() {
        return Vec::new();
    }
    let finding = |name, answer, yes: Check, no: Check| match answer {
        Some(true) => yes,
        Some(false) => no,
        None => Check::warn(name, "That question got no answer. Try again."),
    };
    let (leak, mix, keypad, keys) = ("call_private", "call_mixing", "call_keypad", "call_keys");
    vec![
        finding(
            leak,
            report.whisper_leaks,
            Check::fail(
                leak,
                "They heard a whisper, so whispers are turned off. If a speakerphone or a shared \
                 room explains it, test again apart, then `ghost config unset whisper`.",
            ),
            Check::pass(leak, "They heard none of the whispers."),
        ),
        finding(
            mix,
            report.whisper_mixes,
            Check::pass(mix, "You still hear them during a whisper, so it need not wait for them."),
            Check::pass(mix, "A whisper hides their voice, so it waits for a pause."),
        ),
        finding(
            keypad,
            report.keypad_reaches,
            Check::pass(keypad, "Your own keys reach them."),
            Check::warn(
                keypad,
                "Your own keys do not reach them. Press * then 5, or use `ghost press`.",
            ),
        ),
        finding(
            keys,
            report.sent_keys_reach,
            Check::pass(keys, "Keys that Ghost sends reach them."),
            Check::warn(
                keys,
                "They did not hear the keys that Ghost sent. Some phones mute such tones, so try \
                 `ghost press` on a real menu before you rely on it.",
            ),
        ),
    ]
}

async fn place(
    config: &Config,
    with: Option<&str>,
    report: &mut TestCallReport,
    out: &Output,
) -> Result<()> {
    let own = match Address::of(&config.home) {
        Some(_) => None,
        None => Some(Gateway::start(config.clone(), voice::stack(config)?).await?),
    };
    let stopped = stop_signal(false)?;
    out.aside("\nRinging your phone. Press 1, say a sentence when asked, then answer by keypad.\n");
    if with.is_some() {
        out.aside("The second phone rings after your sentence. Keep the two out of earshot.\n");
    }
    let result = tokio::time::timeout(LIMIT, follow(config, with, report, stopped)).await;
    let result = result.ok().context(GONE).flatten();
    // The gateway hangs up too, unless it is the gateway that has gone.
    if let (Err(_), Some(sid), Ok(twilio)) = (&result, &report.call_sid, &config.twilio) {
        let _ = Rest::new(&twilio.account)?.hang_up(sid).await;
    }
    if let Some(gateway) = own {
        gateway.stop().await;
    }
    result
}

async fn follow(
    config: &Config,
    with: Option<&str>,
    report: &mut TestCallReport,
    stopped: impl Future<Output = ()>,
) -> Result<()> {
    let mut stopped = std::pin::pin!(stopped);
    let client = Client::connect(&config.home).await?.context(GONE)?;
    let request = client.request(Method::POST, "doctor/call").json(&json!({ "with": with }));
    // The phone may be ringing already, so Ctrl-C must wait until the leg can be hung up.
    let response = tokio::time::timeout(ANSWER_LIMIT, request.send()).await;
    let response = response.ok().and_then(Result::ok).context(GONE)?;
    if !response.status().is_success() {
        bail!(response.json().await.ok().and_then(Reply::from_json).context(GONE)?.text);
    }
    let mut events = response.bytes_stream().eventsource();
    loop {
        let event = tokio::select! {
            event = events.next() => event,
            // Only once the leg has a name by which to hang it up.
            () = &mut stopped, if report.call_sid.is_some() => bail!("The test was stopped."),
        };
        let Some(event) = event else { return Ok(()) };
        *report = serde_json::from_str(&event.ok().context(GONE)?.data)?;
    }
}

fn findings(report: &TestCallReport) -> Vec<Check> {
    let is_complete = report.error.is_none();
    let whisper = match report.whisper_heard {
        Some(true) => Some(Check::pass("call_whisper", "You heard your words repeated.")),
        Some(false) => Some(Check::fail(
            "call_whisper",
            "You did not hear your words repeated. If you heard nothing, see Twilio's error log; \
             if the words were wrong, try another voice_stack.",
        )),
        None => is_complete.then(|| Check::fail("call_whisper", "You gave no answer. Try again.")),
    };
    let announcement = report.announces_alone.map(|played| match played {
        true => Check::pass("call_announcement", "Twilio fetched a participant announcement."),
        false => Check::warn(
            "call_announcement",
            "Untested: Twilio played none to a participant who was alone, as its conferences \
             start with two. The whisper was played on your line instead.",
        ),
    });
    let end = (report.announcement_end_reported == Some(false)).then(|| {
        let text = "Twilio did not report its end. Whispers will be spaced by a timer.";
        Check::warn("call_announcement", text)
    });
    let overlap = report.overlap.map(|overlap| {
        let text = match overlap {
            Overlap::Queues => "waits its turn",
            Overlap::Replaces => "cuts off the first",
            Overlap::IsLost => "is lost",
            Overlap::Mixes => "plays over the first",
        };
        Check::pass("call_overlap", format!("A second announcement {text}."))
    });
    let stream = report.streamed.then(|| match report.stream_survives_new_twiml {
        Some(false) => Check::warn(
            "call_stream",
            "Your audio arrived, but stopped when the call moved on. Ghost will restart it.",
        ),
        _ => Check::pass("call_stream", "Your audio reached the gateway."),
    });
    let delay = report.delay.map(|Delay { recognition_ms, synthesis_ms, twilio_ms }| {
        let total = recognition_ms + synthesis_ms + twilio_ms;
        let text = format!(
            "{total} ms from your last word to Twilio fetching the whisper: {recognition_ms} to \
             hear, {synthesis_ms} to speak, {twilio_ms} for Twilio. The phone network adds more."
        );
        Check::pass("call_delay", text)
    });
    let webhooks = report.accepted.then(|| Check::pass("call_webhooks", "Signed, and accepted."));
    let heard =
        report.words_heard.map(|n| Check::pass("call_recognition", format!("Words heard: {n}.")));
    [webhooks, stream, heard, announcement, end, whisper, overlap, delay]
        .into_iter()
        .flatten()
        .collect()
}
