//! One person's phone call. Its status only moves forward.

use std::time::Duration;

use super::{LegStatus, PhoneOutput};
use crate::call::context::Context;
use crate::call::{Event, Output, Side};

pub(super) struct Leg {
    pub side: Side,
    pub status: LegStatus,
    pub sid: Option<String>,
    /// When it reached its status.
    pub since: Duration,
    pub answered_at: Option<Duration>,
    pub joined: bool,
    pub failure: Option<String>,
    /// The request to dial is still out, so its answer may yet name the call.
    pub awaiting_dial: bool,
    /// Since when it has been asked to end.
    pub releasing_since: Option<Duration>,
    /// It was told to say a parting sentence, and hangs up by itself after that.
    pub is_dismissed: bool,
    /// The user knows that a hang-up failed.
    pub is_stuck: bool,
}

impl Leg {
    pub fn new(side: Side) -> Self {
        Self {
            side,
            status: LegStatus::Idle,
            sid: None,
            since: Duration::ZERO,
            answered_at: None,
            joined: false,
            failure: None,
            awaiting_dial: false,
            releasing_since: None,
            is_dismissed: false,
            is_stuck: false,
        }
    }

    /// Dialled, and not known to be over.
    pub fn is_up(&self) -> bool {
        self.status.is_up()
    }

    /// The one place that a call is asked for. A leg is idle only once, so never twice.
    pub fn dial(&mut self, cx: &mut Context) {
        if self.status != LegStatus::Idle {
            return;
        }
        self.apply(LegStatus::Dialling, None, cx.now);
        self.awaiting_dial = true;
        let intent = Box::new(cx.record(self.event()));
        cx.emit(Output::Phone(PhoneOutput::Dial { side: self.side, intent }));
    }

    /// Whether `sid` is this leg, or could be.
    pub fn owns(&self, sid: &str) -> bool {
        self.sid.as_deref().is_none_or(|own| own == sid)
    }

    pub fn advance(&mut self, status: LegStatus, sid: Option<&str>, cx: &mut Context) {
        if self.apply(status, sid, cx.now) {
            cx.publish(self.event());
        }
    }

    pub fn fail(&mut self, failure: &str, cx: &mut Context) {
        if !self.status.is_over() {
            self.failure = Some(failure.to_owned());
            self.advance(LegStatus::Failed, None, cx);
        }
    }

    /// Returns whether anything was news.
    pub fn apply(&mut self, status: LegStatus, sid: Option<&str>, now: Duration) -> bool {
        let named = self.sid.is_none() && sid.is_some();
        if named {
            self.sid = sid.map(str::to_owned);
        }
        if self.status.is_over() || status <= self.status {
            return named;
        }
        self.status = status;
        self.since = now;
        self.joined |= status == LegStatus::Joined;
        if matches!(status, LegStatus::Answered | LegStatus::Joined) {
            self.answered_at.get_or_insert(now);
        }
        true
    }

    fn event(&self) -> Event {
        Event::Leg { side: self.side, status: self.status, sid: self.sid.clone() }
    }
}
