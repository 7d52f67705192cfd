//! Does once what a page asks twice, by a double tap or because the first answer was lost.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use crate::control::{Action, Reply};
use crate::store::CallId;

/// Longer than any double tap, and shorter than a menu takes to ask for the same key again.
const DOUBLE_TAP: Duration = Duration::from_secs(1);
/// Minutes of tapping on many calls at once.
const REMEMBERED: usize = 1024;

#[derive(Default)]
pub struct Repeats {
    hasher: RandomState,
    recent: Mutex<VecDeque<RecentAction>>,
}

/// Only hashes are kept, because keys and notes can be secret.
struct RecentAction {
    action: u64,
    tap: Option<u64>,
    at: Instant,
    reply: Arc<OnceCell<Reply>>,
}

impl Repeats {
    /// Runs `work`, unless this repeats an action that succeeded: then it gets that one's reply.
    /// A page gives each action a new `tap`, and the same one when it tries again.
    pub async fn once(
        &self,
        call: &CallId,
        action: &Action,
        tap: Option<&str>,
        work: impl Future<Output = Result<Reply>>,
    ) -> Result<Reply> {
        if !matches!(action, Action::Press { .. } | Action::Note { .. } | Action::Say { .. }) {
            return work.await;
        }
        let action = self.hasher.hash_one((call.as_str(), json!(action).to_string()));
        let reply = self.reply_to(action, tap.map(|tap| self.hasher.hash_one(tap)));
        reply.get_or_try_init(|| work).await.cloned()
    }

    fn reply_to(&self, action: u64, tap: Option<u64>) -> Arc<OnceCell<Reply>> {
        let mut recent = self.recent.lock();
        let is_repeated = |asked: &&RecentAction| {
            let is_retry = tap.is_some() && asked.tap == tap;
            asked.action == action && (is_retry || asked.at.elapsed() < DOUBLE_TAP)
        };
        if let Some(asked) = recent.iter().find(is_repeated) {
            return Arc::clone(&asked.reply);
        }
        let reply = Arc::default();
        recent.truncate(REMEMBERED - 1);
        recent.push_front(RecentAction {
            action,
            tap,
            at: Instant::now(),
            reply: Arc::clone(&reply),
        });
        reply
    }
}
