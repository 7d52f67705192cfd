//! The one way in which a hand-off is run, approved and cancelled, whatever carries it.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::run::{Category, Run};

const CANCELLED: &str = "Cancelled. Hermes keeps whatever it had already done.";
/// Time for Hermes to confirm that it has stopped.
const CANCEL_PATIENCE: Duration = Duration::from_secs(10);
/// Under Hermes 0.19's minute, after which it would take a late yes for its next request.
pub const SHORT_WAIT: Duration = Duration::from_secs(55);
/// Under the five minutes that Hermes gives a question, or an approval that has an id.
pub const LONG_WAIT: Duration = Duration::from_secs(290);
/// Hermes asks one thing for each tool that it runs at once.
const MAX_OPEN_REQUESTS: usize = 64;

/// Hermes at work on a prompt.
pub trait Session {
    /// Dropping this must lose no event.
    async fn next(&mut self) -> Result<Event>;

    /// A response that is lost is a no, which Hermes soon concludes by itself.
    async fn respond(&mut self, id: &Value, response: Response);

    /// Succeeds if Hermes confirms that it has stopped.
    async fn cancel(&mut self) -> Result<()>;
}

pub enum Event {
    Uses(Category),
    /// `id` is whatever the session needs to respond.
    Asks {
        id: Value,
        request: AgentRequest,
        wait: Duration,
    },
    Withdraws(Value),
    Ends(Ending),
}

pub enum AgentRequest {
    Approval(Category, String),
    Questions(Vec<String>),
}

pub enum Response {
    Approval(bool),
    /// One for each question, and empty if it got none.
    Answers(Vec<String>),
}

pub enum Ending {
    Completed(String),
    Failed(String),
    Cancelled,
    /// By someone or something on Hermes' side.
    Interrupted,
}

struct OpenRequest {
    id: Value,
    request: AgentRequest,
    deadline: Instant,
}

/// Follows a session to its end, and gives Hermes' answer.
pub async fn drive(session: &mut impl Session, run: &Run) -> Result<String> {
    let ending = tokio::select! {
        biased;
        () = run.cancelled() => None,
        ending = follow(session, run) => Some(ending?),
    };
    match ending {
        Some(Ending::Completed(answer)) => Ok(answer),
        Some(Ending::Failed(why)) => bail!("Hermes could not finish: {why}"),
        Some(Ending::Interrupted) => bail!("Hermes was interrupted before it had finished."),
        Some(Ending::Cancelled) => bail!(CANCELLED),
        None => match timeout(CANCEL_PATIENCE, session.cancel()).await {
            Ok(Ok(())) => bail!(CANCELLED),
            _ => bail!("Hermes did not confirm that it has stopped. See its log."),
        },
    }
}

/// Puts Hermes' requests to the user one at a time, and goes on listening meanwhile.
async fn follow(session: &mut impl Session, run: &Run) -> Result<Ending> {
    let (mut waiting, mut asking) = (VecDeque::<OpenRequest>::new(), None);
    loop {
        if asking.is_none() {
            asking = waiting.pop_front().map(|it| (it.id.clone(), Box::pin(it.put_to(run))));
        }
        let responded = async {
            match &mut asking {
                Some((id, response)) => (id.clone(), response.await),
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            (id, response) = responded => {
                asking = None;
                session.respond(&id, response).await;
            }
            event = session.next() => match event? {
                Event::Uses(category) => run.uses(category),
                Event::Asks { id, request, wait } => {
                    ensure!(waiting.len() < MAX_OPEN_REQUESTS, "Hermes asked too much at once.");
                    waiting.push_back(OpenRequest { id, request, deadline: Instant::now() + wait });
                }
                Event::Withdraws(id) => {
                    waiting.retain(|open| open.id != id);
                    asking.take_if(|(asked, _)| *asked == id);
                }
                Event::Ends(ending) => return Ok(ending),
            },
        }
    }
}

impl OpenRequest {
    async fn put_to(self, run: &Run) -> Response {
        match self.request {
            AgentRequest::Approval(category, detail) => {
                Response::Approval(run.permits(category, &detail, self.deadline).await)
            }
            AgentRequest::Questions(questions) => {
                let mut answers = Vec::new();
                for question in questions {
                    answers.push(run.answers(&question, self.deadline).await);
                }
                Response::Answers(answers)
            }
        }
    }
}

/// What the API server and the dashboard have in common.
impl AgentRequest {
    pub fn approval(fields: &Value) -> Self {
        let detail = format!("{}: {}", text(fields, "description"), text(fields, "command"));
        Self::Approval(Category::Command, detail)
    }
}

impl Response {
    /// Hermes' word for it. A yes is for this once.
    pub fn choice(&self) -> &'static str {
        if matches!(self, Self::Approval(true)) { "once" } else { "deny" }
    }
}

/// Empty unless it is a string.
pub fn text<'a>(fields: &'a Value, name: &str) -> &'a str {
    fields[name].as_str().unwrap_or_default()
}
