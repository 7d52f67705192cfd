//! Two clocks: how long Ghost may listen, and how long the call may last.

use std::time::Duration;

use super::context::{Context, Timer};
use super::{Event, Mode, NoticeKind, Settings, State};

/// Time enough to wrap up, or to extend.
const WARNING: Duration = Duration::from_secs(120);
/// Twilio enforces a phone call's limit itself, so ours comes a little later, as a backstop.
const BACKSTOP: Duration = Duration::from_secs(30);

pub(super) struct Limits {
    allowance: Duration,
    spent: Duration,
    spending_since: Option<Duration>,
    told: Told,
    call_started_at: Option<Duration>,
    told_of_call_limit: bool,
}

/// What the user has heard about the present allowance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Told {
    Nothing,
    EndsSoon,
    Ended,
}

impl Limits {
    pub fn new(settings: &Settings) -> Self {
        Self {
            allowance: settings.max_listening,
            spent: Duration::ZERO,
            spending_since: None,
            told: Told::Nothing,
            call_started_at: None,
            told_of_call_limit: false,
        }
    }

    pub fn restore(&mut self, event: &Event, spending: bool, cx: &Context) {
        self.count(spending, cx.now);
        match event {
            Event::State { state: State::RingingThem | State::Live } => {
                self.call_started_at.get_or_insert(cx.now);
            }
            Event::Extended => self.grant(cx),
            Event::Notice { kind: NoticeKind::ListeningEndsSoon, .. } => self.told = Told::EndsSoon,
            Event::Notice { kind: NoticeKind::ListeningEnded, .. } => self.told = Told::Ended,
            Event::Notice { kind: NoticeKind::CallEndsSoon, .. } => self.told_of_call_limit = true,
            _ => {}
        }
    }

    pub fn resume(&mut self, lost_at: Duration, cx: &mut Context) {
        self.count(false, lost_at);
        if cx.connected_at.is_some() && !cx.is_closed() {
            self.start_call_clock(self.call_started_at, cx);
        }
    }

    pub fn start_call_clock(&mut self, started_at: Option<Duration>, cx: &mut Context) {
        let started_at = *self.call_started_at.insert(started_at.unwrap_or(cx.now));
        let limit = started_at.saturating_add(cx.settings.max_call);
        if !self.told_of_call_limit && limit > cx.now {
            cx.set_at(Timer::CallLimitWarning, limit.saturating_sub(WARNING));
        }
        let grace = if cx.mode == Mode::Twilio { BACKSTOP } else { Duration::ZERO };
        cx.set_at(Timer::CallLimit, limit.max(cx.now).saturating_add(grace));
    }

    pub fn warn_of_call_limit(&mut self, cx: &mut Context) {
        self.told_of_call_limit = true;
        let lasted = cx.now.saturating_sub(self.call_started_at.unwrap_or_default());
        let left = in_words(cx.settings.max_call.saturating_sub(lasted));
        cx.notify(NoticeKind::CallEndsSoon, format!("This call ends in {left} (max_call_s)."));
    }

    pub fn update(&mut self, spending: bool, cx: &mut Context) {
        self.count(spending, cx.now);
        cx.cancel(Timer::Listening);
        // The call's own limit comes first, and has its own warning.
        if !spending || self.allowance >= cx.settings.max_call {
            return;
        }
        let left = self.allowance.saturating_sub(self.spent);
        if left.is_zero() && self.told < Told::Ended {
            self.told = Told::Ended;
            let text = "Ghost has stopped listening; your call goes on. `extend` resumes it.";
            cx.notify(NoticeKind::ListeningEnded, text);
        } else if left <= WARNING && self.told < Told::EndsSoon {
            self.told = Told::EndsSoon;
            let text = format!("Ghost stops listening in {}. `extend` adds time.", in_words(left));
            cx.notify(NoticeKind::ListeningEndsSoon, text);
        }
        match self.told {
            Told::Nothing => cx.set(Timer::Listening, left - WARNING),
            Told::EndsSoon => cx.set(Timer::Listening, left),
            Told::Ended => {}
        }
    }

    pub fn extend(&mut self, cx: &mut Context) {
        self.grant(cx);
        cx.publish(Event::Extended);
    }

    pub fn is_spent(&self) -> bool {
        self.told == Told::Ended
    }

    fn grant(&mut self, cx: &Context) {
        self.count(false, cx.now);
        self.allowance = self.allowance.saturating_add(cx.settings.max_listening);
        self.told = Told::Nothing;
    }

    fn count(&mut self, spending: bool, now: Duration) {
        let elapsed = self.spending_since.map_or(Duration::ZERO, |since| now.saturating_sub(since));
        self.spent = (self.spent + elapsed).min(self.allowance);
        self.spending_since = spending.then_some(now);
    }
}

fn in_words(left: Duration) -> &'static str {
    match left.as_secs() {
        0..45 => "under a minute",
        45..90 => "a minute",
        _ => "two minutes",
    }
}
