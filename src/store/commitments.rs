//! What anyone undertook to do, across calls.

use anyhow::{Context, Result};
use ghost_copilot::Commitment;
use ghost_copilot::call::Side;
use ghost_policy::Number;
use jiff::civil::Date;
use rusqlite::{Connection, Params, Row, params};
use serde_json::json;

use super::calls::select;
use super::{CallId, CallRow, Corrected, Store, begin, index};

/// All that a summary of format 1 has of a promise, among its action items.
const UNDETAILED_PROMISE: &str = "They promised to follow up: check that they do.";

pub struct CommitmentRow {
    pub id: i64,
    pub call: CallRow,
    /// The contact's name, else the call's label.
    pub with: Option<String>,
    pub is_contact: bool,
    pub who: Side,
    pub text: String,
    pub quote: String,
    pub due: Option<Date>,
    /// Its date may have been misheard.
    pub doubtful: bool,
}

/// Where the user is told that a commitment has fallen due. Each tells them once.
#[derive(Clone, Copy)]
pub enum Reminder {
    Home,
    Chat,
}

impl Store {
    /// The first few that are open, by due date; those without one come last.
    pub async fn open_commitments(&self, limit: usize) -> Result<Vec<CommitmentRow>> {
        self.commitments("ORDER BY due IS NULL, due, it.id LIMIT ?", [limit as i64]).await
    }

    /// Those of the latest calls first.
    pub async fn open_commitments_with(&self, party: &Number) -> Result<Vec<CommitmentRow>> {
        let clause = "AND party = ? ORDER BY position DESC, serial LIMIT 100";
        self.commitments(clause, [party.e164().to_owned()]).await
    }

    pub async fn open_commitments_of(&self, id: &CallId) -> Result<Vec<CommitmentRow>> {
        self.commitments("AND call_id = ? ORDER BY serial", [id.to_string()]).await
    }

    /// Up to `limit` that are due by `today` and have not been raised there, which they now have.
    pub async fn raise(
        &self,
        at: Reminder,
        today: Date,
        limit: usize,
    ) -> Result<Vec<CommitmentRow>> {
        let column = match at {
            Reminder::Home => "raised_at_home",
            Reminder::Chat => "raised_in_chat",
        };
        self.run(move |connection| {
            index::catch_up(connection);
            let clause = format!("AND NOT {column} AND due <= ? ORDER BY due LIMIT ?");
            let due = read(connection, &clause, params![today.to_string(), limit as i64])?;
            if !due.is_empty() {
                let transaction = begin(connection)?;
                let sql = format!("UPDATE commitments SET {column} = 1 WHERE id = ?");
                due.iter().try_for_each(|it| transaction.execute(&sql, [it.id]).map(drop))?;
                transaction.commit()?;
            }
            Ok(due)
        })
        .await
    }

    /// False if there is no such commitment.
    pub async fn mark_done(&self, id: i64, done: bool) -> Result<bool> {
        self.run(move |connection| {
            let sql = "UPDATE commitments SET done = ? WHERE id = ?";
            Ok(connection.execute(sql, params![done, id])? == 1)
        })
        .await
    }

    async fn commitments(
        &self,
        clause: &'static str,
        params: impl Params + Send + 'static,
    ) -> Result<Vec<CommitmentRow>> {
        self.run(move |connection| {
            index::catch_up(connection);
            read(connection, clause, params)
        })
        .await
    }
}

/// Makes a call's rows match its summary. One whose date has moved is raised afresh, and one that
/// a new reading has put in another's place is open.
pub fn copy(connection: &Connection, id: &CallId, corrected: &Corrected) -> Result<()> {
    let Corrected { summary, serials, .. } = corrected;
    let undetailed = Commitment {
        who: Side::Them,
        text: UNDETAILED_PROMISE.to_owned(),
        due: None,
        doubtful: false,
        turn: 0,
        quote: String::new(),
    };
    let mut all: Vec<_> = serials.iter().copied().zip(&summary.commitments).collect();
    if all.is_empty() && summary.action_items.contains(&undetailed.text) {
        all.push((0, &undetailed));
    }
    let kept = json!(Vec::from_iter(all.iter().map(|(serial, _)| serial))).to_string();
    let sql = "DELETE FROM commitments
               WHERE call_id = ? AND serial NOT IN (SELECT value FROM json_each(?))";
    connection.prepare_cached(sql)?.execute([id.as_str(), &kept])?;
    let mut update = connection.prepare_cached(
        "UPDATE commitments SET is_yours = ?3, text = ?4, quote = ?5, due = ?6, turn = ?7,
             is_doubtful = ?8,
             done = done AND turn = ?7 AND quote = ?5,
             raised_at_home = raised_at_home AND due IS ?6,
             raised_in_chat = raised_in_chat AND due IS ?6
         WHERE call_id = ?1 AND serial = ?2",
    )?;
    let mut insert = connection.prepare_cached(
        "INSERT INTO commitments (call_id, serial, is_yours, text, quote, due, turn, is_doubtful)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    for (serial, it) in all {
        let due = it.due.map(|due| due.to_string());
        let row = params![
            id.as_str(),
            serial as i64,
            it.who == Side::You,
            it.text,
            it.quote,
            due,
            it.turn as i64,
            it.doubtful
        ];
        if update.execute(row)? == 0 {
            insert.execute(row)?;
        }
    }
    Ok(())
}

fn read(connection: &Connection, clause: &str, params: impl Params) -> Result<Vec<CommitmentRow>> {
    let sql = format!(
        "SELECT it.id, call_id, is_yours, text, quote, due,
             (SELECT name FROM contacts WHERE number = party),
             (SELECT CASE WHEN json_valid(record) THEN record ->> 'callee_label' END FROM events
              WHERE events.call_id = it.call_id AND seq = 1),
             is_doubtful
         FROM commitments AS it JOIN calls ON calls.id = it.call_id
         WHERE NOT done {clause}"
    );
    let read_row = |row: &Row<'_>| {
        let call = select(connection, "WHERE id = ?", [row.get::<_, String>(1)?])?.pop();
        let (name, label): (Option<String>, _) = (row.get(6)?, row.get(7)?);
        anyhow::Ok(CommitmentRow {
            id: row.get(0)?,
            call: call.context("a commitment has outlived its call")?,
            is_contact: name.is_some(),
            with: name.or(label),
            who: if row.get(2)? { Side::You } else { Side::Them },
            text: row.get(3)?,
            quote: row.get(4)?,
            due: row.get::<_, Option<String>>(5)?.map(|due| due.parse()).transpose()?,
            doubtful: row.get(8)?,
        })
    };
    connection.prepare_cached(&sql)?.query_and_then(params, read_row)?.collect()
}
