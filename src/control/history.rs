//! Past calls, newest first, and those among them that mention something.

use anyhow::{Result, ensure};
use ghost_copilot::Outcome;
use ghost_copilot::call::{EndReason, Mode, State, View};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, wording};
use crate::store::{CallId, CallRow, Store};
use crate::text::inert;

/// A screenful.
const DEFAULT_LIMIT: usize = 20;
/// A few words find a call, and each is one more look-up.
const MAX_SEARCH_CHARS: usize = 500;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Search {
    /// Words that a call must all hold, or part of a phone number.
    pub search: String,
    /// How many to list.
    #[schemars(extend("default" = DEFAULT_LIMIT))]
    pub limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct History {
    calls: Vec<PastCall>,
    more: bool,
    #[serde(skip)]
    searched: bool,
}

/// All that comes from the log is null if the log is damaged.
#[derive(Serialize, JsonSchema)]
pub struct PastCall {
    session_id: CallId,
    #[schemars(with = "String", extend("format" = "date-time"))]
    started_at: Timestamp,
    incoming: bool,
    mode: Option<Mode>,
    state: Option<State>,
    goal: Option<String>,
    callee_label: Option<String>,
    end_reason: Option<EndReason>,
    outcome: Option<Outcome>,
    agreed: Option<String>,
    duration_s: Option<f64>,
    #[serde(skip)]
    local_time: String,
}

pub async fn list(store: &Store, search: &Search) -> Result<History> {
    ensure!(
        search.search.chars().count() <= MAX_SEARCH_CHARS,
        "Search for {MAX_SEARCH_CHARS} characters at most."
    );
    let limit = search.limit.unwrap_or(DEFAULT_LIMIT);
    let found = store.search(&search.search, limit.saturating_add(1)).await?;
    let more = found.len() > limit;
    let mut calls = Vec::new();
    for (row, mut view) in found.into_iter().take(limit) {
        if let Some(view) = &mut view {
            store.name_callee(&row, &mut view.opening).await;
        }
        calls.push(PastCall::new(row, view.as_ref()));
    }
    Ok(History { calls, more, ..History::empty(search) })
}

impl History {
    pub fn empty(search: &Search) -> Self {
        Self { calls: Vec::new(), more: false, searched: !search.search.trim().is_empty() }
    }
}

impl Answer for History {
    fn words(&self) -> String {
        let nothing =
            if self.searched { "No call mentions that." } else { "There has been no call yet." };
        let footer = self.more.then(|| "There are more. --limit lists them.".to_owned());
        wording::lines(self.calls.iter().map(PastCall::in_words).chain(footer), nothing)
    }
}

impl PastCall {
    pub(super) fn new(row: CallRow, view: Option<&View>) -> Self {
        let summary = view.and_then(|view| view.summary.as_ref());
        Self {
            local_time: row.local_time(),
            session_id: row.id,
            started_at: row.started_at,
            incoming: row.incoming,
            mode: view.map(|view| view.opening.mode),
            state: view.map(|view| view.state),
            goal: view.map(|view| view.opening.goal.clone()),
            callee_label: view.and_then(|view| view.opening.callee_label.clone()),
            end_reason: view.and_then(|view| Some(view.ending.as_ref()?.reason)),
            outcome: summary.map(|summary| summary.outcome),
            agreed: summary.map(|summary| summary.agreed.clone()),
            duration_s: summary.map(|summary| summary.duration_s),
        }
    }

    pub(super) fn in_words(&self) -> String {
        let goal = self.goal.as_deref().unwrap_or("(its record is damaged)");
        let whom = self.callee_label.iter().map(|label| format!("{label} · ")).collect::<String>();
        let result = self.agreed.as_deref().unwrap_or("No summary yet.");
        let (id, time) = (&self.session_id, &self.local_time);
        inert(&format!("{id}  {time}  {whom}{goal} → {result}"))
    }
}
