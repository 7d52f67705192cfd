//! Taking one side's voice out of the other side's channel.
//!
//! Until [`delay`] finds the far voice in the near channel, nothing is changed. From then on,
//! [`filter`] predicts the echo so that it can be subtracted, and [`gate`] mutes what is left of
//! it while the near side is not talking.

mod delay;
mod fft;
mod filter;
mod gate;
mod history;

use self::delay::Suspects;
use self::filter::{Filter, PARTITIONS};
use self::gate::{Gate, NoiseFloor, Powers, audible};
use self::history::History;
use crate::LINE_RATE;

// Lengths are in blocks of 20 ms.
const BLOCKS_A_SECOND: u32 = 50;
/// The near audio that is looked for in the far audio, and from which a new filter learns.
const PROBE: usize = 12;
/// The far audio that is searched: the probe, and 780 ms for delay and jitter.
const SEARCH: usize = 51;
/// How long the far audio may trail its own echo.
const MOST_LATENESS: i64 = 10;
/// An echo is usually there from the first word, so the first searches come in quick succession.
const EAGER_SEARCHES: u32 = 100;
const EAGER_INTERVAL: u32 = 1;
const INTERVAL: u32 = 6;
/// Times that a new filter goes over the probe.
const TRAINING_PASSES: usize = 3;

/// Cancels the echo of a far channel in a near one, for delays up to 700 ms.
///
/// It adds no delay, and leaves a channel without echo exactly as it was. For both directions,
/// use two, and give each the other's channel as it arrived.
///
/// Hand over each channel's frames as they come, in either order. The channels are matched by
/// their sound, so they need not start together, and a lost frame is soon made up for. When
/// reading a file, alternate between them at least every 100 ms, the far one first.
///
/// ```
/// # use ghost_speech::{EchoCanceller, LINE_RATE, Profile, Segmenter};
/// # let (theirs, mut yours) = ([0; 160], [0; 160]);
/// # let mut segmenter = Segmenter::new(LINE_RATE, Profile::Line);
/// let mut canceller = EchoCanceller::new(LINE_RATE);
/// canceller.push_far(&theirs);
///
/// let had_echo = canceller.has_echo();
/// canceller.process_near(&mut yours);
/// if canceller.has_echo() && !had_echo {
///     segmenter.discard_onset();
/// }
/// segmenter.push(&yours);
/// ```
pub struct EchoCanceller {
    /// Samples in a block.
    block: usize,
    far: History,
    near: History,
    noise: NoiseFloor,
    path: Option<EchoPath>,
    suspects: Suspects,
    searches: u32,
    blocks_since_search: u32,
}

/// Cancels echo both ways between the two channels of a call, which are numbered 0 and 1.
pub struct Duplex([EchoCanceller; 2]);

impl Duplex {
    pub fn new(rate: u32) -> Self {
        Self([EchoCanceller::new(rate), EchoCanceller::new(rate)])
    }

    /// Takes the other channel's echo out of the next samples of `channel`, in place. Returns
    /// whether the echo has only now been found, which calls for
    /// [`discard_onset`](crate::Segmenter::discard_onset) before these samples are pushed.
    pub fn clean(&mut self, channel: usize, samples: &mut [i16]) -> bool {
        self.0[1 - channel].push_far(samples);
        let near = &mut self.0[channel];
        let had_echo = near.has_echo();
        near.process_near(samples);
        near.has_echo() && !had_echo
    }
}

/// An echo that was found.
struct EchoPath {
    /// Added to a position in the near channel, gives that of the far sample that echoes there.
    offset: i64,
    filter: Filter,
    gate: Gate,
}

impl EchoCanceller {
    /// `rate` is that of both channels, usually 8000 or 16000.
    pub fn new(rate: u32) -> Self {
        let block = (rate.max(LINE_RATE) / BLOCKS_A_SECOND) as usize;
        Self {
            block,
            far: History::new((SEARCH + PARTITIONS + 1) * block),
            near: History::new(PROBE * block),
            noise: NoiseFloor::default(),
            path: None,
            suspects: Suspects::default(),
            searches: 0,
            blocks_since_search: 0,
        }
    }

    /// Takes the next samples of the channel whose voice may echo.
    pub fn push_far(&mut self, samples: &[i16]) {
        self.far.push(samples);
    }

    /// Removes the echo from the next samples of the near channel, in place.
    pub fn process_near(&mut self, mut samples: &mut [i16]) {
        while !samples.is_empty() {
            let filled = self.near.end() as usize % self.block;
            let (piece, rest) = samples.split_at_mut(samples.len().min(self.block - filled));
            self.process_piece(piece, filled + piece.len() == self.block);
            samples = rest;
        }
    }

