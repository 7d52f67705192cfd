//! Hears a call, one turn at a time.

mod hearing;
mod second_hearing;

use std::collections::VecDeque;

use crate::advice::{Advice, HintKind, Speaker, Turn, Verdict, Want, WantStatus};
use crate::english::{self, Text, report, show, wording};
use crate::facts::{self, Fact, Facts, FactsError, MAX_FACTS, Privacy};
use crate::goal::Goal;
use crate::ledger::Ledger;
use crate::reading::Reading;
use crate::reflex::{Memory, Point, Scene};
use crate::value::any_allows;
use hearing::Fragment;

/// A second hearing of one of this many latest turns is cheap; an older one rereads the call.
const CHECKPOINTS: usize = 12;
/// A hint is stale this many turns on, whatever they held.
const MAX_TURNS_STANDING: usize = 5;

/// The copilot's understanding of one call. The same turns and notes always give the same hints.
#[derive(Clone)]
pub struct Advisor {
    pub(crate) goal: Goal,
    pub(crate) facts: Vec<Fact>,
    pub(crate) turns: Vec<Turn>,
    pub(crate) state: State,
    /// The state before each of the latest turns.
    checkpoints: VecDeque<State>,
    notes: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct State {
    pub ledger: Ledger,
    memory: Memory,
    pub last_hint: Option<Advice>,
    /// The latest point made, until the user speaks.
    unanswered: Option<Point>,
    /// The user's latest turn that said anything, and latest that pushed back or took a stand.
    last_reply: Option<usize>,
    last_stand: Option<usize>,
    /// Their latest turn that put new terms forward.
    last_offer: Option<usize>,
    /// The first turn of a sentence that may go on in the next.
    unfinished: Option<Fragment>,
}

impl Advisor {
    pub fn new(goal: Goal, facts: Facts) -> Self {
        let facts = goal.aims.facts.iter().cloned().chain(facts.0).collect();
        Self {
            goal,
            facts,
            turns: Vec::new(),
            state: State::default(),
            checkpoints: VecDeque::new(),
            notes: 0,
        }
    }

    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// The label and value of each fact that no model may be shown.
    pub fn secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        let sensitive = self.facts.iter().filter(|fact| fact.privacy != Privacy::Open);
        sensitive.map(|fact| (fact.label.as_str(), fact.value.as_str()))
    }

    /// Takes the next turn. Feed every one, holds and menus too: a turn's index is its position.
    pub fn hear(&mut self, turn: Turn) -> Verdict {
        self.turns.push(turn);
        self.step(self.turns.len() - 1)
    }

    /// False once a hint has been overtaken, or the user has dealt with it.
    pub fn still_stands(&self, advice: &Advice) -> bool {
        let Some(turn) = advice.turn else { return true };
        let state = &self.state;
        let since = |event: Option<usize>| event > Some(turn);
        let dealt_with = match advice.kind {
            HintKind::Fact | HintKind::Menu | HintKind::Model => since(state.last_reply),
            HintKind::BeforeGoodbye => {
                since(state.ledger.reference.as_ref().map(|entry| entry.turn))
            }
            _ => since(state.last_stand) || since(state.last_offer),
        };
        let last_hinted = state.last_hint.as_ref().and_then(|hint| hint.turn);
        // A second hearing, or the rest of the sentence, has shown that there was nothing in it.
        let is_retracted = advice.kind.is_warning() && last_hinted < Some(turn);
        !(dealt_with || since(last_hinted) || is_retracted)
            && self.turns.len().saturating_sub(turn) <= MAX_TURNS_STANDING
    }

