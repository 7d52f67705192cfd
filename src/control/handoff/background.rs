//! The hand-offs that the gateway runs: those asked for in a chat, and those of `handoff_always`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use ghost_copilot::call::{Event, Record, State};
use parking_lot::Mutex;
use tokio::sync::broadcast::error::RecvError;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::{AlreadyHandedOff, Progress, begin};
use crate::calls::{CallHandle, CallLog, Registry, has_summary};
use crate::config::Config;
use crate::providers::hermes::{Decision, Run};
use crate::store::{CallId, Store};

/// Past this many runs, the outcomes that nobody has asked for are dropped.
const OUTCOMES_KEPT: usize = 16;

pub struct Handoffs {
    config: Arc<Config>,
    store: Store,
    stopping: CancellationToken,
    runs: Mutex<BTreeMap<CallId, Run>>,
    tasks: TaskTracker,
}

impl Handoffs {
    /// Once `stopping` is cancelled, so is every run.
    pub fn new(config: Arc<Config>, store: Store, stopping: CancellationToken) -> Self {
        Self { config, store, stopping, runs: Mutex::default(), tasks: TaskTracker::new() }
    }

    /// Under `handoff_always`, hands off each call from now on when it has its summary.
    pub fn watch(self: &Arc<Self>, registry: &Registry) {
        let (handoffs, mut launches) = (Arc::clone(self), registry.launches());
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(async move {
            loop {
                match launches.recv().await {
                    Ok(call) => drop(tokio::spawn(Arc::clone(&handoffs).after(call))),
                    Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => break,
                }
            }
        }));
    }

    pub fn is_idle(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Returns once every run is over.
    pub async fn wind_down(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// `/ghost handoff`: begins the call's hand-off, or attends to the one under way.
    pub async fn in_chat(
        &self,
        call: &CallLog,
        again: bool,
        answer: Option<Decision>,
    ) -> Result<Progress> {
        let run = match self.run(&call.row.id).filter(|run| !(again && run.is_over())) {
            Some(run) => run,
            None if answer.is_some() => anyhow::bail!("Hermes is not working on that call."),
            None => self.begin(call, again).await?,
        };
        Ok(self.report(&call.row.id, &run, answer, false).await.for_chat())
    }

    /// For `ghost handoff`, when the gateway got there first.
    pub async fn attend(&self, id: &CallId, answer: Option<Decision>) -> Result<Progress> {
        let run = self.run(id).context(AlreadyHandedOff)?;
        Ok(self.report(id, &run, answer, true).await)
    }

    async fn after(self: Arc<Self>, handle: Arc<CallHandle>) {
        handle.journal.wait_for(Duration::MAX, has_summary).await;
        let connected = |it: &Record| matches!(it.event, Event::State { state: State::Live });
        let is_due = handle.journal.read(|log| has_summary(log) && log.iter().any(connected));
        // Settings that cannot be read give no leave.
        let is_wanted = self.config.current().is_ok_and(|it| it.settings.handoff_always);
        // A run that began now would be cut off, and leave the call claimed.
        if !is_due || !is_wanted || self.stopping.is_cancelled() {
            return;
        }
        let call = CallLog::of(handle);
        let is_done = match self.begin(&call, false).await {
            Ok(run) => run.succeeds().await,
            Err(error) => error.is::<AlreadyHandedOff>(),
        };
        // The reason stays out of the log, because Hermes may have quoted the call in it.
        if !is_done {
            tracing::warn!(call = %call.row.id, "the hand-off failed; `ghost handoff` says why");
        }
    }

    async fn begin(&self, call: &CallLog, again: bool) -> Result<Run> {
        let run = begin(&self.config.current()?.settings, &self.store, call, again).await?;
        // Left behind, Hermes would work on with nobody to answer or stop it.
        let (watched, stopping) = (run.clone(), self.stopping.clone());
        self.tasks.spawn(async move {
            stopping.run_until_cancelled(watched.succeeds()).await;
            watched.cancel();
            watched.succeeds().await;
        });
        let mut runs = self.runs.lock();
        if runs.len() >= OUTCOMES_KEPT {
            runs.retain(|_, run| !run.is_over());
        }
        runs.insert(call.row.id.clone(), run.clone());
        Ok(run)
    }

    async fn report(
        &self,
        id: &CallId,
        run: &Run,
        answer: Option<Decision>,
        eager: bool,
    ) -> Progress {
        let progress = Progress::of(run, answer, eager).await;
        if !progress.running {
            self.runs.lock().remove(id);
        }
        progress
    }

    fn run(&self, id: &CallId) -> Option<Run> {
        self.runs.lock().get(id).cloned()
    }
}
