//! A hand-off under way: Hermes' side reports to it, and the user's side attends to it.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::store::CallId;
use crate::text::inert;

pub const CANCELLED: &str = "Cancelled. Hermes keeps whatever it had already done.";
/// Time for Hermes to confirm that it has stopped.
pub const CANCEL_PATIENCE: Duration = Duration::from_secs(10);

/// Under Hermes' own minute, after which it would take a late yes for its next request.
const ANSWER_PATIENCE: Duration = Duration::from_secs(55);
/// Inside the half minute that Hermes gives a slash command.
const REPORT_PATIENCE: Duration = Duration::from_secs(20);
/// Chores take minutes. A run that lasts this long is stuck.
const RUN_LIMIT: Duration = Duration::from_secs(30 * 60);
const MAX_UNREAD_LINES: usize = 50;

#[derive(Clone)]
pub struct Run {
    state: Arc<watch::Sender<State>>,
    cancel: CancellationToken,
    deadline: tokio::time::Instant,
    asks_user: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Allow,
    Deny,
    Cancel,
}

pub enum Stage {
    Running,
    Asking { deed: &'static str, detail: String },
    Finished(Outcome),
}

#[derive(Clone)]
pub struct Outcome {
    pub call: CallId,
    pub via: &'static str,
    /// What Hermes said, or why it did not finish.
    pub answer: Result<String, String>,
}

/// All that progress says of a tool. Its arguments may hold anything.
#[derive(Clone, Copy)]
pub enum Category {
    Command,
    Edit,
    Read,
    Web,
    Schedule,
    Other,
}

#[derive(Default)]
struct State {
    unread: Vec<String>,
    question: Option<Question>,
    outcome: Option<Outcome>,
}

struct Question {
    deed: &'static str,
    detail: String,
    /// Only a question that the user has been shown can be answered.
    shown: bool,
    allowed: Option<bool>,
}

/// The user's side.
impl Run {
    pub fn new(asks_user: bool) -> Self {
        let deadline = tokio::time::Instant::now() + RUN_LIMIT;
        Self { state: Arc::default(), cancel: CancellationToken::new(), deadline, asks_user }
    }

    pub fn is_over(&self) -> bool {
        self.state.borrow().outcome.is_some()
    }

    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    pub async fn succeeds(&self) -> bool {
        let _ = self.state.subscribe().wait_for(|state| state.outcome.is_some()).await;
        self.state.borrow().outcome.as_ref().is_some_and(|outcome| outcome.answer.is_ok())
    }

    /// Gives any answer, then waits a while for a question or the outcome or, if `eager`, for any
    /// progress. Gives how it stands, and the lines of progress that nobody has read.
    pub async fn attend(&self, answer: Option<Decision>, eager: bool) -> (Stage, Vec<String>) {
        self.state.send_modify(|state| {
            let question = state.question.as_mut().filter(|it| it.shown && it.allowed.is_none());
            match (answer, question) {
                (Some(Decision::Cancel), _) => self.cancel(),
                (Some(answer), Some(question)) => {
                    question.allowed = Some(answer == Decision::Allow)
                }
                _ => {}
            }
        });
        let is_open = |it: &Question| it.allowed.is_none() && !self.cancel.is_cancelled();
        let has_news = |state: &State| {
            state.outcome.is_some()
                || state.question.as_ref().is_some_and(is_open)
                || (eager && !state.unread.is_empty())
        };
        let _ =
            tokio::time::timeout(REPORT_PATIENCE, self.state.subscribe().wait_for(has_news)).await;

        let (mut stage, mut progress) = (Stage::Running, Vec::new());
        self.state.send_modify(|state| {
            if let Some(outcome) = &state.outcome {
                stage = Stage::Finished(outcome.clone());
            } else if let Some(question) = state.question.as_mut().filter(|it| is_open(it)) {
                question.shown = true;
                stage = Stage::Asking { deed: question.deed, detail: question.detail.clone() };
            }
            progress = std::mem::take(&mut state.unread);
        });
        (stage, progress)
    }
}

/// Hermes' side.
impl Run {
    pub fn uses(&self, category: Category) {
        self.tell(format!("Hermes is going to {}.", category.deed()));
    }

    /// Whether the user allows this, once. Anything short of a yes is a no.
    pub async fn permits(&self, category: Category, detail: &str) -> bool {
        let deed = category.deed();
        if !self.asks_user {
            self.tell(format!("Hermes may not {deed}: `permission_mode` is deny."));
            return false;
        }
        let question = Question { deed, detail: inert(detail), shown: false, allowed: None };
        self.state.send_modify(|state| state.question = Some(question));
        let answer = |state: &State| state.question.as_ref()?.allowed;
        let mut changes = self.state.subscribe();
        let answered = async { drop(changes.wait_for(|state| answer(state).is_some()).await) };
        tokio::select! {
            _ = tokio::time::timeout(ANSWER_PATIENCE, answered) => {}
            () = self.cancelled() => {}
        }
        let allowed = answer(&self.state.borrow());
        self.state.send_modify(|state| state.question = None);
        self.tell(match allowed {
            Some(true) => format!("Hermes may {deed}, this once."),
            Some(false) => format!("Hermes may not {deed}."),
            None => format!("Hermes may not {deed}: nobody answered."),
        });
        allowed == Some(true)
    }

    /// Returns when the user cancels the run, or it has gone on too long.
    pub async fn cancelled(&self) {
        let _ = tokio::time::timeout_at(self.deadline, self.cancel.cancelled()).await;
    }

    pub fn finish(&self, outcome: Outcome) {
        self.state.send_modify(|state| state.outcome = Some(outcome));
    }

    fn tell(&self, line: String) {
        self.state.send_modify(|state| {
            if state.unread.len() < MAX_UNREAD_LINES && state.unread.last() != Some(&line) {
                state.unread.push(line);
            }
        });
    }
}

impl Category {
    /// From the name of one of Hermes' tools, or from ACP's name for a kind of tool.
    pub fn of(name: &str) -> Self {
        match name {
            "execute" | "execute_code" | "process" | "terminal" => Self::Command,
            "delete" | "edit" | "move" | "patch" | "write_file" => Self::Edit,
            "read" | "read_file" | "search" | "search_files" => Self::Read,
            "cronjob" => Self::Schedule,
            _ if ["browser", "fetch", "web_"].iter().any(|it| name.starts_with(it)) => Self::Web,
            _ => Self::Other,
        }
    }

    fn deed(self) -> &'static str {
        match self {
            Self::Command => "run a command",
            Self::Edit => "change a file",
            Self::Read => "read files",
            Self::Web => "use the web",
            Self::Schedule => "schedule a job",
            Self::Other => "use a tool",
        }
    }
}
