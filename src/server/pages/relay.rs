//! Carries each person's voice to the other's page.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use axum::body::Bytes;
use ghost_copilot::call::Side;
use ghost_speech::SPEECH_RATE;
use parking_lot::Mutex;
use tokio::sync::{OwnedMutexGuard, broadcast};
use tokio_util::sync::CancellationToken;

use crate::store::CallId;

const FRAME_SAMPLES: usize = SPEECH_RATE as usize / 50;
/// A page that is further behind than this loses the oldest, and delays nobody.
const BACKLOG_FRAMES: usize = 32;

/// 20 ms from a microphone: little-endian 16-bit samples at [`SPEECH_RATE`].
#[derive(Clone)]
pub struct Frame(Bytes);

/// A relay lasts as long as one of its call's pages is connected.
#[derive(Default)]
pub struct AudioRelays(Mutex<BTreeMap<CallId, Weak<AudioRelay>>>);

/// One socket's hold on its side of a call.
pub struct RelaySlot {
    /// Cancelled when another socket wants the slot.
    pub displaced: CancellationToken,
    relay: Arc<AudioRelay>,
    side: Side,
    _alone: OwnedMutexGuard<()>,
}

type AudioRelay = [End; 2];

struct End {
    voice: broadcast::Sender<Frame>,
    latest: Mutex<CancellationToken>,
    occupied: Arc<tokio::sync::Mutex<()>>,
}

impl Frame {
    pub const SILENCE: Self = Self(Bytes::from_static(&[0; 2 * FRAME_SAMPLES]));

    pub fn new(bytes: Bytes) -> Option<Self> {
        (bytes.len() == 2 * FRAME_SAMPLES).then_some(Self(bytes))
    }

    pub fn samples(&self) -> [i16; FRAME_SAMPLES] {
        std::array::from_fn(|i| i16::from_le_bytes([self.0[2 * i], self.0[2 * i + 1]]))
    }

    pub fn into_bytes(self) -> Bytes {
        self.0
    }
}

impl AudioRelays {
    /// Displaces the side's earlier socket and waits for it to go, so that the call hears of the
    /// one leaving before the other arriving.
    pub async fn enter(&self, call: &CallId, side: Side) -> RelaySlot {
        let relay = self.of(call);
        let displaced = CancellationToken::new();
        std::mem::replace(&mut *relay[side].latest.lock(), displaced.clone()).cancel();
        let alone = Arc::clone(&relay[side].occupied).lock_owned().await;
        RelaySlot { displaced, relay, side, _alone: alone }
    }

    fn of(&self, call: &CallId) -> Arc<AudioRelay> {
        let mut relays = self.0.lock();
        relays.retain(|_, relay| relay.strong_count() > 0);
        relays.get(call).and_then(Weak::upgrade).unwrap_or_else(|| {
            let relay = Arc::new(Side::BOTH.map(|_| End {
                voice: broadcast::Sender::new(BACKLOG_FRAMES),
                latest: Mutex::default(),
                occupied: Arc::default(),
            }));
            relays.insert(call.clone(), Arc::downgrade(&relay));
            relay
        })
    }
}

impl RelaySlot {
    /// Never waits. With nobody on the other side, the frame goes nowhere.
    pub fn speak(&self, frame: Frame) {
        let _ = self.relay[self.side].voice.send(frame);
    }

    pub fn listen(&self) -> broadcast::Receiver<Frame> {
        self.relay[self.side.other()].voice.subscribe()
    }
}