    /// Adds facts, wants or limits during the call. On an error nothing is added.
    pub fn note(&mut self, text: &str) -> Result<(), FactsError> {
        let lines: Vec<_> = facts::lines(text).collect();
        let parsed = Facts::parse(text)?.0;
        if parsed.is_empty() {
            return Err(FactsError::EmptyNote);
        }
        if let Some(&(line, _)) = lines.get(MAX_FACTS.saturating_sub(self.notes)) {
            return Err(FactsError::TooMany { line });
        }
        self.notes += lines.len();
        for ((_, line), fact) in lines.into_iter().zip(parsed) {
            let aims = english::read_goal(line, self.goal.today, Some(&self.goal.aims));
            let is_want = aims.sets_terms()
                && (fact.label.is_empty()
                    || fact.topic.is_none() && english::is_term_label(&fact.label)
                    || !aims.facts.is_empty());
            let new_facts = if is_want { aims.facts.clone() } else { vec![fact] };
            for fact in new_facts {
                self.facts.retain(|old| {
                    fact.label.is_empty() || !old.label.eq_ignore_ascii_case(&fact.label)
                });
                self.facts.push(fact);
            }
            if is_want {
                self.goal.aims.merge(aims);
            }
        }
        Ok(())
    }

    /// The most useful line for a user who asks for one.
    pub fn advise_now(&self) -> Advice {
        let standing = self.state.last_hint.clone().filter(|hint| self.still_stands(hint));
        let advice = standing.unwrap_or_else(|| self.word(&self.scene().next_step(), None, None));
        Advice { kind: HintKind::Requested, turn: None, ..advice }
    }

    /// One line for when a person, or a new person, comes on.
    pub fn recap(&self) -> Advice {
        let offers = self.state.ledger.theirs.values().map(|offer| &offer.value);
        let standing = show::values(offers, self.goal.aims.style);
        let (text, cue) = report::recap(
            &self.goal.aims.shareable,
            Some(standing).filter(|terms| !terms.is_empty()),
        );
        Advice::new(HintKind::Recap, &text, cue, None)
    }

    /// What the goal asks for, and how each stands.
    pub fn checklist(&self) -> Vec<Want> {
        let (aims, ledger) = (&self.goal.aims, &self.state.ledger);
        let want = |label: String, verdict: Option<bool>| Want {
            label,
            status: verdict.map_or(WantStatus::Open, |met| {
                if met { WantStatus::Met } else { WantStatus::Conflict }
            }),
        };
        let mut kinds: Vec<_> = aims.wishes.iter().map(|wish| wish.value.kind()).collect();
        kinds.sort();
        kinds.dedup();
        let wishes = kinds.iter().map(|kind| {
            let wishes: Vec<_> = aims.wishes_of(kind).cloned().collect();
            let offered =
                ledger.theirs.get(kind).and_then(|offer| any_allows(&wishes, &offer.value));
            let is_refused = wishes.iter().all(|wish| ledger.is_refused(&wish.value));
            want(show::wishes(&wishes, aims.style), if is_refused { Some(false) } else { offered })
        });
        let is_affordable =
            ledger.their_price().and_then(|price| aims.is_past_limit(price)).map(|past| !past);
        let claims = || ledger.claims.iter().map(|(claim, _)| claim);
        wishes
            .chain(report::price_want(&aims.price).map(|label| want(label, is_affordable)))
            .chain(
                aims.conditions
                    .iter()
                    .map(|condition| want(condition.label.clone(), condition.verdict(claims()))),
            )
            .chain(aims.wants_reference.then(|| {
                want(report::REFERENCE_WANT.to_owned(), ledger.reference.as_ref().map(|_| true))
            }))
            .collect()
    }

    pub(crate) fn read(&self, text: &Text, speaker: Speaker) -> Reading {
        english::read(text, &self.state.ledger.context(&self.goal, speaker))
    }

    fn scene(&self) -> Scene<'_> {
        Scene {
            aims: &self.goal.aims,
            facts: &self.facts,
            ledger: &self.state.ledger,
            memory: &self.state.memory,
        }
    }

    fn word(&self, first: &Point, second: Option<&Point>, turn: Option<usize>) -> Advice {
        wording::advice(first, second, self.goal.aims.style, turn)
    }
}
