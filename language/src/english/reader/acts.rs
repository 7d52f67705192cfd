//! Cuts a turn into clauses, and says what each does.

use std::collections::BTreeMap;
use std::ops::Range;

use super::weights::{BOUNDARIES, OUTCOMES, THEIR_ACTS, YOUR_ACTS};
use super::{Part, Turn};
use crate::english::features::Lead;
use crate::english::keywords::Index;
use crate::reading::{Act, Certainty, Speaker};

/// A clause cut in two reads better than two run together.
const BOUNDARY: f32 = 0.2;
const CERTAINTIES: [(f32, Certainty); 3] =
    [(0.75, Certainty::Sure), (0.4, Certainty::Likely), (0.15, Certainty::Possible)];

impl Turn<'_> {
    pub(super) fn parts(&self, index: &Index) -> Vec<Part> {
        let mut parts: Vec<Part> = Vec::new();
        for words in self.clauses() {
            let own = parts.last().map(Part::likely).unwrap_or_default();
            let mut part =
                Part { acts: self.acts(&words, &own), keywords: index.within(&words), words };
            self.guard(&mut part, &own);
            parts.push(part);
        }
        parts
    }

    pub(super) fn leaning(&self, parts: &[Part]) -> i8 {
        let acts: Vec<_> = parts.iter().flat_map(Part::likely).collect();
        let scores = OUTCOMES.scores(&self.tokens.outcome(&acts, self.lead(&[])));
        (10.0 * (scores[0] / scores[1]).ln()).round() as i8
    }

    pub(super) fn lead<'a>(&'a self, own: &'a [Act]) -> Lead<'a> {
        Lead { speaker: self.situation.speaker, other: &self.situation.other_acts, own }
    }

    fn clauses(&self) -> Vec<Range<usize>> {
        let is_in_figure =
            |at| self.figures.iter().any(|it| it.words.start < at && at < it.words.end);
        let (mut clauses, mut start) = (Vec::new(), 0);
        for at in self.tokens.gaps().filter(|&at| !is_in_figure(at)) {
            if BOUNDARIES.scores(&self.tokens.boundary(at, start))[0] >= BOUNDARY {
                clauses.push(start..at);
                start = at;
            }
        }
        clauses.extend(Some(start..self.text.words.len()).filter(|last| !last.is_empty()));
        clauses
    }

    fn acts(&self, words: &Range<usize>, own: &[Act]) -> BTreeMap<Act, Certainty> {
        let classifier =
            if self.situation.speaker == Speaker::You { &YOUR_ACTS } else { &THEIR_ACTS };
        let scores = classifier.scores(&self.tokens.act(words, self.lead(own)));
        let certainty = |score: f32| CERTAINTIES.iter().find(|it| score >= it.0).map(|it| it.1);
        let acts = Act::ALL.iter().copied().zip(scores);
        acts.filter_map(|(act, score)| Some((act, certainty(score)?))).collect()
    }
}
