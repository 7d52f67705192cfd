//! Summaries as the user has mended them.

use anyhow::Result;
use ghost_copilot::Summary;
use rusqlite::{Connection, OptionalExtension, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CallId, Store, begin, index};

#[derive(Clone, Serialize, Deserialize)]
pub struct Corrected {
    pub summary: Summary,
    /// One for each of the summary's commitments, which it keeps as others come and go.
    pub serials: Vec<usize>,
    /// Oldest first.
    pub corrections: Vec<Correction>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Correction {
    /// A term's name, `outcome`, or as `commitment 1`, `due 1` or `who 1`.
    pub what: String,
    pub was: Option<String>,
    pub now: Option<String>,
    /// The words that Ghost took it from.
    pub quote: Option<String>,
}

impl Corrected {
    pub fn untouched(summary: Summary) -> Self {
        let serials = (0..summary.commitments.len()).collect();
        Self { summary, serials, corrections: Vec::new() }
    }
}

impl Store {
    pub async fn corrected(&self, id: &CallId) -> Result<Option<Corrected>> {
        let id = id.clone();
        self.run(move |connection| read(connection, &id)).await
    }

    /// Lets `mend` change a call's summary, which is `original` if it has never been corrected, and
    /// saves the result unless it refuses.
    pub async fn correct(
        &self,
        id: &CallId,
        original: Summary,
        mend: impl FnOnce(&mut Corrected) -> Result<()> + Send + 'static,
    ) -> Result<Corrected> {
        let id = id.clone();
        self.run(move |connection| {
            let transaction = begin(connection)?;
            let mut corrected =
                read(&transaction, &id)?.unwrap_or_else(|| Corrected::untouched(original));
            if let Err(refusal) = mend(&mut corrected) {
                return Ok(Err(refusal));
            }
            let row = params![id.as_str(), serde_json::to_string(&corrected)?];
            transaction.execute("INSERT OR REPLACE INTO corrections VALUES (?, ?)", row)?;
            transaction.execute("UPDATE calls SET is_indexed = 0 WHERE id = ?", [id.as_str()])?;
            transaction.commit()?;
            index::catch_up(connection);
            Ok(Ok(corrected))
        })
        .await?
    }
}

pub fn read(connection: &Connection, id: &CallId) -> Result<Option<Corrected>> {
    let mut query =
        connection.prepare_cached("SELECT record FROM corrections WHERE call_id = ?")?;
    let json: Option<String> = query.query_row([id.as_str()], |row| row.get(0)).optional()?;
    Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
}
