//! Calls and their events.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use ghost_copilot::call::Record;
use ghost_policy::Number;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use rand::seq::IndexedRandom;
use rusqlite::{Connection, Params, Row, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Store, begin, index};

/// The window of every limit on the number of calls.
const DAY: SignedDuration = SignedDuration::from_hours(24);

/// They only tell recovery when a crash was.
const DELETE_CHECKPOINTS: &str =
    r#"DELETE FROM events WHERE call_id = ? AND instr(record, '"type":"checkpoint"')"#;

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
    /// The other party's, on a phone call.
    pub far_number: Option<Number>,
    /// Whom the call was with, whether or not Ghost dialled them.
    pub party: Option<Number>,
    /// The user's. Format 1 did not keep it.
    pub zone: Option<TimeZone>,
    /// False if only its outline could be stored.
    pub is_whole: bool,
}

/// How much of a call the store has, once some events are added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// All so far.
    Whole,
    /// Its opening, legs and summary, written into the room that is kept for them.
    Outline,
}

impl CallRow {
    /// A call that begins now.
    pub fn new(
        incoming: bool,
        far_number: Option<Number>,
        party: Option<Number>,
        zone: TimeZone,
    ) -> Self {
        let (id, started_at) = (CallId::random(), Timestamp::now());
        Self { id, started_at, incoming, far_number, party, zone: Some(zone), is_whole: true }
    }

    /// When it began, by the user's clock.
    pub fn local_start(&self) -> ZonedDateTime {
        self.started_at.to_zoned_datetime(self.zone.clone().unwrap_or_else(TimeZone::system))
    }

    /// As `2027-03-05 19:30`.
    pub fn local_time(&self) -> String {
        self.local_start().strftime("%Y-%m-%d %H:%M").to_string()
    }
}

impl Store {
    /// Adds events to a call, and the call itself with its first.
    pub async fn append(&self, call: &CallRow, records: Vec<Record>, complete: bool) -> Result<()> {
        self.append_as(Extent::Whole, call, records, complete).await
    }

    /// Events that are stored already are passed over, so an outline can be filled in later.
    pub async fn append_as(
        &self,
        extent: Extent,
        call: &CallRow,
        records: Vec<Record>,
        complete: bool,
    ) -> Result<()> {
        let (call, reserve) = (call.clone(), self.reserve.clone());
        self.run(move |connection| {
            let (id, is_whole) = (call.id.as_str(), extent == Extent::Whole);
            if !is_whole {
                reserve.release();
            }
            let transaction = begin(connection)?;
            if records.first().is_some_and(|record| record.seq == 1) {
                insert_call(&transaction, &call)?;
            }
            for record in &records {
                (transaction.prepare_cached("INSERT OR IGNORE INTO events VALUES (?, ?, ?)")?)
                    .execute(params![id, record.seq as i64, serde_json::to_string(record)?])?;
            }
            if complete || !is_whole {
                transaction.execute(
                    "UPDATE calls SET complete = ?, whole = ?, is_indexed = 0 WHERE id = ?",
                    params![complete, is_whole && call.is_whole, id],
                )?;
            }
            if complete {
                transaction.prepare_cached(DELETE_CHECKPOINTS)?.execute([id])?;
            }
            transaction.commit()?;
            if complete && is_whole {
                index::catch_up(connection);
                reserve.fill();
            }
            Ok(())
        })
        .await
    }

    pub async fn log(&self, id: &CallId) -> Result<Vec<Record>> {
        let id = id.clone();
        self.run(move |connection| read_log(connection, &id)).await
    }

    /// The call with this id, else the active one, else the latest.
    pub async fn find(&self, id: Option<&CallId>) -> Result<Option<CallRow>> {
        match id {
            Some(id) => Ok(self.calls("WHERE id = ?", [id.to_string()]).await?.pop()),
            None => match self.unfinished().await?.pop() {
                Some(active) => Ok(Some(active)),
                None => self.latest().await,
            },
        }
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
        self.run(move |connection| select(connection, clause, params)).await
    }
}

pub(super) fn select(
    connection: &Connection,
    clause: &str,
    params: impl Params,
) -> Result<Vec<CallRow>> {
    let sql = format!(
        "SELECT id, started_at, incoming, far_number, party, time_zone, whole FROM calls {clause}"
    );
    connection.prepare_cached(&sql)?.query_and_then(params, read_call)?.collect()
}

pub(super) fn read_log(connection: &Connection, id: &CallId) -> Result<Vec<Record>> {
    let mut query =
        connection.prepare_cached("SELECT record FROM events WHERE call_id = ? ORDER BY seq")?;
    let rows = query.query_map([id.as_str()], |row| row.get::<_, String>(0))?;
    rows.map(|json| Ok(serde_json::from_str(&json?)?)).collect()
}

fn insert_call(connection: &Connection, call: &CallRow) -> Result<()> {
    let started_at = call.started_at.as_millisecond();
    let [far_number, party] =
        [&call.far_number, &call.party].map(|it| it.as_ref().map(Number::e164));
    let zone = call.zone.as_ref().and_then(TimeZone::iana_name);
    let added = connection.execute(
        "INSERT OR IGNORE INTO calls (id, started_at, incoming, far_number, party, time_zone)
         VALUES (?, ?, ?, ?, ?, ?)",
        params![call.id.as_str(), started_at, call.incoming, far_number, party, zone],
    )?;
    if added == 1 {
        let expired = started_at - DAY.as_millis() as i64;
        connection.execute("DELETE FROM usage WHERE started_at < ?", [expired])?;
        connection
            .execute("INSERT INTO usage VALUES (?, ?)", params![started_at, call.incoming])?;
    }
    Ok(())
}

fn read_call(row: &Row<'_>) -> Result<CallRow> {
    let text = |column| row.get::<_, Option<String>>(column);
    let number = |e164: &Option<String>| Number::parse(e164.as_ref()?, None).ok();
    let (far_number, party) = (text(3)?, text(4)?);
    let far = number(&far_number);
    Ok(CallRow {
        id: CallId(row.get(0)?),
        started_at: Timestamp::from_millisecond(row.get(1)?)?,
        incoming: row.get(2)?,
        party: if party == far_number { far.clone() } else { number(&party) },
        far_number: far,
        zone: text(5)?.and_then(|name| TimeZone::get(&name).ok()),
        is_whole: row.get(6)?,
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
