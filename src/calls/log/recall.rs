//! What a new call opens with: what was settled and promised last time.

use anyhow::Result;
use ghost_copilot::Outcome;
use ghost_copilot::call::Side;
use ghost_policy::Number;

use super::CallLog;
use crate::store::{CommitmentRow, Store};

/// The line is read at a glance while the phone rings.
const MAX_PROMISES: usize = 3;

/// From the latest call with this number that settled anything, or left a promise that is open.
pub async fn last_time(store: &Store, party: &Number) -> Result<Option<String>> {
    let open = store.open_commitments_with(party).await?;
    for row in store.calls_with(party).await? {
        let Ok(Some(call)) = CallLog::stored(store, Some(&row.id)).await else { continue };
        let view = call.corrected(store).await.ok().map(|(view, _)| view);
        let Some(summary) = view.and_then(|view| view.summary) else { continue };
        let theirs = open.iter().filter(|it| it.call.id == row.id && it.who == Side::Them);
        let promises: Vec<_> = theirs.take(MAX_PROMISES).map(promise).collect();
        let is_settled = matches!(summary.outcome, Outcome::Agreed | Outcome::Partial);
        if !is_settled && promises.is_empty() {
            continue;
        }
        let mark = |term| if summary.doubts(term) { " (unconfirmed)" } else { "" };
        let reference = summary.terms.reference.as_ref();
        let reference = reference.map(|code| format!("Reference {code}{}.", mark("reference")));
        let by = summary.terms.contact.map(|name| format!(", {name}")).unwrap_or_default();
        let mut parts = vec![format!("Last time ({}{by}):", row.local_start().strftime("%-d %b"))];
        parts.extend(is_settled.then_some(summary.agreed));
        if !promises.is_empty() {
            parts.push(format!("They promised: {}.", promises.join("; ")));
        }
        parts.extend(reference);
        return Ok(Some(parts.join(" ")));
    }
    Ok(None)
}

fn promise(commitment: &CommitmentRow) -> String {
    let due = commitment.due.map(|due| due.strftime(" (by %-d %b)").to_string());
    format!("{}{}", commitment.text.trim_end_matches('.'), due.unwrap_or_default())
}
