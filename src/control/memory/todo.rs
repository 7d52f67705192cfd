//! Open commitments across calls, and the reminder when one falls due.

use anyhow::{Result, ensure};
use ghost_copilot::call::Side;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::Memory;
use crate::control::export::calendar;
use crate::control::{Answer, Reply, wording};
use crate::store::{CallId, CommitmentRow, Reminder};
use crate::text::inert;

/// More than anyone reads, and few enough that the home page does not slow as calls pile up.
const MAX_LISTED: usize = 100;
const MAX_IN_CALENDAR: usize = 1000;
/// The rest are raised the next time.
const MAX_RAISED: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct Todo {
    commitments: Vec<OpenCommitment>,
    more: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Due {
    commitments: Vec<OpenCommitment>,
}

#[derive(Serialize, JsonSchema)]
pub struct Calendar {
    /// iCalendar.
    content: String,
}

#[derive(Serialize, JsonSchema)]
pub struct OpenCommitment {
    id: i64,
    session_id: CallId,
    /// The contact's name, else the call's label.
    with: Option<String>,
    who: Side,
    text: String,
    #[schemars(with = "Option<String>")]
    due: Option<Date>,
    /// Its date may have been misheard.
    doubtful: bool,
    /// Its day has passed.
    overdue: bool,
    quote: String,
    /// For a promise of theirs: a body for `POST /v1/calls`.
    chase: Option<Chase>,
    #[serde(skip)]
    is_due: bool,
}

#[derive(Serialize, JsonSchema)]
struct Chase {
    /// A contact's name, else a number. Null if the call had neither.
    callee_number: Option<String>,
    goal: String,
}

impl Memory<'_> {
    pub(super) async fn todo(&self) -> Result<Todo> {
        let (open, today) =
            (self.store.open_commitments(MAX_LISTED + 1).await?, self.today().await?);
        let more = open.len() > MAX_LISTED;
        let listed = open.into_iter().take(MAX_LISTED).map(|it| OpenCommitment::new(it, today));
        Ok(Todo { commitments: listed.collect(), more })
    }

    pub(super) async fn calendar(&self) -> Result<Calendar> {
        let open = self.store.open_commitments(MAX_IN_CALENDAR).await?;
        Ok(Calendar { content: calendar::of_commitments(&open)? })
    }

    /// Those that have fallen due and were not yet raised there.
    pub async fn raise(&self, at: Reminder) -> Result<Due> {
        let today = self.today().await?;
        let due = self.store.raise(at, today, MAX_RAISED).await?;
        Ok(Due { commitments: due.into_iter().map(|it| OpenCommitment::new(it, today)).collect() })
    }

    pub(super) async fn mark_done(&self, id: i64, done: bool) -> Result<Reply> {
        let exists = self.store.mark_done(id, done).await?;
        ensure!(exists, "There is no such commitment. `ghost todo` lists them.");
        let said = if done {
            format!("Done. `todo undo {id}` opens it again.")
        } else {
            "It is open again.".to_owned()
        };
        Ok(Reply::said(said))
    }
}

impl OpenCommitment {
    pub(super) fn new(row: CommitmentRow, today: Date) -> Self {
        let CommitmentRow { id, call, with, is_contact, who, text, quote, due, doubtful } = row;
        // Anyone can ring, showing any number and promising anything, to be rung back.
        let number = call.party.as_ref().filter(|_| !call.incoming).map(|it| it.e164().to_owned());
        let chase = (who == Side::Them).then(|| Chase {
            callee_number: if is_contact { with.clone() } else { number },
            goal: format!("chase what they promised: {}", ghost_copilot::without_days(&text)),
        });
        let (overdue, is_due) =
            (due.is_some_and(|it| it < today), due.is_some_and(|it| it <= today));
        Self {
            id,
            session_id: call.id,
            with,
            who,
            text,
            due,
            doubtful,
            overdue,
            quote,
            chase,
            is_due,
        }
    }

    pub(super) fn in_words(&self) -> String {
        let due = self.due.map_or_else(|| "no date".to_owned(), |due| due.to_string());
        let due = due + wording::mark(self.doubtful);
        let late = if self.overdue { " (overdue)" } else { "" };
        let who = match (self.who, &self.with) {
            (Side::You, Some(with)) => format!("you, for {with}"),
            (Side::You, None) => "you".to_owned(),
            (Side::Them, with) => with.clone().unwrap_or_else(|| "they".to_owned()),
        };
        inert(&format!("{}  {due}{late}  {who}: {}", self.id, self.text))
    }

    /// With, once it is due, the words that start a call to chase it.
    fn with_chase(&self) -> String {
        let Some(Chase { callee_number, goal }) = self.chase.as_ref().filter(|_| self.is_due)
        else {
            return self.in_words();
        };
        // It is pasted into a shell, and the other party chose its words.
        let quoted = |text: &String| format!("'{}'", inert(text).replace('\'', "’"));
        let words: Vec<_> = callee_number.iter().chain([goal]).map(quoted).collect();
        format!("{}\n   To chase it: start {}", self.in_words(), words.join(" "))
    }
}

impl Answer for Todo {
    fn words(&self) -> String {
        let more = self.more.then(|| "There are more. `todo done ID` clears one.".to_owned());
        wording::lines(
            self.commitments.iter().map(OpenCommitment::with_chase).chain(more),
            "Nothing is open.",
        )
    }
}

impl Answer for Due {
    fn words(&self) -> String {
        wording::lines(
            self.commitments.iter().map(|it| format!("Now due: {}", it.with_chase())),
            "",
        )
    }
}

impl Answer for Calendar {
    fn words(&self) -> String {
        // Printing puts the last line feed back.
        self.content.trim_end_matches('\n').to_owned()
    }
}
