//! As much of a call as Hermes may know: the terms, and not the sentences that they came in.

use anyhow::{Context, Result};
use ghost_copilot::call::{Side, View};
use ghost_copilot::{
    AgendaItem, Commitment, Figure, FigureStatus, Gap, ItemKind, ItemStatus, Outcome, Per, Reader,
    Summary, Terms,
};
use jiff::civil::Date;
use serde::Serialize;

use crate::calls::CallLog;
use crate::control::agents::Secrets;
use crate::providers::hermes::Payload;

#[derive(Serialize)]
struct SharedCall {
    with: Option<String>,
    goal: String,
    summary: SharedSummary,
}

#[derive(Serialize)]
struct SharedSummary {
    outcome: Outcome,
    agreed: String,
    terms: Terms,
    doubtful: Vec<String>,
    agenda: Vec<SharedItem>,
    figures: Vec<SharedFigure>,
    commitments: Vec<SharedCommitment>,
    cautions: Vec<String>,
    open_questions: Vec<String>,
    action_items: Vec<String>,
    follow_up_sms: Option<String>,
    gaps: Vec<Gap>,
    duration_s: f64,
    end_reason: String,
    reader: Reader,
}

#[derive(Serialize)]
struct SharedItem {
    kind: ItemKind,
    text: String,
    status: ItemStatus,
}

#[derive(Serialize)]
struct SharedFigure {
    label: String,
    amount: f64,
    currency: Option<String>,
    per: Option<Per>,
    status: FigureStatus,
    doubtful: bool,
}

#[derive(Serialize)]
struct SharedCommitment {
    who: Side,
    text: String,
    due: Option<Date>,
    doubtful: bool,
}

pub fn of(call: &CallLog, view: View, again: bool) -> Result<Payload> {
    let (id, started) = (call.row.id.clone(), call.row.local_start());
    let mut about = serde_json::to_value(SharedCall {
        with: view.opening.callee_label,
        goal: view.opening.goal,
        summary: view.summary.context("The call has no summary yet.")?.into(),
    })?;
    call.journal.read(Secrets::of).withhold_within(&mut about);
    about["started"] = started.strftime("%A %Y-%m-%d %H:%M %:z").to_string().into();
    let repeat = if again { crate::net::random_token() } else { "1".to_owned() };
    Ok(Payload { delivery: format!("ghost-{id}-{repeat}"), id, call: about })
}

impl From<Summary> for SharedSummary {
    fn from(summary: Summary) -> Self {
        let item = |AgendaItem { kind, text, status, .. }| SharedItem { kind, text, status };
        let figure = |Figure { label, amount, currency, per, status, doubtful, .. }| SharedFigure {
            label,
            amount,
            currency,
            per,
            status,
            doubtful,
        };
        let commitment = |Commitment { who, text, due, doubtful, .. }| SharedCommitment {
            who,
            text,
            due,
            doubtful,
        };
        Self {
            outcome: summary.outcome,
            agreed: summary.agreed,
            terms: summary.terms,
            doubtful: summary.doubtful,
            agenda: summary.agenda.into_iter().map(item).collect(),
            figures: summary.figures.into_iter().map(figure).collect(),
            commitments: summary.commitments.into_iter().map(commitment).collect(),
            cautions: summary.cautions,
            open_questions: summary.open_questions,
            action_items: summary.action_items,
            follow_up_sms: summary.follow_up_sms,
            gaps: summary.gaps,
            duration_s: summary.duration_s,
            end_reason: summary.end_reason,
            reader: summary.reader,
        }
    }
}
