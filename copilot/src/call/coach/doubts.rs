//! When to advise having a doubtful figure repeated.

use std::time::Duration;

use ghost_language::english::doubt;
use ghost_language::reading::Act;

use super::{Coach, TOO_LATE_AGAIN};
use crate::call::context::{Context, Timer};
use crate::call::{Call, Event, Party};
use crate::{Doubt, HintKind};

/// On a line that is worse than this, the summary's marks must do.
const MAX_REQUESTS: usize = 5;
/// How long a doubt waits for the second hearing, which clears most of them.
const SECOND_HEARING_PATIENCE: Duration = Duration::from_secs(3);

impl Call {
    /// The figures that may have been misheard, and that nothing has confirmed.
    pub fn doubts(&self) -> Vec<Doubt> {
        self.advisor().doubts()
    }
}

impl Coach {
    /// Finds a turn's doubtful words in its redacted text. Only their places are published, so a
    /// secret that was among them goes no further.
    pub(super) fn mark_doubtful_words(&mut self, index: usize, cx: &mut Context) {
        let hearing = self.correctable.iter().rfind(|it| it.index == index);
        let Some((hearing, turn)) = hearing.zip(self.advisor.turns().get(index)) else { return };
        let words = doubt::locate(&turn.text, &hearing.doubtful);
        if self.apply(|advisor| advisor.doubt(index, &words)) {
            cx.publish(Event::Doubted { index, words });
        }
    }

    /// Any other hint goes first, and this one follows it if the doubt still stands.
    pub fn raise_doubt(&mut self, party: Party, cx: &mut Context) {
        let mut pending = self.waiting.iter().chain(&self.model.held);
        if party != Party::Person
            || self.is_capped(cx)
            || pending.any(|advice| self.advisor.still_stands(advice))
        {
            return;
        }
        let asked = self.hints.iter().filter(|hint| hint.kind == HintKind::ReadBack);
        let asked: Vec<_> = asked.filter_map(|hint| hint.turn).collect();
        let advice = self.advisor.ask_to_repeat(&asked).filter(|_| asked.len() < MAX_REQUESTS);
        let Some(advice) = advice else { return };
        let hearing = self.correctable.iter().rfind(|it| Some(it.index) == advice.turn);
        let Some(hearing) = hearing.filter(|it| cx.now <= it.ended + TOO_LATE_AGAIN) else {
            return;
        };
        let latest = self.advisor.reading(self.advisor.turns().len().saturating_sub(1));
        let is_ending = latest.is_some_and(|reading| reading.has(Act::Closing));
        let hears_twice = self.correctable.iter().any(|it| it.was_heard_again);
        let due = hearing.ended + SECOND_HEARING_PATIENCE;
        if hears_twice && !hearing.was_heard_again && !is_ending && cx.now < due {
            return cx.set_at(Timer::SecondHearing, due);
        }
        self.offer(advice, party, cx);
    }
}
