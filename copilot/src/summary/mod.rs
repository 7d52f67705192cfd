//! What came of the call, with the words that show it.
//!
//! Summaries are stored as JSON, so a released field is never changed, and a new one has a default.

mod agenda;
mod compose;
mod doubts;
mod terms;

use std::collections::BTreeMap;

use ghost_language::advice::Outcome;
use ghost_language::agenda::ItemKind;
use ghost_language::english::report;
use ghost_language::reading::{Reader, Speaker};
use ghost_language::value::Per;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::call::Side;
use crate::ledger::{FigureStatus, ItemStatus};

/// What only the caller of [`Advisor::summary`](crate::Advisor::summary) knows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Closing {
    pub duration_s: f64,
    pub end_reason: String,
    pub gaps: Vec<Gap>,
    /// Signs the draft SMS.
    pub user_name: Option<String>,
}

/// A stretch of the call that Ghost did not hear.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub from_s: f64,
    pub to_s: f64,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    pub outcome: Outcome,
    /// The outcome in a sentence.
    pub agreed: String,
    pub terms: Terms,
    /// Where each term was said, by its name in `terms`. When the outcome is in doubt,
    /// `you_said` and `they_said` hold each person's last word on it.
    pub evidence: BTreeMap<String, Evidence>,
    /// The names of the terms that may have been misheard, and that nobody has confirmed.
    #[serde(default)]
    pub doubtful: Vec<String>,
    #[serde(default)]
    pub agenda: Vec<AgendaItem>,
    #[serde(default)]
    pub figures: Vec<Figure>,
    #[serde(default)]
    pub commitments: Vec<Commitment>,
    #[serde(default)]
    pub cautions: Vec<String>,
    pub open_questions: Vec<String>,
    pub action_items: Vec<String>,
    /// A draft for the other party, when there is a deal to confirm.
    pub follow_up_sms: Option<String>,
    pub gaps: Vec<Gap>,
    pub duration_s: f64,
    #[schemars(with = "crate::call::EndReason")]
    pub end_reason: String,
    /// Which reader made it.
    #[serde(default)]
    pub reader: Reader,
}

/// The terms of the deal or, without one, of their last offer. Each was said on the call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub quote: String,
    pub speaker: Speaker,
    pub t: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AgendaItem {
    pub kind: ItemKind,
    pub text: String,
    pub status: ItemStatus,
    /// The turn that settles or answers it.
    pub turn: Option<usize>,
    pub quote: Option<String>,
}

/// A sum of money that was named.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Figure {
    /// What it is for, in up to 40 characters.
    pub label: String,
    pub amount: f64,
    /// ISO 4217.
    pub currency: Option<String>,
    pub per: Option<Per>,
    pub status: FigureStatus,
    /// It may have been misheard.
    #[serde(default)]
    pub doubtful: bool,
    pub turn: usize,
    pub quote: String,
}

/// Something to be done after the call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Commitment {
    pub who: Side,
    pub text: String,
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    pub due: Option<Date>,
    /// Its date may have been misheard.
    #[serde(default)]
    pub doubtful: bool,
    /// Where it was first stated.
    pub turn: usize,
    pub quote: String,
}

impl Summary {
    /// For storage when transcripts are not kept: who said each thing and when, but not the words.
    pub fn without_quotes(mut self) -> Self {
        self.evidence.values_mut().for_each(|evidence| evidence.quote.clear());
        self.agenda.iter_mut().for_each(|item| item.quote = None);
        for figure in &mut self.figures {
            report::UNNAMED_SUM.clone_into(&mut figure.label);
            figure.quote.clear();
        }
        for commitment in &mut self.commitments {
            commitment.text = report::unquoted_commitment(commitment.who == Side::You).to_owned();
            commitment.quote.clear();
        }
        self
    }
}
