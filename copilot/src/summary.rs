//! What came of the call, with the words that show it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::advice::{Outcome, Speaker, WantStatus, clip};
use crate::advisor::Advisor;
use crate::english::{report, show};
use crate::goal::Purpose;
use crate::ledger::{Entry, Stage, Table};
use crate::reading::Cue;
use crate::value::{Kind, Unit, Value};

/// Enough to check a term against, without copying a speech into the summary.
const MAX_QUOTE_CHARS: usize = 300;

/// What only the caller of [`Advisor::summary`] knows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Closing {
    pub duration_s: f64,
    pub end_reason: String,
    pub gaps: Vec<Gap>,
    /// Signs the draft SMS.
    pub user_name: Option<String>,
}

/// A stretch of the call that Ghost did not hear.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub from_s: f64,
    pub to_s: f64,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub outcome: Outcome,
    /// The outcome in a sentence.
    pub agreed: String,
    pub terms: Terms,
    /// Where each term was said, by its name in [`Terms`].
    pub evidence: BTreeMap<String, Evidence>,
    pub open_questions: Vec<String>,
    pub action_items: Vec<String>,
    /// A draft for the other party, when there is a deal to confirm.
    pub follow_up_sms: Option<String>,
    pub gaps: Vec<Gap>,
    pub duration_s: f64,
    pub end_reason: String,
}

/// The terms of the deal or, without one, of their last offer. Each was said on the call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub amount: Option<f64>,
    /// ISO 4217.
    pub currency: Option<String>,
    /// ISO 8601 where it can be resolved, else as spoken.
    pub date: Option<String>,
    /// `HH:MM`.
    pub time: Option<String>,
    pub party_size: Option<u32>,
    pub reference: Option<String>,
    pub contact: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub quote: String,
    pub speaker: Speaker,
    pub t: f64,
}

impl Summary {
    /// For storage when transcripts are not kept: who said each term and when, but not the words.
    pub fn without_quotes(mut self) -> Self {
        self.evidence.values_mut().for_each(|evidence| evidence.quote.clear());
        self
    }
}

impl Advisor {
    /// The terms so far.
    pub fn terms(&self) -> Terms {
        self.sourced_terms(&self.standing_terms()).0
    }

    pub fn summary(&self, closing: Closing) -> Summary {
        let (aims, ledger) = (&self.goal.aims, &self.state.ledger);
        let table = self.standing_terms();
        let (terms, evidence) = self.sourced_terms(&table);
        let outcome = self.outcome(!closing.gaps.is_empty());
        let shown = |wanted: &dyn Fn(&Kind) -> bool| {
            let values =
                table.iter().filter(|(kind, _)| wanted(kind)).map(|(_, entry)| &entry.value);
            show::values(values, aims.style.dated())
        };
        let when = shown(&|kind| matches!(kind, Kind::Day | Kind::Time));
        let is_agreed = outcome == Outcome::Agreed;
        let has_deal = is_agreed || outcome == Outcome::Partial;

        let conditions = self.checklist().into_iter().filter(|want| {
            has_deal && aims.conditions.iter().any(|condition| condition.label == want.label)
        });
        let met = conditions.clone().filter(|want| want.status == WantStatus::Met);
        let figures = Some(shown(&|_| true)).filter(|figures| !figures.is_empty());
        let all =
            figures.into_iter().chain(met.map(|want| want.label)).collect::<Vec<_>>().join(", ");
        let open_questions = conditions
            .filter_map(|want| match want.status {
                WantStatus::Open => Some(report::never_settled(&want.label)),
                WantStatus::Conflict => Some(report::not_met(&want.label)),
                WantStatus::Met => None,
            })
            .chain((outcome == Outcome::Partial).then(|| report::TERMS_MOVED.to_owned()))
            .chain(
                (outcome == Outcome::Unclear && !table.is_empty())
                    .then(|| report::IS_IT_A_DEAL.to_owned()),
            )
            .chain(
                ledger
                    .later_price
                    .filter(|_| has_deal)
                    .map(|price| report::price_rises(&show::money(price))),
            );
        let lacks_reference = has_deal && aims.wants_reference && terms.reference.is_none();
        let action_items = [
            (is_agreed && table.contains_key(&Kind::Day)).then(|| report::add_to_calendar(&when)),
            terms.reference.as_deref().map(report::keep_reference),
            lacks_reference.then(|| report::ASK_FOR_REFERENCE.to_owned()),
            ledger.promise.map(|_| report::check_promise()),
            (outcome == Outcome::NotAgreed).then(|| report::KEEP_LOOKING.to_owned()),
        ];
        let follow_up_sms = is_agreed.then(|| {
            report::follow_up(
                terms.contact.as_deref(),
                closing.user_name.as_deref(),
                &all,
                terms.reference.as_deref(),
            )
        });
        Summary {
            outcome,
            agreed: report::outcome(outcome, &all, !self.turns.is_empty()),
            terms,
            evidence,
            open_questions: open_questions.collect(),
            action_items: action_items.into_iter().flatten().collect(),
            follow_up_sms,
            gaps: closing.gaps,
            duration_s: closing.duration_s,
            end_reason: closing.end_reason,
        }
    }

