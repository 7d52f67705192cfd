//! Calls and their events.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use ghost_copilot::call::Record;
use ghost_policy::Number;
use jiff::{SignedDuration, Timestamp};
use rand::seq::IndexedRandom;
use rusqlite::{Params, Row, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Store;

/// The window of every limit on the number of calls.
const DAY: SignedDuration = SignedDuration::from_hours(24);

/// Short enough to type, safe in a URL, and no clue to anyone's identity.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, description = "A call's id.")]
pub struct CallId(String);

#[derive(Debug, Clone)]
pub struct CallRow {
    pub id: CallId,
    pub started_at: Timestamp,
    pub incoming: bool,
    pub far_number: Option<Number>,
}

impl CallRow {
    /// A call that begins now.
    pub fn new(
        incoming: bool,
        far_number: Option<Number>,
        _party: Option<Number>,
        _zone: jiff::tz::TimeZone,
    ) -> Self {
        Self { id: CallId::random(), started_at: Timestamp::now(), incoming, far_number }
    }
}

impl Store {
    /// Adds events to a call, and the call itself with its first.
    pub async fn append(&self, call: &CallRow, records: Vec<Record>, complete: bool) -> Result<()> {
        let call = call.clone();
        self.run(move |connection| {
            let (id, started_at) = (call.id.as_str(), call.started_at.as_millisecond());
            let transaction =
                connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
            if records.first().is_some_and(|record| record.seq == 1) {
                let far_number = call.far_number.as_ref().map(Number::e164);
                transaction.execute(
                    "INSERT INTO calls (id, started_at, incoming, far_number) VALUES (?, ?, ?, ?)",
                    params![id, started_at, call.incoming, far_number],
                )?;
                let expired = started_at - DAY.as_millis() as i64;
                transaction.execute("DELETE FROM usage WHERE started_at < ?", [expired])?;
                transaction.execute(
                    "INSERT INTO usage VALUES (?, ?)",
                    params![started_at, call.incoming],
                )?;
            }
            for record in &records {
                (transaction.prepare_cached("INSERT INTO events VALUES (?, ?, ?)")?)
                    .execute(params![id, record.seq as i64, serde_json::to_string(record)?])?;
            }
            if complete {
                transaction.execute("UPDATE calls SET complete = 1 WHERE id = ?", [id])?;
            }
            Ok(transaction.commit()?)
        })
        .await
    }

    pub async fn log(&self, id: &CallId) -> Result<Vec<Record>> {
        let id = id.clone();
        self.run(move |connection| {
            let mut query = connection
                .prepare_cached("SELECT record FROM events WHERE call_id = ? ORDER BY seq")?;
            let rows = query.query_map([id.as_str()], |row| row.get::<_, String>(0))?;
            rows.map(|json| Ok(serde_json::from_str(&json?)?)).collect()
        })
        .await
    }

    /// The call with this id, else the active one, else the latest.
    pub async fn find(&self, id: Option<&CallId>) -> Result<Option<CallRow>> {
        let found = match id {
            Some(id) => self.calls("WHERE id = ?", [id.to_string()]).await?,
            None => self.calls("ORDER BY complete, started_at DESC LIMIT 1", []).await?,
        };
        Ok(found.into_iter().next())
    }

    /// Calls that no gateway saw through to their end.
    pub async fn unfinished(&self) -> Result<Vec<CallRow>> {
        self.calls("WHERE NOT complete ORDER BY started_at", []).await
    }

    /// The latest few calls with this number, newest first.
    pub async fn calls_with(&self, number: &Number) -> Result<Vec<CallRow>> {
        let clause = "WHERE far_number = ? ORDER BY started_at DESC LIMIT 20";
        self.calls(clause, [number.e164().to_owned()]).await
    }

    /// When each of the last 24 hours' incoming, or outgoing, calls began.
    pub async fn usage(&self, incoming: bool, now: Timestamp) -> Result<Vec<Timestamp>> {
        self.run(move |connection| {
            let mut query = connection.prepare_cached(
                "SELECT started_at FROM usage WHERE incoming = ? AND started_at > ?",
            )?;
            let since = now.checked_sub(DAY)?.as_millisecond();
            let rows = query.query_map(params![incoming, since], |row| row.get(0))?;
            rows.map(|millis| Ok(Timestamp::from_millisecond(millis?)?)).collect()
        })
        .await
    }

    pub(super) async fn calls(
        &self,
        clause: &'static str,
        params: impl Params + Send + 'static,
    ) -> Result<Vec<CallRow>> {
        self.run(move |connection| {
            let sql = format!("SELECT id, started_at, incoming, far_number FROM calls {clause}");
            connection.prepare_cached(&sql)?.query_and_then(params, read_call)?.collect()
        })
        .await
    }
}

fn read_call(row: &Row<'_>) -> Result<CallRow> {
    let far_number = row.get::<_, Option<String>>(3)?;
    Ok(CallRow {
        id: CallId(row.get(0)?),
        started_at: Timestamp::from_millisecond(row.get(1)?)?,
        incoming: row.get(2)?,
        far_number: far_number.and_then(|e164| Number::parse(&e164, None).ok()),
    })
}

impl CallId {
    const LENGTH: usize = 10;

    pub fn random() -> Self {
        // No vowels, so no words; nothing that reads as something else.
        const LETTERS: &[u8] = b"23456789bcdfghjkmnpqrstvwxz";
        let mut rng = rand::rng();
        let letters = std::iter::repeat_with(|| LETTERS.choose(&mut rng)).flatten();
        Self(letters.take(Self::LENGTH).map(|&letter| char::from(letter)).collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Debug, thiserror::Error)]
pub enum NoSuchCall {
    #[error("There is no such call. `ghost history` lists them.")]
    Unknown,
    #[error("There has been no call yet. `start` begins one.")]
    NoneYet,
}

impl FromStr for CallId {
    type Err = NoSuchCall;

    fn from_str(typed: &str) -> Result<Self, NoSuchCall> {
        let id = typed.trim().to_ascii_lowercase();
        let plausible = id.len() == Self::LENGTH && id.bytes().all(|b| b.is_ascii_alphanumeric());
        plausible.then_some(Self(id)).ok_or(NoSuchCall::Unknown)
    }
}

impl TryFrom<String> for CallId {
    type Error = NoSuchCall;

    fn try_from(typed: String) -> Result<Self, NoSuchCall> {
        typed.parse()
    }
}

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
