//! Several calls' figures and answers, side by side.

use anyhow::{Context, Result, ensure};
use console::{Alignment, measure_text_width, pad_str};
use ghost_copilot::call::{Side, View};
use ghost_copilot::{FigureStatus, ItemKind, ItemStatus, Per, Summary};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Memory, reword, tidy};
use crate::calls::{CallLog, no_call};
use crate::control::{Answer, wording};
use crate::store::{CallId, CallRow, fold};

const DEFAULT_CALLS: usize = 3;
const MAX_CALLS: usize = 6;
/// How far back the default looks, past calls that nobody answered.
const RECENT_CALLS: usize = 20;
/// Three calls and their labels fit a terminal of 100 columns.
const COLUMN_WIDTH: usize = 23;
const TERMS: [&str; 7] =
    ["outcome", "amount", "date", "time", "party_size", "reference", "contact"];

#[derive(Serialize, JsonSchema)]
pub struct Comparison {
    calls: Vec<Compared>,
    rows: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
struct Compared {
    session_id: CallId,
    with: Option<String>,
    #[schemars(with = "String", extend("format" = "date-time"))]
    started_at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    label: String,
    /// One for each call; null where it was not said.
    cells: Vec<Option<String>>,
}

impl Memory<'_> {
    pub(super) async fn compare(&self, ids: Option<&str>) -> Result<Comparison> {
        let ids = ids.unwrap_or_default().split([',', ' ']).filter(|id| !id.is_empty());
        let ids: Vec<CallId> = ids.map(str::parse).collect::<Result<_, _>>()?;
        ensure!(ids.len() <= MAX_CALLS, "Compare {MAX_CALLS} calls at most.");
        let calls = if ids.is_empty() { self.recent().await? } else { self.named(&ids).await? };
        ensure!(calls.len() >= 2, "It takes two calls to compare. `ghost history` lists them.");
        let mut comparison = Comparison { calls: Vec::new(), rows: Vec::new() };
        let (count, mut terms) = (calls.len(), Vec::new());
        for (column, (row, view)) in calls.into_iter().enumerate() {
            let summary =
                view.summary.with_context(|| format!("Call {} has no summary yet.", row.id))?;
            let contact = match &row.party {
                Some(number) => self.store.contact_at(number).await?,
                None => None,
            };
            for name in TERMS {
                let value = reword::value(&summary, name).map(|value| match name {
                    "outcome" => value.replace('_', " "),
                    _ => value,
                });
                put(&mut terms, &name.replace('_', " "), value, column, count);
            }
            for (label, value) in details(&summary) {
                put(&mut comparison.rows, &label, Some(value), column, count);
            }
            let with = contact.map(|it| it.name).or(view.opening.callee_label);
            comparison.calls.push(Compared {
                session_id: row.id,
                with,
                started_at: row.started_at,
            });
        }
        terms.retain(|row| row.cells.iter().any(Option::is_some));
        comparison.rows.splice(..0, terms);
        Ok(comparison)
    }

    /// Oldest first.
    async fn recent(&self) -> Result<Vec<(CallRow, View)>> {
        let found = self.store.search("", RECENT_CALLS).await?.into_iter();
        let is_telling =
            |view: &View| view.summary.is_some() && (view.connected || !view.turns.is_empty());
        let telling = found.filter_map(|(row, view)| Some((row, view.filter(is_telling)?)));
        let mut calls: Vec<_> = telling.take(DEFAULT_CALLS).collect();
        calls.reverse();
        Ok(calls)
    }

    async fn named(&self, ids: &[CallId]) -> Result<Vec<(CallRow, View)>> {
        let mut calls = Vec::new();
        for id in ids {
            let call =
                CallLog::stored(self.store, Some(id)).await?.ok_or_else(|| no_call(Some(id)))?;
            let (view, _) = call.corrected(self.store).await?;
            calls.push((call.row, view));
        }
        Ok(calls)
    }
}

