//! The signs that a bare number is a time.

use super::{Bare, Match};
use crate::english::figures::{calendar, clock, lexicon};
use crate::value::{Kind, Value};

impl Bare<'_> {
    pub(super) fn is_timed(&self) -> bool {
        matches!(self.before, "at" | "by" | "until" | "till" | "til" | "before" | "after")
            || matches!(self.follows, Some(Kind::Day | Kind::Time))
            || self.text.follows(self.number.end, "sharp, on the dot").is_some()
            || self.text.at(self.number.end) == "ish" && !self.is_money_talk()
            || self.is_before_day()
                && !self.sounds_like_price()
                && (self.before != "for"
                    || !self.context.counting_people && self.number.halves.is_some())
                && !self.context.topics.iter().any(|kind| matches!(kind, Kind::Count(_)))
            || self.context.scheduling
                && (matches!(self.before, "around" | "from")
                    || self.before == "about" && !self.context.is_about(&Kind::Amount))
    }

    /// "Eight on Thursday", "ten tomorrow".
    pub(super) fn is_before_day(&self) -> bool {
        let day = self.text.past(self.number.end, "on");
        !matches!(self.text.joined(day), "" | "overnight" | "next" | "same" | "last")
            && calendar::day(self.text, day, None).is_some_and(|(day, _)| day.is_single())
    }

    /// Whether it stands where a time would.
    pub(super) fn is_slot(&self) -> bool {
        let (text, end) = (self.text, self.number.end);
        let is_judged = lexicon::VERDICT.following(text, end).is_some();
        let is_on_the_clock = self.number.halves.is_some() && !self.sounds_like_price();
        let is_on_the_quarter = self.number.halves.is_some_and(|(_, tail)| tail % 15 == 0);
        let is_marked =
            self.is_offered() || is_judged || self.before == "for" || self.number.halves.is_some();
        let is_in_topic =
            self.context.is_about(&Kind::Time) && !clock::is_run_together(text, self.at);
        is_in_topic
            || is_on_the_clock
                && (self.is_offered()
                    || is_judged
                    || is_on_the_quarter
                    || text.is_after(self.at, "for|a|the"))
            || self.context.scheduling
                && is_marked
                && (text.at(self.at) != "one" || end > self.at + 1)
    }

    pub(super) fn as_clock(&self) -> Match {
        let (clock, end) = clock::possible_time(self.text, self.at, self.context)?;
        Some((Value::Time(clock), end))
    }

    pub(super) fn as_time(&self) -> Match {
        let is_believable = !clock::is_run_together(self.text, self.at)
            || self.context.scheduling
                && (self.is_timed()
                    || self.as_price().is_none()
                    || self.context.is_about(&Kind::Time) && !self.favours_price());
        self.as_clock().filter(|_| {
            is_believable && self.text.joined(self.number.end) != "more" && !self.has_period()
        })
    }
}
