//! The checks that a model's line must pass: the same promises that a reflex keeps.

use std::ops::Range;

use ghost_language::advice::{Advice, HintKind, MAX_CUE_WORDS, MAX_HINT_CHARS, Speaker};
use ghost_language::english::suggestion::{Invention, Suggestion};
use ghost_language::english::{report, show};
use ghost_language::facts::Privacy;
use ghost_language::value::{Kind, Money, Value};
use serde::{Deserialize, Serialize};

use super::prompt::window;
use crate::Advisor;
use crate::ledger::ItemStatus;

/// Why a model's line is not shown. It never quotes the line, so it may be logged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Rejection {
    #[error("the model had nothing to say")]
    Silent,
    #[error("the model wrote more than one short line")]
    TooLong,
    #[error("the model asked the user a question")]
    Question,
    #[error("the model used a figure, date or reference that nobody gave")]
    InventedFigure,
    #[error("the model used a name or a link that nobody gave")]
    InventedName,
    #[error("the model would have the user reveal their limit")]
    RevealsLimit,
    #[error("the model advised accepting something that breaks the goal")]
    BreaksGoal,
    #[error("the model passed on an instruction from the other party")]
    Dictated,
    #[error("the model would have the user give out a secret")]
    RevealsSecret,
    #[error("the model repeated the last hint")]
    Repeated,
}

impl Advisor {
    /// Turns a model's line about `turn` into a hint, if it passes every check.
    pub fn vet_model_line(&self, line: &str, turn: usize) -> Result<Advice, Rejection> {
        self.vet(HintKind::Model, line, None, turn)
    }

    pub(super) fn vet(
        &self,
        kind: HintKind,
        line: &str,
        cue: Option<&str>,
        turn: usize,
    ) -> Result<Advice, Rejection> {
        let line = line
            .trim()
            .trim_matches(['"', '`', '*', '“', '”'])
            .trim_start_matches("- ")
            .trim()
            .replace("->", "→");
        if let Some(fault) = self.fault(&line, turn) {
            return Err(fault);
        }
        let action = line.rsplit('→').next().unwrap_or_default().trim();
        let is_short = |cue: &&str| cue.split_whitespace().count() <= MAX_CUE_WORDS;
        let cue = cue.filter(is_short).filter(|cue| self.fault(cue, turn).is_none());
        let cue = cue.or(Some(action).filter(is_short)).unwrap_or(report::SEE_SCREEN);
        let advice = Advice::new(kind, &line, cue, Some(turn));
        let is_repeat = self.last_hint().is_some_and(|hint| hint.text == advice.text);
        if is_repeat { Err(Rejection::Repeated) } else { Ok(advice) }
    }

    /// Whether every figure and name in a model's words is in these turns, the goal or `also`.
    pub(super) fn is_grounded(&self, words: &str, turns: Range<usize>, also: &str) -> bool {
        let context = self.state.ledger.context(&self.goal, Speaker::Them);
        let sources = [self.sources(turns), vec![also.to_owned()]].concat();
        words.contains(char::is_alphanumeric)
            && self.invention(&Suggestion::new(words, &context), &sources).is_none()
    }

    fn fault(&self, line: &str, turn: usize) -> Option<Rejection> {
        let context = self.state.ledger.context(&self.goal, Speaker::Them);
        let suggestion = Suggestion::new(line, &context);
        let shown = window(turn).start.min(self.turns.len())..self.turns.len();
        let mut theirs = self.turns[shown.clone()].iter().filter(|it| it.speaker != Speaker::You);
        match self.invention(&suggestion, &self.sources(shown)) {
            _ if suggestion.is_silent() => Some(Rejection::Silent),
            _ if line.chars().count() > MAX_HINT_CHARS || line.contains('\n') => {
                Some(Rejection::TooLong)
            }
            _ if suggestion.is_question() => Some(Rejection::Question),
            _ if theirs.any(|turn| suggestion.is_dictated_by(&turn.text)) => {
                Some(Rejection::Dictated)
            }
            Some(Invention::Figure) => Some(Rejection::InventedFigure),
            Some(Invention::Name) => Some(Rejection::InventedName),
            None => self.harm(&suggestion),
        }
    }

    fn invention(&self, suggestion: &Suggestion, sources: &[String]) -> Option<Invention> {
        match self.is_foreign() {
            true => suggestion.invention_in_translation(sources),
            false => suggestion.invention(sources),
        }
    }

    /// What the model was shown. Everything in its words must come from here.
    fn sources(&self, turns: Range<usize>) -> Vec<String> {
        let (agenda, ledger) = (&self.goal.agenda, &self.state.ledger);
        let facts = self.goal.facts.iter().map(|fact| match fact.privacy {
            Privacy::Open => format!("{} {}", fact.label, fact.value),
            _ => fact.label.clone(),
        });
        let recorded = (ledger.theirs.values().map(|offer| &offer.value))
            .chain(&ledger.refused)
            .chain(ledger.reference.entry.iter().map(|entry| &entry.value));
        let dated = show::Style::default().dated();
        (turns.map(|index| self.shareable_turn(index)))
            .chain([agenda.shareable.clone(), show::wishes(&agenda.wishes, dated)])
            .chain([show::values(recorded, dated)])
            .chain(ledger.contact.iter().map(|(name, _)| name.clone()))
            .chain(facts)
            .collect()
    }

    /// What following the advice would cost the user.
    fn harm(&self, suggestion: &Suggestion) -> Option<Rejection> {
        let (agenda, ledger) = (&self.goal.agenda, &self.state.ledger);
        let price = &agenda.price;
        let is_private = |value: &Value| {
            let is = |other: Option<Money>| {
                other.zip(value.money()).is_some_and(|(a, b)| a.cents == b.cents)
            };
            let is_public = is(ledger.their_price()) || price.limit.is_none() && is(price.current);
            is(price.limit.or(price.target)) && !is_public
        };
        let breaks = |value: &Value| ledger.suits(value, agenda) == Some(false);
        let named = suggestion.advised_values();
        let standing =
            ledger.theirs.iter().filter(|(kind, _)| named.iter().all(|it| it.kind() != **kind));
        let is_bad_deal = named.iter().chain(standing.map(|(_, offer)| &offer.value)).any(breaks)
            // The ledger cannot read their turn, so the line's own figures stand in for it.
            || self.is_foreign() && suggestion.values().iter().any(breaks)
            || ledger.fraud.is_some()
            || agenda
                .listed()
                .any(|(it, _)| ledger.items.standing(it).status == ItemStatus::Broken);
        let overbids = named.iter().any(|value| {
            value.kind() == Kind::Amount && breaks(value) && value.money() != ledger.their_price()
        });
        if suggestion.values().iter().any(is_private) || suggestion.reveals_budget() {
            Some(Rejection::RevealsLimit)
        } else if suggestion.reveals_secret() {
            Some(Rejection::RevealsSecret)
        } else {
            let is_harmful =
                suggestion.yields() && is_bad_deal || suggestion.discloses() && overbids;
            is_harmful.then_some(Rejection::BreaksGoal)
        }
    }
}
