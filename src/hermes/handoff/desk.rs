//! The hand-offs that the gateway runs: those asked for in a chat, and those of `handoff_always`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use ghost_copilot::call::{Event, Record, State};
use parking_lot::Mutex;
use tokio::sync::broadcast::error::RecvError;

use super::run::{Answer, Run, take_progress};
use super::{AlreadyHandedOff, begin};
use crate::control::{Reply, wording};
use crate::gateway::{Found, Gateway, Session, has_summary};
use crate::store::CallId;

/// Past this many runs, the outcomes that nobody has asked for are dropped.
const OUTCOMES_KEPT: usize = 16;

#[derive(Clone, Default)]
pub struct Desk(Arc<Mutex<BTreeMap<CallId, Run>>>);

impl Desk {
    pub fn open(gateway: &Arc<Gateway>) -> Self {
        let desk = Self::default();
        if gateway.config.values.get("handoff_always") == Some(true) {
            let (desk, gateway) = (desk.clone(), Arc::clone(gateway));
            let (mut launched, stopping) = (gateway.launched.subscribe(), gateway.stopping.clone());
            tokio::spawn(stopping.run_until_cancelled_owned(async move {
                loop {
                    match launched.recv().await {
                        Ok(call) => drop(tokio::spawn(desk.clone().after(gateway.clone(), call))),
                        Err(RecvError::Lagged(_)) => {}
                        Err(RecvError::Closed) => break,
                    }
                }
            }));
        }
        desk
    }

    /// `/ghost handoff`: begins the call's hand-off, or attends to the one under way.
    pub async fn in_chat(
        &self,
        gateway: &Gateway,
        call: &Found,
        again: bool,
        answer: Option<Answer>,
    ) -> Result<Reply> {
        let run = match self.run(&call.row.id).filter(|run| !(again && run.is_over())) {
            Some(run) => run,
            None if answer.is_some() => anyhow::bail!("Hermes is not working on that call."),
            None => self.begin(gateway, call, again).await?,
        };
        let mut reply = self.report(&call.row.id, &run, answer, false).await;
        let mut lines = take_progress(&mut reply);
        lines.push(std::mem::take(&mut reply.text));
        if let Some(detail) = reply.fields.get("question").and_then(|it| it.as_str()) {
            lines.push(format!("`{}`", detail.replace('`', "'")));
            lines.push("Answer `/ghost handoff allow` or `/ghost handoff deny`.".to_owned());
        } else if reply.fields.contains_key("running") {
            let advice = "Hermes is still at it. `/ghost handoff` shows more; `/ghost handoff cancel` stops it.";
            lines.push(advice.to_owned());
        }
        reply.text = wording::lines(lines.into_iter().filter(|line| !line.is_empty()), "");
        Ok(reply)
    }

    /// For `ghost handoff`, when the gateway got there first.
    pub async fn attend(&self, id: &CallId, answer: Option<Answer>) -> Result<Reply> {
        let run = self.run(id).context(AlreadyHandedOff)?;
        Ok(self.report(id, &run, answer, true).await)
    }

    async fn after(self, gateway: Arc<Gateway>, session: Arc<Session>) {
        session.journal.wait_for(Duration::MAX, has_summary).await;
        let connected = |it: &Record| matches!(it.event, Event::State { state: State::Live });
        let is_due = session.journal.read(|log| has_summary(log) && log.iter().any(connected));
        // A run that began now would be cut off, and leave the call claimed.
        if !is_due || gateway.stopping.is_cancelled() {
            return;
        }
        let (row, journal) = (session.row.clone(), session.journal.clone());
        let call = Found { row, journal, session: Some(session) };
        let is_done = match self.begin(&gateway, &call, false).await {
            Ok(run) => run.succeeds().await,
            Err(error) => error.is::<AlreadyHandedOff>(),
        };
        // The reason stays out of the log, because Hermes may have quoted the call in it.
        if !is_done {
            tracing::warn!(call = %call.row.id, "the hand-off failed; `ghost handoff` says why");
        }
    }

    async fn begin(&self, gateway: &Gateway, call: &Found, again: bool) -> Result<Run> {
        let run = begin(&gateway.config.values, &gateway.store, call, again).await?;
        // Left behind, Hermes would work on with nobody to answer or stop it.
        let (watched, stopping) = (run.clone(), gateway.stopping.clone());
        gateway.errands.spawn(async move {
            stopping.run_until_cancelled(watched.succeeds()).await;
            watched.cancel();
            watched.succeeds().await;
        });
        let mut runs = self.0.lock();
        if runs.len() >= OUTCOMES_KEPT {
            runs.retain(|_, run| !run.is_over());
        }
        runs.insert(call.row.id.clone(), run.clone());
        Ok(run)
    }

    async fn report(&self, id: &CallId, run: &Run, answer: Option<Answer>, eager: bool) -> Reply {
        let reply = run.attend(answer, eager).await;
        if !reply.fields.contains_key("running") {
            self.0.lock().remove(id);
        }
        reply
    }

    fn run(&self, id: &CallId) -> Option<Run> {
        self.0.lock().get(id).cloned()
    }
}
