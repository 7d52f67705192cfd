//! A call to be read, whether it is live or only stored.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ghost_copilot::Outcome;
use ghost_copilot::call::{Event, Record, View};
use ghost_policy::Number;

use super::journal::Journal;
use super::{CallHandle, has_summary};
use crate::store::{CallId, CallRow, NoSuchCall, Store};

/// A little longer than a call waits for its last words.
const SUMMARY_PATIENCE: Duration = Duration::from_secs(12);

pub struct CallLog {
    pub row: CallRow,
    pub journal: Journal,
    /// Present while the call is in a gateway's memory.
    pub live: Option<Arc<CallHandle>>,
}

impl CallLog {
    pub fn of(handle: Arc<CallHandle>) -> Self {
        Self { row: handle.row.clone(), journal: handle.journal.clone(), live: Some(handle) }
    }

    pub async fn stored(store: &Store, id: Option<&CallId>) -> Result<Option<Self>> {
        let Some(row) = store.find(id).await? else { return Ok(None) };
        let journal = Journal::closed(store.log(&row.id).await?);
        Ok(Some(Self { row, journal, live: None }))
    }

    pub fn view(&self) -> Result<View> {
        self.journal.read(View::of).ok_or_else(|| NoSuchCall::Unknown.into())
    }

    /// A call that has just ended is still writing down its last words.
    pub async fn await_summary(&self) {
        let is_ending = |record: &Record| matches!(record.event, Event::Ended(_));
        if self.journal.read(|log| log.iter().rev().any(is_ending)) {
            self.journal.wait_for(SUMMARY_PATIENCE, has_summary).await;
        }
    }
}

pub fn no_call(id: Option<&CallId>) -> anyhow::Error {
    match id {
        Some(_) => NoSuchCall::Unknown.into(),
        None => NoSuchCall::NoneYet.into(),
    }
}

/// What the latest call with this number that settled anything came to.
pub async fn last_time(store: &Store, number: &Number) -> Result<Option<String>> {
    for earlier in store.calls_with(number).await? {
        let summary = View::of(&store.log(&earlier.id).await?).and_then(|view| view.summary);
        let settled = |outcome| matches!(outcome, Outcome::Agreed | Outcome::Partial);
        let Some(summary) = summary.filter(|summary| settled(summary.outcome)) else {
            continue;
        };
        let day =
            earlier.started_at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%-d %b");
        let reference = summary.terms.reference.filter(|it| !summary.agreed.contains(it.as_str()));
        let reference = reference.map(|it| format!(" Reference {it}.")).unwrap_or_default();
        return Ok(Some(format!("Last time ({day}): {}{reference}", summary.agreed)));
    }
    Ok(None)
}
