//! How soon each system reacts with embedded recognition, and how many calls it can bear.

use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;

use crate::conversation::{Delay, Script, System, connect_all, percentile, random_wait};
use crate::gateway::Gateway;
use crate::peer::{self, Peer};
use crate::{Options, judge, plot};

/// Calls at once. Each list is tried until p95 has doubled.
const GHOST_STEPS: [usize; 5] = [3, 6, 9, 12, 16];
const PEER_STEPS: [usize; 5] = [2, 3, 4, 6, 8];
/// About one exchange, over which the calls of a step begin.
const SPREAD: Duration = Duration::from_secs(5);

struct Measured {
    /// For each call that was made alone.
    calls: Vec<Vec<Delay>>,
    capacity: usize,
}

pub async fn run(options: &Options, scripts: &[Script], with_capacity: bool) -> Result<()> {
    println!("\nSeconds from their last word, with embedded recognition");
    let model = peer::install(&options.scratch).await?;
    let steps = if with_capacity { options.size(GHOST_STEPS.len(), 1) } else { 0 };
    let alone = &scripts[..options.size(scripts.len(), 1)];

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

    let whispers = |numbers: std::ops::Range<usize>| -> Vec<_> {
        ghost.calls.iter().flat_map(|call| &call[numbers.clone()]).map(|it| it.whisper).collect()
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
    let [(_, hint), (_, whisper), (_, transcript)] = &rows;
    judge("hint p50, in seconds", at(hint, 50), ..0.7);
    judge("hint p50 / the peer's", at(hint, 50) / at(transcript, 50), ..=0.3);
    judge("hint p95 / the peer's", at(hint, 95) / at(transcript, 95), ..=0.4);
    judge("whisper p50 / the peer's p50", at(whisper, 50) / at(transcript, 50), ..=0.45);
    let first_to_rest = at(&whispers(0..1), 50) / at(&whispers(1..4), 50);
    judge("a call's first whisper / the rest, p50", first_to_rest, ..=1.0);
    if with_capacity {
        println!("  Calls before p95 doubles: Ghost {}, Pipecat {}", ghost.capacity, peer.capacity);
        judge("those calls / the peer's", ghost.capacity as f64 / peer.capacity as f64, 3.0..);
    }
    if let Some(path) = &options.plot {
        std::fs::write(path, plot::dots(&rows))?;
    }
    Ok(())
}

async fn measure(system: &dyn System, scripts: &[Script], steps: &[usize]) -> Result<Measured> {
    let mut measured = Measured { calls: Vec::new(), capacity: 1 };
    // Neither system is timed on its first line, when it may still be warming up.
    let warm_up = &scripts[0];
    system.connect(warm_up.goal).await?.measure(&warm_up.exchanges[..1], 0).await;
    system.process().settle().await?;
    for (seed, script) in scripts.iter().enumerate() {
        let line = system.connect(script.goal).await?;
        measured.calls.push(line.measure(&script.exchanges, seed).await);
    }
    let limit = 2.0 * percentile(measured.reactions().into_iter().filter(|it| it.is_finite()), 95);

    for &count in steps {
        system.process().settle().await?;
        let calls = connect_all(system, scripts, count).await?.into_iter().enumerate();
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
        self.calls.iter().flatten().map(|delay| delay.reaction).collect()
    }
}