/// Each figure by what it is for, then each item of the agenda, then promises and cautions.
fn details(summary: &Summary) -> impl Iterator<Item = (String, String)> {
    let figures = summary.figures.iter().map(|figure| {
        let mut text = wording::sum(figure.amount, figure.currency.as_deref());
        text.extend(figure.per.and_then(unit).map(|unit| format!(" per {unit}")));
        if figure.status != FigureStatus::Mentioned {
            text += &format!(" ({})", wording::figure_status(figure.status));
        }
        (figure.label.clone(), text)
    });
    let items = summary.agenda.iter().map(move |item| {
        let answer = item.quote.as_ref().filter(|_| item.kind == ItemKind::Ask);
        let text = match (answer, item.kind, item.status) {
            (Some(quote), ..) => format!("“{quote}”"),
            (None, ItemKind::Ask, ItemStatus::Open) => "not answered".to_owned(),
            (None, _, ItemStatus::Open) => "open".to_owned(),
            (None, _, ItemStatus::Met) => "met".to_owned(),
            (None, _, ItemStatus::Refused) => "refused".to_owned(),
            (None, _, ItemStatus::Broken) => "broken".to_owned(),
        };
        (item.text.clone(), text)
    });
    let promises = summary.commitments.iter().map(|it| {
        let label = if it.who == Side::You { "you are to" } else { "they promised" };
        (label.to_owned(), it.text.clone())
    });
    let cautions = summary.cautions.iter().map(|caution| ("caution".to_owned(), caution.clone()));
    figures.chain(items).chain(promises).chain(cautions)
}

fn unit(per: Per) -> Option<&'static str> {
    Some(match per {
        Per::Hour => "hour",
        Per::Day => "day",
        Per::Night => "night",
        Per::Week => "week",
        Per::Month => "month",
        Per::Year => "year",
        Per::Person => "person",
        Per::Total => return None,
    })
}

/// Adds to the row with this label, which it makes if need be.
fn put(rows: &mut Vec<Row>, label: &str, value: Option<String>, column: usize, columns: usize) {
    let at = rows.iter().position(|row| fold(&row.label) == fold(label)).unwrap_or_else(|| {
        rows.push(Row { label: label.to_owned(), cells: vec![None; columns] });
        rows.len() - 1
    });
    let cell = &mut rows[at].cells[column];
    *cell = cell.take().into_iter().chain(value).reduce(|all, next| format!("{all}; {next}"));
}

impl Answer for Comparison {
    fn words(&self) -> String {
        let heading =
            |it: &Compared| format!("{} {}", it.with.as_deref().unwrap_or_default(), it.session_id);
        let head = std::iter::once(String::new()).chain(self.calls.iter().map(heading)).collect();
        let body = self.rows.iter().map(|row| {
            let cells = row.cells.iter().map(|cell| cell.clone().unwrap_or_else(|| "-".to_owned()));
            std::iter::once(row.label.clone()).chain(cells).collect()
        });
        std::iter::once(head).chain(body).flat_map(lay_out).collect::<Vec<_>>().join("\n")
    }
}

/// One row of the table, on as many lines as its longest cell needs.
fn lay_out(cells: Vec<String>) -> Vec<String> {
    let cells: Vec<_> = cells.iter().map(|cell| wrap(&tidy(cell))).collect();
    let line = |at: usize| {
        let pieces = cells.iter().map(|lines| lines.get(at).map_or("", String::as_str));
        let padded: Vec<_> =
            pieces.map(|it| pad_str(it, COLUMN_WIDTH, Alignment::Left, None)).collect();
        padded.join("  ").trim_end().to_owned()
    };
    (0..cells.iter().map(Vec::len).max().unwrap_or_default()).map(line).collect()
}

fn wrap(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if measure_text_width(line) + measure_text_width(word) < COLUMN_WIDTH => {
                *line += &format!(" {word}");
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
