//! One leg's audio fork: admitted once, and started again whenever it is lost.

use std::time::Duration;

use super::{PhoneOutput, Ticket};
use crate::call::context::{Context, Timer};
use crate::call::hearing::Outage;
use crate::call::{Deafness, Output, Side};

/// How long Twilio gets to open a socket that it was asked for.
const CONNECT_LIMIT: Duration = Duration::from_secs(5);
/// A socket also closes when its person hangs up. This lets that news arrive first.
const CLOSE_GRACE: Duration = Duration::from_secs(1);
/// Restarts back off to this, and never stop: the way to the gateway may come back.
const SLOWEST_RETRY: Duration = Duration::from_secs(60);

pub(super) struct Stream {
    side: Side,
    /// The lowest serial not yet used.
    unspent: u64,
    issued: u64,
    open: bool,
    expected: bool,
    missing: Option<Outage>,
    restarts: u32,
    /// The serial of the fork that was last listened to.
    current: Option<u64>,
}

impl Stream {
    pub fn new(side: Side) -> Self {
        Self {
            side,
            unspent: 0,
            issued: 0,
            open: false,
            expected: false,
            missing: None,
            restarts: 0,
            current: None,
        }
    }

    /// The leg will fork its audio after `delay`, with the ticket that this returns.
    pub fn expect(&mut self, delay: Duration, cx: &mut Context) -> Ticket {
        if !std::mem::replace(&mut self.expected, true) && !self.open {
            self.missing = Some(Outage { since: cx.now, cause: Deafness::AudioLost });
            cx.set(Timer::Stream(self.side), delay + CONNECT_LIMIT);
        }
        self.ticket(0)
    }

    /// Whatever socket the leg had went with the last gateway.
    pub fn resume(&mut self, lost_at: Duration, cx: &mut Context) {
        self.expected = true;
        self.unspent = millis(cx.now);
        self.restarts = 1;
        self.missing = Some(Outage { since: lost_at, cause: Deafness::GatewayDown });
        cx.set(Timer::Stream(self.side), Duration::ZERO);
    }

    /// The last gateway may have admitted the leg's first socket, and not lived to record it.
    pub fn spend_first_ticket(&mut self) {
        self.unspent = self.unspent.max(1);
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    pub fn admit(&mut self, serial: u64, sid: &str, cx: &mut Context) -> bool {
        if !self.expected || !(self.unspent..=self.issued).contains(&serial) {
            return false;
        }
        self.unspent = serial + 1;
        if let Some(replaced) = self.current.replace(serial) {
            self.stop(replaced, sid, cx);
        }
        self.regain(serial, cx);
        true
    }

    /// Returns whether it was the leg's current socket.
    pub fn lose(&mut self, serial: u64, cx: &mut Context) -> bool {
        if !self.open || self.current != Some(serial) {
            return false;
        }
        self.open = false;
        self.missing = Some(Outage { since: cx.now, cause: Deafness::AudioLost });
        cx.set(Timer::Stream(self.side), CLOSE_GRACE);
        true
    }

    pub fn regain(&mut self, serial: u64, cx: &mut Context) {
        if self.current == Some(serial) {
            (self.open, self.missing, self.restarts) = (true, None, 0);
            cx.cancel(Timer::Stream(self.side));
        }
    }

    /// The current fork is left running until another opens, since it may only have stalled.
    pub fn restart(&mut self, sid: &str, cx: &mut Context) {
        if self.issued >= self.unspent {
            self.stop(self.issued, sid, cx);
        }
        self.issued = millis(cx.now).max(self.issued + 1).max(self.unspent);
        let ticket = self.ticket(self.issued);
        cx.emit(Output::Phone(PhoneOutput::StartStream { sid: sid.to_owned(), ticket }));
        let backoff = CONNECT_LIMIT * 2u32.pow(self.restarts.saturating_sub(1).min(4));
        cx.set(Timer::Stream(self.side), backoff.min(SLOWEST_RETRY));
        self.restarts += 1;
    }

    /// Audio counts as lost only once it has had its time to arrive.
    pub fn outage(&self) -> Option<Outage> {
        self.missing.filter(|_| self.restarts > 0)
    }

    fn stop(&self, serial: u64, sid: &str, cx: &mut Context) {
        let (sid, ticket) = (sid.to_owned(), self.ticket(serial));
        cx.emit(Output::Phone(PhoneOutput::StopStream { sid, ticket }));
    }

    fn ticket(&self, serial: u64) -> Ticket {
        Ticket { side: self.side, serial }
    }
}

fn millis(time: Duration) -> u64 {
    u64::try_from(time.as_millis()).unwrap_or(u64::MAX)
}