    /// A deal may have been struck in a gap, so with one only a plain refusal rules it out.
    fn outcome(&self, has_gaps: bool) -> Outcome {
        let ledger = &self.state.ledger;
        let said_goodbye = [&ledger.your_last, &ledger.their_last]
            .into_iter()
            .flatten()
            .any(|last| last.cues.any(&[Cue::Farewell, Cue::Defer]));
        // A call to ask a question has not failed for ending without a deal.
        let aims = &self.goal.aims;
        let sought_deal = aims.sets_terms() || aims.purpose != Purpose::Other;
        match ledger.deal.stage {
            _ if ledger.deal.is_made() => Outcome::Agreed,
            Stage::Disputed => Outcome::Partial,
            Stage::Refused | Stage::Withdrawn => Outcome::NotAgreed,
            Stage::Open | Stage::Offered { .. } | Stage::Corrected
                if !has_gaps && (said_goodbye && sought_deal || self.turns.is_empty()) =>
            {
                Outcome::NotAgreed
            }
            _ => Outcome::Unclear,
        }
    }

    fn standing_terms(&self) -> Table {
        let ledger = &self.state.ledger;
        if ledger.deal.is_made() || ledger.deal.stage == Stage::Disputed {
            return ledger.deal.terms.clone();
        }
        let offers = ledger.theirs.iter().filter(|(_, offer)| !ledger.is_refused(&offer.value));
        offers
            .map(|(kind, offer)| {
                (kind.clone(), Entry { value: offer.value.clone(), turn: offer.turn })
            })
            .collect()
    }

    fn sourced_terms(&self, table: &Table) -> (Terms, BTreeMap<String, Evidence>) {
        let ledger = &self.state.ledger;
        let mut terms = Terms::default();
        let mut sources = Vec::new();
        for Entry { value, turn } in table.values().chain(&ledger.reference) {
            let name = match value {
                Value::Amount(money) => {
                    terms.amount = Some(money.units());
                    terms.currency = money.currency.map(|currency| currency.code().to_owned());
                    "amount"
                }
                Value::Day(day) => {
                    terms.date =
                        Some(day.date.map_or_else(|| day.spoken.clone(), |date| date.to_string()));
                    "date"
                }
                // A window such as "8 to 12" is kept by its start; "the morning" is no time.
                Value::Time(clock) if clock.from == clock.to || !show::is_part_of_day(*clock) => {
                    terms.time = Some(format!("{:02}:{:02}", clock.from / 60, clock.from % 60));
                    "time"
                }
                Value::Count(count, Unit::People) => {
                    terms.party_size = Some(*count);
                    "party_size"
                }
                Value::Code(code) => {
                    terms.reference = Some(code.clone());
                    "reference"
                }
                Value::Time(_) | Value::Count(..) | Value::Percent(_) | Value::Unread(_) => {
                    continue;
                }
            };
            sources.push((name, *turn));
        }
        if let Some((name, turn)) = &ledger.contact {
            terms.contact = Some(name.clone());
            sources.push(("contact", *turn));
        }
        let evidence = sources.into_iter().map(|(name, index)| {
            let turn = &self.turns[index];
            (
                name.to_owned(),
                Evidence {
                    quote: clip(&turn.text, MAX_QUOTE_CHARS),
                    speaker: turn.speaker,
                    t: turn.t,
                },
            )
        });
        (terms, evidence.collect())
    }
}
