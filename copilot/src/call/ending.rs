//! From the hang-up to the summary.

use std::time::Duration;

use super::context::Timer;
use super::voice::Urgency;
use super::{Call, Deafness, EndReason, Ending, Event, Mode, NoticeKind, Output, State};
use crate::Closing;

/// How long the summary waits for the last words, which are often the confirmation number.
const FLUSH_LIMIT: Duration = Duration::from_secs(10);

impl Call {
    /// The gateway is stopping. People who are talking by phone go on without it; any other call
    /// depends on it, and ends.
    pub(super) fn suspend(&mut self) {
        self.coach.dismiss_model(&mut self.cx);
        if self.cx.mode != Mode::Twilio || self.state != State::Live {
            return self.end(EndReason::Interrupted.into());
        }
        if !std::mem::replace(&mut self.suspended, true) {
            let text = "The gateway is stopping, so Ghost cannot hear. Your call goes on.";
            self.cx.announce(NoticeKind::CannotHear, text, Urgency::Asked);
        }
    }

    pub(super) fn end(&mut self, ending: Ending) {
        if self.ended.is_some() {
            return;
        }
        self.state = State::Ended;
        self.cx.close();
        self.voice.close(&mut self.cx);
        self.cx.publish(Event::Ended(ending.clone()));
        self.cx.emit(Output::Flush);
        self.cx.set(Timer::Flush, FLUSH_LIMIT);
        self.ended = Some((ending, self.transport.ended_at().unwrap_or(self.cx.now)));
    }

    pub(super) fn miss_the_rest(&mut self, until: Duration, cause: Deafness) {
        if !self.summarised {
            let until = self.ended.as_ref().map_or(until, |(_, ended_at)| *ended_at);
            self.gaps.miss_the_rest(until, cause, &mut self.cx);
        }
    }

    /// The last words are in. The summary follows now, or once the model has read the call.
    pub(super) fn conclude(&mut self) {
        self.cx.cancel(Timer::Flush);
        if !self.summarised && !self.coach.ask_for_review(&mut self.cx) {
            self.summarise();
        }
    }

    pub(super) fn summarise(&mut self) {
        let Some((ending, ended_at)) = &self.ended else { return };
        if std::mem::replace(&mut self.summarised, true) {
            return;
        }
        self.cx.cancel(Timer::Flush);
        self.coach.finish(&mut self.cx);
        let duration_s = self.cx.seconds_connected(*ended_at);
        let closing = Closing {
            duration_s,
            end_reason: ending.reason.name().to_owned(),
            gaps: self.gaps.of_call(duration_s),
            user_name: self.cx.settings.user_name.clone(),
        };
        let summary = self.coach.summary(closing, &mut self.cx);
        self.cx.publish(Event::Summary { summary: Box::new(summary) });
    }
}