    /// Whether an echo has been found, and is being removed.
    pub fn has_echo(&self) -> bool {
        self.path.is_some()
    }

    /// Works on the last block's worth of audio, which ends with `piece`, and learns from it only
    /// when the piece completes a block.
    fn process_piece(&mut self, piece: &mut [i16], completes_block: bool) {
        self.near.push(piece);
        let near = self.near.before(self.near.end(), self.block);
        if completes_block {
            self.noise.observe(power(&near));
            self.blocks_since_search = self.blocks_since_search.saturating_add(1);
            if power(&near) > audible(self.noise.power()) && self.is_search_due() {
                self.search();
            }
        }
        let Some(path) = &mut self.path else { return };
        let cleaned =
            path.clean(&self.far, &near, self.near.end(), self.noise.power(), completes_block);
        for (sample, cleaned) in piece.iter_mut().rev().zip(cleaned.iter().rev()) {
            *sample = cleaned.round() as i16;
        }
        // After one channel has stalled, the echo is somewhere else.
        let blocks_ahead = (self.far.end() - self.near.end() - path.offset) / self.block as i64;
        if path.gate.is_echo_gone() || !(-MOST_LATENESS..SEARCH as i64).contains(&blocks_ahead) {
            (self.path, self.searches) = (None, 0);
        }
    }

    fn is_search_due(&self) -> bool {
        let interval = match &self.path {
            Some(path) if path.gate.is_cancelling() => return false,
            Some(path) if path.gate.is_in_doubt() => EAGER_INTERVAL,
            None if self.searches < EAGER_SEARCHES => EAGER_INTERVAL,
            _ => INTERVAL,
        };
        self.blocks_since_search >= interval
    }

    fn search(&mut self) {
        self.blocks_since_search = 0;
        let probe = self.near.before(self.near.end(), PROBE * self.block);
        let far = self.far.before(self.far.end(), SEARCH * self.block);
        if energy(&far) < energy(&probe) {
            return;
        }
        self.searches = self.searches.saturating_add(1);
        let Some(found) = delay::find(&probe, &far, self.block) else { return };
        let offset = self.far.end() - found.lag as i64 - self.near.end();
        let span = self.near.end() - probe.len() as i64..self.near.end();
        if !self.suspects.confirm(found.strength, offset, span) {
            return;
        }
        let is_known = |path: &EchoPath| {
            (path.offset - offset).abs() < lead(self.block) && !path.gate.is_in_doubt()
        };
        if self.path.as_ref().is_some_and(is_known) {
            return;
        }
        let mut path = EchoPath {
            offset,
            filter: Filter::new(self.block, found.gain),
            gate: Gate::new(found.gain),
        };
        for _ in 0..TRAINING_PASSES {
            path.filter.reopen();
            // The last block is left for the caller, which is about to clean it.
            for (near, age) in probe.chunks(self.block).zip((1..PROBE).rev()) {
                let end = self.near.end() - (age * self.block) as i64;
                path.filter.subtract(&path.reference(&self.far, end, self.block), near, true);
            }
        }
        self.path = Some(path);
    }
}

impl EchoPath {
    /// The far audio that can be heard in the near block that ends at `end`.
    fn reference(&self, far: &History, end: i64, block: usize) -> Vec<f32> {
        far.before(end + self.offset + lead(block), (PARTITIONS + 1) * block)
    }

    fn clean(
        &mut self,
        far: &History,
        near: &[f32],
        end: i64,
        noise: f32,
        learn: bool,
    ) -> Vec<f32> {
        let has_arrived = end + self.offset <= far.end();
        let reference = self.reference(far, end, near.len());
        let residual = self.filter.subtract(&reference, near, learn && has_arrived);
        let echo: Vec<_> = near.iter().zip(&residual).map(|(near, left)| near - left).collect();
        // A block ahead as well, which is where the echo comes from once a frame has been lost.
        let source = far.before(end + self.offset + near.len() as i64, 2 * near.len());
        let powers = Powers {
            far: power(&source),
            near: power(near),
            echo: power(&echo),
            residual: power(&residual),
            noise,
        };
        if learn {
            self.gate.observe(powers, has_arrived);
        }
        let mut cleaned = if powers.residual < powers.near { residual } else { near.to_vec() };
        let gain = self.gate.gain(powers);
        cleaned.iter_mut().for_each(|sample| *sample *= gain);
        cleaned
    }
}

/// Samples by which the filter begins before the echo's peak, as a filtered echo does.
fn lead(block: usize) -> i64 {
    block as i64 / 4
}

fn energy(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum()
}

fn power(samples: &[f32]) -> f32 {
    energy(samples) / samples.len() as f32
}
