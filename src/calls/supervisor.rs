//! Gives each call its task, takes up those that a crash left, and sees them all out.

use std::sync::Arc;

use anyhow::Result;
use ghost_copilot::call::{Call, Input, Mode, Record};
use ghost_policy::Permit;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use super::task::CallTask;
use super::{CallHandle, CallLog, PhoneDriver, Registry, age};
use crate::config::Config;
use crate::providers::Providers;
use crate::providers::model::ChatModel;
use crate::store::{CallRow, Store};

pub struct Supervisor {
    /// As it was at start-up.
    config: Config,
    store: Store,
    providers: Arc<Providers>,
    registry: Arc<Registry>,
    tasks: TaskTracker,
}

impl Supervisor {
    pub fn new(
        config: &Config,
        store: Store,
        providers: Arc<Providers>,
        registry: Arc<Registry>,
    ) -> Self {
        Self { config: config.clone(), store, providers, registry, tasks: TaskTracker::new() }
    }

    /// Takes up every call that an earlier gateway left unfinished.
    pub async fn recover(&self) -> Result<()> {
        for row in self.store.unfinished().await? {
            let resume = async {
                let log = self.store.log(&row.id).await?;
                let call = Call::recover(&log, self.config.call.clone(), age(&row, &log))?;
                anyhow::Ok((call, log))
            };
            match resume.await {
                Ok((call, log)) => drop(self.launch_under(&self.config, row, call, log, None)),
                Err(error) => tracing::error!(call = %row.id, "cannot take up a call: {error:#}"),
            }
        }
        Ok(())
    }

    /// Returns once every call has its summary, or has been left for the next gateway.
    pub async fn wind_down(&self) {
        for call in self.registry.active() {
            call.tell(Input::Shutdown).await;
        }
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// Without a permit, the call can dial nobody.
    pub(super) fn launch_under(
        &self,
        config: &Config,
        row: CallRow,
        call: Call,
        stored: Vec<Record>,
        permit: Option<Permit>,
    ) -> Arc<CallHandle> {
        let span = tracing::info_span!("call", id = %row.id);
        let (handle, requests) = CallHandle::new(row, &call, stored);
        let twilio = self.providers.twilio.as_ref().filter(|_| handle.mode == Mode::Twilio);
        let phone = twilio.map(|twilio| {
            Arc::new(PhoneDriver::new(twilio.for_call(config), Arc::clone(&handle), permit))
        });
        self.registry.insert(&handle, phone.clone());

        let parting = phone.clone();
        let task = CallTask {
            settings: config.call.clone(),
            providers: Arc::clone(&self.providers),
            model: ChatModel::for_call(config, &self.providers.model_queue).map(Arc::new),
            registry: Arc::clone(&self.registry),
            handle: Arc::clone(&handle),
            phone,
            requests,
        };
        let write = handle.journal.clone().write(
            self.store.clone(),
            handle.row.clone(),
            config.store_transcripts,
        );
        let (registry, driven) = (Arc::clone(&self.registry), Arc::clone(&handle));
        let life = async move {
            let drive = async {
                let is_complete = task.run(call).await;
                if let Some(phone) = parting.filter(|_| !is_complete) {
                    phone.hand_over().await;
                }
                driven.journal.close(is_complete);
                driven.ending.cancel();
                driven.clips.clear();
            };
            tokio::join!(write, drive, CallLog::of(Arc::clone(&driven)).report_saving());
            registry.retire(&driven.row.id);
        };
        self.tasks.spawn(life.instrument(span));
        handle
    }
}
