use std::time::Duration;

use rand::{Rng, SeedableRng, rngs::StdRng};

use crate::Endpoint;

/// Which status callbacks a [`Mishap`] befalls. Requests for TwiML are never among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callbacks {
    /// Every kind.
    All,
    /// The progress of calls.
    Call,
    /// Conference events, announcements included.
    Conference,
    /// Streams starting, stopping and failing.
    Stream,
    /// The delivery of messages.
    Message,
    /// The verdicts of machine detection.
    MachineDetection,
    /// Those that report this event or status, such as `announcement-end` or `completed`.
    Named(&'static str),
}

/// What can befall a status callback.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    /// It arrives twice.
    Repeat,
    /// It never arrives.
    Lose,
    /// It arrives this late, and later ones overtake it.
    Delay(Duration),
    /// It is delayed by a random part of this time.
    Reorder(Duration),
}

/// What can befall a REST request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RestFault {
    /// It is refused, and nothing is done.
    Error {
        /// The HTTP status.
        status: u16,
        /// Twilio's error code.
        code: u32,
    },
    /// It gets 429 with code 20429, and nothing is done.
    TooManyRequests,
    /// It is never answered, and nothing is done.
    Hang,
    /// It is carried out, then answered with this status and a body that is not JSON.
    DoneThenStatus(u16),
    /// It is carried out, then the connection is dropped.
    DoneThenDrop,
    /// It is carried out, but answered only after this time, so its callbacks arrive first.
    DoneThenWait(Duration),
}

pub(crate) struct Faults {
    pub callbacks: Vec<(Callbacks, Mishap, f64)>,
    pub rest: Vec<(Endpoint, RestFault)>,
    random: StdRng,
}

impl Faults {
    pub fn new(seed: u64) -> Self {
        Self { callbacks: Vec::new(), rest: Vec::new(), random: StdRng::seed_from_u64(seed) }
    }

    /// The delay of each copy of a callback that is to be delivered.
    pub fn deliveries(&mut self, kind: Callbacks, event: &str) -> Vec<Duration> {
        let mut copies = 1;
        let mut fixed = Duration::ZERO;
        let mut spread = Duration::ZERO;
        for &(which, mishap, chance) in &self.callbacks {
            let applies = match which {
                Callbacks::All => true,
                Callbacks::Named(name) => name == event,
                _ => which == kind,
            };
            if applies && self.random.random::<f64>() < chance {
                match mishap {
                    Mishap::Repeat => copies += 1,
                    Mishap::Lose => return Vec::new(),
                    Mishap::Delay(delay) => fixed += delay,
                    Mishap::Reorder(window) => spread += window,
                }
            }
        }
        (0..copies).map(|_| fixed + spread.mul_f64(self.random.random())).collect()
    }

    pub fn take_rest(&mut self, endpoint: Endpoint) -> Option<RestFault> {
        let index = self.rest.iter().position(|(target, _)| *target == endpoint)?;
        Some(self.rest.remove(index).1)
    }
}
