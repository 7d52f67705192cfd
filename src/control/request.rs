//! Fills in a request to start a call from what is remembered: a contact's number, and saved facts.

use anyhow::{Result, bail};
use ghost_copilot::call::Mode;
use ghost_policy::redact_typed;

use super::agents::chat::unquoted;
use super::memory::facts;
use crate::calls::{Plan, Start};
use crate::config::Config;
use crate::store::{Contact, Store};

/// "The Old Kent Road Dental Practice".
const MAX_NAME_WORDS: usize = 8;

pub struct ResolvedStart {
    pub request: Start,
    pub plan: Plan,
    /// The labels of those that were added.
    pub saved_facts: Vec<String>,
}

impl ResolvedStart {
    /// A failing store keeps nobody from a call that names no contact.
    pub async fn new(store: &Store, config: &Config, request: &Start) -> Result<Self> {
        let mut request = request.clone();
        let mut contact = look_up(store, &mut request).await?;
        if let Some(party) = Plan::new(&request, config)?.party.filter(|_| contact.is_none()) {
            contact = store.contact_at(&party).await.unwrap_or_default();
        }
        let (name, typed) = (contact.map(|it| it.name), request.facts.take().unwrap_or_default());
        let saved = facts::for_call(store, name.as_deref(), &typed).await.unwrap_or_default();
        let lines = Some(typed)
            .filter(|it| !it.is_empty())
            .into_iter()
            .chain(saved.iter().map(facts::line));
        request.facts = Some(lines.collect::<Vec<_>>().join("\n"));
        request.callee_label = request.callee_label.filter(|it| !it.trim().is_empty());
        request.callee_label = request.callee_label.map(|it| redact_typed(&it).text).or(name);
        let plan = Plan::new(&request, config)?;
        Ok(Self { request, plan, saved_facts: saved.into_iter().map(|it| it.label).collect() })
    }
}

/// Puts a contact's number in place of their name.
pub async fn look_up(store: &Store, request: &mut Start) -> Result<Option<Contact>> {
    let Some(name) = request.callee_number.as_ref().filter(|it| it.contains(char::is_alphabetic))
    else {
        return Ok(None);
    };
    match store.contact(name).await? {
        Some(contact) => {
            request.callee_number = Some(contact.number.clone());
            Ok(Some(contact))
        }
        None if name.contains(|c: char| c.is_ascii_digit()) => Ok(None),
        None => {
            bail!("That is no number, and no contact has that name. `ghost contact` lists them.")
        }
    }
}

/// `[room] [CONTACT] GOAL`, as it was typed. A name is whole words, so a goal in quotes is never
/// taken for one.
pub async fn from_words(store: Option<&Store>, words: &[String]) -> Start {
    let is_room = words.first().is_some_and(|word| word.eq_ignore_ascii_case("room"));
    let rest = &words[usize::from(is_room)..];
    for length in (1..rest.len().min(MAX_NAME_WORDS + 1)).rev() {
        let (Some(store), (name, goal)) = (store, rest.split_at(length)) else { break };
        if let Ok(Some(contact)) = store.contact(unquoted(&name.join(" "))).await {
            return Start {
                goal: unquoted(&goal.join(" ")).to_owned(),
                mode: is_room.then_some(Mode::Room),
                callee_number: Some(contact.name),
                ..Start::default()
            };
        }
    }
    Start { goal: words.join(" "), ..Start::default() }
}
