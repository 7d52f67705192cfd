//! Names for numbers.

use anyhow::Result;
use ghost_copilot::call::Opening;
use ghost_policy::Number;
use rusqlite::{Params, Row, params};

use super::{CallRow, Store, begin, fold};

#[derive(Clone)]
pub struct Contact {
    pub name: String,
    /// E.164. Policy checks it again when it is dialled.
    pub number: String,
    pub email: Option<String>,
}

impl Store {
    /// Each takes the place of any with its name, keeping that one's facts, and its email address
    /// if it brings none.
    pub async fn save_contacts(&self, contacts: Vec<Contact>) -> Result<()> {
        self.run(move |connection| {
            let transaction = begin(connection)?;
            for Contact { name, number, email } in &contacts {
                let mut save = transaction.prepare_cached(
                    "INSERT INTO contacts (folded, name, number, email)
                     VALUES (?1, ?2, ?3, nullif(?4, '')) ON CONFLICT
                     DO UPDATE SET name = ?2, number = ?3, email = nullif(ifnull(?4, email), '')",
                )?;
                save.execute(params![key(name), name, number, email])?;
            }
            Ok(transaction.commit()?)
        })
        .await
    }

    /// In any letter case, with or without accents.
    pub async fn contact(&self, name: &str) -> Result<Option<Contact>> {
        Ok(self.select_contacts("WHERE folded = ?", [key(name)]).await?.pop())
    }

    pub async fn contact_at(&self, number: &Number) -> Result<Option<Contact>> {
        let number = number.e164().to_owned();
        Ok(self.select_contacts("WHERE number = ? LIMIT 1", [number]).await?.pop())
    }

    /// Puts the contact's name in place of a label that is only the number that was dialled.
    pub async fn name_callee(&self, call: &CallRow, opening: &mut Opening) {
        let Some(number) = call.party.as_ref().filter(|_| !call.incoming) else { return };
        if opening.callee_label.as_ref().is_none_or(|label| *label == number.to_string())
            && let Ok(Some(contact)) = self.contact_at(number).await
        {
            opening.callee_label = Some(contact.name);
        }
    }

    /// Those whose name or number holds `part`, by name.
    pub async fn contacts(&self, part: &str) -> Result<Vec<Contact>> {
        let clause = "WHERE instr(folded, ?1) OR instr(number, ?1) ORDER BY folded";
        self.select_contacts(clause, [key(part)]).await
    }

    /// Its facts go with it. False if there is no such contact.
    pub async fn remove_contact(&self, name: &str) -> Result<bool> {
        let key = key(name);
        self.run_making_room(move |connection| {
            Ok(connection.execute("DELETE FROM contacts WHERE folded = ?", [&key])? == 1)
        })
        .await
    }

    async fn select_contacts(
        &self,
        clause: &'static str,
        params: impl Params + Send + 'static,
    ) -> Result<Vec<Contact>> {
        self.run(move |connection| {
            let sql = format!("SELECT name, number, email FROM contacts {clause}");
            let read = |row: &Row<'_>| {
                Ok(Contact { name: row.get(0)?, number: row.get(1)?, email: row.get(2)? })
            };
            connection.prepare_cached(&sql)?.query_and_then(params, read)?.collect()
        })
        .await
    }
}

impl Contact {
    /// Two contacts with the same key are one.
    pub fn key(&self) -> String {
        key(&self.name)
    }
}

pub(super) fn key(name: &str) -> String {
    fold(name).split_whitespace().collect::<Vec<_>>().join(" ")
}
