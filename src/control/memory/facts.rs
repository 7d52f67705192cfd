//! Saved facts. They are given only to calls that the user starts, so no hint offers one to a
//! caller, who may be anyone.

use anyhow::{Result, ensure};
use ghost_copilot::Facts;
use ghost_policy::{is_secret_label, redact_typed};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Memory, tidy};
use crate::control::{Answer, Reply, wording};
use crate::store::{SavedFact, Store, fold};

/// For everyone, and again for each contact. Together they leave a call room for as many of its own.
const MAX_SAVED: usize = 50;
const MAX_FACTS_IN_A_CALL: usize = 4 * MAX_SAVED;

#[derive(Serialize, JsonSchema)]
pub struct SavedFacts {
    facts: Vec<SavedFact>,
}

impl Memory<'_> {
    pub(super) async fn facts(&self, contact: Option<&str>) -> Result<SavedFacts> {
        let all = self.store.facts().await?;
        let facts = match self.name_of(contact).await? {
            Some(name) => for_contact(all, Some(&name)),
            None => all,
        };
        Ok(SavedFacts { facts })
    }

    pub(super) async fn save_fact(
        &self,
        label: &str,
        value: &str,
        contact: Option<&str>,
    ) -> Result<Reply> {
        let (label, value, contact) = (tidy(label), tidy(value), self.name_of(contact).await?);
        let is_label = label.starts_with(char::is_alphanumeric) && !label.contains([':', '=']);
        ensure!(is_label && !value.is_empty(), "Write the fact as 'label: value'.");
        let fact = SavedFact { label, value, contact };
        Facts::parse(&line(&fact))?;
        ensure!(
            !is_secret_label(&fact.label) && redact_typed(&line(&fact)).text == line(&fact),
            "Ghost does not save passwords, codes, or card, bank or identity numbers. Give one to a \
             single call with `note`, which keeps it in memory alone."
        );
        let mut others = self.store.facts().await?;
        others.retain(|it| it.contact == fact.contact && fold(&it.label) != fold(&fact.label));
        ensure!(others.len() < MAX_SAVED, "Ghost keeps {MAX_SAVED} such facts. Remove one first.");
        let whom = fact.contact.as_deref().unwrap_or("every call that you make");
        let saved = format!("Saved {} for {whom}.", fact.label);
        self.store.save_fact(fact).await?;
        Ok(Reply::said(saved))
    }

    pub(super) async fn remove_fact(&self, label: &str, contact: Option<&str>) -> Result<Reply> {
        let contact = self.name_of(contact).await?;
        ensure!(
            self.store.remove_fact(label, contact.as_deref()).await?,
            "There is no such fact. `ghost fact` lists them; one for a contact needs --contact."
        );
        self.store.scrub().await?;
        Ok(Reply::said("Removed. Past calls keep the facts that they were given."))
    }

    async fn name_of(&self, contact: Option<&str>) -> Result<Option<String>> {
        match contact.filter(|name| !name.trim().is_empty()) {
            Some(name) => Ok(Some(self.contact(name).await?.name)),
            None => Ok(None),
        }
    }
}

/// The saved facts for a call to `contact`, but for those that `typed` has a label for.
pub async fn for_call(store: &Store, contact: Option<&str>, typed: &str) -> Result<Vec<SavedFact>> {
    let (mut facts, typed) = (for_contact(store.facts().await?, contact), Facts::parse(typed)?.0);
    facts.retain(|fact| typed.iter().all(|it| fold(&it.label) != fold(&fact.label)));
    facts.truncate(MAX_FACTS_IN_A_CALL.saturating_sub(typed.len()));
    Ok(facts)
}

/// A contact's own, and those for everyone that they do not override.
fn for_contact(mut facts: Vec<SavedFact>, name: Option<&str>) -> Vec<SavedFact> {
    facts.retain(|fact| fact.contact.is_none() || fact.contact.as_deref() == name);
    let own = facts.iter().filter(|fact| fact.contact.is_some());
    let own: Vec<_> = own.map(|fact| fold(&fact.label)).collect();
    facts.retain(|fact| fact.contact.is_some() || !own.contains(&fold(&fact.label)));
    facts
}

/// As a facts file would have it.
pub fn line(fact: &SavedFact) -> String {
    format!("{}: {}", fact.label, fact.value)
}

impl Answer for SavedFacts {
    fn words(&self) -> String {
        let lines = self.facts.iter().map(|fact| match &fact.contact {
            Some(name) => format!("{} · for {name}", line(fact)),
            None => line(fact),
        });
        wording::lines(lines, "No fact is saved. `ghost fact add 'label: value'` saves one.")
    }
}
