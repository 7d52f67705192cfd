//! How soon each system reacts with embedded recognition, and how many calls it can bear.

use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use ghost_speech::LINE_RATE;

use crate::conversation::{
    Delay, Length, Script, System, connect_all, percentile, random_wait, recorded_script, scripts,
};
use crate::gateway::Gateway;
use crate::peer::{self, Peer};
use crate::voices::Voices;
use crate::{Options, judge, plot, recorded};

/// Calls at once. Each list is tried until p95 has doubled.
const GHOST_STEPS: [usize; 5] = [6, 12, 18, 24, 32];
const PEER_STEPS: [usize; 5] = [2, 3, 4, 6, 8];
/// About one exchange, over which the calls of a step begin.
const SPREAD: Duration = Duration::from_secs(5);

const RECORDED_LINES: usize = 8;
/// The groups of calls that are made alone. The first is also what runs many at once.
const GROUPS: [&str; 4] = ["short", "medium", "long", "recorded"];

struct Measured {
    /// For each group, each call that was made alone.
    groups: [Vec<Vec<Delay>>; 4],
    capacity: usize,
}

pub async fn run(options: &Options, voices: &Voices, with_capacity: bool) -> Result<()> {
    println!("\nSeconds from their last word, with embedded recognition");
    let model = peer::install(&options.scratch).await?;
    let steps = if with_capacity { options.size(GHOST_STEPS.len(), 1) } else { 0 };
    let alone = &groups(options, voices)?;

    let gateway = Gateway::start(&options.ghost, &[]).await?;
    let ghost = measure(&gateway, alone, &GHOST_STEPS[..steps]).await?;
    let (hearings, captions) = (gateway.dropped("second_hearing"), gateway.dropped("caption"));
    println!(
        "  Ghost left out {} second hearings and {} captions",
        hearings.await?,
        captions.await?
    );
    drop(gateway);
    let pipecat = Peer::start(&options.scratch, &model.to_string_lossy()).await?;
    println!("  Pipecat's stop_secs is {}", pipecat.stop_secs);
    let peer = measure(&pipecat, alone, &PEER_STEPS[..steps]).await?;

    let [short, medium, long, _] = &ghost.groups;
    let whispers = |numbers: std::ops::Range<usize>| -> Vec<_> {
        [short, medium, long]
            .into_iter()
            .flatten()
            .flat_map(|call| &call[numbers.clone()])
            .map(|it| it.whisper)
            .collect()
    };
    // A line that the peer missed is left out, since it would flatter every ratio.
    let (transcripts, missed): (Vec<_>, Vec<_>) =
        peer.reactions().into_iter().partition(|delay| delay.is_finite());
    println!("  Pipecat missed {} lines", missed.len());
    let rows = [
        ("Ghost: hint", ghost.reactions()),
        ("Ghost: whisper", whispers(0..4)),
        ("Pipecat: transcript", transcripts),
    ];
    let at = |values: &[f64], percent| percentile(values.iter().copied(), percent);
    for (name, values) in &rows {
        println!("  {name}: p50 {:.3}, p95 {:.3}, of {values:.2?}", at(values, 50), at(values, 95));
    }
    for (number, name) in GROUPS.iter().enumerate() {
        let lines = alone[number].iter().flat_map(|script| &script.exchanges);
        let seconds: Vec<_> =
            lines.map(|it| it.theirs.len() as f64 / f64::from(LINE_RATE)).collect();
        let [ours, theirs] = [&ghost, &peer].map(|it| at(&reactions(&it.groups[number]), 50));
        println!(
            "  {} {name} lines, of {:.1} s: p50 {ours:.3} for Ghost, {theirs:.3} for Pipecat",
            seconds.len(),
            at(&seconds, 50)
        );
    }
    let [(_, hint), (_, whisper), (_, transcript)] = &rows;
    judge("hint p50, in seconds", at(hint, 50), ..0.7);
    judge("hint p50 / the peer's", at(hint, 50) / at(transcript, 50), ..=0.25);
    judge("hint p95 / the peer's", at(hint, 95) / at(transcript, 95), ..=0.3);
    judge("whisper p50 / the peer's p50", at(whisper, 50) / at(transcript, 50), ..=0.4);
    let long_to_short = at(&reactions(long), 50) / at(&reactions(short), 50);
    judge("a hint after a long turn / after a short one, p50", long_to_short, ..=1.2);
    let first_to_rest = at(&whispers(0..1), 50) / at(&whispers(1..4), 50);
    judge("a call's first whisper / the rest, p50", first_to_rest, ..=1.0);
    if with_capacity {
        println!("  Calls before p95 doubles: Ghost {}, Pipecat {}", ghost.capacity, peer.capacity);
        judge("those calls / the peer's", ghost.capacity as f64 / peer.capacity as f64, 6.0..);
    }
    if let Some(path) = &options.plot {
        std::fs::write(path, plot::dots(&rows))?;
    }
    Ok(())
}

/// The calls of each of [`GROUPS`]. A long line ends as a short one does, so the two compare.
fn groups(options: &Options, voices: &Voices) -> Result<[Vec<Script>; 4]> {
    let calls = |length, count| {
        anyhow::Ok(scripts(voices, length)?.into_iter().take(options.size(count, 1)).collect())
    };
    let lines = recorded::lines(&options.recorded, options.size(RECORDED_LINES, 2))?;
    if lines.is_empty() {
        println!("  No recorded speech: give --recorded a folder of WAV files.");
    }
    let recorded = vec![recorded_script(voices, lines)?];
    Ok([calls(Length::Short, 3)?, calls(Length::Medium, 2)?, calls(Length::Long, 3)?, recorded])
}

async fn measure(
    system: &dyn System,
    groups: &[Vec<Script>; 4],
    steps: &[usize],
) -> Result<Measured> {
    let mut measured = Measured { groups: Default::default(), capacity: 1 };
    let scripts = &groups[0];
    // Neither system is timed on its first line, when it may still be warming up.
    let warm_up = &scripts[0];
    system.connect(warm_up.goal).await?.measure(&warm_up.exchanges[..1], 0).await;
    system.process().settle().await?;
    for (group, calls) in groups.iter().zip(&mut measured.groups) {
        for (seed, script) in group.iter().enumerate() {
            let line = system.connect(script.goal).await?;
            // These phones are answered at once. This stands for the time that a real one rings.
            system.process().settle().await?;
            calls.push(line.measure(&script.exchanges, seed).await);
        }
    }
    let alone = reactions(&measured.groups[0]).into_iter().filter(|it| it.is_finite());
    let limit = 2.0 * percentile(alone, 95);

    for &count in steps {
        system.process().settle().await?;
        let calls = connect_all(system, scripts, count).await?.into_iter().enumerate();
        system.process().settle().await?;
        let delays = join_all(calls.map(async |(seed, (line, script))| {
            tokio::time::sleep(random_wait(seed, SPREAD)).await;
            line.measure(&script.exchanges[..3], seed).await
        }))
        .await;
        let at = |percent| percentile(delays.iter().flatten().map(|it| it.reaction), percent);
        println!(
            "  {}, {count} calls at once: p50 {:.3}, p95 {:.3}",
            system.name(),
            at(50),
            at(95)
        );
        if at(95) >= limit {
            break;
        }
        measured.capacity = count;
    }
    Ok(measured)
}

impl Measured {
    fn reactions(&self) -> Vec<f64> {
        self.groups.iter().flat_map(|calls| reactions(calls)).collect()
    }
}

fn reactions(calls: &[Vec<Delay>]) -> Vec<f64> {
    calls.iter().flatten().map(|delay| delay.reaction).collect()
}
