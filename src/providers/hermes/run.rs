//! A hand-off under way: Hermes' side reports to it, and the user's side attends to it.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::store::CallId;
use crate::text::inert;

/// Inside the half minute that Hermes gives a slash command.
const REPORT_PATIENCE: Duration = Duration::from_secs(20);
/// Chores take minutes. A run that lasts this long is stuck.
const RUN_LIMIT: Duration = Duration::from_secs(30 * 60);
const MAX_UNREAD_LINES: usize = 50;

#[derive(Clone)]
pub struct Run {
    state: Arc<watch::Sender<State>>,
    cancel: CancellationToken,
    deadline: Instant,
    asks_user: bool,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Allow,
    Deny,
    Cancel,
    /// To a question. To a request for permission it is a no.
    Answer(String),
}

pub enum Stage {
    Running,
    /// For permission to do a deed or, without one, for an answer.
    Asking {
        deed: Option<&'static str>,
        detail: String,
    },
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
    deed: Option<&'static str>,
    detail: String,
    /// Only a question that the user has been shown can be answered.
    shown: bool,
    decision: Option<Decision>,
}

/// Takes a question away when Hermes stops waiting for its answer.
struct QuestionGuard<'a>(&'a Run);

/// The user's side.
impl Run {
    pub fn new(asks_user: bool) -> Self {
        let deadline = Instant::now() + RUN_LIMIT;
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
            let question = state.question.as_mut().filter(|it| it.shown && it.decision.is_none());
            match (answer, question) {
                (Some(Decision::Cancel), _) => self.cancel(),
                (answer, Some(question)) => question.decision = answer,
                _ => {}
            }
        });
        let is_open = |it: &Question| it.decision.is_none() && !self.cancel.is_cancelled();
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
    pub async fn permits(&self, category: Category, detail: &str, deadline: Instant) -> bool {
        let deed = category.deed();
        if !self.asks_user {
            self.tell(format!("Hermes may not {deed}: `permission_mode` is deny."));
            return false;
        }
        let decision = self.ask(Some(deed), detail, deadline).await;
        self.tell(match decision {
            Some(Decision::Allow) => format!("Hermes may {deed}, this once."),
            Some(_) => format!("Hermes may not {deed}."),
            None => format!("Hermes may not {deed}: nobody answered."),
        });
        decision == Some(Decision::Allow)
    }

    /// The user's answer, which is empty if they gave none.
    pub async fn answers(&self, question: &str, deadline: Instant) -> String {
        match self.ask(None, question, deadline).await {
            Some(Decision::Answer(text)) => text,
            Some(Decision::Allow) => "Yes".to_owned(),
            Some(Decision::Deny) => "No".to_owned(),
            _ => {
                self.tell("Nobody answered Hermes' question.".to_owned());
                String::new()
            }
        }
    }

    async fn ask(
        &self,
        deed: Option<&'static str>,
        detail: &str,
        deadline: Instant,
    ) -> Option<Decision> {
        let question = Question { deed, detail: inert(detail), shown: false, decision: None };
        self.state.send_modify(|state| state.question = Some(question));
        let _withdrawal = QuestionGuard(self);
        let decision = |state: &State| state.question.as_ref()?.decision.clone();
        let mut changes = self.state.subscribe();
        let decided = changes.wait_for(|state| decision(state).is_some());
        let state = tokio::time::timeout_at(deadline, decided).await.ok()?.ok()?;
        decision(&state)
    }

    /// Returns when the user cancels the run, or it has gone on too long.
    pub async fn cancelled(&self) {
        let _ = tokio::time::timeout_at(self.deadline, self.cancel.cancelled()).await;
    }

    pub fn finish(&self, outcome: Outcome) {
        self.state.send_modify(|state| state.outcome = Some(outcome));
    }

    pub fn tell(&self, line: String) {
        self.state.send_modify(|state| {
            if state.unread.last() != Some(&line) {
                state.unread.push(line);
                state.unread.drain(..state.unread.len().saturating_sub(MAX_UNREAD_LINES));
            }
        });
    }
}

impl Drop for QuestionGuard<'_> {
    fn drop(&mut self) {
        self.0.state.send_modify(|state| state.question = None);
    }
}

impl Category {
    /// From the name of one of Hermes' tools.
    pub fn of(name: &str) -> Self {
        match name {
            "execute_code" | "process" | "process_manage" | "terminal" => Self::Command,
            "patch" | "write_file" => Self::Edit,
            "read_file" | "search_files" => Self::Read,
            "cronjob" | "cronjob_manage" => Self::Schedule,
            _ if ["browser", "web_"].iter().any(|it| name.starts_with(it)) => Self::Web,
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
