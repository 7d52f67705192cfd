//! Facts that are typed once and given to every call that the user makes.

use anyhow::Result;
use rusqlite::{Row, params};
use schemars::JsonSchema;
use serde::Serialize;

use super::Store;
use super::contacts::key;

#[derive(Clone, Serialize, JsonSchema)]
pub struct SavedFact {
    pub label: String,
    pub value: String,
    /// Null if it is for everyone.
    pub contact: Option<String>,
}

impl Store {
    /// Takes the place of any with its label. Its contact must exist.
    pub async fn save_fact(&self, fact: SavedFact) -> Result<()> {
        self.run(move |connection| {
            // A contact that has just been removed must not leave its fact to everyone.
            connection.execute(
                "INSERT OR REPLACE INTO facts
                 SELECT id, ?2, ?3, ?4
                 FROM (SELECT id FROM contacts WHERE folded = ?1 UNION SELECT NULL WHERE ?1 IS NULL)",
                params![fact.contact.as_deref().map(key), key(&fact.label), fact.label, fact.value],
            )?;
            Ok(())
        })
        .await
    }

    /// Those for everyone first.
    pub async fn facts(&self) -> Result<Vec<SavedFact>> {
        self.run(|connection| {
            let mut query = connection.prepare_cached(
                "SELECT label, value, name FROM facts LEFT JOIN contacts ON id = contact_id
                 ORDER BY contacts.folded, facts.folded",
            )?;
            let read = |row: &Row<'_>| {
                Ok(SavedFact { label: row.get(0)?, value: row.get(1)?, contact: row.get(2)? })
            };
            query.query_and_then([], read)?.collect()
        })
        .await
    }

    /// False if there is no such fact.
    pub async fn remove_fact(&self, label: &str, contact: Option<&str>) -> Result<bool> {
        let (label, contact) = (key(label), contact.map(key));
        self.run_making_room(move |connection| {
            let sql = "DELETE FROM facts WHERE folded = ?
                       AND (SELECT folded FROM contacts WHERE id = contact_id) IS ?";
            Ok(connection.execute(sql, params![label, contact])? == 1)
        })
        .await
    }
}
