//! Starts a call, for whoever is allowed to.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use ghost_copilot::Goal;
use ghost_copilot::call::{EndReason, Event, LegStatus, Mode, Record, Side, View};
use ghost_policy::{Action as Right, redact_typed};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::links::Links;
use super::request::ResolvedStart;
use super::{Answer, Asker, Verdict, wording};
use crate::calls::{Admission, CallLog, Plan, Start};
use crate::config::Config;
use crate::store::{CallId, Store};
use crate::text::inert;

/// Twilio usually says within this whether it will ring the user, so `start` can pass a refusal on.
const FIRST_RING: Duration = Duration::from_secs(2);

pub struct Starter {
    config: Arc<Config>,
    store: Store,
    admission: Arc<Admission>,
}

#[derive(Serialize, JsonSchema)]
pub struct Started {
    session_id: CallId,
    mode: Mode,
    links: Links,
    /// Why a phone call became a web call.
    fallback_reason: Option<String>,
    goal: String,
    understood: Vec<String>,
    doubts: Vec<String>,
    voice_stack: String,
    #[serde(skip)]
    callee_label: Option<String>,
    #[serde(skip)]
    notices: Vec<String>,
    /// Why it ended before it rang.
    #[serde(skip)]
    failure: Option<String>,
}

/// How a request to start a call would be taken.
#[derive(Serialize, JsonSchema)]
pub struct Planned {
    mode: Mode,
    callee_label: Option<String>,
    fallback_reason: Option<String>,
    goal: String,
    understood: Vec<String>,
    doubts: Vec<String>,
    /// What the call would open with.
    last_time: Option<String>,
    /// The labels of the saved facts that it would be given.
    facts: Vec<String>,
}

impl Starter {
    pub fn new(config: Arc<Config>, store: Store, admission: Arc<Admission>) -> Self {
        Self { config, store, admission }
    }

    /// Starts nothing, and refuses what policy would.
    pub async fn plan(&self, request: &Start) -> Result<Planned> {
        let config = self.config.current()?;
        let ResolvedStart { request, plan, saved_facts } =
            ResolvedStart::new(&self.store, &config, request).await?;
        Plan::vet(&request, &config)?;
        let last_time = match &plan.party {
            Some(party) => CallLog::last_time(&self.store, party).await?,
            None => None,
        };
        let goal = without_secrets(&plan)?;
        Ok(Planned {
            mode: plan.mode,
            callee_label: request.callee_label.or_else(|| Some(plan.party.as_ref()?.to_string())),
            fallback_reason: plan.fallback_reason,
            goal: goal.text().to_owned(),
            understood: goal.understood(),
            doubts: goal.doubts().to_vec(),
            last_time,
            facts: saved_facts,
        })
    }

    pub async fn start(&self, asker: Asker, request: &Start) -> Result<Started> {
        let ResolvedStart { plan, .. } =
            ResolvedStart::new(&self.store, &self.config, request).await?;
        let right = if plan.mode == Mode::Twilio { Right::Dial } else { Right::Start };
        asker.role.may_from(asker.surface, right)?;
        let goal = without_secrets(&plan)?;
        let handle = self.admission.start(&plan).await?;
        if plan.mode == Mode::Twilio {
            handle.journal.wait_for(FIRST_RING, is_dialled).await;
        }
        let view = handle.journal.read(View::of).context("The call could not be started.")?;
        let failure = view.ending.filter(|ending| ending.reason == EndReason::Failed);
        Ok(Started {
            session_id: handle.row.id.clone(),
            mode: plan.mode,
            links: Links::mint(&self.config, &handle.row.id, plan.mode == Mode::Web, asker)?,
            fallback_reason: plan.fallback_reason,
            goal: goal.text().to_owned(),
            understood: goal.understood(),
            doubts: goal.doubts().to_vec(),
            voice_stack: view.opening.voice_stack,
            callee_label: view.opening.callee_label,
            notices: view.notices.into_iter().map(|notice| notice.text).collect(),
            failure: failure.map(|ending| ending.message),
        })
    }
}

impl Answer for Planned {
    fn words(&self) -> String {
        wording::goal_as_read(&self.goal, &self.understood, &self.doubts)
    }
}

impl Answer for Started {
    fn words(&self) -> String {
        if let Some(failure) = &self.failure {
            return failure.clone();
        }
        let whom = inert(self.callee_label.as_deref().unwrap_or("them"));
        let mut out = Vec::from_iter(self.fallback_reason.clone());
        out.push(format!("Call {} · {} voice stack", self.session_id, self.voice_stack));
        out.push(wording::goal_as_read(&self.goal, &self.understood, &self.doubts));
        out.extend(self.notices.iter().map(|notice| inert(notice)));
        out.push(match self.mode {
            Mode::Twilio => format!("Your phone will ring. Answer and press 1 to call {whom}."),
            Mode::Web => "Open your link, and send them theirs.".to_owned(),
            Mode::Room => "Open your link beside a phone on speaker.".to_owned(),
        });
        out.push(self.links.words(Some(self.mode)));
        out.join("\n")
    }

    fn verdict(&self) -> Verdict {
        if self.failure.is_some() { Verdict::Refused } else { Verdict::Done }
    }
}

/// The goal as it may be repeated to a chat or a model.
fn without_secrets(plan: &Plan) -> Result<Goal> {
    let today = Timestamp::now().to_zoned_datetime(plan.zone.clone()).date();
    Ok(Goal::parse(&redact_typed(plan.goal.text()).text, Some(today))?)
}

fn is_dialled(log: &[Record]) -> bool {
    log.iter().any(|record| match record.event {
        Event::Leg { side: Side::You, status, .. } => {
            status > LegStatus::Dialling && !status.is_over()
        }
        Event::Ended(_) => true,
        _ => false,
    })
}
