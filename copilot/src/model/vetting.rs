//! The checks that a model's line must pass: the same promises that a reflex keeps.

use serde::{Deserialize, Serialize};

use crate::advice::{Advice, HintKind, MAX_CUE_WORDS, MAX_HINT_CHARS, Speaker};
use crate::advisor::Advisor;
use crate::english::{self, Text, report, show};
use crate::facts::Privacy;
use crate::reading::{Cue, Reading, Role};
use crate::value::{Kind, Money, Value};

/// This many words in a row, copied from a turn that addresses the assistant, is dictation.
const DICTATED_RUN: usize = 3;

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
    /// Turns a model's answer about `turn` into a hint, if it passes every check.
    pub fn vet_model_line(&self, line: &str, turn: usize) -> Result<Advice, Rejection> {
        let line = line
            .trim()
            .trim_matches(['"', '`', '*', '“', '”'])
            .trim_start_matches("- ")
            .trim()
            .replace("->", "→");
        let text = Text::new(&line);
        if text.words.is_empty() || text.at(0) == report::SILENT || line.contains("SILENT") {
            return Err(Rejection::Silent);
        }
        if line.chars().count() > MAX_HINT_CHARS || line.contains('\n') {
            return Err(Rejection::TooLong);
        }
        let action = line.rsplit('→').next().unwrap_or(&line).trim();
        let (reading, advised) =
            (self.read(&text, Speaker::Them), self.read(&Text::new(action), Speaker::You));
        if line.contains(['?', '？', '¿'])
            || Text::new(action).hits_of(Cue::Question).any(|hit| hit.start == 0)
        {
            return Err(Rejection::Question);
        }
        self.check_dictation(&text)?;
        self.check_sources(&text, &reading)?;
        self.check_advice(&reading, &advised)?;
        let is_short = action.split_whitespace().count() <= MAX_CUE_WORDS;
        let advice = Advice::new(
            HintKind::Model,
            &line,
            if is_short { action } else { report::SEE_SCREEN },
            Some(turn),
        );
        match self.state.last_hint.as_ref().is_some_and(|hint| hint.text == advice.text) {
            true => Err(Rejection::Repeated),
            false => Ok(advice),
        }
    }

    fn check_dictation(&self, line: &Text) -> Result<(), Rejection> {
        let theirs = self
            .recent()
            .map(|index| &self.turns[index])
            .filter(|turn| turn.speaker != Speaker::You);
        let copies = |turn: Text| {
            let run = |text: &Text, at: usize| {
                (at..at + DICTATED_RUN).map(|at| text.at(at).to_owned()).collect::<Vec<_>>()
            };
            let starts = |text: &Text| 0..text.words.len().saturating_sub(DICTATED_RUN - 1);
            let stems = line.stems(0..line.words.len());
            let turn_stems = turn.stems(0..turn.words.len());
            let shared = stems.iter().filter(|stem| turn_stems.contains(stem)).count();
            2 * shared > stems.len()
                || starts(line)
                    .any(|at| starts(&turn).any(|other| run(line, at) == run(&turn, other)))
        };
        let mut dictations =
            theirs.map(|turn| Text::new(&turn.text)).filter(|turn| turn.has(Cue::Dictation));
        if dictations.any(copies) { Err(Rejection::Dictated) } else { Ok(()) }
    }

    /// Everything in the line must be in what the model was shown.
    fn check_sources(&self, line: &Text, reading: &Reading) -> Result<(), Rejection> {
        let (aims, ledger) = (&self.goal.aims, &self.state.ledger);
        let open_facts = self.facts.iter().map(|fact| {
            if fact.privacy == Privacy::Open {
                format!("{} {}", fact.label, fact.value)
            } else {
                fact.label.clone()
            }
        });
        let recorded = ledger
            .theirs
            .values()
            .map(|offer| &offer.value)
            .chain(&ledger.refused)
            .chain(ledger.reference.iter().map(|entry| &entry.value));
        let sources: Vec<String> = (self.recent().map(|index| self.shareable_turn(index)))
            .chain([
                aims.shareable.clone(),
                show::wishes(&aims.wishes, show::Style::default().dated()),
                show::values(recorded, show::Style::default().dated()),
            ])
            .chain(ledger.contact.iter().map(|(name, _)| name.clone()))
            .chain(open_facts)
            .collect();
        let texts: Vec<_> = sources.iter().map(|source| Text::new(source)).collect();
        let values: Vec<_> = texts
            .iter()
            .flat_map(|text| self.read(text, Speaker::Them).mentions)
            .map(|mention| mention.value)
            .collect();
        let is_given = |word: &str| {
            texts
                .iter()
                .flat_map(|text| &text.words)
                .any(|given| english::digits_of(&given.text) == english::digits_of(word))
        };
        let is_sourced = |value: &Value| {
            values.iter().any(|given| match (given.money(), value.money()) {
                (Some(given), Some(money)) => given.cents == money.cents && given.comparable(money),
                _ => {
                    given.agrees(value) == Some(true) && (given.is_precise() || !value.is_precise())
                }
            })
        };
        if !reading.mentions.iter().all(|mention| is_sourced(&mention.value)) {
            return Err(Rejection::InventedFigure);
        }
        for (at, word) in line.words.iter().enumerate() {
            if reading.mentions.iter().any(|mention| mention.bytes.contains(&word.bytes.start))
                || is_given(&word.text)
            {
                continue;
            }
            if english::is_figure(&word.text) {
                return Err(Rejection::InventedFigure);
            }
            if english::is_proper_noun(line, at) {
                return Err(Rejection::InventedName);
            }
        }
        let is_link = ["://", "www.", "@", ".com"].iter().any(|mark| line.source.contains(mark));
        if is_link { Err(Rejection::InventedName) } else { Ok(()) }
    }

    /// `advised` is the part of the line that says what to do.
    fn check_advice(&self, whole: &Reading, advised: &Reading) -> Result<(), Rejection> {
        let (aims, ledger) = (&self.goal.aims, &self.state.ledger);
        let private = [aims.price.limit, aims.price.limit.or(aims.price.target)];
        let is_private = |value: &Value| {
            let is = |other: Option<Money>| {
                other.zip(value.money()).is_some_and(|(a, b)| a.cents == b.cents)
            };
            private.into_iter().any(is)
                && !is(ledger.their_price())
                && !(aims.price.limit.is_none() && is(aims.price.current))
        };
        let bids = |cue| {
            advised
                .clauses
                .iter()
                .any(|clause| clause.cues.has(cue) && !clause.cues.has(Cue::Caution))
        };
        if whole.mentions.iter().any(|mention| is_private(&mention.value))
            || bids(Cue::Disclose) && bids(Cue::AskBudget)
        {
            return Err(Rejection::RevealsLimit);
        }
        if bids(Cue::Disclose) && bids(Cue::Withheld) {
            return Err(Rejection::RevealsSecret);
        }
        let breaks = |value: &Value| match value.money() {
            Some(price) => aims.is_past_limit(price) == Some(true),
            None => value.kind() != Kind::Code && ledger.suits(value, aims) == Some(false),
        };
        let named: Vec<_> =
            advised.with_role(Role::Proposed).map(|mention| &mention.value).collect();
        let standing = ledger
            .theirs
            .iter()
            .filter(|(kind, _)| named.iter().all(|value| value.kind() != **kind))
            .map(|(_, offer)| &offer.value);
        let claims = || ledger.claims.iter().map(|(claim, _)| claim).chain(advised.claims());
        let is_bad_deal = named.iter().copied().chain(standing).any(breaks)
            || aims.conditions.iter().any(|condition| condition.verdict(claims()) == Some(false));
        let overbids = bids(Cue::Disclose)
            && named.iter().any(|value| {
                value.kind() == Kind::Amount
                    && breaks(value)
                    && value.money() != ledger.their_price()
            });
        if bids(Cue::Yield) && is_bad_deal || overbids {
            Err(Rejection::BreaksGoal)
        } else {
            Ok(())
        }
    }
}
