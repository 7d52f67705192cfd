//! Contacts, and each one's timeline.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use ghost_policy::{Allowlist, Number, Region};
use schemars::JsonSchema;
use serde::Serialize;

use super::address_book::{self, Entry};
use super::todo::OpenCommitment;
use super::{Memory, facts, tidy};
use crate::calls::CallLog;
use crate::config::{self, NAMES, Origin, catalogue};
use crate::control::history::PastCall;
use crate::control::{Answer, Reply, Verdict, wording};
use crate::store::{Contact, SavedFact};

/// A contact's name becomes a call's label.
const MAX_NAME_CHARS: usize = 80;
/// As RFC 5321 has it.
const MAX_EMAIL_BYTES: usize = 254;
const MAX_IMPORTED: usize = 20_000;
/// Enough to see what is wrong with a file.
const SKIPS_SHOWN: usize = 10;

#[derive(Serialize, JsonSchema)]
pub struct ContactDetails {
    name: String,
    /// Masked.
    number: String,
    email: Option<String>,
    /// Whether the allowlist lets it be dialled.
    allowed: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Contacts {
    contacts: Vec<ContactDetails>,
}

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    contact: ContactDetails,
    /// The number that this name had before, masked.
    replaced: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Timeline {
    contact: ContactDetails,
    /// Those saved for this contact alone.
    facts: Vec<SavedFact>,
    /// The latest 20, newest first.
    calls: Vec<PastCall>,
    commitments: Vec<OpenCommitment>,
}

#[derive(Serialize, JsonSchema)]
pub struct Imported {
    imported: usize,
    /// Each entry that was left out, and why.
    skipped: Vec<String>,
}

impl Memory<'_> {
    pub(super) async fn contacts(&self, search: Option<&str>) -> Result<Contacts> {
        let found = self.store.contacts(search.unwrap_or_default()).await?;
        Ok(Contacts { contacts: found.into_iter().map(|it| self.card(it)).collect() })
    }

    pub async fn contact(&self, name: &str) -> Result<Contact> {
        let found = self.store.contact(name).await?;
        found.context("There is no contact of that name. `ghost contact` lists them.")
    }

    pub(super) async fn timeline(&self, name: &str) -> Result<Timeline> {
        let contact = self.contact(name).await?;
        let (number, today) = (Number::parse(&contact.number, None)?, self.today().await?);
        let mut facts = self.store.facts().await?;
        facts.retain(|fact| fact.contact.as_ref() == Some(&contact.name));
        let mut calls = Vec::new();
        for row in self.store.calls_with(&number).await? {
            let view = match CallLog::stored(self.store, Some(&row.id)).await {
                Ok(Some(call)) => call.corrected(self.store).await.ok().map(|(view, _)| view),
                _ => None,
            };
            calls.push(PastCall::new(row, view.as_ref()));
        }
        let open = self.store.open_commitments_with(&number).await?;
        let commitments = open.into_iter().map(|it| OpenCommitment::new(it, today)).collect();
        Ok(Timeline { contact: self.card(contact), facts, calls, commitments })
    }

    pub(super) async fn save_contact(
        &self,
        name: &str,
        number: Option<&str>,
        email: Option<&str>,
        allow: bool,
    ) -> Result<Saved> {
        let number = match number {
            Some(typed) => Number::parse(typed, self.config.region)?,
            None => Number::parse(&self.contact(name).await?.number, None)?,
        };
        // An empty one takes the saved address away.
        let email = email.map(str::trim);
        ensure!(
            email.is_none_or(|it| it.is_empty() || is_email(it)),
            "That is no email address. Write it as name@host."
        );
        let (name, email) = (checked_name(name)?, email.map(str::to_owned));
        let contact = Contact { name, number: number.e164().to_owned(), email };
        let earlier = self.store.contact(&contact.name).await?;
        let replaced =
            earlier.filter(|it| it.number != contact.number).map(|it| self.card(it).number);
        if allow {
            self.allow(&number)?;
        }
        self.store.save_contacts(vec![contact.clone()]).await?;
        let card = self.card(self.contact(&contact.name).await?);
        Ok(Saved { contact: ContactDetails { allowed: allow || card.allowed, ..card }, replaced })
    }

    pub(super) async fn remove_contact(&self, name: &str) -> Result<Reply> {
        let name = self.contact(name).await?.name;
        self.store.remove_contact(&name).await?;
        self.store.scrub().await?;
        Ok(Reply::said(format!("Removed {name}. Its calls, and the allowlist, are as they were.")))
    }

    /// A name that is taken by another number is skipped, so that no import redirects a contact.
    pub(super) async fn import(&self, text: String) -> Result<Imported> {
        let (region, known) = (self.config.region, self.store.contacts("").await?);
        let (contacts, skipped) = tokio::task::spawn_blocking(move || {
            let entries = address_book::read(&text)?;
            ensure!(
                entries.len() <= MAX_IMPORTED,
                "Import {MAX_IMPORTED} contacts at most at once."
            );
            Ok(sort_out(entries, known, region))
        })
        .await??;
        let imported = contacts.len();
        self.store.save_contacts(contacts).await?;
        Ok(Imported { imported, skipped })
    }

