//! How the two people are joined: by phone, or through pages.

use std::time::Duration;

use super::context::{Context, Timer};
use super::hearing::Outage;
use super::pages::Pages;
use super::phone::Phone;
use super::{Ending, Event, Mode, Opening, PhoneInput, Side, State};

pub(super) enum Transport {
    Phone(Box<Phone>),
    Pages(Pages),
}

impl Transport {
    pub fn new(opening: &Opening) -> Self {
        match opening.mode {
            Mode::Twilio => Self::Phone(Box::new(Phone::new(opening.incoming))),
            Mode::Web | Mode::Room => Self::Pages(Pages::new(opening.mode)),
        }
    }

    pub fn begin(&mut self, cx: &mut Context) {
        if let Self::Pages(pages) = self {
            pages.watch(cx);
        }
    }

    pub fn restore(&mut self, event: &Event, cx: &Context) {
        match self {
            Self::Phone(phone) => phone.restore(event, cx),
            Self::Pages(pages) => pages.restore(event),
        }
    }

    pub fn resume(&mut self, lost_at: Duration, cx: &mut Context) {
        match self {
            Self::Phone(phone) => phone.resume(lost_at, cx),
            Self::Pages(pages) => pages.resume(lost_at, cx),
        }
    }

    pub fn handle_phone(&mut self, input: PhoneInput, cx: &mut Context) {
        if let Self::Phone(phone) = self {
            phone.handle_input(input, cx);
        }
    }

    pub fn handle_page(&mut self, side: Side, present: bool, cx: &mut Context) {
        if let Self::Pages(pages) = self {
            pages.set_present(side, present, cx);
        }
    }

    pub fn handle_timer(&mut self, timer: Timer, cx: &mut Context) {
        match (self, timer) {
            (Self::Phone(phone), Timer::Stream(side)) => phone.restart_stream(side, cx),
            (Self::Phone(phone), Timer::InConference) => {
                phone.handle_input(PhoneInput::InConference(Side::You), cx)
            }
            (Self::Phone(phone), _) => phone.watchdog(cx),
            (Self::Pages(pages), _) => pages.give_up(),
        }
    }

    /// Dials whoever is next or, once the call has an ending, takes its legs down.
    pub fn drive(&mut self, ending: Option<&Ending>, cx: &mut Context) {
        if let Self::Phone(phone) = self {
            phone.drive(ending, cx);
        }
    }

    pub fn state(&self) -> State {
        match self {
            Self::Phone(phone) => phone.state(),
            Self::Pages(pages) => pages.state(),
        }
    }

    /// Why the call is over, if the link says that it is.
    pub fn ending(&self) -> Option<Ending> {
        match self {
            Self::Phone(phone) => phone.ending(),
            Self::Pages(pages) => pages.ending(),
        }
    }

    /// When the call really ended, if that was well before it became known.
    pub fn ended_at(&self) -> Option<Duration> {
        match self {
            Self::Phone(phone) => phone.ended_at(),
            Self::Pages(pages) => pages.ended_at(),
        }
    }

    /// When the call's time limit began to run, if before it connected.
    pub fn clock_started_at(&self) -> Option<Duration> {
        match self {
            Self::Phone(phone) => phone.user_answered_at(),
            Self::Pages(_) => None,
        }
    }

    pub fn outage(&self, side: Side) -> Option<Outage> {
        match self {
            Self::Phone(phone) => phone.outage(side),
            Self::Pages(pages) => pages.outage(side),
        }
    }

    pub fn is_down(&self) -> bool {
        match self {
            Self::Phone(phone) => phone.is_down(),
            Self::Pages(_) => true,
        }
    }
}
