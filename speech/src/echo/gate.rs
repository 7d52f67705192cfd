//! Muting what the filter leaves. A codec or a small speaker distorts an echo, so part of it
//! cannot be subtracted, and the recogniser would read even a faint remainder.

/// The power of −62 dBFS. Fainter sound is not taken for speech.
const FAINTEST: f32 = 700.0;
/// The share of the echo's power that may still ring a block later.
const RINGING: f32 = 0.7;
/// A residual this many times the usual leak is the near side talking.
const MARGIN: f32 = 12.0;
/// The leak is held within −30 dB and −8 dB.
const LEAST_LEAK: f32 = 0.001;
const MOST_LEAK: f32 = 0.16;
/// Blocks that the gate stays open after speech, for its soft endings.
const HANGOVER: u32 = 8;
/// Blocks that subtraction made louder, after which the echo is taken to have stopped.
const MOST_DOUBT: u32 = 25;
/// The same, for blocks in which an echo was due and none was found to subtract.
const MOST_MISSES: u32 = 60;

/// The mean squares of one block.
#[derive(Clone, Copy)]
pub struct Powers {
    pub far: f32,
    pub near: f32,
    /// As the filter predicts it.
    pub echo: f32,
    pub residual: f32,
    pub noise: f32,
}

pub struct Gate {
    /// The echo's usual power, over that of its source.
    coupling: f32,
    /// The echo's power, falling no faster than a room's.
    envelope: f32,
    /// The usual residual of echo alone, over `envelope`.
    leak: f32,
    /// Blocks in a row with the near voice in them.
    talking: u32,
    hangover: u32,
    doubt: u32,
    misses: u32,
    is_cancelling: bool,
}

/// The power of a channel's quietest recent moments.
pub struct NoiseFloor(f32);

impl Gate {
    pub fn new(coupling: f32) -> Self {
        Self {
            coupling,
            envelope: 0.0,
            leak: MOST_LEAK,
            talking: 0,
            hangover: 0,
            doubt: 0,
            misses: 0,
            is_cancelling: true,
        }
    }

    /// Takes each whole block. When the far audio is late, the echo is taken to go on as it was.
    pub fn observe(&mut self, powers: Powers, has_far_arrived: bool) {
        let Powers { far, near, echo, residual, noise } = powers;
        self.envelope = self.expected_echo(powers).max(self.envelope * RINGING);
        self.is_cancelling = residual < 0.5 * near;
        if !has_far_arrived {
            (self.envelope, self.leak) = (self.envelope / RINGING, MOST_LEAK);
        } else if echo > audible(noise) {
            if self.is_cancelling {
                self.doubt = self.doubt.saturating_sub(2);
                self.coupling *= if near > self.coupling * far { 1.03 } else { 0.97 };
                self.leak *= if residual > self.leak * self.envelope { 1.25 } else { 0.9 };
                self.leak = self.leak.clamp(LEAST_LEAK, MOST_LEAK);
            } else if residual > 1.3 * near {
                (self.doubt, self.leak) = (self.doubt + 1, MOST_LEAK);
            }
        } else {
            // The path may move during a pause, and the next words may try it in new ways.
            self.leak = (1.02 * self.leak).min(MOST_LEAK);
        }
        let due = self.coupling * far;
        if self.is_cancelling {
            self.misses = self.misses.saturating_sub(4);
        } else if has_far_arrived
            && due > audible(noise)
            && near < 4.0 * due
            && residual > 0.8 * near
        {
            self.misses += 1;
        }
        self.talking = if self.is_voice(powers) { self.talking.saturating_add(1) } else { 0 };
        self.hangover = if self.talking > 2 { HANGOVER } else { self.hangover.saturating_sub(1) };
    }

    /// What to multiply the block by. Echo sinks to the noise, so that no hole is heard.
    pub fn gain(&self, powers: Powers) -> f32 {
        if self.hangover > 0 || self.envelope <= powers.noise || self.is_voice(powers) {
            return 1.0;
        }
        (powers.noise / powers.residual.min(powers.near).max(powers.noise)).sqrt()
    }

    /// The last block was mostly echo, and was predicted.
    pub fn is_cancelling(&self) -> bool {
        self.is_cancelling
    }

    /// The echo has stopped, or its delay has changed.
    pub fn is_in_doubt(&self) -> bool {
        self.doubt > 1
    }

    pub fn is_echo_gone(&self) -> bool {
        self.doubt >= MOST_DOUBT || self.misses >= MOST_MISSES
    }

    /// The filter predicts too little at frequencies that it has not yet heard.
    fn expected_echo(&self, powers: Powers) -> f32 {
        powers.echo.max(self.coupling * powers.far)
    }

    fn is_voice(&self, powers: Powers) -> bool {
        let expected = self.leak * self.envelope.max(self.expected_echo(powers));
        powers.residual.min(powers.near) > MARGIN * expected + audible(powers.noise)
    }
}

/// The least power that stands out from `noise`.
pub fn audible(noise: f32) -> f32 {
    FAINTEST.max(4.0 * noise)
}

impl Default for NoiseFloor {
    fn default() -> Self {
        Self(FAINTEST)
    }
}

impl NoiseFloor {
    /// Falls at once, and rises by 2 dB a second.
    pub fn observe(&mut self, power: f32) {
        self.0 = (1.01 * self.0).min(power).max(1.0);
    }

    pub fn power(&self) -> f32 {
        self.0
    }
}