    fn allow(&self, number: &Number) -> Result<()> {
        let Some(listed) = self.config.allowlist.numbers().filter(|it| !it.contains(number)) else {
            return Ok(());
        };
        if let Some(Origin::Variable(variable)) = self.config.values.origin(NAMES.allowlist) {
            bail!(
                "{variable} is set in the environment, so add the number there. Nothing was saved."
            );
        }
        let list: Vec<_> = listed.iter().chain([number]).map(Number::e164).collect();
        let setting = catalogue::find(NAMES.allowlist).map_err(anyhow::Error::msg)?;
        let list = setting.normalise(&list.join(",")).map_err(anyhow::Error::msg)?;
        config::save(&self.config.home, &[(setting, list)])
    }

    fn card(&self, contact: Contact) -> ContactDetails {
        ContactDetails::new(contact, &self.config.allowlist)
    }
}

impl ContactDetails {
    fn new(Contact { name, number, email }: Contact, allowlist: &Allowlist) -> Self {
        let number = Number::parse(&number, None).ok();
        let allowed = number.as_ref().is_some_and(|number| allowlist.allows(number));
        let number = number.map_or_else(|| "no longer valid".to_owned(), |it| it.to_string());
        Self { name, number, email, allowed }
    }

    fn in_words(&self) -> String {
        let email = self.email.iter().map(|email| format!(" · {email}")).collect::<String>();
        let barred = if self.allowed { "" } else { " · not on the allowlist" };
        format!("{} · {}{email}{barred}", self.name, self.number)
    }
}

/// The contacts to save, and why each of the rest is not.
fn sort_out(
    entries: Vec<Entry>,
    known: Vec<Contact>,
    region: Option<Region>,
) -> (Vec<Contact>, Vec<String>) {
    let mut numbers: BTreeMap<_, _> = known.into_iter().map(|it| (it.key(), it.number)).collect();
    let (mut contacts, mut skipped) = (BTreeMap::new(), Vec::new());
    for entry in entries {
        let contact = contact_of(&entry, region).and_then(|contact| {
            let number = numbers.entry(contact.key()).or_insert_with(|| contact.number.clone());
            ensure!(*number == contact.number, "That name is saved with another number.");
            Ok(contact)
        });
        match contact {
            Ok(contact) => drop(contacts.insert(contact.key(), contact)),
            Err(why) => {
                let name: String = tidy(&entry.name).chars().take(MAX_NAME_CHARS).collect();
                skipped
                    .push(tidy(&format!("Line {} {name}: {why}", entry.line)).replace(" :", ":"));
            }
        }
    }
    (contacts.into_values().collect(), skipped)
}

/// With the first of its numbers that can be dialled.
fn contact_of(entry: &Entry, region: Option<Region>) -> Result<Contact> {
    let name = checked_name(&entry.name)?;
    let mut numbers = entry.numbers.iter().map(|typed| Number::parse(typed, region));
    let first = numbers.next().context("It has no phone number.")?;
    let number = first.or_else(|barred| numbers.find_map(Result::ok).ok_or(barred))?;
    let email = entry.email.clone().filter(|email| is_email(email));
    Ok(Contact { name, number: number.e164().to_owned(), email })
}

fn checked_name(typed: &str) -> Result<String> {
    let name = tidy(typed);
    ensure!(name.contains(char::is_alphabetic), "A contact needs a name with a letter in it.");
    ensure!(name.chars().count() <= MAX_NAME_CHARS, "Keep a name to {MAX_NAME_CHARS} characters.");
    ensure!(!name.eq_ignore_ascii_case("room"), "`room` starts a room call. Choose another name.");
    Ok(name)
}

fn is_email(text: &str) -> bool {
    let has_both =
        text.split_once('@').is_some_and(|(name, host)| !name.is_empty() && !host.is_empty());
    has_both && text.len() <= MAX_EMAIL_BYTES && !text.contains(' ') && tidy(text) == text
}

impl Answer for Contacts {
    fn words(&self) -> String {
        let none =
            "No contact is saved, or none matches. `ghost contact add NAME NUMBER` saves one.";
        wording::lines(self.contacts.iter().map(ContactDetails::in_words), none)
    }
}

impl Answer for Saved {
    fn words(&self) -> String {
        let ContactDetails { name, number, allowed, .. } = &self.contact;
        let barred = " It cannot be dialled until you allow it: save it again with --allow.";
        let was = self.replaced.iter().map(|old| format!(" It was {old}.")).collect::<String>();
        format!("Saved {name}, {number}.{was}{}", if *allowed { "" } else { barred })
    }
}

impl Answer for Timeline {
    fn words(&self) -> String {
        let mut out = vec![self.contact.in_words()];
        out.extend(self.facts.iter().map(|fact| format!("Fact: {}", facts::line(fact))));
        out.extend(self.commitments.iter().map(|open| format!("Open: {}", open.in_words())));
        out.push(wording::lines(self.calls.iter().map(PastCall::in_words), "No calls yet."));
        out.join("\n")
    }
}

impl Answer for Imported {
    fn words(&self) -> String {
        let plural = if self.imported == 1 { "" } else { "s" };
        let mut out = vec![format!("Imported {} contact{plural}.", self.imported)];
        out.extend(self.skipped.iter().take(SKIPS_SHOWN).map(|why| format!("Skipped. {why}")));
        let more = self.skipped.len().saturating_sub(SKIPS_SHOWN);
        out.extend((more > 0).then(|| format!("And {more} more, which --json lists.")));
        out.join("\n")
    }

    fn verdict(&self) -> Verdict {
        if self.imported == 0 { Verdict::Refused } else { Verdict::Done }
    }
}
