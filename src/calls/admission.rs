//! Lets a call begin, outgoing or incoming, if policy allows it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use ghost_copilot::Outcome;
use ghost_copilot::call::{Call, Input, Mode, NoticeKind, Opening, View};
use ghost_policy::{Number, PastIncoming, Permit, Usage};
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::handle::Request;
use super::plan::{today_in, users_zone};
use super::{CallHandle, Plan, Registry, Supervisor};
use crate::config::Config;
use crate::providers::Providers;
use crate::store::{CallId, CallRow, Store};

pub struct Admission {
    config: Arc<Config>,
    store: Store,
    providers: Arc<Providers>,
    registry: Arc<Registry>,
    supervisor: Arc<Supervisor>,
    stopping: CancellationToken,
    /// Held from counting calls against the limits until the new one is counted too.
    turn: tokio::sync::Mutex<()>,
}

impl Admission {
    /// Once `stopping` is cancelled, no call is let in.
    pub fn new(
        config: Arc<Config>,
        store: Store,
        providers: Arc<Providers>,
        registry: Arc<Registry>,
        supervisor: Arc<Supervisor>,
        stopping: CancellationToken,
    ) -> Self {
        Self { config, store, providers, registry, supervisor, stopping, turn: Default::default() }
    }

    /// Lets no more calls in, and waits for any that is on its way.
    pub async fn close(&self) {
        self.stopping.cancel();
        drop(self.turn.lock().await);
    }

    pub async fn start(&self, plan: &Plan) -> Result<Arc<CallHandle>> {
        self.providers.ready().await?;
        let _turn = self.turn.lock().await;
        ensure!(!self.stopping.is_cancelled(), "The gateway is stopping. Try again in a moment.");
        let started_in_last_day = match self.store.usage(false, Timestamp::now()).await {
            Ok(starts) => starts.len() as u32,
            // Nobody is dialled on a count that may be wrong; a call that dials nobody goes ahead.
            Err(error) if plan.mode == Mode::Twilio => return Err(error),
            Err(_) => 0,
        };
        let permit = plan.admit(&self.config, &Usage { started_in_last_day, ..self.usage() })?;
        let opening = Opening {
            mode: plan.mode,
            goal: plan.goal.text().to_owned(),
            today: Some(plan.today),
            callee_label: plan.label.clone(),
            incoming: false,
            voice_stack: self.providers.voice.name().to_owned(),
        };
        self.open(opening, &plan.facts, plan.callee.clone(), permit, None).await
    }

    /// Someone is calling the Twilio number. `from` is theirs to choose, so it earns no trust.
    /// A repeated request for the same leg finds the call that the first began.
    pub async fn receive(&self, sid: &str, from: Option<&str>) -> Result<Arc<CallHandle>> {
        let twilio = self.config.twilio.as_ref().map_err(|_| anyhow!("Twilio is not set up."))?;
        let _turn = self.turn.lock().await;
        if let Some(known) = self.registry.with_incoming_leg(sid) {
            return Ok(known);
        }
        ensure!(!self.stopping.is_cancelled(), "The gateway is stopping.");
        let caller = from.and_then(|from| Number::parse(from, None).ok());
        let earlier = self.earlier_incoming(caller.as_ref()).await?;
        let (limits, usage) = (self.config.limits, self.usage());
        let permit = ghost_policy::admit_incoming(
            &twilio.user,
            &twilio.from,
            from,
            limits,
            &usage,
            &earlier,
        )?;
        let opening = Opening {
            mode: Mode::Twilio,
            goal: self.config.settings.incoming_goal.clone(),
            today: Some(today_in(&users_zone(&self.config, None)?)),
            callee_label: caller.as_ref().map(Number::to_string),
            incoming: true,
            voice_stack: self.providers.voice.name().to_owned(),
        };

        self.open(opening, "", caller, Some(permit), Some(sid)).await
    }

    async fn open(
        &self,
        opening: Opening,
        facts: &str,
        far_number: Option<Number>,
        permit: Option<Permit>,
        incoming_leg: Option<&str>,
    ) -> Result<Arc<CallHandle>> {
        let last_time = match &far_number {
            Some(number) => self.promised_last_time(number).await.unwrap_or_default(),
            None => None,
        };
        let incoming = opening.incoming;
        let mut call = Call::new(opening, facts, self.config.call.clone())?;
        if let Some(text) = last_time {
            call.handle_input(Input::Notice { kind: NoticeKind::LastTime, text }, Duration::ZERO);
        }
        if let Some(sid) = incoming_leg {
            call.script_for_far(sid, Duration::ZERO);
        }
        let row =
            CallRow { id: CallId::random(), started_at: Timestamp::now(), incoming, far_number };
        let handle = self.supervisor.launch(row, call, Vec::new(), permit);
        handle.ask(Request::Barrier).await;
        handle.journal.caught_up().await;
        Ok(handle)
    }

    fn usage(&self) -> Usage {
        let active = self.registry.active();
        Usage {
            active: active.len() as u32,
            active_callees: active.iter().filter_map(|call| call.row.far_number.clone()).collect(),
            started_in_last_day: 0,
        }
    }

    async fn earlier_incoming(&self, caller: Option<&Number>) -> Result<Vec<PastIncoming>> {
        let now = Timestamp::now();
        let theirs = match caller {
            Some(number) => self.store.calls_with(number).await?,
            None => Vec::new(),
        };
        let past = |at: Timestamp| PastIncoming {
            same_caller: theirs.iter().any(|call| call.incoming && call.started_at == at),
            age: now.duration_since(at).unsigned_abs(),
        };
        Ok(self.store.usage(true, now).await?.into_iter().map(past).collect())
    }

    /// What the latest call with this number that settled anything came to.
    async fn promised_last_time(&self, number: &Number) -> Result<Option<String>> {
        for earlier in self.store.calls_with(number).await? {
            let summary =
                View::of(&self.store.log(&earlier.id).await?).and_then(|view| view.summary);
            let settled = |outcome| matches!(outcome, Outcome::Agreed | Outcome::Partial);
            let Some(summary) = summary.filter(|summary| settled(summary.outcome)) else {
                continue;
            };
            let day = earlier
                .started_at
                .to_zoned_datetime(jiff::tz::TimeZone::system())
                .strftime("%-d %b");
            let reference =
                summary.terms.reference.filter(|it| !summary.agreed.contains(it.as_str()));
            let reference = reference.map(|it| format!(" Reference {it}.")).unwrap_or_default();
            return Ok(Some(format!("Last time ({day}): {}{reference}", summary.agreed)));
        }
        Ok(None)
    }
}
