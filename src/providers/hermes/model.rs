//! Hermes' own model. Requests wait here until the plugin collects them and brings the answers.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, timeout_at};

use crate::config::Home;

#[derive(Default)]
pub struct ModelQueue {
    /// The oldest first.
    open: watch::Sender<Vec<PendingRequest>>,
}

pub struct ModelRequest {
    pub system: String,
    pub user: String,
    /// Hermes' providers differ in which schemas they take, so it goes in the prompt.
    pub schema: Option<Value>,
    pub max_tokens: u32,
}

/// A request as the plugin gets it.
#[derive(Serialize, JsonSchema)]
pub struct QueuedRequest {
    id: String,
    system: String,
    user: String,
    max_tokens: u32,
    /// How much longer an answer is wanted.
    timeout_s: f64,
}

#[derive(Deserialize, JsonSchema)]
pub struct Completion {
    pub text: String,
    #[serde(default)]
    pub input_tokens: u64,
    #[serde(default)]
    pub output_tokens: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum QueueError {
    #[error("Hermes' plugin is not answering; start `hermes gateway`, or unset `model`")]
    Absent,
    #[error("Hermes' model gave no answer in time; choose a faster one in Hermes")]
    Slow,
    #[error("Hermes' model failed; see Hermes' log")]
    Failed,
}

struct PendingRequest {
    id: String,
    /// Until it is collected.
    request: Option<ModelRequest>,
    deadline: Instant,
    answer: oneshot::Sender<Completion>,
}

/// Takes a request away when its asker stops waiting, so that none is paid for in vain.
struct RequestGuard<'a>(&'a ModelQueue, &'a str);

impl ModelQueue {
    pub async fn complete(
        &self,
        request: ModelRequest,
        patience: Duration,
    ) -> Result<Completion, QueueError> {
        // Random, because the plugin may still hold a request of the last gateway's.
        let (id, deadline) = (crate::net::random_token(), Instant::now() + patience);
        let (answer, answered) = oneshot::channel();
        let open = PendingRequest { id: id.clone(), request: Some(request), deadline, answer };
        self.open.send_modify(|all| all.push(open));
        let _withdrawal = RequestGuard(self, &id);
        match timeout_at(deadline, answered).await {
            Ok(answer) => answer.map_err(|_| QueueError::Failed),
            Err(_) => match self.remove(&id).and_then(|open| open.request) {
                Some(_) => Err(QueueError::Absent),
                None => Err(QueueError::Slow),
            },
        }
    }

    /// Waits for a request. Each is given out once.
    pub async fn collect(&self) -> QueuedRequest {
        let mut changes = self.open.subscribe();
        loop {
            let mut collected = None;
            self.open.send_if_modified(|all| {
                collected = all.iter_mut().find_map(PendingRequest::collect);
                false
            });
            match collected {
                Some(collected) => return collected,
                None => drop(changes.changed().await),
            }
        }
    }

    /// `None` says that the model failed. An answer that comes too late is dropped.
    pub fn answer(&self, id: &str, completion: Option<Completion>) {
        if let Some((open, completion)) = self.remove(id).zip(completion) {
            let _ = open.answer.send(completion);
        }
    }

    fn remove(&self, id: &str) -> Option<PendingRequest> {
        let mut removed = None;
        self.open.send_modify(|all| removed = all.extract_if(.., |open| open.id == id).next());
        removed
    }
}

impl PendingRequest {
    fn collect(&mut self) -> Option<QueuedRequest> {
        let ModelRequest { mut system, user, schema, max_tokens } = self.request.take()?;
        if let Some(schema) = schema {
            system += &format!("\n\nAnswer with JSON alone, under this schema:\n{schema}");
        }
        let timeout_s = self.deadline.saturating_duration_since(Instant::now()).as_secs_f64();
        Some(QueuedRequest { id: self.id.clone(), system, user, max_tokens, timeout_s })
    }
}

impl Drop for RequestGuard<'_> {
    fn drop(&mut self) {
        self.0.remove(self.1);
    }
}

/// Whether this user's Hermes has Ghost's plugin.
pub fn has_plugin(home: &Home) -> bool {
    let given = home.variable("HERMES_HOME").map(PathBuf::from);
    let hermes = given.or_else(|| Some(dirs::home_dir()?.join(".hermes")));
    hermes.is_some_and(|hermes| hermes.join("plugins/ghost-call/plugin.yaml").exists())
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use serde_json::json;

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(3);

    async fn ask(queue: &ModelQueue, user: &str) -> Result<String, QueueError> {
        let (system, schema) = ("Read.".to_owned(), Some(json!({ "type": "object" })));
        let request = ModelRequest { system, user: user.to_owned(), schema, max_tokens: 9 };
        Ok(queue.complete(request, PATIENCE).await?.text)
    }

    #[tokio::test(start_paused = true)]
    async fn each_request_gets_its_own_answer_or_the_cause_of_none() {
        let queue = ModelQueue::default();
        let plugin = async {
            let [a, b, _unanswered] =
                [queue.collect().await, queue.collect().await, queue.collect().await];
            assert_eq!((a.user.as_str(), a.timeout_s), ("a", 3.0));
            assert!(a.system.starts_with("Read.") && a.system.ends_with(r#"{"type":"object"}"#));
            let completion = Completion { text: "B".into(), input_tokens: 0, output_tokens: 0 };
            queue.answer(&b.id, Some(completion));
            queue.answer(&a.id, None);
        };
        let asked = futures_util::future::join_all(["a", "b", "c", "d"].map(|it| ask(&queue, it)));
        let (answers, ()) = tokio::join!(asked, plugin);
        let (failed, slow, absent) = (QueueError::Failed, QueueError::Slow, QueueError::Absent);
        assert_eq!(answers, [Err(failed), Ok("B".to_owned()), Err(slow), Err(absent)]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_request_that_nobody_waits_for_is_never_collected() {
        let queue = ModelQueue::default();
        assert!(ask(&queue, "a").now_or_never().is_none());
        assert!(queue.collect().now_or_never().is_none());
    }
}
