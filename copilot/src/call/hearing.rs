//! Whether Ghost can hear each side just now.

use std::time::Duration;

use super::context::{Context, Timer};
use super::gaps::{Gaps, describe};
use super::{Deafness, Event, Mode, NoticeKind, Side};

/// A stream that comes back within this is not worth a word in the user's ear.
const TELL_AFTER: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy)]
pub(super) struct Outage {
    pub since: Duration,
    pub cause: Deafness,
}

#[derive(Default)]
pub(super) struct Hearing {
    recogniser: [Option<Outage>; 2],
    deaf: [bool; 2],
    cause: Option<Deafness>,
    deaf_since_s: Option<f64>,
    told: bool,
}

impl Hearing {
    pub fn set_recogniser(&mut self, side: Side, failed_since: Option<Duration>) {
        let outage = failed_since.map(|since| Outage { since, cause: Deafness::RecogniserDown });
        self.recogniser[side] = outage.map(|outage| self.recogniser[side].unwrap_or(outage));
    }

    /// `chosen` is deafness that the user asked for, or that a limit imposes.
    pub fn update(
        &mut self,
        transport: [Option<Outage>; 2],
        chosen: Option<Deafness>,
        gaps: &mut Gaps,
        cx: &mut Context,
    ) {
        let chosen = chosen.map(|cause| Outage { since: cx.now, cause });
        let outages = Side::BOTH.map(|side| chosen.or(transport[side]).or(self.recogniser[side]));
        let first = (outages.iter().flatten())
            .min_by_key(|outage| (outage.cause == Deafness::RecogniserDown, outage.since));
        let deaf = outages.map(|outage| outage.is_some());
        let cause = first.map(|outage| outage.cause);
        if (deaf, cause) == (self.deaf, self.cause) {
            return;
        }
        let t = cx.seconds_connected(first.map_or(cx.now, |outage| outage.since));
        let event = Event::Hearing { you: !deaf[Side::You], them: !deaf[Side::Them], cause, t };
        self.restore(&event);
        gaps.publish(event, cx);
        if cause.is_some() && chosen.is_none() {
            cx.set_within(Timer::Deaf, TELL_AFTER);
        } else {
            cx.cancel(Timer::Deaf);
        }
    }

    /// Says so once for each gap.
    pub fn tell_user(&mut self, cx: &mut Context) {
        let Some(cause) = self.cause.filter(|_| !self.told) else { return };
        self.told = true;
        let whom = match self.deaf {
            [true, false] => "you",
            [false, true] => "them",
            _ => "the call",
        };
        let never_heard = cx.mode == Mode::Twilio && self.deaf_since_s == Some(0.0);
        let advice = if never_heard {
            " `ghost doctor` finds a trial account or a blocked socket."
        } else {
            ""
        };
        let outlook = match (cx.mode, cause) {
            (Mode::Web, Deafness::AudioLost) => {
                "The call ends in a minute unless that page is back. `ghost link` makes new links."
            }
            _ => "Your call goes on.",
        };
        let text = format!("Ghost cannot hear {whom}: {}. {outlook}{advice}", describe(cause));
        cx.notify(NoticeKind::CannotHear, text);
    }

    pub fn restore(&mut self, event: &Event) {
        match *event {
            Event::Hearing { you, them, cause, t } => {
                self.deaf = [!you, !them];
                self.cause = cause;
                self.deaf_since_s = cause.map(|_| self.deaf_since_s.unwrap_or(t));
                self.told &= cause.is_some();
            }
            Event::Notice { kind: NoticeKind::CannotHear, .. } => self.told = true,
            _ => {}
        }
    }
}
