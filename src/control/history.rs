//! Past calls, newest first, and those among them that mention something.

use anyhow::{Result, ensure};
use ghost_copilot::Outcome;
use ghost_copilot::call::{EndReason, Mode, State, View};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{Answer, wording};
use crate::schema;
use crate::store::{CallId, CallRow, Store};
use crate::text::inert;

/// A screenful.
const DEFAULT_LIMIT: usize = 20;
/// A few words find a call, and each is looked for in every one.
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
struct PastCall {
    session_id: CallId,
    #[schemars(with = "schema::Timestamp")]
    started_at: Timestamp,
    incoming: bool,
    #[schemars(with = "Option<schema::Mode>")]
    mode: Option<Mode>,
    #[schemars(with = "Option<schema::State>")]
    state: Option<State>,
    goal: Option<String>,
    callee_label: Option<String>,
    #[schemars(with = "Option<schema::EndReason>")]
    end_reason: Option<EndReason>,
    #[schemars(with = "Option<schema::Outcome>")]
    outcome: Option<Outcome>,
    agreed: Option<String>,
    duration_s: Option<f64>,
}

pub async fn list(store: &Store, search: &Search) -> Result<History> {
    ensure!(
        search.search.chars().count() <= MAX_SEARCH_CHARS,
        "Search for {MAX_SEARCH_CHARS} characters at most."
    );
    let (wanted, mut history) = (fold(&search.search), History::empty(search));
    for row in store.all().await? {
        // One damaged call must not hide the rest, and must be listed so that it can be forgotten.
        let view = store.log(&row.id).await.ok().and_then(|log| View::of(&log));
        if !mentions(&row, view.as_ref(), &wanted) {
            continue;
        }
        if history.calls.len() == search.limit.unwrap_or(DEFAULT_LIMIT) {
            history.more = true;
            break;
        }
        history.calls.push(PastCall::new(row, view.as_ref()));
    }
    Ok(history)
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
    fn new(row: CallRow, view: Option<&View>) -> Self {
        let summary = view.and_then(|view| view.summary.as_ref());
        Self {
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

    fn in_words(&self) -> String {
        let goal = self.goal.as_deref().unwrap_or("(its record is damaged)");
        let whom = self.callee_label.iter().map(|label| format!("{label} · ")).collect::<String>();
        let result = self.agreed.as_deref().unwrap_or("No summary yet.");
        let (id, time) = (&self.session_id, local_time(self.started_at));
        inert(&format!("{id}  {time}  {whom}{goal} → {result}"))
    }
}

pub(super) fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

fn mentions(row: &CallRow, view: Option<&View>, wanted: &str) -> bool {
    let digits: String = wanted.chars().filter(char::is_ascii_digit).collect();
    // A number as it is dialled at home begins with a zero that E.164 lacks.
    let digits = digits.trim_start_matches('0');
    let is_number = digits.len() >= 3 && !wanted.contains(char::is_alphabetic);
    if wanted.trim().is_empty()
        || is_number && row.far_number.as_ref().is_some_and(|number| number.e164().contains(digits))
    {
        return true;
    }
    let mut parts = vec![row.id.to_string(), local_time(row.started_at)];
    if let Some(view) = view {
        parts.push(view.opening.goal.clone());
        parts.extend(view.opening.callee_label.clone());
        parts.extend(view.turns.iter().map(|turn| turn.text.clone()));
        parts.extend(view.summary.iter().flat_map(|summary| {
            let terms = summary.terms.clone();
            [Some(summary.agreed.clone()), terms.date, terms.reference, terms.contact]
                .into_iter()
                .flatten()
        }));
    }
    let text = fold(&parts.join("\n"));
    wanted.split_whitespace().all(|word| text.contains(word))
}

/// Without letter case, accents or curly apostrophes.
fn fold(text: &str) -> String {
    let plain = text.nfkd().filter(|&c| !is_combining_mark(c));
    plain.map(|c| if c == '’' { '\'' } else { c }).flat_map(char::to_lowercase).collect()
}
