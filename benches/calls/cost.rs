//! What a live call costs each system when someone else does the recognition.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::join_all;
use tokio::time::sleep;

use crate::conversation::{Line, Script, System, connect_all, random_wait};
use crate::gateway::Gateway;
use crate::peer::{self, Peer};
use crate::stand_in::StandIn;
use crate::{Options, judge};

/// About what a hosted recogniser takes.
const RECOGNITION: Duration = Duration::from_millis(200);
/// The calls begin to talk over this time, and are then measured for two exchanges.
const SPREAD: Duration = Duration::from_secs(3);
const WINDOW: Duration = Duration::from_secs(10);
const FRAMES_A_SECOND: f64 = 100.0;

/// Per call.
struct Cost {
    percent_of_core: f64,
    megabytes: f64,
    /// Of all the calls together, by the simulator, because they were not being read.
    discarded_frames: usize,
}

pub async fn run(options: &Options, scripts: &[Script]) -> Result<()> {
    println!("\nCost of a live call, with remote recognition");
    peer::install(&options.scratch).await?;
    let stand_in = StandIn::start(RECOGNITION, &scripts[0].exchanges[0].yours).await?;
    // The peer's interpreter has one core, and with many more than the first it falls behind.
    let [few, some, many] = options.size([5, 20, 200], [1, 2, 4]);

    let pipecat = Peer::start(&options.scratch, &stand_in.url).await?;
    let peer = measure(&pipecat, &stand_in, scripts, few, async || Ok(())).await?;
    drop(pipecat);
    let ghost = async |count: usize| {
        let gateway = Gateway::remote(&options.ghost, &stand_in.url).await?;
        let mut read = Vec::new();
        let note_frames = async || {
            read.push((Instant::now(), gateway.metric("ghost_frames_total").await?));
            Ok(())
        };
        let cost = measure(&gateway, &stand_in, scripts, count, note_frames).await?;
        let sent = (read[1].0 - read[0].0).as_secs_f64() * FRAMES_A_SECOND * count as f64;
        let lost = gateway.dropped("frame").await? + cost.discarded_frames as f64;
        let (kept_up, unheard) =
            ((read[1].1 - read[0].1) / sent, gateway.dropped("utterance").await?);
        println!(
            "    read at {kept_up:.3} of real time; {lost} frames and {unheard} utterances lost"
        );
        anyhow::Ok((cost, lost))
    };
    let ((few, _), (some, _), (many, lost)) =
        (ghost(few).await?, ghost(some).await?, ghost(many).await?);

    judge("CPU per call / the peer's", few.percent_of_core / peer.percent_of_core, ..=0.1);
    judge("memory per call / the peer's", few.megabytes / peer.megabytes, ..=0.1);
    judge("frames lost with the most calls", lost, ..=0.0);
    judge("CPU per call, 200 calls / 20", many.percent_of_core / some.percent_of_core, ..=1.1);
    judge("memory per call, 200 calls / 20", many.megabytes / some.megabytes, ..=1.1);
    Ok(())
}

/// `at_each_end` is run as the measured window opens, and as it closes.
async fn measure(
    system: &dyn System,
    stand_in: &StandIn,
    scripts: &[Script],
    count: usize,
    mut at_each_end: impl AsyncFnMut() -> Result<()>,
) -> Result<Cost> {
    // What the first call loads is no part of a call's cost.
    let first = system.connect(scripts[0].goal).await?;
    first.talk(&scripts[0].exchanges[..1], 0).await;
    first.hang_up();
    let process = system.process();
    process.settle().await?;
    let idle = process.resident_mb()?;

    let calls = connect_all(system, scripts, count).await?;
    let talk = join_all(calls.iter().enumerate().map(async |(seed, (line, script))| {
        sleep(random_wait(seed, SPREAD)).await;
        line.talk(&script.exchanges, seed).await
    }));
    let watch = async {
        sleep(SPREAD).await;
        at_each_end().await?;
        let (began, cpu, utterances) = (Instant::now(), process.cpu()?, stand_in.transcribed());
        sleep(WINDOW).await;
        let busy = (process.cpu()? - cpu).div_duration_f64(began.elapsed());
        at_each_end().await?;
        anyhow::Ok((busy, process.resident_mb()?, stand_in.transcribed() - utterances))
    };
    let (busy, resident, utterances) = tokio::select! {
        watched = watch => watched?,
        _ = talk => anyhow::bail!("the calls ended before they had been measured"),
    };
    ensure!(utterances >= count, "{} sent only {utterances} utterances", system.name());

    let discarded = |line: &Line| line.you.discarded_frames() + line.them.discarded_frames();
    let cost = Cost {
        percent_of_core: 100.0 * busy / count as f64,
        megabytes: (resident - idle) / count as f64,
        discarded_frames: calls.iter().map(|(line, _)| discarded(line)).sum(),
    };
    println!(
        "  {}, {count} calls: each {:.3}% of a core and {:.2} MB, over {idle:.0} MB when idle; {utterances} utterances",
        system.name(),
        cost.percent_of_core,
        cost.megabytes,
    );
    Ok(cost)
}
