//! Cuts a turn into clauses, and says what each does.

use std::collections::BTreeMap;
use std::ops::Range;

use super::weights::{BOUNDARIES, THEIR_ACTS, YOUR_ACTS};
use super::{Part, Turn};
use crate::english::features::Lead;
use crate::english::keywords::{Index, Keywords};
use crate::english::lexicon::Class;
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
            self.check(&mut part);
            parts.push(part);
        }
        parts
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

    /// A false deal and a missed fraud cost too much to rest on the classifier's word alone.
    fn check(&self, part: &mut Part) {
        let (text, words) = (self.text, part.words.clone());
        let lower = |part: &mut Part, act| {
            part.acts.entry(act).and_modify(|certainty| *certainty = Certainty::Possible);
        };
        if self.situation.speaker == Speaker::You {
            let is_hedged =
                words.clone().any(|at| matches!(text.at(at), "if" | "provided" | "unless"));
            let rivals = [Act::Decline, Act::Condition, Act::Retract, Act::Acknowledge];
            let accept = part.acts.get(&Act::Accept);
            let is_outdone = rivals.iter().any(|rival| part.acts.get(rival) > accept);
            let is_denied = words.clone().any(|at| text.at(at) == "not" && text.denies(at));
            if is_outdone || (is_hedged || is_denied) && accept != Some(&Certainty::Sure) {
                lower(part, Act::Accept);
            }
            return;
        }
        let mut substitutes = text.hits_in(&words).filter(|hit| hit.label == Class::Substitute);
        let is_wanted = |hit: Range<usize>| {
            let named = Keywords::of_phrase(text.at(hit.end - 1));
            self.situation.goal.agenda.main().is_some_and(|main| main.keywords.shared(&named) > 1)
        };
        if part.may(&[Act::Done, Act::Offer, Act::Accept, Act::ReadBack, Act::Promise])
            && substitutes.any(|hit| !is_wanted(hit.start..hit.end))
        {
            part.acts.insert(Act::Logged, Certainty::Likely);
        }
        if text.has_in(&words, Class::Pending) {
            part.acts.extend([Act::Logged, Act::Condition].map(|act| (act, Certainty::Likely)));
        }
        if part.does(&[Act::Logged, Act::Refusal, Act::Stonewall, Act::Vague, Act::Question]) {
            lower(part, Act::Done);
        }
        if text.has_in(&words, Class::Disowning) && self.situation.goal.last_time.is_some() {
            part.acts.insert(Act::Retract, Certainty::Sure);
        }
        if text.has_in(&words, Class::Ungranted) {
            part.acts.retain(|act, _| !matches!(act, Act::Done | Act::Waiver | Act::Accept));
            let refusal = part.acts.entry(Act::Refusal).and_modify(|it| *it = Certainty::Sure);
            refusal.or_insert(Certainty::Possible);
        }
        // A no with nothing negative in it, that could as well be information, is left in doubt.
        let is_sure = part.acts.get(&Act::Refusal) == Some(&Certainty::Sure);
        if !is_sure && part.may(&[Act::Inform]) && !self.tokens.is_negative(&words) {
            lower(part, Act::Refusal);
        }
        if text.has_in(&words, Class::Haste)
            && part.does(&[Act::Offer, Act::Condition, Act::Upsell])
        {
            part.acts.insert(Act::Pressure, Certainty::Sure);
        }
        let names_charge = |at| text.is_any(at, &[Class::Charge, Class::Catch]);
        if !words.clone().any(names_charge) {
            lower(part, Act::Fee);
        }
        let is_everyday = |at: usize| text.skip(at.saturating_sub(2), "chip and pin").is_some();
        let has_bait =
            text.hits_in(&words).any(|hit| hit.label == Class::Bait && !is_everyday(hit.start));
        let is_warning = words.clone().any(|at| text.at(at) == "never")
            || words.clone().any(|at| text.skip_any(at, &["not ask", "not need"]).is_some());
        let asks = [Act::Risky, Act::Verify, Act::Task, Act::Request, Act::Pressure];
        let risk = match (part.acts.get(&Act::Risky).copied(), has_bait) {
            (risk, true) if is_warning => risk.min(Some(Certainty::Possible)),
            (_, false) if text.has_in(&words, Class::Menace) => Some(Certainty::Sure),
            (risk, false) => risk.min(Some(Certainty::Likely)),
            (None, true) => part.does(&asks).then_some(Certainty::Possible),
            (Some(Certainty::Possible), true) => Some(Certainty::Likely),
            (Some(_), true) => Some(Certainty::Sure),
        };
        part.acts.extend(risk.map(|risk| (Act::Risky, risk)));
    }
}
