//! Lets a call begin, outgoing or incoming, if policy allows it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use ghost_copilot::call::{Call, Input, Mode, NoticeKind, Opening};
use ghost_policy::{Number, PastIncoming, Permit, Usage};
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::handle::TaskRequest;
use super::log::last_time;
use super::plan::{today_in, users_zone};
use super::{CallHandle, Plan, Registry, Supervisor};
use crate::config::Config;
use crate::providers::Providers;
use crate::store::{CallRow, Store};

/// A tunnel that was lost is usually back in half of this.
const TUNNEL_PATIENCE: Duration = Duration::from_secs(20);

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
        if plan.mode == Mode::Twilio {
            reachable(&self.config).await?;
        }
        let config = self.current_config()?;
        let _turn = self.turn.lock().await;
        ensure!(!self.stopping.is_cancelled(), "The gateway is stopping. Try again in a moment.");
        let started_in_last_day = match self.store.usage(false, Timestamp::now()).await {
            Ok(starts) => starts.len() as u32,
            // Nobody is dialled on a count that may be wrong; a call that dials nobody goes ahead.
            Err(error) if plan.mode == Mode::Twilio => return Err(error),
            Err(_) => 0,
        };
        let permit = plan.admit(&config, &Usage { started_in_last_day, ..self.usage() })?;
        let opening = Opening {
            mode: plan.mode,
            goal: plan.goal.text().to_owned(),
            today: Some(plan.today),
            callee_label: plan.label.clone(),
            incoming: false,
            voice_stack: self.providers.voice.name().to_owned(),
        };
        let row = CallRow::new(false, plan.callee.clone(), plan.party.clone(), plan.zone.clone());
        self.open(&config, row, plan.party.clone(), opening, &plan.facts, permit, None).await
    }

    /// Someone is calling the Twilio number. `from` is theirs to choose, so it earns no trust.
    /// A repeated request for the same leg finds the call that the first began.
    pub async fn receive(&self, sid: &str, from: Option<&str>) -> Result<Arc<CallHandle>> {
        let _turn = self.turn.lock().await;
        if let Some(known) = self.registry.with_incoming_leg(sid) {
            return Ok(known);
        }
        ensure!(!self.stopping.is_cancelled(), "The gateway is stopping.");
        let config = self.current_config()?;
        let twilio = config.twilio.as_ref().map_err(|_| anyhow!("Twilio is not set up."))?;
        let caller = from.and_then(|from| Number::parse(from, None).ok());
        let earlier = self.earlier_incoming(caller.as_ref()).await?;
        let (limits, usage) = (config.limits, self.usage());
        let permit = ghost_policy::admit_incoming(
            &twilio.user,
            &twilio.from,
            from,
            limits,
            &usage,
            &earlier,
        )?;
        let zone = users_zone(&config, None)?;
        let opening = Opening {
            mode: Mode::Twilio,
            goal: config.settings.incoming_goal.clone(),
            today: Some(today_in(&zone)),
            callee_label: caller.as_ref().map(Number::to_string),
            incoming: true,
            voice_stack: self.providers.voice.name().to_owned(),
        };
        let row = CallRow::new(true, caller.clone(), caller.clone(), zone);
        self.open(&config, row, caller, opening, "", Some(permit), Some(sid)).await
    }

    /// The settings as they are now. No call begins under settings that cannot be read or obeyed.
    fn current_config(&self) -> Result<Config> {
        let config = self.config.current()?;
        if let Some(name) = self.config.settings.withdrawn_provider(&config.settings) {
            bail!(
                "`{name}` has changed, and this gateway would still send the call to the old \
                 provider. Restart it: `ghost stop` ends it."
            );
        }
        Ok(config)
    }

    #[allow(clippy::too_many_arguments, reason = "outgoing and incoming calls differ in each")]
    async fn open(
        &self,
        config: &Config,
        row: CallRow,
        party: Option<Number>,
        opening: Opening,
        facts: &str,
        permit: Option<Permit>,
        incoming_leg: Option<&str>,
    ) -> Result<Arc<CallHandle>> {
        let last_time = match &party {
            Some(number) => last_time(&self.store, number).await.unwrap_or_default(),
            None => None,
        };
        let mut call = Call::new(opening, facts, config.call.clone())?;
        if let Some(text) = last_time {
            call.handle_input(Input::Notice { kind: NoticeKind::LastTime, text }, Duration::ZERO);
        }
        if let Some(sid) = incoming_leg {
            call.script_for_far(sid, Duration::ZERO);
        }
        let handle = self.supervisor.launch_under(config, row, call, Vec::new(), permit);
        handle.ask(TaskRequest::Barrier).await;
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
}

/// Nobody is rung through a tunnel that Twilio could not answer them by.
pub(super) async fn reachable(config: &Config) -> Result<()> {
    ensure!(
        config.tunnel.proved(TUNNEL_PATIENCE).await,
        "The tunnel's address does not reach this gateway yet, so nobody was dialled. Check the \
         internet connection, and try again in a minute."
    );
    Ok(())
}
