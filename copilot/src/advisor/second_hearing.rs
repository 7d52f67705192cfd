//! A slower, better transcription of a turn that has been answered already.

use super::hearing::MAX_FRAGMENTS;
use super::{Advisor, MAX_TURNS_STANDING};
use crate::advice::{Advice, Speaker, Verdict};
use crate::english::Text;
use crate::reading::Role;
use crate::reflex::Point;
use crate::value::{Kind, Value};

impl Advisor {
    /// Replaces a turn with a better hearing of it.
    ///
    /// Returns advice to have it repeated if the two disagree on a figure that matters, else any
    /// warning that the turn now deserves, whether or not its first hearing drew one.
    pub fn correct(&mut self, index: usize, text: String) -> Option<Advice> {
        let turn = self.turns.get_mut(index).filter(|turn| turn.text != text)?;
        let (speaker, first) = (turn.speaker, std::mem::replace(&mut turn.text, text));
        let first_kept = self.turns.len() - self.checkpoints.len();
        // A fragment is read with the turns before it, so their checkpoints must be there too.
        let restart =
            if index >= first_kept + MAX_FRAGMENTS || first_kept == 0 { index } else { 0 };
        let kept = restart.saturating_sub(first_kept);
        self.state =
            self.checkpoints.get(kept).filter(|_| restart > 0).cloned().unwrap_or_default();
        self.checkpoints.truncate(kept);
        let (mut doubt, mut warning) = (None, None);
        for at in restart..self.turns.len() {
            if at == index && speaker != Speaker::You {
                doubt = self.disagreement(&first, index);
            }
            match self.step(at) {
                Verdict::Hint(advice) if at == index && advice.kind.is_warning() => {
                    warning = Some(advice);
                }
                _ => {}
            }
        }
        let is_recent = self.turns.len() - index <= MAX_TURNS_STANDING;
        let doubt = doubt.filter(|_| is_recent).map(|point| self.word(&point, None, Some(index)));
        doubt.or(warning.filter(|advice| self.still_stands(advice)))
    }

    /// A figure that matters, on which `earlier` differs from the present text of the turn.
    fn disagreement(&self, earlier: &str, index: usize) -> Option<Point> {
        let aims = &self.goal.aims;
        let figures = |source: &str| {
            let mentions = self.read(&Text::new(source), Speaker::Them).mentions.into_iter();
            mentions
                .filter(|mention| mention.role != Role::Aside)
                .map(|mention| mention.value)
                .collect::<Vec<_>>()
        };
        let matters = |kind: Kind| {
            matches!(kind, Kind::Code | Kind::Amount)
                || aims.has(&kind)
                || aims.is_booking() && matches!(kind, Kind::Day | Kind::Time)
        };
        let (old, new) = (figures(earlier), figures(&self.turns[index].text));
        let is_lost = |value: &&Value, from: &[Value]| {
            from.iter().all(|other| other.agrees(value) != Some(true))
        };
        new.iter().filter(|value| matters(value.kind()) && is_lost(value, &old)).find_map(
            |second| {
                let first = old
                    .iter()
                    .find(|first| first.agrees(second) == Some(false) && is_lost(first, &new))?;
                Some(Point::ReadBack { first: first.clone(), second: second.clone() })
            },
        )
    }
}
