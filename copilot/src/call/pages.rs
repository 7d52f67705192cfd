//! Who is present on a web or room call.

use std::time::Duration;

use super::context::{Context, Timer};
use super::hearing::Outage;
use super::{Deafness, EndReason, Ending, Event, Mode, Side, State};

/// Long enough to send someone a link; after it the call's slot is free again.
const JOIN_LIMIT: Duration = Duration::from_secs(600);
/// Long enough for a reload, or to change from wifi to mobile data.
const RETURN_LIMIT: Duration = Duration::from_secs(60);

pub(super) struct Pages {
    room: bool,
    present: [bool; 2],
    away: [Option<Outage>; 2],
    connected: bool,
    abandoned: bool,
}

impl Pages {
    pub fn new(mode: Mode) -> Self {
        Self {
            room: mode == Mode::Room,
            present: [false; 2],
            away: [None; 2],
            connected: false,
            abandoned: false,
        }
    }

    pub fn restore(&mut self, event: &Event) {
        self.connected |= matches!(event, Event::State { state: State::Live });
    }

    pub fn resume(&mut self, lost_at: Duration, cx: &mut Context) {
        self.away = [Some(Outage { since: lost_at, cause: Deafness::GatewayDown }); 2];
        self.watch(cx);
    }

    pub fn set_present(&mut self, side: Side, present: bool, cx: &mut Context) {
        // In a room, the user's page hears both people.
        for affected in Side::BOTH.into_iter().filter(|&each| self.room || each == side) {
            self.present[affected] = present;
            self.away[affected] =
                (!present).then_some(Outage { since: cx.now, cause: Deafness::AudioLost });
        }
        self.connected |= self.present == [true; 2];
        self.watch(cx);
    }

    pub fn watch(&self, cx: &mut Context) {
        if !self.connected {
            return cx.set_at(Timer::Absence, JOIN_LIMIT);
        }
        match self.first_left_at() {
            Some(_) => cx.set_within(Timer::Absence, RETURN_LIMIT),
            None => cx.cancel(Timer::Absence),
        }
    }

    pub fn give_up(&mut self) {
        self.abandoned = true;
    }

    pub fn state(&self) -> State {
        if self.connected { State::Live } else { State::Waiting }
    }

    pub fn ending(&self) -> Option<Ending> {
        let reason = if self.connected { EndReason::Disconnected } else { EndReason::Expired };
        self.abandoned.then(|| reason.into())
    }

    pub fn ended_at(&self) -> Option<Duration> {
        self.first_left_at().filter(|_| self.abandoned)
    }

    pub fn outage(&self, side: Side) -> Option<Outage> {
        self.away[side]
    }

    fn first_left_at(&self) -> Option<Duration> {
        self.away.iter().flatten().map(|outage| outage.since).min()
    }
}
