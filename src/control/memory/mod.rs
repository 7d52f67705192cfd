//! What is remembered between calls: contacts, saved facts, commitments and corrections.
//!
//! It all lives in the store, so it needs no gateway.

mod address_book;
pub mod commands;
pub mod compare;
pub mod contacts;
pub mod correct;
pub mod facts;
pub mod reread;
mod reword;
pub mod todo;

use std::sync::Arc;

use anyhow::Result;
use ghost_policy::{Action as Right, Role};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, Reply};
use crate::calls::{CallLog, Registry};
use crate::config::Config;
use crate::providers::hermes::ModelQueue;
use crate::store::{Reminder, Store};

/// An address book with photographs in it.
pub const MAX_IMPORT_BYTES: usize = 32 * 1024 * 1024;

pub enum MemoryRequest {
    Read(Lookup),
    Act(Change),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Lookup {
    /// List contacts
    Contacts {
        /// Part of a name or a number.
        search: Option<String>,
    },
    /// One contact, with their facts, calls and open commitments
    Contact { name: String },
    /// List saved facts
    Facts {
        /// Only those that a call to this contact would be given.
        contact: Option<String>,
    },
    /// Open commitments, by due date
    Todo,
    /// Open commitments that have a date, as a calendar with alarms
    Calendar,
    /// Several calls side by side
    Compare {
        /// Ids, with commas between. By default the latest three that have a summary.
        calls: Option<String>,
    },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Change {
    /// Save a contact, in place of any with that name
    SaveContact {
        name: String,
        /// Without one, a contact keeps the number that it has.
        number: Option<String>,
        email: Option<String>,
        /// Add the number to the allowlist too.
        #[serde(default)]
        allow: bool,
    },
    /// Remove a contact and their facts
    RemoveContact { name: String },
    /// Save the contacts in a vCard or CSV file
    ImportContacts { text: String },
    /// Save a fact, for everyone or for one contact
    SaveFact { label: String, value: String, contact: Option<String> },
    /// Remove a saved fact
    RemoveFact { label: String, contact: Option<String> },
    /// Mark a commitment as done, or as open again
    Done {
        id: i64,
        #[serde(default)]
        undo: bool,
    },
    /// The commitments that have fallen due since the home page last asked
    Raise,
    /// Have the language model read a stored call again
    Reread {
        /// By default the latest.
        call: Option<String>,
    },
    /// Mend a call's outcome, a term or a commitment
    Correct {
        /// By default the latest.
        call: Option<String>,
        /// `outcome`, a term's name, or `commitment N`, `due N` or `who N`.
        what: String,
        /// `none` takes it away.
        value: String,
    },
}

pub struct Memory<'a> {
    pub config: &'a Config,
    pub store: &'a Store,
}

/// [`Memory`] in a running gateway, whose settings may change and whose calls may be just ending.
pub struct MemoryService {
    pub config: Arc<Config>,
    pub store: Store,
    pub registry: Arc<Registry>,
    pub model_queue: Arc<ModelQueue>,
}

impl MemoryService {
    pub async fn answer(&self, role: Role, request: MemoryRequest) -> Result<Reply> {
        for (call, _) in self.registry.all() {
            CallLog::of(call).await_summary().await;
        }
        let (config, store) = (&self.config.current()?, &self.store);
        let MemoryRequest::Act(Change::Reread { call }) = request else {
            return Memory { config, store }.answer(role, request).await;
        };
        role.may(Right::Remember)?;
        let read = reread::reread(config, store, Some(&self.model_queue), call.as_deref()).await?;
        // The copy in memory has only the first summary.
        self.registry.evict(|row| row.id == read.session_id);
        Ok(Reply::of(&read))
    }

    /// What to add to an answer in a chat. A failing store has nothing to add.
    pub async fn due_in_chat(&self) -> Option<String> {
        let memory = Memory { config: &self.config, store: &self.store };
        Some(memory.raise(Reminder::Chat).await.ok()?.words()).filter(|words| !words.is_empty())
    }
}

impl Memory<'_> {
    pub async fn answer(&self, role: Role, request: MemoryRequest) -> Result<Reply> {
        role.may(Right::Remember)?;
        match request {
            MemoryRequest::Read(lookup) => self.look_up(lookup).await,
            MemoryRequest::Act(change) => self.change(change).await,
        }
    }

    async fn look_up(&self, lookup: Lookup) -> Result<Reply> {
        Ok(match lookup {
            Lookup::Contacts { search } => Reply::of(&self.contacts(search.as_deref()).await?),
            Lookup::Contact { name } => Reply::of(&self.timeline(&name).await?),
            Lookup::Facts { contact } => Reply::of(&self.facts(contact.as_deref()).await?),
            Lookup::Todo => Reply::of(&self.todo().await?),
            Lookup::Calendar => Reply::of(&self.calendar().await?),
            Lookup::Compare { calls } => Reply::of(&self.compare(calls.as_deref()).await?),
        })
    }

    async fn change(&self, change: Change) -> Result<Reply> {
        Ok(match change {
            Change::SaveContact { name, number, email, allow } => Reply::of(
                &self.save_contact(&name, number.as_deref(), email.as_deref(), allow).await?,
            ),
            Change::RemoveContact { name } => self.remove_contact(&name).await?,
            Change::ImportContacts { text } => Reply::of(&self.import(text).await?),
            Change::SaveFact { label, value, contact } => {
                self.save_fact(&label, &value, contact.as_deref()).await?
            }
            Change::RemoveFact { label, contact } => {
                self.remove_fact(&label, contact.as_deref()).await?
            }
            Change::Done { id, undo } => self.mark_done(id, !undo).await?,
            Change::Reread { call } => {
                Reply::of(&reread::reread(self.config, self.store, None, call.as_deref()).await?)
            }
            Change::Raise => Reply::of(&self.raise(Reminder::Home).await?),
            Change::Correct { call, what, value } => {
                Reply::of(&self.correct(call.as_deref(), &what, value).await?)
            }
        })
    }

    /// In the user's zone: the setting, else that of their latest call.
    async fn today(&self) -> Result<Date> {
        let zone = match self.config.time_zone.clone() {
            None => self.store.latest().await?.and_then(|call| call.zone),
            set => set,
        };
        Ok(Timestamp::now().to_zoned_datetime(zone.unwrap_or_else(TimeZone::system)).date())
    }
}

/// On one line, with single spaces.
fn tidy(text: &str) -> String {
    crate::text::inert(text).split_whitespace().collect::<Vec<_>>().join(" ")
}
