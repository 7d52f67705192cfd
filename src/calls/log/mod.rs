//! A call to be read, whether it is live or only stored.

mod recall;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ghost_copilot::call::{Event, Input, NoticeKind, Record, View};
use ghost_policy::Number;

pub use self::recall::last_time;
use super::journal::{Failure, Journal};
use super::{CallHandle, has_summary};
use crate::store::{CallId, CallRow, Correction, NoSuchCall, Store};

/// A little longer than a call waits for its last words and for the model.
const SUMMARY_PATIENCE: Duration = Duration::from_secs(34);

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

    /// The call with its summary as the user has corrected it, and those corrections.
    pub async fn corrected(&self, store: &Store) -> Result<(View, Vec<Correction>)> {
        let mut view = self.view()?;
        store.name_callee(&self.row, &mut view.opening).await;
        let corrected = match store.corrected(&self.row.id).await {
            // A call that could not be stored cannot have been corrected.
            Err(_) if self.journal.failure().is_some() => None,
            other => other?,
        };
        let Some(corrected) = corrected else { return Ok((view, Vec::new())) };
        view.summary = Some(corrected.summary);
        Ok((view, corrected.corrections))
    }

    /// What a call with `party` would open with.
    pub async fn last_time(store: &Store, party: &Number) -> Result<Option<String>> {
        last_time(store, party).await
    }

    /// What to tell the user if the store lacks some of the call.
    pub fn unsaved(&self) -> Option<&'static str> {
        let lost = "Some of this call's words were lost, because they could not be saved.";
        self.journal.failure().map(not_saved).or((!self.row.is_whole).then_some(lost))
    }

    /// Tells a live call whenever the store begins or ceases to fail, until its log closes.
    pub async fn report_saving(self) {
        let (Some(handle), mut known) = (self.live, None) else { return };
        while let Some(failure) = self.journal.failure_after(known).await {
            let (kind, text) = match failure {
                Some(failure) => (NoticeKind::NotSaved, not_saved(failure)),
                None => (NoticeKind::Saved, "This call is being saved again, with nothing lost."),
            };
            handle.tell(Input::Notice { kind, text: text.to_owned() }).await;
            known = failure;
        }
    }

    /// A call that has just ended is still writing down its last words.
    pub async fn await_summary(&self) {
        let is_ending = |record: &Record| matches!(record.event, Event::Ended(_));
        if self.journal.read(|log| log.iter().rev().any(is_ending)) {
            self.journal.wait_for(SUMMARY_PATIENCE, has_summary).await;
        }
    }
}

fn not_saved(failure: Failure) -> &'static str {
    match failure {
        Failure::DiskFull => {
            "This call is not being saved: the disk is full. Free some space before Ghost stops, \
             and nothing is lost."
        }
        Failure::Other => {
            "This call is not being saved: Ghost cannot write to its database. Check the disk, and \
             that nothing locks it."
        }
    }
}

pub fn no_call(id: Option<&CallId>) -> anyhow::Error {
    match id {
        Some(_) => NoSuchCall::Unknown.into(),
        None => NoSuchCall::NoneYet.into(),
    }
}
