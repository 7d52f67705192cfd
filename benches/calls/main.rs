//! Ghost beside a Pipecat pipeline, on the same audio over the same Twilio-format sockets.
//! `docs/performance.md` gives the method.
//!
//! This process plays Twilio, the people and the remote recogniser. The gateway and the peer are
//! its children, one at a time, and Linux is asked what they cost.

mod conversation;
mod cost;
mod gateway;
mod hints;
mod latency;
mod peer;
mod plot;
mod process;
mod recorded;
mod soak;
mod stand_in;
mod voices;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};

use self::conversation::Length;

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench calls --")]
struct Options {
    /// The parts to run [default: all]
    parts: Vec<Part>,
    /// The gateway to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_ghost"))]
    ghost: PathBuf,
    /// Where the peer is installed and synthesised speech is kept
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/calls"))]
    scratch: PathBuf,
    /// A folder of labelled text calls, as JSON Lines
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/eval/calls"))]
    labelled: PathBuf,
    /// A folder of recorded calls, as WAV files, from which some of the timed lines are cut
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/eval/audio/calls"))]
    recorded: PathBuf,
    /// How many labelled calls to speak
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=200))]
    sample: u16,
    /// Draw the latencies into this SVG file
    #[arg(long)]
    plot: Option<PathBuf>,
    /// Do a little of each part, to see that it works. Its figures mean nothing
    #[arg(long)]
    smoke: bool,
    /// Given by `cargo bench`, and not by `cargo test`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// From their last word to the hint and the whisper, on one call
    Latency,
    /// The same, then with more and more calls at once
    Capacity,
    /// CPU and memory per call, with remote recognition
    Cost,
    /// Memory over a four-hour call, and over 1,000 calls
    Soak,
    /// Hints on synthesised speech, beside the same calls as text
    Hints,
}

#[tokio::main]
async fn main() -> Result<()> {
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let options = Options::parse();
    ensure!(Path::new("/proc/self/stat").exists(), "The benchmark reads /proc, so it needs Linux.");
    let wants = |part| options.parts.is_empty() || options.parts.contains(&part);
    let voices = voices::Voices::load(&options.scratch).await?;
    let scripts = conversation::scripts(&voices, Length::Short)?;

    let began = Instant::now();
    if wants(Part::Latency) || wants(Part::Capacity) {
        latency::run(&options, &voices, wants(Part::Capacity)).await?;
    }
    if wants(Part::Cost) {
        cost::run(&options, &scripts).await?;
    }
    if wants(Part::Soak) {
        soak::run(&options, &scripts).await?;
    }
    if wants(Part::Hints) {
        hints::run(&options, &voices).await?;
    }
    println!("\nThe run took {} s.", began.elapsed().as_secs());
    Ok(())
}

impl Options {
    fn size<T>(&self, full: T, smoke: T) -> T {
        if self.smoke { smoke } else { full }
    }
}

/// Prints how a figure stands against its target.
fn judge(what: &str, figure: f64, target: impl std::ops::RangeBounds<f64> + std::fmt::Debug) {
    let verdict = if target.contains(&figure) { "met" } else { "NOT MET" };
    println!("  => {what}: {figure:.3} (target {target:?}: {verdict})");
}
